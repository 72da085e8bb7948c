// Strain limiting. A tet that reaches the limit is stopped there by an inelastic impulse, which can
// add no energy. A lasting load would creep past such stops, so beyond the limit there is also a
// very stiff penalty.
#include "physics/soft/soft_body.h"

// A stretch that is past its limit by this fraction of it meets a stress of so many shear moduli.
// That grows with the cube of the excess, so a tet that has only reached the limit hardly shortens
// the step.
#define EXCESS_FRACTION 0.1
#define EXCESS_STRESS 50

// Below this fraction of the limit, the stress grows no more.
#define MIN_LENGTH_FRACTION 0.2

// Tets within this fraction of the limit are looked at, as stopping a neighbour may move them.
#define NEAR_LIMIT 0.03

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
           stress = scale * excess * excess * excess * slope;
    return (StretchPenalty){
        scale * excess * excess * excess * excess / 4 + stress * (stretch - length), stress,
        3 * scale * excess * excess * slope * slope + (is_short ? -2 * stress / length : 0)};
}

// Of a stretch with that gradient, 1/(kg m^2).
static double stretch_inverse_mass(const SoftBody *soft, const uint32_t *corners,
                                   const double weights[4]) {
    double sum = 0;
    for (int k = 0; k < 4; k++)
        sum += weights[k] * weights[k] * soft->nodes[corners[k]].inverse_mass;
    return sum;
}

// Each penalty alone would vibrate at some frequency. Together, the square of their highest is at
// most the greatest sum of those squares at any node.
static void add_penalty_forces(SoftBody *soft, size_t index, const PrincipalStretches *stretches,
                               double min_stretch) {
    const TetElement *element = &soft->elements[index];
    const uint32_t *corners = soft->tet_mesh->tets.items[index].at;
    double unit = soft->mu * element->volume;
    for (int k = 0; k < 3; k++) {
        // It may go a little further before it is looked at again.
        double stretch = stretches->stretch[k], weights[4];
        double stiffness = penalty_at(stretch * (stretch < 1 ? 0.99 : 1.01), min_stretch).stiffness;
        if (stiffness == 0)
            continue;
        StretchPenalty penalty = penalty_at(stretch, min_stretch);
        stretch_gradient(element, stretches->rest_axis[k], weights);
        double frequency_squared = unit * stiffness * stretch_inverse_mass(soft, corners, weights);
        for (int corner = 0; corner < 4; corner++) {
            SoftNode *node = &soft->nodes[corners[corner]];
            node->acceleration =
                vec3_add_scaled(node->acceleration, stretches->axis[k],
                                -unit * penalty.stress * weights[corner] * node->inverse_mass);
            soft->limit_frequency_squared = scalar_max(
                soft->limit_frequency_squared,
                soft->arrays.sums[corners[corner]][SUM_SCRATCH] += (float)frequency_squared);
        }
        soft->limit_energy += unit * penalty.energy;
    }
}

void soft_body_add_limit_forces(SoftBody *soft) {
    double min_stretch = 1 - soft->params->strain_limit;
    soft->limit_energy = soft->limit_frequency_squared = 0;
    size_t count = soft_body_find_stretched(soft, 0, 1 - min_stretch * min_stretch, min_stretch);
    for (const uint32_t *tet = soft->stretched; tet < soft->stretched + count; tet++) {
        PrincipalStretches stretches;
        if (find_stretches(soft_body_deformation_gradient(soft, *tet), min_stretch, &stretches))
            add_penalty_forces(soft, *tet, &stretches, min_stretch);
    }
}

static void apply_stretch_impulse(SoftBody *soft, size_t index, Vec3 rest_axis, Vec3 axis,
                                  double rate) {
    const uint32_t *corners = soft->tet_mesh->tets.items[index].at;
    double weights[4];
    stretch_gradient(&soft->elements[index], rest_axis, weights);
    double impulse = rate / stretch_inverse_mass(soft, corners, weights);
    for (int k = 0; k < 4; k++) {
        SoftNode *node = &soft->nodes[corners[k]];
        Vec3 change = vec3_scale(axis, impulse * weights[k] * node->inverse_mass);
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
    size_t count = soft_body_find_stretched(soft, step, safe, min_stretch * (1 + NEAR_LIMIT));
    bool changed = false;
    for (size_t i = 0; i < count; i++)
        changed |= stop_at_limit(soft, soft->stretched[i], min_stretch, step);
    return changed;
}
