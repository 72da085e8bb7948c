// What keyframes record of joints and soft bodies.
#include "physics/solvers/coupled/joints.h"

// A shape is noted within a tick once a node has moved by this share of the body's size.
#define VISIBLE_DENT 0.04

static Float3 own_place(const Coupled *solver, const SoftBodyDesc *soft_desc, size_t node) {
    const Actor *actor = &solver->actors[soft_desc->id];
    return float3_from(
        actor->known ? pose_body_from_world(coupled_body(solver, soft_desc->id)->collider.pose,
                                            actor->flesh->places[node])
                     : soft_desc->tet_mesh.nodes.items[node]);
}

#define FOR_EACH_SOFT_DESC(soft_desc, model)                                                       \
    for (const SoftBodyDesc *(soft_desc) = (model)->soft_bodies.items;                             \
         (soft_desc) < (model)->soft_bodies.items + (model)->soft_bodies.count; (soft_desc)++)

static void note_shapes(Coupled *solver) {
    solver->snapshots.nodes.count = 0;
    FOR_EACH_SOFT_DESC(soft_desc, solver->world->model)
    for (size_t i = 0; i < soft_desc->tet_mesh.nodes.count; i++)
        ARRAY_PUSH(solver->snapshots.nodes, own_place(solver, soft_desc, i));
    solver->snapshot_time = solver->time;
}

static bool is_dented(const Coupled *solver, const SoftBodyDesc *soft_desc) {
    double most = VISIBLE_DENT * coupled_body(solver, soft_desc->id)->size;
    for (size_t i = 0; solver->actors[soft_desc->id].awake && i < soft_desc->tet_mesh.nodes.count;
         i++) {
        Float3 now = own_place(solver, soft_desc, i),
               then = solver->snapshots.nodes.items[soft_desc->first_node + i];
        if (vec3_length((Vec3){now.x - then.x, now.y - then.y, now.z - then.z}) > most)
            return true;
    }
    return false;
}

void joint_soft_take_snapshot(Coupled *solver) {
    World *world = solver->world;
    JointSoftState *snapshots = &solver->snapshots;
    double least = 1 / (rate_value(world->scene->time.fps) * MAX_BOUNCES_IN_A_TICK);
    if (!snapshots->nodes.count)
        note_shapes(solver);
    if (solver->time < solver->snapshot_time + least || solver->time > world->tick_end - least / 4)
        return;
    bool any = false;
    FOR_EACH_SOFT_DESC(soft_desc, world->model) {
        const RigidBody *body = coupled_body(solver, soft_desc->id);
        if (!is_dented(solver, soft_desc))
            continue;
        record_bounce(&world->record, (Bounce){soft_desc->id, solver->time, body->collider.pose,
                                               body->motion, body->motion});
        any = true;
    }
    if (!any)
        return;
    note_shapes(solver);
    ARRAY_PUSH(snapshots->earlier_times, solver->time);
    for (size_t i = 0; i < snapshots->nodes.count; i++)
        ARRAY_PUSH(snapshots->earlier_nodes, snapshots->nodes.items[i]);
}

static void report_soft_body(const Coupled *solver, uint32_t id, Frame *frame) {
    const Body *body = &solver->world->model->bodies.items[id];
    BodyState *state = frame_find(frame, id);
    if (state && body->shape.kind == SHAPE_SPHERE)
        state->radius = shape_radius(body->shape);
    const Actor *actor = &solver->actors[id];
    if (!actor->known)
        return;
    const RigidBody *rigid = coupled_body(solver, id);
    Vec3 spin = quat_unrotate(quat_mul(rigid->collider.pose.orientation, actor->principal),
                              rigid->motion.spin);
    double as_rigid = actor->flesh->mass *
                      (vec3_dot(rigid->motion.velocity, rigid->motion.velocity) +
                       vec3_dot(vec3_mul(spin, shape_inertia(body->shape)), spin)) /
                      2;
    frame->joint_soft.wobble_energy += flesh_kinetic_energy(actor->flesh) - as_rigid;
    frame->joint_soft.elastic_energy += flesh_elastic_energy(actor->flesh);
}

void joint_soft_report(void *state, Frame *frame) {
    Coupled *solver = state;
    note_shapes(solver);
    joint_soft_copy(&frame->joint_soft, &solver->snapshots);
    solver->snapshots.earlier_times.count = solver->snapshots.earlier_nodes.count = 0;
    for (size_t i = 0; i < solver->bonds.count; i++)
        ARRAY_PUSH(frame->joint_soft.joints, solver->bonds.items[i].state);
    frame->joint_soft.elastic_energy = springs_energy(solver);
    FOR_EACH_SOFT_DESC(soft_desc, solver->world->model)
    report_soft_body(solver, soft_desc->id, frame);
}
