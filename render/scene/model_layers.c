#include "render/scene/model_layers.h"

#include "core/geom/shape_data.h"

static MeshMaterials *layer_new(const LayerTable *table, const BodyDesc *desc, MeshLayer layer) {
    return mesh_materials_new(desc->mesh_materials.items, desc->mesh_materials.count,
                              &desc->shape_data->surface, table->assets, layer);
}

static ModelLayers layers_new(const LayerTable *table, const BodyDesc *desc) {
    if (table->is_recolored)
        return (ModelLayers){desc->shape_data, layer_new(table, desc, LAYER_RECOLORED)};
    ModelLayers layers = {desc->shape_data};
    size_t others = 0;
    for (MeshLayer layer = LAYER_RECOLORED; layer-- > 0;) {
        MeshMaterials *materials = layer_new(table, desc, layer);
        if (!materials->triangles && (layers.first || layer != LAYER_OPAQUE)) {
            mesh_materials_destroy(materials);
            continue;
        }
        if (layers.first)
            layers.others[others++] = layers.first;
        layers.first = materials;
    }
    return layers;
}

ModelLayers layer_table_find(LayerTable *table, const BodyDesc *desc) {
    if (!desc->mesh_materials.count || desc->shape != SHAPE_MESH)
        return (ModelLayers){0};
    for (size_t i = table->models.count; i-- > 0;)
        if (table->models.items[i].shape_data == desc->shape_data)
            return table->models.items[i];
    ModelLayers layers = layers_new(table, desc);
    ARRAY_PUSH(table->models, layers);
    return layers;
}

void layer_table_assign(LayerTable *table, BodyDesc *descs, size_t index,
                        const MeshMaterials *layer) {
    if (!layer)
        return;
    ARRAY_EXTEND(table->by_desc, index + 1);
    table->by_desc.items[index].layer = layer;
    table->any_bumps |= layer->has_bumps;
    if (layer->layer != LAYER_RECOLORED)
        descs[index].choice.material = &layer->summary;
}

const Float3 *layer_table_emissions(LayerTable *table, const MeshMaterials *layer,
                                    const Mesh *mesh) {
    if (!layer || layer->summary.emission == 0)
        return NULL;
    Float3 *emissions = arena_new(&table->emissions, mesh->triangles.count, sizeof *emissions);
    average_triangle_emission[table->isa](layer, mesh, emissions);
    return emissions;
}

void layer_table_free(LayerTable *table) {
    for (size_t i = 0; i < table->models.count; i++) {
        mesh_materials_destroy(table->models.items[i].first);
        for (size_t k = 0; k < MAX_OTHER_LAYERS; k++)
            mesh_materials_destroy(table->models.items[i].others[k]);
    }
    free(table->models.items);
    free(table->by_desc.items);
    arena_free(&table->emissions);
}
