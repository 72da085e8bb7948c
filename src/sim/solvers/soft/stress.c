// The material. With F a tet's deformation and J its determinant, the energy for each unit of
// volume is mu (|F|^2 - 3) / 2 - mu ln J, and lambda (J - 1)^2 / 2 with J averaged round each node.
#include "sim/solvers/soft/flesh.h"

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

KERNEL_BUILDS(BundleKernel, find_swellings);
KERNEL_BUILDS(BundleKernel, find_forces);

void flesh_bundle_elements(Flesh *flesh) {
    const Lattice *lattice = flesh->lattice;
    double unit = lattice->spacing;
    size_t size = piece_count(lattice->tets.count, BUNDLE) * sizeof(Bundle);
    flesh->bundles = memset(bytes_aligned_room(&flesh->bundle_room, size), 0, size);
    size = flesh->count * NODE_FIELDS * sizeof(float);
    flesh->fields = memset(bytes_aligned_room(&flesh->field_room, size), 0, size);
    for (size_t i = 0; i < lattice->tets.count; i++) {
        Bundle *bundle = &flesh->bundles[i / BUNDLE];
        const Element *element = &flesh->elements[i];
        for (int k = 0; k < 4; k++)
            bundle->corners[k][i % BUNDLE] = lattice->tets.items[i].at[k];
        for (int k = 0; k < 9; k++)
            bundle->gradients[k / 3][k % 3][i % BUNDLE] =
                (float)(unit * vec3_at(element->gradients.column[k / 3], k % 3));
        bundle->volume[i % BUNDLE] = (float)(element->volume / (unit * unit * unit));
    }
}

static void set_fields(Flesh *flesh, const Mat3 *axes) {
    const Vec3 *rest = flesh->lattice->nodes.items;
    double per_unit = 1 / flesh->lattice->spacing, lag = flesh->viscosity / flesh->shear;
    for (size_t i = 0; i < flesh->count; i++) {
        Vec3 place = mat3_apply_transposed(axes, vec3_sub(flesh->places[i], flesh->places[0]));
        Vec3 flow =
            mat3_apply_transposed(axes, vec3_sub(flesh->nodes[i].solved, flesh->nodes[0].solved));
        const Float3 vectors[] = {
            float3_from(vec3_scale(vec3_sub(place, vec3_sub(rest[i], rest[0])), per_unit)),
            float3_from(vec3_scale(flow, lag * per_unit))};
        memcpy(&flesh->fields[i * NODE_FIELDS], vectors, sizeof vectors);
        flesh->nodes[i].acceleration = vec3_all(0);
        flesh->nodes[i].swelling = 0;
    }
}

static void set_pressures(Flesh *flesh) {
    for (size_t i = 0; i < flesh->lattice->tets.count; i++) {
        const Bundle *bundle = &flesh->bundles[i / BUNDLE];
        double share = bundle->swelling[i % BUNDLE] * flesh->lattice->volumes.items[i];
        UNROLLED for (int k = 0; k < 4; k++) flesh->nodes[bundle->corners[k][i % BUNDLE]]
            .swelling += share;
    }
    double ratio = flesh->bulk / flesh->shear;
    for (size_t i = 0; i < flesh->count; i++) {
        flesh->nodes[i].swelling /= 4 * flesh->nodes[i].volume;
        flesh->fields[i * NODE_FIELDS + NODE_PRESSURE] = (float)(ratio * flesh->nodes[i].swelling);
    }
}

// Accelerations hold the sums meanwhile. They are doubles, and add up to nothing.
static void sum_forces(Flesh *flesh) {
    float strain = 0, flow = 0, hardening = 1;
    for (size_t i = 0; i < flesh->lattice->tets.count; i++) {
        const Bundle *bundle = &flesh->bundles[i / BUNDLE];
        size_t lane = i % BUNDLE;
        Vec3 sum = {0};
        UNROLLED for (int k = 0; k < 3; k++) {
            Vec3 force = {bundle->forces[k][0][lane], bundle->forces[k][1][lane],
                          bundle->forces[k][2][lane]};
            Vec3 *own = &flesh->nodes[bundle->corners[k + 1][lane]].acceleration;
            *own = vec3_add(*own, force);
            sum = vec3_add(sum, force);
        }
        Vec3 *first = &flesh->nodes[bundle->corners[0][lane]].acceleration;
        *first = vec3_sub(*first, sum);
        strain = bundle->strain[lane] > strain ? bundle->strain[lane] : strain;
        flow = bundle->flow[lane] > flow ? bundle->flow[lane] : flow;
        hardening = bundle->hardening[lane] > hardening ? bundle->hardening[lane] : hardening;
    }
    flesh->strain = sqrt((double)strain);
    flesh->strain_rate = flow > 0 ? sqrt((double)flow) * flesh->shear / flesh->viscosity : 0;
    flesh->hardening = hardening;
}

void flesh_find_forces(Flesh *flesh) {
    Mat3 axes = quat_to_mat3(flesh->turn);
    size_t bundles = piece_count(flesh->lattice->tets.count, BUNDLE);
    set_fields(flesh, &axes);
    find_swellings[flesh->isa](flesh->bundles, bundles, flesh->fields);
    set_pressures(flesh);
    find_forces[flesh->isa](flesh->bundles, bundles, flesh->fields);
    sum_forces(flesh);
    double unit = flesh->shear * flesh->lattice->spacing * flesh->lattice->spacing;
    for (Node *node = flesh->nodes; node < flesh->nodes + flesh->count; node++)
        node->acceleration =
            vec3_scale(mat3_apply(&axes, node->acceleration), unit * node->inverse_mass);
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
    double safe = 1 - least * least - 6 * MOST_STRAIN_A_STEP;
    if (flesh->strain < safe)
        return false;
    bool changed = false;
    for (size_t i = 0; i < flesh->lattice->tets.count; i++)
        if (safe <= 0 || flesh->bundles[i / BUNDLE].strain[i % BUNDLE] >= safe * safe)
            changed |= limit_tet(flesh, i, least, step);
    return changed;
}
