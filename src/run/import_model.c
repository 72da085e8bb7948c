// The model of an imported run: the scene's own bodies, the trajectory's, and the floor.
#include "core/base/number_text.h"
#include "core/model/display.h"
#include "run/import_keys.h"
#include "run/source_connectivity.h"
#include "run/source_import.h"
#include "scene/build/build_model.h"
#include "scene/trajectory.h"

// The keyframes' rate, and through it their count, are read from the scene's `time`.
static void set_timing(Source *source) {
    Timing *time = &source->desc.scene.time;
    double intervals = (double)(source->desc.keyframe_count - 1);
    double rate = intervals > 0 ? intervals / (source->desc.end_time - source->desc.start_time)
                                : DEFAULT_IMPORT_FPS;
    char rounded[NUMBER_TEXT_BYTES];
    snprintf(rounded, sizeof rounded, "%.6g", scalar_clamp(rate, 0.001, 1e6));
    if (!rate_parse(rounded, &time->fps))
        time->fps = (Rate){DEFAULT_IMPORT_FPS, 1};
    time->duration = intervals / rate_value(time->fps);
}

static int compare_names(const void *a, const void *b) {
    return strcmp((*(Body *const *)a)->name, (*(Body *const *)b)->name);
}

// An unnamed body of the scene goes by its index, which is often an id in the trajectory too.
static void resolve_name_clashes(Source *source, size_t scene_bodies, const Progress *progress) {
    Model *model = &source->desc.model;
    Body **sorted = memory_new(scene_bodies, sizeof(Body *));
    bool *clashes = memory_new(scene_bodies, sizeof *clashes);
    for (size_t id = 0; id < scene_bodies; id++)
        sorted[id] = &model->bodies.items[id];
    qsort(sorted, scene_bodies, sizeof(Body *), compare_names);
    for (Body *body = model->bodies.items + scene_bodies;
         scene_bodies && body < model->bodies.items + model->bodies.count; body++) {
        Body **match = bsearch(&body, sorted, scene_bodies, sizeof(Body *), compare_names);
        if (match)
            clashes[*match - model->bodies.items] = true;
    }
    for (size_t id = 0; id < scene_bodies; id++) {
        Body *body = &model->bodies.items[id];
        if (clashes[id] && source->desc.scene.body_descs.items[body->desc_index].name) {
            progress_warn(progress, WARNING_ORDINARY,
                          "%s: bodies[%u] is called \"%s\", and so is a body of the trajectory; "
                          "give it another name",
                          source->desc.name, body->desc_index, body->name);
        } else if (clashes[id]) {
            char *name = text_format("scene_%s", body->name);
            body->name = arena_copy_text(&model->names, name, strlen(name));
            free(name);
        }
    }
    free(clashes);
    free(sorted);
}

static bool add_body_descs(Source *source, Error *error) {
    set_timing(source);
    size_t planes = 0;
    for (size_t id = 0; id < source->desc.model.bodies.count; id++) {
        const Body *body = &source->desc.model.bodies.items[id];
        planes += body->shape.kind == SHAPE_PLANE &&
                  body->desc_index >= source->desc.scene.body_descs.count;
    }
    if (planes != source->desc.scene.trajectory->planes.count)
        return FAIL(error,
                    "%s: trajectory.planes must have an item for each of the trajectory's %zu "
                    "planes; others belong in \"bodies\"",
                    source->desc.name, planes);
    return trajectory_add_body_descs(&source->desc.scene, &source->desc.model, error) ||
           FAIL_PREFIXED(error, "%s: ", source->desc.name);
}

// A body that changes its type takes that type's colour into the keyframes.
static Hash hash_import(const Source *source) {
    Hasher hasher = {import_hash(source->import)};
    HASHER_ADD(&hasher, source->import->raw.connectivity.hash);
    for (size_t k = 0; k < source->desc.model.values.count; k++)
        hasher_add_text(&hasher, source->desc.model.values.items[k].name);
    for (size_t i = 0; i < source->desc.model.findings.count; i++)
        if (strstr(source->desc.model.findings.items[i].topic, "clock") ||
            strstr(source->desc.model.findings.items[i].topic, "_unit"))
            hasher_add_text(&hasher, source->desc.model.findings.items[i].value);
    for (size_t id = 0; id < source->desc.model.bodies.count; id++)
        hasher_add_text(&hasher, source->desc.model.bodies.items[id].name);
    const BodyDesc *types = source->desc.scene.body_descs.items + source->import->first_entry + 1;
    for (size_t i = 0;
         model_types(&source->desc.model)->count > 1 && i < model_types(&source->desc.model)->count;
         i++)
        HASHER_ADD(&hasher, types[i].choice.material->color);
    return hasher_finish(&hasher);
}

static void report_speed(Source *source, const Progress *progress) {
    double speed = import_keys_speed(source->import);
    if (speed == 1 || fabs(source->desc.scene.render.speed / speed - 1) > 1e-9)
        return;
    char text[NUMBER_TEXT_BYTES];
    snprintf(text, sizeof text, "%g", speed);
    model_add_finding(&source->desc.model,
                      (Finding){"speed", text, "assumed",
                                "real time would not suit a film; --set render.speed=1"});
    const char *unit = source->import->clock.unit;
    progress_note(progress,
                  "%s: the run lasts %g%s%s, so a second of film shows %g of that; --set "
                  "render.speed changes this",
                  source->desc.name, source->desc.end_time - source->desc.start_time,
                  unit ? " " : "", unit ? unit : "", speed);
}

static void report_mesh_scale(const Source *source, const Progress *progress) {
    const Display *display = source->desc.scene.display;
    if (source->import->meshes.scale != 1 && !(display && display->meshes.count))
        progress_note(
            progress,
            "%s: the meshes are far larger than the run, so their files are taken to be in "
            "millimetres; --mesh-scale overrules that",
            source->desc.name);
}

// With no times, a spin that was meant in seconds is far too fast.
static void warn_of_fast_drives(const Source *source, const Progress *progress) {
    const RunClock *clock = &source->import->clock;
    for (size_t i = 0; !clock->is_real && i < source->import->first_entry; i++) {
        const Drive *drive = source->desc.scene.body_descs.items[i].drive;
        if (drive && drive_max_spin(drive) / clock->rate > 2 * PI)
            progress_warn(progress, WARNING_ORDINARY,
                          "%s: the trajectory has no times, so bodies[%zu].drive counts in its "
                          "steps, and turns %.3g times "
                          "a snapshot; if it is in seconds, give --timestep",
                          source->desc.name, i, drive_max_spin(drive) / clock->rate / (2 * PI));
    }
}

bool source_import_build_model(Source *source, const Trajectory *given, const Progress *progress,
                               Error *error) {
    Import *import = source->import;
    const RunClock *clock = &import->clock;
    source->desc.keyframe_count = (long)clock->times.count;
    source->desc.start_time = clock->times.items[0];
    source->desc.end_time = clock->times.items[clock->times.count - 1];
    if (source->desc.scene.trajectory->meshes.count != import->meshes.entries.names.count)
        return FAIL(error,
                    "%s: trajectory.meshes is made from the table's mesh column; to give "
                    "bodies other meshes, use display.meshes or --mesh",
                    source->desc.name);
    if (!clock->is_real)
        trajectory_count_drives(&source->desc.scene, clock->count_start, clock->count_rate);
    if (!scene_build_model(&source->desc.scene, source->desc.name, &source->desc.model,
                           &source->start, progress, error))
        return false;
    size_t scene_bodies = source->desc.model.bodies.count;
    for (const Body *body = source->desc.model.bodies.items;
         body < source->desc.model.bodies.items + scene_bodies; body++)
        if (!body->fixed)
            return FAIL(error,
                        "%s: bodies[%u]: a scene with a trajectory is not simulated, so its own "
                        "bodies must be \"fixed\": true, or have a \"drive\"",
                        source->desc.name, body->desc_index);
    if (!import_add_bodies(import, (uint32_t)source->desc.scene.body_descs.count,
                           &source->desc.model, error) ||
        !add_body_descs(source, error))
        return false;
    resolve_name_clashes(source, scene_bodies, progress);
    model_assign_colors(&source->desc.model, &source->desc.scene);
    import_report_add(import, given, &source->desc.scene, &source->desc.model);
    if (!source_connectivity_add(import, &source->desc.model, error))
        return false;
    report_speed(source, progress);
    report_mesh_scale(source, progress);
    warn_of_fast_drives(source, progress);
    source->import_hash = hash_import(source);
    raw_drop_bodies(&import->raw);
    return true;
}

bool source_import_restore(Source *source, Error *error) {
    if (!source->desc.scene.trajectory)
        return true;
    RunUnits units = run_units(&source->desc.model);
    if (units.counter)
        trajectory_count_drives(&source->desc.scene, units.clock_start, units.clock_rate);
    return add_body_descs(source, error);
}

void source_import_add_floor(Source *source) {
    const Scene *scene = &source->desc.scene;
    if (!scene->trajectory || isnan(scene->trajectory->floor))
        return;
    uint32_t entry = (uint32_t)scene->body_descs.count - 1;
    ARRAY_PUSH(source->desc.model.bodies, (Body){.name = "trajectory.floor",
                                                 .desc_index = entry,
                                                 .shape.kind = SHAPE_PLANE,
                                                 .fixed = true});
    model_assign_colors(&source->desc.model, scene);
    source->desc.has_floor = true;
}

Model source_import_stored_model(const Source *source) {
    Model model = source->desc.model;
    model.bodies.count -= source->desc.has_floor;
    return model;
}
