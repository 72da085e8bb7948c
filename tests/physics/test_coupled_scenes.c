// The shipped scenes with joints, soft bodies and meshes do what their descriptions say.
#include "physics/audit/strain.h"
#include "tests/support/check.h"
#include "tests/support/runs.h"

static Vec3 position_of(const Run *run, const char *name) {
    return run_state(run, name)->pose.position;
}

static void run_until(Run *run, double time) {
    while (run->frame.time < time - 1e-9)
        assert_true(run_tick(run));
}

static void the_bird_flies_on_its_bands_energy_and_fells_the_fort(void **unused) {
    Run *run = run_start_file("scenes/bird.json");
    const Sling *sling = run->scene.sling;
    Vec3 start = position_of(run, "bird"), spire = position_of(run, "spire");
    run_until(run, sling->release);
    assert_near(vec3_distance(position_of(run, "bird"), start), sling->pull, 0.1);
    double drawn = run_energy(run);
    while (position_of(run, "bird").x < start.x + 0.5)
        run_tick(run);
    Vec3 velocity = run_state(run, "bird")->motion.velocity;
    // Its weight has bent its course by about g * distance / speed^2.
    double droop = 9.81 * (sling->pull + 0.5) / vec3_dot(velocity, velocity);
    assert_near(atan2(velocity.y, velocity.x), sling->angle * PI / 180 - droop, 0.05);
    assert_below(8, velocity.x);
    assert_vec3_near(position_of(run, "spire"), spire, 0.002);
    while (run_tick(run)) {
        assert_near(strain_measure(&run->model.soft_bodies.items[0], &run->frame.joint_soft).volume,
                    1, 0.05);
        assert_below(run_energy(run), 1.001 * drawn);
    }
    assert_below(position_of(run, "spire").y, spire.y / 2);
    assert_below(vec3_length(run_state(run, "bird")->motion.velocity), 0.01);
    assert_false(run_warned_unconverged(run));
    run_free(run);
}

static void the_strung_cradle_passes_its_swing_to_the_last_ball(void **unused) {
    Run *run = run_start_file("scenes/cradle-strings.json");
    double first_height = position_of(run, "ball1").y, last_height = 0;
    while (run->frame.time < 1 && run_tick(run)) {
        last_height = fmax(last_height, position_of(run, "ball5").y);
        assert_near(position_of(run, "ball3").x, 0, 0.002);
    }
    assert_near(last_height, first_height, 0.002);
    run_free(run);
}

static void the_wrecking_ball_swings_into_a_wall_that_stood(void **unused) {
    Run *run = run_start_file("scenes/wrecking-ball.json");
    Vec3 brick = position_of(run, "wall_46"), hook = {0, 6, 0};
    run_until(run, 1);
    assert_vec3_near(position_of(run, "wall_46"), brick, 0.001);
    assert_near(vec3_distance(position_of(run, "ball"), hook), 4.8, 0.005);
    run_until(run, 1.4);
    assert_below(brick.x + 0.2, position_of(run, "wall_46").x);
    run_free(run);
}

static size_t count_intact_joints(const Run *run) {
    size_t count = 0;
    for (size_t i = 0; i < run->frame.joint_soft.joints.count; i++)
        count += isinf(run->frame.joint_soft.joints.items[i].end) != 0;
    return count;
}

static void the_mortar_holds_until_the_ball_breaks_some(void **unused) {
    Run *run = run_start_file("scenes/house-mortar.json");
    size_t all = run->model.joints.count;
    assert_true(all > 200);
    run_until(run, 1.2);
    assert_int_equal(count_intact_joints(run), all);
    run_until(run, 1.45);
    assert_in_range(count_intact_joints(run), all / 4, all - 5);
    run_free(run);
}

static void the_bowls_and_cards_heap_up_and_rest(void **unused) {
    Run *run = run_start_file("scenes/bowls.json");
    run_to_end(run);
    assert_int_equal(run->frame.states.count, run->model.bodies.count);
    size_t raised = 0;
    for (size_t i = 1; i < run->frame.states.count; i++) {
        const BodyState *state = &run->frame.states.items[i];
        assert_below(0, state->pose.position.y);
        assert_below(vec3_length(state->motion.velocity), 1e-3);
        raised += state->pose.position.y > 0.05;
    }
    assert_true(raised >= 8);
    run_free(run);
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
