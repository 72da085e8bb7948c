// SI prefixes and powers of ten that keep tick labels short.
#pragma once

#include <stdbool.h>

typedef struct {
    double size;   // in the base unit
    char name[48]; // such as "kJ" or "×10⁻²⁰"; empty if there is nothing to say
} AxisUnit;

// The units that the user chose. Where a size is 0, the run's own unit holds.
typedef struct {
    AxisUnit length, time, speed, spin, energy;
    bool is_renamed; // a length or a time has a new name for the same number
} ShownUnits;

// For values up to `max_magnitude`. `base` is NULL if the quantity's unit is not known.
AxisUnit axis_unit_choose(const char *base, double max_magnitude);

// "Name (unit)". The caller frees it.
char *axis_unit_label(const char *name, AxisUnit unit);
