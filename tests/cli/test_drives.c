// Driven bodies and motors in pictures, tables, scripts and the cache; and late emitters.
#include "tests/support/check.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

#define CAMERA "'camera': {'position': [0, 1, 4], 'look_at': [0, 0, 0]}, "
#define SMALL "'width': 64, 'height': 36, 'samples': 1"
#define RED "'material': {'color': '#c02010'}"

// Every keyframe has the same pose and velocity, so no interpolation could find the motion.
static void slow_motion_follows_the_drive_between_keyframes(void **unused) {
    const char *scene =
        "{" CAMERA "'time': {'duration': 0.2, 'fps': 10}, 'render': {" SMALL ", 'speed': 0.125}, "
        "'bodies': [{'shape': 'compound', " RED
        ", 'parts': [{'shape': 'box', 'size': [1, 0.3, 0.2], 'position': [0.5, 0, 0]}], %s}]}";
    write_scene("a.json", json_text(scene, "'drive': {'spin': [0, 0, 62.83185307179586], 'shake': "
                                           "{'amplitude': [0.5, 0, 0], 'frequency': 20}}"));
    write_scene("b.json", json_text(scene, "'fixed': true, 'position': [0.5, 0, 0], 'rotation': "
                                           "{'axis': [0, 0, 1], 'degrees': 45}"));
    shell_ok("topple simulate a.json -o a.tpk && topple render a.tpk --frame 9 -o a.png && "
             "topple render b.json --frame 9 -o b.png && topple compare a.png b.png && "
             "topple render a.tpk --frame 9 --set render.shutter=1 -o blurred.png && differ a.png "
             "blurred.png");
}

static void a_changed_drive_motor_or_quality_is_physics(void **unused) {
    write_scene("a.json", json_text("{'time': {'duration': 0.05}, 'bodies': [{'drive': {'keys': "
                                    "[{'time': 1, 'position': [0, 5, 0]}]}}, {}], "
                                    "'joints': [{'type': 'hinge', 'bodies': [1], 'axis': [1, 0, "
                                    "0], 'motor': {'speed': 1}}]}"));
    static const char *const changes[] = {"bodies.0.drive.keys.0.time=2",
                                          "bodies.0.surface_velocity=[1,0,0]",
                                          "joints.0.motor.torque=3", "physics.quality=draft"};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        shell_ok("topple simulate a.json -o a.tpk && cp a.tpk old.tpk && topple simulate a.json -o "
                 "a.tpk --set '%s' && ! cmp -s a.tpk old.tpk",
                 changes[i]);
        assert_contains(shell("topple info old.tpk --set '%s'", changes[i])->err,
                        "which is physics");
    }
    assert_string_equal(
        shell_ok("topple export a.json --table joints -o - | cut -d, -f11 | head -n 2"),
        "effort\n0\n");
    assert_contains(shell("topple check a.json --set 'bodies.0.position=[1,1,1]'")->err,
                    "drive.keys takes its place");
    assert_contains(shell_ok("topple info a.json | tr -s ' '"), "\nwork");
    shell_ok("topple figure plot a.json -o plot.png");
}

static void a_script_reads_a_driven_body_and_cannot_move_it(void **unused) {
    write_scene("a.json",
                json_text("{'time': {'duration': 0.05, 'fps': 20}, 'script': 'a.lua', 'bodies': "
                          "[{'name': 'arm', 'drive': {'spin': [0, 2, 0]}}, "
                          "{'name': 'car', 'position': [5, 0, 0]}], 'joints': [{'type': "
                          "'slider', 'bodies': ['car'], 'axis': [1, 0, 0], 'max': 1}]}"));
    const char *run = "echo 'function update() local arm, car = bodies.arm, bodies.car %s end' > "
                      "a.lua && topple simulate a.json --force";
    shell_ok(run, "assert(arm.driven and arm.fixed and not car.driven and arm:get_spin().y == 2) "
                  "car:set_pos(vec(5.9, 0, 0))");
    assert_contains(shell(run, "arm:set_vel(vec(1, 0, 0))")->err,
                    "\"arm\" is driven, so its velocity cannot be set");
    assert_contains(shell(run, "car:set_pos(vec(5, 0.1, 0))")->err, "from its slider joint");
    assert_contains(shell(run, "car:set_pos(vec(6.1, 0, 0))")->err, "from its slider joint");
}

// The ball meets a floor that rises at 1 m/s, and then rides it.
static void a_driven_plane_lifts_a_ball(void **unused) {
    write_scene("a.json",
                json_text("{'time': {'duration': 1}, 'bodies': [{'shape': 'plane', 'drive': "
                          "{'velocity': [0, 1, 0]}}, {'position': [0, 0.6, 0], 'material': "
                          "{'restitution': 0}}]}"));
    assert_near(strtod(shell_ok("topple export a.json -o - | tail -n 1 | cut -d, -f5"), NULL), 1.5,
                1e-3);
    shell_ok("topple render a.json --frame 20 --size 32x18 --set render.shutter=1 -o a.png");
}

static void a_trajectory_may_have_driven_bodies_but_no_free_ones(void **unused) {
    shell_ok("printf 'time,id,x,y,z\\n0,1,0,0,0\\n1,1,1,0,0\\n' > t.csv");
    write_scene(
        "a.json",
        json_text("{'trajectory': {'file': 't.csv'}, 'bodies': [{'drive': {'spin': [0, 1, 0]}}]}"));
    shell_ok("topple check a.json");
    shell_refused("topple check a.json --set bodies.0.drive=null", "fixed");
}

static void an_emitter_warns_once_when_it_first_falls_behind(void **unused) {
    write_scene(
        "a.json",
        json_text("{'time': {'duration': 2}, 'physics': {'gravity': [0, 0, 0]}, 'bodies': "
                  "[{'generate': {'type': 'emitter', 'count': 20, 'rate': 9, 'nozzle': 0}}]}"));
    const char *said = strstr(shell("topple simulate a.json")->err,
                              "fallen behind at t = 0.45 s, having let out 1 of the 5");
    check(said, "no warning");
    assert_null(strstr(said + 1, "fallen behind"));
    assert_null(strstr(shell("topple simulate a.json --set 'bodies.0.velocity=[20,0,0]'")->err,
                       "fallen behind"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(slow_motion_follows_the_drive_between_keyframes),
        SCRATCH_TEST(a_changed_drive_motor_or_quality_is_physics),
        SCRATCH_TEST(a_script_reads_a_driven_body_and_cannot_move_it),
        SCRATCH_TEST(a_driven_plane_lifts_a_ball),
        SCRATCH_TEST(a_trajectory_may_have_driven_bodies_but_no_free_ones),
        SCRATCH_TEST(an_emitter_warns_once_when_it_first_falls_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
