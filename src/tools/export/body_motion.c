// Turns keyframes into each body's animation, following the run's own interpolation between them.
//
// A body's keys must lie together in the file, so a large run is read several times, each time for
// some of its bodies.
#include "core/math/random.h"
#include "tools/export/exporter.h"
#include "tools/export/shape_mesh.h"

// What one pass over the keyframes takes on, to bound memory: body states, and bodies.
enum { STATES_PER_PASS = 1 << 23, BODIES_PER_PASS = 1 << 17, BODIES_PER_TASK = 256 };

// Along each axis, at keyframes and bounces, m.
#define POSITION_TOLERANCE 0.25e-3

// Between them, for a body of ordinary size, m.
#define PATH_TOLERANCE 0.5e-3

#define TINT_TOLERANCE (1. / 255)

typedef struct {
    uint32_t id;
    PoseTrack track;
    Aabb3d bounds;
} BodyTrack;

typedef struct {
    Exporter *exporter;
    ARRAY(BodyTrack) bodies;
    Frame previous; // empty at the first keyframe
    const Frame *frame;
} Pass;

// One body between two keyframes.
typedef struct {
    const RunDesc *desc;
    double start_time;
    BodyState start, end;
    Frame next; // borrows the later keyframe, with only this body's bounces
} Interval;

static double radius_of(const Body *body) {
    return body->shape.kind == SHAPE_PLANE ? 10 : shape_bounding_radius(body->shape);
}

// Small bodies are seen from near, and so need more.
static Tolerance key_tolerance(const Exporter *exporter, const Body *body) {
    double radius = radius_of(body);
    double length = scalar_min(POSITION_TOLERANCE / scalar_max(exporter->metres, 1), radius / 200);
    return (Tolerance){length, scalar_clamp(length / radius, 2.5e-4, 2e-3)};
}

// Between snapshots the path is only a guess.
static Tolerance path_tolerance(const Body *body, bool is_snapshot) {
    double radius = radius_of(body);
    double length =
        is_snapshot ? radius / 20 : scalar_clamp(PATH_TOLERANCE, radius / 2000, radius / 50);
    return (Tolerance){length, scalar_max(length / radius, 2e-3)};
}

static Pose pose_in_interval(const void *context, double time) {
    const Interval *interval = context;
    const Body *body = &interval->desc->model.bodies.items[interval->end.id];
    if (body->driven)
        return body_state_driven(body, &interval->desc->scene, interval->end, interval->next.time,
                                 time)
            .pose;
    BodyState state = interval->start;
    frame_interpolate(&(Frame){interval->start_time, .states = {&state, 1, 1}}, &interval->next,
                      time);
    return state.pose;
}

static void select_bounces(Frame *frame, uint32_t id) {
    Bounce *bounces = frame->bounces.items;
    size_t first = 0, count = frame->bounces.count;
    for (size_t end = count; first < end;) {
        size_t middle = (first + end) / 2;
        if (bounces[middle].id < id)
            first = middle + 1;
        else
            end = middle;
    }
    frame->bounces.count = 0;
    while (first + frame->bounces.count < count && bounces[first + frame->bounces.count].id == id)
        frame->bounces.count++;
    frame->bounces.items = frame->bounces.count ? bounces + first : NULL;
}

// How often a second the motion must be sampled, so that no spin or shake is aliased.
static double sample_rate(const Interval *interval, const PoseTrack *track, Twist a, Twist b) {
    const Drive *drive =
        body_drive(&interval->desc->model.bodies.items[interval->end.id], &interval->desc->scene);
    double spin = scalar_max(vec3_length(a.spin), vec3_length(b.spin));
    double shakes = drive && drive->shake ? 4 * drive->shake->frequency : 0;
    // No tolerance allows less than a third of a radian a key.
    return spin * (interval->next.time - interval->start_time) < 0.3
               ? shakes
               : scalar_max(shakes, 1.1 * spin / key_curve_max_turn(track->rotation.tolerance));
}

static void follow_interval(PoseTrack *track, const Interval *interval) {
    const Frame *next = &interval->next;
    const Body *body = &interval->desc->model.bodies.items[interval->end.id];
    Motion motion = {pose_in_interval, interval, path_tolerance(body, next->is_snapshot)};
    double instant = track->clock->instant;
    Twist twist = interval->start.motion;
    for (size_t i = 0; i < next->bounces.count; i++) {
        const Bounce *bounce = &next->bounces.items[i];
        double span = bounce->time - track->time;
        if (span >= instant && bounce->time <= next->time - 4 * instant)
            pose_track_follow(track, &motion, bounce->time, bounce->pose,
                              span * sample_rate(interval, track, twist, bounce->before));
        twist = bounce->time <= next->time - 4 * instant ? bounce->after : twist;
    }
    pose_track_follow(track, &motion, next->time, interval->end.pose,
                      (next->time - track->time) *
                          sample_rate(interval, track, twist, interval->end.motion));
}

static bool is_at_rest(const BodyState *state) {
    return vec3_is_zero(state->motion.velocity) && vec3_is_zero(state->motion.spin);
}

static void add_pose(const Pass *pass, PoseTrack *track, const BodyState *before,
                     const BodyState *state) {
    const Frame *frame = pass->frame;
    Interval interval = {&pass->exporter->run->desc, pass->previous.time, before ? *before : *state,
                         *state, *frame};
    interval.next.states.items = &interval.end;
    interval.next.states.count = 1;
    interval.next.joint_soft = (JointSoftState){0};
    select_bounces(&interval.next, state->id);
    const Body *body = &interval.desc->model.bodies.items[state->id];
    const Bounce *first = interval.next.bounces.items;
    bool enters_early = !before && first && first->time < frame->time - 4 * track->clock->instant;
    double size = body->shape.kind == SHAPE_SPHERE ? state->radius : 1;
    if (enters_early) {
        pose_track_resize(track, first->time, size);
        pose_track_add(track, first->time, first->pose);
    }
    if (enters_early ||
        (before && (first || body->driven || !is_at_rest(before) || !is_at_rest(state) ||
                    !vec3_is_zero(vec3_sub(before->pose.position, state->pose.position)))))
        follow_interval(track, &interval);
    else
        pose_track_add(track, frame->time, state->pose);
    pose_track_resize(track, frame->time, size);
}

static void add_tint(const Exporter *exporter, BodyStart *start, double time, Tint tint) {
    Float3 keep = float3_from(tint.keep), add = float3_from(tint.add);
    if (!start->tints.keys.count)
        start->tint = tint;
    // In a large run it is only noted that there is a change.
    if (exporter->bodies.count <= MAX_DETAILED_BODIES || key_curve_count(&start->tints) < 3)
        key_curve_add(&start->tints, clock_file_time(&exporter->clock, time),
                      (float[]){keep.x, keep.y, keep.z, add.x, add.y, add.z});
}

static void add_states(void *context, PoolRange range) {
    const Pass *pass = context;
    double time = pass->frame->time;
    for (size_t i = range.first; i < range.end; i++) {
        BodyTrack *body = &pass->bodies.items[i];
        const BodyState *before = frame_find(&pass->previous, body->id),
                        *state = frame_find(pass->frame, body->id);
        if (state) {
            add_pose(pass, &body->track, before, state);
            add_tint(pass->exporter, &pass->exporter->bodies.items[body->id], time, state->tint);
            body->bounds =
                aabb3d_union(body->bounds, (Aabb3d){state->pose.position, state->pose.position});
            continue;
        }
        if (before)
            pose_track_add(&body->track, time, before->pose);
        pose_track_resize(&body->track, time, 0);
    }
}

// Each pass takes a random sample of the bodies, so if it is a fair size it predicts the rest.
static bool check_size(const Pass *pass, size_t index, size_t passes, Error *error) {
    enum { MIN_SAMPLE = 100 };
    const Glb *glb = &pass->exporter->glb;
    size_t size = glb_size(glb);
    for (size_t i = 0; i < pass->bodies.count; i++)
        size += sizeof(float) * (pass->bodies.items[i].track.translation.keys.count +
                                 pass->bodies.items[i].track.rotation.keys.count);
    // Bodies whose keys have the same times share those, which saves up to a quarter.
    double growth = pass->bodies.count < MIN_SAMPLE ? 1 : (double)passes / (double)(index + 1);
    return 0.75 * growth * (double)size <= GLB_MAX_BYTES ||
           FAIL(error,
                "%s: the motion would be over glTF's limit of 4 GB; export a shorter run, or fewer "
                "bodies",
                glb->name);
}

static bool read_keyframes(Pass *pass, size_t index, size_t passes, Error *error) {
    Exporter *exporter = pass->exporter;
    const Run *run = exporter->run;
    long count = run->desc.keyframe_count;
    Interpolator interpolator = {0};
    bool ok = true;
    for (long k = 0; ok && k < count; k++) {
        if (!(ok = interpolator_read_keyframe(&interpolator, run, (size_t)k, error)))
            break;
        overlay_plan_paint(&exporter->animation.overlay_plan, run, &interpolator.frame);
        pass->frame = &interpolator.frame;
        pool_run_ranges(exporter->exec->cpu.pool, pass->bodies.count, BODIES_PER_TASK, add_states,
                        pass);
        Frame spare = pass->previous;
        pass->previous = interpolator.frame;
        interpolator.frame = spare;
        ok = (k % 4 || check_size(pass, index, passes, error)) &&
             progress_update(exporter->exec->progress, "exporting",
                             ((long)index * count + k + 1) / (long)passes, count, error);
    }
    interpolator_free(&interpolator);
    frame_free(&pass->previous);
    return ok;
}

static void write_body(Exporter *exporter, BodyTrack *body) {
    const Body *source = &exporter->run->desc.model.bodies.items[body->id];
    BodyStart *start = &exporter->bodies.items[body->id];
    Shape unit = source->shape.kind == SHAPE_SPHERE ? shape_sphere(1) : source->shape;
    start->placement = pose_track_write(&body->track, &exporter->glb, body->id,
                                        shape_scale(unit, shared_shape(exporter, source)));
    exporter->bounds = aabb3d_union(exporter->bounds, body->bounds);
    bool changes = key_curve_finish(&start->tints);
    exporter->colors_change |= changes;
    if (!changes || exporter->bodies.count > MAX_DETAILED_BODIES)
        key_curve_free(&start->tints);
}

bool export_body_motion(Exporter *exporter, Error *error) {
    const RunDesc *desc = &exporter->run->desc;
    size_t count = desc->model.bodies.count;
    size_t passes = pool_range_count(count * (size_t)desc->keyframe_count, STATES_PER_PASS);
    passes = passes < count ? passes : count;
    passes = passes * BODIES_PER_PASS < count ? pool_range_count(count, BODIES_PER_PASS) : passes;
    ARRAY_EXTEND(exporter->bodies, count);
    Pass pass = {exporter};
    bool ok = true;
    for (size_t index = 0; ok && index < passes; index++) {
        pass.bodies.count = 0;
        for (uint32_t id = 0; id < count; id++) {
            if (random_mix(id) % passes != index)
                continue;
            Tolerance tolerance = key_tolerance(exporter, &desc->model.bodies.items[id]);
            ARRAY_PUSH(pass.bodies,
                       (BodyTrack){id, pose_track_make(&exporter->clock, tolerance), AABB3D_EMPTY});
            exporter->bodies.items[id].tints = (KeyCurve){CURVE_LINEAR, 6, TINT_TOLERANCE};
        }
        ok = read_keyframes(&pass, index, passes, error);
        for (size_t i = 0; i < pass.bodies.count; i++) {
            if (ok)
                write_body(exporter, &pass.bodies.items[i]);
            pose_track_free(&pass.bodies.items[i].track);
        }
        ok = ok && glb_check(&exporter->glb, error);
    }
    free(pass.bodies.items);
    return ok;
}
