// A constraint's forces, taken together.
#include "physics/constraint/constraint.h"

Twist constraint_wrench(const Constraint *constraint, SolveKind kind) {
    FrictionForce friction = constraint->friction_force[kind];
    Vec3 normal = constraint->normal;
    Twist wrench = {friction.tangent,
                    vec3_scale(normal, friction.twist * constraint->twist_radius)};
    for (int k = 0; k < constraint->count; k++) {
        const ConstraintPoint *point = &constraint->points[k];
        wrench = twist_add_scaled(wrench, (Twist){normal, vec3_cross(point->offset, normal)},
                                  point->force[kind]);
    }
    const AngularRows *angular = constraint->angular;
    if (angular)
        wrench.spin = vec3_add_scaled(wrench.spin, angular->torque[kind], angular->radius);
    return wrench;
}

void constraint_clear_forces(Constraint *constraint, SolveKind kind) {
    constraint->friction_force[kind] = (FrictionForce){0};
    for (int k = 0; k < constraint->count; k++)
        constraint->points[k].force[kind] = 0;
    if (constraint->angular)
        constraint->angular->torque[kind] = vec3_splat(0);
}
