// The reports of `topple compare`: text, JSON, JUnit XML and HTML. Each appends to `out`, and keeps
// a NUL after the end.
#pragma once

#include "tools/compare/images/comparison.h"

// A few lines for a terminal.
void report_text(CompareResult result, Bytes *out);

void report_json(CompareResult result, Bytes *text);
void report_junit(CompareResult result, Bytes *out);

// A self-contained page. It reloads the worst pairs, so it must come before any update, and there
// must be images.
bool report_html(CompareResult result, Cpu cpu, Bytes *out, Error *error);
