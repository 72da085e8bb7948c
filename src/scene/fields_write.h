// A struct as JSON again, by its field table.
#pragma once

#include "core/model/assets.h"
#include "scene/fields.h"

typedef struct {
    const Assets *assets; // a file is given by its content's hash, never by its path
    bool with_defaults;   // otherwise a key that has its default is left out
    size_t most_bytes;    // a list stops early once the text is this long
} FieldWriting;

// Appends `"key": value`, after a comma unless it opens its object. A key that was left out and has
// no fixed default appends nothing.
void field_write(const FieldWriting *writing, const Field *field, const void *owner,
                 const void *defaults, Bytes *text);
