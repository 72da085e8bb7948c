// A path-traced film's frames depend on their anchors, but not on which frames are asked for, how,
// or on how much of the run has been simulated.
#include "core/math/random.h"
#include "tests/support/check.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

#include <sys/resource.h>

static const struct {
    const char *camera, *render;
} LOOKS[] = {
    {"", ""},
    {", 'orbit': 6", ", 'shutter': 1"},
    {", 'follow': 'ball'", ", 'background': 'transparent', 'bits': 16"},
    {"", ", 'shutter': 0.5, 'speed': 0.4, 'fps': 24"},
};

// A ball rolls on while others enter. The film has that many frames.
static void write_film(long frames, size_t look, Random *random) {
    write_scene(
        "a.json",
        json_text("{'time': {'duration': %.9g}, 'bodies': [{'shape': 'plane'}, {'name': 'ball',"
                  " 'radius': 0.3, 'position': [0, 0.5, 0], 'velocity': [%g, 0, %g]}, {'radius':"
                  " 0.1, 'position': [-1, 1, 0], 'generate': {'type': 'emitter', 'count': 2,"
                  " 'start': %g}}], 'camera': {'position': [0, 2, 5], 'look_at': [0, 0.5, 0]%s},"
                  " 'render': {'width': 50, 'height': 30%s}}",
                  (double)(frames - 1) / 60, random_uniform(random, -1, 1),
                  random_uniform(random, -1, 1), random_uniform(random, 0, 0.5), LOOKS[look].camera,
                  LOOKS[look].render));
}

static long random_below(Random *random, long limit) {
    return (long)random_uniform(random, 0, (double)limit);
}

static void check_part(const char *input, char *flags, Random *random) {
    shell_ok("rm -rf part; topple render %s -o part %s --threads %ld && cd part &&"
             " for f in *.png; do cmp $f ../whole/$f || exit; done",
             input, flags, 1 + random_below(random, 4));
    free(flags);
}

static void any_part_of_a_film_has_the_films_bytes(void **unused) {
    Random random = {21};
    for (size_t look = 0; look < COUNT_OF(LOOKS); look++) {
        long frames = 66 + random_below(&random, 12);
        write_film(frames, look, &random);
        shell_ok("rm -rf whole; topple simulate a.json -o a.tpk && topple render a.tpk -o whole");
        for (int round = 0; round < 4; round++) {
            const char *input = round % 2 ? "a.tpk" : "a.json";
            long first = random_below(&random, frames),
                 last = first + random_below(&random, frames - first);
            check_part(input, text_format("--frame %ld", round < 2 ? first : first / 16 * 16),
                       &random);
            check_part(input,
                       round < 2 ? text_format("--shard %ld/7", random_below(&random, 7))
                                 : text_format("--frames %ld:%ld:%ld", first, last,
                                               1 + random_below(&random, 16)),
                       &random);
        }
    }
}

static void a_resumed_movie_equals_a_fresh_one(void **unused) {
    Random random = {22};
    for (size_t look = 0; look < 2; look++) {
        write_film(70, look, &random);
        shell_ok("rm -rf fresh out; topple movie a.json -o fresh/a.mp4 --threads 1 &&"
                 " cp -r fresh out && rm -f out/a.mp4 out/a/frame_00032.png out/a/frame_000?%ld.png"
                 " && topple movie a.json -o out/a.mp4 --threads 3 && diff -r fresh out",
                 random_below(&random, 10));
    }
}

// The last span is cut short, and may hold no frame between its anchors.
static void short_films_end_alike_alone_and_in_order(void **unused) {
    const long lengths[] = {1, 2, 3, 6, 32, 33, 34, 35};
    Random random = {23};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        write_film(lengths[i], i % 2, &random);
        shell_ok(
            "rm -rf whole; topple render a.json -o whole && test $(ls whole/*.png | wc -l) = %ld",
            lengths[i]);
        check_part("a.json", text_format("--frame %ld", lengths[i] - 1), &random);
        check_part("a.json", text_format("--frame %ld", (lengths[i] - 1) * 31 / 32), &random);
    }
}

// The anchor after frame 32 is at most frame 64, which this run never reaches.
static void frames_before_a_failure_can_be_rendered(void **unused) {
    Random random = {25};
    write_film(80, 0, &random);
    shell_ok("echo 'n = 0 function update() n = n + 1 assert(n < 50) end' > a.lua &&"
             " topple render a.json -o sound --frames 0:32 &&"
             " topple render a.json -o whole --set script=a.lua --frames 0:49 --threads 1 &&"
             " for f in 00007 00032; do topple compare sound/frame_$f.png whole/frame_$f.png || "
             "exit; done &&"
             " ! topple render a.json -o late --set script=a.lua --frames 49:50");
    check_part("a.json --set script=a.lua", text_format("--frame 49"), &random);
    shell_ok("topple render a.json -o live --set script=a.lua --frames 0:49 --threads 3 &&"
             " diff -r whole live");
}

// It runs first, since it reads the peak of the largest process so far.
static void memory_does_not_grow_with_length(void **unused) {
#ifdef __SANITIZE_ADDRESS__
    skip(); // the sanitizer's own memory would be counted
#endif
    long peaks[2]; // kB
    for (int i = 0; i < 2; i++) {
        write_film(i ? 700 : 70, 0, &(Random){24});
        shell_ok("topple render a.json --size 240x136 --samples 1 --threads 2");
        struct rusage usage;
        assert_int_equal(getrusage(RUSAGE_CHILDREN, &usage), 0);
        peaks[i] = usage.ru_maxrss;
    }
    assert_below((double)peaks[1], 1.1 * (double)peaks[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(memory_does_not_grow_with_length),
        SCRATCH_TEST(any_part_of_a_film_has_the_films_bytes),
        SCRATCH_TEST(a_resumed_movie_equals_a_fresh_one),
        SCRATCH_TEST(short_films_end_alike_alone_and_in_order),
        SCRATCH_TEST(frames_before_a_failure_can_be_rendered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
