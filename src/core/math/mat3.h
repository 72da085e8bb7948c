// Arithmetic on 3 x 3 matrices, for inertia and strain.
#pragma once

#include "core/math/quat.h"

#define MAT3_IDENTITY ((Mat3){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}})

static inline Mat3 mat3_add_scaled(Mat3 a, Mat3 b, double scale) {
    return (Mat3){{vec3_add_scaled(a.column[0], b.column[0], scale),
                   vec3_add_scaled(a.column[1], b.column[1], scale),
                   vec3_add_scaled(a.column[2], b.column[2], scale)}};
}

static inline Mat3 mat3_scale(Mat3 a, double scale) {
    return (Mat3){{vec3_scale(a.column[0], scale), vec3_scale(a.column[1], scale),
                   vec3_scale(a.column[2], scale)}};
}

// a times the transpose of b.
static inline Mat3 mat3_outer(Vec3 a, Vec3 b) {
    return (Mat3){{vec3_scale(a, b.x), vec3_scale(a, b.y), vec3_scale(a, b.z)}};
}

static inline Mat3 mat3_mul(Mat3 a, Mat3 b) {
    return (Mat3){
        {mat3_apply(&a, b.column[0]), mat3_apply(&a, b.column[1]), mat3_apply(&a, b.column[2])}};
}

static inline Mat3 mat3_transpose(Mat3 a) {
    const Vec3 *c = a.column;
    return (Mat3){{{c[0].x, c[1].x, c[2].x}, {c[0].y, c[1].y, c[2].y}, {c[0].z, c[1].z, c[2].z}}};
}

static inline double mat3_trace(Mat3 a) { return a.column[0].x + a.column[1].y + a.column[2].z; }

// The squared Frobenius norm.
static inline double mat3_norm_squared(Mat3 a) {
    return vec3_dot(a.column[0], a.column[0]) + vec3_dot(a.column[1], a.column[1]) +
           vec3_dot(a.column[2], a.column[2]);
}

// The transpose of the inverse, times the determinant. It carries normals through a deformation.
static inline Mat3 mat3_cofactors(Mat3 a) {
    const Vec3 *c = a.column;
    return (Mat3){{vec3_cross(c[1], c[2]), vec3_cross(c[2], c[0]), vec3_cross(c[0], c[1])}};
}

static inline double mat3_determinant(Mat3 a) {
    return vec3_dot(a.column[0], vec3_cross(a.column[1], a.column[2]));
}

static inline Mat3 mat3_invert(Mat3 a) {
    return mat3_scale(mat3_transpose(mat3_cofactors(a)), 1 / mat3_determinant(a));
}

// The inertia tensor of mass whose covariance, the sum of m r r^T, is given.
static inline Mat3 mat3_inertia_from_covariance(Mat3 covariance) {
    return mat3_add_scaled(mat3_scale(MAT3_IDENTITY, mat3_trace(covariance)), covariance, -1);
}

// The symmetric matrix with these eigenvectors, as a rotation, and these eigenvalues.
static inline Mat3 mat3_from_eigen(Quat axes, Vec3 eigenvalues) {
    Mat3 basis = quat_to_mat3(axes), sum = {0};
    for (int k = 0; k < 3; k++)
        sum = mat3_add_scaled(sum, mat3_outer(basis.column[k], basis.column[k]),
                              vec3_at(eigenvalues, k));
    return sum;
}

// The reverse: a symmetric matrix's eigenvalues, and the rotation to its eigenvectors.
Vec3 mat3_eigen_approximate(Mat3 symmetric, double tolerance, Quat *axes);

static inline Vec3 mat3_eigen(Mat3 symmetric, Quat *axes) {
    return mat3_eigen_approximate(symmetric, 1e-13, axes);
}

// The rotation of the polar decomposition, found from a guess that is within a right angle of it.
Quat mat3_nearest_rotation(Mat3 matrix, Quat guess);
