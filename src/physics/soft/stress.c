// Neo-Hookean material. With F a tet's deformation gradient and J its determinant, the energy
// density is mu (|F|^2 - 3) / 2 - mu ln J, and lambda (J - 1)^2 / 2 with J averaged round each
// node.
#include "physics/soft/soft_body.h"

// Steps are this fraction of the longest stable one.
#define CFL_NUMBER 0.6

DECLARE_KERNEL(VolumeKernel, sum_volume_changes);
DECLARE_KERNEL(ForceKernel, sum_forces);
DECLARE_KERNEL(StretchKernel, find_stretched);

void soft_body_batch_elements(SoftBody *soft) {
    const TetMesh *tet_mesh = soft->tet_mesh;
    double unit = tet_mesh->spacing;
    TetArrays *arrays = &soft->arrays;
    arrays->batch_count = pool_range_count(tet_mesh->tets.count, TET_BATCH);
    size_t size = arrays->batch_count * sizeof(TetBatch) +
                  soft->node_count * (NODE_FIELDS * sizeof(float) + sizeof(Float4));
    arrays->batches = memset(bytes_reserve_aligned(&soft->array_memory, size), 0, size);
    arrays->fields = (float *)(arrays->batches + arrays->batch_count);
    arrays->sums = (Float4 *)(arrays->fields + soft->node_count * NODE_FIELDS);
    soft->stretched = memory_new(arrays->batch_count * TET_BATCH, sizeof *soft->stretched);
    for (size_t i = 0; i < tet_mesh->tets.count; i++) {
        TetBatch *batch = &arrays->batches[i / TET_BATCH];
        const TetElement *element = &soft->elements[i];
        for (int k = 0; k < 4; k++)
            batch->nodes[k][i % TET_BATCH] = tet_mesh->tets.items[i].at[k];
        for (int k = 0; k < 9; k++)
            batch->gradients[k / 3][k % 3][i % TET_BATCH] =
                (float)(unit * vec3_at(element->gradients.column[k / 3], k % 3));
        batch->volume[i % TET_BATCH] = (float)(element->volume / (unit * unit * unit));
    }
}

// Of a node that is `offset` from the first, in the corotated frame.
static inline Vec3 displacement(const SoftBody *soft, const Mat3 *axes, size_t node, Vec3 offset) {
    const Vec3 *rest = soft->tet_mesh->nodes.items;
    return vec3_sub(mat3_apply_transposed(axes, offset), vec3_sub(rest[node], rest[0]));
}

static inline void set_field(const SoftBody *soft, size_t node, int field, Vec3 value) {
    float *fields = &soft->arrays.fields[node * NODE_FIELDS + (size_t)field];
    fields[0] = (float)value.x;
    fields[1] = (float)value.y;
    fields[2] = (float)value.z;
}

static void set_fields(SoftBody *soft, const Mat3 *axes) {
    double per_unit = 1 / soft->tet_mesh->spacing;
    Mat3 rate_axes = mat3_scale(*axes, soft->viscosity / soft->mu * per_unit);
    Vec3 origin = soft->positions[0], velocity = soft->nodes[0].solved;
    for (size_t i = 0; i < soft->node_count; i++) {
        set_field(soft, i, NODE_DISPLACEMENT,
                  vec3_scale(displacement(soft, axes, i, vec3_sub(soft->positions[i], origin)),
                             per_unit));
        set_field(soft, i, NODE_VELOCITY,
                  mat3_apply_transposed(&rate_axes, vec3_sub(soft->nodes[i].solved, velocity)));
    }
    memset(soft->arrays.sums, 0, soft->node_count * sizeof(Float4));
}

static void set_pressures(SoftBody *soft) {
    double ratio = soft->lambda / soft->mu, unit = soft->tet_mesh->spacing;
    for (size_t i = 0; i < soft->node_count; i++) {
        SoftNode *node = &soft->nodes[i];
        node->dilation =
            soft->arrays.sums[i][SUM_SCRATCH] * (unit * unit * unit / 4) / node->volume;
        soft->arrays.fields[i * NODE_FIELDS + NODE_PRESSURE] = (float)(ratio * node->dilation);
        soft->arrays.sums[i] = (Float4){0};
    }
}

// The floats' rounding leaves a net force, which is taken out so that momentum is conserved.
static void set_accelerations(SoftBody *soft, Mat3 axes) {
    const Float4 *sums = soft->arrays.sums;
    Vec3 net = {0};
    for (size_t i = 0; i < soft->node_count; i++)
        net = vec3_add(net, (Vec3){sums[i][0], sums[i][1], sums[i][2]});
    axes = mat3_scale(axes, soft->mu * soft->tet_mesh->spacing * soft->tet_mesh->spacing);
    Vec3 correction = vec3_scale(mat3_apply(&axes, net), -1 / soft->mass);
    for (size_t i = 0; i < soft->node_count; i++)
        soft->nodes[i].acceleration = vec3_add_scaled(
            correction, mat3_apply(&axes, (Vec3){sums[i][0], sums[i][1], sums[i][2]}),
            soft->nodes[i].inverse_mass);
}

void soft_body_compute_forces(SoftBody *soft) {
    Mat3 axes = quat_to_mat3(soft->orientation);
    set_fields(soft, &axes);
    sum_volume_changes[soft->isa](soft->arrays);
    set_pressures(soft);
    TetMaxima maxima = sum_forces[soft->isa](soft->arrays);
    soft->strain = sqrt((double)maxima.strain);
    soft->strain_rate =
        maxima.strain_rate > 0 ? sqrt((double)maxima.strain_rate) * soft->mu / soft->viscosity : 0;
    soft->hardening = maxima.hardening;
    set_accelerations(soft, axes);
    soft_body_add_limit_forces(soft);
}

size_t soft_body_find_stretched(SoftBody *soft, double step, double min_strain,
                                double min_stretch) {
    if (soft->strain < min_strain)
        return 0;
    Mat3 axes = quat_to_mat3(soft->orientation);
    double per_unit = 1 / soft->tet_mesh->spacing;
    Vec3 origin = vec3_add_scaled(soft->positions[0], soft->nodes[0].solved, step);
    for (size_t i = 0; step > 0 && i < soft->node_count; i++) {
        Vec3 offset =
            vec3_sub(vec3_add_scaled(soft->positions[i], soft->nodes[i].solved, step), origin);
        set_field(soft, i, NODE_DISPLACEMENT,
                  vec3_scale(displacement(soft, &axes, i, offset), per_unit));
    }
    size_t count = find_stretched[soft->isa](soft->arrays, (float)scalar_max(min_strain, 0),
                                             (float)min_stretch, soft->stretched);
    while (count && soft->stretched[count - 1] >= soft->tet_mesh->tets.count) // unused lanes
        count--;
    return count;
}

double soft_body_max_step(const SoftBody *soft) {
    double frequency_squared =
        soft->frequency * soft->frequency * soft->hardening + soft->limit_frequency_squared;
    double stable = CFL_NUMBER * 2 / (sqrt(frequency_squared));
    return scalar_min(stable, 2 * MAX_STRAIN_PER_STEP / (soft->strain_rate + 1e-300));
}

// Of a ratio of volumes. Near 1, a short series is exact to rounding.
static double log_volume(double ratio) {
    double z = (ratio - 1) / (ratio + 1), s = z * z;
    if (s > 0.01)
        return scalar_log(scalar_max(ratio, MIN_VOLUME));
    return 2 * z *
           (1 +
            s * (1.0 / 3 +
                 s * (1.0 / 5 + s * (1.0 / 7 + s * (1.0 / 9 + s * (1.0 / 11 + s * (1.0 / 13)))))));
}

double soft_body_elastic_energy(const SoftBody *soft) {
    double energy = soft->limit_energy;
    for (size_t i = 0; i < soft->tet_mesh->tets.count; i++) {
        const TetElement *element = &soft->elements[i];
        Mat3 f = soft_body_deformation_gradient(soft, i);
        energy += element->volume * soft->mu *
                  ((mat3_norm_squared(f) - 3) / 2 - log_volume(mat3_determinant(f)));
    }
    for (const SoftNode *node = soft->nodes; node < soft->nodes + soft->node_count; node++)
        energy += node->volume * soft->lambda * node->dilation * node->dilation / 2;
    return energy;
}
