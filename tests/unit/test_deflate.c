// The PNG writer's compressor, against libdeflate's and libpng's decoders.
#include "core/base/path.h"
#include "core/math/random.h"
#include "io/image/deflate.h"
#include "io/image/huffman.h"
#include "io/image/png_file.h"
#include "tests/support/check.h"
#include "tests/support/shell.h"

#include <libdeflate.h>

static size_t below(Random *random, size_t limit) {
    return (size_t)random_between(random, 0, (double)limit);
}

// Returns the compressed size. Each piece has its own allocation, so a sanitizer sees an overrun.
static size_t round_trip(const uint8_t *data, size_t size, size_t piece_bytes) {
    Bytes stream = {0};
    for (size_t done = 0; done < size; done += piece_bytes) {
        size_t length = size - done < piece_bytes ? size - done : piece_bytes;
        uint8_t *piece = memcpy(memory_new(length, 1), data + done, length);
        Bytes compressed = {0};
        deflate_piece(piece, length, &compressed);
        bytes_append(&stream, compressed.items, compressed.count);
        free(compressed.items);
        free(piece);
    }
    const uint8_t last[] = DEFLATE_LAST_BLOCK;
    bytes_append(&stream, last, sizeof last);
    struct libdeflate_decompressor *decoder = libdeflate_alloc_decompressor();
    uint8_t *back = memory_new(size, 1);
    assert_int_equal(
        libdeflate_deflate_decompress(decoder, stream.items, stream.count, back, size, NULL),
        LIBDEFLATE_SUCCESS);
    assert_memory_equal(back, data, size);
    libdeflate_free_decompressor(decoder);
    free(back);
    free(stream.items);
    return stream.count;
}

static void a_run_of_any_length_and_place_comes_back(void **unused) {
    uint8_t data[600];
    for (size_t before = 0; before < 10; before++) {
        for (size_t zeros = 1; zeros < 560; zeros++) {
            memset(data, 7, sizeof data);
            memset(data + before, 0, zeros);
            round_trip(data, before + zeros, sizeof data);
            round_trip(data, before + zeros + 1 + zeros % 11, sizeof data);
        }
    }
}

static void any_mix_of_runs_and_noise_comes_back(void **unused) {
    enum { SIZE = 20000 };
    static uint8_t data[SIZE];
    Random random = {1};
    for (int trial = 0; trial < 300; trial++) {
        size_t spacing = (size_t)1 << trial % 10, values = 1 + below(&random, 256);
        for (size_t i = 0; i < SIZE; i++)
            data[i] = below(&random, spacing) ? 0 : (uint8_t)below(&random, values);
        round_trip(data, SIZE, 500 + below(&random, SIZE));
    }
}

static void zeros_shrink_and_noise_hardly_grows(void **unused) {
    enum { SIZE = 1 << 16 };
    static uint8_t data[SIZE];
    assert_below(round_trip(data, SIZE, SIZE), SIZE / 400.0);
    Random random = {2};
    for (size_t i = 0; i < SIZE; i++)
        data[i] = (uint8_t)below(&random, 256);
    assert_below(round_trip(data, SIZE, SIZE), 1.005 * SIZE);
}

// Fibonacci's numbers make the deepest tree.
static void a_code_is_complete_and_within_its_limit(void **unused) {
    uint32_t counts[40] = {1, 1};
    for (size_t i = 2; i < COUNT_OF(counts); i++)
        counts[i] = counts[i - 1] + counts[i - 2];
    for (int longest = 6; longest <= 15; longest++) {
        Codeword code[COUNT_OF(counts)];
        huffman_make(counts, COUNT_OF(counts), longest, code);
        double share = 0;
        for (size_t i = 0; i < COUNT_OF(counts); i++) {
            assert_in_range(code[i].length, 1, longest);
            share += ldexp(1, -code[i].length);
        }
        assert_near(share, 1, 0);
    }
}

static Bytes written(PngWriter *writer, const Image *image) {
    Error error;
    Bytes file = {0};
    assert_ok(png_file_write(writer, "a.png", image, (PngNotes){0}, &error));
    assert_ok(path_read_file("a.png", SIZE_MAX, &file, &error));
    return file;
}

// Its thirds are noise, upright stripes and level stripes, which suit different filters.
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
        Image image = {.deep = trial & 1};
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
    image_reshape(&image, 6000, 24, 3); // bands of four rows
    paint(&image, &random);
    PngWriter keeping = {0};
    for (int trial = 0; trial < 60; trial++) {
        RowSpan changed = {(int)below(&random, 24)};
        changed.bottom = changed.top + (int)below(&random, (size_t)(25 - changed.top));
        for (int y = changed.top; y < changed.bottom; y++)
            image_row(&image, y)[below(&random, 18000)]++;
        Error error;
        assert_ok(png_file_rewrite(&keeping, "b.png", &image, changed, (PngNotes){0}, &error));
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_of_any_length_and_place_comes_back),
        cmocka_unit_test(any_mix_of_runs_and_noise_comes_back),
        cmocka_unit_test(zeros_shrink_and_noise_hardly_grows),
        cmocka_unit_test(a_code_is_complete_and_within_its_limit),
        SCRATCH_TEST(a_png_keeps_its_pixels_and_its_bytes_on_any_threads),
        SCRATCH_TEST(rewriting_some_rows_gives_the_same_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
