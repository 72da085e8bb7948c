// Arrays in NumPy's .npy format. A large one stays in a file, and is read a few slices of its first
// axis at a time.
#pragma once

#include "io/archive/byte_reader.h"
#include "io/arrays/npy_header.h"

// An array, or one field of a structured one.
typedef struct {
    char *name; // a field's; otherwise NULL, or what the caller sets
    NpyType type;
    NpyShape shape;
    uint64_t strides[NPY_MAX_AXES]; // in bytes, of what npy_array_load gives
    uint64_t offset;
    struct NpyData *data; // shared by the fields
} NpyArray;

typedef ARRAY(NpyArray) NpyArrays;

typedef enum { NPY_READ, NPY_ENDED, NPY_CUT, NPY_FAILED } NpyOutcome;

static inline bool npy_has_signature(const Bytes *start) {
    return start->count >= NPY_MAGIC_BYTES && memcmp(start->items, NPY_MAGIC, NPY_MAGIC_BYTES) == 0;
}

// Appends the reader's next array, or each of its fields. It is held in memory if that spares a
// copy and it fits in `spare_bytes`, which is lessened. The error is set for a cut array too, and
// names the file. A pickle is left unread, so nothing can be read after it.
NpyOutcome npy_array_read(ByteReader *reader, uint64_t *spare_bytes, NpyArrays *arrays,
                          Error *error);
// Another view of it, with no name, which must be freed too.
NpyArray npy_array_share(const NpyArray *array);
void npy_array_free(NpyArray *array);

// These give the first element of a slice of the first axis, or of the whole array. It lasts until
// the next call for another slice, of this array or of a field that shares its data.
bool npy_array_load_slice(const NpyArray *array, uint64_t index, const uint8_t **at, Error *error);
bool npy_array_load(const NpyArray *array, const uint8_t **at, Error *error);

// What a thread last read with npy_array_load_run. A zeroed one is empty; free `bytes.items`.
typedef struct {
    const struct NpyData *data;
    uint64_t start;
    Bytes bytes;
} NpyBuffer;

// Some elements of a slice, which are `stride` bytes apart.
typedef struct {
    uint64_t slice, offset, stride;
    size_t count; // at least 1
} NpyRun;

// This one changes only the buffer, so threads may call it at once.
bool npy_array_load_run(const NpyArray *array, NpyRun run, NpyBuffer *buffer, const uint8_t **at,
                        Error *error);

// Converts numbers that are `stride` bytes apart to doubles that are `step` doubles apart.
void npy_read_numbers(NpyType type, const uint8_t *at, uint64_t stride, size_t count, double *to,
                      size_t step);

static inline double npy_number(NpyType type, const uint8_t *at) {
    double number;
    npy_read_numbers(type, at, 0, 1, &number, 1);
    return number;
}

// Replaces `text` with a string in UTF-8, or with all of a number's digits, and a NUL that is not
// counted. Bytes are not validated.
void npy_read_text(NpyType type, const uint8_t *at, Bytes *text);
