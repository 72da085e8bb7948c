// Adaptive time step. Contacts are linearised within one, so near bodies must not move or rotate
// far.
#include "core/geom/shape_data.h"
#include "physics/solvers/coupled/joints.h"

// Steps in sqrt(size / gravity), the time in which the smallest body topples.
#define STEPS_PER_FALL 25

// How far near bodies go in a step, in their sizes: among few bodies, and among many. A soft body's
// size is its mesh's spacing.
#define FEW_TRAVEL 0.1
#define MANY_TRAVEL 0.25
#define MANY_BODIES 100

// Radians in a step: of a joined body's rotation, and of the swing that its joints' tension gives
// it.
#define MAX_JOINT_ROTATION 0.04
#define MAX_TENSION_PHASE 0.7

// The fraction of the safe penetration by which rotation may misplace contacts in a step.
#define MAX_CONTACT_DRIFT 0.3

static double step_size_scale(const Coupled *solver, uint32_t id) {
    const RigidBody *body = body_at(solver, id);
    const SoftBody *soft = solver->sims[id].soft;
    return rigid_body_is_fixed(body) ? INFINITY : soft ? 2 * soft->tet_mesh->spacing : body->size;
}

// What any step may bring: its weight, and some of what its contacts did to it in the last.
static double speed_allowance(const Coupled *solver, uint32_t id) {
    const CoupledBody *sim = &solver->sims[id];
    if (!sim->awake)
        return 0;
    return sim->speed_margin + (sim->soft ? sim->soft->vibration_speed : 0) +
           solver->world->gravity * solver->step;
}

double timestep_closing_speed(const Coupled *solver, const Pair *pair, double *angular_speed) {
    const uint32_t ids[] = {pair->a, pair->b};
    Vec3 velocity = vec3_sub(body_at(solver, pair->b)->motion.velocity,
                             body_at(solver, pair->a)->motion.velocity);
    double speed = vec3_length(velocity), extra = 0;
    *angular_speed = 0;
    for (int k = 0; k < 2; k++) {
        const RigidBody *body = body_at(solver, ids[k]);
        if (body->collider.shape.kind == SHAPE_PLANE)
            speed = fabs(quat_unrotate(body->collider.pose.orientation, velocity).y);
        double spin = vec3_length(body->motion.spin);
        extra += speed_allowance(solver, ids[k]) + body->sweep_radius * spin;
        *angular_speed += body->sweep_radius > 0
                              ? spin + speed_allowance(solver, ids[k]) / body->sweep_radius
                              : 0;
    }
    return speed + extra;
}

static double distance_lower_bound(const Coupled *solver, const Pair *pair) {
    const Collider *a = &body_at(solver, pair->a)->collider,
                   *b = &body_at(solver, pair->b)->collider;
    if (SHAPE_TRAITS[a->shape.kind].is_basic && SHAPE_TRAITS[b->shape.kind].is_basic)
        return world_separation(solver->world, pair);
    bool a_is_larger = a->shape.kind == SHAPE_PLANE ||
                       (b->shape.kind != SHAPE_PLANE &&
                        shape_bounding_radius(a->shape) > shape_bounding_radius(b->shape));
    const Collider *large = a_is_larger ? a : b, *small = a_is_larger ? b : a;
    return shape_distance(large->shape, pose_body_from_world(large->pose, small->pose.position)) -
           shape_bounding_radius(small->shape);
}

double timestep_safe_penetration(Shape shape) {
    if (shape.kind == SHAPE_COMPOUND) {
        double smallest = INFINITY;
        for (size_t i = 0; i < shape.shape_data->parts.count; i++)
            smallest = scalar_min(smallest, timestep_safe_penetration(shape_part(shape, i).shape));
        return smallest;
    }
    if (shape.shape_data)
        return shape_data_scale(shape) * shape.shape_data->surface.skin *
               (shape.shape_data->surface.closed ? 10 : 1);
    return shape.kind == SHAPE_PLANE ? INFINITY : 0.5 * vec3_min_component(shape.half);
}

static double limit_for_pair(const Coupled *solver, const Pair *pair, double travel, double limit) {
    double angular_speed, speed = timestep_closing_speed(solver, pair, &angular_speed);
    double size = scalar_min(step_size_scale(solver, pair->a), step_size_scale(solver, pair->b));
    double skin = timestep_safe_penetration(body_at(solver, pair->a)->collider.shape) +
                  timestep_safe_penetration(body_at(solver, pair->b)->collider.shape);
    double contact_step =
        scalar_min(travel * size / (speed + 1e-300),
                   sqrt(MAX_CONTACT_DRIFT * skin / (angular_speed * speed + 1e-300)));
    if (contact_step >= limit)
        return limit;
    const CoupledContact *contact = pair_contact(pair);
    return contact && contact->count
               ? contact_step
               : scalar_clamp(distance_lower_bound(solver, pair) / speed, contact_step, limit);
}

static double limit_for_joints(const Coupled *solver, double limit) {
    for (size_t i = 0; i < solver->active_joints.count; i++) {
        const JointSim *joint = &solver->joints.items[solver->active_joints.items[i]];
        JointFrame body = joint_frame(solver, joint, END_BODY),
                   base = joint_frame(solver, joint, END_BASE);
        double angular_speed =
            scalar_max(vec3_length(body.motion.spin), vec3_length(base.motion.spin));
        if (joint_is_distance_type(joint->desc)) {
            double length = scalar_max(vec3_distance(body.pose.position, base.pose.position),
                                       joint->def->length);
            if (joint->mass > 0) // a spring may have no length
                length = scalar_max(length, body_at(solver, joint->def->ids[END_BODY])->size);
            angular_speed = scalar_max(
                vec3_is_zero(body.arm) && vec3_is_zero(base.arm) ? 0 : angular_speed,
                vec3_distance(body.motion.velocity, base.motion.velocity) / (length + 1e-300));
        }
        limit = scalar_min(limit, MAX_JOINT_ROTATION / (angular_speed + 1e-300));
    }
    return scalar_min(limit, springs_max_step(solver, limit));
}

static double limit_for_bodies(const Coupled *solver, double limit) {
    const World *world = solver->world;
    double sizes = 0, speeds = 0;
    for (size_t i = 0; i < solver->awake.count; i++) {
        const RigidBody *body = body_at(solver, solver->awake.items[i]);
        const CoupledBody *sim = &solver->sims[solver->awake.items[i]];
        if (world->gravity > 0)
            limit = scalar_min(limit, sqrt(body->size / world->gravity) / STEPS_PER_FALL);
        if (sim->soft)
            limit = scalar_min(limit, soft_body_max_step(sim->soft));
        // The broad phase leaves a margin of a tenth of its size for what is not predicted.
        double unpredicted = sim->speed_margin + (sim->soft ? sim->soft->vibration_speed : 0);
        limit = scalar_min(
            limit, 0.1 * scalar_min(body->size, step_size_scale(solver, solver->awake.items[i])) /
                       (unpredicted + 1e-300));
        limit =
            scalar_min(limit, MAX_TENSION_PHASE / sqrt(sim->tension_frequency_squared + 1e-300));
        sizes += body->size;
        speeds += vec3_length(body->motion.velocity);
    }
    // Long paths cross many others, which makes many pairs.
    return solver->awake.count > MANY_BODIES / 4 ? scalar_min(limit, sizes / (speeds + 1e-300))
                                                 : limit;
}

void timestep_choose(Coupled *solver, double remaining) {
    World *world = solver->world;
    double min_step = world_min_step(world);
    double limit =
        limit_for_joints(solver, limit_for_bodies(solver, world->tick_end - world->tick_start));
    limit = solver->step = scalar_max(limit, min_step);
    world_update_pairs(world, scalar_min(limit, remaining));
    double travel = FEW_TRAVEL + (MANY_TRAVEL - FEW_TRAVEL) *
                                     scalar_min((double)solver->awake.count / MANY_BODIES, 1);
    for (size_t i = 0; i < world->broad_phase.pairs.count; i++)
        if (coupled_should_collide(solver, pair_at(solver, i)))
            limit = limit_for_pair(solver, pair_at(solver, i), travel, limit);
    solver->nominal_step = scalar_max(limit, min_step);
    solver->step = remaining / count_steps(remaining, solver->nominal_step);
}

// How much faster than predicted any part of it goes, m/s.
static double speed_error(const Coupled *solver, uint32_t id) {
    const CoupledBody *sim = &solver->sims[id];
    const RigidBody *body = body_at(solver, id);
    if (!sim->soft)
        return vec3_distance(sim->mean.velocity, body->motion.velocity) +
               body->sweep_radius * vec3_distance(sim->mean.spin, body->motion.spin);
    double max_error = 0;
    for (const SoftNode *node = sim->soft->nodes; node < sim->soft->nodes + sim->soft->node_count;
         node++)
        max_error = scalar_max(max_error, vec3_distance(node->solved, node->velocity));
    return max_error;
}

// About any axis perpendicular to the arm, which is in the body's local frame.
static double max_inverse_inertia_across(const Coupled *solver, uint32_t id, Vec3 arm) {
    Vec3 inverse = body_at(solver, id)->inverse_inertia;
    Vec3 direction = vec3_normalize(quat_unrotate(solver->sims[id].principal_axes, arm));
    Vec3 squares = vec3_mul(direction, direction);
    double mean = vec3_dot(inverse, vec3_sub(vec3_splat(1), squares)) / 2;
    double product = vec3_dot(
        squares, (Vec3){inverse.y * inverse.z, inverse.z * inverse.x, inverse.x * inverse.y});
    return mean + sqrt(scalar_max(mean * mean - product, 0));
}

// Tension in a joint swings its body as gravity does a pendulum (geometric stiffness).
static double tension_frequency_squared(const Coupled *solver, uint32_t id) {
    const RigidBody *body = body_at(solver, id);
    double sum = 0;
    FOR_EACH_JOINT_OF(index, solver, id) {
        const JointSim *joint = &solver->joints.items[*index];
        if (!joint_is_intact(joint) || joint->desc->type == JOINT_FIXED)
            continue;
        int side = joint->def->ids[END_BODY] == id ? END_BODY : END_BASE;
        double force = vec3_length(vec3_add_scaled(
            joint->spring.velocity, joint->rows[ROW_LINEAR].impulse, 2 / solver->step));
        Vec3 arm = joint->def->frames[side].position;
        sum += force * vec3_length(arm) * max_inverse_inertia_across(solver, id, arm);
        if (joint_is_distance_type(joint->desc))
            sum += 2 * force * body->inverse_mass / scalar_max(joint->def->length, body->size);
    }
    return sum;
}

bool timestep_is_tension_limited(const Coupled *solver, uint32_t id) {
    return solver->sims[id].tension_frequency_squared * solver->step * solver->step >
           MAX_TENSION_PHASE * MAX_TENSION_PHASE / 4;
}

// A slight error is covered by the margin of every contact query.
bool timestep_needs_retry(Coupled *solver) {
    bool retry = false;
    for (size_t i = 0; i < solver->awake.count; i++) {
        uint32_t id = solver->awake.items[i];
        CoupledBody *sim = &solver->sims[id];
        double error = speed_error(solver, id);
        double tolerance =
            scalar_min(0.5 * timestep_safe_penetration(body_at(solver, id)->collider.shape),
                       0.02 * step_size_scale(solver, id));
        bool is_too_fast =
            (error - sim->speed_margin - solver->world->gravity * solver->step) * solver->step >
            tolerance;
        sim->speed_margin = scalar_max(is_too_fast ? 1.5 * error : error, sim->speed_margin);
        sim->tension_frequency_squared = tension_frequency_squared(solver, id);
        retry |= is_too_fast || sim->tension_frequency_squared * solver->step * solver->step >
                                    4 * MAX_TENSION_PHASE * MAX_TENSION_PHASE;
    }
    return retry;
}
