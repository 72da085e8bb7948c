#include "tools/movie/settings.h"

#include "render/scene/settings.h"
#include "run/version.h"
#include "scene/fields/fields_write.h"
#include "scene/schema/schema.h"

// Every frame carries the text, so a longer list, as of bodies, is only named.
enum { MAX_SECTION_BYTES = 16384 };

// Fills in the defaults that depend on other keys, but not those that depend on the run.
static void resolve_defaults(Scene *scene) {
    ResolvedSettings resolved = settings_resolve(scene, &(View){0});
    RenderSettings *render = &scene->render;
    render->fps = scene_movie_rate(scene);
    render->depth = resolved.depth;
    render->tone = resolved.filmic ? TONE_FILMIC : TONE_NONE;
    render->ground = resolved.hides_planes ? GROUND_SHADOWS : GROUND_SOLID;
    render->denoise = resolved.denoise ? SWITCH_ON : SWITCH_OFF;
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

char *settings_describe(const Input *input) {
    Scene scene = input->scene;
    resolve_defaults(&scene);
    cJSON *settings = cJSON_CreateObject();
    json_add_string(settings, "program", "topple " VERSION);
    for (size_t i = 0; i < SCENE_TABLE.field_count; i++)
        add_section(settings, &SCENE_TABLE.fields[i], &scene, &input->assets);
    Bytes text = {0};
    json_print_and_delete(settings, JSON_COMPACT, &text);
    return (char *)text.items;
}

static void describe_vector(const char *key, Vec3 vector, Bytes *text) {
    text_append(text, ", \"%s\": [%.9g, %.9g, %.9g]", key, vector.x + 0.0, vector.y + 0.0,
                vector.z + 0.0);
}

void settings_describe_frame(const CameraAnimation *animation, double frame, Bytes *text) {
    View view = animation_view(animation, frame);
    text_append(text, "{\"time\": %.12g", animation_time(animation, frame));
    describe_vector("position", view.position, text);
    describe_vector("look_at", vec3_add_scaled(view.position, view.forward, view.distance), text);
    describe_vector("up", view.world_up, text);
    text_append(text, ", \"view_height\": %.9g", 2 * view.half_height * view.distance);
    overlay_plan_describe(&animation->overlay_plan, &animation->input->scene, text);
    text_append(text, "}");
}
