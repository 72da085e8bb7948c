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

static bool load_beside_scene(const FileSearch *search, Asset *asset, Error *error) {
    const char *scene = search->input->name, *name = asset->name;
    int folder_bytes = name[0] == '/' ? 0 : path_dirname_length(scene);
    char *beside = text_format("%.*s%s", folder_bytes, scene, name);
    bool is_here = search->was_changed && access(beside, F_OK) != 0 && access(name, F_OK) == 0;
    bool ok = load_file(asset, is_here ? name : beside, error);
    free(beside);
    return ok;
}

static bool load_from_keyframes(FileSearch *search, Asset *asset, Error *error) {
    if (!search->has_read_stored &&
        !tpk_read_files(&search->input->keyframes, &search->stored, error))
        return false;
    search->has_read_stored = true;
    for (size_t i = 0; i < search->stored.files.count; i++) {
        Asset *stored = &search->stored.files.items[i];
        if (strcmp(stored->name, asset->name) == 0) {
            asset->content = stored->content;
            stored->content = (Bytes){0};
            return true;
        }
    }
    return search->was_changed
               ? load_file(asset, asset->name, error)
               : FAIL(error, "%s: damaged: the keyframes do not hold this file", asset->name);
}

bool named_file_fetch(FileSearch *search, const char *name, Asset **asset, Error *error) {
    Assets *assets = &search->input->assets;
    for (size_t i = 0; i < assets->files.count; i++) {
        *asset = &assets->files.items[i];
        if (strcmp((*asset)->name, name) == 0)
            return true;
    }
    ARRAY_PUSH(assets->files, (Asset){.name = text_format("%s", name)});
    *asset = &assets->files.items[assets->files.count - 1];
    return search->input->is_scene ? load_beside_scene(search, *asset, error)
                                   : load_from_keyframes(search, *asset, error);
}

void file_search_free(FileSearch *search) { assets_free(&search->stored); }

void named_files_drop_contents(Assets *assets) {
    for (size_t i = 0; i < assets->files.count; i++)
        asset_drop_content(&assets->files.items[i]);
}
