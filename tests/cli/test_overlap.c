// Rendering while simulating: the same bytes as in turn, and failures that lose nothing.
#include "tests/support/check.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

// 21 frames. 600 balls are enough for the simulation to use several threads.
static void write_shower(const char *camera, const char *script) {
    write_scene("a.json",
                json_text("{'time': {'duration': 1, 'fps': 20}, 'script': 'a.lua', 'bodies':"
                          " [{'shape': 'plane'}, {'name': 'ball', 'radius': 0.04, 'position': [0,"
                          " 1, 0], 'generate': {'type': 'grid', 'count': [10, 6, 10], 'spacing': "
                          "0.1}}], 'camera':"
                          " {%s}, 'render': {'width': 64, 'height': 48, 'mode': 'phong',"
                          " 'samples': 1, 'shutter': 0.5}}",
                          camera));
    shell_ok("echo 'function update() %s end' > a.lua", script);
}

#define STILL_CAMERA "'position': [0, 1, 4], 'look_at': [0, 0.5, 0]"
#define FAILS_LATE "if get_time() > 0.9 then error(\"too late\") end"

static void the_bytes_are_those_of_one_thread(void **unused) {
    static const char *const cases[][2] = {
        {STILL_CAMERA, "movie a.json -o $out/a.mp4"},
        {STILL_CAMERA, "movie a.json -o $out/a.mp4 --mode path --fps 7"},
        {STILL_CAMERA, "render a.json -o $out/a --frames 2:11:3"},
        {STILL_CAMERA, "render a.json -o $out/a --runs $out/runs --set render.color_by=speed"},
        {"'orbit': 30", "movie a.json -o $out/a.mp4"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_shower(cases[i][0], "");
        shell_ok("rm -rf 1 2 5; for out in 1 2 5; do topple %s --threads $out || exit 1; done;"
                 " diff -r 1 2 && diff -r 1 5",
                 cases[i][1]);
    }
}

static void frames_appear_before_the_simulation_ends(void **unused) {
    // The script's output fills a pipe that is not read until there is a frame.
    write_shower(STILL_CAMERA, "if get_time() > 2 then print((\"x\"):rep(4000)) end");
    shell_ok("topple movie a.json --threads 2 --set time.duration=5"
             " --set 'bodies.ball.generate.count=[1,1,1]' 2>&1 | {"
             " timeout 20 sh -c 'until [ -e out/a/frame_00000.png ]; do sleep 0.02; done' &&"
             " test ! -e out/a.tpk; found=$?; cat > /dev/null; exit $found; }");
    shell_ok("test -e out/a.tpk && test -e out/a.mp4");
}

static void a_failed_simulation_is_reported_and_leaves_no_run(void **unused) {
    write_shower(STILL_CAMERA, FAILS_LATE);
    shell_refused("topple movie a.json --threads 3", "too late");
    assert_string_equal(shell_ok("find out -type f ! -name 'frame_*.png'"), "");
    shell_refused("topple movie a.json --threads 3", "too late");
    write_shower(STILL_CAMERA, "");
    shell_ok("topple movie a.json --threads 3 && topple movie a.json --threads 1 -o fresh/a.mp4 &&"
             " diff -r out fresh");
}

static void a_failed_simulation_spares_the_old_film(void **unused) {
    write_shower(STILL_CAMERA, "");
    shell_ok("topple movie a.json && cp -r out old");
    write_shower(STILL_CAMERA, FAILS_LATE);
    shell_refused("topple movie a.json --threads 3", "too late");
    shell_refused("topple movie a.json --threads 3 --force", "too late");
    shell_ok("diff -r out old");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(the_bytes_are_those_of_one_thread),
        SCRATCH_TEST(frames_appear_before_the_simulation_ends),
        SCRATCH_TEST(a_failed_simulation_is_reported_and_leaves_no_run),
        SCRATCH_TEST(a_failed_simulation_spares_the_old_film),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
