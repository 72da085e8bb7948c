#include "tools/view/state/state_flags.h"

#include "animation/camera_animation.h"
#include "core/base/escape.h"
#include "core/model/display.h"
#include "core/model/shot.h"
#include "io/trajectory/file_series.h"
#include "tools/view/state/state_camera.h"

#define ADD_FLAG(flags, ...) ARRAY_PUSH(*(flags), text_format(__VA_ARGS__))

// Removes each that is `start`, or gives it or a part of it a value. Returns whether there was one.
static bool drop(TextList *flags, const char *start) {
    size_t kept = 0, count = flags->count, length = strlen(start);
    for (size_t i = 0; i < count; i++) {
        char *flag = flags->items[i];
        if (strncmp(flag, start, length) == 0 && strchr("=.[", flag[length]))
            free(flag);
        else
            flags->items[kept++] = flag;
    }
    flags->count = kept;
    return kept < count;
}

static bool drop_setting(TextList *flags, const char *flag, const char *key) {
    char *set = text_format("--set=%s", key);
    bool had_set = drop(flags, set), had_flag = flag && drop(flags, flag);
    free(set);
    return had_set || had_flag;
}

// Removing a key that the scene lacks does no harm, but gets a warning.
static bool may_have_key(const StateBase *base, const char *key) {
    const SourceMemo *memo = base->memo;
    const char *name = strchr(key, '.') ? strrchr(key, '.') + 1 : key;
    Bytes stored = {0};
    Error unused;
    if (!memo->text.count && !memo->import.is_bare)
        tpk_read_scene(base->tpk, &stored, &unused);
    const Bytes *text = memo->text.count ? &memo->text : &stored;
    // A scene in UTF-16 has zero bytes.
    bool found = text->count && (memmem(text->items, text->count, name, strlen(name)) ||
                                 memchr(text->items, 0, text->count));
    free(stored.items);
    for (size_t i = 0; i < memo->import.suggestions.count; i++)
        found |= strstr(memo->import.suggestions.items[i], name) != NULL;
    return found;
}

static void unset(TextList *flags, const StateBase *base, const char *flag, const char *key,
                  bool is_set) {
    bool was_flag = drop_setting(flags, flag, key);
    if (is_set && (!was_flag || may_have_key(base, key)))
        ADD_FLAG(flags, "--set=%s=null", key);
}

static void set_background(TextList *flags, const StateBase *base, int background) {
    const Scene *scene = &base->desc->scene;
    if (background == STATE_UNSET ||
        background == view_state_background_of(&scene->render, &scene->sky))
        return;
    drop_setting(flags, "--background", "render.background");
    drop_setting(flags, NULL, "render.ground");
    bool has_studio = scene->sky.type == SKY_STUDIO;
    if (background == BACKGROUND_SKY && has_studio) {
        // Without the flag, the scene has its own sky back.
        bool was_flag = drop(flags, "--studio");
        drop_setting(flags, NULL, "sky");
        if (!was_flag || may_have_key(base, "studio"))
            ADD_FLAG(flags, "--set=sky=null");
    } else if (background == STATE_STUDIO && !has_studio) {
        drop_setting(flags, NULL, "sky");
        ADD_FLAG(flags, "--studio=white");
    }
    background = background == STATE_STUDIO ? BACKGROUND_SKY : background;
    if (background != BACKGROUND_SKY || scene->render.background != BACKGROUND_SKY)
        ADD_FLAG(flags, "--background=%s", STATE_BACKGROUND_NAMES[background]);
}

static bool changes_text(const char *wanted, const char *present) {
    return wanted && strcmp(wanted, present ? present : "") != 0;
}

// The old quantity's range and label do not suit another.
static void set_colors(TextList *flags, const StateBase *base, const char *expression) {
    const Scene *scene = &base->desc->scene;
    if (!changes_text(expression, scene->render.color_by))
        return;
    bool had_range = drop(flags, "--color-range");
    unset(flags, base, NULL, "render.color_min",
          !isnan(scene->render.color_min) && (!had_range || may_have_key(base, "color_min")));
    unset(flags, base, NULL, "render.color_max",
          !isnan(scene->render.color_max) && (!had_range || may_have_key(base, "color_max")));
    unset(flags, base, NULL, "overlay.color_label", scene->overlay.color_label);
    unset(flags, base, "--color-by", "render.color_by", !*expression);
    if (*expression)
        ADD_FLAG(flags, "--color-by=%s", expression);
    else
        drop_setting(flags, "--color-map", "render.color_map");
}

static void set_selection(TextList *flags, const StateBase *base, const char *expression) {
    const Display *display = base->desc->scene.display;
    if (!changes_text(expression, display ? display->select : NULL))
        return;
    unset(flags, base, "--select", "display.select", !*expression);
    if (*expression)
        ADD_FLAG(flags, "--select=%s", expression);
}

static void add_assignment(TextList *flags, const char *key, cJSON *value) {
    char *assignment = json_assignment(key, value);
    ADD_FLAG(flags, "--set=%s", assignment);
    free(assignment);
}

static void set_cut(TextList *flags, const StateBase *base, const StateCut *cut) {
    unset(flags, base, "--cut", "render.cut",
          cut->axis == CUT_NONE && base->desc->scene.render.cut);
    if (cut->axis == CUT_NONE)
        return;
    Cut plane = view_state_plane_of(cut);
    bool is_placed = vec3_is_given(plane.point);
    if (cut->flip) {
        cJSON *json = cJSON_CreateObject();
        if (vec3_is_given(plane.normal))
            cJSON_AddItemToObject(json, "normal", json_vector(plane.normal));
        if (is_placed)
            cJSON_AddItemToObject(json, "point", json_vector(plane.point));
        cJSON_AddTrueToObject(json, "flip");
        add_assignment(flags, "render.cut", json);
    } else if (is_placed) {
        char *text = json_assignment(STATE_CUT_NAMES[cut->axis], cJSON_CreateNumber(cut->at));
        ADD_FLAG(flags, "--cut=%s", text);
        free(text);
    } else {
        ADD_FLAG(flags, "--cut=%s", STATE_CUT_NAMES[cut->axis]);
    }
}

static void add_controls(const ViewState *state, const StateBase *base, TextList *flags) {
    for (size_t i = 0; i < base->flags->count; i++)
        ADD_FLAG(flags, "%s", base->flags->items[i]);
    if (state->mode != STATE_UNSET && state->mode != (int)base->desc->scene.render.mode) {
        drop_setting(flags, "--mode", "render.mode");
        ADD_FLAG(flags, "--mode=%s", MODE_NAMES[state->mode]);
    }
    set_background(flags, base, state->background);
    set_colors(flags, base, state->color_by);
    set_selection(flags, base, state->select);
}

void state_flags_of_look(const ViewState *state, const StateBase *base, TextList *flags) {
    add_controls(state, base, flags);
    const Camera *camera = &base->desc->scene.camera;
    Vec3 up = state_camera_up(state, camera);
    if (vec3_distance(up, camera->up) != 0)
        add_assignment(flags, "camera.up", json_vector(up));
}

// An import takes a camera's own `up` for the run's, so one that was only inferred is left out.
static cJSON *camera_to_copy(const ViewState *state, const StateBase *base) {
    cJSON *json = state_camera_json(state, base->desc);
    const Scene *scene = &base->desc->scene;
    const ImportMemo *import = &base->memo->import;
    if (scene->trajectory && hash_is_set(import->settings) && import->given_up == AXIS_UNSET &&
        vec3_distance(state_camera_up(state, &scene->camera), vec3_axis(scene->trajectory->up)) ==
            0)
        cJSON_DeleteItemFromObjectCaseSensitive(json, "up");
    return json;
}

static char *command_text(const char *name, const StringList *inputs, const TextList *flags) {
    Bytes text = {0};
    text_append(&text, "topple %s", name);
    for (size_t i = 0; i < inputs->count; i++) {
        const char *input = inputs->items[i];
        char *path = text_format("%s%s", *input == '-' && input[1] ? "./" : "", input);
        escape_shell_word(&text, path);
        free(path);
    }
    for (size_t i = 0; i < flags->count; i++) {
        const char *flag = flags->items[i];
        size_t length = strcspn(flag, "=");
        text_append(&text, " %.*s", (int)length, flag);
        if (flag[length])
            escape_shell_word(&text, flag + length + 1);
    }
    return (char *)text.items;
}

StateCommands state_flags_commands(const ViewState *state, const StateBase *base, long frame) {
    TextList flags = {0};
    add_controls(state, base, &flags);
    const Scene *scene = &base->desc->scene;
    if (view_state_changes_cut(state, &scene->render))
        set_cut(&flags, base, state->cut);
    if (state->width != STATE_UNSET &&
        (state->width != scene->render.width || state->height != scene->render.height)) {
        drop_setting(&flags, "--size", "render.width");
        drop_setting(&flags, NULL, "render.height");
        ADD_FLAG(&flags, "--size=%dx%d", state->width, state->height);
    }
    if (state_changes_camera(state)) {
        drop_setting(&flags, NULL, "camera");
        add_assignment(&flags, "camera", camera_to_copy(state, base));
        for (size_t i = 0; i < scene->shots.count; i++)
            if (scene->shots.items[i].camera)
                ADD_FLAG(&flags, "--set=shots.%zu.camera=null", i);
    }
    StateCommands commands = {.movie = command_text("movie", base->inputs, &flags)};
    ADD_FLAG(&flags, "--frame=%ld", frame);
    // One picture of a trajectory would otherwise be framed for itself, and not as in the film.
    if (scene->trajectory && camera_is_automatic(&scene->camera) && !state->camera &&
        !state->path.count && !state->follow)
        ADD_FLAG(&flags, "--framing=film");
    char *stem = file_series_stem(base->inputs->items[0], base->inputs->count > 1);
    ADD_FLAG(&flags, "-o=out/%s-%ld.png", stem, frame);
    commands.render = command_text("render", base->inputs, &flags);
    Bytes camera = {0};
    json_print_and_delete(camera_to_copy(state, base), JSON_INDENTED, &camera);
    commands.camera = (char *)camera.items;
    free(stem);
    text_list_free(&flags);
    return commands;
}
