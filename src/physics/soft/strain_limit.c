// The strain limit. A tet that reaches it is stopped there, as if by an inelastic stop, which can
// add no energy. A load that lasts would creep past such stops, so beyond them it is also very
// stiff.
#include "physics/soft/soft_body.h"

// A stretch that is past its limit by this share of it meets a stress of so many shear moduli. That
// grows with the square of the excess.
#define EXCESS_SHARE 0.1
#define EXCESS_STRESS 50

// Below this share of the limit, the stress grows no more.
#define SHORTEST_SHARE 0.2

// A tet's principal stretches, each along `own` at rest and along `way` now. One is negative if it
// is inside out.
typedef struct {
    Vec3 own[3], way[3];
    double size[3];
} Stretches;

// Whether a symmetric matrix is positive definite, by Sylvester's test.
static bool is_positive(Mat3 m) {
    const Vec3 *c = m.column;
    return c[0].x > 0 && c[0].x * c[1].y > c[0].y * c[0].y && mat3_determinant(m) > 0;
}

// Fails if all are within the limit.
static bool find_stretches(Mat3 f, double least, Stretches *stretches) {
    Mat3 squares = mat3_mul(mat3_transpose(f), f);
    double bound = 0.999 * least * least;
    if (mat3_determinant(f) > 0 && is_positive(mat3_add_scaled(squares, MAT3_IDENTITY, -bound)) &&
        is_positive(mat3_add_scaled(MAT3_IDENTITY, squares, -bound)))
        return false;
    Quat turn;
    Vec3 principal = mat3_principal_roughly(squares, 1e-3, &turn);
    Mat3 own = quat_to_mat3(turn), ways = mat3_mul(f, own), across = mat3_cofactors(ways);
    for (int k = 0; k < 3; k++) {
        // The shortest way is known from the other two, even once it has passed through zero.
        bool is_shortest = vec3_at(principal, k) == vec3_least(principal);
        stretches->own[k] = own.column[k];
        stretches->way[k] = vec3_unit(is_shortest ? across.column[k] : ways.column[k]);
        stretches->size[k] = vec3_dot(stretches->way[k], ways.column[k]);
    }
    return true;
}

// How much each corner's move along the way adds to the stretch along `own`.
static void weigh_corners(const Element *element, Vec3 own, double weights[4]) {
    Vec3 w = mat3_apply_transposed(&element->gradients, own);
    memcpy(weights, (double[]){-w.x - w.y - w.z, w.x, w.y, w.z}, 4 * sizeof *weights);
}

// Whether its F^T F - 1 is at least so large.
static bool is_strained(const Flesh *flesh, size_t tet, double strain) {
    return strain <= 0 || flesh->bundles[tet / BUNDLE].strain[tet % BUNDLE] >= strain * strain;
}

// Of one stretch, in shear moduli: the energy for each unit of volume, and its first two slopes.
typedef struct {
    double energy, stress, stiffness;
} Penalty;

// Shortening is measured by the inverse of the length, so no finite energy can flatten a tet.
static Penalty penalty_at(double size, double least) {
    bool is_short = size < least;
    double limit = is_short ? least : 1 / least, length = scalar_max(size, SHORTEST_SHARE * least);
    double excess = ((is_short ? limit / length : size / limit) - 1) / EXCESS_SHARE;
    if (excess <= 0)
        return (Penalty){0};
    double slope = (is_short ? -limit / (length * length) : 1 / limit) / EXCESS_SHARE;
    double scale = EXCESS_STRESS * EXCESS_SHARE * limit, stress = scale * excess * excess * slope;
    return (Penalty){scale * excess * excess * excess / 3 + stress * (size - length), stress,
                     2 * scale * excess * slope * slope + (is_short ? -2 * stress / length : 0)};
}

static void resist(Flesh *flesh, size_t index, const Stretches *stretches, double least) {
    const Element *element = &flesh->elements[index];
    for (int k = 0; k < 3; k++) {
        double size = stretches->size[k], weights[4];
        Penalty penalty = penalty_at(size, least);
        double force = -flesh->shear * element->volume * penalty.stress;
        weigh_corners(element, stretches->own[k], weights);
        for (int corner = 0; corner < 4; corner++) {
            Node *node = &flesh->nodes[flesh->tet_mesh->tets.items[index].at[corner]];
            node->acceleration = vec3_add_scaled(node->acceleration, stretches->way[k],
                                                 force * weights[corner] * node->inverse_mass);
        }
        flesh->excess_energy += flesh->shear * element->volume * penalty.energy;
        // It may go a little further before it is looked at again.
        Penalty next = penalty_at(size * (size < 1 ? 0.99 : 1.01), least);
        flesh->excess_hardening = scalar_max(flesh->excess_hardening, next.stiffness / 2);
    }
}

void flesh_resist_excess(Flesh *flesh) {
    double least = 1 - flesh->softness->strain_limit, safe = 1 - least * least;
    flesh->excess_energy = flesh->excess_hardening = 0;
    for (size_t i = 0; flesh->strain >= safe && i < flesh->tet_mesh->tets.count; i++) {
        Stretches stretches;
        if (is_strained(flesh, i, safe) &&
            find_stretches(flesh_deformation(flesh, i), least, &stretches))
            resist(flesh, i, &stretches, least);
    }
}

static void restretch(Flesh *flesh, size_t index, Vec3 own, Vec3 way, double rate) {
    const uint32_t *corners = flesh->tet_mesh->tets.items[index].at;
    double weights[4], lightness = 0;
    weigh_corners(&flesh->elements[index], own, weights);
    for (int k = 0; k < 4; k++)
        lightness += weights[k] * weights[k] * flesh->nodes[corners[k]].inverse_mass;
    for (int k = 0; k < 4; k++) {
        Node *node = &flesh->nodes[corners[k]];
        Vec3 change = vec3_scale(way, rate / lightness * weights[k] * node->inverse_mass);
        node->free = vec3_add(node->free, change);
        node->solved = vec3_add(node->solved, change);
    }
}

static Mat3 solved_deformation_rate(const Flesh *flesh, size_t index) {
    const uint32_t *corners = flesh->tet_mesh->tets.items[index].at;
    Mat3 edges;
    for (int k = 0; k < 3; k++)
        edges.column[k] =
            vec3_sub(flesh->nodes[corners[k + 1]].solved, flesh->nodes[corners[0]].solved);
    return mat3_mul(edges, mat3_transpose(flesh->elements[index].gradients));
}

static bool stop_at_limit(Flesh *flesh, size_t index, double least, double step) {
    Mat3 now = flesh_deformation(flesh, index);
    Stretches next;
    if (!find_stretches(mat3_add_scaled(now, solved_deformation_rate(flesh, index), step), least,
                        &next))
        return false;
    bool changed = false;
    for (int k = 0; k < 3; k++) {
        double size = vec3_dot(next.way[k], mat3_apply(&now, next.own[k]));
        double change =
            scalar_clamp(next.size[k], scalar_min(least, size), scalar_max(1 / least, size)) -
            next.size[k];
        if (change != 0)
            restretch(flesh, index, next.own[k], next.way[k], change / step);
        changed |= change != 0;
    }
    return changed;
}

bool flesh_limit_strain(Flesh *flesh, double step) {
    // Most of the time no tet can come near the limit within a step.
    double least = 1 - flesh->softness->strain_limit,
           safe = 1 - least * least - 6 * MAX_STRAIN_A_STEP;
    bool changed = false;
    for (size_t i = 0; flesh->strain >= safe && i < flesh->tet_mesh->tets.count; i++)
        changed |= is_strained(flesh, i, safe) && stop_at_limit(flesh, i, least, step);
    return changed;
}
