// The rules for keys that have no effect, by section of the scene.
#include "scene/override_warnings.h"

#include "core/geom/shape_data.h"
#include "core/model/chart_style.h"
#include "core/model/display.h"
#include "core/model/shot.h"
#include "scene/fields/field_values.h"
#include "scene/override_log.h"

typedef struct {
    const char *keys; // separated by spaces
    bool is_ignored;
    const char *reason;
} KeyRule;

static bool lists_key(const char *keys, const char *key) {
    for (size_t length; *keys; keys += length + (keys[length] == ' ')) {
        length = strcspn(keys, " ");
        if (strncmp(keys, key, length) == 0 && !key[length])
            return true;
    }
    return false;
}

static const char *first_reason(const KeyRule *rules, const char *key) {
    for (; rules->keys; rules++)
        if (rules->is_ignored && lists_key(rules->keys, key))
            return rules->reason;
    return NULL;
}

#define FIRST_REASON(key, ...) first_reason((const KeyRule[]){__VA_ARGS__, {0}}, key)

static const char DATA_PASS[] = "render.pass asks for data, which is not shaded";
static const char NO_COLOR_BY[] = "it applies only with render.color_by";

static const char *camera_reason(const Scene *scene, const Camera *camera, const char *key) {
    static const CameraKey no_key = {0,  {NAN, NAN, NAN}, {NAN, NAN, NAN}, {NAN, NAN, NAN}, NAN,
                                     NAN};
    const CameraKey *first = camera->path.count ? camera->path.items : &no_key;
    const char *from_path =
        "the first key of camera.path sets it, and later keys follow on from that";
    bool all_eased = camera->path.count > 0;
    for (size_t i = 0; i < camera->path.count; i++)
        all_eased &= camera->path.items[i].ease != EASE_UNSET;
    bool is_placed = vec3_is_given(vec3_or(first->position, camera->position));
    bool is_aimed = vec3_is_given(vec3_or(first->look_at, camera->look_at));
    bool only_aims = camera->follow.given && is_placed && camera->travel != SWITCH_ON &&
                     camera->orbit == 0 && camera->orbit_speed == 0;
    // Without gravity, heights are measured along the camera's own up.
    bool measures_by_up = scene->trajectory || vec3_is_zero(scene->physics.gravity);
    measures_by_up |= scene->shots.count > 0; // their cameras take it
    return FIRST_REASON(
        key, {"position", vec3_is_given(first->position), from_path},
        {"look_at", vec3_is_given(first->look_at), from_path},
        {"up", vec3_is_given(first->up) && !measures_by_up, from_path},
        {"fov", !isnan(first->fov), from_path}, {"view_height", !isnan(first->height), from_path},
        {"focus", first->focus.given, from_path},
        {"ease", all_eased, "every key of camera.path has its own"},
        {"look_at", only_aims, "camera.follow aims the camera"},
        {"fov", is_placed && is_aimed && number_or(first->height, camera->height) > 0,
         "camera.view_height sets the zoom"},
        {"focus", camera->aperture == 0 && camera->f_stop == 0,
         "with an aperture of 0, all is sharp"});
}

static const char *render_reason(const Scene *scene, const Field *field) {
    const RenderSettings *render = &scene->render;
    const char *as_read = (const char *)&scene->override_log->render;
    if (memcmp(as_read + field->offset, (const char *)render + field->offset,
               field_plain_size(field->kind)) != 0)
        return "a flag, such as --size, --samples, --mode or --fps, takes its place";
    bool is_path = render->mode == MODE_PATH;
    return FIRST_REASON(
        field->key,
        {"samples depth denoise reuse caustics soft_shadows ambient_occlusion occlusion_distance "
         "tone "
         "exposure dither",
         render->pass != PASS_COLOR, DATA_PASS},
        {"denoise reuse caustics", !is_path, "it applies only in path mode"},
        {"adaptive soft_shadows ambient_occlusion occlusion_distance", is_path,
         "it applies only in Phong mode"},
        {"occlusion_distance", !switch_is_on(render->ambient_occlusion, scene_has_studio(scene)),
         "it applies only with render.ambient_occlusion"},
        {"outline_width", !render->outlines, "it applies only with render.outlines"},
        {"color_map color_min color_max", !render->color_by, NO_COLOR_BY},
        {"far", render->pass != PASS_DEPTH, "it applies only when render.pass is \"depth\""});
}

static const char *overlay_reason(const Scene *scene, const char *key) {
    const Overlay *overlay = &scene->overlay;
    return FIRST_REASON(
        key, {"color_label", !scene->render.color_by && !scene_has_legend(scene), NO_COLOR_BY},
        {"color_bar", !scene->render.color_by && !scene->display, NO_COLOR_BY},
        {"arrow_time", !overlay->arrows, "it applies only with overlay.arrows"},
        {"trail_time", !overlay->trails, "it applies only with overlay.trails"},
        {"body bodies", !overlay->arrows && !overlay->trails,
         "it applies only with overlay.arrows or overlay.trails"},
        {"inset_body", !overlay_has_chart(overlay),
         "it applies only with overlay.inset or overlay.histogram"});
}

// Whether anything that has a material would read it at all, and each of these keys.
typedef struct {
    bool any, density, color, bevel;
} MaterialUse;

static void add_use_by_body(MaterialUse *use, const BodyDesc *body, const Material *material) {
    for (size_t i = 0; i < body->parts.count; i++)
        add_use_by_body(use, &body->parts.items[i], material);
    if (body->choice.material != material)
        return;
    use->any = true;
    use->density |=
        isnan(body->mass) && body->shape != SHAPE_PLANE && body->shape != SHAPE_COMPOUND;
    use->color |= !body->generator || !body->generator->colors.count || body->parts.count;
    use->bevel |=
        body->shape == SHAPE_BOX || body->shape == SHAPE_CYLINDER || body->shape == SHAPE_COMPOUND;
}

static MaterialUse material_use(const Scene *scene, const Material *material) {
    if (scene->trajectory) // its bodies get copies, which cannot be traced back
        return (MaterialUse){true, true, true, true};
    bool on_joint = scene->sling && scene->sling->choice.material == material;
    for (size_t i = 0; i < scene->joints.count; i++)
        on_joint |= scene->joints.items[i].choice.material == material;
    MaterialUse use = {.any = on_joint, .color = on_joint};
    for (size_t i = 0; i < scene->body_descs.count; i++)
        add_use_by_body(&use, &scene->body_descs.items[i], material);
    return use;
}

static const char *material_reason(const Scene *scene, const Material *material, const char *key) {
    MaterialUse use = material_use(scene, material);
    if (!use.any)
        return "nothing in the scene has that material";
    bool is_sized_by_detail =
        pattern_is_solid(material_pattern_kind(material)) && isnan(material->pattern->size);
    return FIRST_REASON(
        key, {"density", !use.density, "no body takes its mass from it; \"mass\" comes first"},
        {"color", !use.color, "generate.colors takes its place"},
        {"bevel", !use.bevel, "it applies only to boxes and cylinders"},
        {"detail_size", !material_has_detail(material) && !is_sized_by_detail,
         "it applies only to maps, bumps, or a solid texture with no \"size\""},
        {"ior", material->transmission == 0, "it applies only with \"transmission\""},
        {"shininess", scene->render.mode == MODE_PATH && !isnan(material->roughness),
         "in path mode, \"roughness\" takes its place"});
}

static const char *pattern_reason(const Pattern *pattern, const char *key) {
    return FIRST_REASON(
        key,
        {"color size width", pattern_kind(pattern) == PATTERN_NONE,
         "the pattern's type is \"none\""},
        {"width", pattern_kind(pattern) != PATTERN_GRID, "it applies only to a grid"});
}

static const char *body_reason(const BodyDesc *body, const char *key) {
    const char *from_keys = "drive.keys takes its place";
    return FIRST_REASON(
        key,
        {"thickness", body->shape_data && body->shape_data->surface.closed,
         "the mesh is closed, and so solid"},
        {"position", body->drive && body->drive->positions.count, from_keys},
        {"rotation", body->drive && body->drive->rotations.count && !body->generator, from_keys});
}

static const char *shot_reason(const Scene *scene, const ShotDesc *shot, const char *key) {
    return FIRST_REASON(
        key, {"title fade_in fade_out fade_color", scene->render.pass != PASS_COLOR, DATA_PASS},
        {"speed", shot->hold > 0 && !shot->to.given, "the shot is frozen, and has no \"to\""},
        {"fade_color", shot->fade_in == 0 && shot->fade_out == 0, "the shot has no fade"},
        {"dissolve", shot == scene->shots.items, "there is no shot before it"});
}

static const char *step_reason(const Scene *scene, KeyStep step) {
    const char *key = step.field ? step.field->key : "", *parent = step.parent_key;
    if (!*parent)
        return FIRST_REASON(key, {"script_seed", !scene->script, "the scene has no script"},
                            {"sky lights", scene->render.pass != PASS_COLOR, DATA_PASS});
    if (lists_key("camera", parent))
        return camera_reason(scene, step.object, key);
    if (lists_key("shots", parent))
        return shot_reason(scene, step.object, key);
    if (lists_key("render", parent) && step.field)
        return render_reason(scene, step.field);
    if (lists_key("overlay", parent))
        return overlay_reason(scene, key);
    if (lists_key("material materials types", parent))
        return material_reason(scene, step.object, key);
    if (lists_key("pattern", parent))
        return pattern_reason(step.object, key);
    if (lists_key("physics", parent))
        return FIRST_REASON(key, {"solver quality collisions sleep", scene->trajectory,
                                  "a trajectory is not simulated"});
    if (lists_key("backdrop", parent))
        return FIRST_REASON(key, {"haze", !isnan(scene->sky.haze), "sky.haze takes its place"});
    if (lists_key("rotation", parent))
        return FIRST_REASON(
            key, {"axis", ((const Rotation *)step.object)->degrees == 0, "\"degrees\" is 0"});
    if (lists_key("bodies parts decorations", parent))
        return body_reason(step.object, key);
    return NULL;
}

static const char *record_reason(const Scene *scene, const OverrideRecord *record,
                                 bool precedes_removal) {
    if (record->outcome != OVERRIDE_SET)
        return record->outcome == OVERRIDE_REMOVED ? NULL : "the scene has no such key to remove";
    // After a removal, the objects that were added to hold the value are still there.
    if (!record->copies)
        return precedes_removal ? NULL : "a later --set or flag replaces it";
    for (size_t i = 0; record->copies == 1 && i < record->path.count; i++) {
        const char *reason = step_reason(scene, record->path.items[i]);
        if (reason || record->path.items[i].was_turned_on)
            return reason;
    }
    return NULL;
}

const char *scene_ignored_override(const Scene *scene, const char *assignment) {
    const OverrideLog *log = scene->override_log;
    const char *last_reason = NULL;
    bool precedes_removal = false;
    for (size_t i = log ? log->records.count : 0; i-- > 0;) {
        const OverrideRecord *record = &log->records.items[i];
        if (strcmp(record->assignment, assignment) == 0) {
            const char *reason = record_reason(scene, record, precedes_removal);
            if (!reason)
                return NULL;
            last_reason = last_reason ? last_reason : reason;
        }
        precedes_removal |= record->outcome == OVERRIDE_REMOVED;
    }
    return last_reason;
}
