// Frame rates as exact fractions.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Frames per second, in lowest terms. A zeroed Rate means that none was given.
typedef struct {
    int32_t frames, seconds;
} Rate;

enum { RATE_TEXT_BYTES = 24 };

#define RATE_EXPECTED                                                                              \
    "a rate from 0.001 to 1000000, such as 60 or 12.5, or a fraction such as \"30000/1001\" with " \
    "terms up to 1000000"

// The NTSC rates, 23.976, 29.97, 59.94 and their like, stand for their exact fractions.
bool rate_from_number(double fps, Rate *rate);

// A decimal or a fraction.
bool rate_parse(const char *text, Rate *rate);

void rate_to_text(Rate rate, char text[RATE_TEXT_BYTES]);

static inline double rate_value(Rate rate) { return (double)rate.frames / rate.seconds; }
static inline bool rate_equal(Rate a, Rate b) {
    return a.frames == b.frames && a.seconds == b.seconds;
}

// When frame k is shown, s.
static inline double rate_time(Rate rate, long frame) {
    return (double)frame * rate.seconds / rate.frames;
}
