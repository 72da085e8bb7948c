// Field tables: reflection data that maps JSON keys to struct members. Reading, writing, hashing,
// comparing and documenting all work from it. The scene's own tables are in scene/schema.
#pragma once

#include "core/base/text.h"
#include "core/model/input_limits.h"
#include "scene/fields/json_location.h"

typedef enum {
    FIELD_NUMBER,           // double
    FIELD_INTEGER,          // int
    FIELD_BOOL,             // bool
    FIELD_SWITCH,           // Switch
    FIELD_NAME,             // const char *
    FIELD_PATH,             // const char *
    FIELD_NUMBER_OR_NAME,   // NumberOrName
    FIELD_CHOICE,           // an enum, by its name in `choices`
    FIELD_VECTOR,           // Vec3
    FIELD_TRIPLE,           // Vec3; one number stands for all three
    FIELD_COLOR,            // Vec3
    FIELD_RATE,             // Rate
    FIELD_SECTION,          // a struct, which takes its table's defaults if it is left out
    FIELD_OPTIONAL,         // a pointer to a struct
    FIELD_REFERENCE,        // a name and a pointer to a struct, of which the JSON gives one
    FIELD_LIST,             // LIST of structs
    FIELD_MAP,              // LIST of structs that begin with their name, sorted by it
    FIELD_COLORS,           // LIST of Vec3
    FIELD_VECTORS,          // LIST of Vec3
    FIELD_NUMBERS_OR_NAMES, // LIST of NumberOrName
    FIELD_JSON,             // const cJSON *, into the tree that was read; not for scenes
} FieldKind;

enum {
    PHYSICS = 1 << 0,   // changing it changes the motion
    REQUIRED = 1 << 1,  // it has no default
    NONZERO = 1 << 2,   // a vector that gives a direction
    INTEGRAL = 1 << 3,  // its numbers are integers
    SELECTOR = 1 << 4,  // a table's first field: a tag that selects which others apply
    LONG_TEXT = 1 << 5, // a name that may be as long as a path, such as an expression
    SHORTHAND = 1 << 6, // a list's or a map's item may be text, which is the value of its first key
    LISTABLE = 1 << 7,  // a number or name may be a list of them, which is joined with commas
    SINGULAR = 1 << 8,  // a list of one item may be given as that item
    MULTILINE = 1 << 9, // text that may have line breaks
};

typedef struct FieldTable FieldTable;

typedef struct {
    const char *key;
    size_t offset;
    FieldKind kind;
    unsigned flags;
    const char *help; // what it is, with its unit
    double min, max;  // inclusive
    unsigned only;    // bit k set: it applies when the selector is k; 0: always
    const char *const *choices;
    const FieldTable *table;
} Field;

struct FieldTable {
    const Field *fields;
    size_t field_count; // at most 64
    const void *defaults;
    size_t size;
    // Optional: cross-field validation.
    bool (*check)(const void *value, const JsonLocation *location, Error *error);
    // Optional: other defaults that the object asks for by its first key, or NULL.
    const void *(*defaults_for)(const JsonLocation *location);
};

// For a name or a path.
static inline size_t field_max_bytes(const Field *field) {
    return field->kind == FIELD_PATH || (field->flags & LONG_TEXT) ? MAX_PATH_BYTES
                                                                   : MAX_NAME_BYTES;
}

// By this key a whole file may name its JSON Schema. It is for editors, and is dropped unread.
#define SCHEMA_KEY "$schema"

// Reads the object at `location` into `value`. What that points to is allocated in the arena.
bool fields_read(const FieldTable *table, const JsonLocation *location, void *value, Arena *arena,
                 Error *error);

// If a PHYSICS field differs, fails with its key path as the message. A reference is compared by
// the struct that it points to.
bool fields_same_physics(const FieldTable *table, const void *a, const void *b, Error *error);

// The paths of keys that differ. Each list stops growing at MAX_CHANGES.
enum { MAX_CHANGES = 50 };

typedef struct {
    TextList physics, look;
} ChangedKeys;

// Adds the keys at or below this field of two structs, which lie at `path`; that may be "". Where
// two references have one name, their keys are given under `MAP.NAME`.
void field_list_changes(const Field *field, const void *a, const void *b, const char *path,
                        const char *map, ChangedKeys *changes);

// The memory layout of the lists and of FIELD_REFERENCE.
typedef struct {
    void *items;
    size_t count;
} FieldList;

typedef struct {
    const char *name;
    void *value;
} FieldReference;

// The item of a FIELD_MAP with this name, or NULL.
const void *field_map_find(FieldList map, size_t item_size, const char *name);

// Members are read by memcpy, since their own types differ from these.
static inline const void *field_pointer_at(const void *address) {
    const void *pointer;
    memcpy((void *)&pointer, address, sizeof pointer);
    return pointer;
}

static inline FieldList field_list_at(const void *address) {
    FieldList list;
    memcpy(&list, address, sizeof list);
    return list;
}

static inline FieldReference field_reference_at(const void *address) {
    FieldReference reference;
    memcpy(&reference, address, sizeof reference);
    return reference;
}
