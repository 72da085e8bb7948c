// Parts of the HTML report: its style sheet, script and chart.
#pragma once

#include "tools/compare/images/comparison.h"

// Neither holds any of the user's text.
extern const char HTML_STYLE[], HTML_SCRIPT[];

// An SVG bar chart of one metric by frame, with its threshold. Bars link to the worst pairs'
// sections.
void html_chart(Bytes *out, const Comparison *comparison, Metric metric, size_t worst_shown);

// Appends `text`, escaped, and empties it for reuse.
void html_put_text(Bytes *out, Bytes *text);
