// Numbers are scanned here, since exporters write decimal commas and 1.#INF, and since a large file
// takes over twice as long to read with strtod.
#include "io/mesh/mesh_lexer.h"

#include "core/base/decimal_value.h"
#include "core/base/text.h"
#include "core/base/text_decode.h"
#include "core/model/input_limits.h"

#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

enum { MAX_NUMBER_BYTES = 400, MAX_QUOTED_BYTES = 40 };

bool mesh_lexer_open(Bytes *content, const char *name, MeshLexer *lexer, Error *error) {
    // CAD programs write names and comments in the local code page.
    if (!text_decode_unvalidated(content, name, error))
        return false;
    const char *start = (const char *)content->items;
    *lexer = (MeshLexer){.start = start, .at = start, .name = name, .error = error};
    return true;
}

MeshToken mesh_lexer_token(MeshLexer *lexer) {
    mesh_lexer_more(lexer);
    const char *start = lexer->at;
    while (!mesh_lexer_is_delimiter(*lexer->at) && !mesh_lexer_is_continuation(lexer->at))
        lexer->at++;
    return (MeshToken){start, (size_t)(lexer->at - start)};
}

// With strncasecmp, a large OBJ takes 10% longer to read.
bool mesh_token_is(MeshToken token, const char *keyword) {
    for (size_t i = 0; i < token.length; i++)
        if ((token.start[i] | ' ') != (keyword[i] | ' ') || !keyword[i])
            return false;
    return !keyword[token.length];
}

void mesh_lexer_next_line(MeshLexer *lexer) {
    lexer->at = strchrnul(lexer->at, '\n');
    lexer->at += *lexer->at == '\n';
}

MeshToken mesh_lexer_rest(MeshLexer *lexer) {
    const char *start = lexer->at + strspn(lexer->at, " \t"), *end = start;
    while ((unsigned char)*end >= ' ' || *end == '\t')
        end++;
    while (end > start && strchr(" \t\\", end[-1]))
        end--;
    return (MeshToken){start, (size_t)(end - start)};
}

bool mesh_lexer_locate(const MeshLexer *lexer) {
    size_t line = 1;
    for (const char *at = lexer->start; at < lexer->at; at++)
        line += *at == '\n' && at[1];
    return FAIL_PREFIXED(lexer->error, "%s:%zu: ", lexer->name, line);
}

bool mesh_lexer_fail(const MeshLexer *lexer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(lexer->error->message, sizeof lexer->error->message, format, arguments);
    va_end(arguments);
    return mesh_lexer_locate(lexer);
}

bool mesh_lexer_expected(MeshLexer *lexer, const char *what) {
    MeshToken token = mesh_lexer_token(lexer);
    if (!token.length)
        return mesh_lexer_fail(lexer, "expected %s, but the %s ends", what,
                               *lexer->at ? "line" : "file");
    size_t valid = text_utf8_valid_length((const uint8_t *)token.start, token.length);
    if (valid < token.length)
        return mesh_lexer_fail(lexer, "expected %s, but byte 0x%02x is not UTF-8 text", what,
                               (uint8_t)token.start[valid]);
    size_t shown = token.length < MAX_QUOTED_BYTES ? token.length : MAX_QUOTED_BYTES;
    shown = text_utf8_valid_length((const uint8_t *)token.start, shown);
    return mesh_lexer_fail(lexer, "expected %s, not \"%.*s\"", what, (int)shown, token.start);
}

typedef struct {
    uint64_t digits; // meaningless if there are more than MAX_EXACT_DIGITS
    long count, exponent10;
    char mark;
} ScannedNumber;

static const char *scan_digits(const char *at, ScannedNumber *decimal) {
    for (; isdigit((unsigned char)*at); at++, decimal->count++)
        decimal->digits = decimal->digits * 10 + (uint64_t)(*at - '0');
    return at;
}

// Returns where the number ends, or NULL if there is none.
static const char *scan_decimal(const char *at, ScannedNumber *decimal) {
    at = scan_digits(at + (*at == '-' || *at == '+'), decimal);
    if (*at == '.' || (*at == ',' && isdigit((unsigned char)at[1]))) {
        decimal->mark = *at;
        const char *fraction = at + 1;
        at = scan_digits(fraction, decimal);
        decimal->exponent10 = fraction - at;
    }
    if (*at == 'e' || *at == 'E') {
        long sign = at[1] == '-' ? -1 : 1, exponent;
        at += at[1] == '-' || at[1] == '+' ? 2 : 1;
        if (!text_parse_count(&at, 99999, &exponent))
            return NULL;
        decimal->exponent10 += sign * exponent;
    }
    // Windows prints infinity as 1.#INF, which is not 1 and a comment.
    bool ends = *at == '#' ? decimal->count && at[-1] != '.'
                           : mesh_lexer_is_delimiter(*at) || mesh_lexer_is_continuation(at);
    return decimal->count && ends ? at : NULL;
}

static double to_double(const ScannedNumber *decimal, const char *start, size_t length) {
    double magnitude;
    if (decimal->count <= MAX_EXACT_DIGITS &&
        decimal_value(decimal->digits, (int)decimal->exponent10, &magnitude))
        return *start == '-' ? -magnitude : magnitude;
    char copy[MAX_NUMBER_BYTES];
    if (length >= sizeof copy)
        return NAN;
    for (size_t i = 0; i < length; i++)
        copy[i] = (char)(start[i] == ',' ? '.' : start[i]);
    copy[length] = '\0';
    return strtod(copy, NULL);
}

static bool spells_nan(const char *at) {
    at += *at == '-' || *at == '+';
    return !strncasecmp(at, "nan", 3) || !strncmp(at, "1.#", 3) || !strncmp(at, "1,#", 3);
}

bool mesh_lexer_number(MeshLexer *lexer, bool allow_nan, double *number) {
    *number = 0;
    mesh_lexer_more(lexer);
    ScannedNumber decimal = {0};
    const char *end = scan_decimal(lexer->at, &decimal);
    if (!end && allow_nan && spells_nan(lexer->at)) {
        lexer->at += strcspn(lexer->at, " \t\n");
        return true;
    }
    if (!end)
        return mesh_lexer_expected(lexer, "a number");
    *number = to_double(&decimal, lexer->at, (size_t)(end - lexer->at));
    if (!isfinite(*number))
        return mesh_lexer_expected(lexer, "a finite number");
    if (decimal.mark && lexer->decimal_mark && decimal.mark != lexer->decimal_mark)
        return mesh_lexer_expected(lexer, decimal.mark == ','
                                              ? "a number with a decimal point, like those before"
                                              : "a number with a decimal comma, like those before");
    if (decimal.mark)
        lexer->decimal_mark = decimal.mark;
    lexer->at = end;
    return true;
}

bool mesh_lexer_copy_number(MeshLexer *lexer, Bytes *text) {
    mesh_lexer_more(lexer);
    const char *start = lexer->at;
    double number;
    if (!mesh_lexer_number(lexer, true, &number))
        return false;
    // assimp skips a number that starts with its decimal mark, and stops at the mark in "1.e5".
    size_t length = (size_t)(lexer->at - start);
    if (number == 0) {
        append_word(text, " 0");
    } else if (!isdigit((unsigned char)start[*start == '-']) || memmem(start, length, ".e", 2) ||
               memmem(start, length, ".E", 2)) {
        text_append(text, " %.9g", number);
    } else {
        append_word(text, " ");
        bytes_append(text, start, length);
    }
    return true;
}

bool mesh_lexer_point(MeshLexer *lexer, Vec3 *point) {
    return mesh_lexer_number(lexer, false, &point->x) &&
           mesh_lexer_number(lexer, false, &point->y) &&
           mesh_lexer_number(lexer, false, &point->z) &&
           (vec3_max_component(vec3_abs(*point)) <= MAX_SIZE ||
            mesh_lexer_fail(lexer, "a coordinate is beyond %g", MAX_SIZE));
}
