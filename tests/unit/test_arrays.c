// Arrays of any type, order and size become the rows that they hold.
#include "core/math/random.h"
#include "io/arrays/npy_array.h"
#include "io/arrays/transpose.h"
#include "io/trajectory/raw_trajectory.h"
#include "tests/support/check.h"
#include "tests/support/shell.h"

#include <sys/mman.h>
#include <unistd.h>

static size_t below(Random *random, size_t limit) {
    return (size_t)random_uniform(random, 0, (double)limit);
}

static void append_header(Bytes *file, const char *type, bool is_fortran, const char *shape) {
    char *text = text_format("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n", type,
                             is_fortran ? "True" : "False", shape);
    bytes_append(file, NPY_MAGIC "\1\0", 8);
    bytes_append(file, (uint8_t[]){(uint8_t)strlen(text), 0}, 2);
    bytes_append(file, text, strlen(text));
    free(text);
}

// Every type holds it exactly.
static int element(size_t frame, size_t body, size_t axis) {
    return (int)(random_mix(frame << 32 | body << 2 | axis) % 128);
}

static void append_element(Bytes *file, const char *type, int value) {
    size_t size = (size_t)(type[2] - '0');
    uint64_t bits = (uint64_t)value;
    if (type[1] == 'f')
        memcpy(&bits, size == 4 ? (void *)&(float){(float)value} : (void *)&(double){value}, size);
    for (size_t i = 0; i < size; i++)
        ARRAY_PUSH(*file, (uint8_t)(bits >> 8 * (type[0] == '>' ? size - 1 - i : i)));
}

static void append_positions(Bytes *file, Random *random, size_t first, size_t frames,
                             size_t bodies, size_t axes) {
    static const char *const types[] = {"|u1", "|i1", "<i2", ">u2", ">i4", "<u4",
                                        "<i8", ">u8", "<f4", ">f4", "<f8", ">f8"};
    const char *type = types[below(random, COUNT_OF(types))];
    bool is_fortran = below(random, 2);
    char *shape = text_format("(%zu, %zu, %zu)", frames, bodies, axes);
    append_header(file, type, is_fortran, shape);
    free(shape);
    for (size_t i = 0; i < frames * bodies * axes; i++)
        append_element(file, type,
                       is_fortran
                           ? element(first + i % frames, i / frames % bodies, i / frames / bodies)
                           : element(first + i / axes / bodies, i / axes % bodies, i % axes));
}

static bool read_trajectory(const Bytes *file, size_t size, RawTrajectory *raw, Error *error) {
    const Trajectory options = {.format = FORMAT_UNSET, .quaternion = ORDER_UNSET, .scale = 2};
    remove("run.npy");
    FILE *stream = fopen("run.npy", "wb");
    check(stream && fwrite(file->items, 1, size, stream) == size && fclose(stream) == 0, "no file");
    return raw_trajectory_read(raw, (const char *const[]){"run.npy"}, 1, NULL, &options, 1,
                               &(Progress){0}, error);
}

static void assert_rows(const RawTrajectory *raw, size_t frames, size_t bodies, size_t axes) {
    assert_int_equal(raw_snapshot_count(raw), frames);
    RawRows rows = {0};
    Error error;
    for (size_t frame = frames; frame-- > 0;) {
        assert_ok(raw_load_snapshot(raw, frame, &rows, &error));
        assert_int_equal(rows.count, 4 * bodies);
        for (size_t i = 0; i < rows.count; i++) {
            size_t body = i / 4, slot = i % 4;
            double expected = !slot         ? (double)body
                              : slot > axes ? 0
                                            : 2 * element(frame, body, slot - 1);
            check(rows.items[i] == expected, "frame %zu, body %zu, slot %zu", frame, body, slot);
        }
    }
    free(rows.items);
}

static void any_stream_of_positions_gives_its_numbers(void **unused) {
    Random random = {1};
    for (int trial = 0; trial < 100; trial++) {
        size_t bodies = 1 + below(&random, trial % 4 ? 5 : 3000), axes = 2 + below(&random, 2);
        size_t frames = 0, ends[3] = {0}, counts[3] = {0}, records = 1 + below(&random, 3);
        Bytes file = {0};
        for (size_t k = 0; k < records; k++) {
            size_t count = 1 + below(&random, trial % 4 ? 5 : 60000 / bodies);
            append_positions(&file, &random, frames, count, bodies, axes);
            counts[k] = frames += count;
            ends[k] = file.count;
        }
        RawTrajectory raw;
        Error error;
        assert_ok(read_trajectory(&file, file.count, &raw, &error));
        assert_false(raw.truncated);
        assert_rows(&raw, frames, bodies, axes);
        raw_trajectory_free(&raw);

        size_t size = NPY_MAGIC_BYTES + below(&random, file.count - NPY_MAGIC_BYTES), whole = 0;
        while (whole < records && ends[whole] <= size)
            whole++;
        assert_int_equal(read_trajectory(&file, size, &raw, &error), whole > 0);
        if (whole) {
            assert_int_equal(raw.truncated, size > ends[whole - 1]);
            assert_rows(&raw, counts[whole - 1], bodies, axes);
        } else {
            assert_contains(error.message, "cut short");
        }
        raw_trajectory_free(&raw);
        free(file.items);
    }
}

static void a_matrix_of_several_tiles_is_transposed(void **unused) {
    enum { ITEM_BYTES = 4096, ROWS = 101, COLUMNS_ACROSS = 43 }; // large items make small tiles
    FileRange range = {memfd_create("matrix", 0), 5, (uint64_t)ROWS * COLUMNS_ACROSS * ITEM_BYTES};
    assert_int_equal(ftruncate(range.descriptor, (off_t)(5 + range.size)), 0);
    for (long i = 0; i < (long)ROWS * COLUMNS_ACROSS; i++)
        assert_int_equal(pwrite(range.descriptor, &i, sizeof i, 5 + i * ITEM_BYTES), sizeof i);
    Error error;
    assert_ok(transpose_file(&range, ROWS, COLUMNS_ACROSS, ITEM_BYTES, &(Progress){0}, &error));
    for (long i = 0, found; i < (long)ROWS * COLUMNS_ACROSS; i++) {
        assert_int_equal(
            pread(range.descriptor, &found, sizeof found, (off_t)range.offset + i * ITEM_BYTES),
            sizeof found);
        assert_int_equal(found, i % ROWS * COLUMNS_ACROSS + i / ROWS);
    }
    close(range.descriptor);
}

static void half_floats_follow_ieee_754(void **unused) {
    static const struct {
        uint16_t bits;
        double number;
    } cases[] = {{0x3c00, 1},       {0xc000, -2},         {0x7bff, 65504},    {0x0400, 0x1p-14},
                 {0x0001, 0x1p-24}, {0x3555, 0x1.554p-2}, {0xfc00, -INFINITY}};
    NpyType half = {NPY_FLOAT, .size = 2};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_true(npy_number(half, (const uint8_t *)&cases[i].bits) == cases[i].number);
    assert_true(isnan(npy_number(half, (const uint8_t *)&(uint16_t){0x7e00})));
}

static void a_header_is_not_believed(void **unused) {
    static const char *const cases[][3] = {
        {"<f8", "(1000000, 1000000, 3)", "cut short"},
        {"<f8", "(4294967296, 4294967296, 3)", "too large"},
        {"<f8", "(0, 20000000, 3)", "limit of 16000000 bodies"},
        {"<f8", "(-1, 3)", "damaged"},
        {"<f8", "(1, 1, 1, 1, 1, 1, 1, 1, 3)", "limit of 8 axes"},
        {"<f8", "__import__('os')", "damaged"},
        {"<f3", "(0, 3)", "no floats of 3 bytes"},
        {"|O", "(2, 3)", "pickled"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Bytes file = {0};
        append_header(&file, cases[i][0], false, cases[i][1]);
        RawTrajectory raw;
        Error error;
        assert_false(read_trajectory(&file, file.count, &raw, &error));
        assert_contains(error.message, cases[i][2]);
        raw_trajectory_free(&raw);
        free(file.items);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(any_stream_of_positions_gives_its_numbers),
        cmocka_unit_test(a_matrix_of_several_tiles_is_transposed),
        cmocka_unit_test(half_floats_follow_ieee_754),
        SCRATCH_TEST(a_header_is_not_believed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
