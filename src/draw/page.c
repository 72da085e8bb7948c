#include "draw/page.h"

#include "core/base/output_file.h"
#include "core/base/path.h"
#include "io/image/png_file.h"

#define POINTS_AN_INCH 72.0

bool page_format_of(const char *path, SheetFormat *format, Error *error) {
    static const char *const extensions[] = {".png", ".pdf", ".svg"};
    for (*format = PAGE_PNG; *format <= PAGE_SVG; ++*format)
        if (path_has_extension(path, extensions[*format]))
            return true;
    *format = PAGE_PNG;
    return path_is_stream(path) ||
           FAIL(error, "%s: a figure's name must end in .png, .pdf or .svg", path);
}

static cairo_status_t collect(void *content, const unsigned char *data, unsigned size) {
    bytes_append(content, data, size);
    return CAIRO_STATUS_SUCCESS;
}

static cairo_surface_t *create_surface(Page *sheet) {
    if (sheet->format == PAGE_PNG)
        return cairo.image_surface_create(sheet->is_transparent ? CAIRO_FORMAT_ARGB32
                                                                : CAIRO_FORMAT_RGB24,
                                          sheet->size.columns, sheet->size.rows);
    if (sheet->format == PAGE_SVG)
        return cairo.svg_surface_create_for_stream(collect, &sheet->content, sheet->width,
                                                   sheet->height);
    cairo_surface_t *surface =
        cairo.pdf_surface_create_for_stream(collect, &sheet->content, sheet->width, sheet->height);
    cairo.pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_CREATOR, "topple");
    // cairo leaves out a date that it cannot read.
    cairo.pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_CREATE_DATE, "");
    return surface;
}

static bool check_status(cairo_status_t status, Error *error) {
    return !status || FAIL(error, "cannot draw: %s", cairo.status_to_string(status));
}

bool page_open(Page *sheet, SheetFormat format, SheetSize size, bool is_transparent, Error *error) {
    *sheet = (Page){.width = size.columns / size.density,
                    .height = size.rows / size.density,
                    .size = size,
                    .format = format,
                    .is_transparent = is_transparent};
    if (!drawing_load(error))
        return false;
    sheet->surface = create_surface(sheet);
    cairo_t *cr = sheet->cr = cairo.create(sheet->surface);
    lettering_transcribe(cr, &sheet->transcript);
    if (format == PAGE_PNG)
        cairo.scale(cr, size.density, size.density);
    if (!is_transparent) {
        pen_color(cr, PAPER);
        cairo.paint(cr);
    }
    return check_status(cairo.status(cr), error);
}

Rect page_snap(const Page *sheet, Rect rect) {
    double density = sheet->size.density;
    return (Rect){round(rect.x * density) / density, round(rect.y * density) / density,
                  scalar_max(round(rect.width * density), 1) / density,
                  scalar_max(round(rect.height * density), 1) / density};
}

static void unpack_pixel(uint32_t word, int channels, uint8_t *pixel) {
    uint32_t alpha = channels == 4 ? word >> 24 : 255;
    // Clear pixels are white, so that a viewer which blends them in leaves no dark fringe.
    for (int channel = 0; channel < 3; channel++)
        pixel[channel] =
            alpha ? (uint8_t)(((word >> (16 - 8 * channel) & 255) * 255 + alpha / 2) / alpha) : 255;
    if (channels == 4)
        pixel[3] = (uint8_t)alpha;
}

static bool save_png(Page *sheet, const char *path, const char *settings, Pool *pool,
                     Error *error) {
    cairo.surface_flush(sheet->surface);
    const uint8_t *data = cairo.image_surface_get_data(sheet->surface);
    size_t stride = (size_t)cairo.image_surface_get_stride(sheet->surface);
    Image image = {0};
    image_reshape(&image, sheet->size.columns, sheet->size.rows, sheet->is_transparent ? 4 : 3);
    for (int y = 0; y < image.height; y++)
        for (size_t x = 0; x < (size_t)image.width; x++) {
            uint32_t word;
            memcpy(&word, data + (size_t)y * stride + x * sizeof word, sizeof word);
            unpack_pixel(word, image.channels, image_row(&image, y) + x * (size_t)image.channels);
        }
    PngWriter writer = {pool};
    PngNotes notes = {.settings = settings, .dpi = sheet->size.density * POINTS_AN_INCH};
    bool ok = png_file_write(&writer, path, &image, notes, error);
    png_writer_free(&writer);
    free(image.pixels.items);
    return ok;
}

// cairo writes letters as outlines, which look the same everywhere. Unseen text over them lets the
// figure be searched and read aloud.
static bool complete_svg(Page *sheet, const char *settings, Error *error) {
    text_append(&sheet->content, "%s", "");
    const char *drawn = (const char *)sheet->content.items, *start = strstr(drawn, "<svg");
    const char *body = start ? strchr(start, '>') : NULL, *end = strstr(drawn, "</svg>");
    if (!body || !end)
        return FAIL(error, "cannot draw: cairo's SVG is incomplete");
    bool in_pixels = sheet->size.is_for_screen;
    const char *unit = in_pixels ? "px" : "pt";
    Bytes svg = {0};
    text_append(&svg,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<svg "
                "xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" "
                "width=\"%g%s\" height=\"%g%s\" viewBox=\"0 0 %g %g\" version=\"1.1\">\n<metadata>",
                in_pixels ? sheet->size.columns : sheet->width, unit,
                in_pixels ? sheet->size.rows : sheet->height, unit, sheet->width, sheet->height);
    lettering_append_xml(&svg, settings);
    text_append(&svg, "</metadata>");
    bytes_append(&svg, body + 1, (size_t)(end - body - 1));
    text_append(&svg, "<g font-family=\"DejaVu Sans, sans-serif\" fill-opacity=\"0\">\n");
    if (sheet->transcript.svg.count)
        bytes_append(&svg, sheet->transcript.svg.items, sheet->transcript.svg.count);
    text_append(&svg, "</g>\n</svg>\n");
    free(sheet->content.items);
    sheet->content = svg;
    return true;
}

bool page_save(Page *sheet, const char *path, const char *settings, Pool *pool,
               const Progress *progress, Error *error) {
    if (!check_status(cairo.status(sheet->cr), error))
        return FAIL_WITHIN(error, "%s: ", path);
    if (sheet->transcript.missing)
        progress_warn(progress, WARNING_SHORT_RESULT,
                      "%s: no font has the character U+%04X, so a box stands for it", path,
                      sheet->transcript.missing);
    if (sheet->format == PAGE_PNG)
        return save_png(sheet, path, settings, pool, error);
    cairo.surface_finish(sheet->surface);
    if (!check_status(cairo.surface_status(sheet->surface), error) ||
        (sheet->format == PAGE_SVG && !complete_svg(sheet, settings, error)))
        return FAIL_WITHIN(error, "%s: ", path);
    return output_file_save(path, sheet->content.items, sheet->content.count, error);
}

void page_close(Page *sheet) {
    if (sheet->cr) {
        cairo.destroy(sheet->cr);
        cairo.surface_destroy(sheet->surface);
    }
    free(sheet->content.items);
    free(sheet->transcript.svg.items);
    *sheet = (Page){0};
}
