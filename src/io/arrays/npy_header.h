// The header of NumPy's .npy format: a Python literal that gives a type, an order and a shape.
#pragma once

#include "core/base/error.h"
#include "core/base/memory.h"

#define NPY_MAGIC "\x93NUMPY"

enum {
    NPY_MAGIC_BYTES = 6,
    NPY_MAX_AXES = 8,
    NPY_MAX_FIELDS = 1000,
    NPY_MAX_HEADER_BYTES = 1 << 20,
    NPY_MAX_STRING_LENGTH = 1 << 16,
};

// Each is NumPy's own letter for it. Others, such as complex numbers, can only be skipped.
typedef enum {
    NPY_BOOL = 'b',
    NPY_SIGNED = 'i',
    NPY_UNSIGNED = 'u',
    NPY_FLOAT = 'f',
    NPY_BYTES = 'S',
    NPY_UNICODE = 'U',
    NPY_OBJECT = 'O',
} NpyKind;

typedef struct {
    char kind;
    bool is_swapped; // its byte order is not this machine's
    uint32_t size;   // in bytes
} NpyType;

typedef struct {
    size_t rank;
    uint64_t lengths[NPY_MAX_AXES];
} NpyShape;

// An array that is not structured has one field, with no name.
typedef struct {
    char *name;
    NpyType type;
    NpyShape shape;  // of each item
    uint64_t offset; // in an item, bytes
} NpyField;

typedef struct {
    ARRAY(NpyField) fields;
    NpyShape shape;
    bool is_fortran;
    bool is_pickled;            // its data is a pickle, of unknown size
    uint64_t item_bytes, bytes; // of an item with all its fields, and of the data
} NpyHeader;

// `text` ends with a NUL. Errors name no file. Free the header even on failure.
bool npy_header_parse(NpyHeader *header, const char *text, Error *error);
void npy_header_free(NpyHeader *header);

static inline bool npy_is_string(NpyType type) {
    return type.kind == NPY_BYTES || type.kind == NPY_UNICODE;
}

// Fails, and says what to save instead, unless it is a plain number or a string.
bool npy_type_check(NpyType type, Error *error);

typedef struct {
    char text[NPY_MAX_AXES * 22 + 4];
} NpyShapeText;

// As Python prints it.
NpyShapeText npy_shape_text(const NpyShape *shape);
