// From places in the picture to rays.
#pragma once

#include "render/kernels/dice.h"
#include "render/kernels/placed.h"

// A Lens's numbers, but for its last.
typedef struct {
    Real3 position, forward, right, down;
    Real pixel, blur, focus;
} Optics;

KERNEL_INLINE Optics optics_at(const Stage *stage, Real time) {
    Record halves[2];
    UNROLLED for (int half = 0; half < 2; half++) {
        halves[half] = record_for_all(stage->lenses.items, (size_t)half);
        if (!stage->camera_moves)
            continue;
        Ints slice = ints_from_real(time);
        Record start = record_for_each(stage->lenses.items, 2 * slice + half);
        Record end = record_for_each(stage->lenses.items, 2 * slice + half + 2);
        UNROLLED for (int k = 0; k < 8; k++) halves[half].field[k] =
            real_lerp(start.field[k], end.field[k], time - real_from_ints(slice));
    }
    const Real *front = halves[0].field, *back = halves[1].field;
    return (Optics){record_vector(&halves[0], 0),
                    record_vector(&halves[0], 3),
                    {front[6], front[7], back[0]},
                    record_vector(&halves[1], 1),
                    back[4],
                    back[5],
                    back[6]};
}

// `within` is the place in the pixel, from its top left corner.
KERNEL_INLINE Rays camera_rays(const Stage *stage, Ints x, Ints y, Real2 within, Dice dice) {
    const Scenery *scenery = stage->scenery;
    Real time = real_all(0);
    if (stage->anything_moves)
        time = roll(dice, USE_TIME, 0).x * (float)scenery->slices;
    Optics optics = optics_at(stage, time);
    Real across = real_from_ints(x) - 0.5f * (float)scenery->plan.width + within.x;
    Real down = real_from_ints(y) - 0.5f * (float)scenery->plan.height + within.y;
    Real3 aim =
        real3_add_scaled(stage->orthographic ? optics.position : optics.forward, optics.down, down);
    aim = real3_add_scaled(aim, optics.right, across);
    Rays rays = stage->orthographic ? (Rays){aim, optics.forward, time}
                                    : (Rays){optics.position, aim, time};
    if (stage->has_aperture) {
        Real2 disc = in_unit_disc(roll(dice, USE_LENS, 0));
        Real3 offset = real3_add_scaled(real3_scale(optics.right, disc.x * optics.blur),
                                        optics.down, disc.y * optics.blur);
        rays.origin = real3_add(rays.origin, offset);
        rays.direction = real3_add_scaled(rays.direction, offset, -1 / optics.focus);
    }
    rays.direction = real3_unit(rays.direction);
    return rays;
}

// How wide a pixel is at that distance, m.
KERNEL_INLINE Real pixel_width(const Stage *stage, Real distance) {
    float pixel = stage->lenses.items->pixel;
    return stage->orthographic ? real_all(pixel) : pixel * distance;
}

// How wide a patch one sample stands for at that distance, m. Patterns are averaged over it.
KERNEL_INLINE Real sample_width(const Stage *stage, Real distance) {
    const Lens *lens = stage->lenses.items;
    Real defocus = lens->blur * lens->pixel / lens->focus * real_abs(distance - lens->focus);
    return real_max(pixel_width(stage, distance), defocus) * (1 / (float)stage->scenery->plan.grid);
}
