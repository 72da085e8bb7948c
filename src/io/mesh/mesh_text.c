#include "io/mesh/mesh_text.h"

#include "core/base/decimal_value.h"
#include "core/base/text.h"
#include "core/base/text_decode.h"
#include "core/model/input_limits.h"

#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

enum { MAX_NUMBER_BYTES = 400, MAX_QUOTED_BYTES = 40 };

// CAD programs write names and comments in the machine's code page. Neither is used here.
static void mask_other_encodings(Bytes *content) {
    for (size_t at = 0; at < content->count; at++) {
        at += text_valid_bytes(content->items + at, content->count - at);
        if (at < content->count && content->items[at])
            content->items[at] = '?';
    }
}

bool mesh_text_open(Bytes *content, const char *name, MeshText *text, Error *error) {
    if (!text_wide_encoding(content->items, content->count))
        mask_other_encodings(content);
    if (!text_decode(content, name, error))
        return false;
    const char *start = (const char *)content->items;
    *text = (MeshText){.start = start, .at = start, .name = name, .error = error};
    return true;
}

MeshWord mesh_text_word(MeshText *text) {
    mesh_text_more(text);
    const char *start = text->at;
    while (!mesh_ends_word(*text->at) && !mesh_continues(text->at))
        text->at++;
    return (MeshWord){start, (size_t)(text->at - start)};
}

bool mesh_word_is(MeshWord word, const char *lower_case) {
    for (size_t i = 0; i < word.length; i++)
        if ((word.start[i] | ' ') != (lower_case[i] | ' ') || !lower_case[i])
            return false;
    return !lower_case[word.length];
}

void mesh_text_next_line(MeshText *text) {
    text->at = strchrnul(text->at, '\n');
    text->at += *text->at == '\n';
}

bool mesh_text_fail(const MeshText *text, const char *format, ...) {
    size_t line = 1;
    for (const char *at = text->start; at < text->at; at++)
        line += *at == '\n' && at[1];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text->error->message, sizeof text->error->message, format, arguments);
    va_end(arguments);
    return FAIL_WITHIN(text->error, "%s:%zu: ", text->name, line);
}

bool mesh_text_expected(MeshText *text, const char *what) {
    MeshWord word = mesh_text_word(text);
    if (!word.length)
        return mesh_text_fail(text, "expected %s, but the %s ends", what,
                              *text->at ? "line" : "file");
    size_t shown = word.length < MAX_QUOTED_BYTES ? word.length : MAX_QUOTED_BYTES;
    shown = text_valid_bytes((const uint8_t *)word.start, shown);
    return mesh_text_fail(text, "expected %s, not \"%.*s\"", what, (int)shown, word.start);
}

typedef struct {
    uint64_t digits; // meaningless if there are more than MAX_EXACT_DIGITS
    long count, power;
    char mark;
} Decimal;

static const char *scan_digits(const char *at, Decimal *decimal) {
    for (; mesh_is_digit(*at); at++, decimal->count++)
        decimal->digits = decimal->digits * 10 + (uint64_t)(*at - '0');
    return at;
}

// Returns where the number ends, or NULL if there is none.
static const char *scan_decimal(const char *at, Decimal *decimal) {
    at = scan_digits(at + (*at == '-' || *at == '+'), decimal);
    if (*at == '.' || (*at == ',' && mesh_is_digit(at[1]))) {
        decimal->mark = *at;
        const char *fraction = at + 1;
        at = scan_digits(fraction, decimal);
        decimal->power = fraction - at;
    }
    if (*at == 'e' || *at == 'E') {
        long sign = at[1] == '-' ? -1 : 1, exponent;
        at += at[1] == '-' || at[1] == '+' ? 2 : 1;
        if (!text_take_count(&at, 99999, &exponent))
            return NULL;
        decimal->power += sign * exponent;
    }
    // Windows prints infinity as 1.#INF, which is not 1 and a comment.
    bool ends =
        *at == '#' ? decimal->count && at[-1] != '.' : mesh_ends_word(*at) || mesh_continues(at);
    return decimal->count && ends ? at : NULL;
}

static double value_of(const Decimal *decimal, const char *start, size_t length) {
    double size;
    if (decimal->count <= MAX_EXACT_DIGITS &&
        decimal_value(decimal->digits, (int)decimal->power, &size))
        return *start == '-' ? -size : size;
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

bool mesh_text_number(MeshText *text, bool or_nan, double *number) {
    *number = 0;
    mesh_text_more(text);
    Decimal decimal = {0};
    const char *end = scan_decimal(text->at, &decimal);
    if (!end && or_nan && spells_nan(text->at)) {
        text->at += strcspn(text->at, " \t\n");
        return true;
    }
    if (!end)
        return mesh_text_expected(text, "a number");
    *number = value_of(&decimal, text->at, (size_t)(end - text->at));
    if (!isfinite(*number))
        return mesh_text_expected(text, "a finite number");
    if (decimal.mark && text->decimal_mark && decimal.mark != text->decimal_mark)
        return mesh_text_expected(text, decimal.mark == ','
                                            ? "a number with a decimal point, like those before"
                                            : "a number with a decimal comma, like those before");
    if (decimal.mark)
        text->decimal_mark = decimal.mark;
    text->at = end;
    return true;
}

bool mesh_text_vector(MeshText *text, bool or_nan, Vec3 *vector) {
    return mesh_text_number(text, or_nan, &vector->x) &&
           mesh_text_number(text, or_nan, &vector->y) && mesh_text_number(text, or_nan, &vector->z);
}

bool mesh_text_point(MeshText *text, Vec3 *point) {
    return mesh_text_vector(text, false, point) &&
           (vec3_greatest(vec3_abs(*point)) <= LARGEST_SIZE ||
            mesh_text_fail(text, "a coordinate is beyond %g", LARGEST_SIZE));
}
