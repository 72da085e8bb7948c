// Path guiding and the radiance cache, against closed forms: an integrating sphere and a skylight.
// The images are just large enough for the pilot paths to be traced.
#include "core/math/random.h"
#include "tests/support/check.h"
#include "tests/support/drawing.h"

#define SIZE "'width': 128, 'height': 64"
#define DENOISED "'tone': 'none', 'bits': 16, 'denoise': true"
#define GREY "{'color': '#cccccc', 'specular': 0}"
#define BLACK "{'color': '#000000', 'specular': 0}"

static double grey_albedo(void) { return linear_of(0.8); }

// The lamp is near one side, and the camera sees a small patch of the other. Inside a sphere every
// bounce spreads evenly, wherever the light first fell.
static void assert_sphere_glows(const char *output, int depth, double scale, double precision) {
    const double intensity = 0.2, offset = 0.85;
    double albedo = grey_albedo(), bounced = albedo * (1 - pow(albedo, depth)) / (1 - albedo);
    double mean = mean_drawn(json_text(
        "{'render': {" SIZE ", 'samples': 16, 'depth': %d, %s}, " BLACK_SKY ","
        " 'camera': {'position': [0, 0, 0], 'look_at': [0, 0, %g], 'fov': 2},"
        " 'lights': [{'type': 'point', 'position': [0, 0, %g], 'radius': 0, 'intensity': %g,"
        " 'color': '#ffffff'}],"
        " 'bodies': [{'radius': %g, 'position': [0, 0, 0], 'fixed': true, 'material': " GREY "}]}",
        depth, output, -scale, offset * scale, intensity * scale * scale, scale));
    double expected = albedo * intensity * (1 / pow(1 + offset, 2) + bounced);
    check(fabs(mean / expected - 1) < precision, "at depth %d and scale %g it shows %g, not %g",
          depth, scale, mean, expected);
}

static const int DEPTHS[] = {1, 2, 4, 40};

static void guided_paths_light_an_integrating_sphere(void **unused) {
    for (size_t i = 0; i < COUNT_OF(DEPTHS); i++)
        assert_sphere_glows(LINEAR_OUTPUT ", 'caustics': true", DEPTHS[i], 1, 0.01);
}

static void the_cache_keeps_to_the_depth(void **unused) {
    for (size_t i = 0; i < COUNT_OF(DEPTHS); i++)
        assert_sphere_glows(DENOISED, DEPTHS[i], 1, 0.02);
}

static void the_cache_works_at_any_scale(void **unused) {
    assert_sphere_glows(DENOISED, 4, 1e-3, 0.02);
    assert_sphere_glows(DENOISED, 4, 1e2, 0.02);
}

static Vec3 sky_of_eight(double u, double v) { return vec3_splat(8); }

// A grey floor, 2 m under a square hole of 0.5 m in a black ceiling.
static void assert_skylight_is_found(const char *sky) {
    Bytes ceiling = {0};
    for (int k = 0; k < 4; k++)
        text_append(&ceiling,
                    ", {'shape': 'box', 'size': [%d, 0.002, %d], 'position': [%g, 2, %g], "
                    "'fixed': true, 'material': " BLACK "}",
                    k < 2 ? 200 : 400, k < 2 ? 400 : 200, k < 2 ? 200.5 * (k - 0.5) : 0,
                    k < 2 ? 0 : 200.5 * (k - 2.5));
    Image image = draw(json_text(
        "{'render': {'width': 256, 'height': 128, 'samples': 1, 'depth': 1, " LINEAR_OUTPUT "}, %s,"
        " 'camera': {'position': [0, 1, 1], 'look_at': [0, 0, 0], 'fov': 1}, 'lights': [],"
        " 'bodies': [{'shape': 'plane', 'material': " GREY "}%s]}",
        sky, (const char *)ceiling.items));
    free(ceiling.items);
    double ratio = 0.25 / hypot(0.25, 2), form_factor = 4 / PI * ratio * atan(ratio);
    double expected = 8 * grey_albedo() * form_factor, mean = mean_light(&image).y, variance = 0;
    for (int y = 0; y < image.height; y++)
        for (int x = 0; x < image.width; x++)
            variance += pow(light_at(&image, x, y).y / mean - 1, 2) / (image.width * image.height);
    image_free(&image);
    check(fabs(mean / expected - 1) < 0.01, "it shows %g, not %g", mean, expected);
    // By cosine sampling, a ray finds the hole with a probability of the form factor.
    double unguided = 1 / form_factor - 1;
    check(variance < unguided / 10, "the relative variance is %g, against %g", variance, unguided);
}

static void a_skylight_is_found_with_little_noise(void **unused) {
    assert_skylight_is_found("'sky': {'color': '#ffffff', 'intensity': 8}");
    write_map("even.hdr", 16, 8, sky_of_eight);
    assert_skylight_is_found("'sky': {'file': 'even.hdr'}");
}

#define ROOM "{'shape': 'box', 'size': [6, 3, 4], 'position': [0, 1.5, 0], 'fixed': true, "
#define LAMP                                                                                       \
    "'lights': [{'type': 'point', 'position': [1.5, 2.8, 0], 'radius': 0.03, 'intensity': %g}]"

// The camera's rays start on both sides of the wall, and the floor and ceiling run right through.
static void no_light_leaks_through_a_thin_wall(void **unused) {
    Random random = {1};
    for (int trial = 0; trial < 4; trial++) {
        Image image = draw(json_text(
            "{'render': {'width': 256, 'height': 32, 'samples': 8, " DENOISED "}, " BLACK_SKY
            ", " LAMP ", 'camera': {'position': [0, 1.5, 1], 'look_at': [0, 1.5, 0],"
            " 'projection': 'orthographic', 'view_height': 0.7},"
            " 'bodies': [" ROOM "'material': " GREY "}, {'shape': 'box', 'size': [0.005, 4, 5],"
            " 'position': [%g, 1.5, 0], 'fixed': true, 'material': " GREY "}]}",
            1.0, random_uniform(&random, 0, 0.8)));
        double dark = 0, lit = 0;
        for (int y = 0; y < image.height; y++)
            for (int x = 0; x < 32; x++) {
                dark += light_at(&image, x, y).y;
                lit += light_at(&image, image.width - 1 - x, y).y;
            }
        image_free(&image);
        check(dark < 0.001 * lit, "the dark room has %g of the light", dark / lit);
    }
}

static MovieFixture *furnished_room(const char *render, double orbit) {
    return movie_fixture_create(json_text(
        "{'time': {'duration': 0.2, 'fps': 10}, 'render': {" SIZE ", 'samples': 4, %s}, " BLACK_SKY
        ", " LAMP ", 'camera': {'position': [-2, 1.5, 1.5], 'look_at': [1, 1, -1], 'orbit': %g},"
        " 'bodies': [{'shape': 'plane'}, {'shape': 'plane', 'position': [0, 3, 0],"
        " 'rotation': {'axis': [1, 0, 0], 'degrees': 180}},"
        " {'shape': 'box', 'size': [9, 3, 0.1], 'position': [0, 1.5, -2], 'fixed': true},"
        " {'shape': 'cylinder', 'radius': 0.3, 'height': 1, 'position': [1, 0.5, 0],"
        " 'fixed': true, 'material': 'wood'},"
        " {'radius': 0.3, 'position': [0, 0.3, -1], 'fixed': true, 'material': 'glass'},"
        " {'radius': 0.1, 'position': [1, 2.4, -1]}]}",
        render, 2.0, orbit));
}

static void every_kernel_set_and_thread_count_agrees(void **unused) {
    MovieFixture *movie = furnished_room("'bits': 16, 'shutter': 0.5", 10);
    Image image = draw_frame_every_way(movie, 1);
    check(mean_light(&image).y > 0.01, "the room is dark");
    image_free(&image);
    movie_fixture_free(movie);
}

// If the guide changed at all, so would nearly every pixel.
static void movement_leaves_most_of_the_noise_alone(void **unused) {
    const double orbits[] = {0, 0.001};
    for (size_t i = 0; i < COUNT_OF(orbits); i++) {
        MovieFixture *movie = furnished_room(LINEAR_OUTPUT ", 'shutter': 0", orbits[i]);
        Image before = draw_frame(movie, 1), after = draw_frame(movie, 2);
        double changed = 0;
        for (int y = 0; y < before.height; y++)
            for (int x = 0; x < before.width; x++)
                changed += fabs(light_at(&before, x, y).y - light_at(&after, x, y).y) > 1e-3;
        changed /= before.width * before.height;
        check(changed > 0 && changed < 0.2, "%g of the pixels changed", changed);
        image_free(&before);
        image_free(&after);
        movie_fixture_free(movie);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(guided_paths_light_an_integrating_sphere),
        cmocka_unit_test(the_cache_keeps_to_the_depth),
        cmocka_unit_test(the_cache_works_at_any_scale),
        cmocka_unit_test(a_skylight_is_found_with_little_noise),
        cmocka_unit_test(no_light_leaks_through_a_thin_wall),
        cmocka_unit_test(every_kernel_set_and_thread_count_agrees),
        cmocka_unit_test(movement_leaves_most_of_the_noise_alone),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
