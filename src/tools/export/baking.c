// Bakes procedural patterns and relief into textures, with the ray tracer's own code.
#include "core/math/srgb.h"
#include "core/model/piece.h"
#include "render/scene/instance_materials.h"
#include "tools/export/atlas.h"
#include "tools/export/textures.h"

DECLARE_KERNEL(BakeKernel, bake_texels);

enum { TEXELS_PER_TASK = 4096, MIN_TEXELS = 128 * 128, MAX_TEXELS = 1024 * 1024 };

// A body gets a texel for each pixel of a picture this high, at the distance that the camera looks.
enum { PICTURE_HEIGHT = 1440 };

// Noise has no short period, so a plane's tile fades into its own far side over this share of it.
#define TILE_OVERLAP (1. / 16)

uint8_t srgb_byte_from_linear(double value) {
    static _Thread_local double thresholds[256]; // the least that rounds to each
    for (int byte = 1; thresholds[255] == 0; byte++)
        thresholds[byte] = linear_from_srgb_channel((byte - 0.5) / 255);
    int byte = 0;
    for (int step = 128; step; step /= 2)
        byte += value >= thresholds[byte + step] ? step : 0;
    return (uint8_t)byte;
}

// NULL if it has none.
static const RenderPattern *pattern_of(const Exporter *exporter, const Body *body) {
    const MaterialTable *materials = &exporter->render_scene.materials;
    int32_t index = material_table_at(materials, body->desc_index)->pattern;
    return index == NO_PATTERN ? NULL : &materials->patterns.items[index];
}

static bool varies_in_color(const RenderPattern *pattern) {
    return pattern->kind != PATTERN_IMAGE && pattern->kind != PATTERN_NONE;
}

// Checkers, stripes and grids.
static bool is_regular(const RenderPattern *pattern) {
    return pattern->kind <= PATTERN_GRID && pattern->bump + pattern->roughness_variation == 0;
}

bool bake_is_needed(const Exporter *exporter, const Body *body) {
    const RenderPattern *pattern = pattern_of(exporter, body);
    return pattern &&
           (varies_in_color(pattern) || pattern->bump + pattern->roughness_variation > 0);
}

static double box_area(Vec3 half) {
    return 8 * (half.x * half.y + half.y * half.z + half.z * half.x);
}

double bake_wanted_texels(const Exporter *exporter, const Body *body, Shape shape, double scale) {
    if (shape.kind == SHAPE_PLANE)
        return is_regular(pattern_of(exporter, body)) ? MAX_TEXELS / 4 : MAX_TEXELS;
    const View *home = &exporter->render_scene.home_view;
    double texel = 2 * home->half_height * home->distance / PICTURE_HEIGHT / scale;
    return scalar_clamp(box_area(shape.half) / (texel * texel), MIN_TEXELS, MAX_TEXELS);
}

typedef struct {
    BakeJob job;
    BakeTexel *texels;
    Isa isa;
} Baking;

static void bake_task(void *context, PoolRange range) {
    const Baking *baking = context;
    bake_texels[baking->isa](&baking->job, baking->texels + range.first, range.end - range.first);
}

// Pictures and maps are left out, as they keep their own files.
static void evaluate(const Exporter *exporter, const BakeRequest *request, double texel,
                     const Atlas *atlas) {
    const RenderScene *render_scene = &exporter->render_scene;
    const Body *body = request->body;
    RenderPattern pattern = *pattern_of(exporter, body);
    pattern.height_map = pattern.normal_map = pattern.roughness_map = NULL;
    RenderMaterial material = *material_table_at(&render_scene->materials, body->desc_index);
    material.pattern = 0;
    material.texturing &= varies_in_color(&pattern) ? ~0 : ~HAS_FLAT_PATTERN;
    MaterialTable table = {.patterns = {&pattern, 1}, .noise_filter_scale = 0.6f};
    const Model *model = render_scene->model;
    uint32_t id = (uint32_t)(body - model->bodies.items);
    const Piece *piece = model_piece(model, id);
    Shape shape = piece ? piece_whole_shape(model, piece) : request->shape;
    Baking baking = {{&table, &material, shape, pattern_size(render_scene, body, shape), texel,
                      float3_from(request->color), model_whole_id(model, id)},
                     atlas->texels,
                     exporter->exec->cpu.isa};
    pool_run_ranges(exporter->exec->cpu.pool, (size_t)atlas->width * (size_t)atlas->height,
                    TEXELS_PER_TASK, bake_task, &baking);
}

static Atlas bake_body(const Exporter *exporter, const BakeRequest *request, const Mesh *mesh,
                       Uv *uvs) {
    Vec3 half = request->shape.half;
    double texel = scalar_max(sqrt(box_area(half) / request->texels),
                              2 * vec3_max_component(half) / MAX_ATLAS_SIDE);
    Atlas atlas = atlas_make(mesh, texel, uvs);
    // The ray tracer's box is sharp, and only its shading is rounded.
    for (int i = 0; request->shape.kind == SHAPE_BOX && i < atlas.width * atlas.height; i++) {
        BakeTexel *at = &atlas.texels[i];
        Vec3 out = cube_face(atlas.faces[i] % NO_FACE).out;
        Vec3 point = vec3_add(vec3_reject(vec3_from(at->point), out), vec3_mul(half, out));
        *at = (BakeTexel){float3_from(vec3_min(vec3_max(point, vec3_negate(half)), half)),
                          float3_from(out)};
    }
    evaluate(exporter, request, texel, &atlas);
    return atlas;
}

static void blend_texel(BakeTexel *to, const BakeTexel *from, double share) {
    to->color = float3_from(vec3_lerp(vec3_from(to->color), vec3_from(from->color), share));
    to->slope = float3_from(vec3_lerp(vec3_from(to->slope), vec3_from(from->slope), share));
    to->roughness += (from->roughness - to->roughness) * (float)share;
}

// Crops a square to `side`, and fades what lay beyond into the start of each row and column.
static void wrap_tile(Atlas *atlas, int side) {
    int width = atlas->width, overlap = width - side;
    BakeTexel *texels = atlas->texels;
    for (int y = 0; y < width; y++)
        for (int x = 0; x < overlap; x++)
            blend_texel(&texels[y * width + x], &texels[y * width + side + x],
                        1 - (x + 0.5) / overlap);
    for (int y = 0; y < side; y++) {
        for (int x = 0; x < side && y < overlap; x++)
            blend_texel(&texels[y * width + x], &texels[(side + y) * width + x],
                        1 - (y + 0.5) / overlap);
        memmove(&texels[y * side], &texels[y * width], (size_t)side * sizeof *texels);
    }
    atlas->width = atlas->height = side;
}

// In the pattern's sizes. Rows of boards and slabs line up every eight.
static double tile_period(const RenderPattern *pattern) {
    if (pattern->kind == PATTERN_WOOD)
        return 128;
    if (pattern_is_solid(pattern->kind))
        return 32;
    return pattern->kind == PATTERN_SPECKLE ? 12 : varies_in_color(pattern) ? PATTERN_PERIOD : 0.5;
}

static Atlas bake_plane(const Exporter *exporter, const BakeRequest *request, const Mesh *mesh,
                        Uv *uvs) {
    const RenderPattern *pattern = pattern_of(exporter, request->body);
    double length =
        tile_period(pattern) * pattern_size(&exporter->render_scene, request->body, request->shape);
    int side = (int)sqrt(request->texels) / 16 * 16 + 16;
    int width = side + (is_regular(pattern) ? 0 : (int)(side * TILE_OVERLAP));
    size_t count = (size_t)width * (size_t)width;
    enum { TOP_FACE = 2 };
    Atlas atlas = {width, width, memory_new(count, sizeof(BakeTexel)),
                   memset(memory_new(count, 1), TOP_FACE, count)};
    // The tile is centred on the plane's origin, where the action usually is.
    double texel = length / side, start = (texel - length) / 2;
    for (int y = 0; y < width; y++)
        for (int x = 0; x < width; x++)
            atlas.texels[y * width + x] =
                (BakeTexel){float3_from((Vec3){start + x * texel, 0, start + y * texel}),
                            float3_from(PLANE_NORMAL)};
    evaluate(exporter, request, texel, &atlas);
    wrap_tile(&atlas, side);
    shape_map_picture(mesh, request->shape, (Uv){(float)length, (float)length}, uvs);
    return atlas;
}

// A viewer takes the image's right to be the way that u grows along the surface.
static void store_normal(const BakeTexel *texel, CubeFace face, uint8_t *pixel) {
    Vec3 normal = vec3_from(texel->normal), slope = vec3_from(texel->slope);
    Vec3 right = vec3_normalize(vec3_cross(normal, face.down));
    normal_map_pixel(vec3_dot(slope, right), vec3_dot(slope, vec3_cross(normal, right)), pixel);
}

static void store_texel(const Atlas *atlas, size_t at, TextureSlot slot, uint8_t *pixel) {
    const BakeTexel *texel = &atlas->texels[at];
    if (slot == SLOT_NORMAL) {
        store_normal(texel, cube_face(atlas->faces[at]), pixel);
    } else if (slot == SLOT_COLOR) {
        for (int k = 0; k < 3; k++)
            pixel[k] = srgb_byte_from_linear(vec3_at(vec3_from(texel->color), k));
    } else {
        pixel[0] = pixel[2] = 255;
        pixel[1] = (uint8_t)lround(255 * scalar_clamp(texel->roughness, 0, 1));
    }
}

// A texel that nothing shows repeats the one before, which costs nothing and suits mipmaps.
static Image image_of(const Atlas *atlas, TextureSlot slot) {
    Image image = {0};
    image_reshape(&image, atlas->width, atlas->height, 3);
    size_t count = image.pixels.count / 3, first = 0;
    while (first < count && atlas->faces[first] == NO_FACE)
        first++;
    uint8_t pixel[3] = {0};
    for (size_t at = 0; at < count; at++) {
        if (atlas->faces[at] != NO_FACE || (at == 0 && first < count))
            store_texel(atlas, at ? at : first, slot, pixel);
        memcpy(image.pixels.items + 3 * at, pixel, sizeof pixel);
    }
    return image;
}

void texture_set_bake(TextureSet *set, Exporter *exporter, const BakeRequest *request, Mesh *mesh,
                      int uv_set) {
    const RenderPattern *pattern = pattern_of(exporter, request->body);
    bool is_plane = request->shape.kind == SHAPE_PLANE;
    ARRAY_RESIZE(mesh->uvs[uv_set], 3 * mesh->triangles.count);
    Atlas atlas =
        (is_plane ? bake_plane : bake_body)(exporter, request, mesh, mesh->uvs[uv_set].items);
    const bool varies[SLOT_COUNT] = {[SLOT_COLOR] = varies_in_color(pattern),
                                     [SLOT_METAL_ROUGH] = pattern->roughness_variation > 0,
                                     [SLOT_NORMAL] = pattern->bump > 0};
    TextureWrap wrap = is_plane ? WRAP_REPEAT : WRAP_CLAMP;
    for (TextureSlot slot = 0; slot < SLOT_COUNT; slot++) {
        if (!varies[slot] || set->slots[slot])
            continue;
        Image image = image_of(&atlas, slot);
        set->slots[slot] =
            texture_info(&exporter->glb, texture_add_image(exporter, &image),
                         &(TextureMap){.uv_set = uv_set, .wrap_u = wrap, .wrap_v = wrap});
        set->has_whole_roughness |= slot == SLOT_METAL_ROUGH;
    }
    free(atlas.texels);
    free(atlas.faces);
}
