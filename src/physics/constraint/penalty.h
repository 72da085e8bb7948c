// Penalty terms of the augmented Lagrangian: stiff springs that stand in for the rows during a
// Newton round. Their array parallels the rows', since an angular row takes its load from the one
// before.
#pragma once

#include "core/math/block_matrix.h"
#include "physics/constraint/problem.h"

// The unclamped impulse of a penalty, and how the Newton step changes it.
typedef struct {
    double normal, normal_delta;
    Vec3 tangent, tangent_delta;
} Penalty;

// The normal impulse that limits a penalty's friction, a fraction of the way along the step.
static inline double penalty_load(const Penalty *penalty, const ConstraintRow *row,
                                  double fraction) {
    const Penalty *point = penalty - row_is_angular_friction(row);
    return scalar_max(point->normal + fraction * point->normal_delta, 0);
}

static inline Vec3 penalty_impulse(const Penalty *penalty, const ConstraintRow *row) {
    double load = penalty_load(penalty, row, 0);
    return vec3_add_scaled(vec3_clamp_length(penalty->tangent, row_tangent_limit(row, load)),
                           row->normal, row_clamp_normal(row, penalty->normal, load));
}

static inline Vec6 vec6_from_twist(Twist motion) {
    Vec3 linear = motion.velocity, angular = motion.spin;
    return (Vec6){{linear.x, linear.y, linear.z, angular.x, angular.y, angular.z}};
}

Penalty penalty_create(const ConstraintRow *row, const ProblemBody *bodies, double stiffness);

// Adds its term of the Newton matrix. Body i is the matrix's node i - 1.
void penalty_add_to_matrix(const Penalty *penalty, const ConstraintRow *row, double stiffness,
                           BlockMatrix *matrix);
