#include "base/arena_text.h"

#include <stdarg.h>
#include <stdio.h>

const char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    const char *kept =
        arena_copy_text(arena, memory_require(length < 0 ? NULL : text), (size_t)length);
    free(text);
    return kept;
}
