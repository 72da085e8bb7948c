#include "draw/overlay/layer.h"

#include "core/model/pixel.h"

void layer_open(Layer *layer, Image *image) {
    layer->image = image;
    layer->scale = 1;
    ARRAY_EXTEND(layer->pixels, (size_t)image->width * (size_t)image->height);
    cairo_surface_t *surface = cairo.image_surface_create_for_data(
        (unsigned char *)layer->pixels.items, CAIRO_FORMAT_ARGB32, image->width, image->height,
        image->width * (int)sizeof(uint32_t));
    layer->cr = cairo.create(surface);
    cairo.surface_destroy(surface);
}

void layer_scale(Layer *layer, double scale) {
    layer->scale *= scale;
    cairo.scale(layer->cr, scale, scale);
}

static void erase_pixel(Layer *layer, size_t pixel, float amount) {
    FloatRgba empty = layer->image->channels == 4 ? (FloatRgba){0} : (FloatRgba){{1, 1, 1, 1}};
    pixel_store(layer->image, pixel, pixel_lerp(pixel_load(layer->image, pixel), empty, amount));
    uint32_t word = 0;
    for (int shift = 0; shift < 32; shift += 8)
        word |= (uint32_t)((float)(layer->pixels.items[pixel] >> shift & 255) * (1 - amount))
                << shift;
    layer->pixels.items[pixel] = word;
}

void layer_erase(Layer *layer, Rect rect, double feather) {
    const Image *image = layer->image;
    double scale = layer->scale;
    rect = (Rect){rect.x * scale, rect.y * scale, rect.width * scale, rect.height * scale};
    feather *= scale;
    double right = rect.x + rect.width, bottom = rect.y + rect.height;
    cairo.surface_flush(cairo.get_target(layer->cr));
    for (int y = (int)scalar_max(rect.y, 0); y < image->height && y < bottom; y++) {
        for (int x = (int)scalar_max(rect.x, 0); x < image->width && x < right; x++) {
            double inside = scalar_min(scalar_min(x + 0.5 - rect.x, right - x - 0.5),
                                       scalar_min(y + 0.5 - rect.y, bottom - y - 0.5));
            if (inside > 0)
                erase_pixel(layer, (size_t)y * (size_t)image->width + (size_t)x,
                            (float)scalar_min(inside / feather, 1));
        }
    }
    cairo.surface_mark_dirty(cairo.get_target(layer->cr));
}

static void composite_pixel(Layer *layer, size_t pixel) {
    uint32_t word = layer->pixels.items[pixel];
    FloatRgba paint;
    for (int k = 0; k < 4; k++)
        paint.values[k] = (float)(word >> (k == 3 ? 24 : 16 - 8 * k) & 255) / 255;
    pixel_store(layer->image, pixel, pixel_over(paint, pixel_load(layer->image, pixel)));
    layer->pixels.items[pixel] = 0;
}

// Most of a layer is blank, and is skipped a span at a time.
bool layer_composite(Layer *layer, Error *error) {
    static const uint32_t blank[64];
    cairo_status_t status = cairo.status(layer->cr);
    cairo.surface_flush(cairo.get_target(layer->cr));
    cairo.destroy(layer->cr);
    layer->cr = NULL;
    size_t count = (size_t)layer->image->width * (size_t)layer->image->height;
    for (size_t first = 0; first < count; first += COUNT_OF(blank)) {
        size_t span = count - first < COUNT_OF(blank) ? count - first : COUNT_OF(blank);
        if (memcmp(layer->pixels.items + first, blank, span * sizeof *blank) == 0)
            continue;
        for (size_t i = first; i < first + span; i++)
            if (layer->pixels.items[i])
                composite_pixel(layer, i);
    }
    return status == CAIRO_STATUS_SUCCESS ||
           FAIL(error, "cannot draw the overlay: %s", cairo.status_to_string(status));
}
