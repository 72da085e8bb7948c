// Joints, soft bodies and meshes, through the command line.
#include "tests/support/check.h"
#include "tests/support/lathe.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

static void write_rig(void) {
    write_ring("ring.obj", 8);
    write_scene("a.json",
                json_text("{'time': {'duration': 0.5, 'fps': 10}, 'bodies': [{'shape': 'plane'}, "
                          "{'name': 'jelly', 'radius': 0.3, 'position': [0, 0.5, 0], 'soft': "
                          "{'resolution': 3}}, {'shape': 'mesh', 'file': 'ring.obj', 'scale': 0.2, "
                          "'position': [0, 1, 0]}, {'name': 'bob', 'radius': 0.1, 'mass': 2, "
                          "'position': [1, 1, 0]}], 'joints': [{'name': 'cord', 'type': 'rope', "
                          "'bodies': ['bob'], 'anchor': [1, 2, 0], 'release': 0.35}], 'render': "
                          "{'width': 64, 'height': 36, 'samples': 1, 'shutter': 1}}"));
}

static void keyframes_hold_the_whole_rig(void **unused) {
    write_rig();
    shell_ok("topple render a.json --frame 3 -o scene.png && topple simulate a.json -o a.tpk && "
             "rm a.json ring.obj && topple render a.tpk --frame 3 -o stored.png && "
             "topple compare scene.png stored.png");
}

static void threads_and_kernels_change_no_byte(void **unused) {
    write_rig();
    shell_ok("topple simulate a.json -o a.tpk --threads 3 && TOPPLE_ISA=portable topple simulate "
             "a.json -o b.tpk --threads 1 && cmp a.tpk b.tpk");
}

static void tables_give_loads_and_volumes(void **unused) {
    write_rig();
    const char *joints = "topple export a.json --table joints -o - | cut -d, -f3-8,10 | sed -n %dp";
    char command[128];
    snprintf(command, sizeof command, joints, 5);
    const char *row = shell_ok("%s", command), *held = "cord,rope,bob,,1,";
    assert_memory_equal(row, held, strlen(held));
    assert_near(strtod(row + strlen(held), NULL), 2 * 9.81, 1e-6);
    snprintf(command, sizeof command, joints, 6);
    assert_string_equal(shell_ok("%s", command), "cord,rope,bob,,0,0,0.35\n");
    row = shell_ok("topple export a.json --table soft -o - | cut -d, -f4 | sed -n 2p");
    assert_near(strtod(row, NULL), 4 * PI / 3 * 0.027, 1e-6);
}

static void other_solvers_name_what_they_cannot_handle(void **unused) {
    write_rig();
    shell_refused("topple check a.json --set physics.solver=shock --set joints=null",
                  "soft body (bodies[1])");
    shell_refused("topple check \"$ROOT/scenes/bowls.json\" --set physics.solver=repulsion",
                  "mesh");
    shell_refused("topple check \"$ROOT/scenes/house-mortar.json\" --set physics.solver=shock",
                  "joints");
    shell_ok("topple check a.json --set physics.solver=simultaneous");
}

static void a_damaged_mesh_is_named_with_its_line(void **unused) {
    write_rig();
    shell_ok("sed -i '7s/.*/v 1 oops 2/' ring.obj");
    shell_refused("topple simulate a.json -o a.tpk", "ring.obj:7");
    shell_ok("test ! -e a.tpk");
}

// How far the bird has come by then, m.
static double flight_with(const char *setting) {
    return strtod(shell_ok("topple export \"$ROOT/scenes/bird.json\" --set time.duration=1.8 --set "
                           "%s -o - | grep ,bird, | tail -1 | cut -d, -f4",
                           setting),
                  NULL);
}

static void pull_and_angle_are_one_setting_each(void **unused) {
    double usual = flight_with("sling.pull=1.6");
    assert_below(flight_with("sling.pull=1"), usual - 0.5);
    assert_below(flight_with("sling.angle=50"), usual - 0.5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(keyframes_hold_the_whole_rig),
        SCRATCH_TEST(threads_and_kernels_change_no_byte),
        SCRATCH_TEST(tables_give_loads_and_volumes),
        SCRATCH_TEST(other_solvers_name_what_they_cannot_handle),
        SCRATCH_TEST(a_damaged_mesh_is_named_with_its_line),
        SCRATCH_TEST(pull_and_angle_are_one_setting_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
