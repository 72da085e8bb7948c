// A sorted index of body names, with suggestions for a misspelt one.
#include "scene/build/body_names.h"

#include "core/base/suggestion.h"
#include "core/base/text.h"
#include "core/model/input_limits.h"

#include <stdio.h>

static int compare_names(const void *a, const void *b) {
    return strcmp(((const BodyName *)a)->name, ((const BodyName *)b)->name);
}

BodyNames body_names_create(const Scene *scene) {
    BodyNames names = {scene};
    ARRAY_RESERVE(names.sorted, 1);
    for (uint32_t i = 0; i < scene->body_descs.count; i++)
        if (scene->body_descs.items[i].name)
            ARRAY_PUSH(names.sorted, (BodyName){scene->body_descs.items[i].name, i});
    qsort(names.sorted.items, names.sorted.count, sizeof(BodyName), compare_names);
    return names;
}

const BodyName *body_names_find_exact(const BodyNames *names, const char *name) {
    return bsearch(&(BodyName){name, 0}, names->sorted.items, names->sorted.count, sizeof(BodyName),
                   compare_names);
}

static bool find_desc(const BodyNames *names, const char *name, uint32_t *desc_index) {
    const BodyName *found = body_names_find_exact(names, name);
    long index = found ? (long)found->desc_index : 0;
    bool ok = found ||
              (text_parse_count(&name, (long)names->scene->body_descs.count - 1, &index) && !*name);
    *desc_index = (uint32_t)index;
    return ok;
}

bool body_names_find(const BodyNames *names, NumberOrName wanted, uint32_t *desc_index,
                     uint32_t *member, Error *error) {
    char name[MAX_NAME_BYTES + 1];
    if (wanted.name)
        snprintf(name, sizeof name, "%s", wanted.name);
    else
        snprintf(name, sizeof name, "%.0f", wanted.number);
    *member = ALL_MEMBERS;
    if (find_desc(names, name, desc_index))
        return true;
    char *underscore = strrchr(name, '_');
    const char *digits = underscore ? underscore + 1 : "";
    long number;
    if (underscore && text_parse_count(&digits, MAX_BODIES, &number) && !*digits) {
        *underscore = '\0';
        *member = (uint32_t)number;
        if (find_desc(names, name, desc_index) &&
            names->scene->body_descs.items[*desc_index].generator)
            return true;
        *underscore = '_';
    }
    Suggestion suggestion = {.word = name};
    for (size_t i = 0; i < names->sorted.count; i++)
        suggestion_offer(&suggestion, names->sorted.items[i].name);
    if (wanted.name && suggestion.nearest)
        return FAIL(error, "there is no body called \"%s\"; the nearest is \"%s\"", name,
                    suggestion.nearest);
    return FAIL(error, "there is no body called \"%s\"", name);
}
