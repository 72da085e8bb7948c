// Builds a PNG's settings: the scene's sections once for a film, and `shown` for each frame.
#include "tools/movie/settings.h"

#include "core/model/run_units.h"
#include "render/scene/settings.h"
#include "run/version.h"
#include "scene/fields/fields_write.h"
#include "scene/schema/schema.h"

// Every frame carries the text, so a longer list, as of bodies, is only named.
enum { MAX_SECTION_BYTES = 16384 };

// Significant digits.
enum { LENGTH_DIGITS = 9, TIME_DIGITS = 12 };

// Fills in the defaults that depend on other keys, but not those that depend on the run.
static void resolve_defaults(Scene *scene) {
    ResolvedSettings resolved = settings_resolve(scene, &(View){0});
    RenderSettings *render = &scene->render;
    render->fps = scene_movie_rate(scene);
    render->depth = resolved.depth;
    render->tone = resolved.filmic ? TONE_FILMIC : TONE_NONE;
    render->ground = resolved.hides_planes ? GROUND_SHADOWS : GROUND_SOLID;
    render->denoise = resolved.denoise ? SWITCH_ON : SWITCH_OFF;
    render->reuse = resolved.denoise && switch_is_on(render->reuse, true) ? SWITCH_ON : SWITCH_OFF;
    render->dither = resolved.dither ? SWITCH_ON : SWITCH_OFF;
    render->adaptive = resolved.adaptive ? SWITCH_ON : SWITCH_OFF;
}

// It is added as raw text, so that each frame only copies it.
static void add_section(cJSON *settings, const Field *field, const Scene *scene,
                        const Assets *assets) {
    bool in_full = field->offset == offsetof(Scene, render) ||
                   field->offset == offsetof(Scene, time) ||
                   field->offset == offsetof(Scene, physics);
    FieldWriter writer = {assets, in_full, MAX_SECTION_BYTES}; // a value takes at least a byte
    cJSON *value = field_to_json(&writer, field, scene, SCENE_TABLE.defaults);
    if (!value)
        return;
    Bytes text = {0};
    json_print_and_delete(value, JSON_COMPACT, &text);
    if (text.count < MAX_SECTION_BYTES)
        cJSON_AddRawToObject(settings, field->key, (const char *)text.items);
    else
        json_add_string(settings, field->key, "(too long to list)");
    free(text.items);
}

cJSON *settings_to_json(const RunDesc *desc) {
    Scene scene = desc->scene;
    resolve_defaults(&scene);
    cJSON *settings = cJSON_CreateObject();
    json_add_string(settings, "program", "topple " VERSION);
    for (size_t i = 0; i < SCENE_TABLE.field_count; i++)
        add_section(settings, &SCENE_TABLE.fields[i], &scene, &desc->assets);
    return settings;
}

static char *print_and_delete(cJSON *tree) {
    Bytes text = {0};
    json_print_and_delete(tree, JSON_COMPACT, &text);
    return (char *)text.items;
}

char *settings_describe(const RunDesc *desc) { return print_and_delete(settings_to_json(desc)); }

// Hides rounding error, so that a camera placed at 2 is reported at 2.
static double round_to_digits(double number, int digits) {
    char text[32];
    snprintf(text, sizeof text, "%.*g", digits, number);
    return strtod(text, NULL);
}

static void add_vector(cJSON *object, const char *key, Vec3 vector) {
    Vec3 rounded = {round_to_digits(vector.x, LENGTH_DIGITS),
                    round_to_digits(vector.y, LENGTH_DIGITS),
                    round_to_digits(vector.z, LENGTH_DIGITS)};
    cJSON_AddItemToObject(object, key, json_vector(rounded));
}

char *settings_describe_frame(cJSON *settings, const CameraAnimation *animation, double frame) {
    cJSON *root = cJSON_CreateObject(), *shown = cJSON_AddObjectToObject(root, "shown");
    RunUnits units = run_units(&animation->run->desc.model);
    Frame reported = {.time = animation_time(animation, frame)};
    run_units_convert(&units, &reported);
    if (units.counter)
        json_add_string(shown, "clock", units.counter);
    cJSON_AddNumberToObject(shown, "time", round_to_digits(reported.time, TIME_DIGITS));
    View view = animation_view(animation, frame);
    add_vector(shown, "position", view.position);
    add_vector(shown, "look_at", vec3_add_scaled(view.position, view.forward, view.distance));
    add_vector(shown, "up", view.world_up);
    cJSON_AddNumberToObject(shown, "view_height",
                            round_to_digits(2 * view.half_height * view.distance, LENGTH_DIGITS));
    overlay_plan_describe(&animation->overlay_plan, &animation->run->desc.scene, shown);
    for (cJSON *section = settings->child; section; section = section->next)
        cJSON_AddItemReferenceToObject(root, section->string, section);
    return print_and_delete(root);
}
