// Swellings and forces of many tetrahedra at once. It is compiled once for each instruction set.
//
// With F = 1 + H, each formula is written in H, so that nothing cancels near rest.
#include "core/base/cpu.h"
#include "core/math/real.h"
#include "physics/soft/tet_batch.h"

BundleKernel THIS_BUILD(find_swellings), THIS_BUILD(find_forces);

// By columns.
typedef struct {
    Real3 at[3];
} Real33;

typedef struct {
    Real33 gradients, shift, flow; // the last two are gradients too
    Real pressure;
} Tets;

static inline Real3 apply(const Real33 *m, Real3 v) {
    return real3_add_scaled(real3_add_scaled(real3_scale(m->at[0], v.x), m->at[1], v.y), m->at[2],
                            v.z);
}

static inline Real33 multiply(Real33 a, Real33 b) {
    return (Real33){{apply(&a, b.at[0]), apply(&a, b.at[1]), apply(&a, b.at[2])}};
}

static inline Real33 transpose(Real33 m) {
    const Real3 *c = m.at;
    return (Real33){{{c[0].x, c[1].x, c[2].x}, {c[0].y, c[1].y, c[2].y}, {c[0].z, c[1].z, c[2].z}}};
}

static inline Real33 add(Real33 a, Real33 b) {
    return (Real33){
        {real3_add(a.at[0], b.at[0]), real3_add(a.at[1], b.at[1]), real3_add(a.at[2], b.at[2])}};
}

static inline Real33 scale(Real33 m, Real s) {
    return (Real33){{real3_scale(m.at[0], s), real3_scale(m.at[1], s), real3_scale(m.at[2], s)}};
}

static inline Real33 add_diagonal(Real33 m, Real s) {
    m.at[0].x += s;
    m.at[1].y += s;
    m.at[2].z += s;
    return m;
}

static inline Real33 cofactors_of(Real33 m) {
    const Real3 *c = m.at;
    return (Real33){{real3_cross(c[1], c[2]), real3_cross(c[2], c[0]), real3_cross(c[0], c[1])}};
}

static inline Real trace(Real33 m) { return m.at[0].x + m.at[1].y + m.at[2].z; }

static inline Real square(Real33 m) {
    return real3_dot(m.at[0], m.at[0]) + real3_dot(m.at[1], m.at[1]) + real3_dot(m.at[2], m.at[2]);
}

static inline Real3 vector_at(const Real *fields) {
    return (Real3){fields[0], fields[1], fields[2]};
}

static inline Tets load_tets(const Bundle *bundle, int first, const float *nodes) {
    Tets tets;
    Real origin[NODE_FIELDS], corner[NODE_FIELDS];
    real_gather(nodes, &bundle->corners[0][first], origin);
    tets.pressure = origin[NODE_PRESSURE];
    UNROLLED for (int k = 0; k < 3; k++) {
        real_gather(nodes, &bundle->corners[k + 1][first], corner);
        tets.shift.at[k] =
            real3_sub(vector_at(corner + NODE_SHIFT), vector_at(origin + NODE_SHIFT));
        tets.flow.at[k] = real3_sub(vector_at(corner + NODE_FLOW), vector_at(origin + NODE_FLOW));
        tets.pressure += corner[NODE_PRESSURE];
        tets.gradients.at[k] = (Real3){real_load(&bundle->gradients[k][0][first]),
                                       real_load(&bundle->gradients[k][1][first]),
                                       real_load(&bundle->gradients[k][2][first])};
    }
    tets.shift = multiply(tets.shift, transpose(tets.gradients));
    tets.flow = multiply(tets.flow, transpose(tets.gradients));
    tets.pressure /= 4;
    return tets;
}

// J - 1, less the trace of H.
static inline Real swelling_beyond_trace(Real33 h) {
    Real33 minors = cofactors_of(h);
    return trace(minors) + real3_dot(h.at[0], minors.at[0]);
}

__attribute__((flatten)) void THIS_BUILD(find_swellings)(Bundle *bundles, size_t count,
                                                         const float *nodes) {
    for (Bundle *bundle = bundles; bundle < bundles + count; bundle++) {
        for (int first = 0; first < BUNDLE; first += LANES) {
            Real33 h = load_tets(bundle, first, nodes).shift;
            real_write(&bundle->swelling[first], trace(h) + swelling_beyond_trace(h));
        }
    }
}

static inline void find_some_forces(Bundle *bundle, int first, const float *nodes) {
    Tets tets = load_tets(bundle, first, nodes);
    Real33 h = tets.shift, f = add_diagonal(h, real_all(1)), twice = add(h, transpose(h));
    Real33 cofactors = cofactors_of(f);
    Real beyond = swelling_beyond_trace(h), swelling = trace(h) + beyond;
    Real inverse = 1 / real_max(1 + swelling, real_all(MIN_VOLUME));
    // F less its cofactors over J.
    Real33 stress = add(add(twice, scale(h, swelling)), scale(cofactors_of(h), real_all(-1)));
    stress = scale(add_diagonal(stress, beyond), inverse);
    Real33 flow = multiply(transpose(f), tets.flow);
    flow = add(flow, transpose(flow));
    stress = add(add(stress, multiply(f, flow)), scale(cofactors, tets.pressure));
    Real33 forces = multiply(scale(stress, -real_load(&bundle->volume[first])), tets.gradients);
    UNROLLED for (int k = 0; k < 3; k++) {
        real_write(&bundle->forces[k][0][first], forces.at[k].x);
        real_write(&bundle->forces[k][1][first], forces.at[k].y);
        real_write(&bundle->forces[k][2][first], forces.at[k].z);
    }
    real_write(&bundle->strain[first], square(add(twice, multiply(transpose(h), h))));
    real_write(&bundle->flow[first], square(flow));
    real_write(&bundle->hardening[first],
               square(cofactors) * real_max(inverse * inverse, real_all(1)) - 2);
}

__attribute__((flatten)) void THIS_BUILD(find_forces)(Bundle *bundles, size_t count,
                                                      const float *nodes) {
    for (Bundle *bundle = bundles; bundle < bundles + count; bundle++)
        for (int first = 0; first < BUNDLE; first += LANES)
            find_some_forces(bundle, first, nodes);
}
