#include "core/math/mat3.h"

enum { MAX_TURNS = 40 };

// Jacobi's method: each turn clears the largest entry off the diagonal.
Vec3 mat3_principal_roughly(Mat3 symmetric, double tolerance, Quat *axes) {
    *axes = QUAT_IDENTITY;
    Mat3 seen = symmetric;
    for (int turn = 0; turn < MAX_TURNS; turn++) {
        Vec3 off = {seen.column[2].y, seen.column[0].z, seen.column[1].x}, size = vec3_abs(off);
        if (vec3_greatest(size) <= tolerance * fabs(mat3_trace(seen)))
            break;
        int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
        int first = (axis + 1) % 3, second = (axis + 2) % 3;
        double cotangent =
            (vec3_at(seen.column[first], first) - vec3_at(seen.column[second], second)) /
            (2 * vec3_at(off, axis));
        double tangent =
            copysign(1, cotangent) / (fabs(cotangent) + sqrt(cotangent * cotangent + 1));
        Vec3 half = vec3_scale(vec3_axis(axis), tangent / (1 + sqrt(1 + tangent * tangent)));
        *axes = quat_unit(quat_mul(*axes, (Quat){1, half.x, half.y, half.z}));
        Mat3 frame = quat_to_mat3(*axes);
        seen = mat3_mul(mat3_transpose(frame), mat3_mul(symmetric, frame));
    }
    return (Vec3){seen.column[0].x, seen.column[1].y, seen.column[2].z};
}

// The matrix's columns pull the rotation's toward them, and it turns with the torque (Mueller,
// Bender, Chentanez and Macklin, 2016). Newton's step takes its place wherever that is safe.
Quat mat3_nearest_rotation(Mat3 matrix, Quat guess) {
    for (int turn = 0; turn < MAX_TURNS; turn++) {
        Mat3 pull = mat3_mul(matrix, mat3_transpose(quat_to_mat3(guess)));
        const Vec3 *c = pull.column;
        Vec3 torque = {c[1].z - c[2].y, c[2].x - c[0].z, c[0].y - c[1].x};
        Mat3 firmness =
            inertia_from_spread(mat3_scale(mat3_add_scaled(pull, mat3_transpose(pull), 1), 0.5));
        Vec3 step = vec3_scale(torque, 1 / (sqrt(3 * mat3_square(pull)) + 1e-300));
        if (mat3_trace(pull) > 0 && mat3_determinant(firmness) > 0) {
            Mat3 give = mat3_invert(firmness);
            step = vec3_limit(mat3_apply(&give, torque), 0.5);
        }
        guess = quat_turn(guess, step);
        if (vec3_length(step) < 1e-9)
            break;
    }
    return guess;
}
