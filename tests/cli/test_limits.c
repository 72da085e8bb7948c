// What is over a limit is refused, by name, before memory is taken for it.
#include "tests/support/check.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

// Far below what any of these inputs would need, and above what a sanitizer adds.
enum { MAX_MEGABYTES = 400 };

static void assert_refused_lightly(const char *arguments, const char *message) {
    const Outcome *outcome =
        shell("python3 -c 'import os, sys; _, status, usage = os.wait4(os.spawnv(os.P_NOWAIT,"
              " sys.argv[1], sys.argv[1:]), 0); print(usage.ru_maxrss >> 10);"
              " sys.exit(status >> 8)' \"$TOPPLE\" %s",
              arguments);
    assert_contains(outcome->err, message);
    assert_int_equal(outcome->status, 2);
    assert_in_range(strtol(outcome->out, NULL, 10), 1, MAX_MEGABYTES);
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

// Each command writes an input that is at the limit for N = 0, and just over it for N = 1.
static void each_limit_is_where_the_manual_says(void **unused) {
    const char *cases[][2] = {
        {"printf '{\"bodies\": [{\"radius\": 1.%0*d}]}' $((61 + N)) 0", "limit of 63 bytes"},
        {"printf '{\"bodies\": [{\"name\": \"%0*d\"}]}' $((200 + N)) 0", "1 to 200 bytes"},
        {"echo \"{\\\"bodies\\\": [{}], \\\"render\\\": {\\\"depth\\\": $((64 + N))}}\"", "to 64"},
        {"echo '{\"bodies\": [{}], \"render\": {\"ramps\": ['; seq -f '{\"at\": %ge-3, \"speed\": "
         "1},' $((1000 + "
         "N));"
         " echo ']}}'",
         "limit of 1000"},
        {"printf t,x,y,; seq -s, -f c%g $((997 + N)); seq -s, $((1000 + N))",
         "limit of 1000 columns"},
        {"yes title | head -$((1000 + N)); echo t,x,y; echo 0,1,2", "limit of 1000 lines"},
        {"echo t,x,y,type; seq -f 0,1,2,%g $((10000 + N))", "limit of 10000 types"},
        {"echo t,x,y,shape; yes 0,1,2,plane | head -$((100 + N))", "limit of 100 planes"},
        {"echo t,x,y; echo 0,1,2; echo 1,$((1 + N))e30,2", "limit of 1e+30"},
        {"echo t,x,y; printf '0,1,%*d\\n' $((1048572 + N)) 2", "limit of 1048576 bytes"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell_ok("for N in 0 1; do { %s; } >$N; done; topple check 0", cases[i][0]);
        shell_refused("topple check 1", cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_scene_over_a_limit_is_refused),
        SCRATCH_TEST(a_file_over_a_limit_is_refused),
        SCRATCH_TEST(each_limit_is_where_the_manual_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
