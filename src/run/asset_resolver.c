#include "run/asset_resolver.h"

#include "core/base/file_guard.h"
#include "core/base/path.h"
#include "core/base/text.h"

#include <unistd.h>

enum { MAX_FILE_BYTES = 1 << 30 };

static bool load_file(Asset *asset, const char *path, Error *error) {
    if (path_is_stream(path))
        return FAIL(error, "%s: a scene's files cannot be read from a pipe or device", path);
    asset->path = text_format("%s", path);
    file_guard_add_input(path);
    return path_read_file(path, MAX_FILE_BYTES, &asset->content, error);
}

static bool load_beside_scene(const AssetResolver *resolver, Asset *asset, Error *error) {
    const char *scene = resolver->source->desc.name, *name = asset->name;
    int folder_bytes = name[0] == '/' ? 0 : path_dirname_length(scene);
    char *beside = text_format("%.*s%s", folder_bytes, scene, name);
    bool is_in_current_folder =
        resolver->has_overrides && access(beside, F_OK) != 0 && access(name, F_OK) == 0;
    bool ok = load_file(asset, is_in_current_folder ? name : beside, error);
    free(beside);
    return ok;
}

static bool load_from_keyframes(AssetResolver *resolver, Asset *asset, Error *error) {
    if (!resolver->has_read_embedded &&
        !tpk_read_files(&resolver->source->tpk, &resolver->embedded, error))
        return false;
    resolver->has_read_embedded = true;
    for (size_t i = 0; i < resolver->embedded.files.count; i++) {
        Asset *embedded = &resolver->embedded.files.items[i];
        if (strcmp(embedded->name, asset->name) == 0) {
            asset->content = embedded->content;
            embedded->content = (Bytes){0};
            return true;
        }
    }
    return resolver->has_overrides
               ? load_file(asset, asset->name, error)
               : FAIL(error, "%s: damaged: the keyframes do not hold this file", asset->name);
}

bool asset_resolver_fetch(AssetResolver *resolver, const char *name, Asset **asset, Error *error) {
    Assets *assets = &resolver->source->desc.assets;
    for (size_t i = 0; i < assets->files.count; i++) {
        *asset = &assets->files.items[i];
        if (strcmp((*asset)->name, name) == 0)
            return true;
    }
    ARRAY_PUSH(assets->files, (Asset){.name = text_format("%s", name)});
    *asset = &assets->files.items[assets->files.count - 1];
    return resolver->source->kind != SOURCE_KEYFRAMES
               ? load_beside_scene(resolver, *asset, error)
               : load_from_keyframes(resolver, *asset, error);
}

void asset_resolver_free(AssetResolver *resolver) { assets_free(&resolver->embedded); }
