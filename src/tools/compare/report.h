// The reports of `topple compare`: text, JSON, JUnit XML and HTML. Each appends to `out`, and keeps
// a NUL after the end.
#pragma once

#include "tools/compare/comparison.h"

// A few lines for a terminal.
void report_verdict(Findings findings, Bytes *out);

void report_json(Findings findings, Bytes *out);
void report_junit(Findings findings, Bytes *out);

// A self-contained page. It reloads the worst pairs, so it must come before any update, and there
// must be images.
bool report_html(Findings findings, Cpu cpu, Bytes *out, Error *error);
