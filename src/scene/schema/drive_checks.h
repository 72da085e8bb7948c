// Cross-field validation of drives.
#pragma once

#include "core/model/scene.h"
#include "scene/fields/json_location.h"

// A FieldTable's `check`.
bool check_drive(const void *value, const JsonLocation *location, Error *error);

// For check_body: its `drive` and `surface_velocity` against its other keys.
bool check_body_drive(const BodyDesc *desc, const JsonLocation *location, Error *error);
