// The phrases that the verdict, JUnit and HTML share. All append plain text that is safe for a
// terminal.
#pragma once

#include "tools/compare/comparison.h"

void word_value(Bytes *out, Measure measure, double value);

// Such as "over the limit of 12". The measure must have a threshold.
void word_limit(Bytes *out, const Comparison *comparison, const Pair *pair, Measure measure);

void word_area(Bytes *out, Area area);
void word_witness(Bytes *out, const Witness *witness);

// One line, with no end, on why the pair passes or fails.
void word_pair(Bytes *out, const Comparison *comparison, const Pair *pair);

// Indented lines with a measured pair's worst region, its bodies if known, and every measure.
void word_details(Bytes *out, const Comparison *comparison, const Pair *pair);

// One line, with no end, on the whole.
void word_pictures(Bytes *out, const Comparison *comparison);
void word_runs(Bytes *out, const RunChange *change);

// Indented lines, or none if that did not change.
void word_motion(Bytes *out, const RunChange *change);
void word_look(Bytes *out, const RunChange *change);

// Starts an indented line.
void word_label(Bytes *out, const char *label);

// NULL unless the pair is among the worst.
const Exhibit *exhibit_of(const Comparison *comparison, const Pair *pair);
