// Assembles an island's constraint problem, and chooses how hard to solve it.
#include "physics/engine/joints.h"

// A solve ends at this fraction of the speed that gravity adds in a step, plus this one of the
// speeds that its constraints must change. A few bodies alone are cheap to solve exactly.
#define GRAVITY_TOLERANCE 1e-4
#define SPEED_TOLERANCE 1e-6
#define FINE_FACTOR 1e-2
#define IMPACT_TOLERANCE 1e-10

// Sweeps: a calm island may make this many updates of constraints, within limits, and more if it
// has no warm start.
enum { CALM_UPDATES = 4000, MIN_SWEEPS = 16, MAX_SWEEPS = 200, COLD_START_FACTOR = 20 };

// Beyond those, a solve goes on while points still sink by so many slops in a step. The larger the
// island, the more is allowed.
enum { MIN_SINKING = 10, MAX_SINKING = 100 };

// Block products that a Newton step may need for each constraint: in a small island or a chain; in
// a large one that is nearly in equilibrium, such as a wall; and in a busy one, which leaves only
// stacks.
enum { SMALL_PRODUCTS = 150, QUIET_PRODUCTS = 60, BUSY_PRODUCTS = 4, SMALL_ISLAND = 32 };

// A solve that misplaces a joint by this many slops in a step is warned of.
#define JOINT_WARNING_SLOPS 2000


void island_link_edge(Island *island, const ContactEdge *edge) {
    Contact *contact = edge->contact;
    ConstraintLink *link = island->problem.links.items + edge->first_link;
    bool is_plain = contact->only_spheres && !contact->is_curved && !contact->is_kinematic;
    for (uint32_t i = 0; i < edge->link_count; i++, link++) {
        Constraint *constraint = &contact->patches[i].constraint;
        if (!contact->soft || island->problem.bodies.count == island->members.count)
            *link = (ConstraintLink){constraint, edge->a, edge->b, constraint_kind(constraint, is_plain)};
    }
}

void island_assemble(const Engine *engine, Island *island) {
    island->proxies.count = island->weights.count = 0;
    for (size_t i = 0; i < island->edges.count && island->has_soft; i++)
        soft_add_contact_proxies(engine, island, &island->edges.items[i]);
    joints_add_links(engine, island);
    solver_schedule(island->workspace, &island->problem, engine->world->cpu.pool);
}

static SolveBudget budget_for_impact(const Island *island) {
    bool is_small = island->members.count <= SMALL_ISLAND;
    double tolerance = (is_small ? IMPACT_TOLERANCE : 1e-5) * island->violation;
    return (SolveBudget){tolerance, is_small ? MAX_SWEEPS : 4 * MIN_SWEEPS,
                         (is_small ? 1e-6 : 1e-3) * island->violation,
                         is_small ? SMALL_PRODUCTS : BUSY_PRODUCTS, 24, is_small};
}

static SolveBudget budget_for_step(const Engine *engine, const Island *island) {
    size_t bodies = island->members.count, links = island->problem.links.count;
    double gravity_kick = engine->world->gravity * island->step, slop_speed = island->slop / island->step;
    bool is_fine = !island->has_soft && (bodies == 1 || (bodies <= 4 && !island->is_busy));
    bool is_quiet = island->violation < 2 * gravity_kick;
    bool is_chain = 2 * island->joints.count > links && links <= 2 * bodies;
    SolveBudget budget = {
        (is_fine ? FINE_FACTOR : 1) * (GRAVITY_TOLERANCE * gravity_kick + SPEED_TOLERANCE * island->violation) +
            1e-12 * island->max_speed + 1e-10 * slop_speed,
        (int)scalar_clamp(CALM_UPDATES / ((double)links + 1), MIN_SWEEPS, MAX_SWEEPS),
        scalar_clamp((double)bodies / 5, MIN_SINKING, MAX_SINKING) * slop_speed, 0, 12,
        bodies <= 2};
    if (island->is_busy && !is_chain && !engine->is_simultaneous) {
        budget.iterations = (int)(engine->is_draft ? 6 : 12);
        budget.max_residual = (engine->is_draft ? 400 : 100) * slop_speed;
        budget.newton_products = is_quiet ? BUSY_PRODUCTS : 0;
    } else {
        budget.iterations *= island->is_cold && bodies > SMALL_ISLAND ? COLD_START_FACTOR : 1;
        budget.newton_products = bodies <= SMALL_ISLAND || is_chain ? SMALL_PRODUCTS
                                 : is_quiet ? QUIET_PRODUCTS : 0;
    }
    if (engine->is_simultaneous)
        budget.max_residual = scalar_min(budget.max_residual, (bodies <= 200 ? 1e-4 : 1e-2) * (gravity_kick + island->violation));
    if (island->newton_wait)
        budget.newton_products = 0;
    return budget;
}

SolveResult island_solve(const Engine *engine, Island *island, SolveKind kind) {
    ConstraintProblem *problem = &island->problem;
    problem->kind = kind;
    problem->duration = kind == SOLVE_IMPACT ? 1 : kind == SOLVE_MEAN ? island->step / 2 : island->step;
    if (island->joints.count)
        joints_limit_forces(engine, island);
    SolveBudget budget = island->step > 0 ? budget_for_step(engine, island) : budget_for_impact(island);
    SolveResult result = island->has_soft && kind != SOLVE_IMPACT
                             ? soft_solve(engine, island, budget)
                             : solver_solve(island->workspace, problem, budget, engine->world->cpu);
    if (kind == SOLVE_END && island->joints.count &&
        result.residual * island->step > JOINT_WARNING_SLOPS * island->slop)
        island->shortfall = scalar_max(island->shortfall, result.residual);
    return result;
}

double island_work(const Engine *engine, const Island *island) {
    if (!island->is_driven)
        return 0;
    SolveKind kind = island->problem.kind;
    double power = joints_power(engine, island, kind);
    FOR_EACH_EDGE(edge, island) {
        power += edge->is_driven ? contact_power(island_times(engine, island), edge->contact, kind) : 0;
    }
    return power * island->problem.duration;
}

// Newton restitution can create energy when friction or several contacts are involved. Going a
// fraction s of the way to the rebound gains a s^2 + b s, which must not exceed what was lost.
double island_rebound(const Engine *engine, Island *island, double energy) {
    SolverBody *bodies = island->problem.bodies.items;
    for (size_t i = 0; i < island->problem.bodies.count; i++)
        bodies[i].start = bodies[i].motion;
    FOR_EACH_EDGE(edge, island) { contact_target_impact(island_times(engine, island), edge->contact, 1); }
    joints_prepare(engine, island, SOLVE_IMPACT);
    SolveResult result = island_solve(engine, island, SOLVE_IMPACT);
    double work = island_work(engine, island);
    double a = result.curvature / 2, b = result.slope - work, c = result.rounding * (a + energy) - energy;
    double fraction = a + b + c <= 0   ? 1
                      : c < 0 && a > 0 ? (sqrt(b * b - 4 * a * c) - b) / (2 * a)
                                       : 0;
    for (size_t i = 0; i < island->members.count && fraction < 1; i++)
        bodies[i].motion = twist_lerp(bodies[i].start, bodies[i].motion, fraction);
    island->work += fraction * work;
    joints_take_results(engine, island, SOLVE_IMPACT, fraction);
    return fraction;
}
