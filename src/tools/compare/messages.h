// Messages shared by the text, JUnit and HTML reports. All append plain text that is safe for a
// terminal.
#pragma once

#include "tools/compare/comparison.h"

void message_value(Bytes *out, Measure metric, double value);

// Such as "over the limit of 12". The metric must have a threshold.
void message_limit(Bytes *out, const Comparison *comparison, const Pair *pair, Measure metric);

void message_rect(Bytes *out, Area rect);
void message_region_bodies(Bytes *out, const Witness *pick);

// Why the pair passes or fails, with no newline.
void message_pair(Bytes *out, const Comparison *comparison, const Pair *pair);

// Indented lines with a measured pair's worst region, its bodies if known, and every metric.
void message_details(Bytes *out, const Comparison *comparison, const Pair *pair);

// The overall summary, with no newline.
void message_images(Bytes *out, const Comparison *comparison);
void word_runs(Bytes *out, const RunChange *change);

// Indented lines, or none if that did not change.
void word_motion(Bytes *out, const RunChange *change);
void word_look(Bytes *out, const RunChange *change);

// Starts an indented line.
void word_label(Bytes *out, const char *label);
