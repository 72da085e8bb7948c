// Jams: a drive, or a motor with no limit, that crushes a body against something fixed. The
// constraints then have no solution, so their forces grow without bound, and the run must fail.
// A heap jams for a moment now and then, which passes. Nothing here changes any motion.
#include "physics/engine/joints.h"

// In a jam the drive's force is this many times what bears and accelerates the whole island.
#define JAM_FORCE_RATIO 10

// A jammed body is crushed once it has sunk by the first fraction of its least half extent, beyond
// which it would pass through; or by the second, for JAM_TIME or for good.
#define CRUSHED_DEPTH 0.8
#define JAMMED_DEPTH 0.2

// A soft one is, once the energy beyond its strain limit is so many shear moduli times its volume.
#define CRUSHED_ENERGY 2.0

// The forces of the mean solve that come from outside the island, N.
typedef struct {
    Vec3 net;
    double greatest; // of those of drives and unlimited motors
    Failure source;  // of that
} OutsideForces;

static bool is_driven(const Engine *engine, uint32_t id) {
    return id != WORLD_ID && engine->paths[id].status == BODY_DRIVEN;
}

static void add_source(OutsideForces *forces, double force, Failure source) {
    if (force > forces->greatest) {
        forces->greatest = force;
        forces->source = source;
    }
}

// The force acts on `b`, and its opposite on `a`.
static void add_force(const Engine *engine, OutsideForces *forces, uint32_t a, uint32_t b,
                      Vec3 force) {
    forces->net =
        vec3_add_scaled(forces->net, force, is_dynamic(engine, b) - is_dynamic(engine, a));
    if (is_driven(engine, a) || is_driven(engine, b))
        add_source(forces, vec3_length(force),
                   (Failure){FAILURE_CRUSH, .driven = is_driven(engine, a) ? a : b});
}

static Vec3 contact_force(Contact *contact) {
    Vec3 sum = {0};
    FOR_EACH_PATCH(patch, contact) {
        sum = vec3_add(sum, constraint_wrench(&patch->constraint, SOLVE_MEAN).velocity);
    }
    return sum;
}

static OutsideForces outside_forces(const Engine *engine, const Island *island) {
    OutsideForces forces = {0};
    FOR_EACH_EDGE(edge, island) {
        if (edge->a == FIXED_SLOT || edge->b == FIXED_SLOT)
            add_force(engine, &forces, edge->contact->a, edge->contact->b,
                      contact_force(edge->contact));
    }
    FOR_EACH_JOINT_IN(joint, engine, island) {
        Vec3 force = constraint_wrench(&joint->main.constraint, SOLVE_MEAN).velocity;
        if (joint->motor)
            force =
                vec3_add(force, constraint_wrench(&joint->motor->constraint, SOLVE_MEAN).velocity);
        add_force(engine, &forces, joint->def->ids[END_BASE], joint->def->ids[END_BODY], force);
        if (joint_has_unlimited_motor(joint))
            add_source(&forces, joint_motor_force(joint), (Failure){FAILURE_CRUSH, joint->def});
    }
    return forces;
}

// Rules can grow bodies until nothing could keep them apart, which is not the drive's doing.
static bool is_jammed(const Engine *engine, const Island *island, const OutsideForces *forces) {
    double needed = vec3_length(forces->net);
    if (forces->greatest <= JAM_FORCE_RATIO * needed)
        return false;
    FOR_EACH_MEMBER(member, island) {
        const RigidBody *body = body_at(engine, member->id);
        Shape shape = body->collider.shape;
        if (shape.kind == SHAPE_SPHERE &&
            shape_radius(shape) >
                shape_radius(engine->world->model->bodies.items[member->id].shape))
            return false;
        needed += engine->world->gravity / body->inverse_mass;
    }
    return forces->greatest > JAM_FORCE_RATIO * needed;
}

static bool is_crushed_soft(const SoftBody *soft) {
    double volume = 0;
    for (size_t i = 0; i < soft->node_count; i++)
        volume += soft->nodes[i].volume;
    return soft->limit_energy > CRUSHED_ENERGY * soft->mu * volume;
}

static double thickness(const Engine *engine, uint32_t id) {
    return is_dynamic(engine, id) ? body_at(engine, id)->min_extent : INFINITY;
}

// The thinner of its dynamic bodies. What a motor moves, such as a blade, is only the last resort.
static uint32_t weaker_body(const Engine *engine, const Contact *contact, const Joint *motor) {
    uint32_t a = contact->a, b = contact->b, tool = motor ? motor->ids[END_BODY] : WORLD_ID;
    if ((a == tool || b == tool) && is_dynamic(engine, a) && is_dynamic(engine, b))
        return a == tool ? b : a;
    return thickness(engine, a) < thickness(engine, b) ? a : b;
}

// Returns WORLD_ID if there is none.
static uint32_t find_crushed(const Engine *engine, const Island *island, const Joint *motor) {
    FOR_EACH_MEMBER(member, island) {
        const SoftBody *soft = engine->sims[member->id].soft;
        if (soft && is_crushed_soft(soft))
            return member->id;
    }
    FOR_EACH_EDGE(edge, island) {
        uint32_t id = weaker_body(engine, edge->contact, motor);
        double depth = -contact_min_gap(edge->contact) / thickness(engine, id);
        if (depth < JAMMED_DEPTH || vec3_is_zero(contact_force(edge->contact)))
            continue;
        // Loose bodies that sink into each other, as in an arch, soon slip aside.
        bool is_outer = edge->a == FIXED_SLOT || edge->b == FIXED_SLOT ||
                        (motor && (motor->ids[END_BODY] == edge->contact->a ||
                                   motor->ids[END_BODY] == edge->contact->b));
        if ((is_outer && depth > CRUSHED_DEPTH) || island->falls_asleep ||
            jam_lasts(engine, island, &engine->sims[id].jam))
            return id;
    }
    return WORLD_ID;
}

bool jam_lasts(const Engine *engine, const Island *island, Jam *jam) {
    double start = engine->span_start + island->start;
    if (start > jam->end + JAM_TIME / 10)
        jam->start = start;
    jam->end = start + island->step;
    return jam->end - jam->start > JAM_TIME;
}

void jams_check(const Engine *engine, const Island *island) {
    if (!engine->driven.count && !engine->has_unlimited_motors)
        return;
    OutsideForces forces = outside_forces(engine, island);
    if (!is_jammed(engine, island, &forces))
        return;
    Failure failure = forces.source;
    failure.body = find_crushed(engine, island, failure.joint);
    failure.time = engine->span_start + engine->now;
    if (failure.body == WORLD_ID)
        return;
    if (failure.joint && failure.body == failure.joint->ids[END_BODY])
        failure.kind = FAILURE_MOTOR;
    world_record_failure(engine->world, failure);
}
