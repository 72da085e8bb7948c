// A unit that keeps the numbers along an axis short.
#pragma once

typedef struct {
    double size;   // in the quantity's own unit
    char name[48]; // such as "kJ" or "×10⁻²⁰"; empty if there is nothing to say
} Unit;

// For values up to `greatest` in size. `own` is NULL if the quantity's unit is not known.
Unit unit_choose(const char *own, double greatest);

// "Words (unit)". The caller frees it.
char *unit_label(const char *words, Unit unit);
