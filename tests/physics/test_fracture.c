// Fracture: when bodies break, against closed forms, and what their pieces keep.
#include "core/geom/shape_data.h"
#include "core/math/random.h"
#include "core/model/piece.h"
#include "physics/fracture/shatter.h"
#include "tests/support/check.h"
#include "tests/support/sim.h"

#define G 9.81

static size_t count_pieces(TestSim *sim) {
    sim_to_end(sim);
    size_t count = sim->model.pieces.count;
    sim_free(sim);
    return count;
}

// The scene has a %g for the strength.
static void assert_stress(const char *scene, double stress, double tolerance) {
    check(!count_pieces(sim_start(scene, stress * (1 + tolerance))), "it breaks above %g Pa: %s",
          stress, scene);
    check(count_pieces(sim_start(scene, stress * (1 - tolerance))), "it holds below %g Pa: %s",
          stress, scene);
}

#define BRIEFLY "{'time': {'duration': 0.1}, "
#define BREAKS "'fracture': {'pieces': 3, 'strength': %g}"
#define TRESTLES                                                                                   \
    "{'shape': 'cylinder', 'radius': 0.05, 'height': 1, 'position': [0, -0.075, 0], 'fixed': "     \
    "true,"                                                                                        \
    " 'rotation': {'axis': [1, 0, 0], 'degrees': 90}, 'generate': {'type': 'grid', 'count':"       \
    " [2, 1, 1], 'spacing': 1.8}}"

static void steady_loads_give_the_textbook_stresses(void **unused) {
    assert_stress(BRIEFLY "'bodies': [" TRESTLES ", {'shape': 'box', 'size': [2, 0.05, 0.2],"
                          " 'mass': 1, " BREAKS "}, {'radius': 0.1, 'mass': 100, 'position':"
                          " [0, 0.125, 0]}]}",
                  3 * 100 * G * 1.8 / (2 * 0.2 * 0.05 * 0.05), 0.02);
    assert_stress(BRIEFLY
                  "'bodies': [{'shape': 'box', 'size': [2, 0.05, 0.2], 'fixed': true, " BREAKS
                  "}, {'radius': 0.1, 'mass': 100, 'position': [0, 0.125, 0]}]}",
                  3 * 100 * G * 2 / (2 * 0.2 * 0.05 * 0.05), 0.01);
    assert_stress(BRIEFLY
                  "'bodies': [{'name': 'a', 'shape': 'box', 'size': [3, 0.04, 0.1], " BREAKS
                  "}], 'joints': [{'type': 'fixed', 'bodies': ['a'], 'anchor': [-1.5, 0, 0]}]}",
                  3 * 1000 * G * 3 * 3 / 0.04, 0.03);
    assert_stress(BRIEFLY "'bodies': [{'name': 'rod', 'shape': 'cylinder', 'radius': 0.01,"
                          " 'height': 1, " BREAKS "}, {'name': 'bob', 'radius': 0.1, 'mass': 50,"
                          " 'position': [0, -0.6, 0]}], 'joints': [{'type': 'ball', 'bodies':"
                          " ['rod'], 'anchor': [0, 0.5, 0]}, {'type': 'ball', 'bodies': ['rod',"
                          " 'bob'], 'anchor': [0, -0.5, 0]}]}",
                  50 * G / (PI * 1e-4), 0.02);
    assert_stress(BRIEFLY "'bodies': [{'shape': 'plane'}, {'shape': 'box', 'size': [0.2, 0.2, 0.2],"
                          " 'position': [0, 0.1, 0], " BREAKS "}, {'shape': 'box', 'mass': 2000,"
                          " 'position': [0, 0.7, 0]}]}",
                  2 * 2008 * G / (PI * 0.04), 0.01);
}

static void blows_give_the_stresses_of_their_energies(void **unused) {
    assert_stress(BRIEFLY "'physics': {'gravity': [0, 0, 0]}, 'bodies': [{'shape': 'box', 'size':"
                          " [1, 1, 0.004], 'fixed': true, 'material': 'glass', " BREAKS "},"
                          " {'radius': 0.03, 'mass': 0.5, 'position': [0, 0, 0.1], 'velocity':"
                          " [0, 0, -4]}]}",
                  3 * sqrt(70e9 * 0.5 * 16 / 0.004), 0.01);
    assert_stress(BRIEFLY "'physics': {'gravity': [0, 0, 0]}, 'bodies': [{'shape': 'plane'},"
                          " {'shape': 'box', 'size': [0.2, 0.1, 0.1], 'position': [0, 0.1, 0],"
                          " 'velocity': [0, -3, 0], 'material': 'brick', " BREAKS "}]}",
                  3 * sqrt(5e9 * 1800) / 2, 0.01);
    // The same jolt, through a tray that it rides on.
    assert_stress(BRIEFLY "'bodies': [{'shape': 'plane'}, {'shape': 'box', 'size': [1, 0.1, 1],"
                          " 'position': [0, 0.051, 0], 'velocity': [0, -3, 0]}, {'shape': 'box',"
                          " 'size': [0.2, 0.1, 0.1], 'position': [0, 0.151, 0], 'velocity':"
                          " [0, -3, 0], 'material': 'brick', " BREAKS "}]}",
                  3 * sqrt(5e9 * 1800) / 2, 0.02);
}

static void a_wall_and_a_long_slab_stand_and_a_tap_breaks_nothing(void **unused) {
    assert_int_equal(
        count_pieces(sim_start(
            "{'time': {'duration': 0.5}, 'bodies': [{'shape': 'plane'}, {'shape': 'box', 'size':"
            " [0.22, 0.07, 0.1], 'material': 'brick', 'fracture': {}, 'generate': {'type': 'wall',"
            " 'length': 1.1, 'rows': 25}}, {'shape': 'box', 'size': [20, 0.1, 1], 'position':"
            " [0, 0.05, 3], 'material': 'concrete', 'fracture': {}}, {'radius': 0.03, 'material':"
            " 'steel', 'position': [0, 0.03, 0.1], 'velocity': [0, 0, -0.3]}]}")),
        0);
}

static TestSim *start_pane(double speed, const char *more) {
    return sim_start("{'time': {'duration': 0.15}, 'bodies': [{'name': 'pane', 'shape': 'box',"
                     " 'size': [1, 1, 0.006], 'fixed': true, 'material': 'glass', 'fracture':"
                     " {'pieces': 60}}, {'name': 'ball', 'radius': 0.06, 'material': 'steel',"
                     " 'position': [0.1, 0.05, 0.1], 'velocity': [0, 0, %g]}%s]}",
                     -speed, more);
}

static void a_harder_blow_breaks_more_and_goes_on_through(void **unused) {
    size_t before = 0;
    for (int doublings = 0; doublings < 4; doublings++) {
        double speed = 2.5 * (1 << doublings);
        TestSim *sim = start_pane(speed, "");
        sim_to_end(sim);
        assert_near(sim->model.pieces.items->time, (0.1 - 0.063) / speed, 1e-6);
        assert_below(sim_state(sim, "ball")->motion.velocity.z, -0.5 * speed);
        size_t count = count_pieces(sim);
        check(count > before && count <= 60, "%zu pieces after %zu", count, before);
        before = count;
    }
}

static void a_ball_goes_through_a_pane_in_a_frame(void **unused) {
    TestSim *sim = start_pane(
        10, ", {'shape': 'box', 'size': [0.1, 1, 0.1], 'fixed': true, 'generate': {'type': 'grid',"
            " 'count': [2, 1, 1], 'spacing': 1.1}}, {'shape': 'box', 'size': [1.2, 0.1, 0.1],"
            " 'fixed': true, 'generate': {'type': 'grid', 'count': [1, 2, 1], 'spacing': 1.1}}");
    sim_to_end(sim);
    assert_below(sim_state(sim, "ball")->motion.velocity.z, -6);
    sim_free(sim);
}

static void an_unbroken_body_moves_as_one_that_cannot_break(void **unused) {
    TestSim *sims[2];
    for (int k = 0; k < 2; k++) {
        sims[k] = sim_start("{'time': {'duration': 1}, 'bodies': [{'shape': 'plane'}, {'shape':"
                            " 'box', 'position': [0, 3, 0], 'spin': [1, 2, 3], 'generate': {'type':"
                            " 'grid', 'count': [2, 3, 2], 'spacing': 1.8}%s}]}",
                            k ? ", 'fracture': {'strength': 1e10}" : "");
        sim_to_end(sims[k]);
    }
    assert_int_equal(sims[0]->frame.states.count, sims[1]->frame.states.count);
    for (size_t i = 0; i < sims[0]->frame.states.count; i++)
        assert_true(
            pose_equal(sims[0]->frame.states.items[i].pose, sims[1]->frame.states.items[i].pose));
    sim_free(sims[0]);
    sim_free(sims[1]);
}

static const char *const SHAPES[] = {
    "'shape': 'box', 'size': [0.5, 0.3, 0.2]", "'shape': 'box', 'size': [0.8, 0.6, 0.01]",
    "'radius': 0.2", "'shape': 'cylinder', 'radius': 0.1, 'height': 0.7",
    ("'shape': 'hull', 'points': [[-0.3, -0.2, -0.2], [0.3, -0.2, -0.1], [0, -0.2, 0.3],"
     " [0.1, 0.3, 0], [-0.2, 0.1, 0.2]]")};

// Each of many points well inside the body is in one piece.
static void check_filling(const Model *model, Random *random) {
    Shape whole = model->bodies.items->shape;
    double volume = 0, mass = 0;
    for (size_t id = model->first_piece; id < model->bodies.count; id++) {
        const Body *piece = &model->bodies.items[id];
        volume += shape_volume(piece->shape);
        mass += piece->mass;
        assert_below(0.02 * model->bodies.items->mass / (double)model->pieces.count, piece->mass);
    }
    assert_near(mass / model->bodies.items->mass, 1, 1e-12);
    assert_near(volume / shape_volume(whole), 1, SHAPE_TRAITS[whole.kind].is_round ? 0.011 : 1e-5);
    for (int trial = 0; trial < 60; trial++) {
        Vec3 point = random_in_box(random, vec3_negate(whole.half), whole.half);
        int owners = 0;
        for (size_t i = 0; i < model->pieces.count; i++) {
            Shape piece = model->bodies.items[model->first_piece + i].shape;
            owners += shape_distance(piece, vec3_sub(point, shape_centre(piece))) < 0;
        }
        double distance = shape_distance(whole, point);
        check(fabs(distance) < 0.003 || owners == (distance < 0), "%d pieces have a point", owners);
    }
}

// Breaks the first body as it stands, with 7 J, and puts it together again.
static void check_break_is_exact(TestSim *sim, Random *random) {
    BodyState whole = sim->frame.states.items[0];
    whole.motion.velocity = random_direction(random);
    TestSim broken = *sim;
    broken.frame = (Frame){0};
    ARRAY_PUSH(broken.frame.states, whole);
    Vec3 momentum = sim_momentum(&broken), angular_momentum = sim_angular_momentum(&broken);
    double energy = sim_energy(&broken);
    const Body *body = sim->model.bodies.items;
    RigidBody rigid = {{body->shape, whole.pose},
                       whole.motion,
                       1 / body->mass,
                       .material = body_material(body, &sim->scene)};
    Breakage breakage = {0, {.direction = random_direction(random)}, .severity = 9, .energy = 7};
    PieceStarts starts = {0};
    shatter(&sim->scene, &sim->model, &rigid, breakage, 0, &starts);
    broken.model = sim->model;
    broken.frame.states.count = 0;
    for (uint32_t i = 0; i < starts.count; i++)
        ARRAY_PUSH(broken.frame.states,
                   (BodyState){sim->model.first_piece + i, .pose = starts.items[i].pose,
                               .motion = starts.items[i].after});
    assert_vec3_near(sim_momentum(&broken), momentum, 1e-10);
    assert_vec3_near(sim_angular_momentum(&broken), angular_momentum, 1e-5);
    assert_near(sim_energy(&broken), energy + 7, 1e-8);
    model_drop_pieces(&sim->model);
    frame_free(&broken.frame);
    free(starts.items);
}

static void pieces_fill_the_body_and_keep_its_momenta(void **unused) {
    static const char *const materials[] = {"glass", "stone", "wood"};
    Random random = {26};
    for (size_t trial = 0; trial < COUNT_OF(SHAPES) * COUNT_OF(materials); trial++) {
        Vec3 from = random_direction(&random), spin = random_direction(&random);
        TestSim *sim = sim_start(
            "{'time': {'duration': 0.06, 'fps': 200}, 'physics': {'gravity': [0, 0, 0]}, 'bodies':"
            " [{%s, 'material': '%s', 'spin': %v, 'fracture': {'pieces': 16, 'strength': 2e5,"
            " 'seed': %zu}}, {'radius': 0.05, 'mass': 5, 'position': %v, 'velocity': %v}]}",
            SHAPES[trial % COUNT_OF(SHAPES)], materials[trial / COUNT_OF(SHAPES)], XYZ(spin), trial,
            XYZ(vec3_scale(from, 0.6)), XYZ(vec3_scale(from, -15)));
        check_break_is_exact(sim, &random);
        Vec3 momentum = sim_momentum(sim), angular_momentum = sim_angular_momentum(sim);
        for (double energy = sim_energy(sim); sim_tick(sim); energy = sim_energy(sim)) {
            assert_sim_near(sim, vec3_distance(sim_momentum(sim), momentum), 0, 1e-5 * 75);
            assert_sim_near(sim, vec3_distance(sim_angular_momentum(sim), angular_momentum), 0,
                            5e-3 * 75 * 0.3); // the pieces then collide as a heap does
            assert_sim_near(sim, scalar_max(sim_energy(sim) / energy, 1), 1, 1e-5);
        }
        assert_in_range(sim->model.pieces.count, 12, 16);
        assert_null(frame_find(&sim->frame, 0));
        check_filling(&sim->model, &random);
        sim_free(sim);
    }
}

static void pieces_are_finer_near_the_blow_and_splinters_follow_the_grain(void **unused) {
    static const char *const materials[] = {"glass", "stone", "wood"};
    for (size_t kind = 0; kind < COUNT_OF(materials); kind++) {
        TestSim *sim = sim_start(
            "{'time': {'duration': 0.02}, 'bodies': [{'shape': 'box', 'size': [1.2, 1, 0.03],"
            " 'material': '%s', 'fracture': {'pieces': 80, 'strength': 1e5}}, {'radius': 0.05,"
            " 'mass': 5, 'position': [0, 0, 0.2], 'velocity': [0, 0, -10]}]}",
            materials[kind]);
        sim_to_end(sim);
        double masses[2] = {0}, counts[2] = {0};
        Vec3 half = {0};
        for (size_t id = sim->model.first_piece; id < sim->model.bodies.count; id++) {
            const Body *piece = &sim->model.bodies.items[id];
            bool is_far = vec3_length(shape_centre(piece->shape)) > 0.25;
            masses[is_far] += piece->mass;
            counts[is_far]++;
            half = vec3_add(half, piece->shape.half);
        }
        assert_below(2 * masses[0] / counts[0], masses[1] / counts[1]);
        assert_int_equal(half.x > 2.5 * half.y, kind == 2);
        sim_free(sim);
    }
}

static void a_body_gives_way_to_its_pieces_at_the_instant(void **unused) {
    TestSim *sim = sim_start("{'time': {'duration': 0.5, 'fps': 2}, 'bodies': [{'shape': 'plane'},"
                             " {'shape': 'box', 'position': [0, 1.5, 0], 'material': 'ice',"
                             " 'fracture': {'pieces': 5}}]}");
    Frame start = {0}, between = {0};
    ARRAY_COPY(start.states, sim->frame.states);
    sim_tick(sim);
    double time = sim->model.pieces.items->time;
    assert_near(time, sqrt(2 / G), 1e-4);
    for (int is_after = 0; is_after < 2; is_after++) {
        between.time = 0;
        ARRAY_COPY(between.states, start.states);
        frame_interpolate(&between, &sim->frame, is_after ? time : time - 1e-9);
        assert_int_equal(between.states.count, is_after ? 1 + sim->model.pieces.count : 2);
        for (size_t i = 1; i < between.states.count; i++) {
            const BodyState *state = &between.states.items[i];
            Vec3 centre = shape_centre(sim->model.bodies.items[state->id].shape);
            assert_vec3_near(state->pose.position, vec3_add(centre, (Vec3){0, 0.5, 0}), 1e-4);
        }
    }
    frame_free(&start);
    frame_free(&between);
    sim_free(sim);
}

static void emitted_driven_and_jointed_bodies_break_within_bounds(void **unused) {
    TestSim *sim = sim_start(
        "{'time': {'duration': 0.6}, 'physics': {'bounds': {'min': [-3, 0, -1], 'max': [3, 3, 1]}},"
        " 'bodies': [{'radius': 0.1, 'position': [-2, 0.2, 0], 'velocity': [0, -9, 0], 'material':"
        " 'ice', 'fracture': {'pieces': 4}, 'generate': {'type': 'emitter', 'count': 2, 'rate': "
        "3}},"
        " {'name': 'blade', 'shape': 'box', 'size': [0.01, 0.5, 0.5], 'position': [0, 1, 0],"
        " 'material': 'glass', 'drive': {'velocity': [6, 0, 0]}, 'fracture': {'pieces': 6}},"
        " {'radius': 0.1, 'position': [0.3, 1, 0], 'material': 'steel'},"
        " {'name': 'sign', 'shape': 'box', 'size': [0.5, 0.5, 0.01], 'position': [-1, 2, 0],"
        " 'material': 'glass', 'fracture': {'pieces': 6}},"
        " {'radius': 0.05, 'position': [-1, 2, 0.5], 'velocity': [0, 0, -9], 'material': 'steel'}],"
        " 'joints': [{'type': 'hinge', 'bodies': ['sign'], 'anchor': [-1, 2.25, 0], 'axis':"
        " [1, 0, 0]}]}");
    sim_to_end(sim);
    assert_int_equal(sim->frame.states.count, 2 + sim->model.pieces.count);
    assert_below(sim->frame.joint_soft.joints.items->end, 0.06);
    assert_below(1, sim_state(sim, "blade.0")->pose.position.x);
    for (size_t i = 0; i < sim->frame.states.count; i++)
        assert_below(0, sim->frame.states.items[i].pose.position.y);
    sim_free(sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steady_loads_give_the_textbook_stresses),
        cmocka_unit_test(blows_give_the_stresses_of_their_energies),
        cmocka_unit_test(a_wall_and_a_long_slab_stand_and_a_tap_breaks_nothing),
        cmocka_unit_test(a_harder_blow_breaks_more_and_goes_on_through),
        cmocka_unit_test(a_ball_goes_through_a_pane_in_a_frame),
        cmocka_unit_test(an_unbroken_body_moves_as_one_that_cannot_break),
        cmocka_unit_test(pieces_fill_the_body_and_keep_its_momenta),
        cmocka_unit_test(pieces_are_finer_near_the_blow_and_splinters_follow_the_grain),
        cmocka_unit_test(a_body_gives_way_to_its_pieces_at_the_instant),
        cmocka_unit_test(emitted_driven_and_jointed_bodies_break_within_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
