// Page layout of a figure: size, resolution, font size and title, and the metadata that records how
// it was made.
#pragma once

#include "draw/page.h"
#include "tools/figure/sweep.h"

#define POINTS_PER_MM (72 / 25.4)

// Default widths, mm: one journal column, one and a half, and a full page.
enum { COLUMN_WIDTH = 85, MEDIUM_WIDTH = 130, PAGE_WIDTH = 170 };

typedef struct {
    ParameterSweep *sweep;
    PageFormat format;
    PageSize size; // `rows` is 0 until the height is known
    double em;     // font size, points
    Rect content;  // inside the margins, under the title; its height is 0 until known
    Page page;
    cJSON *metadata; // NULL until a member is added
} PageLayout;

// Fixes the width: the request's, or else the default.
bool page_layout_plan(PageLayout *layout, double default_width_mm, Error *error);

// Fixes the height too, unless the request did, opens the page and draws the title.
bool page_layout_open(PageLayout *layout, double natural_height, bool is_transparent, Error *error);

// Adds an array of strings to the file's metadata.
void page_layout_add_metadata(PageLayout *layout, const char *key, const char *const *texts,
                              size_t count);

bool page_layout_save(PageLayout *layout, const char *path, Error *error);
void page_layout_close(PageLayout *layout);

// "(a)" to "(z)", then "(aa)".
const char *page_layout_panel_letter(PageLayout *layout, size_t index);

// Fails if the labels leave less than `min_ems` on either side of `rect`.
bool page_layout_check_size(const PageLayout *layout, Rect rect, double min_ems, Error *error);
