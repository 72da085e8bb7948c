// With J the active rows' Jacobian, K their penalty stiffnesses and r their velocity residuals, the
// velocity change u that cancels those solves (M + J'KJ) u = J'Kr. The impulses that cause it are
// KJw, where (M + J'KJ) w = Mu. Unlike K(r - Ju), they stay small if the targets contradict each
// other.
#include "physics/solvers/sequential/direct_solve.h"

// A row's stiffness is this many times the mass that it bears. So a change is distributed among
// points as their loads are, and seldom makes one pull.
#define STIFFNESS 1e7

// A closed point with no load counts as bearing this fraction of its contact's.
#define UNLOADED_FRACTION 0.01

// In the speed that gravity adds in a step: a point that separates faster is open, and one that
// slides faster, with its friction at the limit, is left to slide.
#define OPEN_SPEED 1e-3
#define SLIP_SPEED 0.05

// Costs are counted in iterations. The passes over the rows cost this many, and an iteration costs
// as much per point as this many block products in each of the two factorisations.
#define MIN_COST 20
#define PRODUCTS_PER_POINT 0.25

static const Twist AT_REST;

static Twist slot_motion(const Twist *motions, uint32_t slot) {
    return slot == FIXED_SLOT ? AT_REST : motions[slot];
}

static Vec3 row_velocity(const ActiveRow *row, const Twist *motions) {
    return point_velocity(row->point, slot_motion(motions, row->constraint->a),
                          slot_motion(motions, row->constraint->b));
}

static Vec3 *row_force(const ActiveRow *row, bool is_mean) {
    return is_mean ? &row->point->mean_force : &row->point->end_force;
}

// The impulse with which it resists a relative velocity.
static Vec3 row_response(const ActiveRow *row, Vec3 velocity) {
    Vec3 normal = row->constraint->contact->normal;
    return vec3_scale(row->sticks ? velocity : vec3_scale(normal, vec3_dot(velocity, normal)),
                      row->stiffness);
}

// Adds a linear and an angular impulse on the second body, and the opposite on the first.
static void add_impulse(Twist *momenta, const ActiveRow *row, Vec3 impulse, Vec3 angular) {
    const uint32_t slots[2] = {row->constraint->a, row->constraint->b};
    const Vec3 arms[2] = {row->point->arm_a, row->point->arm_b};
    for (int end = 0; end < 2; end++) {
        Twist wrench = {impulse, vec3_add(vec3_cross(arms[end], impulse), angular)};
        if (slots[end] != FIXED_SLOT)
            momenta[slots[end]] = twist_add_scaled(momenta[slots[end]], wrench, end ? 1 : -1);
    }
}

static Twist apply_inverse_mass(const SolverBody *body, Twist momentum) {
    return (Twist){vec3_scale(momentum.velocity, body->inverse_mass),
                   mat3_apply(&body->inverse_inertia, momentum.spin)};
}

static double reduced_mass(const ContactProblem *problem, const ContactConstraint *constraint) {
    return 1 / ((constraint->a == FIXED_SLOT ? 0 : problem->bodies[constraint->a].inverse_mass) +
                (constraint->b == FIXED_SLOT ? 0 : problem->bodies[constraint->b].inverse_mass));
}

static Vec3 row_residual(const ActiveRow *row, const Twist *motions, bool is_mean) {
    return vec3_sub(vec3_scale(row->constraint->contact->normal, is_mean ? row->point->target : 0),
                    row_velocity(row, motions));
}

static void build_rows(const ContactProblem *problem, DirectSolver *direct) {
    direct->rows.count = 0;
    for (const ContactConstraint *constraint = problem->constraints;
         constraint < problem->constraints + problem->constraint_count; constraint++)
        for (int k = 0; k < constraint->contact->count; k++)
            ARRAY_PUSH(direct->rows, (ActiveRow){constraint, &constraint->contact->points[k]});
}

static void set_stiffnesses(const ContactProblem *problem, DirectSolver *direct, bool is_mean) {
    double gravity_kick = vec3_length(problem->gravity_kick),
           to_mass = problem->step / gravity_kick;
    ActiveRow *first = direct->rows.items;
    for (const ContactConstraint *constraint = problem->constraints;
         constraint < problem->constraints + problem->constraint_count; constraint++) {
        const Contact *contact = constraint->contact;
        // On a cold start, the contacts that face up are taken to be loaded.
        double alignment = vec3_dot(contact->normal, problem->gravity_kick) / gravity_kick;
        double load =
            problem->cold_start
                ? alignment * alignment * reduced_mass(problem, constraint) / UNLOADED_FRACTION
                : 0;
        for (int k = 0; k < contact->count; k++)
            load += vec3_dot(*row_force(&first[k], is_mean), contact->normal) * to_mass;
        for (ActiveRow *row = first; row < first + contact->count; row++) {
            Vec3 force = *row_force(row, is_mean);
            Vec3 residual = row_residual(row, direct->motions.items, is_mean);
            double normal_part = vec3_dot(force, contact->normal),
                   limit = contact->material.friction * normal_part;
            bool closed = row->point->closed_below >= 0 &&
                          vec3_dot(residual, contact->normal) >= -OPEN_SPEED * gravity_kick;
            row->stiffness =
                STIFFNESS *
                scalar_max(normal_part * to_mass + (closed ? UNLOADED_FRACTION * load : 0), 0);
            row->sticks =
                contact->material.friction > 0 &&
                (vec3_length(vec3_reject(residual, contact->normal)) < SLIP_SPEED * gravity_kick ||
                 vec3_length(vec3_reject(force, contact->normal)) < 0.99 * limit);
        }
        first += contact->count;
    }
}

static void add_row_to_matrix(const ActiveRow *row, BlockMatrix *matrix) {
    const uint32_t slots[2] = {row->constraint->a, row->constraint->b};
    const Vec3 arms[2] = {row->point->arm_a, row->point->arm_b};
    for (int entry = 0; entry < 4; entry++) {
        int block_row = entry / 2, block_column = entry % 2;
        if (slots[block_row] == FIXED_SLOT || slots[block_column] == FIXED_SLOT)
            continue;
        Mat6 *block = block_matrix_at(matrix, slots[block_row], slots[block_column]);
        for (int column = 0; column < BLOCK_DIM; column++) {
            Vec3 unit = vec3_scale(vec3_axis(column % 3), block_row == block_column ? 1 : -1);
            Vec3 linear =
                row_response(row, column < 3 ? unit : vec3_cross(unit, arms[block_column]));
            Vec3 angular = vec3_cross(arms[block_row], linear);
            for (int axis = 0; axis < 3; axis++) {
                block->at[axis][column] += vec3_at(linear, axis);
                block->at[3 + axis][column] += vec3_at(angular, axis);
            }
        }
    }
}

static bool analyze(const ContactProblem *problem, DirectSolver *direct, double max_products) {
    block_matrix_reset(&direct->matrix, problem->body_count);
    for (const ActiveRow *row = direct->rows.items; row < direct->rows.items + direct->rows.count;
         row++)
        if (row->constraint->a != FIXED_SLOT && row->constraint->b != FIXED_SLOT)
            block_matrix_add_edge(&direct->matrix, row->constraint->a, row->constraint->b);
    return block_matrix_analyze(&direct->matrix, max_products);
}

static bool factor(const ContactProblem *problem, DirectSolver *direct) {
    block_matrix_zero(&direct->matrix);
    for (uint32_t i = 0; i < problem->body_count; i++) {
        Mat6 *block = block_matrix_at(&direct->matrix, i, i);
        direct->inertias.items[i] = mat3_invert_symmetric(&problem->bodies[i].inverse_inertia);
        for (int axis = 0; axis < 3; axis++) {
            block->at[axis][axis] = 1 / problem->bodies[i].inverse_mass;
            for (int column = 0; column < 3; column++)
                block->at[3 + axis][3 + column] =
                    vec3_at(direct->inertias.items[i].column[column], axis);
        }
    }
    for (size_t i = 0; i < direct->rows.count; i++)
        if (direct->rows.items[i].stiffness > 0)
            add_row_to_matrix(&direct->rows.items[i], &direct->matrix);
    return block_matrix_factor(&direct->matrix);
}

// Solves the factored system for `deltas`, in place.
static void back_substitute(DirectSolver *direct) {
    _Static_assert(sizeof(Twist) == sizeof(Vec6), "one is copied as the other");
    size_t bytes = direct->deltas.count * sizeof(Twist);
    memcpy(direct->vector.items, direct->deltas.items, bytes);
    block_matrix_solve(&direct->matrix, direct->vector.items);
    memcpy(direct->deltas.items, direct->vector.items, bytes);
}

// Sets `motions` to what the forces give as they stand.
static void apply_forces(const ContactProblem *problem, DirectSolver *direct, bool is_mean) {
    Twist *motions = direct->motions.items;
    memset(motions, 0, problem->body_count * sizeof *motions);
    for (size_t i = 0; i < direct->rows.count; i++) {
        const ActiveRow *row = &direct->rows.items[i];
        const Contact *contact = row->constraint->contact;
        Vec3 torque = is_mean ? contact->mean_torque : contact->end_torque;
        add_impulse(motions, row, *row_force(row, is_mean),
                    row->point == contact->points ? torque : vec3_splat(0));
    }
    for (size_t i = 0; i < problem->body_count; i++) {
        const SolverBody *body = &problem->bodies[i];
        motions[i] =
            twist_add_scaled(body->start, apply_inverse_mass(body, motions[i]), problem->step);
        motions[i].velocity =
            vec3_add_scaled(motions[i].velocity, problem->gravity_kick, is_mean ? 0.5 : 1);
    }
}

// Sets each row's delta, projected onto its friction cone.
static void compute_deltas(const ContactProblem *problem, DirectSolver *direct, bool is_mean) {
    ActiveRow *first = direct->rows.items, *end = first + direct->rows.count;
    Twist *deltas = direct->deltas.items;
    memset(deltas, 0, problem->body_count * sizeof *deltas);
    for (const ActiveRow *row = first; row < end; row++)
        add_impulse(deltas, row,
                    row_response(row, row_residual(row, direct->motions.items, is_mean)),
                    vec3_splat(0));
    back_substitute(direct);
    for (size_t i = 0; i < problem->body_count; i++)
        deltas[i] = (Twist){vec3_scale(deltas[i].velocity, 1 / problem->bodies[i].inverse_mass),
                            mat3_apply(&direct->inertias.items[i], deltas[i].spin)};
    back_substitute(direct);
    for (ActiveRow *row = first; row < end; row++) {
        const Contact *contact = row->constraint->contact;
        Vec3 old = vec3_scale(*row_force(row, is_mean), problem->step);
        Vec3 unclamped = vec3_add(old, row_response(row, row_velocity(row, deltas)));
        double normal_part = scalar_max(vec3_dot(unclamped, contact->normal), 0);
        Vec3 friction = vec3_clamp_length(vec3_reject(unclamped, contact->normal),
                                          contact->material.friction * normal_part);
        row->delta = vec3_sub(vec3_add_scaled(friction, contact->normal, normal_part), old);
    }
}

// Line search: the projection may have spoilt the deltas, so they are applied only as far as they
// help.
static void apply_deltas(const ContactProblem *problem, DirectSolver *direct, bool is_mean) {
    const ActiveRow *first = direct->rows.items, *end = first + direct->rows.count;
    Twist *momenta = direct->deltas.items;
    memset(momenta, 0, problem->body_count * sizeof *momenta);
    double slope = 0, curvature = 0;
    for (const ActiveRow *row = first; row < end; row++) {
        add_impulse(momenta, row, row->delta, vec3_splat(0));
        slope += vec3_dot(row->delta, row_residual(row, direct->motions.items, is_mean));
    }
    for (size_t i = 0; i < problem->body_count; i++)
        curvature += twist_dot(momenta[i], apply_inverse_mass(&problem->bodies[i], momenta[i]));
    if (!(slope > 0 && curvature > 0 && curvature < INFINITY))
        return;
    double fraction = scalar_min(slope / curvature, 1);
    for (const ActiveRow *row = first; row < end; row++)
        *row_force(row, is_mean) =
            vec3_add_scaled(*row_force(row, is_mean), row->delta, fraction / problem->step);
}

double direct_solver_begin(const ContactProblem *problem, DirectSolver *direct, double max_cost) {
    ARRAY_RESIZE(direct->motions, problem->body_count);
    ARRAY_RESIZE(direct->deltas, problem->body_count);
    ARRAY_RESIZE(direct->vector, problem->body_count);
    ARRAY_RESIZE(direct->inertias, problem->body_count);
    build_rows(problem, direct);
    double iteration_cost = PRODUCTS_PER_POINT * (double)direct->rows.count;
    return analyze(problem, direct, (max_cost - MIN_COST) * iteration_cost)
               ? MIN_COST + direct->matrix.products / iteration_cost
               : INFINITY;
}

void direct_solver_solve(const ContactProblem *problem, DirectSolver *direct) {
    for (int is_mean = 0; is_mean < 2; is_mean++) {
        apply_forces(problem, direct, is_mean);
        set_stiffnesses(problem, direct, is_mean);
        if (!factor(problem, direct))
            return;
        compute_deltas(problem, direct, is_mean);
        apply_deltas(problem, direct, is_mean);
    }
}

void direct_solver_free(DirectSolver *direct) {
    block_matrix_free(&direct->matrix);
    free(direct->rows.items);
    free(direct->motions.items);
    free(direct->deltas.items);
    free(direct->vector.items);
    free(direct->inertias.items);
}
