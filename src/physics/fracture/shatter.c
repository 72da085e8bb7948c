#include "physics/fracture/shatter.h"

#include "core/math/mat3.h"
#include "core/model/piece.h"

// The share of its `pieces` that a body breaks into at its very strength.
#define MIN_SHARE 0.15

// Pieces are thrown hardest within this fraction of the body's radius of the blow.
#define SPRAY_RADIUS 0.3

static int count_pieces(int most, double severity) {
    double root = sqrt(severity), share = 1 - (1 - MIN_SHARE) / (root * sqrt(root));
    return 2 + (int)floor((most - 2) * share + 0.5);
}

// Returns how many were added.
static size_t add_pieces(Model *model, Piece piece, const Fragments *fragments, double mass) {
    size_t first = model->bodies.count;
    ARRAY(Vec3) points = {0};
    double volume = 0;
    for (size_t i = 0; i < fragments->count; i++) {
        const ShapeData *fragment = fragments->items[i];
        piece.point_count = fragment->hull->vertex_count;
        ARRAY_RESIZE(points, piece.point_count);
        for (size_t k = 0; k < points.count; k++)
            points.items[k] = vec3_add(fragment->hull->vertices[k], fragment->centre);
        piece.points = points.items;
        if (model_add_piece(model, piece, 0))
            volume += shape_volume(model->bodies.items[model->bodies.count - 1].shape);
    }
    for (size_t id = first; id < model->bodies.count; id++)
        model->bodies.items[id].mass = mass * shape_volume(model->bodies.items[id].shape) / volume;
    free(points.items);
    return model->bodies.count - first;
}

// The pieces, still in place. Vectors are in the whole body's axes.
typedef struct {
    const Body *pieces;
    size_t count;
    double mass;
    Vec3 centre;
    Mat3 inertia;
} Assembly;

static Mat3 inertia_of(Shape shape, double mass) {
    return mat3_from_eigen(shape_principal_axes(shape), vec3_scale(shape_inertia(shape), mass));
}

static Vec3 arm_of(const Assembly *assembly, size_t index) {
    return vec3_sub(shape_centre(assembly->pieces[index].shape), assembly->centre);
}

static Assembly assemble(const Body *pieces, size_t count, double mass) {
    Assembly assembly = {pieces, count, mass};
    for (size_t i = 0; i < count; i++)
        assembly.centre =
            vec3_add_scaled(assembly.centre, shape_centre(pieces[i].shape), pieces[i].mass / mass);
    for (size_t i = 0; i < count; i++) {
        Vec3 arm = arm_of(&assembly, i);
        Mat3 own = mat3_add_scaled(inertia_of(pieces[i].shape, 1),
                                   mat3_inertia_from_covariance(mat3_outer(arm, arm)), 1);
        assembly.inertia = mat3_add_scaled(assembly.inertia, own, pieces[i].mass);
    }
    return assembly;
}

static Vec3 spin_for(const Assembly *assembly, Vec3 angular_momentum) {
    Mat3 inverse = mat3_invert(mat3_scale(assembly->inertia, 1 / assembly->mass));
    return mat3_apply(&inverse, vec3_scale(angular_momentum, 1 / assembly->mass));
}

// An even expansion opens every crack. Near the blow, pieces are also thrown aside and spun, and a
// thin body's are thrown on through.
static Twist spray(Shape whole, CrackOrigin origin, Shape piece, Random *random) {
    double radius = shape_bounding_radius(whole);
    Vec3 away =
        vec3_scale(vec3_sub(shape_centre(piece), origin.point), 1 / (SPRAY_RADIUS * radius));
    double nearness = random_uniform(random, 1.5, 4.5) / (1 + vec3_dot(away, away));
    double thinness =
        scalar_max(1 - 3 * shape_support(whole, QUAT_IDENTITY, origin.direction) / radius, 0);
    Vec3 aside = vec3_clamp_length(vec3_reject(away, origin.direction), 1);
    Vec3 thrown =
        vec3_add_scaled(vec3_scale(aside, 1 - 0.6 * thinness), origin.direction, 2 * thinness);
    return (Twist){vec3_add_scaled(vec3_scale(shape_centre(piece), 1 / radius), thrown, nearness),
                   vec3_scale(random_direction(random), nearness / shape_bounding_radius(piece))};
}

// Takes their momentum and angular momentum out of the motions `after`. Their energy, which it
// returns, then simply adds to that of any rigid motion.
static double remove_rigid_motion(const Assembly *assembly, PieceStart *starts) {
    Vec3 velocity = {0}, angular_momentum = {0};
    for (size_t i = 0; i < assembly->count; i++) {
        const Body *piece = &assembly->pieces[i];
        Twist motion = starts[i].after;
        Mat3 inertia = inertia_of(piece->shape, 1);
        velocity = vec3_add_scaled(velocity, motion.velocity, piece->mass / assembly->mass);
        angular_momentum =
            vec3_add_scaled(angular_momentum,
                            vec3_add(mat3_apply(&inertia, motion.spin),
                                     vec3_cross(arm_of(assembly, i), motion.velocity)),
                            piece->mass);
    }
    Twist rigid = {velocity, spin_for(assembly, angular_momentum)};
    double energy = 0;
    for (size_t i = 0; i < assembly->count; i++) {
        Twist motion = starts[i].after = twist_add_scaled(
            starts[i].after, (Twist){twist_velocity_at(rigid, arm_of(assembly, i)), rigid.spin},
            -1);
        Mat3 inertia = inertia_of(assembly->pieces[i].shape, 1);
        energy += assembly->pieces[i].mass / 2 *
                  twist_dot(motion, (Twist){motion.velocity, mat3_apply(&inertia, motion.spin)});
    }
    return energy;
}

static Twist rotate_twist(Quat rotation, Twist motion) {
    return (Twist){quat_rotate(rotation, motion.velocity), quat_rotate(rotation, motion.spin)};
}

static void launch(const Assembly *assembly, const RigidBody *body, Breakage breakage,
                   Random *random, PieceStart *starts) {
    Shape shape = body->collider.shape;
    Pose pose = body->collider.pose;
    Twist rigid = rotate_twist(quat_inverse(pose.orientation), body->motion);
    // The pieces of a round body have a little less inertia than it had.
    Mat3 inertia = inertia_of(shape, assembly->mass);
    Vec3 angular_momentum = mat3_apply(&inertia, rigid.spin), spin = rigid.spin;
    rigid.spin = spin_for(assembly, angular_momentum);
    double energy =
        scalar_max(breakage.energy - vec3_dot(vec3_sub(rigid.spin, spin), angular_momentum) / 2, 0);
    Vec3 push = vec3_clamp_length(
        vec3_scale(quat_unrotate(pose.orientation, breakage.impulse), 1 / assembly->mass),
        sqrt(energy / assembly->mass));
    energy -= assembly->mass * vec3_dot(push, push) / 2;
    for (size_t i = 0; i < assembly->count; i++)
        starts[i].after = spray(shape, breakage.origin, assembly->pieces[i].shape, random);
    double scale = sqrt(energy / (remove_rigid_motion(assembly, starts) + 1e-300));
    for (size_t i = 0; i < assembly->count; i++) {
        Twist before = {twist_velocity_at(rigid, arm_of(assembly, i)), rigid.spin};
        Twist after = twist_add_scaled(before, starts[i].after, scale);
        after.velocity = vec3_add(after.velocity, push);
        starts[i] = (PieceStart){
            {pose_world_from_body(pose, shape_centre(assembly->pieces[i].shape)), pose.orientation},
            rotate_twist(pose.orientation, before),
            rotate_twist(pose.orientation, after)};
    }
}

void shatter(const Scene *scene, Model *model, const RigidBody *body, Breakage breakage,
             double time, PieceStarts *starts) {
    Body whole = model->bodies.items[breakage.id];
    const Fracture *fracture = scene->body_descs.items[whole.desc_index].fracture;
    Random random = {random_mix((uint64_t)fracture->seed << 32 | breakage.id)};
    Fragments fragments = {0};
    cracks_cut(body->collider.shape, body->material->cleavage, breakage.origin,
               count_pieces(fracture->pieces, breakage.severity), &random, &fragments);
    double mass = rigid_body_is_fixed(body) ? whole.mass : 1 / body->inverse_mass;
    Piece piece = {.parent = breakage.id, .time = time, .whole_half = body->collider.shape.half};
    size_t count = fragments.count > 1 ? add_pieces(model, piece, &fragments, mass) : 0;
    ARRAY_RESIZE(*starts, count);
    if (count) {
        Assembly assembly =
            assemble(model->bodies.items + model->bodies.count - count, count, mass);
        launch(&assembly, body, breakage, &random, starts->items);
    }
    while (fragments.count)
        shape_data_destroy(fragments.items[--fragments.count]);
    free(fragments.items);
}
