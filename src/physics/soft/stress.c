// Neo-Hookean material. With F a tet's deformation gradient and J its determinant, the energy
// density is mu (|F|^2 - 3) / 2 - mu ln J, and lambda (J - 1)^2 / 2 with J averaged round each
// node.
#include "physics/soft/soft_body.h"

// Steps are this fraction of the longest stable one.
#define CFL_NUMBER 0.6

DECLARE_KERNEL(TetBatchKernel, compute_dilations);
DECLARE_KERNEL(TetBatchKernel, compute_forces);

void soft_body_batch_elements(SoftBody *soft) {
    const TetMesh *tet_mesh = soft->tet_mesh;
    double unit = tet_mesh->spacing;
    size_t size = pool_range_count(tet_mesh->tets.count, TET_BATCH) * sizeof(TetBatch);
    soft->batches = memset(bytes_reserve_aligned(&soft->batch_memory, size), 0, size);
    size = soft->node_count * NODE_FIELDS * sizeof(float);
    soft->fields = memset(bytes_reserve_aligned(&soft->field_memory, size), 0, size);
    for (size_t i = 0; i < tet_mesh->tets.count; i++) {
        TetBatch *batch = &soft->batches[i / TET_BATCH];
        const TetElement *element = &soft->elements[i];
        for (int k = 0; k < 4; k++)
            batch->nodes[k][i % TET_BATCH] = tet_mesh->tets.items[i].at[k];
        for (int k = 0; k < 9; k++)
            batch->gradients[k / 3][k % 3][i % TET_BATCH] =
                (float)(unit * vec3_at(element->gradients.column[k / 3], k % 3));
        batch->volume[i % TET_BATCH] = (float)(element->volume / (unit * unit * unit));
    }
}

static void set_fields(SoftBody *soft, const Mat3 *axes) {
    const Vec3 *rest = soft->tet_mesh->nodes.items;
    double per_unit = 1 / soft->tet_mesh->spacing, relaxation_time = soft->viscosity / soft->mu;
    for (size_t i = 0; i < soft->node_count; i++) {
        Vec3 position =
            mat3_apply_transposed(axes, vec3_sub(soft->positions[i], soft->positions[0]));
        Vec3 rate =
            mat3_apply_transposed(axes, vec3_sub(soft->nodes[i].solved, soft->nodes[0].solved));
        const Float3 vectors[] = {
            float3_from(vec3_scale(vec3_sub(position, vec3_sub(rest[i], rest[0])), per_unit)),
            float3_from(vec3_scale(rate, relaxation_time * per_unit))};
        memcpy(&soft->fields[i * NODE_FIELDS], vectors, sizeof vectors);
        soft->nodes[i].acceleration = vec3_splat(0);
        soft->nodes[i].dilation = 0;
    }
}

static void set_pressures(SoftBody *soft) {
    for (size_t i = 0; i < soft->tet_mesh->tets.count; i++) {
        const TetBatch *batch = &soft->batches[i / TET_BATCH];
        double volume_change = batch->dilation[i % TET_BATCH] * soft->tet_mesh->volumes.items[i];
        UNROLLED for (int k = 0; k < 4; k++) soft->nodes[batch->nodes[k][i % TET_BATCH]].dilation +=
            volume_change;
    }
    double ratio = soft->lambda / soft->mu;
    for (size_t i = 0; i < soft->node_count; i++) {
        soft->nodes[i].dilation /= 4 * soft->nodes[i].volume;
        soft->fields[i * NODE_FIELDS + NODE_PRESSURE] = (float)(ratio * soft->nodes[i].dilation);
    }
}

// Accelerations hold the sums meanwhile. They are doubles, and add up to nothing.
static void sum_forces(SoftBody *soft) {
    float strain = 0, rate = 0, hardening = 1;
    for (size_t i = 0; i < soft->tet_mesh->tets.count; i++) {
        const TetBatch *batch = &soft->batches[i / TET_BATCH];
        size_t lane = i % TET_BATCH;
        Vec3 sum = {0};
        UNROLLED for (int k = 0; k < 3; k++) {
            Vec3 force = {batch->forces[k][0][lane], batch->forces[k][1][lane],
                          batch->forces[k][2][lane]};
            Vec3 *acceleration = &soft->nodes[batch->nodes[k + 1][lane]].acceleration;
            *acceleration = vec3_add(*acceleration, force);
            sum = vec3_add(sum, force);
        }
        Vec3 *first = &soft->nodes[batch->nodes[0][lane]].acceleration;
        *first = vec3_sub(*first, sum);
        strain = batch->strain[lane] > strain ? batch->strain[lane] : strain;
        rate = batch->strain_rate[lane] > rate ? batch->strain_rate[lane] : rate;
        hardening = batch->hardening[lane] > hardening ? batch->hardening[lane] : hardening;
    }
    soft->strain = sqrt((double)strain);
    soft->strain_rate = rate > 0 ? sqrt((double)rate) * soft->mu / soft->viscosity : 0;
    soft->hardening = hardening;
}

void soft_body_compute_forces(SoftBody *soft) {
    Mat3 axes = quat_to_mat3(soft->orientation);
    size_t batches = pool_range_count(soft->tet_mesh->tets.count, TET_BATCH);
    set_fields(soft, &axes);
    compute_dilations[soft->isa](soft->batches, batches, soft->fields);
    set_pressures(soft);
    compute_forces[soft->isa](soft->batches, batches, soft->fields);
    sum_forces(soft);
    double unit = soft->mu * soft->tet_mesh->spacing * soft->tet_mesh->spacing;
    for (SoftNode *node = soft->nodes; node < soft->nodes + soft->node_count; node++)
        node->acceleration =
            vec3_scale(mat3_apply(&axes, node->acceleration), unit * node->inverse_mass);
    soft_body_add_limit_forces(soft);
}

double soft_body_max_step(const SoftBody *soft) {
    double frequency_squared =
        soft->frequency * soft->frequency * soft->hardening +
        soft->shear_frequency * soft->shear_frequency * soft->limit_hardening;
    double stable = CFL_NUMBER * 2 / (sqrt(frequency_squared));
    return scalar_min(stable, 2 * MAX_STRAIN_PER_STEP / (soft->strain_rate + 1e-300));
}

double soft_body_elastic_energy(const SoftBody *soft) {
    double energy = soft->limit_energy;
    for (size_t i = 0; i < soft->tet_mesh->tets.count; i++) {
        const TetElement *element = &soft->elements[i];
        Mat3 f = soft_body_deformation_gradient(soft, i);
        double j = scalar_max(mat3_determinant(f), MIN_VOLUME);
        energy += element->volume * soft->mu * ((mat3_norm_squared(f) - 3) / 2 - scalar_log(j));
    }
    for (const SoftNode *node = soft->nodes; node < soft->nodes + soft->node_count; node++)
        energy += node->volume * soft->lambda * node->dilation * node->dilation / 2;
    return energy;
}
