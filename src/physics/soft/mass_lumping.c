// Mass lumping: shares a soft body's mass among its nodes, so that they have the shape's centre of
// mass and, as far as a coarse mesh can, its inertia.
#include "physics/soft/soft_body.h"

// Matching the inertia changes no mass by more than this factor. A light node shortens the step.
#define MAX_MASS_CHANGE 1.25

enum { INERTIA_SWEEPS = 8 };

static double coordinate_product(const SoftBody *soft, size_t node, int row, int column) {
    Vec3 rest = soft->tet_mesh->nodes.items[node];
    return vec3_at(rest, row) * vec3_at(rest, column);
}

// Reweights the nodes so that the mean product of two coordinates nears the target.
static void match_moment(SoftBody *soft, int row, int column, double target) {
    double total = 0, sum = 0, squares = 0;
    for (size_t i = 0; i < soft->node_count; i++) {
        double product = coordinate_product(soft, i, row, column), mass = soft->nodes[i].mass;
        total += mass;
        sum += mass * product;
        squares += mass * product * product;
    }
    double mean = sum / total, variance = squares / total - mean * mean;
    if (variance <= 1e-6 * mean * mean) // the mesh is one cell thick
        return;
    for (size_t i = 0; i < soft->node_count; i++) {
        SoftNode *node = &soft->nodes[i];
        double change =
            (target - mean) * (coordinate_product(soft, i, row, column) - mean) / variance;
        node->mass = scalar_clamp(node->mass * (1 + change), node->volume / MAX_MASS_CHANGE,
                                  node->volume * MAX_MASS_CHANGE);
    }
}

// Lumping moves mass outward, which would give a spinning body more energy than its shape has.
// This undoes that by iterative proportional fitting.
static void match_inertia(SoftBody *soft) {
    Mat3 covariance = mat3_add_scaled(
        mat3_scale(MAT3_IDENTITY, mat3_trace(soft->shape_inertia) / 2), soft->shape_inertia, -1);
    for (int sweep = 0; sweep < INERTIA_SWEEPS; sweep++)
        for (int row = 0; row < 3; row++)
            for (int column = row; column < 3; column++)
                match_moment(soft, row, column, vec3_at(covariance.column[column], row));
}

// A mesh that only covers the shape has its centre of mass a little off, so its masses are given a
// linear gradient until that is at the origin.
static void centre_masses(SoftBody *soft) {
    const Vec3 *rest = soft->tet_mesh->nodes.items;
    for (int iteration = 0; iteration < 4; iteration++) {
        Vec3 moment = {0};
        Mat3 covariance = {0};
        double total = 0;
        for (size_t i = 0; i < soft->node_count; i++) {
            moment = vec3_add_scaled(moment, rest[i], soft->nodes[i].mass);
            covariance =
                mat3_add_scaled(covariance, mat3_outer(rest[i], rest[i]), soft->nodes[i].mass);
        }
        Mat3 inverse = mat3_invert(covariance);
        Vec3 gradient = mat3_apply(&inverse, moment);
        for (size_t i = 0; i < soft->node_count; i++)
            total += soft->nodes[i].mass *= scalar_max(1 - vec3_dot(gradient, rest[i]), 0.5);
        for (size_t i = 0; i < soft->node_count; i++) {
            soft->nodes[i].mass *= soft->mass / total;
            soft->nodes[i].inverse_mass = 1 / soft->nodes[i].mass;
        }
    }
}

void soft_body_lump_masses(SoftBody *soft) {
    const TetMesh *tet_mesh = soft->tet_mesh;
    for (size_t i = 0; i < 4 * tet_mesh->tets.count; i++) {
        SoftNode *node = &soft->nodes[tet_mesh->tets.items[i / 4].at[i % 4]];
        node->mass = node->volume += tet_mesh->volumes.items[i / 4] / 4;
    }
    match_inertia(soft);
    centre_masses(soft);
}
