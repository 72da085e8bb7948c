// A batch is one contact constraint per SIMD lane. Here are its SoA layout, its warm start and one
// projected Gauss-Seidel update. Masses, speeds and impulses are in the problem's SolverUnits.
#pragma once

#include "core/math/real.h"
#include "physics/solvers/sequential/graph_coloring.h"

// A body's record, as real_gather wants it.
typedef struct {
    Scalar velocity[3], inverse_mass;
    Scalar spin[3], inverse_inertia; // the latter is 0 unless it is the same about every axis
} PackedBody;

// One of the two bodies of each lane's contact.
typedef union {
    struct {
        Real3 velocity;
        Real inverse_mass;
        Real3 spin;
        Real inverse_inertia;
    };
    Real fields[8];
} BodyLanes;

typedef struct {
    Real3 diagonal, off_diagonal; // yz, zx, xy
} SymmetricLanes;

// An accumulated impulse, linear or angular.
typedef struct {
    Real3 value;
    Real3 delta, direction; // the last iteration's change, and the search direction
} ImpulseLanes;

// One point of each contact. A target of -REAL_FAR leaves it out.
typedef struct {
    Real target, normal_mass, tangent_mass;
    ImpulseLanes impulse;
} PointRow;

typedef struct {
    Real3 arm_a, arm_b;
    Real3 response; // the relative velocity from a unit impulse along the normal
} RowArms;

// What an iteration does not need.
typedef struct {
    Real closed_below, restitution_speed, normal_speed;
    Real3 other_impulse; // of the solve that is not under way
} ColdRow;

typedef struct {
    Real rolling, spinning, inertia, arm;
    ImpulseLanes impulse;
    Real3 other_impulse;
} AngularFriction;

// What bodies other than spheres need.
typedef struct {
    SymmetricLanes inverse_inertia_a, inverse_inertia_b;
    RowArms arms[];
} GeneralData;

typedef struct ContactBatch {
    struct ContactBatch *next;
    const uint32_t *constraints;
    GeneralData *general;     // NULL if each arm lies along the normal
    AngularFriction *angular; // NULL if there is none
    ColdRow *cold;
    int lanes, row_count;
    int slice; // which part of its group it is
    uint32_t a[LANES], b[LANES];
    Real3 normal;
    Real friction;
    Real radius_a, radius_b; // without `general`, the arms' lengths
    PointRow rows[];
} ContactBatch;

// Each lane's part of the TaskSums.
typedef struct {
    Real max_change_squared, change_energy, target_work;
} LaneSums;

static inline void batch_gather(const ContactBatch *batch, const PackedBody *bodies, BodyLanes *a,
                                BodyLanes *b) {
    real_gather((const Scalar *)bodies, batch->a, a->fields);
    real_gather((const Scalar *)bodies, batch->b, b->fields);
}

static inline void batch_scatter(const ContactBatch *batch, PackedBody *bodies, BodyLanes *a,
                                 BodyLanes *b) {
    real_scatter((Scalar *)bodies, batch->a, a->fields);
    real_scatter((Scalar *)bodies, batch->b, b->fields);
}

static inline Real3 symmetric_apply(const SymmetricLanes *m, Real3 v) {
    return (Real3){m->diagonal.x * v.x + m->off_diagonal.z * v.y + m->off_diagonal.y * v.z,
                   m->off_diagonal.z * v.x + m->diagonal.y * v.y + m->off_diagonal.x * v.z,
                   m->off_diagonal.y * v.x + m->off_diagonal.x * v.y + m->diagonal.z * v.z};
}

// In what follows, `general` is the batch's. It is passed separately so that the compiler can
// specialise for spheres.

static inline Real3 row_velocity(const ContactBatch *batch, const GeneralData *general, int k,
                                 const BodyLanes *a, const BodyLanes *b) {
    Real3 velocity = real3_sub(b->velocity, a->velocity);
    if (general)
        return real3_add(velocity, real3_sub(real3_cross(b->spin, general->arms[k].arm_b),
                                             real3_cross(a->spin, general->arms[k].arm_a)));
    Real3 rolling =
        real3_add_scaled(real3_scale(a->spin, batch->radius_a), b->spin, batch->radius_b);
    return real3_add(velocity, real3_cross(batch->normal, rolling));
}

// The first body gets the opposite of `torque_a`.
static inline void apply_torques(const GeneralData *general, BodyLanes *a, BodyLanes *b,
                                 Real3 torque_a, Real3 torque_b) {
    a->spin = real3_sub(a->spin, general ? symmetric_apply(&general->inverse_inertia_a, torque_a)
                                         : real3_scale(torque_a, a->inverse_inertia));
    b->spin = real3_add(b->spin, general ? symmetric_apply(&general->inverse_inertia_b, torque_b)
                                         : real3_scale(torque_b, b->inverse_inertia));
}

static inline void apply_impulse(const ContactBatch *batch, const GeneralData *general, int k,
                                 BodyLanes *a, BodyLanes *b, Real3 impulse) {
    a->velocity = real3_sub(a->velocity, real3_scale(impulse, a->inverse_mass));
    b->velocity = real3_add_scaled(b->velocity, impulse, b->inverse_mass);
    if (general) {
        apply_torques(general, a, b, real3_cross(general->arms[k].arm_a, impulse),
                      real3_cross(general->arms[k].arm_b, impulse));
    } else {
        Real3 angular = real3_cross(impulse, batch->normal);
        a->spin = real3_add_scaled(a->spin, angular, batch->radius_a * a->inverse_inertia);
        b->spin = real3_add_scaled(b->spin, angular, batch->radius_b * b->inverse_inertia);
    }
}

// Nesterov extrapolation along the search direction, by a fraction of it. The bodies have already
// been extrapolated. Returns the new impulse.
static inline Real3 impulse_extrapolate(ImpulseLanes *accumulated, Real fraction) {
    Real3 step = real3_scale(accumulated->direction, fraction);
    accumulated->direction = real3_add(step, accumulated->delta);
    return real3_add(accumulated->value, step);
}

static inline Real3 impulse_replace(ImpulseLanes *accumulated, Real3 old, Real3 value) {
    Real3 delta = real3_sub(value, old);
    accumulated->value = value;
    accumulated->delta = delta;
    return delta;
}

// Returns the square of the change in speed that it made.
static inline Real solve_angular_friction(const ContactBatch *batch, const GeneralData *general,
                                          BodyLanes *a, BodyLanes *b, Real normal_impulse,
                                          Real fraction) {
    AngularFriction *angular = batch->angular;
    Real3 old = impulse_extrapolate(&angular->impulse, fraction);
    Real3 unclamped = real3_add_scaled(old, real3_sub(a->spin, b->spin), angular->inertia);
    Real max_spinning = angular->spinning * normal_impulse;
    Real spinning =
        real_min(real_max(real3_dot(unclamped, batch->normal), -max_spinning), max_spinning);
    Real3 rolling = real3_clamp_length(real3_reject(unclamped, batch->normal),
                                       angular->rolling * normal_impulse);
    Real3 delta =
        impulse_replace(&angular->impulse, old, real3_add_scaled(rolling, batch->normal, spinning));
    apply_torques(general, a, b, delta, delta);
    Real3 speed = real3_scale(delta, angular->arm / angular->inertia);
    return real3_dot(speed, speed);
}

// One Gauss-Seidel update: gives each point in turn the impulse that satisfies it alone.
static inline void batch_solve(ContactBatch *batch, const GeneralData *general, PackedBody *bodies,
                               Real fraction, LaneSums *sums) {
    BodyLanes a, b;
    batch_gather(batch, bodies, &a, &b);
    Real3 normal = batch->normal;
    for (int k = 0; k < (general ? batch->row_count : 1); k++) {
        PointRow *row = &batch->rows[k];
        Real3 old = impulse_extrapolate(&row->impulse, fraction);
        Real3 velocity = row_velocity(batch, general, k, &a, &b);
        Real old_normal = real3_dot(old, normal);
        Real residual = row->target - real3_dot(velocity, normal);
        Real normal_impulse = real_max(old_normal + residual * row->normal_mass, real_splat(0));
        if (general)
            velocity =
                real3_add_scaled(velocity, general->arms[k].response, normal_impulse - old_normal);
        Real3 unclamped = real3_reject(real3_add_scaled(old, velocity, -row->tangent_mass), normal);
        Real3 friction = real3_clamp_length(unclamped, batch->friction * normal_impulse);
        Real3 delta =
            impulse_replace(&row->impulse, old, real3_add_scaled(friction, normal, normal_impulse));
        apply_impulse(batch, general, k, &a, &b, delta);

        Real3 speed = real3_scale(delta, 1 / row->normal_mass);
        Real change_squared = real3_dot(speed, speed);
        if (batch->angular && k == 0)
            change_squared +=
                solve_angular_friction(batch, general, &a, &b, normal_impulse, fraction);
        sums->max_change_squared = real_max(sums->max_change_squared, change_squared);
        sums->change_energy += change_squared * row->normal_mass;
        sums->target_work += row->target * normal_impulse;
    }
    batch_scatter(batch, bodies, &a, &b);
}

// Applies the accumulated impulses.
static inline void batch_warm_start(const ContactBatch *batch, PackedBody *bodies, LaneSums *sums) {
    BodyLanes a, b;
    batch_gather(batch, bodies, &a, &b);
    for (int k = 0; k < batch->row_count; k++) {
        const PointRow *row = &batch->rows[k];
        apply_impulse(batch, batch->general, k, &a, &b, row->impulse.value);
        sums->target_work += row->target * real3_dot(row->impulse.value, batch->normal);
    }
    if (batch->angular)
        apply_torques(batch->general, &a, &b, batch->angular->impulse.value,
                      batch->angular->impulse.value);
    batch_scatter(batch, bodies, &a, &b);
}

// Switches from the mean solve, which left the bodies at `mean`, to the end solve. Returns whether
// any point has restitution.
static inline bool batch_begin_end_solve(ContactBatch *batch, const PackedBody *mean) {
    BodyLanes a, b;
    batch_gather(batch, mean, &a, &b);
    Real3 zero = real3_from_real(real_splat(0));
    bool has_restitution = false;
    for (int k = 0; k < batch->row_count; k++) {
        PointRow *row = &batch->rows[k];
        ColdRow *cold = &batch->cold[k];
        Real3 mean_impulse = row->impulse.value;
        cold->normal_speed =
            real3_dot(row_velocity(batch, batch->general, k, &a, &b), batch->normal);
        Mask closed = real_less(real_splat(-REAL_FAR), cold->closed_below) &
                      (real_positive(real3_dot(mean_impulse, batch->normal)) |
                       real_less_equal(cold->normal_speed, cold->closed_below));
        row->target = real_select(closed, real_splat(0), real_splat(-REAL_FAR));
        row->impulse.value = real3_select(closed, cold->other_impulse, zero);
        cold->other_impulse = mean_impulse;
        has_restitution |= mask_any(closed & real_positive(cold->restitution_speed));
        if (batch->angular && k == 0) {
            mean_impulse = batch->angular->impulse.value;
            batch->angular->impulse.value =
                real3_select(closed, batch->angular->other_impulse, zero);
            batch->angular->other_impulse = mean_impulse;
        }
    }
    return has_restitution;
}

static inline void batch_scale(ContactBatch *batch, Real fraction) {
    for (int k = 0; k < batch->row_count; k++)
        batch->rows[k].impulse.value = real3_scale(batch->rows[k].impulse.value, fraction);
    if (batch->angular)
        batch->angular->impulse.value = real3_scale(batch->angular->impulse.value, fraction);
}

static inline void batch_target_restitution(ContactBatch *batch) {
    for (int k = 0; k < batch->row_count; k++) {
        Real *target = &batch->rows[k].target;
        *target = real_select(real_less(*target, real_splat(0)), *target,
                              batch->cold[k].restitution_speed);
    }
}
