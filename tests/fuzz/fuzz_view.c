// The state in a request to the viewer, as far as its camera, its flags and its commands.
#include "core/base/text.h"
#include "scene/scene_read.h"
#include "tests/fuzz/targets.h"
#include "tools/view/state/state_camera.h"
#include "tools/view/state/state_flags.h"

static const char SCENE[] =
    "{\"bodies\": [{}], \"sky\": {\"type\": \"studio\"}, \"display\": {\"select\": \"x\"},"
    " \"render\": {\"color_by\": \"y\", \"cut\": {}}, \"camera\": {\"orbit\": 9, \"follow\": 0}}";

// None of these can name a file.
static void check_flag(const char *flag) {
    static const char *const allowed[] = {"--mode=",
                                          "--background=",
                                          "--studio=white",
                                          "--color-by=",
                                          "--select=",
                                          "--cut=",
                                          "--set=sky=null",
                                          "--set=render.color_by=null",
                                          "--set=render.cut=",
                                          "--set=camera.up=[",
                                          "--set=display.select=null"};
    bool is_allowed = false;
    for (size_t i = 0; i < COUNT_OF(allowed); i++)
        is_allowed |= strncmp(flag, allowed[i], strlen(allowed[i])) == 0;
    PROMISE(is_allowed, "a state gives the flag %s", flag);
}

// Outside its quotes, nothing means anything to a shell.
static void check_command(const char *command) {
    bool is_quoted = false;
    for (const char *at = command; *at; at++) {
        bool is_escaped_quote = !is_quoted && at[0] == '\\' && at[1] == '\'';
        at += is_escaped_quote;
        is_quoted ^= !is_escaped_quote && *at == '\'';
        PROMISE((unsigned char)*at >= ' ' && (is_quoted || !strchr("\"$`\\;&|<>()*?[]{}~#!", *at)),
                "not quoted: %s", command);
    }
    PROMISE(!is_quoted, "an open quote: %s", command);
}

static bool check_camera(ViewState *state, const RunDesc *desc) {
    cJSON *json = state_camera_json(state, desc);
    Camera camera;
    Error error;
    bool ok = state_camera_read(json, &camera, &state->arena, &error);
    PROMISE(!ok || !vec3_is_given(camera.position) ||
                vec3_distance(camera.position, camera.look_at) > 0,
            "the camera has no direction");
    cJSON_Delete(json);
    return ok;
}

static bool use_state(ViewState *state) {
    PROMISE((long)state->width * state->height <= MAX_STATE_PIXELS, "too many pixels");
    RunDesc desc = {"a.json"};
    Bytes text = fuzz_copy(SCENE, strlen(SCENE));
    Error error;
    PROMISE(scene_read(&text, desc.name, (Overrides){0}, &desc.scene, NULL, &error), "%s",
            error.message);
    StateBase base = {&(StringList){&desc.name, 1}, &(StringList){0}, &desc, &(SourceMemo){0}};
    TextList flags = {0};
    state_flags_of_look(state, &base, &flags);
    for (size_t i = 0; i < flags.count; i++)
        check_flag(flags.items[i]);
    bool ok = check_camera(state, &desc);
    StateCommands commands = state_flags_commands(state, &base, 0);
    check_command(commands.render);
    check_command(commands.movie);
    free(commands.render);
    free(commands.movie);
    free(commands.camera);
    text_list_free(&flags);
    scene_free(&desc.scene);
    free(text.items);
    return ok;
}

bool fuzz_view(const uint8_t *data, size_t size) {
    Bytes text = fuzz_copy(data, size);
    ViewState state;
    Error error = {""};
    bool ok = fuzz_outcome(view_state_read(&state, &text, &error), &error, "request") &&
              use_state(&state);
    view_state_field_at_fault(&error);
    view_state_free(&state);
    free(text.items);
    return ok;
}
