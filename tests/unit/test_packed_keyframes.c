// Version 2 of the .tpk format: packing loses no bit, damage does no harm, and a stream gives what
// the interpolator does.
#include "core/base/path.h"
#include "core/math/random.h"
#include "io/tpk/body_chunks.h"
#include "io/tpk/decode.h"
#include "io/tpk/packed_numbers.h"
#include "io/trajectory/import.h"
#include "run/frame_stream.h"
#include "run/interpolator.h"
#include "run/source_open.h"
#include "tests/support/check.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

static size_t below(Random *random, size_t limit) {
    return (size_t)random_uniform(random, 0, (double)limit);
}

static double printed(const char *format, int digits, double number) {
    char text[400];
    snprintf(text, sizeof text, *format == 'f' ? "%.*f" : "%.*g", digits, number);
    return strtod(text, NULL);
}

static double any_bits(Random *random) {
    static const double special[] = {0,     -0.0,   NAN,  -NAN,  INFINITY, -INFINITY,
                                     1e308, 5e-324, 1e15, -1e15, 0x1p53,   1 / 3.0};
    uint64_t bits = random_mix(below(random, 1U << 30));
    double number;
    memcpy(&number, &bits, sizeof number);
    return bits % 2 ? number : special[below(random, COUNT_OF(special))];
}

static size_t round_trip(const double *numbers, size_t count, AffineHint hint) {
    Bytes bytes = {0};
    tpk_pack_numbers(numbers, count, hint, &bytes);
    ByteCursor cursor = {bytes.items, bytes.count};
    double back[MAX_PACKED_NUMBERS];
    assert_true(tpk_unpack_numbers(&cursor, count, back, 1) && !cursor.left);
    assert_memory_equal(numbers, back, count * sizeof *back);
    assert_in_range(bytes.count, MIN_PACKED_BYTES, 8 + 8 * count);
    assert_false(tpk_unpack_numbers(&(ByteCursor){bytes.items, bytes.count - 1}, count, back, 1));
    free(bytes.items);
    return bytes.count;
}

static void any_list_of_numbers_comes_back_bit_for_bit(void **unused) {
    Random random = {1};
    for (int trial = 0; trial < 1200; trial++) {
        double numbers[MAX_PACKED_NUMBERS], size = pow(10, random_uniform(&random, -14, 17));
        size_t count = 1 + below(&random, trial % 5 ? 100 : MAX_PACKED_NUMBERS);
        size_t choices = 1 + below(&random, 80), rarity = 1 + below(&random, 400);
        int digits = (int)below(&random, 18);
        AffineHint hint = {random_uniform(&random, -size, size), size};
        for (size_t i = 0; i < count; i++) {
            double x = random_uniform(&random, -1, 1);
            const double kinds[] = {x * size,
                                    printed("f", digits, x * size),
                                    printed("g", digits, x * size),
                                    size * (double)below(&random, choices),
                                    floor(size) + (double)i + floor((double)i / (double)choices),
                                    hint.offset + hint.scale * printed("g", digits, x)};
            numbers[i] = below(&random, rarity) ? kinds[trial % 6] : any_bits(&random);
        }
        round_trip(numbers, count, trial % 7 ? hint : (AffineHint){0});
    }
}

static void floats_take_four_bytes_and_come_back_bit_for_bit(void **unused) {
    Random random = {5};
    for (int trial = 0; trial < 300; trial++) {
        double numbers[MAX_PACKED_NUMBERS], size = pow(10, random_uniform(&random, -40, 38));
        size_t count = 2 + below(&random, MAX_PACKED_NUMBERS - 1);
        for (size_t i = 0; i < count; i++)
            numbers[i] = (float)random_uniform(&random, -size, size);
        assert_in_range(round_trip(numbers, count, (AffineHint){0}), 0, 8 + 4 * count);
        numbers[below(&random, count)] = any_bits(&random);
        round_trip(numbers, count, (AffineHint){0});
    }
}

static void numbers_take_little_more_than_their_digits(void **unused) {
    enum { COUNT = MAX_PACKED_NUMBERS };
    Random random = {2};
    double decimals[COUNT], scaled[COUNT], rising[COUNT], two[COUNT];
    AffineHint cell = {-PI, 100 / 3.0};
    for (size_t i = 0; i < COUNT; i++) {
        decimals[i] = printed("f", 4, random_uniform(&random, 0, 100));
        scaled[i] = cell.offset + cell.scale * printed("f", 6, random_uniform(&random, 0, 1));
        rising[i] = 1e6 + (double)i;
        two[i] = below(&random, 2) ? PI : NAN;
    }
    // A million values take 20 bits.
    assert_int_equal(round_trip(decimals, COUNT, cell), 32 + COUNT * 20 / 8 + 7);
    assert_int_equal(round_trip(scaled, COUNT, cell), 32 + COUNT * 20 / 8 + 7);
    assert_int_equal(round_trip(rising, COUNT, cell), 32);
    assert_int_equal(round_trip(two, COUNT, cell), 24 + COUNT / 8 + 7);
}

static double coordinate(size_t id, int step, size_t axis) {
    return (double)(random_mix(id * 3 + axis) % 90000 + (size_t)step * (id % 1000)) / 1000;
}

static bool is_present(size_t id, int step, bool has_gaps) {
    return !has_gaps || step == 0 || (step == 1 ? id % 3 != 0 : id < 900 || id > 2500);
}

// Three snapshots of ids from 1, in a shuffled order. The count is not a multiple of 7919.
static void write_dump(size_t count, bool has_gaps) {
    FILE *file = fopen("a.dump", "w");
    assert_non_null(file);
    for (int step = 0; step < 3; step++) {
        size_t rows = 0;
        for (size_t id = 1; id <= count; id++)
            rows += is_present(id, step, has_gaps);
        fprintf(file,
                "ITEM: TIMESTEP\n%d\nITEM: NUMBER OF ATOMS\n%zu\nITEM: BOX BOUNDS pp pp pp\n0 100\n"
                "0 100\n0 %d\nITEM: ATOMS id type x y z c_heat\n",
                step, rows, 100 + step);
        for (size_t row = 0; row < count; row++) {
            size_t id = 1 + row * 7919 % count;
            if (is_present(id, step, has_gaps))
                fprintf(file, "%zu %zu %g %g %g %zu\n", id, 1 + id % 2, coordinate(id, step, 0),
                        coordinate(id, step, 1), coordinate(id, step, 2), id % 100);
        }
    }
    assert_int_equal(fclose(file), 0);
}

static Run open_run(Source *source) {
    Error error;
    assert_ok(source_open(source, &(SourceRequest){.path = "a.tpk"}, &(Progress){0}, &error));
    return source_peek_run(source);
}

// It is imported in several parts, of which the first starts with a body of the scene's.
static void a_large_import_holds_what_its_file_says(void **unused) {
    enum { COUNT = 33000 };
    _Static_assert((int)COUNT > (int)IMPORT_PART_BODIES, "there are several parts");
    write_dump(COUNT, true);
    write_scene("a.json", json_text("{'trajectory': {'file': 'a.dump'}, 'bodies': [{'name': 'wall',"
                                    " 'shape': 'box', 'fixed': true}]}"));
    shell_ok("topple import a.json -o a.tpk");
    Source source;
    Run run = open_run(&source);
    const Model *model = &run.desc.model;
    assert_true(run.tpk->has_packed_bodies);
    assert_string_equal(model_name(model, 0), "wall");
    Interpolator interpolator = {0};
    Error error;
    for (int step = 0; step < 3; step++) {
        assert_ok(interpolator_read_keyframe(&interpolator, &run, (size_t)step, &error));
        const Frame *frame = &interpolator.frame;
        assert_true(isnan(frame_value(frame, frame_find(frame, 0), model, 1)));
        for (uint32_t id = 1; id <= COUNT; id++) {
            const BodyState *state = frame_find(frame, id);
            assert_int_equal(strtol(model_name(model, id), NULL, 10), id);
            assert_int_equal(state != NULL, is_present(id, step, true));
            for (size_t axis = 0; state && axis < 3; axis++)
                assert_near(vec3_at(state->pose.position, (int)axis), coordinate(id, step, axis),
                            0);
            if (state)
                assert_near(frame_value(frame, state, model, 1), id % 100, 0);
        }
    }
    interpolator_free(&interpolator);
    source_close(&source);
    // A copy that starts the same may replace it, but not one whose last body differs.
    shell_ok("mkdir b c && cp a.dump b && topple import a.dump && topple import b/a.dump --radius 2"
             " && sed 's/^33000 1 [^ ]*/33000 1 0.5/' a.dump >c/a.dump");
    shell_refused("topple import c/a.dump", "another imported run");
}

static void assert_stream_matches(const Run *run, double time) {
    Interpolator interpolator = {0};
    FrameStream stream = {0};
    FrameGroup buffer = {0};
    Error error;
    assert_ok(interpolator_read_time(&interpolator, run, time, &error) &&
              frame_stream_open(&stream, run, time, &error));
    const Frame *whole = &interpolator.frame, *part = &buffer.frame;
    assert_int_equal(stream.count, whole->states.count);
    assert_true(stream.head.time == whole->time && cell_equal(&stream.head.cell, &whole->cell));
    size_t seen = 0;
    for (size_t group = stream.group_count; group-- > 0; seen += part->states.count) {
        assert_ok(frame_stream_read(&stream, group, &buffer, &error));
        for (size_t i = 0; i < part->states.count; i++) {
            BodyState own = part->states.items[i];
            const BodyState *other = &whole->states.items[group * FRAME_GROUP_BODIES + i];
            double value = frame_value(part, &own, &run->desc.model, 1),
                   wanted = frame_value(whole, other, &run->desc.model, 1);
            assert_memory_equal(&value, &wanted, sizeof value);
            own.value_row = other->value_row;
            assert_memory_equal(&own, other, sizeof own);
        }
    }
    assert_int_equal(seen, stream.count);
    frame_group_free(&buffer);
    frame_stream_free(&stream);
    interpolator_free(&interpolator);
}

static void a_stream_gives_the_interpolators_states(void **unused) {
    for (int variant = 0; variant < 4; variant++) {
        write_dump(3 * FRAME_GROUP_BODIES, variant & 1);
        shell_ok("topple import a.dump -o a.tpk --force %s",
                 variant & 2 ? "--set trajectory.floor=-1" : "");
        Source source;
        Run run = open_run(&source);
        assert_true(frame_stream_suits(&run) && run.desc.has_floor == (variant >= 2));
        for (int quarter = -1; quarter <= 9; quarter++)
            assert_stream_matches(&run, run.desc.end_time * quarter / 8);
        source_close(&source);
    }
}

static void wrong_packed_content_under_a_right_checksum_does_no_harm(void **unused) {
    write_dump(1100, true);
    shell_ok("topple import a.dump -o a.tpk");
    Source source;
    Run run = open_run(&source);
    Bytes file = {0};
    Error error;
    assert_ok(path_read_file("a.tpk", SIZE_MAX, &file, &error));
    Random random = {3};
    Frame frame = {0};
    int refused = 0;
    for (int trial = 0; trial < 4000; trial++) {
        const ChunkLocation *chunk =
            trial % 2 ? run.tpk->body_chunks.items : &run.tpk->keyframes.items[below(&random, 2)];
        ChunkHeader header;
        memcpy(&header, file.items + chunk->offset, sizeof header);
        Bytes payload = {memory_new(header.size, 1), header.size};
        memcpy(payload.items, file.items + chunk->offset + sizeof header, header.size);
        payload.items[below(&random, trial % 3 ? 120 : header.size)] = (uint8_t)below(&random, 256);
        payload.count -= trial % 11 ? 0 : below(&random, payload.count);
        Model model = {0};
        StateIndex index = {0};
        bool ok = trial % 2 ? tpk_unpack_bodies(&payload, &model, &error)
                            : tpk_decode_frame(&payload, &run.desc.model, &index, &frame, &error);
        for (size_t group = 0; ok && group < index.groups.count; group++)
            ok = tpk_decode_states(&index, group, &run.desc.model, &frame, &error);
        for (size_t i = 0; ok && trial % 2 == 0 && i < index.count; i++)
            assert_in_range(frame.states.items[i].id, i ? frame.states.items[i - 1].id + 1 : 0,
                            1099);
        assert_true(ok || strstr(error.message, "damaged") ||
                    strstr(error.message, "newer topple"));
        refused += !ok;
        free(index.groups.items);
        free(payload.items);
        model_free(&model);
    }
    assert_true(refused > 1000);
    frame_free(&frame);
    free(file.items);
    source_close(&source);
}

static void packed_values_with_no_columns_are_ignored(void **unused) {
    write_dump(40, false);
    shell_ok("topple import a.dump -o a.tpk");
    Source source;
    Run run = open_run(&source);
    run.desc.model.values.count = 0;
    Interpolator interpolator = {0};
    Error error;
    assert_ok(interpolator_read_keyframe(&interpolator, &run, 0, &error));
    assert_true(interpolator.frame.states.count == 40 && interpolator.frame.values.count == 0);
    interpolator_free(&interpolator);
    source_close(&source);
}

// The manual's script shares no code with topple.
static void the_manuals_reader_reads_both_versions(void **unused) {
    shell_ok("sed -n '/^```python/,/^```$/p' \"$ROOT/docs/keyframes.md\" | grep -v '```' >read.py");
    for (size_t count = 10; count < 2000; count += 1500) {
        write_dump(count, false);
        char wanted[200];
        snprintf(wanted, sizeof wanted, "(%g, %g, %g)]\n", coordinate(count, 2, 0),
                 coordinate(count, 2, 1), coordinate(count, 2, 2));
        assert_contains(shell_ok("topple import a.dump -o a.tpk --force --quiet && "
                                 "python3 read.py a.tpk | tail -c 100"),
                        wanted);
    }
}

// With a second thread, the file is unpacked ahead of the parser.
static void a_gzipped_file_reads_the_same_on_any_thread_count(void **unused) {
    write_dump(20000, false);
    shell_ok(
        "topple import a.dump -o a.tpk && gzip -1 <a.dump >a.gz && head -c 700000 a.gz >cut.gz"
        " && for n in 1 2; do topple import - -o $n.tpk --threads $n <a.gz && cmp a.tpk $n.tpk"
        " && topple import cut.gz -o cut$n.tpk --threads $n || exit; done; cmp cut1.tpk cut2.tpk");
    shell_ok("head -c -8 a.gz >bad.gz && printf 12345678 >>bad.gz && "
             "sed '9000s/ / x/2' a.dump | gzip -1 >wrong.gz");
    shell_refused("topple import bad.gz -o c.tpk --threads 2", "the checksum is wrong");
    shell_refused("topple import wrong.gz -o c.tpk --threads 2", "wrong.gz:9000:");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_list_of_numbers_comes_back_bit_for_bit),
        cmocka_unit_test(floats_take_four_bytes_and_come_back_bit_for_bit),
        cmocka_unit_test(numbers_take_little_more_than_their_digits),
        SCRATCH_TEST(a_large_import_holds_what_its_file_says),
        SCRATCH_TEST(a_stream_gives_the_interpolators_states),
        SCRATCH_TEST(wrong_packed_content_under_a_right_checksum_does_no_harm),
        SCRATCH_TEST(packed_values_with_no_columns_are_ignored),
        SCRATCH_TEST(the_manuals_reader_reads_both_versions),
        SCRATCH_TEST(a_gzipped_file_reads_the_same_on_any_thread_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
