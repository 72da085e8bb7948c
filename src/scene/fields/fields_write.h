// Serialises a struct to JSON, by its field table.
#pragma once

#include "core/model/assets.h"
#include "scene/fields/fields.h"

typedef struct {
    const Assets *assets; // a file is given by its content's hash, never by its path
    bool with_defaults;   // otherwise a key that has its default is omitted
    long values_left;     // counts down; once it is negative, lists are cut short
} FieldWriter;

// The field's value in `owner`. NULL if it is omitted, or was unset and has no fixed default.
cJSON *field_to_json(FieldWriter *writer, const Field *field, const void *owner,
                     const void *defaults);
