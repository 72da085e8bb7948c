// Hits on the pieces of broken bodies. Their outer faces are shaded as the whole body's were, and
// their cracks as fresh, rough surfaces.
#pragma once

#include "render/trace/kernels/shape_normals.h"
#include "render/trace/kernels/surface_relief.h"

// Two normals are the same within this squared distance.
#define SAME_NORMAL 1e-7f

typedef struct {
    Mask is_piece, is_broken;
    Mask is_box; // the hit is on an outer face of one
    Uints whole_id;
    Real3 grain;
} PieceLanes;

// A rounded box is a level set of the signed distance to a smaller box.
KERNEL_INLINE Real3 bevelled_box_normal(Real3 point, Real3 half, Real bevel) {
    Real max_bevel = real3_min_component(half);
    bevel = real_select(real_positive(bevel), real_min(bevel, max_bevel), 0.11f * max_bevel);
    return box_normal(point, real3_sub(half, real3_from_real(bevel)));
}

KERNEL_INLINE Mask is_on_crack(const PieceTable *table, Ints first, Ints count, Real3 normal,
                               Mask remaining) {
    Mask found = mask_none();
    for (int32_t k = 0; mask_any(remaining &= ints_less(ints_splat(k), count)); k++) {
        RecordLanes crack = record_load(table->cracks.items, first + k, remaining);
        Real3 difference = real3_sub(record_vector(&crack, 0), normal);
        found |= remaining & real_less(real3_dot(difference, difference), real_splat(SAME_NORMAL));
        remaining = mask_and_not(remaining, found);
    }
    return found;
}

// The facets of a ball or a cylinder get its true normals, and shadow rays start from its true
// surface.
KERNEL_INLINE void round_facets(Mask balls, Mask cylinders, Real bevel, Real3 direction,
                                ShapeSurface *surface) {
    Real3 facet = surface->geometric_normal, point = surface->rest_point;
    Ints face = surface->face;
    Real3 radial = sphere_normal(point);
    set_normals(surface, balls, radial, radial);
    Mask caps = cylinders & real_less(real_splat(0.5f), real_abs(facet.y));
    Real3 section = {point.x, real_where(balls, point.y), point.z};
    // On the true surface, so that a facet near the rim is not taken for the end.
    Real depth = real_where(mask_and_not(balls | cylinders, caps),
                            real_maxf(surface->rest_half.x - real3_length(section), 0));
    capsule_or_cylinder_surface(SHAPE_CYLINDER,
                                real3_add_scaled(point, sphere_normal(section), depth),
                                surface->rest_half, bevel, cylinders, surface);
    surface->geometric_normal = facet;
    surface->face =
        ints_select(balls | cylinders, ints_select(caps, ints_splat(2), ints_splat(0)), face);
    surface->terminator_offset +=
        real_where(real_less(real3_dot(facet, direction), real_splat(0)), depth);
}

// Moves the hits on pieces to where they were on the whole body.
KERNEL_FUNCTION void place_in_whole(const FrameScene *scene, const SurfaceInteraction *si,
                                    Real bevel, Real3 direction, ShapeSurface *surface,
                                    PieceLanes *piece) {
    const PieceTable *table = &scene->render_scene->pieces;
    Ints index = (Ints)(si->shading.id - scene->render_scene->model->first_piece);
    Mask active = si->shading.is_generic & ints_less(ints_splat(-1), index) &
                  ints_less(index, ints_splat((int32_t)scene->render_scene->model->pieces.count));
    if (!mask_any(active))
        return;
    RecordLanes whole = record_load(table->pieces.items, 2 * index, active),
                tail = record_load(table->pieces.items, 2 * index + 1, active);
    Mask is_broken =
        is_on_crack(table, (Ints)tail.field[3], (Ints)tail.field[4], surface->normal, active);
    Mask outer = mask_and_not(active, is_broken);
    Ints kind = (Ints)whole.field[7];
    Mask balls = active & ints_equal(kind, ints_splat(SHAPE_SPHERE)),
         cylinders = active & ints_equal(kind, ints_splat(SHAPE_CYLINDER));
    *piece = (PieceLanes){active, is_broken, outer & ints_equal(kind, ints_splat(SHAPE_BOX)),
                          (Uints)whole.field[3], record_vector(&tail, 0)};
    surface->rest_point = real3_select(
        active, real3_add(surface->rest_point, record_vector(&whole, 0)), surface->rest_point);
    surface->rest_half = real3_select(active, record_vector(&whole, 4), surface->rest_half);
    surface->is_sphere |= balls;
    surface->is_axial |= cylinders;
    surface->bevelled = real3_select(
        piece->is_box & real_positive(real_abs(bevel)),
        bevelled_box_normal(surface->rest_point, surface->rest_half, bevel), surface->bevelled);
    if (!mask_any(balls | cylinders))
        return;
    // A round face is 0, and an end 2, so that the edges of cracks show.
    surface->face = ints_select((balls | cylinders) & is_broken, surface->face | 1, surface->face);
    round_facets(balls & outer, cylinders & outer, bevel,
                 onb_to_local(&si->instance.axes, direction), surface);
}

// Glass breaks clean, so it is not for that. The normals must already face the ray.
KERNEL_FUNCTION void roughen_cracks(const FrameScene *scene, PatternContext *ctx, Real3 grain,
                                    Real3 direction, Mask active, SurfaceInteraction *si) {
    set_pixel_width(scene, si, ctx);
    Real size = real_min(middle_component(ctx->half), 4 * real3_min_component(ctx->half));
    PatternContext own = resized_context(ctx, size / ctx->scale);
    Finish finish = {si->color};
    KERNEL_VARIANT(broken_face_eval)(&own, grain, active, &finish);
    si->color = real3_select(active, finish.color, si->color);
    si->material.reflect = real_select(active, real_splat(0), si->material.reflect);
    set_roughness(si, real_maxf(si->material.roughness, 0.8f), active);
    finish.bump.gradient = onb_from_local(&si->instance.axes, finish.bump.gradient);
    apply_bump(scene, si, finish.bump, si->inside, direction,
               mask_and_not(active, ctx->cone.is_wide));
}
