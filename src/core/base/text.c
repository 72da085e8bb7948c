// String formatting, string lists and integer parsing.
#include "core/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

char *text_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return memory_require(length < 0 ? NULL : text);
}

const char *text_format_in_arena(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    const char *copy =
        arena_copy_text(arena, memory_require(length < 0 ? NULL : text), (size_t)length);
    free(text);
    return copy;
}

void text_append(Bytes *text, const char *format, ...) {
    size_t needed = 64;
    for (;;) {
        ARRAY_RESERVE(*text, text->count + needed + 1);
        size_t available = text->capacity - text->count;
        va_list arguments;
        va_start(arguments, format);
        needed = (size_t)vsnprintf((char *)text->items + text->count, available, format, arguments);
        va_end(arguments);
        if (needed < available)
            break;
    }
    text->count += needed;
}

void text_list_add_unique(TextList *texts, const char *text) {
    for (size_t i = 0; i < texts->count; i++)
        if (strcmp(texts->items[i], text) == 0)
            return;
    ARRAY_PUSH(*texts, text_format("%s", text));
}

void text_list_free(TextList *texts) {
    for (size_t i = 0; i < texts->count; i++)
        free(texts->items[i]);
    free(texts->items);
    *texts = (TextList){0};
}

bool text_parse_count(const char **text, long max, long *count) {
    char *end;
    errno = 0;
    long value = strtol(*text, &end, 10);
    if (!isdigit((unsigned char)**text) || errno || value > max)
        return false;
    *text = end;
    *count = value;
    return true;
}
