// Assembles an island's constraint problem, and chooses how hard to solve it.
#include "physics/engine/joints.h"

// A solve ends at this fraction of the speed that gravity adds in a step, plus this one of the
// speeds that its constraints must change. A few bodies alone are cheap to solve exactly.
#define GRAVITY_TOLERANCE 1e-4
#define SPEED_TOLERANCE 1e-6
#define FINE_FACTOR 1e-2
#define IMPACT_TOLERANCE 1e-10

// An island is quiet if its constraints must change no speed by more than so many times what
// gravity adds in a step. A small one is then solved at least to the latter fraction of that.
#define QUIET_VIOLATION 2
#define QUIET_RESIDUAL 1e-2

// An error in a busy island's end velocities lasts, so they get this fraction of the mean ones'.
#define END_RESIDUAL 0.35

// Sweeps: a calm island may make this many updates of constraints, within limits, and more if it
// has no warm start.
enum { CALM_UPDATES = 30000, MIN_SWEEPS = 16, MAX_SWEEPS = 200, COLD_SWEEPS = 2000 };

// Beyond those, a solve goes on while points still sink by so many slops in a step. The larger the
// island, the more is allowed.
enum { MIN_SINKING = 10, MAX_SINKING = 100 };

// Block products that a Newton step may need for each constraint: in a small island or a chain,
// and otherwise, which leaves only stacks.
enum { MANY_PRODUCTS = 150, STACK_PRODUCTS = 5 };

enum { FEW_BODIES = 4, SMALL_IMPACT = 8, SMALL_ISLAND = 32, MAX_SWEPT_MASS_RATIO = 300 };

// A solve that misplaces a joint by this many slops in a step is warned of.
#define JOINT_WARNING_SLOPS 2000

void island_link_edge(Island *island, const ContactEdge *edge) {
    Contact *contact = edge->contact;
    ConstraintLink *link = island->problem.links.items + edge->first_link;
    bool is_plain = contact->only_spheres && !contact->is_curved && !contact->is_kinematic;
    for (uint32_t i = 0; i < edge->link_count; i++, link++) {
        Constraint *constraint = &contact->patches[i].constraint;
        if (!contact->soft || island->problem.bodies.count == island->members.count)
            *link = (ConstraintLink){constraint, edge->a, edge->b,
                                     constraint_kind(constraint, is_plain)};
    }
}

void island_assemble(const Engine *engine, Island *island) {
    island->proxies.count = island->weights.count = 0;
    for (size_t i = 0; i < island->edges.count && island->has_soft; i++)
        soft_add_contact_proxies(engine, island, &island->edges.items[i]);
    joints_add_links(engine, island);
    solver_schedule(island->workspace, &island->problem, engine->world->cpu.pool);
}

static SolveBudget budget_for_impact(const Engine *engine, const Island *island) {
    bool is_small = island->members.count <=
                    (island->joints.count || engine->is_simultaneous ? SMALL_ISLAND : SMALL_IMPACT);
    double tolerance = (is_small ? IMPACT_TOLERANCE : 1e-5) * island->violation;
    return (SolveBudget){tolerance,
                         is_small ? MAX_SWEEPS : 4 * MIN_SWEEPS,
                         (is_small ? 1e-6 : 1e-3) * island->violation,
                         is_small ? MANY_PRODUCTS : STACK_PRODUCTS,
                         24,
                         is_small,
                         1};
}

static double mass_ratio(const Island *island) {
    double least = INFINITY, greatest = 0;
    for (size_t i = 0; i < island->members.count; i++) {
        least = scalar_min(least, island->problem.bodies.items[i].inverse_mass);
        greatest = scalar_max(greatest, island->problem.bodies.items[i].inverse_mass);
    }
    return greatest / least;
}

// What a small calm island needs, which is where results are measured closely.
static void refine_small(const Island *island, bool is_quiet, double gravity_kick,
                         SolveBudget *budget) {
    size_t bodies = island->members.count;
    // Sweeps hardly see a stack lean, so one that should stand needs a fine tolerance too.
    bool is_stack = is_quiet && island->problem.links.count <= bodies + bodies / 2;
    if (!island->has_soft && (bodies <= FEW_BODIES || is_stack)) {
        budget->tolerance *= FINE_FACTOR;
        budget->in_doubles |= is_stack;
    }
    if (is_quiet)
        budget->max_residual = scalar_min(budget->max_residual, QUIET_RESIDUAL * gravity_kick);
    budget->newton_products = MANY_PRODUCTS;
}

static SolveBudget budget_for_step(const Engine *engine, const Island *island) {
    size_t bodies = island->members.count, links = island->problem.links.count;
    double gravity_kick = engine->world->gravity * island->step,
           slop_speed = island->slop / island->step;
    bool is_quiet = island->violation < QUIET_VIOLATION * gravity_kick;
    // Sweeps cannot hold a light chain under a heavy load, even as a small part of a heap.
    bool is_holding = island->is_taut && island->is_busy;
    bool is_chain = is_holding || (2 * island->joints.count > links && links <= 2 * bodies);
    SolveBudget budget = {
        .tolerance = GRAVITY_TOLERANCE * gravity_kick + SPEED_TOLERANCE * island->violation,
        .iterations = (int)scalar_clamp(CALM_UPDATES / ((double)links + 1), MIN_SWEEPS, MAX_SWEEPS),
        .max_residual = scalar_clamp((double)bodies / 5, MIN_SINKING, MAX_SINKING) * slop_speed,
        .newton_products = is_chain   ? MANY_PRODUCTS
                           : is_quiet ? STACK_PRODUCTS
                                      : 0,
        .newton_steps = 12,
        .in_doubles = bodies <= 2,
        .in_floats = island->has_tiny,
        .polish = is_quiet ? FINE_FACTOR : 1};
    if (island->is_busy && !is_chain && !engine->is_simultaneous) {
        const Accuracy *accuracy = accuracy_for(engine, true);
        budget.iterations = accuracy->sweeps;
        // What is joined bends as a whole, which takes more sweeps to reach.
        budget.iterations *=
            1 + (int)scalar_min(8 * (double)island->joints.count / (double)bodies, 3);
        budget.max_residual = accuracy->sinking_slops * slop_speed *
                              (island->problem.kind == SOLVE_MEAN ? 1 : END_RESIDUAL);
    } else if (bodies <= SMALL_ISLAND) {
        refine_small(island, is_quiet, gravity_kick, &budget);
    } else if (is_quiet && island->is_cold) {
        budget.iterations = COLD_SWEEPS;
        budget.tolerance *= FINE_FACTOR;
    }
    if (is_quiet && !island->is_busy && bodies > SMALL_ISLAND &&
        mass_ratio(island) > MAX_SWEPT_MASS_RATIO)
        budget.newton_products = MANY_PRODUCTS / 4.0;
    if (engine->is_simultaneous) {
        budget.max_residual =
            scalar_min(budget.max_residual,
                       (bodies <= 200 ? 1e-4 : 1e-2) * (gravity_kick + island->violation));
        budget.newton_products = scalar_max(budget.newton_products, STACK_PRODUCTS);
    }
    budget.iterations = (int)(budget.iterations * island->effort);
    budget.newton_steps *= island->is_cold && is_quiet ? 5 : 1;
    budget.newton_products *= !island->newton_wait || is_holding;
    budget.tolerance += 1e-12 * island->max_speed + 1e-10 * slop_speed; // rounding
    return budget;
}

SolveResult island_solve(const Engine *engine, Island *island, SolveKind kind) {
    ConstraintProblem *problem = &island->problem;
    problem->kind = kind;
    problem->duration = kind == SOLVE_IMPACT ? 1
                        : kind == SOLVE_MEAN ? island->step / 2
                                             : island->step;
    if (island->joints.count)
        joints_limit_forces(engine, island);
    SolveBudget budget =
        island->step > 0 ? budget_for_step(engine, island) : budget_for_impact(engine, island);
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
        power +=
            edge->is_driven ? contact_power(island_times(engine, island), edge->contact, kind) : 0;
    }
    return power * island->problem.duration;
}

// Newton restitution can create energy when friction or several contacts are involved. Going a
// fraction s of the way to the rebound gains a s^2 + b s, which must not exceed what was lost.
double island_rebound(const Engine *engine, Island *island, double energy) {
    SolverBody *bodies = island->problem.bodies.items;
    for (size_t i = 0; i < island->problem.bodies.count; i++)
        bodies[i].start = bodies[i].motion;
    FOR_EACH_EDGE(edge, island) {
        contact_target_impact(island_times(engine, island), edge->contact, 1);
    }
    joints_prepare(engine, island, SOLVE_IMPACT);
    SolveResult result = island_solve(engine, island, SOLVE_IMPACT);
    double work = island_work(engine, island);
    double a = result.curvature / 2, b = result.slope - work,
           c = result.rounding * (a + energy) - energy;
    double fraction = a + b + c <= 0   ? 1
                      : c < 0 && a > 0 ? (sqrt(b * b - 4 * a * c) - b) / (2 * a)
                                       : 0;
    for (size_t i = 0; i < island->members.count && fraction < 1; i++)
        bodies[i].motion = twist_lerp(bodies[i].start, bodies[i].motion, fraction);
    island->work += fraction * work;
    joints_take_results(engine, island, SOLVE_IMPACT, fraction);
    return fraction;
}
