// Curved contacts in a calm island: their geometry at the middle of the step, and how fast it
// turns.
#include "physics/engine/contact.h"

// A point is followed to the middle of the step if it stays within this many sizes.
#define MAX_POINT_TRAVEL 0.3

// Where the body is halfway through the step, at its last acceleration.
static void predict_middle(StepTimes step, uint32_t id, SweptBody *swept) {
    const Engine *engine = step.engine;
    double half = step.duration / 2;
    path_evaluate(engine, id, is_dynamic(engine, id) ? step.start : step.start + half, swept);
    if (!is_dynamic(engine, id))
        return;
    Twist acceleration = engine->sims[id].acceleration;
    Twist mean = twist_add_scaled(swept->motion, acceleration, half / 2);
    Pose *pose = &swept->collider.pose;
    pose->position = vec3_add_scaled(pose->position, mean.velocity, half);
    if (swept->body->sweep_radius > 0)
        rigid_body_integrate_rotation(swept->body, half, &pose->orientation, &mean.spin);
    swept->motion = twist_add_scaled(mean, acceleration, half / 2);
}

// The point of the manifolds that is nearest to this one and faces its way; or NULL.
static const ManifoldPoint *follow_point(const ManifoldSet *found, uint32_t feature, Vec3 position,
                                         double reach, Vec3 *normal) {
    const ManifoldPoint *nearest = NULL;
    Vec3 old_normal = *normal;
    for (size_t i = 0; i < found->manifolds.count; i++) {
        const Manifold *manifold = &found->manifolds.items[i];
        for (int k = 0; k < manifold->count && manifold_feature(manifold) == feature &&
                        vec3_dot(manifold->normal, old_normal) > 0.98;
             k++) {
            double distance = vec3_distance(manifold->points[k].position, position);
            if (distance < reach) {
                reach = distance;
                nearest = &manifold->points[k];
                *normal = manifold->normal;
            }
        }
    }
    return nearest;
}

// The same velocities give the points other speeds under the new geometry. That rate of change is
// their bias. Returns the greatest among the loaded ones.
static double advance_patch(Patch *patch, const PairMotion *middle, const ManifoldSet *found,
                            double half) {
    Constraint *constraint = &patch->constraint, before = *constraint;
    Twist a = middle->a.motion, b = middle->b.motion;
    bool b_is_smaller = middle->b.body->size < middle->a.body->size;
    const SweptBody *smaller = b_is_smaller ? &middle->b : &middle->a;
    Vec3 anchor =
        vec3_add(smaller->collider.pose.position, b_is_smaller ? before.arm_b : before.arm_a);
    Vec3 positions[MANIFOLD_MAX_POINTS], normal = before.normal;
    for (int k = 0; k < before.count; k++) {
        const ConstraintPoint *point = &before.points[k];
        Vec3 own_normal = before.normal;
        const ManifoldPoint *match =
            follow_point(found, patch->feature, vec3_add(anchor, point->offset),
                         MAX_POINT_TRAVEL * smaller->body->size, &own_normal);
        bool matters = point->gap <= RELEASE_SLOPS * middle->slop && !point->is_watched;
        if (matters && !match)
            return 0;
        positions[k] = matters ? match->position : vec3_add(anchor, point->offset);
        normal = matters ? own_normal : normal;
    }
    constraint->normal = normal;
    constraint->arm_a = swept_arm(&middle->a, anchor);
    constraint->arm_b = swept_arm(&middle->b, anchor);
    double max_bias = 0;
    for (int k = 0; k < before.count; k++) {
        ConstraintPoint *point = &constraint->points[k];
        double old_speed =
            vec3_dot(constraint_velocity(&before, point->offset, a, b), before.normal);
        point->offset = vec3_sub(positions[k], anchor);
        double speed = vec3_dot(constraint_velocity(constraint, point->offset, a, b), normal);
        point->bias = (float)((speed - old_speed) / half);
        max_bias = scalar_max(max_bias, point->force[SOLVE_END] > 0 ? fabsf(point->bias) : 0);
    }
    if (before.count == 1) {
        constraint->arm_a = vec3_add(constraint->arm_a, constraint->points->offset);
        constraint->arm_b = vec3_add(constraint->arm_b, constraint->points->offset);
        constraint->points->offset = vec3_splat(0);
    }
    patch_centre_anchor(patch, middle->slop, 2 * half);
    Vec3 change = vec3_sub(constraint_velocity(constraint, (Vec3){0}, a, b),
                           constraint_velocity(&before, (Vec3){0}, a, b));
    patch->tangent_bias = float3_from(vec3_scale(change, 1 / half));
    return max_bias;
}

void contact_look_ahead(StepTimes step, Contact *contact, ManifoldSet *found) {
    PairMotion middle = {.slop = contact->slop};
    predict_middle(step, contact->a, &middle.a);
    predict_middle(step, contact->b, &middle.b);
    ContactQuery query = {scalar_min(contact->margin, 5 * RELEASE_SLOPS * contact->slop), 0,
                          contact->slop};
    collide_manifolds(&middle.a.collider, &middle.b.collider, query, &contact->cache, found);
    double max_bias = 0;
    FOR_EACH_PATCH(patch, contact) {
        patch->tangent_bias = (Float3){0};
        FOR_EACH_POINT(point, &patch->constraint) { point->bias = 0; }
        max_bias = scalar_max(max_bias, advance_patch(patch, &middle, found, step.duration / 2));
    }
    contact->turn_rate =
        (float)sqrt(max_bias / scalar_min(middle.a.body->size, middle.b.body->size));
    contact->drift = INFINITY;
}
