// The units that the user wants labels in.
#pragma once

// Each is NAME or NAME=SIZE, or NULL; see animation/series/shown_units.h.
typedef struct UnitNames {
    const char *length, *time, *energy;
} UnitNames;
