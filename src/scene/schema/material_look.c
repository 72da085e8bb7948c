#include "scene/schema/material_look.h"

#include "scene/fields/fields_hash.h"
#include "scene/schema/schema.h"

bool material_sets_look(const Material *material) {
    static const Assets no_files;
    FieldHashContext hashing = {&no_files};
    for (size_t i = 0; i < MATERIAL_TABLE.field_count; i++) {
        const Field *field = &MATERIAL_TABLE.fields[i];
        if (!(field->flags & PHYSICS) &&
            !hash_equal(field_hash(&hashing, field, material),
                        field_hash(&hashing, field, MATERIAL_TABLE.defaults)))
            return true;
    }
    return false;
}
