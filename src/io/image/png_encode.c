// PNG encoding to memory, through libpng's simplified API.
#include "io/image/png_file.h"

#include <png.h>

bool png_encode(const Image *image, Bytes *content, Error *error) {
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = (png_uint_32)image->width,
                     .height = (png_uint_32)image->height,
                     .format = PNG_FORMAT_RGB,
                     .flags = PNG_IMAGE_FLAG_FAST};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
    ARRAY_RESERVE(*content, size);
    bool ok =
        png_image_write_to_memory(&png, content->items, &size, 0, image->pixels.items, 0, NULL);
    content->count = ok ? size : 0;
    return ok || FAIL(error, "cannot make a PNG: %s", png.message);
}
