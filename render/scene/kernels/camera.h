// Camera ray generation: perspective or orthographic, with a thin lens and motion blur.
#pragma once

#include "render/base/kernels/ray.h"
#include "render/sampling/kernels/sobol_sampler.h"
#include "render/sampling/kernels/warp.h"
#include "render/scene/frame_scene.h"

// A CameraData in lanes.
typedef struct {
    Real3 position, forward, right, down;
    Real pixel_size, lens_radius, focus;
} CameraLanes;

KERNEL_INLINE CameraLanes camera_at_time(const FrameScene *scene, Real time) {
    RecordLanes records[2];
    UNROLLED for (int half = 0; half < 2; half++) {
        records[half] = record_broadcast(scene->cameras.items, (size_t)half);
        if (scene->camera_count == 1)
            continue;
        RecordLanes start = records[half],
                    end = record_broadcast(scene->cameras.items, (size_t)half + 2);
        Real t = time * (1 / (float)scene->render_scene->slices);
        if (scene->camera_count > 2) {
            Ints slice = ints_from_real(time);
            start = record_gather(scene->cameras.items, 2 * slice + half);
            end = record_gather(scene->cameras.items, 2 * slice + half + 2);
            t = time - real_from_ints(slice);
        }
        UNROLLED for (int k = 0; k < 8; k++) records[half].field[k] =
            real_lerp(start.field[k], end.field[k], t);
    }
    const Real *first_half = records[0].field, *second_half = records[1].field;
    return (CameraLanes){record_vector(&records[0], 0),
                         record_vector(&records[0], 3),
                         {first_half[6], first_half[7], second_half[0]},
                         record_vector(&records[1], 1),
                         second_half[4],
                         second_half[5],
                         second_half[6]};
}

// One sample's position in the pixel (from its top left corner), on the lens, and in the shutter
// interval.
typedef struct {
    Real2 pixel, lens, time;
} CameraSample;

KERNEL_INLINE Rays camera_rays(const FrameScene *scene, Ints x, Ints y,
                               const CameraSample *camera_sample) {
    const RenderScene *render_scene = scene->render_scene;
    Real2 jitter = camera_sample->pixel;
    Real time =
        scene->has_motion ? camera_sample->time.x * (float)render_scene->slices : real_splat(0);
    CameraLanes camera = camera_at_time(scene, time);
    Real film_x = real_from_ints(x) - 0.5f * (float)render_scene->settings.width + jitter.x;
    Real film_y = real_from_ints(y) - 0.5f * (float)render_scene->settings.height + jitter.y;
    Real3 target = real3_add_scaled(scene->orthographic ? camera.position : camera.forward,
                                    camera.down, film_y);
    target = real3_add_scaled(target, camera.right, film_x);
    Rays rays = scene->orthographic ? (Rays){target, camera.forward, time}
                                    : (Rays){camera.position, target, time};
    if (scene->has_aperture) {
        Real2 disc = sample_uniform_disc(camera_sample->lens);
        Real3 offset = real3_add_scaled(real3_scale(camera.right, disc.x * camera.lens_radius),
                                        camera.down, disc.y * camera.lens_radius);
        rays.origin = real3_add(rays.origin, offset);
        rays.direction = real3_add_scaled(rays.direction, offset, -1 / camera.focus);
    }
    rays.direction = real3_normalize(rays.direction);
    return rays;
}

// A packet of primary rays, with the samples that made them.
typedef struct {
    Ints x, y;
    Uints sobol_index;
    CameraSample camera_sample;
    Real2 u_light; // for light sampling at the first hit
    Rays rays;
    bool is_central; // each ray is its pixel's only one, and meets nothing but planes and boxes
} CameraPacket;

#define SAMPLE_EACH(items, count, member, seed, dim, bounce)                                       \
    for (int each = 0; each < (count); each++)                                                     \
    (items)[each].member = sample_2d((Sampler){(items)[each].sobol_index, seed}, dim, bounce)

// Completes the packets from their pixels and Sobol indices. Each step is one long dependency
// chain, so it has its own short loop, in which the CPU can overlap several packets.
KERNEL_FUNCTION void generate_camera_packets(const FrameScene *scene, uint32_t seed,
                                             CameraPacket *primaries, int count) {
    SAMPLE_EACH(primaries, count, camera_sample.pixel, seed, DIM_PIXEL, 0);
    SAMPLE_EACH(primaries, count, u_light, seed, DIM_LIGHT, 0);
    if (scene->has_motion)
        SAMPLE_EACH(primaries, count, camera_sample.time, seed, DIM_TIME, 0);
    if (scene->has_aperture)
        SAMPLE_EACH(primaries, count, camera_sample.lens, seed, DIM_LENS, 0);
    for (CameraPacket *primary = primaries; primary < primaries + count; primary++) {
        primary->rays = camera_rays(scene, primary->x, primary->y, &primary->camera_sample);
        primary->is_central = false;
    }
}

// Width of a pixel at that distance, m.
KERNEL_INLINE Real pixel_footprint(const FrameScene *scene, Real distance) {
    float pixel_size = scene->cameras.items->pixel_size;
    return scene->orthographic ? real_splat(pixel_size) : pixel_size * distance;
}

// Ray cone width of one of `grid` x `grid` samples at that distance, m. Textures are filtered over
// it.
KERNEL_INLINE Real sample_footprint(const FrameScene *scene, Real distance, int grid) {
    const CameraData *camera = scene->cameras.items;
    Real defocus = camera->lens_radius * camera->pixel_size / camera->focus *
                   real_abs(distance - camera->focus);
    return real_max(pixel_footprint(scene, distance), defocus) * (1 / (float)grid);
}

// In pixels from the image's centre.
KERNEL_INLINE Real2 project_to_raster(const FrameScene *scene, const CameraData *camera,
                                      Real3 point) {
    Real3 offset = real3_sub(point, real3_from_float3(camera->position));
    Real depth = scene->orthographic
                     ? real_splat(1)
                     : real_maxf(real3_dot(offset, real3_from_float3(camera->forward)), 1e-9f);
    Real scale = 1 / camera->pixel_size / (camera->pixel_size * depth);
    return (Real2){real3_dot(offset, real3_from_float3(camera->right)) * scale,
                   real3_dot(offset, real3_from_float3(camera->down)) * scale};
}

KERNEL_INLINE Real defocus_in_pixels(const FrameScene *scene, Real distance) {
    const CameraData *camera = scene->cameras.items;
    return 2 * camera->lens_radius * camera->pixel_size / camera->focus *
           real_abs(distance - camera->focus) / pixel_footprint(scene, distance);
}

// Approximate size of a point's defocus and motion blur. `velocity` is in metres per slice.
KERNEL_INLINE Real blur_in_pixels(const FrameScene *scene, Real3 point, Real3 velocity,
                                  Real distance) {
    const CameraData *first = scene->cameras.items, *last = first + scene->camera_count - 1;
    Real blur = real_splat(0);
    if (scene->has_aperture)
        blur = defocus_in_pixels(scene, distance);
    if (!scene->has_motion)
        return blur;
    Real2 start = project_to_raster(scene, first, point);
    Real2 end = project_to_raster(
        scene, last,
        real3_add_scaled(point, velocity, real_splat((float)scene->render_scene->slices)));
    return real_max(blur, real_max(real_abs(end.x - start.x), real_abs(end.y - start.y)));
}
