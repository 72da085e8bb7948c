// A parser for the few Python literals that a header may hold. Nothing is evaluated.
#include "io/arrays/npy_header.h"

#include "core/base/text.h"

#include <inttypes.h>
#include <stdio.h>

// Far beyond any file, and small enough that sums of sizes cannot overflow.
#define MAX_BYTES ((uint64_t)1 << 50)

enum { MAX_DEPTH = 8 };

static bool accept(const char **at, const char *token) {
    *at += strspn(*at, " \t\r\n");
    bool found = strncmp(*at, token, strlen(token)) == 0;
    *at += found ? strlen(token) : 0;
    return found;
}

// Passes a comma, and says whether the list goes on.
static bool has_more(const char **at, const char *closing) {
    accept(at, ",");
    return !accept(at, closing);
}

typedef struct {
    const char *at;
    int length;
} Quoted;

// Escapes stay as they are written.
static bool read_string(const char **at, Quoted *string) {
    accept(at, "u"); // as Python 2 wrote
    if (!accept(at, "'") && !accept(at, "\""))
        return false;
    const char *end = *at;
    while (*end && *end != (*at)[-1])
        end += 1 + (*end == '\\' && end[1]);
    *string = (Quoted){*at, (int)(end - *at)};
    *at = end + (*end != 0);
    return *end;
}

static bool is_word(Quoted string, const char *word) {
    return (size_t)string.length == strlen(word) && memcmp(string.at, word, strlen(word)) == 0;
}

static bool read_shape(const char **at, NpyShape *shape) {
    if (!accept(at, "("))
        return false;
    for (shape->rank = 0; has_more(at, ")"); accept(at, "L")) {
        long length;
        if (shape->rank == NPY_MAX_AXES || !text_parse_count(at, INT64_MAX, &length))
            return false;
        shape->lengths[shape->rank++] = (uint64_t)length;
    }
    return true;
}

// A product that passes MAX_BYTES stays just above it. An empty axis is counted as 1 there, so that
// strides cannot overflow either.
static uint64_t total_bytes(uint64_t item_bytes, const NpyShape *shape) {
    uint64_t product = item_bytes ? item_bytes : 1;
    bool is_empty = !item_bytes;
    for (size_t axis = 0; axis < shape->rank; axis++) {
        uint64_t length = shape->lengths[axis];
        is_empty |= !length;
        if (length && (__builtin_mul_overflow(product, length, &product) || product > MAX_BYTES))
            return MAX_BYTES + 1;
    }
    return is_empty ? 0 : product;
}

// Such as <f8, |b1, >U12 or <M8[ns].
static bool read_type(Quoted string, NpyType *type) {
    const char *at = string.at, *end = at + string.length;
    bool is_big = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
    type->is_swapped = *at == (is_big ? '<' : '>');
    at += at < end && strchr("<>|=", *at);
    if (at == end)
        return false;
    type->kind = *at++;
    long size = 0;
    if (type->kind != NPY_OBJECT && !text_parse_count(&at, INT32_MAX / 4, &size))
        return false;
    type->size = (uint32_t)size * (type->kind == NPY_UNICODE ? 4 : 1);
    return at == end || strchr("OMm", type->kind);
}

static bool read_fields(const char **at, NpyHeader *header, const char *prefix, int depth);

static bool add_field(NpyHeader *header, const char *name, NpyType type, const NpyShape *shape) {
    bool is_padding = name && !*name;
    if (!is_padding)
        ARRAY_PUSH(header->fields, (NpyField){name ? text_format("%s", name) : NULL, type, *shape,
                                              header->item_bytes});
    header->is_pickled |= type.kind == NPY_OBJECT;
    header->item_bytes += total_bytes(type.size, shape);
    return header->fields.count <= NPY_MAX_FIELDS && header->item_bytes <= MAX_BYTES;
}

// (NAME, TYPE) or (NAME, TYPE, SHAPE). The fields of a field `a` are named a.x, a.y...
static bool read_field(const char **at, NpyHeader *header, const char *prefix, int depth) {
    Quoted own, string;
    if (!accept(at, "(") || !read_string(at, &own) || !accept(at, ","))
        return false;
    char *name = text_format("%.200s%s%.*s", prefix, *prefix && own.length ? "." : "",
                             own.length < 1000 ? own.length : 1000, own.at);
    NpyType type;
    NpyShape shape = {0};
    bool ok =
        accept(at, "[")
            ? depth < MAX_DEPTH && read_fields(at, header, name, depth + 1) && !has_more(at, ")")
            : read_string(at, &string) && read_type(string, &type) &&
                  (!has_more(at, ")") || (read_shape(at, &shape) && !has_more(at, ")"))) &&
                  add_field(header, own.length ? name : "", type, &shape);
    free(name);
    return ok;
}

static bool read_fields(const char **at, NpyHeader *header, const char *prefix, int depth) {
    while (has_more(at, "]"))
        if (!read_field(at, header, prefix, depth))
            return false;
    return true;
}

static bool read_description(const char **at, NpyHeader *header) {
    Quoted string;
    NpyType type;
    return accept(at, "[") ? read_fields(at, header, "", 0)
                           : read_string(at, &string) && read_type(string, &type) &&
                                 add_field(header, NULL, type, &(NpyShape){0});
}

static bool read_dictionary(const char **at, NpyHeader *header) {
    static const char *const keys[] = {"descr", "shape", "fortran_order"};
    unsigned seen = 0;
    if (!accept(at, "{"))
        return false;
    while (has_more(at, "}")) {
        Quoted string;
        if (!read_string(at, &string) || !accept(at, ":"))
            return false;
        size_t key = 0;
        while (key < COUNT_OF(keys) && !is_word(string, keys[key]))
            key++;
        if (key == COUNT_OF(keys) || seen >> key & 1)
            return false;
        seen |= 1U << key;
        if (key == 2)
            header->is_fortran = accept(at, "True");
        if (!(key == 0   ? read_description(at, header)
              : key == 1 ? read_shape(at, &header->shape)
                         : header->is_fortran || accept(at, "False")))
            return false;
    }
    return seen == 7 && header->fields.count && !(*at)[strspn(*at, " \t\r\n")];
}

bool npy_header_parse(NpyHeader *header, const char *text, Error *error) {
    *header = (NpyHeader){0};
    const char *at = text;
    if (!read_dictionary(&at, header))
        return FAIL(error,
                    "an array's header is damaged at its byte %td, or passes the limit of %d axes "
                    "or %d fields",
                    at - text, NPY_MAX_AXES, NPY_MAX_FIELDS);
    for (size_t i = 0; i < header->fields.count; i++)
        if (header->shape.rank + header->fields.items[i].shape.rank > NPY_MAX_AXES)
            return FAIL(error, "an array has more than the limit of %d axes", NPY_MAX_AXES);
    header->bytes = total_bytes(header->item_bytes, &header->shape);
    return header->bytes <= MAX_BYTES ||
           FAIL(error, "an array's header gives it the shape %s, which is too large for any file",
                npy_shape_text(&header->shape).text);
}

void npy_header_free(NpyHeader *header) {
    for (size_t i = 0; i < header->fields.count; i++)
        free(header->fields.items[i].name);
    free(header->fields.items);
    *header = (NpyHeader){0};
}

bool npy_type_check(NpyType type, Error *error) {
    uint32_t size = type.size;
    bool is_machine_size = size == 1 || size == 2 || size == 4 || size == 8;
    switch (type.kind) {
    case NPY_BOOL:
        return size == 1 || FAIL(error, "no boolean has %u bytes", size);
    case NPY_SIGNED:
    case NPY_UNSIGNED:
        return is_machine_size || FAIL(error, "no integer has %u bytes", size);
    case NPY_FLOAT:
        return (is_machine_size && size > 1) || size == sizeof(long double) ||
               FAIL(error, "this machine has no floats of %u bytes; save .astype(float)", size);
    case NPY_BYTES:
    case NPY_UNICODE:
        return size / (type.kind == NPY_UNICODE ? 4 : 1) <= NPY_MAX_STRING_LENGTH ||
               FAIL(error, "its strings pass the limit of %d characters", NPY_MAX_STRING_LENGTH);
    case NPY_OBJECT:
        return FAIL(error, "it holds pickled Python objects, which topple never loads. Save a dict "
                           "with numpy.savez(FILE, **arrays), text with .astype(str), and frames "
                           "of different sizes with one numpy.save each");
    case 'c':
        return FAIL(error, "it holds complex numbers; save .real and .imag as arrays of their own");
    case 'M':
    case 'm':
        return FAIL(error, "it holds dates or durations; save seconds, as with "
                           "(t - t[0]) / numpy.timedelta64(1, 's')");
    default:
        return FAIL(error, "it holds neither numbers nor strings; save .astype(float)");
    }
}

NpyShapeText npy_shape_text(const NpyShape *shape) {
    NpyShapeText text = {"("};
    size_t length = 1;
    for (size_t axis = 0; axis < shape->rank; axis++)
        length += (size_t)snprintf(text.text + length, sizeof text.text - length, "%s%" PRIu64,
                                   axis ? ", " : "", shape->lengths[axis]);
    snprintf(text.text + length, sizeof text.text - length, "%s)", shape->rank == 1 ? "," : "");
    return text;
}
