// SI prefixes and powers of ten that keep tick labels short.
#pragma once

typedef struct {
    double size;   // in the base unit
    char name[48]; // such as "kJ" or "×10⁻²⁰"; empty if there is nothing to say
} AxisUnit;

// For values up to `max_magnitude`. `base` is NULL if the quantity's unit is not known.
AxisUnit axis_unit_choose(const char *base, double max_magnitude);

// "Name (unit)". The caller frees it.
char *axis_unit_label(const char *name, AxisUnit unit);
