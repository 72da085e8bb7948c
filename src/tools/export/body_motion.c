// Turns keyframes into each body's animation.
//
// A body's keys must lie together in the file, so a large run is read several times, each time for
// some of its bodies.
#include "core/math/random.h"
#include "run/modifiers/filter.h"
#include "tools/export/body_track.h"
#include "tools/export/exporter.h"
#include "tools/export/shape_mesh.h"

// What one pass over the keyframes takes on, to bound memory: body states, and bodies.
enum { STATES_PER_PASS = 1 << 23, BODIES_PER_PASS = 1 << 17, BODIES_PER_TASK = 256 };

// Of many bodies, the first pass takes about so few, and soon shows if the file would be too large.
enum { PILOT_BODIES = 64, MIN_BODIES_FOR_PILOT = 2048 };

#define TINT_TOLERANCE (1. / 255)

typedef struct {
    uint32_t id;
    PoseTrack track;
    Aabb3d bounds;
    bool fading_changes;
} BodyTrack;

typedef struct {
    Exporter *exporter;
    ARRAY(BodyTrack) bodies;
    size_t bodies_left; // in this pass and the later ones
    Frame previous;     // empty at the first keyframe
    const Frame *frame;
} Pass;

// A surface's vertices have no nodes of their own.
static void drop_vertices(Frame *frame) {
    if (!frame->faces.count)
        return;
    uint8_t *keeps_none = memory_new(frame->faces.count, 1);
    Bytes scratch = {0};
    frame_keep_faces(frame, keeps_none, &scratch);
    free(scratch.items);
    free(keeps_none);
}

static void add_tint(const Exporter *exporter, BodyStart *start, double time, Tint tint) {
    Float3 keep = float3_from(tint.keep), add = float3_from(tint.add);
    if (!start->tints.keys.count)
        start->tint = tint;
    // In a large run it is only noted that there is a change.
    if (exporter->shown_count <= MAX_DETAILED_BODIES || key_curve_count(&start->tints) < 3)
        key_curve_add(&start->tints, clock_file_time(&exporter->clock, time),
                      (float[]){keep.x, keep.y, keep.z, add.x, add.y, add.z});
}

static void add_states(void *context, PoolRange range) {
    const Pass *pass = context;
    double time = pass->frame->time;
    for (size_t i = range.first; i < range.end; i++) {
        BodyTrack *body = &pass->bodies.items[i];
        const BodyState *state = frame_find(pass->frame, body->id);
        if (state) {
            body_track_add(&body->track, &pass->exporter->run->desc, &pass->previous, pass->frame,
                           state);
            BodyStart *start = &pass->exporter->bodies.items[body->id];
            bool is_faded =
                body->id < pass->frame->is_faded.count && pass->frame->is_faded.items[body->id];
            start->is_faded = start->tints.keys.count ? start->is_faded : is_faded;
            body->fading_changes |= is_faded != start->is_faded;
            add_tint(pass->exporter, start, time, state->tint);
            body->bounds =
                aabb3d_union(body->bounds, (Aabb3d){state->pose.position, state->pose.position});
            continue;
        }
        body_track_hide(&body->track, &pass->exporter->run->desc, &pass->previous, pass->frame,
                        body->id);
    }
}

// A pass takes a random sample of the bodies that are left, and so predicts them all. No few of
// them may decide that, and bodies whose keys have the same times save up to a quarter.
static bool check_size(const Pass *pass, Error *error) {
    const Glb *glb = &pass->exporter->glb;
    double size = 0, growth = (double)pass->bodies_left / (double)pass->bodies.count;
    for (size_t i = 0; i < pass->bodies.count; i++) {
        const PoseTrack *track = &pass->bodies.items[i].track;
        double bytes =
            (double)(sizeof(float) * (track->translation.keys.count + track->rotation.keys.count));
        size += scalar_max(bytes, scalar_min(growth * bytes, GLB_MAX_BYTES / 16.));
    }
    return (double)glb_size(glb) + 0.75 * size <= GLB_MAX_BYTES ||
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
        drop_vertices(&interpolator.frame);
        pass->frame = &interpolator.frame;
        pool_run_ranges(exporter->exec->cpu.pool, pass->bodies.count, BODIES_PER_TASK, add_states,
                        pass);
        Frame spare = pass->previous;
        pass->previous = interpolator.frame;
        interpolator.frame = spare;
        ok = (k % 4 || check_size(pass, error)) &&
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
    start->placement = pose_track_write(&body->track, &exporter->glb, start->node,
                                        shape_scale(unit, shared_shape(exporter, source)));
    exporter->bounds = aabb3d_union(exporter->bounds, body->bounds);
    bool changes = key_curve_finish(&start->tints);
    exporter->colors_change |= changes;
    exporter->fading_changes |= body->fading_changes;
    if (!changes || exporter->shown_count > MAX_DETAILED_BODIES)
        key_curve_free(&start->tints);
}

// Only a run with modifiers can have bodies that it never shows.
bool export_find_shown(Exporter *exporter, Error *error) {
    const Run *run = exporter->run;
    ARRAY_EXTEND(exporter->bodies, run->desc.model.bodies.count);
    BodyStart *bodies = exporter->bodies.items;
    Interpolator interpolator = {0};
    bool ok = true;
    for (long k = 0; ok && run->modifiers && k < run->desc.keyframe_count; k++) {
        ok = interpolator_read_keyframe(&interpolator, run, (size_t)k, error) &&
             progress_update(exporter->exec->progress, "selecting", k + 1, run->desc.keyframe_count,
                             error);
        if (ok)
            drop_vertices(&interpolator.frame);
        for (size_t i = 0; ok && i < interpolator.frame.states.count; i++)
            bodies[interpolator.frame.states.items[i].id].node = 1;
    }
    interpolator_free(&interpolator);
    for (size_t id = 0; id < exporter->bodies.count; id++)
        bodies[id].node =
            bodies[id].node || !run->modifiers ? (uint32_t)exporter->shown_count++ : NO_INDEX;
    return ok;
}

bool export_body_motion(Exporter *exporter, Error *error) {
    const RunDesc *desc = &exporter->run->desc;
    size_t count = exporter->shown_count;
    size_t passes = pool_range_count(count * (size_t)desc->keyframe_count, STATES_PER_PASS);
    passes = passes < count ? passes : count;
    passes = passes * BODIES_PER_PASS < count ? pool_range_count(count, BODIES_PER_PASS) : passes;
    size_t pilots = count >= MIN_BODIES_FOR_PILOT;
    Pass pass = {exporter, .bodies_left = count};
    bool ok = true;
    for (size_t index = 0; ok && index < pilots + passes; index++) {
        pass.bodies.count = 0;
        for (uint32_t id = 0; id < exporter->bodies.count; id++) {
            uint64_t hash = random_mix(id);
            if (exporter->bodies.items[id].node == NO_INDEX ||
                index !=
                    (pilots && (hash >> 32) % count < PILOT_BODIES ? 0 : pilots + hash % passes))
                continue;
            Tolerance tolerance =
                body_key_tolerance(&desc->model.bodies.items[id], exporter->metres);
            ARRAY_PUSH(pass.bodies,
                       (BodyTrack){id, pose_track_make(&exporter->clock, tolerance), AABB3D_EMPTY});
            exporter->bodies.items[id].tints = (KeyCurve){CURVE_LINEAR, 6, TINT_TOLERANCE};
        }
        ok = read_keyframes(&pass, index, pilots + passes, error);
        pass.bodies_left -= pass.bodies.count;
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
