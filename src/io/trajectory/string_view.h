// String views, and the tokenizer that splits a line into fields. A view borrows its bytes, and has
// no terminator.
#pragma once

#include "core/base/memory.h"

#include <stdbool.h>

typedef struct {
    char *at;
    size_t length;
} StringView;

typedef ARRAY(StringView) StringViews;

// For "%.*s" in a message: the start of it, cut between characters.
#define SV_SHOWN(word) sv_shown_bytes(word), (word).at

static inline int sv_shown_bytes(StringView word) {
    size_t shown = word.length < 60 ? word.length : 60;
    while (shown && shown < word.length && (word.at[shown] & 0xc0) == 0x80)
        shown--;
    return (int)shown;
}

#define EACH_BYTE(byte) (UINT64_MAX / 255 * (uint8_t)(byte))

// Of eight characters, read as a little-endian number. The result's lowest set bit is in the first
// that is this letter; it is 0 if none is.
static inline uint64_t first_byte_equal(uint64_t text, char letter) {
    text ^= EACH_BYTE(letter);
    return (text - EACH_BYTE(1)) & ~text & EACH_BYTE(0x80);
}

static inline bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }
static inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
static inline StringView sv_from(char *text) { return (StringView){text, strlen(text)}; }
static inline StringView sv_skip(StringView word, size_t n) {
    return (StringView){word.at + n, word.length - n};
}

// These two ignore letter case.
static inline bool sv_starts_with(StringView word, const char *start) {
    return word.length >= strlen(start) && strncasecmp(word.at, start, strlen(start)) == 0;
}

static inline bool sv_equals(StringView word, const char *text) {
    return word.length == strlen(text) && sv_starts_with(word, text);
}

// Whether it is in a list such as "x|posx", and if so where, from 0. Otherwise -1.
int sv_index_in(StringView word, const char *list);

// Without the spaces at either end, no-break ones too.
StringView sv_trim(StringView word);

// Splits at runs of spaces and tabs.
void sv_split(StringView line, StringViews *words);

// Splits at a delimiter, or at runs of blanks if that is a space, and undoes double quotes in
// place. Fails if a quote is never closed.
bool sv_split_quoted(StringView line, char delimiter, StringViews *words);
