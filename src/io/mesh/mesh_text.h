// Words and numbers in a mesh file's text, and messages that name the line.
#pragma once

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/math/vec3.h"

typedef struct {
    const char *start, *at; // the text ends in a NUL
    const char *name;
    Error *error;
    char decimal_mark; // the one met so far, if any
} MeshText;

typedef struct {
    const char *start;
    size_t length;
} MeshWord;

// Decodes `content` in place, and starts at its first byte.
bool mesh_text_open(Bytes *content, const char *name, MeshText *text, Error *error);

static inline bool mesh_is_digit(char c) { return c >= '0' && c <= '9'; }
static inline bool mesh_ends_word(char c) { return (unsigned char)c <= ' ' || c == '#'; }

// Whether a backslash here joins its line to the next.
static inline bool mesh_continues(const char *at) {
    return *at == '\\' && at[1 + strspn(at + 1, " \t")] == '\n';
}

// Moves to the next word of this line, and says whether there is one before any comment.
static inline bool mesh_text_more(MeshText *text) {
    for (;; text->at++) {
        char c = *text->at;
        if (mesh_continues(text->at))
            text->at = strchr(text->at, '\n');
        else if (!mesh_ends_word(c))
            return true;
        else if (!c || c == '\n' || c == '#')
            return false;
    }
}

// The next word of this line; empty if there is none.
MeshWord mesh_text_word(MeshText *text);

// Ignores case.
bool mesh_word_is(MeshWord word, const char *lower_case);

// Moves past the end of this line.
void mesh_text_next_line(MeshText *text);

// A finite number. With `or_nan`, the ways that exporters spell "not a number" are read as 0.
bool mesh_text_number(MeshText *text, bool or_nan, double *number);
bool mesh_text_vector(MeshText *text, bool or_nan, Vec3 *vector);

// Three coordinates, none beyond LARGEST_SIZE.
bool mesh_text_point(MeshText *text, Vec3 *point);

// These put the file and line in front, and return false.
PRINTF_LIKE(2) bool mesh_text_fail(const MeshText *text, const char *format, ...);
bool mesh_text_expected(MeshText *text, const char *what);
