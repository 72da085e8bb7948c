// From contacts to blocks, and back.
#pragma once

#include "physics/solvers/sequential/kernels/block.h"

// In a large island, friction goes only this share of the way in each sweep. It follows the normal
// push but does not act back on it, and at full strength that makes accelerated sweeps spiral.
#define FRICTION_STEP (LANES == 1 ? 1.0f : 0.5f)

typedef struct {
    const ImpulseProblem *problem;
    Units units;
    double duration; // of the step; 1 for an impact, whose forces are impulses
    double trust;    // the share of their changes that forces keep for the next step
} Packing;

static inline size_t block_size(const Group *group) {
    size_t rows = (size_t)group->points;
    return sizeof(Block) + rows * sizeof(Row) + (group->twists ? sizeof(AngularFriction) : 0) +
           (group->corners ? sizeof(Corners) + rows * sizeof(RowArms) : 0);
}

// What sweeps read lies together, in the order in which they read it.
static inline void lay_out_blocks(Task *task) {
    size_t swept = 0, asides = 0;
    for (const Group *group = task->groups.items; group < task->groups.items + task->groups.count;
         group++) {
        swept += piece_count(group->count, LANES) * block_size(group);
        asides += piece_count(group->count, LANES) * (size_t)group->points;
    }
    char *room = bytes_aligned_room(&task->memory, swept + asides * sizeof(RowAside));
    RowAside *aside = (RowAside *)(room + swept);
    Block **last = &task->blocks;
    for (const Group *group = task->groups.items; group < task->groups.items + task->groups.count;
         group++) {
        for (uint32_t done = 0; done < group->count; done += LANES) {
            Block *block = *last = (Block *)room;
            room += block_size(group);
            block->links = task->order.items + group->first + done;
            block->corners = group->corners ? (Corners *)(block->rows + group->points) : NULL;
            block->twist = group->twists ? (AngularFriction *)room - 1 : NULL;
            block->asides = aside;
            block->lanes = group->count - done < LANES ? (int)(group->count - done) : LANES;
            block->row_count = group->points;
            block->slice = (int)done / LANES;
            aside += group->points;
            last = &block->next;
        }
    }
    *last = NULL;
}

static inline Contact *lane_contact(const Packing *packing, const Block *block, int lane) {
    return packing->problem->links[block->links[lane]].contact;
}

// Contacts lie anywhere in memory, so the next block's are called for while this one is done.
static inline void prefetch_next(const Packing *packing, const Block *block, int lane) {
    if (LANES == 1 || !block->next || lane >= block->next->lanes)
        return;
    const Contact *contact = lane_contact(packing, block->next, lane);
    prefetch_range(&contact->normal, contact->points + block->next->row_count);
}

static inline void pack_inertia(const Packing *packing, uint32_t slot, Symmetric *to, int lane) {
    static const Mat3 none;
    const Vec3 *column =
        slot == FIXED_SLOT ? none.column : packing->problem->bodies[slot].inverse_inertia.column;
    double unit = packing->units.mass;
    real3_set_lane(&to->diagonal, lane,
                   vec3_scale((Vec3){column[0].x, column[1].y, column[2].z}, unit));
    real3_set_lane(&to->off, lane, vec3_scale((Vec3){column[1].z, column[2].x, column[0].y}, unit));
}

static inline void pack_twist(const Contact *contact, double for_force, AngularFriction *twist, int lane) {
    bool twists = contact->grip.rolling > 0 || contact->grip.spinning > 0;
    const ContactPoint *point = contact->points;
    real_set_lane(&twist->rolling, lane, contact->grip.rolling);
    real_set_lane(&twist->spinning, lane, contact->grip.spinning);
    real_set_lane(&twist->arm, lane,
                  sqrt(scalar_min(vec3_dot(point->arm_a, point->arm_a),
                                  vec3_dot(point->arm_b, point->arm_b))));
    real3_set_lane(&twist->push.value, lane,
                   vec3_scale(contact->moving_torque, twists * for_force));
    real3_set_lane(&twist->other_push, lane,
                   vec3_scale(contact->ending_torque, twists * for_force));
}

static inline void pack_lane(const Packing *packing, Block *block, int lane) {
    const Link *link = &packing->problem->links[block->links[lane]];
    const Contact *contact = link->contact;
    double for_speed = 1 / packing->units.speed;
    double for_force = packing->duration * for_speed / packing->units.mass;
    block->a[lane] = link->a == FIXED_SLOT ? block->a[lane] : link->a;
    block->b[lane] = link->b == FIXED_SLOT ? block->b[lane] : link->b;
    real3_set_lane(&block->normal, lane, contact->normal);
    real_set_lane(&block->friction, lane, contact->grip.friction);
    for (int k = 0; k < contact->count; k++) {
        const ContactPoint *point = &contact->points[k];
        RowAside *aside = &block->asides[k];
        double rebound = point->arrival > contact->least_bounce ? contact->grip.restitution : 0;
        real_set_lane(&block->rows[k].target, lane,
                      scalar_max(point->target * for_speed, -REAL_FAR));
        real3_set_lane(&block->rows[k].push.value, lane,
                       vec3_scale(point->moving_force, for_force));
        real3_set_lane(&aside->other_push, lane, vec3_scale(point->ending_force, for_force));
        real_set_lane(&aside->closing, lane,
                      scalar_clamp(point->closing * for_speed, -REAL_FAR, REAL_FAR));
        real_set_lane(&aside->rebound, lane, rebound * point->arrival * for_speed);
        if (block->corners) {
            real3_set_lane(&block->corners->arms[k].arm_a, lane, point->arm_a);
            real3_set_lane(&block->corners->arms[k].arm_b, lane, point->arm_b);
        }
    }
    if (block->corners) {
        pack_inertia(packing, link->a, &block->corners->inverse_inertia_a, lane);
        pack_inertia(packing, link->b, &block->corners->inverse_inertia_b, lane);
    } else {
        real_set_lane(&block->radius_a, lane, vec3_dot(contact->points->arm_a, contact->normal));
        real_set_lane(&block->radius_b, lane, -vec3_dot(contact->points->arm_b, contact->normal));
    }
    if (block->twist)
        pack_twist(contact, for_force, block->twist, lane);
}

// Lanes and points that stay unused join the fixed body to itself, and are left out.
static inline void clear_block(Block *block, uint32_t fixed) {
    Real zero = real_all(0);
    for (int lane = 0; lane < LANES; lane++)
        block->a[lane] = block->b[lane] = fixed;
    block->normal = (Real3){real_all(1), zero, zero};
    block->friction = block->radius_a = block->radius_b = zero;
    for (int k = 0; k < block->row_count; k++) {
        block->rows[k] = (Row){.target = real_all(-REAL_FAR)};
        block->asides[k] = (RowAside){.closing = real_all(-REAL_FAR)};
    }
    if (block->corners)
        memset(block->corners, 0, sizeof(Corners) + (size_t)block->row_count * sizeof(RowArms));
    if (block->twist)
        *block->twist = (AngularFriction){.rolling = zero};
}

static inline Real inverse_or_one(Real a) {
    return 1 / real_select(real_positive(a), a, real_all(1));
}

static inline Real3 turning_response(const Symmetric *inverse_inertia, Real3 arm, Real3 impulse) {
    return real3_cross(symmetric_apply(inverse_inertia, real3_cross(arm, impulse)), arm);
}

static inline Real3 corner_response(const Corners *corners, int k, Real inverse_mass,
                                    Real3 impulse) {
    const RowArms *arms = &corners->arms[k];
    return real3_add_scaled(
        real3_add(turning_response(&corners->inverse_inertia_a, arms->arm_a, impulse),
                  turning_response(&corners->inverse_inertia_b, arms->arm_b, impulse)),
        impulse, inverse_mass);
}

// One mass serves both tangents, the lightest, so that sliding friction ends up exactly against
// the slip whichever way that points.
static inline void weigh_corners(Block *block, Real inverse_mass) {
    Real3 normal = block->normal;
    Real along_x =
        real_select(real_less(real_abs(normal.x), real_all(0.6f)), real_all(1), real_all(0));
    Real3 first = real3_unit(real3_cross(normal, (Real3){along_x, 1 - along_x, real_all(0)}));
    Real3 second = real3_cross(normal, first);
    for (int k = 0; k < block->row_count; k++) {
        Real3 response = corner_response(block->corners, k, inverse_mass, normal);
        Real3 along_first = corner_response(block->corners, k, inverse_mass, first);
        Real a = real3_dot(first, along_first), b = real3_dot(second, along_first);
        Real c = real3_dot(second, corner_response(block->corners, k, inverse_mass, second));
        block->corners->arms[k].response = response;
        block->rows[k].normal_mass = inverse_or_one(real3_dot(normal, response));
        block->rows[k].slip_mass =
            2 * FRICTION_STEP * inverse_or_one(a + c + real_sqrt((a - c) * (a - c) + 4 * b * b));
    }
}

// No eigenvalue exceeds the largest sum of a column's magnitudes.
static inline Real most_inverse_inertia(const Symmetric *m) {
    Symmetric magnitudes = {real3_abs(m->diagonal), real3_abs(m->off)};
    return real3_greatest(symmetric_apply(&magnitudes, real3_repeat(real_all(1))));
}

// `fixed` is the index among the bodies that stands for fixed ones.
static inline void block_pack(const Packing *packing, Block *block, const Mobile *bodies,
                              uint32_t fixed) {
    clear_block(block, fixed);
    for (int lane = 0; lane < block->lanes; lane++) {
        prefetch_next(packing, block, lane);
        pack_lane(packing, block, lane);
    }
    Side a, b;
    block_gather(block, bodies, &a, &b);
    Real inverse_mass = a.inverse_mass + b.inverse_mass;
    const Corners *corners = block->corners;
    if (corners) {
        weigh_corners(block, inverse_mass);
    } else {
        block->rows->normal_mass = inverse_or_one(inverse_mass);
        block->rows->slip_mass =
            FRICTION_STEP *
            inverse_or_one(inverse_mass + a.inverse_inertia * block->radius_a * block->radius_a +
                           b.inverse_inertia * block->radius_b * block->radius_b);
    }
    if (block->twist)
        block->twist->inertia =
            inverse_or_one(corners ? most_inverse_inertia(&corners->inverse_inertia_a) +
                                         most_inverse_inertia(&corners->inverse_inertia_b)
                                   : a.inverse_inertia + b.inverse_inertia);
}

static inline void unpack_force(const Packing *packing, const Real3 *push, int lane,
                                double to_force, Vec3 *force) {
    Vec3 found = vec3_scale(real3_lane(push, lane), to_force);
    // One that faded for ever would reach the floats that are slow to work with.
    bool faded = vec3_greatest(vec3_abs(*force)) < 1e-12 * to_force;
    *force = packing->trust == 1 || faded ? found : vec3_lerp(*force, found, packing->trust);
}

// After the second solve.
static inline void block_unpack(const Packing *packing, const Block *block) {
    double impulse_unit = packing->units.mass * packing->units.speed;
    double to_force = impulse_unit / packing->duration;
    Real impulse = real_all(0), load = real_all(0);
    for (int k = 0; k < block->row_count; k++) {
        Real pressing = real3_dot(block->rows[k].push.value, block->normal);
        impulse += pressing;
        load += pressing / block->rows[k].normal_mass;
    }
    for (int lane = 0; lane < block->lanes; lane++) {
        prefetch_next(packing, block, lane);
        Contact *contact = lane_contact(packing, block, lane);
        contact->impulse = real_lane(&impulse, lane) * impulse_unit;
        contact->load = real_lane(&load, lane) * packing->units.speed;
        for (int k = 0; k < contact->count; k++) {
            ContactPoint *point = &contact->points[k];
            unpack_force(packing, &block->asides[k].other_push, lane, to_force,
                         &point->moving_force);
            unpack_force(packing, &block->rows[k].push.value, lane, to_force, &point->ending_force);
            point->parting = real_lane(&block->asides[k].parting, lane) * packing->units.speed;
            point->closed = real_lane(&block->rows[k].target, lane) == 0;
        }
        if (block->twist) {
            contact->moving_torque =
                vec3_scale(real3_lane(&block->twist->other_push, lane), to_force);
            contact->ending_torque =
                vec3_scale(real3_lane(&block->twist->push.value, lane), to_force);
        }
    }
}

// The bodies have gone this share of the way to the rebound that the block now holds.
static inline void block_unpack_rebound(const Packing *packing, const Block *block, double share) {
    Real impulse = real_all(0);
    for (int k = 0; k < block->row_count; k++)
        impulse += real3_dot(block->rows[k].push.value, block->normal);
    for (int lane = 0; lane < block->lanes; lane++) {
        Contact *contact = lane_contact(packing, block, lane);
        double whole = real_lane(&impulse, lane) * packing->units.mass * packing->units.speed;
        contact->impulse += share * (whole - contact->impulse);
    }
}
