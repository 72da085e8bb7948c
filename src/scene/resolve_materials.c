// Looks a material up in the scene, then among the presets.
#include "scene/resolve_materials.h"

#include "core/base/suggestion.h"
#include "core/base/text.h"
#include "core/model/display.h"
#include "scene/fields/fields.h"
#include "scene/schema/presets.h"
#include "scene/schema/schema_house.h"

static bool fail_unknown_material(const Scene *scene, const MaterialChoice *choice,
                                  const JsonLocation *owner, const char *key, Error *error) {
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
    JsonLocation location = location_of_key(owner, key);
    location_prefix_error(&location, error);
    return false;
}

static bool resolve_key(MaterialChoice *choice, const Material *fallback, const Scene *scene,
                        const JsonLocation *owner, const char *key, Error *error) {
    if (choice->name)
        choice->material =
            field_map_find(field_list_at(&scene->materials), sizeof(Material), choice->name);
    if (!choice->material)
        choice->material = choice->name ? preset_named(choice->name) : fallback;
    return choice->material || fail_unknown_material(scene, choice, owner, key, error);
}

static bool resolve_material(MaterialChoice *choice, const Material *fallback, const Scene *scene,
                             const JsonLocation *owner, Error *error) {
    return resolve_key(choice, fallback, scene, owner, "material", error);
}

// Those that are left out stay so, until the house is built.
static bool resolve_house(const BodyDesc *desc, const Scene *scene, const JsonLocation *location,
                          Error *error) {
    JsonLocation generate = location_of_key(location, "generate");
    Generator *generator; // it is the reader's own, and const only for those who come later
    memcpy((void *)&generator, (const void *)&desc->generator, sizeof(Generator *));
    MaterialChoice *choices = generator->house.materials;
    for (int i = 0; i < HOUSE_MATERIALS; i++)
        if (choices[i].name &&
            !resolve_key(&choices[i], NULL, scene, &generate, HOUSE_MATERIAL_KEYS[i], error))
            return false;
    return true;
}

#define FOR_EACH_ITEM(item, list)                                                                  \
    for (JsonLocation item = {&(list), (list).node ? (list).node->child : NULL, NULL, 0};          \
         (item).node; (item).node = (item).node->next, (item).index++)

bool body_resolve_materials(BodyDesc *desc, const Scene *scene, const JsonLocation *location,
                            Error *error) {
    if (!resolve_material(&desc->choice, preset_for_body(desc), scene, location, error))
        return false;
    if (body_desc_is_house(desc))
        return resolve_house(desc, scene, location, error);
    if (!desc->parts.count)
        return true;
    JsonLocation parts =
        location_of_key(location, desc->shape == SHAPE_COMPOUND ? "parts" : "decorations");
    FOR_EACH_ITEM(part, parts) {
        if (!resolve_material(&desc->parts.items[part.index].choice, desc->choice.material, scene,
                              &part, error))
            return false;
    }
    return true;
}

// One with no material keeps none.
static bool resolve_shown_meshes(const Scene *scene, const JsonLocation *root, Error *error) {
    JsonLocation display = location_of_key(root, "display"),
                 meshes = location_of_key(&display, "meshes");
    for (size_t i = 0; scene->display && i < scene->display->meshes.count; i++) {
        BodyDesc *desc = &scene->display->meshes.items[i];
        JsonLocation own = location_of_key(&meshes, desc->name);
        if (desc->choice.name && !resolve_material(&desc->choice, NULL, scene, &own, error))
            return false;
    }
    return true;
}

bool scene_resolve_materials(Scene *scene, const JsonLocation *location, Error *error) {
    JsonLocation bodies = location_of_key(location, "bodies"),
                 joints = location_of_key(location, "joints"),
                 sling = location_of_key(location, "sling");
    if (!resolve_shown_meshes(scene, location, error))
        return false;
    FOR_EACH_ITEM(body, bodies) {
        if (!body_resolve_materials(&scene->body_descs.items[body.index], scene, &body, error))
            return false;
    }
    FOR_EACH_ITEM(joint, joints) {
        JointDesc *desc = &scene->joints.items[joint.index];
        if (!resolve_material(&desc->choice, preset_for_joint(desc), scene, &joint, error))
            return false;
    }
    return !scene->sling ||
           resolve_material(&scene->sling->choice, preset_for_sling(), scene, &sling, error);
}
