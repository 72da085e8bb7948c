// Puts a side-by-side film's frame together from its panels' pictures.
#include "animation/series/live_chart.h"
#include "core/model/pixel.h"
#include "render/post/alpha.h"
#include "tools/movie/panel_film.h"

// The chart's text, over the captions'.
#define CHART_TEXT_SCALE 0.7

static void clear_page(const PanelFilm *film, const PanelImage *panels, Image *page) {
    int channels = 3;
    for (size_t i = 0; i < film->plan.layout.count; i++) {
        page->is_16bit |= panels[i].image->is_16bit;
        channels = panels[i].image->channels > channels ? panels[i].image->channels : channels;
    }
    image_reshape(page, film->plan.page.render.width, film->plan.page.render.height, channels);
    Vec3 color = film->captions.theme.background;
    FloatRgba paper = {{(float)color.x, (float)color.y, (float)color.z, 1}};
    for (size_t x = 0; x < (size_t)page->width; x++)
        pixel_store(page, x, channels == 4 ? (FloatRgba){0} : paper);
    for (int y = 1; y < page->height; y++)
        memcpy(image_row(page, y), image_row(page, 0), image_row_bytes(page));
}

static void paste(Image *page, const Image *panel, int left, int top) {
    bool is_alike = panel->channels == page->channels && panel->is_16bit == page->is_16bit;
    size_t pixel_bytes = image_row_bytes(page) / (size_t)page->width, width = (size_t)panel->width;
    for (int y = 0; y < panel->height; y++) {
        size_t start = (size_t)(top + y) * (size_t)page->width + (size_t)left;
        if (is_alike)
            memcpy(page->pixels.items + start * pixel_bytes, image_row(panel, y),
                   image_row_bytes(panel));
        for (size_t x = 0; !is_alike && x < width; x++)
            pixel_store(page, start + x, pixel_load(panel, (size_t)y * width + x));
    }
}

static void extend(RowSpan *span, int top, int bottom) {
    if (bottom <= top)
        return;
    span->top = top < span->top ? top : span->top;
    span->bottom = bottom > span->bottom ? bottom : span->bottom;
}

bool panel_film_compose(const PanelFilm *film, const PanelImage *panels, double frame, Layer *layer,
                        Image *page, RowSpan *changed, Error *error) {
    const PanelLayout *layout = &film->plan.layout;
    int height = film->plan.page.render.height;
    *changed = page->pixels.count ? (RowSpan){height, 0} : (RowSpan){0, height};
    clear_page(film, panels, page);
    for (size_t i = 0; i < layout->count; i++) {
        int x, y;
        panel_layout_corner(layout, i, &x, &y);
        paste(page, panels[i].image, x, y);
        extend(changed, y + panels[i].changed.top, y + panels[i].changed.bottom);
    }
    const Captions *captions = &film->captions;
    double time = animation_time(film->animations, frame);
    View view = animation_view(film->animations, frame);
    layer_open(layer, page);
    captions_draw(layer->cr, captions, &view, time);
    if (captions->scene->overlay.time)
        extend(changed, 0, layout->top);
    if (film->plan.has_chart) {
        chart_draw_at(layer->cr, &film->chart, layout->chart, CHART_TEXT_SCALE * captions->theme.em,
                      captions->theme.foreground, time);
        extend(changed, 0, height);
    }
    bool ok = layer_composite(layer, error);
    image_bleed_alpha(page);
    if (page->channels == 4)
        extend(changed, 0, height);
    return ok;
}
