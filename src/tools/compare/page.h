// Parts of the HTML report.
#pragma once

#include "tools/compare/comparison.h"

// Neither holds any of the user's text.
extern const char PAGE_STYLE[], PAGE_SCRIPT[];

// An SVG chart of one measure by frame, with its limit. Bars link to their exhibits.
void page_plot(Bytes *out, const Comparison *comparison, Measure measure, size_t exhibits_shown);

// Appends plain text as markup, and empties it for the next use.
void page_put(Bytes *out, Bytes *text);
