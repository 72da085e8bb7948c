// Test helpers: rendering with every kernel set, PSNR, and writing textures and environment maps.
#include "tests/support/drawing.h"

#include "io/image/png_file.h"
#include "tests/support/check.h"
#include "tools/movie/frame_renderer.h"

static Image draw_with(const MovieFixture *movie, long frame, Isa isa, int threads) {
    Cpu cpu = {pool_create(threads), isa};
    MovieContext movie_context;
    FrameRenderer renderer = {0};
    Image image = {0};
    Error error;
    movie_context_init(&movie_context, &movie->run, &movie->animation, cpu);
    assert_ok(frame_renderer_render(&renderer, &movie_context, frame, &image, &error));
    frame_renderer_free(&renderer);
    movie_context_free(&movie_context);
    pool_destroy(cpu.pool);
    return image;
}

static Isa fastest_isa(void) {
    Isa isa;
    Error error;
    assert_ok(cpu_choose_isa(NULL, &isa, &error));
    return isa;
}

Image draw_frame(const MovieFixture *movie, long frame) {
    return draw_with(movie, frame, fastest_isa(), 1);
}

Image draw_frame_every_way(const MovieFixture *movie, long frame) {
    Image first = draw_frame(movie, frame);
    for (Isa isa = 0; isa < ISA_COUNT; isa++) {
        if (!cpu_supports_isa(isa))
            continue;
        int threads = 2 + (int)isa;
        Image image = draw_with(movie, frame, isa, threads);
        check(memcmp(image.pixels.items, first.pixels.items, first.pixels.count) == 0,
              "%s on %d threads gives other pixels, at %.1f dB", ISA_NAMES[isa], threads,
              image_psnr(&image, &first));
        image_free(&image);
    }
    return first;
}

static Image draw_still(char *json, Image (*render)(const MovieFixture *, long)) {
    const char *still = "time.duration=0";
    MovieFixture *movie = movie_fixture_create_with(json, (Overrides){&still, 1});
    Image image = render(movie, 0);
    movie_fixture_free(movie);
    return image;
}

Image draw(char *json) { return draw_still(json, draw_frame); }
Image draw_every_way(char *json) { return draw_still(json, draw_frame_every_way); }

double srgb_of(double linear) {
    linear = fmin(linear, 1);
    return linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055;
}

double linear_of(double srgb) {
    return srgb <= 0.04045 ? srgb / 12.92 : pow((srgb + 0.055) / 1.055, 2.4);
}

static double normalized_value(const Image *image, size_t index) {
    return image_value(image, index) / (image->is_16bit ? 65535.0 : 255.0);
}

static double channel_at(const Image *image, int x, int y, int channel) {
    check(x >= 0 && x < image->width && y >= 0 && y < image->height && channel < image->channels,
          "there is no channel %d at (%d, %d)", channel, x, y);
    return normalized_value(image, ((size_t)y * image->width + x) * image->channels + channel);
}

Vec3 light_at(const Image *image, int x, int y) {
    return (Vec3){linear_of(channel_at(image, x, y, 0)), linear_of(channel_at(image, x, y, 1)),
                  linear_of(channel_at(image, x, y, 2))};
}

double alpha_at(const Image *image, int x, int y) { return channel_at(image, x, y, 3); }

Vec3 mean_light(const Image *image) {
    Vec3 sum = {0};
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++)
            sum = vec3_add(sum, light_at(image, x, y));
    return vec3_scale(sum, 1.0 / (image->width * image->height));
}

double mean_drawn(char *json) {
    Image image = draw(json);
    double mean = mean_light(&image).y;
    image_free(&image);
    return mean;
}

double image_psnr(const Image *a, const Image *b) {
    assert_true(a->width == b->width && a->height == b->height && a->channels == b->channels);
    size_t count = (size_t)a->width * a->height * a->channels;
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += pow(normalized_value(a, i) - normalized_value(b, i), 2);
    return -10 * log10(sum / (double)count);
}

void write_map(const char *path, int width, int height, ImageFunction *function) {
    FILE *file = fopen(path, "wb");
    check(file, "cannot write %s", path);
    fprintf(file, "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n", height, width);
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            Vec3 light = function((x + 0.5) / width, (y + 0.5) / height);
            int exponent;
            bool is_black = frexp(vec3_max_component(light), &exponent) == 0;
            for (int channel = 0; channel < 3; channel++)
                fputc((int)ldexp(vec3_at(light, channel), 8 - exponent), file);
            fputc(is_black ? 0 : 128 + exponent, file);
        }
    }
    check(fclose(file) == 0, "cannot write %s", path);
}

void write_png(const char *path, int width, int height, ImageFunction *function) {
    Image image = {0};
    image_reshape(&image, width, height, 3);
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            Vec3 light = function((x + 0.5) / width, (y + 0.5) / height);
            for (int channel = 0; channel < 3; channel++)
                image_row(&image, y)[3 * x + channel] =
                    (uint8_t)lround(255 * srgb_of(vec3_at(light, channel)));
        }
    }
    PngWriter writer = {0};
    Error error;
    assert_ok(png_file_write(&writer, path, &image, (PngMetadata){0}, &error));
    png_writer_free(&writer);
    image_free(&image);
}
