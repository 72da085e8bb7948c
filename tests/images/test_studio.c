// The studio: no horizon, the colour asked for, a floor that touches, and the same at any scale.
#include "tests/support/check.h"
#include "tests/support/measures.h"

enum { SIDE = 48 };

static const char *const MODES[] = {"path", "phong"};

// A fixed ball of radius `scale`, seen level from just above its foot. `keys` starts with a comma.
static Image draw_ball(const char *mode, double scale, bool is_z_up, const char *more_bodies,
                       const char *keys) {
    Vec3 up = vec3_axis(is_z_up ? 2 : 1), back = is_z_up ? (Vec3){0, -1, 0} : (Vec3){0, 0, 1};
    return draw(json_text(
        "{'render': {'width': %d, 'height': %d, 'mode': '%s', 'samples': 64, " LINEAR_OUTPUT "},"
        " 'physics': {'gravity': %v}, 'camera': {'position': %v, 'look_at': %v, 'up': %v, 'fov': "
        "50},"
        " 'bodies': [{'position': %v, 'radius': %g, 'fixed': true, 'material': {'color': "
        "'#000000'}}%s]%s}",
        SIDE, SIDE, mode, XYZ(vec3_scale(up, -9.8)),
        XYZ(vec3_scale(vec3_add_scaled(up, back, 9), scale)), XYZ(vec3_scale(up, scale)), XYZ(up),
        XYZ(vec3_scale(up, scale)), scale, more_bodies, keys));
}

#define GREY ", 'sky': {'type': 'studio', 'color': '#aaaaaa'}"

// The floor's light is sampled and the backdrop's is worked out, so this checks the soft boxes too.
static void the_floor_mirrors_the_backdrop_about_the_horizon(void **unused) {
    const char *cases[][2] = {
        {"", GREY},
        {", {'shape': 'plane', 'material': 'grass'}", GREY},
        {"", GREY ", 'lights': [{'color': '#ffc080', 'direction': [0, -1, 0]}]"}};
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        Image image = draw_ball(MODES[i % 2], 1, false, cases[i / 2][0], cases[i / 2][1]);
        for (int y = 0; y < 4; y++) {
            double above = 0, below = 0;
            for (int x = 0; x < 8; x++) {
                above += light_at(&image, SIDE - 1 - x, SIDE / 2 - 1 - y).z;
                below += light_at(&image, SIDE - 1 - x, SIDE / 2 + y).z;
            }
            assert_near(below / above, 1, 0.02);
        }
        image_free(&image);
    }
}

static void the_backdrop_shows_its_colour_at_the_centre(void **unused) {
    for (size_t i = 0; i < COUNT_OF(MODES); i++)
        assert_shows(json_text("{'render': {'width': 12, 'height': 12, 'mode': '%s', 'samples': "
                               "256, " LINEAR_OUTPUT "}" GREY
                               ", 'camera': {'position': [0, 3, 4], 'look_at': [0, 0, 0], "
                               "'projection': 'orthographic'},"
                               " 'bodies': [{'shape': 'plane'}]}",
                               MODES[i]),
                     linear_of(0xaa / 255.0), 0.002);
}

static void its_floor_lies_under_the_bodies_at_any_scale_and_up(void **unused) {
    for (size_t i = 0; i < COUNT_OF(MODES); i++) {
        Image plane = draw_ball(MODES[i], 1, false, ", {'shape': 'plane'}", GREY);
        assert_below(light_at(&plane, SIDE / 2 + 2, SIDE / 2 + 5).y,
                     0.5 * light_at(&plane, SIDE / 2, SIDE / 2 - 8).y);
        const double scales[] = {1, 1e-4, 1e4};
        for (size_t k = 0; k < COUNT_OF(scales); k++) {
            Image image = draw_ball(MODES[i], scales[k], k > 0, "", GREY);
            assert_below(36, image_psnr(&image, &plane));
            image_free(&image);
        }
        image_free(&plane);
    }
}

static void every_kernel_set_agrees(void **unused) {
    for (size_t i = 0; i < COUNT_OF(MODES); i++) {
        Image image = draw_every_way(json_text(
            "{'render': {'width': 40, 'height': 30, 'bits': 16, 'shutter': 1, 'mode': '%s'}" GREY
            ", 'lights': [{'type': 'spot', 'position': [0, 3, 0], 'radius': 0.2, 'intensity': 5}],"
            " 'bodies': [{'material': 'chrome', 'velocity': [1, 0, 0]}, {'position': [1.2, 0, 0], "
            "'material': 'glass'}]}",
            MODES[i]));
        assert_below(0.05, mean_light(&image).y);
        image_free(&image);
    }
}

static void the_flag_restyles_stored_keyframes(void **unused) {
    write_scene("a.json",
                json_text("{'time': {'duration': 0.1}, 'sky': {'clouds': 0.2}, 'bodies': [{}],"
                          " 'render': {'width': 16, 'height': 16, 'mode': 'phong'}}"));
    shell_ok(
        "topple simulate a.json -o a.tpk && topple render --studio a.tpk --at 0 -o white.png &&"
        " topple render a.tpk --studio f7f7f7 --at 0 -o same.png && ! differ white.png same.png &&"
        " topple render a.tpk --at 0 -o dark.png --studio dark && differ white.png dark.png &&"
        " topple render a.tpk --at 0 -o off.png --set sky.intensity=0.5 --studio && differ "
        "white.png off.png");
    shell_refused("topple render a.json --studio blue", "white, grey, dark, or a colour");
    shell_refused("topple render a.json --studio --set sky.haze=3", "its own backdrop");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_floor_mirrors_the_backdrop_about_the_horizon),
        cmocka_unit_test(the_backdrop_shows_its_colour_at_the_centre),
        cmocka_unit_test(its_floor_lies_under_the_bodies_at_any_scale_and_up),
        cmocka_unit_test(the_flag_restyles_stored_keyframes),
        cmocka_unit_test(every_kernel_set_agrees),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
