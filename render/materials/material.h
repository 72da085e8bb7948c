// Material parameters and albedo tables, as the kernels read them.
#pragma once

#include "core/base/cpu.h"
#include "core/model/assets.h"
#include "core/model/model.h"
#include "render/base/aligned_array.h"

enum { NO_PATTERN = -1 };

// A plane's pattern repeats after this many times its size, so that the plane's centre can be kept
// near the camera.
enum { PATTERN_PERIOD = 2, NOISE_PERIOD = 256, SOLID_PERIOD = 4096 };

// Any smoother, and Phong's highlight would fall between the samples.
#define MIN_PHONG_ROUGHNESS 0.17

// A RenderMaterial's `texturing`.
enum {
    HAS_FLAT_PATTERN = 1, // one of colour alone
    HAS_RELIEF = 2,       // a solid texture, bumps or maps
    IS_PREFILTERED = 4,   // a solid texture
};

// How a material is alpha blended; see render/scene/blending.h.
typedef enum {
    BLENDING_LIT,   // each layer gets shadows and bounced light, as an opaque surface does
    BLENDING_CROWD, // too many for that, as in a solvent
    BLENDING_FADED,
    BLENDED_SETS,
    BLENDING_NONE = BLENDED_SETS,
    BLENDING_HIDDEN, // it is not drawn
} Blending;

// Of all the faded bodies together.
#define FADED_OPACITY 0.3f

enum { OPTICAL_DEPTH_SCALE = 1 << 20 };

typedef struct {
    float specular, shininess, reflect, roughness, metallic, transmission, ior, emission;
    float bevel;     // m, or BEVEL_AUTO
    int32_t pattern; // in MaterialTable.patterns, or NO_PATTERN
    int32_t texturing;
    float opacity;
    Blending blending;
    int32_t optical_depth; // -log2(1 - opacity), times OPTICAL_DEPTH_SCALE
    int32_t has_own_alpha; // it is a model's blended layer, whose file gives the opacity
    float unused;
} RenderMaterial;

// All that varies over a material's surface.
typedef struct {
    PatternKind kind;
    bool has_color; // else the second colour is a shade of the body's
    Float3 color;
    float line_width; // a fraction of the pattern's size
    const Texture *texture;
    float bump, roughness_variation; // of the solid texture, or else of noise
    const Texture *height_map, *normal_map, *roughness_map;
    float map_bump;
    float detail_size;    // m; 0 for the default
    float plane_map_size; // that default on a plane, in the pattern's sizes
} RenderPattern;

static inline bool pattern_has_maps(const RenderPattern *pattern) {
    return pattern->height_map || pattern->normal_map || pattern->roughness_map;
}

// A single-scattering microfacet BSDF loses the light that bounces between facets. Tables of its
// directional albedo, by sqrt(cos(theta_o)) and roughness, let the kernels compensate.
enum { ALBEDO_RESOLUTION = 32, ALBEDO_CELLS = ALBEDO_RESOLUTION * ALBEDO_RESOLUTION };

// Two values at each corner of a table's cell: (cosine, roughness) at (low, low), (high, low),
// (low, high) and (high, high). For a reflector they are the total albedo and the part of it that
// Schlick's term weights; for glass, the albedo from outside and from inside.
typedef struct {
    float first[4], second[4];
} AlbedoCell;

// The reflector's table is followed by those of glass. Table k of these is for a relative index of
// 1 + 2 (k / IOR_STEPS)^2, or its inverse: the albedo changes fastest near 1.
enum { IOR_STEPS = 40 };

// Fills one table: for glass of that index, or for a reflector if it is 0.
typedef void AlbedoKernel(float ior, AlbedoCell *cells);

typedef struct {
    ALIGNED_ARRAY(RenderMaterial) table;
    Indices by_desc; // by BodyDesc: its index in the table
    ARRAY(RenderPattern) patterns;
    ALIGNED_ARRAY(AlbedoCell) albedos; // only in path mode, and only the tables that are needed
    // On the width of noise's filter. That is as wide every way as the footprint is long, so it
    // blurs more than the denoiser's samples would alias.
    float noise_filter_scale;
    int32_t faded;                     // in the table, if the model may fade
    float min_opacities[BLENDED_SETS]; // by Blending
    bool any_blended;
    bool any_blended_parts; // a body may then give a ray several hits
    bool any_emission, any_glass, any_relief;
    bool any_lamp;     // an emitter that is not part of a model, where it may be a mere dial
    bool any_specular; // else every surface is diffuse
} MaterialTable;

void material_table_build(MaterialTable *materials, const Scene *scene, const Model *model,
                          const Assets *assets, Isa isa);
void material_table_free(MaterialTable *materials);

static inline const RenderMaterial *material_table_at(const MaterialTable *materials,
                                                      uint32_t desc_index) {
    return &materials->table.items[materials->by_desc.items[desc_index]];
}
