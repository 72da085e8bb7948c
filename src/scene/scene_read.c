#include "scene/scene_read.h"

#include "base/text.h"
#include "scene/override.h"
#include "scene/schema.h"
#include "scene/text_decode.h"

#include <string.h>

// A body with no material has the default physics, and a look that shows its shape and its spin.
static const Material *default_material(const Entry *entry, Arena *arena) {
    static const Pattern checker = {.color = {NAN, NAN, NAN}, .size = NAN};
    Material *material = arena_new(arena, 1, sizeof *material);
    *material = *(const Material *)MATERIAL_TABLE.defaults;
    bool is_scenery = entry->fixed || entry->shape == SHAPE_PLANE;
    material->specular = is_scenery ? 0 : entry->shape == SHAPE_SPHERE ? 0.4 : 0.1;
    material->shininess = 60;
    material->variation = entry->generator ? 0.12 : 0;
    if (entry->shape == SHAPE_BOX)
        material->bevel = 0.04 * vec3_least(entry->size);
    else
        material->pattern = &checker;
    return material;
}

static int compare_name_with_material(const void *name, const void *material) {
    return strcmp(name, ((const Material *)material)->name);
}

static bool find_material(const Scene *scene, MaterialChoice *choice, const Place *body,
                          Error *error) {
    if (scene->materials.count)
        choice->material = bsearch(choice->name, scene->materials.items, scene->materials.count,
                                   sizeof(Material), compare_name_with_material);
    if (choice->material)
        return true;
    Suggestion suggestion = {.word = choice->name};
    for (size_t i = 0; i < scene->materials.count; i++)
        suggestion_offer(&suggestion, scene->materials.items[i].name);
    Place place = place_of_key(body, "material");
    if (!suggestion.nearest)
        return FAIL_AT(&place, error, "unknown material \"%s\"; define it under \"materials\"",
                       choice->name);
    return FAIL_AT(&place, error,
                   "unknown material \"%s\"; the nearest one in \"materials\" is \"%s\"",
                   choice->name, suggestion.nearest);
}

static bool resolve_materials(Scene *scene, const Place *root, Error *error) {
    Place bodies = place_of_key(root, "bodies"), body = {&bodies, bodies.node->child, NULL, 0};
    for (; body.node; body.node = body.node->next, body.index++) {
        Entry *entry = &scene->entries.items[body.index];
        if (entry->choice.name && !find_material(scene, &entry->choice, &body, error))
            return false;
        if (!entry->choice.material)
            entry->choice.material = default_material(entry, &scene->arena);
    }
    return true;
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
