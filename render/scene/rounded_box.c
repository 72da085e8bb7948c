// Rounded box: a grid on each face, projected onto the offset surface of a smaller box.
#include "render/scene/rounded_box.h"

enum { ARC_STEPS = 3 }; // from a face to the middle of an edge

static int count_lines(double core, double max_edge) {
    return 2 * ARC_STEPS + 1 + (int)ceil(2 * core / max_edge);
}

// The coordinate of one grid line along an axis, before the box is rounded.
static double line_at(int line, int lines, double core, double radius) {
    static const double tangents[ARC_STEPS + 1] = {1, 0.577, 0.268, 0};
    int from_end = line < lines - 1 - line ? line : lines - 1 - line;
    double coordinate =
        from_end <= ARC_STEPS
            ? core + radius * tangents[from_end]
            : core * (1 - 2.0 * (from_end - ARC_STEPS) / (lines - 1 - 2 * ARC_STEPS));
    return line == from_end ? -coordinate : coordinate;
}

static void add_face(Mesh *mesh, int axis, double sign, Vec3 core, double radius, double max_edge) {
    int u = (axis + (sign > 0 ? 1 : 2)) % 3, v = 3 - axis - u;
    int columns = count_lines(vec3_at(core, u), max_edge),
        rows = count_lines(vec3_at(core, v), max_edge);
    for (int k = 0; k < rows * columns; k++) {
        Vec3 point = vec3_scale(vec3_axis(axis), sign * (vec3_at(core, axis) + radius));
        point = vec3_add_scaled(point, vec3_axis(u),
                                line_at(k % columns, columns, vec3_at(core, u), radius));
        point = vec3_add_scaled(point, vec3_axis(v),
                                line_at(k / columns, rows, vec3_at(core, v), radius));
        uint32_t at = (uint32_t)ARRAY_PUSH(mesh->points, point), below = at - (uint32_t)columns;
        if (k < columns || k % columns == 0)
            continue;
        ARRAY_PUSH(mesh->triangles, (Triangle){{below - 1, below, at}});
        ARRAY_PUSH(mesh->triangles, (Triangle){{below - 1, at, at - 1}});
    }
}

static Vec3 clamp_to_box(Vec3 core, Vec3 point) {
    return vec3_min(vec3_max(point, vec3_negate(core)), core);
}

Mesh rounded_box(Vec3 half, double radius, double max_edge) {
    Vec3 core = vec3_sub(half, vec3_splat(radius));
    Mesh mesh = {0};
    for (int face = 0; face < 6; face++)
        add_face(&mesh, face / 2, face % 2 ? 1 : -1, core, radius, max_edge);
    for (size_t i = 0; i < 3 * mesh.triangles.count; i++) {
        Vec3 point = mesh.points.items[mesh.triangles.items[i / 3].at[i % 3]];
        ARRAY_PUSH(mesh.normals,
                   float3_from(vec3_normalize(vec3_sub(point, clamp_to_box(core, point)))));
    }
    for (Vec3 *point = mesh.points.items; point < mesh.points.items + mesh.points.count; point++) {
        Vec3 inner = clamp_to_box(core, *point);
        *point = vec3_add_scaled(inner, vec3_normalize(vec3_sub(*point, inner)), radius);
    }
    return mesh;
}
