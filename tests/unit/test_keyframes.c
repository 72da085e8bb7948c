// The .tpk format: as docs/keyframes.md gives it, and when it is damaged.
#include "animation/timeline.h"
#include "core/base/path.h"
#include "core/math/random.h"
#include "run/source_open.h"
#include "tests/support/check.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

#include <fcntl.h>
#include <unistd.h>

#define SCENE                                                                                      \
    "{'time': {'duration': 0.3, 'fps': 10}, 'rules': [{'on': 'quiet', 'ticks': 2, 'color':"        \
    " {'toward': [1, 0, 0], 'by': 0.5}, 'radius': {'toward': 0, 'by': 0.5}}], 'bodies': ["         \
    " {'shape': 'plane'}, {'name': 'ball', 'position': [0, 0.55, 0], 'velocity': [1, -2, 0],"      \
    " 'spin': [0, 3, 0], 'mass': 2, 'material': {'color': [0, 0, 1], 'restitution': 1, "           \
    "'friction': 0}}]}"

// The offsets and the checksum below come from the specification, not from the program's headers.
enum { SIGNATURE = 8, HEADER = 32 };

static uint32_t crc32_of(const uint8_t *data, size_t size) {
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < 8 * size; i++)
        crc = crc >> 1 ^ ((crc ^ data[i / 8] >> i % 8) & 1 ? 0xedb88320 : 0);
    return ~crc;
}

static uint64_t whole_at(const uint8_t *at, int bytes) {
    uint64_t value = 0;
    while (bytes-- > 0)
        value = value << 8 | at[bytes];
    return value;
}

static double real_at(const uint8_t *at) {
    double value;
    memcpy(&value, at, sizeof value);
    return value;
}

static uint8_t *next_chunk(uint8_t *chunk) { return chunk + HEADER + whole_at(chunk + 8, 8); }

static void seal(uint8_t *chunk) {
    uint32_t crc = crc32_of(chunk + HEADER, whole_at(chunk + 8, 8));
    memcpy(chunk + 24, &crc, 4);
    crc = crc32_of(chunk, 28);
    memcpy(chunk + 28, &crc, 4);
}

static Bytes make_file(void) {
    write_scene("a.json", json_text(SCENE));
    shell_ok("topple simulate a.json -o a.tpk");
    Bytes file = {0};
    Error error;
    assert_ok(path_read_file("a.tpk", SIZE_MAX, &file, &error));
    return file;
}

static uint8_t *nth_chunk(const Bytes *file, int index) {
    uint8_t *chunk = file->items + SIGNATURE;
    while (index-- > 0)
        chunk = next_chunk(chunk);
    return chunk;
}

static const uint8_t *find_block(uint8_t *frame, const char *tag) {
    uint8_t *block = frame + HEADER + 8;
    while (block < next_chunk(frame) && memcmp(block, tag, 4) != 0)
        block += 16 + whole_at(block + 8, 8);
    check(block < next_chunk(frame), "there is no %s block", tag);
    return block + 16;
}

// How many keyframes the bytes give, or -1 if they are refused.
static long count_keyframes(const uint8_t *bytes, size_t size, Error *error) {
    unlink("b.tpk");
    FILE *file = fopen("b.tpk", "wb");
    check(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0, "cannot write b.tpk");
    Source source;
    bool ok = source_open(&source, &(SourceRequest){.path = "b.tpk"}, &(Progress){0}, error) &&
              tpk_verify(&source.tpk, &source.desc.model, error);
    long count = ok ? source.desc.keyframe_count : -1;
    source_close(&source);
    return count;
}

static void the_file_is_as_specified(void **unused) {
    Bytes file = make_file();
    assert_memory_equal(file.items, "\x89TPK\r\n\x1a\n", SIGNATURE);
    const char *tags[] = {"HEAD", "SCEN", "BODY", "FRAM", "FRAM", "FRAM", "FRAM", "SEAL", "DONE"};
    for (int i = 0; i < 9; i++) {
        uint8_t *chunk = nth_chunk(&file, i);
        assert_memory_equal(chunk, tags[i], 4);
        assert_int_equal(whole_at(chunk + 24, 4), crc32_of(chunk + HEADER, whole_at(chunk + 8, 8)));
        assert_int_equal(whole_at(chunk + 28, 4), crc32_of(chunk, 28));
    }
    assert_ptr_equal(nth_chunk(&file, 9), file.items + file.count);
    const uint8_t *head = nth_chunk(&file, 0) + HEADER,
                  *ball = nth_chunk(&file, 2) + HEADER + 104 + 1;
    assert_true(whole_at(head, 4) == 1 && whole_at(head + 4, 4) == 4 &&
                whole_at(head + 8, 4) == 10);
    assert_near(real_at(head + 24), -9.81, 0);
    assert_near(real_at(ball + 40), 2, 0);
    assert_near(real_at(ball + 48), 0.4 * 2 * 0.25, 1e-15);
    assert_memory_equal(ball + 104, "ball", 4);

    uint8_t *first = nth_chunk(&file, 4), *second = nth_chunk(&file, 5);
    assert_near(real_at(second + 16), 0.2, 0);
    assert_near(real_at(find_block(second, "POSN") + 24), 0.2, 1e-12);
    assert_near(real_at(find_block(second, "QUAT") + 32), cos(0.3), 1e-12);
    assert_near(real_at(find_block(second, "RADI") + 8), 0.25, 0);
    assert_near(real_at(find_block(second, "TINT") + 48 + 24), 0.5, 0);
    double speed = sqrt(4 + 2 * 9.81 * 0.05);
    assert_near(real_at(find_block(first, "BNCE") + 8), (speed - 2) / 9.81, 1e-9);
    assert_near(real_at(find_block(first, "BNCE") + 128), speed, 1e-7);
    const uint8_t *impact = find_block(first, "IMPS");
    float normal_and_speed[4];
    memcpy(normal_and_speed, impact + 40, sizeof normal_and_speed);
    assert_true(whole_at(impact - 12, 4) == 0 && whole_at(impact - 8, 8) == 64);
    assert_near(real_at(impact), (speed - 2) / 9.81, 1e-9);
    assert_true(whole_at(impact + 8, 4) == 0 && whole_at(impact + 12, 4) == 1);
    assert_near(real_at(impact + 16), (speed - 2) / 9.81, 1e-9);
    assert_near(normal_and_speed[1], 1, 0);
    assert_near(normal_and_speed[3], speed, 1e-6);
    assert_near(real_at(impact + 56), 2 * 2 * speed, 1e-6);
    assert_int_equal(whole_at(find_block(second, "IMPS") - 8, 8), 0);
    free(file.items);
}

static void every_flipped_byte_is_found(void **unused) {
    Bytes file = make_file();
    for (size_t i = 0; i < file.count; i++) {
        Error error;
        file.items[i] ^= 1 << i % 8;
        assert_int_equal(count_keyframes(file.items, file.count, &error), -1);
        assert_contains(error.message, "damaged");
        file.items[i] ^= 1 << i % 8;
    }
    free(file.items);
}

static void a_file_cut_anywhere_gives_its_whole_frames(void **unused) {
    Bytes file = make_file();
    for (size_t size = 0; size < file.count; size++) {
        long whole = 0;
        while (whole < 4 && nth_chunk(&file, 4 + (int)whole) <= file.items + size)
            whole++;
        Error error;
        assert_int_equal(count_keyframes(file.items, size, &error), whole ? whole : -1);
    }
    free(file.items);
    const Outcome *outcome =
        shell("head -c -156 a.tpk > cut.tpk; topple info cut.tpk --json --quiet");
    assert_int_equal(outcome->status, 0);
    assert_contains(outcome->err, "cut short; using its 3 whole keyframes of 4");
    assert_contains(outcome->out, "\"complete\": false");
}

static void unknown_chunks_are_skipped_unless_required(void **unused) {
    Bytes file = make_file();
    for (uint8_t required = 0; required < 2; required++) {
        uint8_t extra[HEADER + 3] = {'N', 'E', 'X', 'T', required, [8] = 3};
        seal(extra);
        size_t split = (size_t)(nth_chunk(&file, 4) - file.items);
        Bytes later = {0};
        bytes_append(&later, file.items, split);
        bytes_append(&later, extra, sizeof extra);
        bytes_append(&later, file.items + split, file.count - split);
        Error error;
        assert_int_equal(count_keyframes(later.items, later.count, &error), required ? -1 : 4);
        if (required)
            assert_contains(error.message, "\"NEXT\", which needs a newer topple");
        free(later.items);
    }
    free(file.items);
}

static void wrong_content_under_a_right_checksum_does_no_harm(void **unused) {
    Bytes file = make_file();
    Random random = {1};
    int refused = 0;
    for (int trial = 0; trial < 3000; trial++) {
        uint8_t *chunk = nth_chunk(&file, trial % 8);
        uint8_t *byte =
            chunk + HEADER + (size_t)random_uniform(&random, 0, (double)whole_at(chunk + 8, 8));
        uint8_t old = *byte;
        *byte = trial % 3 ? 255 : (uint8_t)random_uniform(&random, 0, 256);
        seal(chunk);
        Error error;
        if (count_keyframes(file.items, file.count, &error) < 0) {
            assert_contains(error.message, "b.tpk");
            refused++;
        }
        *byte = old;
        seal(chunk);
    }
    assert_true(refused > 500);
    free(file.items);
}

static void between_keyframes_a_ball_follows_its_bounce(void **unused) {
    free(make_file().items);
    Source source;
    Error error;
    assert_ok(source_open(&source, &(SourceRequest){.path = "a.tpk"}, &(Progress){0}, &error));
    Run run = source_peek_run(&source);
    Interpolator interpolator = {0};
    double speed = sqrt(4 + 2 * 9.81 * 0.05), bounce = (speed - 2) / 9.81;
    for (int i = 0; i < 100; i++) {
        double time = i / 1000.0, since = fabs(time - bounce);
        assert_ok(interpolator_read_time(&interpolator, &run, time, &error));
        Pose pose = interpolator.frame.states.items[1].pose;
        assert_vec3_near(pose.position,
                         ((Vec3){time, 0.5 + speed * since - 9.81 * since * since / 2, 0}), 1e-7);
        assert_near(pose.orientation.y, sin(1.5 * time), 1e-9);
    }
    interpolator_free(&interpolator);
    source_close(&source);
}

static void a_very_large_keyframe_is_whole_and_small(void **unused) {
    write_scene("a.json", json_text("{'time': {'duration': 0.01, 'fps': 100}, 'bodies': [{'radius':"
                                    " 0.1, 'spin': [0, 1, 0], 'generate': {'type': 'grid', 'count':"
                                    " [60, 50, 60], 'spacing': 1}}]}"));
    shell_ok("topple simulate a.json -o a.tpk");
    Error error;
    TpkReader reader;
    Model model = {0};
    Frame frame = {0};
    Bytes scratch = {0};
    assert_ok(tpk_reader_open(&reader, open("a.tpk", O_RDONLY), "a.tpk", &error) &&
              tpk_read_model(&reader, &model, &error) &&
              tpk_read_frame(&reader, &model, 1, &scratch, &frame, &error));
    assert_true(reader.complete && scratch.count < 180000 * 8 && frame.states.count == 180000);
    for (size_t i = 0; i < frame.states.count; i++) {
        assert_vec3_near(frame.states.items[i].motion.velocity, ((Vec3){0, -0.0981, 0}), 1e-12);
        assert_vec3_near(frame.states.items[i].motion.spin, ((Vec3){0, 1, 0}), 0);
    }
    free(scratch.items);
    frame_free(&frame);
    model_free(&model);
    tpk_reader_close(&reader);
}

static void pieces_are_as_specified_and_checked(void **unused) {
    write_scene("a.json", json_text("{'time': {'duration': 0.2, 'fps': 10}, 'bodies': [{'shape':"
                                    " 'plane'}, {'shape': 'box', 'position': [0, 0.6, 0],"
                                    " 'fracture': {'pieces': 2, 'strength': 1e5}}]}"));
    shell_ok("topple simulate a.json -o a.tpk");
    Bytes file = {0};
    Error error;
    assert_ok(path_read_file("a.tpk", SIZE_MAX, &file, &error));
    uint8_t *chunk = nth_chunk(&file, 5), *first = chunk + HEADER;
    const uint8_t *second = first + 48 + 24 * whole_at(first + 4, 4);
    assert_memory_equal(chunk, "PIEC", 4);
    assert_int_equal(whole_at(first, 4), 1);
    assert_near(real_at(first + 8), sqrt(0.2 / 9.81), 1e-4);
    assert_near(real_at(first + 16) + real_at(second + 16), 1000, 1e-9);
    assert_near(real_at(first + 24), 0.5, 0);
    assert_int_equal(count_keyframes(file.items, file.count, &error), 3);
    assert_int_equal(count_keyframes(file.items, (size_t)(next_chunk(chunk) - file.items), &error),
                     2);
    // The body, the count, and the top bytes of the time, the mass, an extent and a corner.
    static const size_t offsets[] = {0, 5, 15, 23, 31, 55};
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        uint8_t kept = first[offsets[i]];
        first[offsets[i]] = 0xff;
        seal(chunk);
        assert_int_equal(count_keyframes(file.items, file.count, &error), -1);
        assert_contains(error.message, "damaged: piece 0 is not valid");
        first[offsets[i]] = kept;
    }
    free(file.items);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(the_file_is_as_specified),
        SCRATCH_TEST(every_flipped_byte_is_found),
        SCRATCH_TEST(a_file_cut_anywhere_gives_its_whole_frames),
        SCRATCH_TEST(unknown_chunks_are_skipped_unless_required),
        SCRATCH_TEST(wrong_content_under_a_right_checksum_does_no_harm),
        SCRATCH_TEST(between_keyframes_a_ball_follows_its_bounce),
        SCRATCH_TEST(pieces_are_as_specified_and_checked),
        SCRATCH_TEST(a_very_large_keyframe_is_whole_and_small),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
