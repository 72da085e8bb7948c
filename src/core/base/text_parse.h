// Parsers for the values that both flags and batch files take.
#pragma once

#include "core/base/text.h"

// Reads "WIDTHxHEIGHT", where each is from 1 to `max`.
bool text_parse_size(const char *text, long max, long *width, long *height);

// Appends a list's items. Splits at commas that are outside brackets and quotes, and trims spaces.
void text_parse_list(const char *list, TextList *items);
