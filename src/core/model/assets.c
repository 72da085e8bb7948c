// Assets' content hashes, computed on first use, and the textures that maps need.
#include "core/model/assets.h"

static Hash hash_of(const Asset *asset) {
    const Bytes *content = &asset->content;
    return content->items ? hash_bytes(content->items, content->count) : asset->hash;
}

void asset_drop_content(Asset *asset) {
    if (!hash_is_set(asset->hash))
        asset->hash = hash_of(asset);
    free(asset->content.items);
    asset->content = (Bytes){0};
}

Hash assets_hash_of(const Assets *assets, const char *name) {
    Asset *asset = assets_named(assets, name);
    if (!asset)
        return (Hash){0};
    if (!hash_is_set(asset->hash)) // many bodies may name one large file
        asset->hash = hash_of(asset);
    return asset->hash;
}

static bool color_has_alpha(const MeshMaterial *material) {
    const TextureMap *color = &material->maps[MAP_BASE_COLOR], *alpha = &material->maps[MAP_ALPHA];
    return material->alpha_mode != ALPHA_OPAQUE && color->image && alpha->image &&
           alpha->channel == 3 && strcmp(color->image, alpha->image) == 0;
}

TextureKind map_texture_kind(const MeshMaterial *material, MapKind map) {
    switch (map) {
    case MAP_BASE_COLOR:
        return color_has_alpha(material) ? TEXTURE_CUTOUT : TEXTURE_COLOR;
    case MAP_EMISSION:
        return TEXTURE_COLOR;
    case MAP_NORMAL:
        return TEXTURE_NORMAL;
    case MAP_HEIGHT: // Blender writes normal maps under OBJ's keyword for bump maps
        return TEXTURE_BUMP;
    default:
        return TEXTURE_DATA;
    }
}

void assets_free(Assets *assets) {
    for (size_t i = 0; i < assets->files.count; i++) {
        free(assets->files.items[i].name);
        free(assets->files.items[i].path);
        free(assets->files.items[i].picture.pixels);
        for (int kind = 0; kind < TEXTURE_KINDS; kind++)
            free(assets->files.items[i].textures[kind].texels);
        free(assets->files.items[i].content.items);
    }
    free(assets->files.items);
    *assets = (Assets){0};
}
