// What a body is made of, as a scene describes it. docs/materials.md explains each key.
#pragma once

#include "model/optional.h"

typedef enum {
    PATTERN_CHECKER,
    PATTERN_STRIPES,
    PATTERN_GRID,
    PATTERN_WOOD,
    PATTERN_SPECKLE,
    PATTERN_IMAGE,
} PatternKind;

typedef struct {
    PatternKind type;
    Vec3 color;
    double size, width;
    const char *file;
} Pattern;

// A file makes it an image, with no need for the type.
static inline PatternKind pattern_kind(const Pattern *pattern) {
    return pattern->file ? PATTERN_IMAGE : pattern->type;
}

typedef struct {
    const char *name;
    int preset; // its row in the table of presets, or -1
    double friction, restitution, density, rolling_resistance, spinning_resistance;
    Vec3 color;
    double specular, shininess, reflect, roughness, metallic, transmission, ior, emission;
    double variation, bevel;
    const Pattern *pattern;
} Material;
