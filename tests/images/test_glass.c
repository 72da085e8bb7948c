// Glass and mirrors in both modes, against the laws of Fresnel and Snell.
#include "tests/support/check.h"
#include "tests/support/measures.h"

// Phong mode prunes a slab's inner reflections from about this throughput.
#define MIN_THROUGHPUT 0.004

static double fresnel(double angle, double ior) {
    double inner = asin(sin(angle) / ior);
    return (pow(sin(angle - inner) / sin(angle + inner), 2) +
            pow(tan(angle - inner) / tan(angle + inner), 2)) /
           2;
}

static Vec3 bright_above(double u, double v) { return vec3_splat(v < 0.5 ? 0.5 : 0); }
static Vec3 bright_below(double u, double v) { return bright_above(u, 1 - v); }

static char *slab_scene(RenderMode mode, const char *map, double angle, double ior, double color) {
    return json_text(
        "{'render': {'width': 16, 'height': 16, 'mode': '%s', 'samples': %d, 'depth': "
        "40, " LINEAR_OUTPUT "},"
        " 'sky': {'file': '%s'}, 'camera': {'position': %v, 'look_at': [0, 0, 0], 'projection': "
        "'orthographic', 'view_height': 0.01},"
        " 'bodies': [{'shape': 'box', 'size': [20, 0.1, 20], 'material': {'color': %v, "
        "'transmission': 1, 'ior': %g}}]}",
        MODE_NAMES[mode], mode == MODE_PATH ? 1024 : 1, map, 0.0, 3 * cos(angle), 3 * sin(angle),
        color, color, color, ior);
}

// With all its inner reflections, a slab returns 2 R / (1 + R).
static void a_slab_reflects_and_passes_what_fresnel_says(void **unused) {
    write_map("above.hdr", 8, 64, bright_above);
    write_map("below.hdr", 8, 64, bright_below);
    const double cases[][2] = {{1, 1.5}, {45, 1.5}, {75, 1.5}, {60, 1.31}, {30, 2.42}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double angle = cases[i][0] * PI / 180, ior = cases[i][1], once = fresnel(angle, ior);
        double back = 2 * once / (1 + once);
        for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++) {
            double lost = mode == MODE_PHONG ? 2 * MIN_THROUGHPUT : PIXEL_PRECISION;
            assert_shows(slab_scene(mode, "above.hdr", angle, ior, 1), back / 2, lost / back);
            assert_shows(slab_scene(mode, "below.hdr", angle, ior, 1), (1 - back) / 2,
                         lost / (1 - back));
        }
    }
}

static void colour_is_what_is_left_of_light_that_has_passed_through(void **unused) {
    write_map("below.hdr", 8, 64, bright_below);
    double once = fresnel(0.1, 1.5);
    for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++)
        assert_shows(slab_scene(mode, "below.hdr", 0.1, 1.5, 0.6),
                     0.5 * linear_of(0.6) * (1 - once) * (1 - once), 2 * once * once);
}

static void a_slanted_slab_shifts_what_is_behind_it_as_snell_says(void **unused) {
    const double cases[][2] = {{45, 1.5}, {-30, 2}, {40, 1}}, pixel = 0.02;
    const double thickness = 1;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double angle = cases[i][0] * PI / 180, inner = asin(sin(angle) / cases[i][1]);
        double shift = thickness * sin(angle - inner) / cos(inner);
        for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++) {
            ImageMoments blot = image_moments(draw(json_text(
                "{'render': {'width': 16, 'height': 16, 'mode': '%s', 'samples': 144, 'depth': "
                "2, " LINEAR_OUTPUT "}, 'lights': [], " BLACK_SKY ","
                " 'camera': {'position': [0, 0, 9], 'look_at': [0, 0, 0], 'projection': "
                "'orthographic', 'view_height': %g}, 'bodies': ["
                "{'shape': 'box', 'size': [6, 6, 1], 'rotation': {'axis': [0, 1, 0], 'degrees': "
                "%g}, 'material': {'color': '#ffffff', 'transmission': 1, 'ior': %g}},"
                " {'radius': 0.08, 'position': [%g, 0, -9], 'material': {'color': '#ffffff', "
                "'emission': 0.5}}]}",
                MODE_NAMES[mode], 16 * pixel, cases[i][0], cases[i][1], -shift)));
            // Some 7000 samples place a blot 2 pixels in deviation to within 0.025 pixels.
            assert_near(blot.x, 0, 0.1);
            assert_near(blot.y, 0, 0.1);
        }
    }
}

static void a_pane_dims_and_tints_the_sun(void **unused) {
    double once = fresnel(PI / 4, 1.5), way = 1 / cos(asin(sin(PI / 4) / 1.5));
    for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++)
        assert_shows(
            json_text(
                "{'render': {'width': 8, 'height': 8, 'mode': '%s', 'depth': 0, " LINEAR_OUTPUT
                "}, " BLACK_SKY ","
                " 'camera': {'position': [0, 0.1, 0.1], 'look_at': [0, 0, 0]}, 'lights': "
                "[{'direction': [1, -1, 0], 'intensity': 1}],"
                " 'bodies': [{'shape': 'plane', 'material': {'color': '#ffffff'}},"
                " {'shape': 'box', 'size': [9, 0.1, 9], 'position': [0, 1, 0], 'material': "
                "{'color': [1, 0.7, 1], 'transmission': 1}}]}",
                MODE_NAMES[mode]),
            sqrt(0.5) * pow(linear_of(0.7), way) * (1 - once) * (1 - once), 2 * once * once);
}

// The sun and its image in a mirror wall both light the floor, from the same height.
static void true_caustics_bring_the_sun_off_a_mirror(void **unused) {
    assert_shows(json_text("{'render': {'width': 16, 'height': 16, 'samples': 512, 'depth': 2, "
                           "'caustics': true, " LINEAR_OUTPUT "}, " BLACK_SKY ","
                           " 'camera': {'position': [0, 0.1, 0.1], 'look_at': [0, 0, 0]}, "
                           "'lights': [{'direction': [1, -1, 0], 'angle': 50, 'intensity': 0.4}],"
                           " 'bodies': [{'shape': 'plane', 'material': {'color': '#ffffff'}},"
                           " {'shape': 'box', 'size': [1, 99, 99], 'position': [1.5, 0, 0], "
                           "'material': {'color': '#000000', 'reflect': 0.8}}]}"),
                 0.4 * sqrt(0.5) * 1.8, PIXEL_PRECISION);
}

static void a_mirror_ray_past_the_depth_is_black(void **unused) {
    for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++)
        for (int depth = 0; depth < 4; depth++)
            assert_shows(
                json_text(
                    "{'render': {'width': 8, 'height': 8, 'mode': '%s', 'depth': %d, " LINEAR_OUTPUT
                    "}, " WHITE_SKY ","
                    " 'camera': {'position': [0, 1, 2], 'look_at': [0, 0, 1], 'fov': 5},"
                    " 'materials': {'mirror': {'color': '#000000', 'reflect': 0.7}}, "
                    "'bodies': [{'shape': 'plane', 'material': 'mirror'},"
                    " {'shape': 'plane', 'rotation': {'axis': [1, 0, 0], 'degrees': 90}, "
                    "'material': 'mirror'}]}",
                    MODE_NAMES[mode], depth),
                depth < 2 ? 0 : 0.7 * 0.7, PIXEL_PRECISION);
}

static void at_normal_incidence_a_smooth_metal_or_coat_reflects_f0(void **unused) {
    const struct {
        const char *render, *material;
        double expected;
    } cases[] = {
        {"path", "'color': [0.6, 0.6, 0.6], 'metallic': 1", linear_of(0.6)},
        {"phong", "'color': [0.6, 0.6, 0.6], 'metallic': 1", linear_of(0.6)},
        {"path", "'color': '#000000', 'specular': 0.5", 0.08 * 0.5},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_shows(json_text("{'render': {'width': 8, 'height': 8, 'mode': '%s', " LINEAR_OUTPUT
                               "}, " WHITE_SKY ","
                               " 'camera': {'position': [0, 0, 5], 'look_at': [0, 0, 0], 'fov': 1},"
                               " 'bodies': [{'shape': 'box', 'material': {'roughness': 0, %s}}]}",
                               cases[i].render, cases[i].material),
                     cases[i].expected, PIXEL_PRECISION);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slab_reflects_and_passes_what_fresnel_says),
        cmocka_unit_test(colour_is_what_is_left_of_light_that_has_passed_through),
        cmocka_unit_test(a_slanted_slab_shifts_what_is_behind_it_as_snell_says),
        cmocka_unit_test(a_pane_dims_and_tints_the_sun),
        cmocka_unit_test(true_caustics_bring_the_sun_off_a_mirror),
        cmocka_unit_test(a_mirror_ray_past_the_depth_is_black),
        cmocka_unit_test(at_normal_incidence_a_smooth_metal_or_coat_reflects_f0),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
