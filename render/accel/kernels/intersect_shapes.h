// Where rays meet the sundries: capsules, cylinders and carvings. They share a tree, in which each
// counts as the box round it.
#pragma once

#include "core/geom/capsule.h"
#include "render/accel/kernels/clip_plane.h"
#include "render/accel/kernels/trace_mesh_bvh.h"

KERNEL_INLINE Rays rays_in_axes(const Placed *placed, const Rays *rays) {
    return (Rays){into_axes(&placed->axes, real3_sub(rays->origin, placed->centre)),
                  into_axes(&placed->axes, rays->direction), rays->time};
}

// `rays` are in the body's axes.
KERNEL_INLINE Foray foray_into(const Carving *carving, const Placed *placed, const Rays *rays,
                               Real from, Real reach, Mask active) {
    Real scale = real_select(active, real3_greatest(placed->half) / carving->size, real_all(1));
    return (Foray){{real3_scale(rays->origin, 1 / scale), rays->direction, rays->time},
                   scale,
                   from,
                   reach,
                   ints_all(NO_FACET),
                   active};
}

KERNEL_INLINE Mask foray_found(const Foray *foray) {
    return ints_less(foray->facet, ints_all(NO_FACET));
}

// A ray is inside a closed carving if the next facet that it meets faces away.
KERNEL_FUNCTION Real distance_to_cut_carving(const Carving *carving, Foray *foray, Span kept) {
    foray->from = kept.enter;
    foray->distance = real_all(REAL_FAR);
    foray->searching &= kept.met;
    make_foray(carving, FIND_NEAREST, foray);
    Mask found = foray_found(foray);
    Record record =
        record_for_each(carving->facets.items, ints_select(found, foray->facet, ints_all(0)));
    Facets facets = facets_at(carving, &record, foray->rays.time);
    Mask inside =
        real_positive(real3_dot(facets.normal, foray->rays.direction)) & mask_if(carving->closed);
    Real distance = real_select(inside & real_positive(kept.enter), kept.enter, foray->distance);
    return real_select(found & (inside | real_at_most(distance, kept.leave)),
                       real_min(distance, kept.leave), real_all(REAL_FAR));
}

KERNEL_INLINE Real distance_to_rod(const FrameScene *stage, int32_t kind, Real3 half,
                                   const Rays *own, const Rays *rays) {
    // A thin cord is seen from many thousand radii away, so most rays are spared its ends.
    Span span = cylinder_span(own->origin, own->direction, half.x, half.y);
    if (!mask_any(span.met))
        return real_all(REAL_FAR);
    if (kind == SHAPE_CAPSULE) {
        Mask near = span.met;
        span = capsule_span(own->origin, own->direction, half.x, half.y - half.x);
        span.met &= near;
    }
    if (stage->cut.is_made) {
        Span kept = cut_span(stage, rays);
        span.enter =
            real_select(real_positive(kept.enter), real_max(span.enter, kept.enter), span.enter);
        span.leave = real_min(span.leave, kept.leave);
        span.met &= kept.met & real_at_most(span.enter, span.leave);
    }
    return span_first_hit(span);
}

// Like distance_to, after any cut, though a hit past `reach` may be missed, and with FIND_ANY it
// may not be the first. One pass for each kind that the lanes hold.
KERNEL_FUNCTION Real distance_to_sundry(const FrameScene *stage, Ints handle, const Rays *rays,
                                        Real reach, Mask active, Query query) {
    Placed placed = placed_at(stage, handle, rays->time, active, active);
    Ints kinds = (Ints)record_at(stage->surfaces.items, placed.body, active).field[6];
    Rays own = rays_in_axes(&placed, rays);
    Real distance = real_all(REAL_FAR);
    // In a slice for which it is absent, a body has no size.
    for (Mask left = active & real_positive(real3_greatest(placed.half)); mask_any(left);) {
        int32_t kind = kinds[mask_first(left)];
        Mask same = left & ints_equal(kinds, ints_all(kind));
        left = mask_without(left, same);
        if (kind < KIND_FIRST_CARVED) {
            distance =
                real_select(same, distance_to_rod(stage, kind, placed.half, &own, rays), distance);
            continue;
        }
        const Carving *carving = stage_carving(stage, kind);
        Foray foray = foray_into(carving, &placed, &own, real_all(0), reach, same);
        if (stage->cut.is_made) {
            distance = real_select(
                same, distance_to_cut_carving(carving, &foray, cut_span(stage, rays)), distance);
            continue;
        }
        make_foray(carving, query, &foray);
        distance = real_select(foray_found(&foray), foray.distance, distance);
    }
    return distance;
}

// For any body, after any cut. Only the active lanes count.
KERNEL_INLINE Real distance_to_any(const FrameScene *stage, const Placed *placed, ShapeKind kind,
                                   Ints handle, const Rays *rays, Real reach, Mask active,
                                   Query query) {
    if (kind == SHAPE_PLANE || (kind != SHAPE_SUNDRY && __builtin_expect(!stage->cut.is_made, 1)))
        return distance_to(placed, kind, rays);
    if (!mask_any(active))
        return real_all(REAL_FAR);
    Rays copy = *rays; // so that the caller's can stay in registers
    if (kind != SHAPE_SUNDRY)
        return distance_to_cut(stage, handle, kind, &copy, active);
    return distance_to_sundry(stage, handle, &copy, reach, active, query);
}
