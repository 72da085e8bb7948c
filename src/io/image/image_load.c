#include "io/image/image_load.h"

#include "core/math/scalar.h"
#include "core/math/srgb.h"
#include "io/image/hdr_file.h"
#include "io/image/png_file.h"

// The linear value of each sRGB code from 0 to `max`. The caller frees it.
static double *srgb_decode_table(unsigned max) {
    double *linear = memory_new(max + 1, sizeof *linear);
    for (unsigned value = 0; value < max; value++)
        linear[value] = linear_from_srgb_channel((double)value / max);
    linear[max] = 1;
    return linear;
}

static LinearImage picture_from_image(const Image *image) {
    size_t count = (size_t)image->width * (size_t)image->height;
    LinearImage picture = {image->width, image->height, memory_new(count, sizeof(Float3))};
    unsigned max = image->is_16bit ? UINT16_MAX : UINT8_MAX;
    double *linear = srgb_decode_table(max);
    for (size_t i = 0, at = 0; i < count; i++, at += (size_t)image->channels) {
        double alpha = image->channels == 4 ? (double)image_value(image, at + 3) / max : 1;
        Vec3 color = {linear[image_value(image, at)], linear[image_value(image, at + 1)],
                      linear[image_value(image, at + 2)]};
        picture.pixels[i] = float3_from(vec3_add(vec3_scale(color, alpha), vec3_splat(1 - alpha)));
    }
    free(linear);
    return picture;
}

bool image_load_linear(const Bytes *content, LinearImage *picture, Error *error) {
    if (!content->count)
        return FAIL(error, "the file is empty");
    if (hdr_has_signature(content))
        return hdr_decode(content, picture, error) ||
               FAIL_PREFIXED(error, "damaged or unreadable Radiance picture: ");
    if (!png_has_signature(content))
        return FAIL(error, "not a PNG or a Radiance .hdr picture; convert it to one of those");
    Image image = {0};
    bool ok = png_decode(content, MAX_TEXTURE_PIXELS, &image, error);
    if (ok)
        *picture = picture_from_image(&image);
    free(image.pixels.items);
    return ok;
}
