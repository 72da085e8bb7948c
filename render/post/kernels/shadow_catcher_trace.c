// Shadow catcher: estimates how much of the light on the hidden planes the bodies occlude.
#include "render/integrators/kernels/caustic_lighting.h"
#include "render/integrators/kernels/light_sampling.h"
#include "render/integrators/kernels/mirrored_light.h"
#include "render/integrators/kernels/refracted_sun.h"
#include "render/post/shadow_catcher.h"
#include "render/scene/kernels/camera.h"
#include "render/trace/kernels/trace_grid.h"

// Every pixel gets a few pilot rays toward each light. If any is occluded, it gets them all.
enum { PILOT_RAYS = 8, CATCHER_RAYS = 64 };

// A hard shadow needs rays only to antialias its edge, which is where the pilot rays disagree.
enum { HARD_PILOT_RAYS = 4, HARD_CATCHER_RAYS = 16 };

// Range of sky occlusion, as a fraction of half the view's height.
#define SKY_OCCLUSION_RANGE 0.7f

ShadowCatcherKernel KERNEL_VARIANT(shadow_catcher_trace);

// Primary hits on the planes, ignoring all other bodies.
typedef struct {
    Rays from; // offset from the plane, along its normal
    Mask found;
    Sampler sampler;
} PlaneHits;

static PlaneHits hit_planes(const FrameScene *scene, Ints x, Ints y, int sample) {
    Sampler sampler =
        sampler_start(x, y, ints_splat(sample), CATCHER_RAYS, scene->render_scene->settings.seed);
    CameraSample camera_sample = {.pixel = sample_2d(sampler, DIM_PIXEL, 0)};
    if (scene->has_motion)
        camera_sample.time = sample_2d(sampler, DIM_TIME, 0);
    if (scene->has_aperture)
        camera_sample.lens = sample_2d(sampler, DIM_LENS, 0);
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
    return (PlaneHits){
        {real3_add_scaled(point, normal, ray_offset), normal, rays.time}, found, sampler};
}

// The irradiance that the planes would get with no bodies, and the part of it that is occluded.
// Caustics give some of that back.
typedef struct {
    Real total, occluded, caustic;
} IrradianceSums;

static void add_light(const FrameScene *scene, const RenderLight *light,
                      const PlaneHits *plane_hits, IrradianceSums *sums) {
    const Rays *from = &plane_hits->from;
    LightSample ls =
        scene->render_scene->settings.soft_shadows && light->size > 0
            ? light_sample_li(light, from->origin, sample_2d(plane_hits->sampler, DIM_LIGHT, 0))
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
    Real3 transmittance = trace_shadow(scene, light, &rays, ls.t_max, &lit);
    sums->total += total;
    sums->occluded += total * (1 - real_where(lit, real_minf(real3_sum(transmittance) / 3, 1)));
}

// Each ray's t_max is random, so that occlusion fades smoothly to nothing with distance.
static void add_sky(const FrameScene *scene, const PlaneHits *plane_hits, IrradianceSums *sums) {
    const RenderScene *render_scene = scene->render_scene;
    float t_max = render_scene->settings.mode == MODE_PHONG
                      ? render_scene->settings.occlusion_distance
                      : SKY_OCCLUSION_RANGE * (float)(render_scene->home_view.distance *
                                                      render_scene->home_view.half_height);
    Real total = real_where(plane_hits->found,
                            real3_sum(real3_from_float3(render_scene->environment.ambient)));
    sums->total += total;
    if (t_max == 0)
        return;
    Onb axes = onb_from_z(plane_hits->from.direction);
    Rays rays = plane_hits->from;
    rays.direction = onb_from_local(
        &axes, sample_cosine_hemisphere(sample_2d(plane_hits->sampler, DIM_BSDF, 0)));
    Mask unoccluded =
        trace_unoccluded(scene, &rays, plane_hits->found,
                         t_max * sample_2d(plane_hits->sampler, DIM_ROULETTE, 0).x, true);
    sums->occluded += real_select(unoccluded, real_splat(0), total);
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

static void add_caustic(const FrameScene *scene, const PlaneHits *plane_hits,
                        IrradianceSums *sums) {
    if (!scene->caustics.casters.count)
        return;
    Real spread;
    Real2 u = sample_2d(plane_hits->sampler, DIM_LIGHT, 0);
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

static bool has_hard_shadows(const FrameScene *scene) {
    const ResolvedSettings *settings = &scene->render_scene->settings;
    return settings->mode == MODE_PHONG && !settings->soft_shadows &&
           settings->occlusion_distance == 0 && !scene->has_motion && !scene->has_aperture;
}

static Real occluded_fraction(IrradianceSums sums) {
    return real_maxf(sums.occluded - sums.caustic, 0) / real_maxf(sums.total, REAL_TINY);
}

static Real shadow_packet(const FrameScene *scene, Ints x, Ints y) {
    const float tolerance = 0.002f;
    bool is_hard = has_hard_shadows(scene);
    int pilot_rays = is_hard ? HARD_PILOT_RAYS : PILOT_RAYS;
    int max_rays = is_hard ? HARD_CATCHER_RAYS : CATCHER_RAYS;
    IrradianceSums sums = {0};
    Real first = real_splat(0);
    Mask active = mask_all();
    for (int sample = 0; sample < max_rays && mask_any(active); sample++) {
        PlaneHits plane_hits = hit_planes(scene, x, y, sample);
        plane_hits.found &= active;
        if (mask_any(plane_hits.found)) {
            for (size_t i = 0; i < scene->lights.count; i++)
                add_light(scene, &scene->lights.items[i], &plane_hits, &sums);
            add_sky(scene, &plane_hits, &sums);
            add_caustic(scene, &plane_hits, &sums);
        }
        if (sample == 0)
            first = occluded_fraction(sums);
        if (sample == pilot_rays - 1)
            active = is_hard ? real_less(real_splat(tolerance),
                                         real_abs(occluded_fraction(sums) - first))
                             : real_positive(sums.occluded);
    }
    return occluded_fraction(sums);
}

void KERNEL_VARIANT(shadow_catcher_trace)(const FrameScene *scene, SampleRect rect, float *shadow) {
    for (int row = 0; row < rect.height; row += PACKET_HEIGHT) {
        for (int column = 0; column < rect.width; column += PACKET_WIDTH) {
            Ints columns = packet_columns(column), rows = packet_rows(row);
            Real fraction = shadow_packet(scene, columns + rect.left, rows + rect.top);
            for (int lane = 0; lane < LANES; lane++)
                if (columns[lane] < rect.width && rows[lane] < rect.height)
                    shadow[rows[lane] * rect.width + columns[lane]] = fraction[lane];
        }
    }
}
