#include "io/json/json_build.h"

#include "core/base/decimal_value.h"
#include "core/base/memory.h"

#include <stdbool.h>

typedef struct {
    const char *at;
    void *(*allocate)(size_t size);
} Builder;

// Commas and colons have been checked, so they are only gaps.
static char next_token(Builder *builder) {
    const char *at = builder->at;
    while (*at <= ' ' || *at == ',' || *at == ':')
        at++;
    builder->at = at;
    return *at;
}

static char *copy_text(const Builder *builder, const char *text, size_t length) {
    return memcpy(builder->allocate(length + 1), text, length);
}

static char *take_string(Builder *builder) {
    const char *start = builder->at, *end = start + 1;
    bool has_escapes = false;
    for (; *end != '"'; end += 1 + (*end == '\\'))
        has_escapes |= *end == '\\';
    builder->at = end + 1;
    if (!has_escapes)
        return copy_text(builder, start + 1, (size_t)(end - start - 1));
    cJSON *decoded = memory_require(cJSON_ParseWithLength(start, (size_t)(builder->at - start)));
    char *text = copy_text(builder, decoded->valuestring, strlen(decoded->valuestring));
    cJSON_Delete(decoded);
    return text;
}

static const char *take_digits(const char *at, uint64_t *digits, int *significant) {
    for (; *at >= '0' && *at <= '9'; at++) {
        *significant += *significant || *at != '0';
        *digits = *digits * 10 + (uint64_t)(*at - '0');
    }
    return at;
}

static double take_number(Builder *builder) {
    enum { MAX_EXPONENT_DIGITS = 3 };
    const char *start = builder->at;
    uint64_t digits = 0, exponent = 0;
    int significant = 0, exponent_digits = 0, power = 0;
    const char *at = take_digits(start + (*start == '-'), &digits, &significant);
    if (*at == '.') {
        const char *fraction = at + 1;
        at = take_digits(fraction, &digits, &significant);
        power = (int)(fraction - at);
    }
    bool shrinks = false;
    if (*at == 'e' || *at == 'E') {
        shrinks = at[1] == '-';
        at = take_digits(at + 1 + (shrinks || at[1] == '+'), &exponent, &exponent_digits);
    }
    builder->at = at;
    double size;
    if (significant > MAX_EXACT_DIGITS || exponent_digits > MAX_EXPONENT_DIGITS ||
        !decimal_value(digits, power + (shrinks ? -(int)exponent : (int)exponent), &size))
        return strtod(start, NULL);
    return *start == '-' ? -size : size;
}

static cJSON *take_value(Builder *builder);

// cJSON keeps a list's last item as the one before its first.
static void take_items(Builder *builder, cJSON *parent, char closer) {
    builder->at++;
    for (cJSON *last = NULL; next_token(builder) != closer;) {
        char *key = closer == '}' ? take_string(builder) : NULL;
        cJSON *item = take_value(builder);
        item->string = key;
        item->prev = last;
        *(last ? &last->next : &parent->child) = item;
        parent->child->prev = last = item;
    }
    builder->at++;
}

static cJSON *take_value(Builder *builder) {
    cJSON *node = builder->allocate(sizeof *node);
    char first = next_token(builder);
    if (first == '{' || first == '[') {
        node->type = first == '{' ? cJSON_Object : cJSON_Array;
        take_items(builder, node, first == '{' ? '}' : ']');
    } else if (first == '"') {
        node->type = cJSON_String;
        node->valuestring = take_string(builder);
    } else if (first == 't' || first == 'f' || first == 'n') {
        node->type = first == 't' ? cJSON_True : first == 'f' ? cJSON_False : cJSON_NULL;
        builder->at += first == 'f' ? strlen("false") : strlen("true");
    } else {
        node->type = cJSON_Number;
        node->valuedouble = take_number(builder);
    }
    return node;
}

cJSON *json_build(const char *text, void *(*allocate)(size_t size)) {
    return take_value(&(Builder){text, allocate});
}
