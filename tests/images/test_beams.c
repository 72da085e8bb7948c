// The ways of choosing a direction toward a light, against the densities that they claim. The mean
// of 1 / density over the beams that fall in a region must be its solid angle.
#define TOPPLE_LANES "core/math/lanes_portable.h"
#include "render/integrators/kernels/emitter_sampling.h"
#include "tests/support/check.h"
#include "tests/support/drawing.h"
#include "tests/support/staging.h"

#define STILL "'time': {'duration': 0}, 'render': {" ONE_PIXEL "}, " AT_THE_ORIGIN

enum { BEAMS = 1 << 14, OCTANTS = 8 };

// An estimate of a solid angle in each octant.
typedef struct {
    double sums[OCTANTS], squares[OCTANTS];
    int count;
} ActionBounds;

static Vec3 first_lane(Real3 a) { return (Vec3){a.x[0], a.y[0], a.z[0]}; }

static void survey_add(ActionBounds *survey, Vec3 direction, double value) {
    int octant = (direction.x > 0) + 2 * (direction.y > 0) + 4 * (direction.z > 0);
    survey->sums[octant] += value;
    survey->squares[octant] += value * value;
    survey->count++;
}

static void survey_beam(ActionBounds *survey, const Beam *beam, double factor) {
    if (beam->shines[0])
        assert_near(vec3_length(first_lane(beam->direction)), 1, 1e-5);
    survey_add(survey, first_lane(beam->direction),
               beam->shines[0] ? factor / beam->density[0] : 0);
}

typedef bool Covers(Vec3 direction);

// Against directions spread evenly over the sphere, within four standard errors of the two.
static void assert_covers(const ActionBounds *found, Covers *covers) {
    ActionBounds truth = {0};
    Random random = {1};
    for (int i = 0; i < 8 * BEAMS; i++) {
        Vec3 direction = random_direction(&random);
        survey_add(&truth, direction, covers(direction) ? 4 * PI : 0);
    }
    for (int k = 0; k < OCTANTS; k++)
        assert_near(found->sums[k] / found->count, truth.sums[k] / truth.count,
                    4 * hypot(sqrt(found->squares[k]) / found->count,
                              sqrt(truth.squares[k]) / truth.count));
}

static Dice dice_of(int beam) {
    return dice_for(ints_all(0), ints_all(0), ints_all(beam), BEAMS, 1);
}

static bool meets_ball(Vec3 direction, Vec3 centre, double radius) {
    return vec3_dot(direction, centre) > 0 && vec3_length(vec3_cross(direction, centre)) < radius;
}

// It faces along an axis.
static bool meets_rectangle(Vec3 direction, int axis, Vec3 centre, Vec3 half) {
    double distance = vec3_at(centre, axis) / vec3_at(direction, axis);
    Vec3 miss = vec3_abs(vec3_sub(vec3_scale(direction, distance), centre));
    return distance > 0 && vec3_greatest(vec3_sub(miss, half)) < 1e-9;
}

static bool in_sun(Vec3 direction) {
    return vec3_dot(direction, vec3_unit((Vec3){1, 3, -2})) > cos(PI / 3);
}
static bool in_bulb(Vec3 direction) { return meets_ball(direction, (Vec3){0.5, 2, 0.3}, 1.5); }
static bool in_area(Vec3 direction) {
    return meets_rectangle(direction, 2, (Vec3){1, 0.2, -1}, (Vec3){2, 0.5, 0});
}

static void lamps_are_sampled_as_they_are_met(void **unused) {
    Covers *const covers[] = {in_sun, in_bulb, in_area};
    Staging *staging = staging_make(
        json_text("{" STILL ", 'bodies': [], 'lights': [{'direction': [-1, -3, 2], 'angle': 120},"
                  " {'type': 'point', 'position': [0.5, 2, 0.3], 'radius': 1.5},"
                  " {'type': 'area', 'position': [1, 0.2, -1], 'direction': [0, 0, 1], 'width': 4, "
                  "'height': 1}]}"));
    for (size_t i = 0; i < COUNT_OF(covers); i++) {
        const Lamp *lamp = &staging->stage->lamps.items[i];
        ActionBounds survey = {0};
        int unlike = 0;
        for (int k = 0; k < BEAMS; k++) {
            Beam beam = beam_from_lamp(lamp, real3_of(0), roll(dice_of(k), USE_LIGHT, 0));
            survey_beam(&survey, &beam, 1);
            // A bounce of twice the density gets four fifths of the credit.
            Rays rays = {real3_of(0), beam.direction, real_all(0)};
            double radiance = PI * beam.light.y[0] * beam.density[0];
            double met = lamp_met(lamp, &rays, real_all(REAL_FAR), 2 * beam.density).y[0];
            unlike += !(fabs(met / radiance - 0.8) < 1e-4);
        }
        assert_in_range(unlike, 0, 2); // at the very rim
        assert_covers(&survey, covers[i]);
    }
    staging_free(staging);
}

static bool in_glowing_body(Vec3 direction) {
    return meets_ball(direction, (Vec3){-2, 0.3, 0.2}, 1) ||
           meets_ball(direction, (Vec3){0.1, -3, 0.3}, 1.2) ||
           meets_rectangle(direction, 0, (Vec3){1, 1.5, 2}, (Vec3){0, 1, 1.5}) ||
           meets_rectangle(direction, 1, (Vec3){1.5, 0.5, 2}, (Vec3){0.5, 0, 1.5}) ||
           meets_rectangle(direction, 2, (Vec3){1.5, 1.5, 0.5}, (Vec3){0.5, 1, 0});
}

static void glowing_bodies_are_sampled_with_their_density(void **unused) {
    Staging *staging = staging_make(json_text(
        "{" STILL ", 'bodies': [{'position': [9, 9, 9]}, {'position': [-2, 0.3, 0.2], 'radius': 1, "
        "'material': 'lamp'},"
        " {'position': [0.1, -3, 0.3], 'radius': 1.2, 'material': {'color': '#ffffff', 'emission': "
        "2}},"
        " {'shape': 'box', 'position': [1.5, 1.5, 2], 'size': [1, 2, 3], 'material': 'lamp'}]}"));
    ActionBounds survey = {0};
    for (int k = 0; k < BEAMS; k++) {
        Beam beam = beam_from_glow(staging->stage, &(Rays){0}, ints_all(NO_BODY),
                                   roll_bits(dice_of(k), USE_LOT, 0),
                                   roll(dice_of(k), USE_LIGHT, 0), mask_all());
        survey_beam(&survey, &beam, glow_candidates(staging->stage));
    }
    assert_covers(&survey, in_glowing_body);
    staging_free(staging);
}

static Vec3 patchy(double u, double v) {
    return vec3_all(u > 0.6 && u < 0.7 && v < 0.3 ? 40 : 1 + 4 * u * v);
}
static bool anywhere(Vec3 direction) { return true; }

static void a_map_is_sampled_with_its_density(void **unused) {
    write_map("patchy.hdr", 20, 10, patchy);
    Staging *staging = staging_make(
        json_text("{" STILL ", 'bodies': [], 'sky': {'file': 'patchy.hdr', 'rotation': 25}}"));
    const Heavens *heavens = &staging->stage->render_scene->heavens;
    ActionBounds survey = {0};
    int unlike = 0;
    for (int k = 0; k < BEAMS; k++) {
        Beam beam = beam_from_map(heavens, roll_bits(dice_of(k), USE_LOT, 0),
                                  roll(dice_of(k), USE_LIGHT, 0), mask_all());
        survey_beam(&survey, &beam, 1);
        double density = map_density(heavens, map_place(heavens, beam.direction), mask_all())[0];
        double radiance = sky_light(heavens, beam.direction, mask_all()).y[0];
        unlike += !(fabs(density / beam.density[0] - 1) < 1e-3 &&
                    fabs(PI * beam.light.y[0] * density / radiance - 1) < 1e-3);
    }
    assert_in_range(unlike, 0, BEAMS / 1000); // at a pixel's very edge, or a pole
    assert_covers(&survey, anywhere);
    staging_free(staging);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lamps_are_sampled_as_they_are_met),
        cmocka_unit_test(glowing_bodies_are_sampled_with_their_density),
        cmocka_unit_test(a_map_is_sampled_with_its_density),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
