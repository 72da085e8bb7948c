// The rules about joints and the sling that involve several keys. Each is a Table's `check`.
#pragma once

#include "scene/source_location.h"

bool check_joint(const void *value, const Place *place, Error *error);
bool check_sling(const void *value, const Place *place, Error *error);
