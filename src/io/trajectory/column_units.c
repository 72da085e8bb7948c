// Checks that the units in a table's header agree, and finds each column's conversion factor.
#include "io/trajectory/column_roles.h"
#include "io/trajectory/units.h"

static bool same_length_unit(const ColumnHeading *a, const ColumnHeading *b) {
    const char *symbol = unit_length_symbol(sv_from(a->unit));
    return unit_equals(sv_from(a->unit), sv_from(b->unit)) ||
           (symbol && symbol == unit_length_symbol(sv_from(b->unit)));
}

// Finds a length that has a unit, if any has.
static bool check_same_lengths(const Columns *columns, const ColumnHeading **first, Error *error) {
    *first = NULL;
    for (size_t i = 0; i < columns->headings.count; i++) {
        const ColumnHeading *heading = &columns->headings.items[i];
        if (!*heading->unit || !role_is_length(heading->role))
            continue;
        if (*first && !same_length_unit(*first, heading))
            return FAIL(error, "\"%s\" is in %s but \"%s\" is in %s; lengths must share one unit",
                        (*first)->name, (*first)->unit, heading->name, heading->unit);
        *first = heading;
    }
    return true;
}

// The factor from a velocity's unit to the positions' unit over the clock's, or 0 if they conflict.
// `length` is "" if the positions have no unit; they are then taken to share the velocity's.
static double speed_factor(Columns *columns, StringView unit, StringView length) {
    StringView clock = columns_have(columns, ROLE_TIME)
                           ? sv_from(columns_heading(columns, ROLE_TIME)->unit)
                           : sv_skip(unit, unit.length);
    UnitRate rate = unit_split_rate(unit);
    bool is_per_count = sv_index_in(rate.time, "frame|step|tick") >= 0;
    bool is_per_clock = (clock.length && unit_equals(rate.time, clock)) ||
                        (is_per_count && sv_index_in(clock, "frames|steps|ticks") >= 0);
    if (!length.length)
        return is_per_clock && unit_is_time(clock) ? 1 / unit_seconds(clock) : 1;
    double lengths = unit_equals(rate.amount, length) ? 1
                     : unit_metres(length) > 0 ? unit_metres(rate.amount) / unit_metres(length)
                                               : 0;
    // A clock in a unit that is not known, such as Myr, stays in it.
    columns->has_speed_unit = unit_is_time(rate.time) && (!clock.length || unit_is_time(clock));
    if (columns->has_speed_unit)
        return lengths / unit_seconds(rate.time);
    // Such as px/frame, which suits a table that counts frames but not one that has times.
    return is_per_clock || !columns_have(columns, ROLE_TIME) || (!clock.length && !is_per_count)
               ? lengths
               : 0;
}

// `length` may be NULL. A component with no unit has that of the others.
static bool convert_speed_units(Columns *columns, const ColumnHeading *length, Error *error) {
    const ColumnHeading *first = NULL;
    for (Role role = ROLE_VZ; role >= ROLE_VX; role--)
        if (columns_have(columns, role) && *columns_heading(columns, role)->unit)
            first = columns_heading(columns, role);
    for (Role role = ROLE_VX; first && role <= ROLE_VZ; role++) {
        if (!columns_have(columns, role))
            continue;
        ColumnHeading *heading = &columns->headings.items[columns->of[role]];
        char *unit = *heading->unit ? heading->unit : first->unit;
        heading->factor =
            speed_factor(columns, sv_from(unit), sv_from(length ? length->unit : (char[]){0}));
        if (heading->factor > 0 && (length || strcasecmp(unit, first->unit) == 0))
            continue;
        const ColumnHeading *other = length ? length : first;
        const ColumnHeading *clock =
            length && columns_have(columns, ROLE_TIME) ? columns_heading(columns, ROLE_TIME) : NULL;
        return FAIL(error,
                    "\"%s\" is in %s, which cannot be converted to suit \"%s\" in %s%s%s; add "
                    "--columns 'value=%s' for each velocity to do without them",
                    heading->name, unit, other->name, other->unit,
                    !clock         ? ""
                    : *clock->unit ? " and times in "
                                   : " and a column of times",
                    clock ? clock->unit : "", heading->name);
    }
    return true;
}

void columns_set_default_unit(ColumnHeading *heading, StringView unit) {
    if (!unit.length || *heading->unit)
        return;
    free(heading->unit);
    heading->unit = text_format("%.*s", SV_SHOWN(unit));
}

bool columns_resolve_units(Columns *columns, Error *error) {
    for (size_t i = 0; i < columns->headings.count; i++) {
        ColumnHeading *heading = &columns->headings.items[i];
        StringView suffix;
        columns_split_suffix(sv_from(heading->name), heading->role, &suffix);
        columns_set_default_unit(heading, suffix);
        StringView unit = sv_from(heading->unit);
        if (heading->role == ROLE_TIME && unit_is_time(unit)) {
            heading->factor = unit_seconds(unit);
            columns->time_unit = "s";
        } else if (heading->role >= ROLE_WX && heading->role <= ROLE_WZ &&
                   unit_spin_factor(unit) > 0) {
            heading->factor = unit_spin_factor(unit);
        } else if (role_is_angle(heading->role) && unit_radians(unit) > 0) {
            heading->factor = unit_radians(unit);
        } else if (role_is_angle(heading->role) && unit.length) { // such as a screw's pitch
            columns_unassign(columns, heading->role);
        } else if (columns->has_semiaxes && heading->role >= ROLE_EX && heading->role <= ROLE_EZ) {
            heading->factor = 2;
        }
    }
    const ColumnHeading *length;
    if (!check_same_lengths(columns, &length, error))
        return false;
    columns->length_unit = length ? unit_length_symbol(sv_from(length->unit)) : NULL;
    return convert_speed_units(columns, length, error);
}
