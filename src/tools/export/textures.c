// Textures from image files. glTF fixes which channel holds what, so some must be repacked.
#include "tools/export/textures.h"

#include "io/image/image_load.h"
#include "io/image/jpeg_file.h"
#include "io/image/png_file.h"

void texture_set_free(TextureSet *set) {
    for (TextureSlot slot = 0; slot < SLOT_COUNT; slot++)
        cJSON_Delete(set->slots[slot]);
}

uint32_t texture_add_image(Exporter *exporter, Image *image) {
    Glb *glb = &exporter->glb;
    Bytes content = {0};
    glb->has_failed =
        glb->has_failed || !png_encode(image, exporter->exec->cpu.pool, &content, &glb->failure);
    uint32_t index = glb->has_failed ? 0 : glb_add_image(glb, &content, false);
    free(content.items);
    free(image->pixels.items);
    return index;
}

// glTF has no shear.
static void add_transform(Glb *glb, cJSON *info, const float matrix[2][3]) {
    Vec3 u = {matrix[0][0], matrix[0][1], matrix[0][2]},
         v = {matrix[1][0], matrix[1][1], matrix[1][2]};
    double width = sqrt(u.x * u.x + v.x * v.x);
    if (vec3_distance(u, vec3_axis(0)) + vec3_distance(v, vec3_axis(1)) == 0 || width == 0)
        return;
    cJSON *transform = glb_extend(glb, info, "KHR_texture_transform");
    cJSON_AddItemToObject(transform, "offset", cJSON_CreateDoubleArray((double[]){u.z, v.z}, 2));
    cJSON_AddNumberToObject(transform, "rotation", scalar_atan2(-v.x, u.x));
    cJSON_AddItemToObject(
        transform, "scale",
        cJSON_CreateDoubleArray((double[]){width, (u.x * v.y - u.y * v.x) / width}, 2));
}

cJSON *texture_info(Glb *glb, uint32_t image, const TextureMap *map) {
    enum { GL_NEAREST = 9728, GL_LINEAR = 9729, GL_LINEAR_MIPMAP_LINEAR = 9987 };
    static const int wraps[] = {[WRAP_REPEAT] = 10497, [WRAP_CLAMP] = 33071, [WRAP_MIRROR] = 33648};
    cJSON *sampler = cJSON_CreateObject(), *texture = cJSON_CreateObject(),
          *info = cJSON_CreateObject();
    cJSON_AddNumberToObject(sampler, "magFilter", map->is_nearest ? GL_NEAREST : GL_LINEAR);
    cJSON_AddNumberToObject(sampler, "minFilter", GL_LINEAR_MIPMAP_LINEAR);
    cJSON_AddNumberToObject(sampler, "wrapS", wraps[map->wrap_u]);
    cJSON_AddNumberToObject(sampler, "wrapT", wraps[map->wrap_v]);
    cJSON_AddNumberToObject(texture, "sampler", glb_add_shared(glb, GLTF_SAMPLERS, sampler));
    cJSON_AddNumberToObject(texture, "source", image);
    cJSON_AddNumberToObject(info, "index", glb_add_shared(glb, GLTF_TEXTURES, texture));
    if (map->uv_set)
        cJSON_AddNumberToObject(info, "texCoord", map->uv_set);
    add_transform(glb, info, map->transform);
    return info;
}

void normal_map_pixel(double right, double up, uint8_t *pixel) {
    Vec3 normal = vec3_normalize((Vec3){-right, -up, 1});
    for (int k = 0; k < 3; k++)
        pixel[k] = (uint8_t)(128 + 127.49 * vec3_at(normal, k));
}

// How an image is made from files.
typedef enum {
    RECIPE_COPY,        // the first file, as it is
    RECIPE_PICTURE,     // the same, upright and over white
    RECIPE_COLOR_ALPHA, // the first's colour, and a channel of the second for alpha
    RECIPE_ROUGH_METAL, // a channel of each, for green and for blue
    RECIPE_HEIGHT,      // the normals of the first's heights
} RecipeKind;

// It has no padding. A missing file counts as white.
typedef struct {
    const Asset *files[2];
    int channels[2];
    RecipeKind kind;
    float depth; // of heights, in the image's widths
} Recipe;

// From 0 to 1, at the nearest pixel to that of an image of the result's size.
static double channel_at(const Image *image, int channel, const Image *result, int x, int y) {
    if (!image->width || channel >= image->channels)
        return 1;
    size_t row = (size_t)y * (size_t)image->height / (size_t)result->height,
           column = (size_t)x * (size_t)image->width / (size_t)result->width;
    return image_value(image, (row * (size_t)image->width + column) * (size_t)image->channels +
                                  (size_t)channel) /
           (image->is_16bit ? 65535. : 255.);
}

// Differences are one-sided at the borders, since the image may not tile.
static void height_pixel(const Image *heights, double depth, int x, int y, uint8_t *pixel) {
    int left = x - (x > 0), right = x + (x + 1 < heights->width), top = y - (y > 0),
        bottom = y + (y + 1 < heights->height);
    double across =
               channel_at(heights, 1, heights, right, y) - channel_at(heights, 1, heights, left, y),
           up =
               channel_at(heights, 1, heights, x, top) - channel_at(heights, 1, heights, x, bottom);
    normal_map_pixel(across * depth * heights->width / scalar_max(right - left, 1),
                     up * depth * heights->width / scalar_max(bottom - top, 1), pixel);
}

static Image repack(const Recipe *recipe, const Image sources[2]) {
    Image image = {0};
    int channels = recipe->kind == RECIPE_COLOR_ALPHA ? 4 : 3;
    const Image *larger = &sources[sources[1].width > sources[0].width];
    image_reshape(&image, larger->width, larger->height, channels);
    uint8_t *pixel = image.pixels.items;
    for (int y = 0; y < image.height; y++) {
        for (int x = 0; x < image.width; x++, pixel += channels) {
            for (int k = 0; k < channels && recipe->kind != RECIPE_HEIGHT; k++) {
                bool is_data = recipe->kind == RECIPE_ROUGH_METAL;
                int file = k == (is_data ? 2 : 3);
                double value = channel_at(
                    &sources[file], is_data || file ? recipe->channels[file] : k, &image, x, y);
                pixel[k] = is_data && k == 0 ? 255 : (uint8_t)lround(255 * value);
            }
            if (recipe->kind == RECIPE_HEIGHT)
                height_pixel(sources, recipe->depth, x, y, pixel);
        }
    }
    return image;
}

static bool flatten_picture(const Bytes *content, Image *image, Error *error) {
    LinearImage picture;
    if (!image_load_linear(content, &picture, error))
        return false;
    image_reshape(image, picture.width, picture.height, 3);
    for (size_t i = 0; i < image->pixels.count; i++)
        image->pixels.items[i] =
            srgb_byte_from_linear(vec3_at(vec3_from(picture.pixels[i / 3]), (int)(i % 3)));
    free(picture.pixels);
    return true;
}

static bool can_pass_through(const Recipe *recipe) {
    if (recipe->kind != RECIPE_COPY && recipe->kind != RECIPE_PICTURE)
        return false;
    const Bytes *content = &recipe->files[0]->content;
    if (image_format(content) == IMAGE_JPEG)
        return recipe->kind == RECIPE_COPY || jpeg_orientation(content) == 1;
    Image header = {0};
    return image_format(content) == IMAGE_PNG &&
           (recipe->kind == RECIPE_COPY ||
            (png_read_header(content, &header, NULL, &(Error){0}) && header.channels == 3));
}

static uint32_t make_image(Exporter *exporter, const Recipe *recipe) {
    Glb *glb = &exporter->glb;
    if (can_pass_through(recipe))
        return glb_add_image(glb, &recipe->files[0]->content,
                             image_format(&recipe->files[0]->content) == IMAGE_JPEG);
    Image image = {0}, sources[2] = {0};
    bool ok = !glb->has_failed, is_picture = recipe->kind == RECIPE_PICTURE;
    for (int k = 0; ok && k < 2; k++)
        if (recipe->files[k])
            ok = is_picture ? flatten_picture(&recipe->files[k]->content, &image, &glb->failure)
                            : image_decode(&recipe->files[k]->content, &sources[k], &glb->failure);
    if (ok && !is_picture)
        image = repack(recipe, sources);
    free(sources[0].pixels.items);
    free(sources[1].pixels.items);
    glb->has_failed = !ok;
    return texture_add_image(exporter, &image);
}

static cJSON *texture_for(Exporter *exporter, Recipe recipe, const TextureMap *map) {
    uint32_t *image = hash_index_at(&exporter->images, hash_bytes(&recipe, sizeof recipe));
    if (*image == NO_INDEX)
        *image = make_image(exporter, &recipe);
    return texture_info(&exporter->glb, *image, map);
}

static const Asset *file_of(const Exporter *exporter, const TextureMap *map) {
    return map->image ? assets_named(&exporter->run->desc.assets, map->image) : NULL;
}

static cJSON *color_texture(Exporter *exporter, const MeshMaterial *material, bool is_picture) {
    const TextureMap *color = &material->maps[MAP_BASE_COLOR], *alpha = &material->maps[MAP_ALPHA];
    Recipe recipe = {{file_of(exporter, color), file_of(exporter, alpha)},
                     {0, alpha->channel},
                     RECIPE_COLOR_ALPHA};
    // Only a PNG can be passed through with its alpha.
    if (!recipe.files[1] || (recipe.files[0] == recipe.files[1] && alpha->channel == 3 &&
                             image_format(&recipe.files[0]->content) == IMAGE_PNG))
        recipe = (Recipe){{recipe.files[0]}, .kind = is_picture ? RECIPE_PICTURE : RECIPE_COPY};
    return recipe.files[0] || recipe.files[1]
               ? texture_for(exporter, recipe, recipe.files[0] ? color : alpha)
               : NULL;
}

static cJSON *rough_metal_texture(Exporter *exporter, const MeshMaterial *material) {
    const TextureMap *rough = &material->maps[MAP_ROUGHNESS],
                     *metal = &material->maps[MAP_METALLIC];
    Recipe recipe = {{file_of(exporter, rough), file_of(exporter, metal)},
                     {rough->channel, metal->channel},
                     RECIPE_ROUGH_METAL};
    if (recipe.files[0] && rough->channel == 1 &&
        (material->metallic == 0 || (recipe.files[1] == recipe.files[0] && metal->channel == 2)))
        recipe = (Recipe){{recipe.files[0]}};
    return recipe.files[0] || recipe.files[1]
               ? texture_for(exporter, recipe, recipe.files[0] ? rough : metal)
               : NULL;
}

static cJSON *normal_texture(Exporter *exporter, const MeshMaterial *material) {
    const TextureMap *normals = &material->maps[MAP_NORMAL], *heights = &material->maps[MAP_HEIGHT];
    if (normals->image) {
        cJSON *info = texture_for(exporter, (Recipe){{file_of(exporter, normals)}}, normals);
        cJSON_AddNumberToObject(info, "scale", material->normal_scale);
        return info;
    }
    Recipe recipe = {{file_of(exporter, heights)},
                     .kind = RECIPE_HEIGHT,
                     (float)(HEIGHT_MAP_DEPTH * material->normal_scale)};
    return heights->image ? texture_for(exporter, recipe, heights) : NULL;
}

void texture_set_add_maps(TextureSet *set, Exporter *exporter, const MeshMaterial *material,
                          bool is_scene_material) {
    set->slots[SLOT_COLOR] = color_texture(exporter, material, is_scene_material);
    set->slots[SLOT_METAL_ROUGH] = rough_metal_texture(exporter, material);
    set->slots[SLOT_NORMAL] = normal_texture(exporter, material);
    const Asset *emission = file_of(exporter, &material->maps[MAP_EMISSION]);
    if (emission)
        set->slots[SLOT_EMISSION] =
            texture_for(exporter, (Recipe){{emission}}, &material->maps[MAP_EMISSION]);
}
