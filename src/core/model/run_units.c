// A run's units, read from its import findings.
#include "core/model/run_units.h"

static const char *value_of(const Model *model, const char *topic) {
    const Finding *finding = model_finding(model, topic);
    return finding ? finding->value : NULL;
}

static double number_of(const Model *model, const char *topic, double fallback) {
    const char *text = value_of(model, topic);
    double number = text ? strtod(text, NULL) : NAN;
    return fabs(number) < 1e60 ? number : fallback;
}

static bool is_assumed(const Model *model, const char *topic) {
    const Finding *finding = model_finding(model, topic);
    return finding && strcmp(finding->source, "assumed") == 0;
}

static bool same_text(const char *a, const char *b) { return a && b && strcmp(a, b) == 0; }

static void read_counter(const Model *model, RunUnits *units) {
    units->counter = same_text(value_of(model, "clock"), "step") ? "step" : "frame";
    units->clock_start = number_of(model, "clock_start", 0);
    // Keyframes from version 0.1.0 record only the playback time of a snapshot.
    double rate = number_of(model, "clock_rate", round(1 / number_of(model, "timestep", 1)));
    units->clock_rate = rate > 1e-60 && rate < 1e60 ? rate : 1;
    // Finite differences are per second of playback; a file's own velocities are not.
    const char *columns = value_of(model, "columns");
    units->velocity_scale = is_assumed(model, "velocity") ? 1 / units->clock_rate : 1;
    units->spin_scale = columns && strstr(columns, ",w") ? 1 : 1 / units->clock_rate;
}

RunUnits run_units(const Model *model) {
    if (!model->findings.count)
        return (RunUnits){true, NULL, 0, 1, 1, 1, "s", "m", "m/s", true, true, true};
    RunUnits units = {.clock_rate = 1,
                      .velocity_scale = 1,
                      .spin_scale = 1,
                      .time = value_of(model, "time_unit"),
                      .length = value_of(model, "length_unit"),
                      .velocity = value_of(model, "speed_unit"),
                      .has_masses = !is_assumed(model, "mass"),
                      .has_radii = !is_assumed(model, "radius"),
                      .has_penetration =
                          !is_assumed(model, "radius") && !model_finding(model, "meshes")};
    if (is_assumed(model, "timestep"))
        read_counter(model, &units);
    return units;
}

void run_units_intersect(RunUnits *units, const RunUnits *other) {
    units->is_si &= other->is_si;
    units->has_masses &= other->has_masses;
    units->has_radii &= other->has_radii;
    units->has_penetration &= other->has_penetration;
    units->time = same_text(units->time, other->time) ? units->time : NULL;
    units->length = same_text(units->length, other->length) ? units->length : NULL;
    units->velocity = same_text(units->velocity, other->velocity) ? units->velocity : NULL;
}

void run_units_convert(const RunUnits *units, Frame *frame) {
    if (!units->counter)
        return;
    // Undoes the rounding of the playback time.
    double count = run_units_clock(units, frame->time);
    frame->time = fabs(count - round(count)) < 1e-6 + 1e-13 * fabs(count) ? round(count) : count;
    for (size_t i = 0; i < frame->states.count; i++)
        frame->states.items[i].motion = run_units_twist(units, frame->states.items[i].motion);
}

const char *run_units_time_prefix(const RunUnits *units) {
    return !units->counter ? "t = " : same_text(units->counter, "step") ? "step " : "frame ";
}
