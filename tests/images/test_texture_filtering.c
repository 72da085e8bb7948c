// Mipmaps, and textures in motion against a supersampled truth.
#include "core/math/random.h"
#include "core/model/texel.h"
#include "tests/support/check.h"
#include "tests/support/measures.h"
#include "tests/support/model_fixture.h"

static Image random_image(Random *random) {
    Image image = {0};
    image_reshape(&image, (int)random_uniform(random, 1, 70), (int)random_uniform(random, 1, 70),
                  4);
    for (size_t i = 0; i < image.pixels.count; i++)
        image.pixels.items[i] = (uint8_t)random_uniform(random, 0, 256);
    return image;
}

static void texels_keep_each_srgb_level_and_mipmaps_the_mean(void **unused) {
    Random random = {7};
    for (int trial = 0; trial < 100; trial++) {
        Image image = random_image(&random);
        Texture data = texture_from_image(&image, TEXTURE_DATA, NULL, NULL),
                color = texture_from_image(&image, TEXTURE_COLOR, NULL, NULL);
        size_t count = image.pixels.count / 4;
        double light = 0, alpha = 0;
        for (size_t i = 0; i < count; i++) {
            const uint8_t *pixel = &image.pixels.items[4 * i];
            assert_near(255 * srgb_of(texel_unpack(TEXELS_COLOR, color.texels[i])[1]), pixel[1],
                        0.25);
            light += linear_of(pixel[1] / 255.0) / (double)count;
            alpha += pixel[3] / 255.0 / (double)count;
        }
        assert_near(color.mean.y, light, 0.002);
        assert_near(texel_unpack(TEXELS_DATA, data.texels[data.starts[data.levels - 1]])[3], alpha,
                    1.5 / 255);
        free(data.texels);
        free(color.texels);
        image_free(&image);
    }
}

static void transparent_texels_leave_no_fringe(void **unused) {
    uint8_t pixels[] = {0, 255, 0, 255, 255, 0, 0, 0};
    Image image = {2, 1, 4, false, {pixels, sizeof pixels}};
    Texture data = texture_from_image(&image, TEXTURE_DATA, NULL, NULL),
            color = texture_from_image(&image, TEXTURE_CUTOUT, &data, NULL);
    assert_vec3_near(vec3_from(color.mean), ((Vec3){0, 1, 0}), 0.002);
    free(data.texels);
    free(color.texels);
}

enum { WIDTH = 96, HEIGHT = 32, FRAMES = 6, TEXELS = 256, TILE = 4, TRUTH_POINTS = 256 };

// Detail at every scale down to one texel.
static Vec3 cells(double u, double v) {
    uint64_t x = (uint64_t)(u * TEXELS), y = (uint64_t)(v * TEXELS);
    double sum = 0;
    for (int shift = 0; shift < 6; shift += 2)
        sum += (double)(random_mix((x >> shift << 20 | y >> shift) + ((uint64_t)shift << 40)) & 1);
    return vec3_splat(sum / 3);
}

// It creeps over a floor that it sees at 2 to 12 degrees, by under a pixel a frame.
static MovieFixture *floor_movie(const char *render) {
    write_model("m.gltf",
                &(Quad){.right = {40, 0, 0},
                        .up = {0, 0, -40},
                        .top_left = {-40.f / TILE, -40.f / TILE},
                        .bottom_right = {40.f / TILE, 40.f / TILE}},
                1, json_text("{" PBR("'baseColorTexture': {'index': 0}") "}"));
    return movie_fixture_create(
        json_text("{'time': {'duration': 1, 'fps': %d}, 'render': {'width': %d, 'height': %d, "
                  "'tone': 'none', 'bits': 16, %s}, " WHITE_SKY ", "
                  "'camera': {'fov': 10, 'ease': 'linear', 'path': [{'time': 0, 'position': [0, 1, "
                  "8], 'look_at': "
                  "[1, 0, 0]}, {'time': 1, 'position': [0.1, 1, 7.7], 'look_at': [1.1, 0, "
                  "-0.3]}]}, 'bodies': [" MODEL("m.gltf") "]}",
                  FRAMES, WIDTH, HEIGHT, render));
}

// The mean of the floor's own colours over a pixel.
static double true_albedo(const View *view, int x, int y, int points) {
    double sum = 0;
    for (int k = 0; k < points; k++) {
        double across = 2 * (x + (k + 0.5) / points) / WIDTH - 1,
               down = 2 * (y + fmod(0.5 + 0.618034 * k, 1)) / HEIGHT - 1;
        Vec3 ray =
            vec3_add_scaled(vec3_add_scaled(view->forward, view->right, across * view->half_width),
                            view->up, -down * view->half_height);
        Vec3 point =
            vec3_scale(vec3_add_scaled(view->position, ray, -view->position.y / ray.y), 1.0 / TILE);
        sum += cells(point.x - floor(point.x), point.z - floor(point.z)).y;
    }
    return sum / points;
}

typedef struct {
    double error;    // root mean square
    double shimmer;  // likewise, of its change from frame to frame
    double contrast; // the standard deviation, over the truth's
} FilmError;

// With `is_unfiltered`, the film is replaced by the floor's colour at each pixel's centre.
static FilmError compare_with_truth(MovieFixture *movie, bool is_unfiltered) {
    static double errors[HEIGHT][WIDTH];
    double squares = 0, changes = 0, shown = 0, wanted = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        Image image = draw_frame(movie, frame);
        View view = animation_view(&movie->animation, frame);
        for (int y = 0; y < HEIGHT; y++) {
            for (int x = 0; x < WIDTH; x++) {
                double truth = true_albedo(&view, x, y, TRUTH_POINTS),
                       value =
                           is_unfiltered ? true_albedo(&view, x, y, 1) : light_at(&image, x, y).y;
                squares += pow(value - truth, 2);
                changes += frame ? pow(value - truth - errors[y][x], 2) : 0;
                errors[y][x] = value - truth;
                shown += pow(value - 0.5, 2);
                wanted += pow(truth - 0.5, 2);
            }
        }
        image_free(&image);
    }
    movie_fixture_free(movie);
    return (FilmError){sqrt(squares / (WIDTH * HEIGHT * FRAMES)),
                       sqrt(changes / (WIDTH * HEIGHT * (FRAMES - 1))), sqrt(shown / wanted)};
}

static void a_floor_at_a_grazing_angle_is_steady_and_sharp(void **unused) {
    write_png("a.png", TEXELS, TEXELS, cells);
    const char *const renders[] = {"'mode': 'phong', 'samples': 1", "'mode': 'phong', 'samples': 4",
                                   "'mode': 'path', 'samples': 4, 'reuse': false"};
    FilmError unfiltered = compare_with_truth(floor_movie(renders[0]), true);
    for (size_t i = 0; i < COUNT_OF(renders); i++) {
        FilmError error = compare_with_truth(floor_movie(renders[i]), false);
        assert_below(error.error, unfiltered.error / 12);
        assert_below(error.shimmer, unfiltered.shimmer / 12);
        assert_near(error.contrast, 1, 0.05);
    }
}

static VertexColor grit(double u, double v) {
    Random random = {random_mix((uint64_t)(u * TEXELS) << 20 | (uint64_t)(v * TEXELS))};
    Vec3 normal =
        vec3_normalize(random_in_box(&random, (Vec3){-0.3, -0.3, 1}, (Vec3){0.3, 0.3, 1}));
    return (VertexColor){float3_from(vec3_scale(vec3_add(normal, vec3_splat(1)), 0.5)), 1};
}

// Polished metal, with 2 to 16 texels along a pixel's side, and a sun behind the camera.
static Image draw_grit(RenderMode mode, int side, int samples) {
    return draw(json_text(
        "{'time': {'duration': 0}, 'render': {'width': %d, 'height': %d, 'samples': %d, 'mode': "
        "'%s', " LINEAR_OUTPUT "}, " FRONT_VIEW ", " BLACK_SKY ", 'lights': [{'direction': "
        "[0.2, 0, -1], 'angle': 0, 'intensity': 0.02}], 'bodies': [" MODEL("m.gltf") "]}",
        side, side, samples, MODE_NAMES[mode]));
}

static void a_distant_normal_map_is_rough_and_does_not_sparkle(void **unused) {
    write_rgba("a.png", TEXELS, TEXELS, grit);
    write_panel(
        "m.gltf",
        json_text(
            "{'normalTexture': {'index': 0}, 'pbrMetallicRoughness': {'roughnessFactor': 0.25}}"));
    for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++) {
        Image near = draw_grit(mode, 2 * TEXELS, 1), far = draw_grit(mode, 16, 1);
        LightRange range = light_range(&far);
        assert_below(range.max / range.min, 1.5);
        assert_near(log2(mean_light(&far).y / mean_light(&near).y), 0, 1);
        image_free(&near);
        image_free(&far);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(texels_keep_each_srgb_level_and_mipmaps_the_mean),
        cmocka_unit_test(transparent_texels_leave_no_fringe),
        SCRATCH_TEST(a_floor_at_a_grazing_angle_is_steady_and_sharp),
        SCRATCH_TEST(a_distant_normal_map_is_rough_and_does_not_sparkle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
