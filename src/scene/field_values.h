// Reading the fields that hold one value rather than an object.
#pragma once

#include "scene/fields.h"

bool field_read_value(const Field *field, const Place *place, void *value, Arena *arena,
                      Error *error);

// Fails with what the field expects and what was found in its place.
bool field_fail_expected(const Field *field, const Place *place, const char *expected,
                         Error *error);
