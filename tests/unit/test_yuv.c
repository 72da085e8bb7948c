// The encoder's colours, against the formulas of ITU-R BT.709.
#include "core/math/random.h"
#include "io/video/yuv.h"
#include "tests/support/check.h"

enum { STRIDE = 160, UNTOUCHED = 1 };

static Vec3 pixel_at(const Image *image, int x, int y) {
    const uint8_t *pixel =
        image_row(image, y < image->height ? y : y - 1) + 3 * (x < image->width ? x : x - 1);
    return vec3_scale((Vec3){pixel[0], pixel[1], pixel[2]}, 1.0 / 255);
}

static double luma_of(Vec3 color) { return vec3_dot(color, (Vec3){0.2126, 0.7152, 0.0722}); }

static void every_sample_is_the_nearest_level(void **unused) {
    Random random = {1};
    for (int trial = 0; trial < 600; trial++) {
        Image image = {0};
        image_reshape(&image, 1 + trial % 149, 1 + trial % 11, 3);
        double overshoot = trial % 2 ? 0 : 5000; // which makes nearly every value 0 or 255
        for (size_t i = 0; i < image.pixels.count; i++)
            image.pixels.items[i] =
                (uint8_t)scalar_clamp(random_uniform(&random, -overshoot, 256 + overshoot), 0, 255);
        uint8_t planes[3][12][STRIDE];
        memset(planes, UNTOUCHED, sizeof planes);
        Isa isa = (Isa)(trial / 2 % ISA_COUNT);
        int split = trial / 3 % image.height;
        const RowSpan parts[] = {{split, image.height}, {0, split}};
        for (size_t i = 0; i < COUNT_OF(parts); i++)
            yuv_from_rgb(cpu_supports_isa(isa) ? isa : ISA_PORTABLE, &image, parts[i],
                         (uint8_t *[]){planes[0][0], planes[1][0], planes[2][0]},
                         (int[]){STRIDE, STRIDE, STRIDE});
        for (int y = 0; y < image.height; y++) {
            for (int x = 0; x < image.width; x++) {
                assert_near(planes[0][y][x], 16 + 219 * luma_of(pixel_at(&image, x, y)), 0.501);
                Vec3 mean = vec3_splat(0);
                for (int k = 0; k < 4; k++)
                    mean = vec3_add_scaled(
                        mean, pixel_at(&image, x - x % 2 + k % 2, y - y % 2 + k / 2), 0.25);
                assert_near(planes[1][y >> 1][x >> 1],
                            128 + 224 * (mean.z - luma_of(mean)) / 1.8556, 0.501);
                assert_near(planes[2][y >> 1][x >> 1],
                            128 + 224 * (mean.x - luma_of(mean)) / 1.5748, 0.501);
            }
            assert_int_equal(planes[0][y][image.width], UNTOUCHED);
        }
        assert_int_equal(planes[0][image.height][0], UNTOUCHED);
        free(image.pixels.items);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_sample_is_the_nearest_level)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
