#include "scene/scene_read.h"

#include "base/text.h"
#include "scene/override.h"
#include "scene/presets.h"
#include "scene/schema.h"
#include "scene/text_decode.h"

#include <string.h>

static int compare_name_with_material(const void *name, const void *material) {
    return strcmp(name, ((const Material *)material)->name);
}

static bool find_material(const Scene *scene, MaterialChoice *choice, const Place *body,
                          Error *error) {
    if (scene->materials.count)
        choice->material = bsearch(choice->name, scene->materials.items, scene->materials.count,
                                   sizeof(Material), compare_name_with_material);
    if (!choice->material)
        choice->material = preset_named(choice->name);
    if (choice->material)
        return true;
    Suggestion suggestion = {.word = choice->name};
    for (size_t i = 0; i < scene->materials.count; i++)
        suggestion_offer(&suggestion, scene->materials.items[i].name);
    Bytes presets = {0};
    for (const char *const *name = PRESET_NAMES; *name; name++) {
        suggestion_offer(&suggestion, *name);
        text_append(&presets, "%s%s", presets.count ? ", " : "", *name);
    }
    error_set(error,
              "unknown material \"%s\"; the nearest is \"%s\". Define it under \"materials\", or "
              "use a preset: %s",
              choice->name, suggestion.nearest, (char *)presets.items);
    free(presets.items);
    Place place = place_of_key(body, "material");
    place_blame(&place, error);
    return false;
}

static bool resolve_materials(Scene *scene, const Place *root, Error *error) {
    Place bodies = place_of_key(root, "bodies"), body = {&bodies, bodies.node->child, NULL, 0};
    for (; body.node; body.node = body.node->next, body.index++) {
        Entry *entry = &scene->entries.items[body.index];
        if (entry->choice.name && !find_material(scene, &entry->choice, &body, error))
            return false;
        if (!entry->choice.material)
            entry->choice.material = preset_for_plain(entry);
    }
    return true;
}

// Gravity straight down z marks a z-up world.
static void settle_up(Scene *scene, const Place *root) {
    Place camera = place_of_key(root, "camera");
    Vec3 gravity = scene->physics.gravity;
    if (gravity.x == 0 && gravity.y == 0 && gravity.z < 0 && !place_of_key(&camera, "up").node)
        scene->camera.up = (Vec3){0, 0, 1};
}

static bool read_tree(cJSON *tree, const char *name, Overrides overrides, Scene *scene,
                      Error *error) {
    Place root = {.node = tree, .key = name};
    if (!cJSON_IsObject(tree))
        return FAIL_AT(&root, error, "a scene is an object, such as {\"bodies\": [...]}");
    for (size_t i = 0; i < overrides.count; i++)
        if (!override_apply(tree, overrides.items[i], error))
            return FAIL_WITHIN(error, "%s: ", name);
    Arena arena = {0};
    bool ok = fields_read(&SCENE_TABLE, &root, scene, &arena, error);
    scene->arena = arena;
    ok = ok && resolve_materials(scene, &root, error);
    if (ok)
        settle_up(scene, &root);
    if (!ok)
        scene_free(scene);
    return ok;
}

bool scene_read(Bytes *text, const char *name, Overrides overrides, Scene *scene, Bytes *canonical,
                Error *error) {
    cJSON *tree = NULL;
    bool ok = text_decode(text, name, error) &&
              json_parse((char *)text->items, name, &tree, error) &&
              read_tree(tree, name, overrides, scene, error);
    if (ok && canonical)
        json_write(tree, canonical);
    cJSON_Delete(tree);
    return ok;
}

bool scene_same_physics(const Scene *a, const Scene *b, Error *error) {
    return fields_same_physics(&SCENE_TABLE, a, b, error);
}
