// The layers of the models that a run draws in their own materials; see mesh_materials.h.
#pragma once

#include "core/model/scene.h"
#include "render/materials/mesh_materials.h"

enum { MAX_OTHER_LAYERS = LAYER_RECOLORED - 1 };

typedef struct {
    const struct ShapeData *shape_data;
    MeshMaterials *first, *others[MAX_OTHER_LAYERS]; // the others may be NULL
} ModelLayers;

typedef struct {
    const MeshMaterials *layer;
} DescLayer;

// Start with the first three members set.
typedef struct {
    const Assets *assets;
    Isa isa;
    bool is_recolored;
    ARRAY(ModelLayers) models;
    ARRAY(DescLayer) by_desc; // of the extended scene; it may stop short
    Arena emissions;
    bool any_bumps;
} LayerTable;

// Those of a BodyDesc from the run's own scene. All zero if it has no materials from a file.
ModelLayers layer_table_find(LayerTable *table, const BodyDesc *desc);

// Makes that BodyDesc of the extended scene draw the layer.
void layer_table_assign(LayerTable *table, BodyDesc *descs, size_t index,
                        const MeshMaterials *layer);

// NULL if its look is the scene's.
static inline const MeshMaterials *layer_table_at(const LayerTable *table, uint32_t desc_index) {
    return desc_index < table->by_desc.count ? table->by_desc.items[desc_index].layer : NULL;
}

// By triangle of the layer's mesh, or of a skin made from that; NULL if there is no layer or it
// does not glow. They last as long as the table.
const Float3 *layer_table_emissions(LayerTable *table, const MeshMaterials *layer,
                                    const Mesh *mesh);

void layer_table_free(LayerTable *table);
