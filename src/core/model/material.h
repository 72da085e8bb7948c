// Physical and visual material parameters, as a scene describes them.
#pragma once

#include "core/model/optional.h"

typedef enum {
    PATTERN_CHECKER,
    PATTERN_STRIPES,
    PATTERN_GRID,
    PATTERN_WOOD,
    PATTERN_SPECKLE,
    PATTERN_IMAGE,
    PATTERN_NONE, // removes a preset's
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
    int preset; // which one gave its defaults; only the reader uses it
    double friction, restitution, density, rolling_resistance, spinning_resistance;
    Vec3 color;
    double specular, shininess, reflect, roughness, metallic, transmission, ior, emission;
    double variation, bevel;
    const Pattern *pattern;
} Material;

// After loading, `material` is always set, whether it was named, written out or left out.
typedef struct {
    const char *name;
    const Material *material;
} MaterialChoice;

// In place of a width, for presets: a box's edges are bevelled by a fraction of its thickness.
#define BEVEL_AUTO (-1)

// NULL if it has none.
static inline const Pattern *material_pattern(const Material *material) {
    return material->pattern && material->pattern->type != PATTERN_NONE ? material->pattern : NULL;
}
