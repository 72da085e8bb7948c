// The material. With F a tet's deformation and J its determinant, the energy for each unit of
// volume is mu (|F|^2 - 3) / 2 - mu ln J, and lambda (J - 1)^2 / 2 with J averaged round each node.
#include "sim/solvers/soft/flesh.h"

// Only a failure of the strain limit could take a tet below this share of its volume.
#define LEAST_VOLUME 0.02

// Steps are this share of the longest stable one, and change a tet's strain by at most this much.
#define STABLE_SHARE 0.6
#define MOST_STRAIN_A_STEP 0.05

static inline Mat3 gradient_from(const Element *element, Mat3 edges) {
    return mat3_mul(edges, mat3_transpose(element->gradients));
}

static inline Mat3 solved_edges(const Flesh *flesh, Tet tet) {
    Vec3 origin = flesh->nodes[tet.at[0]].solved;
    return (Mat3){{vec3_sub(flesh->nodes[tet.at[1]].solved, origin),
                   vec3_sub(flesh->nodes[tet.at[2]].solved, origin),
                   vec3_sub(flesh->nodes[tet.at[3]].solved, origin)}};
}

// The first Piola-Kirchhoff stress pulls on the corners. Accelerations hold forces meanwhile.
static inline void apply_stress(Flesh *flesh, Tet tet, const Element *element, Mat3 stress) {
    Mat3 forces = mat3_mul(mat3_scale(stress, -element->volume), element->gradients);
    Vec3 *first = &flesh->nodes[tet.at[0]].acceleration;
    for (int k = 0; k < 3; k++) {
        Vec3 *own = &flesh->nodes[tet.at[k + 1]].acceleration;
        *own = vec3_add(*own, forces.column[k]);
        *first = vec3_sub(*first, forces.column[k]);
    }
}

static inline double strain_square(Mat3 f) {
    return mat3_square(mat3_add_scaled(mat3_mul(mat3_transpose(f), f), MAT3_IDENTITY, -1));
}

__attribute__((flatten)) static void add_shear(Flesh *flesh) {
    double strain = 0, rate = 0, hardening = 1;
    for (size_t i = 0; i < flesh->lattice->tets.count; i++) {
        Tet tet = flesh->lattice->tets.items[i];
        Element *element = &flesh->elements[i];
        Mat3 f = gradient_from(element, tet_edges(flesh->places, tet));
        Mat3 cofactors = element->cofactors = mat3_cofactors(f);
        double j = vec3_dot(f.column[0], cofactors.column[0]),
               inverse = 1 / scalar_max(j, LEAST_VOLUME);
        Mat3 flow = mat3_mul(mat3_transpose(f), gradient_from(element, solved_edges(flesh, tet)));
        flow = mat3_add_scaled(flow, mat3_transpose(flow), 1);
        Mat3 stress = mat3_scale(mat3_add_scaled(f, cofactors, -inverse), flesh->shear);
        apply_stress(flesh, tet, element,
                     mat3_add_scaled(stress, mat3_mul(f, flow), flesh->viscosity));
        for (int k = 0; k < 4; k++)
            flesh->nodes[tet.at[k]].swelling += (j - 1) * element->volume / 4;
        strain = scalar_max(strain, strain_square(f));
        rate = scalar_max(rate, mat3_square(flow));
        hardening =
            scalar_max(hardening, mat3_square(cofactors) * scalar_max(inverse * inverse, 1) - 2);
    }
    flesh->strain = sqrt(strain);
    flesh->strain_rate = sqrt(rate);
    flesh->hardening = hardening;
}

__attribute__((flatten)) void flesh_find_forces(Flesh *flesh) {
    Node *nodes = flesh->nodes, *end = nodes + flesh->count;
    for (Node *node = nodes; node < end; node++) {
        node->acceleration = vec3_all(0);
        node->swelling = 0;
    }
    add_shear(flesh);
    for (Node *node = nodes; node < end; node++)
        node->swelling /= node->volume;
    for (size_t i = 0; i < flesh->lattice->tets.count; i++) {
        Tet tet = flesh->lattice->tets.items[i];
        double swelling = (nodes[tet.at[0]].swelling + nodes[tet.at[1]].swelling +
                           nodes[tet.at[2]].swelling + nodes[tet.at[3]].swelling) /
                          4;
        apply_stress(flesh, tet, &flesh->elements[i],
                     mat3_scale(flesh->elements[i].cofactors, flesh->bulk * swelling));
    }
    for (Node *node = nodes; node < end; node++)
        node->acceleration = vec3_scale(node->acceleration, node->inverse_mass);
}

double flesh_longest_step(const Flesh *flesh) {
    double stable = STABLE_SHARE * 2 / (flesh->frequency * sqrt(flesh->hardening));
    return scalar_min(stable, 2 * MOST_STRAIN_A_STEP / (flesh->strain_rate + 1e-300));
}

double flesh_elastic_energy(const Flesh *flesh) {
    double energy = 0;
    for (size_t i = 0; i < flesh->lattice->tets.count; i++) {
        const Element *element = &flesh->elements[i];
        Mat3 f = gradient_from(element, tet_edges(flesh->places, flesh->lattice->tets.items[i]));
        double j = scalar_max(mat3_determinant(f), LEAST_VOLUME);
        energy += element->volume * flesh->shear * ((mat3_square(f) - 3) / 2 - scalar_log(j));
    }
    for (const Node *node = flesh->nodes; node < flesh->nodes + flesh->count; node++)
        energy += node->volume * flesh->bulk * node->swelling * node->swelling / 2;
    return energy;
}

// Changes how far the tet will be stretched along `own`, which then points along `way`.
static void restretch(Flesh *flesh, Tet tet, const Element *element, Vec3 own, Vec3 way,
                      double rate) {
    Vec3 w = mat3_apply_transposed(&element->gradients, own);
    const double weights[4] = {-w.x - w.y - w.z, w.x, w.y, w.z};
    double lightness = 0;
    for (int k = 0; k < 4; k++)
        lightness += weights[k] * weights[k] * flesh->nodes[tet.at[k]].inverse_mass;
    for (int k = 0; k < 4; k++) {
        Node *node = &flesh->nodes[tet.at[k]];
        Vec3 change = vec3_scale(way, rate / lightness * weights[k] * node->inverse_mass);
        node->free = vec3_add(node->free, change);
        node->solved = vec3_add(node->solved, change);
        node->kept = vec3_add(node->kept, change);
    }
}

// Whether a symmetric matrix is positive definite, by Sylvester's test.
static bool is_positive(Mat3 m) {
    const Vec3 *c = m.column;
    return c[0].x > 0 && c[0].x * c[1].y > c[0].y * c[0].y && mat3_determinant(m) > 0;
}

static bool limit_tet(Flesh *flesh, size_t index, double least, double step) {
    Tet tet = flesh->lattice->tets.items[index];
    const Element *element = &flesh->elements[index];
    Mat3 f = gradient_from(
        element, mat3_add_scaled(tet_edges(flesh->places, tet), solved_edges(flesh, tet), step));
    Mat3 squares = mat3_mul(mat3_transpose(f), f);
    double bound = 0.999 * least * least;
    bool inverted = mat3_determinant(f) <= 0;
    if (!inverted && is_positive(mat3_add_scaled(squares, MAT3_IDENTITY, -bound)) &&
        is_positive(mat3_add_scaled(MAT3_IDENTITY, squares, -bound)))
        return false;
    Quat turn;
    Vec3 principal = mat3_principal(squares, &turn);
    Mat3 own = quat_to_mat3(turn), ways = mat3_mul(f, own), across = mat3_cofactors(ways);
    for (int k = 0; k < 3; k++) {
        // The shortest way is known from the other two, even once it has passed through zero.
        bool is_shortest = vec3_at(principal, k) == vec3_least(principal);
        Vec3 way = vec3_unit(is_shortest ? across.column[k] : ways.column[k]);
        double stretch = vec3_dot(way, ways.column[k]),
               change = scalar_clamp(stretch, least, 1 / least) - stretch;
        if (change != 0)
            restretch(flesh, tet, element, own.column[k], way, change / step);
    }
    return true;
}

bool flesh_limit_strain(Flesh *flesh, double step) {
    double least = 1 - flesh->softness->strain_limit;
    // Most of the time no tet can come near the limit within a step.
    if (flesh->strain + 6 * MOST_STRAIN_A_STEP < 1 - least * least)
        return false;
    bool changed = false;
    for (size_t i = 0; i < flesh->lattice->tets.count; i++)
        changed |= limit_tet(flesh, i, least, step);
    return changed;
}
