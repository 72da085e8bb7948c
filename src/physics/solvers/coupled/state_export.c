// Exports the state of joints and soft bodies to keyframes.
#include "physics/solvers/coupled/joints.h"

// A shape is recorded within a tick once a node has moved by this fraction of the body's size.
#define SNAPSHOT_THRESHOLD 0.04

static Float3 local_node_position(const Coupled *solver, const SoftBodyDesc *soft_desc,
                                  size_t node) {
    const CoupledBody *sim = &solver->sims[soft_desc->id];
    return float3_from(sim->spawned
                           ? pose_body_from_world(body_at(solver, soft_desc->id)->collider.pose,
                                                  sim->soft->positions[node])
                           : soft_desc->tet_mesh.nodes.items[node]);
}

#define FOR_EACH_SOFT_DESC(soft_desc, model)                                                       \
    for (const SoftBodyDesc *(soft_desc) = (model)->soft_bodies.items;                             \
         (soft_desc) < (model)->soft_bodies.items + (model)->soft_bodies.count; (soft_desc)++)

static void store_shapes(Coupled *solver) {
    solver->snapshots.nodes.count = 0;
    FOR_EACH_SOFT_DESC(soft_desc, solver->world->model)
    for (size_t i = 0; i < soft_desc->tet_mesh.nodes.count; i++)
        ARRAY_PUSH(solver->snapshots.nodes, local_node_position(solver, soft_desc, i));
    solver->snapshot_time = solver->time;
}

static bool has_deformed(const Coupled *solver, const SoftBodyDesc *soft_desc) {
    double threshold = SNAPSHOT_THRESHOLD * body_at(solver, soft_desc->id)->size;
    for (size_t i = 0; solver->sims[soft_desc->id].awake && i < soft_desc->tet_mesh.nodes.count;
         i++) {
        Float3 now = local_node_position(solver, soft_desc, i),
               before = solver->snapshots.nodes.items[soft_desc->first_node + i];
        if (vec3_length((Vec3){now.x - before.x, now.y - before.y, now.z - before.z}) > threshold)
            return true;
    }
    return false;
}

void state_export_snapshot(Coupled *solver) {
    World *world = solver->world;
    JointSoftState *snapshots = &solver->snapshots;
    double min_interval = 1 / (rate_value(world->scene->time.fps) * MAX_BOUNCES_PER_TICK);
    if (!snapshots->nodes.count)
        store_shapes(solver);
    if (solver->time < solver->snapshot_time + min_interval ||
        solver->time > world->tick_end - min_interval / 4)
        return;
    bool any = false;
    FOR_EACH_SOFT_DESC(soft_desc, world->model) {
        const RigidBody *body = body_at(solver, soft_desc->id);
        if (!has_deformed(solver, soft_desc))
            continue;
        event_log_add_bounce(
            &world->events,
            (Bounce){soft_desc->id, solver->time, body->collider.pose, body->motion, body->motion});
        any = true;
    }
    if (!any)
        return;
    store_shapes(solver);
    ARRAY_PUSH(snapshots->intermediate_times, solver->time);
    for (size_t i = 0; i < snapshots->nodes.count; i++)
        ARRAY_PUSH(snapshots->intermediate_nodes, snapshots->nodes.items[i]);
}

static void export_soft_body(const Coupled *solver, uint32_t id, Frame *frame) {
    const Body *body = &solver->world->model->bodies.items[id];
    BodyState *state = frame_find(frame, id);
    if (state && body->shape.kind == SHAPE_SPHERE)
        state->radius = shape_radius(body->shape);
    const CoupledBody *sim = &solver->sims[id];
    if (!sim->spawned)
        return;
    const RigidBody *rigid = body_at(solver, id);
    Vec3 spin = quat_unrotate(quat_mul(rigid->collider.pose.orientation, sim->principal_axes),
                              rigid->motion.spin);
    double as_rigid = sim->soft->mass *
                      (vec3_dot(rigid->motion.velocity, rigid->motion.velocity) +
                       vec3_dot(vec3_mul(spin, shape_inertia(body->shape)), spin)) /
                      2;
    frame->joint_soft.vibration_energy += soft_body_kinetic_energy(sim->soft) - as_rigid;
    frame->joint_soft.elastic_energy += soft_body_elastic_energy(sim->soft);
}

void state_export_frame(void *state, Frame *frame) {
    Coupled *solver = state;
    store_shapes(solver);
    joint_soft_copy(&frame->joint_soft, &solver->snapshots);
    solver->snapshots.intermediate_times.count = solver->snapshots.intermediate_nodes.count = 0;
    for (size_t i = 0; i < solver->joints.count; i++)
        ARRAY_PUSH(frame->joint_soft.joints, solver->joints.items[i].state);
    frame->joint_soft.elastic_energy = springs_energy(solver);
    FOR_EACH_SOFT_DESC(soft_desc, solver->world->model)
    export_soft_body(solver, soft_desc->id, frame);
}
