#include "tools/export/shape_mesh.h"

#include "core/geom/shape_data.h"
#include "core/geom/tessellate.h"
#include "render/scene/rounded_box.h"

// Renderers draw glass black where it shares a plane with another face, so it is set in by this
// share of its least half extent, but by no more than this, m.
#define GLASS_INSET_SHARE 0.004
#define MAX_GLASS_INSET 0.4e-3

static bool is_similar(Shape a, Shape b) {
    Vec3 ratio = vec3_div(a.half, b.half);
    return a.kind == b.kind && vec3_max_component(ratio) <= (1 + 1e-6) * vec3_min_component(ratio);
}

// Whether its look is the same at any size.
static bool is_scale_free(const Material *material) {
    const Pattern *pattern = material_pattern(material);
    return !material_has_detail(material) &&
           (!pattern || (isnan(pattern->size) && !pattern_is_solid(pattern_kind(pattern))));
}

Shape shared_shape(const Exporter *exporter, const Body *body) {
    const Scene *scene = exporter->render_scene.scene;
    const BodyDesc *desc = &scene->body_descs.items[body->desc_index];
    const Material *material = desc->choice.material;
    Shape shape = body->shape;
    if (shape.kind == SHAPE_PLANE || body->soft)
        return shape;
    if (shape.shape_data)
        return shape_with_data(shape.kind, shape.shape_data);
    bool stretches = exporter->shown_count > MAX_DETAILED_BODIES || shape.kind == SHAPE_SPHERE ||
                     (!material_is_textured(material) && shape_bevel(exporter, body, shape) == 0 &&
                      shape_inset(exporter, body, shape) == 0);
    if (stretches && !desc->parts.count && shape.kind != SHAPE_CAPSULE &&
        (is_scale_free(material) || scene->trajectory))
        return (Shape){shape.kind, vec3_splat(1)};
    bool is_part = body->desc_index >= exporter->run->desc.scene.body_descs.count;
    return !is_part && is_similar(shape, body_desc_shape(desc)) ? body_desc_shape(desc) : shape;
}

Vec3 shape_scale(Shape shape, Shape shared) {
    if (shape.kind == SHAPE_PLANE)
        return vec3_splat(1);
    return shape.shape_data ? vec3_splat(shape_data_scale(shape))
                            : vec3_div(shape.half, shared.half);
}

double shape_bevel(const Exporter *exporter, const Body *body, Shape shape) {
    if (shape.kind != SHAPE_BOX || exporter->shown_count > MAX_DETAILED_BODIES)
        return 0;
    float bevel = material_table_at(&exporter->render_scene.materials, body->desc_index)->bevel;
    return bevel == 0 ? 0 : rounded_box_radius(shape.half, bevel);
}

double shape_inset(const Exporter *exporter, const Body *body, Shape shape) {
    bool has_flat_faces = shape.shape_data
                              ? shape.shape_data->surface.closed
                              : shape.kind == SHAPE_BOX || shape.kind == SHAPE_CYLINDER;
    return has_flat_faces && material_table_at(&exporter->render_scene.materials, body->desc_index)
                                     ->transmission > 0
               ? scalar_min(GLASS_INSET_SHARE * vec3_min_component(shape.half),
                            MAX_GLASS_INSET / exporter->metres)
               : 0;
}

static Mesh square_mesh(double half) {
    Mesh mesh = {0};
    for (int corner = 0; corner < 4; corner++)
        ARRAY_PUSH(mesh.points, (Vec3){corner & 1 ? half : -half, 0, corner & 2 ? half : -half});
    ARRAY_PUSH(mesh.triangles, (Triangle){{0, 2, 3}});
    ARRAY_PUSH(mesh.triangles, (Triangle){{0, 3, 1}});
    for (int corner = 0; corner < 6; corner++)
        ARRAY_PUSH(mesh.normals, float3_from(PLANE_NORMAL));
    return mesh;
}

Mesh shape_mesh(const Exporter *exporter, const Body *body, Shape shape) {
    if (shape.kind == SHAPE_PLANE)
        return square_mesh(exporter_reach(exporter));
    double bevel = shape_bevel(exporter, body, shape);
    if (bevel > 0)
        return rounded_box(shape.half, bevel, 2 * vec3_max_component(shape.half));
    shape.half = vec3_sub(shape.half, vec3_splat(shape_inset(exporter, body, shape)));
    size_t bodies = exporter->shown_count;
    return tessellate(shape, bodies <= 500 ? 64 : bodies <= MAX_DETAILED_BODIES ? 32 : 16);
}

CubeFace cube_face(int face) {
    Vec3 out = vec3_scale(vec3_axis(face / 2), face % 2 ? -1 : 1);
    Vec3 down = out.y == 0 ? (Vec3){0, -1, 0} : (Vec3){0, 0, out.y};
    return (CubeFace){vec3_cross(out, down), down, out};
}

static Vec3 triangle_normal(const Mesh *mesh, size_t triangle) {
    Facet facet = mesh_facet(mesh, triangle);
    return vec3_normalize(
        vec3_cross(vec3_sub(facet.at[1], facet.at[0]), vec3_sub(facet.at[2], facet.at[0])));
}

int cube_face_of_triangle(const Mesh *mesh, size_t triangle) {
    Vec3 normal = triangle_normal(mesh, triangle), size = vec3_abs(normal);
    int axis = size.x == vec3_max_component(size) ? 0 : size.y >= size.z ? 1 : 2;
    return 2 * axis + (vec3_at(normal, axis) < 0);
}

static Uv map_on_face(CubeFace face, Vec3 point, Vec3 half, Uv tile) {
    double width = tile.u > 0 ? (double)tile.u : 2 * fabs(vec3_dot(half, face.right));
    double height = tile.u > 0 ? (double)tile.v : 2 * fabs(vec3_dot(half, face.down));
    return (Uv){(float)(0.5 + vec3_dot(point, face.right) / scalar_max(width, 1e-30)),
                (float)(0.5 + vec3_dot(point, face.down) / scalar_max(height, 1e-30))};
}

// The longitude is within half a turn of the triangle's middle, and at a pole it is the middle's.
static Uv map_round_axis(Shape shape, Vec3 point, Vec3 middle) {
    point = vec3_div(point, shape.half);
    middle = vec3_div(middle, shape.half);
    double across = sqrt(point.x * point.x + point.z * point.z);
    double centre = scalar_atan2(middle.x, middle.z) / (2 * PI);
    double turns = across < 1e-6 ? centre : scalar_atan2(point.x, point.z) / (2 * PI);
    bool is_globe = shape.kind == SHAPE_SPHERE || shape.kind == SHAPE_ELLIPSOID;
    return (Uv){(float)(0.5 + turns - round(turns - centre)),
                (float)(is_globe ? scalar_atan2(across, point.y) / PI : 0.5 - 0.5 * point.y)};
}

void shape_map_picture(const Mesh *mesh, Shape shape, Uv tile, Uv *uvs) {
    bool is_round = SHAPE_TRAITS[shape.kind].is_round || shape.kind == SHAPE_ELLIPSOID;
    for (size_t triangle = 0; triangle < mesh->triangles.count; triangle++) {
        Facet facet = mesh_facet(mesh, triangle);
        CubeFace face = cube_face(cube_face_of_triangle(mesh, triangle));
        bool is_wrapped = is_round && (shape.kind != SHAPE_CYLINDER || face.out.y == 0);
        Vec3 middle = vec3_add(vec3_add(facet.at[0], facet.at[1]), facet.at[2]);
        for (int k = 0; k < 3; k++)
            *uvs++ = is_wrapped ? map_round_axis(shape, facet.at[k], middle)
                                : map_on_face(face, facet.at[k], shape.half, tile);
    }
}
