// Heaps and collapses: they hardly overlap, gain no energy, and come to rest.
#include "tests/support/check.h"
#include "tests/support/sim.h"

typedef struct {
    double overlap;     // m
    double energy_gain; // above its lowest so far, as a fraction of the first
    double final_speed; // m/s
} Outcome;

// Frees the simulation.
static Outcome run_to_end(TestSim *sim) {
    Outcome outcome = {0};
    double first = sim_energy(sim), lowest = first;
    while (sim_tick(sim)) {
        double energy = sim_energy(sim);
        outcome.overlap = fmax(outcome.overlap, sim_deepest_overlap(sim));
        outcome.energy_gain = fmax(outcome.energy_gain, (energy - lowest) / first);
        lowest = fmin(lowest, energy);
    }
    for (size_t i = 0; i < sim->frame.states.count; i++)
        outcome.final_speed =
            fmax(outcome.final_speed, vec3_length(sim->frame.states.items[i].motion.velocity));
    sim_free(sim);
    return outcome;
}

// Bodies leave and join the heap all the while, and are stopped dead in each other's way.
static void a_falling_heap_hardly_overlaps(void **unused) {
    const char *shapes[] = {"'shape': 'box', 'size': [0.1, 0.06, 0.08]",
                            "'shape': 'capsule', 'radius': 0.03, 'height': 0.12",
                            "'shape': 'cylinder', 'radius': 0.04, 'height': 0.09",
                            "'radius': 0.045"};
    for (int k = 0; k < 4; k++) {
        Outcome outcome = run_to_end(sim_start(
            "{'time': {'duration': 0.9}, 'physics': {'bounds': {'min': [-0.3, 0, -0.3], 'max':"
            " [0.3, 2.4, 0.3]}}, 'bodies': [{%s, 'generate': {'type': 'fill', 'count': 90,"
            " 'speed': 0.3, 'seed': %d}}]}",
            shapes[k], k));
        assert_below(outcome.overlap, 0.002);
        assert_below(outcome.energy_gain, 1e-4);
    }
}

// It is 100,000 times lighter than the boxes, and counts for nothing in their step or tolerance.
static void a_tiny_ball_leaves_a_heap_sound(void **unused) {
    Outcome outcome = run_to_end(sim_start(
        "{'time': {'duration': 1}, 'physics': {'bounds': {'min': [-0.3, 0, -0.3], 'max':"
        " [0.3, 2.4, 0.3]}}, 'bodies': [{'radius': 0.001, 'position': [0, 1.2, 0]}, {'shape':"
        " 'box', 'size': [0.1, 0.06, 0.08], 'generate': {'type': 'fill', 'count': 90}}]}"));
    assert_below(outcome.overlap, 0.002);
    assert_below(outcome.energy_gain, 1e-4);
}

// Some end up wedged between the walls and each other.
static void compounds_in_a_narrow_bin_fall_asleep(void **unused) {
    for (int seed = 1; seed <= 4; seed++) {
        Outcome outcome = run_to_end(sim_start(
            "{'time': {'duration': 3}, 'physics': {'bounds': {'min': [-0.13, 0, -0.13], 'max':"
            " [0.13, 1.6, 0.13]}}, 'bodies': [{'shape': 'plane'}, {'shape': 'compound', 'parts': "
            "[{'shape': 'box',"
            " 'size': [0.02, 0.04, 0.06], 'position': [-0.02, 0, 0]}, {'shape': 'box', 'size':"
            " [0.02, 0.04, 0.06], 'position': [0.02, 0, 0]}], 'material': {'restitution': 0.3},"
            " 'generate': {'type': 'fill', 'count': 20, 'seed': %d}}]}",
            seed));
        assert_below(outcome.energy_gain, 1e-4);
        assert_near(outcome.final_speed, 0, 0);
    }
}

// It collides as a true cone, though its mesh is a little wider.
static void a_cone_gains_no_energy_from_the_bounds(void **unused) {
    for (int degrees = 100; degrees < 180; degrees += 22) {
        Outcome outcome = run_to_end(sim_start(
            "{'time': {'duration': 3}, 'physics': {'bounds': {'min': [-1, 0, -1], 'max': [1, 2, "
            "1]}},"
            " 'bodies': [{'shape': 'cone', 'radius': 0.045, 'height': 0.06, 'position': [0, 0.12, "
            "0],"
            " 'rotation': {'axis': [0.84, -0.12, 0.28], 'degrees': %d}, 'spin': [0, 1.6, 0],"
            " 'material': {'restitution': 0.4}}]}",
            degrees));
        assert_below(outcome.energy_gain, 1e-4);
    }
}

static void a_dropped_wall_lands_dead(void **unused) {
    Outcome outcome = run_to_end(sim_start(
        "{'time': {'duration': 1}, 'bodies': [{'shape': 'plane'}, {'shape': 'box', 'size':"
        " [0.2, 0.07, 0.1], 'position': [0, 0.035, 0], 'generate': {'type': 'wall',"
        " 'length': 1, 'rows': 20}}]}"));
    assert_below(outcome.overlap, 3e-4);
    assert_below(outcome.energy_gain, 5e-4);
    assert_below(outcome.final_speed, 1e-3);
}

// Bricks in mortar do not collide, so a contact must be ready for when it breaks.
static void bricks_do_not_sink_through_breaking_mortar(void **unused) {
    Outcome outcome = run_to_end(sim_start(
        "{'time': {'duration': 0.6}, 'bodies': [{'shape': 'plane', 'name': 'g'}, {'name': 'w',"
        " 'shape': 'box', 'size': [0.4, 0.2, 0.2], 'material': 'brick', 'generate': {'type': "
        "'wall',"
        " 'length': 2, 'rows': 6}}, {'radius': 0.3, 'position': [0, 0.6, 1], 'velocity': [0, 1, "
        "-5],"
        " 'material': 'steel'}], 'joints': [{'type': 'fixed', 'bodies': ['w', 'g'], 'join':"
        " 'touching', 'break_force': 2000}]}"));
    assert_below(outcome.overlap, 0.003);
}

static void a_cube_on_a_soft_block_falls_asleep(void **unused) {
    TestSim *sim = sim_start(
        "{'time': {'duration': 4}, 'bodies': [{'shape': 'plane'}, {'shape': 'box', 'size':"
        " [0.2, 0.1, 0.2], 'position': [0, 0.05, 0], 'soft': {'resolution': 3, 'young': 5e4}},"
        " {'name': 'cube', 'shape': 'box', 'size': [0.1, 0.1, 0.1], 'position': [0, 0.3, 0]}]}");
    sim_to_end(sim);
    assert_vec3_near(sim_state(sim, "cube")->motion.velocity, vec3_splat(0), 0);
    sim_free(sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_falling_heap_hardly_overlaps),
        cmocka_unit_test(a_tiny_ball_leaves_a_heap_sound),
        cmocka_unit_test(compounds_in_a_narrow_bin_fall_asleep),
        cmocka_unit_test(a_cone_gains_no_energy_from_the_bounds),
        cmocka_unit_test(a_dropped_wall_lands_dead),
        cmocka_unit_test(bricks_do_not_sink_through_breaking_mortar),
        cmocka_unit_test(a_cube_on_a_soft_block_falls_asleep),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
