// Speed ramps: their curve, their events, and the commands that count frames.
#include "core/math/random.h"
#include "tests/support/check.h"
#include "tests/support/movie_fixture.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

// Two blocks settle by a hair. The ball lands at 0.2 s, strikes the pin at 1 s, and the pin
// reaches the wall at 1.5 s.
#define ALLEY                                                                                      \
    "'time': {'duration': 2, 'fps': 20}, 'physics': {'gravity': [0, -10, 0]}, 'materials': "       \
    "{'ice': {'friction': 0}, 'hard': {'friction': 0, 'restitution': 1}}, 'bodies': [{'shape': "   \
    "'plane'}, {'name': 'ball', 'position': [-5, 0.7, 0], 'velocity': [4, 0, 0], 'material': "     \
    "'ice'}, {'name': 'pin', 'position': [0, 0.5, 0], 'material': 'hard'}, {'name': 'wall', "      \
    "'shape': 'box', 'position': [3, 0.5, 0], 'fixed': true}, {'name': 'blocks', 'shape': 'box', " \
    "'size': [0.2, 0.2, 0.2], 'position': [0, 0.203, 3], 'generate': {'type': 'grid', 'count': "   \
    "[1, 2, 1], 'spacing': 0.202}}]"

static double speed_at(const TimeRemap *remap, double film_time) {
    return (time_remap_run_time(remap, film_time + 1e-7) -
            time_remap_run_time(remap, film_time - 1e-7)) /
           2e-7;
}

static double speed_in_run(const TimeRemap *remap, double time) {
    return speed_at(remap, time_remap_film_time(remap, time));
}

static void one_ramp_has_its_closed_form(void **unused) {
    TimeRemap remap = time_remap_build((SpeedRamp){0, 4, 1}, &(SpeedRamp){1, 1.5, 0.1, 0.4}, 1);
    // Each change of speed covers 0.22 s of the run.
    assert_near(remap.film_length, 3.5 - 0.44 + 0.8 + 5, 1e-12);
    assert_near(time_remap_run_time(&remap, 0.78), 0.78, 1e-12);
    assert_near(speed_at(&remap, 0.98), 0.55, 1e-6);
    assert_near(time_remap_run_time(&remap, 1.18), 1, 1e-12);
    assert_near(time_remap_run_time(&remap, 6.18), 1.5, 1e-12);
    free(remap.segments.items);
}

static void the_slowest_ramp_wins_and_a_short_gap_stays_slow(void **unused) {
    SpeedRamp ramps[] = {{0, 9, 4, 0.1}, {2, 3, 0.5, 0.1}, {2.5, 4, 0.2, 0.1}};
    TimeRemap remap = time_remap_build((SpeedRamp){0, 9, 1}, ramps, 3);
    const double expected[][2] = {{1, 4}, {2.1, 0.5}, {2.7, 0.2}, {3.9, 0.2}, {7, 4}};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_near(speed_in_run(&remap, expected[i][0]), expected[i][1], 1e-6);
    free(remap.segments.items);
    remap = time_remap_build((SpeedRamp){0, 4, 1},
                             (SpeedRamp[]){{1, 2, 0.1, 0.3}, {2.09, 3, 0.1, 0.3}}, 2);
    assert_near(speed_in_run(&remap, 2.045), 0.2, 1e-6);
    free(remap.segments.items);
}

static void any_ramps_give_a_smooth_rising_curve_over_the_whole_run(void **unused) {
    Random random = {7};
    for (int trial = 0; trial < 300; trial++) {
        SpeedRamp ramps[5];
        size_t count = (size_t)trial % 6;
        for (SpeedRamp *ramp = ramps; ramp < ramps + count; ramp++) {
            ramp->start = random_uniform(&random, -1, 4);
            ramp->end = ramp->start + random_uniform(&random, 0.01, 2);
            ramp->speed = exp(random_uniform(&random, -4, 2));
            ramp->ease = random_uniform(&random, 0.05, 1);
        }
        TimeRemap remap = time_remap_build((SpeedRamp){0, 4, 1}, ramps, count);
        assert_near(time_remap_run_time(&remap, 0), 0, 1e-12);
        assert_near(time_remap_run_time(&remap, remap.film_length), 4, 1e-9);
        for (size_t i = 1; i < remap.segments.count; i++) {
            const TimeRemapSegment *segment = &remap.segments.items[i];
            assert_near(time_remap_run_time(&remap, segment->film_start - 1e-11),
                        segment->run_start, 1e-9);
            assert_near(segment[-1].last_speed, segment->first_speed, 1e-12);
        }
        double time = random_uniform(&random, -1, 5);
        assert_near(time_remap_run_time(&remap, time_remap_film_time(&remap, time)), time, 1e-9);
        assert_true(speed_in_run(&remap, time) > 0.018);
        free(remap.segments.items);
    }
}

static void without_ramps_frames_show_exact_times(void **unused) {
    MovieFixture *movie =
        movie_fixture_create(json_text("{'render': {'fps': 29.97, 'speed': 0.3}, " ALLEY "}"));
    assert_int_equal(movie_last_frame(movie), 200);
    for (long frame = 0; frame < 200; frame++)
        assert_true(animation_time(&movie->animation, (double)frame) ==
                    rate_time((Rate){30000, 1001}, frame) * 0.3);
    assert_true(animation_time(&movie->animation, -0.5) == 0);
    assert_true(animation_time(&movie->animation, 200) == 2);
    movie_fixture_free(movie);
}

// When a ramp with these keys begins.
static double start_of(const char *keys, const char *rest_of_scene) {
    MovieFixture *movie = movie_fixture_create(json_text(
        "{'render': {'ramps': [{%s, 'speed': 0.5, 'ease': 0}]}, %s}", keys, rest_of_scene));
    const TimeRemapSegment *segment = movie->animation.timeline.remap.segments.items;
    double start = segment[segment->first_speed != 0.5].run_start;
    movie_fixture_free(movie);
    return start;
}

static void events_are_what_a_viewer_would_notice(void **unused) {
    assert_near(start_of("'at': 'first impact'", ALLEY), 1, 1e-3);
    assert_near(start_of("'at': 'first collision', 'offset': -0.25", ALLEY), 0.75, 1e-3);
    assert_near(start_of("'at': 'first contact'", ALLEY), 0.2, 1e-3);
    assert_near(start_of("'at': 'first impact', 'body': 'ball', 'with': 0", ALLEY), 0.2, 1e-3);
    assert_near(start_of("'at': 'first impact', 'body': 'wall'", ALLEY), 1.5, 1e-3);
    assert_near(start_of("'at': 'hardest impact'", ALLEY), 1.5, 1e-3);
    assert_near(start_of("'at': 'rest', 'body': 'blocks'", ALLEY), 0.05, 0.051);

    const char *drop = "'physics': {'gravity': [0, -10, 0]}, 'bodies': [{'shape': 'plane'}, "
                       "{'position': [0, 5.5, 0]}]";
    assert_near(start_of("'at': 'first impact'", drop), 1, 1e-3);
    assert_near(start_of("'at': 'rest'", drop), 1, 0.04);
    const char *thrown =
        "'physics': {'gravity': [0, -10, 0], 'bounds': {'min': [-9, 0, -9], 'max': [6.5, 9, 9]}}, "
        "'bodies': [{'position': [0, 5.5, 0], 'velocity': [3, 0, 0]}]";
    assert_near(start_of("'at': 'first contact'", thrown), 1, 1e-3);
    assert_near(start_of("'at': 'first impact'", thrown), 2, 1e-3);
}

#define SMALL "'render': {'width': 48, 'height': 32, 'mode': 'phong', 'samples': 1, "

static void every_command_agrees_on_a_film_whose_length_depends_on_the_run(void **unused) {
    // From the impact at 1 s to 1.5 s takes 1 s of film, so 2.5 s in all.
    write_scene("a.json",
                json_text("{'camera': {'follow': 'ball', 'orbit': 40}, " SMALL "'ramps': [{'at': "
                          "'first impact', 'until': 1.5, 'speed': 0.5, 'ease': 0}]}, " ALLEY "}"));
    assert_contains(shell_ok("topple check a.json"), "frames: known once");
    assert_contains(shell_ok("topple info a.json --json"), "\"frames\": 51,");
    assert_contains(shell_ok("topple info a.json --json --no-audit"), "\"frames\": 51,");
    shell_ok("topple movie a.json -o a.mp4 && test $(ls a | wc -l) = 51");
    assert_contains(shell_ok("topple check a.tpk"), "frames: 51)");
    shell_ok("topple render a.tpk -o b --threads 1 && diff -r a b");
    shell_ok("for i in 2 0 1; do topple render a.json -o c --shard $i/3; done && diff -r a c");
    shell_ok("topple render a.json -o d.png --frame 50 && cmp d.png a/frame_00050.png");
    shell_ok("topple render a.json -o e --frames 20:30:5 && cmp e/frame_00025.png "
             "a/frame_00025.png && test $(ls e | wc -l) = 3");
    shell_refused("topple render a.json -o d.png --frame 51", "the film's frames are 0 to 50");
    shell_ok("topple render a.json -o b --set render.ramps.0.speed=1 && test $(ls b | wc -l) = 41");
}

static void a_frame_renders_alone_when_only_the_start_is_simulated(void **unused) {
    write_scene("a.json", json_text("{'camera': {'position': [0, 2, 9], 'look_at': [0, 0, 0], "
                                    "'orbit': 90}, " SMALL "'ramps': [{'at': 0.2, 'speed': 4, "
                                    "'duration': 1}]}, " ALLEY "}"));
    shell_ok("topple render a.json -o a && topple render a.json -o b.png --frame 9 && "
             "cmp b.png a/frame_00009.png");
}

static void a_ramp_that_cannot_be_placed_is_an_error(void **unused) {
    const char *cases[][3] = {
        {"check", "'at': 'frist impact'", "the nearest is \"first impact\""},
        {"check", "'at': 'rest', 'body': 'pun'", "ramps[0].body: there is no body \"pun\""},
        {"check", "'at': 1, 'body': 'pin'", "must be an event"},
        {"check", "'at': 'first impact', 'with': 'pin'", "needs a \"body\""},
        {"check", "'at': 1, 'until': 2, 'duration': 1", "not both"},
        {"check", "'at': 1, 'until': 0.5", "not after its start"},
        {"check", "'at': 3", "the run ends at 2 s"},
        {"check", "'at': 0, 'offset': -1", "before the run starts"},
        {"info", "'at': 'rest'", "ramps[0].at: \"rest\" never happens in the run's 2 s"},
        {"render", "'at': 'first impact', 'body': 'blocks'", "never happens to that body"},
        {"movie", "'at': 'first collision', 'body': 'wall'", "never happens"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_scene("a.json",
                    json_text("{" SMALL "'ramps': [{%s, 'speed': 0.5}]}, " ALLEY "}", cases[i][1]));
        char *command = text_format("topple %s a.json", cases[i][0]);
        shell_refused(command, cases[i][2]);
        free(command);
    }
    shell_refused("topple check a.json --set 'render.ramps=[{\"at\": 0, \"speed\": 1e-9}]'",
                  "the limit is");
    shell_refused("topple check $ROOT/tests/unit/version1.tpk --set "
                  "'render.ramps=[{\"at\": \"first impact\", \"speed\": 0.5}]'",
                  "does not record impacts");
}

static void an_optional_ramp_is_left_out_only_if_it_cannot_be_placed(void **unused) {
    const char *starts[] = {"3", "'rest'", "'first collision', 'body': 'wall'", "'first impact'"};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        MovieFixture *movie = movie_fixture_create(json_text(
            "{'render': {'ramps': [{'at': %s, 'speed': 0.5, 'ease': 0, 'optional': true}]}, " ALLEY
            "}",
            starts[i]));
        assert_int_equal(movie_last_frame(movie), i < 3 ? 40 : 50);
        movie_fixture_free(movie);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_ramp_has_its_closed_form),
        cmocka_unit_test(the_slowest_ramp_wins_and_a_short_gap_stays_slow),
        cmocka_unit_test(any_ramps_give_a_smooth_rising_curve_over_the_whole_run),
        SCRATCH_TEST(without_ramps_frames_show_exact_times),
        SCRATCH_TEST(events_are_what_a_viewer_would_notice),
        SCRATCH_TEST(every_command_agrees_on_a_film_whose_length_depends_on_the_run),
        SCRATCH_TEST(a_frame_renders_alone_when_only_the_start_is_simulated),
        SCRATCH_TEST(a_ramp_that_cannot_be_placed_is_an_error),
        SCRATCH_TEST(an_optional_ramp_is_left_out_only_if_it_cannot_be_placed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
