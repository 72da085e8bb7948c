// Normals and texture coordinates at hits on generic shapes, in object space.
#pragma once

#include "render/trace/kernels/intersect_shapes.h"

typedef struct {
    Real3 geometric_normal; // outward
    Real3 normal;           // interpolated across triangles
    Real3 bevelled;         // also rounded over a bevelled edge
    // Before any deformation, for texturing.
    Real3 rest_point, rest_normal, rest_half;
    Real terminator_offset; // on the ray's side, m; see MeshInteraction
    Real error_scale;       // magnitude of the coordinates that the hit was computed from, m
    Ints face;              // 0 to 3; it mostly differs across a sharp edge
    // Only on a mesh that has materials, paint or texture coordinates.
    Ints triangle; // or NO_TRIANGLE
    Real3 barycentrics;
    Real side; // 1 if the file's normals are on the side of `geometric_normal`, else -1
    Mask has_materials, has_paint, has_uv;
    Mask is_sphere;      // at rest
    Mask is_ellipsoid;   // at rest
    Mask is_cylindrical; // an image wraps around its y axis
    Mask is_axial;       // wood grain runs along its y axis
    Mask is_thin;        // an open mesh, with no inside
} ShapeSurface;

KERNEL_INLINE void set_normals(ShapeSurface *surface, Mask same, Real3 normal, Real3 bevelled) {
    surface->geometric_normal = real3_select(same, normal, surface->geometric_normal);
    surface->normal = real3_select(same, normal, surface->normal);
    surface->rest_normal = real3_select(same, normal, surface->rest_normal);
    surface->bevelled = real3_select(same, bevelled, surface->bevelled);
}

KERNEL_INLINE void capsule_or_cylinder_surface(int32_t kind, Real3 point, Real3 half, Real bevel,
                                               Mask same, ShapeSurface *surface) {
    Real3 normal = capsule_normal(point, half.y - half.x), bevelled = normal;
    Mask cap = mask_none();
    if (kind == SHAPE_CYLINDER) {
        cap = real_less(cylinder_section(point).x - half.x, real_abs(point.y) - half.y);
        Real3 end = {real_splat(0), real_with_sign_of(real_splat(1), point.y), real_splat(0)};
        normal = real3_select(cap, end, capsule_normal(point, real_splat(REAL_FAR)));
        Real max_bevel = real_min(half.x, half.y);
        Real width =
            real_select(real_positive(bevel), real_min(bevel, max_bevel), 0.11f * max_bevel);
        bevelled = real3_select(real_positive(real_abs(bevel)),
                                cylinder_normal(point, half.x - width, half.y - width), normal);
    }
    set_normals(surface, same, normal, bevelled);
    surface->face = ints_select(same & cap, ints_splat(2), surface->face);
    surface->is_axial |= same;
    surface->is_cylindrical |= mask_and_not(same, cap);
}

KERNEL_INLINE void ellipsoid_surface(Real3 point, Real3 half, Mask same, ShapeSurface *surface) {
    Real3 normal = ellipsoid_surface_normal(point, half);
    set_normals(surface, same, normal, normal);
    surface->is_ellipsoid |= same;
}

// Hits do not store their triangle, but the known distance makes it quick to trace again. A hit on
// the clip plane's cap has none.
KERNEL_INLINE void mesh_surface(const RenderMesh *mesh, const InstanceLanes *instance,
                                const Rays *local_rays, Real distance, Mask same,
                                ShapeSurface *surface) {
    MeshRayQuery mesh_query =
        mesh_query_begin(mesh, instance, local_rays, distance * (1 - 0x1p-22f), distance, same);
    trace_mesh(mesh, CLOSEST_HIT, &mesh_query);
    Real3 point = real3_add_scaled(mesh_query.rays.origin, local_rays->direction,
                                   distance / mesh_query.scale);
    for (unsigned remaining = mask_bits(mesh_query_hit(&mesh_query)); remaining;
         remaining &= remaining - 1) {
        int lane = __builtin_ctz(remaining);
        MeshInteraction interaction =
            render_mesh_interaction(mesh, (uint32_t)mesh_query.triangle[lane],
                                    real3_lane(&point, lane), local_rays->time[lane]);
        double scale = mesh_query.scale[lane];
        bool from_behind =
            vec3_dot(interaction.geometric_normal, real3_lane(&local_rays->direction, lane)) > 0;
        real3_set_lane(&surface->geometric_normal, lane, interaction.geometric_normal);
        real3_set_lane(&surface->normal, lane, interaction.normal);
        if (mesh->materials || mesh->paint || mesh->has_uvs) {
            real3_set_lane(&surface->barycentrics, lane, interaction.barycentrics);
            real_set_lane(&surface->side, lane, interaction.is_reversed ? -1 : 1);
        }
        real3_set_lane(&surface->bevelled, lane, interaction.normal);
        Vec3 abs_normal = vec3_abs(interaction.rest_normal);
        surface->face[lane] = !interaction.is_flat                             ? 0
                              : abs_normal.x == vec3_max_component(abs_normal) ? 1
                              : abs_normal.y > abs_normal.z                    ? 2
                                                                               : 3;
        real3_set_lane(&surface->rest_point, lane, vec3_scale(interaction.rest_point, scale));
        real3_set_lane(&surface->rest_normal, lane, interaction.rest_normal);
        real_set_lane(&surface->terminator_offset, lane,
                      interaction.terminator_offset[from_behind] * scale);
        real_set_lane(&surface->error_scale, lane, interaction.max_coordinate * scale);
    }
    surface->is_thin |= same & mask_if(!mesh->closed);
    surface->triangle = ints_select(same, mesh_query.triangle, surface->triangle);
    surface->has_uv |= mesh_query_hit(&mesh_query) & mask_if(mesh->has_uvs);
    surface->has_paint |= mesh_query_hit(&mesh_query) & mask_if(mesh->paint != NULL);
    surface->has_materials |=
        same & mask_if(mesh->materials && mesh->materials->layer != LAYER_RECOLORED);
    if (!mesh->normal_matrices.count)
        return;
    ShapeKind kind = mesh->rest_shape.kind;
    surface->rest_half = real3_select(same, real3_from_float3(float3_from(mesh->rest_shape.half)),
                                      surface->rest_half);
    surface->is_sphere |= same & mask_if(kind == SHAPE_SPHERE);
    surface->is_ellipsoid |= same & mask_if(kind == SHAPE_ELLIPSOID);
    surface->is_cylindrical |= same & mask_if(kind == SHAPE_CAPSULE || kind == SHAPE_CYLINDER) &
                               real_less(real_abs(surface->rest_normal.y), real_splat(1));
}

KERNEL_INLINE ShapeSurface shape_surface_at(const FrameScene *scene, const InstanceLanes *instance,
                                            Ints kinds, Real bevel, const Rays *rays, Real distance,
                                            Mask remaining) {
    Rays local_rays = rays_to_object(instance, rays);
    Real3 point = real3_add_scaled(local_rays.origin, local_rays.direction, distance);
    Real3 back = real3_scale(local_rays.direction, real_splat(-1));
    ShapeSurface surface = {back, back, back, point, back, instance->half};
    Mask hulls = remaining & are_hull_kinds(kinds);
    if (mask_any(hulls)) {
        HullFaceLanes face = hull_face_at(scene, kinds, instance->half, point, hulls);
        set_normals(&surface, hulls, face.normal, face.normal);
        surface.face = face.label;
        remaining = mask_and_not(remaining, hulls);
    }
    while (mask_any(remaining)) {
        int32_t kind = kinds[mask_first(remaining)];
        Mask same = remaining & ints_equal(kinds, ints_splat(kind));
        remaining = mask_and_not(remaining, same);
        if (kind == SHAPE_ELLIPSOID)
            ellipsoid_surface(point, instance->half, same, &surface);
        else if (kind < KIND_FIRST_MESH)
            capsule_or_cylinder_surface(kind, point, instance->half, bevel, same, &surface);
        else
            mesh_surface(frame_scene_mesh(scene, kind), instance, &local_rays, distance, same,
                         &surface);
    }
    return surface;
}
