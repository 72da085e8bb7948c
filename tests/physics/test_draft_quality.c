// What `physics.quality` "draft" must still get right: a sane heap, and exact free flight.
#include "tests/support/check.h"
#include "tests/support/sim.h"

static void a_draft_heap_settles_without_gaining_energy(void **unused) {
    TestSim *sim = sim_start(
        "{'time': {'duration': 8}, 'physics': {'quality': 'draft', 'bounds': {'min': [-0.25, 0, "
        "-0.25], 'max': [0.25, 2, 0.25]}}, 'bodies': [{'radius': 0.05, "
        "'material': {'restitution': 0.2, 'rolling_resistance': 0.2}, 'generate': {'type': 'fill',"
        " 'count': 100, 'min': [-0.24, 0.1, -0.24], 'max': [0.24, 1.3, 0.24]}}]}");
    double start = sim_energy(sim), lowest = start;
    while (sim_tick(sim)) {
        double energy = sim_energy(sim);
        assert_sim_near(sim, fmax(energy - lowest, 0), 0, 0.005 * start);
        assert_sim_near(sim, sim_deepest_overlap(sim), 0, 0.5 * 0.05);
        lowest = fmin(lowest, energy);
    }
    check(sim_energy(sim) < start / 2, "it has not fallen");
    assert_sim_near(sim, sim_deepest_overlap(sim), 0, 0.05 * 0.05);
    for (size_t i = 0; i < sim_own_count(sim); i++)
        assert_sim_near(sim, vec3_length(sim->frame.states.items[i].motion.velocity), 0, 1e-3);
    sim_free(sim);
}

static void draft_flight_is_a_parabola(void **unused) {
    Vec3 velocity = {3, 12, -1}, gravity = {0, -9.81, 0};
    TestSim *sim = sim_start("{'time': {'duration': 2}, 'physics': {'quality': 'draft'}, 'bodies': "
                             "[{'name': 'b', 'shape': 'box', 'size': [0.1, 0.2, 0.3], 'velocity': "
                             "%v, 'spin': [1, 2, 3]}]}",
                             XYZ(velocity));
    while (sim_tick(sim)) {
        double time = sim->frame.time;
        Vec3 position = vec3_add_scaled(vec3_scale(velocity, time), gravity, time * time / 2);
        assert_sim_near(sim, vec3_distance(sim_state(sim, "b")->pose.position, position), 0, 1e-10);
    }
    sim_free(sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_draft_heap_settles_without_gaining_energy),
        cmocka_unit_test(draft_flight_is_a_parabola),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
