// Accumulates each keyframe's totals, extremes and rest detection.
#include "physics/audit/audit.h"

#include "core/model/piece.h"

// A body is at rest while no point of it is faster than the first fraction of
// sqrt(gravity * radius) or, which matters without gravity, the second of the run's peak speed.
#define REST_FRACTION_OF_FALL 1e-3
#define REST_FRACTION_OF_PEAK 1e-6

Audit audit_begin(const Model *model, Vec3 gravity) {
    Audit audit = {
        .energy_gain_time = NAN,
        .deepest_time = NAN,
        .has_impact_records = true,
        .first_impact.time = NAN,
        .first_collision.time = NAN,
        .rest_time = NAN,
        .model = model,
        .gravity = gravity,
        .energies = memory_new(model->bodies.count, sizeof(double)),
        .min_energy = INFINITY,
        .still_since = NAN,
    };
    for (size_t id = 0; id < model->bodies.count; id++)
        audit.energies[id] = NAN;
    return audit;
}

// As it entered, since it may have hit something by its first keyframe. `*bounce` moves forward
// through the frame's bounces, so calls must come by rising id.
static double energy_at_spawn(const Audit *audit, const Frame *frame, BodyState state,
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

// The pieces of a moving body bring no energy of their own, so a break must account for theirs.
static bool is_piece_of_moving_body(const Model *model, uint32_t id) {
    const Piece *piece = model_piece(model, id);
    return piece && !model->bodies.items[piece->parent].fixed;
}

// Returns whether any body has entered or left.
static bool sum_bodies(Audit *audit, const Frame *frame, AuditSample *sample) {
    size_t place = 0, bounce = 0;
    bool changed = false;
    for (size_t id = 0; id < audit->model->bodies.count; id++) {
        double before = audit->energies[id];
        bool present = place < frame->states.count && frame->states.items[place].id == id;
        audit->energies[id] = NAN;
        if (present) {
            const BodyState *state = &frame->states.items[place++];
            Totals own = totals_of_body(&audit->model->bodies.items[id], state, audit->gravity);
            sample->totals = totals_add(sample->totals, own);
            audit->energies[id] = totals_energy(own);
            if (isnan(before) && audit->keyframes &&
                !is_piece_of_moving_body(audit->model, state->id))
                sample->energy_added += energy_at_spawn(audit, frame, *state, &bounce);
        } else if (audit->model->pieces.count && frame_find_break(frame, (uint32_t)id)) {
            if (isnan(before)) // it entered and broke since the last keyframe
                sample->energy_added +=
                    energy_at_spawn(audit, frame, (BodyState){.id = (uint32_t)id}, &bounce);
        } else if (!isnan(before)) {
            sample->energy_added -= before;
        }
        changed |= present == (bool)isnan(before);
    }
    sample->totals.kinetic += frame->joint_soft.vibration_energy;
    sample->totals.potential += frame->joint_soft.elastic_energy;
    return changed;
}

// Returns the maximum speed at which a body counts as still under gravity.
static double measure_speeds(Audit *audit, const Frame *frame, AuditSample *sample) {
    double gravity = vec3_length(audit->gravity), max_threshold = 0;
    sample->still = true;
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        const Body *body = &audit->model->bodies.items[state->id];
        if (body_is_static(body))
            continue;
        double speed = vec3_length(state->motion.velocity);
        if (body->driven) { // its motion is exact, so it needs no threshold
            sample->max_speed = scalar_max(sample->max_speed, speed);
            sample->still &= speed == 0 && vec3_is_zero(state->motion.spin);
            continue;
        }
        double radius = shape_bounding_radius(body_state_shape(state, body));
        double surface_speed = speed + radius * vec3_length(state->motion.spin);
        double threshold = REST_FRACTION_OF_FALL * sqrt(gravity * radius);
        sample->max_speed = scalar_max(sample->max_speed, speed);
        sample->still &=
            surface_speed <= scalar_max(threshold, REST_FRACTION_OF_PEAK * audit->peak_speed);
        max_threshold = scalar_max(max_threshold, threshold);
    }
    audit->peak_speed = scalar_max(audit->peak_speed, sample->max_speed);
    return max_threshold;
}

// Position correction moves overlapping bodies apart with no velocity.
static bool is_depenetrating(const Audit *audit, const AuditSample *sample, double still_speed) {
    double threshold = scalar_max(still_speed, REST_FRACTION_OF_PEAK * audit->peak_speed);
    return audit->keyframes && audit->latest.penetration.depth - sample->penetration.depth >
                                   threshold * (sample->time - audit->latest.time);
}

// A body at the top of its flight is slow too, so stillness is rest only once it has lasted for
// longer than gravity takes to turn such a body round.
static void update_rest(Audit *audit, const AuditSample *sample, bool disturbed,
                        double still_speed) {
    if (!sample->still)
        audit->still_since = NAN;
    else if (disturbed || isnan(audit->still_since))
        audit->still_since = sample->time;
    double lasted = sample->time - audit->still_since;
    bool rests = lasted > 0 && lasted * vec3_length(audit->gravity) >= 4 * still_speed;
    audit->rest_time = rests ? audit->still_since : NAN;
}

static void update_impacts(Audit *audit, const Frame *frame) {
    const Body *bodies = audit->model->bodies.items;
    audit->has_impact_records &= frame->has_impact_records;
    audit->impacts += frame->impacts.count;
    if (isnan(audit->first_impact.time) && frame->impacts.count)
        audit->first_impact = frame->impacts.items[0];
    for (size_t i = 0; isnan(audit->first_collision.time) && i < frame->impacts.count; i++) {
        const Impact *impact = &frame->impacts.items[i];
        if (impact->b != BOUNDS_ID && !bodies[impact->a].fixed && !bodies[impact->b].fixed)
            audit->first_collision = *impact;
    }
}

static void update_extremes(Audit *audit, const AuditSample *sample) {
    double energy = totals_energy(sample->totals) - sample->energy_added - sample->work;
    audit->min_energy = scalar_min(audit->min_energy, energy);
    if (energy - audit->min_energy > audit->energy_gain) {
        audit->energy_gain = energy - audit->min_energy;
        audit->energy_gain_time = sample->time;
    }
    if (sample->penetration.depth > audit->deepest.depth) {
        audit->deepest = sample->penetration;
        audit->deepest_time = sample->time;
    }
}

// With a margin for the differences that are taken of them.
static bool is_in_range(const AuditSample *sample) {
    Totals totals = sample->totals;
    Vec3 momenta = vec3_add(vec3_abs(totals.momentum), vec3_abs(totals.angular_momentum));
    return fabs(totals.kinetic) + fabs(totals.potential) + fabs(sample->energy_added) +
               fabs(sample->work) + vec3_dot(momenta, vec3_splat(1)) <
           1e300;
}

bool audit_add(Audit *audit, const Frame *frame, Penetration penetration, Error *error) {
    AuditSample sample = {.time = frame->time,
                          .energy_added = audit->latest.energy_added,
                          .work = frame->joint_soft.work,
                          .penetration = penetration};
    bool model_changed = sum_bodies(audit, frame, &sample);
    if (!is_in_range(&sample))
        return FAIL(error, "the energy or momentum at t = %g s is too large to measure",
                    frame->time);
    double still_speed = measure_speeds(audit, frame, &sample);
    bool disturbed =
        model_changed || frame->impacts.count || is_depenetrating(audit, &sample, still_speed);
    update_rest(audit, &sample, disturbed, still_speed);
    update_impacts(audit, frame);
    update_extremes(audit, &sample);
    if (!audit->keyframes++)
        audit->first = sample;
    audit->latest = sample;
    return true;
}

void audit_free(Audit *audit) {
    free(audit->energies);
    *audit = (Audit){0};
}
