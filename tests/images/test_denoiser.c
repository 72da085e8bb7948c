// The denoiser against converged images.
#include "tests/support/check.h"
#include "tests/support/measures.h"

#define RAW "'denoise': false, "

static Image swarm(const char *render, const char *material) {
    return draw(json_text(
        "{'render': {'width': 96, 'height': 54, 'tone': 'none', 'bits': 16, %s}, 'sky': {'color': "
        "'#cfe2ff', 'intensity': 0.4},"
        " 'camera': {'position': [1, 2.5, 5], 'look_at': [0, 0.5, 0]}, 'lights': [{'angle': 5, "
        "'intensity': 0.6}],"
        " 'bodies': [{'shape': 'plane', 'material': {'color': '#b4b0a4'}}, {'radius': 0.3, "
        "'material': '%s',"
        " 'generate': {'type': 'fill', 'count': 25, 'min': [-2, 0, -2], 'max': [2, 1.5, 2]}}]}",
        render, material));
}

// Four times as many independent samples would gain 6 dB. With many, it must at least do no harm.
// It must keep the mean too.
static void assert_worth_more_samples(const char *material) {
    const struct {
        const char *raw, *denoised;
        double min_gain;
    } cases[] = {{RAW "'samples': 1", "'samples': 1", 6},
                 {RAW "'samples': 4", "'samples': 4", 6},
                 {RAW "'samples': 16", "'samples': 16", 3},
                 {RAW "'samples': 128", "'samples': 128", 0}};
    Image truth = swarm(RAW "'samples': 1024, 'seed': 1", material);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Image raw = swarm(cases[i].raw, material), denoised = swarm(cases[i].denoised, material);
        double before = image_psnr(&raw, &truth), after = image_psnr(&denoised, &truth);
        check(after > before + cases[i].min_gain, "%s with %s goes from %.1f to %.1f dB", material,
              cases[i].denoised, before, after);
        assert_near(mean_light(&denoised).y / mean_light(&truth).y, 1, 0.01); // a level of 255
        image_free(&raw);
        image_free(&denoised);
    }
    image_free(&truth);
}

static void it_is_worth_more_samples_on_diffuse(void **unused) {
    assert_worth_more_samples("matte");
}

static void it_is_worth_more_samples_on_plastic(void **unused) {
    assert_worth_more_samples("plastic");
}

static const int SIZES[][2] = {{1, 1}, {33, 17}, {2, 200}, {200, 2}, {65, 131}};

// The light on this floor is even, but noisy: a black ball hides part of the sky.
static void it_smooths_pictures_of_any_size_up_to_their_borders(void **unused) {
    for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
        Image image = draw_every_way(
            json_text("{'render': {'width': %d, 'height': %d, 'samples': 4, 'tone': 'none', "
                      "'bits': 16}, " WHITE_SKY ","
                      " 'camera': {'position': [0, 0.01, 0.01], 'look_at': [0, 0, 0], 'fov': 0.1}, "
                      "'bodies': ["
                      "{'shape': 'plane', 'material': {'color': '#ffffff'}}, {'position': [0, 1.2, "
                      "0], 'material': {'color': '#000000'}}]}",
                      SIZES[i][0], SIZES[i][1]));
        // Raw pixels are 0.75 or 1. Smoothing must more than halve that spread, given neighbours.
        double expected = 1 - pow(0.5 / 1.2, 2), spread = i ? 0.25 / 4 : 0.25;
        LightRange range = light_range(&image);
        assert_near(range.min, expected, spread);
        assert_near(range.max, expected, spread);
        image_free(&image);
    }
}

static void it_leaves_a_sharp_pattern_and_shadow_sharp(void **unused) {
    Image images[2];
    for (int denoise = 0; denoise < 2; denoise++)
        images[denoise] = draw(json_text(
            "{'render': {'width': 40, 'height': 40, 'tone': 'none', 'bits': 16, 'depth': 0, "
            "'denoise': %s, 'samples': %d}, " BLACK_SKY ","
            " 'camera': {'position': [0, 1, 0], 'look_at': [0, 0, 0], 'up': [0, 0, -1], "
            "'projection': 'orthographic', 'view_height': 4},"
            " 'lights': [{'direction': [0, -1, 0]}], 'bodies': [{'shape': 'plane', 'material': "
            "{'color': '#ffffff', 'pattern': {'color': '#808080', 'size': 0.5}}},"
            " {'position': [0, 3, 0], 'radius': 1.3}]}",
            denoise ? "true" : "false", denoise ? 4 : 256));
    // A sample averages the pattern over half a pixel, which costs 1/16 of the contrast at each of
    // a corner's two edges. Four samples may double that.
    double softening = 0.8 * (1 - linear_of(128 / 255.0)) / 4;
    for (int y = 0; y < 40; y++)
        for (int x = 0; x < 40; x++)
            if (fabs(hypot(x - 19.5, y - 19.5) - 13) > 2) // clear of the shadow's edge
                assert_near(light_at(&images[1], x, y).y, light_at(&images[0], x, y).y, softening);
    image_free(&images[0]);
    image_free(&images[1]);
}

// Edge pixels take their light from neighbours, which must not darken them.
static void white_bodies_still_vanish(void **unused) {
    const char *radii[] = {"0.3", "0.04"};
    for (size_t i = 0; i < COUNT_OF(radii); i++)
        assert_shows(
            json_text("{'render': {'width': 48, 'height': 48, 'depth': 16, 'tone': 'none', 'bits': "
                      "16}, 'lights': [], 'sky': {'color': '#ffffff', 'intensity': 0.5},"
                      " 'bodies': [{'shape': 'plane', 'material': {'color': '#ffffff'}}, "
                      "{'radius': %s, 'material': {'color': '#ffffff'},"
                      " 'generate': {'type': 'fill', 'count': %d, 'min': [-2, 0, -2], 'max': [2, "
                      "2, 2]}}]}",
                      radii[i], i ? 600 : 30),
            0.5, 0.01);
}

static Image open_ground(const char *render, const char *pattern) {
    return draw(json_text(
        "{'render': {'width': 96, 'height': 56, 'bits': 16, %s}, 'camera': {'position': [1, 2, 5],"
        " 'look_at': [0, 1, 0]}, 'bodies': [{'shape': 'plane', 'material': {'color': '#b4b0a4',"
        " 'pattern': {'type': '%s'}}}, {'shape': 'box', 'size': [0.02, 1, 0.02], 'position': [0, "
        "0.5, 0]}]}",
        render, pattern));
}

// Most of these pixels take only one of their four samples.
static void open_ground_is_no_worse_for_its_fewer_samples(void **unused) {
    const char *const patterns[] = {"checker", "grid", "wood", "speckle"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        Image truth = open_ground(RAW "'samples': 256, 'seed': 1", patterns[i]),
              raw = open_ground(RAW "'samples': 4", patterns[i]),
              denoised = open_ground("'samples': 4", patterns[i]);
        assert_below(image_psnr(&raw, &truth), image_psnr(&denoised, &truth));
        assert_near(mean_light(&denoised).y / mean_light(&truth).y, 1, 0.01);
        image_free(&truth);
        image_free(&raw);
        image_free(&denoised);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_worth_more_samples_on_diffuse),
        cmocka_unit_test(it_is_worth_more_samples_on_plastic),
        cmocka_unit_test(it_smooths_pictures_of_any_size_up_to_their_borders),
        cmocka_unit_test(it_leaves_a_sharp_pattern_and_shadow_sharp),
        cmocka_unit_test(open_ground_is_no_worse_for_its_fewer_samples),
        cmocka_unit_test(white_bodies_still_vanish),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
