// Image statistics for tests: mean and standard error, moments, and range.
#include "tests/support/measures.h"

#include "tests/support/check.h"

void assert_shows_at(const char *file, int line, char *json, double expected, double precision) {
    Image image = draw(text_format("%s", json));
    double mean = mean_light(&image).y, squares = 0, pixels = image.width * image.height;
    for (int y = 0; y < image.height; y++)
        for (int x = 0; x < image.width; x++)
            squares += pow(light_at(&image, x, y).y - mean, 2);
    double noise = sqrt(squares / (pixels * (pixels - 1)));
    image_free(&image);
    check(fabs(mean - expected) <= 4 * noise + precision * expected && noise <= 0.005 * expected,
          "%s:%d: this shows %.6f with a standard error of %.6f, not %.6f: %s", file, line, mean,
          noise, expected, json);
    free(json);
}

ImageMoments image_moments(Image image) {
    ImageMoments sum = {0};
    for (int row = 0; row < image.height; row++) {
        for (int column = 0; column < image.width; column++) {
            double light = light_at(&image, column, row).y;
            double x = column + 0.5 - image.width / 2.0, y = image.height / 2.0 - row - 0.5;
            sum = (ImageMoments){sum.total + light, sum.x + light * x, sum.y + light * y,
                                 sum.x_variance + light * x * x, sum.y_variance + light * y * y};
        }
    }
    image_free(&image);
    check(sum.total > 0, "the picture is black");
    double x = sum.x / sum.total, y = sum.y / sum.total;
    const double of_a_pixel = 1.0 / 12; // Sheppard's correction
    return (ImageMoments){sum.total, x, y, sum.x_variance / sum.total - x * x - of_a_pixel,
                          sum.y_variance / sum.total - y * y - of_a_pixel};
}

LightRange light_range(const Image *image) {
    LightRange range = {INFINITY, 0};
    for (int y = 0; y < image->height; y++) {
        for (int x = 0; x < image->width; x++) {
            double light = light_at(image, x, y).y;
            range = (LightRange){fmin(range.min, light), fmax(range.max, light)};
        }
    }
    return range;
}
