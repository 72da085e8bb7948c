// The shipped scenes do what their descriptions say.
#include "tests/support/check.h"
#include "tests/support/sim.h"

static void the_house_stands_then_falls_then_settles(void **unused) {
    TestSim *sim = sim_start_file("scenes/house.json"),
            *start = sim_start_file("scenes/house.json");
    const BodyState *ball = sim_state(sim, "ball");
    size_t count = sim->model.bodies.count, blocks = 0, fallen = 0;
    double first_energy = sim_energy(sim), min_energy = first_energy;
    assert_below(sim_deepest_overlap(sim), 1e-5);
    while (sim_tick(sim)) {
        for (size_t i = 0; i < count && sim->frame.time < 1; i++)
            if (i != ball->id)
                assert_vec3_near(sim->frame.states.items[i].pose.position,
                                 start->frame.states.items[i].pose.position, 1e-4);
        if (sim->frame.time < 1) // the ball rolls without slipping
            assert_vec3_near(vec3_cross(ball->motion.spin, (Vec3){0, ball->radius, 0}),
                             ball->motion.velocity, 1e-3);
        assert_below(sim_energy(sim), min_energy + 1e-3 * first_energy);
        min_energy = fmin(min_energy, sim_energy(sim));
        if (sim->ticks_left % 10 == 0)
            assert_below(sim_deepest_overlap(sim), 0.005);
    }
    for (size_t i = 0; i < count; i++) {
        const BodyState *state = &sim->frame.states.items[i];
        assert_below(vec3_length(state->motion.velocity), 1e-3);
        if (sim->model.bodies.items[i].shape.kind == SHAPE_BOX &&
            !sim->model.bodies.items[i].fixed) {
            blocks++;
            fallen += vec3_distance(state->pose.position,
                                    start->frame.states.items[i].pose.position) > 0.3;
        }
    }
    assert_true(blocks >= 40);
    assert_below(0.8 * (double)blocks, (double)fallen);
    sim_free(sim);
    sim_free(start);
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
        TestSim *sim = sim_start_file(swarms[k].path);
        assert_int_equal(sim->ticks_left, swarms[k].ticks);
        Aabb3d bounds = *sim->scene.physics.bounds;
        double energy = sim_energy(sim);
        while (sim_tick(sim)) {
            assert_near(sim_energy(sim) / energy, 1, 1e-9);
            int balls = 0;
            for (size_t i = 0; i < sim->model.bodies.count; i++) {
                const BodyState *ball = &sim->frame.states.items[i];
                Vec3 clearance = vec3_min(vec3_sub(ball->pose.position, bounds.min),
                                          vec3_sub(bounds.max, ball->pose.position));
                balls += ball->radius > 0 && vec3_min_component(clearance) > ball->radius - 1e-4;
            }
            assert_int_equal(balls, swarms[k].balls);
        }
        sim_free(sim);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_house_stands_then_falls_then_settles),
        cmocka_unit_test(the_swarms_keep_their_energy_and_their_balls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
