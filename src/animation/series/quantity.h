// Physical quantities that can be plotted or colour-mapped, and their value over a set of bodies.
#pragma once

#include "core/base/error.h"
#include "core/model/run_units.h"
#include "physics/audit/totals.h"
#include "run/expression/expression.h"

typedef enum {
    QUANTITY_ENERGY, // kinetic, potential, total; a time series may add the work
    QUANTITY_MOMENTUM,
    QUANTITY_ANGULAR_MOMENTUM,
    QUANTITY_PENETRATION,
    // The rest belong to a body. A group has the mean, which for the first three is by mass.
    QUANTITY_POSITION,
    QUANTITY_VELOCITY,
    QUANTITY_HEIGHT,
    QUANTITY_SPEED,
    QUANTITY_SPIN,
    QUANTITY_RADIUS,
    QUANTITY_EXPRESSION, // which may be just a column
} QuantityKind;

enum { COMPONENT_WORK = 3, MAX_COMPONENTS };

// A kind has several components, and a quantity is a range of them.
typedef struct {
    const char *name, *label, *si_unit;
    QuantityKind kind;
    int first_component, components;
    bool is_categorical; // its values stand for labels, which expression_text gives
    RunUnits units;
    Expression *expression; // NULL if quantity_find found it among the named ones
} Quantity;

// By its name, or as an expression, which it borrows. The error lists the names. Where gravity is
// not known, the energy is kinetic alone, and the potential and the total are errors.
bool quantity_find(const char *text, const RunDesc *desc, Quantity *quantity, Error *error);

// The same for one value of each body, as colours and histograms need. "energy" is then the total,
// and a column wins over a quantity of the same name.
bool quantity_find_scalar(const char *text, const RunDesc *desc, Quantity *quantity, Error *error);

void quantity_free(Quantity *quantity);

// False if it has one value for a frame, as distance(a, b) has; expression_value gives that.
static inline bool quantity_is_per_body(const Quantity *quantity) {
    return !quantity->expression || expression_traits(quantity->expression).is_per_body;
}

// For a quantity that has an expression: its value for each state, or NaN. It is much faster than
// quantity_add.
void quantity_values(const Quantity *quantity, const Frame *frame, const BodyState *states,
                     size_t count, double *values);

// NULL if it is not known.
const char *quantity_unit(const Quantity *quantity);

// Its name for an axis, with any assumption that it rests on. The caller frees it.
char *quantity_label(const Quantity *quantity);

static inline bool quantity_is_total(const Quantity *quantity) {
    return quantity->kind <= QUANTITY_PENETRATION;
}

// "" if it has only one.
const char *quantity_component_name(const Quantity *quantity, int component);

// A weighted sum over bodies. Begin with it zeroed.
typedef struct {
    Vec3 sum;
    double weight;
    double work; // it belongs to a whole frame, so the caller sets it
} Accumulator;

// Not for penetration, which belongs to a whole frame.
void quantity_add(const Quantity *quantity, const Scene *scene, const Model *model,
                  const Frame *frame, const BodyState *state, Accumulator *accumulator);

// NaN for a mean of nothing.
double quantity_value(const Quantity *quantity, Accumulator accumulator, int component);
