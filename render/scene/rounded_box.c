#include "render/scene/rounded_box.h"

enum { STEPS_ROUND = 3 }; // from a face to the middle of an edge

static int count_lines(double core, double longest) {
    return 2 * STEPS_ROUND + 1 + (int)ceil(2 * core / longest);
}

// Where one of so many lines crosses an axis, on the box before it is rounded.
static double line_at(int line, int lines, double core, double radius) {
    static const double tangents[STEPS_ROUND + 1] = {1, 0.577, 0.268, 0};
    int from_end = line < lines - 1 - line ? line : lines - 1 - line;
    double place =
        from_end <= STEPS_ROUND
            ? core + radius * tangents[from_end]
            : core * (1 - 2.0 * (from_end - STEPS_ROUND) / (lines - 1 - 2 * STEPS_ROUND));
    return line == from_end ? -place : place;
}

static void add_face(Mesh *mesh, int axis, double sign, Vec3 core, double radius, double longest) {
    int u = (axis + (sign > 0 ? 1 : 2)) % 3, v = 3 - axis - u;
    int columns = count_lines(vec3_at(core, u), longest),
        rows = count_lines(vec3_at(core, v), longest);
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

static Vec3 nearest_in(Vec3 core, Vec3 point) {
    return vec3_min(vec3_max(point, vec3_negate(core)), core);
}

Mesh rounded_box(Vec3 half, double radius, double longest) {
    Vec3 core = vec3_sub(half, vec3_all(radius));
    Mesh mesh = {0};
    for (int face = 0; face < 6; face++)
        add_face(&mesh, face / 2, face % 2 ? 1 : -1, core, radius, longest);
    for (size_t i = 0; i < 3 * mesh.triangles.count; i++) {
        Vec3 point = mesh.points.items[mesh.triangles.items[i / 3].at[i % 3]];
        ARRAY_PUSH(mesh.normals, float3_from(vec3_unit(vec3_sub(point, nearest_in(core, point)))));
    }
    for (Vec3 *point = mesh.points.items; point < mesh.points.items + mesh.points.count; point++) {
        Vec3 inner = nearest_in(core, *point);
        *point = vec3_add_scaled(inner, vec3_unit(vec3_sub(*point, inner)), radius);
    }
    return mesh;
}
