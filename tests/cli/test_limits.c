// What is over a limit is refused, by name, before memory is taken for it.
#include "tests/support/check.h"
#include "tests/support/runs.h"
#include "tests/support/shell.h"

// Far below what any of these inputs would need, and above what a sanitizer adds.
enum { MOST_MEGABYTES = 400 };

static void assert_refused_lightly(const char *arguments, const char *message) {
    const Outcome *outcome =
        shell("python3 -c 'import os, sys; _, status, usage = os.wait4(os.spawnv(os.P_NOWAIT,"
              " sys.argv[1], sys.argv[1:]), 0); print(usage.ru_maxrss >> 10);"
              " sys.exit(status >> 8)' \"$TOPPLE\" %s",
              arguments);
    assert_contains(outcome->err, message);
    assert_int_equal(outcome->status, 2);
    assert_in_range(strtol(outcome->out, NULL, 10), 1, MOST_MEGABYTES);
    shell_ok("! test -e out");
}

#define GRID "{'generate': {'type': 'grid', 'count': [200, 200, 200]}}"

static void a_scene_over_a_limit_is_refused(void **unused) {
    const char *cases[][2] = {
        {"{'bodies': [" GRID ", " GRID "]}",
         "bodies[1].generate: this makes about 16000000 bodies, but the limit is 10000000"},
        {"{'bodies': [" GRID ", {'generate': {'type': 'emitter', 'count': 3000000}}]}", "limit"},
        {"{'bodies': [{'shape': 'box', 'generate': {'type': 'wall', 'length': 1e9, 'rows': 9}}]}",
         "the limit is 10000000"},
        {"{'bodies': [" GRID "], 'time': {'duration': 1e6}}", "60000001 frames, but the limit"},
        {"{'bodies': [{}], 'render': {'speed': 1e-6}}", "240000001 frames, but the limit"},
        {"{'bodies': [" GRID "], 'render': {'width': 16385}}", "to 16384"},
        {"{'bodies': [" GRID "], 'render': {'samples': 65537}}", "to 65536"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_scene("a.json", json_text("%s", cases[i][0]));
        assert_refused_lightly("movie a.json", cases[i][1]);
    }
}

static void a_file_over_a_limit_is_refused(void **unused) {
    shell_ok("truncate -s 3G big.json big.hdr big.stl && echo '{\"bodies\": [{}]}' > a.json &&"
             " printf '#?RADIANCE\\n\\n-Y 30000 +X 30000\\n' > wide.hdr && python3 -c"
             " 'print(\"{\\\"bodies\\\": [\" + \"{},\" * 10000001 + \"]}\")' > many.json");
    assert_refused_lightly("movie big.json", "larger than the limit of 512 MB");
    assert_refused_lightly("batch big.json", "larger than the limit of 16 MB");
    assert_refused_lightly("movie a.json --set sky.file=big.hdr", "limit of 1024 MB");
    assert_refused_lightly("movie a.json --set bodies.0.shape=mesh --set bodies.0.file=big.stl",
                           "limit of 1024 MB");
    assert_refused_lightly("movie a.json --set sky.file=wide.hdr", "over the limit");
    assert_refused_lightly("movie many.json", "there are 10000001, but the limit is 10000000");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_scene_over_a_limit_is_refused),
        SCRATCH_TEST(a_file_over_a_limit_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
