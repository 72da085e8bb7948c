// From places in the picture to rays.
#pragma once

#include "render/accel/kernels/ray.h"
#include "render/integrators/kernels/sobol_sampler.h"

// A Lens's numbers, but for its last.
typedef struct {
    Real3 position, forward, right, down;
    Real pixel, blur, focus;
} Optics;

KERNEL_INLINE Optics optics_at(const FrameScene *stage, Real time) {
    Record halves[2];
    UNROLLED for (int half = 0; half < 2; half++) {
        halves[half] = record_for_all(stage->lenses.items, (size_t)half);
        if (stage->lens_count == 1)
            continue;
        Record start = halves[half], end = record_for_all(stage->lenses.items, (size_t)half + 2);
        Real share = time * (1 / (float)stage->render_scene->slices);
        if (stage->lens_count > 2) {
            Ints slice = ints_from_real(time);
            start = record_for_each(stage->lenses.items, 2 * slice + half);
            end = record_for_each(stage->lenses.items, 2 * slice + half + 2);
            share = time - real_from_ints(slice);
        }
        UNROLLED for (int k = 0; k < 8; k++) halves[half].field[k] =
            real_lerp(start.field[k], end.field[k], share);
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

// Where one sample lies in the pixel, from its top left corner, in the lens and in the shutter's
// time.
typedef struct {
    Real2 pixel, lens, time;
} Chances;

KERNEL_INLINE Rays camera_rays(const FrameScene *stage, Ints x, Ints y, const Chances *chances) {
    const RenderScene *render_scene = stage->render_scene;
    Real2 within = chances->pixel;
    Real time = stage->anything_moves ? chances->time.x * (float)render_scene->slices : real_all(0);
    Optics optics = optics_at(stage, time);
    Real across = real_from_ints(x) - 0.5f * (float)render_scene->plan.width + within.x;
    Real down = real_from_ints(y) - 0.5f * (float)render_scene->plan.height + within.y;
    Real3 aim =
        real3_add_scaled(stage->orthographic ? optics.position : optics.forward, optics.down, down);
    aim = real3_add_scaled(aim, optics.right, across);
    Rays rays = stage->orthographic ? (Rays){aim, optics.forward, time}
                                    : (Rays){optics.position, aim, time};
    if (stage->has_aperture) {
        Real2 disc = in_unit_disc(chances->lens);
        Real3 offset = real3_add_scaled(real3_scale(optics.right, disc.x * optics.blur),
                                        optics.down, disc.y * optics.blur);
        rays.origin = real3_add(rays.origin, offset);
        rays.direction = real3_add_scaled(rays.direction, offset, -1 / optics.focus);
    }
    rays.direction = real3_unit(rays.direction);
    return rays;
}

// A packet of samples that is about to leave the camera.
typedef struct {
    Ints x, y;
    Words turn;
    Chances chances;
    Real2 light; // for its first hit
    Rays rays;
} Launch;

#define ROLL_EACH(items, count, member, seed, use, bounce)                                         \
    for (int each = 0; each < (count); each++)                                                     \
    (items)[each].member = roll((Dice){(items)[each].turn, seed}, use, bounce)

// Completes them from their pixels and turns. Each step is one long chain of operations, so it has
// a short loop of its own, in which the processor can overlap several packets.
KERNEL_FUNCTION void launch_all(const FrameScene *stage, uint32_t seed, Launch *launches,
                                int count) {
    ROLL_EACH(launches, count, chances.pixel, seed, USE_PIXEL, 0);
    ROLL_EACH(launches, count, light, seed, USE_LIGHT, 0);
    if (stage->anything_moves)
        ROLL_EACH(launches, count, chances.time, seed, USE_TIME, 0);
    if (stage->has_aperture)
        ROLL_EACH(launches, count, chances.lens, seed, USE_LENS, 0);
    for (Launch *launch = launches; launch < launches + count; launch++)
        launch->rays = camera_rays(stage, launch->x, launch->y, &launch->chances);
}

// How wide a pixel is at that distance, m.
KERNEL_INLINE Real pixel_width(const FrameScene *stage, Real distance) {
    float pixel = stage->lenses.items->pixel;
    return stage->orthographic ? real_all(pixel) : pixel * distance;
}

// How wide a patch one of `grid` x `grid` samples stands for at that distance, m. Patterns are
// averaged over it.
KERNEL_INLINE Real sample_width(const FrameScene *stage, Real distance, int grid) {
    const Lens *lens = stage->lenses.items;
    Real defocus = lens->blur * lens->pixel / lens->focus * real_abs(distance - lens->focus);
    return real_max(pixel_width(stage, distance), defocus) * (1 / (float)grid);
}

// In pixels from the picture's middle.
KERNEL_INLINE Real2 picture_place(const FrameScene *stage, const Lens *lens, Real3 point) {
    Real3 offset = real3_sub(point, real3_all(lens->position));
    Real depth = stage->orthographic
                     ? real_all(1)
                     : real_above(real3_dot(offset, real3_all(lens->forward)), 1e-9f);
    Real scale = 1 / lens->pixel / (lens->pixel * depth);
    return (Real2){real3_dot(offset, real3_all(lens->right)) * scale,
                   real3_dot(offset, real3_all(lens->down)) * scale};
}

// Over about how many pixels the lens and the shutter spread a point that drifts so far in a slice.
KERNEL_INLINE Real smear_of(const FrameScene *stage, Real3 point, Real3 drift, Real distance) {
    const Lens *first = stage->lenses.items, *last = first + stage->lens_count - 1;
    Real smear = real_all(0);
    if (stage->has_aperture)
        smear = 2 * first->blur * first->pixel / first->focus * real_abs(distance - first->focus) /
                pixel_width(stage, distance);
    if (!stage->anything_moves)
        return smear;
    Real2 start = picture_place(stage, first, point);
    Real2 end = picture_place(
        stage, last, real3_add_scaled(point, drift, real_all((float)stage->render_scene->slices)));
    return real_max(smear, real_max(real_abs(end.x - start.x), real_abs(end.y - start.y)));
}
