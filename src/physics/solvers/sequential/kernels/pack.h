// Packs contacts into SIMD batches, with their effective masses, and stores the impulses back.
#pragma once

#include "physics/solvers/sequential/kernels/contact_batch.h"

// In a large island, friction is under-relaxed by this factor. It follows the normal impulse but
// does not act back on it, and at full strength that makes accelerated iterations spiral.
#define FRICTION_RELAXATION (LANES == 1 ? 1.0f : 0.5f)

typedef struct {
    const ContactProblem *problem;
    SolverUnits units;
    double duration;          // of the step; 1 for an impact, whose forces are impulses
    double warm_start_weight; // the fraction of their changes that cached forces keep
} PackContext;

static inline size_t batch_size(const ColorGroup *group) {
    size_t rows = (size_t)group->point_count;
    return sizeof(ContactBatch) + rows * sizeof(PointRow) +
           (group->angular_friction ? sizeof(AngularFriction) : 0) +
           (group->general ? sizeof(GeneralData) + rows * sizeof(RowArms) : 0);
}

// What iterations read lies together, in the order in which they read it.
static inline void lay_out_batches(SolverTask *task) {
    size_t hot_bytes = 0, cold_rows = 0;
    for (const ColorGroup *group = task->groups.items;
         group < task->groups.items + task->groups.count; group++) {
        hot_bytes += pool_range_count(group->count, LANES) * batch_size(group);
        cold_rows += pool_range_count(group->count, LANES) * (size_t)group->point_count;
    }
    char *memory = bytes_reserve_aligned(&task->memory, hot_bytes + cold_rows * sizeof(ColdRow));
    ColdRow *cold = (ColdRow *)(memory + hot_bytes);
    ContactBatch **last = &task->batches;
    for (const ColorGroup *group = task->groups.items;
         group < task->groups.items + task->groups.count; group++) {
        for (uint32_t done = 0; done < group->count; done += LANES) {
            ContactBatch *batch = *last = (ContactBatch *)memory;
            memory += batch_size(group);
            batch->constraints = task->order.items + group->first + done;
            batch->general =
                group->general ? (GeneralData *)(batch->rows + group->point_count) : NULL;
            batch->angular = group->angular_friction ? (AngularFriction *)memory - 1 : NULL;
            batch->cold = cold;
            batch->lanes = group->count - done < LANES ? (int)(group->count - done) : LANES;
            batch->row_count = group->point_count;
            batch->slice = (int)done / LANES;
            cold += group->point_count;
            last = &batch->next;
        }
    }
    *last = NULL;
}

static inline Contact *lane_contact(const PackContext *context, const ContactBatch *batch,
                                    int lane) {
    return context->problem->constraints[batch->constraints[lane]].contact;
}

// Contacts lie anywhere in memory, so the next batch's are prefetched during this one.
static inline void prefetch_next(const PackContext *context, const ContactBatch *batch, int lane) {
    if (LANES == 1 || !batch->next || lane >= batch->next->lanes)
        return;
    const Contact *contact = lane_contact(context, batch->next, lane);
    prefetch_range(&contact->normal, contact->points + batch->next->row_count);
}

static inline void pack_inertia(const PackContext *context, uint32_t slot, SymmetricLanes *to,
                                int lane) {
    static const Mat3 none;
    const Vec3 *column =
        slot == FIXED_SLOT ? none.column : context->problem->bodies[slot].inverse_inertia.column;
    double unit = context->units.mass;
    real3_set_lane(&to->diagonal, lane,
                   vec3_scale((Vec3){column[0].x, column[1].y, column[2].z}, unit));
    real3_set_lane(&to->off_diagonal, lane,
                   vec3_scale((Vec3){column[1].z, column[2].x, column[0].y}, unit));
}

static inline void pack_angular_friction(const Contact *contact, double force_scale,
                                         AngularFriction *angular, int lane) {
    bool angular_friction = contact->material.rolling > 0 || contact->material.spinning > 0;
    const ConstraintPoint *point = contact->points;
    real_set_lane(&angular->rolling, lane, contact->material.rolling);
    real_set_lane(&angular->spinning, lane, contact->material.spinning);
    real_set_lane(&angular->arm, lane,
                  sqrt(scalar_min(vec3_dot(point->arm_a, point->arm_a),
                                  vec3_dot(point->arm_b, point->arm_b))));
    real3_set_lane(&angular->impulse.value, lane,
                   vec3_scale(contact->mean_torque, angular_friction * force_scale));
    real3_set_lane(&angular->other_impulse, lane,
                   vec3_scale(contact->end_torque, angular_friction * force_scale));
}

static inline void pack_lane(const PackContext *context, ContactBatch *batch, int lane) {
    const ContactConstraint *constraint = &context->problem->constraints[batch->constraints[lane]];
    const Contact *contact = constraint->contact;
    double speed_scale = 1 / context->units.speed;
    double force_scale = context->duration * speed_scale / context->units.mass;
    batch->a[lane] = constraint->a == FIXED_SLOT ? batch->a[lane] : constraint->a;
    batch->b[lane] = constraint->b == FIXED_SLOT ? batch->b[lane] : constraint->b;
    real3_set_lane(&batch->normal, lane, contact->normal);
    real_set_lane(&batch->friction, lane, contact->material.friction);
    for (int k = 0; k < contact->count; k++) {
        const ConstraintPoint *point = &contact->points[k];
        ColdRow *cold = &batch->cold[k];
        double restitution = point->impact_speed > contact->restitution_threshold
                                 ? contact->material.restitution
                                 : 0;
        real_set_lane(&batch->rows[k].target, lane,
                      scalar_max(point->target * speed_scale, -REAL_FAR));
        real3_set_lane(&batch->rows[k].impulse.value, lane,
                       vec3_scale(point->mean_force, force_scale));
        real3_set_lane(&cold->other_impulse, lane, vec3_scale(point->end_force, force_scale));
        real_set_lane(&cold->closed_below, lane,
                      scalar_clamp(point->closed_below * speed_scale, -REAL_FAR, REAL_FAR));
        real_set_lane(&cold->restitution_speed, lane,
                      restitution * point->impact_speed * speed_scale);
        if (batch->general) {
            real3_set_lane(&batch->general->arms[k].arm_a, lane, point->arm_a);
            real3_set_lane(&batch->general->arms[k].arm_b, lane, point->arm_b);
        }
    }
    if (batch->general) {
        pack_inertia(context, constraint->a, &batch->general->inverse_inertia_a, lane);
        pack_inertia(context, constraint->b, &batch->general->inverse_inertia_b, lane);
    } else {
        real_set_lane(&batch->radius_a, lane, vec3_dot(contact->points->arm_a, contact->normal));
        real_set_lane(&batch->radius_b, lane, -vec3_dot(contact->points->arm_b, contact->normal));
    }
    if (batch->angular)
        pack_angular_friction(contact, force_scale, batch->angular, lane);
}

// Lanes and points that stay unused join the fixed body to itself, and are left out.
static inline void clear_batch(ContactBatch *batch, uint32_t fixed) {
    Real zero = real_splat(0);
    for (int lane = 0; lane < LANES; lane++)
        batch->a[lane] = batch->b[lane] = fixed;
    batch->normal = (Real3){real_splat(1), zero, zero};
    batch->friction = batch->radius_a = batch->radius_b = zero;
    for (int k = 0; k < batch->row_count; k++) {
        batch->rows[k] = (PointRow){.target = real_splat(-REAL_FAR)};
        batch->cold[k] = (ColdRow){.closed_below = real_splat(-REAL_FAR)};
    }
    if (batch->general)
        memset(batch->general, 0, sizeof(GeneralData) + (size_t)batch->row_count * sizeof(RowArms));
    if (batch->angular)
        *batch->angular = (AngularFriction){.rolling = zero};
}

static inline Real inverse_or_one(Real a) {
    return 1 / real_select(real_positive(a), a, real_splat(1));
}

static inline Real3 angular_response(const SymmetricLanes *inverse_inertia, Real3 arm,
                                     Real3 impulse) {
    return real3_cross(symmetric_apply(inverse_inertia, real3_cross(arm, impulse)), arm);
}

static inline Real3 point_response(const GeneralData *general, int k, Real inverse_mass,
                                   Real3 impulse) {
    const RowArms *arms = &general->arms[k];
    return real3_add_scaled(
        real3_add(angular_response(&general->inverse_inertia_a, arms->arm_a, impulse),
                  angular_response(&general->inverse_inertia_b, arms->arm_b, impulse)),
        impulse, inverse_mass);
}

// One effective mass serves both tangents, the smallest, so that sliding friction ends up exactly
// against the slip whichever way that points.
static inline void compute_effective_masses(ContactBatch *batch, Real inverse_mass) {
    Real3 normal = batch->normal;
    Real along_x =
        real_select(real_less(real_abs(normal.x), real_splat(0.6f)), real_splat(1), real_splat(0));
    Real3 first =
        real3_normalize(real3_cross(normal, (Real3){along_x, 1 - along_x, real_splat(0)}));
    Real3 second = real3_cross(normal, first);
    for (int k = 0; k < batch->row_count; k++) {
        Real3 response = point_response(batch->general, k, inverse_mass, normal);
        Real3 along_first = point_response(batch->general, k, inverse_mass, first);
        Real a = real3_dot(first, along_first), b = real3_dot(second, along_first);
        Real c = real3_dot(second, point_response(batch->general, k, inverse_mass, second));
        batch->general->arms[k].response = response;
        batch->rows[k].normal_mass = inverse_or_one(real3_dot(normal, response));
        batch->rows[k].tangent_mass =
            2 * FRICTION_RELAXATION *
            inverse_or_one(a + c + real_sqrt((a - c) * (a - c) + 4 * b * b));
    }
}

// Gershgorin: no eigenvalue exceeds the largest sum of a column's magnitudes.
static inline Real max_inverse_inertia(const SymmetricLanes *m) {
    SymmetricLanes magnitudes = {real3_abs(m->diagonal), real3_abs(m->off_diagonal)};
    return real3_max_component(symmetric_apply(&magnitudes, real3_from_real(real_splat(1))));
}

// `fixed` is the index among the bodies that stands for fixed ones.
static inline void batch_pack(const PackContext *context, ContactBatch *batch,
                              const PackedBody *bodies, uint32_t fixed) {
    clear_batch(batch, fixed);
    for (int lane = 0; lane < batch->lanes; lane++) {
        prefetch_next(context, batch, lane);
        pack_lane(context, batch, lane);
    }
    BodyLanes a, b;
    batch_gather(batch, bodies, &a, &b);
    Real inverse_mass = a.inverse_mass + b.inverse_mass;
    const GeneralData *general = batch->general;
    if (general) {
        compute_effective_masses(batch, inverse_mass);
    } else {
        batch->rows->normal_mass = inverse_or_one(inverse_mass);
        batch->rows->tangent_mass =
            FRICTION_RELAXATION *
            inverse_or_one(inverse_mass + a.inverse_inertia * batch->radius_a * batch->radius_a +
                           b.inverse_inertia * batch->radius_b * batch->radius_b);
    }
    if (batch->angular)
        batch->angular->inertia =
            inverse_or_one(general ? max_inverse_inertia(&general->inverse_inertia_a) +
                                         max_inverse_inertia(&general->inverse_inertia_b)
                                   : a.inverse_inertia + b.inverse_inertia);
}

static inline void unpack_force(const PackContext *context, const Real3 *impulse, int lane,
                                double to_force, Vec3 *force) {
    Vec3 solved = vec3_scale(real3_lane(impulse, lane), to_force);
    // One that decayed for ever would reach denormals, which are slow.
    bool is_tiny = vec3_max_component(vec3_abs(*force)) < 1e-12 * to_force;
    *force = context->warm_start_weight == 1 || is_tiny
                 ? solved
                 : vec3_lerp(*force, solved, context->warm_start_weight);
}

// After the end solve.
static inline void batch_unpack(const PackContext *context, const ContactBatch *batch) {
    double impulse_unit = context->units.mass * context->units.speed;
    double to_force = impulse_unit / context->duration;
    Real impulse = real_splat(0), load = real_splat(0);
    for (int k = 0; k < batch->row_count; k++) {
        Real normal_impulse = real3_dot(batch->rows[k].impulse.value, batch->normal);
        impulse += normal_impulse;
        load += normal_impulse / batch->rows[k].normal_mass;
    }
    for (int lane = 0; lane < batch->lanes; lane++) {
        prefetch_next(context, batch, lane);
        Contact *contact = lane_contact(context, batch, lane);
        contact->impulse = real_lane(&impulse, lane) * impulse_unit;
        contact->load = real_lane(&load, lane) * context->units.speed;
        for (int k = 0; k < contact->count; k++) {
            ConstraintPoint *point = &contact->points[k];
            unpack_force(context, &batch->cold[k].other_impulse, lane, to_force,
                         &point->mean_force);
            unpack_force(context, &batch->rows[k].impulse.value, lane, to_force, &point->end_force);
            point->normal_speed =
                real_lane(&batch->cold[k].normal_speed, lane) * context->units.speed;
            point->closed = real_lane(&batch->rows[k].target, lane) == 0;
        }
        if (batch->angular) {
            contact->mean_torque =
                vec3_scale(real3_lane(&batch->angular->other_impulse, lane), to_force);
            contact->end_torque =
                vec3_scale(real3_lane(&batch->angular->impulse.value, lane), to_force);
        }
    }
}

// The bodies have gone this fraction of the way to the restitution that the batch now holds.
static inline void batch_unpack_restitution(const PackContext *context, const ContactBatch *batch,
                                            double fraction) {
    Real impulse = real_splat(0);
    for (int k = 0; k < batch->row_count; k++)
        impulse += real3_dot(batch->rows[k].impulse.value, batch->normal);
    for (int lane = 0; lane < batch->lanes; lane++) {
        Contact *contact = lane_contact(context, batch, lane);
        double full = real_lane(&impulse, lane) * context->units.mass * context->units.speed;
        contact->impulse += fraction * (full - contact->impulse);
    }
}
