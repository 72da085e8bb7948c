// Friction, stacks and piles.
#include "core/math/random.h"
#include "tests/support/check.h"
#include "tests/support/textbook.h"

static void a_block_slides_over_flush_tiles_without_ghost_collisions(void **unused) {
    TestSim *sim =
        sim_start("{'time': {'duration': 2}, 'materials': {'m': {'friction': 0}}, 'bodies': ["
                  " {'shape': 'box', 'fixed': true, 'position': [0, -0.5, 0],"
                  "  'generate': {'type': 'grid', 'count': [12, 1, 4]}},"
                  " {'name': 'a', 'shape': 'box', 'size': [0.5, 0.5, 0.5], 'material': 'm',"
                  "  'position': [-4.5, 0.25, -1], 'velocity': [4, 0, 1]}]}");
    sim_to_end(sim);
    assert_vec3_near(sim_state(sim, "a")->pose.position, ((Vec3){3.5, 0.25, 1}), 1e-3);
    sim_free(sim);
}

static void overlapping_bodies_part_gently(void **unused) {
    TestSim *sim =
        sim_start("{'time': {'duration': 2}, 'bodies': [{'shape': 'plane'},"
                  " {'shape': 'box', 'position': [0, 0.2, 0]},"
                  " {'name': 'top', 'shape': 'box', 'position': [0.05, 0.8, 0]},"
                  " {'name': 'ball', 'position': [5, -0.1, 0], 'material': {'restitution': 1}}]}");
    while (sim_tick(sim))
        for (size_t i = 0; i < sim->frame.states.count; i++)
            assert_below(vec3_length(sim->frame.states.items[i].motion.velocity), 0.1);
    assert_near(sim_state(sim, "top")->pose.position.y, 1.5, 1e-3);
    assert_near(sim_state(sim, "ball")->pose.position.y, 0.5, 1e-3);
    sim_free(sim);
}

static void a_sleeping_stack_wakes_when_its_base_is_struck(void **unused) {
    TestSim *sim =
        sim_start("{'time': {'duration': 5}, 'materials': {'ice': {'friction': 0}}, 'bodies': ["
                  " {'shape': 'plane'}, {'name': 'cube', 'shape': 'box', 'material': 'ice',"
                  "  'position': [0, 1, 0], 'generate': {'type': 'grid', 'count': [1, 2, 1]}},"
                  " {'radius': 0.4, 'mass': 5000, 'position': [-20, 0.4, 0],"
                  "  'velocity': [8, 0, 0], 'material': 'ice'}]}");
    while (sim->frame.time < 2)
        sim_tick(sim);
    assert_true(vec3_is_zero(sim_state(sim, "cube_1")->motion.velocity));
    sim_to_end(sim);
    assert_below(sim_state(sim, "cube_1")->pose.position.y, 0.75);
    sim_free(sim);
}

static void mixed_heaps_settle_without_gaining_energy(void **unused) {
    for (int seed = 0; seed < 4; seed++) {
        TestSim *sim = sim_start(
            "{'time': {'duration': 5}, 'physics': {'bounds': {'min': [-1, -1, -1], 'max': [1, 4, "
            "1]}},"
            " 'materials': {'m': {'restitution': %g, 'rolling_resistance': 0.1,"
            " 'spinning_resistance': 0.1}}, 'bodies': [{'shape': 'plane'},"
            " {'shape': 'box', 'size': [0.6, 0.2, 0.35], 'spin': [3, 1, 2], 'material': 'm',"
            "  'generate': {'type': 'fill', 'count': 16, 'seed': %d, 'speed': 2, 'smallest': 0.6}},"
            " {'radius': 0.2, 'material': 'm',"
            "  'generate': {'type': 'fill', 'count': 14, 'seed': %d, 'smallest': 0.6}}]}",
            0.2 * seed, seed, seed + 10);
        double first = sim_energy(sim), min_energy = first;
        while (sim_tick(sim)) {
            assert_below(sim_energy(sim), min_energy + 1e-3 * first);
            min_energy = fmin(min_energy, sim_energy(sim));
            assert_below(sim_deepest_overlap(sim), 0.005);
        }
        for (size_t i = 0; i < sim->frame.states.count; i++)
            assert_below(vec3_length(sim->frame.states.items[i].motion.velocity), 0.01);
        assert_below(sim_deepest_overlap(sim), 1e-4);
        sim_free(sim);
    }
}

// Typed positions leave such gaps. Each cube is turned, so that faces meet at eight points.
static void a_tower_with_hairline_gaps_lands_and_stands(void **unused) {
    Random random = {1};
    for (int trial = 0; trial < 4; trial++) {
        double side = pow(10, random_uniform(&random, -1, 1)), gap = pow(10, -4.5 + 0.5 * trial);
        Bytes cubes = {0};
        for (int k = 0; k < 20; k++)
            text_append(&cubes,
                        ", {'shape': 'box', 'size': [%.17g, %.17g, %.17g], 'position':"
                        " [0, %.17g, 0], 'rotation': {'degrees': %g}}",
                        side, side, side, side * (k + 0.5) * (1 + gap),
                        random_uniform(&random, 0, 45));
        TestSim *sim = sim_start("{'time': {'duration': %g}, 'physics': {'sleep': false}, 'bodies':"
                                 " [{'shape': 'plane'}%s]}",
                                 10 * sqrt(side), (const char *)cubes.items);
        sim_to_end(sim);
        for (int k = 0; k < 20; k++)
            assert_vec3_near(sim->frame.states.items[k + 1].pose.position,
                             ((Vec3){0, side * (k + 0.5), 0}), 1e-3 * side);
        free(cubes.items);
        sim_free(sim);
    }
}

static void no_solver_puts_a_slow_ball_to_sleep(void **unused) {
    for (size_t solver = 0; SOLVER_NAMES[solver]; solver++) {
        TestSim *sim =
            sim_start("{'physics': {'solver': '%s'}, 'bodies': [{'shape': 'plane'}, {'name':"
                      " 'a', 'position': [0, 0.5, 0], 'velocity': [1e-4, 0, 0], 'material':"
                      " {'friction': 0}}]}",
                      SOLVER_NAMES[solver]);
        sim_to_end(sim);
        assert_near(sim_state(sim, "a")->pose.position.x, 1e-4 * sim->frame.time, 1e-9);
        sim_free(sim);
    }
}

static void a_load_is_borne_or_else_warned_of(void **unused) {
    for (int power = 3; power <= 27; power += 6) {
        TestSim *sim = sim_start(
            "{'time': {'duration': 1}, 'bodies': [{'shape': 'plane'}, {'shape': 'box', 'mass': 1,"
            " 'position': [0, 0.5, 0]}, {'name': 'top', 'shape': 'box', 'mass': 1e%d, 'position':"
            " [0, 1.5, 0]}]}",
            power);
        sim_to_end(sim);
        bool borne = sim_state(sim, "top")->pose.position.y > 1.498;
        check(borne != sim_warned_unconverged(sim) && (borne || power > 3), "with 1e%d kg", power);
        sim_free(sim);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_block_slides_over_flush_tiles_without_ghost_collisions),
        cmocka_unit_test(a_tower_with_hairline_gaps_lands_and_stands),
        cmocka_unit_test(no_solver_puts_a_slow_ball_to_sleep),
        cmocka_unit_test(a_load_is_borne_or_else_warned_of),
        cmocka_unit_test(overlapping_bodies_part_gently),
        cmocka_unit_test(a_sleeping_stack_wakes_when_its_base_is_struck),
        cmocka_unit_test(mixed_heaps_settle_without_gaining_energy),
    };
    return textbook_test_contacts(TEXTBOOK_DEFAULT) + cmocka_run_group_tests(tests, NULL, NULL);
}
