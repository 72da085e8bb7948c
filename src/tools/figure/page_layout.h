// A figure's page: its size, its type size, its title, and the record of how it was made.
#pragma once

#include "draw/page.h"
#include "tools/figure/sweep.h"

#define POINTS_A_MILLIMETRE (72 / 25.4)

// Usual widths in millimetres: one of a journal's two columns, most of a page, and all of it.
enum { COLUMN_WIDTH = 85, MIDDLING_WIDTH = 130, PAGE_WIDTH = 170 };

typedef struct {
    Study *study;
    SheetFormat format;
    SheetSize size; // `rows` is 0 until the height is known
    double em;      // the type size, points
    Rect room;      // inside the margins and under the title; its height is 0 while that is open
    Page sheet;
    Bytes notes; // JSON members, each after a comma
} Plate;

// Settles the width, which is the kind's usual one unless the request says otherwise.
bool plate_plan(Plate *plate, double usual_millimetres, Error *error);

// Settles the room's height too, unless the request did, and draws the title.
bool plate_open(Plate *plate, double natural_height, bool is_transparent, Error *error);

// Adds a member to the settings that the file carries.
void plate_note_texts(Plate *plate, const char *key, const char *const *texts, size_t count);

bool plate_save(Plate *plate, const char *path, Error *error);
void plate_close(Plate *plate);

// "(a)" to "(z)", then "(aa)".
const char *plate_panel_letter(Plate *plate, size_t index);

// Fails if the lettering has left less than this room for what it labels.
bool plate_check_room(const Plate *plate, Rect room, double least_ems, Error *error);
