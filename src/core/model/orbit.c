// Least-squares fit of a circular orbit to the velocities at the ends of a span and the
// displacement. Vectors normal to the axis are treated as complex numbers.
#include "core/model/orbit.h"

// The share of the squared departure from straight motion that the orbit must explain.
#define MIN_EXPLAINED 0.99

// Free flight's `excess` is below this fraction of its `bend`, with keyframes' rounding.
#define FREE_FLIGHT 2e-3

static Vec3 times_conjugate(Vec3 vector, Vec3 axis, double real, double imaginary) {
    return vec3_add_scaled(vec3_scale(vector, real), vec3_cross(axis, vector), -imaginary);
}

Vec3 orbit_arm(const PathSpan *path, Vec3 axis, bool excludes_free_flight) {
    Vec3 first = path->start.velocity, last = path->end.velocity;
    // Neither depends on the pivot's velocity, and each is a complex multiple of the arm.
    Vec3 bend = vec3_reject(vec3_scale(vec3_sub(last, first), 0.5), axis);
    Vec3 excess = vec3_reject(vec3_sub(vec3_lerp(first, last, 0.5), path->displacement), axis);
    if (excludes_free_flight && vec3_length(excess) <= FREE_FLIGHT * vec3_length(bend))
        return vec3_splat(0);
    double angle = vec3_dot(vec3_add(path->end.spin, path->start.spin), axis) / 2,
           gain = vec3_dot(vec3_sub(path->end.spin, path->start.spin), axis) / 2;
    SinCos half = scalar_sin_cos_turns(angle / (4 * PI));
    double bend_real = -angle * half.sin, bend_imaginary = gain * half.cos;
    double excess_real = -gain * half.sin, excess_imaginary = angle * half.cos - 2 * half.sin;
    double norm = bend_real * bend_real + bend_imaginary * bend_imaginary +
                  excess_real * excess_real + excess_imaginary * excess_imaginary;
    Vec3 sum = vec3_add(times_conjugate(bend, axis, bend_real, bend_imaginary),
                        times_conjugate(excess, axis, excess_real, excess_imaginary));
    double total = vec3_dot(bend, bend) + vec3_dot(excess, excess);
    return vec3_dot(sum, sum) > MIN_EXPLAINED * norm * total ? vec3_scale(sum, 1 / norm)
                                                             : vec3_splat(0);
}
