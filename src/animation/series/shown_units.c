#include "animation/series/shown_units.h"

#include "core/model/unit_names.h"
#include "io/trajectory/units.h"

enum { MAX_UNIT_BYTES = 22 };

// A unit's size in SI, or 0 if it is not known.
typedef double UnitMeasure(StringView unit);

static double unit_joules(StringView unit) {
    static const struct {
        const char *symbol;
        double joules;
    } units[] = {{"nJ", 1e-9},
                 {"µJ", 1e-6},
                 {"μJ", 1e-6},
                 {"uJ", 1e-6},
                 {"mJ", 1e-3},
                 {"J", 1},
                 {"kJ", 1e3},
                 {"MJ", 1e6},
                 {"GJ", 1e9},
                 {"erg", 1e-7},
                 {"cal", 4.184},
                 {"kcal", 4184},
                 {"eV", 1.602176634e-19}};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strcmp(unit.at, units[i].symbol) == 0)
            return units[i].joules;
    return 0;
}

static AxisUnit named(double size, const char *name) {
    AxisUnit unit = {size};
    snprintf(unit.name, sizeof unit.name, "%s", name ? name : "");
    return unit;
}

// `own` is the run's unit, or NULL. Sets `*is_renamed` if that no longer holds.
static bool read_unit(const char *key, const char *text, const char *own, UnitMeasure *measure,
                      AxisUnit *unit, bool *is_renamed, Error *error) {
    if (!text)
        return true;
    size_t length = strcspn(text, "=");
    char *end = NULL;
    double size = text[length] ? strtod(text + length + 1, &end) : 1;
    while (length && text[length - 1] == ' ')
        length--;
    if (!length || length > MAX_UNIT_BYTES || (end && *end) || !(size > 1e-60 && size < 1e60))
        return FAIL(error,
                    "units.%s: expected a name of up to %d bytes, or a name and its size in the "
                    "run's unit, such as d=0.02, but got \"%s\"",
                    key, MAX_UNIT_BYTES, text);
    *unit = (AxisUnit){size};
    memcpy(unit->name, text, length);
    AxisUnit base = named(1, own);
    double from = measure(sv_from(base.name)), to = measure(sv_from(unit->name));
    if (!end && from > 0 && to > 0)
        unit->size = to / from;
    *is_renamed |= unit->size == 1 && (from == 0 || from != to);
    return true;
}

static bool is_assumed(const Model *model, const char *topic) {
    const Finding *finding = model_finding(model, topic);
    return finding && strcmp(finding->source, "assumed") == 0;
}

// A file's own velocities are not per step, and are converted only if it states their unit.
static AxisUnit speed_unit(const ShownUnits *shown, const RunUnits *units, bool is_derived) {
    const char *slash = units->velocity ? strrchr(units->velocity, '/') : NULL;
    AxisUnit length = shown->length.size > 0 ? shown->length : named(1, units->length);
    AxisUnit time = shown->time.size > 0 && (is_derived || !units->counter) ? shown->time
                    : slash                                                 ? named(1, slash + 1)
                    : is_derived ? named(1, units->counter ? units->counter : units->time)
                                 : named(1, shown->time.name);
    if (!*length.name || !*time.name ||
        !(slash || is_derived || (length.size == 1 && time.size == 1)))
        return (AxisUnit){0};
    AxisUnit speed = {length.size / time.size};
    snprintf(speed.name, sizeof speed.name, "%.22s/%.22s", length.name, time.name);
    return speed;
}

static bool resolve(const RunDesc *desc, ShownUnits *shown, Error *error) {
    *shown = (ShownUnits){0};
    const UnitNames *names = desc->scene.units;
    if (!names)
        return true;
    RunUnits units = run_units(&desc->model);
    const char *own_time = is_assumed(&desc->model, "time_unit") ? NULL : units.time;
    if (!read_unit("length", names->length, units.length, unit_metres, &shown->length,
                   &shown->is_renamed, error) ||
        !read_unit("time", names->time, own_time, unit_seconds, &shown->time, &shown->is_renamed,
                   error) ||
        !read_unit("energy", names->energy, units.is_si ? "J" : NULL, unit_joules, &shown->energy,
                   &(bool){0}, error))
        return false;
    if (units.counter && names->time && !strchr(names->time, '='))
        return FAIL(error,
                    "units.time: the file counts %ss and has no times; give --timestep in %s, or "
                    "how many %ss make one, as in %s=200",
                    units.counter, names->time, units.counter, names->time);
    if (names->length || names->time)
        shown->speed = speed_unit(shown, &units, is_assumed(&desc->model, "velocity"));
    if (names->time && units.is_si) {
        shown->spin.size = 1 / shown->time.size;
        snprintf(shown->spin.name, sizeof shown->spin.name, "rad/%.22s", shown->time.name);
    }
    return true;
}

bool shown_units_check(const RunDesc *desc, Error *error) {
    ShownUnits shown;
    return resolve(desc, &shown, error) || FAIL_PREFIXED(error, "%s: ", desc->name);
}

ShownUnits shown_units(const RunDesc *desc) {
    ShownUnits shown;
    Error unused;
    resolve(desc, &shown, &unused);
    return shown;
}

AxisUnit shown_units_find(const ShownUnits *shown, const char *si_unit) {
    const struct {
        const char *si_unit;
        const AxisUnit *unit;
    } known[] = {{"m", &shown->length},
                 {"s", &shown->time},
                 {"m/s", &shown->speed},
                 {"rad/s", &shown->spin},
                 {"J", &shown->energy}};
    size_t i = 0;
    while (si_unit && i < COUNT_OF(known) && strcmp(si_unit, known[i].si_unit) != 0)
        i++;
    if (si_unit && i < COUNT_OF(known) &&
        (known[i].unit != &shown->energy || shown->energy.size > 0))
        return *known[i].unit;
    // Joules and the like mean nothing once a length or a time has another name.
    return (AxisUnit){si_unit && shown->is_renamed};
}

const char *shown_time_prefix(const RunDesc *desc) {
    RunUnits units = run_units(&desc->model);
    return shown_units(desc).time.size > 0 ? "t = " : run_units_time_prefix(&units);
}
