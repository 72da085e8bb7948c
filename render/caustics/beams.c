// Plans a frame's photons. Counts vary smoothly with the scene, and a beam's photons are the start
// of a fixed sequence, so a small change adds or removes a few and leaves the rest in place.
#include "render/caustics/beams.h"

#include "core/math/random.h"
#include "render/scene/photon_emitters.h"

// Photons for each pixel that a small caster covers, at four samples. Larger ones get fewer.
#define PHOTONS_PER_PIXEL 24.0
#define LARGE_CASTER_PIXELS 1500.0

// All casters together get no more than one that covers this much of the image.
#define BUDGET_COVERAGE 0.33
#define MIN_BUDGET_PIXELS 19000
#define MAX_PHOTONS 4e6

// A soft light's photons are less evenly spread. From this angular radius on, it sends twice as
// many.
#define SOFT_LIGHT_ANGLE 0.08

// A pane reflects about a tenth of the light.
#define PANE_IMPORTANCE 0.1

enum { MIN_CASTER_PHOTONS = 16, MAX_PATCH_SPLITS = 16 };

// A light or an emissive body.
typedef struct {
    const RenderLight *light;
    uint32_t emitter;
    uint32_t id;
    Vec3 position;    // for a sun, the direction
    double radius;    // m; for a sun, the sine of its angle
    double intensity; // irradiance, at 1 m unless it is a sun
} Source;

// A source as seen from a point.
typedef struct {
    Vec3 direction;
    double distance, angle, irradiance;
} SourceView;

typedef struct {
    double pixels;    // that the beam's caustic may cover, times its importance
    double wanted;    // photons
    double priority;  // of those, when there are too many
    double softness;  // from 1 to 2
    double projected; // area, m^2
} Demand;

typedef struct {
    const FrameScene *frame_scene;
    ARRAY(Source) sources;
    Beams *beams;
    ARRAY(Demand) demands; // by beam
    // Of the caster and source in hand.
    InstanceBox box;
    const Source *source;
    double importance, overlap;
} Planner;

static double color_sum(Float3 color) {
    return (double)color.x + (double)color.y + (double)color.z;
}

static void list_sources(Planner *planner) {
    const FrameScene *frame_scene = planner->frame_scene;
    for (uint32_t i = 0; i < frame_scene->lights.count; i++) {
        const RenderLight *light = &frame_scene->lights.items[i];
        double radius = light->size;
        if (light->kind == LIGHT_SUN)
            radius = sqrt(radius * (2 - radius));
        else if (light->kind == LIGHT_AREA)
            radius =
                vec3_length(vec3_add(vec3_from(light->half_width), vec3_from(light->half_height)));
        ARRAY_PUSH(planner->sources, (Source){light, 0, ~i, vec3_from(light->position), radius,
                                              color_sum(light->color)});
    }
    for (size_t i = 0; i < frame_scene->caustics.emitters.count; i++) {
        uint32_t instance = frame_scene->caustics.emitters.items[i];
        const InstanceShading *shading = &frame_scene->shadings.items[instance];
        InstanceBox box = instance_box(frame_scene, instance);
        Vec3 half = box.half;
        double share = frame_scene->caustics.shares.items[instance].emitted;
        double radius = shading->kind == SHAPE_SPHERE ? half.x : vec3_length(half);
        ARRAY_PUSH(planner->sources,
                   (Source){NULL, instance, shading->id, box.centre, radius + box.travel / 2,
                            share * emitter_intensity(frame_scene, instance)});
    }
}

static bool is_sun(const Source *source) {
    return source->light && source->light->kind == LIGHT_SUN;
}

// It is taken to be at least `min_distance` away.
static SourceView view_source(const Source *source, Vec3 point, double min_distance) {
    if (is_sun(source))
        return (SourceView){source->position, INFINITY, source->radius, source->intensity};
    Vec3 offset = vec3_sub(source->position, point);
    double length = vec3_length(offset),
           distance = scalar_max(length, scalar_max(min_distance, source->radius));
    return (SourceView){length > 0 ? vec3_scale(offset, 1 / length) : vec3_axis(1), distance,
                        source->radius / distance, source->intensity / (distance * distance)};
}

// The mean cosine over a source of that angular radius, part of which may be below the horizon.
static double soft_cosine(double cosine, double angle) {
    if (fabs(cosine) >= angle)
        return scalar_max(cosine, 0);
    return (cosine + angle) * (cosine + angle) / (4 * angle);
}

// How far outside the image a ball is, in half widths of the image.
static double distance_off_screen(const FrameScene *frame_scene, Vec3 centre, double radius) {
    const CameraData *camera = frame_scene->cameras.items;
    const ResolvedSettings *settings = &frame_scene->render_scene->settings;
    Vec3 forward = vec3_from(camera->forward);
    double depth = frame_scene->orthographic ? 1 : scalar_max(vec3_dot(centre, forward), radius);
    double half_width =
        0.5 * (double)camera->pixel_size * depth * scalar_max(settings->width, settings->height);
    return scalar_max((vec3_length(vec3_reject(centre, forward)) - radius) / half_width - 1, 0);
}

// A patch in the box's axes.
typedef struct {
    Vec3 centre, half[2], inward;
} Patch;

static void add_beam(Planner *planner, Beam beam, const Patch *patch, Vec3 centre, double radius) {
    const FrameScene *frame_scene = planner->frame_scene;
    const ResolvedSettings *settings = &frame_scene->render_scene->settings;
    SourceView view = view_source(planner->source, centre, radius / 2);
    bool turns = frame_scene->shadings.items[beam.caster].handle & HANDLE_SLICED;
    double angle = view.angle + planner->box.travel / view.distance + (turns ? 0.5 : 0);
    double cosine =
        soft_cosine(vec3_dot(view.direction, mat3_apply(&planner->box.axes, patch->inward)), angle);
    double area = 4 * vec3_length(patch->half[0]) * vec3_length(patch->half[1]),
           projected = area * cosine;
    if (!(projected > 0))
        return;
    double pixel = scalar_max(pixel_width_at(frame_scene, centre),
                              pixel_width_at(frame_scene, vec3_splat(radius / 2)));
    // A body near a light takes much of it, and may send that all over the image.
    double pixels =
        scalar_max(projected / (pixel * pixel), projected / (view.distance * view.distance) *
                                                    settings->width * settings->height / (4 * PI));
    double off_screen = distance_off_screen(frame_scene, centre, radius);
    beam.centre = float3_from(patch->centre);
    beam.half_width = float3_from(patch->half[0]);
    beam.half_height = float3_from(patch->half[1]);
    beam.inward = float3_from(patch->inward);
    beam.area = (float)area;
    beam.light_angle = (float)view.angle;
    ARRAY_PUSH(*planner->beams, beam);
    ARRAY_PUSH(planner->demands,
               (Demand){pixels * planner->importance, 0, 1 / (1 + 4 * off_screen * off_screen),
                        1 + scalar_min(view.angle / SOFT_LIGHT_ANGLE, 1), projected});
}

// A patch is halved while it is large beside the view or the light's distance, so that photons go
// where they are seen.
static void add_patch(Planner *planner, Beam beam, Patch patch, int splits) {
    const FrameScene *frame_scene = planner->frame_scene;
    const View *home = &frame_scene->render_scene->home_view;
    Vec3 centre = vec3_add(planner->box.centre, mat3_apply(&planner->box.axes, patch.centre));
    int longer = vec3_length(patch.half[1]) > vec3_length(patch.half[0]);
    double radius = vec3_length(patch.half[longer]);
    Vec3 target = vec3_scale(vec3_from(frame_scene->cameras.items->forward), home->distance);
    double range = scalar_max(vec3_distance(centre, target) / 2, home->distance * home->half_width);
    if (splits == MAX_PATCH_SPLITS ||
        radius <= scalar_min(range, view_source(planner->source, centre, radius / 2).distance)) {
        beam.patch_size = splits ? (float)radius : 1e15f;
        add_beam(planner, beam, &patch, centre, radius);
        return;
    }
    patch.half[longer] = vec3_scale(patch.half[longer], 0.5);
    for (int side = -1; side < 2; side += 2) {
        Patch part = patch;
        part.centre = vec3_add_scaled(patch.centre, patch.half[longer], side);
        Beam half = beam;
        half.seed = (uint32_t)random_mix(2 * (uint64_t)beam.seed + (side > 0));
        add_patch(planner, half, part, splits + 1);
    }
}

// A box that faces the light. Its sides turn smoothly as the light goes round.
static Mat3 axes_toward(Vec3 direction) {
    Vec3 across = vec3_reject((Vec3){0.48, -0.8, 0.36}, direction);
    across = vec3_length(across) > 1e-6 ? vec3_normalize(across) : vec3_perpendicular(direction);
    return (Mat3){{across, vec3_cross(direction, across), direction}};
}

static double photons_for(const ResolvedSettings *settings, double pixels) {
    return PHOTONS_PER_PIXEL * scalar_pow(settings->samples / 4.0, 0.75) * pixels /
           sqrt(1 + pixels / LARGE_CASTER_PIXELS);
}

static void add_faces(Planner *planner, uint32_t caster) {
    const InstanceShading *shading = &planner->frame_scene->shadings.items[caster];
    const Source *source = planner->source;
    Mat3 axes = {{vec3_axis(0), vec3_axis(1), vec3_axis(2)}};
    Vec3 half = planner->box.half;
    if (shading->kind == SHAPE_SPHERE) {
        planner->box.axes = axes;
        axes = axes_toward(view_source(source, planner->box.centre, 0).direction);
    }
    // A flat mesh still needs a box with an inside.
    half = vec3_add(half, vec3_splat(1e-3 * vec3_max_component(half)));
    Beam beam = {source->light,
                 source->emitter,
                 caster,
                 .depth = (float)(2.1 * vec3_length(half)),
                 .size = (float)sqrt((half.x * half.y + half.y * half.z + half.z * half.x) / 3),
                 .travel = (float)planner->box.travel,
                 .overlap = (float)planner->overlap};
    for (int face = 0; face < 6; face++) {
        int axis = face / 2, u = (axis + 1) % 3, v = (axis + 2) % 3;
        Vec3 inward = vec3_scale(axes.column[axis], face & 1 ? 1 : -1);
        beam.seed = (uint32_t)random_mix(
            random_mix((uint64_t)shading->id << 32 | source->id) + (uint64_t)face +
            8 * (uint64_t)planner->frame_scene->render_scene->settings.seed);
        add_patch(planner, beam,
                  (Patch){vec3_scale(inward, -vec3_at(half, axis)),
                          {vec3_scale(axes.column[u], vec3_at(half, u)),
                           vec3_scale(axes.column[v], vec3_at(half, v))},
                          inward},
                  0);
    }
}

static double irradiance_at_caster(const Planner *planner, const Source *source) {
    const InstanceBox *box = &planner->box;
    if (source->light &&
        !light_may_reach(source->light, box->centre, vec3_length(box->half) + box->travel))
        return 0;
    return view_source(source, box->centre, vec3_max_component(box->half)).irradiance;
}

// Its lights share its photons, the brighter ones getting more.
static void add_caster(Planner *planner, uint32_t caster) {
    const FrameScene *frame_scene = planner->frame_scene;
    planner->box = instance_box(frame_scene, caster);
    double radius = vec3_max_component(planner->box.half), brightest = 0, pixels = 0;
    double emitted = 0; // irradiance from emissive bodies
    for (size_t i = 0; i < planner->sources.count; i++) {
        const Source *source = &planner->sources.items[i];
        double irradiance = irradiance_at_caster(planner, source);
        brightest = scalar_max(brightest, irradiance);
        emitted += source->light || source->emitter == caster ? 0 : irradiance;
    }
    if (!(radius > 0 && brightest > 0))
        return;
    const RenderMaterial *material = &frame_scene->render_scene->materials.table
                                          .items[frame_scene->shadings.items[caster].material];
    double strength =
        frame_scene->caustics.roles.items[caster] & CASTS_REFRACTION
            ? 1
            : scalar_clamp(material->reflect + material->metallic, PANE_IMPORTANCE, 1);
    size_t first = planner->demands.count;
    for (size_t i = 0; i < planner->sources.count; i++) {
        planner->source = &planner->sources.items[i];
        double irradiance = irradiance_at_caster(planner, planner->source);
        planner->importance = strength * sqrt(irradiance / brightest);
        planner->overlap = planner->source->light ? 1 : emitted / irradiance;
        if (irradiance > 0 && (planner->source->light || planner->source->emitter != caster))
            add_faces(planner, caster);
    }
    Demand *demands = planner->demands.items;
    for (size_t i = first; i < planner->demands.count; i++)
        pixels += demands[i].pixels;
    double photons =
        scalar_max(photons_for(&frame_scene->render_scene->settings, pixels), MIN_CASTER_PHOTONS);
    for (size_t i = first; i < planner->demands.count; i++)
        demands[i].wanted = photons * demands[i].softness * demands[i].pixels / pixels;
}

// Returns the number of photons.
static uint32_t share_budget(const Planner *planner) {
    const ResolvedSettings *settings = &planner->frame_scene->render_scene->settings;
    double budget = scalar_min(
        photons_for(settings, scalar_max(BUDGET_COVERAGE * settings->width * settings->height,
                                         MIN_BUDGET_PIXELS)),
        MAX_PHOTONS);
    double claimed = 0;
    for (size_t i = 0; i < planner->demands.count; i++)
        claimed += planner->demands.items[i].wanted * planner->demands.items[i].priority;
    uint32_t total = 0;
    for (size_t i = 0; i < planner->demands.count; i++) {
        const Demand *demand = &planner->demands.items[i];
        Beam *beam = &planner->beams->items[i];
        double count = demand->wanted * scalar_min(demand->priority * budget / claimed, 1);
        beam->first = total;
        beam->count = count < MAX_PHOTONS + 1 ? (uint32_t)count + 1 : 1;
        beam->spacing = (float)sqrt(demand->projected / beam->count);
        total += beam->count;
    }
    return total;
}

uint32_t beams_plan(Beams *beams, const FrameScene *frame_scene) {
    Planner planner = {frame_scene, .beams = beams};
    list_sources(&planner);
    for (size_t i = 0; i < frame_scene->caustics.casters.count; i++)
        add_caster(&planner, frame_scene->caustics.casters.items[i]);
    uint32_t photons = share_budget(&planner);
    free(planner.sources.items);
    free(planner.demands.items);
    return photons;
}
