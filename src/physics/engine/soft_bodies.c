// Soft bodies in an island's step.
//
// Contacts that move no rigid body are solved on the nodes. In the others, and in joints, a point
// of a soft body is a blend of several nodes, which other constraints share. So each gets a proxy
// body, as light as it would be if every constraint that shares its nodes pushed alike: mass
// splitting (Tonge, Benevolenski and Voroshilov, 2012). That never overshoots, and the solve is
// repeated until the nodes agree with their proxies.
#include "physics/engine/island.h"

enum { MAX_ROUNDS = 6 };

// The fraction of the problem's speed to which they must agree.
#define TOLERANCE 0.01

#define FOR_EACH_NODE(node, soft)                                                                  \
    for (SoftNode * (node) = (soft)->nodes; (node) < (soft)->nodes + (soft)->node_count; (node)++)

#define FOR_EACH_PROXY(proxy, island)                                                              \
    for (const SoftProxy *(proxy) = (island)->proxies.items;                                       \
         (proxy) < (island)->proxies.items + (island)->proxies.count; (proxy)++)

void soft_take_in_changes(const Engine *engine, uint32_t id, bool is_new) {
    SoftBody *soft = engine->sims[id].soft;
    RigidBody *body = body_at(engine, id);
    size_t index = 0;
    while (engine->world->model->soft_bodies.items[index].id != id)
        index++;
    if (is_new)
        soft_body_reset(soft, body->collider.pose, body->motion);
    else
        soft_body_transform(
            soft, engine->exported.items[index].pose, body->collider.pose,
            twist_add_scaled(body->motion, engine->exported.items[index].motion, -1),
            1 / body->inverse_mass);
    soft_body_fit_rigid(soft, body);
    soft_surface_update(soft, true);
}

void soft_end_tick(Engine *engine) {
    const Model *model = engine->world->model;
    engine->exported.count = 0;
    for (size_t i = 0; i < model->soft_bodies.count; i++) {
        const RigidBody *body = body_at(engine, model->soft_bodies.items[i].id);
        ARRAY_PUSH(engine->exported, (DriveState){body->collider.pose, body->motion});
    }
}

void soft_add_proxy(Island *island, SoftBody *soft, size_t first_weight, uint32_t link, bool is_b) {
    uint32_t slot = (uint32_t)ARRAY_PUSH(island->problem.bodies, (SolverBody){1, {1, 1, 1}});
    *(is_b ? &island->problem.links.items[link].b : &island->problem.links.items[link].a) = slot;
    ARRAY_PUSH(island->proxies, (SoftProxy){soft, (uint32_t)first_weight,
                                            (uint32_t)(island->weights.count - first_weight), slot,
                                            link, is_b ? 1 : -1});
}

void soft_add_contact_proxies(const Engine *engine, Island *island, const ContactEdge *edge) {
    const Contact *contact = edge->contact;
    bool is_b = engine->paths[contact->b].is_soft;
    SoftBody *soft = engine->sims[is_b ? contact->b : contact->a].soft;
    for (uint32_t i = 0; soft && i < edge->link_count; i++) {
        size_t first = island->weights.count;
        soft_surface_add_weights(soft, &contact->soft[i].sides[is_b], &island->weights);
        soft_add_proxy(island, soft, first, edge->first_link + i, is_b);
    }
}

static Vec3 node_acceleration(const Engine *engine, const SoftNode *node) {
    return vec3_add(vec3_add(node->acceleration, node->spring_acceleration),
                    engine->world->physics->gravity);
}

void soft_begin_mean(const Engine *engine, const Island *island, SoftBody *soft) {
    FOR_EACH_NODE(node, soft) {
        node->velocity_gain = vec3_scale(node_acceleration(engine, node), island->step / 2);
        node->unconstrained = vec3_add(node->velocity, node->velocity_gain);
    }
}

void soft_begin_end(const Engine *engine, const Island *island, const Member *member) {
    const BodySim *sim = &engine->sims[member->id];
    FOR_EACH_NODE(node, sim->soft) {
        node->unconstrained = vec3_add_scaled(vec3_add(node->start_velocity, node->velocity_gain),
                                              node_acceleration(engine, node), island->step / 2);
    }
    const RigidBody *body = body_at(engine, member->id);
    soft_body_damp(sim->soft, island->step,
                   sim->support * body->size * body->material->rolling_resistance);
}

void soft_drift(SoftBody *soft, double step) {
    for (size_t i = 0; i < soft->node_count; i++) {
        SoftNode *node = &soft->nodes[i];
        soft->positions[i] = vec3_add_scaled(soft->positions[i], node->solved, step);
        node->start_velocity = node->velocity;
        node->velocity = node->solved;
    }
    soft->surface_is_current = false;
    soft_body_compute_forces(soft);
}

void soft_finish(SoftBody *soft, RigidBody *body) {
    FOR_EACH_NODE(node, soft) {
        node->velocity = node->solved;
        node->spring_acceleration = vec3_splat(0);
    }
    soft_body_fit_rigid(soft, body);
    soft_surface_update(soft, true);
}

static void add_node_contacts(const Engine *engine, Island *island, Contact *contact) {
    SoftBody *const bodies[] = {engine->sims[contact->a].soft, engine->sims[contact->b].soft};
    SolveKind kind = island->problem.kind;
    for (uint32_t i = 0; i < contact->patch_count; i++) {
        Constraint *constraint = &contact->patches[i].constraint;
        constraint->load = 0;
        if (!point_is_on(constraint->points)) {
            constraint_clear_forces(constraint, kind);
            continue;
        }
        Vec3 force = constraint_wrench(constraint, kind).velocity;
        node_solver_add(
            &island->node_solver, bodies, contact->soft[i].sides,
            (NodeContact){constraint->normal,
                          vec3_negate(vec3_reject(constraint->tangent_target, constraint->normal)),
                          constraint->points->target, constraint->friction,
                          vec3_scale(force, island->problem.duration)});
        // NOLINTNEXTLINE(bugprone-sizeof-expression): it holds pointers
        ARRAY_PUSH(island->node_constraints, constraint);
    }
}

static void read_node_contacts(const Island *island) {
    SolveKind kind = island->problem.kind;
    for (size_t i = 0; i < island->node_constraints.count; i++) {
        const NodeRow *row = &island->node_solver.rows.items[i];
        Constraint *constraint = island->node_constraints.items[i];
        Vec3 force = vec3_scale(row->contact.impulse, 1 / island->problem.duration);
        constraint->points->force[kind] = vec3_dot(force, constraint->normal);
        constraint->friction_force[kind].tangent = vec3_reject(force, constraint->normal);
        constraint->load = vec3_dot(row->contact.impulse, constraint->normal) / row->mass;
        if (kind == SOLVE_MEAN)
            constraint->points->speed = node_solver_speed(&island->node_solver, row);
    }
}

static Vec3 proxy_impulse(const Island *island, const SoftProxy *proxy) {
    const ConstraintProblem *problem = &island->problem;
    const Constraint *constraint = problem->links.items[proxy->link].constraint;
    return point_is_on(constraint->points)
               ? vec3_scale(constraint_wrench(constraint, problem->kind).velocity,
                            proxy->sign * problem->duration)
               : vec3_splat(0);
}

static Vec3 proxy_velocity(const Island *island, const SoftProxy *proxy) {
    return attachment_gather(proxy->soft, island->weights.items + proxy->first, proxy->count,
                             offsetof(SoftNode, solved));
}

// Sets the velocities of the proxies' nodes from the constraints' forces.
static void apply_proxy_impulses(const Island *island) {
    FOR_EACH_PROXY(proxy, island) {
        for (size_t i = proxy->first; i < proxy->first + proxy->count; i++) {
            SoftNode *node = &proxy->soft->nodes[island->weights.items[i].node];
            node->solved = node->unconstrained;
            node->split_count = 0;
        }
    }
    FOR_EACH_PROXY(proxy, island) {
        attachment_scatter(proxy->soft, island->weights.items + proxy->first, proxy->count,
                           offsetof(SoftNode, solved), proxy_impulse(island, proxy));
    }
}

// How far its point's speed is above its target, with the nodes as they are; or 0 if it bears a
// load.
static double proxy_slack(const Island *island, const SoftProxy *proxy) {
    const ConstraintLink *link = &island->problem.links.items[proxy->link];
    const Constraint *constraint = link->constraint;
    if (constraint->angular || !vec3_is_zero(proxy_impulse(island, proxy)))
        return 0;
    uint32_t other = proxy->sign > 0 ? link->a : link->b;
    Twist own = {proxy_velocity(island, proxy)},
          theirs = island->problem.bodies.items[other].motion;
    Vec3 velocity = constraint_velocity(constraint, (Vec3){0}, proxy->sign > 0 ? theirs : own,
                                        proxy->sign > 0 ? own : theirs);
    return vec3_dot(velocity, constraint->normal) - constraint->points->target;
}

static void update_proxies(Island *island) {
    SolverBody *bodies = island->problem.bodies.items;
    FOR_EACH_PROXY(proxy, island) {
        const NodeWeight *weights = island->weights.items + proxy->first;
        bool is_active = proxy_slack(island, proxy) <= 0;
        bodies[proxy->slot].inverse_mass = !is_active;
        for (size_t i = 0; is_active && i < proxy->count; i++)
            proxy->soft->nodes[weights[i].node].split_count += fabs(weights[i].weight);
    }
    FOR_EACH_PROXY(proxy, island) {
        const NodeWeight *weights = island->weights.items + proxy->first;
        double inverse_mass = 0, is_inactive = bodies[proxy->slot].inverse_mass;
        for (const NodeWeight *weight = weights; weight < weights + proxy->count; weight++) {
            const SoftNode *node = &proxy->soft->nodes[weight->node];
            inverse_mass += fabs(weight->weight) *
                            (node->split_count + is_inactive * fabs(weight->weight)) *
                            node->inverse_mass;
        }
        Twist start = {vec3_add_scaled(proxy_velocity(island, proxy), proxy_impulse(island, proxy),
                                       -inverse_mass)};
        bodies[proxy->slot] =
            (SolverBody){inverse_mass, vec3_splat(inverse_mass), QUAT_IDENTITY, start, start};
    }
}

// Whether the nodes have done what their proxies did, where that matters.
static bool proxies_agree(const Island *island, double tolerance) {
    FOR_EACH_PROXY(proxy, island) {
        double slack = proxy_slack(island, proxy);
        Vec3 solved = island->problem.bodies.items[proxy->slot].motion.velocity;
        if (slack == 0 ? vec3_distance(proxy_velocity(island, proxy), solved) > tolerance
                       : slack < -tolerance)
            return false;
    }
    return true;
}

static bool limit_strains(const Engine *engine, const Island *island) {
    bool changed = false;
    FOR_EACH_MEMBER(member, island) {
        SoftBody *soft = engine->sims[member->id].soft;
        changed |= soft && soft_body_limit_strain(soft, island->step);
    }
    return changed;
}

// Warm starts the nodes, and returns the tolerance, m/s.
static double begin_nodes(const Engine *engine, Island *island) {
    node_solver_clear(&island->node_solver);
    island->node_constraints.count = 0;
    FOR_EACH_EDGE(edge, island) {
        if (!edge->link_count)
            add_node_contacts(engine, island, edge->contact);
    }
    double speed = island->violation;
    FOR_EACH_MEMBER(member, island) {
        SoftBody *soft = engine->sims[member->id].soft;
        for (size_t i = 0; soft && i < soft->node_count; i++)
            soft->nodes[i].solved = soft->nodes[i].unconstrained;
        speed = scalar_max(speed, soft ? soft->vibration_speed : 0);
    }
    apply_proxy_impulses(island);
    return TOLERANCE * scalar_max(engine->world->gravity * island->step, 0.1 * speed);
}

SolveResult soft_solve(const Engine *engine, Island *island, SolveBudget budget) {
    double tolerance = begin_nodes(engine, island);
    // The nodes take the constraints' impulses in doubles, so momentum needs the rigid bodies to.
    budget.in_doubles |= island->members.count <= 8;
    SolveResult result = {.converged = true};
    bool agrees = false, has_proxies = island->proxies.count;
    for (int round = 0; round < MAX_ROUNDS; round++) {
        bool changed = round == 1 && limit_strains(engine, island);
        if (!round || changed || has_proxies)
            changed |= node_solver_solve(&island->node_solver, tolerance);
        if (agrees && !(changed && has_proxies))
            break;
        update_proxies(island);
        if (island->problem.links.count)
            result = solver_solve(island->workspace, &island->problem, budget, engine->world->cpu);
        apply_proxy_impulses(island);
        agrees = proxies_agree(island, tolerance);
    }
    read_node_contacts(island);
    return result;
}
