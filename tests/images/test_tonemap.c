// Tone mapping: exposure, the filmic curve, dither, bit depth and alpha.
#include "tests/support/check.h"
#include "tests/support/measures.h"

static char *sky_scene(const char *render, const char *color, double light) {
    return json_text(
        "{'render': {'samples': 1, %s}, 'sky': {'color': '%s', 'intensity': %g}, 'bodies': []}",
        render, color, light);
}

static void each_stop_of_exposure_doubles_the_light(void **unused) {
    const double stops[] = {-12, -1, 0, 0.5, 3, 20};
    for (size_t i = 0; i < COUNT_OF(stops); i++) {
        char *render =
            json_text("'width': 2, 'height': 2, 'mode': '%s', 'exposure': %g, " LINEAR_OUTPUT,
                      MODE_NAMES[i % 2], stops[i]);
        assert_shows(sky_scene(render, "#ffffff", 0.4 / exp2(stops[i])), 0.4, PIXEL_PRECISION);
        free(render);
    }
}

// The firefly clamp and the denoiser must work in display-referred radiance.
static void exposure_makes_up_for_dim_or_bright_lights(void **unused) {
    Image images[3];
    for (int k = 0; k < 3; k++)
        images[k] =
            draw(json_text("{'render': {'width': 48, 'height': 32, 'exposure': %d}, 'sky': "
                           "{'intensity': %g}, 'lights': [{'angle': 20, 'intensity': %g}],"
                           " 'bodies': [{'shape': 'plane'}, {'position': [0, 0.5, 0], 'material': "
                           "'gold'}, {'shape': 'box', 'position': [1, 0.5, 0]}]}",
                           14 * (k - 1), 0.5 * exp2(14 * (1 - k)), exp2(14 * (1 - k))));
    double bright = image_psnr(&images[0], &images[1]), dim = image_psnr(&images[2], &images[1]);
    for (int k = 0; k < 3; k++)
        image_free(&images[k]);
    assert_below(48, bright); // one level of 255
    assert_below(48, dim);
}

static void sixteen_bits_round_to_the_nearest_level(void **unused) {
    for (int step = 0; step < 40; step++) {
        double light = step ? pow(0.7, step - 3) : 0;
        Image image = draw(sky_scene("'width': 1, 'height': 1, " LINEAR_OUTPUT, "#ffffff", light));
        assert_true(image.is_16bit);
        assert_near(image_value(&image, 0), 65535 * srgb_of(light), 0.55);
        image_free(&image);
    }
}

static Vec3 filmic(const char *color, double light) {
    Image image = draw(sky_scene(
        "'width': 1, 'height': 1, 'bits': 16, 'dither': false, 'denoise': false", color, light));
    Vec3 shown = light_at(&image, 0, 0);
    image_free(&image);
    return shown;
}

static void the_filmic_curve_is_as_the_docs_say(void **unused) {
    assert_near(filmic("#ffffff", 0).y, 0, 0);
    assert_near(log2(filmic("#ffffff", 0.18).y / 0.18), 1.0 / 8, 1.0 / 64);
    assert_near(filmic("#ffffff", 1).y, 0.78, 0.005);
    assert_near(filmic("#ffffff", 4).y, 0.98, 0.005);
    assert_near(filmic("#ff0000", 1e6).y, 1, 0.005);
}

static void more_light_is_never_darker(void **unused) {
    Vec3 before = {0};
    for (int step = -24; step < 38; step++) {
        Vec3 shown = filmic("#ff8020", exp2(step / 2.0));
        assert_true(vec3_min_component(vec3_sub(shown, before)) >= 0);
        assert_true(shown.x >= shown.y && shown.y >= shown.z);
        before = shown;
    }
}

static void dither_keeps_the_mean_and_strays_under_one_level(void **unused) {
    const double levels[] = {0, 0.3, 17.5, 100.1, 100.8, 254.6, 255};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        Image image =
            draw_every_way(sky_scene("'width': 37, 'height': 29, 'tone': 'none', 'dither': true",
                                     "#ffffff", linear_of(levels[i] / 255)));
        double sum = 0;
        for (size_t k = 0; k < image.pixels.count; k++) {
            assert_below(fabs(image.pixels.items[k] - levels[i]), 1);
            sum += image.pixels.items[k];
        }
        assert_near(sum / (double)image.pixels.count, levels[i], 0.02); // it spans 0.01 to 0.99
        image_free(&image);
    }
}

static void alpha_is_coverage_and_edges_keep_their_colour(void **unused) {
    const char *renders[] = {"'denoise': false, 'samples': 16", "'samples': 1", "'samples': 4",
                             "'samples': 64"};
    const double radius = 12;
    for (size_t i = 0; i < COUNT_OF(renders); i++) {
        Image image = draw_every_way(
            json_text("{'render': {'width': 32, 'height': 32, 'tone': 'none', 'bits': 16, "
                      "'background': 'transparent', %s}, " WHITE_SKY ","
                      " 'camera': {'position': [0, 0, 50], 'look_at': [0, 0, 0], 'projection': "
                      "'orthographic', 'view_height': 32},"
                      " 'bodies': [{'radius': %g, 'material': {'color': [0.6, 0.6, 0.6]}}]}",
                      renders[i], radius));
        double area = 0;
        for (int y = 0; y < image.height; y++) {
            for (int x = 0; x < image.width; x++) {
                double alpha = alpha_at(&image, x, y), outside = hypot(x - 15.5, y - 15.5) - radius;
                if (fabs(outside) > sqrt(0.5))
                    assert_near(alpha, outside < 0, 0);
                if (alpha > 0)
                    check(fabs(light_at(&image, x, y).y - linear_of(0.6)) < PIXEL_PRECISION,
                          "with %s, (%d, %d) shows %g at an alpha of %g", renders[i], x, y,
                          light_at(&image, x, y).y, alpha);
                area += alpha;
            }
        }
        // A hundred pixels lie on the edge, and each has at least 16 rays.
        assert_near(area, PI * radius * radius, 3 * sqrt(100 * 0.25 / 16));
        image_free(&image);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_stop_of_exposure_doubles_the_light),
        cmocka_unit_test(exposure_makes_up_for_dim_or_bright_lights),
        cmocka_unit_test(sixteen_bits_round_to_the_nearest_level),
        cmocka_unit_test(the_filmic_curve_is_as_the_docs_say),
        cmocka_unit_test(more_light_is_never_darker),
        cmocka_unit_test(dither_keeps_the_mean_and_strays_under_one_level),
        cmocka_unit_test(alpha_is_coverage_and_edges_keep_their_colour),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
