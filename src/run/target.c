#include "run/target.h"

#include "core/base/number_text.h"
#include "core/base/suggestion.h"
#include "core/base/text.h"
#include "core/model/input_limits.h"

#include <stdio.h>

// An entry's bodies have consecutive ids.
static bool find_entry(const Scene *scene, const Model *model, size_t entry, Target *target) {
    *target = (Target){0};
    for (uint32_t id = 0; id < model_whole_count(model); id++) {
        if (scene_item_of(scene, model->bodies.items[id].desc_index) != entry)
            continue;
        if (!target->end)
            *target = target_of_body(model, id);
        target->end = id + 1;
    }
    return target->end > 0;
}

static bool find_name(const Scene *scene, const Model *model, const char *name, Target *target) {
    for (uint32_t id = 0; id < model->bodies.count; id++) {
        *target = target_of_body(model, id);
        if (strcmp(model->bodies.items[id].name, name) == 0)
            return true;
    }
    for (size_t entry = 0; entry < scene->body_descs.count; entry++)
        if (scene->body_descs.items[entry].name &&
            strcmp(scene->body_descs.items[entry].name, name) == 0)
            return find_entry(scene, model, entry, target);
    long index;
    return text_parse_count(&name, MAX_RUN_BODIES, &index) && !*name &&
           find_entry(scene, model, (size_t)index, target);
}

bool target_find(const Scene *scene, const Model *model, NumberOrName key, Target *target,
                 Error *error) {
    *target = TARGET_ANY;
    char index[NUMBER_TEXT_BYTES];
    snprintf(index, sizeof index, "%.0f", key.number);
    if (!key.given || find_name(scene, model, key.name ? key.name : index, target))
        return true;
    if (!key.name || !model->bodies.count)
        return FAIL(error, "there is no body %s: \"bodies\" has %zu items, counted from 0",
                    key.name ? key.name : index, scene->body_descs.count);
    Suggestion suggestion = {.word = key.name};
    for (size_t entry = 0; entry < scene->body_descs.count; entry++)
        if (scene->body_descs.items[entry].name)
            suggestion_offer(&suggestion, scene->body_descs.items[entry].name);
    for (size_t id = 0; id < model->bodies.count; id++)
        suggestion_offer(&suggestion, model->bodies.items[id].name);
    return FAIL(error, "there is no body \"%s\"; the nearest name is \"%s\"", key.name,
                suggestion.nearest);
}

void target_extract(Target target, const Frame *frame, Frame *part) {
    part->time = frame->time;
    part->states.count = part->impacts.count = 0;
    for (size_t i = 0; i < frame->states.count; i++)
        if (target_has(target, frame->states.items[i].id))
            ARRAY_PUSH(part->states, frame->states.items[i]);
    for (size_t i = 0; i < frame->impacts.count; i++) {
        const Impact *impact = &frame->impacts.items[i];
        if (target_has(target, impact->a) || target_has(target, impact->b))
            ARRAY_PUSH(part->impacts, *impact);
    }
}
