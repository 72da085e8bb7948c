// Computes the SurfaceInteraction at a packet's hits.
#pragma once

#include "render/trace/kernels/bond_surface.h"
#include "render/trace/kernels/mesh_shading.h"
#include "render/trace/kernels/piece_surface.h"
#include "render/trace/kernels/trace_bvh.h"

// How far one coordinate moves on the surface per unit that the ray moves sideways. `slant` is the
// ray direction's component along that axis, over its component along the normal.
KERNEL_INLINE Real footprint_stretch(Real normal, Real slant) {
    return real_sqrt(real_maxf(1 - 2 * normal * slant + slant * slant, 0));
}

// `local` and `normal` are in object space. The cone is in world axes and metres.
KERNEL_INLINE PatternContext pattern_context(const SurfaceInteraction *si, Real3 local,
                                             Real3 normal, RayCone cone) {
    const ShadingLanes *shading = &si->shading;
    Mask has_size = real_positive(shading->pattern_scale);
    Real scale = real_select(has_size, shading->pattern_scale, real_splat(1));
    Real3 direction = onb_to_local(&si->instance.axes, cone.direction);
    Real width = real_minf(cone.width * scale, 1e9f);
    Real3 slant = real3_scale(
        direction, real_clamp(real_safe_inverse(real3_dot(direction, normal)), -1e9f, 1e9f));
    Real3 stretch = {footprint_stretch(normal.x, slant.x), footprint_stretch(normal.y, slant.y),
                     footprint_stretch(normal.z, slant.z)};
    Real3 size = real3_abs(normal);
    return (PatternContext){
        .point = clamp_pattern_point(real3_scale(local, scale)),
        .filter_width = real3_scale(stretch, width),
        .normal = normal,
        .half = real3_scale(si->instance.half, scale),
        .is_sphere = shading->is_sphere,
        .is_plane = shading->is_plane,
        .is_box =
            mask_and_not(mask_all(), shading->is_sphere | shading->is_plane | shading->is_generic),
        .scale = scale,
        .is_flat = {mask_and_not(real_positive(size.x), shading->is_sphere),
                    mask_and_not(real_positive(size.y), shading->is_sphere),
                    mask_and_not(real_positive(size.z), shading->is_sphere)},
        .has_size = has_size,
        .id = shading->id,
        .cone = {direction, width, cone.is_wide},
    };
}

// One pass per distinct pattern: most packets have only one.
KERNEL_INLINE void apply_patterns(const FrameScene *scene, const PatternContext *ctx, Ints pattern,
                                  Mask remaining, SurfaceInteraction *si) {
    const MaterialTable *materials = &scene->render_scene->materials;
    while (mask_any(remaining)) {
        int32_t index = pattern[mask_first(remaining)];
        Mask same = remaining & ints_equal(pattern, ints_splat(index));
        Real3 color = pattern_eval(materials, &materials->patterns.items[index], ctx,
                                   si->shading.color, same);
        si->color = real3_select(same, color, si->color);
        remaining = mask_and_not(remaining, same);
    }
}

KERNEL_INLINE Real3 bevel_normal(const InstanceLanes *instance, Real3 local, Real bevel) {
    return onb_from_local(&instance->axes, bevelled_box_normal(local, instance->half, bevel));
}

KERNEL_INLINE PatternContext generic_pattern_context(const SurfaceInteraction *si,
                                                     const ShapeSurface *surface, RayCone cone) {
    Real3 normal = surface->rest_normal, size = real3_abs(normal);
    PatternContext ctx = pattern_context(si, surface->rest_point, normal, cone);
    ctx.half = real3_scale(surface->rest_half, ctx.scale);
    // An ellipsoid is textured as the sphere that it is stretched from.
    ctx.is_sphere = surface->is_sphere | surface->is_ellipsoid;
    if (mask_any(surface->is_ellipsoid))
        ctx.normal = real3_select(
            surface->is_ellipsoid,
            sphere_normal(ellipsoid_to_unit_sphere(surface->rest_point, surface->rest_half)),
            normal);
    ctx.is_cylindrical = surface->is_cylindrical;
    ctx.is_axial = surface->is_axial;
    Real flat_threshold = real_select(ctx.is_sphere, real_splat(2), real_splat(0.9999f));
    ctx.is_flat[0] = mask_and_not(real_less(flat_threshold, size.x), surface->is_cylindrical);
    ctx.is_flat[1] = mask_and_not(real_less(flat_threshold, size.y), surface->is_cylindrical);
    ctx.is_flat[2] = mask_and_not(real_less(flat_threshold, size.z), surface->is_cylindrical);
    return ctx;
}

// Near a silhouette, an interpolated normal may face away from the ray. It is bent back just
// enough.
KERNEL_INLINE Real3 bend_toward_ray(Real3 normal, Real3 geometric_normal, Real3 direction) {
    Real deficit =
        real_minf(-real3_dot(geometric_normal, direction), 0.02f) + real3_dot(normal, direction);
    normal = real3_select(real_positive(deficit),
                          real3_normalize(real3_add_scaled(normal, direction, -deficit)), normal);
    return real3_select(real_less(real3_dot(normal, geometric_normal), real_splat(0.2f)),
                        geometric_normal, normal);
}

// Corrects the lanes that hit generic shapes, which have so far been treated as boxes. Spawned rays
// must clear both the triangle and the smooth surface, so the point is put midway between those.
KERNEL_FUNCTION void compute_generic_interaction(const FrameScene *scene, Rays rays, Real distance,
                                                 Real cone_width, Mask textured,
                                                 SurfaceInteraction *si) {
    Mask is_generic = si->shading.is_generic;
    const InstanceLanes *instance = &si->instance;
    RecordLanes material_tail = record_load(scene->render_scene->materials.table.items,
                                            2 * si->shading.material + 1, is_generic);
    Ints kinds = (Ints)record_load(scene->shadings.items, instance->body, is_generic).field[6];
    ShapeSurface surface = shape_surface_at(scene, instance, kinds, material_tail.field[0], &rays,
                                            distance, is_generic);
    PieceLanes piece = {0};
    if (scene->render_scene->model->pieces.count)
        place_in_whole(scene, si, material_tail.field[0], rays.direction, &surface, &piece);
    Mask has_pattern = is_generic & si->has_pattern;
    Ints pattern = (Ints)material_tail.field[1], texturing = (Ints)material_tail.field[2];
    RayCone cone = ray_cone_at(rays.direction, cone_width, distance);
    PatternContext ctx;
    UvMapping mesh_uv;
    Mask on_shape = mask_and_not(is_generic, ints_equal(si->face, ints_splat(FACE_CLIPPED)));
    Mask painted = textured & on_shape & surface.has_paint;
    if (mask_any(painted))
        apply_vertex_paint(scene, &surface, kinds, painted, si);
    Mask is_rough = mask_and_not(textured & on_shape & piece.is_broken,
                                 real_positive(si->material.transmission));
    if (mask_any(has_pattern | is_rough)) {
        surface.rest_normal =
            real3_select(on_shape, surface.rest_normal, onb_to_local(&instance->axes, si->normal));
        surface.is_cylindrical &= on_shape;
        ctx = generic_pattern_context(si, &surface, cone);
        if (mask_any(piece.is_piece)) {
            ctx.id = (Uints)ints_select(piece.is_piece, (Ints)piece.whole_id, (Ints)ctx.id);
            ctx.is_box |= piece.is_box;
        }
        ctx.has_uv = mask_and_not(has_pattern & on_shape & surface.has_uv, ctx.has_size);
        ctx.mesh_uv = &mesh_uv;
        if (mask_any(ctx.has_uv))
            mesh_uv = mesh_uv_mapping(scene, instance, &surface, kinds, rays.time, ctx.has_uv);
        apply_patterns(scene, &ctx, pattern,
                       has_pattern & ints_have_bit(texturing, HAS_FLAT_PATTERN), si);
    }
    Real3 geometric_normal = onb_from_local(&instance->axes, surface.geometric_normal);
    Mask behind = real_positive(real3_dot(geometric_normal, rays.direction));
    Real side = real_select(behind, real_splat(-1), real_splat(1));
    geometric_normal = real3_scale(geometric_normal, side);
    Real3 normal =
        bend_toward_ray(real3_scale(onb_from_local(&instance->axes, surface.normal), side),
                        geometric_normal, rays.direction);
    Real3 bevelled = real3_scale(onb_from_local(&instance->axes, surface.bevelled), side);
    Real slant = 1 / real3_dot(normal, geometric_normal),
         lift = 0.5f * surface.terminator_offset * slant;
    Real ray_offset = (2 * si->ray_offset + RAY_EPSILON * surface.error_scale) * slant + lift;
    si->point = real3_select(on_shape, real3_add_scaled(si->point, normal, lift), si->point);
    si->ray_offset = real_select(on_shape, ray_offset, si->ray_offset);
    si->normal = real3_select(on_shape, normal, si->normal);
    si->shading_normal = real3_select(on_shape, bevelled, si->shading_normal);
    si->is_thin = on_shape & surface.is_thin;
    si->inside =
        mask_and_not(si->inside, on_shape) | mask_and_not(on_shape & behind, surface.is_thin);
    si->face = ints_select(on_shape, surface.face, si->face);
    Mask has_relief = has_pattern & ints_have_bit(texturing, HAS_RELIEF);
    if (mask_any(has_relief)) {
        set_pixel_width(scene, si, &ctx);
        apply_relief(scene, &ctx, pattern, on_shape & behind, rays.direction, has_relief, si);
    }
    if (mask_any(is_rough))
        roughen_cracks(scene, &ctx, piece.grain, rays.direction, is_rough, si);
    if (mask_any(textured & surface.has_materials))
        apply_mesh_materials(scene, &surface, kinds, &cone, rays.time,
                             mask_and_not(is_generic, on_shape), textured & surface.has_materials,
                             si);
}

// Like compute_surface_hit, but only the `textured` lanes get their patterns.
KERNEL_INLINE void compute_surface(const FrameScene *scene, const Rays *rays, Real distance,
                                   Ints body, Mask found, Mask textured, Real cone_width,
                                   SurfaceInteraction *si) {
    ShadingLanes shading = si->shading = shading_load(scene, body, found);
    si->material = material_load(scene, shading.material, found);
    RecordLanes material_tail =
        record_load(scene->render_scene->materials.table.items, 2 * shading.material + 1, found);
    Real bevel = material_tail.field[0];
    Ints pattern = (Ints)material_tail.field[1], texturing = (Ints)material_tail.field[2];
    si->has_pattern = textured & ints_less(ints_splat(NO_PATTERN), pattern);
    Mask has_pattern = mask_and_not(si->has_pattern, shading.is_generic);
    Mask boxes = mask_and_not(found, shading.is_sphere | shading.is_plane);
    si->instance = instance_load(scene, shading.handle, rays->time, found,
                                 boxes | shading.is_plane | has_pattern);
    const InstanceLanes *instance = &si->instance;

    si->point = real3_add_scaled(rays->origin, rays->direction, distance);
    Real3 offset = real3_sub(si->point, instance->centre),
          local = onb_to_local(&instance->axes, offset);
    Real3 normal = instance->axes.y, local_normal = real3_from_float3(float3_from(PLANE_NORMAL));
    if (mask_any(shading.is_sphere)) {
        normal = real3_select(shading.is_sphere, sphere_normal(offset), normal);
        local_normal =
            real3_select(shading.is_sphere, onb_to_local(&instance->axes, normal), local_normal);
    }
    si->face = ints_splat(0);
    si->on_bond = mask_none();
    if (__builtin_expect(scene->bonds.count > 0, 0) && mask_any(shading.is_sphere)) {
        apply_bonds(scene, offset, distance, rays->time, &normal, si);
        has_pattern &= si->has_pattern;
    }
    if (mask_any(boxes)) {
        local_normal = real3_select(boxes, box_face_normal(local, instance->half), local_normal);
        normal = real3_select(boxes, onb_from_local(&instance->axes, local_normal), normal);
        si->face = ints_from_real(real_where(boxes, real_abs(local_normal.y + 2 * local_normal.z)));
    }
    Real3 shading_normal = normal;
    Mask bevelled = boxes & real_positive(real_abs(bevel));
    if (mask_any(bevelled))
        shading_normal = real3_select(bevelled, bevel_normal(instance, local, bevel), normal);
    if (scene->cut.is_enabled) {
        Mask on_cap =
            mask_and_not(found & on_clip_plane(scene, si->point, distance), shading.is_plane);
        normal = real3_select(on_cap, real3_from_float3(scene->cut.normal), normal);
        shading_normal = real3_select(on_cap, normal, shading_normal);
        si->face = ints_select(on_cap, ints_splat(FACE_CLIPPED), si->face);
    }
    si->color = si->emission_color = si->shading.color;
    si->highlight_share = real_splat(1);
    si->is_bumped = mask_none();
    si->is_prefiltered =
        mask_and_not(found, si->on_bond) & ints_have_bit(texturing, IS_PREFILTERED);
    Mask has_flat_pattern = has_pattern & ints_have_bit(texturing, HAS_FLAT_PATTERN);
    if (mask_any(has_flat_pattern)) {
        PatternContext ctx = pattern_context(si, local, local_normal,
                                             ray_cone_at(rays->direction, cone_width, distance));
        apply_patterns(scene, &ctx, pattern, has_flat_pattern, si);
    }
    // Surfaces are two-sided.
    si->inside = real_positive(real3_dot(normal, rays->direction));
    Real side = real_select(si->inside, real_splat(-1), real_splat(1));
    si->normal = real3_scale(normal, side);
    si->shading_normal = real3_scale(shading_normal, side);
    si->ray_offset = 0.5f * RAY_EPSILON *
                     (distance + real3_max_component(real3_abs(si->point)) +
                      real3_max_component(real3_abs(offset)));
    si->is_thin = mask_none();
    Mask has_relief = has_pattern & ints_have_bit(texturing, HAS_RELIEF);
    if (mask_any(has_relief)) {
        PatternContext ctx = pattern_context(si, local, local_normal,
                                             ray_cone_at(rays->direction, cone_width, distance));
        set_pixel_width(scene, si, &ctx);
        apply_relief(scene, &ctx, pattern, si->inside, rays->direction, has_relief, si);
    }
    if (__builtin_expect(mask_any(shading.is_generic), 0)) {
        SurfaceInteraction copy = *si; // so that the caller's can stay in registers
        compute_generic_interaction(scene, *rays, distance, cone_width, textured, &copy);
        *si = copy;
    }
}

// At least one lane must be `found`. `cone_width` is the ray cone's at the hit, m.
KERNEL_INLINE void compute_surface_hit(const FrameScene *scene, const Rays *rays, Real distance,
                                       Ints body, Mask found, Real cone_width,
                                       SurfaceInteraction *si) {
    compute_surface(scene, rays, distance, body, found, found, cone_width, si);
}
