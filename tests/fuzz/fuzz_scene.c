// A scene's text; then, each after a form feed, any number of --set assignments.
#include "core/base/text_decode.h"
#include "io/json/json.h"
#include "run/source_open.h"
#include "scene/build/body_count.h"
#include "tests/fuzz/targets.h"
#include "tools/movie/fingerprint.h"
#include "tools/movie/movie_build.h"

enum { MAX_SETS = 8, MAX_BODIES_TO_MAKE = 200 };

static const char NAME[] = "scene.json";

// Once the scan has blanked the comments, cJSON's own parser must find the same values.
static void check_against_cjson(const Bytes *source) {
    Bytes text = fuzz_copy(source->items, source->count), forms[2] = {{0}};
    cJSON *ours;
    Error error;
    if (text_decode(&text, NAME, &error) && json_parse((char *)text.items, NAME, &ours, &error)) {
        cJSON *trees[] = {ours, cJSON_ParseWithOpts((char *)text.items, NULL, true)};
        for (int i = 0; i < 2; i++) {
            PROMISE(trees[i], "cJSON refuses a text that passed the scan");
            json_print(trees[i], JSON_CANONICAL, &forms[i]);
            ARRAY_PUSH(forms[i], 0);
            cJSON_Delete(trees[i]);
        }
        PROMISE(strcmp((char *)forms[0].items, (char *)forms[1].items) == 0, "cJSON reads %s as %s",
                (char *)forms[0].items, (char *)forms[1].items);
    }
    free(forms[0].items);
    free(forms[1].items);
    free(text.items);
}

// Keyframes hold this form of a scene, so it must open, and mean the same.
static void check_stored_form(const Scene *scene, const Bytes *stored) {
    Bytes text = fuzz_copy(stored->items, stored->count), again = {0};
    Scene reread;
    Error error;
    PROMISE(scene_read(&text, NAME, (Overrides){0}, &reread, &again, &error),
            "the stored form is refused: %s", error.message);
    PROMISE(scene_same_physics(scene, &reread, &error), "storing changes %s", error.message);
    PROMISE(again.count == stored->count && memcmp(again.items, stored->items, again.count) == 0,
            "the stored form is not steady");
    scene_free(&reread);
    free(text.items);
    free(again.items);
}

static void check_start(const Frame *start) {
    for (size_t i = 0; i < start->states.count; i++) {
        const BodyState *state = &start->states.items[i];
        PROMISE(isfinite(vec3_length(state->pose.position) + vec3_length(state->motion.velocity) +
                         quat_dot(state->pose.orientation, state->pose.orientation)),
                "body %u starts with a number that is not finite", state->id);
    }
}

// As `topple check` does, with a mesh beside the scene.
static bool open_as_source(const Bytes *stored) {
    static const char MESH[] = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n"
                               "f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
    fuzz_file("wedge.obj", MESH, strlen(MESH));
    SourceRequest request = {fuzz_file(NAME, stored->items, stored->count), .will_save = true};
    Source source;
    Error error = {""};
    long frames;
    bool ok = fuzz_outcome(source_open(&source, &request, &(Progress){0}, &error) &&
                               movie_check_source(&source, &frames, &error),
                           &error, NAME);
    if (ok) {
        check_start(&source.start);
        motion_fingerprint(&source);
    }
    source_close(&source);
    return ok;
}

// Takes the assignments off the end of the text. They point into `copy`.
static Overrides split_sets(Bytes *text, char *copy, const char *sets[MAX_SETS]) {
    Overrides overrides = {sets, 0};
    for (char *at = strchr(copy, '\f'); at && overrides.count < MAX_SETS; at = strchr(at, '\f')) {
        text->count = overrides.count ? text->count : (size_t)(at - copy);
        *at++ = '\0';
        sets[overrides.count++] = at;
    }
    return overrides;
}

bool fuzz_scene(const uint8_t *data, size_t size) {
    Bytes text = fuzz_copy(data, size), stored = {0};
    char *copy = memcpy(memory_new(size + 1, 1), text.items, size);
    const char *sets[MAX_SETS];
    Overrides overrides = split_sets(&text, copy, sets);
    check_against_cjson(&text);
    Scene scene;
    Error error = {""};
    bool ok =
        fuzz_outcome(scene_read(&text, NAME, overrides, &scene, &stored, &error), &error, NAME);
    if (ok) {
        check_stored_form(&scene, &stored);
        // With no slash, it can name no file outside the scratch folder.
        if (scene_check_body_count(&scene, MAX_BODIES_TO_MAKE, &error) &&
            !memchr(stored.items, '/', stored.count))
            ok = open_as_source(&stored);
        scene_free(&scene);
    }
    free(text.items);
    free(stored.items);
    free(copy);
    return ok;
}
