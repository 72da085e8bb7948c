#include "core/base/text.h"

#include <ctype.h>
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

void text_append(Bytes *text, const char *format, ...) {
    size_t needed = 64;
    for (;;) {
        ARRAY_RESERVE(*text, text->count + needed + 1);
        size_t room = text->capacity - text->count;
        va_list arguments;
        va_start(arguments, format);
        needed = (size_t)vsnprintf((char *)text->items + text->count, room, format, arguments);
        va_end(arguments);
        if (needed < room)
            break;
    }
    text->count += needed;
}

void text_append_quoted(Bytes *text, const char *string) {
    ARRAY_PUSH(*text, '"');
    for (const char *at = string; *at; at++) {
        if (*at == '"' || *at == '\\')
            text_append(text, "\\%c", *at);
        else if ((unsigned char)*at < ' ')
            text_append(text, "\\u%04x", (unsigned)*at);
        else
            ARRAY_PUSH(*text, (uint8_t)*at);
    }
    bytes_append(text, "\"", 2);
    text->count--;
}

size_t text_character_bytes(const uint8_t *at, size_t available) {
    uint8_t lead = at[0];
    if (lead < 0x80)
        return lead != 0;
    size_t length = lead < 0xc2 ? 0 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : lead < 0xf5 ? 4 : 0;
    if (!length || length > available)
        return 0;
    for (size_t i = 1; i < length; i++)
        if ((at[i] & 0xc0) != 0x80)
            return 0;
    bool overlong = (lead == 0xe0 && at[1] < 0xa0) || (lead == 0xf0 && at[1] < 0x90);
    bool unassignable = (lead == 0xed && at[1] > 0x9f) || (lead == 0xf4 && at[1] > 0x8f);
    return overlong || unassignable ? 0 : length;
}

void texts_add_once(Texts *texts, const char *text) {
    for (size_t i = 0; i < texts->count; i++)
        if (strcmp(texts->items[i], text) == 0)
            return;
    ARRAY_PUSH(*texts, text_format("%s", text));
}

void texts_free(Texts *texts) {
    for (size_t i = 0; i < texts->count; i++)
        free(texts->items[i]);
    free(texts->items);
    *texts = (Texts){0};
}

bool text_take_count(const char **text, long most, long *count) {
    const char *at = *text;
    long value = 0;
    for (; isdigit((unsigned char)*at); at++) {
        int digit = *at - '0';
        if (value > most / 10 || value * 10 > most - digit)
            return false;
        value = value * 10 + digit;
    }
    if (at == *text)
        return false;
    *text = at;
    *count = value;
    return true;
}
