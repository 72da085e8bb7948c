// Packs images into texels, and builds their mipmaps with a box filter in linear light.
#include "core/model/texture.h"

#include "core/math/srgb.h"
#include "core/model/texel.h"

enum { ROWS_PER_TASK = 64, MAX_COLOR_TEXEL = 4096 };

typedef struct {
    Texture *texture;
    const Image *image;
    const LinearImage *picture;
    const uint16_t *roots; // of TEXELS_COLOR, by the image's value
    const Texture *alpha;  // weights the mipmap's colours, or NULL
    int level;
} TextureJob;

static int side_at(int side, int level) { return side >> level ? side >> level : 1; }

static Texture texture_new(TexelFormat format, int width, int height) {
    Texture texture = {format, width, height};
    int32_t count = 0;
    do {
        texture.starts[texture.levels] = count;
        count += side_at(width, texture.levels) * side_at(height, texture.levels);
    } while ((width | height) >> texture.levels++ > 1);
    texture.texels = memory_new((size_t)count, sizeof *texture.texels);
    return texture;
}

// From 0 to 1.
static inline Texel pixel_at(const Image *image, size_t pixel) {
    size_t at = pixel * (size_t)image->channels;
    unsigned max = image->is_16bit ? UINT16_MAX : UINT8_MAX;
    return texel_from_fields(image_value(image, at), image_value(image, at + 1),
                             image_value(image, at + 2),
                             image->channels == 4 ? image_value(image, at + 3) : max) /
           (float)max;
}

// A map that stores only two parts has a black third.
static inline uint32_t pack_normal(Texel pixel) {
    Texel normal = 2 * pixel - 1, squares = normal * normal;
    float length = sqrtf(squares[0] + squares[1] + (normal[2] > 0 ? squares[2] : 0));
    normal /= normal[2] > 0 || length > 1 ? length : 1;
    return texel_pack_signed(normal[0], normal[1], 0);
}

static inline float height_at(const Image *image, int x, int y) {
    size_t at = ((size_t)y * (size_t)image->width + (size_t)x) * (size_t)image->channels;
    return (float)image_value(image, at + 1) * (image->is_16bit ? 1.f / UINT16_MAX : 1.f / 255);
}

// Differences are one-sided at the borders, since the image may not tile.
static inline Texel slope_at(const Image *image, int x, int y) {
    int left = x - (x > 0), right = x + (x + 1 < image->width), top = y - (y > 0),
        bottom = y + (y + 1 < image->height);
    return (Texel){
        (height_at(image, right, y) - height_at(image, left, y)) * (right - left > 1 ? 0.5f : 1),
        (height_at(image, x, bottom) - height_at(image, x, top)) * (bottom - top > 1 ? 0.5f : 1)};
}

static float steepest_slope(const Image *image) {
    float steepest = 1e-6f;
    for (int y = 0; y < image->height; y++) {
        for (int x = 0; x < image->width; x++) {
            Texel slope = slope_at(image, x, y);
            for (int k = 0; k < 2; k++)
                steepest = fabsf(slope[k]) > steepest ? fabsf(slope[k]) : steepest;
        }
    }
    return steepest;
}

static void pack_rows(void *context, PoolRange rows) {
    const TextureJob *job = context;
    const Image image = *job->image;
    const uint16_t *roots = job->roots;
    uint32_t *texels = job->texture->texels;
    size_t width = (size_t)image.width, first = rows.first * width, end = rows.end * width;
    switch (job->texture->format) {
    case TEXELS_DATA:
        for (size_t i = first; i < end; i++)
            texels[i] = texel_pack(TEXELS_DATA, pixel_at(&image, i));
        break;
    case TEXELS_COLOR:
        for (size_t i = first, at = i * (size_t)image.channels; i < end;
             i++, at += (size_t)image.channels)
            texels[i] = roots[image_value(&image, at)] |
                        (uint32_t)roots[image_value(&image, at + 1)] << 10 |
                        (uint32_t)roots[image_value(&image, at + 2)] << 20;
        break;
    case TEXELS_NORMAL:
        for (size_t i = first; i < end; i++)
            texels[i] = pack_normal(pixel_at(&image, i));
        break;
    case TEXELS_SLOPE:
        for (size_t y = rows.first; y < rows.end; y++) {
            for (size_t x = 0; x < width; x++) {
                Texel slope = slope_at(&image, (int)x, (int)y) / job->texture->slope_unit;
                texels[y * width + x] = texel_pack_signed(slope[0], slope[1], 0);
            }
        }
    }
}

// The share of a coarse texel that is the `tap`th finer one under it. An odd side has three, which
// keeps the mean.
static inline float tap_weight(int side, int index, int tap) {
    if (side % 2 == 0 || side == 1)
        return side == 1 ? 1 : 0.5f;
    int half = side / 2;
    return (float)(tap == 0 ? half - index : tap == 1 ? half : index + 1) / (float)side;
}

static inline int tap_count(int side) { return side == 1 ? 1 : 2 + side % 2; }

static inline __attribute__((always_inline)) void
reduce_rows_of(const TextureJob *job, PoolRange rows, TexelFormat format, bool is_even) {
    const Texture *texture = job->texture;
    int width = side_at(texture->width, job->level - 1),
        height = side_at(texture->height, job->level - 1), half = side_at(width, 1);
    const uint32_t *from = texture->texels + texture->starts[job->level - 1],
                   *alphas = job->alpha ? job->alpha->texels + (from - texture->texels) : NULL;
    int tap_rows = is_even ? 2 : tap_count(height), tap_columns = is_even ? 2 : tap_count(width);
    uint32_t *to = texture->texels + texture->starts[job->level];
    for (int y = (int)rows.first; y < (int)rows.end; y++) {
        for (int x = 0; x < half; x++) {
            Texel sum = {0};
            float total = 0;
            UNROLLED for (int row = 0; row < tap_rows; row++) {
                UNROLLED for (int column = 0; column < tap_columns; column++) {
                    int at = (2 * y + row) * width + 2 * x + column;
                    float weight =
                        is_even ? 1 : tap_weight(height, y, row) * tap_weight(width, x, column);
                    if (format == TEXELS_COLOR && alphas)
                        weight *= (float)(alphas[at] >> 24) + 0.01f;
                    sum += weight * texel_unpack(format, from[at]);
                    total += weight;
                }
            }
            to[y * half + x] = texel_pack(format, sum / total);
        }
    }
}

// The usual cases get loops of their own.
static void reduce_rows(void *context, PoolRange rows) {
    const TextureJob *job = context;
    const Texture *texture = job->texture;
    if ((side_at(texture->width, job->level - 1) | side_at(texture->height, job->level - 1)) & 1)
        reduce_rows_of(job, rows, texture->format, false);
    else if (texture->format == TEXELS_DATA)
        reduce_rows_of(job, rows, TEXELS_DATA, true);
    else if (texture->format == TEXELS_COLOR)
        reduce_rows_of(job, rows, TEXELS_COLOR, true);
    else
        reduce_rows_of(job, rows, TEXELS_NORMAL, true);
}

static void build_mipmap(TextureJob *job, Pool *pool) {
    for (job->level = 1; job->level < job->texture->levels; job->level++)
        pool_run_ranges(pool, (size_t)side_at(job->texture->height, job->level), ROWS_PER_TASK,
                        reduce_rows, job);
}

// A normal map is bluish, and its colours are unit vectors.
static bool is_normal_map(const Image *image) {
    size_t count = (size_t)image->width * (size_t)image->height, step = count / 4096 | 1;
    float blueness = 0, misfit = 0, samples = 0;
    for (size_t i = 0; i < count; i += step, samples++) {
        Texel normal = 2 * pixel_at(image, i) - 1, squares = normal * normal;
        blueness += normal[2] - (normal[0] + normal[1]) / 2;
        misfit += fabsf(squares[0] + squares[1] + squares[2] - 1);
    }
    return blueness > 0.2f * samples && misfit < 0.3f * samples;
}

static TexelFormat format_for(const Image *image, TextureKind kind) {
    if (kind == TEXTURE_BUMP)
        return is_normal_map(image) ? TEXELS_NORMAL : TEXELS_SLOPE;
    return kind == TEXTURE_DATA     ? TEXELS_DATA
           : kind == TEXTURE_NORMAL ? TEXELS_NORMAL
           : kind == TEXTURE_HEIGHT ? TEXELS_SLOPE
                                    : TEXELS_COLOR;
}

static uint16_t *srgb_roots_new(unsigned max) {
    uint16_t *roots = memory_new(max + 1, sizeof *roots);
    for (unsigned value = 0; value <= max; value++)
        roots[value] =
            (uint16_t)lround(COLOR_TEXEL_MAX * sqrt(linear_from_srgb_channel((double)value / max)));
    return roots;
}

static void classify_channels(Texture *texture) {
    uint32_t all = UINT32_MAX, unequal_bits = 0;
    for (int32_t i = 0; i < texture->width * texture->height; i++) {
        all &= texture->texels[i];
        unequal_bits |= texture->texels[i] ^ texture->texels[i] >> 1;
    }
    for (int k = 0; k < 4; k++) {
        texture->is_white[k] = (all >> 8 * k & 255) == 255;
        texture->is_black_or_white[k] = (unequal_bits >> 8 * k & 127) == 0;
    }
}

Texture texture_from_image(const Image *image, TextureKind kind, const Texture *data, Pool *pool) {
    Texture texture = texture_new(format_for(image, kind), image->width, image->height);
    uint16_t *roots = texture.format == TEXELS_COLOR
                          ? srgb_roots_new(image->is_16bit ? UINT16_MAX : UINT8_MAX)
                          : NULL;
    if (texture.format == TEXELS_SLOPE)
        texture.slope_unit = steepest_slope(image);
    TextureJob job = {&texture, image, .roots = roots,
                      .alpha = kind == TEXTURE_CUTOUT ? data : NULL};
    pool_run_ranges(pool, (size_t)image->height, ROWS_PER_TASK, pack_rows, &job);
    free(roots);
    if (texture.format == TEXELS_DATA)
        classify_channels(&texture);
    build_mipmap(&job, pool);
    Texel mean = texel_unpack(texture.format, texture.texels[texture.starts[texture.levels - 1]]);
    texture.mean = (Float3){mean[0], mean[1], mean[2]};
    return texture;
}

static void pack_picture_rows(void *context, PoolRange rows) {
    const TextureJob *job = context;
    size_t width = (size_t)job->picture->width;
    for (size_t i = rows.first * width; i < rows.end * width; i++) {
        Float3 color = job->picture->pixels[i];
        job->texture->texels[i] = texel_pack_color((Texel){color.x, color.y, color.z});
    }
}

Texture texture_from_picture(const LinearImage *picture, Pool *pool) {
    Texture texture = texture_new(TEXELS_COLOR, picture->width, picture->height);
    TextureJob job = {&texture, .picture = picture};
    pool_run_ranges(pool, (size_t)picture->height, ROWS_PER_TASK, pack_picture_rows, &job);
    build_mipmap(&job, pool);
    Vec3 sum = {0};
    for (int32_t i = 0; i < picture->width * picture->height; i++)
        sum = vec3_add(sum, vec3_min(vec3_from(picture->pixels[i]), vec3_splat(MAX_COLOR_TEXEL)));
    texture.mean = float3_from(vec3_scale(sum, 1.0 / (picture->width * picture->height)));
    return texture;
}
