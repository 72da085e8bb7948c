// What the generator's table needs for a house.
#pragma once

#include "core/model/scene.h"
#include "scene/fields/fields.h"

extern const FieldTable HOUSE_OPENING_TABLE;

// Indexed by HouseSide, and NULL-terminated.
extern const char *const HOUSE_SIDE_NAMES[];

// Indexed by HouseMaterial.
extern const char *const HOUSE_MATERIAL_KEYS[HOUSE_MATERIALS];

// For check_body.
bool check_house(const BodyDesc *desc, const JsonLocation *location, Error *error);
