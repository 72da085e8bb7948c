// SIMD Neo-Hookean kernel: dilations and nodal forces of many tetrahedra at once. It is compiled
// once for each instruction set.
//
// With F = 1 + H, each formula is written in H, so that nothing cancels near rest.
#include "core/base/cpu.h"
#include "core/math/real.h"
#include "physics/soft/tet_batch.h"

VolumeKernel KERNEL_VARIANT(sum_volume_changes);
ForceKernel KERNEL_VARIANT(sum_forces);
EnergyKernel KERNEL_VARIANT(sum_energy);
StretchKernel KERNEL_VARIANT(find_stretched);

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

#define FOR_EACH_LANE_GROUP(batch, first, arrays)                                                  \
    for (TetBatch * (batch) = (arrays).batches; (batch) < (arrays).batches + (arrays).batch_count; \
         (batch)++)                                                                                \
        for (int(first) = 0; (first) < TET_BATCH; (first) += LANES)

__attribute__((flatten)) void KERNEL_VARIANT(sum_volume_changes)(TetArrays arrays) {
    FOR_EACH_LANE_GROUP(batch, first, arrays) {
        Mat3Lanes h = load_tets(batch, first, arrays.fields).displacement;
        float changes[LANES];
        real_store_unaligned(changes, (trace(h) + dilation_nonlinear_part(h)) *
                                          real_load(&batch->volume[first]));
        for (int lane = 0; lane < LANES; lane++)
            UNROLLED for (int k = 0; k < 4; k++)
                arrays.sums[batch->nodes[k][first + lane]][SUM_SCRATCH] += changes[lane];
    }
}

// `forces` are on the last three nodes.
static inline void scatter_forces(const TetBatch *batch, int first, Mat3Lanes forces,
                                  Float4 *sums) {
    static const uint32_t IN_ORDER[TET_BATCH] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                 8, 9, 10, 11, 12, 13, 14, 15};
    const Real3 *f = forces.at;
    Real3 rest = real3_add(real3_add(f[0], f[1]), f[2]);
    Real zero = real_splat(0);
    alignas(64) Float4 pairs[2][LANES][2];
    real_scatter((float *)pairs[0], IN_ORDER,
                 (Real[]){-rest.x, -rest.y, -rest.z, zero, f[0].x, f[0].y, f[0].z, zero});
    real_scatter((float *)pairs[1], IN_ORDER,
                 (Real[]){f[1].x, f[1].y, f[1].z, zero, f[2].x, f[2].y, f[2].z, zero});
    for (int lane = 0; lane < LANES; lane++)
        UNROLLED for (int k = 0; k < 4; k++) sums[batch->nodes[k][first + lane]] +=
            pairs[k / 2][lane][k % 2];
}

typedef struct {
    Real strain, strain_rate, hardening;
} MaximaLanes;

static inline void sum_lane_forces(TetArrays arrays, TetBatch *batch, int first,
                                   MaximaLanes *maxima) {
    TetLanes tets = load_tets(batch, first, arrays.fields);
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
    Real strain = norm_squared(add(twice, multiply(transpose(h), h)));
    real_store_unaligned(&batch->strain[first], strain);
    maxima->strain = real_max(maxima->strain, strain);
    maxima->strain_rate = real_max(maxima->strain_rate, norm_squared(rate));
    maxima->hardening =
        real_max(maxima->hardening,
                 norm_squared(cofactors) * real_max(inverse * inverse, real_splat(1)) - 2);
    scatter_forces(batch, first, forces, arrays.sums);
}

static inline float max_lane(Real a) {
    double greatest = 0;
    for (int lane = 0; lane < LANES; lane++)
        greatest = scalar_max(greatest, real_lane(&a, lane));
    return (float)greatest;
}

__attribute__((flatten)) TetMaxima KERNEL_VARIANT(sum_forces)(TetArrays arrays) {
    MaximaLanes maxima = {real_splat(0), real_splat(0), real_splat(1)};
    FOR_EACH_LANE_GROUP(batch, first, arrays)
    sum_lane_forces(arrays, batch, first, &maxima);
    return (TetMaxima){max_lane(maxima.strain), max_lane(maxima.strain_rate),
                       max_lane(maxima.hardening)};
}

// d - ln(1 + d). Near 0 that would cancel, so there it is a series in d / (2 + d).
static inline Real log_remainder(Real d) {
    Real z = d / real_max(2 + d, real_splat(1)), s = z * z;
    Real series =
        d * z -
        2 * z * s * (1.0f / 3 + s * (1.0f / 5 + s * (1.0f / 7 + s * (1.0f / 9 + s * (1.0f / 11)))));
    Real direct = d - 0.69314718f * real_log2(real_max(1 + d, real_splat(MIN_VOLUME)));
    return real_select(real_less(s, real_splat(0.1f)), series, direct);
}

__attribute__((flatten)) double KERNEL_VARIANT(sum_energy)(TetArrays arrays) {
    double sum = 0;
    FOR_EACH_LANE_GROUP(batch, first, arrays) {
        Mat3Lanes h = load_tets(batch, first, arrays.fields).displacement;
        Real nonlinear = dilation_nonlinear_part(h);
        Real energy = real_load(&batch->volume[first]) *
                      (norm_squared(h) / 2 - nonlinear + log_remainder(trace(h) + nonlinear));
        for (int lane = 0; lane < LANES; lane++)
            sum += real_lane(&energy, lane);
    }
    return sum;
}

static inline Real determinant(Mat3Lanes m) {
    return real3_dot(m.at[0], real3_cross(m.at[1], m.at[2]));
}

// By Sylvester's criterion, a symmetric matrix is positive definite if this is positive.
static inline Real least_leading_minor(Mat3Lanes m) {
    const Real3 *c = m.at;
    return real_min(real_min(c[0].x, c[0].x * c[1].y - c[0].y * c[0].y), determinant(m));
}

__attribute__((flatten)) size_t KERNEL_VARIANT(find_stretched)(TetArrays arrays, float min_strain,
                                                               float min_stretch, uint32_t *tets) {
    size_t count = 0;
    Real bound = real_splat(min_stretch * min_stretch);
    FOR_EACH_LANE_GROUP(batch, first, arrays) {
        unsigned lanes = mask_bits(
            real_less_equal(real_splat(min_strain * min_strain), real_load(&batch->strain[first])));
        if (!lanes)
            continue;
        Mat3Lanes f =
            add_diagonal(load_tets(batch, first, arrays.fields).displacement, real_splat(1));
        Mat3Lanes squares = multiply(transpose(f), f);
        Real least =
            real_min(least_leading_minor(add_diagonal(squares, -bound)),
                     least_leading_minor(add_diagonal(scale(squares, -bound), real_splat(1))));
        lanes &= ~mask_bits(real_positive(real_min(least, determinant(f))));
        for (; lanes; lanes &= lanes - 1)
            tets[count++] =
                (uint32_t)((batch - arrays.batches) * TET_BATCH + first + __builtin_ctz(lanes));
    }
    return count;
}
