// Impacts on bodies that a floor or a joint supports: the support backs them along its own
// directions, and leaves them free along the others.
#include "tests/support/check.h"
#include "tests/support/sim.h"

// Runs until "ball" rises, and returns how far above `level` it will then get.
static double rebound(TestSim *sim, Vec3 up, double level) {
    double rise = 0;
    while (rise < 1e-3 && sim_tick(sim))
        rise = vec3_dot(sim_state(sim, "ball")->motion.velocity, up);
    return vec3_dot(sim_state(sim, "ball")->pose.position, up) - level + rise * rise / (2 * 9.81);
}

typedef struct {
    const char *block; // 0.2 m high
    double ball_mass, restitution, drop;
    double degrees; // the whole scene, with gravity, is turned about z
} Stack;

static void check_stack(Stack stack, int blocks, const char *floor, double floor_depth) {
    Vec3 up = quat_rotate(quat_from_turns(vec3_axis(2), stack.degrees / 360), vec3_axis(1));
    double level = 0.2 * blocks + 0.1;
    char *turn = json_text("'rotation': {'axis': [0, 0, 1], 'degrees': %g}", stack.degrees);
    TestSim *sim = sim_start(
        "{'time': {'duration': 1}, 'physics': {'gravity': %v}, 'bodies': [{%s, 'position': %v, %s,"
        " 'generate': {'type': 'grid', 'count': [1, %d, 1]}}, {%s, 'position': %v, %s},"
        " {'name': 'ball', 'radius': 0.1, 'mass': %g, 'position': %v,"
        " 'material': {'friction': 1, 'restitution': %g}}]}",
        XYZ(vec3_scale(up, -9.81)), stack.block, XYZ(vec3_scale(up, 0.1 * blocks)), turn, blocks,
        floor, XYZ(vec3_scale(up, -floor_depth)), turn, stack.ball_mass,
        XYZ(vec3_scale(up, level + stack.drop)), stack.restitution);
    double height = rebound(sim, up, level), expected = pow(stack.restitution, 2) * stack.drop;
    check(fabs(height / expected - 1) < 0.005, "%g kg on %d of {%s} rebounds %g m, not %g",
          stack.ball_mass, blocks, stack.block, height, expected);
    for (int id = 0; id < blocks; id++) {
        const BodyState *block = &sim->frame.states.items[id];
        double moved = vec3_distance(block->pose.position, vec3_scale(up, 0.1 + 0.2 * id));
        double speed = vec3_length(block->motion.velocity);
        check(moved < 1e-4 && speed < 0.01, "block %d of %d of {%s} has moved %g m, at %g m/s", id,
              blocks, stack.block, moved, speed);
    }
    free(turn);
    sim_free(sim);
}

// The first is rubber on wood, which rebounds 0.64 m.
static void a_ball_rebounds_from_a_stack_as_from_the_floor(void **unused) {
    const Stack stacks[] = {
        {"'shape': 'box', 'size': [0.2, 0.2, 0.2], 'material': 'wood'", 4.608, 0.8, 1, 0},
        {"'shape': 'box', 'size': [0.5, 0.2, 0.4], 'mass': 1", 1, 1, 0.3, 0},
        {"'shape': 'box', 'size': [0.4, 0.2, 0.4], 'mass': 0.5", 20, 0.5, 2, 90},
        {"'shape': 'cylinder', 'radius': 0.25, 'height': 0.2, 'mass': 3", 0.2, 0.9, 0.5, 0},
        {"'shape': 'cylinder', 'radius': 0.3, 'height': 0.2, 'mass': 2", 5, 0.6, 1.5, 33}};
    const int counts[] = {1, 2, 5, 20};
    for (size_t k = 0; k < COUNT_OF(stacks); k++)
        for (size_t n = 0; n < COUNT_OF(counts); n++)
            check_stack(stacks[k], counts[n],
                        k % 2 ? "'shape': 'box', 'size': [3, 1, 3], 'fixed': true"
                              : "'shape': 'plane'",
                        k % 2 ? 0.5 : 0);
}

// `count` includes the striker, which is body 0.
static void check_row(const char *member, int count, double speed, double degrees) {
    Vec3 along = quat_rotate(quat_from_turns(vec3_axis(1), degrees / 360), vec3_axis(0));
    Vec3 middle = {0, 0.15, 0};
    Vec3 start = vec3_add_scaled(middle, along, -0.05 * count - 0.15 * speed);
    TestSim *sim = sim_start(
        "{'time': {'duration': 0.3}, 'materials': {'m': {'friction': 0, 'restitution': 1}},"
        " 'bodies': [{%s, 'position': %v, 'velocity': %v, 'rotation': {'degrees': %g},"
        " 'material': 'm'}, {%s, 'position': %v, 'rotation': {'degrees': %g}, 'material': 'm',"
        " 'generate': {'type': 'grid', 'count': [%d, 1, 1]}}, {'shape': 'plane'}, {'shape': 'box',"
        " 'size': [5, 0.1, 5], 'position': [0, 0.05, 0], 'material': {'friction': 0}}]}",
        member, XYZ(start), XYZ(vec3_scale(along, speed)), degrees, member, XYZ(middle), degrees,
        count - 1);
    sim_to_end(sim);
    for (int id = 0; id < count; id++) {
        Vec3 velocity = sim->frame.states.items[id].motion.velocity;
        Vec3 expected = vec3_scale(along, id == count - 1 ? speed : 0);
        check(vec3_distance(velocity, expected) < 1e-4 * speed,
              "%d of {%s}: body %d ends at (%g, %g, %g), not (%g, %g, %g)", count, member, id,
              XYZ(velocity), XYZ(expected));
    }
    sim_free(sim);
}

static void a_row_on_a_loose_board_is_a_newtons_cradle(void **unused) {
    const struct {
        int count;
        double speed, degrees;
    } rows[] = {{5, 1, 0}, {3, 0.2, 90}, {4, 4, 25}, {9, 2, 180}, {16, 0.5, -50}, {25, 3, 0}};
    for (size_t k = 0; k < COUNT_OF(rows); k++) {
        check_row("'shape': 'box', 'size': [0.1, 0.1, 0.1]", rows[k].count, rows[k].speed,
                  rows[k].degrees);
        check_row("'radius': 0.05", rows[k].count, rows[k].speed, rows[k].degrees);
    }
}

// The door is 0.9 m wide and 4 cm thick, and the ball meets it after 0.105 s.
static void a_door_takes_an_impact_with_its_inertia_about_the_hinge(void **unused) {
    for (int k = 0; k < 6; k++) {
        double mass = 0.3 * pow(2.5, k), e = 1 - 0.12 * k, arm = 0.8 - 0.11 * k, speed = 2 + k % 3;
        TestSim *sim = sim_start(
            "{'time': {'duration': 0.15}, 'bodies': [{'name': 'door', 'shape': 'box', 'mass': 12,"
            " 'size': [0.9, 2, 0.04], 'position': [0.45, 1, 0]}, {'name': 'ball', 'radius': 0.05,"
            " 'mass': %g, 'position': [%g, %g, %g], 'velocity': [0, 0, %g], 'material':"
            " {'friction': 0, 'restitution': %g}}], 'joints': [{'type': 'hinge', 'bodies': "
            "['door'],"
            " 'anchor': [0, 1, 0], 'axis': [0, 1, 0]}]}",
            mass, arm, 0.4 + 0.25 * k, 0.07 + 0.105 * speed, -speed, e);
        sim_to_end(sim);
        double inertia = 12 * (0.9 * 0.9 / 3 + 0.04 * 0.04 / 12);
        double impulse = (1 + e) * speed / (1 / mass + arm * arm / inertia);
        double spin = sim_state(sim, "door")->motion.spin.y, expected = impulse * arm / inertia;
        double after = sim_state(sim, "ball")->motion.velocity.z;
        check(fabs(spin / expected - 1) < 1e-3 &&
                  fabs(after + speed - impulse / mass) < 1e-3 * speed,
              "%g kg at %g m: the door turns at %g rad/s for %g, and the ball has %g m/s for %g",
              mass, arm, spin, expected, after, impulse / mass - speed);
        sim_free(sim);
    }
}

static const char *const HANGERS[] = {"rope", "distance", "ball"};

// A bob of 1 kg and radius 0.1 m hangs at the origin, 2 m below its anchor.
static TestSim *strike_bob(const char *joint, double duration, double mass, double restitution,
                           Vec3 position, Vec3 velocity) {
    return sim_start("{'time': {'duration': %g}, 'bodies': [{'name': 'bob', 'radius': 0.1,"
                     " 'mass': 1}, {'name': 'ball', 'radius': 0.1, 'mass': %g, 'position': %v,"
                     " 'velocity': %v, 'material': {'friction': 0, 'restitution': %g}}],"
                     " 'joints': [{'type': '%s', 'bodies': ['bob'], 'anchor': [0, 2, 0]}]}",
                     duration, mass, XYZ(position), XYZ(velocity), restitution, joint);
}

// The ball is at the top of its flight when they meet.
static void a_hanging_ball_is_free_from_the_side(void **unused) {
    for (int k = 0; k < 6; k++) {
        double mass = pow(2, k - 3), e = 1 - 0.1 * k, speed = 1 + 0.4 * k, flight = 0.105;
        Vec3 along = {cos(k), 0, sin(k)};
        Vec3 start = vec3_scale(along, -0.2 - speed * flight), velocity = vec3_scale(along, speed);
        start.y = -9.81 * flight * flight / 2;
        velocity.y = 9.81 * flight;
        TestSim *sim = strike_bob(HANGERS[k % 3], 0.2, mass, e, start, velocity);
        sim_to_end(sim);
        double inertia = k % 3 == 2 ? 1 + 0.4 * pow(0.1 / 2, 2) : 1; // a ball joint turns the bob
        double impulse = (1 + e) * speed / (1 / mass + 1 / inertia);
        const BodyState *bob = sim_state(sim, "bob");
        double launch = sqrt(pow(vec3_length(bob->motion.velocity), 2) +
                             2 * 9.81 * bob->pose.position.y / inertia);
        double after = vec3_dot(sim_state(sim, "ball")->motion.velocity, along);
        check(fabs(launch * inertia / impulse - 1) < 1e-3 &&
                  fabs(after - speed + impulse / mass) < 1e-3 * speed,
              "%s joint, %g kg: the bob leaves at %g m/s for %g, and the ball at %g for %g",
              HANGERS[k % 3], mass, launch, impulse / inertia, after, speed - impulse / mass);
        sim_free(sim);
    }
}

static void a_hanging_ball_is_backed_from_above(void **unused) {
    for (int k = 0; k < 6; k++) {
        double mass = pow(2, k - 2), e = 1 - 0.1 * k, drop = 0.3 + 0.2 * k;
        TestSim *sim = strike_bob(HANGERS[k % 3], 1, mass, e, (Vec3){0, 0.2 + drop, 0}, (Vec3){0});
        double height = rebound(sim, vec3_axis(1), 0.2);
        check(fabs(height / (e * e * drop) - 1) < 0.005, "%s joint: %g kg rebounds %g m, not %g",
              HANGERS[k % 3], mass, height, e * e * drop);
        sim_free(sim);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ball_rebounds_from_a_stack_as_from_the_floor),
        cmocka_unit_test(a_row_on_a_loose_board_is_a_newtons_cradle),
        cmocka_unit_test(a_door_takes_an_impact_with_its_inertia_about_the_hinge),
        cmocka_unit_test(a_hanging_ball_is_free_from_the_side),
        cmocka_unit_test(a_hanging_ball_is_backed_from_above),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
