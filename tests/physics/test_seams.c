// Ghost contacts: seams, buried edges and near misses must not push, while a real step does.
#include "core/math/random.h"
#include "tests/support/check.h"
#include "tests/support/shell.h"
#include "tests/support/solids.h"

typedef enum { FLUSH, OVERLAPPING, LOOSE, COMPOUND, MESH } Floor;
static const char *const FLOOR_NAMES[] = {"flush tiles", "overlapping tiles", "loose tiles",
                                          "a compound floor", "one mesh"};

// Five by three tiles with their tops at y = 0. Four of them meet at the origin.
enum { TILES = 15 };
static const Vec3 TILE_SIZE = {0.8, 0.2, 0.8};

static Vec3 tile_centre(int k) {
    int column = k % 5, row = k / 5;
    return (Vec3){0.8 * column - 0.4, -0.1, 0.8 * row - 0.4};
}

static void write_mesh_floor(void) {
    FILE *file = fopen("floor.obj", "w");
    check(file, "cannot write floor.obj");
    for (int k = 0; k < TILES; k++)
        write_obj_box(file, tile_centre(k), TILE_SIZE);
    check(fclose(file) == 0, "cannot write floor.obj");
}

// The caller frees the list of bodies.
static char *floor_bodies(Floor floor) {
    if (floor == MESH)
        return text_format(
            "{'shape': 'mesh', 'file': 'floor.obj', 'fixed': true, 'material': 'm'}");
    Bytes text = {0};
    if (floor == COMPOUND)
        text_append(&text, "{'shape': 'compound', 'fixed': true, 'material': 'm', 'parts': [");
    if (floor == LOOSE)
        text_append(&text, "{'shape': 'plane', 'position': [0, -0.2, 0]}, ");
    if (floor == OVERLAPPING) // a bar whose top is 0.2 mm under the surface
        text_append(&text, "{'shape': 'box', 'fixed': true, 'size': [0.05, 0.1, 4],"
                           " 'position': [0.1, -0.0502, 0]}, ");
    // However it is turned, a tile of 1.15 m covers its square.
    Vec3 size = floor == OVERLAPPING ? (Vec3){1.15, 0.2, 1.15} : TILE_SIZE;
    for (int k = 0; k < TILES; k++)
        text_append(&text,
                    "%s{'shape': 'box', 'size': [%g, %g, %g], 'position': [%g, %g, %g],"
                    " 'rotation': {'degrees': %d}, 'material': 'm'%s}",
                    k ? ", " : "", XYZ(size), XYZ(tile_centre(k)),
                    floor == OVERLAPPING ? 13 * k : 0,
                    floor == FLUSH || floor == OVERLAPPING ? ", 'fixed': true" : "");
    if (floor == COMPOUND)
        text_append(&text, "]}");
    return (char *)text.items;
}

typedef struct {
    const TestSolid *solid;
    Vec3 start;            // on the floor
    double speed, degrees; // the heading is from x toward z
    double friction, duration;
} Launch;

static Vec3 heading_of(const Launch *run) {
    return (Vec3){cos(run->degrees * PI / 180), 0, sin(run->degrees * PI / 180)};
}

// The solid is body 0, and rolls if it can and there is friction.
static TestSim *launch(const Launch *run, const char *floor) {
    TestSim *sim = sim_start("{'time': {'duration': %g}, 'materials': {'m': {'friction': %g}},"
                             " 'bodies': [{%s, 'position': [0, 5, 0], 'material': 'm'}, %s]}",
                             run->duration, run->friction, run->solid->keys, floor);
    BodyState *state = &sim->frame.states.items[0];
    state->pose.position = vec3_add_scaled(run->start, vec3_axis(1), run->solid->height);
    state->pose.orientation =
        quat_mul(quat_from_turns(vec3_axis(1), -run->degrees / 360), state->pose.orientation);
    state->motion.velocity = vec3_scale(heading_of(run), run->speed);
    if (run->friction > 0 && run->solid->base == SOLID_ROLLS)
        state->motion.spin =
            vec3_scale(vec3_cross(vec3_axis(1), state->motion.velocity), 1 / run->solid->height);
    return sim;
}

static void check_crossing(const Launch *run, const char *floor, const char *floor_name) {
    TestSim *sim = launch(run, floor);
    double braking = run->solid->base == SOLID_ROLLS ? 0 : 9.81 * run->friction;
    while (sim_tick(sim)) {
        const BodyState *state = &sim->frame.states.items[0];
        Vec3 expected = vec3_scale(heading_of(run), run->speed - braking * sim->frame.time);
        double hop = state->pose.position.y - run->solid->height;
        check(vec3_distance(state->motion.velocity, expected) < 1e-3 * run->speed &&
                  fabs(hop) < 1e-4,
              "%s on %s, heading %g, friction %g, at %g s: velocity (%g, %g, %g) for (%g, %g, %g),"
              " and a hop of %g mm",
              run->solid->name, floor_name, run->degrees, run->friction, sim->frame.time,
              XYZ(state->motion.velocity), XYZ(expected), 1e3 * hop);
    }
    sim_free(sim);
}

// Each solid takes four of the eight choices of speed, heading and friction, which hold every pair
// of them. The next floor has the other four.
static void cross_floor(Floor floor) {
    char *bodies = floor_bodies(floor);
    for (int k = 0; k < 4 * TEST_SOLID_COUNT; k++) {
        bool is_fast = k & 1, is_oblique = k & 2, is_rough = (k + k / 2 + k / 4 + (int)floor) & 1;
        Launch run = {&TEST_SOLIDS[k / 4], .speed = is_fast ? 6 : 0.3,
                      .degrees = is_oblique ? 35 : 0, .duration = is_fast ? 0.4 : 1.8};
        // Straight and slow is along a seam.
        run.start = (Vec3){-0.22, 0, is_oblique ? -0.17 : 0.3 * is_fast};
        if (is_rough && run.solid->base != SOLID_ROCKS) // a slide loses 15% of its speed
            run.friction =
                run.solid->base == SOLID_ROLLS ? 0.6 : 0.15 * run.speed / (9.81 * run.duration);
        check_crossing(&run, bodies, FLOOR_NAMES[floor]);
    }
    free(bodies);
}

static void flush_tiles_are_as_smooth_as_a_plane(void **unused) { cross_floor(FLUSH); }
static void so_are_overlapping_tiles(void **unused) { cross_floor(OVERLAPPING); }
static void so_are_loose_tiles(void **unused) { cross_floor(LOOSE); }
static void so_is_a_compound(void **unused) { cross_floor(COMPOUND); }

static void so_is_one_mesh(void **unused) {
    write_mesh_floor();
    cross_floor(MESH);
}

// A body meets several parts of a floor like this in each step.
static void so_is_a_compound_of_small_tiles(void **unused) {
    Bytes text = {0};
    text_append(&text, "{'shape': 'compound', 'fixed': true, 'material': 'm', 'parts': [");
    for (int k = 0; k < 200; k++) {
        int column = k % 20, row = k / 20;
        text_append(&text,
                    "%s{'shape': 'box', 'size': [0.05, 0.01, 0.05], 'position': [%g, -0.005, %g]}",
                    k ? ", " : "", 0.05 * column - 0.175, 0.05 * row - 0.225);
    }
    text_append(&text, "]}");
    for (int k = 0; k < TEST_SOLID_COUNT; k++)
        check_crossing(&(Launch){&TEST_SOLIDS[k], .speed = 1.3, .degrees = 4, .duration = 0.4},
                       (char *)text.items, "small tiles");
    free(text.items);
}

// With friction it ends at 4 - 0.2 g 1.5 = 1.057 m/s.
static void a_puck_crosses_from_a_short_slab_to_a_long_one(void **unused) {
    const TestSolid puck = {"puck", "'shape': 'cylinder', 'radius': 0.15, 'height': 0.2", 0.1,
                            SOLID_FLAT};
    for (int k = 0; k < 2; k++)
        check_crossing(&(Launch){&puck, .speed = 4, .friction = 0.2 * k, .duration = 1.5},
                       "{'shape': 'box', 'size': [2, 0.2, 2], 'position': [0, -0.1, 0],"
                       " 'fixed': true, 'material': 'm'}, {'shape': 'box', 'size': [20, 0.2, 2],"
                       " 'position': [11, -0.1, 0], 'fixed': true, 'material': 'm'}",
                       "two slabs");
}

// A frictionless round body meets the edge where the normal's cosine is 1 - step / radius. It keeps
// its speed along the tangent, and then on landing the level part of that.
static void a_real_step_of_two_millimetres_trips(void **unused) {
    for (int k = 0; k < TEST_SOLID_COUNT; k++) {
        const TestSolid *solid = &TEST_SOLIDS[k];
        TestSim *sim = launch(
            &(Launch){solid, {-0.31, 0, 0}, .speed = 2, .duration = 0.4},
            "{'shape': 'box', 'size': [2, 0.2, 2], 'position': [-1, -0.1, 0], 'fixed': true},"
            " {'shape': 'box', 'size': [2, 0.2, 2], 'position': [1, -0.098, 0],"
            " 'fixed': true}");
        const Twist *motion = NULL;
        double jolt = 0;
        while (sim_tick(sim)) {
            motion = &sim->frame.states.items[0].motion;
            jolt = fmax(jolt, vec3_distance(motion->velocity, (Vec3){2, 0, 0}));
        }
        check(motion && jolt > 0.02, "the step changes the %s's velocity by only %g m/s",
              solid->name, jolt);
        double expected = 2 * pow(1 - 0.002 / solid->height, 2);
        check(solid->base != SOLID_ROLLS || fabs(motion->velocity.x - expected) < 0.01,
              "the %s leaves the step at %g m/s, not %g", solid->name, motion->velocity.x,
              expected);
        sim_free(sim);
    }
}

static double extent(const TestSim *sim, size_t id, Vec3 direction) {
    return shape_support(sim->model.bodies.items[id].shape,
                         sim->frame.states.items[id].pose.orientation, vec3_normalize(direction));
}

// How far along `across` a body's furthest point along `normal` is: the support function's slope.
static double extreme_offset(const TestSim *sim, size_t id, Vec3 normal, Vec3 across) {
    return (extent(sim, id, vec3_add_scaled(normal, across, 1e-4)) -
            extent(sim, id, vec3_add_scaled(normal, across, -1e-4))) /
           2e-4;
}

// Body 1 passes body 0 so that their nearest points miss by `gap`. With no `random`, both lie as
// they would rest, so faces pass along faces and over edges.
static void aim_to_miss(TestSim *sim, Random *random, double gap, double speed) {
    BodyState *states = sim->frame.states.items;
    Vec3 normal = vec3_axis(1), along = vec3_axis(0);
    if (random) {
        for (int id = 0; id < 2; id++) {
            Vec3 axis = random_direction(random);
            states[id].pose.orientation = quat_from_turns(axis, random_uniform(random, 0, 1));
        }
        normal = random_direction(random);
        along = vec3_normalize(vec3_cross(normal, random_direction(random)));
    }
    Vec3 across = vec3_cross(normal, along), back = vec3_negate(normal);
    Vec3 start = vec3_scale(normal, extent(sim, 0, normal) + gap + extent(sim, 1, back));
    start = vec3_add_scaled(start, across,
                            extreme_offset(sim, 0, normal, across) -
                                extreme_offset(sim, 1, back, across));
    states[0].pose.position = (Vec3){0};
    states[1].pose.position = vec3_add_scaled(start, along, -0.45);
    states[1].motion.velocity = vec3_scale(along, speed);
}

static void a_near_miss_is_a_miss_for_every_pair(void **unused) {
    const double gaps[] = {1e-4, 4e-4, 1e-3, 4e-3}, speeds[] = {1, 4, 25};
    Random random = {1};
    for (int k = 0; k < 2 * TEST_SOLID_COUNT * TEST_SOLID_COUNT; k++) {
        const TestSolid *still = &TEST_SOLIDS[k / 2 % TEST_SOLID_COUNT];
        const TestSolid *moving = &TEST_SOLIDS[k / 2 / TEST_SOLID_COUNT];
        double gap = gaps[k / 2 % 4], speed = speeds[k % 3];
        TestSim *sim =
            sim_start("{'time': {'duration': %g}, 'physics': {'gravity': [0, 0, 0]},"
                      " 'bodies': [{%s, 'fixed': %s}, {%s, 'position': [0, 5, 0]}]}",
                      0.9 / speed + 0.02, still->keys, k % 5 < 3 ? "true" : "false", moving->keys);
        aim_to_miss(sim, k % 2 ? &random : NULL, gap, speed);
        Vec3 velocity = sim->frame.states.items[1].motion.velocity;
        sim_to_end(sim);
        Twist after = sim->frame.states.items[1].motion;
        double change = vec3_distance(after.velocity, velocity);
        check(change < 1e-9 && vec3_length(after.spin) < 1e-9,
              "run %d: a %s that misses a %s by %g mm at %g m/s changes by %g m/s and %g rad/s", k,
              moving->name, still->name, 1e3 * gap, speed, change, vec3_length(after.spin));
        sim_free(sim);
    }
}

static void a_cylinder_clears_a_long_edge_by_four_millimetres(void **unused) {
    TestSim *sim = sim_start(
        "{'time': {'duration': 1}, 'physics': {'gravity': [0, 0, 0]}, 'bodies': [{'shape': 'box',"
        " 'size': [0.5, 0.5, 2], 'position': [1.25, -0.25, 0], 'fixed': true}, {'name': 'b', "
        "'shape':"
        " 'cylinder', 'radius': 0.1, 'position': [0, 0.104, 0], 'velocity': [4, 0, 0]}]}");
    sim_to_end(sim);
    assert_vec3_near(sim_state(sim, "b")->motion.velocity, ((Vec3){4, 0, 0}), 1e-9);
    sim_free(sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flush_tiles_are_as_smooth_as_a_plane),
        cmocka_unit_test(so_are_overlapping_tiles),
        cmocka_unit_test(so_are_loose_tiles),
        cmocka_unit_test(so_is_a_compound),
        cmocka_unit_test(so_is_one_mesh),
        cmocka_unit_test(so_is_a_compound_of_small_tiles),
        cmocka_unit_test(a_puck_crosses_from_a_short_slab_to_a_long_one),
        cmocka_unit_test(a_real_step_of_two_millimetres_trips),
        cmocka_unit_test(a_near_miss_is_a_miss_for_every_pair),
        cmocka_unit_test(a_cylinder_clears_a_long_edge_by_four_millimetres),
    };
    return cmocka_run_group_tests(tests, enter_solids_folder, leave_scratch_folder);
}
