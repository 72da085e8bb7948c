// The stiff springs that stand in for a problem's rows during a Newton round. They lie in an array
// like the rows', since one that turns takes its load from the one before.
#pragma once

#include "core/math/block_matrix.h"
#include "physics/constraint/problem.h"

// The impulse that a spring would bear with no limits, and how the Newton step changes that.
typedef struct {
    double along, along_change;
    Vec3 across, across_change;
} Spring;

// The normal impulse that limits a spring's friction, `share` of the way along the step.
static inline double spring_load(const Spring *spring, const Row *row, double share) {
    const Spring *point = spring - row_leans(row);
    return scalar_max(point->along + share * point->along_change, 0);
}

static inline Vec3 spring_impulse(const Spring *spring, const Row *row) {
    double load = spring_load(spring, row, 0);
    return vec3_add_scaled(vec3_limit(spring->across, row_limit_across(row, load)), row->normal,
                           row_limit_along(row, spring->along, load));
}

static inline BlockVector block_vector_of(Twist motion) {
    Vec3 linear = motion.velocity, angular = motion.spin;
    return (BlockVector){{linear.x, linear.y, linear.z, angular.x, angular.y, angular.z}};
}

Spring spring_create(const Row *row, const ProblemBody *bodies, double stiffness);

// Adds how its impulse falls with the bodies' motions. Body i is the matrix's node i - 1.
void spring_add_to_matrix(const Spring *spring, const Row *row, double stiffness,
                          BlockMatrix *matrix);
