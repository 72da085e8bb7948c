// The forms in which findings are told. Each appends to `out`, and keeps a NUL after the end.
#pragma once

#include "tools/compare/comparison.h"

// A few lines for a terminal.
void report_verdict(Findings findings, Bytes *out);

void report_json(Findings findings, Bytes *out);
void report_junit(Findings findings, Bytes *out);

// One page that needs no other file. It reads the worst pairs again, so it must come before any
// update, and there must be pictures.
bool report_html(Findings findings, Cpu cpu, Bytes *out, Error *error);
