// Backgrounds, the shadow catcher, outlines, the clip plane and AOVs, against closed forms.
#include "tests/support/check.h"
#include "tests/support/drawing.h"

enum { SIDE = 96 };

static const char *const MODES[] = {"phong", "path"};

// An orthographic view down -z from z = 10, in which a metre is 24 pixels.
#define FLAT_CAMERA                                                                                \
    "'camera': {'position': [0, 0, 10], 'look_at': [0, 0, 0], 'projection': 'orthographic', "      \
    "'view_height': 4}"

static double world_of(int pixel) { return (pixel + 0.5 - SIDE / 2.0) / 24; }

static unsigned value_at(const Image *image, int x, int y, int channel) {
    return image_value(image, ((size_t)y * image->width + x) * image->channels + channel);
}

static Image draw_flat(const char *render, const char *bodies) {
    return draw_every_way(json_text("{'render': {'width': %d, 'height': %d, %s}, " FLAT_CAMERA
                                    ", " WHITE_SKY ", 'bodies': [%s]}",
                                    SIDE, SIDE, render, bodies));
}

static void a_sphere_has_its_depths_and_normals(void **unused) {
    const char *ball = "{'radius': 1.5, 'position': [0, 0, 1]}";
    Image depths = draw_flat("'pass': 'depth', 'far': 20", ball);
    Image normals = draw_flat("'pass': 'normal', 'bits': 16", ball);
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            Vec3 point = {world_of(x), -world_of(y)};
            double square = 2.25 - vec3_dot(point, point);
            if (square < 0) {
                assert_int_equal(value_at(&depths, x, y, 0), 65535);
                assert_int_equal(value_at(&normals, x, y, 2), 0);
                continue;
            }
            point.z = sqrt(square);
            assert_near(value_at(&depths, x, y, 1) * 20.0 / 65535, 9 - point.z, 5e-4);
            for (int k = 0; k < 3; k++)
                assert_near(value_at(&normals, x, y, k) / 32767.5 - 1, vec3_at(point, k) / 1.5,
                            5e-4);
        }
    }
    image_free(&depths);
    image_free(&normals);
}

static void depth_in_perspective_is_along_the_axis_and_reaches_every_body(void **unused) {
    MovieFixture *movie = movie_fixture_create(
        json_text("{'time': {'duration': 0}, 'render': {'width': 40, 'height': "
                  "30, 'pass': 'depth'}, 'camera': "
                  "{'position': [0, 0, 1], 'look_at': [0, 0, 0]}, 'bodies': "
                  "[{'shape': 'box', 'size': [60, 60, "
                  "2], 'position': [0, 0, -30], 'fixed': true}]}"));
    Image image = draw_frame(movie, 0);
    for (int i = 0; i < 40 * 30; i++)
        assert_near(value_at(&image, i % 40, i / 40, 0) * movie->animation.overlay_plan.far / 65535,
                    30, 2e-3);
    image_free(&image);
    movie_fixture_free(movie);
}

static void ids_come_back_by_the_manuals_formula(void **unused) {
    Image image =
        draw_flat("'pass': 'id'", "{'position': [-1, 0, 0]}, {'position': [1, 1, 0], 'shape':"
                                  " 'box'}, {'position': [1, -1, 0], 'shape': 'capsule'}");
    const int places[][2] = {{2, 2}, {24, 48}, {72, 24}, {72, 72}};
    for (uint32_t k = 0; k < COUNT_OF(places); k++) {
        uint32_t code = 0;
        for (int channel = 0; channel < 3; channel++)
            code = code << 8 | value_at(&image, places[k][0], places[k][1], channel);
        assert_int_equal(code * 0xB382C9U & 0xffffff, k);
    }
    image_free(&image);
}

static void a_cut_leaves_a_flat_face_of_the_right_size(void **unused) {
    const char *bodies = "{'radius': 1.5}, {'radius': 0.3, 'position': [1.6, 1.6, 3]}";
    Image image = draw_flat("'pass': 'depth', 'far': 20, 'cut': {'point': [0, 0, 0.9]}", bodies);
    Image flipped = draw_flat(
        "'pass': 'depth', 'far': 20, 'cut': {'point': [0, 0, 0.9], 'flip': true}", bodies);
    for (int x = 0; x < SIDE; x++) {
        double square = 2.25 - pow(world_of(x), 2) - pow(world_of(48), 2);
        double z = square > 0 ? sqrt(square) : -10;
        assert_near(value_at(&image, x, 48, 0) * 20.0 / 65535, 10 - fmin(z, 0.9), 5e-4);
        assert_near(value_at(&flipped, x, 48, 0) * 20.0 / 65535, z > 0.9 ? 10 - z : 20, 5e-4);
    }
    assert_int_equal(value_at(&image, 86, 9, 0), 65535);
    assert_below(value_at(&flipped, 86, 9, 0), 30000);
    image_free(&image);
    image_free(&flipped);
}

static void an_outline_is_a_ring_of_its_width(void **unused) {
    for (size_t mode = 0; mode < COUNT_OF(MODES); mode++) {
        char *render = text_format(
            "'mode': '%s', 'outlines': true, 'outline_width': 3, " LINEAR_OUTPUT, MODES[mode]);
        Image image = draw_flat(render, "{'radius': 1.5, 'material': {'color': '#ffffff'}}");
        double coverage = 0;
        for (int i = 0; i < SIDE * SIDE; i++) {
            double dark = (1 - value_at(&image, i % SIDE, i / SIDE, 0) / 65535.0) / 0.92;
            coverage += dark;
            if (fabs(24 * hypot(world_of(i % SIDE), world_of(i / SIDE)) - 36) > 2.6)
                assert_below(dark, 0.01);
        }
        assert_near(coverage / (2 * PI * 36), 3, 0.3);
        image_free(&image);
        free(render);
    }
}

// From above, with the sun at 45 degrees, so the shadow is an ellipse 2 m from the ball.
static Image draw_shadow(const char *mode, const char *render, const char *overlay) {
    return draw_every_way(json_text(
        "{'render': {'width': %d, 'height': %d, 'mode': '%s', 'samples': 16, 'ground': 'shadows', "
        "'dither': false, %s}, 'overlay': {%s}, " BLACK_SKY
        ", 'lights': [{'direction': [1, -1, 0], "
        "'angle': 0}], 'camera': {'position': [0, 10, 0], 'look_at': [0, 0, 0], 'up': [0, 0, -1], "
        "'projection': 'orthographic', 'view_height': 4}, 'bodies': [{'shape': 'plane'}, "
        "{'position': [-1.2, 2, 0], 'radius': 0.5, 'material': {'color': '#ff0000', 'emission': "
        "1}}]}",
        SIDE, SIDE, mode, render, overlay));
}

static void a_clear_ground_keeps_the_shadow_and_an_edge_has_no_fringe(void **unused) {
    for (size_t mode = 0; mode < COUNT_OF(MODES); mode++) {
        Image image = draw_shadow(MODES[mode], "'background': 'transparent'", "");
        double ball = 0, shadow = 0, moment = 0;
        for (int i = 0; i < SIDE * SIDE; i++) {
            int x = i % SIDE, y = i / SIDE;
            double alpha = alpha_at(&image, x, y), away = hypot(world_of(x) + 1.2, world_of(y));
            *(world_of(x) < -0.4 ? &ball : &shadow) += alpha / (24 * 24);
            moment += world_of(x) < -0.4 ? 0 : world_of(x) * alpha / (24 * 24);
            // Even the clear pixels next to the ball are red.
            if (away < 0.5 + 0.9 / 24)
                check(value_at(&image, x, y, 0) > 200 && value_at(&image, x, y, 1) < 120,
                      "%s: a fringe at (%d, %d)", MODES[mode], x, y);
        }
        assert_near(ball, PI * 0.25, 0.01);
        assert_near(shadow, 0.5 * PI * 0.25 * sqrt(2), 0.015);
        assert_near(moment / shadow, 0.8, 0.01);
        assert_near(alpha_at(&image, 0, 0) + alpha_at(&image, 48, 10), 0, 0);
        image_free(&image);
    }
}

// Bodies over a shadow catcher, from above. A metre is 24 pixels.
static Image draw_catcher(const char *mode, const char *lighting, const char *bodies) {
    return draw_every_way(json_text(
        "{'render': {'width': %d, 'height': %d, 'mode': '%s', 'samples': 1, 'ground': 'shadows', "
        "'background': 'transparent'}, %s, 'camera': {'position': [0, 10, 0], 'look_at': [0, 0, "
        "0], "
        "'up': [0, 0, -1], 'projection': 'orthographic', 'view_height': 4}, 'bodies': [{'shape': "
        "'plane'}, %s]}",
        SIDE, SIDE, mode, lighting, bodies));
}

// The rod is out of view, and its shadow runs down the image, between the points of any lattice.
static void a_shadow_thinner_than_a_pixel_is_unbroken(void **unused) {
    for (size_t mode = 0; mode < COUNT_OF(MODES); mode++) {
        Image image = draw_catcher(MODES[mode],
                                   BLACK_SKY ", 'lights': [{'direction': [1, -1, 0], 'angle': 0}]",
                                   "{'shape': 'box', 'size': [0.0104, 0.0104, 9], 'position': "
                                   "[-2.854, 3, 0], 'fixed': true}");
        for (int y = 8; y < SIDE - 8; y++) {
            double width = 0;
            for (int x = 0; x < SIDE; x++)
                width += alpha_at(&image, x, y) / 0.5;
            assert_near(width, 2 * 0.0104 * 24, 0.07);
        }
        image_free(&image);
    }
}

// By quadrature over the cosine-weighted sky. A hit counts for less with distance, to the range.
static double sky_occlusion(Vec3 ball, double radius, double range) {
    enum { STEPS = 100 };
    double sum = 0;
    for (int i = 0; i < STEPS * STEPS; i++) {
        int ring = i / STEPS;
        double sine = sqrt((ring + 0.5) / STEPS), turn = 2 * PI * (i % STEPS + 0.5) / STEPS;
        double along =
            vec3_dot(ball, (Vec3){sine * cos(turn), sqrt(1 - sine * sine), sine * sin(turn)});
        double square = radius * radius - vec3_dot(ball, ball) + along * along;
        if (along > 0 && square > 0)
            sum += fmax(1 - (along - sqrt(square)) / range, 0);
    }
    return sum / (STEPS * STEPS);
}

static void a_ball_occludes_the_sky_round_it(void **unused) {
    Image image = draw_catcher("path", WHITE_SKY, "{'radius': 0.4, 'position': [0, 0.4, 0]}");
    for (int y = 49; y < SIDE - 8; y += 3) {
        for (int x = 59; x < SIDE - 8; x += 3) {
            Vec3 ball = {-world_of(x), 0.4, -world_of(y)};
            assert_near(alpha_at(&image, x, y), 0.5 * sky_occlusion(ball, 0.4, 0.7 * 2), 0.01);
        }
    }
    assert_below(0.05, alpha_at(&image, 59, 49));
    image_free(&image);
}

static void white_is_the_transparent_picture_laid_on_white(void **unused) {
    for (size_t k = 0; k < 4; k++) {
        const char *overlay = k / 2 ? "'title': 'A', 'axes': true, 'scale_bar': true" : "";
        Image clear =
            draw_shadow(MODES[k % 2], "'background': 'transparent', 'outlines': true", overlay);
        Image white = draw_shadow(MODES[k % 2], "'background': 'white', 'outlines': true", overlay);
        assert_int_equal(white.channels, 3);
        for (int i = 0; i < 3 * SIDE * SIDE; i++) {
            int x = i / 3 % SIDE, y = i / 3 / SIDE;
            double alpha = alpha_at(&clear, x, y);
            assert_near(value_at(&white, x, y, i % 3),
                        alpha * value_at(&clear, x, y, i % 3) + 255 * (1 - alpha), k / 2 ? 2 : 0.5);
        }
        image_free(&clear);
        image_free(&white);
    }
}

// The second ball is never in view, but its shadow is.
static void frames_at_rest_equal_frames_rendered_alone(void **unused) {
    for (int speed = 0; speed < 2; speed++) {
        write_scene(
            "a.json",
            json_text(
                "{'time': {'duration': 1, 'fps': 10}, 'physics': {'gravity': [0, 0, 0]}, "
                "'render': {'width': 48, 'height': 48, 'mode': 'phong', 'background': 'white', "
                "'outlines': true}, 'lights': [{'direction': [1, -1, 0]}], 'camera': "
                "{'position': [0, 10, 0], 'look_at': [0, 0, 0], 'up': [0, 0, -1], 'projection': "
                "'orthographic', 'view_height': 4}, 'bodies': [{'shape': 'plane'}, {'position': "
                "[0, 1, 1]}, {'position': [-5, 4, -1], 'velocity': [%d, 0, 0]}]}",
                speed));
        shell_ok("topple render a.json -o film --threads 1 -q --force &&"
                 " topple render a.json --frame 9 -o alone.png -q --force");
        Image alone = read_image("alone.png"), late = read_image("film/frame_00009.png"),
              early = read_image("film/frame_00005.png");
        assert_memory_equal(alone.pixels.items, late.pixels.items, alone.pixels.count);
        assert_int_equal(memcmp(early.pixels.items, late.pixels.items, late.pixels.count) != 0,
                         speed);
        image_free(&alone);
        image_free(&late);
        image_free(&early);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_sphere_has_its_depths_and_normals),
        SCRATCH_TEST(depth_in_perspective_is_along_the_axis_and_reaches_every_body),
        SCRATCH_TEST(ids_come_back_by_the_manuals_formula),
        SCRATCH_TEST(a_cut_leaves_a_flat_face_of_the_right_size),
        SCRATCH_TEST(an_outline_is_a_ring_of_its_width),
        SCRATCH_TEST(a_clear_ground_keeps_the_shadow_and_an_edge_has_no_fringe),
        SCRATCH_TEST(a_shadow_thinner_than_a_pixel_is_unbroken),
        SCRATCH_TEST(a_ball_occludes_the_sky_round_it),
        SCRATCH_TEST(white_is_the_transparent_picture_laid_on_white),
        SCRATCH_TEST(frames_at_rest_equal_frames_rendered_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
