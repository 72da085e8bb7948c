// A material from a model's file, in the terms of glTF's metallic-roughness model.
#pragma once

#include "core/geom/mesh.h"

#include <stdbool.h>

typedef enum { WRAP_REPEAT, WRAP_CLAMP, WRAP_MIRROR } TextureWrap;

// Each map multiplies the material's factor of the same name.
typedef enum {
    MAP_BASE_COLOR, // sRGB
    MAP_ALPHA,      // one channel; in glTF, the base colour's fourth
    MAP_ROUGHNESS,  // one channel
    MAP_METALLIC,   // one channel
    MAP_EMISSION,   // sRGB
    MAP_NORMAL,     // in tangent space: red is along u, and green towards the image's top
    MAP_HEIGHT,     // one channel: a bump map
    MAP_COUNT,
} MapKind;

typedef struct {
    const char *image; // an Asset's name; NULL if there is no such map
    int channel;       // 0 to 3 for RGBA, if the map takes one; it is linear
    int uv_set;
    float transform[2][3]; // from (u, v, 1) to the image's coordinates
    TextureWrap wrap_u, wrap_v;
    bool is_nearest; // magnified texels are squares
} TextureMap;

typedef enum { ALPHA_OPAQUE, ALPHA_MASK, ALPHA_BLEND } AlphaMode;

typedef struct {
    const char *name;
    Vec3 base_color, emission; // linear
    double metallic, roughness, transmission, ior;
    double specular; // as Material's: 0.5 is like plastic
    double alpha, alpha_cutoff;
    AlphaMode alpha_mode;
    double normal_scale; // on the slopes of MAP_NORMAL or MAP_HEIGHT
    TextureMap maps[MAP_COUNT];
} MeshMaterial;

// How much of a model's file is needed.
typedef enum {
    MESH_POINTS,    // for a hull: it need have no faces
    MESH_SURFACE,   // triangles, normals and the first set of UVs
    MESH_WITH_LOOK, // and its materials and vertex colours
} MeshUse;

// What a model's file holds. A zeroed one is empty.
typedef struct {
    Mesh mesh;
    ARRAY(MeshMaterial) materials; // none if it has no look of its own
    Arena names;                   // of the materials and their images
} MeshFile;

static inline void mesh_file_free(MeshFile *file) {
    mesh_free(&file->mesh);
    arena_free(&file->names);
    free(file->materials.items);
    *file = (MeshFile){0};
}
