// Scripts as a user runs them: with every solver, through keyframes, and in pictures.
#include "tests/support/check.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

#include "core/math/random.h"

static const char *const SOLVERS[] = {"sequential", "simultaneous", "repulsion", "shock"};

#define GROUND "{'name': 'ground', 'shape': 'plane'}"
#define BOX(name, height) "{'name': '" name "', 'shape': 'box', 'position': [0, " #height ", 0]}"

static void write_script(const char *text) {
    FILE *file = fopen("a.lua", "w");
    check(file && fputs(text, file) >= 0 && fclose(file) == 0, "cannot write the script");
}

// From the table in a.csv.
static double cell(const char *body, int frame, const char *column) {
    const char *text = shell_ok("awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i } "
                                "$1 == %d && $3 == \"%s\" { print $at[\"%s\"] }' a.csv",
                                frame, body, column);
    check(*text, "there is no row for %s in frame %d", body, frame);
    return strtod(text, NULL);
}

static void export_with(const char *solver) {
    shell_ok("topple export a.json -o a.csv --set physics.solver=%s", solver);
}

static void the_shipped_script_agrees_with_the_solver_and_the_textbook(void **unused) {
    Random random = {6};
    for (int trial = 0; trial < 12; trial++) {
        double m1 = random_uniform(&random, 0.1, 9), m2 = random_uniform(&random, 0.1, 9);
        double v1 = random_uniform(&random, 3, trial % 2 ? 6 : 200),
               v2 = random_uniform(&random, -4, 1);
        double e = trial < 8 ? 1 : random_uniform(&random, 0, 1);
        write_scene("a.json", json_text("{'time': {'duration': 1}, 'physics': {'gravity': [0, 0, "
                                        "0]}, 'materials': {'m': {'restitution': %g}},"
                                        "'bodies': [{'name': 'a', 'radius': 0.2, 'mass': %g, "
                                        "'velocity': [%g, 0, 0], 'material': 'm'},"
                                        "{'name': 'b', 'radius': 0.3, 'mass': %g, 'velocity': [%g, "
                                        "0, 0], 'position': [2, 0, 0], 'material': 'm'}]}",
                                        e, m1, v1, m2, v2));
        double centre = (m1 * v1 + m2 * v2) / (m1 + m2), met = 1.5 / (v1 - v2);
        double final = centre - e * (v1 - centre);
        for (int scripted = 0; scripted < 2; scripted++) {
            shell_ok("topple export a.json -o a.csv %s",
                     scripted ? "--set physics.collisions=false --set "
                                "script=\"$ROOT/scenes/elastic-script.lua\""
                              : "");
            assert_near(cell("a", 60, "vx"), final, 1e-6 * v1);
            assert_near(cell("b", 60, "vx"), centre - e * (v2 - centre), 1e-6 * v1);
            assert_near(cell("a", 60, "x"), v1 * met + final * (1 - met), 1e-3 * v1);
        }
    }
    shell_ok("topple export \"$ROOT/scenes/elastic-script.json\" -o a.csv");
    assert_near(cell("light", 192, "vx"), 1.4 * (1 - 5) / (1 + 5), 1e-6);
    assert_near(cell("twin", 192, "vx"), 1.4, 1e-6);
    assert_near(cell("westward", 192, "vx"), 2, 1e-6);
    assert_near(cell("chased", 192, "vx"), 1.6, 1e-6);
}

static void export_scene(size_t solver, const char *settings, const char *bodies) {
    write_scene("a.json", json_text("{'script': 'a.lua', %s, 'bodies': [%s]}", settings, bodies));
    export_with(SOLVERS[solver]);
}

static void a_new_mass_and_radius_count_in_the_next_impact(void **unused) {
    write_script("bodies.a:set_vel(2, 0, 0)\n"
                 "function update() if get_tick() == 6 then bodies.a:set_mass(3) "
                 "bodies.b:set_radius(1) end end");
    for (size_t k = 0; k < COUNT_OF(SOLVERS); k++) {
        export_scene(k, "'time': {'duration': 1.5}, 'physics': {'gravity': [0, 0, 0]}",
                     "{'name': 'a', 'mass': 1, 'material': {'restitution': 1}},"
                     "{'name': 'b', 'mass': 1, 'position': [2.5, 0, 0]}");
        assert_near(cell("a", 0, "vx"), 0, 0);
        assert_near(cell("a", 5, "mass"), 1, 0);
        assert_near(cell("a", 6, "mass"), 3, 0);
        assert_near(cell("a", 90, "vx"), 1, 1e-6);
        assert_near(cell("b", 90, "vx"), 3, 1e-6);
        assert_near(cell("b", 90, "x"), 2.5 + 3 * 1, 0.06);
    }
}

static void a_sleeping_stack_wakes_when_its_base_is_moved(void **unused) {
    write_script("function update()\n"
                 "  if get_tick() == 120 then bodies.foot:set_pos(5, 0.5, 0) bodies.far:set_vel(0, "
                 "4, 0) end\n"
                 "end");
    for (size_t k = 0; k < COUNT_OF(SOLVERS); k++) {
        export_scene(k, "'time': {'duration': 3.5}",
                     GROUND "," BOX("foot", 0.5) "," BOX("middle", 1.5) "," BOX(
                         "top", 2.5) ", {'name': 'far', 'shape': 'box', 'position': [-5, 0.5, 0]}");
        assert_near(cell("top", 120, "y"), 2.5, 0.03);
        assert_near(cell("top", 135, "vy"), -9.81 / 4, 0.1);
        assert_near(cell("far", 135, "vy"), 4 - 9.81 / 4, 0.1);
        assert_near(cell("top", 210, "y"), 1.5, 0.03);
        assert_near(cell("foot", 210, "x"), 5, 1e-3);
        assert_near(cell("foot", 210, "y"), 0.5, 0.01);
    }
}

static void a_stack_stays_put_when_its_masses_change(void **unused) {
    write_script(
        "function update()\n"
        "  if get_tick() == 30 then bodies.foot:set_mass(1e-3) bodies.top:set_mass(1e-3) end\n"
        "  if get_tick() == 60 then set_collisions(false) end\n"
        "end");
    for (size_t k = 0; k < COUNT_OF(SOLVERS); k++) {
        export_scene(k, "'time': {'duration': 2}", GROUND "," BOX("foot", 0.5) "," BOX("top", 1.5));
        assert_near(cell("top", 32, "vy"), 0, 0.02);
        assert_near(cell("top", 60, "y"), 1.5, 0.02);
        assert_near(cell("top", 120, "y"), 0.5, 0.02);
    }
}

static void a_soft_body_is_moved_whole(void **unused) {
    write_scene(
        "a.json",
        json_text(
            "{'script': 'a.lua', 'time': {'duration': 0.5}, 'physics': {'gravity': [0, 0, 0]},"
            "'bodies': [{'name': 'jelly', 'soft': {'young': 2e4}}]}"));
    write_script("bodies.jelly:set_pos(0, 0, 3)\n"
                 "function update() if get_tick() == 15 then bodies.jelly:set_pos(4, 0, 3) "
                 "bodies.jelly:set_vel(0, 2, 0) end end");
    export_with("sequential");
    assert_near(cell("jelly", 14, "z"), 3, 1e-6);
    assert_near(cell("jelly", 30, "x"), 4, 1e-6);
    assert_near(cell("jelly", 30, "y"), 0.5, 1e-6);
    write_script("function update()\nbodies.jelly:set_radius(1) end");
    shell_refused("topple export a.json -o a.csv", "a.lua:2: \"jelly\" is soft");
}

static void joints_limit_how_bodies_are_moved(void **unused) {
    write_scene("a.json", json_text("{'script': 'a.lua', 'time': {'duration': 0.5}, 'bodies': "
                                    "[{'name': 'bob', 'radius': 0.1}],"
                                    "'joints': [{'type': 'hinge', 'bodies': ['bob'], 'anchor': [0, "
                                    "1, 0], 'axis': [0, 0, 1], 'release': 0.4}]}"));
    write_script("function update()\n"
                 "  if get_tick() == 6 then bodies.bob:set_pos(1, 1, 0) bodies.bob:set_rotation(0, "
                 "0, 1, 90) end\n"
                 "  if get_tick() == 30 then bodies.bob:set_pos(9, 9, 9) end\n"
                 "end");
    export_with("sequential");
    assert_near(cell("bob", 12, "vy"), -9.81 * 0.1 / 1.004, 0.005);
    assert_near(cell("bob", 30, "z"), 9, 0);
    write_script("function update()\n  bodies.bob:set_pos(1, 1, 0)\nend");
    shell_refused("topple export a.json -o a.csv",
                  "a.lua:2: this tears \"bob\" from its hinge joint with the world");
    write_script("bodies.bob:set_rotation(0, 1, 0, 20) function update() end");
    shell_refused("topple check a.json", "a.lua:1: this tears");
}

static void colours_and_masses_last_as_bodies_enter(void **unused) {
    write_scene(
        "a.json",
        json_text("{'script': 'a.lua', 'time': {'duration': 1}, 'bodies': [" GROUND "," BOX(
            "box", 0.5) ","
                        "{'name': 'drop', 'radius': 0.1, 'position': [3, 1, 0], 'generate': "
                        "{'type': 'emitter', 'count': 2, 'rate': 3, 'start': 0.1}}]}"));
    write_script("bodies.ground:set_color('#ff0080') bodies.box:set_mass(7) print(#ids, "
                 "bodies.drop_0:is_present())\n"
                 "function update(ids) for _, hit in ipairs(get_impacts()) do print(hit.a, hit.b, "
                 "#ids) end end");
    assert_contains(shell("topple export a.json -o a.csv --quiet")->err,
                    "1\tfalse\nground\tdrop_0\t3\n");
    assert_near(cell("ground", 60, "b"), 128 / 255.0, 1e-6);
    assert_near(cell("box", 60, "mass"), 7, 0);
}

static void keyframes_repeat_and_need_no_script(void **unused) {
    write_scene(
        "a.json",
        json_text(
            "{'script': 'a.lua', 'time': {'duration': 0.2}, 'physics': {'gravity': [0, 0, 0]},"
            "'bodies': [{'name': 'ball', 'mass': 1, 'velocity': [2, 0, 0]}]}"));
    write_script("function update() bodies.ball:set_mass(5) bodies.ball:set_color(math.random() ^ "
                 "0.3, 0, 0) end");
    shell_ok("mkdir b && cp a.* b && topple simulate a.json -o a.tpk && topple simulate b/a.json "
             "-o b.tpk --threads 1 && cmp a.tpk b.tpk");
    shell_ok("topple export a.tpk -o a.csv && topple export a.json -o b.csv --set script_seed=1 && "
             "! cmp -s a.csv b.csv");
    assert_contains(shell("topple simulate a.json -o a.tpk")->err, "up to date");
    assert_contains(shell("echo '-- more' >> a.lua && topple simulate a.json -o a.tpk")->err,
                    "the physics changed");
    assert_contains(
        shell("topple simulate a.json -o a.tpk --set bodies.ball.material.color=[1,0,0]")->err,
        "the physics changed");
    shell_ok("rm -r a.lua b && topple render a.tpk -o a.png --size 32x18 --mode phong");
    shell_ok("topple info a.tpk --json | python3 -c 'import json, sys; run = json.load(sys.stdin)\n"
             "assert run[\"momentum_end\"] == [10, 0, 0] and run[\"energy_end\"] == 10, run'");
    shell_ok("topple export a.tpk -o a.xyz && tail -1 a.xyz | grep -E ' 0.5 5( |$)'");
    shell_refused("topple check a.json", "a.lua");
    shell_refused("topple export a.tpk -o a.csv --set script_seed=2", "which is physics");
}

static void a_teleport_gets_no_motion_blur(void **unused) {
    const char *scene =
        "{'time': {'duration': 0.3, 'fps': 10}, 'physics': {'gravity': [0, 0, 0]}, %s"
        "'bodies': [{'name': 'ball', 'position': [%g, 0, 0]}], 'camera': {'position': [0, 0, 9], "
        "'look_at': [0, 0, 0]},"
        "'render': {'width': 64, 'height': 32, 'mode': 'phong', 'samples': 16, 'shutter': 1, "
        "'fps': 30}}";
    write_scene("a.json", json_text(scene, "'script': 'a.lua',", -3.0));
    write_script("bodies.ball:set_pos(0, 0, 0) function update() if get_tick() == 2 then "
                 "bodies.ball:set_pos(3, 0, 0) end end");
    const struct {
        int frame;
        double x;
    } cases[] = {{0, -3}, {1, 0}, {5, 0}, {6, 3}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_scene("b.json", json_text(scene, "", cases[i].x));
        shell_ok("topple render a.json -o a.png --frame %d && topple render b.json -o b.png && "
                 "topple compare a.png b.png --max-error 1",
                 cases[i].frame);
    }
}

static void a_bad_script_leaves_no_keyframes(void **unused) {
    write_scene("a.json", json_text("{'script': 'a.lua', 'bodies': [{}]}"));
    write_script("function update()\n  if then end\nend");
    shell_refused("topple check a.json", "a.lua:2: unexpected symbol near 'then'");
    write_script("function update()\n  assert(get_time() < 0.5, 'late')\nend");
    shell_ok("topple check a.json");
    shell_refused("topple simulate a.json -o a.tpk", "a.lua:2: late (at t = 0.5 s, tick 30)");
    write_script("function update()\n\n  return ('x'):rep(1 << 30)\nend");
    shell_refused("topple simulate a.json -o a.tpk",
                  "a.lua:3: the script was stopped at its memory limit of 256 MiB");
    write_script("function update()\n  return (''):rep(1 << 30)\nend");
    shell_refused("topple simulate a.json -o a.tpk",
                  "a.lua:2: the script was stopped at its time limit of 100000000 steps");
    shell_ok("test ! -e a.tpk");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(the_shipped_script_agrees_with_the_solver_and_the_textbook),
        SCRATCH_TEST(a_new_mass_and_radius_count_in_the_next_impact),
        SCRATCH_TEST(a_sleeping_stack_wakes_when_its_base_is_moved),
        SCRATCH_TEST(a_stack_stays_put_when_its_masses_change),
        SCRATCH_TEST(a_soft_body_is_moved_whole),
        SCRATCH_TEST(joints_limit_how_bodies_are_moved),
        SCRATCH_TEST(colours_and_masses_last_as_bodies_enter),
        SCRATCH_TEST(keyframes_repeat_and_need_no_script),
        SCRATCH_TEST(a_teleport_gets_no_motion_blur),
        SCRATCH_TEST(a_bad_script_leaves_no_keyframes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
