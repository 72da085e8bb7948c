#include "overlay/layer.h"

#include "model/paint.h"

void layer_open(Layer *layer, const Image *image) {
    ARRAY_EXTEND(layer->pixels, (size_t)image->width * (size_t)image->height);
    cairo_surface_t *surface = cairo.image_surface_create_for_data(
        (unsigned char *)layer->pixels.items, CAIRO_FORMAT_ARGB32, image->width, image->height,
        image->width * (int)sizeof(uint32_t));
    layer->cr = cairo.create(surface);
    cairo.surface_destroy(surface);
}

bool layer_lay(Layer *layer, Image *image, Error *error) {
    cairo_status_t status = cairo.status(layer->cr);
    cairo.surface_flush(cairo.get_target(layer->cr));
    cairo.destroy(layer->cr);
    layer->cr = NULL;
    for (size_t i = 0; i < (size_t)image->width * (size_t)image->height; i++) {
        uint32_t word = layer->pixels.items[i];
        if (!word)
            continue;
        Paint paint;
        for (int k = 0; k < 4; k++)
            paint.values[k] = (float)(word >> (k == 3 ? 24 : 16 - 8 * k) & 255) / 255;
        paint_put(image, i, paint_over(paint, paint_at(image, i)));
        layer->pixels.items[i] = 0;
    }
    return status == CAIRO_STATUS_SUCCESS ||
           FAIL(error, "cannot draw the overlay: %s", cairo.status_to_string(status));
}
