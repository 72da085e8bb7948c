#include "run/pictures.h"

#include "io/image/image_load.h"
#include "run/asset_resolver.h"

static bool load(FileSearch *search, const char *name, Error *error) {
    Asset *asset;
    return !name ||
           (named_file_fetch(search, name, &asset, error) &&
            (asset->picture.pixels || image_load_linear(&asset->content, &asset->picture, error) ||
             FAIL_PREFIXED(error, "%s: ", asset_whereabouts(asset))));
}

static bool load_pattern(FileSearch *search, const MaterialChoice *choice, const char *list,
                         const char *name, size_t index, Error *error) {
    const Pattern *pattern = choice->material->pattern;
    if (!pattern || load(search, pattern->file, error))
        return true;
    if (choice->name)
        return FAIL_PREFIXED(error, "materials.%s.pattern.file: ", choice->name);
    return name ? FAIL_PREFIXED(error, "%s.%s.material.pattern.file: ", list, name)
                : FAIL_PREFIXED(error, "%s.%zu.material.pattern.file: ", list, index);
}

static bool load_all(FileSearch *search, Error *error) {
    const Scene *scene = &search->input->scene;
    bool ok = load(search, scene->sky.file, error) || FAIL_PREFIXED(error, "sky.file: ");
    for (size_t i = 0; ok && i < scene->entries.count; i++) {
        const BodyDesc *entry = &scene->entries.items[i];
        ok = load_pattern(search, &entry->choice, "bodies", entry->name, i, error);
        for (size_t k = 0; ok && k < entry->parts.count; k++)
            ok = load_pattern(search, &entry->parts.items[k].choice, "parts", NULL, k, error) ||
                 FAIL_PREFIXED(error, "bodies[%zu]: ", i);
    }
    for (size_t i = 0; ok && i < scene->joints.count; i++)
        ok = load_pattern(search, &scene->joints.items[i].choice, "joints",
                          scene->joints.items[i].name, i, error);
    return ok;
}

bool pictures_load(Input *input, bool was_changed, Error *error) {
    FileSearch search = {input, was_changed};
    bool ok = load_all(&search, error);
    file_search_free(&search);
    return ok || FAIL_PREFIXED(error, "%s: ", input->name);
}
