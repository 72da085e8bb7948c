// The shipped scenes do what their descriptions say.
#include "tests/support/check.h"
#include "tests/support/runs.h"

static void the_house_stands_then_falls_then_settles(void **unused) {
    Run *run = run_start_file("scenes/house.json"), *start = run_start_file("scenes/house.json");
    const BodyState *ball = run_state(run, "ball");
    size_t count = run->model.bodies.count, blocks = 0, fallen = 0;
    double first_energy = run_energy(run), min_energy = first_energy;
    assert_below(run_deepest_overlap(run), 1e-5);
    while (run_tick(run)) {
        for (size_t i = 0; i < count && run->frame.time < 1; i++)
            if (i != ball->id)
                assert_vec3_near(run->frame.states.items[i].pose.position,
                                 start->frame.states.items[i].pose.position, 1e-4);
        if (run->frame.time < 1) // the ball rolls without slipping
            assert_vec3_near(vec3_cross(ball->motion.spin, (Vec3){0, ball->radius, 0}),
                             ball->motion.velocity, 1e-3);
        assert_below(run_energy(run), min_energy + 1e-3 * first_energy);
        min_energy = fmin(min_energy, run_energy(run));
        if (run->ticks_left % 10 == 0)
            assert_below(run_deepest_overlap(run), 0.005);
    }
    for (size_t i = 0; i < count; i++) {
        const BodyState *state = &run->frame.states.items[i];
        assert_below(vec3_length(state->motion.velocity), 1e-3);
        if (run->model.bodies.items[i].shape.kind == SHAPE_BOX &&
            !run->model.bodies.items[i].fixed) {
            blocks++;
            fallen += vec3_distance(state->pose.position,
                                    start->frame.states.items[i].pose.position) > 0.3;
        }
    }
    assert_true(blocks >= 40);
    assert_below(0.8 * (double)blocks, (double)fallen);
    run_free(run);
    run_free(start);
}

static void the_swarms_keep_their_energy_and_their_balls(void **unused) {
    const struct {
        const char *path;
        int balls, ticks;
    } swarms[] = {{"scenes/swarm.json", 50, 1000},
                  {"scenes/swarm-15.json", 15, 1000},
                  {"scenes/swarm-touch.json", 15, 600},
                  {"scenes/ball-lit.json", 1, 360},
                  {"scenes/ball-unlit.json", 1, 360}};
    for (size_t k = 0; k < COUNT_OF(swarms); k++) {
        Run *run = run_start_file(swarms[k].path);
        assert_int_equal(run->ticks_left, swarms[k].ticks);
        Aabb3d bounds = *run->scene.physics.bounds;
        double energy = run_energy(run);
        while (run_tick(run)) {
            assert_near(run_energy(run) / energy, 1, 1e-9);
            int balls = 0;
            for (size_t i = 0; i < run->model.bodies.count; i++) {
                const BodyState *ball = &run->frame.states.items[i];
                Vec3 clearance = vec3_min(vec3_sub(ball->pose.position, bounds.min),
                                          vec3_sub(bounds.max, ball->pose.position));
                balls += ball->radius > 0 && vec3_min_component(clearance) > ball->radius - 1e-4;
            }
            assert_int_equal(balls, swarms[k].balls);
        }
        run_free(run);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_house_stands_then_falls_then_settles),
        cmocka_unit_test(the_swarms_keep_their_energy_and_their_balls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
