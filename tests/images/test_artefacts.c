// Path mode shows no shadow acne, light leaks or fireflies, at any scale.
#include "tests/support/check.h"
#include "tests/support/measures.h"

// A scene is scaled by the first number and moved by the second along x.
static const double TRANSFORMS[][2] = {{1, 0}, {1e-3, 0}, {1e3, 0}, {1, 1e6}, {1e-3, 100}};

#define PLACED(x, y, z) shift + scale *(x), scale *(y), scale *(z)
#define SCALED(x, y, z) scale *(x), scale *(y), scale *(z)

// A convex body cannot shade itself, so every sample must find the sky and a grazing sun.
static void surfaces_do_not_shade_themselves(void **unused) {
    for (size_t i = 0; i < COUNT_OF(TRANSFORMS); i++) {
        double scale = TRANSFORMS[i][0], shift = TRANSFORMS[i][1];
        char *bodies[] = {
            json_text("'shape': 'plane'"),
            json_text("'shape': 'box', 'size': %v, 'position': %v", SCALED(900, 2, 900),
                      PLACED(0, -1, 0)),
            json_text("'radius': %g, 'position': %v", 100 * scale, PLACED(0, -100, 0)),
            json_text("'shape': 'box', 'size': %v, 'position': %v, 'rotation': {'axis': [3, 2, 1], "
                      "'degrees': 50}",
                      SCALED(2, 2, 2), PLACED(0, -1, 0)),
        };
        for (size_t k = 0; k < COUNT_OF(bodies); k++) {
            bool is_level = k < 2;
            Image image =
                draw(json_text("{'render': {'width': 64, 'height': 48, 'samples': 2, " LINEAR_OUTPUT
                               "}, 'sky': {'color': '#ffffff', 'intensity': 0.25},"
                               " 'camera': {'position': %v, 'look_at': %v, 'fov': 30}, 'lights': "
                               "[{'direction': [1, -0.01, 0], 'intensity': %d}],"
                               " 'bodies': [{%s, 'material': {'color': [0.5, 1, 0.5]}}]}",
                               PLACED(3, 2, 4), PLACED(0, 0, 0), is_level ? 50 : 0, bodies[k]));
            LightRange range = light_range(&image);
            assert_near(range.min, is_level ? 0.75 : 0.25, PIXEL_PRECISION);
            assert_near(range.max, range.min, PIXEL_PRECISION);
            // A ray that met the body again would have been tinted twice.
            if (is_level)
                assert_near(mean_light(&image).x, 0.75 * linear_of(0.5), PIXEL_PRECISION);
            for (int pixel = 0; pixel < image.width * image.height; pixel++)
                assert_below(0.25 * linear_of(0.5) - PIXEL_PRECISION,
                             light_at(&image, pixel % image.width, pixel / image.width).x);
            image_free(&image);
            free(bodies[k]);
        }
    }
}

// Its thin walls only touch each other and the ground.
static void a_closed_hut_in_the_sun_stays_black(void **unused) {
#define WALL ", {'shape': 'box', 'size': %v, 'position': %v, 'material': 'wall'}"
    for (size_t i = 0; i < 2 * COUNT_OF(TRANSFORMS); i++) {
        double scale = TRANSFORMS[i / 2][0], shift = TRANSFORMS[i / 2][1];
        Image image = draw(json_text(
            "{'render': {'width': 48, 'height': 48, 'samples': 8, 'denoise': %s, 'tone': 'none', "
            "'bits': 16},"
            " 'camera': {'position': %v, 'look_at': %v, 'fov': 110}, 'lights': [{'angle': 5, "
            "'intensity': 10}],"
            " 'sky': {'color': '#ffffff', 'intensity': 5}, 'materials': {'wall': {'color': "
            "'#ffffff', 'specular': 0.5, 'bevel': %g}},"
            " 'bodies': [{'shape': 'plane', 'material': 'wall'}" WALL WALL WALL WALL WALL "]}",
            i % 2 ? "true" : "false", PLACED(-0.3, 0.9, -0.2), PLACED(1, 1.1, 1), 0.01 * scale,
            SCALED(0.02, 2, 2), PLACED(1.01, 1, 0), SCALED(0.02, 2, 2), PLACED(-1.01, 1, 0),
            SCALED(2.04, 2, 0.02), PLACED(0, 1, 1.01), SCALED(2.04, 2, 0.02), PLACED(0, 1, -1.01),
            SCALED(2.04, 0.02, 2.04), PLACED(0, 2.01, 0)));
        check(light_range(&image).max == 0, "light leaks in at a scale of %g, %g m out", scale,
              shift);
        image_free(&image);
    }
}

static Image still_life(double scale, double shift, const char *render) {
    return draw(json_text(
        "{'render': {'width': 64, 'height': 40, %s}, 'camera': {'position': %v, 'look_at': %v},"
        " 'lights': [{'angle': 3}, {'type': 'area', 'position': %v, 'width': %g, 'intensity': "
        "%g}], 'bodies': [{'shape': 'plane', 'material': 'matte'},"
        " {'shape': 'box', 'size': %v, 'position': %v, 'material': 'wood'},"
        " {'shape': 'box', 'size': %v, 'position': %v, 'material': 'glass'},"
        " {'radius': %g, 'position': %v, 'material': 'gold'}, {'radius': %g, 'position': %v, "
        "'material': 'glass'},"
        " {'radius': %g, 'position': %v, 'material': 'lamp'}]}",
        render, PLACED(1, 2, 4), PLACED(0, 0.4, 0), PLACED(-1, 3, 1), scale, 3 * scale * scale,
        SCALED(1, 1, 1), PLACED(-1.2, 0.5, 0), SCALED(0.6, 0.6, 0.6), PLACED(-0.3, 0.3, 1.2),
        0.5 * scale, PLACED(0, 0.5, -0.3), 0.4 * scale, PLACED(1.1, 0.4, 0.4), 0.1 * scale,
        PLACED(0.5, 0.1, 1.2)));
}

// Rounding sends only the odd path another way, so the change is far below that of another seed.
static void scale_and_place_do_not_change_a_picture(void **unused) {
    const char *renders[][2] = {{"'denoise': false", "'denoise': false, 'seed': 1"},
                                {"'seed': 0", "'seed': 1"}};
    for (size_t k = 0; k < COUNT_OF(renders); k++) {
        Image plain = still_life(1, 0, renders[k][0]), reseeded = still_life(1, 0, renders[k][1]);
        double noise = image_psnr(&plain, &reseeded);
        for (size_t i = 1; i < COUNT_OF(TRANSFORMS); i++) {
            Image image = still_life(TRANSFORMS[i][0], TRANSFORMS[i][1], renders[k][0]);
            double psnr = image_psnr(&plain, &image);
            check(psnr > noise + 15, "with %s, transform %zu gives %.1f dB, and another seed %.1f",
                  renders[k][0], i, psnr, noise);
            image_free(&image);
        }
        image_free(&plain);
        image_free(&reseeded);
    }
}

// The camera sees only floor, beside balls that would throw specks of a small sun onto it.
static LightRange floor_among_polished_balls(const char *render) {
    Image image = draw(json_text(
        "{'render': {'width': 96, 'height': 96, 'tone': 'none', 'bits': 16, %s}, 'sky': {'color': "
        "'#ffffff', 'intensity': 0.05},"
        " 'camera': {'position': [0, 0.2, 0.01], 'look_at': [0, 0, 0], 'fov': 90}, 'lights': "
        "[{'direction': [0.2, -1, 0], 'angle': 4, 'intensity': 0.2}],"
        " 'bodies': [{'shape': 'plane', 'material': {'color': '#ffffff'}}, {'position': [1, 0.5, "
        "0], 'material': 'chrome'},"
        " {'position': [-1, 0.5, 0], 'material': 'glass'}, {'position': [0, 0.5, 1], 'material': "
        "{'reflect': 1}}, {'position': [0, 0.5, -1], 'material': 'plastic'}]}",
        render));
    LightRange range = light_range(&image);
    image_free(&image);
    return range;
}

// The floor's own light is 0.25, and the sun's radiance is 160: a path that finds it by chance
// turns its pixel white, as true caustics show.
static void polished_bodies_throw_no_fireflies(void **unused) {
    assert_near(floor_among_polished_balls("'denoise': false, 'caustics': true").max, 1, 1e-9);
    assert_below(floor_among_polished_balls("'denoise': false").max, 1);
    assert_below(floor_among_polished_balls("'denoise': true").max, 1.1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(surfaces_do_not_shade_themselves),
        cmocka_unit_test(a_closed_hut_in_the_sun_stays_black),
        cmocka_unit_test(scale_and_place_do_not_change_a_picture),
        cmocka_unit_test(polished_bodies_throw_no_fireflies),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
