// The look of each material, as the kernels want it.
#pragma once

#include "core/base/cpu.h"
#include "core/model/scene.h"
#include "render/aligned_array.h"
#include "render/scene/texture.h"

enum { NO_PATTERN = -1 };

typedef struct {
    float specular, shininess, reflect, roughness, metallic, transmission, ior, emission;
    float bevel;         // m, or BEVEL_TO_SUIT
    int32_t pattern;     // in Finishes.patterns, or NO_PATTERN
    int32_t glass_table; // the first of its cells in Finishes.albedos
    float unused[5];
} Finish;

typedef struct {
    PatternKind kind;
    bool has_color; // else the second colour is a shade of the body's
    Float3 color;
    float line_width; // a share of the size
    size_t texture;   // in Finishes.textures
} FinishPattern;

// A microfacet surface loses the light that one facet sends into another. Tables of how much is
// left, by the root of the view's cosine and by roughness, let the kernels put it back.
enum { ALBEDO_STEPS = 32, ALBEDO_CELLS = ALBEDO_STEPS * ALBEDO_STEPS };

// Two values at each corner of a table's cell: (cosine, roughness) at (low, low), (high, low),
// (low, high) and (high, high). For a reflector they are the whole albedo and the part of it that
// Schlick's term weighs; for glass, the albedo from outside and from inside.
typedef struct {
    float first[4], second[4];
} AlbedoCell;

// Fills one table: for glass of that index, or for a reflector if it is 0.
typedef void AlbedoKernel(float ior, AlbedoCell *cells);

typedef struct {
    RECORDS(Finish) table;
    Indices of_entry; // for each item of the scene's `bodies`, its place in the table
    ARRAY(FinishPattern) patterns;
    ARRAY(Texture) textures;
    RECORDS(AlbedoCell) albedos; // the reflector's table comes first; only in path mode
    bool any_glow;
    bool any_gloss; // else every surface is matte
} Finishes;

void finishes_make(Finishes *finishes, const Scene *scene, const Assets *assets, Isa isa);
void finishes_free(Finishes *finishes);

static inline const Finish *finish_of_entry(const Finishes *finishes, uint32_t entry) {
    return &finishes->table.items[finishes->of_entry.items[entry]];
}
