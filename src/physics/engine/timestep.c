// The step controller. Contacts and joints are linearised within a step, so an island's bodies must
// not move or turn far in one. Everything here follows from the island alone.
#include "core/geom/shape_data.h"
#include "physics/engine/joints.h"

// A large island that has mostly come to rest accelerates little, and takes fewer steps in a fall:
// it needs them all only while this many of its bodies are in free fall.
#define MIN_STEPS_PER_FALL 5
#define MIN_UNREST 25

// The base step, from which speeds that count as rest follow, is the same at any quality.
#define BASE_STEPS_PER_FALL 25

// The `simultaneous` method takes the steps of a calm island even when it is busy.
static const Accuracy *limits_for(const Engine *engine, bool is_busy) {
    return accuracy_for(engine, is_busy && (engine->is_draft || !engine->is_simultaneous));
}

// A busy island of fewer bodies costs little, so it takes shorter steps.
#define MIN_COARSE_BODIES 8
#define MIN_COARSE_SHARE 0.4

// The most by which a round body's size counts for one that rocks on it.
#define MAX_ROCKING_RATIO 16

// A hit can turn a body by more than it moves it, so a margin of speed allows for this many times
// its angle.
#define SPIN_MARGIN 3

// Among this many bodies, one that is under half their mean size no longer shortens the step.
#define MIN_CROWD 32

// One that is this many times smaller still counts as one of the mean size, for the tolerance too.
#define TINY_RATIO 8

// Radians in a step: of a joined body's rotation, and of the swing that its joints' tension gives
// it.
#define MAX_JOINT_ROTATION 0.04
#define MAX_TENSION_PHASE 0.7

// The fraction of a mesh's skin by which rotation may misplace its contacts in a step.
#define MAX_CONTACT_DRIFT 0.3

// How far a body may go beyond what its contacts' margins allowed for, in its sizes.
#define MAX_SURPRISE 0.05

double timestep_base(const Engine *engine, double size) {
    return scalar_min(sqrt(size / engine->world->gravity) / BASE_STEPS_PER_FALL,
                      rate_time(engine->world->scene->time.fps, 1));
}

double timestep_end(const Engine *engine, double max_step) {
    double remaining = engine->span - engine->now;
    double steps = count_steps(remaining, scalar_max(max_step, world_min_step(engine->world)));
    return steps > 1 ? engine->now + remaining / steps : engine->span;
}

// How deep something can sink into it before it would tunnel, m.
static double safe_depth(Shape shape) {
    if (shape.shape_data && shape.kind == SHAPE_COMPOUND) {
        double smallest = INFINITY;
        for (size_t i = 0; i < shape.shape_data->parts.count; i++)
            smallest = scalar_min(smallest, safe_depth(shape_part(shape, i).shape));
        return smallest;
    }
    if (shape.shape_data && !shape.shape_data->hull)
        return shape_data_scale(shape) * shape.shape_data->surface.skin *
               (shape.shape_data->surface.closed ? 10 : 1);
    return shape.kind == SHAPE_PLANE ? INFINITY : 0.5 * vec3_min_component(shape.half);
}

// Pieces are never slivers, so they take the steps of boxes.
static bool may_be_thin(const Engine *engine, uint32_t id) {
    return body_at(engine, id)->collider.shape.shape_data && !model_piece(engine->world->model, id);
}

// The length over which the body's side of a contact changes.
static double contact_scale(const Engine *engine, uint32_t id) {
    const SoftBody *soft = engine->sims[id].soft;
    return !is_dynamic(engine, id) ? INFINITY
           : soft                  ? 2 * soft->tet_mesh->spacing
                                   : body_at(engine, id)->size;
}

static double extra_speed(const BodySim *sim) {
    return sim->speed_margin + (sim->soft ? sim->soft->vibration_speed : 0);
}

static bool is_driving(const BodySim *sim, const SweptBody *swept) {
    return sim->kinematic &&
           (!vec3_is_zero(sim->kinematic->surface_velocity) ||
            sim->kinematic->max_acceleration > 0 || twist_dot(swept->motion, swept->motion) > 0);
}

// When a body rocks on a larger round one, their point of contact runs along it, and rotation
// closes the gap as if the body were of that size.
static double rocking_factor(const RigidBody *a, const RigidBody *b) {
    const RigidBody *larger = a->size > b->size ? a : b, *smaller = a->size > b->size ? b : a;
    if (!SHAPE_TRAITS[larger->collider.shape.kind].is_round || smaller->sweep_radius == 0)
        return 1;
    return sqrt(scalar_clamp(larger->size / smaller->size, 1, MAX_ROCKING_RATIO));
}

ContactQuery timestep_for_pair(const Engine *engine, const Pair *pair, const PairMotion *motion,
                               bool is_busy, ContactEdge *edge) {
    const BodySim *a = &engine->sims[pair->a], *b = &engine->sims[pair->b];
    Accuracy limits = *limits_for(engine, is_busy);
    double size = scalar_min(contact_scale(engine, pair->a), contact_scale(engine, pair->b));
    double speed = motion->speed, spin = motion->spin;
    if (a->soft || b->soft)
        speed +=
            (a->soft ? a->soft->vibration_speed : 0) + (b->soft ? b->soft->vibration_speed : 0);
    if (pair->contact && !is_busy)
        spin = scalar_max(spin, pair->contact->turn_rate);
    else if (pair->contact && pair->contact->is_loaded)
        spin *= rocking_factor(motion->a.body, motion->b.body);
    double step = timestep_next_limit(engine, pair);
    if (step == 0)
        step = 1 / scalar_max(scalar_max(speed / (limits.travel * size), spin / limits.rotation),
                              1 / motion->step);
    if (may_be_thin(engine, pair->a) || may_be_thin(engine, pair->b)) {
        double depth = safe_depth(motion->a.collider.shape) + safe_depth(motion->b.collider.shape);
        step = scalar_min(step, sqrt(MAX_CONTACT_DRIFT * depth / (motion->spin * speed + 1e-300)));
    }
    for (int side = 0; side < 2; side++) {
        const BodySim *sim = side ? b : a;
        if (sim->kinematic)
            step = scalar_min(step, sim->kinematic->max_step);
        if (sim->soft && sim->last_step == 0)
            step = scalar_min(step, soft_body_max_step(sim->soft));
    }
    *edge = (ContactEdge){.a = pair->a,
                          .b = pair->b,
                          .speed = (float)speed,
                          .spin = (float)spin,
                          .size = (float)size,
                          .max_step = (float)step,
                          .slop = (float)motion->slop,
                          .is_driven = is_driving(a, &motion->a) || is_driving(b, &motion->b)};
    double extra = scalar_max(a->speed_margin, b->speed_margin) + engine->world->gravity * step;
    return (ContactQuery){(speed + extra) * step + RELEASE_SLOPS * motion->slop,
                          scalar_min((motion->spin + SPIN_MARGIN * extra / size) * step, 0.5),
                          motion->slop};
}

void timestep_bound_motion(const Engine *engine, uint32_t id) {
    BodySim *sim = &engine->sims[id];
    RigidBody *body = body_at(engine, id);
    MotionBounds *bounds = &engine->bounds[id];
    double spin = body->sweep_radius > 0 ? vec3_length(body->motion.spin) : 0;
    double speed = vec3_length(body->motion.velocity) + body->sweep_radius * spin;
    double step = sim->last_step > 0 ? MAX_STEP_GROWTH * sim->last_step : sim->base_step;
    const Accuracy *busy = accuracy_for(engine, true);
    if (engine->paths[id].is_busy) // it may be struck, or stopped dead
        sim->speed_margin = busy->island_speed_margin * sim->island_speed +
                            busy->own_speed_margin *
                                scalar_min(vec3_length(body->motion.velocity), sim->island_speed);
    bounds->spin = (float)spin;
    bounds->speed = (float)speed;
    bounds->reach =
        (float)((speed + (sim->speed_margin + engine->world->gravity * step) / 2) * step);
    if (engine->paths[id].is_busy) {
        body->sweep_time = step;
        body->sweep_margin = sim->speed_margin * step / 2;
    }
}

static double limit_for_joints(const Engine *engine, const Island *island, double limit) {
    double max_rotation = MAX_JOINT_ROTATION * (engine->is_draft || island->is_busy ? 4 : 1);
    for (size_t i = 0; i < island->joints.count; i++)
        limit = scalar_min(limit, joint_max_step(engine, island,
                                                 &engine->joints.items[island->joints.items[i]],
                                                 max_rotation));
    return scalar_min(limit, springs_max_step(engine, island, limit));
}

double timestep_for_island(const Engine *engine, Island *island) {
    Accuracy limits = *limits_for(engine, island->is_busy);
    if (island->is_busy) {
        double share =
            scalar_clamp((double)island->members.count / MIN_COARSE_BODIES, MIN_COARSE_SHARE, 1);
        limits.travel *= share;
        limits.rotation *= share;
    }
    double count = (double)island->members.count, sizes = 0, min_size = INFINITY, unrest = 0,
           limit = INFINITY;
    for (size_t i = 0; i < island->members.count; i++) {
        const Member *member = member_at(engine, island, i);
        const BodySim *sim = &engine->sims[member->id];
        double size = engine->paths[member->id].size;
        sizes += size;
        min_size = scalar_min(min_size, size);
        unrest += sim->unrest;
        if (sim->tension_squared > 0)
            limit = scalar_min(limit, MAX_TENSION_PHASE / sqrt((double)sim->tension_squared));
        if (sim->soft) // the broad phase leaves it a margin of a tenth of its size
            limit = scalar_min(scalar_min(limit, soft_body_max_step(sim->soft)),
                               0.1 * scalar_min(size, contact_scale(engine, member->id)) /
                                   (extra_speed(sim) + 1e-300));
    }
    double floor = 0.5 * sizes / count * scalar_min(count / MIN_CROWD, 1);
    if (floor > TINY_RATIO * min_size) {
        floor *= 2;
        island->slop *= floor / min_size;
        island->has_tiny = true;
    }
    double steps =
        limits.steps_per_fall * sqrt(scalar_min(scalar_max(unrest, MIN_UNREST) / count, 1));
    double rate = scalar_max(steps, scalar_min(MIN_STEPS_PER_FALL, limits.steps_per_fall / 2)) *
                  sqrt(engine->world->gravity / scalar_max(min_size, floor));
    double max_step = INFINITY;
    FOR_EACH_EDGE(edge, island) {
        double own_rate =
            scalar_max(edge->speed / limits.travel, edge->spin * edge->size / limits.rotation);
        rate = scalar_max(rate, own_rate / scalar_max(edge->size, floor));
        max_step = scalar_min(max_step, edge->max_step);
        double excess = edge->error / (limits.error * scalar_max(edge->size, floor));
        if (excess > 1) // it goes as the step squared
            limit =
                scalar_min(limit, edge->max_step / MAX_STEP_GROWTH / scalar_min(sqrt(excess), 3));
    }
    limit = scalar_min(scalar_min(limit, 1 / rate), rate_time(engine->world->scene->time.fps, 1));
    island->nominal_step = island->joints.count ? limit_for_joints(engine, island, limit) : limit;
    if (island->joints.count)
        island->slop = scalar_min(island->slop, SLOP * min_size);
    return scalar_min(island->nominal_step, max_step);
}

// How much faster than predicted any part of it goes, m/s.
static double speed_error(const Engine *engine, const Island *island, size_t slot) {
    uint32_t id = island->members.items[slot].id;
    const SoftBody *soft = engine->sims[id].soft;
    const RigidBody *body = body_at(engine, id);
    Twist mean = island->problem.bodies.items[slot].motion;
    if (!soft)
        return vec3_distance(mean.velocity, body->motion.velocity) +
               body->sweep_radius * vec3_distance(mean.spin, body->motion.spin);
    double squared = 0;
    for (const SoftNode *node = soft->nodes; node < soft->nodes + soft->node_count; node++) {
        Vec3 change = vec3_sub(node->solved, node->velocity);
        squared = scalar_max(squared, vec3_dot(change, change));
    }
    return sqrt(squared);
}

double timestep_check(const Engine *engine, Island *island) {
    double step = island->step, limit = step;
    if (island->is_busy && !island->joints.count)
        return limit;
    for (size_t i = 0; i < island->members.count; i++) {
        uint32_t id = island->members.items[i].id;
        BodySim *sim = &engine->sims[id];
        sim->tension_squared = (float)joints_tension_squared(engine, id);
        if (sim->tension_squared * step * step > 4 * MAX_TENSION_PHASE * MAX_TENSION_PHASE)
            limit = scalar_min(limit, MAX_TENSION_PHASE / sqrt((double)sim->tension_squared));
        if (island->is_busy || !(island->joints.count || island->has_soft))
            continue;
        double error = speed_error(engine, island, i);
        double allowed = MAX_SURPRISE * contact_scale(engine, id) +
                         (sim->speed_margin + engine->world->gravity * step) * step;
        if (error * step > 2 * allowed)
            limit = scalar_min(limit, allowed / error);
        sim->speed_margin = scalar_max(sim->speed_margin, error);
    }
    return step > world_min_step(engine->world) ? limit : step;
}
