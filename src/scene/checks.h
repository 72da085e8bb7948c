// The scene's rules that involve more than one key. Each is a Table's `check`.
#pragma once

#include "scene/source_location.h"

bool check_timing(const void *value, const Place *place, Error *error);
bool check_bounds(const void *value, const Place *place, Error *error);
bool check_generator(const void *value, const Place *place, Error *error);
bool check_part(const void *value, const Place *place, Error *error);
bool check_entry(const void *value, const Place *place, Error *error);
bool check_scene(const void *value, const Place *place, Error *error);
