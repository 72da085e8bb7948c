#include "tools/compare/runs/diverge.h"

#include "animation/edit.h"
#include "core/base/path.h"
#include "scene/schema/schema.h"
#include "tools/compare/runs/match_bodies.h"

// Times this close differ only by rounding, s.
#define SAME_TIME 1e-9

typedef struct {
    const Run *runs;
    double tolerance;
    Indices matches[2];
    bool *has_diverged[2]; // by id; a body that both runs have is marked in the reference
    RunChange *change;
    bool has_other_radii; // where they are assumed
} DivergenceScan;

static double degrees_between(Quat a, Quat b) {
    // From the chord, since a cosine near 1 would lose a small angle.
    double sign = quat_dot(a, b) < 0 ? -1 : 1;
    Quat chord = {a.w - sign * b.w, a.x - sign * b.x, a.y - sign * b.y, a.z - sign * b.z};
    return 4 * asin(scalar_min(sqrt(quat_dot(chord, chord)) / 2, 1)) * 180 / PI;
}

static Divergence measure_divergence(const BodyState *const states[2], const Body *const bodies[2],
                                     bool has_radii) {
    Shape before = body_state_shape(states[0], bodies[0]),
          after = body_state_shape(states[1], bodies[1]);
    Vec3 growth = has_radii || before.kind != SHAPE_SPHERE ? vec3_sub(after.half, before.half)
                                                           : vec3_splat(0);
    Divergence found = {
        .kind = DIVERGENCE_MOVED,
        .distance = vec3_distance(states[0]->pose.position, states[1]->pose.position),
        .degrees = degrees_between(states[0]->pose.orientation, states[1]->pose.orientation),
        .growth = vec3_max_component(growth) >= -vec3_min_component(growth)
                      ? vec3_max_component(growth)
                      : vec3_min_component(growth)};
    // A plane's rotation is measured a metre from its position.
    double arm = before.kind == SHAPE_PLANE ? 1 : shape_bounding_radius(before);
    double arc = arm * found.degrees * PI / 180;
    found.gap = scalar_max(found.distance, scalar_max(arc, fabs(found.growth)));
    if (found.gap > found.distance)
        found.kind = arc > fabs(found.growth) ? DIVERGENCE_TURNED : DIVERGENCE_RESIZED;
    if (before.kind != after.kind) {
        found.kind = DIVERGENCE_RESHAPED;
        found.gap = INFINITY;
    }
    return found;
}

static void record_divergence(DivergenceScan *scan, Divergence found, int side, uint32_t id) {
    RunChange *change = scan->change;
    bool is_first_frame = !change->first.kind || change->first.frame == found.frame;
    change->diverged_at_first += is_first_frame;
    if (is_first_frame && found.gap > change->first.gap)
        change->first = found;
    if (found.distance > change->largest.distance) {
        change->largest = found;
        change->largest.kind = DIVERGENCE_MOVED;
    }
    change->diverged += !scan->has_diverged[side][id];
    scan->has_diverged[side][id] = true;
}

static void compare_body(DivergenceScan *scan, const BodyState *const states[2], long frame,
                         double time) {
    const Body *bodies[2];
    for (int side = 0; side < 2; side++)
        bodies[side] = &scan->runs[side].desc.model.bodies.items[states[side]->id];
    // An assumed radius affects only the look.
    bool has_radii = scan->change->units.has_radii;
    scan->has_other_radii |=
        !has_radii && fabs(states[0]->radius - states[1]->radius) > 1e-9 * states[0]->radius;
    Divergence found = measure_divergence(states, bodies, has_radii);
    found.body = bodies[0]->name;
    found.frame = frame;
    found.time = time;
    if (found.gap > scan->tolerance)
        record_divergence(scan, found, 0, states[0]->id);
    if (!scan->change->recolored.kind && vec3_distance(body_state_color(states[0], bodies[0]),
                                                       body_state_color(states[1], bodies[1])) > 0)
        scan->change->recolored =
            (Divergence){DIVERGENCE_RECOLORED, found.body, .frame = frame, .time = time};
}

// The cell decides where bodies are drawn between snapshots.
static void compare_cells(DivergenceScan *scan, const Frame *const frames[2], long frame) {
    const Cell *a = &frames[0]->cell, *b = &frames[1]->cell;
    double distance = cell_distance(a, b);
    double rounding = 1e-9 * cell_distance(a, &(Cell){0}); // an export keeps 12 digits
    if (!scan->change->first.kind &&
        (a->wraps != b->wraps || distance > scan->tolerance + rounding))
        scan->change->first = (Divergence){DIVERGENCE_CELL, .frame = frame, .time = frames[0]->time,
                                           .distance = distance};
}

static void compare_frames(DivergenceScan *scan, const Frame *const frames[2], long frame) {
    double time = frames[0]->time;
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < frames[side]->states.count; i++) {
            const BodyState *state = &frames[side]->states.items[i];
            uint32_t id = state->id, other_id = scan->matches[side].items[id];
            bool is_matched = other_id != NO_MATCH;
            const BodyState *other = is_matched ? frame_find(frames[!side], other_id) : NULL;
            if (other && side == 0)
                compare_body(scan, (const BodyState *[]){state, other}, frame, time);
            if (other)
                continue;
            Divergence unmatched = {side ? DIVERGENCE_ADDED : DIVERGENCE_REMOVED,
                                    model_name(&scan->runs[side].desc.model, id), .frame = frame,
                                    .time = time, .gap = INFINITY};
            record_divergence(scan, unmatched, is_matched ? 0 : side,
                              side && is_matched ? other_id : id);
        }
    }
    compare_cells(scan, frames, frame);
}

static void begin_scan(DivergenceScan *scan, const Frame *const starts[2]) {
    match_bodies(scan->runs, starts, scan->matches);
    scan->change->bodies = scan->matches[0].count;
    for (size_t id = 0; id < scan->matches[1].count; id++)
        scan->change->bodies += scan->matches[1].items[id] == NO_MATCH;
}

// The new run is sampled at the reference's times, so their rates need not agree.
static bool scan_runs(DivergenceScan *scan, const Progress *progress, Error *error) {
    const Run *runs = scan->runs;
    const ChunkLocation *keyframes = runs[0].tpk->keyframes.items;
    long shared = 1;
    while (shared < runs[0].desc.keyframe_count &&
           keyframes[shared].time <= runs[1].desc.end_time + SAME_TIME)
        shared++;
    Interpolator interpolators[2] = {0};
    const Frame *frames[2] = {&interpolators[0].frame, &interpolators[1].frame};
    bool ok = true;
    for (long frame = 0; ok && frame < shared; frame++) {
        ok = interpolator_read_keyframe(&interpolators[0], &runs[0], (size_t)frame, error) &&
             interpolator_read_time(&interpolators[1], &runs[1], keyframes[frame].time, error) &&
             progress_update(progress, "comparing runs", frame + 1, shared, error);
        if (ok && frame == 0)
            begin_scan(scan, frames);
        if (ok)
            compare_frames(scan, frames, frame);
    }
    RunChange *change = scan->change;
    // Once the motion differs, so do the impacts that trigger rules, and that is no change of look.
    if (change->first.kind && change->recolored.frame > 0 &&
        change->recolored.frame >= change->first.frame)
        change->recolored = (Divergence){0};
    if (!change->first.kind && fabs(runs[0].desc.end_time - runs[1].desc.end_time) > SAME_TIME)
        change->first =
            (Divergence){DIVERGENCE_ENDED, .frame = shared - 1, .time = keyframes[shared - 1].time};
    interpolator_free(&interpolators[0]);
    interpolator_free(&interpolators[1]);
    return ok;
}

// Bodies are compared with their matches, and materials only through the bodies that use them.
static void list_body_changes(const DivergenceScan *scan, ChangedKeys *changes) {
    const Run *runs = scan->runs;
    uint32_t listed = NO_MATCH;
    for (size_t id = 0; id < scan->matches[0].count; id++) {
        uint32_t other = scan->matches[0].items[id];
        uint32_t index = runs[0].desc.model.bodies.items[id].desc_index;
        if (other == NO_MATCH || index == listed)
            continue;
        listed = index;
        const BodyDesc *before = &runs[0].desc.scene.body_descs.items[index];
        const BodyDesc *after =
            &runs[1].desc.scene.body_descs.items[runs[1].desc.model.bodies.items[other].desc_index];
        char *path =
            before->name ? text_format("bodies.%s", before->name) : text_format("bodies.%u", index);
        for (size_t i = 0; i < BODY_TABLE.field_count; i++)
            field_list_changes(&BODY_TABLE.fields[i], before, after, path, "materials", changes);
        free(path);
    }
}

static void list_changes(const DivergenceScan *scan) {
    const Run *runs = scan->runs;
    ChangedKeys changes = {0};
    for (size_t i = 0; i < SCENE_TABLE.field_count; i++) {
        const Field *field = &SCENE_TABLE.fields[i];
        if (field->table != &BODY_TABLE && field->table != &MATERIAL_TABLE)
            field_list_changes(field, &runs[0].desc.scene, &runs[1].desc.scene, "", "materials",
                               &changes);
    }
    list_body_changes(scan, &changes);
    if (scan->has_other_radii)
        text_list_add_unique(&changes.look, "trajectory.radius");
    if (runs[0].desc.scene.body_descs.count != runs[1].desc.scene.body_descs.count)
        text_list_add_unique(&changes.physics, "bodies");
    if (!rate_equal(scene_movie_rate(&runs[0].desc.scene), scene_movie_rate(&runs[1].desc.scene)))
        text_list_add_unique(&changes.look, "render.fps");
    for (size_t i = 0; i < runs[0].desc.assets.files.count; i++) {
        const Asset *asset = &runs[0].desc.assets.files.items[i];
        const Asset *other = assets_named(&runs[1].desc.assets, asset->name);
        if (!other || asset->is_in_model ||
            hash_equal(assets_hash_of(&runs[0].desc.assets, asset->name),
                       assets_hash_of(&runs[1].desc.assets, asset->name)))
            continue;
        bool is_look = asset->is_image || path_has_extension(asset->name, ".mtl") ||
                       (hash_is_set(asset->geometry_hash) &&
                        hash_equal(asset->geometry_hash, other->geometry_hash));
        text_list_add_unique(is_look ? &changes.look : &changes.physics, asset->name);
    }
    scan->change->physics_keys = changes.physics;
    scan->change->look_keys = changes.look;
}

static void set_film_frame(Divergence *event, const Edit *edit, const RunUnits *units) {
    long frame;
    edit_find_frame(edit, event->time, &frame);
    event->film_frame = frame;
    event->time = run_units_clock(units, event->time);
}

static bool find_film_frames(const Run *reference, RunChange *change, Error *error) {
    Edit edit;
    bool ok = edit_plan(&edit, reference, error);
    if (ok) {
        set_film_frame(&change->first, &edit, &change->units);
        set_film_frame(&change->largest, &edit, &change->units);
        set_film_frame(&change->recolored, &edit, &change->units);
    }
    edit_free(&edit);
    return ok;
}

bool diverge_find(const Run runs[2], double tolerance, const Progress *progress, RunChange *change,
                  Error *error) {
    *change = (RunChange){.units = run_units(&runs[0].desc.model)};
    DivergenceScan scan = {runs, tolerance, .change = change};
    for (int side = 0; side < 2; side++) {
        change->paths[side] = runs[side].desc.name;
        change->frames[side] = runs[side].desc.keyframe_count;
        RunUnits units = run_units(&runs[side].desc.model);
        run_units_intersect(&change->units, &units);
        change->durations[side] =
            units.clock_rate * (runs[side].desc.end_time - runs[side].desc.start_time);
        scan.has_diverged[side] = memory_new(runs[side].desc.model.bodies.count, sizeof(bool));
    }
    bool ok = scan_runs(&scan, progress, error) && find_film_frames(&runs[0], change, error);
    if (ok)
        list_changes(&scan);
    for (int side = 0; side < 2; side++) {
        free(scan.matches[side].items);
        free(scan.has_diverged[side]);
    }
    return ok;
}
