// Wall-clock time, and durations as text.
#pragma once

#include <stdbool.h>

// Monotonic, from an arbitrary origin.
double clock_seconds(void);

typedef struct {
    char text[48];
} Duration;

// Such as "8s", "5m 03s" or "2h 10m".
Duration clock_format_duration(double seconds);

// Reads "8h", "1h30m", "2.5d", "45s" and the like. A number alone is seconds.
bool clock_parse_duration(const char *text, double *seconds);
