// The iteration budget and the tolerance of each island.
#include "physics/solvers/sequential/islands.h"

// A solve ends at this fraction of the speed that gravity adds in a step, or of the island's
// speeds.
#define GRAVITY_TOLERANCE 1e-4
#define LONE_GRAVITY_TOLERANCE 1e-6
#define SPEED_TOLERANCE 1e-6

// Row updates that a solve may spend, so small islands get many iterations. The first step has no
// warm start, and gets more.
enum { ROW_BUDGET = 30000, MIN_ITERATIONS = 16, MAX_ITERATIONS = 2000, COLD_START_FACTOR = 30 };

// Beyond the budget, a solve goes on while points still sink by so many slops in a step. The larger
// the island, the more is allowed.
enum { MIN_SINKING = 10, MAX_SINKING = 100 };

enum { SAMPLE_SIZE = 64 };

// Contacts can only dissipate energy. Each unconverged solve that adds as much as would lift the
// island by this fraction of its bodies' sizes raises its budget, which then slowly decays.
#define ENERGY_TOLERANCE 1e-6
#define SCALE_GROWTH 1.2
#define SCALE_DECAY 0.99
#define MAX_SCALE 16

static double inherited_scale(const Sequential *solver, const Island *island) {
    const IslandBody *members = solver->islands->members.items + island->first_member;
    size_t count = island->member_count < SAMPLE_SIZE ? island->member_count : SAMPLE_SIZE;
    double scale = 1;
    for (size_t i = 0; i < count; i++)
        scale = scalar_max(
            scale, solver->sims[members[i * island->member_count / count].id].iteration_scale);
    return scale;
}

void budget_assign(const Sequential *solver, Island *island, ContactProblem *problem) {
    size_t rows = 0;
    for (size_t i = 0; i < problem->constraint_count && rows < ROW_BUDGET; i++)
        rows += 1 + problem->constraints[i].kind / CONSTRAINT_EXTRA_POINT;
    double iterations = scalar_max(ROW_BUDGET / (double)rows, MIN_ITERATIONS);
    island->iteration_scale = inherited_scale(solver, island);
    problem->cold_start = solver->steps_taken == 0;
    problem->max_iterations =
        (int)scalar_min(island->iteration_scale * iterations, MAX_ITERATIONS) *
        (problem->cold_start ? COLD_START_FACTOR : 1);

    double gravity_kick = solver->world->gravity * solver->step;
    // A quiet island in equilibrium needs hardly any iterations, so it can spend them on direct
    // solves.
    bool quiet = island->violation < gravity_kick;
    problem->direct_budget = problem->max_iterations * (quiet ? 2 : 0.5);
    problem->tolerance =
        (island->member_count > 1 ? GRAVITY_TOLERANCE : LONE_GRAVITY_TOLERANCE) * gravity_kick +
        SPEED_TOLERANCE * island->violation;
    problem->max_residual = scalar_clamp(island->member_count / 5.0, MIN_SINKING, MAX_SINKING) *
                            island->slop / solver->step;
}

static double kinetic_energy(const SolverBody *body, Twist motion) {
    Mat3 inertia = mat3_invert_symmetric(&body->inverse_inertia);
    return (vec3_dot(motion.velocity, motion.velocity) / body->inverse_mass +
            vec3_dot(motion.spin, mat3_apply(&inertia, motion.spin))) /
           2;
}

double budget_excess_energy(const Sequential *solver, const SolverBody *body, double size) {
    const World *world = solver->world;
    double work = vec3_dot(world->physics->gravity, body->mean.velocity) * solver->step;
    return kinetic_energy(body, body->end) - kinetic_energy(body, body->start) -
           (work + ENERGY_TOLERANCE * world->gravity * size) / body->inverse_mass;
}

float budget_next_scale(const Island *island, double excess_energy) {
    bool needs_more = !island->converged && excess_energy > 0;
    return (float)scalar_min(island->iteration_scale * (needs_more ? SCALE_GROWTH : SCALE_DECAY),
                             MAX_SCALE);
}
