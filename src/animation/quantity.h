// What can be plotted against time, and its value for some bodies.
#pragma once

#include "core/base/error.h"
#include "core/model/run_units.h"
#include "physics/audit/totals.h"

typedef enum {
    GAUGE_ENERGY, // kinetic, potential, total
    GAUGE_MOMENTUM,
    GAUGE_ANGULAR_MOMENTUM,
    GAUGE_PENETRATION,
    // The rest belong to a body. A group has the mean, which for the first three is by mass.
    GAUGE_POSITION,
    GAUGE_VELOCITY,
    GAUGE_HEIGHT,
    GAUGE_SPEED,
    GAUGE_SPIN,
    GAUGE_RADIUS,
    GAUGE_COLUMN,
} Gauge;

// A gauge has up to three parts, and a quantity is some of them.
typedef struct {
    const char *name, *words, *si_unit;
    Gauge gauge;
    int first_part, parts;
    size_t column;
    RunUnits units;
} Quantity;

// The model's value columns count too. The error lists them all. Where gravity is not known, the
// energy is kinetic alone, and the potential and the total are errors.
bool quantity_find(const char *name, const Scene *scene, const Model *model, Quantity *quantity,
                   Error *error);

// NULL if it is not known.
const char *quantity_unit(const Quantity *quantity);

// Its name for an axis, with any assumption that it rests on. The caller frees it.
char *quantity_label(const Quantity *quantity);

static inline bool quantity_is_total(const Quantity *quantity) {
    return quantity->gauge <= GAUGE_PENETRATION;
}

// "" if it has only one.
const char *quantity_part_name(const Quantity *quantity, int part);

// Gathers a quantity over bodies. Begin with it zeroed.
typedef struct {
    Vec3 sum;
    double weight;
} Gathering;

// Not for penetration, which belongs to a whole frame.
void quantity_add(const Quantity *quantity, const Scene *scene, const Model *model,
                  const Frame *frame, const BodyState *state, Gathering *gathering);

// NaN for a mean of nothing.
double quantity_value(const Quantity *quantity, Gathering gathering, int part);
