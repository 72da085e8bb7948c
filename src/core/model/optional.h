// Optional values: how a scene represents a key that was omitted.
#pragma once

#include "core/math/vec3.h"

#include <stddef.h>

// `items` is NULL only if the key was omitted.
#define LIST(Type)                                                                                 \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count;                                                                              \
    }

// A flag whose default depends on other keys.
typedef enum { SWITCH_UNSET, SWITCH_OFF, SWITCH_ON } Switch;

// A key that takes either. It is zeroed if the key was omitted.
typedef struct {
    bool given;
    const char *name; // NULL for a number
    double number;
} NumberOrName;

static inline bool switch_is_on(Switch given, bool fallback) {
    return given == SWITCH_UNSET ? fallback : given == SWITCH_ON;
}

static inline double number_or(double given, double fallback) {
    return isnan(given) ? fallback : given;
}

static inline bool vec3_is_given(Vec3 v) { return !isnan(v.x); }

static inline Vec3 vec3_or(Vec3 given, Vec3 fallback) {
    return vec3_is_given(given) ? given : fallback;
}
