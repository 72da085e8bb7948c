// Decoding PNG and Radiance images, good and damaged, and writing 16-bit PNG.
#include "core/base/path.h"
#include "core/math/random.h"
#include "io/image/image_load.h"
#include "io/image/png_file.h"
#include "tests/support/check.h"
#include "tests/support/image_files.h"
#include "tests/support/shell.h"

#include <isa-l/crc.h>
#include <png.h>

#define HEADER "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n"

// With this exponent a pixel's bytes are its values.
enum { UNIT = 136 };

static const uint8_t ONE_PIXEL[] = {128, 64, 32, UNIT};

// Eight pixels: red is a run, green a literal span, blue one of each, and the exponent a run.
static const uint8_t NEW_RUNS[] = {2, 2, 0, 8,   136, 200, 8,  1,  2,  3,   4,   5,
                                   6, 7, 8, 133, 9,   3,   10, 11, 12, 136, UNIT};

static Bytes radiance(const char *header, const uint8_t *pixels, size_t size) {
    Bytes file = {0};
    bytes_append(&file, header, strlen(header));
    bytes_append(&file, pixels, size);
    return file;
}

// Frees the file.
static LinearImage decoded(Bytes file) {
    LinearImage picture;
    Error error;
    assert_ok(image_load_linear(&file, &picture, &error));
    free(file.items);
    return picture;
}

static Vec3 pixel_at(LinearImage picture, size_t index) {
    return (Vec3){XYZ(picture.pixels[index])};
}

static double linear(double srgb) {
    return srgb <= 0.04045 ? srgb / 12.92 : pow((srgb + 0.055) / 1.055, 2.4);
}

static void radiance_headers_are_read_as_programs_write_them(void **unused) {
    char *long_comment = text_format("#?RADIANCE\n# %01000d\n\n-Y 1 +X 1\n", 0);
    const struct {
        const char *header;
        Vec3 expected;
    } cases[] = {
        {HEADER "-Y 1 +X 1\n", {128, 64, 32}},
        {long_comment, {128, 64, 32}},
        {"#?RGBE\n# EXPOSURE=9\nGAMMA=1\nPRIMARIES=0 0 0 0 0 0 0 0\n\n-Y 1 +X 1\n", {128, 64, 32}},
        {"#?RADIANCE\r\nFORMAT=32-bit_rle_rgbe \r\n\r\n\r\n-Y  1   +X 1 \r\n", {128, 64, 32}},
        {"#?RADIANCE\nEXPOSURE=  2.0e+00\npfilt -e 4\nEXPOSURE=4\n\n-Y 1 +X 1\n", {16, 8, 4}},
        {"#?RADIANCE\nold.hdr:\n\tEXPOSURE=4\nEXPOSURE=0\n\n-Y 1 +X 1\n", {128, 64, 32}},
        {"#?RADIANCE\nCOLORCORR= 4 2 0.5\n\n-Y 1 +X 1\n", {32, 32, 64}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        LinearImage picture = decoded(radiance(cases[i].header, ONE_PIXEL, sizeof ONE_PIXEL));
        assert_vec3_near(pixel_at(picture, 0), cases[i].expected, 0);
        free(picture.pixels);
    }
    free(long_comment);
}

static void every_orientation_gives_the_top_row_first(void **unused) {
    // The picture's rows are 1 2 3 and 4 5 6.
    const char *cases[][2] = {{"-Y 2 +X 3", "123456"}, {"-Y 2 -X 3", "321654"},
                              {"+Y 2 +X 3", "456123"}, {"+Y 2 -X 3", "654321"},
                              {"+X 3 -Y 2", "142536"}, {"+X 3 +Y 2", "415263"},
                              {"-X 3 -Y 2", "362514"}, {"-X 3 +Y 2", "635241"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Bytes file = {0};
        text_append(&file, HEADER "%s\n", cases[i][0]);
        for (int k = 0; k < 6; k++)
            bytes_append(&file, (uint8_t[]){cases[i][1][k] - '0', 0, 0, UNIT}, 4);
        LinearImage picture = decoded(file);
        assert_true(picture.width == 3 && picture.height == 2);
        for (int k = 0; k < 6; k++)
            assert_near(picture.pixels[k].x, k + 1, 0);
        free(picture.pixels);
    }
}

static void both_run_length_encodings_are_read(void **unused) {
    LinearImage picture = decoded(radiance(HEADER "-Y 1 +X 8\n", NEW_RUNS, sizeof NEW_RUNS));
    for (int x = 0; x < 8; x++)
        assert_vec3_near(pixel_at(picture, x), ((Vec3){200, x + 1, x < 5 ? 9 : x + 5}), 0);
    free(picture.pixels);
    // A pixel, 3 + 256 repeats, and another pixel, which then fills the second scanline.
    const uint8_t old[] = {200, 0, 0,   UNIT, 1, 1, 1, 3, 1, 1, 1, 1,
                           0,   0, 150, UNIT, 1, 1, 1, 5, 1, 1, 1, 1};
    picture = decoded(radiance(HEADER "-Y 2 +X 261\n", old, sizeof old));
    for (int i = 0; i < 2 * 261; i++)
        assert_vec3_near(pixel_at(picture, i), (i < 260 ? (Vec3){200} : (Vec3){0, 0, 150}), 0);
    free(picture.pixels);
}

static void bad_pictures_are_refused_with_their_cause(void **unused) {
    const char *cases[][2] = {
        {"#?RADIANCE\nFORMAT=32-bit_rle_xyze\n\n-Y 1 +X 8\n", "XYZE"},
        {"#?RADIANCE\nFORMAT=ascii\n\n-Y 1 +X 8\n", "FORMAT"},
        {"#?RADIANCE\nEXPOSURE=-1\n\n-Y 1 +X 8\n", "EXPOSURE"},
        {"#?RADIANCE\nEXPOSURE=nan\n\n-Y 1 +X 8\n", "EXPOSURE"},
        {"#?RADIANCE\nEXPOSURE=1,5\n\n-Y 1 +X 8\n", "EXPOSURE"},
        {"#?RADIANCE\n-Y 1 +X 8\n", "cut short in its header"},
        {HEADER "-Y 1 +Y 8\n", "a size, such as"},
        {HEADER "-Y 0 +X 8\n", "a size, such as"},
        {HEADER "-Y 30000 +X 30000\n", "over the limit"},
        {HEADER "-Y 1 +X 9\n", "its length is not the picture's"},
        {HEADER "-Y 2 +X 8\n", "scanline 2 of 2: the file is cut short"},
        {"GIF89a", "not a PNG, JPEG"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_image_refused(radiance(cases[i][0], NEW_RUNS, sizeof NEW_RUNS), cases[i][1]);
    assert_image_refused((Bytes){0}, "empty");
}

// Interlaced, with every bit clear in the top row and set in the bottom one.
static void write_two_rows(int type, int depth, bool zero_is_transparent) {
    png_byte top[64] = {0}, bottom[64], *rows[] = {top, bottom};
    memset(bottom, 255, sizeof bottom);
    FILE *file = fopen("a.png", "wb");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_IHDR(png, info, 7, 2, depth, type, PNG_INTERLACE_ADAM7, 0, 0);
    if (type == PNG_COLOR_TYPE_PALETTE) {
        png_color palette[256] = {0};
        palette[(1 << depth) - 1] = (png_color){255, 255, 255};
        png_set_PLTE(png, info, palette, 1 << depth);
    }
    if (zero_is_transparent && !(type & PNG_COLOR_MASK_ALPHA))
        png_set_tRNS(png, info, top, 1, &(png_color_16){0});
    png_set_rows(png, info, rows);
    png_write_png(png, info, PNG_TRANSFORM_IDENTITY, NULL);
    png_destroy_write_struct(&png, &info);
    assert_int_equal(fclose(file), 0);
}

static void pngs_of_every_kind_are_read_and_composited_over_white(void **unused) {
    const struct {
        int type, min_bits, max_bits;
    } kinds[] = {{PNG_COLOR_TYPE_GRAY, 1, 16},
                 {PNG_COLOR_TYPE_PALETTE, 1, 8},
                 {PNG_COLOR_TYPE_RGB, 8, 16},
                 {PNG_COLOR_TYPE_GRAY_ALPHA, 8, 16},
                 {PNG_COLOR_TYPE_RGBA, 8, 16}};
    for (size_t i = 0; i < 2 * COUNT_OF(kinds); i++) {
        int type = kinds[i / 2].type;
        bool is_transparent = i % 2 || type & PNG_COLOR_MASK_ALPHA;
        for (int depth = kinds[i / 2].min_bits; depth <= kinds[i / 2].max_bits; depth *= 2) {
            write_two_rows(type, depth, is_transparent);
            LinearImage picture = decoded(read_bytes("a.png"));
            assert_true(picture.width == 7 && picture.height == 2);
            for (size_t k = 0; k < 14; k++)
                assert_vec3_near(pixel_at(picture, k), vec3_splat(is_transparent || k >= 7), 0);
            free(picture.pixels);
        }
    }
}

static Image write_16_bit_noise(const char *path, int channels) {
    Image image = {.is_16bit = true};
    image_reshape(&image, 23, 5, channels);
    for (size_t i = 0; i < image.pixels.count; i++)
        image.pixels.items[i] = (uint8_t)random_mix(i + 1);
    PngWriter writer = {0};
    Error error;
    assert_ok(png_file_write(&writer, path, &image, (PngMetadata){0}, &error));
    png_writer_free(&writer);
    return image;
}

static void sixteen_bits_survive_writing_and_reading(void **unused) {
    for (int channels = 3; channels <= 4; channels++) {
        Image image = write_16_bit_noise("a.png", channels), back = read_image("a.png");
        shell_ok("ffmpeg -v error -y -i a.png -f rawvideo -pix_fmt %s raw",
                 channels == 3 ? "rgb48le" : "rgba64le");
        Bytes theirs = read_bytes("raw");
        assert_true(back.is_16bit && theirs.count == image.pixels.count);
        assert_memory_equal(back.pixels.items, image.pixels.items, theirs.count);
        assert_memory_equal(theirs.items, image.pixels.items, theirs.count);
        LinearImage picture = decoded(read_bytes("a.png"));
        for (size_t i = 0; i < 23 * 5; i++) {
            double alpha = channels == 4 ? image_value(&image, 4 * i + 3) / 65535.0 : 1;
            double green = linear(image_value(&image, channels * i + 1) / 65535.0);
            assert_near(picture.pixels[i].y, alpha * green + 1 - alpha, 1e-7);
        }
        free(picture.pixels);
        free(theirs.items);
        free(back.pixels.items);
        free(image.pixels.items);
    }
}

static void a_png_cannot_claim_more_pixels_than_it_could_hold(void **unused) {
    enum { NAME = 12, WIDTH = 16, HEIGHT = 20, CHECKSUM = 29 }; // offsets of IHDR's parts
    free(write_16_bit_noise("a.png", 3).pixels.items);
    const struct {
        uint32_t side;
        const char *cause;
    } cases[] = {{8000, "too small"},
                 {16000, "limit of 134217728 in all"},
                 {100000, "limit of 16384 a side"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Bytes file = read_bytes("a.png");
        uint32_t side = __builtin_bswap32(cases[i].side);
        memcpy(file.items + WIDTH, &side, 4);
        memcpy(file.items + HEIGHT, &side, 4);
        uint32_t crc = __builtin_bswap32(crc32_gzip_refl(0, file.items + NAME, CHECKSUM - NAME));
        memcpy(file.items + CHECKSUM, &crc, 4);
        assert_image_refused(file, cases[i].cause);
    }
}

// Of just that size, so that the sanitizer sees a read past the end.
static Bytes copy_start(const Bytes *file, size_t size) {
    return (Bytes){memcpy(memory_new(size, 1), file->items, size), size, size};
}

static void damage_gives_an_error_or_a_valid_image(void **unused) {
    free(write_16_bit_noise("a.png", 4).pixels.items);
    const uint8_t old[] = {255, 255, 255, 255, 1, 1, 1, 6, 9, 9, 9, 1, 1, 1, 1, 8};
    Bytes files[] = {read_bytes("a.png"), radiance(HEADER "-Y 1 +X 8\n", NEW_RUNS, sizeof NEW_RUNS),
                     radiance("#?RGBE\nEXPOSURE=1e-9\n\n+X 2 +Y 8\n", old, sizeof old)};
    uint64_t seed = 0;
    for (Bytes *file = files; file < files + COUNT_OF(files); file++) {
        for (size_t size = 4; size < file->count; size++)
            assert_image_refused(copy_start(file, size), "cut short");
        for (int trial = 0; trial < 5000; trial++) {
            Bytes damaged = copy_start(file, file->count);
            for (int change = 0; change <= trial % 3; change++) {
                uint64_t bits = random_mix(++seed);
                damaged.items[(bits >> 8) % damaged.count] = (uint8_t)bits;
            }
            LinearImage picture = {0};
            Error error = {""};
            assert_true(image_load_linear(&damaged, &picture, &error) || *error.message);
            for (int i = 0; i < picture.width * picture.height; i++) {
                Vec3 expected = pixel_at(picture, i);
                assert_true(vec3_min_component(expected) >= 0 &&
                            isfinite(expected.x + expected.y + expected.z));
            }
            free(picture.pixels);
            free(damaged.items);
        }
        free(file->items);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(radiance_headers_are_read_as_programs_write_them),
        cmocka_unit_test(every_orientation_gives_the_top_row_first),
        cmocka_unit_test(both_run_length_encodings_are_read),
        cmocka_unit_test(bad_pictures_are_refused_with_their_cause),
        SCRATCH_TEST(pngs_of_every_kind_are_read_and_composited_over_white),
        SCRATCH_TEST(sixteen_bits_survive_writing_and_reading),
        SCRATCH_TEST(a_png_cannot_claim_more_pixels_than_it_could_hold),
        SCRATCH_TEST(damage_gives_an_error_or_a_valid_image),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
