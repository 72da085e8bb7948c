// Rules, and what counts as a hit.
#include "tests/support/check.h"
#include "tests/support/sim.h"

#define SWARM_RULES                                                                                \
    "'rules': [{'on': 'collision', 'color': {'toward': [1, 0, 0], 'by': [0.7, 0.1, 0.1]},"         \
    " 'radius': {'toward': 0, 'by': 0.25}}, {'on': 'quiet', 'ticks': 50, 'color': {'toward':"      \
    " [0, 1, 1], 'by': [0.05, 0.35, 0.35]}, 'radius': {'toward': 1, 'by': 0.01}}]"
#define ELASTIC "'materials': {'m': {'friction': 0, 'restitution': 1, 'color': [0.2, 0.4, 0.6]}}"
#define COUNT_HITS "'rules': [{'on': 'collision', 'color': {'toward': [0, 0, 0], 'by': 0.5}}]"

static Vec3 color_of(const TestSim *sim, const char *name) {
    const BodyState *state = sim_state(sim, name);
    return body_state_color(state, &sim->model.bodies.items[state->id]);
}

static double hits_of(const TestSim *sim, const char *name) {
    return -log2(sim_state(sim, name)->tint.keep.x);
}

static void the_swarm_formulas_apply_on_their_ticks(void **unused) {
    // The gap of 1.05 m closes in tick 11.
    TestSim *sim =
        sim_start("{'time': {'duration': 2}, 'physics': {'gravity': [0, 0, 0]}, " ELASTIC
                  ", " SWARM_RULES ", 'bodies': [{'name': 'a', 'radius': 0.4, 'mass': 1,"
                  " 'material': 'm', 'position': [-1.85, 0, 0], 'velocity': [6, 0, 0]},"
                  " {'name': 'b', 'radius': 0.4, 'mass': 1, 'material': 'm'},"
                  " {'name': 'lone', 'radius': 0.4, 'material': 'm', 'position': [0, 9, 0]},"
                  " {'name': 'post', 'material': 'm', 'position': [0, -9, 0], 'fixed': true}]}");
    const char *names[] = {"a", "b", "lone"};
    Vec3 colors[3] = {{0.2, 0.4, 0.6}, {0.2, 0.4, 0.6}, {0.2, 0.4, 0.6}};
    double radii[3] = {0.4, 0.4, 0.4};
    for (int tick = 1; sim_tick(sim); tick++) {
        for (int i = 0; i < 3; i++) {
            Vec3 c = colors[i];
            if (i < 2 && tick == 11) {
                colors[i] = (Vec3){c.x + 0.7 * (1 - c.x), c.y - 0.1 * c.y, c.z - 0.1 * c.z};
                radii[i] -= 0.25 * radii[i];
            } else if (tick % 50 == (i < 2 ? 11 : 0)) {
                colors[i] =
                    (Vec3){c.x - 0.05 * c.x, c.y + 0.35 * (1 - c.y), c.z + 0.35 * (1 - c.z)};
                radii[i] += 0.01 * (1 - radii[i]);
            }
            assert_vec3_near(color_of(sim, names[i]), colors[i], 1e-12);
            assert_near(sim_state(sim, names[i])->radius, radii[i], 1e-12);
        }
    }
    assert_near(sim_state(sim, "post")->radius, 0.5, 0);
    assert_near(sim_state(sim, "b")->motion.velocity.x, 6, 1e-9);
    sim_free(sim);
}

static void walls_fixed_bodies_and_resting_are_not_hits(void **unused) {
    TestSim *sim = sim_start(
        "{'time': {'duration': 3}, 'physics': {'sleep': false, 'bounds':"
        " {'min': [-9, -1, -1], 'max': [9, 9, 1]}}, " ELASTIC ", " COUNT_HITS
        ", 'bodies': [{'shape': 'plane'}, {'name': 'bouncer', 'material': 'm',"
        " 'position': [-5, 2, 0], 'velocity': [0, 0, 3]}, {'name': 'cube', 'shape':"
        " 'box', 'position': [0, 1.5, 0], 'generate': {'type': 'grid', 'count': [1, 3, 1]}}]}");
    sim_to_end(sim);
    for (size_t i = 0; i < sim->model.bodies.count; i++)
        assert_near(hits_of(sim, sim->model.bodies.items[i].name), 0, 0);
    sim_free(sim);
}

static void landing_and_staying_is_one_hit(void **unused) {
    // On a lone cube the landing is an impact; on a stack it goes to the island.
    for (int cubes = 1; cubes <= 2; cubes++) {
        TestSim *sim =
            sim_start("{'time': {'duration': 3}, " COUNT_HITS ", 'bodies': [{'shape': 'plane'},"
                      " {'name': 'cube', 'shape': 'box', 'position': [0, %g, 0], 'generate':"
                      " {'type': 'grid', 'count': [1, %d, 1]}},"
                      " {'name': 'ball', 'radius': 0.2, 'position': [0, 3, 0]}]}",
                      cubes / 2.0, cubes);
        sim_to_end(sim);
        assert_near(hits_of(sim, "ball"), 1, 0);
        assert_near(hits_of(sim, "cube_0"), cubes == 1, 0);
        sim_free(sim);
    }
}

// Galperin (2003): with masses of 100^k to 1, the impacts spell the digits of pi. Half, rounded up,
// are between the balls; the rest are with the wall.
static void every_hit_counts_however_close_together(void **unused) {
    TestSim *sim = sim_start(
        "{'time': {'duration': 6}, 'physics': {'gravity': [0, 0, 0], 'bounds':"
        " {'min': [0, -9, -9], 'max': [99, 9, 9]}}, " ELASTIC ", " COUNT_HITS
        ", 'bodies': [{'name': 'a', 'mass': 1, 'material': 'm', 'position': [2, 0, 0]},"
        " {'mass': 10000, 'material': 'm', 'position': [4, 0, 0], 'velocity': [-1, 0, 0]}]}");
    sim_to_end(sim);
    assert_near(hits_of(sim, "a"), 314 / 2.0, 0);
    sim_free(sim);
}

static void growing_into_a_neighbour_is_no_hit_and_adds_no_speed(void **unused) {
    TestSim *sim =
        sim_start("{'time': {'duration': 3}, 'physics': {'gravity': [0, 0, 0]}, " ELASTIC
                  ", 'rules': [{'on': 'collision', 'color': {'toward': [0, 0, 0], 'by': 0.5}},"
                  " {'on': 'quiet', 'ticks': 20, 'radius': {'toward': 1, 'by': 0.3}}], 'bodies': ["
                  " {'name': 'a', 'mass': 1, 'material': 'm', 'position': [-1.05, 0, 0], "
                  "'velocity': [0.01, 0, 0]},"
                  " {'name': 'b', 'mass': 1, 'material': 'm'}]}");
    double energy = sim_energy(sim);
    sim_to_end(sim);
    assert_near(hits_of(sim, "a"), 0, 0);
    assert_near(sim_energy(sim) / energy, 1, 1e-9);
    sim_free(sim);
}

static void growing_balls_neither_gain_energy_nor_escape(void **unused) {
    for (int trial = 0; trial < 4; trial++) {
        // In the last trials they grow until they no longer fit.
        TestSim *sim = sim_start(
            "{'time': {'duration': 4}, 'physics': {'gravity': [0, 0, 0], 'bounds': {'min': [-1, "
            "-1, -1],"
            " 'max': [1, 1, 1]}}, " ELASTIC ", 'rules': [{'on': 'quiet', 'ticks': %d, 'radius':"
            " {'toward': %g, 'by': 0.2}}], 'bodies': [{'radius': 0.1, 'material': 'm', 'spin': [0, "
            "9, 0],"
            " 'generate': {'type': 'fill', 'count': %d, 'speed': 1.5, 'seed': %d}}]}",
            2 + trial, trial < 2 ? 0.27 : 1.3, trial == 3 ? 1 : 20, trial);
        double energy = sim_energy(sim);
        while (sim_tick(sim)) {
            assert_below(sim_energy(sim) / energy, 1 + 1e-9);
            for (size_t i = 0; i < sim->frame.states.count; i++) {
                const BodyState *ball = &sim->frame.states.items[i];
                assert_below(vec3_max_component(vec3_abs(ball->pose.position)) +
                                 fmin(ball->radius, 1),
                             1.0002);
            }
        }
        if (trial < 2)
            assert_near(sim_energy(sim) / energy, 1, 1e-9);
        sim_free(sim);
    }
}

static void a_sleeping_body_falls_when_its_support_shrinks(void **unused) {
    TestSim *sim =
        sim_start("{'time': {'duration': 3}, 'rules': [{'on': 'quiet', 'ticks': 120, 'radius':"
                  " {'toward': 0.2}}], 'bodies': [{'shape': 'plane'}, {'position': [0, 0.5, 0]},"
                  " {'name': 'lid', 'shape': 'box', 'position': [0, 1.5, 0]}]}");
    sim_to_end(sim);
    assert_near(sim_state(sim, "lid")->pose.position.y, 0.9, 1e-3);
    sim_free(sim);
}

static void touch_shows_only_while_balls_pass_through_each_other(void **unused) {
    TestSim *sim = sim_start(
        "{'time': {'duration': 2}, 'physics': {'collisions': false}, " ELASTIC
        ", 'rules': [{'on': 'touch', 'color': {'toward': '#ff0000'}}], 'bodies': ["
        " {'shape': 'plane', 'position': [0, -0.5, 0]}, {'name': 'b', 'material': 'm'},"
        " {'name': 'a', 'material': 'm', 'position': [-2.01, 0, 0], 'velocity': [2, 0, 0]}]}");
    while (sim_tick(sim)) {
        double x = sim_state(sim, "a")->pose.position.x;
        Vec3 expected = fabs(x) < 1 ? (Vec3){1, 0, 0} : (Vec3){0.2, 0.4, 0.6};
        assert_near(x, 2 * sim->frame.time - 2.01, 1e-9);
        assert_vec3_near(color_of(sim, "a"), expected, 1e-12);
        assert_vec3_near(color_of(sim, "b"), expected, 1e-12);
    }
    assert_near(sim_state(sim, "a")->pose.position.y, 0, 1e-6);
    sim_free(sim);
}

static void a_ball_that_grows_on_the_ground_stays_on_top_of_it(void **unused) {
    TestSim *sim =
        sim_start("{'time': {'duration': 2}, 'rules': [{'on': 'quiet', 'radius': {'toward': 1,"
                  " 'by': 0.5}}], 'bodies': [{'shape': 'plane'},"
                  " {'name': 'a', 'radius': 0.1, 'position': [0, 0.1, 0]}]}");
    while (sim_tick(sim))
        assert_near(sim_state(sim, "a")->pose.position.y, sim_state(sim, "a")->radius, 1e-6);
    assert_near(sim_state(sim, "a")->radius, 0.775, 1e-12);
    sim_free(sim);
}

static void a_jammed_swarm_never_regains_energy(void **unused) {
    TestSim *sim = sim_start(
        "{'time': {'duration': 3}, 'physics': {'gravity': [0, 0, 0], 'bounds': {'min':"
        " [-1, -1, -1], 'max': [1, 1, 1]}}, " ELASTIC ", 'rules': [{'on': 'quiet', 'ticks': 1,"
        " 'radius': {'toward': 1, 'by': 0.01}}], 'bodies': [{'radius': 0.1, 'mass': 1,"
        " 'material': 'm', 'generate': {'type': 'fill', 'count': 20, 'speed': 1}}]}");
    double before = sim_energy(sim);
    while (sim_tick(sim)) {
        assert_below(sim_energy(sim), before + 1e-8);
        before = sim_energy(sim);
    }
    sim_free(sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_swarm_formulas_apply_on_their_ticks),
        cmocka_unit_test(walls_fixed_bodies_and_resting_are_not_hits),
        cmocka_unit_test(landing_and_staying_is_one_hit),
        cmocka_unit_test(every_hit_counts_however_close_together),
        cmocka_unit_test(growing_into_a_neighbour_is_no_hit_and_adds_no_speed),
        cmocka_unit_test(growing_balls_neither_gain_energy_nor_escape),
        cmocka_unit_test(a_sleeping_body_falls_when_its_support_shrinks),
        cmocka_unit_test(touch_shows_only_while_balls_pass_through_each_other),
        cmocka_unit_test(a_ball_that_grows_on_the_ground_stays_on_top_of_it),
        cmocka_unit_test(a_jammed_swarm_never_regains_energy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
