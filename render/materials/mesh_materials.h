// A model's own materials, as the kernels read them. Opaque, glass and blended instances are traced
// apart, so a model is drawn as an instance, or layer, for each kind that it has. Each has holes
// where the others lie.
#pragma once

#include "core/base/cpu.h"
#include "core/geom/bvh.h"
#include "core/geom/trimesh.h"
#include "core/model/assets.h"
#include "core/model/material.h"

typedef enum {
    LAYER_OPAQUE,
    LAYER_GLASS,
    LAYER_BLENDED,
    LAYER_RECOLORED, // all of it, under render.color_by, which keeps only its cut-outs
} MeshLayer;

typedef enum { COVERS_NOTHING, COVERS_ALL, COVERS_BY_ALPHA } Coverage;

// One of the file's materials, in one layer.
typedef struct {
    const MeshMaterial *source;
    const Texture *textures[MAP_COUNT]; // NULL where there is none
    int alpha_channel;
    Coverage coverage;
    float min_alpha, max_alpha; // it lies from the first up to, but not including, the second
    bool is_blended;            // what its alpha leaves goes straight through
    bool emits;
} LayerMaterial;

typedef struct MeshMaterials {
    MeshLayer layer;
    const TriMesh *surface;
    ARRAY(LayerMaterial) items; // by Mesh.materials
    Material summary;           // for what is decided for a whole instance; its emission is 0 or 1
    Float3 cap_color;           // where it is cut open
    size_t triangles;           // that it covers, if only in part
    bool has_holes, has_bumps;
    bool closed;
    Bvh bvh; // of those triangles; empty if the whole mesh's will do
} MeshMaterials;

// It borrows its arguments.
MeshMaterials *mesh_materials_new(const MeshMaterial *sources, size_t count, const TriMesh *surface,
                                  const Assets *assets, MeshLayer layer);
void mesh_materials_destroy(MeshMaterials *materials);

static inline const LayerMaterial *triangle_material(const MeshMaterials *materials,
                                                     const Mesh *mesh, size_t triangle) {
    return &materials->items.items[mesh->materials.count ? mesh->materials.items[triangle] : 0];
}

// The map that holds its normal map, or MAP_COUNT.
static inline MapKind normal_map_of(const LayerMaterial *material) {
    const Texture *bump = material->textures[MAP_HEIGHT];
    return material->textures[MAP_NORMAL]          ? MAP_NORMAL
           : bump && bump->format == TEXELS_NORMAL ? MAP_HEIGHT
                                                   : MAP_COUNT;
}

// A missing second set is taken to be the first.
static inline int map_uv_set(const TextureMap *map, const Mesh *mesh) {
    return map->uv_set == 1 && mesh->uvs[1].count;
}

// Sets each triangle's mean emitted radiance.
typedef void TriangleEmissionKernel(const MeshMaterials *materials, const Mesh *mesh,
                                    Float3 *emissions);
DECLARE_KERNEL(TriangleEmissionKernel, average_triangle_emission);
