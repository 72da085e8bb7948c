#include "draw/page.h"

#include "core/base/checksum_comment.h"
#include "core/base/output_file.h"
#include "core/base/path.h"
#include "io/image/png_file.h"

#define POINTS_PER_INCH 72.0

bool page_format_of(const char *path, PageFormat *format, Error *error) {
    static const char *const extensions[] = {".png", ".pdf", ".svg"};
    for (*format = PAGE_PNG; *format <= PAGE_SVG; ++*format)
        if (path_has_extension(path, extensions[*format]))
            return true;
    *format = PAGE_PNG;
    return path_is_stream(path) ||
           FAIL(error, "%s: a figure's name must end in .png, .pdf or .svg", path);
}

static cairo_status_t append_output(void *content, const unsigned char *data, unsigned size) {
    bytes_append(content, data, size);
    return CAIRO_STATUS_SUCCESS;
}

static cairo_surface_t *create_surface(Page *page) {
    if (page->format == PAGE_PNG)
        return cairo.image_surface_create(page->is_transparent ? CAIRO_FORMAT_ARGB32
                                                               : CAIRO_FORMAT_RGB24,
                                          page->size.columns, page->size.rows);
    if (page->format == PAGE_SVG)
        return cairo.svg_surface_create_for_stream(append_output, &page->content, page->width,
                                                   page->height);
    cairo_surface_t *surface = cairo.pdf_surface_create_for_stream(append_output, &page->content,
                                                                   page->width, page->height);
    cairo.pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_CREATOR, "topple");
    // cairo leaves out a date that it cannot read.
    cairo.pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_CREATE_DATE, "");
    return surface;
}

static bool check_status(cairo_status_t status, Error *error) {
    return !status || FAIL(error, "cannot draw: %s", cairo.status_to_string(status));
}

bool page_open(Page *page, PageFormat format, PageSize size, bool is_transparent, Error *error) {
    *page = (Page){.width = size.columns / size.density,
                   .height = size.rows / size.density,
                   .size = size,
                   .format = format,
                   .is_transparent = is_transparent};
    if (!cairo_loader_init(error))
        return false;
    page->surface = create_surface(page);
    cairo_t *cr = page->cr = cairo.create(page->surface);
    text_attach_log(cr, &page->text_log);
    if (format == PAGE_PNG)
        cairo.scale(cr, size.density, size.density);
    if (!is_transparent) {
        pen_color(cr, BACKGROUND_COLOR);
        cairo.paint(cr);
    }
    return check_status(cairo.status(cr), error);
}

Rect page_snap(const Page *page, Rect rect) {
    double density = page->size.density;
    return (Rect){round(rect.x * density) / density, round(rect.y * density) / density,
                  scalar_max(round(rect.width * density), 1) / density,
                  scalar_max(round(rect.height * density), 1) / density};
}

static void unpremultiply(uint32_t word, int channels, uint8_t *pixel) {
    uint32_t alpha = channels == 4 ? word >> 24 : 255;
    // Transparent pixels are white, so that a viewer which blends them in leaves no dark fringe.
    for (int channel = 0; channel < 3; channel++)
        pixel[channel] =
            (uint8_t)(alpha ? ((word >> (16 - 8 * channel) & 255) * 255 + alpha / 2) / alpha : 255);
    if (channels == 4)
        pixel[3] = (uint8_t)alpha;
}

static bool save_png(Page *page, const char *path, const char *settings, Pool *pool, Error *error) {
    cairo.surface_flush(page->surface);
    const uint8_t *data = cairo.image_surface_get_data(page->surface);
    size_t stride = (size_t)cairo.image_surface_get_stride(page->surface);
    Image image = {0};
    image_reshape(&image, page->size.columns, page->size.rows, page->is_transparent ? 4 : 3);
    for (int y = 0; y < image.height; y++)
        for (size_t x = 0; x < (size_t)image.width; x++) {
            uint32_t word;
            memcpy(&word, data + (size_t)y * stride + x * sizeof word, sizeof word);
            unpremultiply(word, image.channels, image_row(&image, y) + x * (size_t)image.channels);
        }
    PngWriter writer = {pool};
    PngMetadata metadata = {.settings = settings, .dpi = page->size.density * POINTS_PER_INCH};
    bool ok = png_file_write(&writer, path, &image, metadata, error);
    png_writer_free(&writer);
    free(image.pixels.items);
    return ok;
}

// cairo writes glyphs as outlines, which look the same everywhere. Invisible text over them lets
// the figure be searched and read aloud.
static bool complete_svg(Page *page, const char *settings, Error *error) {
    text_append(&page->content, "%s", "");
    const char *drawn = (const char *)page->content.items, *start = strstr(drawn, "<svg");
    const char *body = start ? strchr(start, '>') : NULL, *end = strstr(drawn, "</svg>");
    if (!body || !end)
        return FAIL(error, "cannot draw: cairo's SVG is incomplete");
    bool in_pixels = page->size.is_for_screen;
    const char *unit = in_pixels ? "px" : "pt";
    Bytes svg = {0};
    text_append(&svg,
                SVG_START
                "width=\"%g%s\" height=\"%g%s\" viewBox=\"0 0 %g %g\" version=\"1.1\">\n<metadata>",
                in_pixels ? page->size.columns : page->width, unit,
                in_pixels ? page->size.rows : page->height, unit, page->width, page->height);
    text_append_xml(&svg, settings);
    text_append(&svg, "</metadata>");
    bytes_append(&svg, body + 1, (size_t)(end - body - 1));
    text_append(&svg, "<g font-family=\"DejaVu Sans, sans-serif\" fill-opacity=\"0\">\n");
    if (page->text_log.svg.count)
        bytes_append(&svg, page->text_log.svg.items, page->text_log.svg.count);
    text_append(&svg, "</g>\n</svg>\n");
    free(page->content.items);
    page->content = svg;
    return true;
}

bool page_save(Page *page, const char *path, const char *settings, Pool *pool,
               const Progress *progress, Error *error) {
    if (!check_status(cairo.status(page->cr), error))
        return FAIL_PREFIXED(error, "%s: ", path);
    if (page->text_log.missing)
        progress_warn(progress, WARNING_INCOMPLETE,
                      "%s: no font has the character U+%04X, so a box stands for it", path,
                      page->text_log.missing);
    if (page->format == PAGE_PNG)
        return save_png(page, path, settings, pool, error);
    cairo.surface_finish(page->surface);
    if (!check_status(cairo.surface_status(page->surface), error) ||
        (page->format == PAGE_SVG && !complete_svg(page, settings, error)))
        return FAIL_PREFIXED(error, "%s: ", path);
    bool is_svg = page->format == PAGE_SVG;
    checksum_comment_append(&page->content, is_svg ? "<!-- " : "%", is_svg ? " -->" : "");
    return output_file_save(path, page->content.items, page->content.count, error);
}

void page_close(Page *page) {
    if (page->cr) {
        cairo.destroy(page->cr);
        cairo.surface_destroy(page->surface);
    }
    free(page->content.items);
    free(page->text_log.svg.items);
    *page = (Page){0};
}
