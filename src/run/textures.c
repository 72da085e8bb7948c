#include "run/textures.h"

#include "core/model/display.h"
#include "io/image/image_load.h"
#include "run/asset_resolver.h"
#include "scene/schema/schema_type_style.h"

enum { USED_AS_SKY = 1 << TEXTURE_KINDS };

// What is wanted of one asset.
typedef struct {
    unsigned uses; // a bit for each TextureKind, and USED_AS_SKY
    char *key;     // the first of the scene's that names it; NULL if only models do
    char *failure;
} ImageOrder;

typedef struct {
    AssetResolver resolver;
    const SourceRequest *request;
    Assets *assets;
    ARRAY(ImageOrder) orders; // by asset
} TextureLoader;

static ImageOrder *order_for(TextureLoader *loader, Asset *asset) {
    asset->is_image = true;
    ARRAY_EXTEND(loader->orders, loader->assets->files.count);
    return &loader->orders.items[asset - loader->assets->files.items];
}

// The key is `owner` and then `field`.
static bool order_file(TextureLoader *loader, const char *name, unsigned uses, const char *owner,
                       const char *field, Error *error) {
    Asset *asset;
    if (!name)
        return true;
    if (!asset_resolver_fetch(&loader->resolver, name, &asset, error))
        return FAIL_PREFIXED(error, "%s.%s: ", owner, field);
    ImageOrder *order = order_for(loader, asset);
    order->uses |= uses;
    order->key = order->key ? order->key : text_format("%s.%s", owner, field);
    return true;
}

// `list`, and `name` or else `index`, tell where the choice is.
static bool load_material(TextureLoader *loader, const MaterialChoice *choice, const char *list,
                          const char *name, size_t index, Error *error) {
    const Material *material = choice->material;
    const struct {
        const char *file, *field;
        TextureKind kind;
    } files[] = {
        {material->pattern ? material->pattern->file : NULL, "pattern.file", TEXTURE_PICTURE},
        {material->height_map, "height_map", TEXTURE_HEIGHT},
        {material->normal_map, "normal_map", TEXTURE_NORMAL},
        {material->roughness_map, "roughness_map", TEXTURE_DATA},
    };
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(files); i++) {
        if (!files[i].file)
            continue;
        char *owner = choice->name ? text_format("materials.%s", choice->name)
                      : name       ? text_format("%s.%s.material", list, name)
                                   : text_format("%s.%zu.material", list, index);
        ok = order_file(loader, files[i].file, 1U << files[i].kind, owner, files[i].field, error);
        free(owner);
    }
    return ok;
}

static void order_maps(TextureLoader *loader, const BodyDesc *desc) {
    for (size_t i = 0; i < desc->mesh_materials.count; i++) {
        const MeshMaterial *material = &desc->mesh_materials.items[i];
        for (MapKind map = 0; map < MAP_COUNT; map++) {
            Asset *asset = material->maps[map].image
                               ? assets_named(loader->assets, material->maps[map].image)
                               : NULL;
            if (!asset)
                continue;
            ImageOrder *order = order_for(loader, asset);
            if (!loader->request->only_motion && !loader->request->only_stored &&
                (map != MAP_ALPHA || material->alpha_mode != ALPHA_OPAQUE))
                order->uses |= 1U << map_texture_kind(material, map);
        }
    }
}

static bool order_parts(TextureLoader *loader, const BodyDesc *desc, size_t body, Error *error) {
    order_maps(loader, desc);
    if (!desc->parts.count)
        return true;
    char *list = text_format("bodies[%zu]: parts", body);
    bool ok = true;
    for (size_t k = 0; ok && k < desc->parts.count; k++)
        ok = load_material(loader, &desc->parts.items[k].choice, list, NULL, k, error) &&
             order_parts(loader, &desc->parts.items[k], body, error);
    free(list);
    return ok;
}

static bool order_all(TextureLoader *loader, const Scene *scene, Error *error) {
    bool ok = order_file(loader, scene->sky.file, USED_AS_SKY, "sky", "file", error);
    for (size_t i = 0; ok && i < scene->body_descs.count; i++) {
        const BodyDesc *desc = &scene->body_descs.items[i];
        ok = load_material(loader, &desc->choice, "bodies", desc->name, i, error) &&
             order_parts(loader, desc, i, error);
    }
    for (size_t i = 0; ok && scene->display && i < scene->display->meshes.count; i++) {
        const BodyDesc *desc = &scene->display->meshes.items[i];
        order_maps(loader, desc);
        ok = !desc->choice.material ||
             load_material(loader, &desc->choice, "display.meshes", desc->name, i, error);
    }
    for (size_t i = 0; ok && i < scene->joints.count; i++)
        ok = load_material(loader, &scene->joints.items[i].choice, "joints",
                           scene->joints.items[i].name, i, error);
    for (size_t i = 0; ok && scene->display && i < scene->display->types.count; i++) {
        const TypeStyle *style = &scene->display->types.items[i];
        MaterialChoice choice = {style->choice.name, type_style_material(style, scene)};
        ok = !choice.material ||
             load_material(loader, &choice, "display.types", style->name, i, error);
    }
    return ok;
}

// From the headers alone. One that cannot be read fails later, in decoding.
static bool check_total_size(const TextureLoader *loader, Error *error) {
    size_t pixels = 0;
    for (size_t i = 0; i < loader->orders.count; i++) {
        unsigned uses = loader->orders.items[i].uses & ~(unsigned)USED_AS_SKY;
        Image image = {0};
        if (uses && image_read_size(&loader->assets->files.items[i].content, &image, error))
            pixels += (size_t)image.width * (size_t)image.height * (size_t)__builtin_popcount(uses);
    }
    return pixels <= MAX_TOTAL_TEXTURE_PIXELS ||
           FAIL(error,
                "its textures have %zu pixels in all, which is over the limit of %d; make them "
                "smaller, or give their bodies a material",
                pixels, MAX_TOTAL_TEXTURE_PIXELS);
}

static bool decode_picture(Asset *asset, unsigned uses, Pool *pool, Error *error) {
    if (!image_load_linear(&asset->content, &asset->picture, error))
        return false;
    if (uses & 1U << TEXTURE_PICTURE)
        asset->textures[TEXTURE_PICTURE] = texture_from_picture(&asset->picture, pool);
    if (!(uses & USED_AS_SKY)) {
        free(asset->picture.pixels);
        asset->picture = (LinearImage){0};
    }
    return true;
}

static bool decode_maps(Asset *asset, unsigned uses, Pool *pool, Error *error) {
    Image image = {0};
    bool ok = image_decode(&asset->content, &image, error);
    for (TextureKind kind = 0; ok && kind < TEXTURE_KINDS; kind++)
        if (uses & 1U << kind)
            asset->textures[kind] =
                texture_from_image(&image, kind, &asset->textures[TEXTURE_DATA], pool);
    free(image.pixels.items);
    return ok;
}

static void decode_task(void *context, size_t index) {
    const TextureLoader *loader = context;
    ImageOrder *order = &loader->orders.items[index];
    Asset *asset = &loader->assets->files.items[index];
    unsigned as_picture = order->uses & (USED_AS_SKY | 1U << TEXTURE_PICTURE),
             as_maps = order->uses & ~as_picture;
    Pool *pool = loader->request->pool;
    Error error;
    if ((as_picture && !decode_picture(asset, as_picture, pool, &error)) ||
        (as_maps && !decode_maps(asset, as_maps, pool, &error)))
        order->failure = text_format("%s: %s", asset_display_name(asset), error.message);
}

static bool decode_all(TextureLoader *loader, const Progress *progress, Error *error) {
    pool_run(loader->request->pool, loader->orders.count, decode_task, loader);
    for (size_t i = 0; i < loader->orders.count; i++) {
        const ImageOrder *order = &loader->orders.items[i];
        if (order->failure && order->key)
            return FAIL(error, "%s: %s", order->key, order->failure);
        if (order->failure)
            progress_warn(progress, WARNING_ORDINARY, "%s; the model is drawn without it",
                          order->failure);
    }
    return true;
}

bool textures_load(Source *source, const SourceRequest *request, const Progress *progress,
                   Error *error) {
    TextureLoader loader = {{source, request->overrides.count > 0}, request, &source->desc.assets};
    bool ok = order_all(&loader, &source->desc.scene, error) && check_total_size(&loader, error) &&
              decode_all(&loader, progress, error);
    for (size_t i = 0; i < loader.orders.count; i++) {
        free(loader.orders.items[i].key);
        free(loader.orders.items[i].failure);
    }
    free(loader.orders.items);
    asset_resolver_free(&loader.resolver);
    return ok || FAIL_PREFIXED(error, "%s: ", source->desc.name);
}
