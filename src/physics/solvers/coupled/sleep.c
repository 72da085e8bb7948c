// Island sleeping. Bodies that touch or are joined sleep together, once all have been still for a
// while and something fixed supports them.
#include "core/base/union_find.h"
#include "physics/solvers/coupled/coupled.h"

// A body is still below this fraction of sqrt(gravity * size). Nothing would stop a ball that rolls
// freely, and a pendulum may swing very slowly, so for those a slower drift is real.
#define SLEEP_SPEED 1e-3
#define ROLLING_SLEEP_SPEED 1e-6
#define JOINED_SLEEP_SPEED 5e-5

// For this many times sqrt(size / gravity).
#define TIME_TO_SLEEP 2

enum { CANNOT_SLEEP = 1, GROUNDED = 2 };

static void wake_one(Coupled *solver, uint32_t id) {
    CoupledBody *sim = &solver->sims[id];
    if (sim->awake || !sim->spawned)
        return;
    sim->awake = true;
    sim->sleep_time = 0;
    ARRAY_PUSH(solver->awake, id);
}

void sleep_wake_body(Coupled *solver, uint32_t id) {
    size_t next = solver->awake.count;
    for (wake_one(solver, id); next < solver->awake.count; next++) {
        FOR_EACH_JOINT_OF(index, solver, solver->awake.items[next]) {
            const JointSim *joint = &solver->joints.items[*index];
            for (int side = 0; side < JOINT_ENDS && joint_is_intact(joint); side++)
                if (joint->def->ids[side] != WORLD_ID)
                    wake_one(solver, joint->def->ids[side]);
        }
    }
}

// Returns whether it has been still for long enough.
static bool update_sleep_time(const Coupled *solver, uint32_t id) {
    CoupledBody *sim = &solver->sims[id];
    const RigidBody *body = body_at(solver, id);
    double fraction = sim[0].first_joint < sim[1].first_joint ? JOINED_SLEEP_SPEED : SLEEP_SPEED;
    if (SHAPE_TRAITS[body->collider.shape.kind].is_round && body->material->rolling_resistance == 0)
        fraction = ROLLING_SLEEP_SPEED;
    double radius = scalar_max(body->sweep_radius, body->size), gravity = solver->world->gravity;
    // The mean velocity counts too, as a body under position correction has no other.
    double speed =
        scalar_max(vec3_length(body->motion.velocity) + radius * vec3_length(body->motion.spin),
                   sim->soft ? sim->soft->vibration_speed : 0.1 * vec3_length(sim->mean.velocity));
    sim->sleep_time =
        speed <= fraction * sqrt(gravity * body->size) ? sim->sleep_time + solver->step : 0;
    return sim->sleep_time >= TIME_TO_SLEEP * sqrt(body->size / gravity);
}

// `roots` and `marks` are by index in the awake list, which `slot` holds meanwhile.
static void union_bodies(Coupled *solver, uint32_t a, uint32_t b, uint8_t mark) {
    if (is_awake(solver, a) && is_awake(solver, b))
        union_find_merge(solver->roots.items, solver->sims[a].slot, solver->sims[b].slot);
    else
        mark |= GROUNDED;
    solver->marks.items[solver->sims[is_awake(solver, a) ? a : b].slot] |= mark;
}

static void build_islands(Coupled *solver) {
    for (size_t i = 0; i < solver->contact_pairs.count; i++) {
        const Pair *pair = pair_at(solver, solver->contact_pairs.items[i]);
        union_bodies(solver, pair->a, pair->b, 0);
    }
    for (size_t i = 0; i < solver->active_joints.count; i++) {
        const JointSim *joint = &solver->joints.items[solver->active_joints.items[i]];
        bool is_driven =
            joint->desc->role == SLING_ROLE_HAND || joint->desc->role == SLING_ROLE_TIE;
        if (joint_is_intact(joint))
            union_bodies(solver, joint->def->ids[END_BODY], joint->def->ids[END_BASE],
                         is_driven ? CANNOT_SLEEP : 0);
    }
}

static void put_to_sleep(Coupled *solver, uint32_t id) {
    CoupledBody *sim = &solver->sims[id];
    sim->awake = false;
    sim->speed_margin = 0;
    body_at(solver, id)->motion = sim->acceleration = (Twist){0};
    for (size_t i = 0; sim->soft && i < sim->soft->node_count; i++)
        sim->soft->nodes[i].velocity = vec3_splat(0);
}

void sleep_update(Coupled *solver) {
    if (!solver->world->physics->sleep || solver->world->gravity == 0)
        return;
    Indices *awake = &solver->awake;
    bool any_still = false;
    assemble_begin(solver);
    ARRAY_RESIZE(solver->marks, awake->count);
    uint8_t *marks = solver->marks.items;
    for (size_t i = 0; i < awake->count; i++) {
        marks[i] = update_sleep_time(solver, awake->items[i]) ? 0 : CANNOT_SLEEP;
        any_still |= !marks[i];
    }
    if (!any_still)
        return;
    union_find_reset(&solver->roots, awake->count);
    for (uint32_t i = 0; i < awake->count; i++)
        solver->sims[awake->items[i]].slot = i;
    build_islands(solver);
    for (uint32_t i = 0; i < awake->count; i++)
        marks[union_find_root(solver->roots.items, i)] |= marks[i];
    size_t kept = 0;
    for (uint32_t i = 0; i < awake->count; i++) {
        solver->sims[awake->items[i]].slot = 0;
        if (marks[union_find_root(solver->roots.items, i)] == GROUNDED)
            put_to_sleep(solver, awake->items[i]);
        else
            awake->items[kept++] = awake->items[i];
    }
    awake->count = kept;
}
