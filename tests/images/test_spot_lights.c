// The radiance of a white floor at the origin under a spot light, against closed forms.
#include "tests/support/check.h"
#include "tests/support/measures.h"

#define PATH "'depth': 0, 'samples': 256"
#define PHONG "'mode': 'phong', 'samples': 4"

// Takes `light`. `bodies` starts with a comma.
static char *floor_scene(const char *render, char *light, const char *bodies) {
    char *json =
        json_text("{'render': {'width': 12, 'height': 12, " LINEAR_OUTPUT ", %s}, " BLACK_SKY ","
                  " 'camera': {'position': [0, 0.01, 0.01], 'look_at': [0, 0, 0], 'fov': 0.1}, "
                  "'lights': [%s],"
                  " 'bodies': [{'shape': 'plane', 'material': {'color': '#ffffff'}}%s]}",
                  render, light, bodies);
    free(light);
    return json;
}

static double radians(double degrees) { return degrees * PI / 180; }

static void a_beam_fades_between_its_two_angles(void **unused) {
    // The angle, the softness, and how far the axis is from the floor's point.
    const double cases[][3] = {{40, 0.5, 0},    {40, 0.5, 9.9}, {40, 0.5, 15},
                               {40, 0.5, 20.1}, {40, 0, 19.9},  {40, 0, 20.1},
                               {180, 1, 60},    {0.2, 1, 0.05}, {180, 0, 120}};
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        double angle = cases[i / 2][0], softness = cases[i / 2][1], tilt = radians(cases[i / 2][2]);
        double outer = cos(radians(angle / 2)), inner = cos(radians(angle / 2 * (1 - softness)));
        double t = fmin(fmax((cos(tilt) - outer) / (inner - outer), 0), 1);
        assert_shows(floor_scene(i % 2 ? PHONG : PATH,
                                 json_text("{'type': 'spot', 'position': [0, 2, 0], 'direction': "
                                           "%v, 'angle': %g, 'softness': %g, 'intensity': 3}",
                                           sin(tilt), -cos(tilt), 0.0, angle, softness),
                                 ""),
                     0.75 * t * t * (3 - 2 * t), 1e-3);
    }
}

// On the axis, only the part of the bulb that lies within the beam's angle is bright.
static void every_point_of_a_bulb_has_the_same_cone(void **unused) {
    const double angles[] = {30, 50, 90};
    for (size_t i = 0; i < COUNT_OF(angles); i++) {
        double sine = fmin(sin(radians(angles[i] / 2)), 0.5);
        assert_shows(floor_scene("'depth': 0, 'samples': 1024",
                                 json_text("{'type': 'spot', 'position': [0, 2, 0], 'radius': 1, "
                                           "'angle': %g, 'softness': 0, 'intensity': 3}",
                                           angles[i]),
                                 ""),
                     3 * sine * sine, PIXEL_PRECISION);
    }
}

static void caustics_come_only_from_inside_the_beam(void **unused) {
    const char *ball =
        ", {'position': [0, 0.6, 0], 'radius': 0.3, 'fixed': true, 'material': 'glass'}";
    const char *lights[] = {"'point'", "'spot'", "'spot', 'look_at': [9, 3, 0]"};
    double light[3];
    for (int i = 0; i < 3; i++)
        light[i] = mean_drawn(floor_scene(
            "'samples': 16",
            json_text("{'type': %s, 'position': [0, 3, 0], 'intensity': 0.3}", lights[i]), ball));
    assert_below(0.3 / 9, light[0]);
    assert_near(light[1], light[0], 0.03 * light[0]);
    assert_near(light[2], 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_beam_fades_between_its_two_angles),
        cmocka_unit_test(every_point_of_a_bulb_has_the_same_cone),
        cmocka_unit_test(caustics_come_only_from_inside_the_beam),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
