// A page to draw on, which becomes a PNG, PDF or SVG file. Its units are points, 1/72 inch.
#pragma once

#include "core/base/pool.h"
#include "core/base/progress.h"
#include "draw/text.h"

#define SVG_START                                                                                  \
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<svg xmlns=\"http://www.w3.org/2000/svg\" "       \
    "xmlns:xlink=\"http://www.w3.org/1999/xlink\" "

typedef enum { PAGE_PNG, PAGE_PDF, PAGE_SVG } PageFormat;

// By the extension.
bool page_format_of(const char *path, PageFormat *format, Error *error);

typedef struct {
    int columns, rows;  // pixels
    double density;     // pixels per point
    bool is_for_screen; // its size was given in pixels, which an SVG then keeps
} PageSize;

typedef struct {
    cairo_t *cr;
    double width, height;
    PageSize size;
    PageFormat format;
    cairo_surface_t *surface;
    bool is_transparent;
    Bytes content;
    TextLog text_log;
} Page;

// It starts white or transparent, and must not be moved in memory. Close it even on failure.
bool page_open(Page *page, PageFormat format, PageSize size, bool is_transparent, Error *error);

// The nearest rectangle of whole pixels, on which an image of that size stays sharp.
Rect page_snap(const Page *page, Rect rect);

// Ends the drawing. The file appears whole, holds `settings` but no date, and has the same bytes
// for the same drawing.
bool page_save(Page *page, const char *path, const char *settings, Pool *pool,
               const Progress *progress, Error *error);

void page_close(Page *page);
