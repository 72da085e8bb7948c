// Averages a model's emission over each triangle, for light sampling.
#include "render/materials/kernels/mesh_attributes.h"

// The fewer triangles glow, the more points each gets.
enum { POINT_BUDGET = 1 << 18, MAX_POINTS_PER_SIDE = 32 };

TriangleEmissionKernel KERNEL_VARIANT(average_triangle_emission);

static Real3 mean_emission(const MeshMaterials *materials, MeshPoint *point, int side,
                           Mask active) {
    Real3 sum = real3_splat(0);
    float step = 1 / (float)side;
    for (int row = 0; row < side; row++) {
        for (int column = 0; column < side; column++) {
            point->barycentrics = sample_barycentrics((Real2){
                real_splat(((float)column + 0.5f) * step), real_splat(((float)row + 0.5f) * step)});
            sum = real3_add(sum, emission_at(materials, point, step, active));
        }
    }
    return real3_scale(sum, real_splat(step * step));
}

void KERNEL_VARIANT(average_triangle_emission)(const MeshMaterials *materials, const Mesh *mesh,
                                               Float3 *emissions) {
    size_t count = mesh->triangles.count, glowing = 1;
    for (size_t i = 0; i < count; i++)
        glowing += triangle_material(materials, mesh, i)->emits;
    int side = (int)scalar_clamp(sqrt(POINT_BUDGET / (double)glowing), 1, MAX_POINTS_PER_SIDE);
    for (size_t first = 0; first < count; first += LANES) {
        int lanes = count - first < LANES ? (int)(count - first) : LANES;
        bool any = false;
        for (int lane = 0; lane < lanes; lane++)
            any |= triangle_material(materials, mesh, first + (size_t)lane)->emits;
        MeshPoint point = {mesh, ints_iota() + (int32_t)first};
        Real3 mean =
            any ? mean_emission(materials, &point, side, mask_below(lanes)) : real3_splat(0);
        for (int lane = 0; lane < lanes; lane++)
            emissions[first + (size_t)lane] = float3_from(real3_lane(&mean, lane));
    }
}
