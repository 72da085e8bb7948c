// Assets' content hashes, computed on first use.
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
    for (size_t i = 0; i < assets->files.count; i++) {
        Asset *asset = &assets->files.items[i];
        if (strcmp(asset->name, name) != 0)
            continue;
        if (!hash_is_set(asset->hash)) // many bodies may name one large file
            asset->hash = hash_of(asset);
        return asset->hash;
    }
    return (Hash){0};
}

void assets_free(Assets *assets) {
    for (size_t i = 0; i < assets->files.count; i++) {
        free(assets->files.items[i].name);
        free(assets->files.items[i].path);
        free(assets->files.items[i].picture.pixels);
        free(assets->files.items[i].content.items);
    }
    free(assets->files.items);
    *assets = (Assets){0};
}
