// Tokens and numbers of the text formats as exporters spell them, and errors with line numbers.
#pragma once

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/math/vec3.h"

#include <ctype.h>

typedef struct {
    const char *start, *at; // the text ends in a NUL
    const char *name;
    Error *error;
    char decimal_mark; // '.' or ',' once one has been seen
} MeshLexer;

typedef struct {
    const char *start;
    size_t length;
} MeshToken;

// Decodes `content` in place, and starts at its first byte.
bool mesh_lexer_open(Bytes *content, const char *name, MeshLexer *lexer, Error *error);

static inline bool mesh_lexer_is_delimiter(char c) { return (unsigned char)c <= ' ' || c == '#'; }

// Whether this is a backslash that continues the line.
static inline bool mesh_lexer_is_continuation(const char *at) {
    return *at == '\\' && at[1 + strspn(at + 1, " \t")] == '\n';
}

// Skips to the next token of this line, and returns whether there is one before any comment.
static inline bool mesh_lexer_more(MeshLexer *lexer) {
    for (;; lexer->at++) {
        char c = *lexer->at;
        if (mesh_lexer_is_continuation(lexer->at))
            lexer->at = strchr(lexer->at, '\n');
        else if (!mesh_lexer_is_delimiter(c))
            return true;
        else if (!c || c == '\n' || c == '#')
            return false;
    }
}

// The next token of this line; empty if there is none.
MeshToken mesh_lexer_token(MeshLexer *lexer);

// Ignores case.
bool mesh_token_is(MeshToken token, const char *keyword);

// The rest of the line, trimmed, for names that may hold spaces and "#". It is not consumed.
MeshToken mesh_lexer_rest(MeshLexer *lexer);

// Moves past the end of this line.
void mesh_lexer_next_line(MeshLexer *lexer);

// A finite number. With `allow_nan`, the ways that exporters spell "not a number" are read as 0.
bool mesh_lexer_number(MeshLexer *lexer, bool allow_nan, double *number);

// Checks a number, where "not a number" is 0, and appends it after a space, spelled for assimp.
bool mesh_lexer_copy_number(MeshLexer *lexer, Bytes *text);

// Three coordinates, none beyond MAX_SIZE.
bool mesh_lexer_point(MeshLexer *lexer, Vec3 *point);

// These prefix the file and line, and return false.
PRINTF_LIKE(2) bool mesh_lexer_fail(const MeshLexer *lexer, const char *format, ...);
bool mesh_lexer_expected(MeshLexer *lexer, const char *what);

// For a message that is already in the lexer's error.
bool mesh_lexer_locate(const MeshLexer *lexer);

// text_append would take most of the time to read a large file.
static inline void append_word(Bytes *text, const char *word) {
    bytes_append(text, word, strlen(word));
}

static inline void append_integer(Bytes *text, char separator, uint32_t number) {
    size_t length = 2;
    for (uint32_t rest = number; rest >= 10; rest /= 10)
        length++;
    ARRAY_RESERVE(*text, text->count + length);
    uint8_t *start = text->items + text->count;
    text->count += length;
    for (*start = (uint8_t)separator; --length; number /= 10)
        start[length] = (uint8_t)('0' + number % 10);
}
