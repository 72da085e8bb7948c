// Sleep: an island that has been still for a while, and that something fixed holds, takes no steps
// until it is touched.
#include "physics/engine/joints.h"

// A body is still below this fraction of sqrt(gravity * size). A slower drift is real for a
// pendulum, and slower still for a body alone or a ball that nothing would stop.
#define SLEEP_SPEED 3e-4
#define JOINED_SLEEP_SPEED 5e-5
#define FREE_SLEEP_SPEED 1e-6

// For this many times sqrt(radius / gravity). Time counts for more the stiller it is, up to this
// much, which catches the same accelerations and lets what starts at rest sleep at once.
#define TIME_TO_SLEEP 3
#define MAX_STILLNESS 16

static double sleep_fraction(const Engine *engine, const Island *island, const Member *member) {
    const RigidBody *body = body_at(engine, member->id);
    const BodySim *sim = &engine->sims[member->id];
    if (sim->soft)
        return 3 * SLEEP_SPEED;
    if (sim[0].first_joint < sim[1].first_joint && !member->loaded_contacts)
        return JOINED_SLEEP_SPEED;
    bool rolls_on = SHAPE_TRAITS[body->collider.shape.kind].is_round &&
                    body->material->rolling_resistance == 0 && member->loaded_contacts <= 1;
    return island->members.count == 1 || rolls_on ? FREE_SLEEP_SPEED : SLEEP_SPEED;
}

bool sleep_update_member(const Engine *engine, const Island *island, const Member *member) {
    const RigidBody *body = body_at(engine, member->id);
    BodySim *sim = &engine->sims[member->id];
    double radius = scalar_max(body->sweep_radius, body->size), gravity = engine->world->gravity;
    // The mean velocity counts too, as a body under position correction has no other.
    double speed =
        scalar_max(vec3_length(body->motion.velocity) + radius * vec3_length(body->motion.spin),
                   sim->soft ? sim->soft->vibration_speed : vec3_length(member->mean.velocity));
    double fraction = speed / sqrt(gravity * body->size);
    double stillness = scalar_min(sleep_fraction(engine, island, member) / fraction, MAX_STILLNESS);
    sim->sleep_time = stillness > 1 && gravity > 0 ? sim->sleep_time + island->step * stillness : 0;
    return gravity * sim->sleep_time * sim->sleep_time > TIME_TO_SLEEP * TIME_TO_SLEEP * radius;
}

bool sleep_is_due(const Engine *engine, const Island *island) {
    if (!engine->world->physics->sleep || island->is_driven)
        return false;
    FOR_EACH_MEMBER(member, island) {
        if (!member->is_still)
            return false;
    }
    bool is_held = island->is_grounded;
    FOR_EACH_JOINT_IN(joint, engine, island) {
        if (!joint_is_intact(joint) || !joint->is_steady)
            return false;
        is_held |= !is_dynamic(engine, joint->def->ids[END_BODY]) ||
                   !is_dynamic(engine, joint->def->ids[END_BASE]);
    }
    return is_held;
}

void sleep_begin(const Engine *engine, uint32_t id) {
    BodySim *sim = &engine->sims[id];
    engine->paths[id].status = BODY_ASLEEP;
    engine->paths[id].is_busy = false;
    body_at(engine, id)->motion = sim->acceleration = (Twist){0};
    engine->bounds[id].speed = engine->bounds[id].spin = engine->bounds[id].reach = 0;
    sim->speed_margin = sim->busy_level = sim->last_step = sim->sleep_time = 0;
    for (size_t i = 0; sim->soft && i < sim->soft->node_count; i++)
        sim->soft->nodes[i].velocity = vec3_splat(0);
}
