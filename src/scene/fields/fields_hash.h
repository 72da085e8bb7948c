// Hashes of what the field table has read. They follow the values and not their spelling, and take
// a file's content in place of its name.
#pragma once

#include "core/model/assets.h"
#include "scene/fields/fields.h"

typedef struct {
    const Assets *assets;
    bool only_physics;
    bool lacks_physics_file; // set if a PHYSICS field names a file that the assets do not have
    // Most bodies share their material with the one before.
    const void *last_reference;
    Hash last_reference_hash;
} FieldHashContext;

// Of one field of the struct, and all that is below it.
Hash field_hash(FieldHashContext *context, const Field *field, const void *owner);
