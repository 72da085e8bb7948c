// Page layout of a figure: size, resolution, font size and title, and the metadata that records how
// it was made.
#pragma once

#include "draw/page.h"
#include "tools/figure/sweep.h"

#define POINTS_A_MILLIMETRE (72 / 25.4)

// Default widths, mm: one journal column, one and a half, and a full page.
enum { COLUMN_WIDTH = 85, MIDDLING_WIDTH = 130, PAGE_WIDTH = 170 };

typedef struct {
    Study *study;
    SheetFormat format;
    SheetSize size; // `rows` is 0 until the height is known
    double em;      // font size, points
    Rect room;      // inside the margins, under the title; its height is 0 until known
    Page sheet;
    cJSON *metadata; // NULL until a member is added
} Plate;

// Fixes the width: the request's, or else the default.
bool plate_plan(Plate *plate, double default_width_mm, Error *error);

// Fixes the height too, unless the request did, opens the page and draws the title.
bool plate_open(Plate *plate, double natural_height, bool is_transparent, Error *error);

// Adds an array of strings to the file's metadata.
void plate_note_texts(Plate *plate, const char *key, const char *const *texts, size_t count);

bool plate_save(Plate *plate, const char *path, Error *error);
void plate_close(Plate *plate);

// "(a)" to "(z)", then "(aa)".
const char *page_layout_panel_letter(Plate *plate, size_t index);

// Fails if the labels leave less than `min_ems` on either side of `rect`.
bool plate_check_room(const Plate *plate, Rect rect, double min_ems, Error *error);
