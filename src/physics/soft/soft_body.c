// Soft body set-up, rigid motion, damping and attachments.
#include "physics/soft/soft_body.h"

#include "core/math/random.h"
#include "physics/soft/surface.h"

// Even with no damping, the mesh's highest modes get this fraction of critical damping.
#define MESH_DAMPING 0.2

#define HOLDING_GAIN 0.1

enum { POWER_ITERATIONS = 40 };

// By power iteration: the accelerations of a tiny displacement become the next one.
static double highest_frequency(SoftBody *soft) {
    Random random = {1};
    for (size_t i = 0; i < soft->node_count; i++)
        soft->nodes[i].acceleration = random_in_box(&random, vec3_splat(-1), vec3_splat(1));
    double tiny = 1e-6 * soft->tet_mesh->spacing, size = 1;
    for (int iteration = 0; iteration < POWER_ITERATIONS; iteration++) {
        for (size_t i = 0; i < soft->node_count; i++)
            soft->positions[i] = vec3_add_scaled(soft->tet_mesh->nodes.items[i],
                                                 soft->nodes[i].acceleration, tiny / size);
        soft_body_compute_forces(soft);
        double squared = 0;
        for (const SoftNode *node = soft->nodes; node < soft->nodes + soft->node_count; node++)
            squared += node->mass * vec3_dot(node->acceleration, node->acceleration);
        size = sqrt(squared / soft->mass);
    }
    return sqrt(size / tiny);
}

// That of a rod as long as the body, or lower if it is slender enough to bend.
static double fundamental_frequency(const SoftBody *soft, Shape shape) {
    double length = 2 * vec3_max_component(shape.half);
    double sound = sqrt(soft->params->young * shape_volume(shape) / soft->mass);
    return 2.5 * sound / length * scalar_min(4 * vec3_min_component(shape.half) / length, 1);
}

SoftBody soft_body_create(const TetMesh *tet_mesh, const SoftBodyParams *params, Shape shape,
                          double mass, Isa isa) {
    double shear = params->young / (2 * (1 + params->poisson));
    SoftBody soft = {
        tet_mesh,    params,    tet_mesh->nodes.count, .orientation = QUAT_IDENTITY, .mass = mass,
        .mu = shear, .isa = isa};
    soft.positions = memory_new(soft.node_count, sizeof(Vec3));
    soft.nodes = memory_new(soft.node_count, sizeof(SoftNode));
    soft.elements = memory_new(tet_mesh->tets.count, sizeof(TetElement));
    for (size_t i = 0; i < tet_mesh->tets.count; i++) {
        Tet tet = tet_mesh->tets.items[i];
        soft.elements[i].gradients =
            mat3_transpose(mat3_invert(tet_edges(tet_mesh->nodes.items, tet)));
        soft.elements[i].volume = tet_mesh->volumes.items[i];
    }
    soft_body_batch_elements(&soft);
    soft.shape_inertia = mat3_from_eigen(shape_principal_axes(shape), shape_inertia(shape));
    soft_body_lump_masses(&soft);
    soft.shear_frequency = highest_frequency(&soft);
    soft.lambda = 2 * shear * params->poisson / (1 - 2 * params->poisson);
    soft.frequency = highest_frequency(&soft);
    soft.viscosity = shear * 2 * MESH_DAMPING / soft.shear_frequency;
    soft.damping_rate = 2 * params->damping * fundamental_frequency(&soft, shape);
    soft_surface_create(&soft, shape);
    return soft;
}

void soft_body_free(SoftBody *soft) {
    free(soft->positions);
    free(soft->nodes);
    free(soft->elements);
    free(soft->array_memory.items);
    free(soft->stretched);
    free(soft->surface_vertices);
    free(soft->surface_points);
    free(soft->surface_boxes);
    trimesh_free(&soft->surface);
    *soft = (SoftBody){0};
}

// A mesh too coarse to have the shape's inertia spins more slowly, so as to have no more energy.
static Vec3 starting_spin(const SoftBody *soft, Quat orientation, Vec3 spin) {
    Vec3 local = quat_unrotate(orientation, spin);
    double of_shape = soft->mass * vec3_dot(local, mat3_apply(&soft->shape_inertia, local)),
           of_nodes = 0;
    for (size_t i = 0; i < soft->node_count; i++) {
        Vec3 velocity = vec3_cross(local, soft->tet_mesh->nodes.items[i]);
        of_nodes += soft->nodes[i].mass * vec3_dot(velocity, velocity);
    }
    return of_nodes > of_shape ? vec3_scale(spin, sqrt(of_shape / of_nodes)) : spin;
}

void soft_body_reset(SoftBody *soft, Pose pose, Twist motion) {
    motion.spin = starting_spin(soft, pose.orientation, motion.spin);
    for (size_t i = 0; i < soft->node_count; i++) {
        soft->positions[i] = soft->tet_mesh->nodes.items[i];
        soft->nodes[i].velocity = vec3_splat(0);
    }
    soft_body_transform(soft, (Pose){.orientation = QUAT_IDENTITY}, pose, motion, soft->mass);
}

void soft_body_transform(SoftBody *soft, Pose from, Pose to, Twist change, double mass) {
    double ratio = mass / soft->mass;
    for (size_t i = 0; i < soft->node_count; i++) {
        SoftNode *node = &soft->nodes[i];
        Vec3 arm = quat_rotate(to.orientation, pose_body_from_world(from, soft->positions[i]));
        soft->positions[i] = vec3_add(to.position, arm);
        node->solved = node->velocity = vec3_add(node->velocity, twist_velocity_at(change, arm));
        node->mass *= ratio;
        node->inverse_mass = 1 / node->mass;
    }
    soft->orientation = to.orientation;
    soft->mass = mass;
    soft->frequency /= sqrt(ratio);
    soft->shear_frequency /= sqrt(ratio);
    soft->damping_rate /= sqrt(ratio);
    soft->viscosity *= sqrt(ratio);
    soft->surface_is_current = false;
    soft_body_compute_forces(soft);
}

// The rigid motion with the same linear and angular momentum as the nodes.
typedef struct {
    Vec3 centre;
    Twist motion;
    Mat3 inertia;
} RigidMotion;

// In one pass, by the parallel axis theorem. Moments are about the first node, so little cancels.
static RigidMotion rigid_motion(const SoftBody *soft) {
    Vec3 origin = soft->positions[0], moment = {0}, momentum = {0}, angular = {0}, squares = {0},
         products = {0};
    for (size_t i = 0; i < soft->node_count; i++) {
        const SoftNode *node = &soft->nodes[i];
        Vec3 arm = vec3_sub(soft->positions[i], origin), weighted = vec3_scale(arm, node->mass);
        moment = vec3_add(moment, weighted);
        momentum = vec3_add_scaled(momentum, node->velocity, node->mass);
        angular = vec3_add(angular, vec3_cross(weighted, node->velocity));
        squares = vec3_add(squares, vec3_mul(weighted, arm));
        products = vec3_add(products, vec3_mul(weighted, (Vec3){arm.y, arm.z, arm.x}));
    }
    Vec3 offset = vec3_scale(moment, 1 / soft->mass);
    Mat3 covariance = {{{squares.x, products.x, products.z},
                        {products.x, squares.y, products.y},
                        {products.z, products.y, squares.z}}};
    Mat3 inertia = mat3_inertia_from_covariance(
        mat3_add_scaled(covariance, mat3_outer(offset, offset), -soft->mass));
    Mat3 inverse = mat3_invert(inertia);
    Vec3 spin = mat3_apply(&inverse, vec3_sub(angular, vec3_cross(offset, momentum)));
    return (RigidMotion){
        vec3_add(origin, offset), {vec3_scale(momentum, 1 / soft->mass), spin}, inertia};
}

// Returns the change of angular velocity. Contacts will rotate it again before the step ends, so an
// integral term on what is left is added, and that holds it still on a slope.
static Vec3 resist_rolling(SoftBody *soft, const RigidMotion *rigid, double step,
                           double max_torque) {
    Vec3 torque = vec3_scale(mat3_apply(&rigid->inertia, rigid->motion.spin), -1 / step);
    soft->holding_torque =
        vec3_clamp_length(vec3_add_scaled(soft->holding_torque, torque, HOLDING_GAIN), max_torque);
    torque = vec3_clamp_length(vec3_add(torque, soft->holding_torque), max_torque);
    Mat3 inverse = mat3_invert(rigid->inertia);
    return vec3_scale(mat3_apply(&inverse, torque), step);
}

// What is damped is the mean velocity, which is zero at rest. The unconstrained one is not.
void soft_body_damp(SoftBody *soft, double step, double rolling_torque) {
    RigidMotion rigid = rigid_motion(soft);
    double lost = 1 - 1 / (1 + soft->damping_rate * step);
    Vec3 spin_change = resist_rolling(soft, &rigid, step, rolling_torque);
    for (size_t i = 0; i < soft->node_count; i++) {
        SoftNode *node = &soft->nodes[i];
        Vec3 arm = vec3_sub(soft->positions[i], rigid.centre);
        Vec3 vibration = vec3_sub(node->velocity, twist_velocity_at(rigid.motion, arm));
        node->unconstrained = vec3_add_scaled(
            vec3_add(node->unconstrained, vec3_cross(spin_change, arm)), vibration, -lost);
    }
}

void soft_body_fit_rigid(SoftBody *soft, RigidBody *body) {
    RigidMotion rigid = rigid_motion(soft);
    Mat3 match = {0};
    double squared = 0;
    for (size_t i = 0; i < soft->node_count; i++) {
        Vec3 arm = vec3_sub(soft->positions[i], rigid.centre);
        Vec3 vibration = vec3_sub(soft->nodes[i].velocity, twist_velocity_at(rigid.motion, arm));
        match = mat3_add_scaled(
            match, mat3_outer(vec3_scale(arm, soft->nodes[i].mass), soft->tet_mesh->nodes.items[i]),
            1);
        squared = scalar_max(squared, vec3_dot(vibration, vibration));
    }
    soft->vibration_speed = sqrt(squared);
    Pose *pose = &body->collider.pose;
    *pose = (Pose){rigid.centre, mat3_nearest_rotation(match, pose->orientation)};
    soft->orientation = pose->orientation;
    body->motion = rigid.motion;
    Mat3 axes = quat_to_mat3(pose->orientation);
    Vec3 half = {0};
    for (size_t i = 0; i < soft->node_count; i++)
        half = vec3_max(half, vec3_abs(mat3_apply_transposed(
                                  &axes, vec3_sub(soft->positions[i], rigid.centre))));
    body->collider.shape = (Shape){SHAPE_BOX, half};
    body->sweep_radius = vec3_length(half);
}

double soft_body_kinetic_energy(const SoftBody *soft) {
    double twice = 0;
    for (const SoftNode *node = soft->nodes; node < soft->nodes + soft->node_count; node++)
        twice += node->mass * vec3_dot(node->velocity, node->velocity);
    return twice / 2;
}

// Moving least squares: weights that fall off with distance, corrected so that their centroid is
// the point itself.
Attachment soft_body_attach(const SoftBody *soft, Vec3 point) {
    const Vec3 *rest = soft->tet_mesh->nodes.items;
    double nearest = INFINITY, furthest = 0, total = 0;
    for (size_t i = 0; i < soft->node_count; i++) {
        nearest = scalar_min(nearest, vec3_distance(rest[i], point));
        furthest = scalar_max(furthest, vec3_length(rest[i]));
    }
    double radius = 2 * nearest + scalar_max(0.8 * furthest, 2.5 * soft->tet_mesh->spacing);
    Attachment attachment = {0};
    Vec3 centre = {0};
    for (uint32_t i = 0; i < soft->node_count; i++) {
        double distance = vec3_distance(rest[i], point) / radius, fade = 1 - distance * distance;
        if (fade <= 0)
            continue;
        double weight = soft->nodes[i].mass * fade * fade;
        ARRAY_PUSH(attachment, (NodeWeight){i, weight});
        centre = vec3_add_scaled(centre, rest[i], weight);
        total += weight;
    }
    centre = vec3_scale(centre, 1 / total);
    Mat3 covariance = mat3_scale(MAT3_IDENTITY, 1e-12 * radius * radius);
    for (NodeWeight *term = attachment.items; term < attachment.items + attachment.count; term++) {
        Vec3 arm = vec3_sub(rest[term->node], centre);
        covariance = mat3_add_scaled(covariance, mat3_outer(arm, arm), term->weight /= total);
    }
    Mat3 inverse = mat3_invert(covariance);
    Vec3 gradient = mat3_apply(&inverse, vec3_sub(point, centre));
    for (NodeWeight *term = attachment.items; term < attachment.items + attachment.count; term++)
        term->weight *= 1 + vec3_dot(gradient, vec3_sub(rest[term->node], centre));
    return attachment;
}
