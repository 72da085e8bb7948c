// The `repulsion` and `shock` solvers. They are first order in the step, and the tolerances say so.
#include "core/math/random.h"
#include "tests/support/check.h"
#include "tests/support/sim.h"

#define GRAVITY 9.81

static TestSim *with_solver(SolverKind solver, TestSim *sim) {
    sim->scene.physics.solver = solver;
    return sim;
}

// Trials take the two solvers in turn.
static TestSim *with_alternate_solver(int trial, TestSim *sim) {
    return with_solver(trial % 2 ? SOLVER_SHOCK : SOLVER_REPULSION, sim);
}

static Vec3 position_of(const TestSim *sim, const char *name) {
    return sim_state(sim, name)->pose.position;
}

static Vec3 velocity_of(const TestSim *sim, const char *name) {
    return sim_state(sim, name)->motion.velocity;
}

// Returns how many impacts there were, and the first.
static size_t count_impacts(TestSim *sim, Impact *first) {
    size_t count = 0;
    while (sim_tick(sim)) {
        if (!count && sim->frame.impacts.count)
            *first = sim->frame.impacts.items[0];
        count += sim->frame.impacts.count;
    }
    return count;
}

static void two_balls_part_as_the_formulas_say(void **unused) {
    Random random = {1};
    for (int trial = 0; trial < 24; trial++) {
        double radius = pow(10, random_uniform(&random, -3, 2)), speed = 8 * radius;
        double mass = pow(10, random_uniform(&random, -3, 3)), restitution = (trial % 5) / 4.0;
        double sine = trial < 8 ? 0 : random_uniform(&random, 0, 0.9);
        Vec3 path = random_direction(&random), normal = vec3_scale(path, sqrt(1 - sine * sine));
        normal = vec3_add_scaled(normal, vec3_perpendicular(path), sine);
        Vec3 velocity = vec3_scale(path, speed), start = vec3_scale(velocity, -0.31);
        TestSim *sim = with_alternate_solver(
            trial, sim_start("{'time': {'duration': 0.5}, 'physics': {'gravity': [0, 0, 0]},"
                             " 'materials': {'m': {'friction': 0, 'restitution': %g}}, 'bodies': ["
                             " {'name': 'a', 'radius': %g, 'mass': 1, 'position': %v,"
                             "  'velocity': %v, 'material': 'm'},"
                             " {'name': 'b', 'radius': %g, 'mass': %g, 'position': %v,"
                             "  'material': 'm'}]}",
                             restitution, radius, XYZ(start), XYZ(velocity), radius, mass,
                             XYZ(vec3_scale(normal, 2 * radius))));
        Impact impact = {0};
        assert_int_equal(count_impacts(sim, &impact), 1);
        double impulse = (1 + restitution) * vec3_dot(velocity, normal) * mass / (1 + mass);
        double tolerance = (sine == 0 ? 1e-9 : 2e-3) * speed;
        assert_vec3_near(velocity_of(sim, "a"), vec3_add_scaled(velocity, normal, -impulse),
                         tolerance);
        assert_vec3_near(velocity_of(sim, "b"), vec3_scale(normal, impulse / mass), tolerance);
        assert_near(impact.time, 0.31, 1e-3);
        assert_near(impact.impulse / impulse, 1, 3e-3);
        sim_free(sim);
    }
}

static void a_cradle_passes_on_as_many_as_came(void **unused) {
    for (int coming = 1; coming <= 3; coming++) {
        TestSim *sim = with_alternate_solver(
            coming, sim_start("{'time': {'duration': 1}, 'physics': {'gravity': [0, 0, 0]},"
                              " 'materials': {'m': {'restitution': 1}}, 'bodies': ["
                              " {'material': 'm', 'position': [0, 0, 0],"
                              "  'generate': {'type': 'grid', 'count': [4, 1, 1]}},"
                              " {'material': 'm', 'position': [5, 0, 0], 'velocity': [-4, 0, 0],"
                              "  'generate': {'type': 'grid', 'count': [%d, 1, 1]}}]}",
                              coming));
        sim_to_end(sim);
        for (int i = 0; i < 4 + coming; i++)
            assert_near(sim->frame.states.items[i].motion.velocity.x, i < coming ? -4 : 0, 1e-9);
        sim_free(sim);
    }
}

static void a_ball_or_a_flat_box_bounces_to_the_right_heights_and_rests(void **unused) {
    const char *shapes[] = {"'radius': 0.1", "'shape': 'box', 'size': [0.5, 0.2, 0.3]"};
    for (int trial = 0; trial < 4; trial++) {
        double restitution = 0.5 + 0.08 * trial, height = 1.3 - 0.2 * trial;
        TestSim *sim = with_alternate_solver(
            trial, sim_start("{'time': {'duration': 4}, 'bodies': [{'shape': 'plane'},"
                             " {'name': 'a', %s, 'position': [0, %g, 0],"
                             "  'material': {'restitution': %g}}]}",
                             shapes[trial / 2], height + 0.1, restitution));
        int bounces = 0;
        while (sim_tick(sim)) {
            bounces += (int)sim->frame.impacts.count;
            double rise = velocity_of(sim, "a").y;
            double peak = position_of(sim, "a").y - 0.1 + rise * rise / (2 * GRAVITY);
            if (bounces <= 3)
                assert_near(peak / (height * pow(restitution, 2 * bounces)), 1, 5e-3);
        }
        assert_true(bounces > 3);
        assert_vec3_near(position_of(sim, "a"), ((Vec3){0, 0.1, 0}), 1e-4);
        assert_true(vec3_is_zero(velocity_of(sim, "a")));
        sim_free(sim);
    }
}

static void a_sliding_ball_rolls_on_at_five_sevenths(void **unused) {
    for (int trial = 0; trial < 6; trial++) {
        double radius = 0.002 * pow(9, trial), fall = sqrt(radius / GRAVITY);
        Vec3 velocity = vec3_scale((Vec3){cos(trial), 0, sin(trial)}, 3 * radius / fall);
        TestSim *sim = with_alternate_solver(
            trial, sim_start("{'time': {'duration': %g}, 'bodies': ["
                             " {'shape': 'plane'}, {'name': 'a', 'radius': %g,"
                             "  'position': [0, %g, 0], 'velocity': %v}]}",
                             3 * fall, radius, radius, XYZ(velocity)));
        sim_to_end(sim);
        assert_vec3_near(velocity_of(sim, "a"), vec3_scale(velocity, 5.0 / 7),
                         1e-6 * vec3_length(velocity));
        sim_free(sim);
    }
}

static void rolling_and_spinning_resistance_slow_a_ball_steadily(void **unused) {
    for (int trial = 0; trial < 2; trial++) {
        double rolling = 0.05 + 0.07 * trial, spinning = 0.03 - 0.01 * trial;
        TestSim *sim = with_alternate_solver(
            trial, sim_start("{'time': {'duration': 1}, 'bodies': [{'shape': 'plane'},"
                             " {'name': 'a', 'position': [0, 0.5, 0],"
                             "  'velocity': [3, 0, 0], 'spin': [0, 5, -6], 'material':"
                             "  {'rolling_resistance': %g, 'spinning_resistance': %g}}]}",
                             rolling, spinning));
        sim_to_end(sim);
        assert_near(velocity_of(sim, "a").x, 3 - 5.0 / 7 * rolling * GRAVITY, 1e-4);
        assert_near(sim_state(sim, "a")->motion.spin.y, 5 - 2.5 * spinning * GRAVITY / 0.5, 1e-4);
        sim_free(sim);
    }
}

// How far a block goes in half a second, on a slope that is a plane or a fixed box.
static double slide(int trial, double degrees, double friction) {
    Vec3 axis = {cos(0.9 * trial), 0, sin(0.9 * trial)};
    Quat tilt = quat_from_turns(axis, degrees / 360);
    Vec3 start = quat_rotate(tilt, (Vec3){0, 0.1, 0});
    Vec3 base = quat_rotate(tilt, (Vec3){0, trial < 2 ? 0 : -0.5, 0});
    TestSim *sim = with_alternate_solver(
        trial, sim_start("{'time': {'duration': 0.5}, 'physics': {'sleep': false},"
                         " 'materials': {'m': {'friction': %g}}, 'bodies': [{%s, 'position': %v,"
                         "  'rotation': {'axis': %v, 'degrees': %g}, 'material': 'm'},"
                         " {'name': 'a', 'shape': 'box', 'size': [0.6, 0.2, 0.5], 'position': %v,"
                         "  'rotation': {'axis': %v, 'degrees': %g}, 'material': 'm'}]}",
                         friction,
                         trial < 2 ? "'shape': 'plane'"
                                   : "'shape': 'box', 'size': [9, 1, 9], 'fixed': true",
                         XYZ(base), XYZ(axis), degrees, XYZ(start), XYZ(axis), degrees));
    sim_to_end(sim);
    double distance = vec3_distance(position_of(sim, "a"), start);
    sim_free(sim);
    return distance;
}

static void a_block_holds_or_slides_on_any_slope(void **unused) {
    for (int trial = 0; trial < 4; trial++) {
        double degrees = 15 + 8 * trial, angle = degrees * PI / 180, friction = 0.7 * tan(angle);
        assert_below(slide(trial, degrees, 1.05 * tan(angle)), 1e-5);
        double expected = GRAVITY * (sin(angle) - friction * cos(angle)) / 8;
        assert_near(slide(trial, degrees, friction) / expected, 1, 2e-3);
    }
}

// With no gravity a step is a quarter of a tick, and only the spring acts on a ball in the floor.
static void the_repulsion_impulse_follows_its_formula(void **unused) {
    Random random = {2};
    for (int trial = 0; trial < 8; trial++) {
        double radius = random_uniform(&random, 0.1, 2), slop = 1e-4 * radius, step = 1.0 / 240;
        double depth = radius * pow(10, random_uniform(&random, -3.5, -1.5));
        double friction = random_uniform(&random, 0.1, 1),
               speed = trial < 4 ? radius : radius / 200;
        TestSim *sim = with_alternate_solver(
            trial, sim_start("{'time': {'duration': 0.1}, 'physics': {'gravity': [0, 0, 0]},"
                             " 'materials': {'m': {'friction': %g}}, 'bodies': ["
                             " {'shape': 'plane', 'material': 'm'}, {'name': 'a', 'radius': %g,"
                             "  'position': [0, %g, 0], 'velocity': [%g, 0, 0], 'material': 'm'}]}",
                             friction, radius, radius - slop - depth, speed));
        double rise = 0, slip = speed, stiffness = 2 / (step * step), damping = 2 / step;
        while (sim_tick(sim)) {
            for (int i = 0; i < 4; i++) {
                double firm = damping + stiffness * step;
                double spring = step * (stiffness * depth - firm * rise) / (1 + step * firm);
                double impulse = fmax(fmin(spring, 0.3 * radius - rise), 0);
                double drag = fmin(friction * impulse, slip / 3.5);
                rise += impulse;
                speed -= drag;
                slip -= 3.5 * drag;
                depth -= rise * step;
            }
            assert_vec3_near(velocity_of(sim, "a"), ((Vec3){speed, rise, 0}), 1e-9);
        }
        assert_true(rise > 0);
        sim_free(sim);
    }
}

// Two bars, each turned to lead with an edge, meet where neither has a fixed sample.
static void crossed_edges_collide(void **unused) {
    Random random = {3};
    for (int trial = 0; trial < 6; trial++) {
        Vec3 start = random_in_box(&random, (Vec3){-0.8, 0.3, -0.8}, (Vec3){0.8, 0.4, 0.8});
        TestSim *sim = with_alternate_solver(
            trial,
            sim_start("{'time': {'duration': 0.2}, 'physics': {'gravity': [0, 0, 0]},"
                      " 'materials': {'m': {'friction': 0, 'restitution': 1}}, 'bodies': ["
                      " {'shape': 'box', 'size': [2, 0.1, 0.1], 'fixed': true, 'material': 'm',"
                      "  'rotation': {'axis': [1, 0, 0], 'degrees': 45}},"
                      " {'name': 'a', 'shape': 'box', 'size': [0.1, 0.1, 2], 'position': %v,"
                      "  'rotation': {'axis': [0, 0, 1], 'degrees': 45}, 'velocity': [0, -2, 0],"
                      "  'material': 'm'}]}",
                      XYZ(start)));
        Impact impact = {0};
        assert_int_equal(count_impacts(sim, &impact), 1);
        double inverse_effective_mass = 1 + start.z * start.z * 12 / (2 * 2 + 0.1 * 0.1);
        assert_near(impact.time, (start.y - 0.1 * sqrt(2)) / 2, 1e-6);
        assert_vec3_near(velocity_of(sim, "a"), ((Vec3){0, -2 + 4 / inverse_effective_mass, 0}),
                         1e-6);
        sim_free(sim);
    }
}

static void nothing_fast_passes_a_thin_wall(void **unused) {
    const char *shapes[] = {"'radius': 0.01", "'shape': 'box', 'size': [0.02, 0.02, 0.02],"
                                              " 'rotation': {'axis': [1, 2, 3], 'degrees': 40}"};
    for (int trial = 0; trial < 4; trial++) {
        TestSim *sim = with_alternate_solver(
            trial, sim_start("{'time': {'duration': 0.02}, 'bodies': ["
                             " {'shape': 'box', 'size': [0.01, 20, 20], 'fixed': true},"
                             " {'name': 'a', %s, 'position': [%g, 0, 0], 'velocity': [300, 0, 0],"
                             "  'material': {'restitution': 0.5}}]}",
                             shapes[trial / 2], -1 - 0.77 * trial));
        sim_to_end(sim);
        assert_below(position_of(sim, "a").x, -0.01);
        sim_free(sim);
    }
}

static void a_block_slides_over_flush_tiles_without_ghost_collisions(void **unused) {
    for (int trial = 0; trial < 2; trial++) {
        TestSim *sim = with_alternate_solver(
            trial,
            sim_start("{'time': {'duration': 1}, 'materials': {'m': {'friction': 0}}, 'bodies': ["
                      " {'shape': 'box', 'fixed': true, 'position': [0, -0.5, 0],"
                      "  'generate': {'type': 'grid', 'count': [6, 1, 4]}},"
                      " {'name': 'a', 'shape': 'box', 'size': [0.5, 0.5, 0.5], 'material': 'm',"
                      "  'rotation': {'degrees': %d}, 'position': [-1.5, 0.25, -0.5],"
                      "  'velocity': [3, 0, 1]}]}",
                      25 * trial));
        sim_to_end(sim);
        assert_vec3_near(position_of(sim, "a"), ((Vec3){1.5, 0.25, 0.5}), 1e-3);
        sim_free(sim);
    }
}

// The furthest that any body but "ball" gets from where it started, by `until` seconds.
static double max_drift(TestSim *sim, double until) {
    size_t count = sim->frame.states.count;
    BodyState *start = memory_new(count, sizeof *start);
    memcpy(start, sim->frame.states.items, count * sizeof *start);
    double drift = 0;
    while (sim->frame.time < until && sim_tick(sim))
        for (size_t i = 0; i < count; i++)
            if (strcmp(sim->model.bodies.items[i].name, "ball") != 0)
                drift = fmax(drift, vec3_distance(sim->frame.states.items[i].pose.position,
                                                  start[i].pose.position));
    free(start);
    return drift;
}

// Of `count` flush cubes with one more on top, in sides.
static double stack_drift(SolverKind solver, double side, int count, double top_weight) {
    TestSim *sim = with_solver(
        solver, sim_start("{'physics': {'sleep': false}, 'bodies': [{'shape': 'plane'},"
                          " {'shape': 'box', 'size': %v, 'mass': 1, 'position': [0, %g, 0],"
                          "  'generate': {'type': 'grid', 'count': [1, %d, 1]}},"
                          " {'shape': 'box', 'size': %v, 'mass': %g, 'position': [0, %g, 0]}]}",
                          side, side, side, count * side / 2, count, side, side, side, top_weight,
                          (count + 0.5) * side));
    double drift = max_drift(sim, 0.3 * sqrt(side)) / side;
    sim_free(sim);
    return drift;
}

static void shock_holds_stacks_that_sag_on_springs(void **unused) {
    const double cases[][3] = {{1, 19, 1}, {0.005, 9, 1}, {100, 1, 1000}}; // side, count, weight
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double sag = stack_drift(SOLVER_REPULSION, cases[i][0], (int)cases[i][1], cases[i][2]);
        double held = stack_drift(SOLVER_SHOCK, cases[i][0], (int)cases[i][1], cases[i][2]);
        assert_below(sag, 0.02);
        assert_below(held, fmin(1e-5, sag / 20));
    }
}

// Each cube is set off from the one below. Those above the first have their centre of mass beyond
// its edge if count * offset is more than a side.
static void a_leaning_stack_falls_only_if_it_is_out_of_balance(void **unused) {
    for (int trial = 0; trial < 8; trial++) {
        int count = trial < 4 ? 3 : 6;
        bool falls = trial % 4 >= 2;
        double offset = (falls ? 1.15 : 0.9) / count;
        TestSim *sim = with_alternate_solver(
            trial, sim_start("{'bodies': [{'shape': 'plane'}, {'shape': 'box',"
                             " 'position': [0, %g, 0], 'generate':"
                             " {'type': 'grid', 'count': [1, %d, 1]}}]}",
                             count / 2.0, count));
        for (int i = 0; i < count; i++)
            sim->frame.states.items[i + 1].pose.position.x = i * offset;
        double drift = max_drift(sim, 1.2);
        assert_below(falls ? 0.1 : drift, falls ? drift : 2e-3);
        sim_free(sim);
    }
}

static void bodies_that_start_inside_each_other_part_gently(void **unused) {
    const char *inner[] = {"'radius': 0.2", "'shape': 'box', 'size': [0.3, 0.3, 0.3]",
                           "'shape': 'box'"};
    for (int trial = 0; trial < 6; trial++) {
        TestSim *sim =
            with_alternate_solver(trial, sim_start("{'time': {'duration': 2}, 'bodies': ["
                                                   " {'shape': 'plane'},"
                                                   " {'shape': 'box', 'position': [0, 0.4, 0]},"
                                                   " {'name': 'a', %s, 'position': [0, 0.7, 0]}]}",
                                                   inner[trial / 2]));
        while (sim_tick(sim)) // the top speed, against a box that is itself rising
            assert_below(velocity_of(sim, "a").y, 2.01 * 0.3 * sqrt(0.5 * GRAVITY));
        assert_below(sim_deepest_overlap(sim), 1e-3);
        sim_free(sim);
    }
}

static void a_light_lever_tips_toward_the_heavier_load(void **unused) {
    for (int trial = 0; trial < 2; trial++) {
        TestSim *sim = with_alternate_solver(
            trial,
            sim_start(
                "{'time': {'duration': 0.1}, 'bodies': ["
                " {'shape': 'box', 'size': [0.002, 0.3, 0.5], 'position': [0, 0.15, 0], 'fixed': "
                "true},"
                " {'shape': 'box', 'size': [2, 0.05, 0.4], 'position': [0, 0.325, 0], 'mass': 1},"
                " {'shape': 'box', 'size': [0.2, 0.2, 0.2], 'position': [-0.8, 0.45, 0], 'mass': "
                "100},"
                " {'name': 'a', 'shape': 'box', 'size': [0.2, 0.2, 0.2], 'position': [0.8, 0.45, "
                "0], 'mass': 200}]}"));
        sim_to_end(sim);
        double inertia = 300 * (0.8 * 0.8 + 0.15 * 0.15 + 0.2 * 0.2 / 6) + 1.0 / 3;
        double spin = (200 * 0.799 - 100 * 0.801) * GRAVITY / inertia * 0.1;
        assert_near(velocity_of(sim, "a").y / (-0.799 * spin), 1, 0.03);
        assert_false(sim_warned_unconverged(sim));
        sim_free(sim);
    }
}

static void a_run_that_the_method_cannot_do_is_warned_of(void **unused) {
    const char *stack = "{'shape': 'plane'}, {'shape': 'box', 'mass': 1, 'position': [0, 0.5, 0]},"
                        " {'shape': 'box', 'mass': 1e6, 'position': [0, 1.5, 0]}";
    const char *seesaw =
        "{'shape': 'box', 'size': [0.1, 0.3, 0.5], 'position': [0, 0.15, 0], 'fixed': true},"
        " {'shape': 'box', 'size': [2, 0.05, 0.4], 'position': [0, 0.325, 0], 'mass': 1},"
        " {'shape': 'box', 'size': [0.2, 0.2, 0.2], 'position': [-0.8, 0.45, 0], 'mass': 1e3},"
        " {'shape': 'box', 'size': [0.2, 0.2, 0.2], 'position': [0.8, 0.45, 0], 'mass': 2e3},"
        " {'shape': 'plane'}";
    const char *wedged =
        "{'shape': 'plane'}, {'position': [0, 0.3, 0]},"
        " {'shape': 'box', 'size': [9, 1, 9], 'position': [0, 1.1, 0], 'fixed': true}";
    const char *shot = "{'shape': 'plane'}, {'position': [0, 3, 0], 'velocity': [0, -1e8, 0]}";
    const struct {
        const char *bodies;
        bool warns[2]; // for `repulsion` and `shock`
    } cases[] = {{stack, {true, false}},
                 {seesaw, {false, true}},
                 {wedged, {true, true}},
                 {shot, {true, true}}};
    for (int trial = 0; trial < 2 * (int)COUNT_OF(cases); trial++) {
        TestSim *sim =
            with_alternate_solver(trial, sim_start("{'time': {'duration': 0.6}, 'bodies': [%s]}",
                                                   cases[trial / 2].bodies));
        sim_to_end(sim);
        check(sim_warned_unconverged(sim) == cases[trial / 2].warns[trial % 2], "trial %d", trial);
        sim_free(sim);
    }
}

static void poured_boxes_settle_in_bounds_and_the_same_way_every_time(void **unused) {
    for (int trial = 0; trial < 2; trial++) {
        TestSim *sims[2];
        for (int i = 0; i < 2; i++) {
            sims[i] = with_alternate_solver(
                trial, sim_start("{'time': {'duration': 10}, 'physics': {'bounds':"
                                 " {'min': [-2, 0, -2], 'max': [2, 9, 2]}}, 'bodies': ["
                                 " {'shape': 'plane'}, {'shape': 'box', 'size': [1.5, 0.5, 1],"
                                 "  'position': [0, 3, 0], 'spin': [3, 2, 1],"
                                 "  'generate': {'type': 'emitter', 'count': 4, 'rate': 3}}]}"));
            while (sims[i]->frame.time < 1.5)
                sim_tick(sims[i]);
        }
        for (size_t i = 0; i < sims[0]->frame.states.count; i++)
            assert_memory_equal(&sims[0]->frame.states.items[i].pose,
                                &sims[1]->frame.states.items[i].pose, sizeof(Pose));
        sim_to_end(sims[0]);
        assert_int_equal(sims[0]->frame.states.count, 5);
        for (size_t i = 0; i < 5; i++) {
            const BodyState *state = &sims[0]->frame.states.items[i];
            assert_true(vec3_is_zero(state->motion.velocity));
            assert_below(fmax(fabs(state->pose.position.x), fabs(state->pose.position.z)), 1.751);
        }
        assert_below(sim_deepest_overlap(sims[0]), 1e-3);
        sim_free(sims[0]);
        sim_free(sims[1]);
    }
}

static void a_sleeping_stack_wakes_when_its_base_is_struck(void **unused) {
    for (int trial = 0; trial < 2; trial++) {
        TestSim *sim = with_alternate_solver(
            trial,
            sim_start(
                "{'time': {'duration': 1.7}, 'materials': {'ice': {'friction': 0}}, 'bodies': ["
                " {'shape': 'plane'}, {'name': 'cube', 'shape': 'box', 'material': 'ice',"
                "  'position': [0, 1, 0], 'generate': {'type': 'grid', 'count': [1, 2, 1]}},"
                " {'radius': 0.4, 'mass': 5000, 'position': [-9, 0.4, 0],"
                "  'velocity': [8, 0, 0], 'material': 'ice'}]}"));
        while (sim->frame.time < 0.9)
            sim_tick(sim);
        assert_true(vec3_is_zero(velocity_of(sim, "cube_1")));
        sim_to_end(sim);
        assert_below(position_of(sim, "cube_1").y, 0.75);
        sim_free(sim);
    }
}

static void a_tumbling_box_keeps_its_angular_momentum(void **unused) {
    Random random = {4};
    for (int trial = 0; trial < 4; trial++) {
        Vec3 spin = vec3_scale(random_direction(&random), 6);
        TestSim *sim = with_alternate_solver(
            trial, sim_start("{'time': {'duration': 3}, 'physics': {'gravity':"
                             " [0, 0, 0]}, 'bodies': [{'shape': 'box',"
                             " 'size': [1, 0.5, 0.2], 'spin': %v}]}",
                             XYZ(spin)));
        Vec3 momentum = sim_angular_momentum(sim);
        double energy = sim_energy(sim);
        sim_to_end(sim);
        assert_vec3_near(sim_angular_momentum(sim), momentum, 1e-9 * vec3_length(momentum));
        assert_near(sim_energy(sim) / energy, 1, 1e-5);
        sim_free(sim);
    }
}

static void the_swarms_keep_their_energy_and_follow_their_rules(void **unused) {
    const char *paths[] = {"scenes/swarm.json", "scenes/swarm-15.json", "scenes/swarm-touch.json"};
    for (int trial = 0; trial < 3; trial++) {
        TestSim *sim = with_alternate_solver(trial, sim_start_file(paths[trial]));
        Aabb3d bounds = *sim->scene.physics.bounds;
        double energy = sim_energy(sim), radius = sim->frame.states.items[0].radius;
        size_t between_balls = 0, shrunk = 0;
        while (sim->frame.time < 5 && sim_tick(sim)) {
            assert_near(sim_energy(sim) / energy, 1, 1e-3);
            for (size_t i = 0; i < sim->frame.impacts.count; i++)
                between_balls += sim->frame.impacts.items[i].b != BOUNDS_ID;
            for (size_t i = 0; i < sim->frame.states.count; i++) {
                const BodyState *ball = &sim->frame.states.items[i];
                Vec3 clearance = vec3_min(vec3_sub(ball->pose.position, bounds.min),
                                          vec3_sub(bounds.max, ball->pose.position));
                assert_true(ball->radius == 0 ||
                            vec3_min_component(clearance) > ball->radius - 1e-4);
                shrunk += ball->radius > 0 && ball->radius < 0.8 * radius;
            }
        }
        assert_int_equal(between_balls > 0, sim->scene.physics.collisions);
        assert_int_equal(shrunk > 0, trial == 0); // only the first has a rule for radii
        sim_free(sim);
    }
}

// The ball starts close, since a standing house costs as much as a falling one.
static void the_house_stands_and_is_broken_into(void **unused) {
    for (int trial = 0; trial < 2; trial++) {
        TestSim *sim = with_alternate_solver(trial, sim_start_file("scenes/house.json"));
        sim->frame.states.items[sim_state(sim, "ball")->id].pose.position = (Vec3){-3.7, 1, 0.4};
        double energy = sim_energy(sim);
        assert_below(max_drift(sim, 0.08), trial ? 1e-4 : 2e-3);
        assert_below(0.3, max_drift(sim, 0.2));
        assert_below(sim_energy(sim), energy);
        assert_below(sim_deepest_overlap(sim), 0.03);
        assert_false(sim_warned_unconverged(sim));
        sim_free(sim);
    }
}

enum { CROWD = 200 };

// A ball bounces, a ball glances off another, a block slides and a stack sags, all far apart.
static TestSim *run_with_bystanders(int trial, int count) {
    TestSim *sim = with_alternate_solver(
        trial,
        sim_start(
            "{'time': {'duration': 0.7}, 'materials': {'m': {'restitution': 0.7}}, 'bodies': ["
            " {'shape': 'plane'}, {'position': [0, 1, 0], 'material': 'm'},"
            " {'position': [5, 5, 0], 'velocity': [3, 0, 0], 'material': 'm'}, {'position': [7, 5, "
            "0.6]},"
            " {'shape': 'box', 'position': [15, 0.5, 0], 'velocity': [2, 0, 0]},"
            " {'shape': 'box', 'position': [20, 2, 0], 'generate': {'type': 'grid', 'count': [1, "
            "4, 1]}},"
            " {'position': [0, 0.8, 70], 'generate': {'type': 'grid', 'count': [%d, 1, 1], "
            "'spacing': 2}},"
            " {'shape': 'box', 'position': [0, 0.8, 80], 'generate': {'type': 'grid', 'count': "
            "[%d, 1, 1], 'spacing': 2}}]}",
            count, count));
    sim_to_end(sim);
    return sim;
}

static void far_off_bystanders_change_nothing(void **unused) {
    for (int trial = 0; trial < 2; trial++) {
        TestSim *few = run_with_bystanders(trial, 1), *many = run_with_bystanders(trial, CROWD / 2);
        for (size_t id = 0; id < few->frame.states.count - 2; id++) {
            const BodyState *a = &few->frame.states.items[id], *b = &many->frame.states.items[id];
            // The stack's iterations do not converge, so the order of its pairs tells a little.
            assert_vec3_near(b->pose.position, a->pose.position, id < 5 ? 1e-9 : 1e-4);
        }
        sim_free(few);
        sim_free(many);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_balls_part_as_the_formulas_say),
        cmocka_unit_test(a_cradle_passes_on_as_many_as_came),
        cmocka_unit_test(a_ball_or_a_flat_box_bounces_to_the_right_heights_and_rests),
        cmocka_unit_test(a_sliding_ball_rolls_on_at_five_sevenths),
        cmocka_unit_test(rolling_and_spinning_resistance_slow_a_ball_steadily),
        cmocka_unit_test(a_block_holds_or_slides_on_any_slope),
        cmocka_unit_test(the_repulsion_impulse_follows_its_formula),
        cmocka_unit_test(crossed_edges_collide),
        cmocka_unit_test(nothing_fast_passes_a_thin_wall),
        cmocka_unit_test(a_block_slides_over_flush_tiles_without_ghost_collisions),
        cmocka_unit_test(shock_holds_stacks_that_sag_on_springs),
        cmocka_unit_test(a_leaning_stack_falls_only_if_it_is_out_of_balance),
        cmocka_unit_test(bodies_that_start_inside_each_other_part_gently),
        cmocka_unit_test(a_light_lever_tips_toward_the_heavier_load),
        cmocka_unit_test(a_run_that_the_method_cannot_do_is_warned_of),
        cmocka_unit_test(poured_boxes_settle_in_bounds_and_the_same_way_every_time),
        cmocka_unit_test(a_sleeping_stack_wakes_when_its_base_is_struck),
        cmocka_unit_test(a_tumbling_box_keeps_its_angular_momentum),
        cmocka_unit_test(the_swarms_keep_their_energy_and_follow_their_rules),
        cmocka_unit_test(far_off_bystanders_change_nothing),
        cmocka_unit_test(the_house_stands_and_is_broken_into),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
