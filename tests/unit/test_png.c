// PNG writing, against libpng's decoder, and the stamp, against optipng and ImageMagick.
#include "core/base/cpu.h"
#include "core/base/path.h"
#include "core/math/random.h"
#include "io/image/png_file.h"
#include "tests/support/check.h"
#include "tests/support/shell.h"

static size_t below(Random *random, size_t limit) {
    return (size_t)random_uniform(random, 0, (double)limit);
}

static const PngMetadata METADATA = {{60, 1}, {{1, 2}, 3, 4, .parts = "camera=abcdef"}, "{}"};

static Bytes written(PngWriter *writer, const Image *image) {
    Error error;
    Bytes file = {0};
    assert_ok(png_file_write(writer, "a.png", image, METADATA, &error));
    assert_ok(path_read_file("a.png", SIZE_MAX, &file, &error));
    return file;
}

// Its thirds are noise, vertical stripes and horizontal stripes.
static void paint(Image *image, Random *random) {
    for (int y = 0; y < image->height; y++)
        for (size_t x = 0; x < image_row_bytes(image); x++) {
            size_t values[] = {below(random, 256), x * x, (size_t)y * 37};
            image_row(image, y)[x] = (uint8_t)values[3 * y / image->height];
        }
}

static void a_png_keeps_its_pixels_and_its_bytes_on_any_threads(void **unused) {
    const int sizes[][2] = {{700, 300}, {1, 1}, {16384, 3}, {1, 16384}, {33, 5}};
    PngWriter shared = {.pool = pool_create(5)};
    Random random = {3};
    for (size_t trial = 0; trial < 4 * COUNT_OF(sizes); trial++) {
        Image image = {.is_16bit = trial & 1};
        image_reshape(&image, sizes[trial / 4][0], sizes[trial / 4][1], trial & 2 ? 4 : 3);
        paint(&image, &random);
        PngWriter alone = {0};
        Bytes one = written(&alone, &image), many = written(&shared, &image);
        assert_int_equal(one.count, many.count);
        assert_memory_equal(one.items, many.items, one.count);
        Image back = read_image("a.png");
        assert_int_equal(back.pixels.count, image.pixels.count);
        assert_memory_equal(back.pixels.items, image.pixels.items, image.pixels.count);
        png_writer_free(&alone);
        free(one.items);
        free(many.items);
        free(back.pixels.items);
        free(image.pixels.items);
    }
    pool_destroy(shared.pool);
    png_writer_free(&shared);
}

static void rewriting_some_rows_gives_the_same_file(void **unused) {
    Random random = {4};
    Image image = {0};
    image_reshape(&image, 6000, 24, 3); // bands of eight rows
    paint(&image, &random);
    PngWriter keeping = {0};
    for (int trial = 0; trial < 60; trial++) {
        RowSpan changed = {(int)below(&random, 24)};
        changed.bottom = changed.top + (int)below(&random, (size_t)(25 - changed.top));
        for (int y = changed.top; y < changed.bottom; y++)
            image_row(&image, y)[below(&random, 18000)]++;
        Error error;
        assert_ok(png_file_rewrite(&keeping, "b.png", &image, changed, METADATA, &error));
        PngWriter fresh = {0};
        Bytes whole = written(&fresh, &image), kept = {0};
        assert_ok(path_read_file("b.png", SIZE_MAX, &kept, &error));
        assert_int_equal(kept.count, whole.count);
        assert_memory_equal(kept.items, whole.items, whole.count);
        png_writer_free(&fresh);
        free(whole.items);
        free(kept.items);
    }
    png_writer_free(&keeping);
    free(image.pixels.items);
}

static void incompressible_rows_come_back(void **unused) {
    Random random = {5};
    for (int width = 1; width <= 16384; width *= 4) {
        Image image = {.is_16bit = true};
        image_reshape(&image, width, 5, 4);
        for (size_t i = 0; i < image.pixels.count; i++)
            image.pixels.items[i] = (uint8_t)below(&random, 256);
        PngWriter writer = {0};
        free(written(&writer, &image).items);
        Image back = read_image("a.png");
        assert_memory_equal(back.pixels.items, image.pixels.items, image.pixels.count);
        png_writer_free(&writer);
        free(back.pixels.items);
        free(image.pixels.items);
    }
}

// Noise of every strength, with rare large steps that a sample of the bytes misses. Rows differ
// from the last image's in some trials only, and the writer is not told which.
static void noisy_rows_come_back_and_are_small(void **unused) {
    Random random = {6};
    PngWriter keeping = {0};
    Image image = {0};
    image_reshape(&image, 1001, 100, 3);
    for (size_t levels = 2; levels <= 256; levels *= 2) {
        size_t first = levels % 3 == 1 ? image.pixels.count / 2 : 0;
        for (size_t i = first; i < image.pixels.count; i++)
            image.pixels.items[i] = (uint8_t)below(&random, below(&random, 500) ? levels : 256);
        Bytes file = written(&keeping, &image);
        Image back = read_image("a.png");
        assert_memory_equal(back.pixels.items, image.pixels.items, image.pixels.count);
        // The difference of two uniform values has under 0.73 bits more entropy than one.
        assert_true(8.0 * (double)file.count < (log2((double)levels) + 1) * image.pixels.count);
        free(file.items);
        free(back.pixels.items);
    }
    png_writer_free(&keeping);
    free(image.pixels.items);
}

DECLARE_KERNEL(HashKernel, xxh3_hash);

// A stamp that one machine wrote is checked on another.
static void every_instruction_set_gives_the_same_hash(void **unused) {
    Random random = {7};
    uint8_t data[6000];
    for (size_t i = 0; i < sizeof data; i++)
        data[i] = (uint8_t)below(&random, 256);
    for (size_t size = 0; size < sizeof data; size += 1 + size / 8)
        for (Isa isa = 0; isa < ISA_COUNT; isa++)
            assert_true(!cpu_supports_isa(isa) ||
                        hash_equal(xxh3_hash[isa](data + 1, size), hash_bytes(data + 1, size)));
}

// Opaque, with few colours and 8-bit values, so that optipng can reduce every format.
static Bytes write_reducible(int channels, bool is_16bit, bool grey) {
    Image image = {.is_16bit = is_16bit};
    image_reshape(&image, 40, 30, channels);
    for (size_t i = 0; i < 40 * 30 * (size_t)channels; i++) {
        size_t pixel = i / channels, channel = i % channels;
        unsigned value = channel == 3 ? 255 : pixel * pixel % 11 * 20 + (grey ? 0 : channel);
        image_set_value(&image, i, is_16bit ? 257 * value : value);
    }
    PngWriter writer = {0};
    Bytes file = written(&writer, &image);
    png_writer_free(&writer);
    free(image.pixels.items);
    return file;
}

static void assert_state(const char *path, PngState expected) {
    PngMetadata metadata;
    Error why;
    assert_int_equal(png_file_state(path, &metadata, &why), expected);
    assert_int_equal(metadata.stamp.frame, 3);
    assert_string_equal(metadata.stamp.parts, "camera=abcdef");
    png_file_read_header(path, &(Image){0}, &metadata, &why);
    assert_int_equal(metadata.stamp.frames, 4);
    assert_int_equal(metadata.rate.frames, 60);
}

static void recompression_is_told_from_editing_and_from_damage(void **unused) {
    for (int format = 0; format < 8; format++) {
        free(write_reducible(format & 1 ? 4 : 3, format & 2, format & 4).items);
        assert_state("a.png", PNG_INTACT);
        shell_ok("cp a.png b.png && optipng -quiet -force -i %d b.png && ! cmp -s a.png b.png",
                 format % 3 == 0);
        assert_state("b.png", PNG_INTACT);
    }
    const char *edits[] = {"-resize 50%", "-resize 3000%", "-flip", "-fill red -draw 'point 7,7'",
                           "-crop 40x29+0+0"};
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        shell_ok("convert a.png %s b.png", edits[i]);
        assert_state("b.png", PNG_EDITED);
        shell_ok("truncate -s -5 b.png");
        assert_state("b.png", PNG_DAMAGED);
    }
    Error why;
    shell_ok("convert a.png -strip b.png && head -c 60 b.png > c.png && tar cf d.png a.png");
    const char *others[] = {"b.png", "c.png", "d.png", "missing.png", "."};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_int_equal(png_file_state(others[i], NULL, &why), PNG_UNSTAMPED);
}

static void any_flipped_bit_or_cut_leaves_a_frame_recognised_as_damaged(void **unused) {
    Bytes file = write_reducible(3, false, false);
    size_t stamp_end = (uint8_t *)memmem(file.items, file.count, "abcdef", 6) - file.items + 10;
    PngMetadata metadata;
    Error why;
    for (size_t i = 0; i < file.count; i++) {
        file.items[i] ^= 1 << i % 8;
        assert_int_equal(png_state(&file, &metadata, &why), PNG_DAMAGED);
        assert_true(i < stamp_end || metadata.stamp.frame == 3);
        file.items[i] ^= 1 << i % 8;
        PngState cut = png_state(&(Bytes){file.items, i}, &metadata, &why);
        assert_true(i < stamp_end ? cut == PNG_DAMAGED || cut == PNG_UNSTAMPED
                                  : cut == PNG_DAMAGED && metadata.stamp.frame == 3);
    }
    free(file.items);
}

// version1.png was written by the first release. Never regenerate it.
static void a_version_1_frame_is_recognised(void **unused) {
    PngMetadata metadata;
    Error why;
    shell_ok("cp \"$ROOT/tests/unit/version1.png\" a.png && convert a.png -negate b.png");
    assert_int_equal(png_file_state("a.png", &metadata, &why), PNG_INTACT);
    assert_int_equal(metadata.rate.frames, 60);
    assert_memory_equal(metadata.stamp.parts, "program=", 8);
    assert_int_equal(png_file_state("b.png", &metadata, &why), PNG_EDITED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_png_keeps_its_pixels_and_its_bytes_on_any_threads),
        SCRATCH_TEST(rewriting_some_rows_gives_the_same_file),
        SCRATCH_TEST(incompressible_rows_come_back),
        cmocka_unit_test(every_instruction_set_gives_the_same_hash),
        SCRATCH_TEST(noisy_rows_come_back_and_are_small),
        SCRATCH_TEST(recompression_is_told_from_editing_and_from_damage),
        SCRATCH_TEST(any_flipped_bit_or_cut_leaves_a_frame_recognised_as_damaged),
        SCRATCH_TEST(a_version_1_frame_is_recognised),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
