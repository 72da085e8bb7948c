// A simulation's own contact forces, as keyframes keep them, against statics.
#include "core/math/random.h"
#include "run/bonds/bonds.h"
#include "run/modifiers/modifiers.h"
#include "tests/support/bond_fixture.h"
#include "tests/support/check.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

#define G 10.0
#define START "{'time': {'duration': 1.5}, 'physics': {'gravity': [0, -10, 0], 'solver': '%s'}, "

static const char *const SOLVERS[] = {"sequential", "simultaneous", "repulsion", "shock"};

// With no flag when it is simulated.
static BondFixture *show_last_keyframe(char *json) {
    write_scene("a.json", json);
    shell_ok("topple simulate a.json -o a.tpk --force");
    BondFixture *fixture = bond_fixture_open("a.tpk", "display.force_chains={}", NULL);
    bond_fixture_time(fixture, INFINITY);
    return fixture;
}

static const Bond *assert_link(const BondFixture *fixture, const char *a, const char *b,
                               double force, double tolerance) {
    const Bond *link = bond_fixture_find(fixture, a, b);
    check(link, "%s has no link to %s", a, b ? b : "a wall");
    assert_near(link->force, force, tolerance * force);
    return link;
}

static void a_sleeping_stack_shows_the_weight_above_each_contact(void **unused) {
    for (size_t i = 0; i < 2 * COUNT_OF(SOLVERS); i++) {
        const char *shape =
            i % 2 ? "'shape': 'box', 'size': [0.2, 0.2, 0.2]" : "'shape': 'sphere', 'radius': 0.1";
        BondFixture *fixture = show_last_keyframe(
            json_text(START "'bodies': [{'shape': 'plane'},"
                            "{'name': 'a', %s, 'position': [0, 0.1, 0], 'mass': 3},"
                            "{'name': 'b', %s, 'position': [0, 0.3, 0], 'mass': 2},"
                            "{'name': 'c', %s, 'position': [0, 0.5, 0], 'mass': 1}]}",
                      SOLVERS[i / 2], shape, shape, shape));
        const Frame *frame = &fixture->interpolator.frame;
        // On the springs of `repulsion`, boxes are still trembling when they fall asleep.
        double tolerance = strcmp(SOLVERS[i / 2], "repulsion") == 0 && i % 2 ? 0.05 : 1e-3;
        assert_true(vec3_is_zero(frame->states.items[3].motion.velocity));
        assert_int_equal(frame->bonds.count, 3);
        const Bond *top = assert_link(fixture, "b", "c", G, tolerance),
                   *middle = assert_link(fixture, "a", "b", 3 * G, tolerance),
                   *floor = assert_link(fixture, "a", NULL, 6 * G, tolerance);
        assert_true(top->radius < middle->radius && middle->radius < floor->radius);
        assert_vec3_near(bond_fixture_span(floor), ((Vec3){0, -0.1, 0}), 5e-3);
        assert_near(run_force_scale(&fixture->run)->high, 6 * G, 0.15 * 6 * G);
        assert_string_equal(run_force_scale(&fixture->run)->unit, "N");
        assert_int_equal(bond_fixture_keyframe(fixture, 0)->bonds.count, 3);
        bond_fixture_free(fixture);
    }
}

// Three equal balls with no friction, between walls that just keep the lower two from parting.
static void a_pyramid_pushes_on_the_walls(void **unused) {
    for (size_t i = 0; i < COUNT_OF(SOLVERS); i++) {
        const char *ball =
            "'shape': 'sphere', 'radius': 0.1, 'mass': 1, 'material': {'friction': 0}";
        BondFixture *fixture = show_last_keyframe(json_text(
            "{'time': {'duration': 0.3}, 'physics': {'gravity': [0, -10, 0], 'solver': '%s', "
            "'bounds': {'min': [-0.22, 0, -1], 'max': [0.22, 1, 1]}}, 'bodies': ["
            "{'name': 'left', %s, 'position': [-0.12, 0.1, 0]},"
            "{'name': 'right', %s, 'position': [0.12, 0.1, 0]},"
            "{'name': 'top', %s, 'position': [0, 0.26, 0]}]}",
            SOLVERS[i], ball, ball, ball));
        double tolerance = 1e-3;
        assert_link(fixture, "left", "top", G / 2 / 0.8, tolerance);
        assert_link(fixture, "right", "top", G / 2 / 0.8, tolerance);
        const Frame *frame = &fixture->interpolator.frame;
        assert_int_equal(frame->bonds.count, 6);
        for (const Bond *link = frame->bonds.items; link < frame->bonds.items + 6; link++) {
            double force = link->span[1] < -0.05 ? 1.5 * G : G / 2 * 0.75;
            if (link->b == BOND_NO_BODY)
                assert_near(link->force, force, tolerance * force);
        }
        bond_fixture_free(fixture);
    }
}

static void a_ball_has_no_link_once_it_has_left_the_table(void **unused) {
    for (size_t i = 0; i < COUNT_OF(SOLVERS); i++) {
        BondFixture *fixture = show_last_keyframe(json_text(
            START "'bodies': [{'shape': 'box', 'size': [1, 1, 1], 'fixed': true}, {'name': 'ball', "
                  "'shape': 'sphere', 'radius': 0.1, 'mass': 2, 'position': [0, 0.6, 0], "
                  "'velocity': [1, 0, 0], 'spin': [0, 0, -10]}]}",
            SOLVERS[i]));
        assert_int_equal(fixture->interpolator.frame.bonds.count, 0);
        bond_fixture_time(fixture, 0.21);
        assert_link(fixture, "ball", NULL, 2 * G, 0.02);
        bond_fixture_free(fixture);
    }
}

static void a_soft_body_presses_on_the_floor_with_its_weight(void **unused) {
    BondFixture *fixture = show_last_keyframe(
        json_text(START "'bodies': [{'shape': 'plane'}, {'name': 'jelly', 'shape': 'box', 'size': "
                        "[0.2, 0.1, 0.2], 'position': [3, 0.05, 1], 'mass': 2, 'soft': {}}]}",
                  SOLVERS[0]));
    const Bond *link = assert_link(fixture, "jelly", NULL, 2 * G, 0.02);
    assert_vec3_near(bond_fixture_span(link), ((Vec3){0, -0.05, 0}), 5e-3);
    bond_fixture_free(fixture);
}

// Each ball lies on the floor alone, and their masses span a factor of a million.
static void keyframes_keep_forces_to_four_digits(void **unused) {
    Random random = {1};
    double masses[60];
    Bytes bodies = {0};
    for (size_t i = 0; i < COUNT_OF(masses); i++) {
        masses[i] = pow(10, random_uniform(&random, -3, 3));
        text_append(
            &bodies,
            ", {'shape': 'sphere', 'radius': 0.1, 'mass': %.17g, 'position': [%zu, 0.1, 0]}",
            masses[i], i);
    }
    write_scene("a.json",
                json_text(START "'bodies': [{'shape': 'plane'}%s]}", SOLVERS[0], bodies.items));
    free(bodies.items);
    BondFixture *fixture = bond_fixture_open("a.json", "display.force_chains.min=0", NULL);
    const Frame *frame = bond_fixture_keyframe(fixture, 5);
    assert_int_equal(frame->bonds.count, COUNT_OF(masses));
    for (const Bond *link = frame->bonds.items; link < frame->bonds.items + COUNT_OF(masses);
         link++)
        assert_near(link->force / (G * masses[link->a - 1]), 1, 3e-4);
    bond_fixture_free(fixture);
}

static void runs_that_are_seen_together_share_one_scale(void **unused) {
    write_scene("a.json",
                json_text(START "'bodies': [{'shape': 'plane'}, {'name': 'ball', 'radius': 0.1, "
                                "'position': [0, 0.1, 0], 'mass': 1}]}",
                          SOLVERS[0]));
    BondFixture *light = bond_fixture_open("a.json", "display.force_chains={}", NULL),
                *heavy = bond_fixture_open("a.json", "display.force_chains={}",
                                           "bodies.ball.mass=4", NULL);
    runs_share_force_scale(&light->run, &heavy->run);
    assert_near(run_force_scale(&light->run)->high, 4 * G, 0.01);
    assert_below(bond_fixture_keyframe(light, 3)->bonds.items->radius,
                 bond_fixture_keyframe(heavy, 3)->bonds.items->radius / 3);
    bond_fixture_free(light);
    bond_fixture_free(heavy);
}

static void keyframes_with_no_forces_say_so(void **unused) {
    shell_refused("topple render $ROOT/tests/unit/version1_simulated.tpk --force-chains -o a.png",
                  "hold no contact forces");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_sleeping_stack_shows_the_weight_above_each_contact),
        SCRATCH_TEST(a_pyramid_pushes_on_the_walls),
        SCRATCH_TEST(a_ball_has_no_link_once_it_has_left_the_table),
        SCRATCH_TEST(a_soft_body_presses_on_the_floor_with_its_weight),
        SCRATCH_TEST(keyframes_keep_forces_to_four_digits),
        SCRATCH_TEST(runs_that_are_seen_together_share_one_scale),
        SCRATCH_TEST(keyframes_with_no_forces_say_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
