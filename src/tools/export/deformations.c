// Samples the shapes of soft bodies and cords through the run, and fits morph targets to them.
#include "core/base/sort.h"
#include "tools/export/cord.h"

// The floats that all the morphs together may learn from, and the limits for each, in samples.
enum { SAMPLE_BUDGET = 1 << 24, MIN_SAMPLES = 16, MAX_SAMPLES_EACH = 1024 };

// A few cords are also sampled between keyframes: at this rate, and at their bodies' bounces.
enum { MAX_DETAILED_CORDS = 200, CORD_SAMPLES_PER_SECOND = 120, MAX_EXTRA_SAMPLES = 16 };

// On a soft body's nodes, of its bounding radius. Its skin smooths away much of what is left.
#define SOFT_TOLERANCE 0.01

typedef ARRAY(double) Times;

typedef struct {
    Exporter *exporter;
    size_t max_samples;
    bool is_fitted;
    const Frame *frame;
} Sampling;

static void add_points(const Sampling *sampling, Morph *morph, const Float3 *points) {
    if (sampling->is_fitted)
        morph_follow(morph, clock_file_time(&sampling->exporter->clock, sampling->frame->time),
                     points);
    else
        morph_learn(morph, points);
}

static void sample_cord(const Sampling *sampling, Cord *cord) {
    const Frame *frame = sampling->frame;
    Pose pose;
    Float3 points[MAX_CORD_POINTS];
    bool is_present = cord_points(cord, &sampling->exporter->render_scene, frame, &pose, points);
    if (is_present && !cord->morph.rest)
        cord->morph = morph_make(points, cord_point_count(cord), cord->joint->geometry.radius / 4,
                                 sampling->max_samples);
    if (is_present)
        add_points(sampling, &cord->morph, points);
    if (is_present && sampling->is_fitted)
        pose_track_add(&cord->track, frame->time, pose);
    if (sampling->is_fitted)
        pose_track_resize(&cord->track, frame->time, is_present);
}

// Soft bodies are numbered first, and then cords.
static Morph *morph_at(const Exporter *exporter, size_t index) {
    size_t soft_count = exporter->soft_bodies.count;
    return index < soft_count ? &exporter->soft_bodies.items[index]
                              : &exporter->cords.items[index - soft_count].morph;
}

static void sample_task(void *context, size_t index) {
    const Sampling *sampling = context;
    const Exporter *exporter = sampling->exporter;
    const JointSoftState *joint_soft = &sampling->frame->joint_soft;
    if (index >= exporter->soft_bodies.count) {
        sample_cord(sampling, &exporter->cords.items[index - exporter->soft_bodies.count]);
        return;
    }
    Morph *morph = morph_at(exporter, index);
    size_t first = exporter->run->desc.model.soft_bodies.items[index].first_node;
    add_points(sampling, morph,
               joint_soft->nodes.count ? joint_soft->nodes.items + first : morph->rest);
}

static void fit_task(void *exporter, size_t index) {
    if (morph_at(exporter, index)->rest)
        morph_fit(morph_at(exporter, index));
}

// The times to sample after `start`, up to that keyframe's own. It has only the cords' bodies.
static void list_times(const Exporter *exporter, double start, const Frame *keyframe,
                       Times *times) {
    ARRAY_COPY(*times, keyframe->joint_soft.intermediate_times);
    double span = keyframe->time - start;
    if (span > 0 && exporter->cords.count && exporter->cords.count <= MAX_DETAILED_CORDS) {
        int steps = (int)scalar_min(round(span * CORD_SAMPLES_PER_SECOND), MAX_EXTRA_SAMPLES);
        for (int step = 1; step < steps; step++)
            ARRAY_PUSH(*times, start + span * step / steps);
        size_t stride = keyframe->bounces.count / MAX_EXTRA_SAMPLES + 1;
        for (size_t i = 0; i < keyframe->bounces.count; i += stride)
            ARRAY_PUSH(*times, keyframe->bounces.items[i].time);
    }
    ARRAY_PUSH(*times, keyframe->time);
    sort_doubles(times->items, times->count);
}

static bool sample_run(Sampling *sampling, const uint8_t *is_selected, Error *error) {
    const Exporter *exporter = sampling->exporter;
    const Run *run = exporter->run;
    Interpolator whole = {0}, subset = {0};
    interpolator_select(&subset, &whole, is_selected);
    sampling->frame = &subset.frame;
    Times times = {0};
    double last = -INFINITY, instant = exporter->clock.instant;
    bool ok = true;
    for (long k = 0; ok && k < run->desc.keyframe_count; k++) {
        if (!(ok = interpolator_read_keyframe(&subset, run, (size_t)k, error)))
            break;
        double end = subset.frame.time;
        list_times(exporter, k ? last : end, &subset.frame, &times);
        for (size_t i = 0; ok && i < times.count; i++) {
            double time = times.items[i];
            if (i + 1 < times.count && (time < last + instant || time > end - instant))
                continue;
            if ((ok = interpolator_read_time(&subset, run, last = time, error)))
                pool_run(exporter->exec->cpu.pool,
                         exporter->soft_bodies.count + exporter->cords.count, sample_task,
                         sampling);
        }
        ok = ok &&
             progress_update(exporter->exec->progress, sampling->is_fitted ? "morphing" : "fitting",
                             k + 1, run->desc.keyframe_count, error);
    }
    sampling->frame = NULL;
    free(times.items);
    interpolator_free(&subset);
    interpolator_free(&whole);
    return ok;
}

static void begin_soft_body(Exporter *exporter, const SoftBodyDesc *desc, size_t max_samples) {
    size_t count = desc->tet_mesh.nodes.count;
    Float3 *rest = memory_new(count, sizeof *rest);
    for (size_t i = 0; i < count; i++)
        rest[i] = float3_from(desc->tet_mesh.nodes.items[i]);
    double radius = shape_bounding_radius(exporter->run->desc.model.bodies.items[desc->id].shape);
    ARRAY_PUSH(exporter->soft_bodies,
               morph_make(rest, count, SOFT_TOLERANCE * radius, max_samples));
    free(rest);
}

static void begin_cord(Exporter *exporter, const JointInstance *joint, uint8_t *is_selected) {
    double length = joint->geometry.radius / 8;
    double angle = length / scalar_max(joint->geometry.joint->length, length);
    Tolerance tolerance = {length, scalar_clamp(angle, 2.5e-4, 2e-3)};
    ARRAY_PUSH(exporter->cords,
               (Cord){joint, .track = pose_track_make(&exporter->clock, tolerance)});
    for (int end = 0; end < JOINT_ENDS; end++)
        if (joint->geometry.joint->ids[end] != WORLD_ID)
            is_selected[joint->geometry.joint->ids[end]] = true;
}

bool export_deformations(Exporter *exporter, Error *error) {
    const Model *model = &exporter->run->desc.model;
    const ExtraInstances *extras = &exporter->render_scene.extras;
    size_t count = model->soft_bodies.count + extras->joints.count;
    if (!count)
        return true;
    uint8_t *is_selected = memory_new(model->bodies.count, 1);
    size_t points = model_node_count(model);
    for (size_t i = 0; i < extras->joints.count; i++) {
        begin_cord(exporter, &extras->joints.items[i], is_selected);
        points += cord_point_count(&exporter->cords.items[i]);
    }
    Sampling sampling = {exporter, (size_t)scalar_clamp(SAMPLE_BUDGET / (3 * (double)points),
                                                        MIN_SAMPLES, MAX_SAMPLES_EACH)};
    for (size_t i = 0; i < model->soft_bodies.count; i++)
        begin_soft_body(exporter, &model->soft_bodies.items[i], sampling.max_samples);
    bool ok = sample_run(&sampling, is_selected, error);
    pool_run(exporter->exec->cpu.pool, ok ? count : 0, fit_task, exporter);
    sampling.is_fitted = true;
    ok = ok && sample_run(&sampling, is_selected, error);
    for (size_t i = 0; ok && i < count; i++)
        morph_finish(morph_at(exporter, i), &exporter->glb);
    free(is_selected);
    return ok;
}
