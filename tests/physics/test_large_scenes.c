// Scenes large enough for SIMD and threads, in which the default solver's iterations are budgeted.
#include "physics/audit/penetration.h"
#include "tests/support/check.h"
#include "tests/support/sim.h"

static TestSim *start_pit(int side, int layers, double duration) {
    double half = 0.125 * side;
    return sim_start(
        "{'time': {'duration': %g}, 'physics': {'sleep': false, 'bounds': {'min': [%g,"
        " -1, %g], 'max': [%g, 99, %g]}}, 'bodies': [{'shape': 'plane'}, {'radius':"
        " 0.1, 'mass': 1, 'generate': {'type': 'fill', 'count': %d, 'min': [%g, 0, %g],"
        " 'max': [%g, %g, %g]}}]}",
        duration, -half, -half, half, half, side * side * layers, -half, -half, half, 0.3 * layers,
        half);
}

static TestSim *start_pyramid(int base, double side, double duration) {
    Bytes layers = {0};
    for (int level = 0; level < base; level++)
        text_append(&layers,
                    ", {'shape': 'box', 'size': [%g, %g, %g], 'position': [0, %.17g, 0], "
                    "'generate': {'type': 'grid', 'count': [%d, 1, %d]}}",
                    side, side, side, (level + 0.5) * side, base - level, base - level);
    TestSim *sim = sim_start("{'time': {'duration': %g}, 'physics': {'sleep': false}, 'bodies':"
                             " [{'shape': 'plane'}%s]}",
                             duration, (const char *)layers.items);
    free(layers.items);
    return sim;
}

static TestSim *start_gas(double speed, double duration) {
    return sim_start("{'time': {'duration': %g}, 'physics': {'gravity': [0, 0, 0], 'bounds':"
                     " {'min': [0, 0, 0], 'max': [5, 5, 5]}}, 'bodies': [{'radius': 0.1, 'mass': 1,"
                     " 'material': {'friction': 0, 'restitution': 1}, 'generate': {'type': 'fill',"
                     " 'count': 3000, 'speed': %g}}]}",
                     duration, speed);
}

// Over the rest of the run, m.
static double deepest_overlap_to_end(TestSim *sim) {
    PenetrationFinder finder = {0};
    double deepest = 0;
    while (sim_tick(sim))
        deepest = fmax(deepest, penetration_find(&finder, &sim->model, &sim->frame,
                                                 sim->scene.physics.bounds, sim->cpu.pool)
                                    .depth);
    penetration_finder_free(&finder);
    return deepest;
}

static void a_deep_pile_hardly_overlaps_and_calms_down(void **unused) {
    TestSim *sim = start_pit(6, 36, 4);
    assert_below(deepest_overlap_to_end(sim), 0.005);
    double squares = 0;
    for (size_t i = 0; i < sim->frame.states.count; i++)
        squares += pow(vec3_length(sim->frame.states.items[i].motion.velocity), 2);
    assert_below(sqrt(squares / (double)sim->frame.states.count), 0.02);
    sim_free(sim);
}

static void a_pyramid_neither_sags_nor_spreads(void **unused) {
    const struct {
        int base;
        double side, duration;
    } cases[] = {{9, 1, 4}, {6, 0.05, 2}};
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        TestSim *sim = start_pyramid(cases[k].base, cases[k].side, cases[k].duration);
        TestSim *start = start_pyramid(cases[k].base, cases[k].side, 1);
        sim_to_end(sim);
        for (size_t i = 0; i < sim->frame.states.count; i++)
            assert_vec3_near(sim->frame.states.items[i].pose.position,
                             start->frame.states.items[i].pose.position, 1e-4 * cases[k].side);
        sim_free(sim);
        sim_free(start);
    }
}

// A thin wall has bending modes that PGS hardly sees, so it shows up a solver that adds energy.
static void a_tall_wall_stands_and_a_nudge_dies_away(void **unused) {
    const struct {
        double length, rows, speed, duration, max_travel;
    } cases[] = {{8, 16, 0, 2, 1e-5}, {4, 20, 0, 2, 1e-5}, {4, 12, 0.003, 5, 2e-3}};
    const char *scene =
        "{'time': {'duration': %g}, 'bodies': [{'shape': 'plane'}, {'shape': 'box', 'size':"
        " [0.4, 0.2, 0.2], 'velocity': [0, 0, %g], 'generate': {'type': 'wall', 'length': %g,"
        " 'rows': %g}}]}";
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        TestSim *sim =
            sim_start(scene, cases[k].duration, cases[k].speed, cases[k].length, cases[k].rows);
        while (sim_tick(sim))
            for (size_t i = 0; i < sim->frame.states.count; i++)
                assert_near(sim->frame.states.items[i].pose.position.z, 0, cases[k].max_travel);
        for (size_t i = 0; i < sim->frame.states.count; i++)
            assert_below(vec3_length(sim->frame.states.items[i].motion.velocity), 1e-3);
        sim_free(sim);
    }
}

static void a_large_gas_keeps_its_energy_and_never_overlaps(void **unused) {
    const double speeds[] = {0.5, 3, 40};
    for (size_t k = 0; k < COUNT_OF(speeds); k++) {
        TestSim *sim = start_gas(speeds[k], fmin(1.5 / speeds[k], 1));
        double energy = sim_energy(sim);
        assert_below(deepest_overlap_to_end(sim), 1e-5);
        assert_near(sim_energy(sim), energy, 1e-9 * energy);
        sim_free(sim);
    }
}

static TestSim *finished(int scene, Isa isa, int threads) {
    TestSim *sim = scene == 0   ? start_pit(18, 5, 0.7)
                   : scene == 1 ? start_pyramid(15, 1, 0.05)
                                : start_gas(3, 0.2);
    sim->cpu = (Cpu){pool_create(threads), isa};
    sim_to_end(sim);
    return sim;
}

static void threads_and_instruction_sets_leave_the_bytes_alone(void **unused) {
    for (int scene = 0; scene < 3; scene++) {
        TestSim *plain = finished(scene, ISA_PORTABLE, 1);
        for (Isa isa = 0; isa < ISA_COUNT; isa++) {
            if (!cpu_supports_isa(isa))
                continue;
            TestSim *sim = finished(scene, isa, 2 + (int)isa);
            for (size_t i = 0; i < sim->frame.states.count; i++) {
                const BodyState *ours = &sim->frame.states.items[i];
                assert_memory_equal(&ours->pose, &plain->frame.states.items[i].pose, sizeof(Pose));
                assert_memory_equal(&ours->motion, &plain->frame.states.items[i].motion,
                                    sizeof(Twist));
            }
            sim_free(sim);
        }
        sim_free(plain);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_deep_pile_hardly_overlaps_and_calms_down),
        cmocka_unit_test(a_pyramid_neither_sags_nor_spreads),
        cmocka_unit_test(a_tall_wall_stands_and_a_nudge_dies_away),
        cmocka_unit_test(a_large_gas_keeps_its_energy_and_never_overlaps),
        cmocka_unit_test(threads_and_instruction_sets_leave_the_bytes_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
