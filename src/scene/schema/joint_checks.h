// Cross-field validation of joints and the sling. Each is a FieldTable's `check`.
#pragma once

#include "scene/fields/json_location.h"

bool check_joint(const void *value, const JsonLocation *location, Error *error);
bool check_sling(const void *value, const JsonLocation *location, Error *error);
