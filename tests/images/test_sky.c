// Environment radiance in each direction, and the light that it gives.
#include "core/math/random.h"
#include "tests/support/check.h"
#include "tests/support/measures.h"

#define FLOOR "{'shape': 'plane', 'material': {'color': '#ffffff'}}"

static Vec3 seen_toward(RenderMode mode, const char *sky, Vec3 up, Vec3 direction) {
    Image image = draw(json_text(
        "{'render': {'width': 1, 'height': 1, 'mode': '%s', " LINEAR_OUTPUT "}, 'sky': {%s},"
        " 'camera': {'position': [0, 0, 0], 'look_at': %v, 'up': %v, 'fov': 0.01}, 'bodies': []}",
        MODE_NAMES[mode], sky, XYZ(direction), XYZ(up)));
    Vec3 light = light_at(&image, 0, 0);
    image_free(&image);
    return light;
}

static Vec3 ramps(double u, double v) { return (Vec3){u, v, 0}; }

// A map's right is the viewer's right, and a positive rotation is anticlockwise from above.
static void a_map_lies_as_the_docs_say(void **unused) {
    write_map("ramps.hdr", 32, 16, ramps);
    Random random = {1};
    for (int trial = 0; trial < 24; trial++) {
        bool z_is_up = trial % 2;
        Vec3 up = vec3_axis(z_is_up ? 2 : 1), front = z_is_up ? vec3_axis(1) : (Vec3){0, 0, -1};
        double u = random_uniform(&random, 0.05, 0.95), v = random_uniform(&random, 0.05, 0.95);
        double degrees = trial < 8 ? 0 : random_uniform(&random, -400, 400);
        Vec3 level = quat_rotate(quat_from_turns(up, degrees / 360 - (u - 0.5)), front);
        char *sky = json_text("'file': 'ramps.hdr', 'rotation': %g, 'intensity': 0.5", degrees);
        Vec3 light = seen_toward(trial / 2 % 2 ? MODE_PATH : MODE_PHONG, sky, up,
                                 vec3_add_scaled(vec3_scale(level, sin(PI * v)), up, cos(PI * v)));
        assert_vec3_near(light, vec3_scale(ramps(u, v), 0.5), PIXEL_PRECISION);
        free(sky);
    }
}

static void a_gradient_has_its_three_colours(void **unused) {
    const char *sky = "'zenith': '#ff0000', 'horizon': '#00ff00', 'ground': '#0000ff'";
    const Vec3 directions[] = {{0.01, 1, 0}, {1, 0, 2}, {0, -1, 0.01}};
    for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++)
        for (int k = 0; k < 3; k++) // the pixel spans a ten-thousandth of a radian either way
            assert_vec3_near(seen_toward(mode, sky, vec3_axis(1), directions[k]), vec3_axis(k),
                             1e-3);
}

static char *floor_scene(RenderMode mode, const char *sky, const char *bodies) {
    return json_text(
        "{'render': {'width': 12, 'height': 12, 'mode': '%s', 'samples': 1024, " LINEAR_OUTPUT
        "}, 'lights': [], 'sky': {%s},"
        " 'camera': {'position': [0, 0.01, 0.01], 'look_at': [0, 0, 0], 'fov': 1}, 'bodies': "
        "[" FLOOR "%s]}",
        MODE_NAMES[mode], sky, bodies);
}

// One pixel of 128 by 64, high in the map's middle, gives most of the light.
enum { SUN_COLUMN = 64, SUN_ROW = 12, SUN_RADIANCE = 2048 };
static Vec3 sunny(double u, double v) {
    return vec3_splat((int)(128 * u) == SUN_COLUMN && (int)(64 * v) == SUN_ROW ? SUN_RADIANCE
                                                                               : 0.125);
}

static void a_sun_in_a_map_gives_its_light_and_casts_a_shadow(void **unused) {
    write_map("sunny.hdr", 128, 64, sunny);
    double step = PI / 64, from_pole = (SUN_ROW + 0.5) * step;
    double power = (SUN_RADIANCE - 0.125) * step * step * sin(from_pole);
    const double precision = step * step; // of taking the pixel to lie at its centre
    const char *sky = "'file': 'sunny.hdr'";
    assert_shows(floor_scene(MODE_PATH, sky, ""), 0.125 + power * cos(from_pole) / PI, precision);
    // What is left of the sun in the map, under 1% of it, counts in Phong mode's ambient term.
    assert_shows(floor_scene(MODE_PHONG, sky, ""), 0.125 + power * cos(from_pole) / PI, 0.01);
    char *ball = json_text(", {'radius': 0.2, 'position': %v, 'material': {'color': '#000000'}}",
                           0.0, cos(from_pole), -sin(from_pole));
    assert_shows(floor_scene(MODE_PATH, sky, ball), 0.125 * (1 - 0.2 * 0.2 * cos(from_pole)),
                 precision);
    free(ball);
}

// What the camera sees of the sky, weighted by the cosine.
static void a_floor_is_lit_by_the_sky_that_is_seen(void **unused) {
    const char *sky = "'zenith': '#4080c0', 'horizon': '#f0f0f0', 'intensity': 0.8";
    enum { STEPS = 40 };
    double sum = 0;
    for (int step = 0; step < STEPS; step++) {
        double height = (step + 0.5) / STEPS;
        Vec3 direction = {sqrt(1 - height * height), height, 0};
        sum += seen_toward(MODE_PATH, sky, vec3_axis(1), direction).y * 2 * height / STEPS;
    }
    assert_shows(floor_scene(MODE_PATH, sky, ""), sum, 1.0 / (STEPS * STEPS));
}

static void a_backdrop_is_seen_but_lights_nothing(void **unused) {
    const char *sky = "'color': '#ffffff', 'intensity': 0.3, 'backdrop': {'horizon': '#00ff00', "
                      "'zenith': '#00ff00'}";
    for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++) {
        assert_vec3_near(seen_toward(mode, sky, vec3_axis(1), (Vec3){1, 1, 0}), vec3_axis(1),
                         PIXEL_PRECISION);
        assert_shows(floor_scene(mode, sky, ""), 0.3, PIXEL_PRECISION);
    }
}

static void clouds_are_seen_but_cast_no_shade(void **unused) {
    const char *clear = "'clouds': 0", *covered = "'clouds': 1";
    Vec3 up = vec3_axis(1), direction = {1, 1, 0.3};
    Vec3 blue = seen_toward(MODE_PATH, clear, up, direction),
         cloud = seen_toward(MODE_PATH, covered, up, direction);
    assert_below(blue.x / blue.z + 0.1, cloud.x / cloud.z);
    assert_near(mean_drawn(floor_scene(MODE_PATH, covered, "")),
                mean_drawn(floor_scene(MODE_PATH, clear, "")), PIXEL_PRECISION);
}

static void haze_fades_things_half_way_at_its_distance(void **unused) {
    for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++)
        assert_shows(
            json_text("{'render': {'width': 4, 'height': 4, 'mode': '%s', " LINEAR_OUTPUT
                      "}, 'lights': [],"
                      " 'sky': {'color': '#ffffff', 'intensity': 0.8, 'haze': 50}, 'camera': "
                      "{'position': [0, 30, 40], 'look_at': [0, 0, 0], 'fov': 0.01},"
                      " 'bodies': [{'shape': 'plane', 'material': {'color': '#000000'}}]}",
                      MODE_NAMES[mode]),
            0.4, PIXEL_PRECISION);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_lies_as_the_docs_say),
        cmocka_unit_test(a_gradient_has_its_three_colours),
        cmocka_unit_test(a_sun_in_a_map_gives_its_light_and_casts_a_shadow),
        cmocka_unit_test(a_floor_is_lit_by_the_sky_that_is_seen),
        cmocka_unit_test(a_backdrop_is_seen_but_lights_nothing),
        cmocka_unit_test(clouds_are_seen_but_cast_no_shade),
        cmocka_unit_test(haze_fades_things_half_way_at_its_distance),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
