// Eigendecomposition and polar decomposition of 3 x 3 matrices.
#include "core/math/mat3.h"

enum { MAX_ITERATIONS = 40 };

// Jacobi's method: each rotation zeroes the largest off-diagonal entry.
Vec3 mat3_eigen_approximate(Mat3 symmetric, double tolerance, Quat *axes) {
    *axes = QUAT_IDENTITY;
    Mat3 rotated = symmetric;
    for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
        Vec3 off = {rotated.column[2].y, rotated.column[0].z, rotated.column[1].x},
             size = vec3_abs(off);
        if (vec3_max_component(size) <= tolerance * fabs(mat3_trace(rotated)))
            break;
        int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
        int first = (axis + 1) % 3, second = (axis + 2) % 3;
        double cotangent =
            (vec3_at(rotated.column[first], first) - vec3_at(rotated.column[second], second)) /
            (2 * vec3_at(off, axis));
        double tangent =
            copysign(1, cotangent) / (fabs(cotangent) + sqrt(cotangent * cotangent + 1));
        Vec3 half = vec3_scale(vec3_axis(axis), tangent / (1 + sqrt(1 + tangent * tangent)));
        *axes = quat_normalize(quat_mul(*axes, (Quat){1, half.x, half.y, half.z}));
        Mat3 frame = quat_to_mat3(*axes);
        rotated = mat3_mul(mat3_transpose(frame), mat3_mul(symmetric, frame));
    }
    return (Vec3){rotated.column[0].x, rotated.column[1].y, rotated.column[2].z};
}

// The matrix's columns pull the rotation's toward them, and it turns with the torque (Mueller,
// Bender, Chentanez and Macklin, 2016). Newton's step takes its place wherever that is safe.
Quat mat3_nearest_rotation(Mat3 matrix, Quat guess) {
    for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
        Mat3 residual = mat3_mul(matrix, mat3_transpose(quat_to_mat3(guess)));
        const Vec3 *c = residual.column;
        Vec3 torque = {c[1].z - c[2].y, c[2].x - c[0].z, c[0].y - c[1].x};
        Mat3 hessian = mat3_inertia_from_covariance(
            mat3_scale(mat3_add_scaled(residual, mat3_transpose(residual), 1), 0.5));
        Vec3 step = vec3_scale(torque, 1 / (sqrt(3 * mat3_norm_squared(residual)) + 1e-300));
        if (mat3_trace(residual) > 0 && mat3_determinant(hessian) > 0) {
            Mat3 inverse = mat3_invert(hessian);
            step = vec3_clamp_length(mat3_apply(&inverse, torque), 0.5);
        }
        guess = quat_integrate(guess, step);
        if (vec3_length(step) < 1e-9)
            break;
    }
    return guess;
}
