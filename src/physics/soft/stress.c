// The material. With F a tet's deformation and J its determinant, the energy for each unit of
// volume is mu (|F|^2 - 3) / 2 - mu ln J, and lambda (J - 1)^2 / 2 with J averaged round each node.
#include "physics/soft/soft_body.h"

// Steps are this share of the longest stable one.
#define STABLE_SHARE 0.6

KERNEL_BUILDS(BundleKernel, find_swellings);
KERNEL_BUILDS(BundleKernel, find_forces);

void flesh_bundle_elements(Flesh *flesh) {
    const TetMesh *tet_mesh = flesh->tet_mesh;
    double unit = tet_mesh->spacing;
    size_t size = piece_count(tet_mesh->tets.count, BUNDLE) * sizeof(Bundle);
    flesh->bundles = memset(bytes_aligned_room(&flesh->bundle_room, size), 0, size);
    size = flesh->count * NODE_FIELDS * sizeof(float);
    flesh->fields = memset(bytes_aligned_room(&flesh->field_room, size), 0, size);
    for (size_t i = 0; i < tet_mesh->tets.count; i++) {
        Bundle *bundle = &flesh->bundles[i / BUNDLE];
        const Element *element = &flesh->elements[i];
        for (int k = 0; k < 4; k++)
            bundle->corners[k][i % BUNDLE] = tet_mesh->tets.items[i].at[k];
        for (int k = 0; k < 9; k++)
            bundle->gradients[k / 3][k % 3][i % BUNDLE] =
                (float)(unit * vec3_at(element->gradients.column[k / 3], k % 3));
        bundle->volume[i % BUNDLE] = (float)(element->volume / (unit * unit * unit));
    }
}

static void set_fields(Flesh *flesh, const Mat3 *axes) {
    const Vec3 *rest = flesh->tet_mesh->nodes.items;
    double per_unit = 1 / flesh->tet_mesh->spacing, lag = flesh->viscosity / flesh->shear;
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
    for (size_t i = 0; i < flesh->tet_mesh->tets.count; i++) {
        const Bundle *bundle = &flesh->bundles[i / BUNDLE];
        double share = bundle->swelling[i % BUNDLE] * flesh->tet_mesh->volumes.items[i];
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
    for (size_t i = 0; i < flesh->tet_mesh->tets.count; i++) {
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
    size_t bundles = piece_count(flesh->tet_mesh->tets.count, BUNDLE);
    set_fields(flesh, &axes);
    find_swellings[flesh->isa](flesh->bundles, bundles, flesh->fields);
    set_pressures(flesh);
    find_forces[flesh->isa](flesh->bundles, bundles, flesh->fields);
    sum_forces(flesh);
    double unit = flesh->shear * flesh->tet_mesh->spacing * flesh->tet_mesh->spacing;
    for (Node *node = flesh->nodes; node < flesh->nodes + flesh->count; node++)
        node->acceleration =
            vec3_scale(mat3_apply(&axes, node->acceleration), unit * node->inverse_mass);
    flesh_resist_excess(flesh);
}

double flesh_longest_step(const Flesh *flesh) {
    double square = flesh->frequency * flesh->frequency * flesh->hardening +
                    flesh->shear_frequency * flesh->shear_frequency * flesh->excess_hardening;
    double stable = STABLE_SHARE * 2 / (sqrt(square));
    return scalar_min(stable, 2 * MAX_STRAIN_A_STEP / (flesh->strain_rate + 1e-300));
}

double flesh_elastic_energy(const Flesh *flesh) {
    double energy = flesh->excess_energy;
    for (size_t i = 0; i < flesh->tet_mesh->tets.count; i++) {
        const Element *element = &flesh->elements[i];
        Mat3 f = flesh_deformation(flesh, i);
        double j = scalar_max(mat3_determinant(f), MIN_VOLUME);
        energy += element->volume * flesh->shear * ((mat3_square(f) - 3) / 2 - scalar_log(j));
    }
    for (const Node *node = flesh->nodes; node < flesh->nodes + flesh->count; node++)
        energy += node->volume * flesh->bulk * node->swelling * node->swelling / 2;
    return energy;
}
