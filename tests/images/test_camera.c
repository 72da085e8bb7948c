// The camera's lens and motion, against closed forms.
#include "animation/curve.h"
#include "core/math/random.h"
#include "tests/support/check.h"
#include "tests/support/movie_fixture.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

#define DRIFTING                                                                                   \
    "'time': {'duration': 2}, 'physics': {'gravity': [0, 0, 0]}, 'bodies': [{'name': 'ball', "     \
    "'velocity': [3, 0, -1]}, {'name': 'post', 'position': [0, 5, -7], 'fixed': true}]"
#define BOUNCING                                                                                   \
    "'bodies': [{'shape': 'plane'}, {'name': 'ball', 'radius': 0.1, 'position': [0, 1.1, 0], "     \
    "'velocity': [2, 0, 0], 'material': {'restitution': 0.9, 'friction': 0}}]"
#define PLACED "'position': [0, 0, 10], 'look_at': [0, 0, 0]"

static View view_at(const MovieFixture *movie, double frame) {
    return animation_view(&movie->animation, frame);
}

static Vec3 target_at(const MovieFixture *movie, double frame) {
    View view = view_at(movie, frame);
    return vec3_add_scaled(view.position, view.forward, view.distance);
}

// Of the camera, over the whole movie, in metres a frame squared.
static double max_acceleration(const MovieFixture *movie) {
    const double step = 0.125;
    double max = 0;
    for (long i = 1; i < 8 * movie_last_frame(movie); i++) {
        double frame = (double)i * step;
        Vec3 middle = vec3_lerp(view_at(movie, frame - step).position,
                                view_at(movie, frame + step).position, 0.5);
        max = fmax(max, 2 * vec3_distance(middle, view_at(movie, frame).position));
    }
    return max / (step * step);
}

static void the_lens_follows_its_keys(void **unused) {
    MovieFixture *movie = movie_fixture_create(json_text("{'camera': {" PLACED
                                                         ", 'f_stop': 2, 'fov': %g}, " DRIFTING "}",
                                                         2 * atan(12.0 / 50) * 180 / PI));
    assert_near(view_at(movie, 0).aperture, 0.025, 1e-12); // a 50 mm lens
    assert_near(view_at(movie, 0).focus, 10, 1e-12);
    movie_fixture_free(movie);

    movie = movie_fixture_create(json_text("{'camera': {" PLACED
                                           ", 'projection': 'orthographic', 'view_height': 6, "
                                           "'aperture': 0.1, 'focus': 'ball'}, " DRIFTING "}"));
    View view = view_at(movie, 90.5);
    assert_true(view.orthographic && view.aperture == 0.1);
    assert_near(view.half_height * view.distance, 3, 1e-12);
    assert_near(view.focus, 10 + 90.5 / 60, 1e-9);
    movie_fixture_free(movie);
}

static void focus_is_pulled_from_a_distance_to_a_body_and_on_to_another(void **unused) {
    MovieFixture *movie = movie_fixture_create(json_text(
        "{'camera': {" PLACED ", 'aperture': 0.1, 'focus': 4, 'ease': 'linear', 'path': [{'time': "
        "0}, {'time': 0.5, 'focus': 'ball'}, {'time': 1}, {'time': 2, 'focus': 'post'}]}, " DRIFTING
        "}"));
    const double expected[][2] = {
        {0, 4}, {15, (4 + 10.25) / 2}, {45, 10.75}, {90, (11.5 + 17) / 2}, {120, 17}};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_near(view_at(movie, expected[i][0]).focus, expected[i][1], 1e-9);
    movie_fixture_free(movie);
}

static void a_path_meets_its_keys_and_carries_values_over(void **unused) {
    MovieFixture *movie = movie_fixture_create(json_text(
        "{'camera': {'fov': 30, 'path': [{'time': 0.25, " PLACED
        "}, {'time': 1, 'position': [8, 2, "
        "5]}, {'time': 1.5, 'position': [9, 2, -4], 'fov': 60, 'up': [3, 0, 0]}]}, " DRIFTING "}"));
    assert_vec3_near(view_at(movie, -3).position, ((Vec3){0, 0, 10}), 0);
    assert_vec3_near(view_at(movie, 15).position, ((Vec3){0, 0, 10}), 0);
    assert_vec3_near(view_at(movie, 60).position, ((Vec3){8, 2, 5}), 1e-12);
    assert_vec3_near(view_at(movie, 999).position, ((Vec3){9, 2, -4}), 0);
    assert_near(view_at(movie, 40).half_height, tan(PI / 12), 1e-12);
    assert_near(view_at(movie, 90).half_height, tan(PI / 6), 1e-12);
    assert_near(view_at(movie, 75).position.y, 2, 1e-12);
    assert_vec3_near(view_at(movie, 75).world_up, ((Vec3){sqrt(0.5), sqrt(0.5), 0}), 1e-12);
    assert_vec3_near(target_at(movie, 77.7), vec3_splat(0), 1e-12);
    // A corner at a key, or a sudden start, would show here as about 2.
    assert_below(max_acceleration(movie), 0.05);
    movie_fixture_free(movie);
}

static void each_ease_has_its_closed_form(void **unused) {
    const struct {
        const char *name;
        double quarter_way;
    } eases[] = {{"smooth", 0.15625}, {"linear", 0.25},    {"in", 0.0625},
                 {"out", 0.4375},     {"in-out", 0.15625}, {"cut", 0}};
    for (size_t i = 0; i < COUNT_OF(eases); i++) {
        MovieFixture *movie = movie_fixture_create(
            json_text("{'camera': {" PLACED ", 'path': [{'time': 0}, {'time': 1, "
                      "'position': [1, 0, 10], 'ease': '%s'}]}, " DRIFTING "}",
                      eases[i].name));
        assert_near(view_at(movie, 15).position.x, eases[i].quarter_way, 1e-12);
        assert_near(view_at(movie, 60).position.x, 1, 1e-12);
        // No shutter sees both sides of a cut.
        if (eases[i].quarter_way == 0)
            assert_true(view_at(movie, 59.49).position.x == 0 &&
                        view_at(movie, 59.5).position.x == 1);
        movie_fixture_free(movie);
    }
}

static void a_curve_never_overshoots_and_has_no_corner_between_smooth_moves(void **unused) {
    Random random = {5};
    for (int trial = 0; trial < 2000; trial++) {
        double times[5] = {0}, values[5];
        for (int i = 0; i < 5; i++) {
            times[i] = i ? times[i - 1] + random_uniform(&random, 0.1, 3) : 0;
            values[i] = random_uniform(&random, -5, 5);
        }
        CurveSpan before = {{times[0], times[1], times[2], times[3]}, .time = times[2] - 1e-7};
        CurveSpan after = {{times[1], times[2], times[3], times[4]}, .time = times[2] + 1e-7};
        assert_near((values[2] - curve_evaluate(&before, values)) / 1e-7,
                    (curve_evaluate(&after, values + 1) - values[2]) / 1e-7, 2e-3);
        for (int i = 0; i < 3; i++)
            before.eases[i] = (Ease)random_uniform(&random, 0, EASE_CUT + 1);
        before.time = random_uniform(&random, times[1], times[2]);
        assert_near(curve_evaluate(&before, values), (values[1] + values[2]) / 2,
                    fabs(values[1] - values[2]) / 2 + 1e-12);
    }
}

#define SLOW_MOTION "'render': {'ramps': [{'at': 0.5, 'speed': 0.1, 'duration': 0.2}]}, "

static void an_orbit_and_a_path_keep_the_pace_of_the_movie_through_slow_motion(void **unused) {
    MovieFixture *movie = movie_fixture_create(
        json_text("{'camera': {" PLACED ", 'orbit_speed': 30}, " SLOW_MOTION DRIFTING "}"));
    for (int frame = 0; frame < movie_last_frame(movie); frame++) {
        double angle = (frame + 0.3) / 60 * PI / 6;
        assert_vec3_near(view_at(movie, frame + 0.3).position,
                         ((Vec3){10 * sin(angle), 0, 10 * cos(angle)}), 1e-9);
    }
    movie_fixture_free(movie);

    movie = movie_fixture_create(
        json_text("{'camera': {" PLACED ", 'ease': 'linear', 'path': [{'time': 0}, "
                  "{'time': 1, 'position': [6, 0, 10]}]}, " SLOW_MOTION DRIFTING "}"));
    double arrival = timeline_frame(&movie->animation.timeline, 1);
    assert_near(animation_time(&movie->animation, arrival), 1, 1e-12);
    assert_near(view_at(movie, arrival / 3).position.x, 2, 1e-9);
    movie_fixture_free(movie);
}

static void an_orbit_from_overhead_turns_the_picture(void **unused) {
    MovieFixture *movie = movie_fixture_create(json_text(
        "{'camera': {'position': [0, 9, 0], 'look_at': [0, 0, 0], 'orbit': 90}, " DRIFTING "}"));
    assert_vec3_near(view_at(movie, 120).right, ((Vec3){0, 0, -1}), 1e-12);
    movie_fixture_free(movie);
}

static void following_has_no_lag_from_the_first_frame_to_the_last(void **unused) {
    for (int travels = 0; travels < 2; travels++) {
        MovieFixture *movie =
            movie_fixture_create(json_text("{'camera': {'position': [0, 1, 9], 'follow': 'ball', "
                                           "'travel': %s}, " SLOW_MOTION DRIFTING "}",
                                           travels ? "true" : "false"));
        for (long half = 0; half <= 2 * movie_last_frame(movie); half++) {
            double frame = (double)half / 2;
            Vec3 ball = movie_position(movie, "ball", frame);
            assert_vec3_near(target_at(movie, frame), ball, 1e-9);
            assert_vec3_near(view_at(movie, frame).position,
                             vec3_add_scaled((Vec3){0, 1, 9}, ball, travels), 1e-9);
        }
        movie_fixture_free(movie);
    }
}

static void following_glides_through_bounces_and_keeps_the_ball_in_view(void **unused) {
    MovieFixture *movie = movie_fixture_create(
        json_text("{'camera': {'follow': 'ball', 'orbit': 10}, " BOUNCING "}"));
    assert_below(max_acceleration(movie) * 60 * 60, 9.81);
    for (int frame = 0; frame <= 240; frame++) {
        View view = view_at(movie, frame);
        Vec3 ball = view_project(&view, movie_position(movie, "ball", frame));
        assert_near(ball.x, 0, 1e-9);
        assert_near(ball.y, 0, 0.9);
        assert_near(view.focus, ball.z, 1e-9);
        assert_below(view.distance, 4);
    }
    movie_fixture_free(movie);

    movie =
        movie_fixture_create(json_text("{'camera': {'follow': 1, 'smoothing': 0}, " BOUNCING "}"));
    for (int tenth = 0; tenth < 1000; tenth++)
        assert_vec3_near(target_at(movie, tenth / 10.0),
                         movie_position(movie, "ball", tenth / 10.0), 1e-9);
    movie_fixture_free(movie);
}

static void a_late_body_is_awaited_and_a_group_is_followed_by_its_middle(void **unused) {
    const char *scene =
        "{'camera': {'follow': '%s'}, 'physics': {'gravity': [0, 0, 0]}, 'bodies': "
        "[{'name': 'drop', 'radius': 0.1, 'position': [5, 5, 0], 'velocity': [1, 0, "
        "0], 'generate': {'type': 'emitter', 'count': 2, 'start': 1.01, 'rate': 1}}]}";
    MovieFixture *movie = movie_fixture_create(json_text(scene, "drop_1"));
    assert_near(target_at(movie, 0).x, 5, 1e-9);
    assert_vec3_near(target_at(movie, 200), movie_position(movie, "drop_1", 200), 1e-9);
    assert_below(max_acceleration(movie) * 60 * 60, 3);
    movie_fixture_free(movie);
    movie = movie_fixture_create(json_text(scene, "drop"));
    assert_near(target_at(movie, 240).x, 5 + (2.99 + 1.99) / 2, 1e-9);
    movie_fixture_free(movie);
}

static void contradictions_and_unknown_bodies_are_found_by_check(void **unused) {
    const char *cases[][2] = {
        {"'follow': 'bal'",
         "camera.follow: there is no body \"bal\"; the nearest name is \"ball\""},
        {"'follow': 7", "there is no body 7"},
        {"'follow': 0", "is a plane"},
        {"'follow': 1.5", "a name, or a whole number"},
        {"'aperture': 1, 'focus': 'bull'", "camera.focus: there is no body"},
        {"'f_stop': 1, 'path': [{'time': 0}, {'time': 1, 'focus': 'x'}]", "camera.path[1].focus"},
        {"'focus': 3", "everything is sharp"},
        {"'aperture': 1, 'f_stop': 2", "not both"},
        {"'orbit': 1, 'orbit_speed': 2", "not both"},
        {"'view_height': 3", "does not apply when \"projection\" is \"perspective\""},
        {"'travel': true", "only with \"follow\""},
        {"'path': [{'time': 1}]", "two keys or more"},
        {"'path': [{'time': 1}, {'time': 1}]", "camera.path[1].time: must be later"},
        {"'path': [{'time': 0}, {'time': 1, 'up': [0, -2, 0]}]", "opposite"},
        {"'path': [{'time': 0}, {'time': 1, 'view_height': 2}]", "zooms by \"fov\""},
        {PLACED ", 'path': [{'time': 0}, {'time': 1, 'position': [0, 0, 0]}]", "the same point"},
        {"'follow': 1, 'path': [{'time': 0}, {'time': 1, 'look_at': [0, 0, 0]}]",
         "aims the camera"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_scene("a.json", json_text("{'camera': {%s}, " BOUNCING "}", cases[i][0]));
        shell_refused("topple check a.json", cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(the_lens_follows_its_keys),
        SCRATCH_TEST(focus_is_pulled_from_a_distance_to_a_body_and_on_to_another),
        SCRATCH_TEST(a_path_meets_its_keys_and_carries_values_over),
        SCRATCH_TEST(each_ease_has_its_closed_form),
        cmocka_unit_test(a_curve_never_overshoots_and_has_no_corner_between_smooth_moves),
        SCRATCH_TEST(an_orbit_and_a_path_keep_the_pace_of_the_movie_through_slow_motion),
        SCRATCH_TEST(an_orbit_from_overhead_turns_the_picture),
        SCRATCH_TEST(following_has_no_lag_from_the_first_frame_to_the_last),
        SCRATCH_TEST(following_glides_through_bounces_and_keeps_the_ball_in_view),
        SCRATCH_TEST(a_late_body_is_awaited_and_a_group_is_followed_by_its_middle),
        SCRATCH_TEST(contradictions_and_unknown_bodies_are_found_by_check),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
