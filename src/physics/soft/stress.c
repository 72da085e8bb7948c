// Neo-Hookean material. With F a tet's deformation gradient and J its determinant, the energy
// density is mu (|F|^2 - 3) / 2 - mu ln J, and lambda (J - 1)^2 / 2 with J averaged round each
// node.
#include "physics/soft/soft_body.h"

// A mode of frequency w, damped at a rate c, is stable for steps h with (w h)^2 + 2 c h < 4. This
// leaves a margin for what a step may stiffen.
#define STABILITY_BOUND 3.2

// The strain limit's penalty stiffens faster, so it counts this many times.
#define PENALTY_MARGIN 2

DECLARE_KERNEL(VolumeKernel, sum_volume_changes);
DECLARE_KERNEL(ForceKernel, sum_forces);
DECLARE_KERNEL(EnergyKernel, sum_energy);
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

static inline void set_field(const SoftBody *soft, size_t node, int field, Vec3 value) {
    float *fields = &soft->arrays.fields[node * NODE_FIELDS + (size_t)field];
    fields[0] = (float)value.x;
    fields[1] = (float)value.y;
    fields[2] = (float)value.z;
}

// From the first node, in the corotated frame, after a step with the `solved` velocities.
static inline void set_displacements(const SoftBody *soft, double step) {
    Mat3 axes = quat_to_mat3(soft->orientation);
    const Vec3 *rest = soft->tet_mesh->nodes.items;
    double per_unit = 1 / soft->tet_mesh->spacing;
    Vec3 origin = vec3_add_scaled(soft->positions[0], soft->nodes[0].solved, step);
    for (size_t i = 0; i < soft->node_count; i++) {
        Vec3 position = step > 0 ? vec3_add_scaled(soft->positions[i], soft->nodes[i].solved, step)
                                 : soft->positions[i];
        Vec3 local = mat3_apply_transposed(&axes, vec3_sub(position, origin));
        set_field(soft, i, NODE_DISPLACEMENT,
                  vec3_scale(vec3_sub(local, vec3_sub(rest[i], rest[0])), per_unit));
    }
}

static void set_velocities(const SoftBody *soft, Mat3 axes) {
    axes = mat3_scale(axes, soft->viscosity / (soft->mu * soft->tet_mesh->spacing));
    Vec3 origin = soft->nodes[0].solved;
    for (size_t i = 0; i < soft->node_count; i++)
        set_field(soft, i, NODE_VELOCITY,
                  mat3_apply_transposed(&axes, vec3_sub(soft->nodes[i].solved, origin)));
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
    set_displacements(soft, 0);
    set_velocities(soft, axes);
    memset(soft->arrays.sums, 0, soft->node_count * sizeof(Float4));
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
    if (step > 0)
        set_displacements(soft, step);
    size_t count = find_stretched[soft->isa](soft->arrays, (float)scalar_max(min_strain, 0),
                                             (float)min_stretch, soft->stretched);
    while (count && soft->stretched[count - 1] >= soft->tet_mesh->tets.count) // unused lanes
        count--;
    return count;
}

double soft_body_max_step(const SoftBody *soft) {
    double squared = soft->frequency * soft->frequency * soft->hardening +
                     PENALTY_MARGIN * soft->limit_frequency_squared;
    double viscous = soft->viscosity / soft->mu * soft->shear_frequency * soft->shear_frequency;
    // soft_body_damp never takes more than all of the velocity, however long the step.
    double damping = soft->damping_rate / (1 + soft->damping_rate / sqrt(squared));
    double rate = viscous * soft->hardening + damping;
    double stable = STABILITY_BOUND / (rate + sqrt(rate * rate + STABILITY_BOUND * squared));
    return scalar_min(stable, 2 * MAX_STRAIN_PER_STEP / (soft->strain_rate + 1e-300));
}

double soft_body_elastic_energy(const SoftBody *soft) {
    double unit = soft->tet_mesh->spacing;
    set_displacements(soft, 0);
    double energy =
        soft->limit_energy + soft->mu * unit * unit * unit * sum_energy[soft->isa](soft->arrays);
    for (const SoftNode *node = soft->nodes; node < soft->nodes + soft->node_count; node++)
        energy += node->volume * soft->lambda * node->dilation * node->dilation / 2;
    return energy;
}
