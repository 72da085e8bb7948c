// Images as the ray tracer reads them: mipmapped textures of 32 bits a texel, and linear pictures.
#pragma once

#include "core/base/pool.h"
#include "core/math/vec3.h"
#include "core/model/image.h"

enum {
    MAX_TEXTURE_PIXELS = 1 << 27, // a map of 16384 by 8192
    MAX_TOTAL_TEXTURE_PIXELS = 1 << 29,
    MAX_TEXTURE_LEVELS = 28,
};

// A file does not say how deep its height map is, so white is this share of the image's width.
#define HEIGHT_MAP_DEPTH 0.02f

// Linear light, top row first. Every value is finite, and none is negative.
typedef struct {
    int width, height;
    Float3 *pixels;
} LinearImage;

// What an image is used for.
typedef enum {
    TEXTURE_DATA,    // four linear channels
    TEXTURE_PICTURE, // a scene's colour, upright and over white
    TEXTURE_COLOR,   // a model's; its alpha is ignored
    TEXTURE_CUTOUT,  // likewise, but the mipmap leaves out the colour of transparent texels
    TEXTURE_NORMAL,
    TEXTURE_HEIGHT,
    TEXTURE_BUMP, // a normal map or a height map, whichever its pixels are
    TEXTURE_KINDS,
} TextureKind;

// Fields are listed from the lowest bit.
typedef enum {
    TEXELS_DATA, // four bytes
    // Square roots of linear red, green and blue in 10 bits each, which is finer than 8-bit sRGB
    // and quicker to decode. They are multiplied by 4 to the power of the last 2 bits.
    TEXELS_COLOR,
    // A unit normal's parts toward the image's right and top in 12 bits each, from -1 to 1, and in
    // 8 bits their standard deviation within the texel (Olano and Baker, "LEAN mapping", 2010).
    TEXELS_NORMAL,
    TEXELS_SLOPE, // likewise for a height's rise per texel rightward and downward
} TexelFormat;

enum { COLOR_TEXEL_MAX = 1023, SIGNED_TEXEL_MAX = 2047 };

// A zeroed Texture is empty. Each level has half the sides of the one before, rounded down, and
// the last is one texel.
typedef struct {
    TexelFormat format;
    int width, height, levels;
    Float3 mean;      // of TEXELS_COLOR, more exactly than its last level
    float slope_unit; // of TEXELS_SLOPE, where white is 1 above black
    // Of TEXELS_DATA, by channel.
    bool is_white[4], is_black_or_white[4];
    int32_t starts[MAX_TEXTURE_LEVELS]; // of each level in `texels`
    uint32_t *texels;
} Texture;

// For any kind but TEXTURE_PICTURE. `data` is the image's TEXTURE_DATA, which only TEXTURE_CUTOUT
// needs. The pool may be NULL.
Texture texture_from_image(const Image *image, TextureKind kind, const Texture *data, Pool *pool);
Texture texture_from_picture(const LinearImage *picture, Pool *pool);
