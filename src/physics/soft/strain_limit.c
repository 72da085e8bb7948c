// Strain limiting. A tet that reaches the limit is stopped there by an inelastic impulse, which can
// add no energy. A lasting load would creep past such stops, so beyond the limit there is also a
// very stiff penalty.
#include "physics/soft/soft_body.h"

// A stretch that is past its limit by this fraction of it meets a stress of so many shear moduli.
// That grows with the square of the excess.
#define EXCESS_FRACTION 0.1
#define EXCESS_STRESS 50

// Below this fraction of the limit, the stress grows no more.
#define MIN_LENGTH_FRACTION 0.2

// A tet's principal stretches, each along `rest_axis` at rest and along `axis` now. One is negative
// if it is inverted.
typedef struct {
    Vec3 rest_axis[3], axis[3];
    double stretch[3];
} PrincipalStretches;

// For a symmetric matrix, by Sylvester's criterion.
static bool is_positive_definite(Mat3 m) {
    const Vec3 *c = m.column;
    return c[0].x > 0 && c[0].x * c[1].y > c[0].y * c[0].y && mat3_determinant(m) > 0;
}

// Fails if all are within the limit.
static bool find_stretches(Mat3 f, double min_stretch, PrincipalStretches *stretches) {
    Mat3 squares = mat3_mul(mat3_transpose(f), f);
    double bound = 0.999 * min_stretch * min_stretch;
    if (mat3_determinant(f) > 0 &&
        is_positive_definite(mat3_add_scaled(squares, MAT3_IDENTITY, -bound)) &&
        is_positive_definite(mat3_add_scaled(MAT3_IDENTITY, squares, -bound)))
        return false;
    Quat rotation;
    Vec3 principal = mat3_eigen_approximate(squares, 1e-3, &rotation);
    Mat3 rest_axes = quat_to_mat3(rotation), axes = mat3_mul(f, rest_axes),
         cofactors = mat3_cofactors(axes);
    for (int k = 0; k < 3; k++) {
        // The shortest axis is known from the other two, even once it has passed through zero.
        bool is_shortest = vec3_at(principal, k) == vec3_min_component(principal);
        stretches->rest_axis[k] = rest_axes.column[k];
        stretches->axis[k] = vec3_normalize(is_shortest ? cofactors.column[k] : axes.column[k]);
        stretches->stretch[k] = vec3_dot(stretches->axis[k], axes.column[k]);
    }
    return true;
}

// How much each node's move along the present axis adds to the stretch along `rest_axis`.
static void stretch_gradient(const TetElement *element, Vec3 rest_axis, double weights[4]) {
    Vec3 w = mat3_apply_transposed(&element->gradients, rest_axis);
    memcpy(weights, (double[]){-w.x - w.y - w.z, w.x, w.y, w.z}, 4 * sizeof *weights);
}

// Whether its F^T F - 1 is at least so large.
static bool is_strained(const SoftBody *soft, size_t tet, double strain) {
    return strain <= 0 || soft->batches[tet / TET_BATCH].strain[tet % TET_BATCH] >= strain * strain;
}

// Of one stretch, in shear moduli: the energy density, and its first two derivatives.
typedef struct {
    double energy, stress, stiffness;
} StretchPenalty;

// Shortening is measured by the inverse of the length, so no finite energy can flatten a tet.
static StretchPenalty penalty_at(double stretch, double min_stretch) {
    bool is_short = stretch < min_stretch;
    double limit = is_short ? min_stretch : 1 / min_stretch,
           length = scalar_max(stretch, MIN_LENGTH_FRACTION * min_stretch);
    double excess = ((is_short ? limit / length : stretch / limit) - 1) / EXCESS_FRACTION;
    if (excess <= 0)
        return (StretchPenalty){0};
    double slope = (is_short ? -limit / (length * length) : 1 / limit) / EXCESS_FRACTION;
    double scale = EXCESS_STRESS * EXCESS_FRACTION * limit,
           stress = scale * excess * excess * slope;
    return (StretchPenalty){
        scale * excess * excess * excess / 3 + stress * (stretch - length), stress,
        2 * scale * excess * slope * slope + (is_short ? -2 * stress / length : 0)};
}

static void add_penalty_forces(SoftBody *soft, size_t index, const PrincipalStretches *stretches,
                               double min_stretch) {
    const TetElement *element = &soft->elements[index];
    for (int k = 0; k < 3; k++) {
        double stretch = stretches->stretch[k], weights[4];
        StretchPenalty penalty = penalty_at(stretch, min_stretch);
        double force = -soft->mu * element->volume * penalty.stress;
        stretch_gradient(element, stretches->rest_axis[k], weights);
        for (int corner = 0; corner < 4; corner++) {
            SoftNode *node = &soft->nodes[soft->tet_mesh->tets.items[index].at[corner]];
            node->acceleration = vec3_add_scaled(node->acceleration, stretches->axis[k],
                                                 force * weights[corner] * node->inverse_mass);
        }
        soft->limit_energy += soft->mu * element->volume * penalty.energy;
        // It may go a little further before it is looked at again.
        StretchPenalty next = penalty_at(stretch * (stretch < 1 ? 0.99 : 1.01), min_stretch);
        soft->limit_hardening = scalar_max(soft->limit_hardening, next.stiffness / 2);
    }
}

void soft_body_add_limit_forces(SoftBody *soft) {
    double min_stretch = 1 - soft->params->strain_limit, safe = 1 - min_stretch * min_stretch;
    soft->limit_energy = soft->limit_hardening = 0;
    for (size_t i = 0; soft->strain >= safe && i < soft->tet_mesh->tets.count; i++) {
        PrincipalStretches stretches;
        if (is_strained(soft, i, safe) &&
            find_stretches(soft_body_deformation_gradient(soft, i), min_stretch, &stretches))
            add_penalty_forces(soft, i, &stretches, min_stretch);
    }
}

static void apply_stretch_impulse(SoftBody *soft, size_t index, Vec3 rest_axis, Vec3 axis,
                                  double rate) {
    const uint32_t *corners = soft->tet_mesh->tets.items[index].at;
    double weights[4], inverse_mass = 0;
    stretch_gradient(&soft->elements[index], rest_axis, weights);
    for (int k = 0; k < 4; k++)
        inverse_mass += weights[k] * weights[k] * soft->nodes[corners[k]].inverse_mass;
    for (int k = 0; k < 4; k++) {
        SoftNode *node = &soft->nodes[corners[k]];
        Vec3 change = vec3_scale(axis, rate / inverse_mass * weights[k] * node->inverse_mass);
        node->unconstrained = vec3_add(node->unconstrained, change);
        node->solved = vec3_add(node->solved, change);
    }
}

static Mat3 solved_deformation_rate(const SoftBody *soft, size_t index) {
    const uint32_t *corners = soft->tet_mesh->tets.items[index].at;
    Mat3 edges;
    for (int k = 0; k < 3; k++)
        edges.column[k] =
            vec3_sub(soft->nodes[corners[k + 1]].solved, soft->nodes[corners[0]].solved);
    return mat3_mul(edges, mat3_transpose(soft->elements[index].gradients));
}

static bool stop_at_limit(SoftBody *soft, size_t index, double min_stretch, double step) {
    Mat3 now = soft_body_deformation_gradient(soft, index);
    PrincipalStretches next;
    if (!find_stretches(mat3_add_scaled(now, solved_deformation_rate(soft, index), step),
                        min_stretch, &next))
        return false;
    bool changed = false;
    for (int k = 0; k < 3; k++) {
        double stretch = vec3_dot(next.axis[k], mat3_apply(&now, next.rest_axis[k]));
        double change = scalar_clamp(next.stretch[k], scalar_min(min_stretch, stretch),
                                     scalar_max(1 / min_stretch, stretch)) -
                        next.stretch[k];
        if (change != 0)
            apply_stretch_impulse(soft, index, next.rest_axis[k], next.axis[k], change / step);
        changed |= change != 0;
    }
    return changed;
}

bool soft_body_limit_strain(SoftBody *soft, double step) {
    // Most of the time no tet can come near the limit within a step.
    double min_stretch = 1 - soft->params->strain_limit,
           safe = 1 - min_stretch * min_stretch - 6 * MAX_STRAIN_PER_STEP;
    bool changed = false;
    for (size_t i = 0; soft->strain >= safe && i < soft->tet_mesh->tets.count; i++)
        changed |= is_strained(soft, i, safe) && stop_at_limit(soft, i, min_stretch, step);
    return changed;
}
