// Emitters: bodies that spawn over time.
#include "tests/support/check.h"
#include "tests/support/sim.h"

static void check_in_flight(const Frame *frame, double speed, double rate, double start) {
    double due = floor((frame->time - start) * rate) + 1;
    assert_int_equal(frame->states.count, (size_t)scalar_clamp(due, 0, 25));
    for (size_t k = 0; k < frame->states.count; k++) {
        const BodyState *ball = &frame->states.items[k];
        double age = frame->time - start - (double)k / rate;
        assert_int_equal(ball->id, k);
        assert_vec3_near(ball->pose.position, ((Vec3){speed * age, 5 - 9.81 * age * age / 2, 0}),
                         1e-9);
        assert_vec3_near(ball->motion.velocity, ((Vec3){speed, -9.81 * age, 0}), 1e-7);
    }
}

static void each_body_leaves_at_its_own_time_whatever_the_ticks(void **unused) {
    const struct {
        double fps, speed, rate, start;
    } cases[] = {{60, 3, 47.3, 0.0013}, {2, 20, 31.7, 0.2031}, {240, 9, 171.3, 0.5017}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double speed = cases[i].speed, rate = cases[i].rate, start = cases[i].start;
        TestSim *sim =
            sim_start("{'time': {'duration': 1, 'fps': %g}, 'bodies': [{'radius': 0.02,"
                      " 'position': [0, 5, 0], 'velocity': [%g, 0, 0], 'generate': {'type':"
                      " 'emitter', 'count': 25, 'rate': %g, 'start': %g, 'nozzle': 0}}]}",
                      cases[i].fps, speed, rate, start);
        Frame between = {0};
        while (sim->ticks_left) {
            between.time = sim->frame.time;
            between.states.count = 0;
            for (size_t k = 0; k < sim->frame.states.count; k++)
                ARRAY_PUSH(between.states, sim->frame.states.items[k]);
            sim_tick(sim);
            check_in_flight(&sim->frame, speed, rate, start);
            frame_interpolate(&between, &sim->frame, between.time + 0.6 / cases[i].fps);
            check_in_flight(&between, speed, rate, start);
        }
        frame_free(&between);
        sim_free(sim);
    }
}

static void a_stream_keeps_to_its_nozzle_spread_and_sizes(void **unused) {
    TestSim *sim =
        sim_start("{'time': {'duration': 1}, 'physics': {'gravity': [0, 0, 0], 'collisions':"
                  " false}, 'bodies': [{'radius': 0.01, 'velocity': [0, 0, 2], 'generate':"
                  " {'type': 'emitter', 'count': 200, 'rate': 250, 'nozzle': 1, 'spread':"
                  " 20, 'smallest': 0.5}}]}");
    sim_to_end(sim);
    assert_int_equal(sim->frame.states.count, 200);
    double widest = 0, furthest = 0, min_radius = 1, max_radius = 0;
    for (size_t k = 0; k < 200; k++) {
        const BodyState *ball = &sim->frame.states.items[k];
        Vec3 velocity = ball->motion.velocity;
        Vec3 origin = vec3_add_scaled(ball->pose.position, velocity, (double)k / 250 - 1);
        assert_near(vec3_length(velocity), 2, 1e-12);
        assert_near(origin.z, 0, 1e-9);
        widest = fmax(widest, acos(velocity.z / 2) * 180 / PI);
        furthest = fmax(furthest, vec3_length(origin));
        min_radius = fmin(min_radius, ball->radius);
        max_radius = fmax(max_radius, ball->radius);
    }
    assert_near(widest, 19.5, 0.5);
    assert_near(furthest, 0.49, 0.01);
    assert_near(min_radius, 0.0052, 0.0002);
    assert_near(max_radius, 0.0098, 0.0002);
    sim_free(sim);
}

static void the_default_nozzle_keeps_up_and_nothing_overlaps(void **unused) {
    const char *shapes[] = {"'radius': 0.05", "'radius': 0.05, 'velocity': [2, 1, 0]",
                            "'shape': 'box', 'size': [0.1, 0.05, 0.07], 'velocity': [0, -3, 0]"};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        TestSim *sim = sim_start("{'time': {'duration': 0.3}, 'bodies': [{%s, 'generate': {'type':"
                                 " 'emitter', 'count': 100, 'rate': 400}}]}",
                                 shapes[i]);
        while (sim_tick(sim)) {
            assert_near((double)sim->frame.states.count, fmin(400 * sim->frame.time, 100), 2);
            assert_below(sim_deepest_overlap(sim), 1e-4);
        }
        sim_free(sim);
    }
}

// The slab leaves the nozzle clear at t = 0.6 s.
static void a_blocked_body_waits(void **unused) {
    TestSim *sim = sim_start(
        "{'time': {'duration': 1.5}, 'physics': {'gravity': [0, 0, 0]}, 'rules': [{'on': 'quiet',"
        " 'ticks': 10, 'color': {'toward': [1, 0, 0]}}], 'bodies': [{'name': 'ball', 'radius': 0.1,"
        " 'velocity': [0, 2, 0], 'generate': {'type': 'emitter', 'count': 5, 'rate': 100,"
        " 'nozzle': 0}}, {'name': 'slab', 'shape': 'box', 'velocity': [1, 0, 0]}]}");
    while (sim_tick(sim)) {
        assert_true((sim->frame.states.count > 1) == (sim->frame.time > 0.6) ||
                    fabs(sim->frame.time - 0.6) < 0.02);
        assert_below(sim_deepest_overlap(sim), 1e-4);
        assert_near(sim_state(sim, "slab")->pose.position.x, sim->frame.time, 1e-6);
        if (fabs(sim->frame.time - 0.7) < 1e-9) { // rules count from a body's own entry
            assert_near(sim_state(sim, "slab")->tint.add.x, 1, 0);
            assert_near(sim_state(sim, "ball_0")->tint.add.x, 0, 0);
        }
    }
    assert_near(sim_state(sim, "ball_4")->tint.add.x, 1, 0);
    sim_free(sim);
}

static void no_body_is_put_beyond_a_wall(void **unused) {
    const char *walls[] = {"{'shape': 'plane'}",
                           "{'shape': 'box', 'size': [99, 0.002, 99], 'fixed': true}"};
    for (size_t i = 0; i < COUNT_OF(walls); i++) {
        TestSim *sim =
            sim_start("{'time': {'duration': 1, 'fps': 4}, 'bodies': [%s, {'radius': 0.02,"
                      " 'position': [0, 0.03, 0], 'velocity': [5, -20, 0], 'generate':"
                      " {'type': 'emitter', 'count': 8, 'rate': 9, 'nozzle': 0}}]}",
                      walls[i]);
        while (sim_tick(sim))
            for (size_t k = 1; k < sim->frame.states.count; k++)
                assert_below(0.0199, sim->frame.states.items[k].pose.position.y);
        assert_int_equal(sim->frame.states.count, 9);
        sim_free(sim);
    }
}

// Each slab lands on the one before, which by then has come to rest.
static void every_solver_stacks_bodies_that_spawn_late(void **unused) {
    for (size_t solver = 0; SOLVER_NAMES[solver]; solver++) {
        TestSim *sim = sim_start("{'time': {'duration': 3}, 'physics': {'solver': '%s'}, 'bodies':"
                                 " [{'shape': 'plane'}, {'shape': 'box', 'size': [1, 0.2, 1],"
                                 " 'position': [0, 0.8, 0], 'generate': {'type': 'emitter',"
                                 " 'count': 3, 'rate': 1, 'start': 0.11, 'nozzle': 0}}]}",
                                 SOLVER_NAMES[solver]);
        sim_to_end(sim);
        assert_int_equal(sim->frame.states.count, 4);
        for (size_t k = 0; k < 3; k++)
            assert_vec3_near(sim->frame.states.items[1 + k].pose.position,
                             ((Vec3){0, 0.1 + 0.2 * (double)k, 0}), 0.01);
        sim_free(sim);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_body_leaves_at_its_own_time_whatever_the_ticks),
        cmocka_unit_test(a_stream_keeps_to_its_nozzle_spread_and_sizes),
        cmocka_unit_test(the_default_nozzle_keeps_up_and_nothing_overlaps),
        cmocka_unit_test(a_blocked_body_waits),
        cmocka_unit_test(no_body_is_put_beyond_a_wall),
        cmocka_unit_test(every_solver_stacks_bodies_that_spawn_late),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
