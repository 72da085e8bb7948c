// Messages shared by the text, JUnit and HTML reports. All append plain text that is safe for a
// terminal.
#pragma once

#include "tools/compare/images/comparison.h"

void message_value(Bytes *out, Metric metric, double value);

// Such as "over the limit of 12". The metric must have a threshold.
void message_limit(Bytes *out, const Comparison *comparison, const ImagePair *pair, Metric metric);

void message_rect(Bytes *out, PixelRect rect);
void message_region_bodies(Bytes *out, const RegionBodies *pick);

// Why the pair passes or fails, with no newline.
void message_pair(Bytes *out, const Comparison *comparison, const ImagePair *pair);

// Indented lines with a measured pair's worst region, its bodies if known, and every metric.
void message_details(Bytes *out, const Comparison *comparison, const ImagePair *pair);

// The overall summary, with no newline.
void message_images(Bytes *out, const Comparison *comparison);
void message_runs(Bytes *out, const RunChange *change);

// Indented lines, or none if that did not change.
void message_motion(Bytes *out, const RunChange *change);
void message_look(Bytes *out, const RunChange *change);

// Starts an indented line.
void message_label(Bytes *out, const char *label);
