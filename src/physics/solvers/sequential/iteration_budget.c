// Decides how hard to work on each island.
#include "physics/solvers/sequential/islands.h"

// A solve ends at this share of the speed that gravity adds in a step, or of the island's speeds.
#define GRAVITY_TOLERANCE 1e-4
#define LONE_GRAVITY_TOLERANCE 1e-6
#define SPEED_TOLERANCE 1e-6

// Row updates that a solve may spend, so small islands get many sweeps. The first step has no
// forces to start from, and gets more.
enum { ROW_BUDGET = 30000, MIN_SWEEPS = 16, MAX_SWEEPS = 2000, COLD_START_FACTOR = 30 };

// Beyond the budget, a solve goes on while points still sink by so many slops in a step. The larger
// the island, the more is allowed.
enum { MIN_SINKING = 10, MAX_SINKING = 100 };

enum { MEMBERS_SAMPLED = 64 };

// Contacts can only take energy. Each unfinished solve that adds as much as would lift the island
// by this share of its bodies' sizes earns it more sweeps, which it then slowly gives back.
#define NOTICED_LIFT 1e-6
#define EFFORT_RISE 1.2
#define EFFORT_FALL 0.99
#define MAX_EFFORT 16

static double inherited_effort(const Sequential *solver, const Island *island) {
    const Member *members = solver->islands->members.items + island->first_member;
    size_t count = island->member_count < MEMBERS_SAMPLED ? island->member_count : MEMBERS_SAMPLED;
    double effort = 1;
    for (size_t i = 0; i < count; i++)
        effort =
            scalar_max(effort, solver->movers[members[i * island->member_count / count].id].effort);
    return effort;
}

void effort_allot(const Sequential *solver, Island *island, ImpulseProblem *problem) {
    size_t rows = 0;
    for (size_t i = 0; i < problem->link_count && rows < ROW_BUDGET; i++)
        rows += 1 + problem->links[i].kind / LINK_ONE_MORE_POINT;
    double sweeps = scalar_max(ROW_BUDGET / (double)rows, MIN_SWEEPS);
    island->effort = inherited_effort(solver, island);
    problem->cold = solver->steps_taken == 0;
    problem->most_sweeps = (int)scalar_min(island->effort * sweeps, MAX_SWEEPS) *
                           (problem->cold ? COLD_START_FACTOR : 1);

    double fall = solver->world->gravity * solver->step;
    // A quiet island that is in balance needs hardly any sweeps, so it can spare them.
    bool quiet = island->urge < fall;
    problem->balancing_sweeps = problem->most_sweeps * (quiet ? 2 : 0.5);
    problem->tolerance =
        (island->member_count > 1 ? GRAVITY_TOLERANCE : LONE_GRAVITY_TOLERANCE) * fall +
        SPEED_TOLERANCE * island->urge;
    problem->worst_allowed = scalar_clamp(island->member_count / 5.0, MIN_SINKING, MAX_SINKING) *
                             island->slop / solver->step;
}

static double kinetic_energy(const ImpulseBody *body, Twist motion) {
    Mat3 inertia = mat3_invert_symmetric(&body->inverse_inertia);
    return (vec3_dot(motion.velocity, motion.velocity) / body->inverse_mass +
            vec3_dot(motion.spin, mat3_apply(&inertia, motion.spin))) /
           2;
}

double effort_excess_energy(const Sequential *solver, const ImpulseBody *body, double size) {
    const World *world = solver->world;
    double work = vec3_dot(world->physics->gravity, body->mean.velocity) * solver->step;
    return kinetic_energy(body, body->end) - kinetic_energy(body, body->start) -
           (work + NOTICED_LIFT * world->gravity * size) / body->inverse_mass;
}

float effort_after(const Island *island, double excess_energy) {
    bool needs_more = !island->solved && excess_energy > 0;
    return (float)scalar_min(island->effort * (needs_more ? EFFORT_RISE : EFFORT_FALL), MAX_EFFORT);
}
