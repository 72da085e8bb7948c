// Cross-field validation. Each is a FieldTable's `check`.
#pragma once

#include "core/model/scene.h"
#include "scene/fields/json_location.h"

bool check_timing(const void *value, const JsonLocation *location, Error *error);
bool check_bounds(const void *value, const JsonLocation *location, Error *error);
bool check_generator(const void *value, const JsonLocation *location, Error *error);
bool check_part(const void *value, const JsonLocation *location, Error *error);
bool check_body(const void *value, const JsonLocation *location, Error *error);
bool check_scene(const void *value, const JsonLocation *location, Error *error);

// For check_scene. A scene with a trajectory is not simulated, so it may hold only what is fixed.
bool check_trajectory_scene(const Scene *scene, const JsonLocation *location, Error *error);
