#include "animation/series/reported_unit.h"

#include "animation/series/shown_units.h"

static ReportedUnit given_or(AxisUnit given, const char *own) {
    ReportedUnit unit = {{1}};
    snprintf(unit.base.name, sizeof unit.base.name, "%s", own ? own : "");
    return given.size > 0 ? (ReportedUnit){given, true} : unit;
}

ReportedUnit reported_unit(const RunDesc *desc, const Quantity *quantity) {
    ShownUnits shown = shown_units(desc);
    if (quantity->kind != QUANTITY_PENETRATION)
        return given_or(shown_units_find(&shown, quantity->si_unit), quantity_unit(quantity));
    shown.length.size *= quantity->units.is_si ? MILLIMETRES_PER_METRE : 1;
    return given_or(shown.length, quantity_unit(quantity));
}

ReportedUnit reported_time_unit(const RunDesc *desc) {
    return given_or(shown_units(desc).time, run_units(&desc->model).time);
}

void reported_unit_intersect(ReportedUnit *unit, const ReportedUnit *other) {
    if (strcmp(unit->base.name, other->base.name) != 0)
        *unit->base.name = '\0';
}

AxisUnit reported_unit_for_axis(const ReportedUnit *unit, double max_magnitude, bool is_plain) {
    AxisUnit plain = unit->base;
    plain.size = 1;
    return is_plain || unit->is_given
               ? plain
               : axis_unit_choose(*plain.name ? plain.name : NULL, max_magnitude);
}
