// The scenes that show mechanics do what their descriptions say. Collapses are chaotic and slow to
// simulate, so those are followed only until they are well under way.
#include "physics/audit/audit.h"
#include "tests/support/check.h"
#include "tests/support/sim.h"

static void sim_until(TestSim *sim, double time) {
    while (sim->frame.time < time - 1e-9)
        assert_true(sim_tick(sim));
}

static const BodyState *member(const TestSim *sim, const char *group, int number) {
    char name[64];
    snprintf(name, sizeof name, "%s_%d", group, number);
    return sim_state(sim, name);
}

// How many bodies, other than the ball, are further than this from where they started.
static int count_displaced(const TestSim *sim, const TestSim *start, double distance) {
    int count = 0;
    for (size_t i = 0; i < sim->frame.states.count; i++)
        count += i != sim_state(sim, "ball")->id &&
                 vec3_distance(sim->frame.states.items[i].pose.position,
                               start->frame.states.items[i].pose.position) > distance;
    return count;
}

// Checks that the building stands until the ball strikes it, and is falling a second later. Returns
// the ball's state just before, and counts its bounces on the ground until then.
static BodyState sim_to_first_collision(const char *path, int *bounces) {
    TestSim *sim = sim_start_file(path), *start = sim_start_file(path);
    Audit audit = audit_begin(&sim->model, sim->scene.physics.gravity);
    BodyState ball;
    Error error;
    do {
        assert_int_equal(count_displaced(sim, start, 1e-3), 0);
        ball = *sim_state(sim, "ball");
        *bounces = (int)audit.impacts;
        assert_true(sim_tick(sim));
        assert_ok(audit_add(&audit, &sim->frame, (Penetration){0}, &error));
    } while (isnan(audit.first_collision.time));
    assert_int_equal(audit.first_collision.b, ball.id);
    assert_below(1, audit.first_collision.time);
    sim_until(sim, sim->frame.time + 1);
    assert_below((double)sim->frame.states.count / 3, count_displaced(sim, start, 0.3));
    audit_free(&audit);
    sim_free(sim);
    sim_free(start);
    return ball;
}

static void a_sliding_ball_strikes_the_house_without_turning(void **unused) {
    int bounces;
    BodyState ball = sim_to_first_collision("scenes/house-sliding.json", &bounces);
    assert_int_equal(bounces, 0);
    assert_near(vec3_length(ball.motion.spin), 0, 1e-9);
    assert_vec3_near(ball.motion.velocity, ((Vec3){9, 0, -0.9}), 1e-6);
}

static void a_bouncing_ball_strikes_the_house_from_the_air(void **unused) {
    int bounces;
    BodyState ball = sim_to_first_collision("scenes/house-bouncing.json", &bounces);
    assert_int_equal(bounces, 2);
    assert_below(ball.radius + 0.5, ball.pose.position.y);
}

static void the_tower_stands_until_a_rolling_ball_strikes_it(void **unused) {
    int bounces;
    BodyState ball = sim_to_first_collision("scenes/tower.json", &bounces);
    assert_vec3_near(vec3_cross(ball.motion.spin, (Vec3){0, ball.radius, 0}), ball.motion.velocity,
                     1e-3);
}

// A striker of 1 kg at 1.2 m/s, and a target at rest.
static void check_lane(const TestSim *sim, const char *lane, double mass, double restitution) {
    char striker[64], target[64];
    snprintf(striker, sizeof striker, "striker_%s", lane);
    snprintf(target, sizeof target, "target_%s", lane);
    double passed = 1.2 * (1 + restitution) / (1 + mass);
    assert_vec3_near(sim_state(sim, target)->motion.velocity, ((Vec3){passed, 0, 0}), 1e-4);
    assert_vec3_near(sim_state(sim, striker)->motion.velocity, ((Vec3){1.2 - mass * passed, 0, 0}),
                     1e-4);
}

static void each_mass_ratio_follows_the_elastic_formulas(void **unused) {
    const char *lanes[] = {"eighth", "half", "equal", "double", "eightfold"};
    const double masses[] = {0.125, 0.5, 1, 2, 8};
    TestSim *sim = sim_start_file("scenes/mass-ratios.json");
    sim_to_end(sim);
    for (size_t i = 0; i < COUNT_OF(lanes); i++)
        check_lane(sim, lanes[i], masses[i], 1);
    sim_free(sim);
}

static void each_elasticity_parts_its_balls_at_its_own_speed(void **unused) {
    const char *lanes[] = {"e0", "e25", "e50", "e75", "e100"};
    TestSim *sim = sim_start_file("scenes/elasticity.json");
    sim_to_end(sim);
    for (size_t i = 0; i < COUNT_OF(lanes); i++)
        check_lane(sim, lanes[i], 1, (double)i / 4);
    sim_free(sim);
}

static void the_cradle_sends_out_as_many_as_came_in(void **unused) {
    const char *groups[][2] = {
        {"one_in", "one_row"}, {"two_in", "two_row"}, {"three_in", "three_row"}};
    TestSim *sim = sim_start_file("scenes/cradle.json");
    // The balls pass the row every 1.92 s, to the right and to the left in turn.
    for (int pass = 0; pass < 4; pass++) {
        sim_until(sim, 1.2 + 1.92 * pass);
        for (int in = 1; in <= 3; in++) {
            for (int k = 0; k < 5; k++) {
                const BodyState *ball = member(sim, groups[in - 1][k >= in], k < in ? k : k - in);
                double speed = pass % 2 ? -1.25 * (k < in) : 1.25 * (k >= 5 - in);
                assert_vec3_near(ball->motion.velocity, ((Vec3){speed, 0, 0}), 1e-3);
            }
        }
    }
    sim_free(sim);
}

static void every_domino_falls_in_its_turn(void **unused) {
    TestSim *sim = sim_start_file("scenes/dominoes.json");
    const double upright = 0.2, leaning = 0.16; // heights of a domino's centre, m
    int fallen = 0;
    while (sim_tick(sim)) {
        while (fallen < 96 && member(sim, "domino", fallen)->pose.position.y < leaning)
            fallen++;
        // The wave is a few dominoes long, and nothing ahead of it stirs.
        for (int k = fallen + 12; k < 96; k++)
            assert_near(member(sim, "domino", k)->pose.position.y, upright, 1e-4);
    }
    assert_int_equal(fallen, 96);
    sim_free(sim);
}

static void the_pile_is_poured_on_time_and_heaps_up_in_its_tray(void **unused) {
    TestSim *sim = sim_start_file("scenes/pile.json");
    size_t fixed = sim->frame.states.count;
    const Generator *generator =
        sim->scene.body_descs.items[sim->scene.body_descs.count - 1].generator;
    assert_true(generator->count >= 2000);
    assert_below(generator->start + generator->count / generator->rate + 1,
                 sim->scene.time.duration);
    sim_until(sim, 2);
    assert_near((double)(sim->frame.states.count - fixed), (2 - generator->start) * generator->rate,
                3);
    assert_below(sim_deepest_overlap(sim), 0.005);
    int heaped = 0;
    for (size_t i = fixed; i < sim->frame.states.count; i++) {
        Vec3 position = sim->frame.states.items[i].pose.position;
        assert_true(fabs(position.x) < 1.5 && fabs(position.z) < 1.5 && position.y > 0);
        // Nearly still, and too high to be touching the tray.
        heaped += position.y > 0.1 && vec3_length(sim->frame.states.items[i].motion.velocity) < 0.2;
    }
    assert_below(50, heaped);
    sim_free(sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sliding_ball_strikes_the_house_without_turning),
        cmocka_unit_test(a_bouncing_ball_strikes_the_house_from_the_air),
        cmocka_unit_test(the_tower_stands_until_a_rolling_ball_strikes_it),
        cmocka_unit_test(each_mass_ratio_follows_the_elastic_formulas),
        cmocka_unit_test(each_elasticity_parts_its_balls_at_its_own_speed),
        cmocka_unit_test(the_cradle_sends_out_as_many_as_came_in),
        cmocka_unit_test(every_domino_falls_in_its_turn),
        cmocka_unit_test(the_pile_is_poured_on_time_and_heaps_up_in_its_tray),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
