// A block is as many contacts as there are lanes. Here is its layout, and one relaxation of it.
// Masses, speeds and impulses are in the problem's Units.
#pragma once

#include "core/math/real.h"
#include "physics/solvers/sequential/schedule.h"

// A body's record, as real_gather wants it.
typedef struct {
    Scalar velocity[3], inverse_mass;
    Scalar spin[3], inverse_inertia; // the latter is 0 unless it is the same about every axis
} Mobile;

// One of the two bodies of each lane's contact.
typedef union {
    struct {
        Real3 velocity;
        Real inverse_mass;
        Real3 spin;
        Real inverse_inertia;
    };
    Real fields[8];
} Side;

typedef struct {
    Real3 diagonal, off; // yz, zx, xy
} Symmetric;

// An impulse or a torque that is being solved for.
typedef struct {
    Real3 value;
    Real3 change, heading; // in the last sweep, and over those before it
} Push;

// One point of each contact. A target of -REAL_FAR leaves it out.
typedef struct {
    Real target, normal_mass, slip_mass;
    Push push;
} Row;

typedef struct {
    Real3 arm_a, arm_b;
    Real3 response; // the relative velocity from a unit impulse along the normal
} RowArms;

// What a sweep does not need.
typedef struct {
    Real closing, rebound, parting;
    Real3 other_push; // of the solve that is not under way
} RowAside;

typedef struct {
    Real rolling, spinning, inertia, arm;
    Push push;
    Real3 other_push;
} AngularFriction;

// What bodies other than spheres need.
typedef struct {
    Symmetric inverse_inertia_a, inverse_inertia_b;
    RowArms arms[];
} Corners;

typedef struct Block {
    struct Block *next;
    const uint32_t *links;
    Corners *corners; // NULL if each arm lies along the normal
    AngularFriction *twist;     // NULL if there is none
    RowAside *asides;
    int lanes, row_count;
    int slice; // which part of its group it is
    uint32_t a[LANES], b[LANES];
    Real3 normal;
    Real friction;
    Real radius_a, radius_b; // without corners, the arms' lengths
    Row rows[];
} Block;

// Each lane's share of the Sums.
typedef struct {
    Real worst, work, promised;
} Tally;

static inline void block_gather(const Block *block, const Mobile *bodies, Side *a, Side *b) {
    real_gather((const Scalar *)bodies, block->a, a->fields);
    real_gather((const Scalar *)bodies, block->b, b->fields);
}

static inline void block_scatter(const Block *block, Mobile *bodies, Side *a, Side *b) {
    real_scatter((Scalar *)bodies, block->a, a->fields);
    real_scatter((Scalar *)bodies, block->b, b->fields);
}

static inline Real3 symmetric_apply(const Symmetric *m, Real3 v) {
    return (Real3){m->diagonal.x * v.x + m->off.z * v.y + m->off.y * v.z,
                   m->off.z * v.x + m->diagonal.y * v.y + m->off.x * v.z,
                   m->off.y * v.x + m->off.x * v.y + m->diagonal.z * v.z};
}

// In what follows, `corners` is the block's. It is passed apart so that the compiler can make one
// version for spheres and one for the rest.

static inline Real3 row_velocity(const Block *block, const Corners *corners, int k, const Side *a,
                                 const Side *b) {
    Real3 velocity = real3_sub(b->velocity, a->velocity);
    if (corners)
        return real3_add(velocity, real3_sub(real3_cross(b->spin, corners->arms[k].arm_b),
                                             real3_cross(a->spin, corners->arms[k].arm_a)));
    Real3 rolling =
        real3_add_scaled(real3_scale(a->spin, block->radius_a), b->spin, block->radius_b);
    return real3_add(velocity, real3_cross(block->normal, rolling));
}

// The first body gets the opposite of `on_a`.
static inline void apply_torques(const Corners *corners, Side *a, Side *b, Real3 on_a, Real3 on_b) {
    a->spin = real3_sub(a->spin, corners ? symmetric_apply(&corners->inverse_inertia_a, on_a)
                                         : real3_scale(on_a, a->inverse_inertia));
    b->spin = real3_add(b->spin, corners ? symmetric_apply(&corners->inverse_inertia_b, on_b)
                                         : real3_scale(on_b, b->inverse_inertia));
}

static inline void apply_impulse(const Block *block, const Corners *corners, int k, Side *a,
                                 Side *b, Real3 impulse) {
    a->velocity = real3_sub(a->velocity, real3_scale(impulse, a->inverse_mass));
    b->velocity = real3_add_scaled(b->velocity, impulse, b->inverse_mass);
    if (corners) {
        apply_torques(corners, a, b, real3_cross(corners->arms[k].arm_a, impulse),
                      real3_cross(corners->arms[k].arm_b, impulse));
    } else {
        Real3 turning = real3_cross(impulse, block->normal);
        a->spin = real3_add_scaled(a->spin, turning, block->radius_a * a->inverse_inertia);
        b->spin = real3_add_scaled(b->spin, turning, block->radius_b * b->inverse_inertia);
    }
}

// Carries on along the direction of earlier sweeps, by the given share of it. The bodies have
// already done so. Returns where that leads.
static inline Real3 push_follow_heading(Push *push, Real share) {
    Real3 step = real3_scale(push->heading, share);
    push->heading = real3_add(step, push->change);
    return real3_add(push->value, step);
}

static inline Real3 push_replace(Push *push, Real3 old, Real3 value) {
    Real3 change = real3_sub(value, old);
    push->value = value;
    push->change = change;
    return change;
}

// Returns the square of the change in speed that it made.
static inline Real relax_twist(const Block *block, const Corners *corners, Side *a, Side *b,
                               Real pressing, Real share) {
    AngularFriction *twist = block->twist;
    Real3 old = push_follow_heading(&twist->push, share);
    Real3 wanted = real3_add_scaled(old, real3_sub(a->spin, b->spin), twist->inertia);
    Real most_spinning = twist->spinning * pressing;
    Real spinning =
        real_min(real_max(real3_dot(wanted, block->normal), -most_spinning), most_spinning);
    Real3 rolling = real3_limit(real3_across(wanted, block->normal), twist->rolling * pressing);
    Real3 change =
        push_replace(&twist->push, old, real3_add_scaled(rolling, block->normal, spinning));
    apply_torques(corners, a, b, change, change);
    Real3 speed = real3_scale(change, twist->arm / twist->inertia);
    return real3_dot(speed, speed);
}

// Gives each point in turn the push that satisfies it alone.
static inline void block_relax(Block *block, const Corners *corners, Mobile *bodies, Real share,
                               Tally *tally) {
    Side a, b;
    block_gather(block, bodies, &a, &b);
    Real3 normal = block->normal;
    for (int k = 0; k < (corners ? block->row_count : 1); k++) {
        Row *row = &block->rows[k];
        Real3 old = push_follow_heading(&row->push, share);
        Real3 velocity = row_velocity(block, corners, k, &a, &b);
        Real was_pressing = real3_dot(old, normal);
        Real shortfall = row->target - real3_dot(velocity, normal);
        Real pressing = real_max(was_pressing + shortfall * row->normal_mass, real_all(0));
        if (corners)
            velocity =
                real3_add_scaled(velocity, corners->arms[k].response, pressing - was_pressing);
        Real3 grip = real3_across(real3_add_scaled(old, velocity, -row->slip_mass), normal);
        Real3 friction = real3_limit(grip, block->friction * pressing);
        Real3 change = push_replace(&row->push, old, real3_add_scaled(friction, normal, pressing));
        apply_impulse(block, corners, k, &a, &b, change);

        Real3 speed = real3_scale(change, 1 / row->normal_mass);
        Real square = real3_dot(speed, speed);
        if (block->twist && k == 0)
            square += relax_twist(block, corners, &a, &b, pressing, share);
        tally->worst = real_max(tally->worst, square);
        tally->work += square * row->normal_mass;
        tally->promised += row->target * pressing;
    }
    block_scatter(block, bodies, &a, &b);
}

// Applies the pushes as they stand.
static inline void block_apply(const Block *block, Mobile *bodies, Tally *tally) {
    Side a, b;
    block_gather(block, bodies, &a, &b);
    for (int k = 0; k < block->row_count; k++) {
        const Row *row = &block->rows[k];
        apply_impulse(block, block->corners, k, &a, &b, row->push.value);
        tally->promised += row->target * real3_dot(row->push.value, block->normal);
    }
    if (block->twist)
        apply_torques(block->corners, &a, &b, block->twist->push.value, block->twist->push.value);
    block_scatter(block, bodies, &a, &b);
}

// Changes over from the first solve, which left the bodies at `mean`, to the second. Returns
// whether any point will rebound.
static inline bool block_close(Block *block, const Mobile *mean) {
    Side a, b;
    block_gather(block, mean, &a, &b);
    Real3 zero = real3_repeat(real_all(0));
    bool rebounds = false;
    for (int k = 0; k < block->row_count; k++) {
        Row *row = &block->rows[k];
        RowAside *aside = &block->asides[k];
        Real3 moving = row->push.value;
        aside->parting = real3_dot(row_velocity(block, block->corners, k, &a, &b), block->normal);
        Mask closed = real_less(real_all(-REAL_FAR), aside->closing) &
                      (real_positive(real3_dot(moving, block->normal)) |
                       real_at_most(aside->parting, aside->closing));
        row->target = real_select(closed, real_all(0), real_all(-REAL_FAR));
        row->push.value = real3_select(closed, aside->other_push, zero);
        aside->other_push = moving;
        rebounds |= mask_any(closed & real_positive(aside->rebound));
        if (block->twist && k == 0) {
            moving = block->twist->push.value;
            block->twist->push.value = real3_select(closed, block->twist->other_push, zero);
            block->twist->other_push = moving;
        }
    }
    return rebounds;
}

static inline void block_scale(Block *block, Real share) {
    for (int k = 0; k < block->row_count; k++)
        block->rows[k].push.value = real3_scale(block->rows[k].push.value, share);
    if (block->twist)
        block->twist->push.value = real3_scale(block->twist->push.value, share);
}

static inline void block_aim_at_rebound(Block *block) {
    for (int k = 0; k < block->row_count; k++) {
        Real *target = &block->rows[k].target;
        *target = real_select(real_less(*target, real_all(0)), *target, block->asides[k].rebound);
    }
}
