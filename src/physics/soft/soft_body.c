// Making a soft body, and what it does as a whole.
#include "physics/soft/soft_body.h"

#include "core/math/random.h"
#include "physics/soft/surface.h"

// Even with no damping, the lattice's own fastest ripples get this share of critical damping.
#define RIPPLE_DAMPING 0.2

#define HOLDING_GAIN 0.1

enum { POWER_ROUNDS = 40 };

// A lattice that only covers the shape has its centre of mass a little off, so its masses are
// tilted until that is at the origin.
static void centre_masses(Flesh *flesh) {
    const Vec3 *rest = flesh->tet_mesh->nodes.items;
    for (int round = 0; round < 4; round++) {
        Vec3 moment = {0};
        Mat3 spread = {0};
        double total = 0;
        for (size_t i = 0; i < flesh->count; i++) {
            moment = vec3_add_scaled(moment, rest[i], flesh->nodes[i].mass);
            spread = mat3_add_scaled(spread, mat3_outer(rest[i], rest[i]), flesh->nodes[i].mass);
        }
        Mat3 inverse = mat3_invert(spread);
        Vec3 tilt = mat3_apply(&inverse, moment);
        for (size_t i = 0; i < flesh->count; i++)
            total += flesh->nodes[i].mass *= scalar_max(1 - vec3_dot(tilt, rest[i]), 0.5);
        for (size_t i = 0; i < flesh->count; i++) {
            flesh->nodes[i].mass *= flesh->mass / total;
            flesh->nodes[i].inverse_mass = 1 / flesh->nodes[i].mass;
        }
    }
}

// By the power method: the accelerations of a tiny displacement become the next one.
static double highest_frequency(Flesh *flesh) {
    Random random = {1};
    for (size_t i = 0; i < flesh->count; i++)
        flesh->nodes[i].acceleration = random_in_box(&random, vec3_all(-1), vec3_all(1));
    double tiny = 1e-6 * flesh->tet_mesh->spacing, size = 1;
    for (int round = 0; round < POWER_ROUNDS; round++) {
        for (size_t i = 0; i < flesh->count; i++)
            flesh->places[i] = vec3_add_scaled(flesh->tet_mesh->nodes.items[i],
                                               flesh->nodes[i].acceleration, tiny / size);
        flesh_find_forces(flesh);
        double square = 0;
        for (const Node *node = flesh->nodes; node < flesh->nodes + flesh->count; node++)
            square += node->mass * vec3_dot(node->acceleration, node->acceleration);
        size = sqrt(square / flesh->mass);
    }
    return sqrt(size / tiny);
}

// That of a rod as long as the body, or lower if it is slender enough to bend.
static double wobble_frequency(const Flesh *flesh, Shape shape) {
    double length = 2 * vec3_greatest(shape.half);
    double sound = sqrt(flesh->softness->young * shape_volume(shape) / flesh->mass);
    return 2.5 * sound / length * scalar_min(4 * vec3_least(shape.half) / length, 1);
}

Flesh flesh_create(const TetMesh *tet_mesh, const Softness *softness, Shape shape, double mass,
                   Isa isa) {
    double shear = softness->young / (2 * (1 + softness->poisson));
    Flesh flesh = {
        tet_mesh,       softness,  tet_mesh->nodes.count, .turn = QUAT_IDENTITY, .mass = mass,
        .shear = shear, .isa = isa};
    flesh.places = memory_new(flesh.count, sizeof(Vec3));
    flesh.nodes = memory_new(flesh.count, sizeof(Node));
    flesh.elements = memory_new(tet_mesh->tets.count, sizeof(Element));
    for (size_t i = 0; i < tet_mesh->tets.count; i++) {
        Tet tet = tet_mesh->tets.items[i];
        flesh.elements[i].gradients =
            mat3_transpose(mat3_invert(tet_edges(tet_mesh->nodes.items, tet)));
        flesh.elements[i].volume = tet_mesh->volumes.items[i];
        for (int k = 0; k < 4; k++)
            flesh.nodes[tet.at[k]].mass = flesh.nodes[tet.at[k]].volume +=
                tet_mesh->volumes.items[i] / 4;
    }
    flesh_bundle_elements(&flesh);
    centre_masses(&flesh);
    flesh.shear_frequency = highest_frequency(&flesh);
    flesh.bulk = 2 * shear * softness->poisson / (1 - 2 * softness->poisson);
    flesh.frequency = highest_frequency(&flesh);
    flesh.viscosity = shear * 2 * RIPPLE_DAMPING / flesh.shear_frequency;
    flesh.decay = 2 * softness->damping * wobble_frequency(&flesh, shape);
    hull_create(&flesh, shape);
    return flesh;
}

void flesh_free(Flesh *flesh) {
    free(flesh->places);
    free(flesh->nodes);
    free(flesh->elements);
    free(flesh->bundle_room.items);
    free(flesh->field_room.items);
    free(flesh->hull_sources);
    free(flesh->hull_normals.items);
    trimesh_free(&flesh->hull);
    *flesh = (Flesh){0};
}

void flesh_place(Flesh *flesh, Pose pose, Twist motion) {
    for (size_t i = 0; i < flesh->count; i++) {
        flesh->places[i] = flesh->tet_mesh->nodes.items[i];
        flesh->nodes[i].velocity = vec3_all(0);
    }
    flesh_displace(flesh, (Pose){.orientation = QUAT_IDENTITY}, pose, motion, flesh->mass);
}

void flesh_displace(Flesh *flesh, Pose from, Pose to, Twist change, double mass) {
    double ratio = mass / flesh->mass;
    for (size_t i = 0; i < flesh->count; i++) {
        Node *node = &flesh->nodes[i];
        Vec3 arm = quat_rotate(to.orientation, pose_body_from_world(from, flesh->places[i]));
        flesh->places[i] = vec3_add(to.position, arm);
        node->solved = node->velocity = vec3_add(node->velocity, motion_at(change, arm));
        node->mass *= ratio;
        node->inverse_mass = 1 / node->mass;
    }
    flesh->turn = to.orientation;
    flesh->mass = mass;
    flesh->frequency /= sqrt(ratio);
    flesh->shear_frequency /= sqrt(ratio);
    flesh->decay /= sqrt(ratio);
    flesh->viscosity *= sqrt(ratio);
    flesh->hull_is_fitted = false;
    flesh_find_forces(flesh);
}

// The rigid motion with the same momentum and angular momentum as one of the nodes' velocities.
typedef struct {
    Vec3 centre;
    Twist motion;
    Mat3 inertia;
} Bulk;

static Bulk bulk_of(const Flesh *flesh) {
    Bulk bulk = {0};
    for (size_t i = 0; i < flesh->count; i++) {
        const Node *node = &flesh->nodes[i];
        double share = node->mass / flesh->mass;
        bulk.centre = vec3_add_scaled(bulk.centre, flesh->places[i], share);
        bulk.motion.velocity = vec3_add_scaled(bulk.motion.velocity, node->velocity, share);
    }
    Vec3 momentum = {0};
    for (size_t i = 0; i < flesh->count; i++) {
        const Node *node = &flesh->nodes[i];
        Vec3 arm = vec3_sub(flesh->places[i], bulk.centre);
        momentum = vec3_add_scaled(momentum, vec3_cross(arm, node->velocity), node->mass);
        bulk.inertia = mat3_add_scaled(bulk.inertia, mat3_outer(arm, arm), node->mass);
    }
    bulk.inertia = inertia_from_spread(bulk.inertia);
    Mat3 inverse = mat3_invert(bulk.inertia);
    bulk.motion.spin = mat3_apply(&inverse, momentum);
    return bulk;
}

// The change of spin. Contacts will turn it again before the step ends, so a torque that learns
// from the spin which is left is added, and that holds it still on a slope.
static Vec3 brake(Flesh *flesh, const Bulk *bulk, double step, double most_torque) {
    Vec3 torque = vec3_scale(mat3_apply(&bulk->inertia, bulk->motion.spin), -1 / step);
    flesh->holding = vec3_limit(vec3_add_scaled(flesh->holding, torque, HOLDING_GAIN), most_torque);
    torque = vec3_limit(vec3_add(torque, flesh->holding), most_torque);
    Mat3 inverse = mat3_invert(bulk->inertia);
    return vec3_scale(mat3_apply(&inverse, torque), step);
}

// What is damped is the mean velocity, which is zero at rest. The free one is not.
void flesh_damp(Flesh *flesh, double step, double braking) {
    Bulk bulk = bulk_of(flesh);
    double lost = 1 - 1 / (1 + flesh->decay * step);
    Vec3 braked = brake(flesh, &bulk, step, braking);
    for (size_t i = 0; i < flesh->count; i++) {
        Node *node = &flesh->nodes[i];
        Vec3 arm = vec3_sub(flesh->places[i], bulk.centre);
        Vec3 wobble = vec3_sub(node->velocity, motion_at(bulk.motion, arm));
        node->free = vec3_add_scaled(vec3_add(node->free, vec3_cross(braked, arm)), wobble, -lost);
    }
}

void flesh_summarise(Flesh *flesh, RigidBody *body) {
    Bulk bulk = bulk_of(flesh);
    Mat3 match = {0};
    double square = 0;
    for (size_t i = 0; i < flesh->count; i++) {
        Vec3 arm = vec3_sub(flesh->places[i], bulk.centre);
        Vec3 wobble = vec3_sub(flesh->nodes[i].velocity, motion_at(bulk.motion, arm));
        match = mat3_add_scaled(match, mat3_outer(arm, flesh->tet_mesh->nodes.items[i]),
                                flesh->nodes[i].mass);
        square = scalar_max(square, vec3_dot(wobble, wobble));
    }
    flesh->wobble = sqrt(square);
    Pose *pose = &body->collider.pose;
    *pose = (Pose){bulk.centre, mat3_nearest_rotation(match, pose->orientation)};
    flesh->turn = pose->orientation;
    body->motion = bulk.motion;
    Mat3 axes = quat_to_mat3(pose->orientation);
    Vec3 half = {0};
    for (size_t i = 0; i < flesh->count; i++)
        half = vec3_max(
            half, vec3_abs(mat3_apply_transposed(&axes, vec3_sub(flesh->places[i], bulk.centre))));
    body->collider.shape = (Shape){SHAPE_BOX, half};
    body->lever = vec3_length(half);
}

double flesh_kinetic_energy(const Flesh *flesh) {
    double twice = 0;
    for (const Node *node = flesh->nodes; node < flesh->nodes + flesh->count; node++)
        twice += node->mass * vec3_dot(node->velocity, node->velocity);
    return twice / 2;
}

// Weights that fade with distance, tilted so that their centre is the point itself.
Hold flesh_spread_hold(const Flesh *flesh, Vec3 point) {
    const Vec3 *rest = flesh->tet_mesh->nodes.items;
    double nearest = INFINITY, furthest = 0, total = 0;
    for (size_t i = 0; i < flesh->count; i++) {
        nearest = scalar_min(nearest, vec3_distance(rest[i], point));
        furthest = scalar_max(furthest, vec3_length(rest[i]));
    }
    double reach = 2 * nearest + scalar_max(0.8 * furthest, 2.5 * flesh->tet_mesh->spacing);
    Hold hold = {0};
    Vec3 centre = {0};
    for (uint32_t i = 0; i < flesh->count; i++) {
        double far = vec3_distance(rest[i], point) / reach, fade = 1 - far * far;
        if (fade <= 0)
            continue;
        double weight = flesh->nodes[i].mass * fade * fade;
        ARRAY_PUSH(hold, (Share){i, weight});
        centre = vec3_add_scaled(centre, rest[i], weight);
        total += weight;
    }
    centre = vec3_scale(centre, 1 / total);
    Mat3 spread = mat3_scale(MAT3_IDENTITY, 1e-12 * reach * reach);
    for (Share *share = hold.items; share < hold.items + hold.count; share++) {
        Vec3 arm = vec3_sub(rest[share->node], centre);
        spread = mat3_add_scaled(spread, mat3_outer(arm, arm), share->weight /= total);
    }
    Mat3 inverse = mat3_invert(spread);
    Vec3 tilt = mat3_apply(&inverse, vec3_sub(point, centre));
    for (Share *share = hold.items; share < hold.items + hold.count; share++)
        share->weight *= 1 + vec3_dot(tilt, vec3_sub(rest[share->node], centre));
    return hold;
}
