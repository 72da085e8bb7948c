// Metamorphic tests: far-off bodies, of any shape or number, do not change a scene's motion.
#include "tests/support/bystanders.h"
#include "tests/support/check.h"
#include "tests/support/shell.h"
#include "tests/support/solids.h"
#include "tests/support/textbook.h"

// None is chaotic, so rounding stays small. Each is what follows a ground plane in `bodies`.
static const struct {
    const char *name, *rest;
} SCENES[] = {
    {"a ball on two blocks",
     "{'radius': 0.1, 'material': 'rubber', 'position': [0, 1, 0]}, {'shape': 'box', 'size':"
     " [0.2, 0.2, 0.2], 'position': [0, 0.2, 0], 'generate': {'type': 'grid', 'count': [1, 2, "
     "1]}}]"},
    {"a row on a board",
     "{'shape': 'box', 'size': [4, 0.1, 1], 'position': [0, 0.05, 0], 'material': 'm'},"
     " {'radius': 0.05, 'position': [-0.3, 0.15, 0], 'velocity': [1, 0, 0], 'material': 'm'},"
     " {'radius': 0.05, 'position': [0.15, 0.15, 0], 'material': 'm',"
     "  'generate': {'type': 'grid', 'count': [4, 1, 1]}}]"},
    {"a box that slides, turns and stops",
     "{'shape': 'box', 'size': [0.3, 0.1, 0.2], 'position': [0, 0.05, 0], 'velocity': [2, 0, 1],"
     " 'spin': [0, 9, 0]}]"},
    {"a rocking block", "{'shape': 'box', 'size': [0.1, 0.6, 0.3], 'position': [0, 0.31, 0],"
                        " 'rotation': {'axis': [0, 0, 1], 'degrees': 6}}]"},
    {"a cylinder that skids, then rolls",
     "{'shape': 'cylinder', 'radius': 0.1, 'position': [0, 0.1, 0], 'velocity': [3, 0, 0],"
     " 'rotation': {'axis': [1, 0, 0], 'degrees': 90}}]"},
    {"a pendulum and a spring",
     "{'name': 'a', 'radius': 0.1, 'position': [0.8, 1.4, 0]}, {'name': 'b', 'radius': 0.1,"
     " 'mass': 1, 'position': [3, 1, 0]}], 'joints': [{'type': 'hinge', 'bodies': ['a'],"
     " 'anchor': [0, 2, 0], 'axis': [0, 0, 1]}, {'type': 'spring', 'bodies': ['b'],"
     " 'anchor': [3, 2, 0], 'stiffness': 200}]"},
};

static TestSim *start_scene(size_t k) {
    return sim_start("{'time': {'duration': 0.8}, 'materials': {'m': {'friction': 0,"
                     " 'restitution': 1}}, 'bodies': [{'shape': 'plane'}, %s}",
                     SCENES[k].rest);
}

// The largest difference in any part of the state, in SI units.
static double state_difference(const BodyState *a, const BodyState *b) {
    Quat turn = quat_mul(a->pose.orientation, quat_inverse(b->pose.orientation));
    return fmax(fmax(vec3_distance(a->pose.position, b->pose.position),
                     2 * vec3_length(quat_vector_part(turn))),
                fmax(vec3_distance(a->motion.velocity, b->motion.velocity),
                     vec3_distance(a->motion.spin, b->motion.spin)));
}

static void compare_scenes(unsigned bystanders) {
    for (size_t k = 0; k < COUNT_OF(SCENES); k++) {
        TestSim *alone = start_scene(k), *joined = sim_with_bystanders(start_scene(k), bystanders);
        while (sim_tick(alone) && sim_tick(joined)) {
            for (size_t id = 0; id < sim_own_count(joined); id++) {
                double difference = state_difference(&alone->frame.states.items[id],
                                                     &joined->frame.states.items[id]);
                check(difference < 1e-7, "%s: bystanders change body %zu by %g at %g s",
                      SCENES[k].name, id, difference, alone->frame.time);
            }
        }
        sim_free(alone);
        sim_free(joined);
    }
}

static void far_shapes_change_nothing(void **unused) { compare_scenes(BYSTANDERS_SHAPES); }
static void a_far_rope_changes_nothing(void **unused) { compare_scenes(BYSTANDERS_ROPE); }
static void a_far_crowd_changes_nothing(void **unused) { compare_scenes(BYSTANDERS_CROWD); }

// Otherwise the other tests would prove little.
static void the_crowd_is_busy_with_or_without_gravity(void **unused) {
    for (int k = 0; k < 2; k++) {
        TestSim *sim = sim_with_bystanders(
            sim_start("{'time': {'duration': 0.3}, 'physics': {'gravity': [0, %g, 0]},"
                      " 'bodies': [{'shape': 'plane'}]}",
                      -9.81 * k),
            BYSTANDERS_CROWD);
        assert_true(sim->bystanders >= 200);
        size_t impacts = 0;
        while (sim_tick(sim))
            impacts += sim->frame.impacts.count;
        check(impacts >= 100, "under %d g the crowd has only %zu impacts", k, impacts);
        sim_free(sim);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(far_shapes_change_nothing),
        cmocka_unit_test(a_far_rope_changes_nothing),
        cmocka_unit_test(a_far_crowd_changes_nothing),
        cmocka_unit_test(the_crowd_is_busy_with_or_without_gravity),
    };
    int runs = 0;
    TextbookConfig config = TEXTBOOK_DEFAULT;
    config.brief = true;
    config.bystander_runs = &runs;
    if (enter_solids_folder(NULL))
        return 1;
    int failures = cmocka_run_group_tests(tests, NULL, NULL) + textbook_test_impacts(config) +
                   textbook_test_contacts(config);
    return leave_scratch_folder(NULL) || failures;
}
