// Light sampling against the pdfs that it reports: the mean of 1 / pdf over the samples that fall
// in a region must be its solid angle.
#define TOPPLE_LANES "core/math/lanes_portable.h"
#include "render/integrators/kernels/emitter_sampling.h"
#include "render/sampling/kernels/sobol_sampler.h"
#include "tests/support/check.h"
#include "tests/support/drawing.h"
#include "tests/support/frame_fixture.h"

#define STILL "'time': {'duration': 0}, 'render': {" ONE_PIXEL "}, " AT_THE_ORIGIN

enum { SAMPLES = 1 << 14, OCTANTS = 8 };

// An estimate of a solid angle in each octant.
typedef struct {
    double sums[OCTANTS], squares[OCTANTS];
    int count;
} SolidAngleEstimate;

static Vec3 first_lane(Real3 a) { return (Vec3){a.x[0], a.y[0], a.z[0]}; }

static void estimate_add(SolidAngleEstimate *estimate, Vec3 direction, double value) {
    int octant = (direction.x > 0) + 2 * (direction.y > 0) + 4 * (direction.z > 0);
    estimate->sums[octant] += value;
    estimate->squares[octant] += value * value;
    estimate->count++;
}

static void estimate_add_sample(SolidAngleEstimate *estimate, const LightSample *ls,
                                double factor) {
    if (ls->valid[0])
        assert_near(vec3_length(first_lane(ls->direction)), 1, 1e-5);
    estimate_add(estimate, first_lane(ls->direction), ls->valid[0] ? factor / ls->pdf[0] : 0);
}

typedef bool Covers(Vec3 direction);

// Against uniform directions on the sphere, within four standard errors of the two.
static void assert_covers(const SolidAngleEstimate *found, Covers *covers) {
    SolidAngleEstimate truth = {0};
    Random random = {1};
    for (int i = 0; i < 8 * SAMPLES; i++) {
        Vec3 direction = random_direction(&random);
        estimate_add(&truth, direction, covers(direction) ? 4 * PI : 0);
    }
    for (int k = 0; k < OCTANTS; k++)
        assert_near(found->sums[k] / found->count, truth.sums[k] / truth.count,
                    4 * hypot(sqrt(found->squares[k]) / found->count,
                              sqrt(truth.squares[k]) / truth.count));
}

static Sampler sampler_at(int index) {
    return sampler_start(ints_splat(0), ints_splat(0), ints_splat(index), SAMPLES, 1);
}

static bool hits_sphere(Vec3 direction, Vec3 centre, double radius) {
    return vec3_dot(direction, centre) > 0 && vec3_length(vec3_cross(direction, centre)) < radius;
}

// It faces along an axis.
static bool hits_rectangle(Vec3 direction, int axis, Vec3 centre, Vec3 half) {
    double distance = vec3_at(centre, axis) / vec3_at(direction, axis);
    Vec3 miss = vec3_abs(vec3_sub(vec3_scale(direction, distance), centre));
    return distance > 0 && vec3_max_component(vec3_sub(miss, half)) < 1e-9;
}

static bool in_sun(Vec3 direction) {
    return vec3_dot(direction, vec3_normalize((Vec3){1, 3, -2})) > cos(PI / 3);
}
static bool in_sphere_light(Vec3 direction) {
    return hits_sphere(direction, (Vec3){0.5, 2, 0.3}, 1.5);
}
static bool in_area(Vec3 direction) {
    return hits_rectangle(direction, 2, (Vec3){1, 0.2, -1}, (Vec3){2, 0.5, 0});
}

static void analytic_light_samples_match_their_pdf_and_radiance(void **unused) {
    Covers *const covers[] = {in_sun, in_sphere_light, in_area};
    FrameFixture *fixture = frame_fixture_create(
        json_text("{" STILL ", 'bodies': [], 'lights': [{'direction': [-1, -3, 2], 'angle': 120},"
                  " {'type': 'point', 'position': [0.5, 2, 0.3], 'radius': 1.5},"
                  " {'type': 'area', 'position': [1, 0.2, -1], 'direction': [0, 0, 1], 'width': 4, "
                  "'height': 1}]}"));
    for (size_t i = 0; i < COUNT_OF(covers); i++) {
        const RenderLight *light = &fixture->frame_scene->lights.items[i];
        SolidAngleEstimate estimate = {0};
        int mismatches = 0;
        for (int k = 0; k < SAMPLES; k++) {
            LightSample ls =
                light_sample_li(light, real3_splat(0), sample_2d(sampler_at(k), DIM_LIGHT, 0));
            estimate_add_sample(&estimate, &ls, 1);
            // A BSDF sample of twice the pdf gets an MIS weight of 4/5.
            Rays rays = {real3_splat(0), ls.direction, real_splat(0)};
            double radiance = PI * ls.weight.y[0] * ls.pdf[0];
            double hit = light_le_mis(light, &rays, real_splat(REAL_FAR), 2 * ls.pdf).y[0];
            mismatches += !(fabs(hit / radiance - 0.8) < 1e-4);
        }
        assert_in_range(mismatches, 0, 2); // at the very rim
        assert_covers(&estimate, covers[i]);
    }
    frame_fixture_free(fixture);
}

static bool in_emitter(Vec3 direction) {
    return hits_sphere(direction, (Vec3){-2, 0.3, 0.2}, 1) ||
           hits_sphere(direction, (Vec3){0.1, -3, 0.3}, 1.2) ||
           hits_rectangle(direction, 0, (Vec3){1, 1.5, 2}, (Vec3){0, 1, 1.5}) ||
           hits_rectangle(direction, 1, (Vec3){1.5, 0.5, 2}, (Vec3){0.5, 0, 1.5}) ||
           hits_rectangle(direction, 2, (Vec3){1.5, 1.5, 0.5}, (Vec3){0.5, 1, 0});
}

static void emitter_samples_match_their_pdf(void **unused) {
    FrameFixture *fixture = frame_fixture_create(json_text(
        "{" STILL ", 'bodies': [{'position': [9, 9, 9]}, {'position': [-2, 0.3, 0.2], 'radius': 1, "
        "'material': 'lamp'},"
        " {'position': [0.1, -3, 0.3], 'radius': 1.2, 'material': {'color': '#ffffff', 'emission': "
        "2}},"
        " {'shape': 'box', 'position': [1.5, 1.5, 2], 'size': [1, 2, 3], 'material': 'lamp'}]}"));
    SolidAngleEstimate estimate = {0};
    for (int k = 0; k < SAMPLES; k++) {
        LightSample ls = emitter_sample_li(fixture->frame_scene, &(Rays){0}, ints_splat(NO_BODY),
                                           sample_bits(sampler_at(k), DIM_LIGHT_SELECT, 0),
                                           sample_2d(sampler_at(k), DIM_LIGHT, 0),
                                           (Candidate){0, 1}, mask_all(), &(Ints){0});
        estimate_add_sample(&estimate, &ls, 1);
    }
    assert_covers(&estimate, in_emitter);
    frame_fixture_free(fixture);
}

static Vec3 patchy(double u, double v) {
    return vec3_splat(u > 0.6 && u < 0.7 && v < 0.3 ? 40 : 1 + 4 * u * v);
}
static bool anywhere(Vec3 direction) { return true; }

static void map_samples_match_their_pdf(void **unused) {
    write_map("patchy.hdr", 20, 10, patchy);
    FrameFixture *fixture = frame_fixture_create(
        json_text("{" STILL ", 'bodies': [], 'sky': {'file': 'patchy.hdr', 'rotation': 25}}"));
    const Environment *environment = &fixture->frame_scene->render_scene->environment;
    SolidAngleEstimate estimate = {0};
    int mismatches = 0;
    for (int k = 0; k < SAMPLES; k++) {
        LightSample ls = map_sample_li(environment, sample_bits(sampler_at(k), DIM_LIGHT_SELECT, 0),
                                       sample_2d(sampler_at(k), DIM_LIGHT, 0), mask_all());
        estimate_add_sample(&estimate, &ls, 1);
        double pdf = map_pdf_li(environment, map_uv(environment, ls.direction), mask_all())[0];
        double radiance = environment_radiance(environment, ls.direction, mask_all()).y[0];
        mismatches += !(fabs(pdf / ls.pdf[0] - 1) < 1e-3 &&
                        fabs(PI * ls.weight.y[0] * pdf / radiance - 1) < 1e-3);
    }
    assert_in_range(mismatches, 0, SAMPLES / 1000); // at a pixel's very edge, or a pole
    assert_covers(&estimate, anywhere);
    frame_fixture_free(fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(analytic_light_samples_match_their_pdf_and_radiance),
        cmocka_unit_test(emitter_samples_match_their_pdf),
        cmocka_unit_test(map_samples_match_their_pdf),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
