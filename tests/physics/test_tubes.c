// Tubes and funnels: mass properties, rolling, and grains that neither leak nor snag.
#include "tests/support/check.h"
#include "tests/support/sim.h"

#define ALONG_Z "'rotation': {'axis': [1, 0, 0], 'degrees': 90}"

static void their_masses_are_those_of_the_true_shapes(void **unused) {
    TestSim *sim =
        sim_start("{'bodies': [{'shape': 'tube', 'radius': 1, 'thickness': 0.5, 'height': 2},"
                  "{'shape': 'funnel', 'radius': 4, 'outlet_radius': 1, 'height': 4, 'thickness': "
                  "0.08, 'position': [9, 0, 0]}]}");
    Shape tube = sim->model.bodies.items[0].shape, funnel = sim->model.bodies.items[1].shape;
    assert_sim_near(sim, shape_volume(tube) / (PI * (1.5 * 1.5 - 1) * 2), 1, 1e-3);
    assert_sim_near(sim, vec3_max_component(shape_inertia(tube)), (1.5 * 1.5 + 1) / 2, 2e-3);
    // By Pappus's theorem. The wall slopes 4 in 5, so its rim is 0.1 wide.
    assert_sim_near(sim, shape_volume(funnel) / (2 * PI * 2.55 * 0.1 * 4), 1, 1e-3);
    sim_free(sim);
}

static void a_tube_rolls_down_a_slope_as_a_hoop_does(void **unused) {
    static const char *const slopes[] = {
        "'shape': 'plane'",
        "'shape': 'box', 'size': [9, 1, 2], 'position': [0, -0.5, 0], 'fixed': true"};
    for (size_t i = 0; i < COUNT_OF(slopes); i++) {
        TestSim *sim = sim_start(
            "{'time': {'duration': 2}, 'physics': {'gravity': [0.3, -9.8, 0]}, 'bodies': [{%s},"
            "{'name': 'hoop', 'shape': 'tube', 'radius': 0.18, 'thickness': 0.02, 'position': [0, "
            "0.2, 0], " ALONG_Z "}]}",
            slopes[i]);
        sim_to_end(sim);
        assert_sim_near(sim, sim_state(sim, "hoop")->motion.velocity.x,
                        2 * 0.3 / (1 + (1 + 0.81) / 2), 1e-3);
        sim_free(sim);
    }
}

static void a_peg_goes_through_a_ring(void **unused) {
    TestSim *sim = sim_start("{'time': {'duration': 1}, 'bodies': [{'shape': 'plane'},"
                             "{'shape': 'cylinder', 'radius': 0.05, 'height': 0.6, 'position': [0, "
                             "0.3, 0], 'fixed': true},"
                             "{'name': 'ring', 'shape': 'tube', 'radius': 0.1, 'height': 0.06, "
                             "'position': [0.02, 0.9, 0], 'velocity': [0.05, 0, 0]}]}");
    sim_to_end(sim);
    Vec3 place = sim_state(sim, "ring")->pose.position;
    assert_sim_near(sim, place.y, 0.03, 1e-3);
    assert_true(hypot(place.x, place.z) < 0.051);
    sim_free(sim);
}

static void grains_pour_through_a_funnel(void **unused) {
    TestSim *sim =
        sim_start("{'time': {'duration': 1.6}, 'bodies': ["
                  "{'shape': 'tube', 'radius': 0.5, 'height': 1, 'position': [0, 0.9, 0], "
                  "'thickness': 0.001, 'fixed': true},"
                  "{'shape': 'funnel', 'radius': 0.5, 'outlet_radius': 0.15, 'height': 0.4, "
                  "'position': [0, 0.2, 0], 'thickness': 0.001, 'fixed': true},"
                  "{'radius': 0.025, 'velocity': [0, -4, 0], 'generate': {'type': 'fill', 'count': "
                  "60, 'speed': 3, 'min': [-0.33, 0.4, -0.33], 'max': [0.33, 0.8, 0.33]}}]}");
    while (sim_tick(sim)) {
        for (size_t i = 2; i < sim->frame.states.count; i++) {
            Vec3 at = sim->frame.states.items[i].pose.position;
            assert_true(at.y < 0 || hypot(at.x, at.z) < scalar_min(0.5, 0.15 + at.y * 0.875));
        }
    }
    // A few still circle, as coins do in a wishing well.
    size_t inside = 0;
    for (size_t i = 2; i < sim->frame.states.count; i++) {
        const BodyState *grain = &sim->frame.states.items[i];
        inside += grain->pose.position.y >= 0;
        assert_true(vec3_length(grain->motion.velocity) > 0.5);
    }
    assert_true(inside <= 6);
    sim_free(sim);
}

// With no friction, only facets could carry them round.
static void a_turning_tube_does_not_snag_a_ball(void **unused) {
    TestSim *sim = sim_start(
        "{'time': {'duration': 1}, 'materials': {'slick': {'friction': 0}}, 'bodies': ["
        "{'shape': 'tube', 'radius': 0.5, " ALONG_Z
        ", 'drive': {'spin': [0, 0, 5]}, 'material': 'slick'},"
        "{'name': 'ball', 'radius': 0.03, 'position': [0, -0.47, 0], 'material': 'slick'}]}");
    Vec3 bottom = {0, -0.47, 0};
    while (sim_tick(sim))
        assert_sim_near(sim, vec3_distance(sim_state(sim, "ball")->pose.position, bottom), 0, 1e-3);
    sim_free(sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(their_masses_are_those_of_the_true_shapes),
        cmocka_unit_test(a_tube_rolls_down_a_slope_as_a_hoop_does),
        cmocka_unit_test(a_peg_goes_through_a_ring),
        cmocka_unit_test(grains_pour_through_a_funnel),
        cmocka_unit_test(a_turning_tube_does_not_snag_a_ball),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
