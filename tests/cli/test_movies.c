// PNG and movie files, as ffprobe and ffmpeg see them.
#include "core/base/path.h"
#include "core/math/random.h"
#include "io/image/png_file.h"
#include "tests/support/check.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

#include <sys/resource.h>

static void write_sky(const char *color) {
    write_scene("sky.json",
                json_text("{'time': {'duration': 0}, 'render': {'width': 48, 'height': 32,"
                          " 'mode': 'phong', 'samples': 1}, 'sky': {'color': '%s', 'intensity': "
                          "1}, 'bodies': []}",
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
    const char *fields[] = {"codec_name=h264",
                            "pix_fmt=yuv420p",
                            "color_range=tv",
                            "color_space=bt709",
                            "color_primaries=bt709",
                            "width=48",
                            "color_transfer=iec61966-2-1"};
    const char *report = probe("a.mp4");
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        assert_contains(report, fields[i]);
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
        char field[80];
        snprintf(field, sizeof field, "nb_read_frames=%d\n", cases[i].frames);
        assert_contains(report, field);
        snprintf(field, sizeof field, "avg_frame_rate=%s\n", cases[i].reported);
        assert_contains(report, field);
        snprintf(field, sizeof field, "start_time=0.000000\nduration=%.6f\n",
                 cases[i].frames / cases[i].fps);
        assert_contains(report, field);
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
    shell_ok("topple render \"$ROOT/scenes/house.json\" -o a.png --size 101x57 --mode phong");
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

static void resized_frames_keep_their_rate(void **unused) {
    write_sky("#808080");
    shell_ok("topple render sky.json -o f --set time.duration=0.1 && mogrify -resize 50%% f/*.png");
    // ImageMagick moves the text behind the pixels.
    assert_string_equal(shell_ok("grep -aoE 'IDAT|topple:fps' f/frame_00000.png | uniq"),
                        "IDAT\ntopple:fps\n");
    shell_ok("topple encode f");
    assert_contains(probe("f.mp4"), "width=24\n");
    assert_contains(probe("f.mp4"), "avg_frame_rate=60/1");
}

static void a_transparent_background_is_white_in_a_movie(void **unused) {
    write_sky("#000000");
    shell_ok("topple movie sky.json -o a.mp4 --set render.background=transparent");
    Bytes pixels = decode("a.mp4");
    assert_near(pixels.items[0], 255, 3);
    free(pixels.items);
}

static void encode_refuses_a_broken_sequence_by_name(void **unused) {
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

static const struct {
    const char *path, *flags, *codec;
} OTHER_FORMATS[] = {{"a.mp4", "--codec h265", "codec_name=hevc"},
                     {"a.webm", "", "codec_name=vp9"},
                     {"a.gif", "", "codec_name=gif"}};

static void other_formats_keep_colours_and_frames_and_are_silent(void **unused) {
    write_sky("#20e040"); // BT.601 would be far off
    for (size_t k = 0; k < COUNT_OF(OTHER_FORMATS); k++) {
        const char *path = OTHER_FORMATS[k].path;
        bool is_gif = path_has_extension(path, ".gif");
        for (int frames = 1; frames <= 31; frames += 30) {
            assert_string_equal(shell_ok("topple movie sky.json -q -o %s %s --set time.fps=25"
                                         " --set time.duration=%g 2>&1",
                                         path, OTHER_FORMATS[k].flags, (frames - 1) / 25.0),
                                "");
            const char *report = probe(path);
            assert_contains(report, OTHER_FORMATS[k].codec);
            assert_true(is_gif ||
                        strstr(report, "color_range=tv\ncolor_space=bt709\n"
                                       "color_transfer=iec61966-2-1\ncolor_primaries=bt709"));
            assert_true(k > 0 || strstr(report, "codec_tag_string=hvc1"));
            assert_near(
                strtod(
                    shell_ok("ffprobe -v error -show_entries format=duration -of csv=p=0 %s", path),
                    NULL),
                frames / 25.0, 1e-9);
            Bytes pixels = decode(path);
            assert_int_equal(pixels.count, frames * 48 * 32 * 3);
            for (size_t i = 0; i < pixels.count; i++)
                assert_near(pixels.items[i], 0x20e040 >> (16 - 8 * (i % 3)) & 255, is_gif ? 0 : 3);
            free(pixels.items);
        }
    }
}

static void other_formats_repeat_their_bytes_or_leave_the_old_file(void **unused) {
    for (size_t k = 0; k < COUNT_OF(OTHER_FORMATS); k++) {
        const char *path = OTHER_FORMATS[k].path, *flags = OTHER_FORMATS[k].flags;
        shell_ok("topple movie \"$ROOT/scenes/swarm.json\" --mode phong --samples 1 --size 192x128"
                 " --set time.duration=0.2 --threads 1 -o %s %s && mv %s first",
                 path, flags, path);
        shell_ok("OMP_NUM_THREADS=3 topple encode a --threads 5 -o %s %s && cmp %s first", path,
                 flags, path);
        shell_ok("trap '' XFSZ; ulimit -f 1; topple encode a -q --force -o %s %s 2>&1 | grep "
                 "'cannot write'",
                 path, flags);
        shell_ok("cmp %s first && ! ls .*.tmp", path);
    }
}

static void flags_that_do_not_suit_a_format_are_refused_first(void **unused) {
    write_sky("#808080");
    const char *cases[][2] = {
        {"-o a.gif --crf 20", "a.gif: --crf does not apply to a GIF"},
        {"-o a.gif --preset slow", "--preset does not apply to a GIF"},
        {"-o a.gif --codec h265", "--codec h265 does not apply to a .gif file"},
        {"-o a.mp4 --codec vp9", "ending in .webm"},
        {"--codec av1", "one of h264, h265, vp9"},
        {"--crf 52", "from 1 to 51"},
        {"--codec h265 --size 33x32", "H.265 needs an even"},
        {"--codec h265 --size 8x32", "at least 16"},
        {"--size 8704x4352", "8704x4352 is too large for H.264"},
        {"--size 8192x4354", "too large for H.264"},
        {"--codec h265 --size 8704x4352", "too large for H.265"},
        {"--size 8192x4352 --fps 121", "at most 120 frames a second"},
        {"--codec h265 --size 3840x2160 --fps 600", "at most 515 frames a second"},
        {"-o a.webm --size 16384x16384", "cannot hold a frame of 16384x16384"},
        {"-o a.gif --size 16384x16384", "cannot hold a frame of 16384x16384"},
        {"-o a.webm --fps 2000", "at most 1000 frames a second"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *command = text_format("topple movie sky.json %s", cases[i][0]);
        shell_refused(command, cases[i][1]);
        free(command);
    }
    assert_string_equal(shell_ok("ls -A"), "sky.json\n");
    assert_string_equal(
        shell_ok("topple movie sky.json --codec vp9 --crf 63 --size 33x7 --preset slow"),
        "out/sky.webm\n");
    assert_contains(probe("out/sky.webm"), "width=33\nheight=7\n");
}

// From the file's own control blocks, since a decoder may stretch short delays.
static void assert_gif_timing(const char *path, int frames, long total) {
    Bytes file = {0};
    Error error;
    assert_ok(path_read_file(path, SIZE_MAX, &file, &error));
    assert_non_null(memmem(file.items, file.count, "NETSCAPE2.0\3\1\0\0", 15)); // loop for ever
    const uint8_t *at = file.items, *end = at + file.count;
    for (; (at = memmem(at, end - at, "\x21\xf9\x04", 3)); at += 8, frames--) {
        int delay = at[4] | at[5] << 8;
        assert_true(delay >= 2);
        total -= delay;
    }
    check(!frames && !total, "%d frames and %ld ticks are missing", frames, total);
    free(file.items);
}

static void a_gif_lasts_as_long_as_its_film_at_any_rate(void **unused) {
    const struct {
        const char *rate;
        int frames;
        long ticks;
    } cases[] = {
        {"25", 61, 244},    {"30", 61, 203},           {"24000/1001", 61, 254}, {"50", 61, 122},
        {"60", 51, 102},    {"120", 25, 51},           {"1000", 3, 6},          {"1000000", 1, 2},
        {"0.3", 61, 20333}, {"0.001", 3 * 61, 6100000}};
    write_sky("#808080");
    shell_ok("topple render sky.json -o f --size 7x3 --set time.duration=1");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell_ok("topple encode f -o a.gif --fps %s", cases[i].rate);
        assert_gif_timing("a.gif", cases[i].frames, cases[i].ticks);
    }
}

enum { SIDE = 96, PATCH_ROWS = 8, PATCH_FRAMES = 4 };

// Still gradients, below a band of noise whose last frame has a colour that is nowhere else.
static Image patched_frame(int frame) {
    Image image = {0};
    image_reshape(&image, SIDE, SIDE, 3);
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            uint8_t noise = random_mix(x + SIDE * (y + SIDE * frame)) % 64;
            uint8_t still[] = {60 + x, 90 + y, 200}, band[] = {noise, noise, noise},
                    late[] = {250, 10, 20};
            memcpy(image_row(&image, y) + 3 * x,
                   y >= PATCH_ROWS            ? still
                   : frame + 1 < PATCH_FRAMES ? band
                                              : late,
                   3);
        }
    return image;
}

static void write_frame(int frame, Image image) {
    char *path = text_format("f/%d.png", frame);
    PngWriter writer = {0};
    Error error;
    assert_ok(png_file_write(&writer, path, &image, (PngMetadata){{25, 1}}, &error));
    png_writer_free(&writer);
    free(image.pixels.items);
    free(path);
}

static void a_gif_has_a_global_palette_and_a_stable_dither(void **unused) {
    for (int frame = 0; frame < PATCH_FRAMES; frame++)
        write_frame(frame, patched_frame(frame));
    shell_ok("topple encode f -o a.gif");
    Bytes pixels = decode("a.gif");
    Image wanted = patched_frame(PATCH_FRAMES - 1);
    size_t size = wanted.pixels.count, band = 3 * SIDE * PATCH_ROWS;
    assert_int_equal(pixels.count, PATCH_FRAMES * size);
    const uint8_t *last = pixels.items + pixels.count - size;
    assert_memory_equal(pixels.items + band, last + band, size - band);
    double squares = 0, sum = 0;
    for (size_t i = 0; i < size; i++) {
        double difference = last[i] - wanted.pixels.items[i];
        assert_near(difference, 0, i < band ? 1 : 16);
        squares += difference * difference;
        sum += difference;
    }
    assert_below(sqrt(squares / (double)size), 2.5);
    assert_near(sum / (double)size, 0, 0.3);
    free(wanted.pixels.items);
    free(pixels.items);
}

static void sixteen_bit_frames_are_rounded_for_a_movie(void **unused) {
    Image image = {.is_16bit = true};
    image_reshape(&image, 2, 1, 4);
    const uint16_t values[] = {128, 129, 257 * 200 - 128, 65535, 0, 0, 65535, 257 * 55};
    memcpy(image.pixels.items, values, sizeof values);
    write_frame(0, image);
    shell_ok("topple encode f -o a.gif && topple encode f -o a.webm");
    Bytes pixels = decode("a.gif");
    assert_int_equal(pixels.count, 6);
    assert_memory_equal(pixels.items, ((uint8_t[]){0, 1, 200, 200, 200, 255}), 6);
    free(pixels.items);
}

static void a_1080p_movie_needs_under_500_mb_whatever_its_length(void **unused) {
#ifdef __SANITIZE_ADDRESS__
    skip(); // the sanitizer's own memory would be counted
#endif
    long peaks[2]; // kB, of the largest process so far
    for (int i = 0; i < 2; i++) {
        shell_ok("topple movie \"$ROOT/scenes/ball-unlit.json\" --samples 1 --threads 64"
                 " --mode phong --set render.depth=0 --set time.duration=%d",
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
        SCRATCH_TEST(resized_frames_keep_their_rate),
        SCRATCH_TEST(a_transparent_background_is_white_in_a_movie),
        SCRATCH_TEST(encode_refuses_a_broken_sequence_by_name),
        SCRATCH_TEST(other_formats_keep_colours_and_frames_and_are_silent),
        SCRATCH_TEST(other_formats_repeat_their_bytes_or_leave_the_old_file),
        SCRATCH_TEST(flags_that_do_not_suit_a_format_are_refused_first),
        SCRATCH_TEST(a_gif_lasts_as_long_as_its_film_at_any_rate),
        SCRATCH_TEST(a_gif_has_a_global_palette_and_a_stable_dither),
        SCRATCH_TEST(sixteen_bit_frames_are_rounded_for_a_movie),
        SCRATCH_TEST(a_1080p_movie_needs_under_500_mb_whatever_its_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
