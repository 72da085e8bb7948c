// Photon-traced caustics: closed forms, agreement with the unbiased path tracer, leaks and
// steadiness.
#include "tests/support/check.h"
#include "tests/support/measures.h"

#define FLOOR "{'shape': 'plane', 'material': {'color': '#808080'}}"
#define CLEAR "{'color': '#ffffff', 'transmission': 1, 'ior': 1.5}"

// Looks straight down from that height, at a square of floor that is `width` across.
static char *floor_view(const char *render, Vec3 camera, double width, const char *light,
                        const char *bodies) {
    return json_text(
        "{'render': {'width': 48, 'height': 48, 'tone': 'none', 'bits': 16 %s}, " BLACK_SKY ","
        " 'camera': {'position': %v, 'look_at': [%g, 0, %g], 'up': [0, 0, -1], 'projection': "
        "'orthographic', 'view_height': %g},"
        " 'lights': [%s], 'bodies': [%s]}",
        render, camera.x, camera.y, camera.z, camera.x, camera.z, width, light, bodies);
}

static void assert_even(Image image, double expected, double tolerance) {
    LightRange range = light_range(&image);
    assert_near(mean_light(&image).y / expected, 1, 0.01);
    assert_near(range.min / expected, 1, tolerance);
    assert_near(range.max / expected, 1, tolerance);
    image_free(&image);
}

// The sun and its image in the mirror both light the floor, from the same height.
static void a_mirror_throws_an_even_patch_of_sun(void **unused) {
    const char *suns[] = {"{'direction': [1, -1, 0], 'angle': 0, 'intensity': 1}",
                          "{'direction': [1, -1, 0], 'angle': 3, 'intensity': 1}"};
    for (size_t i = 0; i < COUNT_OF(suns); i++)
        assert_even(
            draw(floor_view(", 'depth': 1", (Vec3){0, 0.1, 0}, 1, suns[i],
                            FLOOR ", {'shape': 'box', 'size': [0.1, 2, 2], 'position': [1, 1, 0], "
                                  "'material': {'color': '#000000', 'reflect': 0.8, 'bevel': 0}}")),
            linear_of(128 / 255.0) * sqrt(0.5) * 1.8, 0.03);
}

// A slab that is too thick for a pane, and one that is far wider than the view.
static void a_thick_slab_passes_what_fresnel_says(void **unused) {
    const double sizes[][2] = {{3, 1}, {400, 60}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        char *bodies =
            json_text("{'shape': 'plane', 'material': {'color': '#101010'}}, {'shape': 'box', "
                      "'size': %v, 'position': [0, %g, 0], 'material': " CLEAR "}",
                      sizes[i][0], sizes[i][1], sizes[i][0], 0.2 + sizes[i][1] / 2);
        assert_even(
            draw(floor_view("", (Vec3){0, 0.1, 0}, 1,
                            "{'direction': [0, -1, 0], 'angle': 0, 'intensity': 20}", bodies)),
            20 * linear_of(16 / 255.0) * 0.96 / 1.04, 0.08);
        free(bodies);
    }
}

// A closed box stands against the caustic, with walls a fifth of a pixel thick.
static void no_light_leaks_under_a_thin_wall(void **unused) {
    const char *bodies =
        FLOOR ", {'radius': 0.5, 'position': [-0.8, 0.5, 0], 'material': " CLEAR "},"
              " {'shape': 'box', 'size': [0.004, 1, 2], 'position': [0, 0.49, 0]}, {'shape': "
              "'box', 'size': [0.1, 1, 2], 'position': [1.1, 0.49, 0]},"
              " {'shape': 'box', 'size': [1.2, 1, 0.1], 'position': [0.6, 0.49, 1]}, {'shape': "
              "'box', 'size': [1.2, 1, 0.1], 'position': [0.6, 0.49, -1]},"
              " {'shape': 'box', 'size': [1.2, 0.1, 2], 'position': [0.6, 1, 0]}";
    const char *sun = "{'direction': [1, -0.65, 0], 'angle': 3, 'intensity': 1}";
    Image outside = draw(floor_view("", (Vec3){-0.11, 0.01, 0}, 0.2, sun, bodies));
    Image inside = draw(floor_view("", (Vec3){0.505, 0.01, 0}, 1, sun, bodies));
    assert_true(light_range(&outside).max > 0.5);
    assert_near(light_range(&inside).max, 0, 0.001);
    image_free(&outside);
    image_free(&inside);
}

// Nothing is lost or counted twice, whichever way the light goes. The lights are large, so that the
// unbiased tracer can find them.
static void photons_bring_what_unbiased_paths_find(void **unused) {
    const char *sun = "{'direction': [1, -1, 0.2], 'angle': 40, 'intensity': 0.7}";
#define AT(material)                                                                               \
    FLOOR ", {'shape': 'box', 'size': [1, 1, 1], 'position': [0, 0.7, 0], 'material': " material "}"
    const struct {
        const char *light, *bodies;
    } cases[] = {
        {sun, AT("'glass'")},
        {sun, AT("'frosted'")},
        {sun, AT("'gold'")},
        {sun, AT("{'color': '#e0c0a0', 'transmission': 0.5, 'reflect': 0.3}")},
        {sun, AT("'glass'") ", {'radius': 0.3, 'position': [0, 0.7, 0], 'material': {'color': "
                            "'#ffffff'}}"},
        {sun, AT("'glass'") ", {'shape': 'box', 'size': [4, 0.02, 4], 'position': [0, 1.5, 0], "
                            "'material': 'glass'}"},
        {"{'type': 'point', 'position': [0.1, 0.7, 0], 'radius': 0.3, 'intensity': 0.3}",
         AT("'glass'")},
        {"", AT("'glass'") ", {'radius': 0.6, 'position': [-1, 2, 0], 'material': {'color': "
                           "'#ffffff', 'emission': 8}}"},
        {"", AT("'chrome'") ", {'shape': 'box', 'size': [0.1, 1, 1], 'position': [-1.3, 1.2, 0], "
                            "'material': {'color': '#ffffff', 'emission': 5}}"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Vec3 camera = {0, 0.1, 0};
        double found = mean_drawn(floor_view(", 'samples': 192, 'denoise': false, 'caustics': true",
                                             camera, 2.5, cases[i].light, cases[i].bodies));
        double brought = mean_drawn(floor_view(", 'samples': 16, 'denoise': false", camera, 2.5,
                                               cases[i].light, cases[i].bodies));
        check(fabs(brought / found - 1) < 0.025, "case %zu: %g, and unbiased %g", i, brought,
              found);
    }
}

// The camera goes with the ball, which also turns, while another body moves far off.
static void a_caustic_moves_with_its_body(void **unused) {
    Image images[2];
    for (int k = 0; k < 2; k++) {
        double x = 0.137 * k;
        char *bodies =
            json_text(FLOOR ", {'radius': 0.5, 'position': [%g, 1.2, 0], 'rotation': {'axis': [1, "
                            "2, 3], 'degrees': %d}, 'material': " CLEAR "},"
                            " {'radius': 0.1, 'position': [%d, 0.1, 6], 'material': " CLEAR "}",
                      x, 40 * k, k);
        images[k] =
            draw(floor_view("", (Vec3){x, 0.1, 0}, 1.5,
                            "{'direction': [0, -1, 0], 'angle': 3, 'intensity': 1}", bodies));
        free(bodies);
    }
    double psnr = image_psnr(&images[0], &images[1]);
    check(psnr > 52, "the two differ at %.1f dB", psnr);
    image_free(&images[0]);
    image_free(&images[1]);
}

#define BALL ", {'radius': 0.5, 'position': [0, 1, 0], 'material': " CLEAR "}"

// A square grid of glowing balls, `side` by `side`, above that one.
static char *lamps_over_ball(const char *others, int side, double emission) {
    return json_text(FLOOR BALL
                     "%s, {'radius': 0.02, 'position': [0, 3, 0], 'material': {'color': '#ffffff', "
                     "'emission': %g},"
                     " 'generate': {'type': 'grid', 'count': [%d, 1, %d], 'spacing': %g}}",
                     others, emission, side, side, 4.0 / side);
}

static Image draw_floor(const char *render, double width, const char *light, char *bodies) {
    Image image = draw(floor_view(render, (Vec3){0, 0.1, 0}, width, light, bodies));
    free(bodies);
    return image;
}

static void faint_lamps_leave_a_bright_one_its_caustic(void **unused) {
    const char *lamp = ", {'radius': 0.05, 'position': [0, 5, 0], 'material': {'color': '#ffffff', "
                       "'emission': 2000}}";
    Image alone = draw_floor("", 1, "", json_text(FLOOR BALL "%s", lamp));
    Image among = draw_floor("", 1, "", lamps_over_ball(lamp, 6, 0.1));
    assert_near(light_range(&among).max / light_range(&alone).max, 1, 0.03);
    assert_near(mean_light(&among).y / mean_light(&alone).y, 1, 0.02);
    image_free(&alone);
    image_free(&among);
}

// Photons bring all of it, then part, then none. A clear ball takes little from a wide floor.
static void any_number_of_lamps_give_the_same_light(void **unused) {
    const int sides[] = {4, 7, 30};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        char *bodies = lamps_over_ball("", sides[i], 4000.0 / (sides[i] * sides[i]));
        char *open = json_text(FLOOR "%s", bodies + strlen(FLOOR BALL));
        Image with = draw_floor("", 2, "", bodies), without = draw_floor("", 2, "", open);
        assert_near(mean_light(&with).y / mean_light(&without).y, 0.97, 0.03);
        image_free(&with);
        image_free(&without);
    }
}

// The bulb moves sideways, from where shadow rays bring its light to where photons do.
static void a_bulb_that_drifts_in_a_globe_makes_no_jump(void **unused) {
    Image last = {0};
    for (int step = 0; step < 8; step++) {
        char *light =
            json_text("{'type': 'point', 'position': [%g, 1, 0], 'radius': 0.01, 'intensity': 1}",
                      0.235 + 0.01 * step);
        Image image = draw(floor_view("", (Vec3){0, 0.1, 0}, 3, light, FLOOR BALL));
        if (step)
            check(image_psnr(&image, &last) > 40, "step %d: %.1f dB", step,
                  image_psnr(&image, &last));
        image_free(&last);
        last = image;
        free(light);
    }
    image_free(&last);
}

static void photons_are_the_same_on_every_kernel_set(void **unused) {
    Image image = draw_every_way(floor_view(
        "", (Vec3){0, 3, 0}, 3,
        "{'direction': [1, -1, 0], 'angle': 3}, {'type': 'area', 'position': [2, 2, 2], 'look_at': "
        "[0, 0, 0], 'width': 0.5}",
        FLOOR ", {'radius': 0.3, 'position': [-0.5, 0.3, 0], 'material': 'ice'}, {'radius': 0.2, "
              "'position': [0.2, 0.2, 0], 'material': 'wood'},"
              " {'shape': 'cone', 'radius': 0.3, 'height': 0.6, 'position': [0, 0.3, 0.8], "
              "'material': 'glass'},"
              " {'shape': 'box', 'size': [0.1, 1, 1], 'position': [1, 0.5, 0], 'material': "
              "'gold'}, {'radius': 0.1, 'position': [0, 1, -1], 'material': 'lamp'}"));
    assert_true(mean_light(&image).y > 0.05);
    image_free(&image);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mirror_throws_an_even_patch_of_sun),
        cmocka_unit_test(a_thick_slab_passes_what_fresnel_says),
        cmocka_unit_test(no_light_leaks_under_a_thin_wall),
        cmocka_unit_test(photons_bring_what_unbiased_paths_find),
        cmocka_unit_test(a_caustic_moves_with_its_body),
        cmocka_unit_test(faint_lamps_leave_a_bright_one_its_caustic),
        cmocka_unit_test(any_number_of_lamps_give_the_same_light),
        cmocka_unit_test(a_bulb_that_drifts_in_a_globe_makes_no_jump),
        cmocka_unit_test(photons_are_the_same_on_every_kernel_set),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
