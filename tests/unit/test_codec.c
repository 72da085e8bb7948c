// The choice of a video encoder, with FFmpeg builds that lack some.
#include "io/video/codec.h"
#include "tests/support/check.h"

static const char *installed; // encoders' names, each between spaces

static const AVCodec *find_installed(const char *name) {
    static const AVCodec any;
    char word[64];
    snprintf(word, sizeof word, " %s ", name);
    return strstr(installed, word) ? &any : NULL;
}

// The encoder's name, or else the error.
static const char *choose(const char *encoders, const char *path, int width, int height, int fps) {
    static Error error;
    assert_ok(ffmpeg_load(&error));
    installed = encoders;
    ffmpeg.avcodec_find_encoder_by_name = find_installed;
    const Codec *codec;
    return codec_choose(path, (VideoFormat){width, height, {fps, 1}}, &codec, &error)
               ? codec->encoder
               : error.message;
}

static void h264_comes_from_the_best_software_encoder(void **unused) {
    assert_string_equal(choose(" libopenh264 libx264 ", "a.mp4", 64, 64, 30), "libx264");
    assert_string_equal(choose(" h264_nvenc libopenh264 ", "a.mp4", 64, 64, 30), "libopenh264");
}

static void a_missing_encoder_suggests_a_format_that_is_there(void **unused) {
    assert_contains(choose(" h264_vaapi libvpx-vp9 gif ", "a.mp4", 64, 64, 30), "ending in .webm");
    assert_contains(choose(" libopenh264 gif ", "a.webm", 64, 64, 30), "ending in .mp4");
    assert_contains(choose(" gif ", "a.mp4", 64, 64, 30), "ending in .gif");
    assert_contains(choose("", "a.mp4", 64, 64, 30), "H.264; install one with libx264");
}

// Level 6.2 is 139264 macroblocks at 120 frames a second, and 5.2 is 36864 at 56.25.
static void each_encoder_goes_up_to_its_top_level(void **unused) {
    assert_string_equal(choose(" libx264 ", "a.mp4", 8192, 4352, 120), "libx264");
    assert_string_equal(choose(" libopenh264 ", "a.mp4", 4096, 2304, 56), "libopenh264");
    assert_contains(choose(" libopenh264 ", "a.mp4", 4096, 2304, 57), "at most 56 frames");
    assert_contains(choose(" libopenh264 ", "a.mp4", 4098, 2304, 30), "too large");
    assert_contains(choose(" libopenh264 ", "a.mp4", 8690, 16, 30), "too large");
    assert_string_equal(choose(" libvpx-vp9 ", "a.webm", 8704, 4352, 60), "libvpx-vp9");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(h264_comes_from_the_best_software_encoder),
        cmocka_unit_test(a_missing_encoder_suggests_a_format_that_is_there),
        cmocka_unit_test(each_encoder_goes_up_to_its_top_level),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
