// JPEG, OpenEXR and the formats that FFmpeg decodes, as other programs write them.
#include "core/base/path.h"
#include "core/math/random.h"
#include "io/image/image_load.h"
#include "tests/support/check.h"
#include "tests/support/image_files.h"
#include "tests/support/shell.h"

enum { WIDTH = 45, HEIGHT = 37, PIXELS = WIDTH * HEIGHT };

#define ROSE "convert rose: -resize 45x37!"

static LinearImage load(const char *path) {
    Bytes file = read_bytes(path);
    LinearImage picture;
    Error error;
    check(image_load_linear(&file, &picture, &error), "%s: %s", path, error.message);
    free(file.items);
    return picture;
}

// The limit is on the mean distance between linear colours.
static void assert_like_imagemagick(const char *path, double limit) {
    shell_ok("convert %s -auto-orient -colorspace sRGB PNG32:theirs.png", path);
    LinearImage ours = load(path), theirs = load("theirs.png");
    assert_true(ours.width == theirs.width && ours.height == theirs.height);
    double sum = 0;
    for (int i = 0; i < PIXELS; i++)
        sum += vec3_distance(vec3_from(ours.pixels[i]), vec3_from(theirs.pixels[i]));
    check(sum / PIXELS <= limit, "%s differs by %g", path, sum / PIXELS);
    free(ours.pixels);
    free(theirs.pixels);
}

#define ALPHA "-alpha set -channel A -fx i/w +channel"

static void integer_formats_match_imagemagick(void **unused) {
    const struct {
        const char *path, *options;
        double limit; // over 0 where programs may round or upsample differently
    } cases[] = {
        {"420.jpg", "-sampling-factor 2x2"},
        {"422.jpg", "-sampling-factor 2x1"},
        {"440.jpg", "-sampling-factor 1x2"},
        {"411.jpg", "-sampling-factor 4x1"},
        {"progressive.jpg", "-interlace Plane"},
        {"grey.jpg", "-colorspace Gray"},
        {"cmyk.jpg", "-colorspace CMYK", 0.004},
        {"plain.bmp", ""},
        {"palette.bmp", "-colors 200 -compress RLE -type Palette"},
        {"alpha.tga", ALPHA " -compress RLE"},
        {"grey.tga", "-colorspace Gray"},
        {"alpha.tif", ALPHA " -depth 8 -compress LZW"},
        {"deep.tif", "-depth 8 -depth 16 -compress Zip", 0.004},
        {"mono.tif", "-monochrome"},
        {"lossless.webp", ALPHA " -define webp:lossless=true"},
        {"lossy.webp", "", 0.04},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell_ok(ROSE " %s %s", cases[i].options, cases[i].path);
        assert_like_imagemagick(cases[i].path, cases[i].limit);
    }
    shell_ok(ROSE " -define tiff:tile-geometry=16x16 tiled.tif && " ROSE
                  " -compress JPEG jpeg.tif");
    assert_image_refused(read_bytes("tiled.tif"), "tiled");
    assert_image_refused(read_bytes("jpeg.tif"), "JPEG");
}

static void a_photograph_is_turned_upright_but_a_models_map_is_not(void **unused) {
    shell_ok(ROSE " plain.jpg");
    Bytes plain = read_bytes("plain.jpg");
    for (uint8_t orientation = 1; orientation <= 8; orientation++) {
        const uint8_t exif[] = {0xff, 0xe1, 0, 34, 'E', 'x',         'i', 'f', 0, 0,    'M', 'M',
                                0,    '*',  0, 0,  0,   8,           0,   1,   1, 0x12, 0,   3,
                                0,    0,    0, 1,  0,   orientation, 0,   0,   0, 0,    0,   0};
        FILE *out = fopen("turned.jpg", "wb");
        fwrite(plain.items, 1, 2, out);
        fwrite(exif, 1, sizeof exif, out);
        fwrite(plain.items + 2, 1, plain.count - 2, out);
        assert_int_equal(fclose(out), 0);
        assert_like_imagemagick("turned.jpg", 0);
        Bytes file = read_bytes("turned.jpg");
        Image image = {0};
        Error error;
        assert_ok(image_decode(&file, &image, &error));
        assert_int_equal(image.width, WIDTH);
        free(image.pixels.items);
        free(file.items);
    }
    free(plain.items);
}

static float ramp(int plane, int pixel) {
    int x = pixel % WIDTH, y = pixel / WIDTH;
    return 1 + (float)(plane * x + y) / 64;
}

// FFmpeg's planes are green, blue, red and alpha. `first` replaces the first four green values.
static void write_exr(const char *pixel_format, const char *options, const float *first) {
    float values[4 * PIXELS];
    for (int i = 0; i < 4 * PIXELS; i++)
        values[i] = first && i < 4 ? first[i] : ramp(i / PIXELS, i % PIXELS);
    FILE *out = fopen("raw", "wb");
    fwrite(values, sizeof values, 1, out);
    assert_int_equal(fclose(out), 0);
    shell_ok("ffmpeg -v error -y -f rawvideo -pix_fmt %s -s 45x37 -i raw -frames 1 %s a.exr",
             pixel_format, options);
}

static void assert_ramp(const char *path, bool is_grey, double tolerance) {
    LinearImage picture = load(path);
    assert_true(picture.width == WIDTH && picture.height == HEIGHT);
    for (int i = 0; i < PIXELS; i++)
        assert_vec3_near(vec3_from(picture.pixels[i]),
                         ((Vec3){ramp(is_grey ? 0 : 2, i), ramp(0, i), ramp(!is_grey, i)}),
                         tolerance);
    free(picture.pixels);
}

static void exr_is_read_in_every_compression(void **unused) {
    const char *layouts[][2] = {{"gbrpf32le", "-format float -compression zip16"},
                                {"gbrapf32le", "-format half -compression rle"},
                                {"grayf32le", "-format float -compression zip1"}};
    const struct {
        const char *name;
        double tolerance;
    } tiled[] = {{"none"},      {"piz"},        {"zip"},       {"pxr24"},
                 {"b44", 0.01}, {"dwaa", 0.05}, {"dwab", 0.05}};
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        write_exr(layouts[i][0], layouts[i][1], NULL);
        assert_ramp("a.exr", i == 2, 0);
        for (size_t k = 0; k < COUNT_OF(tiled); k++) {
            shell_ok("exrmaketiled -m -t 32 24 -z %s a.exr tiled.exr", tiled[k].name);
            assert_ramp("tiled.exr", i == 2, tiled[k].tolerance);
        }
    }
}

static void exr_keeps_a_bright_sun_and_drops_invalid_light(void **unused) {
    const float stored[] = {3e5f, NAN, -1, INFINITY}, expected[] = {3e5f, 0, 0, 65504};
    write_exr("gbrpf32le", "-format float", stored);
    LinearImage picture = load("a.exr");
    for (int i = 0; i < 4; i++)
        assert_near(picture.pixels[i].y, expected[i], 0);
    free(picture.pixels);
}

// Of just that size, so that the sanitizer sees a read past the end.
static Bytes copy_start(const Bytes *file, size_t size) {
    return (Bytes){memcpy(memory_new(size, 1), file->items, size), size, size};
}

static void a_file_that_is_cut_short_is_refused(void **unused) {
    write_exr("gbrpf32le", "-compression zip16", NULL);
    shell_ok("exrmaketiled -z dwaa a.exr b.exr && " ROSE
             " -write a.jpg -write a.webp -write a.bmp -write a.tga -interlace Plane b.jpg");
    const char *paths[] = {"a.exr", "b.exr", "a.jpg", "b.jpg", "a.webp", "a.bmp", "a.tga"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        Bytes file = read_bytes(paths[i]);
        for (uint64_t seed = 0; seed < 40; seed++)
            assert_image_refused(copy_start(&file, 20 + random_mix(seed) % (file.count * 3 / 4)),
                                 "cut short");
        free(file.items);
    }
}

static void a_jpeg_may_lack_its_end_but_not_exceed_the_limit(void **unused) {
    shell_ok(ROSE " a.jpg && head -c -2 a.jpg > b.jpg");
    LinearImage whole = load("a.jpg"), endless = load("b.jpg");
    assert_memory_equal(whole.pixels, endless.pixels, PIXELS * sizeof(Float3));
    free(whole.pixels);
    free(endless.pixels);
    enum { SIZE_OFFSET = 5 };
    Bytes file = read_bytes("a.jpg");
    uint8_t *frame = memmem(file.items, file.count, "\xff\xc0", 2);
    memset(frame + SIZE_OFFSET, 0x40, 4);
    assert_image_refused(file, "16448 by 16448 pixels is over the limit");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integer_formats_match_imagemagick),
        cmocka_unit_test(a_photograph_is_turned_upright_but_a_models_map_is_not),
        cmocka_unit_test(exr_is_read_in_every_compression),
        cmocka_unit_test(exr_keeps_a_bright_sun_and_drops_invalid_light),
        cmocka_unit_test(a_file_that_is_cut_short_is_refused),
        cmocka_unit_test(a_jpeg_may_lack_its_end_but_not_exceed_the_limit),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
