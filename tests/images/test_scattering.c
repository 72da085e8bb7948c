// Each lobe's sampling against its density, and its value against the published formulas.
#define TOPPLE_LANES "core/math/lanes_portable.h"
#include "render/integrators/kernels/bsdf.h"
#include "tests/support/check.h"

KERNEL_BUILDS(AlbedoKernel, measure_albedo);

enum { BANDS = 12, SECTORS = 8, STEPS_A_BIN = 24, DRAWS = 1 << 15 };
typedef enum { LOBE_MATTE, LOBE_FACETS, LOBE_GLASS, LOBES } LobeKind;

#define IOR 1.5

// The midpoint rule's error on the narrowest of these lobes, as a share of a bin.
#define QUADRATURE_PRECISION 0.01

typedef struct {
    float specular, reflect, roughness, metallic, transmission;
    bool inside, blurred;
} Recipe;

static const Recipe RECIPES[] = {
    {0},
    {.specular = 1, .roughness = 0.4f},
    {.metallic = 1, .roughness = 0.35f},
    {.metallic = 1, .roughness = 1},
    {.reflect = 0.6f, .blurred = true},
    {.transmission = 1, .roughness = 0.55f},
    {.transmission = 1, .roughness = 0.55f, .inside = true},
    {.transmission = 1, .roughness = 1, .inside = true},
    {.specular = 0.5f, .reflect = 0.2f, .roughness = 0.6f, .metallic = 0.3f, .transmission = 0.5f},
};
static const double VIEW_COSINES[] = {1, 0.6, 0.2};

static _Alignas(CACHE_LINE) AlbedoCell albedos[2 * ALBEDO_CELLS];

static int measure_albedos(void **state) {
    measure_albedo[ISA_PORTABLE](0, albedos);
    measure_albedo[ISA_PORTABLE](IOR, albedos + ALBEDO_CELLS);
    return 0;
}

static Vec3 first_lane(Real3 a) { return (Vec3){a.x[0], a.y[0], a.z[0]}; }
static Real3 every_lane(Vec3 a) { return real3_all(float3_from(a)); }

// White, and facing +z.
static Scatterer scatterer_for(Recipe recipe, double cosine, bool is_first) {
    Stuff stuff = {.color = real3_of(1),
                   .specular = real_all(recipe.specular),
                   .reflect = real_all(recipe.reflect),
                   .roughness = real_all(recipe.roughness),
                   .metallic = real_all(recipe.metallic),
                   .transmission = real_all(recipe.transmission),
                   .ior = real_all(IOR),
                   .glass_table = ints_all(ALBEDO_CELLS),
                   .inside = mask_if(recipe.inside),
                   .blurred = mask_if(recipe.blurred)};
    double sine = sqrt(1 - cosine * cosine);
    Scatterer scatterer = {0};
    scatterer_set(&scatterer, albedos, &stuff, every_lane(vec3_axis(2)),
                  every_lane((Vec3){0.8 * sine, 0.6 * sine, cosine}), is_first, mask_all());
    return scatterer;
}

static Lobe lobe_toward(const Scatterer *s, LobeKind kind, Real3 direction) {
    if (kind == LOBE_MATTE)
        return lobe_where(real_positive(direction.z), real3_repeat(direction.z / FLOAT_PI),
                          s->matte_chance * direction.z / FLOAT_PI);
    return kind == LOBE_FACETS ? facet_lobe(s, s->alpha, direction)
                               : glass_lobe(s, s->glass_alpha, direction);
}

static Real2 random_pairs(Random *random) {
    Real2 pairs;
    for (int lane = 0; lane < LANES; lane++) {
        pairs.x[lane] = (float)random_between(random, 1e-5, 1 - 1e-5);
        pairs.y[lane] = (float)random_between(random, 1e-5, 1 - 1e-5);
    }
    return pairs;
}

static Rebound random_rebound(const Scatterer *s, Random *random) {
    Real2 place = random_pairs(random);
    return rebound_from(s, place, random_pairs(random));
}

static LobeKind lobe_taken(const Rebound *rebound, int lane) {
    return rebound->matte[lane] ? LOBE_MATTE : rebound->glass[lane] ? LOBE_GLASS : LOBE_FACETS;
}

// The chance of each lobe and direction, by angle from the normal and bearing.
typedef struct {
    double bins[LOBES][BANDS][SECTORS];
} Histogram;

static Histogram integrated_densities(const Scatterer *s) {
    enum { ROWS = BANDS * STEPS_A_BIN, COLUMNS = SECTORS * STEPS_A_BIN };
    Histogram histogram = {0};
    for (int column = 0; column < COLUMNS; column += LANES) {
        Real2 bearing = real_circle((real_from_ints(ints_counting() + column) + 0.5f) / COLUMNS);
        for (int row = 0; row < ROWS; row++) {
            double angle = PI * (row + 0.5) / ROWS, sine = sin(angle);
            Real3 direction = {(float)sine * bearing.x, (float)sine * bearing.y,
                               real_all((float)cos(angle))};
            for (LobeKind kind = 0; kind < LOBES; kind++) {
                Real density = lobe_toward(s, kind, direction).density;
                for (int lane = 0; lane < LANES; lane++)
                    histogram.bins[kind][row / STEPS_A_BIN][column / STEPS_A_BIN] +=
                        density[lane] * sine * 2 * PI * PI / (ROWS * COLUMNS);
            }
        }
    }
    return histogram;
}

static Histogram sampled_directions(const Scatterer *s, Random *random) {
    Histogram histogram = {0};
    for (int draw = 0; draw < DRAWS; draw += LANES) {
        Rebound rebound = random_rebound(s, random);
        for (int lane = 0; lane < LANES; lane++) {
            if (rebound.mirror[lane] || rebound.weight.y[lane] == 0)
                continue;
            double x = rebound.direction.x[lane], y = rebound.direction.y[lane],
                   z = rebound.direction.z[lane];
            int band = (int)fmin(atan2(hypot(x, y), z) / PI * BANDS, BANDS - 1);
            int sector = (int)((atan2(y, x) / (2 * PI) + 1) * SECTORS) % SECTORS;
            histogram.bins[lobe_taken(&rebound, lane)][band][sector] += 1.0 / DRAWS;
        }
    }
    return histogram;
}

// Each bin's count is within five deviations, and so is the count of all that are kept.
static void directions_are_drawn_with_their_density(void **unused) {
    Random random = {1};
    for (size_t i = 0; i < COUNT_OF(RECIPES); i++) {
        for (size_t view = 0; view < COUNT_OF(VIEW_COSINES); view++) {
            Scatterer s = scatterer_for(RECIPES[i], VIEW_COSINES[view], (i + view) % 2);
            Histogram expected = integrated_densities(&s), found = sampled_directions(&s, &random);
            double kept = 0, integral = 0;
            for (int bin = 0; bin < LOBES * BANDS * SECTORS; bin++) {
                int lobe = bin / (BANDS * SECTORS), band = bin / SECTORS % BANDS;
                double chance = expected.bins[lobe][band][bin % SECTORS],
                       share = found.bins[lobe][band][bin % SECTORS];
                check(fabs(share - chance) <=
                          5 * sqrt((chance + 1.0 / DRAWS) / DRAWS) + QUADRATURE_PRECISION * chance,
                      "recipe %zu, view %zu, lobe %d, band %d: %g is drawn, not %g", i, view, lobe,
                      band, share, chance);
                kept += share;
                integral += chance;
            }
            assert_near(kept, integral,
                        5 * sqrt(kept * (1 - kept) / DRAWS) + QUADRATURE_PRECISION / 5);
        }
    }
}

// Finding the facet again from the direction loses digits, and nearly all of them in the rare draw
// that is close to the critical angle.
static void a_weight_is_the_value_over_the_density(void **unused) {
    enum { TRIALS = 4000 };
    Random random = {2};
    for (size_t i = 0; i < COUNT_OF(RECIPES); i++) {
        int wrong = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            Scatterer s = scatterer_for(RECIPES[i], random_between(&random, 0.02, 1), trial % 2);
            Rebound rebound = random_rebound(&s, &random);
            assert_near(vec3_length(first_lane(rebound.direction)), 1, 1e-5);
            if (rebound.mirror[0] || rebound.weight.y[0] == 0)
                continue;
            Lobe lobe = lobe_toward(&s, lobe_taken(&rebound, 0), rebound.direction);
            wrong += !(fabsf(lobe.density[0] / rebound.density[0] - 1) < 2e-3 &&
                       fabsf(lobe.value.y[0] / lobe.density[0] / rebound.weight.y[0] - 1) < 2e-3);
        }
        check(wrong <= TRIALS / 1000, "recipe %zu: %d draws disagree", i, wrong);
    }
}

static double smith_lambda(double alpha, Vec3 direction) {
    return (sqrt(1 + alpha * alpha * (1 / (direction.z * direction.z) - 1)) - 1) / 2;
}

// GGX's distribution, times Smith's height-correlated masking, over the view's cosine.
static double seen_facets(double alpha, Vec3 view, Vec3 direction, Vec3 facet) {
    double distribution =
        alpha * alpha / (PI * pow(1 + (alpha * alpha - 1) * facet.z * facet.z, 2));
    return distribution / (1 + smith_lambda(alpha, view) + smith_lambda(alpha, direction)) / view.z;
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
static double published_value(double alpha, double eta, Vec3 view, Vec3 direction) {
    Vec3 facet = vec3_unit(vec3_add_scaled(view, direction, direction.z > 0 ? 1 : eta));
    facet = facet.z < 0 ? vec3_negate(facet) : facet;
    double near = vec3_dot(view, facet), far = vec3_dot(direction, facet);
    double reflectance = eta ? fresnel(near, eta) : 1,
           seen = seen_facets(alpha, view, direction, facet);
    if (direction.z > 0)
        return reflectance * seen / 4;
    return near > 0 && far < 0
               ? (1 - reflectance) * seen * near * -far * pow(eta / (near + eta * far), 2)
               : 0;
}

// The light that is put back makes one factor for each view.
static void lobes_have_the_shape_of_ggx(void **unused) {
    const double etas[] = {0, IOR, 1 / IOR};
    Random random = {3};
    for (int trial = 0; trial < 60; trial++) {
        double eta = etas[trial % 3], roughness = random_between(&random, 0.3, 1), factor = 0;
        Recipe recipe = {.roughness = (float)roughness,
                         .metallic = (float)(eta == 0),
                         .transmission = 1,
                         .inside = eta < 1};
        Scatterer s = scatterer_for(recipe, random_between(&random, 0.1, 1), false);
        for (int k = 0; k < 100; k++) {
            Vec3 direction = k ? random_direction(&random) : vec3_axis(2);
            double expected =
                published_value(roughness * roughness, eta, first_lane(s.view), direction);
            double value =
                lobe_toward(&s, eta ? LOBE_GLASS : LOBE_FACETS, every_lane(direction)).value.y[0];
            factor = k ? factor : value / expected;
            assert_near(value, factor * expected, 1e-3 * expected + 1e-5);
        }
        assert_true(factor > 0.999 && factor < 4);
    }
}

// Unlike a picture of a ball, this holds each angle to account, the most grazing too.
static void a_white_surface_keeps_all_light_at_every_angle(void **unused) {
    const double cosines[] = {1, 0.77, 0.74, 0.4, 0.1, 0.01};
    const float roughnesses[] = {0, 0.05f, 0.15f, 0.45f, 0.9f};
    for (size_t i = 0; i < COUNT_OF(RECIPES) * COUNT_OF(roughnesses); i++) {
        Recipe recipe = RECIPES[i % COUNT_OF(RECIPES)];
        recipe.roughness = roughnesses[i / COUNT_OF(RECIPES)];
        for (size_t view = 0; view < COUNT_OF(cosines); view++) {
            enum { TRIALS = 8192 };
            Scatterer s = scatterer_for(recipe, cosines[view], false);
            Random random = {i};
            double sum = 0, squares = 0;
            for (int draw = 0; draw < TRIALS; draw += LANES) {
                Rebound rebound = random_rebound(&s, &random);
                Real weight =
                    rebound.weight.y * real_select(rebound.matte, s.matte_albedo.y, real_all(1));
                for (int lane = 0; lane < LANES; lane++) {
                    sum += weight[lane];
                    squares += weight[lane] * weight[lane];
                }
            }
            double mean = sum / TRIALS,
                   noise = sqrt(fmax(squares / TRIALS - mean * mean, 0) / TRIALS);
            // The tables are coarse beside a smooth surface's changes at grazing angles.
            check(fabs(mean - 1) < 4 * noise + 0.01,
                  "recipe %zu, roughness %g, cosine %g: %g is kept", i % COUNT_OF(RECIPES),
                  recipe.roughness, cosines[view], mean);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(directions_are_drawn_with_their_density),
        cmocka_unit_test(a_weight_is_the_value_over_the_density),
        cmocka_unit_test(lobes_have_the_shape_of_ggx),
        cmocka_unit_test(a_white_surface_keeps_all_light_at_every_angle),
    };
    return cmocka_run_group_tests(tests, measure_albedos, NULL);
}
