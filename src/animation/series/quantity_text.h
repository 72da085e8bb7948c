// The syntax around a plot's quantity: lists of them, and a statistic such as sum(mass).
#pragma once

#include "core/base/text.h"
#include "run/expression/statistic.h"

// Appends the items of a list. A comma in brackets or quotes belongs to its item.
void quantity_text_split(const char *list, TextList *items);

// Gives the statistic that wraps the whole text, if any, and its argument or else the whole text,
// which the caller frees. For a bare `count` that is "".
Statistic quantity_text_statistic(const char *text, char **argument);
