// What the process loads, and what it reports of itself.
#include "core/base/timings.h"
#include "tests/support/check.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

#include <libavcodec/version.h>

static void write_ball(void) {
    write_scene("a.json", json_text("{'time': {'duration': 0.05}, 'bodies': [{}], 'render':"
                                    " {'width': 48, 'height': 32, 'mode': 'phong'}}"));
}

static void only_a_movie_needs_ffmpeg(void **unused) {
    write_ball();
    const char *library = "libavcodec.so." AV_STRINGIFY(LIBAVCODEC_VERSION_MAJOR);
    shell_ok("mkdir broken && touch broken/%s", library);
    shell_ok("export LD_LIBRARY_PATH=broken; topple render a.json -o frames");
    shell_refused("export LD_LIBRARY_PATH=broken; topple movie a.json -o a.mp4", library);
    shell_refused("export LD_LIBRARY_PATH=broken; topple encode frames -o a.gif", "needs FFmpeg");
    assert_string_equal(shell_ok("ls -A"), "a.json\nbroken\nframes\n");
}

static void timings_list_every_stage_and_change_nothing(void **unused) {
    write_ball();
    assert_string_equal(shell("topple render a.json -o plain --quiet")->err, "");
    const Outcome *outcome = shell("topple render a.json -o timed --quiet --timings --threads 3");
    assert_int_equal(outcome->status, 0);
    assert_string_equal(outcome->out, "");
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        const char *row = strstr(outcome->err, PHASE_NAMES[phase]);
        check(row, "no row for %s in: %s", PHASE_NAMES[phase], outcome->err);
        char *rest;
        double seconds = strtod(row + strlen(PHASE_NAMES[phase]), &rest);
        double serial = strtod(rest, &rest);
        assert_true(*rest == '\n' && serial >= 0 && seconds >= serial);
        assert_true(phase != PHASE_ENCODING || seconds == 0);
    }
    shell_ok("diff -r plain timed");
    shell_refused("topple check a.json --timings", "does not apply");
}

static void a_blurred_crowd_is_the_same_on_any_threads(void **unused) {
    write_scene(
        "a.json",
        json_text(
            "{'time': {'duration': 0.05}, 'physics': {'bounds': {'min': [0, 0, 0],"
            " 'max': [9, 9, 9]}}, 'bodies': [{'radius': 0.1, 'material': {'emission':"
            " 1, 'variation': 0.3}, 'generate': {'type': 'fill', 'count': 7000, 'speed': 30}}],"
            " 'render': {'width': 96, 'height': 64, 'shutter': 1, 'fps': 100}}"));
    shell_ok("topple simulate a.json -o a.tpk && for n in 1 7; do topple render a.tpk -o $n.png"
             " --frame 2 --threads $n; done && cmp 1.png 7.png");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(only_a_movie_needs_ffmpeg),
        SCRATCH_TEST(timings_list_every_stage_and_change_nothing),
        SCRATCH_TEST(a_blurred_crowd_is_the_same_on_any_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
