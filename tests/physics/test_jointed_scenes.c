// The shipped scenes with joints, soft bodies and meshes do what their descriptions say.
#include "physics/audit/strain.h"
#include "tests/support/check.h"
#include "tests/support/sim.h"

static Vec3 position_of(const TestSim *sim, const char *name) {
    return sim_state(sim, name)->pose.position;
}

static void sim_until(TestSim *sim, double time) {
    while (sim->frame.time < time - 1e-9)
        assert_true(sim_tick(sim));
}

static void the_bird_flies_on_its_bands_energy_and_fells_the_fort(void **unused) {
    TestSim *sim = sim_start_file("scenes/bird.json");
    const Sling *sling = sim->scene.sling;
    Vec3 start = position_of(sim, "bird"), spire = position_of(sim, "spire");
    sim_until(sim, sling->release);
    assert_near(vec3_distance(position_of(sim, "bird"), start), sling->pull, 0.1);
    double drawn = sim_energy(sim);
    while (position_of(sim, "bird").x < start.x + 0.5)
        sim_tick(sim);
    Vec3 velocity = sim_state(sim, "bird")->motion.velocity;
    // Its weight has bent its course by about g * distance / speed^2.
    double droop = 9.81 * (sling->pull + 0.5) / vec3_dot(velocity, velocity);
    assert_near(atan2(velocity.y, velocity.x), sling->angle * PI / 180 - droop, 0.05);
    assert_below(8, velocity.x);
    assert_vec3_near(position_of(sim, "spire"), spire, 0.002);
    while (sim_tick(sim)) {
        assert_near(strain_measure(&sim->model.soft_bodies.items[0], &sim->frame.joint_soft).volume,
                    1, 0.05);
        assert_below(sim_energy(sim), 1.001 * drawn);
    }
    assert_below(position_of(sim, "spire").y, spire.y / 2);
    assert_below(vec3_length(sim_state(sim, "bird")->motion.velocity), 0.01);
    assert_false(sim_warned_unconverged(sim));
    sim_free(sim);
}

static void the_strung_cradle_passes_its_swing_to_the_last_ball(void **unused) {
    TestSim *sim = sim_start_file("scenes/cradle-strings.json");
    double first_height = position_of(sim, "ball1").y, last_height = 0;
    while (sim->frame.time < 1 && sim_tick(sim)) {
        last_height = fmax(last_height, position_of(sim, "ball5").y);
        assert_near(position_of(sim, "ball3").x, 0, 0.002);
    }
    assert_near(last_height, first_height, 0.002);
    sim_free(sim);
}

static void the_wrecking_ball_swings_into_a_wall_that_stood(void **unused) {
    TestSim *sim = sim_start_file("scenes/wrecking-ball.json");
    Vec3 brick = position_of(sim, "wall_46"), hook = {0, 6, 0};
    double energy = sim_energy(sim);
    sim_until(sim, 1);
    assert_vec3_near(position_of(sim, "wall_46"), brick, 0.001);
    assert_near(vec3_distance(position_of(sim, "ball"), hook), 4.8, 0.005);
    sim_until(sim, 1.4);
    assert_below(brick.x + 0.2, position_of(sim, "wall_46").x);
    // The light chain must hold its load while it is part of a heap.
    while (sim->frame.time < 2.5 && sim_tick(sim)) {
        assert_below(sim_energy(sim), 1.0005 * energy);
        energy = fmin(energy, sim_energy(sim));
        assert_below(vec3_distance(position_of(sim, "ball"), hook), 4.805);
    }
    sim_free(sim);
}

static size_t count_intact_joints(const TestSim *sim) {
    size_t count = 0;
    for (size_t i = 0; i < sim->frame.joint_soft.joints.count; i++)
        count += isinf(sim->frame.joint_soft.joints.items[i].end) != 0;
    return count;
}

static void the_mortar_holds_until_the_ball_breaks_some(void **unused) {
    TestSim *sim = sim_start_file("scenes/house-mortar.json");
    size_t all = sim->model.joints.count;
    assert_true(all > 200);
    sim_until(sim, 1.2);
    assert_int_equal(count_intact_joints(sim), all);
    sim_until(sim, 1.45);
    assert_in_range(count_intact_joints(sim), all / 4, all - 5);
    sim_free(sim);
}

static void the_bowls_and_cards_heap_up_and_rest(void **unused) {
    TestSim *sim = sim_start_file("scenes/bowls.json");
    sim_to_end(sim);
    assert_int_equal(sim->frame.states.count, sim->model.bodies.count);
    size_t raised = 0;
    for (size_t i = 1; i < sim->frame.states.count; i++) {
        const BodyState *state = &sim->frame.states.items[i];
        assert_below(0, state->pose.position.y);
        assert_below(vec3_length(state->motion.velocity), 1e-3);
        raised += state->pose.position.y > 0.05;
    }
    assert_true(raised >= 8);
    sim_free(sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_bird_flies_on_its_bands_energy_and_fells_the_fort),
        cmocka_unit_test(the_strung_cradle_passes_its_swing_to_the_last_ball),
        cmocka_unit_test(the_wrecking_ball_swings_into_a_wall_that_stood),
        cmocka_unit_test(the_mortar_holds_until_the_ball_breaks_some),
        cmocka_unit_test(the_bowls_and_cards_heap_up_and_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
