#include "film/pictures.h"

#include "base/path.h"
#include "base/text.h"
#include "media/picture.h"

#include <sys/stat.h>
#include <unistd.h>

enum { MOST_FILE_BYTES = 1 << 30 };

typedef struct {
    Input *input;
    bool was_changed;
    Assets stored; // the keyframes' files, not decoded
} Search;

static bool decode(Asset *asset, const char *path, Error *error) {
    return picture_decode(&asset->content, &asset->picture, error) ||
           FAIL_WITHIN(error, "%s: ", path);
}

static bool load_file(Asset *asset, const char *path, Error *error) {
    if (path_is_stream(path))
        return FAIL(error, "%s: a picture cannot be read from a pipe or device", path);
    asset->path = text_format("%s", path);
    return path_read_file(path, MOST_FILE_BYTES, &asset->content, error) &&
           decode(asset, path, error);
}

static bool load_beside_scene(const Search *search, Asset *asset, Error *error) {
    const char *scene = search->input->name, *name = asset->name;
    // A scene that comes through a pipe has no folder.
    bool has_folder = !path_is_stream(scene) && strcmp(scene, "/dev/stdin") != 0;
    int folder_bytes = has_folder && name[0] != '/' ? (int)(path_name(scene) - scene) : 0;
    char *beside = text_format("%.*s%s", folder_bytes, scene, name);
    bool is_here = search->was_changed && access(beside, F_OK) != 0 && access(name, F_OK) == 0;
    bool ok = load_file(asset, is_here ? name : beside, error);
    free(beside);
    return ok;
}

static bool load_from_keyframes(Search *search, Asset *asset, Error *error) {
    for (size_t i = 0; i < search->stored.files.count; i++) {
        Asset *stored = &search->stored.files.items[i];
        if (strcmp(stored->name, asset->name) == 0) {
            asset->content = stored->content;
            stored->content = (Bytes){0};
            return decode(asset, asset->name, error);
        }
    }
    return search->was_changed
               ? load_file(asset, asset->name, error)
               : FAIL(error, "%s: damaged: the keyframes do not hold this file", asset->name);
}

static bool load(Search *search, const char *name, Error *error) {
    Assets *assets = &search->input->assets;
    if (!name || assets_find(assets, name))
        return true;
    ARRAY_PUSH(assets->files, (Asset){.name = text_format("%s", name)});
    Asset *asset = &assets->files.items[assets->files.count - 1];
    return search->input->is_scene ? load_beside_scene(search, asset, error)
                                   : load_from_keyframes(search, asset, error);
}

static bool load_pattern(Search *search, size_t index, Error *error) {
    const Entry *entry = &search->input->scene.entries.items[index];
    const Pattern *pattern = entry->choice.material->pattern;
    if (!pattern || load(search, pattern->file, error))
        return true;
    if (entry->choice.name)
        return FAIL_WITHIN(error, "materials.%s.pattern.file: ", entry->choice.name);
    return entry->name ? FAIL_WITHIN(error, "bodies.%s.material.pattern.file: ", entry->name)
                       : FAIL_WITHIN(error, "bodies.%zu.material.pattern.file: ", index);
}

static bool load_all(Search *search, Error *error) {
    const Input *input = search->input;
    bool ok = load(search, input->scene.sky.file, error) || FAIL_WITHIN(error, "sky.file: ");
    for (size_t i = 0; ok && i < input->scene.entries.count; i++)
        ok = load_pattern(search, i, error);
    return ok || FAIL_WITHIN(error, "%s: ", input->name);
}

bool pictures_load(Input *input, bool was_changed, Error *error) {
    Search search = {input, was_changed};
    bool ok = (input->is_scene || tpk_read_files(&input->keyframes, &search.stored, error)) &&
              load_all(&search, error);
    assets_free(&search.stored);
    return ok;
}

bool pictures_spare(const Assets *assets, const char *output, Error *error) {
    struct stat target, source;
    for (size_t i = 0; i < assets->files.count && stat(output, &target) == 0; i++) {
        const char *path = assets->files.items[i].path;
        if (path && stat(path, &source) == 0 && source.st_dev == target.st_dev &&
            source.st_ino == target.st_ino)
            return FAIL(error, "%s: the scene uses this picture, so it cannot be the output too",
                        output);
    }
    return true;
}

void pictures_drop_contents(Assets *assets) {
    for (size_t i = 0; i < assets->files.count; i++)
        asset_drop_content(&assets->files.items[i]);
}
