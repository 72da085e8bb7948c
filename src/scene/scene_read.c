// Loads a scene: validate the JSON, apply the overrides, read the fields, resolve the materials.
#include "scene/scene_read.h"

#include "core/base/text.h"
#include "core/base/text_decode.h"
#include "core/base/text_parse.h"
#include "core/model/input_limits.h"
#include "core/model/shot.h"
#include "scene/body_list.h"
#include "scene/override_log.h"
#include "scene/resolve_materials.h"
#include "scene/schema/schema.h"
#include "scene/trajectory.h"

#include <string.h>

#define BODIES_KEY "bodies"

// Gravity straight down z marks a z-up world. A shot's camera is upright as the scene's is.
static void resolve_up_axis(Scene *scene, const JsonLocation *root) {
    JsonLocation camera = location_of_key(root, "camera");
    Vec3 gravity = scene->physics.gravity;
    if (gravity.x == 0 && gravity.y == 0 && gravity.z < 0 && !location_of_key(&camera, "up").node)
        scene->camera.up = (Vec3){0, 0, 1};
    if (scene->trajectory)
        trajectory_apply_look_defaults(scene, root);
    JsonLocation shots = location_of_key(root, "shots");
    ShotDesc *shot = scene->shots.items;
    for (const cJSON *node = shots.node ? shots.node->child : NULL; node; node = node->next, shot++)
        if (shot->camera && !cJSON_HasObjectItem(cJSON_GetObjectItem(node, "camera"), "up"))
            shot->camera->up = scene->camera.up;
}

// It is not written into the tree, so keyframes do not store it.
static bool resolve_size(RenderSettings *settings, const JsonLocation *root, Error *error) {
    const char *size = getenv("TOPPLE_DEFAULT_SIZE");
    JsonLocation render = location_of_key(root, "render");
    if (!size || !*size || location_of_key(&render, "width").node ||
        location_of_key(&render, "height").node)
        return true;
    long width, height;
    if (!text_parse_size(size, MAX_IMAGE_SIDE, &width, &height))
        return FAIL(error, "TOPPLE_DEFAULT_SIZE must be WIDTHxHEIGHT, each from 1 to %d",
                    MAX_IMAGE_SIDE);
    settings->width = (int)width;
    settings->height = (int)height;
    return true;
}

static bool apply_overrides(cJSON *tree, Overrides overrides, OverrideLog *log, Arena *arena,
                            Error *error) {
    log->records.items = arena_new(arena, overrides.count, sizeof(OverrideRecord));
    for (size_t i = 0; i < overrides.count; i++) {
        const char *assignment = overrides.items[i];
        if (i < overrides.suggestions && override_key_exists(tree, assignment))
            continue;
        OverrideRecord *record = &log->records.items[log->records.count++];
        record->assignment = arena_copy_text(arena, assignment, strlen(assignment));
        if (!override_apply(tree, assignment, (int)log->records.count, &record->outcome, error))
            return false;
    }
    return true;
}

static bool read_tree(cJSON *tree, const char *name, Overrides overrides, Scene *scene,
                      Error *error) {
    JsonLocation root = {.node = tree, .key = name};
    if (!cJSON_IsObject(tree))
        return FAIL_AT(&root, error, "a scene is an object, such as {\"bodies\": [...]}");
    cJSON_DeleteItemFromObjectCaseSensitive(tree, SCHEMA_KEY);
    Arena arena = {0};
    OverrideLog *log = overrides.count ? arena_new(&arena, 1, sizeof *log) : NULL;
    if (log && !apply_overrides(tree, overrides, log, &arena, error)) {
        arena_free(&arena);
        return FAIL_PREFIXED(error, "%s: ", name);
    }
    bool ok = fields_read(&SCENE_TABLE, &root, scene, &arena, error);
    scene->arena = arena;
    scene->override_log = log;
    ok = ok && scene_resolve_materials(scene, &root, error) &&
         resolve_size(&scene->render, &root, error);
    if (ok)
        resolve_up_axis(scene, &root);
    if (ok && log)
        override_log_locate(log, tree, scene);
    if (!ok)
        scene_free(scene);
    return ok;
}

static bool read_whole(const JsonScan *scan, const char *name, Overrides overrides, Scene *scene,
                       Bytes *canonical, Error *error) {
    cJSON *tree = json_tree(scan);
    bool ok = read_tree(tree, name, overrides, scene, error);
    if (ok && canonical)
        json_print(tree, JSON_CANONICAL, canonical);
    cJSON_Delete(tree);
    return ok;
}

static bool can_stream_bodies(const JsonScan *scan, Overrides overrides) {
    enum { MIN_BODIES = 1000 };
    for (size_t i = 0; i < overrides.count; i++)
        if (strncmp(overrides.items[i], BODIES_KEY, strlen(BODIES_KEY)) == 0)
            return false;
    return scan->item_starts.count > MIN_BODIES;
}

static bool check_list_length(const JsonScan *scan, const char *name, Error *error) {
    size_t starts = scan->item_starts.count;
    return starts <= MAX_BODIES + 1 ||
           FAIL(error, "%s: " BODIES_KEY ": there are %zu, but the limit is %d", name, starts - 1,
                MAX_BODIES);
}

// The list's text goes in at a marker, as cJSON would hold three more copies of it.
static bool read_and_print_bodies(Pool *pool, const JsonScan *scan, cJSON *tree, Scene *scene,
                                  Bytes *canonical) {
    static const char MARKER[] = "\1"; // escaped wherever else it occurs
    cJSON_ReplaceItemInObjectCaseSensitive(tree, BODIES_KEY, cJSON_CreateRaw(MARKER));
    Bytes rest = {0};
    json_print(tree, JSON_CANONICAL, &rest);
    size_t before = strcspn((const char *)rest.items, MARKER);
    bytes_append(canonical, rest.items, before);
    bool ok = body_list_read(pool, scan, scene, canonical);
    bytes_append(canonical, rest.items + before + 1, rest.count - before - 1);
    if (!ok) {
        free(canonical->items);
        *canonical = (Bytes){0};
    }
    free(rest.items);
    return ok;
}

// Reads the scene with no bodies, then streams those. It fails on any mistake, and leaves it to
// read_whole to say which is the first, and where.
static bool read_streaming(Pool *pool, const JsonScan *scan, Overrides overrides, Scene *scene,
                           Bytes *canonical) {
    cJSON *tree = json_tree_without_items(scan);
    Error unused;
    bool ok = read_tree(tree, "", overrides, scene, &unused);
    if (ok && !(canonical ? read_and_print_bodies(pool, scan, tree, scene, canonical)
                          : body_list_read(pool, scan, scene, NULL))) {
        scene_free(scene);
        ok = false;
    }
    cJSON_Delete(tree);
    return ok;
}

bool scene_read_parallel(Pool *pool, Bytes *text, const char *name, Overrides overrides,
                         Scene *scene, Bytes *canonical, Error *error) {
    JsonScan scan = {0};
    bool ok = text_decode(text, name, error) &&
              json_scan((char *)text->items, name, BODIES_KEY, &scan, error) &&
              check_list_length(&scan, name, error) &&
              ((can_stream_bodies(&scan, overrides) &&
                read_streaming(pool, &scan, overrides, scene, canonical)) ||
               read_whole(&scan, name, overrides, scene, canonical, error));
    json_scan_free(&scan);
    return ok;
}

bool scene_read(Bytes *text, const char *name, Overrides overrides, Scene *scene, Bytes *canonical,
                Error *error) {
    return scene_read_parallel(NULL, text, name, overrides, scene, canonical, error);
}

bool scene_same_physics(const Scene *a, const Scene *b, Error *error) {
    return fields_same_physics(&SCENE_TABLE, a, b, error);
}
