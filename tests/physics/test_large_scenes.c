// Scenes large enough for SIMD and threads, in which the default solver's iterations are budgeted.
#include "physics/audit/penetration.h"
#include "tests/support/check.h"
#include "tests/support/runs.h"

static Run *start_pit(int side, int layers, double duration) {
    double half = 0.125 * side;
    return run_start(
        "{'time': {'duration': %g}, 'physics': {'sleep': false, 'bounds': {'min': [%g,"
        " -1, %g], 'max': [%g, 99, %g]}}, 'bodies': [{'shape': 'plane'}, {'radius':"
        " 0.1, 'mass': 1, 'generate': {'type': 'fill', 'count': %d, 'min': [%g, 0, %g],"
        " 'max': [%g, %g, %g]}}]}",
        duration, -half, -half, half, half, side * side * layers, -half, -half, half, 0.3 * layers,
        half);
}

static Run *start_pyramid(int base, double side, double duration) {
    Bytes layers = {0};
    for (int level = 0; level < base; level++)
        text_append(&layers,
                    ", {'shape': 'box', 'size': [%g, %g, %g], 'position': [0, %.17g, 0], "
                    "'generate': {'type': 'grid', 'count': [%d, 1, %d]}}",
                    side, side, side, (level + 0.5) * side, base - level, base - level);
    Run *run = run_start("{'time': {'duration': %g}, 'physics': {'sleep': false}, 'bodies':"
                         " [{'shape': 'plane'}%s]}",
                         duration, (const char *)layers.items);
    free(layers.items);
    return run;
}

static Run *start_gas(double speed, double duration) {
    return run_start("{'time': {'duration': %g}, 'physics': {'gravity': [0, 0, 0], 'bounds':"
                     " {'min': [0, 0, 0], 'max': [5, 5, 5]}}, 'bodies': [{'radius': 0.1, 'mass': 1,"
                     " 'material': {'friction': 0, 'restitution': 1}, 'generate': {'type': 'fill',"
                     " 'count': 3000, 'speed': %g}}]}",
                     duration, speed);
}

// Over the rest of the run, m.
static double deepest_overlap_to_end(Run *run) {
    PenetrationFinder finder = {0};
    double deepest = 0;
    while (run_tick(run))
        deepest = fmax(deepest, penetration_find(&finder, &run->model, &run->frame,
                                                 run->scene.physics.bounds, run->cpu.pool)
                                    .depth);
    penetration_finder_free(&finder);
    return deepest;
}

static void a_deep_pile_hardly_overlaps_and_calms_down(void **unused) {
    Run *run = start_pit(6, 36, 4);
    assert_below(deepest_overlap_to_end(run), 0.005);
    double squares = 0;
    for (size_t i = 0; i < run->frame.states.count; i++)
        squares += pow(vec3_length(run->frame.states.items[i].motion.velocity), 2);
    assert_below(sqrt(squares / (double)run->frame.states.count), 0.02);
    run_free(run);
}

static void a_pyramid_neither_sags_nor_spreads(void **unused) {
    const struct {
        int base;
        double side, duration;
    } cases[] = {{9, 1, 4}, {6, 0.05, 2}};
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        Run *run = start_pyramid(cases[k].base, cases[k].side, cases[k].duration);
        Run *start = start_pyramid(cases[k].base, cases[k].side, 1);
        run_to_end(run);
        for (size_t i = 0; i < run->frame.states.count; i++)
            assert_vec3_near(run->frame.states.items[i].pose.position,
                             start->frame.states.items[i].pose.position, 1e-4 * cases[k].side);
        run_free(run);
        run_free(start);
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
        Run *run =
            run_start(scene, cases[k].duration, cases[k].speed, cases[k].length, cases[k].rows);
        while (run_tick(run))
            for (size_t i = 0; i < run->frame.states.count; i++)
                assert_near(run->frame.states.items[i].pose.position.z, 0, cases[k].max_travel);
        for (size_t i = 0; i < run->frame.states.count; i++)
            assert_below(vec3_length(run->frame.states.items[i].motion.velocity), 1e-3);
        run_free(run);
    }
}

static void a_large_gas_keeps_its_energy_and_never_overlaps(void **unused) {
    const double speeds[] = {0.5, 3, 40};
    for (size_t k = 0; k < COUNT_OF(speeds); k++) {
        Run *run = start_gas(speeds[k], fmin(1.5 / speeds[k], 1));
        double energy = run_energy(run);
        assert_below(deepest_overlap_to_end(run), 1e-5);
        assert_near(run_energy(run), energy, 1e-9 * energy);
        run_free(run);
    }
}

static Run *finished(int scene, Isa isa, int threads) {
    Run *run = scene == 0   ? start_pit(18, 5, 0.7)
               : scene == 1 ? start_pyramid(15, 1, 0.05)
                            : start_gas(3, 0.2);
    run->cpu = (Cpu){pool_create(threads), isa};
    run_to_end(run);
    return run;
}

static void threads_and_instruction_sets_leave_the_bytes_alone(void **unused) {
    for (int scene = 0; scene < 3; scene++) {
        Run *plain = finished(scene, ISA_PORTABLE, 1);
        for (Isa isa = 0; isa < ISA_COUNT; isa++) {
            if (!cpu_supports_isa(isa))
                continue;
            Run *run = finished(scene, isa, 2 + (int)isa);
            for (size_t i = 0; i < run->frame.states.count; i++) {
                const BodyState *ours = &run->frame.states.items[i];
                assert_memory_equal(&ours->pose, &plain->frame.states.items[i].pose, sizeof(Pose));
                assert_memory_equal(&ours->motion, &plain->frame.states.items[i].motion,
                                    sizeof(Twist));
            }
            run_free(run);
        }
        run_free(plain);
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
