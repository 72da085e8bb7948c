// Contacts' target velocities, for each kind of solve.
//
// In the mean solve gaps may close and penetration is corrected. The end solve counts only the
// points that have closed, and starts again from the velocities that the step began with. So, as
// with split impulses, position correction adds no speed, and constant acceleration is exact.
#include "physics/engine/contact.h"

// Baumgarte stabilisation: the fraction of the penetration that is corrected in a step, and the
// limit on that, in slops.
#define BAUMGARTE 0.8
#define MAX_CORRECTION_SLOPS 2500

// Correction strains a soft body, so it goes no faster than about this fraction of its speed of
// sound.
#define SOFT_CORRECTION_SPEED 0.02

// A gap or a penetration of fewer slops is left as it is. Chasing it would only wedge a stack.
#define DEAD_ZONE_SLOPS 0.1
#define SOFT_DEAD_ZONE_SLOPS 2 // or keep a soft body ringing

// Bodies that correction has failed to part for so many steps are jammed, and may be left this many
// slops deep. Forcing them apart would never end.
enum { MIN_JAMMED_STEPS = 8, MAX_JAM_SLOPS = 50 };

// A point that has borne a load, and ends no more than this many slops beyond its target, has
// closed.
#define PUSHED_SLOPS 100

// A solve that lets bodies penetrate so far has failed, and is warned of.
#define CRUSHED_SLOPS 2000.0

// What the solver does not see of the two bodies' motions. It takes a driven body as at rest.
typedef struct {
    Twist a, b;
    Vec3 surface; // the velocity of b's surface less a's, which only friction sees
} HiddenMotion;

static HiddenMotion kinematic_motion(const Engine *engine, const Contact *contact, double from,
                                     double to) {
    HiddenMotion hidden = {0};
    for (int side = 0; side < 2 && contact->is_kinematic; side++) {
        uint32_t id = side ? contact->b : contact->a;
        const Kinematic *kinematic = engine->sims[id].kinematic;
        if (!kinematic)
            continue;
        hidden.surface = vec3_scale(kinematic->surface_velocity, side ? 1 : -1);
        if (kinematic->drive)
            *(side ? &hidden.b : &hidden.a) = drive_mean_motion(engine, id, from, to);
    }
    return hidden;
}

// The mean solve has the inertia of the step's start. With the middle's, the spin would differ so.
static Vec3 gyroscopic_spin(StepTimes step, uint32_t id) {
    const RigidBody *body = body_at(step.engine, id);
    if (rigid_body_is_isotropic(body))
        return vec3_splat(0);
    Quat orientation = body->collider.pose.orientation;
    Vec3 spin = body->motion.spin;
    rigid_body_integrate_rotation(body, step.duration / 2, &orientation, &spin);
    return vec3_sub(spin, body->motion.spin);
}

// Shifts the points' targets, and sets the others, so that they hold with the hidden motion added.
static void hide_motion(Constraint *constraint, const HiddenMotion *hidden) {
    Vec3 normal = constraint->normal, spin = vec3_sub(hidden->a.spin, hidden->b.spin);
    FOR_EACH_POINT(point, constraint) {
        point->target -=
            vec3_dot(constraint_velocity(constraint, point->offset, hidden->a, hidden->b), normal);
    }
    constraint->tangent_target = vec3_negate(vec3_add(
        constraint_velocity(constraint, (Vec3){0}, hidden->a, hidden->b), hidden->surface));
    constraint->twist_target = vec3_dot(spin, normal);
    if (constraint->angular)
        constraint->angular->spin_target = vec3_scale(spin, constraint->angular->radius);
}

static void hide_all_motion(Contact *contact, const HiddenMotion *hidden) {
    FOR_EACH_PATCH(patch, contact) { hide_motion(&patch->constraint, hidden); }
}

static double max_correction_speed(StepTimes step, const Contact *contact) {
    double speed = MAX_CORRECTION_SLOPS * contact->slop / step.duration;
    for (int side = 0; side < 2 && contact->soft; side++) {
        const SoftBody *soft = step.engine->sims[side ? contact->b : contact->a].soft;
        if (soft)
            speed = scalar_min(speed, SOFT_CORRECTION_SPEED * soft->shear_frequency *
                                          soft->tet_mesh->spacing);
    }
    return speed;
}

double contact_target_mean(StepTimes step, Contact *contact) {
    double rate = 1 / step.duration, violation = 0;
    double dead_zone = (contact->soft ? SOFT_DEAD_ZONE_SLOPS : DEAD_ZONE_SLOPS) * contact->slop;
    double max_speed = max_correction_speed(step, contact);
    FOR_EACH_PATCH(patch, contact) {
        patch->constraint.tangent_target = vec3_splat(0);
        patch->constraint.twist_target = 0;
        FOR_EACH_POINT(point, &patch->constraint) {
            double opening = scalar_max(point->gap - dead_zone, 0);
            double overlap = scalar_max(-point->gap - dead_zone - contact->jam, 0);
            point->target = point->is_watched ? ROW_OFF
                                              : scalar_min(BAUMGARTE * overlap * rate, max_speed) -
                                                    opening * rate;
            violation = scalar_max(violation, point->target + point->approach);
        }
    }
    if (!contact->is_kinematic && !contact->is_curved)
        return violation;
    HiddenMotion hidden =
        kinematic_motion(step.engine, contact, step.start, step.start + step.duration);
    if (contact->is_curved) {
        hidden.a.spin = vec3_add(hidden.a.spin, gyroscopic_spin(step, contact->a));
        hidden.b.spin = vec3_add(hidden.b.spin, gyroscopic_spin(step, contact->b));
    }
    hide_all_motion(contact, &hidden);
    return violation;
}

double contact_target_end(StepTimes step, Contact *contact) {
    double crushed = -CRUSHED_SLOPS * contact->slop, crush_speed = 0,
           end = step.start + step.duration;
    // A loaded point opens and closes with the solver's errors, so it is slow to release.
    double max_gap = (contact->is_loaded ? RELEASE_SLOPS : 1.0f) * contact->slop,
           min_gap = INFINITY;
    bool is_jammed = false;
    HiddenMotion hidden;
    if (contact->is_kinematic)
        hidden = kinematic_motion(step.engine, contact, step.start, end);
    FOR_EACH_PATCH(patch, contact) {
        Constraint *constraint = &patch->constraint;
        patch->is_off = true;
        FOR_EACH_POINT(point, constraint) {
            double speed = point->speed;
            if (contact->is_kinematic)
                speed +=
                    vec3_dot(constraint_velocity(constraint, point->offset, hidden.a, hidden.b),
                             constraint->normal);
            double gap = point->gap + speed * step.duration;
            crush_speed = gap <= crushed && point->gap > crushed ? -speed : crush_speed;
            bool pushed = point->force[SOLVE_MEAN] > 0 &&
                          point->speed * step.duration <=
                              point->target * step.duration + PUSHED_SLOPS * contact->slop;
            is_jammed |= point->target > 0 && speed < point->target / 2;
            point->gap = gap;
            point->target = !point->is_watched && (pushed || gap <= max_gap) ? 0 : ROW_OFF;
            min_gap = scalar_min(min_gap, gap);
            patch->is_off &= !point_is_on(point);
        }
        if (patch->is_off) {
            constraint_clear_forces(constraint, SOLVE_END);
            constraint->load = 0;
        }
    }
    contact->jammed_steps = is_jammed && !contact->was_busy ? contact->jammed_steps + 1 : 0;
    if (contact->jammed_steps >= MIN_JAMMED_STEPS)
        contact->jam = (float)scalar_clamp(-min_gap, contact->jam, MAX_JAM_SLOPS * contact->slop);
    contact->is_touching &= min_gap <= RELEASE_SLOPS * contact->slop;
    if (!contact->is_kinematic && !contact->is_curved)
        return crush_speed;
    hidden = kinematic_motion(step.engine, contact, end, end);
    hide_all_motion(contact, &hidden);
    // The end velocities must suit the geometry of the step's end, not of its middle.
    FOR_EACH_PATCH(patch, contact) {
        Constraint *constraint = &patch->constraint;
        double half = contact->is_curved ? step.duration / 2 : 0;
        FOR_EACH_POINT(point, constraint) { point->target -= point->bias * half; }
        constraint->tangent_target =
            vec3_add_scaled(constraint->tangent_target, vec3_from(patch->tangent_bias), -half);
    }
    return crush_speed;
}

void contact_target_impact(StepTimes step, Contact *contact, double rebound) {
    double now = step.start + step.duration;
    HiddenMotion hidden = kinematic_motion(step.engine, contact, now, now);
    FOR_EACH_PATCH(patch, contact) {
        constraint_clear_forces(&patch->constraint, SOLVE_IMPACT);
        FOR_EACH_POINT(point, &patch->constraint) {
            point->target = point_is_on(point) && !contact->soft
                                ? rebound * patch->restitution * scalar_max(point->approach, 0)
                                : ROW_OFF;
        }
    }
    if (contact->is_kinematic || contact->is_curved)
        hide_all_motion(contact, &hidden);
}

bool contact_has_rebound(Contact *contact, double min_speed) {
    bool any = false;
    FOR_EACH_PATCH(patch, contact) {
        for (int k = 0; k < patch->constraint.count && patch->restitution > 0; k++) {
            ConstraintPoint *point = &patch->constraint.points[k];
            point->approach = point->approach > min_speed ? point->approach : 0;
            any |= point_is_on(point) && point->approach > 0;
        }
    }
    return any;
}

double contact_power(StepTimes step, const Contact *contact, SolveKind kind) {
    double end = step.start + step.duration, power = 0;
    HiddenMotion hidden =
        kinematic_motion(step.engine, contact, kind == SOLVE_IMPACT ? end : step.start, end);
    for (uint32_t i = 0; i < contact->patch_count && contact->is_kinematic; i++) {
        const Constraint *constraint = &contact->patches[i].constraint;
        Twist motion = {vec3_add(constraint_velocity(constraint, (Vec3){0}, hidden.a, hidden.b),
                                 vec3_reject(hidden.surface, constraint->normal)),
                        vec3_sub(hidden.b.spin, hidden.a.spin)};
        power -= twist_dot(constraint_wrench(constraint, kind), motion);
    }
    return power;
}

Impact contact_hit(const Engine *engine, const Contact *contact) {
    Impact impact = {engine->span_start + engine->now, contact->a, contact->b};
    // A soft body has no arms, and a fixed one may have moved.
    bool from_b = engine->paths[contact->a].is_soft ||
                  (!is_dynamic(engine, contact->a) && !engine->paths[contact->b].is_soft);
    Vec3 centre = body_at(engine, from_b ? contact->b : contact->a)->collider.pose.position;
    double count = 0;
    for (uint32_t i = 0; i < contact->patch_count; i++) {
        const Constraint *constraint = &contact->patches[i].constraint;
        Vec3 anchor = vec3_add(centre, from_b ? constraint->arm_b : constraint->arm_a);
        FOR_EACH_POINT(point, constraint) {
            if (!point_is_on(point) || point->approach <= contact->noise)
                continue;
            impact.position =
                vec3_lerp(impact.position, vec3_add(anchor, point->offset), 1 / ++count);
            impact.normal = point->approach > impact.speed ? constraint->normal : impact.normal;
            impact.speed = scalar_max(impact.speed, point->approach);
        }
    }
    return impact;
}
