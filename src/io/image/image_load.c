#include "io/image/image_load.h"

#include "core/math/scalar.h"
#include "core/math/srgb.h"
#include "io/image/codec_image.h"
#include "io/image/exr_file.h"
#include "io/image/hdr_file.h"
#include "io/image/jpeg_file.h"
#include "io/image/png_file.h"

static const struct {
    const char *name;
    enum AVCodecID codec; // if libavcodec decodes it
} FORMATS[] = {
    [IMAGE_PNG] = {"PNG"},
    [IMAGE_JPEG] = {"JPEG"},
    [IMAGE_RADIANCE] = {"Radiance picture"},
    [IMAGE_EXR] = {"OpenEXR image"},
    [IMAGE_WEBP] = {"WebP image", AV_CODEC_ID_WEBP},
    [IMAGE_TIFF] = {"TIFF image", AV_CODEC_ID_TIFF},
    [IMAGE_BMP] = {"BMP image", AV_CODEC_ID_BMP},
    [IMAGE_TGA] = {"TGA image", AV_CODEC_ID_TARGA},
};

static bool has_bytes(const Bytes *content, size_t at, const char *bytes, size_t count) {
    return content->count >= at + count && memcmp(content->items + at, bytes, count) == 0;
}

// TGA has no signature, so this looks for a valid palette flag, image type and pixel size.
static bool resembles_tga(const Bytes *content) {
    enum { HEADER_BYTES = 18, RUN_LENGTH = 8 };
    if (content->count < HEADER_BYTES)
        return false;
    int type = content->items[2] & ~RUN_LENGTH, bits = content->items[16];
    return content->items[1] <= 1 && type >= 1 && type <= 3 &&
           (bits == 8 || bits == 15 || bits == 16 || bits == 24 || bits == 32);
}

ImageFormat image_format(const Bytes *content) {
    if (png_has_signature(content))
        return IMAGE_PNG;
    if (has_bytes(content, 0, "\xff\xd8\xff", 3))
        return IMAGE_JPEG;
    if (hdr_has_signature(content))
        return IMAGE_RADIANCE;
    if (has_bytes(content, 0, "v/1\1", 4))
        return IMAGE_EXR;
    if (has_bytes(content, 0, "RIFF", 4) && has_bytes(content, 8, "WEBP", 4))
        return IMAGE_WEBP;
    if (has_bytes(content, 0, "II*\0", 4) || has_bytes(content, 0, "MM\0*", 4))
        return IMAGE_TIFF;
    if (has_bytes(content, 0, "BM", 2))
        return IMAGE_BMP;
    return resembles_tga(content) ? IMAGE_TGA : IMAGE_UNKNOWN;
}

static bool fail_damaged(ImageFormat format, Error *error) {
    return FAIL_PREFIXED(error, "damaged or unreadable %s: ", FORMATS[format].name);
}

static bool read_linear_size(ImageFormat format, const Bytes *content, Image *image, Error *error) {
    LinearImage picture = {0};
    bool ok = (format == IMAGE_EXR ? exr_read_size : hdr_read_size)(content, &picture, error);
    image->width = picture.width;
    image->height = picture.height;
    return ok || fail_damaged(format, error);
}

static bool read_size(ImageFormat format, const Bytes *content, Image *image, Error *error) {
    switch (format) {
    case IMAGE_UNKNOWN:
        return FAIL(error, "%s",
                    content->count ? "not a PNG, JPEG, OpenEXR, Radiance .hdr, WebP, TIFF, "
                                     "BMP or TGA picture; convert it to one of those"
                                   : "the file is empty");
    case IMAGE_PNG:
        return png_read_header(content, image, NULL, error);
    case IMAGE_JPEG:
        return jpeg_load_library(error) &&
               (jpeg_read_size(content, image, error) || fail_damaged(format, error));
    case IMAGE_RADIANCE:
        return read_linear_size(format, content, image, error);
    case IMAGE_EXR:
        return exr_load_libraries(error) && read_linear_size(format, content, image, error);
    default:
        return ffmpeg_load_codecs("this format", error) &&
               (codec_image_read_size(FORMATS[format].codec, content, image, error) ||
                fail_damaged(format, error));
    }
}

bool image_read_size(const Bytes *content, Image *image, Error *error) {
    return read_size(image_format(content), content, image, error) &&
           ((size_t)image->width * (size_t)image->height <= MAX_TEXTURE_PIXELS ||
            FAIL(error, "%d by %d pixels is over the limit of %d in all", image->width,
                 image->height, MAX_TEXTURE_PIXELS));
}

static bool is_linear(ImageFormat format) {
    return format == IMAGE_RADIANCE || format == IMAGE_EXR;
}

static bool decode_linear(ImageFormat format, const Bytes *content, LinearImage *picture,
                          Error *error) {
    return image_read_size(content, &(Image){0}, error) &&
           ((format == IMAGE_EXR ? exr_decode : hdr_decode)(content, picture, error) ||
            fail_damaged(format, error));
}

static bool decode_integers(ImageFormat format, const Bytes *content, Image *image, Error *error) {
    if (!image_read_size(content, image, error))
        return false;
    if (format == IMAGE_PNG)
        return png_decode(content, MAX_TEXTURE_PIXELS, image, error);
    return (format == IMAGE_JPEG
                ? jpeg_decode(content, image, error)
                : codec_image_decode(FORMATS[format].codec, content, image, error)) ||
           fail_damaged(format, error);
}

static unsigned srgb_encode_16bit(double linear) {
    double value = srgb_from_linear_channel(linear);
    return value < 1 ? (unsigned)(value * UINT16_MAX + 0.5) : UINT16_MAX;
}

static void image_from_picture(const LinearImage *picture, Image *image) {
    image->is_16bit = true;
    image_reshape(image, picture->width, picture->height, 3);
    for (size_t i = 0; i < (size_t)picture->width * (size_t)picture->height; i++) {
        image_set_value(image, 3 * i, srgb_encode_16bit(picture->pixels[i].x));
        image_set_value(image, 3 * i + 1, srgb_encode_16bit(picture->pixels[i].y));
        image_set_value(image, 3 * i + 2, srgb_encode_16bit(picture->pixels[i].z));
    }
}

bool image_decode(const Bytes *content, Image *image, Error *error) {
    ImageFormat format = image_format(content);
    if (!is_linear(format))
        return decode_integers(format, content, image, error);
    LinearImage picture;
    if (!decode_linear(format, content, &picture, error))
        return false;
    image_from_picture(&picture, image);
    free(picture.pixels);
    return true;
}

// The linear value of each sRGB code from 0 to `max`. The caller frees it.
static double *srgb_decode_table(unsigned max) {
    double *linear = memory_new(max + 1, sizeof *linear);
    for (unsigned value = 0; value < max; value++)
        linear[value] = linear_from_srgb_channel((double)value / max);
    linear[max] = 1;
    return linear;
}

// Where the stored pixel (x, y) is shown, by the Exif orientation. From 5 up, rows become columns.
static size_t upright_index(const Image *image, int orientation, int x, int y) {
    static const bool FLIPS_X[9] = {[2] = true, [3] = true, [7] = true, [8] = true},
                      FLIPS_Y[9] = {[3] = true, [4] = true, [6] = true, [7] = true};
    size_t across = (size_t)(FLIPS_X[orientation] ? image->width - 1 - x : x),
           down = (size_t)(FLIPS_Y[orientation] ? image->height - 1 - y : y);
    return orientation < 5 ? down * (size_t)image->width + across
                           : across * (size_t)image->height + down;
}

static LinearImage picture_from_image(const Image *image, int orientation) {
    LinearImage picture = {
        orientation < 5 ? image->width : image->height,
        orientation < 5 ? image->height : image->width,
        memory_new((size_t)image->width * (size_t)image->height, sizeof(Float3))};
    unsigned max = image->is_16bit ? UINT16_MAX : UINT8_MAX;
    double *linear = srgb_decode_table(max);
    size_t at = 0;
    for (int y = 0; y < image->height; y++) {
        for (int x = 0; x < image->width; x++, at += (size_t)image->channels) {
            double alpha = image->channels == 4 ? (double)image_value(image, at + 3) / max : 1;
            Vec3 color = {linear[image_value(image, at)], linear[image_value(image, at + 1)],
                          linear[image_value(image, at + 2)]};
            picture.pixels[upright_index(image, orientation, x, y)] =
                float3_from(vec3_add(vec3_scale(color, alpha), vec3_splat(1 - alpha)));
        }
    }
    free(linear);
    return picture;
}

bool image_load_linear(const Bytes *content, LinearImage *picture, Error *error) {
    ImageFormat format = image_format(content);
    if (is_linear(format))
        return decode_linear(format, content, picture, error);
    Image image = {0};
    bool ok = decode_integers(format, content, &image, error);
    if (ok)
        *picture = picture_from_image(&image, format == IMAGE_JPEG ? jpeg_orientation(content) : 1);
    free(image.pixels.items);
    return ok;
}
