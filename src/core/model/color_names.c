#include "core/model/color_names.h"

#include "core/base/memory.h"

#include <string.h>

static const char *const COLORS[][2] = {
    {"red", "d6383a"},  {"orange", "ef7d22"}, {"yellow", "f2cf35"}, {"green", "3fa65b"},
    {"cyan", "35b8cc"}, {"blue", "2f72d0"},   {"purple", "8b56c4"}, {"magenta", "cf3fae"},
    {"pink", "f09ac0"}, {"brown", "8a5a36"},  {"white", "f5f5f5"},  {"grey", "909090"},
    {"gray", "909090"}, {"black", "202020"},  {"silver", "c8c8cc"},
};

const char *color_name_digits(const char *name, size_t length) {
    for (size_t i = 0; i < COUNT_OF(COLORS); i++)
        if (strlen(COLORS[i][0]) == length && memcmp(name, COLORS[i][0], length) == 0)
            return COLORS[i][1];
    return NULL;
}
