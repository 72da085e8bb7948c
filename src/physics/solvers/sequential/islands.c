// Solves each island, integrates its bodies, and puts it to sleep.
#include "physics/solvers/sequential/islands.h"

#include "physics/solvers/sequential/contact_cache.h"
#include "physics/solvers/sequential/integrate.h"

// A solve that lets bodies penetrate so far has failed, and is warned of.
#define CRUSHED_SLOPS 2000.0

// A body may sleep after staying below this fraction of sqrt(gravity * size) for this many times
// sqrt(size / gravity).
#define SLEEP_SPEED 3e-4
#define TIME_TO_SLEEP 3

// A body with no moving neighbours is solved exactly, so even a slow drift is real.
#define LONE_SLEEP_SPEED 1e-6

// A box is slender if it bears so many times its weight through no more than so many contacts.
enum { SLENDER_LOAD = 6, MAX_SLENDER_CONSTRAINTS = 6 };

// Small islands are spread over threads if they have this many constraints for each.
enum { CONSTRAINTS_PER_WORKER = 128, MEMBERS_PER_TASK = 512 };

// One island's range of the arrays.
typedef struct {
    const Sequential *solver;
    IslandBody *members;
    SolverBody *bodies;
    ContactConstraint *constraints;
    double sleep_speed;
} IslandView;

static IslandView island_view(const Sequential *solver, const Island *island) {
    const IslandSet *islands = solver->islands;
    return (IslandView){solver, islands->members.items + island->first_member,
                        islands->bodies.items + island->first_member,
                        islands->constraints.items + island->first_constraint,
                        island->member_count > 1 ? SLEEP_SPEED : LONE_SLEEP_SPEED};
}

static void prepare_bodies(void *context, PoolRange range) {
    const IslandView *view = context;
    for (size_t i = range.first; i < range.end; i++) {
        uint32_t id = view->members[i].id;
        const RigidBody *body = body_at(view->solver, id);
        view->bodies[i] = solver_body(body, latest_orientation(view->solver, id), body->motion);
        view->solver->paths[id].skips_toi = false;
    }
}

static void finish_constraint(const Sequential *solver, ContactConstraint *constraint) {
    Pair *pair = pair_at(solver, constraint->pair);
    Contact *contact = constraint->contact;
    double crushed = -CRUSHED_SLOPS * constraint->slop;
    bool closed = false, hit = false;
    for (ConstraintPoint *point = contact->points; point < contact->points + contact->count;
         point++) {
        bool was_shallow = point->gap > crushed;
        point->gap += point->normal_speed * solver->step;
        constraint->crushed |= was_shallow & (point->gap <= crushed);
        closed |= point->closed;
        hit |= point->closed & (point->impact_speed > contact->noise_speed);
    }
    constraint->had_impact = hit & !(pair->flags & PAIR_TOUCHING);
    constraint->impulse = contact->impulse;
    constraint->loaded = contact->load > contact->noise_speed;
    pair->flags |= (closed ? PAIR_TOUCHING : 0) | (constraint->loaded ? PAIR_LOADED : 0);
}

static void finish_constraints(void *context, PoolRange range) {
    const IslandView *view = context;
    for (size_t i = range.first; i < range.end; i++) {
        if (i + 8 < range.end)
            contact_prefetch(view->constraints[i + 8].contact);
        finish_constraint(view->solver, &view->constraints[i]);
    }
}

static void integrate_body(const Sequential *solver, IslandBody *member, const SolverBody *solved,
                           double sleep_speed) {
    const RigidBody *body = body_at(solver, member->id);
    SequentialBody *sim = &solver->sims[member->id];
    double gravity = solver->world->gravity, step = solver->step;
    // A steady force predicts the next step; an impact does not.
    Vec3 acceleration =
        vec3_scale(vec3_sub(solved->end.velocity, solved->start.velocity), 1 / step);
    member->had_impact = vec3_dot(acceleration, acceleration) > 9 * gravity * gravity;
    sim->acceleration = member->had_impact ? vec3_splat(0) : acceleration;
    solver->paths[member->id].in_free_fall = gravity == 0;
    member->excess_energy = budget_excess_energy(solver, solved, body->size);
    sequential_integrate(solver, member->id, solved->mean, solved->end);

    double radius = scalar_max(body->sweep_radius, body->size);
    double speed = sqrt(scalar_max(vec3_dot(solved->mean.velocity, solved->mean.velocity),
                                   vec3_dot(body->motion.velocity, body->motion.velocity))) +
                   radius * vec3_length(body->motion.spin);
    sim->sleep_time = speed * speed < sleep_speed * sleep_speed * gravity * body->size
                          ? sim->sleep_time + step
                          : 0;
    member->can_sleep =
        gravity * sim->sleep_time * sim->sleep_time > TIME_TO_SLEEP * TIME_TO_SLEEP * radius;
}

static void integrate_bodies(void *context, PoolRange range) {
    const IslandView *view = context;
    for (size_t i = range.first; i < range.end; i++)
        integrate_body(view->solver, &view->members[i], &view->bodies[i], view->sleep_speed);
}

static void solve_island(const Sequential *solver, Island *island, ContactWorkspace *workspace) {
    const World *world = solver->world;
    Pool *pool = world->cpu.pool;
    IslandView view = island_view(solver, island);
    ContactProblem problem = {
        view.bodies,          view.constraints,
        island->member_count, island->constraint_count,
        .step = solver->step, .gravity_kick = vec3_scale(world->physics->gravity, solver->step),
    };
    budget_assign(solver, island, &problem);
    pool_run_ranges(pool, island->member_count, MEMBERS_PER_TASK, prepare_bodies, &view);
    island->converged = contact_solver_solve(&problem, workspace, world->cpu);
    pool_run_ranges(pool, island->constraint_count, PAIRS_PER_TASK, finish_constraints, &view);
    pool_run_ranges(pool, island->member_count, MEMBERS_PER_TASK, integrate_bodies, &view);
}

typedef struct {
    const Sequential *solver;
    size_t workers;
} IslandJob;

static void solve_small_islands(void *context, size_t worker) {
    const IslandJob *job = context;
    const IslandSet *islands = job->solver->islands;
    for (size_t i = worker; i < islands->all.count; i += job->workers)
        if (!contact_solver_is_parallel(islands->all.items[i].member_count))
            solve_island(job->solver, &islands->all.items[i],
                         islands->workers.items[worker].workspace);
}

// The step has ended, which is the time that it gets.
static void record_impact(const Sequential *solver, const ContactConstraint *constraint) {
    const Pair *pair = pair_at(solver, constraint->pair);
    const Contact *contact = constraint->contact;
    double speed = 0, points = 0;
    Vec3 arm = vec3_splat(0);
    for (const ConstraintPoint *point = contact->points; point < contact->points + contact->count;
         point++) {
        if (point->closed && point->impact_speed > contact->noise_speed) {
            speed = scalar_max(speed, point->impact_speed);
            arm = vec3_lerp(arm, point->arm_a, 1 / ++points);
        }
    }
    Vec3 position = vec3_add(body_at(solver, pair->a)->collider.pose.position, arm);
    world_record_impact(solver->world,
                        (Impact){solver->step_start + solver->step, pair->a, pair->b, position,
                                 contact->normal, speed, contact->impulse});
}

// Rules can grow bodies until nothing could keep them apart.
static void record_crushing(const Sequential *solver, const Contact *contact) {
    double sinking = 0;
    for (int k = 0; k < contact->count; k++)
        sinking = scalar_max(sinking, -contact->points[k].normal_speed);
    if (!solver->world->has_rules)
        world_record_unconverged(solver->world, solver->step_start, sinking);
}

// Returns whether it rests on something fixed.
static bool record_constraints(const IslandView *view, size_t count) {
    BodyPath *paths = view->solver->paths;
    bool supported = false;
    for (const ContactConstraint *constraint = view->constraints;
         constraint < view->constraints + count; constraint++) {
        if (constraint->had_impact)
            record_impact(view->solver, constraint);
        if (constraint->crushed)
            record_crushing(view->solver, constraint->contact);
        bool on_fixed = constraint->a == FIXED_SLOT || constraint->b == FIXED_SLOT;
        supported |= on_fixed && constraint->loaded;
        for (int end = 0; end < 2 && constraint->loaded; end++) {
            uint32_t slot = end ? constraint->b : constraint->a;
            if (slot == FIXED_SLOT)
                continue;
            view->members[slot].loaded_constraints++;
            view->members[slot].impulse_sum += constraint->impulse;
            paths[view->members[slot].id].skips_toi |= !on_fixed;
        }
    }
    return supported;
}

// The serial part, which writes to what islands share.
static void finalize_island(const Sequential *solver, const Island *island) {
    IslandView view = island_view(solver, island);
    bool can_sleep =
        record_constraints(&view, island->constraint_count) && solver->world->physics->sleep;
    double gravity_kick = solver->world->gravity * solver->step, excess_energy = 0;
    for (size_t i = 0; i < island->member_count; i++)
        excess_energy += view.members[i].excess_energy;
    float iteration_scale = budget_next_scale(island, excess_energy);
    for (size_t i = 0; i < island->member_count; i++) {
        const IslandBody *member = &view.members[i];
        const RigidBody *body = body_at(solver, member->id);
        BodyPath *path = &solver->paths[member->id];
        // An elastic sphere that only lies on another body can use TOI, as it would on the ground.
        path->skips_toi &=
            !(path->is_sphere && !path->is_inelastic && member->loaded_constraints == 1);
        solver->sims[member->id].iteration_scale = iteration_scale;
        solver->sims[member->id].slender =
            !path->is_sphere && member->loaded_constraints <= MAX_SLENDER_CONSTRAINTS &&
            member->impulse_sum * body->inverse_mass > 2 * SLENDER_LOAD * gravity_kick;
        can_sleep &= member->can_sleep;
        if (member->had_impact)
            world_record_bounce(
                solver->world,
                (Bounce){member->id, solver->step_start + solver->step, body->collider.pose,
                         free_fall_motion(solver, view.bodies[i].start, 1), body->motion});
    }
    for (size_t i = 0; can_sleep && i < island->member_count; i++) {
        uint32_t id = view.members[i].id;
        body_at(solver, id)->motion = (Twist){{0, 0, 0}, {0, 0, 0}};
        solver->sims[id].acceleration = vec3_splat(0);
        solver->paths[id].asleep = true;
    }
}

void islands_solve(Sequential *solver) {
    if (!solver->constraints.count)
        return;
    if (!solver->islands)
        solver->islands = memory_new(1, sizeof(IslandSet));
    IslandSet *islands = solver->islands;
    islands_build(islands, &solver->constraints, solver->world);
    size_t small_constraints = 0;
    for (Island *island = islands->all.items; island < islands->all.items + islands->all.count;
         island++) {
        if (contact_solver_is_parallel(island->member_count))
            solve_island(solver, island, solver->workspace);
        else
            small_constraints += island->constraint_count;
    }
    Pool *pool = solver->world->cpu.pool;
    size_t workers = pool_range_count(small_constraints, CONSTRAINTS_PER_WORKER),
           max_workers = 2 * (size_t)pool_threads(pool);
    workers = workers < max_workers ? workers : max_workers;
    workers = workers < islands->all.count ? workers : islands->all.count;
    while (islands->workers.count < workers)
        ARRAY_PUSH(islands->workers, (IslandWorker){contact_workspace_create()});
    pool_run(pool, workers, solve_small_islands, &(IslandJob){solver, workers});
    for (size_t i = 0; i < islands->all.count; i++)
        finalize_island(solver, &islands->all.items[i]);
}

void islands_destroy(IslandSet *islands) {
    if (!islands)
        return;
    for (size_t i = 0; i < islands->workers.count; i++)
        contact_workspace_destroy(islands->workers.items[i].workspace);
    free(islands->workers.items);
    free(islands->all.items);
    free(islands->members.items);
    free(islands->bodies.items);
    free(islands->constraints.items);
    free(islands->nodes.items);
    free(islands);
}
