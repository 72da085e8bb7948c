#include "scene/roster.h"

#include "base/text.h"
#include "model/input_limits.h"

#include <stdio.h>

static int compare_names(const void *a, const void *b) {
    return strcmp(((const RosterName *)a)->name, ((const RosterName *)b)->name);
}

Roster roster_create(const Scene *scene) {
    Roster roster = {scene};
    ARRAY_RESERVE(roster.names, 1);
    for (uint32_t i = 0; i < scene->entries.count; i++)
        if (scene->entries.items[i].name)
            ARRAY_PUSH(roster.names, (RosterName){scene->entries.items[i].name, i});
    qsort(roster.names.items, roster.names.count, sizeof(RosterName), compare_names);
    return roster;
}

static bool find_entry(const Roster *roster, const char *name, uint32_t *entry) {
    const RosterName *found = bsearch(&(RosterName){name, 0}, roster->names.items,
                                      roster->names.count, sizeof(RosterName), compare_names);
    long index = found ? (long)found->entry : 0;
    bool ok =
        found || (text_take_count(&name, (long)roster->scene->entries.count - 1, &index) && !*name);
    *entry = (uint32_t)index;
    return ok;
}

bool roster_find(const Roster *roster, NumberOrName wanted, uint32_t *entry, uint32_t *member,
                 Error *error) {
    char name[MOST_NAME_BYTES + 1];
    if (wanted.name)
        snprintf(name, sizeof name, "%s", wanted.name);
    else
        snprintf(name, sizeof name, "%.0f", wanted.number);
    *member = EVERY_MEMBER;
    if (find_entry(roster, name, entry))
        return true;
    char *underscore = strrchr(name, '_');
    const char *digits = underscore ? underscore + 1 : "";
    long number;
    if (underscore && text_take_count(&digits, MOST_BODIES, &number) && !*digits) {
        *underscore = '\0';
        *member = (uint32_t)number;
        if (find_entry(roster, name, entry) && roster->scene->entries.items[*entry].generator)
            return true;
        *underscore = '_';
    }
    Suggestion suggestion = {.word = name};
    for (size_t i = 0; i < roster->names.count; i++)
        suggestion_offer(&suggestion, roster->names.items[i].name);
    if (wanted.name && suggestion.nearest)
        return FAIL(error, "there is no body called \"%s\"; the nearest is \"%s\"", name,
                    suggestion.nearest);
    return FAIL(error, "there is no body called \"%s\"", name);
}
