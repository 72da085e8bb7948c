// A material's opacity, against closed forms: coverage, compositing, shadows and energy.
#include "core/math/random.h"
#include "tests/support/check.h"
#include "tests/support/model_fixture.h"

#define STILL "{'time': {'duration': 0}, "
#define DARK "'lights': [], " BLACK_SKY
#define SUN(x, y, z)                                                                               \
    "'lights': [{'direction': [" #x ", " #y ", " #z "], 'intensity': 1, 'angle': 0}]"
#define FACING_US "'rotation': {'axis': [1, 0, 0], 'degrees': 90}"
#define WHITE_WALL                                                                                 \
    "{'shape': 'plane', 'position': [0, 0, -2], " FACING_US ", 'material': {'color': '#ffffff'}}"

// In a scene's `render`. The last two give what the first gives, but for noise.
static const char *const INTEGRATORS[] = {
    "'mode': 'phong', 'tone': 'none', 'bits': 16",
    "'mode': 'path', 'samples': 16, " LINEAR_OUTPUT,
    "'mode': 'path', 'tone': 'none', 'bits': 16",
};

// Each covers the middle of FRONT_VIEW, where a ray crosses two to six of its surfaces.
static const char *const SHAPES[] = {
    "'radius': 0.5",
    "'shape': 'box', 'size': [1, 1, 1]",
    "'shape': 'capsule', 'radius': 0.4, 'height': 1.2",
    "'shape': 'tube', 'radius': 0.5",
    "'shape': 'funnel', 'radius': 0.7",
    ("'shape': 'compound', 'parts': [{'radius': 0.4, 'position': [0, 0, -0.3]}, {'shape': 'box', "
     "'size': [0.8, 0.8, 0.1], 'position': [0, 0, 0.5]}, {'radius': 0.4}]"),
    "'shape': 'box', 'size': [1, 1, 1], 'soft': {'young': 1e5, 'resolution': 2}",
    "'radius': 0.5, 'generate': {'type': 'grid', 'count': [1, 1, 1]}",
};

static Vec3 light_in_middle(const Image *image) {
    return light_at(image, image->width / 2, image->height / 2);
}

static Image draw_lone(const char *render, const char *shape, const char *material) {
    return draw(json_text(STILL "'render': {'width': 16, 'height': 16, %s}, " FRONT_VIEW
                                ", " WHITE_SKY ", 'bodies': [{%s, 'material': {%s}}]}",
                          render, shape, material));
}

static void a_lone_body_has_its_opacity_as_alpha_and_keeps_its_colour(void **unused) {
    for (size_t i = 0; i < COUNT_OF(INTEGRATORS) * COUNT_OF(SHAPES); i++) {
        char *render =
            text_format("%s, 'background': 'transparent'", INTEGRATORS[i / COUNT_OF(SHAPES)]);
        Image image =
            draw_lone(render, SHAPES[i % COUNT_OF(SHAPES)], "'color': '#ff8000', 'opacity': 0.3");
        assert_near(alpha_at(&image, 8, 8), 0.3, 1e-4);
        assert_near(alpha_at(&image, 0, 0), 0, 0);
        assert_vec3_near(light_in_middle(&image), ((Vec3){1, linear_of(128 / 255.0), 0}), 0.02);
        image_free(&image);
        free(render);
    }
}

static void opacity_survives_presets_cuts_and_colouring(void **unused) {
    const char *const renders[] = {"'color_by': 'speed'", "'shutter': 1",
                                   "'cut': {'point': [0, 0, 0], 'normal': [0, 0, 1]}"};
    const char *const presets[] = {"glass", "chrome", "wood", "lamp"};
    for (size_t i = 0; i < 2 * COUNT_OF(renders) * COUNT_OF(presets); i++) {
        char *render = text_format("%s, 'background': 'transparent', %s", INTEGRATORS[i % 2 * 2],
                                   renders[i / 2 % COUNT_OF(renders)]),
             *material =
                 text_format("'preset': '%s', 'opacity': 0.6", presets[i / 2 / COUNT_OF(renders)]);
        Image image = draw_lone(render, i % 4 < 2 ? "'fixed': true" : "'shape': 'box'", material);
        assert_near(alpha_at(&image, 8, 8), 0.6, 1e-4);
        image_free(&image);
        free(render);
        free(material);
    }
}

static void faded_bodies_are_one_layer_however_deep(void **unused) {
    for (size_t i = 0; i < COUNT_OF(INTEGRATORS); i++) {
        Image image = draw(json_text(
            STILL
            "'render': {'width': 16, 'height': 16, %s, 'background': 'transparent'}, " FRONT_VIEW
            ", 'display': {'highlight': 'z < -8'}, 'bodies': [{'radius': 0.4, 'generate': {'type':"
            " 'grid', 'count': [1, 1, 15]}}, {'radius': 0.3, 'position': [0.6, 0, -9]}]}",
            INTEGRATORS[i]));
        assert_near(alpha_at(&image, 7, 8), 0.3, 1e-4);
        assert_near(alpha_at(&image, 12, 8), 1, 0);
        image_free(&image);
    }
}

static void a_models_blended_surfaces_each_cover_their_share(void **unused) {
    const Quad sheets[] = {FRONT_QUAD(), {{0.5, 0, -0.5}, {0.5, 0, 0}, {0, 1, 0}}};
    write_model("m.gltf", sheets, 2,
                json_text("{'alphaMode': 'BLEND', " PBR("'baseColorFactor': [1, 0, 0, 0.3]") "}"));
    for (size_t i = 0; i < COUNT_OF(INTEGRATORS); i++) {
        Image image = draw(json_text(STILL "'render': {'width': 16, 'height': 16, %s, 'background':"
                                           " 'transparent'}, " FRONT_VIEW
                                           ", 'bodies': [" MODEL("m.gltf") "]}",
                                     INTEGRATORS[i]));
        assert_near(alpha_at(&image, 4, 8), 0.3, 1e-4);
        assert_near(alpha_at(&image, 12, 8), 1 - 0.7 * 0.7, 1e-4);
        image_free(&image);
    }
}

typedef struct {
    Vec3 centre, color;
    double radius, opacity;
} GlowingBall;

// By Porter and Duff's "over", along -z. NaN if the ray is near an outline.
static Vec3 composite_at(const GlowingBall *balls, size_t count, double x, double y) {
    Vec3 sum = {0};
    for (double transmittance = 1, last = INFINITY;;) {
        const GlowingBall *next = NULL;
        double front = -INFINITY;
        for (const GlowingBall *ball = balls; ball < balls + count; ball++) {
            double miss = hypot(x - ball->centre.x, y - ball->centre.y),
                   z = ball->centre.z + sqrt(ball->radius * ball->radius - miss * miss);
            if (fabs(miss - ball->radius) < 1e-4)
                return vec3_splat(NAN);
            next = z > front && z < last ? ball : next;
            front = next == ball ? z : front;
        }
        if (!next)
            return sum;
        sum = vec3_add_scaled(sum, next->color, transmittance * next->opacity);
        transmittance *= 1 - next->opacity;
        last = front;
    }
}

// The balls overlap, and a few are opaque. The larger count makes them a crowd.
static void layers_are_composited_front_to_back(void **unused) {
    enum { SIDE = 24, MAX_BALLS = 600 };
    Random random = {23};
    for (size_t count = 40; count <= MAX_BALLS; count += MAX_BALLS - 40) {
        GlowingBall balls[MAX_BALLS];
        Bytes bodies = {0};
        for (GlowingBall *ball = balls; ball < balls + count; ball++) {
            Vec3 srgb = random_in_box(&random, vec3_splat(0), vec3_splat(1));
            *ball = (GlowingBall){random_in_box(&random, vec3_splat(-1), vec3_splat(1)),
                                  {linear_of(srgb.x), linear_of(srgb.y), linear_of(srgb.z)},
                                  random_uniform(&random, 0.1, 0.4),
                                  (ball - balls) % 37 ? random_uniform(&random, 0.02, 0.3) : 1};
            text_append(
                &bodies,
                "%s{'position': [%.9g, %.9g, %.9g], 'radius': %.9g, 'fixed': true, "
                "'material': {'color': [%.9g, %.9g, %.9g], 'emission': 1, 'opacity': %.9g}}",
                ball > balls ? ", " : "", XYZ(ball->centre), ball->radius, XYZ(srgb),
                ball->opacity);
        }
        Image image = draw(json_text(STILL "'render': {'width': %d, 'height': %d, 'samples': 1, "
                                           "%s}, " FRONT_VIEW ", " DARK ", 'bodies': [%s]}",
                                     SIDE, SIDE, INTEGRATORS[0], (char *)bodies.items));
        for (int i = 0; i < SIDE * SIDE; i++) {
            int x = i % SIDE, y = i / SIDE;
            Vec3 expected =
                composite_at(balls, count, (2 * x + 1.0) / SIDE - 1, 1 - (2 * y + 1.0) / SIDE);
            if (!isnan(expected.x))
                assert_vec3_near(light_at(&image, x, y), expected, 0.002);
        }
        image_free(&image);
        free(bodies.items);
    }
}

// A black body stands before a white wall. The sun is at 45 degrees, so its shadow is beside it.
static void a_shadow_passes_what_opacity_leaves_once(void **unused) {
    for (size_t i = 0; i < COUNT_OF(INTEGRATORS) * COUNT_OF(SHAPES); i++) {
        Image image = draw(json_text(
            STILL "'render': {'width': 64, 'height': 16, %s}, " FRONT_VIEW ", " BLACK_SKY
                  ", " SUN(1, 0, -1) ", 'bodies': [" WHITE_WALL ", {%s, 'material': {'color': "
                                     "'#000000', 'opacity': 0.4}}]}",
            INTEGRATORS[i / COUNT_OF(SHAPES)], SHAPES[i % COUNT_OF(SHAPES)]));
        assert_near(light_at(&image, 8, 8).y, sqrt(0.5), 0.002);
        assert_near(light_at(&image, 32, 8).y, 0.6 * sqrt(0.5), 0.002);
        assert_near(light_at(&image, 48, 8).y, 0.6 * sqrt(0.5), 0.002);
        image_free(&image);
    }
}

// The wall is lit through a plane of albedo r and seen through it, and the two trade light:
// W = (1 - a) + a r W. The picture is a r + (1 - a) W.
static void the_sky_is_dimmed_and_reflected_by_a_blended_plane(void **unused) {
    const double a = 0.5, r = linear_of(0.8), wall = (1 - a) / (1 - a * r);
    for (size_t i = 1; i < COUNT_OF(INTEGRATORS); i++)
        assert_near(
            mean_drawn(json_text(
                STILL "'render': {'width': 48, 'height': 48, 'depth': 24, %s}, " FRONT_VIEW
                      ", " WHITE_SKY ", 'bodies': [" WHITE_WALL ", {'shape': 'plane', " FACING_US
                      ", 'material': {'color': [0.8, 0.8, 0.8], 'opacity': 0.5}}]}",
                INTEGRATORS[i])),
            a * r + (1 - a) * wall, 0.006);
}

#define WHITE_VEIL "'material': {'color': '#ffffff', 'opacity': 0.4}"

static void white_bodies_vanish_in_a_white_furnace(void **unused) {
    for (size_t i = 0; i < 2 * COUNT_OF(INTEGRATORS); i++)
        assert_near(
            mean_drawn(json_text(
                STILL "'render': {'width': 32, 'height': 32, 'depth': 24, 'exposure': -1, "
                      "%s}, " FRONT_VIEW ", " WHITE_SKY ", 'bodies': [{'radius': 0.3, "
                      "'material': {'color': '#ffffff'}}, {'shape': 'tube', 'radius': 0.9, "
                      "'fixed': true, " WHITE_VEIL "}, {'radius': 0.08, 'generate': {'type': "
                      "'grid', 'count': [%d, 7, 7], 'spacing': [0.2, 0.2, 0.2]}, " WHITE_VEIL "}]}",
                INTEGRATORS[i / 2], i % 2 ? 7 : 2)),
            0.5, 0.004);
}

// Its irradiance is that of an opaque one, times its opacity.
static void a_blended_lamp_gives_its_share_of_light(void **unused) {
    double means[2];
    for (int k = 0; k < 2; k++)
        means[k] = mean_drawn(
            json_text(STILL "'render': {'width': 16, 'height': 16, %s}, " FRONT_VIEW ", " DARK
                            ", 'bodies': [" WHITE_WALL ", {'position': [2, 0, 0], 'material': "
                            "{'color': '#ffffff', 'emission': 8, 'opacity': %g}}]}",
                      INTEGRATORS[1], k ? 0.25 : 1));
    assert_near(means[1] / means[0], 0.25, 0.01);
}

// An index of 1 bends nothing, so the order of glass and veil cannot matter.
static void layers_show_before_behind_and_in_glass(void **unused) {
    for (size_t i = 0; i < 3 * COUNT_OF(INTEGRATORS); i++) {
        double mean = mean_drawn(json_text(
            STILL "'render': {'width': 48, 'height': 48, %s}, " FRONT_VIEW ", " WHITE_SKY
                  ", 'bodies': [{'shape': 'box', 'size': [3, 3, 1], 'fixed': true, 'material': "
                  "{'color': '#ffffff', 'transmission': 1, 'ior': 1}}, {'shape': 'box', 'size': "
                  "[2.5, 2.5, 0.2], 'position': [0, 0, %d], 'fixed': true, 'material': {'color': "
                  "'#000000', 'opacity': 0.3}}]}",
            INTEGRATORS[i / 3], (int)(i % 3) - 1));
        assert_near(mean, 0.7, 0.005);
    }
}

// A ball on a floor, and `body`, which has a comma before it.
static char *yard(const char *render, const char *body) {
    return json_text(STILL "'render': {'width': 64, 'height': 48, %s}, 'camera': {'position': [0, "
                           "2, 5], 'look_at': [0, 0.6, 0]}, 'bodies': [{'shape': 'plane'}, "
                           "{'position': [0, 0.5, -1]}%s]}",
                     render, body);
}

static Image draw_screened_yard(const char *render, const char *material, double opacity) {
    char *screen = text_format(", {'shape': 'box', 'size': [2, 1.5, 0.05], 'position': [0, 0.75, "
                               "1], 'material': {%s, 'opacity': %g}}",
                               material, opacity);
    Image image = draw(yard(render, screen));
    free(screen);
    return image;
}

static void at_zero_the_body_is_gone_and_near_one_it_is_solid(void **unused) {
    for (size_t i = 0; i < 2 * COUNT_OF(INTEGRATORS); i++) {
        // In path mode, only an opaque mirror casts caustics.
        const char *render = INTEGRATORS[i / 2], *material = i % 2 == 0 ? "'color': '#3366cc'"
                                                             : i == 1   ? "'preset': 'chrome'"
                                                                        : "'preset': 'aluminium'";
        Image images[] = {draw(yard(render, "")), draw_screened_yard(render, material, 0),
                          draw_screened_yard(render, material, 1),
                          draw_screened_yard(render, material, 0.9999)};
        check(image_psnr(&images[0], &images[1]) > 90, "%s: 0", render);
        check(image_psnr(&images[2], &images[3]) > (i < 2 ? 70 : 33), "%s, %s: %g dB", render,
              material, image_psnr(&images[2], &images[3]));
        assert_vec3_near(mean_light(&images[2]), mean_light(&images[3]), 0.003);
        for (size_t k = 0; k < COUNT_OF(images); k++)
            image_free(&images[k]);
    }
}

static void white_is_transparent_over_white(void **unused) {
    for (size_t i = 0; i < COUNT_OF(INTEGRATORS); i += 2) {
        Image images[2];
        for (int k = 0; k < 2; k++) {
            char *render =
                text_format("%s, 'outlines': true, 'ground': 'shadows', 'background': '%s'",
                            INTEGRATORS[i], k ? "white" : "transparent");
            images[k] = draw_screened_yard(render, "'color': '#3366cc'", 0.3);
            free(render);
        }
        for (int k = 0; k < 64 * 48; k++) {
            int x = k % 64, y = k / 64;
            assert_near(
                srgb_of(light_at(&images[1], x, y).x),
                1 - alpha_at(&images[0], x, y) * (1 - srgb_of(light_at(&images[0], x, y).x)), 1e-4);
        }
        image_free(&images[0]);
        image_free(&images[1]);
    }
}

static void a_pass_looks_through_what_is_mostly_clear(void **unused) {
    const char *render = "'pass': 'id'", *material = "'color': '#3366cc'";
    Image images[] = {draw(yard(render, "")), draw_screened_yard(render, material, 0.4),
                      draw_screened_yard(render, material, 1),
                      draw_screened_yard(render, material, 0.6)};
    assert_memory_equal(images[0].pixels.items, images[1].pixels.items, images[0].pixels.count);
    assert_memory_equal(images[2].pixels.items, images[3].pixels.items, images[2].pixels.count);
    for (size_t k = 0; k < COUNT_OF(images); k++)
        image_free(&images[k]);
}

static void every_kernel_blends_alike(void **unused) {
    const char *const renders[] = {"'mode': 'phong', 'shutter': 1, 'ambient_occlusion': true",
                                   "'mode': 'path', 'background': 'transparent', 'outlines': true",
                                   "'mode': 'path', 'denoise': false"};
    for (size_t i = 0; i < COUNT_OF(renders); i++) {
        Image image = draw_every_way(yard(
            renders[i],
            ", {'shape': 'tube', 'radius': 1, 'position': [0, 1, 0], 'fixed': true, 'material':"
            " {'preset': 'steel', 'opacity': 0.3}}, {'position': [1.6, 0.5, 1], 'material': "
            "'glass'}, {'radius': 0.08, 'position': [0, 1, 0.5], 'generate': {'type': 'grid', "
            "'count': [7, 7, 7]}, 'material': {'specular': 0.5, 'opacity': 0.7}}"));
        image_free(&image);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_lone_body_has_its_opacity_as_alpha_and_keeps_its_colour),
        SCRATCH_TEST(opacity_survives_presets_cuts_and_colouring),
        SCRATCH_TEST(faded_bodies_are_one_layer_however_deep),
        SCRATCH_TEST(a_models_blended_surfaces_each_cover_their_share),
        SCRATCH_TEST(layers_are_composited_front_to_back),
        SCRATCH_TEST(a_shadow_passes_what_opacity_leaves_once),
        SCRATCH_TEST(the_sky_is_dimmed_and_reflected_by_a_blended_plane),
        SCRATCH_TEST(white_bodies_vanish_in_a_white_furnace),
        SCRATCH_TEST(a_blended_lamp_gives_its_share_of_light),
        SCRATCH_TEST(layers_show_before_behind_and_in_glass),
        SCRATCH_TEST(at_zero_the_body_is_gone_and_near_one_it_is_solid),
        SCRATCH_TEST(white_is_transparent_over_white),
        SCRATCH_TEST(a_pass_looks_through_what_is_mostly_clear),
        SCRATCH_TEST(every_kernel_blends_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
