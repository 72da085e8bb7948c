// Physical and visual material parameters, as a scene describes them.
#pragma once

#include "core/model/optional.h"

typedef enum {
    PATTERN_CHECKER,
    PATTERN_STRIPES,
    PATTERN_GRID,
    PATTERN_SPECKLE,
    PATTERN_WOOD,
    PATTERN_BRICK,
    PATTERN_STONE,
    PATTERN_CONCRETE,
    PATTERN_MARBLE,
    PATTERN_GRASS,
    PATTERN_IMAGE,
    PATTERN_NONE, // removes a preset's
} PatternKind;

// A solid texture has relief and varying roughness, as well as colour.
static inline bool pattern_is_solid(PatternKind kind) {
    return kind >= PATTERN_WOOD && kind <= PATTERN_GRASS;
}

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

// What it breaks into.
typedef enum { CLEAVAGE_CHUNKS, CLEAVAGE_SHARDS, CLEAVAGE_SPLINTERS } Cleavage;

typedef struct {
    const char *name;
    int preset; // which one gave its defaults; only the reader uses it
    Cleavage cleavage;
    double friction, restitution, density, rolling_resistance, spinning_resistance;
    double strength, young; // for fracture: the tensile strength and Young's modulus, Pa
    Vec3 color;
    double specular, shininess, reflect, roughness, metallic, transmission, ior, emission;
    double opacity, variation, bevel;
    double bump, roughness_variation, detail_size;
    const Pattern *pattern;
    const char *height_map, *normal_map, *roughness_map;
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

static inline PatternKind material_pattern_kind(const Material *material) {
    return material_pattern(material) ? pattern_kind(material->pattern) : PATTERN_NONE;
}

static inline bool material_has_maps(const Material *material) {
    return material->height_map || material->normal_map || material->roughness_map;
}

// Whether it has relief or varying roughness that is no part of its pattern.
static inline bool material_has_detail(const Material *material) {
    return material_has_maps(material) ||
           (!pattern_is_solid(material_pattern_kind(material)) &&
            (material->bump > 0 || material->roughness_variation > 0));
}

// Whether it looks different from place to place.
static inline bool material_is_textured(const Material *material) {
    return material_pattern(material) || material_has_detail(material);
}
