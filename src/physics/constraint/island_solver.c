// Active set and union-find over the rows, and the limits at which joints yield.
#include "physics/constraint/island_solver.h"

#include "core/base/union_find.h"

#include <string.h>

#define NO_ROW UINT32_MAX
#define LIMIT_TOLERANCE 0.999

static uint32_t island_of(IslandSolver *solver, const ConstraintRow *row) {
    return union_find_root(solver->roots.items, row->a ? row->a : row->b);
}

// Whether the row has load, or the bodies' motions would close `fraction` of its gap.
static bool is_active(const ConstraintRow *row, const ConstraintProblem *problem, double fraction) {
    double speed = vec3_dot(row_velocity(row, problem->bodies.items), row->normal);
    return row->limits || !vec3_is_zero(row->impulse) || row->target_speed >= 0 ||
           speed < fraction * row->target_speed;
}

// Activates the rows that have come near to closing. Returns whether any has closed. Unless this is
// the first pass, nothing changes if none has.
static bool activate_rows(IslandSolver *solver, const ConstraintProblem *problem, bool first) {
    uint32_t *roots = solver->roots.items;
    uint8_t *active = solver->active.items;
    bool any = false;
    for (size_t i = 0; i < problem->rows.count; i++) {
        const ConstraintRow *row = &problem->rows.items[i];
        if (active[i] ||
            (row_is_angular_friction(row) ? !active[i - 1] : !is_active(row, problem, 0.25)))
            continue;
        if (!row_is_angular_friction(row) && (first || is_active(row, problem, 1))) {
            solver->changed.items[row->a] = solver->changed.items[row->b] = true;
            any = true;
        }
        active[i] = true;
        if (row->a && row->b)
            union_find_merge(roots, row->a, row->b);
    }
    return any;
}

static void list_rows(IslandSolver *solver, const ConstraintProblem *problem) {
    for (uint32_t body = 1; body < problem->bodies.count; body++) {
        solver->first_rows.items[body] = NO_ROW;
        solver->slots.items[body] = 0;
        solver->changed.items[union_find_root(solver->roots.items, body)] |=
            solver->changed.items[body];
    }
    for (uint32_t i = (uint32_t)problem->rows.count; i-- > 0;) {
        if (!solver->active.items[i])
            continue;
        uint32_t *first = &solver->first_rows.items[island_of(solver, &problem->rows.items[i])];
        solver->next.items[i] = *first;
        *first = i;
    }
}

static uint32_t slot_of(IslandSolver *solver, const ConstraintProblem *problem, uint32_t body) {
    if (body && !solver->slots.items[body]) {
        solver->slots.items[body] = (uint32_t)solver->island.bodies.count;
        ARRAY_PUSH(solver->island.bodies, problem->bodies.items[body]);
        ARRAY_PUSH(solver->members, body);
    }
    return body ? solver->slots.items[body] : 0;
}

static bool may_yield(const ConstraintRow *row) {
    return row->limits && row->limits->yield_ratio > 0;
}

static void set_yield_limits(IslandSolver *solver) {
    ConstraintProblem *island = &solver->island;
    double scale = NAN;
    for (size_t i = 0; i < island->rows.count; i++) {
        ConstraintRow *row = &island->rows.items[i];
        if (!may_yield(row))
            continue;
        if (isnan(scale)) {
            scale = problem_impulse_scale(island);
            ARRAY_RESIZE(solver->bounds, island->rows.count);
        }
        RowLimits *limits = &solver->bounds.items[i];
        *limits = *row->limits;
        double limit = limits->yield_ratio * scale;
        limits->low = scalar_max(limits->low, -limit);
        limits->high = scalar_min(limits->high, limit);
        limits->tangent = scalar_min(limits->tangent, limit);
        row->limits = limits;
        row->impulse = vec3_clamp_length(row->impulse, limit);
    }
}

// Whether it is at a limit that the row as it was given does not have.
static bool has_yielded(const ConstraintRow *solved, const RowLimits *given) {
    const RowLimits *limits = solved->limits;
    double normal = vec3_dot(solved->impulse, solved->normal) / LIMIT_TOLERANCE;
    double tangent = vec3_length(vec3_reject(solved->impulse, solved->normal)) / LIMIT_TOLERANCE;
    return (normal > limits->high && limits->high < given->high) ||
           (normal < limits->low && limits->low > given->low) ||
           (tangent > limits->tangent && limits->tangent < given->tangent);
}

static double solve_island(IslandSolver *solver, ConstraintProblem *problem, uint32_t first,
                           SolveAccuracy accuracy) {
    ConstraintProblem *island = &solver->island;
    problem_clear(island);
    solver->members.count = 0;
    for (uint32_t i = first; i != NO_ROW; i = solver->next.items[i]) {
        ConstraintRow row = problem->rows.items[i];
        row.a = slot_of(solver, problem, row.a);
        row.b = slot_of(solver, problem, row.b);
        ARRAY_PUSH(island->rows, row);
    }
    set_yield_limits(solver);
    problem_prepare(island);
    double residual = converge(&solver->workspace, island, accuracy);
    const ConstraintRow *solved = island->rows.items;
    for (uint32_t i = first; i != NO_ROW; i = solver->next.items[i], solved++) {
        ConstraintRow *row = &problem->rows.items[i];
        row->impulse = solved->impulse;
        row->has_yielded = may_yield(row) && has_yielded(solved, row->limits);
    }
    for (size_t i = 0; i < solver->members.count; i++)
        problem->bodies.items[solver->members.items[i]].motion = island->bodies.items[i + 1].motion;
    return residual;
}

double island_solver_solve(IslandSolver *solver, ConstraintProblem *problem,
                           SolveAccuracy accuracy) {
    size_t bodies = problem->bodies.count;
    ARRAY_RESIZE(solver->active, problem->rows.count);
    ARRAY_RESIZE(solver->next, problem->rows.count);
    union_find_reset(&solver->roots, bodies);
    ARRAY_RESIZE(solver->first_rows, bodies);
    ARRAY_RESIZE(solver->slots, bodies);
    ARRAY_RESIZE(solver->changed, bodies);
    memset(solver->active.items, 0, problem->rows.count);
    memset(solver->changed.items, 0, bodies);
    problem_apply_impulses(problem);
    double residual = 0;
    for (bool first = true; activate_rows(solver, problem, first); first = false) {
        list_rows(solver, problem);
        for (uint32_t body = 1; body < bodies; body++) {
            uint32_t row = solver->first_rows.items[body];
            if (row != NO_ROW && solver->changed.items[body])
                residual = scalar_max(residual, solve_island(solver, problem, row, accuracy));
            solver->changed.items[body] = false;
        }
    }
    return residual;
}

void island_solver_free(IslandSolver *solver) {
    free(solver->active.items);
    free(solver->next.items);
    free(solver->roots.items);
    free(solver->first_rows.items);
    free(solver->slots.items);
    free(solver->changed.items);
    free(solver->members.items);
    free(solver->bounds.items);
    problem_free(&solver->island);
    convergence_workspace_free(&solver->workspace);
    *solver = (IslandSolver){0};
}
