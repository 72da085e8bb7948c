// How light passes through a model's cut-outs and blended surfaces, and leaves its glowing ones.
#include "tests/support/check.h"
#include "tests/support/measures.h"
#include "tests/support/model_fixture.h"

#define SUN(x, y, z)                                                                               \
    "'lights': [{'direction': [" #x ", " #y ", " #z "], 'intensity': 1, 'angle': 0}]"
#define STILL "{'time': {'duration': 0}, "

static VertexColor left_half(double u, double v) {
    return (VertexColor){{1, 1, 1}, (float)(u < 0.5)};
}

// Over a floor, beside a mirror ball and a glass one.
static Image draw_sheet(const char *render) {
    return draw(json_text(
        STILL
        "'render': {'width': 64, 'height': 48, %s}, 'camera': {'position': [1, 2, 6], "
        "'look_at': [0, 0, 0]}, 'bodies': [{'shape': 'plane', 'position': [0, -1.1, 0]}, " MODEL(
            "m.gltf") ", {'shape': 'sphere', 'radius': 0.5, 'position': [1.6, -0.5, -1], "
                      "'material': 'chrome'}, "
                      "{'shape': 'sphere', 'radius': 0.4, 'position': [0.6, -0.6, -0.8], "
                      "'material': 'glass'}]}",
        render));
}

static void a_cut_out_is_missing_geometry_to_every_ray(void **unused) {
    const char *const renders[] = {
        "'mode': 'phong', 'ambient_occlusion': true, 'outlines': true",
        "'mode': 'phong', 'background': 'white'",
        "'mode': 'path'",
        "'mode': 'path', 'background': 'transparent'",
        "'mode': 'phong', 'cut': {'point': [0, 0.5, 0], 'normal': [0, 1, 0]}",
    };
    write_rgba("a.png", 64, 4, left_half);
    // The speck keeps the model's bounds the same.
    const Quad whole = FRONT_QUAD(), half[] = {{{-0.5, 0, 0}, {0.5, 0, 0}, {0, 1, 0}},
                                               {{0.999, 0, 0}, {0.001, 0, 0}, {0, 0.001, 0}}};
    for (size_t i = 0; i < COUNT_OF(renders); i++) {
        const char *render = renders[i];
        write_model("m.gltf", half, 2, json_text("{" PBR("'roughnessFactor': 1") "}"));
        Image truth = draw_sheet(render);
        write_model("m.gltf", &whole, 1,
                    json_text("{'alphaMode': '%s', " PBR("'baseColorTexture': {'index': 2}") "}",
                              i % 2 ? "BLEND" : "MASK"));
        Image image = draw_sheet(render);
        check(image_psnr(&image, &truth) > 50, "%s: %g dB", render, image_psnr(&image, &truth));
        image_free(&image);
        image_free(&truth);
    }
}

static VertexColor fading(double u, double v) { return (VertexColor){{1, 1, 1}, (float)u}; }

// A black sheet is 1 m before a white wall, which the sun lights from above at 45 degrees. So the
// wall is seen through it in the picture's upper half, and also lit through it in the lower half.
static Image draw_veil(RenderMode mode) {
    return draw(json_text(
        STILL "'render': {'width': 16, 'height': 16, 'mode': '%s', 'samples': 1024, " LINEAR_OUTPUT
              "}, " FRONT_VIEW ", " BLACK_SKY ", " SUN(0, -1, -1) ", 'bodies': [" MODEL(
                  "m.gltf") ", {'shape': 'plane', 'position': [0, 0, -1], "
                            "'rotation': {'axis': [1, 0, 0], 'degrees': 90}, 'material': {'color': "
                            "'#ffffff', 'specular': 0, 'pattern': {'type': 'none'}}}]}",
        MODE_NAMES[mode]));
}

static void assert_veil(double (*alpha_of)(double u)) {
    for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++) {
        Image image = draw_veil(mode);
        // Phong mode gives a ray as faint as the last column's no shadows of glass.
        for (int x = 0; x < 16 - (mode == MODE_PHONG); x++) {
            double through = 1 - alpha_of((x + 0.5) / 16);
            assert_near(light_at(&image, x, 3).y, sqrt(0.5) * through, 0.01);
            assert_near(light_at(&image, x, 12).y, sqrt(0.5) * through * through, 0.01);
        }
        image_free(&image);
    }
}

static double ramp(double u) { return u; }
static double cut_at_a_quarter(double u) { return u > 0.25; }
static double half_opaque(double u) { return u < 0.5 ? 1 : 0.3; }

#define BLACK "'baseColorFactor': [0, 0, 0, 1]"

static void a_blended_surface_passes_what_its_alpha_leaves(void **unused) {
    write_rgba("a.png", 256, 4, fading);
    write_panel("m.gltf", json_text("{'alphaMode': 'BLEND', " PBR(
                              BLACK ", 'baseColorTexture': {'index': 2}") "}"));
    assert_veil(ramp);
    write_panel("m.gltf", json_text("{'alphaMode': 'MASK', 'alphaCutoff': 0.24902, " PBR(
                              BLACK ", 'baseColorTexture': {'index': 2}") "}"));
    assert_veil(cut_at_a_quarter);
    const VertexColor colors[] = {{{1, 1, 1}, 0}, {{1, 1, 1}, 1}};
    write_model("m.gltf", &(Quad)FRONT_QUAD(.colors = colors), 1,
                json_text("{'alphaMode': 'BLEND', " PBR(BLACK) "}"));
    assert_veil(ramp);
}

static const Quad HALVES[] = {{{-0.5, 0, 0}, {0.5, 0, 0}, {0, 1, 0}, 0},
                              {{0.5, 0, 0}, {0.5, 0, 0}, {0, 1, 0}, 1}};

static void one_model_may_be_partly_translucent(void **unused) {
    write_model("m.gltf", HALVES, 2,
                json_text("{" PBR(BLACK) "}, {'alphaMode': 'BLEND', " PBR(
                    "'baseColorFactor': [0, 0, 0, 0.3]") "}"));
    assert_veil(half_opaque);
    write_model("m.gltf", HALVES, 2,
                json_text("{" PBR(
                    BLACK) "}, {'pbrMetallicRoughness': {'metallicFactor': 0, 'roughnessFactor':"
                           " 0}, 'extensions': {'KHR_materials_transmission': "
                           "{'transmissionFactor': 1}}}"));
    for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++) {
        Image image = draw_veil(mode);
        assert_below(light_at(&image, 3, 3).y, 0.001);
        assert_near(light_at(&image, 12, 3).y, sqrt(0.5) * 0.96, 0.03); // Fresnel's loss
        image_free(&image);
    }
}

// Red on the left, and a green spot of 1/64 of the area on the right.
static Vec3 sign(double u, double v) {
    return (Vec3){u < 0.5, fabs(u - 0.8125) < 0.0625 && fabs(v - 0.3125) < 0.0625, 0};
}

// The light that a white floor, `height` below the sign, reflects at its origin.
static Vec3 light_under_sign(double height) {
    enum { STEPS = 256 };
    Vec3 sum = {0};
    for (int k = 0; k < STEPS * STEPS; k++) {
        int column = k % STEPS, row = k / STEPS;
        double u = (column + 0.5) / STEPS, v = (row + 0.5) / STEPS;
        double distance2 = pow(2 * u - 1, 2) + pow(2 * v - 1, 2) + height * height;
        sum = vec3_add_scaled(sum, sign(u, v), height * height / (distance2 * distance2));
    }
    return vec3_scale(sum, 4 / (PI * STEPS * STEPS));
}

static void an_emission_map_lights_the_floor_as_its_integral_says(void **unused) {
    write_png("a.png", 128, 128, sign);
    const double heights[] = {0.7, 20};
    for (size_t i = 0; i < COUNT_OF(heights); i++) {
        write_model("m.gltf", &(Quad){{0, heights[i], 0}, {1, 0, 0}, {0, 0, 1}}, 1,
                    json_text("{'emissiveFactor': [1, 1, 1], 'emissiveTexture': {'index': 2}, " PBR(
                        BLACK) "}"));
        double exposure = i ? 7 : 0;
        Image image = draw(json_text(
            STILL "'render': {'width': 32, 'height': 32, 'samples': 64, 'mode': 'path', "
                  "'exposure': %g, " LINEAR_OUTPUT "}, " BLACK_SKY
                  ", 'lights': [], 'camera': {'position': [0, 0.3, 3], 'look_at': [0, 0, 0], "
                  "'fov': 0.05}, 'bodies': [" MODEL(
                      "m.gltf") ", {'shape': 'plane', 'material': {'color': "
                                "'#ffffff', 'specular': 0, 'pattern': {'type': 'none'}}}]}",
            exposure));
        Vec3 expected = vec3_scale(light_under_sign(heights[i]), exp2(exposure)),
             mean = mean_light(&image);
        assert_near(mean.x / expected.x, 1, 0.02);
        assert_near(mean.y / expected.y, 1, 0.08);
        assert_near(mean.z, 0, 1e-4);
        image_free(&image);
    }
}

static void a_cut_takes_away_the_light_of_what_it_removes(void **unused) {
    write_png("a.png", 128, 128, sign);
    write_model("m.gltf", &(Quad){{0, 0.7, 0}, {1, 0, 0}, {0, 0, 1}}, 1,
                json_text("{'emissiveFactor': [1, 1, 1], 'emissiveTexture': {'index': 2}, " PBR(
                    BLACK) "}"));
    Image image = draw(
        json_text(STILL "'render': {'width': 32, 'height': 32, 'mode': 'path', 'cut': {'point': "
                        "[0.1, 0, 0], 'normal': [1, 0, 0]}, " LINEAR_OUTPUT "}, " BLACK_SKY
                        ", 'lights': [], 'camera': {'position': [-3, 0.3, 0], 'look_at': [0, 0, "
                        "0], 'fov': 5}, 'bodies': [" MODEL("m.gltf") ", {'shape': 'plane'}]}"));
    assert_near(mean_light(&image).x, 0, 1e-4);
    assert_below(0.002, mean_light(&image).y);
    image_free(&image);
}

static void an_emission_map_glows_in_the_dark(void **unused) {
    write_png("a.png", 128, 128, sign);
    write_panel("m.gltf",
                json_text("{'emissiveFactor': [0.5, 1, 1], 'emissiveTexture': {'index': 0}}"));
    for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++) {
        Image image = draw(
            json_text(STILL "'render': {'width': 16, 'height': 16, 'mode': '%s', " LINEAR_OUTPUT
                            "}, " FRONT_VIEW ", " BLACK_SKY
                            ", 'lights': [], 'bodies': [" MODEL("m.gltf") "]}",
                      MODE_NAMES[mode]));
        assert_vec3_near(light_at(&image, 3, 8), ((Vec3){0.5, 0, 0}), PIXEL_PRECISION);
        assert_vec3_near(light_at(&image, 11, 12), vec3_splat(0), PIXEL_PRECISION);
        image_free(&image);
    }
}

static VertexColor ripples(double u, double v) {
    return (VertexColor){{(float)(0.5 + 0.2 * sin(40 * u)), (float)(0.5 + 0.2 * sin(30 * v)), 0.9f},
                         (float)scalar_clamp(0.5 + sin(9 * u + 14 * v), 0, 1)};
}

static void every_kernel_draws_a_spinning_model_alike(void **unused) {
    write_rgba("a.png", 50, 37, ripples);
    write_png("b.png", 32, 32, sign);
    write_model(
        "m.gltf", HALVES, 2,
        json_text("{'alphaMode': 'MASK', 'normalTexture': {'index': 0}, 'pbrMetallicRoughness': "
                  "{'baseColorTexture': {'index': 3}, 'metallicRoughnessTexture': {'index': 0}}},"
                  "{'alphaMode': 'BLEND', 'emissiveFactor': [1, 1, 1], 'emissiveTexture': "
                  "{'index': 1}, " PBR("'baseColorTexture': {'index': 0}") "}"));
    for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++) {
        Image image = draw_every_way(json_text("{'time': {'duration': 0.1}, 'render': {'width': "
                                               "48, 'height': 36, 'shutter': 0.5, 'mode': '%s'}, "
                                               "'bodies': [{'shape': 'plane'}, {'shape': 'mesh', "
                                               "'file': 'm.gltf', 'position': [0, 1.5, 0], "
                                               "'spin': [1, 9, 3]}]}",
                                               MODE_NAMES[mode]));
        image_free(&image);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_cut_out_is_missing_geometry_to_every_ray),
        SCRATCH_TEST(a_blended_surface_passes_what_its_alpha_leaves),
        SCRATCH_TEST(one_model_may_be_partly_translucent),
        SCRATCH_TEST(an_emission_map_lights_the_floor_as_its_integral_says),
        SCRATCH_TEST(a_cut_takes_away_the_light_of_what_it_removes),
        SCRATCH_TEST(an_emission_map_glows_in_the_dark),
        SCRATCH_TEST(every_kernel_draws_a_spinning_model_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
