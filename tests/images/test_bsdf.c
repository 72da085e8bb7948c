// Each BSDF lobe's sampling against its pdf, and its value against the published formulas.
#define TOPPLE_LANES "core/math/lanes_portable.h"
#include "core/math/random.h"
#include "render/materials/kernels/bsdf.h"
#include "tests/support/check.h"

DECLARE_KERNEL(AlbedoKernel, integrate_albedo);

enum { BANDS = 12, SECTORS = 8, STEPS_PER_BIN = 24, DRAWS = 1 << 15 };
typedef enum { LOBE_DIFFUSE, LOBE_MICROFACET, LOBE_GLASS, LOBES } LobeKind;

#define IOR 1.5

// The midpoint rule's error on the narrowest of these lobes, as a fraction of a bin.
#define QUADRATURE_PRECISION 0.01

typedef struct {
    float specular, reflect, roughness, metallic, transmission;
    bool inside, regularized;
} BsdfCase;

static const BsdfCase BSDF_CASES[] = {
    {0},
    {.specular = 1, .roughness = 0.4f},
    {.metallic = 1, .roughness = 0.35f},
    {.metallic = 1, .roughness = 1},
    {.reflect = 0.6f, .regularized = true},
    {.transmission = 1, .roughness = 0.55f},
    {.transmission = 1, .roughness = 0.55f, .inside = true},
    {.transmission = 1, .roughness = 1, .inside = true},
    {.specular = 0.5f, .reflect = 0.2f, .roughness = 0.6f, .metallic = 0.3f, .transmission = 0.5f},
};
static const double VIEW_COSINES[] = {1, 0.6, 0.2};

static _Alignas(CACHE_LINE) AlbedoCell albedos[(2 + IOR_STEPS / 2) * ALBEDO_CELLS];

static int build_albedo_tables(void **state) {
    integrate_albedo[ISA_PORTABLE](0, albedos);
    integrate_albedo[ISA_PORTABLE](IOR, albedos + (size_t)(1 + IOR_STEPS / 2) * ALBEDO_CELLS);
    return 0;
}

static Vec3 first_lane(Real3 a) { return (Vec3){a.x[0], a.y[0], a.z[0]}; }
static Real3 every_lane(Vec3 a) { return real3_from_float3(float3_from(a)); }

// White, and facing +z.
static Bsdf bsdf_for(BsdfCase bsdf_case, double cosine, bool is_primary) {
    BsdfParams params = {.color = real3_splat(1),
                         .specular = real_splat(bsdf_case.specular),
                         .reflect = real_splat(bsdf_case.reflect),
                         .roughness = real_splat(bsdf_case.roughness),
                         .metallic = real_splat(bsdf_case.metallic),
                         .transmission = real_splat(bsdf_case.transmission),
                         .eta = real_splat((float)(bsdf_case.inside ? 1 / IOR : IOR)),
                         .glass_tint = real3_splat(1),
                         .regularized = mask_if(bsdf_case.regularized)};
    double sine = sqrt(1 - cosine * cosine);
    Bsdf bsdf = {0};
    bsdf_init(&bsdf, albedos, &params, every_lane(vec3_axis(2)),
              every_lane((Vec3){0.8 * sine, 0.6 * sine, cosine}), is_primary, mask_all());
    return bsdf;
}

static BsdfEval eval_lobe(const Bsdf *bsdf, LobeKind kind, Real3 direction) {
    if (kind == LOBE_DIFFUSE)
        return eval_where(real_positive(direction.z), real3_from_real(direction.z / FLOAT_PI),
                          bsdf->diffuse_prob * direction.z / FLOAT_PI);
    return kind == LOBE_MICROFACET ? eval_microfacet_lobe(bsdf, bsdf->alpha, direction)
                                   : eval_glass_lobe(bsdf, bsdf->glass_alpha, direction);
}

static Real2 random_pairs(Random *random) {
    Real2 pairs;
    for (int lane = 0; lane < LANES; lane++) {
        pairs.x[lane] = (float)random_uniform(random, 1e-5, 1 - 1e-5);
        pairs.y[lane] = (float)random_uniform(random, 1e-5, 1 - 1e-5);
    }
    return pairs;
}

static BsdfSample random_bsdf_sample(const Bsdf *bsdf, Random *random) {
    Real2 u = random_pairs(random);
    return bsdf_sample(bsdf, u, random_pairs(random));
}

static LobeKind sampled_lobe(const BsdfSample *bs, int lane) {
    return bs->diffuse[lane] ? LOBE_DIFFUSE : bs->glass[lane] ? LOBE_GLASS : LOBE_MICROFACET;
}

// The probability of each lobe and direction, by polar angle and azimuth.
typedef struct {
    double bins[LOBES][BANDS][SECTORS];
} Histogram;

static Histogram integrated_pdfs(const Bsdf *bsdf) {
    enum { ROWS = BANDS * STEPS_PER_BIN, COLUMNS = SECTORS * STEPS_PER_BIN };
    Histogram histogram = {0};
    for (int column = 0; column < COLUMNS; column += LANES) {
        Real2 bearing = real_cos_sin_turns((real_from_ints(ints_iota() + column) + 0.5f) / COLUMNS);
        for (int row = 0; row < ROWS; row++) {
            double angle = PI * (row + 0.5) / ROWS, sine = sin(angle);
            Real3 direction = {(float)sine * bearing.x, (float)sine * bearing.y,
                               real_splat((float)cos(angle))};
            for (LobeKind kind = 0; kind < LOBES; kind++) {
                Real pdf = eval_lobe(bsdf, kind, direction).pdf;
                for (int lane = 0; lane < LANES; lane++)
                    histogram.bins[kind][row / STEPS_PER_BIN][column / STEPS_PER_BIN] +=
                        pdf[lane] * sine * 2 * PI * PI / (ROWS * COLUMNS);
            }
        }
    }
    return histogram;
}

static Histogram sampled_directions(const Bsdf *bsdf, Random *random) {
    Histogram histogram = {0};
    for (int draw = 0; draw < DRAWS; draw += LANES) {
        BsdfSample bs = random_bsdf_sample(bsdf, random);
        for (int lane = 0; lane < LANES; lane++) {
            if (bs.mirror[lane] || bs.weight.y[lane] == 0)
                continue;
            double x = bs.direction.x[lane], y = bs.direction.y[lane], z = bs.direction.z[lane];
            int band = (int)fmin(atan2(hypot(x, y), z) / PI * BANDS, BANDS - 1);
            int sector = (int)((atan2(y, x) / (2 * PI) + 1) * SECTORS) % SECTORS;
            histogram.bins[sampled_lobe(&bs, lane)][band][sector] += 1.0 / DRAWS;
        }
    }
    return histogram;
}

// Each bin's count is within five deviations, and so is the count of all that are kept.
static void sampled_directions_match_the_pdf(void **unused) {
    Random random = {1};
    for (size_t i = 0; i < COUNT_OF(BSDF_CASES); i++) {
        for (size_t view = 0; view < COUNT_OF(VIEW_COSINES); view++) {
            Bsdf bsdf = bsdf_for(BSDF_CASES[i], VIEW_COSINES[view], (i + view) % 2);
            Histogram expected = integrated_pdfs(&bsdf), found = sampled_directions(&bsdf, &random);
            double kept = 0, integral = 0;
            for (int bin = 0; bin < LOBES * BANDS * SECTORS; bin++) {
                int lobe = bin / (BANDS * SECTORS), band = bin / SECTORS % BANDS;
                double probability = expected.bins[lobe][band][bin % SECTORS],
                       fraction = found.bins[lobe][band][bin % SECTORS];
                check(fabs(fraction - probability) <=
                          5 * sqrt((probability + 1.0 / DRAWS) / DRAWS) +
                              QUADRATURE_PRECISION * probability,
                      "case %zu, view %zu, lobe %d, band %d: %g is drawn, not %g", i, view, lobe,
                      band, fraction, probability);
                kept += fraction;
                integral += probability;
            }
            assert_near(kept, integral,
                        5 * sqrt(kept * (1 - kept) / DRAWS) + QUADRATURE_PRECISION / 5);
        }
    }
}

// Recovering the microfacet normal from the direction loses digits, and nearly all of them in the
// rare sample that is close to the critical angle.
static void a_sample_weight_is_the_value_over_the_pdf(void **unused) {
    enum { TRIALS = 4000 };
    Random random = {2};
    for (size_t i = 0; i < COUNT_OF(BSDF_CASES); i++) {
        int wrong = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            Bsdf bsdf = bsdf_for(BSDF_CASES[i], random_uniform(&random, 0.02, 1), trial % 2);
            BsdfSample bs = random_bsdf_sample(&bsdf, &random);
            assert_near(vec3_length(first_lane(bs.direction)), 1, 1e-5);
            if (bs.mirror[0] || bs.weight.y[0] == 0)
                continue;
            BsdfEval lobe = eval_lobe(&bsdf, sampled_lobe(&bs, 0), bs.direction);
            wrong += !(fabsf(lobe.pdf[0] / bs.pdf[0] - 1) < 2e-3 &&
                       fabsf(lobe.value.y[0] / lobe.pdf[0] / bs.weight.y[0] - 1) < 2e-3);
        }
        check(wrong <= TRIALS / 1000, "case %zu: %d draws disagree", i, wrong);
    }
}

static double smith_lambda(double alpha, Vec3 direction) {
    return (sqrt(1 + alpha * alpha * (1 / (direction.z * direction.z) - 1)) - 1) / 2;
}

// GGX's distribution, times Smith's height-correlated masking-shadowing, over cos(theta_o).
static double ggx_d_g_over_cos(double alpha, Vec3 wo, Vec3 wi, Vec3 wm) {
    double distribution = alpha * alpha / (PI * pow(1 + (alpha * alpha - 1) * wm.z * wm.z, 2));
    return distribution / (1 + smith_lambda(alpha, wo) + smith_lambda(alpha, wi)) / wo.z;
}

static double fresnel(double cosine, double eta) {
    double squared = eta * eta - 1 + cosine * cosine;
    if (squared <= 0)
        return 1;
    double sum = sqrt(squared) + cosine, difference = sqrt(squared) - cosine;
    return pow(difference / sum, 2) * (1 + pow((cosine * sum - 1) / (cosine * difference + 1), 2)) /
           2;
}

// Walter's, times the cosine. `eta` is 0 for a white metal.
static double published_value(double alpha, double eta, Vec3 wo, Vec3 wi) {
    Vec3 wm = vec3_normalize(vec3_add_scaled(wo, wi, wi.z > 0 ? 1 : eta));
    wm = wm.z < 0 ? vec3_negate(wm) : wm;
    double cos_om = vec3_dot(wo, wm), cos_im = vec3_dot(wi, wm);
    double reflectance = eta ? fresnel(cos_om, eta) : 1, d_g = ggx_d_g_over_cos(alpha, wo, wi, wm);
    if (wi.z > 0)
        return reflectance * d_g / 4;
    return cos_om > 0 && cos_im < 0
               ? (1 - reflectance) * d_g * cos_om * -cos_im * pow(eta / (cos_om + eta * cos_im), 2)
               : 0;
}

// Energy compensation is one factor for each wo.
static void lobes_have_the_shape_of_ggx(void **unused) {
    const double etas[] = {0, IOR, 1 / IOR};
    Random random = {3};
    for (int trial = 0; trial < 60; trial++) {
        double eta = etas[trial % 3], roughness = random_uniform(&random, 0.3, 1), factor = 0;
        BsdfCase bsdf_case = {.roughness = (float)roughness,
                              .metallic = (float)(eta == 0),
                              .transmission = 1,
                              .inside = eta < 1};
        Bsdf bsdf = bsdf_for(bsdf_case, random_uniform(&random, 0.1, 1), false);
        for (int k = 0; k < 100; k++) {
            Vec3 direction = k ? random_direction(&random) : vec3_axis(2);
            double expected =
                published_value(roughness * roughness, eta, first_lane(bsdf.wo), direction);
            double value =
                eval_lobe(&bsdf, eta ? LOBE_GLASS : LOBE_MICROFACET, every_lane(direction))
                    .value.y[0];
            factor = k ? factor : value / expected;
            assert_near(value, factor * expected, 1e-3 * expected + 1e-5);
        }
        assert_true(factor > 0.999 && factor < 4);
    }
}

// Unlike a furnace image of a ball, this checks each angle separately, the most grazing too.
static void a_white_bsdf_conserves_energy_at_every_angle(void **unused) {
    const double cosines[] = {1, 0.77, 0.74, 0.4, 0.1, 0.01};
    const float roughnesses[] = {0, 0.05f, 0.15f, 0.45f, 0.9f};
    for (size_t i = 0; i < COUNT_OF(BSDF_CASES) * COUNT_OF(roughnesses); i++) {
        BsdfCase bsdf_case = BSDF_CASES[i % COUNT_OF(BSDF_CASES)];
        bsdf_case.roughness = roughnesses[i / COUNT_OF(BSDF_CASES)];
        for (size_t view = 0; view < COUNT_OF(cosines); view++) {
            enum { TRIALS = 8192 };
            Bsdf bsdf = bsdf_for(bsdf_case, cosines[view], false);
            Random random = {i};
            double sum = 0, squares = 0;
            for (int draw = 0; draw < TRIALS; draw += LANES) {
                BsdfSample bs = random_bsdf_sample(&bsdf, &random);
                Real weight =
                    bs.weight.y * real_select(bs.diffuse, bsdf.diffuse_albedo.y, real_splat(1));
                for (int lane = 0; lane < LANES; lane++) {
                    sum += weight[lane];
                    squares += weight[lane] * weight[lane];
                }
            }
            double mean = sum / TRIALS,
                   noise = sqrt(fmax(squares / TRIALS - mean * mean, 0) / TRIALS);
            // The tables are coarse beside a smooth surface's changes at grazing angles.
            check(fabs(mean - 1) < 4 * noise + 0.01,
                  "case %zu, roughness %g, cosine %g: %g is kept", i % COUNT_OF(BSDF_CASES),
                  bsdf_case.roughness, cosines[view], mean);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sampled_directions_match_the_pdf),
        cmocka_unit_test(a_sample_weight_is_the_value_over_the_pdf),
        cmocka_unit_test(lobes_have_the_shape_of_ggx),
        cmocka_unit_test(a_white_bsdf_conserves_energy_at_every_angle),
    };
    return cmocka_run_group_tests(tests, build_albedo_tables, NULL);
}
