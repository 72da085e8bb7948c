// The length of a step. Contacts are flat within one, so what is near must not move or turn far.
#include "core/geom/shape_data.h"
#include "physics/solvers/coupled/joints.h"

// Steps in sqrt(size / gravity), the time in which the smallest body topples.
#define STEPS_PER_TOPPLE 25

// How far near bodies go in a step, in their sizes: among few bodies, and among many. A soft body's
// size is its lattice's spacing.
#define FEW_TRAVEL 0.1
#define MANY_TRAVEL 0.25
#define MANY_BODIES 100

// Radians in a step: of a joined body's turning, and of the swing that its joints' tension gives
// it.
#define JOINED_TURN 0.04
#define TAUT_SWING 0.7

// The share of a mesh's skin by which turning may carry its contacts astray in a step.
#define ASTRAY_SHARE 0.3

static double own_size(const Coupled *solver, uint32_t id) {
    const RigidBody *body = coupled_body(solver, id);
    const Flesh *flesh = solver->actors[id].flesh;
    return rigid_body_is_fixed(body) ? INFINITY : flesh ? 2 * flesh->tet_mesh->spacing : body->size;
}

// What any step may bring: its weight, and some of what its contacts did to it in the last.
static double allowance(const Coupled *solver, uint32_t id) {
    const Actor *actor = &solver->actors[id];
    if (!actor->awake)
        return 0;
    return actor->surprise + (actor->flesh ? actor->flesh->wobble : 0) +
           solver->world->gravity * solver->step;
}

double plan_closing_speed(const Coupled *solver, const Pair *pair, double *turning) {
    const uint32_t ids[] = {pair->a, pair->b};
    Vec3 velocity = vec3_sub(coupled_body(solver, pair->b)->motion.velocity,
                             coupled_body(solver, pair->a)->motion.velocity);
    double speed = vec3_length(velocity), extra = 0;
    *turning = 0;
    for (int k = 0; k < 2; k++) {
        const RigidBody *body = coupled_body(solver, ids[k]);
        if (body->collider.shape.kind == SHAPE_PLANE)
            speed = fabs(quat_unrotate(body->collider.pose.orientation, velocity).y);
        double spin = vec3_length(body->motion.spin);
        extra += allowance(solver, ids[k]) + body->lever * spin;
        *turning += body->lever > 0 ? spin + allowance(solver, ids[k]) / body->lever : 0;
    }
    return speed + extra;
}

// No more than the true distance.
static double room_between(const Coupled *solver, const Pair *pair) {
    const Collider *a = &coupled_body(solver, pair->a)->collider,
                   *b = &coupled_body(solver, pair->b)->collider;
    if (SHAPE_TRAITS[a->shape.kind].is_basic && SHAPE_TRAITS[b->shape.kind].is_basic)
        return world_separation(solver->world, pair);
    bool a_is_larger = a->shape.kind == SHAPE_PLANE ||
                       (b->shape.kind != SHAPE_PLANE &&
                        shape_outer_radius(a->shape) > shape_outer_radius(b->shape));
    const Collider *large = a_is_larger ? a : b, *small = a_is_larger ? b : a;
    return shape_distance(large->shape, pose_body_from_world(large->pose, small->pose.position)) -
           shape_outer_radius(small->shape);
}

double plan_skin(Shape shape) {
    if (shape.kind == SHAPE_COMPOUND) {
        double least = INFINITY;
        for (size_t i = 0; i < shape.shape_data->parts.count; i++)
            least = scalar_min(least, plan_skin(shape_part(shape, i).shape));
        return least;
    }
    if (shape.shape_data)
        return shape_data_scale(shape) * shape.shape_data->surface.skin *
               (shape.shape_data->surface.closed ? 10 : 1);
    return shape.kind == SHAPE_PLANE ? INFINITY : 0.5 * vec3_least(shape.half);
}

static double limit_for_pair(const Coupled *solver, const Pair *pair, double travel, double limit) {
    double turning, speed = plan_closing_speed(solver, pair, &turning);
    double size = scalar_min(own_size(solver, pair->a), own_size(solver, pair->b));
    double skin = plan_skin(coupled_body(solver, pair->a)->collider.shape) +
                  plan_skin(coupled_body(solver, pair->b)->collider.shape);
    double near = scalar_min(travel * size / (speed + 1e-300),
                             sqrt(ASTRAY_SHARE * skin / (turning * speed + 1e-300)));
    if (near >= limit)
        return limit;
    const Meeting *meeting = meeting_of(pair);
    return meeting && meeting->count
               ? near
               : scalar_clamp(room_between(solver, pair) / speed, near, limit);
}

static double limit_for_joints(const Coupled *solver, double limit) {
    for (size_t i = 0; i < solver->joined.count; i++) {
        const Bond *bond = &solver->bonds.items[solver->joined.items[i]];
        End body = bond_end(solver, bond, END_BODY), base = bond_end(solver, bond, END_BASE);
        double turning = scalar_max(vec3_length(body.motion.spin), vec3_length(base.motion.spin));
        if (joint_is_line(bond->plan)) {
            double length = scalar_max(vec3_distance(body.frame.position, base.frame.position),
                                       bond->joint->length);
            if (bond->mass > 0) // a spring may have no length
                length = scalar_max(length, coupled_body(solver, bond->joint->ids[END_BODY])->size);
            turning = scalar_max(vec3_is_zero(body.arm) && vec3_is_zero(base.arm) ? 0 : turning,
                                 vec3_distance(body.motion.velocity, base.motion.velocity) /
                                     (length + 1e-300));
        }
        limit = scalar_min(limit, JOINED_TURN / (turning + 1e-300));
    }
    return scalar_min(limit, springs_longest_step(solver, limit));
}

static double limit_for_bodies(const Coupled *solver, double limit) {
    const World *world = solver->world;
    double sizes = 0, speeds = 0;
    for (size_t i = 0; i < solver->awake.count; i++) {
        const RigidBody *body = coupled_body(solver, solver->awake.items[i]);
        const Actor *actor = &solver->actors[solver->awake.items[i]];
        if (world->gravity > 0)
            limit = scalar_min(limit, sqrt(body->size / world->gravity) / STEPS_PER_TOPPLE);
        if (actor->flesh)
            limit = scalar_min(limit, flesh_longest_step(actor->flesh));
        // The broad phase leaves a tenth of its size for what is not foreseen.
        double unforeseen = actor->surprise + (actor->flesh ? actor->flesh->wobble : 0);
        limit = scalar_min(limit,
                           0.1 * scalar_min(body->size, own_size(solver, solver->awake.items[i])) /
                               (unforeseen + 1e-300));
        limit = scalar_min(limit, TAUT_SWING / sqrt(actor->tautness + 1e-300));
        sizes += body->size;
        speeds += vec3_length(body->motion.velocity);
    }
    // Long paths cross many others, which makes many pairs.
    return solver->awake.count > MANY_BODIES / 4 ? scalar_min(limit, sizes / (speeds + 1e-300))
                                                 : limit;
}

void plan_step(Coupled *solver, double left) {
    World *world = solver->world;
    double shortest = world_shortest_step(world);
    double limit =
        limit_for_joints(solver, limit_for_bodies(solver, world->tick_end - world->tick_start));
    limit = solver->step = scalar_max(limit, shortest);
    world_find_pairs(world, scalar_min(limit, left));
    double travel = FEW_TRAVEL + (MANY_TRAVEL - FEW_TRAVEL) *
                                     scalar_min((double)solver->awake.count / MANY_BODIES, 1);
    for (size_t i = 0; i < world->broad.pairs.count; i++)
        if (pair_may_meet(solver, coupled_pair(solver, i)))
            limit = limit_for_pair(solver, coupled_pair(solver, i), travel, limit);
    solver->usual_step = scalar_max(limit, shortest);
    solver->step = left / count_steps(left, solver->usual_step);
}

// How much faster than foreseen any part of it goes, m/s.
static double departure_of(const Coupled *solver, uint32_t id) {
    const Actor *actor = &solver->actors[id];
    const RigidBody *body = coupled_body(solver, id);
    if (!actor->flesh)
        return vec3_distance(actor->mean.velocity, body->motion.velocity) +
               body->lever * vec3_distance(actor->mean.spin, body->motion.spin);
    double most = 0;
    for (const Node *node = actor->flesh->nodes; node < actor->flesh->nodes + actor->flesh->count;
         node++)
        most = scalar_max(most, vec3_distance(node->solved, node->velocity));
    return most;
}

// The greatest inverse inertia about any axis across the arm, which is in the body's own axes.
static double turning_across(const Coupled *solver, uint32_t id, Vec3 arm) {
    Vec3 inverse = coupled_body(solver, id)->inverse_inertia;
    Vec3 way = vec3_unit(quat_unrotate(solver->actors[id].principal, arm));
    Vec3 shares = vec3_mul(way, way);
    double mean = vec3_dot(inverse, vec3_sub(vec3_all(1), shares)) / 2;
    double product = vec3_dot(
        shares, (Vec3){inverse.y * inverse.z, inverse.z * inverse.x, inverse.x * inverse.y});
    return mean + sqrt(scalar_max(mean * mean - product, 0));
}

// A pull on a joint swings its body as gravity does a pendulum.
static double tautness_of(const Coupled *solver, uint32_t id) {
    const RigidBody *body = coupled_body(solver, id);
    double sum = 0;
    FOR_EACH_BOND_OF(index, solver, id) {
        const Bond *bond = &solver->bonds.items[*index];
        if (!bond_holds(bond) || bond->plan->type == JOINT_FIXED)
            continue;
        int side = bond->joint->ids[END_BODY] == id ? END_BODY : END_BASE;
        double force = vec3_length(vec3_add_scaled(
            bond->spring.velocity, bond->rows[ROW_PLACE].impulse, 2 / solver->step));
        Vec3 arm = bond->joint->frames[side].position;
        sum += force * vec3_length(arm) * turning_across(solver, id, arm);
        if (joint_is_line(bond->plan))
            sum += 2 * force * body->inverse_mass / scalar_max(bond->joint->length, body->size);
    }
    return sum;
}

bool plan_is_taut(const Coupled *solver, uint32_t id) {
    return solver->actors[id].tautness * solver->step * solver->step > TAUT_SWING * TAUT_SWING / 4;
}

// A slight departure is covered by the room that every search for contacts leaves.
bool plan_was_wrong(Coupled *solver) {
    bool wrong = false;
    for (size_t i = 0; i < solver->awake.count; i++) {
        uint32_t id = solver->awake.items[i];
        Actor *actor = &solver->actors[id];
        double departure = departure_of(solver, id);
        double room = scalar_min(0.5 * plan_skin(coupled_body(solver, id)->collider.shape),
                                 0.02 * own_size(solver, id));
        bool is_surprised =
            (departure - actor->surprise - solver->world->gravity * solver->step) * solver->step >
            room;
        actor->surprise = scalar_max(is_surprised ? 1.5 * departure : departure, actor->surprise);
        actor->tautness = tautness_of(solver, id);
        wrong |= is_surprised ||
                 actor->tautness * solver->step * solver->step > 4 * TAUT_SWING * TAUT_SWING;
    }
    return wrong;
}
