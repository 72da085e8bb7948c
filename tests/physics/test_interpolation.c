// Interpolation between keyframes, against closed forms.
#include "core/math/random.h"
#include "tests/support/check.h"
#include "tests/support/movie_fixture.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

// In radians, for small angles.
static double angle_between(Quat a, Quat b) {
    Quat turn = quat_mul(a, quat_inverse(b));
    return 2 * vec3_length((Vec3){turn.x, turn.y, turn.z});
}

static Quat orientation_between(BodyState from, BodyState to, double time) {
    Frame frame = {.states = {&from, 1, 1}}, next = {.time = 1, .states = {&to, 1, 1}};
    frame_interpolate(&frame, &next, time);
    return from.pose.orientation;
}

static void a_spin_that_changes_evenly_is_exact_however_fast(void **unused) {
    Random random = {1};
    for (int trial = 0; trial < 500; trial++) {
        Vec3 axis = random_direction(&random);
        Quat start = quat_from_turns(random_direction(&random), 0.3);
        double spin = random_uniform(&random, -20, 20), gain = random_uniform(&random, -9, 9);
        double time = random_uniform(&random, 0, 1);
        BodyState from = {.pose.orientation = start, .motion.spin = vec3_scale(axis, spin)};
        BodyState to = {.pose.orientation =
                            quat_integrate(start, vec3_scale(axis, spin + gain / 2)),
                        .motion.spin = vec3_scale(axis, spin + gain)};
        Quat expected = quat_integrate(start, vec3_scale(axis, (spin + gain * time / 2) * time));
        assert_near(angle_between(orientation_between(from, to, time), expected), 0, 1e-12);
    }
}

static void rotations_blend_the_short_way_and_leave_a_keyframe_at_its_spin(void **unused) {
    Vec3 axis = vec3_normalize((Vec3){1, 2, 3});
    BodyState from = {.pose.orientation = quat_from_turns(axis, 0.05)};
    BodyState to = {.pose.orientation = quat_from_turns(axis, 0.95)};
    assert_near(angle_between(orientation_between(from, to, 0.5), QUAT_IDENTITY), 0, 1e-12);
    from.motion.spin = (Vec3){0.2, 0, 0};
    to.motion.spin = (Vec3){0, -0.3, 0};
    const double step = 1e-5;
    Quat early = quat_integrate(from.pose.orientation, vec3_scale(from.motion.spin, step));
    Quat late = quat_integrate(to.pose.orientation, vec3_scale(to.motion.spin, -step));
    assert_near(angle_between(orientation_between(from, to, step), early) / step, 0, 1e-4);
    assert_near(angle_between(orientation_between(from, to, 1 - step), late) / step, 0, 1e-4);
}

static void a_bounce_between_keyframes_follows_its_two_parabolas(void **unused) {
    MovieFixture *movie = movie_fixture_create(json_text(
        "{'time': {'duration': 1, 'fps': 10}, 'render': {'speed': 0.002}, 'bodies': [{'shape': "
        "'plane'}, {'name': 'ball', 'position': [0, 1.5, 0], 'material': {'restitution': 0.8}}]}"));
    double landing = sqrt(2 / 9.81);
    for (int frame = 0; frame <= 5000; frame++) {
        double time = frame / 5000.0, since = time - landing;
        double height = since < 0 ? 1 - 9.81 * time * time / 2
                                  : 0.8 * 9.81 * landing * since - 9.81 * since * since / 2;
        assert_near(movie_position(movie, "ball", frame).y, 0.5 + height, 1e-4);
    }
    movie_fixture_free(movie);
}

static void nothing_sinks_visibly_into_the_floor_under_any_solver(void **unused) {
    for (const char *const *solver = SOLVER_NAMES; *solver; solver++) {
        MovieFixture *movie = movie_fixture_create(json_text(
            "{'time': {'duration': 1.5}, 'physics': {'solver': '%s'}, 'render': {'speed': 0.02}, "
            "'bodies': [{'shape': 'plane'}, {'radius': 0.1, 'position': [3, 2, 0]}, {'radius': "
            "0.1, "
            "'position': [6, 1, 0], 'material': {'restitution': 0.5}}, {'shape': 'box', 'size': "
            "[0.4, 0.2, 0.2], 'position': [0, 2, 0], 'spin': [3, 1, 5], 'material': "
            "{'restitution': 0.3}}]}",
            *solver));
        for (long frame = 0; frame <= movie_last_frame(movie); frame++) {
            const Frame *run = movie_state(movie, (double)frame);
            for (size_t id = 1; id < run->states.count; id++) {
                Pose pose = run->states.items[id].pose;
                Shape shape = movie->run.desc.model.bodies.items[id].shape;
                assert_below(shape_support(shape, pose.orientation, PLANE_NORMAL) - pose.position.y,
                             0.001);
            }
        }
        movie_fixture_free(movie);
    }
}

static void an_interpolator_gives_the_same_whatever_it_read_before(void **unused) {
    MovieFixture *movie = movie_fixture_create(json_text(
        "{'time': {'duration': 1, 'fps': 10}, 'bodies': [{'shape': 'plane'}, {'radius': 0.1, "
        "'position': [0, 0.5, 0], 'generate': {'type': 'emitter', 'count': 9, 'rate': 13}}]}"));
    movie_state(movie, 3);
    assert_true(!movie->interpolator.cache[0].frame.states.items &&
                !movie->interpolator.cache[1].frame.states.items);
    Random random = {2};
    Error error;
    for (int trial = 0; trial < 500; trial++) {
        double frame = floor(random_uniform(&random, 0, 31)) / 3;
        const Frame *cached = movie_state(movie, frame);
        Interpolator fresh = {0};
        assert_ok(interpolator_read_time(&fresh, &movie->run, cached->time, &error));
        assert_near(cached->time, frame / 10, 1e-12);
        assert_int_equal(cached->states.count, fresh.frame.states.count);
        assert_int_equal(cached->impacts.count, fresh.frame.impacts.count);
        for (size_t i = 0; i < cached->states.count; i++) {
            assert_memory_equal(&cached->states.items[i].pose, &fresh.frame.states.items[i].pose,
                                sizeof(Pose));
            cached->states.items[i].pose.position.x = 99; // the result is the caller's to change
        }
        interpolator_free(&fresh);
    }
    movie_fixture_free(movie);
}

static void a_low_memory_interpolator_gives_the_same_from_one_cached_keyframe(void **unused) {
    MovieFixture *movie = movie_fixture_create(json_text(
        "{'time': {'duration': 1, 'fps': 10}, 'bodies': [{'shape': 'plane'}, {'radius': 0.1, "
        "'position': [0, 0.5, 0], 'generate': {'type': 'emitter', 'count': 9, 'rate': 13}}]}"));
    Random random = {3};
    Error error;
    Interpolator low_memory = {.low_memory = true};
    for (int trial = 0; trial < 500; trial++) {
        const Frame *usual = movie_state(movie, floor(random_uniform(&random, 0, 31)) / 3);
        assert_ok(interpolator_read_time(&low_memory, &movie->run, usual->time, &error));
        assert_null(low_memory.cache[1].frame.states.items);
        if (trial % 5 == 0)
            interpolator_keep_only_frame(&low_memory);
        assert_int_equal(usual->states.count, low_memory.frame.states.count);
        for (size_t i = 0; i < usual->states.count; i++)
            assert_memory_equal(&usual->states.items[i].pose,
                                &low_memory.frame.states.items[i].pose, sizeof(Pose));
    }
    interpolator_free(&low_memory);
    movie_fixture_free(movie);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spin_that_changes_evenly_is_exact_however_fast),
        cmocka_unit_test(rotations_blend_the_short_way_and_leave_a_keyframe_at_its_spin),
        SCRATCH_TEST(a_bounce_between_keyframes_follows_its_two_parabolas),
        SCRATCH_TEST(nothing_sinks_visibly_into_the_floor_under_any_solver),
        SCRATCH_TEST(an_interpolator_gives_the_same_whatever_it_read_before),
        SCRATCH_TEST(a_low_memory_interpolator_gives_the_same_from_one_cached_keyframe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
