#include "run/textures.h"

#include "io/image/image_load.h"
#include "run/asset_resolver.h"

static bool load(AssetResolver *resolver, const char *name, Error *error) {
    Asset *asset;
    return !name ||
           (asset_resolver_fetch(resolver, name, &asset, error) &&
            (asset->picture.pixels || image_load_linear(&asset->content, &asset->picture, error) ||
             FAIL_PREFIXED(error, "%s: ", asset_display_name(asset))));
}

static bool load_pattern(AssetResolver *resolver, const MaterialChoice *choice, const char *list,
                         const char *name, size_t index, Error *error) {
    const Pattern *pattern = choice->material->pattern;
    if (!pattern || load(resolver, pattern->file, error))
        return true;
    if (choice->name)
        return FAIL_PREFIXED(error, "materials.%s.pattern.file: ", choice->name);
    return name ? FAIL_PREFIXED(error, "%s.%s.material.pattern.file: ", list, name)
                : FAIL_PREFIXED(error, "%s.%zu.material.pattern.file: ", list, index);
}

static bool load_all(AssetResolver *resolver, Error *error) {
    const Scene *scene = &resolver->source->desc.scene;
    bool ok = load(resolver, scene->sky.file, error) || FAIL_PREFIXED(error, "sky.file: ");
    for (size_t i = 0; ok && i < scene->body_descs.count; i++) {
        const BodyDesc *entry = &scene->body_descs.items[i];
        ok = load_pattern(resolver, &entry->choice, "bodies", entry->name, i, error);
        for (size_t k = 0; ok && k < entry->parts.count; k++)
            ok = load_pattern(resolver, &entry->parts.items[k].choice, "parts", NULL, k, error) ||
                 FAIL_PREFIXED(error, "bodies[%zu]: ", i);
    }
    for (size_t i = 0; ok && i < scene->joints.count; i++)
        ok = load_pattern(resolver, &scene->joints.items[i].choice, "joints",
                          scene->joints.items[i].name, i, error);
    return ok;
}

bool textures_load(Source *source, bool has_overrides, Error *error) {
    AssetResolver resolver = {source, has_overrides};
    bool ok = load_all(&resolver, error);
    asset_resolver_free(&resolver);
    return ok || FAIL_PREFIXED(error, "%s: ", source->desc.name);
}
