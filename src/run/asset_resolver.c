#include "run/asset_resolver.h"

#include "core/base/file_guard.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "run/input_folder.h"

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
    int folder_bytes = name[0] == '/' ? 0 : input_folder_length(scene);
    char *beside = text_format("%.*s%s", folder_bytes, scene, name);
    bool is_in_current_folder =
        resolver->has_overrides && access(beside, F_OK) != 0 && access(name, F_OK) == 0;
    bool ok = load_file(asset, is_in_current_folder ? name : beside, error);
    free(beside);
    return ok;
}

Asset *asset_resolver_add(AssetResolver *resolver, Asset asset) {
    Assets *assets = &resolver->source->desc.assets;
    size_t index = ARRAY_PUSH(assets->files, asset);
    return &assets->files.items[index];
}

bool asset_resolver_find(AssetResolver *resolver, const char *name, Asset **asset, Error *error) {
    *asset = assets_named(&resolver->source->desc.assets, name);
    if (*asset || resolver->source->kind != SOURCE_KEYFRAMES)
        return true;
    if (!resolver->has_read_embedded &&
        !tpk_read_files(&resolver->source->tpk, &resolver->embedded, error))
        return false;
    resolver->has_read_embedded = true;
    Asset *embedded = assets_named(&resolver->embedded, name);
    if (embedded) {
        *asset = asset_resolver_add(
            resolver, (Asset){.name = text_format("%s", name), .content = embedded->content});
        embedded->content = (Bytes){0};
    }
    return true;
}

bool asset_resolver_fetch(AssetResolver *resolver, const char *name, Asset **asset, Error *error) {
    if (!asset_resolver_find(resolver, name, asset, error))
        return false;
    if (*asset)
        return true;
    *asset = asset_resolver_add(resolver, (Asset){.name = text_format("%s", name)});
    if (resolver->source->kind != SOURCE_KEYFRAMES)
        return load_beside_scene(resolver, *asset, error);
    return resolver->has_overrides
               ? load_file(*asset, name, error)
               : FAIL(error, "%s: damaged: the keyframes do not hold this file", name);
}

bool asset_resolver_read(AssetResolver *resolver, const char *name, Asset **asset, Error *error) {
    *asset = asset_resolver_add(resolver, (Asset){.name = text_format("%s", name)});
    return load_file(*asset, name, error);
}

void asset_resolver_free(AssetResolver *resolver) { assets_free(&resolver->embedded); }
