// Bump and roughness: a material's maps against closed forms, and the solid textures' properties.
#include "tests/support/check.h"
#include "tests/support/measures.h"

static const char *const SOLIDS[] = {"brick", "stone", "concrete", "marble", "wood", "grass"};

#define PHONG "'mode': 'phong', 'samples': 1, " LINEAR_OUTPUT
#define LOW_SUN                                                                                    \
    BLACK_SKY ", 'lights': [{'type': 'sun', 'direction': [-0.48, -0.6, -0.64], 'intensity': 1}]"

// Of the green channel of a linear combination of two images.
static double deviation(const Image *a, double a_weight, const Image *b, double b_weight) {
    double sum = 0, squares = 0, count = a->width * a->height;
    for (int y = 0; y < a->height; y++)
        for (int x = 0; x < a->width; x++) {
            double value = a_weight * light_at(a, x, y).y + b_weight * light_at(b, x, y).y;
            sum += value;
            squares += value * value;
        }
    return sqrt(fmax(squares / count - sum * sum / (count * count), 0));
}

static double contrast(const Image *image) { return deviation(image, 1, image, 0); }

static void free_images(Image *images, size_t count) {
    for (size_t i = 0; i < count; i++)
        image_free(&images[i]);
}

// Maps hold plain numbers, and write_png encodes light.
static Vec3 rising(double u, double v) { return vec3_splat(linear_of(u)); }
static Vec3 dull(double u, double v) { return vec3_splat(linear_of(0.6)); }
static Vec3 leaning(double u, double v) {
    return (Vec3){linear_of(0.5 + 0.5 * 0.36), linear_of(0.5 + 0.5 * 0.48),
                  linear_of(0.5 + 0.5 * 0.8)};
}

// The body is seen where it faces +z, and lit from the side that its normal leans away from.
static void assert_normal(const char *shape, const char *keys, Vec3 normal) {
    Vec3 to_light = vec3_normalize((Vec3){-0.5 * normal.x, -0.3 * normal.y, 1});
    for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++)
        assert_near(
            mean_drawn(json_text(
                "{'render': {'width': 2, 'height': 2, 'depth': 0, 'mode': '%s', " LINEAR_OUTPUT
                "}, " BLACK_SKY ", 'lights': [{'type': 'sun', 'direction': %v, 'intensity': 1}], "
                "'camera': {'position': [0, 0, 5],"
                " 'look_at': [0, 0, 0], 'projection': 'orthographic', 'view_height': 0.002},"
                " 'bodies': [{%s, 'material': {'color': '#ffffff', %s}}]}",
                MODE_NAMES[mode], XYZ(vec3_scale(to_light, -1)), shape, keys)),
            vec3_dot(normal, to_light), 0.01); // the PNG's levels
}

static void a_normal_map_gives_its_normal_on_any_shape(void **unused) {
    write_png("leaning.png", 4, 4, leaning);
    const char *shapes[] = {"'shape': 'box'",
                            "'radius': 1",
                            "'shape': 'cylinder'",
                            "'shape': 'capsule'",
                            "'shape': 'ellipsoid', 'size': [1, 2, 3]",
                            "'shape': 'plane', 'rotation': {'axis': [1, 0, 0], 'degrees': 90}"};
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        assert_normal(shapes[i], "'normal_map': 'leaning.png'", (Vec3){0.36, 0.48, 0.8});
    assert_normal(shapes[0], "'normal_map': 'leaning.png', 'bump': 0.5",
                  vec3_normalize((Vec3){0.18, 0.24, 0.8}));
    assert_normal(shapes[0], "'normal_map': 'leaning.png', 'bump': 0", vec3_axis(2));
}

// From black to white is 1/50 of the picture's width, times `bump`, whatever that width is.
static void a_height_maps_ramp_is_a_slope(void **unused) {
    write_png("rising.png", 16, 16, rising);
    Vec3 normal = vec3_normalize((Vec3){-0.5, 0, 1});
    assert_normal("'shape': 'box', 'size': [3, 3, 1]", "'height_map': 'rising.png', 'bump': 25",
                  normal);
    assert_normal("'shape': 'box'", "'height_map': 'rising.png', 'bump': 25, 'detail_size': 0.2",
                  normal);
}

static void an_even_roughness_map_is_a_roughness(void **unused) {
    write_png("dull.png", 4, 4, dull);
    const char *keys[] = {"'roughness': 0.3", "'roughness': 0.5, 'roughness_map': 'dull.png'",
                          "'roughness': 0.6", "'roughness_map': 'dull.png'"};
    for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++) {
        Image images[COUNT_OF(keys)];
        for (size_t k = 0; k < COUNT_OF(keys); k++)
            images[k] =
                draw(json_text("{'render': {'width': 32, 'height': 32, 'mode': '%s', " LINEAR_OUTPUT
                               "}, 'bodies': [{'material': {'metallic': 1, %s}}]}",
                               MODE_NAMES[mode], keys[k]));
        assert_below(55, image_psnr(&images[0], &images[1]));
        assert_below(55, image_psnr(&images[2], &images[3]));
        assert_below(image_psnr(&images[0], &images[2]), 40);
        free_images(images, COUNT_OF(keys));
    }
}

// A floor from 45 degrees above, centred on (x, 0, 0), with pixels `pixel` m wide.
static Image floor_view(const char *render, const char *light, const char *type, double bump,
                        double pixel, double x) {
    return draw(json_text("{'render': {'width': 64, 'height': 64, %s}, %s, 'camera': "
                          "{'projection': 'orthographic', 'view_height': %g,"
                          " 'position': %v, 'look_at': %v}, 'bodies': [{'shape': 'plane', "
                          "'material': {'color': '#909090',"
                          " 'bump': %g, 'detail_size': 0.1, 'pattern': {'type': '%s'}}}]}",
                          render, light, 64 * pixel, x, 99 * pixel, 99 * pixel, x, 0.0, 0.0, bump,
                          type));
}

static void bump_scales_relief_and_zero_removes_it(void **unused) {
    const char *types[] = {"brick", "stone", "concrete", "wood", "grass", "none"};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        Image images[] = {floor_view(PHONG, WHITE_SKY, types[i], 0, 0.004, 0),
                          floor_view(PHONG, LOW_SUN, types[i], 0, 0.004, 0),
                          floor_view(PHONG, LOW_SUN, types[i], 0.1, 0.004, 0),
                          floor_view(PHONG, LOW_SUN, types[i], 0.2, 0.004, 0)};
        assert_below(deviation(&images[0], 0.6, &images[1], -1), PIXEL_PRECISION); // Lambert's law
        double relief = deviation(&images[2], 1, &images[1], -1);
        check(relief > PIXEL_PRECISION, "%s has no relief", types[i]);
        assert_near(deviation(&images[3], 1, &images[1], -1) / relief, 2, 0.15);
        free_images(images, COUNT_OF(images));
    }
}

// A band-limited image that moves by half a pixel is about the mean of those on each side. For an
// aliased one, the error would be 1.2 times its contrast.
static void solid_textures_do_not_shimmer_at_any_distance(void **unused) {
    for (size_t i = 0; i < COUNT_OF(SOLIDS); i++)
        for (int step = 0; step < 7; step++) {
            double pixel = 0.001 * pow(3, step), error = 0;
            Image images[3];
            for (int k = 0; k < 3; k++)
                images[k] = floor_view(PHONG, LOW_SUN, SOLIDS[i], 1, pixel, 0.5 * k * pixel);
            for (int y = 0; y < 64; y++)
                for (int x = 0; x < 64; x++)
                    error +=
                        pow(light_at(&images[1], x, y).y -
                                0.5 * (light_at(&images[0], x, y).y + light_at(&images[2], x, y).y),
                            2);
            error = sqrt(error) / 64;
            check(error < 0.45 * contrast(&images[1]) + PIXEL_PRECISION,
                  "%s errs by %g, with a contrast of %g, at %g m a pixel", SOLIDS[i], error,
                  contrast(&images[1]), pixel);
            free_images(images, 3);
        }
}

// A plane's origin jumps by the texture's period, to stay near the camera.
static void a_floor_is_the_same_on_each_side_of_that_jump(void **unused) {
    for (size_t i = 0; i < COUNT_OF(SOLIDS); i++)
        for (int step = 0; step < 3; step++) {
            Image images[2];
            for (int k = 0; k < 2; k++)
                images[k] = draw(json_text("{'render': {'width': 48, 'height': 48, " PHONG
                                           "}, " LOW_SUN ", 'camera': {'projection':"
                                           " 'orthographic', 'view_height': %g, 'position': %v, "
                                           "'look_at': [2000, 0, 2000]}, 'bodies':"
                                           " [{'shape': 'plane', 'material': {'color': '#909090', "
                                           "'pattern': {'type': '%s', 'size': 1}}}]}",
                                           2 * pow(4, step), 2040 + 20.0 * k, 40 + 20.0 * k,
                                           2040 + 20.0 * k, SOLIDS[i]));
            check(deviation(&images[0], 1, &images[1], -1) < 0.1 * contrast(&images[0]), "%s jumps",
                  SOLIDS[i]);
            free_images(images, 2);
        }
}

// The light and the camera turn with the body. It is the second of two if `is_second`.
static Image body_view(const char *shape, const char *preset, double scale, int degrees,
                       bool is_second) {
    Vec3 axis = vec3_normalize((Vec3){1, 2, 3});
    Quat turn = quat_from_turns(axis, degrees / 360.0);
    return draw(json_text(
        "{'render': {'width': 40, 'height': 40, " PHONG "}, " BLACK_SKY
        ", 'lights': [{'type': 'sun', 'direction': %v}],"
        " 'camera': {'position': %v, 'look_at': [0, 0, 0], 'up': %v, 'fov': 10}, 'bodies': [%s{%s "
        "%v, 'rotation':"
        " {'axis': %v, 'degrees': %d}, 'material': {'preset': '%s', 'variation': 0}}]}",
        XYZ(quat_rotate(turn, (Vec3){-1, -0.5, -1})),
        XYZ(quat_rotate(turn, (Vec3){0, 0, 3 * scale})), XYZ(quat_rotate(turn, vec3_axis(1))),
        is_second ? "{'position': [900, 0, 0]}, " : "", shape, 1.5 * scale, scale, scale, XYZ(axis),
        degrees, preset));
}

static void relief_goes_with_its_body_and_differs_from_the_next(void **unused) {
    const char *shapes[] = {"'shape': 'box', 'size':", "'shape': 'ellipsoid', 'size':"};
    for (size_t i = 0; i < COUNT_OF(SOLIDS); i++) {
        const char *shape = shapes[i % 2];
        Image images[] = {body_view(shape, SOLIDS[i], 1, 0, false),
                          body_view(shape, SOLIDS[i], 1, 108, false),
                          body_view(shape, SOLIDS[i], 1, 0, true),
                          body_view(shapes[0], SOLIDS[i], 0.001, 0, false),
                          body_view(shapes[0], SOLIDS[i], 1000, 0, false)};
        assert_below(50, image_psnr(&images[0], &images[1]));
        assert_below(image_psnr(&images[0], &images[2]), 35);
        // A flat face shows only its texture, which must be there at any size.
        for (size_t k = 3; k < COUNT_OF(images); k++)
            check(contrast(&images[k]) > 0.03 * mean_light(&images[k]).y, "%s is plain", SOLIDS[i]);
        free_images(images, COUNT_OF(images));
    }
}

static Image lit_floor(const char *render, const char *light, double bump) {
    return draw(json_text("{'render': {'width': 48, 'height': 48, 'mode': 'path', 'tone': 'none', "
                          "'bits': 16, %s}, " BLACK_SKY ", 'camera':"
                          " {'position': [0, 2, 1], 'look_at': [0, 0, 0], 'fov': 10}, %s {'shape': "
                          "'plane', 'material':"
                          " {'color': '#c0c0c0', 'bump': %g, 'detail_size': 0.03}}]}",
                          render, light, bump));
}

static void the_denoiser_keeps_the_shading_of_bumps(void **unused) {
    const char *lights[] = {
        "'lights': [{'type': 'sun', 'direction': [-2, -1, 0], 'angle': 5}], 'bodies': [",
        "'lights': [], 'bodies': [{'radius': 0.2, 'position': [2, 1, 0], 'material': {'color': "
        "'#ffffff', 'emission': 120}},"};
    for (size_t i = 0; i < COUNT_OF(lights); i++) {
        Image images[] = {lit_floor("'denoise': false, 'samples': 64", lights[i], 1),
                          lit_floor("'denoise': false, 'samples': 64", lights[i], 0),
                          lit_floor("'samples': 4", lights[i], 1)};
        assert_below(deviation(&images[2], 1, &images[0], -1),
                     0.35 * deviation(&images[1], 1, &images[0], -1));
        assert_near(mean_light(&images[2]).y / mean_light(&images[0]).y, 1, 0.02);
        free_images(images, COUNT_OF(images));
    }
}

static void every_instruction_set_gives_the_same_relief(void **unused) {
    write_png("rising.png", 16, 16, rising);
    for (size_t i = 0; i < COUNT_OF(SOLIDS); i++) {
        Image image = draw_every_way(
            json_text("{'render': {'width': 53, 'height': 31, 'bits': 16, 'mode': '%s'}, 'camera': "
                      "{'position': [0, 0.6, 2], 'look_at': [0, 0.3, 0]},"
                      " 'bodies': [{'shape': 'plane', 'material': '%s'}, {'shape': 'box', 'size': "
                      "[2, 1, 0.2], 'position': [-1, 0.5, -1],"
                      " 'material': '%s'}, {'radius': 0.3, 'position': [0.6, 0.3, 0], 'material': "
                      "{'preset': '%s', 'height_map': 'rising.png'}},"
                      " {'shape': 'cone', 'radius': 0.2, 'position': [-0.5, 0.3, 0], 'material': "
                      "{'bump': 1, 'roughness_variation': 0.2, 'emission': %d}}]}",
                      MODE_NAMES[i % 3 ? MODE_PATH : MODE_PHONG], SOLIDS[i],
                      SOLIDS[(i + 1) % COUNT_OF(SOLIDS)], SOLIDS[i], (int)i % 2));
        assert_below(0.01, contrast(&image));
        image_free(&image);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_normal_map_gives_its_normal_on_any_shape),
        cmocka_unit_test(a_height_maps_ramp_is_a_slope),
        cmocka_unit_test(an_even_roughness_map_is_a_roughness),
        cmocka_unit_test(bump_scales_relief_and_zero_removes_it),
        cmocka_unit_test(solid_textures_do_not_shimmer_at_any_distance),
        cmocka_unit_test(a_floor_is_the_same_on_each_side_of_that_jump),
        cmocka_unit_test(relief_goes_with_its_body_and_differs_from_the_next),
        cmocka_unit_test(the_denoiser_keeps_the_shading_of_bumps),
        cmocka_unit_test(every_instruction_set_gives_the_same_relief),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
