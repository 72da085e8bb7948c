#include "tools/export/model_look.h"

const MeshMaterials *model_look_of(const Exporter *exporter, const Body *body) {
    return layer_table_at(&exporter->render_scene.extras.layers, body->desc_index);
}

bool model_look_is_second_layer(const Exporter *exporter, const Body *body) {
    const LayerTable *table = &exporter->render_scene.extras.layers;
    const MeshMaterials *look = model_look_of(exporter, body);
    for (size_t i = 0; look && look->layer != LAYER_OPAQUE && i < table->models.count; i++)
        for (size_t k = 0; k < MAX_OTHER_LAYERS; k++)
            if (table->models.items[i].others[k] == look)
                return true;
    return false;
}

MeshMaterial model_look_material(const MeshMaterials *look, uint32_t index) {
    const LayerMaterial *drawn = &look->items.items[index];
    MeshMaterial material = *drawn->source;
    for (MapKind kind = 0; kind < MAP_COUNT; kind++) {
        TextureMap *map = &material.maps[kind];
        map->uv_set = map_uv_set(map, &look->surface->mesh);
        if (!drawn->textures[kind] || !look->surface->mesh.uvs[map->uv_set].count ||
            (look->layer == LAYER_RECOLORED && kind != MAP_ALPHA))
            map->image = NULL;
    }
    if (normal_map_of(drawn) == MAP_HEIGHT)
        material.maps[MAP_NORMAL] = material.maps[MAP_HEIGHT];
    material.maps[MAP_ALPHA].channel = drawn->alpha_channel;
    material.emission = drawn->emits ? material.emission : vec3_splat(0);
    return material;
}

Vec3 model_look_body_color(const Exporter *exporter, const Body *body) {
    const Generator *generator =
        exporter->render_scene.scene->body_descs.items[body->desc_index].generator;
    const MeshMaterials *look = model_look_of(exporter, body);
    return look && look->layer != LAYER_RECOLORED && !(generator && generator->colors.count)
               ? vec3_splat(1)
               : *body->color;
}
