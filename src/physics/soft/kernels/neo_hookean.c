// SIMD Neo-Hookean kernel: dilations and nodal forces of many tetrahedra at once. It is compiled
// once for each instruction set.
//
// With F = 1 + H, each formula is written in H, so that nothing cancels near rest.
#include "core/base/cpu.h"
#include "core/math/real.h"
#include "physics/soft/tet_batch.h"

TetBatchKernel KERNEL_VARIANT(compute_dilations), KERNEL_VARIANT(compute_forces);

// By columns.
typedef struct {
    Real3 at[3];
} Mat3Lanes;

typedef struct {
    Mat3Lanes gradients, displacement, velocity; // the last two are gradients too
    Real pressure;
} TetLanes;

static inline Real3 apply(const Mat3Lanes *m, Real3 v) {
    return real3_add_scaled(real3_add_scaled(real3_scale(m->at[0], v.x), m->at[1], v.y), m->at[2],
                            v.z);
}

static inline Mat3Lanes multiply(Mat3Lanes a, Mat3Lanes b) {
    return (Mat3Lanes){{apply(&a, b.at[0]), apply(&a, b.at[1]), apply(&a, b.at[2])}};
}

static inline Mat3Lanes transpose(Mat3Lanes m) {
    const Real3 *c = m.at;
    return (Mat3Lanes){
        {{c[0].x, c[1].x, c[2].x}, {c[0].y, c[1].y, c[2].y}, {c[0].z, c[1].z, c[2].z}}};
}

static inline Mat3Lanes add(Mat3Lanes a, Mat3Lanes b) {
    return (Mat3Lanes){
        {real3_add(a.at[0], b.at[0]), real3_add(a.at[1], b.at[1]), real3_add(a.at[2], b.at[2])}};
}

static inline Mat3Lanes scale(Mat3Lanes m, Real s) {
    return (Mat3Lanes){{real3_scale(m.at[0], s), real3_scale(m.at[1], s), real3_scale(m.at[2], s)}};
}

static inline Mat3Lanes add_diagonal(Mat3Lanes m, Real s) {
    m.at[0].x += s;
    m.at[1].y += s;
    m.at[2].z += s;
    return m;
}

static inline Mat3Lanes cofactors_of(Mat3Lanes m) {
    const Real3 *c = m.at;
    return (Mat3Lanes){{real3_cross(c[1], c[2]), real3_cross(c[2], c[0]), real3_cross(c[0], c[1])}};
}

static inline Real trace(Mat3Lanes m) { return m.at[0].x + m.at[1].y + m.at[2].z; }

static inline Real norm_squared(Mat3Lanes m) {
    return real3_dot(m.at[0], m.at[0]) + real3_dot(m.at[1], m.at[1]) + real3_dot(m.at[2], m.at[2]);
}

static inline Real3 vector_at(const Real *fields) {
    return (Real3){fields[0], fields[1], fields[2]};
}

static inline TetLanes load_tets(const TetBatch *batch, int first, const float *nodes) {
    TetLanes tets;
    Real origin[NODE_FIELDS], corner[NODE_FIELDS];
    real_gather(nodes, &batch->nodes[0][first], origin);
    tets.pressure = origin[NODE_PRESSURE];
    UNROLLED for (int k = 0; k < 3; k++) {
        real_gather(nodes, &batch->nodes[k + 1][first], corner);
        tets.displacement.at[k] =
            real3_sub(vector_at(corner + NODE_DISPLACEMENT), vector_at(origin + NODE_DISPLACEMENT));
        tets.velocity.at[k] =
            real3_sub(vector_at(corner + NODE_VELOCITY), vector_at(origin + NODE_VELOCITY));
        tets.pressure += corner[NODE_PRESSURE];
        tets.gradients.at[k] = (Real3){real_load(&batch->gradients[k][0][first]),
                                       real_load(&batch->gradients[k][1][first]),
                                       real_load(&batch->gradients[k][2][first])};
    }
    tets.displacement = multiply(tets.displacement, transpose(tets.gradients));
    tets.velocity = multiply(tets.velocity, transpose(tets.gradients));
    tets.pressure /= 4;
    return tets;
}

// J - 1, less the trace of H.
static inline Real dilation_nonlinear_part(Mat3Lanes h) {
    Mat3Lanes minors = cofactors_of(h);
    return trace(minors) + real3_dot(h.at[0], minors.at[0]);
}

__attribute__((flatten)) void KERNEL_VARIANT(compute_dilations)(TetBatch *batches, size_t count,
                                                                const float *nodes) {
    for (TetBatch *batch = batches; batch < batches + count; batch++) {
        for (int first = 0; first < TET_BATCH; first += LANES) {
            Mat3Lanes h = load_tets(batch, first, nodes).displacement;
            real_store_unaligned(&batch->dilation[first], trace(h) + dilation_nonlinear_part(h));
        }
    }
}

static inline void compute_lane_forces(TetBatch *batch, int first, const float *nodes) {
    TetLanes tets = load_tets(batch, first, nodes);
    Mat3Lanes h = tets.displacement, f = add_diagonal(h, real_splat(1)),
              twice = add(h, transpose(h));
    Mat3Lanes cofactors = cofactors_of(f);
    Real nonlinear = dilation_nonlinear_part(h), dilation = trace(h) + nonlinear;
    Real inverse = 1 / real_max(1 + dilation, real_splat(MIN_VOLUME));
    // F less its cofactors over J.
    Mat3Lanes stress = add(add(twice, scale(h, dilation)), scale(cofactors_of(h), real_splat(-1)));
    stress = scale(add_diagonal(stress, nonlinear), inverse);
    Mat3Lanes rate = multiply(transpose(f), tets.velocity);
    rate = add(rate, transpose(rate));
    stress = add(add(stress, multiply(f, rate)), scale(cofactors, tets.pressure));
    Mat3Lanes forces = multiply(scale(stress, -real_load(&batch->volume[first])), tets.gradients);
    UNROLLED for (int k = 0; k < 3; k++) {
        real_store_unaligned(&batch->forces[k][0][first], forces.at[k].x);
        real_store_unaligned(&batch->forces[k][1][first], forces.at[k].y);
        real_store_unaligned(&batch->forces[k][2][first], forces.at[k].z);
    }
    real_store_unaligned(&batch->strain[first],
                         norm_squared(add(twice, multiply(transpose(h), h))));
    real_store_unaligned(&batch->strain_rate[first], norm_squared(rate));
    real_store_unaligned(&batch->hardening[first],
                         norm_squared(cofactors) * real_max(inverse * inverse, real_splat(1)) - 2);
}

__attribute__((flatten)) void KERNEL_VARIANT(compute_forces)(TetBatch *batches, size_t count,
                                                             const float *nodes) {
    for (TetBatch *batch = batches; batch < batches + count; batch++)
        for (int first = 0; first < TET_BATCH; first += LANES)
            compute_lane_forces(batch, first, nodes);
}
