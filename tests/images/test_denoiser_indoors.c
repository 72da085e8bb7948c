// The denoiser where light is hard to find: in a room, in mirrors, behind glass, and at emitters.
#include "tests/support/check.h"
#include "tests/support/measures.h"

#define UNBIASED "'denoise': false, 'caustics': true, 'seed': 1, "
#define WALL(size, position)                                                                       \
    "{'shape': 'box', 'fixed': true, 'size': " size ", 'position': " position                      \
    ", 'material': {'color': '#d0d0d0'}}"

// Sun and sky come in through a slot in the roof.
static Image room(const char *render, const char *floor, const char *extra_body) {
    return draw(json_text(
        "{'render': {'width': 64, 'height': 40, 'tone': 'none', 'bits': 16, "
        "'depth': 3, %s},"
        " 'sky': {'color': '#ffffff', 'intensity': 1.5}, 'lights': "
        "[{'direction': [0, -1, 0.1], 'angle': 8, 'intensity': 3}],"
        " 'camera': {'position': [0.3, 1, 1.3], 'look_at': [0, 0.3, -1], 'fov': "
        "50},"
        " 'bodies': [{'shape': 'plane', 'material': %s}, " WALL(
            "[0.1, 2, 4]",
            "["
            "-"
            "2"
            ","
            " "
            "1"
            ","
            " "
            "0"
            "]") ", " WALL("[0.1, 2, 4]",
                           "[2, 1, 0]") ", " WALL("[4, 2, 0.1]",
                                                  "[0, 1, -2]") ", " WALL("[4, 2, 0.1]",
                                                                          "[0, 1, 2]") ", " WALL("["
                                                                                                 "4"
                                                                                                 ","
                                                                                                 " "
                                                                                                 "0"
                                                                                                 "."
                                                                                                 "1"
                                                                                                 ","
                                                                                                 " "
                                                                                                 "3"
                                                                                                 "."
                                                                                                 "3"
                                                                                                 "]",
                                                                                                 "["
                                                                                                 "0"
                                                                                                 ","
                                                                                                 " "
                                                                                                 "2"
                                                                                                 ","
                                                                                                 " "
                                                                                                 "-"
                                                                                                 "0"
                                                                                                 "."
                                                                                                 "3"
                                                                                                 "5"
                                                                                                 "]") ","
                                                                                                      " " WALL(
                                                                                                          "[0.5, 0.5, 0.5]",
                                                                                                          "[-0.6, 0.25, -1]") ", %s]}",
        render, floor, extra_body));
}

// The largest difference in a stored value, from 0 to 1.
static double largest_error(const Image *a, const Image *b) {
    double largest = 0;
    for (int y = 0; y < a->height; y++)
        for (int x = 0; x < a->width; x++)
            largest =
                fmax(largest, fabs(srgb_of(light_at(a, x, y).y) - srgb_of(light_at(b, x, y).y)));
    return largest;
}

static void assert_improves_with_samples(const char *floor, const char *body) {
    Image truth = room(UNBIASED "'samples': 2048", floor, body);
    double last = 0;
    for (int samples = 1; samples <= 64; samples *= 4) {
        char render[32];
        snprintf(render, sizeof render, "'samples': %d", samples);
        Image image = room(render, floor, body);
        double psnr = image_psnr(&image, &truth);
        check(psnr > last + 1, "%d samples give %.1f dB, after %.1f", samples, psnr, last);
        last = psnr;
        if (samples == 64) {
            check(psnr > 43, "64 samples give %.1f dB", psnr);
            assert_below(largest_error(&image, &truth), 12 / 255.0); // no dots
            assert_near(mean_light(&image).y / mean_light(&truth).y, 1, 0.02);
        }
        image_free(&image);
    }
    image_free(&truth);
}

static void a_matte_room_improves_with_samples(void **unused) {
    assert_improves_with_samples(
        "{'color': '#c0c0c0'}",
        "{'radius': 0.3, 'position': [0.6, 0.3, -1], 'material': {'color': '#80c080'}}");
}

static void a_glossy_floor_improves_with_samples(void **unused) {
    assert_improves_with_samples(
        "{'color': '#c0c0c0', 'specular': 0.5, 'roughness': 0.2}",
        "{'radius': 0.3, 'position': [0.6, 0.3, -1], 'material': 'plastic'}");
}

// A finely checked floor in the noisy shade of a ball, seen from above.
// The mirror or pane is small and near, and hardly changes the light.
static Image checked_floor(const char *render, int seed, const char *look_at, const char *optics) {
    return draw(
        json_text("{'render': {'width': 32, 'height': 32, 'tone': 'none', 'bits': 16, 'seed': %d, "
                  "%s}, " WHITE_SKY ","
                  " 'camera': {'position': [0, 4, 0], 'look_at': %s, 'up': [1, 0, 0], 'fov': 7},"
                  " 'bodies': [{'shape': 'plane', 'material': {'color': '#ffffff', 'pattern': "
                  "{'color': '#b0b0b0', 'size': 0.05}}},"
                  " {'position': [1.4, 1, 0], 'radius': 1, 'fixed': true, 'material': {'color': "
                  "'#000000'}}%s]}",
                  seed, render, look_at, optics));
}

// So small a picture has few independent errors, so this is the mean over several seeds.
static double checked_floor_psnr(const char *look_at, const char *optics) {
    enum { SEEDS = 16 };
    Image truth = checked_floor("'denoise': false, 'caustics': true, 'samples': 4096", SEEDS,
                                look_at, optics);
    double sum = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        Image image = checked_floor("'samples': 4", seed, look_at, optics);
        sum += image_psnr(&image, &truth);
        image_free(&image);
    }
    image_free(&truth);
    return sum / SEEDS;
}

#define PLATE(placement, material)                                                                 \
    ", {'shape': 'box', 'fixed': true, 'size': [0.1, 0.001, 0.1], " placement                      \
    ", 'material': " material "}"
#define MIRROR(material)                                                                           \
    PLATE("'position': [0, 4, 0.1], 'rotation': {'axis': [1, 0, 0], 'degrees': 45}", material)

static void what_mirrors_and_glass_show_is_as_clean_as_the_rest(void **unused) {
    const char *cases[][2] = {
        {"[0, 4, 1]", MIRROR("{'reflect': 1}")},
        {"[0, 4, 1]", MIRROR("{'reflect': 0.9, 'color': '#808080'}")},
        {"[0, 4, 1]", MIRROR("{'metallic': 1, 'roughness': 0, 'color': '#ffffff'}")},
        {"[0, 0, 0]", PLATE("'position': [0, 3.9, 0]", "'glass'")},
    };
    double direct = checked_floor_psnr("[0, 0, 0]", "");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double found = checked_floor_psnr(cases[i][0], cases[i][1]);
        check(found > direct - 1.5, "%.1f dB against %.1f with%s", found, direct, cases[i][1]);
    }
}

// Following the dominant lobe, and the rest on a side branch, must count each once.
static void smooth_materials_keep_their_light(void **unused) {
    const char *materials[] = {
        "'glass'",
        "'ice'",
        "'chrome'",
        "'plastic'",
        "{'reflect': 0.8, 'color': '#ffffff'}",
        "{'reflect': 0.4, 'specular': 1, 'roughness': 0.5}",
        "{'transmission': 0.8, 'roughness': 0.1, 'color': '#c0e0c0'}",
        "{'transmission': 1, 'reflect': 0.5, 'metallic': 0.3, 'roughness': 0.05}"};
    for (size_t i = 0; i < COUNT_OF(materials); i++) {
        double means[2];
        for (int k = 0; k < 2; k++)
            means[k] = mean_drawn(
                json_text("{'render': {'width': 24, 'height': 24, 'tone': 'none', 'bits': 16, %s},"
                          " 'sky': {'horizon': '#808080', 'zenith': '#202020'}, 'lights': "
                          "[{'direction': [0.3, -1, 0.6], 'angle': 70, 'intensity': 0.2}],"
                          " 'camera': {'position': [0, 0, 5], 'look_at': [0, 0, 0], 'fov': 10}, "
                          "'bodies': [{'material': %s}]}",
                          k ? "'samples': 64" : UNBIASED "'samples': 1024", materials[i]));
        check(fabs(means[1] / means[0] - 1) < 0.015, "%s shows %g, not %g", materials[i], means[1],
              means[0]);
    }
}

static Image lamp(const char *tone, double radius, double emission) {
    return draw(
        json_text("{'render': {'width': 40, 'height': 40, 'tone': '%s', 'bits': 16, 'dither': "
                  "false}, 'lights': [], " BLACK_SKY ","
                  " 'camera': {'position': [0, 0, 50], 'look_at': [0, 0, 0], 'projection': "
                  "'orthographic', 'view_height': 40},"
                  " 'bodies': [{'radius': %g, 'material': {'color': '#ffffff', 'emission': %g}}]}",
                  tone, radius, emission));
}

// Averaged in linear light, each pixel that the disc touches would be white. Of those 120 pixels,
// about half should be grey.
static void a_bright_emitter_has_a_smooth_outline(void **unused) {
    const double emissions[] = {10, 300, 9000};
    for (size_t i = 0; i < COUNT_OF(emissions); i++) {
        Image image = lamp("filmic", 15, emissions[i]);
        int partial = 0;
        for (int y = 0; y < 40; y++)
            for (int x = 0; x < 40; x++)
                partial += light_at(&image, x, y).y > 0.05 && light_at(&image, x, y).y < 0.9;
        check(partial > 45, "only %d pixels of the outline are partly lit", partial);
        assert_near(light_at(&image, 20, 20).y, 1, 0.01);
        assert_near(image_moments(image).total, PI * 15 * 15, 25);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_matte_room_improves_with_samples),
        cmocka_unit_test(a_glossy_floor_improves_with_samples),
        cmocka_unit_test(what_mirrors_and_glass_show_is_as_clean_as_the_rest),
        cmocka_unit_test(smooth_materials_keep_their_light),
        cmocka_unit_test(a_bright_emitter_has_a_smooth_outline),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
