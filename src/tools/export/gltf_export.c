// Chooses the file's axes, units and clock, and runs the steps of the export.
#include "tools/export/gltf_export.h"

#include "core/model/display.h"
#include "io/trajectory/units.h"
#include "render/scene/extra_poses.h"
#include "run/version.h"
#include "tools/export/exporter.h"

#include <float.h>

// A jump takes this long, s, unless keyframes are very close. Blender snaps to a key that is within
// 4 microseconds, at 24 frames a second.
#define INSTANT 1e-5

// Planes reach this many times the camera's distance, which is near enough to the horizon.
#define REACH_BY_DISTANCE 100

double exporter_reach(const Exporter *exporter) {
    const View *home = &exporter->animation.reference_view;
    Aabb3d bounds = aabb3d_union(exporter->bounds, (Aabb3d){home->position, home->position});
    return REACH_BY_DISTANCE * home->distance + 2 * aabb3d_diagonal(bounds);
}

Pose exporter_place(const Exporter *exporter, Vec3 position, Vec3 forward, Vec3 up) {
    Quat tilt = link_orientation(vec3_reject(up, forward));
    Vec3 back = quat_unrotate(tilt, vec3_negate(forward));
    Quat turn = quat_from_turns(vec3_axis(1), scalar_atan2(back.x, back.z) / (2 * PI));
    return (Pose){vec3_scale(quat_rotate(exporter->upright, position), exporter->metres),
                  quat_mul(exporter->upright, quat_mul(tilt, turn))};
}

static Vec3 nearest_axis(Vec3 direction) {
    Vec3 size = vec3_abs(direction);
    int axis = size.y == vec3_max_component(size) ? 1 : size.z >= size.x ? 2 : 0;
    return vec3_scale(vec3_axis(axis), vec3_at(direction, axis) < 0 ? -1 : 1);
}

// The camera's, unless it is only looking down on a run whose gravity says that y is up.
static Vec3 up_axis(const Scene *scene) {
    Vec3 gravity = scene->physics.gravity;
    return gravity.y < 0 && nearest_axis(gravity).y < 0 ? vec3_axis(1)
                                                        : nearest_axis(scene->camera.up);
}

// Viewers can do nothing with atoms in metres or seconds, so only everyday units are converted.
static double factor_to_si(const char *unit, double (*look_up)(StringView)) {
    char *copy = text_format("%s", unit ? unit : "");
    double factor = look_up((StringView){copy, strlen(copy)});
    free(copy);
    return factor >= 1e-3 && factor <= 2e3 ? factor : 1;
}

// Times are floats, and cannot be negative. They are kept unless that loses the keyframes' spacing.
static Clock choose_clock(const RunDesc *desc, double seconds) {
    double start = desc->start_time, end = desc->end_time, epsilon = FLT_EPSILON;
    double tick = desc->keyframe_count > 1 ? (end - start) / (double)(desc->keyframe_count - 1)
                                           : (double)INFINITY;
    double origin = start < 0 || end * epsilon > tick / 1024 ? start : 0;
    return (Clock){
        origin, seconds,
        scalar_max(scalar_min(INSTANT / seconds, tick / 64), 2 * epsilon * (end - origin))};
}

static bool check_count(const RunDesc *desc, size_t count, Error *error) {
    return count <= MAX_EXPORTED_NODES ||
           FAIL(error, "%s: it has %zu bodies, parts and cords, but glTF export's limit is %d",
                desc->name, count, MAX_EXPORTED_NODES);
}

bool gltf_export_check(const RunDesc *desc, Error *error) {
    bool may_hide =
        desc->scene.display && (desc->scene.display->select || desc->scene.display->types.count);
    return (may_hide || desc->model.has_faces ||
            check_count(desc, desc->model.bodies.count, error)) &&
           animation_check(desc, error);
}

static size_t count_shown_parts(const Exporter *exporter) {
    const ExtraInstances *extras = &exporter->render_scene.extras;
    size_t count = 0;
    for (size_t i = 0; i < extras->items.count; i++)
        count += exporter_shows_part(exporter, &extras->items.items[i]);
    return count;
}

static bool plan_shots(Exporter *exporter, Error *error) {
    Edit *edit = &exporter->edit;
    if (!exporter->run->desc.scene.shots.count)
        return true;
    bool ok = edit_plan(edit, exporter->run, error);
    ARRAY_EXTEND(exporter->shots, edit->shots.count);
    for (size_t i = 0; ok && i < edit->shots.count; i++)
        ok = shot_animation_plan(&exporter->shots.items[i], &exporter->animation, edit,
                                 &edit->shots.items[i], error);
    return ok;
}

static bool begin(Exporter *exporter, const char *path, Error *error) {
    const RunDesc *desc = &exporter->run->desc;
    if (!animation_plan(&exporter->animation, exporter->run, error) || !plan_shots(exporter, error))
        return false;
    render_scene_build(&exporter->render_scene, &desc->scene, &desc->model, &desc->assets,
                       &exporter->animation.reference_view, exporter->exec->cpu.isa);
    const ExtraInstances *extras = &exporter->render_scene.extras;
    RunUnits units = run_units(&desc->model);
    exporter->metres = factor_to_si(units.length, unit_metres);
    exporter->clock = choose_clock(desc, factor_to_si(units.time, unit_seconds));
    exporter->upright = quat_inverse(link_orientation(up_axis(&desc->scene)));
    return export_find_shown(exporter, error) &&
           check_count(desc,
                       exporter->shown_count + count_shown_parts(exporter) + extras->joints.count,
                       error) &&
           glb_begin(&exporter->glb, path, error);
}

static void append_indices(cJSON *array, const Indices *indices) {
    for (size_t i = 0; i < indices->count; i++)
        cJSON_AddItemToArray(array, cJSON_CreateNumber(indices->items[i]));
}

// A run in other axes or units hangs from one node, so that its bodies keep their own numbers.
static cJSON *scene_of(Exporter *exporter) {
    cJSON *scene = cJSON_CreateObject(), *nodes = cJSON_AddArrayToObject(scene, "nodes");
    if (exporter->roots.count && (exporter->upright.w < 1 || exporter->metres != 1)) {
        cJSON *root = node_new("run.axes", (Placement){{.orientation = exporter->upright},
                                                       vec3_splat(exporter->metres)});
        append_indices(cJSON_AddArrayToObject(root, "children"), &exporter->roots);
        cJSON_AddItemToArray(nodes, cJSON_CreateNumber(glb_add(&exporter->glb, GLTF_NODES, root)));
    } else {
        append_indices(nodes, &exporter->roots);
    }
    append_indices(nodes, &exporter->extras);
    return scene;
}

static bool save(Exporter *exporter, const char *path, Error *error) {
    OutputFile file;
    if (!output_file_open(&file, path, error))
        return false;
    bool ok = glb_save(&exporter->glb, "topple " VERSION, scene_of(exporter), &file, error) &&
              output_file_sync(&file, error) && output_file_commit(&file, error);
    output_file_discard(&file);
    return ok;
}

static void exporter_free(Exporter *exporter) {
    for (size_t i = 0; i < exporter->bodies.count; i++)
        key_curve_free(&exporter->bodies.items[i].tints);
    for (size_t i = 0; i < exporter->soft_bodies.count; i++)
        morph_free(&exporter->soft_bodies.items[i]);
    for (size_t i = 0; i < exporter->cords.count; i++) {
        morph_free(&exporter->cords.items[i].morph);
        pose_track_free(&exporter->cords.items[i].track);
    }
    for (size_t i = 0; i < exporter->shots.count; i++)
        animation_free(&exporter->shots.items[i].animation);
    free(exporter->shots.items);
    edit_free(&exporter->edit);
    free(exporter->bodies.items);
    free(exporter->soft_bodies.items);
    free(exporter->cords.items);
    free(exporter->images.slots);
    free(exporter->roots.items);
    free(exporter->extras.items);
    glb_free(&exporter->glb);
    render_scene_free(&exporter->render_scene);
    animation_free(&exporter->animation);
}

bool gltf_export(const Run *run, LightUnits light_units, const char *path, const ExecContext *exec,
                 Error *error) {
    Exporter exporter = {run, exec, .bounds = AABB3D_EMPTY};
    bool ok = begin(&exporter, path, error) && export_body_motion(&exporter, error) &&
              export_deformations(&exporter, error) && export_nodes(&exporter, error) &&
              export_bonds(&exporter, error) && export_imported_surface(&exporter, error);
    if (ok)
        export_camera(&exporter);
    ok = ok && export_lights(&exporter, light_units, error) && save(&exporter, path, error);
    if (ok)
        export_warn(&exporter);
    exporter_free(&exporter);
    return ok;
}
