// Shorthand for the rows of a field table. OWNER names the struct that a table reads into.
#pragma once

#include "core/model/input_limits.h"
#include "core/model/scene.h"
#include "scene/schema/schema.h"

// clang-format off
#define KEY(key_, kind_, member, flags_, help_) \
    .key = (key_), .kind = FIELD_##kind_, .offset = offsetof(OWNER, member), .flags = (flags_), \
    .help = (help_)
#define RANGE(low, high) .min = (low), .max = (high)
#define SIGNED_RANGE RANGE(-MAX_SIZE, MAX_SIZE)
#define SIZE_RANGE RANGE(MIN_SIZE, MAX_SIZE)
// A camera must suit any trajectory, and those of sizes from 1e-15 to 1e16 keep their own scale.
#define MIN_VIEW_SIZE 1e-17
#define MAX_VIEW_SIZE 1e17
#define VIEW_POINT_RANGE RANGE(-MAX_VIEW_SIZE, MAX_VIEW_SIZE)
#define VIEW_SIZE_RANGE RANGE(MIN_VIEW_SIZE, MAX_VIEW_SIZE)
#define ONLY(choice) .only = 1 << (choice)
#define ONLY_EITHER(one, other) .only = (1 << (one) | 1 << (other))
#define NAMES(...) .choices = (const char *const[]){__VA_ARGS__, NULL}
#define TABLE(fields, check, ...) \
    {fields, COUNT_OF(fields), &(const OWNER){__VA_ARGS__}, sizeof(OWNER), check}
#define LOOK 0
#define UNSET_VECTOR {NAN, NAN, NAN}
// clang-format on
