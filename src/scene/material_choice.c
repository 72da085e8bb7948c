#include "scene/material_choice.h"

#include "core/base/suggestion.h"
#include "core/base/text.h"
#include "scene/fields.h"
#include "scene/presets.h"

static bool fail_unknown_material(const Scene *scene, const MaterialChoice *choice,
                                  const Place *owner, Error *error) {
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
    Place place = place_of_key(owner, "material");
    place_blame(&place, error);
    return false;
}

static bool find_material(MaterialChoice *choice, const Material *otherwise, const Scene *scene,
                          const Place *owner, Error *error) {
    if (choice->name)
        choice->material =
            field_map_find(field_list_at(&scene->materials), sizeof(Material), choice->name);
    if (!choice->material)
        choice->material = choice->name ? preset_named(choice->name) : otherwise;
    return choice->material || fail_unknown_material(scene, choice, owner, error);
}

#define FOR_EACH_ITEM(item, list)                                                                  \
    for (Place item = {&(list), (list).node ? (list).node->child : NULL, NULL, 0}; (item).node;    \
         (item).node = (item).node->next, (item).index++)

bool entry_find_materials(BodyDesc *entry, const Scene *scene, const Place *place, Error *error) {
    if (!find_material(&entry->choice, preset_for_plain(entry), scene, place, error))
        return false;
    if (!entry->parts.count)
        return true;
    Place parts = place_of_key(place, entry->shape == SHAPE_COMPOUND ? "parts" : "decorations");
    FOR_EACH_ITEM(part, parts) {
        if (!find_material(&entry->parts.items[part.index].choice, entry->choice.material, scene,
                           &part, error))
            return false;
    }
    return true;
}

bool scene_find_materials(Scene *scene, const Place *place, Error *error) {
    Place bodies = place_of_key(place, "bodies"), joints = place_of_key(place, "joints"),
          sling = place_of_key(place, "sling");
    FOR_EACH_ITEM(body, bodies) {
        if (!entry_find_materials(&scene->entries.items[body.index], scene, &body, error))
            return false;
    }
    FOR_EACH_ITEM(joint, joints) {
        JointDesc *plan = &scene->joints.items[joint.index];
        if (!find_material(&plan->choice, preset_for_cord(plan), scene, &joint, error))
            return false;
    }
    return !scene->sling ||
           find_material(&scene->sling->choice, preset_for_sling(), scene, &sling, error);
}
