// A batch is one constraint per SIMD lane. Here are its SoA layout and its projected Gauss-Seidel
// update. Quantities are in the problem's SolverUnits.
//
// Velocities are scaled by the square root of the mass matrix, and spins are about the principal
// axes. The mass matrix is then the identity, so a row's Jacobian is also its response.
#pragma once

#include "core/math/real.h"
#include "physics/constraint/workspace.h"

// A body's record, as real_gather wants it. Each scale is the square root of an inverse mass.
typedef struct {
    Scalar velocity[3], scale;
    Scalar spin[3], spin_scale; // the latter holds only if its inertia is isotropic
} PackedBody;

// One of the two bodies of each lane's constraint.
typedef union {
    struct {
        Real3 velocity;
        Real scale;
        Real3 spin;
        Real spin_scale;
    };
    Real fields[8];
} BodyLanes;

typedef struct {
    Real3 a, b;          // the angular parts of its Jacobian
    Real mass, response; // its effective mass, which is 0 if it is off, and the inverse
    Real target;
    Real impulse, previous; // the latter before the last sweep
} Row;

// After the points' rows come the friction block and, if there is one, the angular block. In each,
// the first two rows are the tangents' and the third is about the normal.
enum { BLOCK_ROWS = 3, MAX_ROWS = MANIFOLD_MAX_POINTS + 2 * BLOCK_ROWS };

typedef struct {
    Real low, high, tangent, spin_low, spin_high, roll, rolling, spinning;
} RowLimits;

// In place of rows, where only spheres move: each arm then lies along the normal.
typedef struct {
    Real lever_a, lever_b; // a radius times a spin scale
    Real mass, tangent_mass, target;
    Real impulse, previous;
    Real3 friction, previous_friction;
} SphereRows;

typedef struct Batch {
    struct Batch *next;
    const uint32_t *links;
    RowLimits *limits;                 // NULL if it has no angular block
    int lanes, point_count, row_count; // it has no rows if it is of spheres
    int slice;                         // which part of its group it is
    uint32_t a[LANES], b[LANES];
    Real3 normal;
    Real friction;
    union {
        SphereRows spheres;
        struct {
            Real3 tangents[2];
            Row rows[MAX_ROWS]; // only `row_count` are allocated
        };
    };
} Batch;

// Each lane's part of the TaskSums.
typedef struct {
    Real max_change_squared, change_energy, target_work;
} LaneSums;

// The two bodies, while a batch works on them.
typedef struct {
    BodyLanes a, b;
    Real3 velocity; // of b's centre relative to a's, unscaled
} BodyPair;

static inline void batch_gather(const Batch *batch, const PackedBody *bodies, BodyPair *pair) {
    real_gather((const Scalar *)bodies, batch->a, pair->a.fields);
    real_gather((const Scalar *)bodies, batch->b, pair->b.fields);
    pair->velocity = real3_sub(real3_scale(pair->b.velocity, pair->b.scale),
                               real3_scale(pair->a.velocity, pair->a.scale));
}

// Applies the linear impulse, and stores the bodies.
static inline void batch_scatter(const Batch *batch, PackedBody *bodies, BodyPair *pair,
                                 Real3 impulse) {
    pair->a.velocity = real3_sub(pair->a.velocity, real3_scale(impulse, pair->a.scale));
    pair->b.velocity = real3_add_scaled(pair->b.velocity, impulse, pair->b.scale);
    real_scatter((Scalar *)bodies, batch->a, pair->a.fields);
    real_scatter((Scalar *)bodies, batch->b, pair->b.fields);
}

static inline Real pair_response(const BodyPair *pair) {
    return pair->a.scale * pair->a.scale + pair->b.scale * pair->b.scale;
}

static inline Real row_angular_speed(const Row *row, const BodyPair *pair) {
    return real3_dot(row->b, pair->b.spin) - real3_dot(row->a, pair->a.spin);
}

static inline void row_apply_angular(const Row *row, BodyPair *pair, Real impulse) {
    pair->a.spin = real3_sub(pair->a.spin, real3_scale(row->a, impulse));
    pair->b.spin = real3_add_scaled(pair->b.spin, row->b, impulse);
}

// The linear part of a row's Jacobian.
static inline Real3 row_direction(const Batch *batch, int row) {
    int index = row - batch->point_count;
    return index < 0   ? batch->normal
           : index < 2 ? batch->tangents[index]
                       : real3_from_real(real_splat(0));
}

static inline void spheres_apply_friction(const Batch *batch, BodyPair *pair, Real3 friction) {
    Real3 angular = real3_cross(friction, batch->normal);
    pair->a.spin = real3_add_scaled(pair->a.spin, angular, batch->spheres.lever_a);
    pair->b.spin = real3_add_scaled(pair->b.spin, angular, batch->spheres.lever_b);
}

// Projections onto the limits. `load` is the sum of the points' impulses.

static inline Real project_point(const RowLimits *limits, Real impulse) {
    return limits ? real_min(real_max(impulse, limits->low), limits->high)
                  : real_max(impulse, real_splat(0));
}

static inline Real friction_limit(const Batch *batch, const RowLimits *limits, Real load) {
    return limits ? batch->friction * load + limits->tangent : batch->friction * load;
}

static inline Real3 project_angular(const RowLimits *limits, Real3 impulse, Real load) {
    Real3 roll = real3_clamp_length((Real3){impulse.x, impulse.y, real_splat(0)},
                                    limits->roll + limits->rolling * load);
    Real spinning = limits->spinning * load;
    roll.z =
        real_min(real_max(impulse.z, limits->spin_low - spinning), limits->spin_high + spinning);
    return roll;
}

// Nesterov extrapolation, by a fraction of the last sweep's change. The bodies have already been
// extrapolated.
static inline Real extrapolate(Real value, Real *previous, Real fraction) {
    Real result = value + fraction * (value - *previous);
    *previous = value;
    return result;
}

static inline void add_change(LaneSums *sums, Real change_squared, Real response) {
    Real energy = change_squared * response;
    sums->change_energy += energy;
    sums->max_change_squared = real_max(sums->max_change_squared, energy * response);
}

// A block's impulses as they stand, and as they would be with no limits.
typedef struct {
    Real3 old, free;
} BlockStep;

static inline BlockStep block_step(Row *rows, const BodyPair *pair, Real3 linear, Real fraction) {
    Real old[BLOCK_ROWS], free[BLOCK_ROWS], speeds[BLOCK_ROWS] = {linear.x, linear.y, linear.z};
    UNROLLED for (int k = 0; k < BLOCK_ROWS; k++) {
        Row *row = &rows[k];
        old[k] = extrapolate(row->impulse, &row->previous, fraction);
        free[k] = old[k] + (row->target - speeds[k] - row_angular_speed(row, pair)) * row->mass;
    }
    return (BlockStep){{old[0], old[1], old[2]}, {free[0], free[1], free[2]}};
}

// Returns the change.
static inline Real3 block_apply(Row *rows, BodyPair *pair, Real3 old, Real3 impulse,
                                LaneSums *sums) {
    Real3 change = real3_sub(impulse, old);
    const Real impulses[] = {impulse.x, impulse.y, impulse.z},
               changes[] = {change.x, change.y, change.z};
    UNROLLED for (int k = 0; k < BLOCK_ROWS; k++) {
        rows[k].impulse = impulses[k];
        row_apply_angular(&rows[k], pair, changes[k]);
        sums->target_work += rows[k].target * impulses[k];
    }
    add_change(sums, real3_dot(change, change), rows->response);
    return change;
}

// One Gauss-Seidel update: the points, and then each block, move toward the impulses that satisfy
// them alone. `limits` is the batch's, passed apart so that the compiler can specialise.
static inline void batch_solve_rows(Batch *batch, const RowLimits *limits, PackedBody *bodies,
                                    Real fraction, LaneSums *sums) {
    BodyPair pair;
    batch_gather(batch, bodies, &pair);
    Real zero = real_splat(0), load = zero, total = zero;
    Real speed = real3_dot(pair.velocity, batch->normal);
    Row *row = batch->rows;
    BodyPair before = pair;
    for (; row < batch->rows + batch->point_count; row++) {
        Real old = extrapolate(row->impulse, &row->previous, fraction);
        Real error = row->target - speed - row_angular_speed(row, &before);
        row->impulse = project_point(limits, old + error * row->mass);
        Real change = row->impulse - old;
        row_apply_angular(row, &pair, change);
        total += change;
        load += row->impulse;
        add_change(sums, change * change, row->response);
        sums->target_work += row->target * row->impulse;
    }
    Real3 slip = {real3_dot(pair.velocity, batch->tangents[0]),
                  real3_dot(pair.velocity, batch->tangents[1]), zero};
    BlockStep step = block_step(row, &pair, slip, fraction);
    Real3 change =
        block_apply(row, &pair, step.old,
                    real3_clamp_length(step.free, friction_limit(batch, limits, load)), sums);
    if (limits) {
        step = block_step(row + BLOCK_ROWS, &pair, real3_from_real(zero), fraction);
        block_apply(row + BLOCK_ROWS, &pair, step.old, project_angular(limits, step.free, load),
                    sums);
    }
    Real3 friction =
        real3_add_scaled(real3_scale(batch->tangents[0], change.x), batch->tangents[1], change.y);
    batch_scatter(batch, bodies, &pair, real3_add_scaled(friction, batch->normal, total));
}

static inline void batch_solve_spheres(Batch *batch, PackedBody *bodies, Real fraction,
                                       LaneSums *sums) {
    SphereRows *rows = &batch->spheres;
    BodyPair pair;
    batch_gather(batch, bodies, &pair);
    Real3 normal = batch->normal, *previous = &rows->previous_friction;
    Real old = extrapolate(rows->impulse, &rows->previous, fraction);
    Real3 old_friction = {extrapolate(rows->friction.x, &previous->x, fraction),
                          extrapolate(rows->friction.y, &previous->y, fraction),
                          extrapolate(rows->friction.z, &previous->z, fraction)};
    Real error = rows->target - real3_dot(pair.velocity, normal);
    rows->impulse = project_point(NULL, old + error * rows->mass);
    Real3 rolling =
        real3_add_scaled(real3_scale(pair.a.spin, rows->lever_a), pair.b.spin, rows->lever_b);
    Real3 slip = real3_add(pair.velocity, real3_cross(normal, rolling));
    rows->friction = real3_clamp_length(
        real3_reject(real3_add_scaled(old_friction, slip, -rows->tangent_mass), normal),
        batch->friction * rows->impulse);
    Real3 friction = real3_sub(rows->friction, old_friction);
    Real3 change = real3_add_scaled(friction, normal, rows->impulse - old);
    spheres_apply_friction(batch, &pair, friction);
    add_change(sums, real3_dot(change, change), pair_response(&pair));
    sums->target_work += rows->target * rows->impulse;
    batch_scatter(batch, bodies, &pair, change);
}

static inline void batch_solve(Batch *batch, PackedBody *bodies, Real fraction, LaneSums *sums) {
    if (batch->limits)
        batch_solve_rows(batch, batch->limits, bodies, fraction, sums);
    else if (batch->row_count)
        batch_solve_rows(batch, NULL, bodies, fraction, sums);
    else
        batch_solve_spheres(batch, bodies, fraction, sums);
}

// Applies the accumulated impulses, and returns their work against the targets.
static inline Real batch_warm_start(const Batch *batch, PackedBody *bodies) {
    BodyPair pair;
    batch_gather(batch, bodies, &pair);
    Real work = real_splat(0);
    Real3 impulse = real3_from_real(work);
    for (int k = 0; k < batch->row_count; k++) {
        const Row *row = &batch->rows[k];
        row_apply_angular(row, &pair, row->impulse);
        impulse = real3_add_scaled(impulse, row_direction(batch, k), row->impulse);
        work += row->target * row->impulse;
    }
    if (!batch->row_count) {
        const SphereRows *rows = &batch->spheres;
        spheres_apply_friction(batch, &pair, rows->friction);
        impulse = real3_add_scaled(rows->friction, batch->normal, rows->impulse);
        work = rows->target * rows->impulse;
    }
    batch_scatter(batch, bodies, &pair, impulse);
    return work;
}

static inline void batch_scale(Batch *batch, Real fraction) {
    for (int k = 0; k < batch->row_count; k++)
        batch->rows[k].impulse *= fraction;
    if (!batch->row_count) {
        batch->spheres.impulse *= fraction;
        batch->spheres.friction = real3_scale(batch->spheres.friction, fraction);
    }
}
