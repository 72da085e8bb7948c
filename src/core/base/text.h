// String formatting and parsing. Returned strings are the caller's to free().
#pragma once

#include "core/base/error.h"
#include "core/base/memory.h"

PRINTF_LIKE(1) char *text_format(const char *format, ...);

// This one lasts as long as the arena.
PRINTF_LIKE(2) const char *text_format_in_arena(Arena *arena, const char *format, ...);

// Keeps a NUL after the last byte, without counting it, so `items` is a C string.
PRINTF_LIKE(2) void text_append(Bytes *text, const char *format, ...);

// A short list that owns its strings. A zeroed one is empty.
typedef ARRAY(char *) TextList;

void text_list_add_unique(TextList *texts, const char *text);
void text_list_free(TextList *texts);

// Reads the digits at *text and moves past them. Fails if there are none or they exceed `max`.
bool text_parse_count(const char **text, long max, long *count);
