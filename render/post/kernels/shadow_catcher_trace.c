// Shadow catcher: estimates how much of the light on the hidden planes the bodies occlude.
#include "render/integrators/kernels/caustic_lighting.h"
#include "render/integrators/kernels/light_sampling.h"
#include "render/integrators/kernels/mirrored_light.h"
#include "render/integrators/kernels/refracted_sun.h"
#include "render/post/shadow_catcher.h"
#include "render/scene/kernels/camera.h"
#include "render/trace/kernels/layer_shadow.h"

// A hard shadow needs rays only to antialias its edge.
// Under a wide light, few rays would leave separate copies of a thin body's shadow.
enum { HARD_RAYS = 16, LIGHT_RAYS = 64, WIDE_LIGHT_RAYS = 256, SKY_RAYS = 128 };

// As seen from the look-at point, in steradians: a disc of about 7 degrees across.
#define WIDE_SOLID_ANGLE 0.012f

ShadowCatcherKernel KERNEL_VARIANT(shadow_catcher_trace);

// The samples that every pixel uses, by dimension.
typedef struct {
    float u[DIM_LIGHT + 1][2][WIDE_LIGHT_RAYS];
    int count;
} SharedSamples;

static void draw_samples(SharedSamples *samples, int count, uint32_t seed) {
    samples->count = count;
    for (int first = 0; first < count; first += LANES) {
        Sampler sampler =
            sampler_start(ints_splat(0), ints_splat(0), ints_iota() + first, count, seed);
        for (int dim = 0; dim <= DIM_LIGHT; dim++) {
            Real2 u = sample_2d(sampler, (SampleDim)dim, 0);
            real_store_unaligned(samples->u[dim][0] + first, u.x);
            real_store_unaligned(samples->u[dim][1] + first, u.y);
        }
    }
}

KERNEL_INLINE Real2 shared_sample(const SharedSamples *samples, SampleDim dim, int index) {
    return (Real2){real_splat(samples->u[dim][0][index]), real_splat(samples->u[dim][1][index])};
}

KERNEL_INLINE CameraSample shared_camera_sample(const SharedSamples *samples, int index) {
    return (CameraSample){shared_sample(samples, DIM_PIXEL, index),
                          shared_sample(samples, DIM_LENS, index),
                          shared_sample(samples, DIM_TIME, index)};
}

// At the middle of the lens and of the shutter interval.
KERNEL_INLINE CameraSample central_camera_sample(Real2 pixel) {
    return (CameraSample){pixel, .time = {real_splat(0.5f)}};
}

// Primary hits on the planes, ignoring all other bodies.
typedef struct {
    Rays from; // offset from the plane, along its normal
    Mask found;
} PlaneHits;

KERNEL_INLINE PlaneHits hit_planes(const FrameScene *scene, Ints x, Ints y,
                                   CameraSample camera_sample) {
    Rays rays = camera_rays(scene, x, y, &camera_sample);
    Real nearest = real_splat(REAL_FAR);
    Real3 normal = real3_from_float3(float3_from(PLANE_NORMAL));
    for (size_t i = 0; i < scene->opaque.planes.count; i++) {
        uint32_t handle = scene->opaque.planes.items[i] & ~(unsigned)HANDLE_SLICED;
        InstanceLanes plane = instance_broadcast(scene, SHAPE_PLANE, handle, rays.time);
        Real distance = intersect_primitive(&plane, SHAPE_PLANE, &rays);
        normal = real3_select(real_less(distance, nearest), plane.axes.y, normal);
        nearest = real_min(distance, nearest);
    }
    Mask found = real_less(nearest, real_splat(REAL_FAR));
    nearest = real_where(found, nearest);
    normal =
        real3_scale(normal, real_with_sign_of(real_splat(1), -real3_dot(normal, rays.direction)));
    Real3 point = real3_add_scaled(rays.origin, rays.direction, nearest);
    Real ray_offset = RAY_EPSILON * (nearest + real3_max_component(real3_abs(point)));
    return (PlaneHits){{real3_add_scaled(point, normal, ray_offset), normal, rays.time}, found};
}

// The irradiance that the planes would get with no bodies, and the part of it that is occluded.
// Caustics give some of that back.
typedef struct {
    Real total, occluded, caustic;
} IrradianceSums;

// `u` is NULL for the light's centre.
KERNEL_INLINE void add_light(const FrameScene *scene, const RenderLight *light,
                             const PlaneHits *plane_hits, const Real2 *u, IrradianceSums *sums) {
    const Rays *from = &plane_hits->from;
    LightSample ls = u && scene->render_scene->settings.soft_shadows && light->size > 0
                         ? light_sample_li(light, from->origin, *u)
                         : light_sample_centre(light, from->origin);
    Real cosine = real3_dot(ls.direction, from->direction);
    Rays rays = {from->origin, ls.direction, from->time};
    HitLanes hits = hits_begin(ls.t_max, plane_hits->found & ls.valid & real_positive(cosine));
    if (!light->ignores_planes)
        test_planes(scene, &scene->opaque, &rays, ANY_HIT, &hits);
    Mask lit = hits.active;
    if (!mask_any(lit))
        return;
    Real total = real_where(lit, real3_sum(ls.weight) * cosine);
    Real3 transmittance = trace_layered_shadow(scene, light, &rays, ls.t_max, &lit);
    sums->total += total;
    sums->occluded += total * (1 - real_where(lit, real_minf(real3_sum(transmittance) / 3, 1)));
}

static void add_refracted_suns(const FrameScene *scene, const ClearBox *box,
                               const PlaneHits *plane_hits, Real2 u, IrradianceSums *sums) {
    const Rays *from = &plane_hits->from;
    for (size_t i = 0; i < scene->lights.count; i++) {
        SunThroughBox through;
        if (!sun_through_box(scene, box, &scene->lights.items[i], from, u, plane_hits->found,
                             &through))
            continue;
        for (int axis = 0; axis < 3; axis++) {
            LightSample ls = refracted_sun(scene, &through, axis);
            sums->caustic += real_where(ls.valid, real3_sum(ls.weight) *
                                                      real3_dot(ls.direction, from->direction));
        }
    }
}

static void add_caustic(const FrameScene *scene, const PlaneHits *plane_hits, Real2 u,
                        IrradianceSums *sums) {
    Real spread;
    LightSample ls = caustic_at(scene, plane_hits->from.origin, &plane_hits->from, u, mask_none(),
                                plane_hits->found, &spread);
    sums->caustic += real_where(ls.valid, real3_sum(ls.weight));
    for (int i = 0; i < scene->caustics.clear_box_count; i++)
        if (box_takes_photons(scene, &scene->caustics.clear_boxes[i]))
            add_refracted_suns(scene, &scene->caustics.clear_boxes[i], plane_hits, u, sums);
    for (int k = 0; k < scene->caustics.mirror_count; k++) {
        for (size_t i = 0; i < scene->lights.count; i++) {
            ls = mirrored_light(scene, &scene->caustics.mirrors[k], &scene->lights.items[i],
                                &plane_hits->from, u, plane_hits->found);
            sums->caustic +=
                real_where(ls.valid, real3_sum(ls.weight) *
                                         real3_dot(ls.direction, plane_hits->from.direction));
        }
    }
}

KERNEL_INLINE Real sky_irradiance(const FrameScene *scene, const PlaneHits *plane_hits) {
    return real_where(plane_hits->found,
                      real3_sum(real3_from_float3(scene->render_scene->environment.ambient)));
}

KERNEL_INLINE void add_lights(const FrameScene *scene, const PlaneHits *plane_hits, const Real2 *u,
                              IrradianceSums *sums) {
    if (!mask_any(plane_hits->found))
        return;
    sums->total += sky_irradiance(scene, plane_hits);
    for (size_t i = 0; i < scene->lights.count; i++)
        add_light(scene, &scene->lights.items[i], plane_hits, u, sums);
    if (scene->caustics.casters.count)
        add_caustic(scene, plane_hits, u ? *u : (Real2){real_splat(0.5f), real_splat(0.5f)}, sums);
}

KERNEL_INLINE Real occluded_fraction(IrradianceSums sums) {
    return (sums.occluded - sums.caustic) / real_maxf(sums.total, REAL_TINY);
}

KERNEL_FUNCTION IrradianceSums light_centres(const FrameScene *scene, const PlaneHits *plane_hits) {
    IrradianceSums sums = {0};
    add_lights(scene, plane_hits, NULL, &sums);
    return sums;
}

// Neighbouring pixels probe different points, so that they find a shadow thinner than a pixel.
static Real probe_packet(const FrameScene *scene, Ints x, Ints y) {
    Real2 pixel = {unit_from_bits(r2_sequence_bits(x, y)), unit_from_bits(r2_sequence_bits(y, -x))};
    PlaneHits plane_hits = hit_planes(scene, x, y, central_camera_sample(pixel));
    return occluded_fraction(light_centres(scene, &plane_hits));
}

static Real lights_packet(const FrameScene *scene, const SharedSamples *samples, Ints x, Ints y) {
    IrradianceSums sums = {0};
    for (int i = 0; i < samples->count; i++) {
        PlaneHits plane_hits = hit_planes(scene, x, y, shared_camera_sample(samples, i));
        Real2 u = shared_sample(samples, DIM_LIGHT, i);
        add_lights(scene, &plane_hits, &u, &sums);
    }
    return occluded_fraction(sums);
}

// The mean of `range` less the distance, over the lit layers and the hits behind them.
KERNEL_FUNCTION Real layered_nearness(const FrameScene *scene, const Rays *rays,
                                      const HitLanes *hits, float range) {
    Layers layers;
    gather_layers(scene, LIT_LAYERS, rays, NULL, hits->distance, hits->active, &layers);
    Real sum = real_splat(0), transmittance = real_splat(1);
    for (const Layer *layer = layers.items; layer < layers.items + layers.count; layer++)
        sum += layer_weight(layer, &transmittance) * real_maxf(range - layer->distance, 0);
    return sum + transmittance * (range - hits->distance);
}

// A Fibonacci lattice, uniform on the hemisphere: distant bodies are low in the sky, where a cosine
// distribution has few rays. A body's occlusion fades to nothing at the range.
static Real sky_packet(const FrameScene *scene, const SharedSamples *samples, Ints x, Ints y) {
    PlaneHits plane_hits =
        hit_planes(scene, x, y, central_camera_sample((Real2){real_splat(0.5f), real_splat(0.5f)}));
    Real share = sky_irradiance(scene, &plane_hits) /
                 real_maxf(light_centres(scene, &plane_hits).total, REAL_TINY);
    Mask active = plane_hits.found;
    if (!mask_any(active))
        return real_splat(0);
    float range = shadow_catcher_sky_range(scene->render_scene);
    Onb axes = onb_from_z(plane_hits.from.direction);
    Real occluded = real_splat(0);
    for (int i = 0; i < SKY_RAYS; i++) {
        if (scene->has_motion || scene->has_aperture)
            plane_hits = hit_planes(scene, x, y, shared_camera_sample(samples, i));
        float z = ((float)i + 0.5f) / SKY_RAYS, radius = sqrtf(1 - z * z);
        Real2 azimuth = real_cos_sin_turns(unit_from_bits((Uints)ints_splat(i) * 0x9e3779b9U));
        Rays rays = plane_hits.from;
        rays.direction =
            onb_from_local(&axes, (Real3){radius * azimuth.x, radius * azimuth.y, real_splat(z)});
        HitLanes hits = hits_begin(real_splat(range), active & plane_hits.found);
        if (!mask_any(hits.active))
            continue;
        traverse_bvhs(scene, &scene->opaque, &rays, CLOSEST_HIT, &hits);
        Real nearness = range - hits.distance;
        if (scene->blended)
            nearness = layered_nearness(scene, &rays, &hits, range);
        occluded += z * nearness;
    }
    return real_where(active, share * occluded * (2 / (SKY_RAYS * range)));
}

static bool is_wide(const FrameScene *scene, const RenderLight *light) {
    if (light->kind == LIGHT_SUN)
        return 2 * FLOAT_PI * light->size > WIDE_SOLID_ANGLE;
    Vec3 look_at = vec3_scale(vec3_from(scene->cameras.items->forward),
                              scene->render_scene->home_view.distance);
    double distance = vec3_distance(vec3_from(light->position), look_at);
    float area =
        light->kind == LIGHT_AREA ? light_area(light) : FLOAT_PI * light->size * light->size;
    return area > WIDE_SOLID_ANGLE * distance * distance;
}

static int ray_count(const FrameScene *scene, ShadowTerm term) {
    if (term != SHADOW_LIGHTS)
        return term == SHADOW_SKY ? SKY_RAYS : 0;
    bool is_soft = scene->render_scene->settings.soft_shadows;
    for (size_t i = 0; is_soft && i < scene->lights.count; i++)
        if (is_wide(scene, &scene->lights.items[i]))
            return WIDE_LIGHT_RAYS;
    return is_soft || scene->has_motion || scene->has_aperture ? LIGHT_RAYS : HARD_RAYS;
}

void KERNEL_VARIANT(shadow_catcher_trace)(const FrameScene *scene, ShadowTerm term,
                                          const ShadowPixels *pixels, Shadow *shadows,
                                          size_t pitch) {
    SharedSamples samples;
    draw_samples(&samples, ray_count(scene, term), scene->render_scene->settings.seed);
    for (int first = 0; first < pixels->count; first += LANES) {
        int count = pixels->count - first < LANES ? pixels->count - first : LANES;
        Ints x = ints_select(mask_below(count), (Ints)real_load_unaligned(pixels->x + first),
                             ints_splat(pixels->x[first]));
        Ints y = ints_select(mask_below(count), (Ints)real_load_unaligned(pixels->y + first),
                             ints_splat(pixels->y[first]));
        Real fraction = term == SHADOW_PROBE    ? probe_packet(scene, x, y)
                        : term == SHADOW_LIGHTS ? lights_packet(scene, &samples, x, y)
                                                : sky_packet(scene, &samples, x, y);
        Ints values = ints_from_real(real_clamp(fraction, -1, 1) * (float)FULL_SHADOW);
        for (int lane = 0; lane < count; lane++)
            shadows[(size_t)y[lane] * pitch + (size_t)x[lane]] = (Shadow)values[lane];
    }
}
