// A wide table has a row for each time, and columns for each body: link1_x, link1_qw, link2_x, or
// x1, y1, x2. It is read as if it had a row for each body, with the body's name as its id.
#pragma once

#include "core/base/text.h"
#include "io/trajectory/string_view.h"

// A zeroed WideTable is empty.
typedef struct {
    size_t width;       // of the file's rows
    TextList bodies;    // their names
    TextList headings;  // of a body's row
    ARRAY(int) sources; // by body, then heading: the file's column, or -1
    size_t position[3]; // the headings of x, y and z, or 0
    StringViews cells;  // of the file's latest row
} WideTable;

// If the names are those of a wide table, it replaces them with the headings of a body's row.
bool wide_table_read_header(WideTable *table, StringViews *names);

// One body's fields, from `cells`. Returns false if it has no position there, and so is absent.
bool wide_table_row(const WideTable *table, size_t body, StringViews *fields);

// The same for a row of units, which the bodies must share. Returns false if they do not.
bool wide_table_units(const WideTable *table, StringViews *units);

void wide_table_free(WideTable *table);
