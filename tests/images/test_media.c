// Nested, overlapping and touching dielectrics, and Beer-Lambert absorption, in both modes.
#include "core/math/random.h"
#include "tests/support/check.h"
#include "tests/support/measures.h"

#define CLEAR(ior) "'material': {'color': '#ffffff', 'transmission': 1, 'ior': " #ior "}"

// It does not refract, and leaves linear_of(0.5).
#define TINTED "'material': {'color': [0.5, 0.5, 0.5], 'transmission': 1, 'ior': 1}"

// A thin plate whose radiance is 0.5, and which reflects next to nothing. It takes its z.
#define GLOWING_PLATE                                                                              \
    "{'shape': 'box', 'size': [0.2, 0.2, 1e-4], 'position': [0, 0, %g], 'material': {'color': "    \
    "[0.01292, 0.01292, 0.01292], 'emission': 500}}"

#define DARK "'lights': [], " BLACK_SKY

// A narrow view down the z axis. Takes the bodies.
static char *axial_view(RenderMode mode, double camera_z, const char *keys, char *bodies) {
    char *json = json_text(
        "{'render': {'width': 16, 'height': 16, 'mode': '%s', 'samples': %d, " LINEAR_OUTPUT
        "}, %s, 'camera': {'position': [0.003, 0.001, %g], 'look_at': [0.003, 0.001, -9], 'fov': "
        "0.1}, 'bodies': [%s]}",
        MODE_NAMES[mode], mode == MODE_PATH ? 256 : 1, keys, camera_z, bodies);
    free(bodies);
    return json;
}

// Concentric cubes of these half extents; a negative one faces inward.
static void write_cubes(const char *path, const double *halves, int count) {
    static const int faces[][4] = {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4},
                                   {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}};
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    for (int cube = 0; cube < count; cube++) {
        double h = halves[cube];
        for (int k = 0; k < 8; k++)
            fprintf(file, "v %g %g %g\n", k & 1 ? h : -h, k & 2 ? h : -h, k & 4 ? h : -h);
        for (int k = 0; k < 6; k++)
            fprintf(file, "f %d %d %d %d\n", faces[k][0] - 8, faces[k][1] - 8, faces[k][2] - 8,
                    faces[k][3] - 8);
    }
    fclose(file);
}

// Each is 1 m thick along z, and no thinner another way.
static const char *const SHAPES[] = {
    "'radius': 0.5",
    "'shape': 'box', 'size': [1.3, 1.1, 1]",
    "'shape': 'cylinder', 'radius': 0.5, 'height': 1.2",
    "'shape': 'capsule', 'radius': 0.5, 'height': 1.4",
    "'shape': 'ellipsoid', 'size': [1.4, 1.2, 1]",
    "'shape': 'hull', 'file': 'cube.obj'",
    "'shape': 'mesh', 'file': 'cube.obj'",
    "'shape': 'box', 'size': [1, 1, 1], 'soft': {'resolution': 2}",
    "'shape': 'mesh', 'file': 'hollow.obj'",
};

static int write_meshes(void **state) {
    int status = enter_scratch_folder(state);
    write_cubes("cube.obj", (double[]){0.5}, 1);
    write_cubes("hollow.obj", (double[]){0.5, -0.4}, 2);
    return status;
}

static void every_shape_leaves_its_colour_and_half_of_it_the_root(void **unused) {
    for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++) {
        for (size_t i = 0; i < COUNT_OF(SHAPES); i++)
            for (int halves = 1; halves <= 2; halves++)
                assert_shows(axial_view(mode, 5, DARK,
                                        json_text("{%s, " TINTED "}, " GLOWING_PLATE, SHAPES[i],
                                                  1.0 - halves)),
                             0.5 * pow(linear_of(0.5), halves / 2.0), 1e-3);
    }
}

static void absorption_goes_by_the_distance_in_the_glass(void **unused) {
    const double face = 1 - 0.0002; // as it is drawn
    const double cases[][2] = {{5, 0.9}, {5, -0.9}, {0.9, -0.9}, {0.2, -3}};
    for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++) {
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            double way = fmin(cases[i][0], face) - fmax(cases[i][1], -face);
            assert_shows(axial_view(mode, cases[i][0], DARK,
                                    json_text("{'shape': 'box', 'size': [2, 2, 2], " TINTED
                                              "}, " GLOWING_PLATE,
                                              cases[i][1])),
                         0.5 * pow(linear_of(0.5), way / (2 * face)), PIXEL_PRECISION);
        }
    }
}

static void a_bubble_absorbs_nothing_and_a_channel_of_0_everything(void **unused) {
    for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++) {
        Image image = draw(axial_view(
            mode, 5, DARK,
            json_text("{'radius': 1, 'material': {'color': [0, 0.5, 1], 'transmission': 1, 'ior': "
                      "1}}, {'radius': 0.25, " CLEAR(1) "}, " GLOWING_PLATE,
                      -3.0)));
        Vec3 light = mean_light(&image);
        assert_near(light.x, 0, 1e-4);
        assert_near(light.y, 0.5 * pow(linear_of(0.5), 0.75), 1e-4);
        assert_near(light.z, 0.5, 1e-4);
        image_free(&image);
    }
}

static void patterned_glass_keeps_its_pattern(void **unused) {
    for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++) {
        Image image = draw(json_text(
            "{'render': {'width': 32, 'height': 32, 'mode': '%s', " LINEAR_OUTPUT "}, " WHITE_SKY
            ", 'camera': {'position': [0, 0, 5], 'look_at': [0, 0, 0], 'projection': "
            "'orthographic', 'view_height': 1}, 'bodies': [{'shape': 'box', 'size': [2, 2, 0.01], "
            "'material': {'color': [0.8, 0.8, 0.8], 'transmission': 1, 'ior': 1, 'pattern': "
            "{'type': 'stripes', 'size': 0.4, 'color': [0.4, 0.4, 0.4]}}}]}",
            MODE_NAMES[mode]));
        LightRange range = light_range(&image);
        assert_near(range.min, linear_of(0.4), 1e-3);
        assert_near(range.max, linear_of(0.8), 1e-3);
        image_free(&image);
    }
}

// R / T of an interface at normal incidence. With all its inner reflections, a stack of them
// passes 1 / (1 + the sum of these).
static double odds(double a, double b) { return (a - b) * (a - b) / (4 * a * b); }

static void layers_reflect_by_their_relative_indices(void **unused) {
    const double front = 1.8, back = 1.33, outer = odds(1, front);
    const struct {
        double z, thickness, odds;
    } cases[] = {
        {-0.9, 0.8, outer + odds(front, back) + odds(back, 1)},   // touching
        {-0.903, 0.8, outer + odds(front, back) + odds(back, 1)}, // across a hairline
        {-0.85, 0.8, outer + odds(front, back) + odds(back, 1)},  // overlapping
        {-0.92, 0.8, 2 * outer + 2 * odds(back, 1)},              // apart
        {0.1, 0.3, 2 * outer + 2 * odds(front, back)},            // nested
    };
    // Simulated bodies are drawn smaller than still ones.
    const char *const keys[] = {DARK, DARK ", 'time': {'duration': 0.01}"};
    for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++) {
        for (size_t i = 0; i < 2 * COUNT_OF(cases); i++)
            assert_shows(
                axial_view(mode, 5, keys[i % 2],
                           json_text("{'shape': 'box', 'size': [3, 3, 1], " CLEAR(
                                         1.8) "}, {'shape': 'box', 'size': [2, 2, %g], 'position': "
                                              "[0, 0, %g], " CLEAR(1.33) "}, " GLOWING_PLATE,
                                     cases[i / 2].thickness, cases[i / 2].z, -3.0)),
                0.5 / (1 + cases[i / 2].odds), mode == MODE_PHONG ? 0.02 : 1e-3);
    }
}

static void radiance_goes_as_the_square_of_the_index(void **unused) {
    for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++) {
        assert_shows(axial_view(mode, 0.2,
                                "'lights': [], 'sky': {'color': '#ffffff', 'intensity': 0.25}",
                                json_text("{'radius': 1, " CLEAR(1.5) "}")),
                     0.25 * 1.5 * 1.5, 1e-3);
        assert_shows(axial_view(mode, 5, DARK,
                                json_text("{'shape': 'box', " CLEAR(1.5) "}, " GLOWING_PLATE, 0.0)),
                     0.5 * 0.96 / (1.5 * 1.5), 2e-3);
    }
}

static void a_lamp_inside_glass_is_dimmed_on_its_way(void **unused) {
    const char *plate =
        "{'shape': 'box', 'size': [0.2, 0.2, 1e-4], 'material': {'color': '#ffffff'}}";
    for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++) {
        for (int has_size = 0; has_size < 2; has_size++) {
            char *keys = json_text(BLACK_SKY ", 'lights': [{'type': 'point', 'position': [0.3, 0, "
                                             "0.4], 'intensity': 0.1, 'radius': %g}]",
                                   0.02 * has_size);
            double in_air = mean_drawn(axial_view(mode, 0.25, keys, json_text("%s", plate)));
            assert_shows(
                axial_view(mode, 0.25, keys, json_text("%s, {'radius': 1, " TINTED "}", plate)),
                in_air * pow(linear_of(0.5), (0.5 + 0.25) / 2), 0.002 + 0.015 * has_size);
            free(keys);
        }
    }
}

static void rough_glass_in_glass_passes_the_white_furnace(void **unused) {
    const double cases[][3] = {{1.5, 1, 0.5}, {1.33, 1.31, 0.6}, {1.33, 1.5, 1}, {1.2, 2.4, 0.4}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_shows(
            json_text(
                "{'render': {'width': 16, 'height': 16, 'samples': 128, 'caustics': "
                "true, " LINEAR_OUTPUT
                "}, 'lights': [], 'sky': {'color': '#ffffff', 'intensity': 0.25}, 'camera': "
                "{'position': [0, 0, 5], 'look_at': [0, 0, 0], 'fov': 10}, 'bodies': ["
                "{'radius': 1, 'material': {'color': '#ffffff', 'transmission': 1, 'ior': %g}}, "
                "{'radius': 0.4, 'material': {'color': '#ffffff', 'transmission': 1, 'ior': %g, "
                "'roughness': %g}}]}",
                cases[i][0], cases[i][1], cases[i][2]),
            0.25, 0.01);
}

static Vec3 soft_stripes(double u, double v) {
    return vec3_splat(0.3 + 0.1 * sin(6 * PI * u) + 0.15 * cos(3 * PI * v));
}

// Takes the bodies.
static Image draw_in_stripes(RenderMode mode, const char *render, Vec3 camera, char *bodies) {
    char *json = json_text(
        "{'render': {'width': 20, 'height': 20, 'mode': '%s', 'samples': %d, " LINEAR_OUTPUT
        "%s}, 'time': {'duration': 0.1}, 'physics': {'gravity': [0, 0, 0]}, 'sky': {'file': "
        "'stripes.hdr'}, 'camera': {'position': %v, 'look_at': [0, 0, 0], 'fov': 20}, 'bodies': "
        "[%s]}",
        MODE_NAMES[mode], mode == MODE_PATH ? 256 : 16, render, XYZ(camera), bodies);
    free(bodies);
    return draw(json);
}

static void assert_alike(Image a, Image b, double min_psnr) {
    assert_below(min_psnr, image_psnr(&a, &b));
    image_free(&a);
    image_free(&b);
}

#define BLOCK "{'shape': 'box', 'size': [3, 3, 3], 'fixed': true, " CLEAR(1.5) "}"

static void an_index_matched_inclusion_is_invisible(void **unused) {
    write_map("stripes.hdr", 64, 32, soft_stripes);
    const char *const renders[] = {"", ", 'cut': {'point': [0, 0, 0.1], 'normal': [0, 0, 1]}"};
    Random random = {11};
    for (size_t i = 0; i < COUNT_OF(SHAPES); i++) {
        Vec3 camera = vec3_scale(random_direction(&random), 8), axis = random_direction(&random);
        Vec3 position = vec3_scale(random_direction(&random), 0.3);
        for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++) {
            assert_alike(
                draw_in_stripes(mode, renders[i % 2], camera, json_text(BLOCK)),
                draw_in_stripes(
                    mode, renders[i % 2], camera,
                    json_text(BLOCK
                              ", {%s, 'position': %v, 'rotation': {'axis': %v, 'degrees': 50}, "
                              "'material': {'preset': 'frosted', 'color': '#ffffff'}}",
                              SHAPES[i], XYZ(position), XYZ(axis))),
                mode == MODE_PHONG ? 70 : 45);
        }
    }
}

// The halves are as thin as the whole, and so absorb as strongly. Rays meet the seam at any angle.
static void splitting_a_slab_changes_nothing(void **unused) {
    write_map("stripes.hdr", 64, 32, soft_stripes);
    const char *glass =
        "'shape': 'box', 'fixed': true, 'material': {'color': [0.8, 0.8, 0.8], 'transmission': 1}";
    const double gaps[] = {0, 0.002, -0.002, -0.3};
    Random random = {12};
    for (size_t i = 0; i < 2 * COUNT_OF(gaps); i++) {
        Vec3 camera = vec3_scale(random_direction(&random), 8);
        double seam = random_uniform(&random, -0.3, 0.3), end = seam - gaps[i % COUNT_OF(gaps)];
        for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++) {
            assert_alike(
                draw_in_stripes(mode, "", camera, json_text("{%s, 'size': [4, 2, 1]}", glass)),
                draw_in_stripes(mode, "", camera,
                                json_text("{%s, 'size': [%g, 2, 1], 'position': [%g, 0, 0]}, "
                                          "{%s, 'size': [%g, 2, 1], 'position': [%g, 0, 0]}",
                                          glass, 2 + end, (end - 2) / 2, glass, 2 - seam,
                                          (seam + 2) / 2)),
                45);
        }
    }
}

// The plate is in the ball for a part of the shutter interval, and else in the clear.
static void a_moving_medium_is_where_it_is_at_the_rays_time(void **unused) {
    double expected = 0;
    for (int k = 0; k < 1000; k++) {
        double x = (k + 0.5) / 1000 * 2 - 1;
        expected += 0.5 * pow(linear_of(0.5), sqrt(fmax(0.25 - x * x, 0))) / 1000;
    }
    for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++) {
        MovieFixture *movie = movie_fixture_create(json_text(
            "{'render': {'width': 16, 'height': 16, 'mode': '%s', 'samples': 256, 'shutter': "
            "1, " LINEAR_OUTPUT
            "}, 'time': {'duration': 2, 'fps': 1}, 'physics': {'gravity': [0, 0, 0]}, " DARK
            ", 'camera': {'position': [0, 0, 0], 'look_at': [0, 0, -9], 'fov': 0.1}, 'bodies': "
            "[{'radius': 0.5, "
            "'position': [-2, 0, 0], 'velocity': [2, 0, 0], " TINTED "}, " GLOWING_PLATE "]}",
            MODE_NAMES[mode], -3.0));
        Image image = draw_frame(movie, 1);
        assert_near(mean_light(&image).y, expected, 1e-3);
        image_free(&image);
        movie_fixture_free(movie);
    }
}

// With a cut, even one that removes nothing, every shadow ray goes surface by surface.
static void lone_glass_casts_the_shadow_of_any_other(void **unused) {
    Random random = {13};
    for (int trial = 0; trial < 4; trial++) {
        Vec3 axis = random_direction(&random),
             sun = random_in_box(&random, (Vec3){-0.2, -1, -0.2}, (Vec3){0.2, -1, 0.2});
        Image images[2];
        for (int k = 0; k < 2; k++)
            images[k] = draw(json_text(
                "{'render': {'width': 32, 'height': 32, 'mode': 'phong', 'samples': "
                "1, " LINEAR_OUTPUT "%s}, " BLACK_SKY
                ", 'lights': [{'direction': %v, 'intensity': 0.3}], 'camera': {'position': [0, "
                "0.5, 0.01], 'look_at': [0, 0, 0], "
                "'projection': 'orthographic', 'view_height': 3}, 'materials': {'green': {'color': "
                "[0.5, 0.9, 0.7], 'transmission': 0.9}}, "
                "'bodies': [{'shape': 'plane', 'material': {'color': '#ffffff'}}, {'position': "
                "[0.3, 1.5, 0], 'material': 'green'}, "
                "{'shape': 'box', 'position': [-0.3, 3, 0], 'rotation': {'axis': %v, 'degrees': "
                "40}, 'material': 'green'}]}",
                k ? ", 'cut': {'point': [0, 9, 0], 'normal': [0, 1, 0], 'flip': true}" : "",
                XYZ(sun), XYZ(axis)));
        LightRange range = light_range(&images[0]);
        assert_below(range.min, 0.5 * range.max);
        assert_alike(images[0], images[1], 70);
    }
}

static void a_cut_shows_the_opaque_body_in_the_glass(void **unused) {
    for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++) {
        assert_shows(
            json_text("{'render': {'width': 8, 'height': 8, 'mode': '%s', 'cut': {}, " LINEAR_OUTPUT
                      "}, " WHITE_SKY
                      ", 'camera': {'position': [0, 0, 5], 'look_at': [0, 0, 0], 'fov': 1}, "
                      "'bodies': [" BLOCK
                      ", {'radius': 0.5, 'material': {'color': [0.7, 0.7, 0.7]}}]}",
                      MODE_NAMES[mode]),
            linear_of(0.7), PIXEL_PRECISION);
    }
}

static void overlapping_glass_gives_the_same_pixels_every_way(void **unused) {
    for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++) {
        Image image = draw_every_way(json_text(
            "{'render': {'width': 70, 'height': 40, 'mode': '%s', 'adaptive': true, 'bits': 16}, "
            "'bodies': [{'shape': 'plane'}, "
            "{'shape': 'mesh', 'file': 'hollow.obj', 'position': [0, 0.5, 0], 'material': "
            "'glass'}, "
            "{'shape': 'box', 'size': [0.8, 0.5, 0.8], 'position': [0, 0.35, 0], " TINTED "}, "
            "{'radius': 0.1, 'position': [0, 0.4, 0], 'material': 'gold'}, "
            "{'radius': 0.15, 'position': [0.6, 0.6, 0], 'material': 'ice', 'generate': {'type': "
            "'grid', 'count': [4, 1, 3], 'spacing': 0.4}}]}",
            MODE_NAMES[mode]));
        assert_below(0.05, mean_light(&image).y);
        image_free(&image);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shape_leaves_its_colour_and_half_of_it_the_root),
        cmocka_unit_test(absorption_goes_by_the_distance_in_the_glass),
        cmocka_unit_test(a_bubble_absorbs_nothing_and_a_channel_of_0_everything),
        cmocka_unit_test(patterned_glass_keeps_its_pattern),
        cmocka_unit_test(layers_reflect_by_their_relative_indices),
        cmocka_unit_test(radiance_goes_as_the_square_of_the_index),
        cmocka_unit_test(a_lamp_inside_glass_is_dimmed_on_its_way),
        cmocka_unit_test(rough_glass_in_glass_passes_the_white_furnace),
        cmocka_unit_test(an_index_matched_inclusion_is_invisible),
        cmocka_unit_test(splitting_a_slab_changes_nothing),
        cmocka_unit_test(a_moving_medium_is_where_it_is_at_the_rays_time),
        cmocka_unit_test(lone_glass_casts_the_shadow_of_any_other),
        cmocka_unit_test(a_cut_shows_the_opaque_body_in_the_glass),
        cmocka_unit_test(overlapping_glass_gives_the_same_pixels_every_way),
    };
    return cmocka_run_group_tests(tests, write_meshes, leave_scratch_folder);
}
