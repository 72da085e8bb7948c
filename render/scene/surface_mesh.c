#include "render/scene/surface_mesh.h"

#include "core/geom/trimesh_shading.h"
#include "core/math/srgb.h"
#include "core/model/trajectory.h"

// Farther out, a float's squares would overflow.
#define MAX_COORDINATE 1e14

static bool is_in_range(const Frame *frame, const SurfaceFace *face) {
    bool ok = true;
    for (int k = 0; k < 3; k++)
        ok &= vec3_max_component(vec3_abs(frame_find(frame, face->at[k])->pose.position)) <
              MAX_COORDINATE;
    return ok;
}

// Numbers the vertices, and takes their levels. Each triangle's "material" is its index, by which
// it is found again once the mesh is repaired.
static Mesh gather(SurfaceMesh *surface, const Model *model, const Frame *frame,
                   const Indices *faces) {
    Mesh mesh = {0};
    ARRAY_EXTEND(surface->places, model->bodies.count);
    ARRAY_RESERVE(mesh.triangles, faces->count);
    uint32_t *places = surface->places.items; // counted from 1
    surface->ids.count = surface->paint.vertices.count = 0;
    for (size_t i = 0; i < faces->count; i++) {
        const SurfaceFace *face = &frame->faces.items[faces->items[i]];
        if (!(places[face->at[0]] && places[face->at[1]] && places[face->at[2]]) &&
            !is_in_range(frame, face))
            continue;
        Triangle triangle;
        for (int k = 0; k < 3; k++) {
            uint32_t id = face->at[k];
            if (!places[id]) {
                places[id] = 1 + (uint32_t)ARRAY_PUSH(surface->ids, id);
                ARRAY_PUSH(surface->paint.vertices, (PaintedVertex){.level = face->levels[k]});
                ARRAY_PUSH(mesh.points, frame_find(frame, id)->pose.position);
            }
            triangle.at[k] = places[id] - 1;
        }
        ARRAY_PUSH(mesh.materials, (uint32_t)mesh.triangles.count);
        ARRAY_PUSH(mesh.triangles, triangle);
    }
    for (size_t i = 0; i < surface->ids.count; i++)
        places[surface->ids.items[i]] = 0;
    return mesh;
}

// A material's variation from body to body would mottle it, so that is left out.
static void paint(SurfaceMesh *surface, const Scene *scene, const Model *model,
                  const Frame *frame) {
    PaintedVertex *vertices = surface->paint.vertices.items;
    bool has_types = model_types(model)->count;
    Vec3 srgb = vec3_splat(-1), linear = {0}, sum = {0};
    size_t colors = 0;
    for (size_t i = 0; i < surface->ids.count; i++) {
        const BodyState *state = frame_find(frame, surface->ids.items[i]);
        const Body *body = &model->bodies.items[state->id];
        Vec3 own = vec3_or(body_material(body, scene)->color, *body->color);
        own = vec3_min(vec3_max(body_state_color(state, &(Body){.color = &own}), vec3_splat(0)),
                       vec3_splat(1));
        if (!vec3_is_zero(vec3_sub(own, srgb))) {
            linear = linear_from_srgb(srgb = own);
            colors++;
        }
        sum = vec3_add(sum, linear);
        vertices[i].color = float3_from(linear);
        vertices[i].category = scene->render.color_by ? NAN
                               : has_types
                                   ? (float)number_or(frame_value(frame, state, model, 0), -1)
                                   : 0;
    }
    surface->has_one_color = colors <= 1;
    surface->mean_color = colors <= 1 ? linear : vec3_scale(sum, 1 / (double)surface->ids.count);
    if (scene->render.color_by)
        vertex_paint_set_ramp(&surface->paint, scene->render.color_map);
}

static Vec3 move_to_origin(Mesh *mesh) {
    Aabb3d bounds = AABB3D_EMPTY;
    for (size_t i = 0; i < mesh->points.count; i++)
        bounds = aabb3d_union(bounds, (Aabb3d){mesh->points.items[i], mesh->points.items[i]});
    Vec3 centre = mesh->points.count ? aabb3d_centre(bounds) : vec3_splat(0);
    for (size_t i = 0; i < mesh->points.count; i++)
        mesh->points.items[i] = vec3_sub(mesh->points.items[i], centre);
    return centre;
}

// A triangle that has been turned over has its last two corners swapped.
static void match_corners(SurfaceMesh *surface, const Mesh *given) {
    Mesh *mesh = &surface->shape.mesh;
    ARRAY_RESIZE(surface->corners, mesh->triangles.count);
    for (size_t i = 0; i < mesh->triangles.count; i++) {
        const uint32_t *at = given->triangles.items[mesh->materials.items[i]].at;
        Vec3 second = mesh->points.items[mesh->triangles.items[i].at[1]];
        Vec3 to_own = vec3_sub(given->points.items[at[1]], second),
             to_other = vec3_sub(given->points.items[at[2]], second);
        int is_swapped = vec3_dot(to_other, to_other) < vec3_dot(to_own, to_own);
        surface->corners.items[i] = (Triangle){{at[0], at[1 + is_swapped], at[2 - is_swapped]}};
    }
    mesh->materials.count = 0;
}

static void prepare_shape(SurfaceMesh *surface, const Mesh *given, Pool *pool) {
    Mesh copy = mesh_copy(given);
    trimesh_free(&surface->shape);
    if (!trimesh_connect(&surface->shape, &copy)) {
        trimesh_free(&surface->shape);
        return;
    }
    match_corners(surface, given);
    trimesh_smooth_normals(&surface->shape, pool);
}

bool surface_mesh_build(SurfaceMesh *surface, const Scene *scene, const Model *model,
                        const Frame *frame, const Indices *faces, Pool *pool) {
    Mesh given = gather(surface, model, frame, faces);
    paint(surface, scene, model, frame);
    surface->centre = move_to_origin(&given);
    Hash geometry = {0};
    if (given.triangles.count)
        geometry = hash_combine(
            hash_bytes(given.points.items, given.points.count * sizeof(Vec3)),
            hash_bytes(given.triangles.items, given.triangles.count * sizeof(Triangle)));
    bool is_new = !hash_equal(geometry, surface->geometry);
    surface->geometry = geometry;
    if (is_new && given.triangles.count)
        prepare_shape(surface, &given, pool);
    else if (is_new)
        trimesh_free(&surface->shape);
    surface->paint.corners = surface->corners.items;
    mesh_free(&given);
    return is_new;
}

void surface_mesh_point_ids(const SurfaceMesh *surface, Indices *ids) {
    const Mesh *mesh = &surface->shape.mesh;
    ARRAY_RESIZE(*ids, mesh->points.count);
    for (size_t i = 0; i < 3 * mesh->triangles.count; i++)
        ids->items[mesh->triangles.items[i / 3].at[i % 3]] =
            surface->ids.items[surface->corners.items[i / 3].at[i % 3]];
}

void surface_mesh_free(SurfaceMesh *surface) {
    free(surface->ids.items);
    trimesh_free(&surface->shape);
    free(surface->corners.items);
    free(surface->paint.vertices.items);
    free(surface->places.items);
    *surface = (SurfaceMesh){0};
}
