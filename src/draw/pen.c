#include "draw/pen.h"

Vec3 pen_series_color(size_t index) {
    // Their yellow is too pale for a line on white, so grey takes its place.
    static const Vec3 colors[SERIES_COLORS] = {{0, 114, 178},   {213, 94, 0},  {0, 158, 115},
                                               {204, 121, 167}, {230, 159, 0}, {86, 180, 233},
                                               {90, 90, 90}};
    return vec3_scale(colors[index % SERIES_COLORS], 1.0 / 255);
}

void pen_color(cairo_t *cr, Vec3 color) { cairo.set_source_rgb(cr, color.x, color.y, color.z); }

void pen_set(cairo_t *cr, Vec3 color, double width, Dash dash) {
    static const struct {
        int count;
        double lengths[4];
    } patterns[DASH_COUNT] = {{0}, {2, {4, 2}}, {2, {1, 1.4}}, {4, {5, 1.5, 1, 1.5}}};
    double lengths[4];
    for (int i = 0; i < 4; i++)
        lengths[i] = patterns[dash].lengths[i] * width;
    pen_color(cr, color);
    cairo.set_line_width(cr, width);
    cairo.set_line_join(cr, CAIRO_LINE_JOIN_ROUND);
    cairo.set_line_cap(cr, CAIRO_LINE_CAP_BUTT);
    cairo.set_dash(cr, lengths, patterns[dash].count, 0);
}

void pen_line(cairo_t *cr, Point from, Point to) {
    cairo.move_to(cr, from.x, from.y);
    cairo.line_to(cr, to.x, to.y);
    cairo.stroke(cr);
}

void pen_polyline(cairo_t *cr, const Point *points, size_t count) {
    bool is_down = false;
    for (size_t i = 0; i < count; i++) {
        bool is_finite = isfinite(points[i].x) && isfinite(points[i].y);
        if (is_finite)
            (is_down ? cairo.line_to : cairo.move_to)(cr, points[i].x, points[i].y);
        is_down = is_finite;
    }
}

void pen_rectangle(cairo_t *cr, Rect rect) {
    cairo.rectangle(cr, rect.x, rect.y, rect.width, rect.height);
}

void pen_dot(cairo_t *cr, Point centre, double radius, Vec3 color, double outline,
             Vec3 outline_color) {
    cairo.new_path(cr);
    cairo.arc(cr, centre.x, centre.y, radius, 0, 2 * PI);
    cairo.close_path(cr);
    pen_color(cr, color);
    cairo.fill_preserve(cr);
    if (outline > 0) {
        pen_set(cr, outline_color, outline, DASH_NONE);
        cairo.stroke(cr);
    }
    cairo.new_path(cr);
}

// cairo's pixels are premultiplied ARGB words.
static uint32_t premultiply(const Image *image, size_t index) {
    unsigned values[4] = {0, 0, 0, 255};
    for (size_t channel = 0; channel < (size_t)image->channels; channel++) {
        unsigned value = image_value(image, index * (size_t)image->channels + channel);
        values[channel] = image->is_16bit ? (value + 128) / 257 : value;
    }
    uint32_t word = values[3];
    for (int channel = 0; channel < 3; channel++)
        word = word << 8 | (values[channel] * values[3] + 127) / 255;
    return word;
}

void pen_image(cairo_t *cr, const Image *image, Rect rect) {
    cairo_surface_t *surface =
        cairo.image_surface_create(image->channels == 4 ? CAIRO_FORMAT_ARGB32 : CAIRO_FORMAT_RGB24,
                                   image->width, image->height);
    uint8_t *data = memory_require(cairo.image_surface_get_data(surface));
    size_t stride = (size_t)cairo.image_surface_get_stride(surface), width = (size_t)image->width;
    for (size_t y = 0; y < (size_t)image->height; y++)
        for (size_t x = 0; x < width; x++) {
            uint32_t word = premultiply(image, y * width + x);
            memcpy(data + y * stride + x * sizeof word, &word, sizeof word);
        }
    cairo.surface_mark_dirty(surface);
    cairo.save(cr);
    cairo.translate(cr, rect.x, rect.y);
    cairo.scale(cr, rect.width / image->width, rect.height / image->height);
    cairo.set_source_surface(cr, surface, 0, 0);
    cairo.paint(cr);
    cairo.restore(cr);
    cairo.surface_destroy(surface);
}
