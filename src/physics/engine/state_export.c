// Exports the state of joints, soft bodies and contacts to keyframes.
#include "physics/dynamics/contact_forces.h"
#include "physics/engine/joints.h"

// A shape is recorded within a tick once a node has moved by this fraction of the body's size.
#define SNAPSHOT_THRESHOLD 0.04

static Float3 local_node_position(const Engine *engine, const SoftBodyDesc *soft_desc,
                                  size_t node) {
    const BodySim *sim = &engine->sims[soft_desc->id];
    return float3_from(is_dynamic(engine, soft_desc->id)
                           ? pose_body_from_world(body_at(engine, soft_desc->id)->collider.pose,
                                                  sim->soft->positions[node])
                           : soft_desc->tet_mesh.nodes.items[node]);
}

#define FOR_EACH_SOFT_DESC(soft_desc, model)                                                       \
    for (const SoftBodyDesc *(soft_desc) = (model)->soft_bodies.items;                             \
         (soft_desc) < (model)->soft_bodies.items + (model)->soft_bodies.count; (soft_desc)++)

static void store_shapes(Engine *engine, double time) {
    engine->snapshots.nodes.count = 0;
    FOR_EACH_SOFT_DESC(soft_desc, engine->world->model)
    for (size_t i = 0; i < soft_desc->tet_mesh.nodes.count; i++)
        ARRAY_PUSH(engine->snapshots.nodes, local_node_position(engine, soft_desc, i));
    engine->snapshot_time = time;
}

static bool has_deformed(const Engine *engine, const SoftBodyDesc *soft_desc) {
    double threshold = SNAPSHOT_THRESHOLD * body_at(engine, soft_desc->id)->size;
    for (size_t i = 0;
         engine->paths[soft_desc->id].status > BODY_ASLEEP && i < soft_desc->tet_mesh.nodes.count;
         i++) {
        Float3 now = local_node_position(engine, soft_desc, i),
               before = engine->snapshots.nodes.items[soft_desc->first_node + i];
        if (vec3_length((Vec3){now.x - before.x, now.y - before.y, now.z - before.z}) > threshold)
            return true;
    }
    return false;
}

void state_export_snapshot(Engine *engine) {
    World *world = engine->world;
    JointSoftState *snapshots = &engine->snapshots;
    double min_interval = 1 / (rate_value(world->scene->time.fps) * MAX_BOUNCES_PER_TICK);
    double time = engine->span_start + engine->now;
    if (!snapshots->nodes.count)
        store_shapes(engine, time);
    if (time < engine->snapshot_time + min_interval || time > world->tick_end - min_interval / 4)
        return;
    bool any = false;
    FOR_EACH_SOFT_DESC(soft_desc, world->model) {
        const RigidBody *body = body_at(engine, soft_desc->id);
        if (!has_deformed(engine, soft_desc))
            continue;
        event_log_add_bounce(&world->events, (Bounce){soft_desc->id, time, body->collider.pose,
                                                      body->motion, body->motion});
        any = true;
    }
    if (!any)
        return;
    store_shapes(engine, time);
    ARRAY_PUSH(snapshots->intermediate_times, time);
    for (size_t i = 0; i < snapshots->nodes.count; i++)
        ARRAY_PUSH(snapshots->intermediate_nodes, snapshots->nodes.items[i]);
}

static void export_soft_body(const Engine *engine, uint32_t id, Frame *frame) {
    const Body *body = &engine->world->model->bodies.items[id];
    BodyState *state = frame_find(frame, id);
    if (state && body->shape.kind == SHAPE_SPHERE)
        state->radius = shape_radius(body->shape);
    const BodySim *sim = &engine->sims[id];
    if (!is_dynamic(engine, id))
        return;
    const RigidBody *rigid = body_at(engine, id);
    Vec3 spin =
        quat_unrotate(quat_mul(rigid->collider.pose.orientation, shape_principal_axes(body->shape)),
                      rigid->motion.spin);
    double as_rigid = sim->soft->mass *
                      (vec3_dot(rigid->motion.velocity, rigid->motion.velocity) +
                       vec3_dot(vec3_mul(spin, shape_inertia(body->shape)), spin)) /
                      2;
    frame->joint_soft.vibration_energy += soft_body_kinetic_energy(sim->soft) - as_rigid;
    frame->joint_soft.elastic_energy += soft_body_elastic_energy(sim->soft);
}

// A constraint has no arm on a soft body, so that one follows from the other body's.
static Vec3 arm_from(const Engine *engine, uint32_t id, Vec3 own, uint32_t other, Vec3 theirs) {
    if (!engine->paths[id].is_soft || engine->paths[other].is_soft)
        return own;
    return vec3_add(theirs, vec3_sub(body_at(engine, other)->collider.pose.position,
                                     body_at(engine, id)->collider.pose.position));
}

// A ball in a bowl is held in several places, so each patch on a wall has a link of its own.
static void export_contact(const Engine *engine, const Pair *pair, Frame *frame) {
    const World *world = engine->world;
    Contact *contact = pair->contact;
    bool is_one_link =
        contact->patch_count == 1 || contact->soft || contact_force_joins_centres(world, pair);
    ContactSum sum = {0};
    FOR_EACH_PATCH(patch, contact) {
        const Constraint *constraint = &patch->constraint;
        contact_sum_add(&sum, constraint_normal_force(constraint, SOLVE_END),
                        arm_from(engine, pair->a, constraint->arm_a, pair->b, constraint->arm_b),
                        arm_from(engine, pair->b, constraint->arm_b, pair->a, constraint->arm_a));
        if (is_one_link && patch + 1 < contact->patches + contact->patch_count)
            continue;
        ContactForce link;
        if (contact_sum_to_force(world, pair, &sum, &link))
            ARRAY_PUSH(frame->contact_forces, link);
        sum = (ContactSum){0};
    }
}

// A sleeping body's contacts keep the forces of its last step.
static void export_contacts(const Engine *engine, Frame *frame) {
    enum { PREFETCH_DISTANCE = 16 };
    size_t count = engine->world->broad_phase.pairs.count;
    frame->contact_forces.count = 0;
    for (size_t i = 0; i < count; i++) {
        const Pair *pair = pair_at(engine, i);
        if (i + PREFETCH_DISTANCE < count)
            contact_prefetch(pair[PREFETCH_DISTANCE].contact);
        if (pair->contact && pair->contact->is_loaded)
            export_contact(engine, pair, frame);
    }
}

void state_export_frame(void *state, Frame *frame) {
    Engine *engine = state;
    export_contacts(engine, frame);
    store_shapes(engine, engine->world->tick_end);
    joint_soft_copy(&frame->joint_soft, &engine->snapshots);
    engine->snapshots.intermediate_times.count = engine->snapshots.intermediate_nodes.count = 0;
    for (size_t i = 0; i < engine->joints.count; i++)
        ARRAY_PUSH(frame->joint_soft.joints, engine->joints.items[i].state);
    frame->joint_soft.work = engine->work;
    frame->joint_soft.elastic_energy = springs_energy(engine);
    FOR_EACH_SOFT_DESC(soft_desc, engine->world->model)
    export_soft_body(engine, soft_desc->id, frame);
}
