#include "physics/audit/audit.h"

// A body is still while no point of it is faster than the first share of sqrt(gravity * radius),
// or, which matters without gravity, the second share of the run's greatest speed so far.
#define STILL_SHARE_OF_FALL 1e-3
#define STILL_SHARE_OF_PEAK 1e-6

Audit audit_begin(const Model *model, Vec3 gravity) {
    Audit audit = {
        .energy_gain_time = NAN,
        .deepest_time = NAN,
        .knows_impacts = true,
        .first_impact.time = NAN,
        .first_collision.time = NAN,
        .rest_time = NAN,
        .model = model,
        .gravity = gravity,
        .energies = memory_new(model->bodies.count, sizeof(double)),
        .least_energy = INFINITY,
        .still_since = NAN,
    };
    for (size_t id = 0; id < model->bodies.count; id++)
        audit.energies[id] = NAN;
    return audit;
}

// As it entered, since it may have hit something by its first keyframe. `*bounce` moves forward
// through the frame's bounces, so calls must come by rising id.
static double entry_energy(const Audit *audit, const Frame *frame, BodyState state,
                           size_t *bounce) {
    const Bounce *bounces = frame->bounces.items;
    while (*bounce < frame->bounces.count && bounces[*bounce].id < state.id)
        ++*bounce;
    const Body *body = &audit->model->bodies.items[state.id];
    if (*bounce < frame->bounces.count && bounces[*bounce].id == state.id) {
        state.pose = bounces[*bounce].pose;
        state.motion = bounces[*bounce].before;
        state.radius = shape_radius(body->shape);
    }
    return totals_energy(totals_of_body(body, &state, audit->gravity));
}

// Returns whether any body has entered or left.
static bool sum_bodies(Audit *audit, const Frame *frame, Reading *reading) {
    size_t place = 0, bounce = 0;
    bool changed = false;
    for (size_t id = 0; id < audit->model->bodies.count; id++) {
        double before = audit->energies[id];
        bool present = place < frame->states.count && frame->states.items[place].id == id;
        audit->energies[id] = NAN;
        if (present) {
            const BodyState *state = &frame->states.items[place++];
            Totals own = totals_of_body(&audit->model->bodies.items[id], state, audit->gravity);
            reading->totals = totals_add(reading->totals, own);
            audit->energies[id] = totals_energy(own);
            if (isnan(before) && audit->keyframes)
                reading->energy_added += entry_energy(audit, frame, *state, &bounce);
        } else if (!isnan(before)) {
            reading->energy_added -= before;
        }
        changed |= present == (bool)isnan(before);
    }
    reading->totals.kinetic += frame->joint_soft.wobble_energy;
    reading->totals.potential += frame->joint_soft.elastic_energy;
    return changed;
}

// Returns the greatest speed at which a body counts as still under gravity.
static double measure_speeds(Audit *audit, const Frame *frame, Reading *reading) {
    double gravity = vec3_length(audit->gravity), widest_limit = 0;
    reading->still = true;
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        const Body *body = &audit->model->bodies.items[state->id];
        if (body->fixed)
            continue;
        double radius = shape_outer_radius(state_shape(state, body));
        double speed = vec3_length(state->motion.velocity);
        double surface_speed = speed + radius * vec3_length(state->motion.spin);
        double limit = STILL_SHARE_OF_FALL * sqrt(gravity * radius);
        reading->greatest_speed = scalar_max(reading->greatest_speed, speed);
        reading->still &=
            surface_speed <= scalar_max(limit, STILL_SHARE_OF_PEAK * audit->peak_speed);
        widest_limit = scalar_max(widest_limit, limit);
    }
    audit->peak_speed = scalar_max(audit->peak_speed, reading->greatest_speed);
    return widest_limit;
}

// Bodies that are eased out of an overlap move with no velocity.
static bool is_easing(const Audit *audit, const Reading *reading, double still_speed) {
    double limit = scalar_max(still_speed, STILL_SHARE_OF_PEAK * audit->peak_speed);
    return audit->keyframes && audit->latest.penetration.depth - reading->penetration.depth >
                                   limit * (reading->time - audit->latest.time);
}

// A body at the top of its flight is slow too, so stillness is rest only once it has lasted for
// longer than gravity takes to turn such a body round.
static void note_rest(Audit *audit, const Reading *reading, bool disturbed, double still_speed) {
    if (!reading->still)
        audit->still_since = NAN;
    else if (disturbed || isnan(audit->still_since))
        audit->still_since = reading->time;
    double lasted = reading->time - audit->still_since;
    bool rests = lasted > 0 && lasted * vec3_length(audit->gravity) >= 4 * still_speed;
    audit->rest_time = rests ? audit->still_since : NAN;
}

static void note_impacts(Audit *audit, const Frame *frame) {
    const Body *bodies = audit->model->bodies.items;
    audit->knows_impacts &= frame->knows_impacts;
    audit->impacts += frame->impacts.count;
    if (isnan(audit->first_impact.time) && frame->impacts.count)
        audit->first_impact = frame->impacts.items[0];
    for (size_t i = 0; isnan(audit->first_collision.time) && i < frame->impacts.count; i++) {
        const Impact *impact = &frame->impacts.items[i];
        if (impact->b != BOUNDS_ID && !bodies[impact->a].fixed && !bodies[impact->b].fixed)
            audit->first_collision = *impact;
    }
}

static void note_extremes(Audit *audit, const Reading *reading) {
    double energy = totals_energy(reading->totals) - reading->energy_added;
    audit->least_energy = scalar_min(audit->least_energy, energy);
    if (energy - audit->least_energy > audit->energy_gain) {
        audit->energy_gain = energy - audit->least_energy;
        audit->energy_gain_time = reading->time;
    }
    if (reading->penetration.depth > audit->deepest.depth) {
        audit->deepest = reading->penetration;
        audit->deepest_time = reading->time;
    }
}

// With room to spare for the differences that are taken of them.
static bool is_in_range(const Reading *reading) {
    Totals totals = reading->totals;
    Vec3 momenta = vec3_add(vec3_abs(totals.momentum), vec3_abs(totals.angular_momentum));
    return fabs(totals.kinetic) + fabs(totals.potential) + fabs(reading->energy_added) +
               vec3_dot(momenta, vec3_all(1)) <
           1e300;
}

bool audit_add(Audit *audit, const Frame *frame, Penetration penetration, Error *error) {
    Reading reading = {.time = frame->time,
                       .energy_added = audit->latest.energy_added,
                       .penetration = penetration};
    bool model_changed = sum_bodies(audit, frame, &reading);
    if (!is_in_range(&reading))
        return FAIL(error, "the energy or momentum at t = %g s is too large to measure",
                    frame->time);
    double still_speed = measure_speeds(audit, frame, &reading);
    bool disturbed =
        model_changed || frame->impacts.count || is_easing(audit, &reading, still_speed);
    note_rest(audit, &reading, disturbed, still_speed);
    note_impacts(audit, frame);
    note_extremes(audit, &reading);
    if (!audit->keyframes++)
        audit->first = reading;
    audit->latest = reading;
    return true;
}

void audit_free(Audit *audit) {
    free(audit->energies);
    *audit = (Audit){0};
}
