// PNG and MP4 files, as ffprobe and ffmpeg see them.
#include "base/path.h"
#include "tests/support/check.h"
#include "tests/support/runs.h"
#include "tests/support/shell.h"

#include <sys/resource.h>

static void write_sky(const char *color) {
    write_scene("sky.json",
                json_text("{'time': {'duration': 0}, 'render': {'width': 48, 'height': 32,"
                          " 'samples': 1}, 'sky': {'color': '%s', 'intensity': 1}, 'bodies': []}",
                          color));
}

static const char *probe(const char *path) {
    return shell_ok("ffprobe -v error -count_frames -show_streams -show_format %s", path);
}

// Its decoded frames, as RGB. The caller frees them.
static Bytes decode(const char *path) {
    shell_ok("ffmpeg -v error -y -i %s -f rawvideo -pix_fmt rgb24 raw", path);
    Bytes pixels = {0};
    Error error;
    assert_ok(path_read_file("raw", SIZE_MAX, &pixels, &error));
    return pixels;
}

static void a_movie_is_tagged_and_starts_fast(void **unused) {
    write_sky("#808080");
    shell_ok("topple movie sky.json -o a.mp4 --set time.duration=0.1 --threads 1");
    const char *facts[] = {"codec_name=h264",
                           "pix_fmt=yuv420p",
                           "color_range=tv",
                           "color_space=bt709",
                           "color_primaries=bt709",
                           "width=48",
                           "color_transfer=iec61966-2-1"};
    const char *report = probe("a.mp4");
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        assert_contains(report, facts[i]);
    assert_string_equal(shell_ok("grep -aoE 'moov|mdat' a.mp4"), "moov\nmdat\n");
    // x264 writes its settings into the stream. It uses fewer threads on a picture this small.
    shell_ok("topple movie sky.json -o b.mp4 --size 320x240 --threads 1");
    shell_ok("grep -aq ' subme=2 .* threads=4 .* crf=18.0 ' b.mp4");
    shell_ok("topple encode b --preset slow --crf 25 && grep -aq ' subme=8 .* crf=25.0 ' b.mp4");
}

static void frame_count_and_duration_are_exact(void **unused) {
    const struct {
        const char *rate, *reported;
        double fps, duration;
        int frames;
    } cases[] = {{"60", "60/1", 60, 0, 1},
                 {"24", "24/1", 24, 0.04, 2},
                 {"30000/1001", "30000/1001", 30000 / 1001.0, 1, 31},
                 {"12.5", "25/2", 12.5, 2, 26},
                 {"999999/1000000", "999999/1000000", 0.999999, 4400, 4401},
                 {"0.5", "1/2", 0.5, 10, 6},
                 {"1000", "1000/1", 1000, 0.07, 71}};
    write_sky("#808080");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell_ok("topple movie sky.json -o a.mp4 --set time.fps=%s --set time.duration=%g",
                 cases[i].rate, cases[i].duration);
        const char *report = probe("a.mp4");
        char fact[80];
        snprintf(fact, sizeof fact, "nb_read_frames=%d\n", cases[i].frames);
        assert_contains(report, fact);
        snprintf(fact, sizeof fact, "avg_frame_rate=%s\n", cases[i].reported);
        assert_contains(report, fact);
        snprintf(fact, sizeof fact, "start_time=0.000000\nduration=%.6f\n",
                 cases[i].frames / cases[i].fps);
        assert_contains(report, fact);
    }
}

static void flat_colours_come_back(void **unused) {
    const char *colors[] = {"#000000", "#ffffff", "#ff0000", "#00ff00", "#0000ff",
                            "#808080", "#b5533c", "#2fa8a0", "#ffff00", "#10051a"};
    for (size_t k = 0; k < COUNT_OF(colors); k++) {
        write_sky(colors[k]);
        shell_ok("topple movie sky.json -o a.mp4 --set time.duration=0.05");
        Bytes pixels = decode("a.mp4");
        assert_int_equal(pixels.count, 4 * 48 * 32 * 3);
        long bits = strtol(colors[k] + 1, NULL, 16);
        for (size_t i = 0; i < pixels.count; i++)
            assert_near(pixels.items[i], (double)(bits >> (16 - 8 * (i % 3)) & 255), 3);
        free(pixels.items);
    }
}

static void a_png_is_tagged_undated_and_decodes_elsewhere(void **unused) {
    shell_ok("topple render \"$ROOT/scenes/house.json\" -o a.png --size 101x57");
    assert_string_equal(
        shell_ok("head -c 200 a.png | grep -aoE 'sRGB|tIME'; tail -c 8 a.png | head -c 4"),
        "sRGB\nIEND");
    Image ours = read_image("a.png");
    Bytes theirs = decode("a.png");
    assert_int_equal(theirs.count, ours.pixels.count);
    assert_memory_equal(theirs.items, ours.pixels.items, theirs.count);
    free(ours.pixels.items);
    free(theirs.items);
}

static void encode_takes_other_programs_frames_in_numeric_order(void **unused) {
    const char *formats[] = {"rgb24", "gray", "rgb48be", "rgba", "ya8"};
    for (int i = 0; i < 5; i++)
        shell_ok(
            "mkdir -p f && ffmpeg -v error -f lavfi -i color=0x%06x:48x32,format=rgb24 -frames 1"
            " -pix_fmt %s f/take2_%d.png",
            0x282828 * (i + 1), formats[i], 8 + i);
    shell_ok("topple encode f/");
    assert_contains(probe("f.mp4"), "avg_frame_rate=30/1");
    Bytes pixels = decode("f.mp4");
    assert_int_equal(pixels.count, 5 * 48 * 32 * 3);
    for (size_t i = 0; i < 5; i++)
        assert_near(pixels.items[i * 48 * 32 * 3], 0x28 * (i + 1), 3);
    free(pixels.items);
    shell_ok("topple encode f --fps 24000/1001");
    assert_contains(probe("f.mp4"), "avg_frame_rate=24000/1001");
}

static void a_transparent_background_is_white_in_a_movie(void **unused) {
    write_sky("#000000");
    shell_ok("topple movie sky.json -o a.mp4 --set render.background=transparent");
    Bytes pixels = decode("a.mp4");
    assert_near(pixels.items[0], 255, 3);
    free(pixels.items);
}

static void encode_refuses_a_broken_series_by_name(void **unused) {
    write_sky("#808080");
    shell_ok("topple movie sky.json -o good.mp4 --set time.duration=0.1 && cp good.mp4 f.mp4");
    const char *cases[][2] = {
        {"rm f/frame_00003.png", "frame_00003.png is missing"},
        {"truncate -s -20 f/frame_00004.png", "frame_00004.png: damaged"},
        {": > f/frame_00006.png", "frame_00006.png: damaged or unreadable PNG: the file is empty"},
        {"topple render sky.json -o f/frame_00002.png --size 16x16", "frame_00002.png is 16x16"},
        {"topple render sky.json -o f/frame_00002.png --fps 10", "another frame rate"},
        {"cp f/frame_00001.png f/frame_1.png", "the same number"},
        {"cp f/frame_00001.png f/other_7.png", "different series"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell_ok("rm -rf f && cp -r good f && %s", cases[i][0]);
        shell_refused("topple encode f", cases[i][1]);
        shell_ok("cmp f.mp4 good.mp4 && ! ls .*.tmp");
    }
}

static void a_1080p_movie_needs_under_500_mb_whatever_its_length(void **unused) {
#ifdef __SANITIZE_ADDRESS__
    skip(); // the sanitizer's own memory would be counted
#endif
    long peaks[2]; // kB, of the largest process so far
    for (int i = 0; i < 2; i++) {
        shell_ok("topple movie \"$ROOT/scenes/ball-unlit.json\" --samples 1 --threads 64"
                 " --set render.depth=0 --set time.duration=%d",
                 1 + 3 * i);
        struct rusage usage;
        assert_int_equal(getrusage(RUSAGE_CHILDREN, &usage), 0);
        peaks[i] = usage.ru_maxrss;
    }
    assert_below(1024e-6 * (double)peaks[1], 500);
    assert_below((double)peaks[1], 1.1 * (double)peaks[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_movie_is_tagged_and_starts_fast),
        SCRATCH_TEST(frame_count_and_duration_are_exact),
        SCRATCH_TEST(flat_colours_come_back),
        SCRATCH_TEST(a_png_is_tagged_undated_and_decodes_elsewhere),
        SCRATCH_TEST(encode_takes_other_programs_frames_in_numeric_order),
        SCRATCH_TEST(a_transparent_background_is_white_in_a_movie),
        SCRATCH_TEST(encode_refuses_a_broken_series_by_name),
        SCRATCH_TEST(a_1080p_movie_needs_under_500_mb_whatever_its_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
