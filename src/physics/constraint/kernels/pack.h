// Packs constraints into batches, with their Jacobians and effective masses, and stores their
// forces back.
#pragma once

#include "physics/constraint/kernels/batch.h"

// In a large island, friction is under-relaxed by this factor. It follows the normal impulse but
// does not act back on it, and at full strength that makes accelerated sweeps spiral.
#define FRICTION_RELAXATION (LANES == 1 ? 1.0f : 0.5f)

// A body's principal axes, and the square roots of its inverse inertias about them.
typedef struct {
    Scalar axes[4], scales[3], unused;
} PackedInertia;

typedef struct {
    const ConstraintProblem *problem;
    const PackedBody *bodies;
    const PackedInertia *inertias;
    double speed, force, impulse; // factors from SI to the SolverUnits; a force becomes an impulse
} PackContext;

// Newton steps need rows, so in doubles every batch has them.
static inline int group_row_count(const ColorGroup *group) {
    return group->general || LANES == 1 ? group->point_count + BLOCK_ROWS * (1 + group->angular)
                                        : 0;
}

static inline size_t batch_size(const ColorGroup *group) {
    int rows = group_row_count(group);
    return rows ? offsetof(Batch, rows) + (size_t)rows * sizeof(Row) +
                      (group->angular ? sizeof(RowLimits) : 0)
                : offsetof(Batch, spheres) + sizeof(SphereRows);
}

// Batches lie in the order in which sweeps read them.
static inline void lay_out_batches(SolverTask *task) {
    const ColorGroup *end = task->groups.items + task->groups.count;
    size_t bytes = sizeof(Batch);
    for (const ColorGroup *group = task->groups.items; group < end; group++)
        bytes += pool_range_count(group->count, LANES) * batch_size(group);
    char *memory = bytes_reserve_aligned(&task->memory, bytes);
    Batch **last = &task->batches;
    for (const ColorGroup *group = task->groups.items; group < end; group++) {
        for (uint32_t done = 0; done < group->count; done += LANES) {
            Batch *batch = *last = (Batch *)memory;
            memory += batch_size(group);
            batch->links = task->order.items + group->first + done;
            batch->limits = group->angular ? (RowLimits *)memory - 1 : NULL;
            batch->lanes = group->count - done < LANES ? (int)(group->count - done) : LANES;
            batch->point_count = group->point_count;
            batch->row_count = group_row_count(group);
            batch->slice = LANES == 1 ? 0 : (int)done / LANES;
            last = &batch->next;
        }
    }
    *last = NULL;
}

// Loads eight doubles from each lane's record, scales them, and transposes them into `fields`.
static inline void load_fields(const void *const records[LANES], const double scales[8],
                               Real fields[8]) {
    typedef double Doubles __attribute__((vector_size(8 * sizeof(double))));
    typedef Scalar Scalars __attribute__((vector_size(8 * sizeof(Scalar))));
    static const uint32_t iota[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    _Alignas(CACHE_LINE) Scalar table[LANES][8];
    for (int lane = 0; lane < LANES; lane++) {
        Doubles record, scale;
        memcpy(&record, records[lane], sizeof record);
        memcpy(&scale, scales, sizeof scale);
        Scalars converted = __builtin_convertvector(record * scale, Scalars);
        memcpy(table[lane], &converted, sizeof converted);
    }
    real_gather(table[0], iota, fields);
}

#define LOAD_FIELDS(fields, address, ...)                                                          \
    do {                                                                                           \
        const void *records[LANES];                                                                \
        for (int lane = 0; lane < LANES; lane++)                                                   \
            records[lane] = (address);                                                             \
        load_fields(records, (const double[8]){__VA_ARGS__}, fields);                              \
    } while (0)

static inline Real3 real3_at(const Real *fields) {
    return (Real3){fields[0], fields[1], fields[2]};
}

// Unused lanes and points are loaded from these.
static const ConstraintPoint NO_POINT = {.target = ROW_OFF};
static const Constraint NO_CONSTRAINT = {.normal = {1, 0, 0}};
static const struct {
    AngularRows rows;
    double padding[8];
} NO_ANGULAR = {{.high = INFINITY}};

// What a batch's constraints say about their anchors.
typedef struct {
    const Constraint *of[LANES];
    Real3 arm_a, arm_b, tangent_target, tangent_force;
    Real twist_radius, twist_target, twist_force, tangent_limit;
} Anchors;

// Constraints lie anywhere in memory, so the next batch's are prefetched during this one. Their
// points usually follow them.
static inline void prefetch_next(const PackContext *context, const Batch *batch, int lane,
                                 size_t from) {
    if (LANES == 1 || !batch->next || lane >= batch->next->lanes)
        return;
    const char *next =
        (const char *)context->problem->links.items[batch->next->links[lane]].constraint;
    prefetch_range(next + from, next + sizeof(Constraint) + CACHE_LINE / 2 +
                                    (size_t)batch->next->point_count * sizeof(ConstraintPoint));
}

static inline void load_anchors(const PackContext *context, Batch *batch, uint32_t fixed,
                                Anchors *anchors) {
    const ConstraintLink *links = context->problem->links.items;
    const Constraint **of = anchors->of;
    for (int lane = 0; lane < LANES; lane++) {
        const ConstraintLink *link = lane < batch->lanes ? &links[batch->links[lane]] : NULL;
        prefetch_next(context, batch, lane, 0);
        of[lane] = link ? link->constraint : &NO_CONSTRAINT;
        batch->a[lane] = link && link->a != FIXED_SLOT ? link->a : fixed;
        batch->b[lane] = link && link->b != FIXED_SLOT ? link->b : fixed;
    }
    Real fields[8];
    double speed = context->speed, force = context->force;
    LOAD_FIELDS(fields, &of[lane]->normal, 1, 1, 1, 1, 1, 1, 1, 1);
    batch->normal = real3_at(fields);
    batch->friction = fields[3];
    anchors->arm_a = real3_at(fields + 4);
    anchors->twist_radius = fields[7];
    LOAD_FIELDS(fields, &of[lane]->arm_b, 1, 1, 1, context->impulse, speed, speed, speed, speed);
    anchors->arm_b = real3_at(fields);
    anchors->tangent_limit = fields[3];
    anchors->tangent_target = real3_at(fields + 4);
    anchors->twist_target = fields[7];
    LOAD_FIELDS(fields, &of[lane]->friction_force[context->problem->kind], force, force, force,
                force);
    anchors->tangent_force = real3_at(fields);
    anchors->twist_force = fields[3];
}

typedef struct {
    Real3 offset;
    Real target, impulse;
    Mask is_on;
} PointLanes;

static inline PointLanes load_point(const PackContext *context, const Anchors *anchors, int k) {
    Real fields[8], zero = real_splat(0);
    double force = context->force;
    LOAD_FIELDS(fields, k < anchors->of[lane]->count ? &anchors->of[lane]->points[k] : &NO_POINT, 1,
                1, 1, context->speed, force, force, force);
    Mask is_on = real_less(real_splat(-REAL_FAR), fields[3]);
    return (PointLanes){real3_at(fields), real_select(is_on, fields[3], zero),
                        real_select(is_on, fields[4 + context->problem->kind], zero), is_on};
}

static inline Real inverse_or_zero(Real a) {
    Mask is_positive = real_positive(a);
    return real_select(is_positive, 1 / real_select(is_positive, a, real_splat(1)), real_splat(0));
}

static inline void pack_spheres(const PackContext *context, Batch *batch, const Anchors *anchors,
                                const BodyPair *pair) {
    PointLanes point = load_point(context, anchors, 0);
    Real zero = real_splat(0), response = pair_response(pair);
    Real lever_a = real3_dot(anchors->arm_a, batch->normal) * pair->a.spin_scale;
    Real lever_b = -real3_dot(anchors->arm_b, batch->normal) * pair->b.spin_scale;
    Real3 friction = real3_select(point.is_on, real3_reject(anchors->tangent_force, batch->normal),
                                  real3_from_real(zero));
    batch->spheres = (SphereRows){
        lever_a,
        lever_b,
        real_select(point.is_on, inverse_or_zero(response), zero),
        FRICTION_RELAXATION * inverse_or_zero(response + lever_a * lever_a + lever_b * lever_b),
        point.target,
        point.impulse,
        point.impulse,
        friction,
        friction};
}

// The rows of the matrix that takes an angular impulse to a change of scaled spin.
typedef struct {
    Real3 x, y, z;
} SpinBasis;

static inline SpinBasis load_basis(const PackContext *context, const uint32_t *slots) {
    Real q[8];
    real_gather((const Scalar *)context->inertias, slots, q);
    Real w = q[0], x = q[1], y = q[2], z = q[3];
    Real3 first = {0.5f - y * y - z * z, x * y + w * z, x * z - w * y};
    Real3 second = {x * y - w * z, 0.5f - x * x - z * z, y * z + w * x};
    Real3 third = {x * z + w * y, y * z - w * x, 0.5f - x * x - y * y};
    return (SpinBasis){real3_scale(first, 2 * q[4]), real3_scale(second, 2 * q[5]),
                       real3_scale(third, 2 * q[6])};
}

static inline Real3 basis_apply(const SpinBasis *basis, Real3 v) {
    return (Real3){real3_dot(basis->x, v), real3_dot(basis->y, v), real3_dot(basis->z, v)};
}

// A unit impulse along it gives the bodies these angular impulses. `linear` is the response of
// their centres.
static inline Row make_row(const SpinBasis bases[2], Real3 torque_a, Real3 torque_b, Real linear,
                           Real target, Real impulse) {
    Real3 a = basis_apply(&bases[0], torque_a), b = basis_apply(&bases[1], torque_b);
    Real response = linear + real3_dot(a, a) + real3_dot(b, b);
    return (Row){a, b, real_splat(0), response, target, impulse, impulse};
}

static inline Real rows_coupling(const Row *one, const Row *other) {
    return real3_dot(one->a, other->a) + real3_dot(one->b, other->b);
}

// The larger eigenvalue of two rows' response.
static inline Real max_response(const Row *rows) {
    Real difference = rows[0].response - rows[1].response, coupling = rows_coupling(rows, rows + 1);
    return (rows[0].response + rows[1].response +
            real_sqrt(difference * difference + 4 * coupling * coupling)) /
           2;
}

// Rows that are projected together share the least of their effective masses. So no update
// overshoots, and sliding friction ends up exactly against the slip.
static inline void share_mass(Row *rows, int count, Real response, Real relaxation) {
    Real mass = relaxation * inverse_or_zero(response);
    for (int k = 0; k < count; k++) {
        rows[k].response = response;
        rows[k].mass = mass;
    }
}

// The points are updated all at once, which keeps a symmetric stack symmetric. Gershgorin's bound
// on their response keeps that from overshooting.
static inline void share_point_masses(Batch *batch, const Mask *is_on, Real linear) {
    Row *rows = batch->rows;
    Real zero = real_splat(0);
    for (int k = 0; k < batch->point_count; k++) {
        for (int other = k + 1; other < batch->point_count; other++) {
            Real coupling =
                real_select(is_on[k] & is_on[other],
                            real_abs(linear + rows_coupling(&rows[k], &rows[other])), zero);
            rows[k].response += coupling;
            rows[other].response += coupling;
        }
        rows[k].mass = real_select(is_on[k], inverse_or_zero(rows[k].response), zero);
    }
}

static inline void pack_friction(Batch *batch, const Anchors *anchors, const SpinBasis bases[2],
                                 Real linear, Mask has_points) {
    Row *rows = batch->rows + batch->point_count;
    Real zero = real_splat(0), radius = anchors->twist_radius;
    for (int k = 0; k < 2; k++) {
        Real3 tangent = batch->tangents[k];
        rows[k] = make_row(
            bases, real3_cross(anchors->arm_a, tangent), real3_cross(anchors->arm_b, tangent),
            linear, real3_dot(anchors->tangent_target, tangent),
            real_select(has_points, real3_dot(anchors->tangent_force, tangent), zero));
    }
    Real3 twist = real3_scale(batch->normal, radius);
    rows[2] = make_row(bases, twist, twist, zero, anchors->twist_target * radius,
                       real_select(has_points, anchors->twist_force, zero));
    Real first = rows_coupling(rows, rows + 2), second = rows_coupling(rows + 1, rows + 2);
    share_mass(rows, BLOCK_ROWS,
               real_max(max_response(rows), rows[2].response) +
                   real_sqrt(first * first + second * second),
               real_select(real_positive(batch->friction), real_splat(FRICTION_RELAXATION),
                           real_splat(1)));
}

static inline const AngularRows *angular_rows(const Constraint *constraint) {
    return constraint->angular ? constraint->angular : &NO_ANGULAR.rows;
}

static inline void pack_angular(const PackContext *context, Batch *batch, const Anchors *anchors,
                                const SpinBasis bases[2], Mask has_points) {
    Real first[8], second[8], zero = real_splat(0);
    double speed = context->speed, force = context->force, impulse = context->impulse;
    LOAD_FIELDS(first, angular_rows(anchors->of[lane]), speed, speed, speed, impulse, impulse,
                impulse, impulse, impulse);
    LOAD_FIELDS(second, &angular_rows(anchors->of[lane])->rolling, 1, 1, 1);
    *batch->limits =
        (RowLimits){first[3],  first[4], anchors->tangent_limit, first[5], first[6], first[7],
                    second[0], second[1]};
    Real3 torque = real3_from_real(zero);
    for (int lane = 0; lane < LANES; lane++)
        real3_set_lane(
            &torque, lane,
            vec3_scale(angular_rows(anchors->of[lane])->torque[context->problem->kind], force));
    Row *rows = batch->rows + batch->point_count + BLOCK_ROWS;
    for (int k = 0; k < BLOCK_ROWS; k++) {
        Real3 axis = k < 2 ? batch->tangents[k] : batch->normal;
        Real3 lever = real3_scale(axis, second[2]);
        rows[k] = make_row(bases, lever, lever, zero, real3_dot(real3_at(first), axis),
                           real_select(has_points, real3_dot(torque, axis), zero));
    }
    Real coupling =
        real_abs(rows_coupling(rows, rows + 2)) + real_abs(rows_coupling(rows + 1, rows + 2));
    share_mass(rows, 2, max_response(rows) + coupling, real_splat(1));
    share_mass(rows + 2, 1, rows[2].response + coupling, real_splat(1));
}

static inline void pack_rows(const PackContext *context, Batch *batch, const Anchors *anchors,
                             const BodyPair *pair) {
    const SpinBasis bases[2] = {load_basis(context, batch->a), load_basis(context, batch->b)};
    Real3 normal = batch->normal;
    Real zero = real_splat(0), linear = pair_response(pair);
    Real along_x =
        real_select(real_less(real_abs(normal.x), real_splat(0.6f)), real_splat(1), zero);
    batch->tangents[0] = real3_normalize(real3_cross(normal, (Real3){along_x, 1 - along_x, zero}));
    batch->tangents[1] = real3_cross(normal, batch->tangents[0]);
    Mask has_points = real_positive(zero), is_on[MANIFOLD_MAX_POINTS];
    for (int k = 0; k < batch->point_count; k++) {
        PointLanes point = load_point(context, anchors, k);
        Row *row = &batch->rows[k];
        *row = make_row(bases, real3_cross(real3_add(anchors->arm_a, point.offset), normal),
                        real3_cross(real3_add(anchors->arm_b, point.offset), normal), linear,
                        point.target, point.impulse);
        is_on[k] = point.is_on;
        has_points |= point.is_on;
    }
    share_point_masses(batch, is_on, linear);
    pack_friction(batch, anchors, bases, linear, has_points);
    if (batch->limits)
        pack_angular(context, batch, anchors, bases, has_points);
}

// `fixed` is the index among the bodies that stands for fixed ones.
static inline void batch_pack(const PackContext *context, Batch *batch, uint32_t fixed) {
    Anchors anchors;
    load_anchors(context, batch, fixed, &anchors);
    BodyPair pair;
    batch_gather(batch, context->bodies, &pair);
    if (batch->row_count)
        pack_rows(context, batch, &anchors, &pair);
    else
        pack_spheres(context, batch, &anchors, &pair);
}

// Moves a cached force by `weight` of the way to the solved one. One that decayed for ever would
// reach denormals, which are slow.
static inline void store_force(double *force, double impulse, double to_force, double weight) {
    *force =
        (1 - weight) * (fabs(*force) < 1e-12 * to_force ? 0 : *force) + weight * to_force * impulse;
}

static inline void store_forces(Vec3 *force, Vec3 impulse, double to_force, double weight) {
    store_force(&force->x, impulse.x, to_force, weight);
    store_force(&force->y, impulse.y, to_force, weight);
    store_force(&force->z, impulse.z, to_force, weight);
}

static inline Real3 block_in_world(const Batch *batch, const Row *rows) {
    return real3_add_scaled(real3_scale(batch->tangents[0], rows[0].impulse), batch->tangents[1],
                            rows[1].impulse);
}

static inline void batch_unpack(const PackContext *context, const Batch *batch, double weight) {
    BodyPair pair;
    batch_gather(batch, context->bodies, &pair);
    Real zero = real_splat(0), speed = real3_dot(pair.velocity, batch->normal), twist = zero;
    Real impulses[MANIFOLD_MAX_POINTS], speeds[MANIFOLD_MAX_POINTS], load = zero;
    Real3 friction, torque = real3_from_real(zero);
    if (batch->row_count) {
        const Row *row = batch->rows;
        for (int k = 0; k < batch->point_count; k++, row++) {
            impulses[k] = row->impulse;
            speeds[k] = speed + row_angular_speed(row, &pair);
            load += row->impulse * row->response;
        }
        friction = block_in_world(batch, row);
        twist = row[2].impulse;
        if (batch->limits)
            torque = real3_add_scaled(block_in_world(batch, row + BLOCK_ROWS), batch->normal,
                                      row[BLOCK_ROWS + 2].impulse);
    } else {
        impulses[0] = batch->spheres.impulse;
        speeds[0] = speed;
        load = impulses[0] * pair_response(&pair);
        friction = batch->spheres.friction;
    }
    SolveKind kind = context->problem->kind;
    double to_force = 1 / context->force, to_speed = 1 / context->speed;
    for (int lane = 0; lane < batch->lanes; lane++) {
        prefetch_next(context, batch, lane, offsetof(Constraint, friction_force));
        Constraint *constraint = context->problem->links.items[batch->links[lane]].constraint;
        for (int k = 0; k < constraint->count; k++) {
            ConstraintPoint *point = &constraint->points[k];
            store_force(&point->force[kind], real_lane(&impulses[k], lane), to_force, weight);
            point->speed = real_lane(&speeds[k], lane) * to_speed;
        }
        FrictionForce *force = &constraint->friction_force[kind];
        store_forces(&force->tangent, real3_lane(&friction, lane), to_force, weight);
        store_force(&force->twist, real_lane(&twist, lane), to_force, weight);
        if (constraint->angular)
            store_forces(&constraint->angular->torque[kind], real3_lane(&torque, lane), to_force,
                         weight);
        constraint->load = real_lane(&load, lane) * to_speed;
    }
}
