// Ellipsoids and convex hulls, through the command line.
#include "tests/support/check.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

#define TETRAHEDRON "'shape': 'hull', 'points': [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]"
#define EGG "'shape': 'ellipsoid', 'size': [0.6, 0.4, 0.2]"
#define CLOUD "'shape': 'hull', 'file': 'cloud.obj'"

// The file is of points alone: the same tetrahedron, and one inside it.
static void write_bodies(const char *bodies) {
    shell_ok("printf 'v 0 0 0\\nv 1 0 0\\nv .1 .1 .1\\nv 0 1 0\\nv 0 0 1\\n' >cloud.obj");
    write_scene("a.json",
                json_text("{'time': {'duration': 0.3, 'fps': 10}, 'render': {'width': 64, "
                          "'height': 36, 'samples': 1}, 'bodies': [%s]}",
                          bodies));
}

static double first_value(const char *column) {
    return strtod(
        shell_ok("topple export a.json -o - | awk -F, 'NR == 1 {for (i = 1; i <= NF; i++) "
                 "if ($i == \"%s\") k = i} NR == 2 {print $k}'",
                 column),
        NULL);
}

static void mass_and_centre_follow_from_the_geometry(void **unused) {
    write_bodies("{" EGG "}");
    assert_near(first_value("mass"), 1000 * PI / 6 * 0.6 * 0.4 * 0.2, 1e-6);
    const char *const hulls[] = {"{" TETRAHEDRON ", 'scale': [2, 1, 3], 'position': [5, 0, 0]}",
                                 "{" CLOUD ", 'scale': [2, 1, 3], 'position': [5, 0, 0]}"};
    for (size_t i = 0; i < COUNT_OF(hulls); i++) {
        write_bodies(hulls[i]);
        assert_near(first_value("mass"), 1000, 1e-6);
        assert_near(first_value("x"), 5.5, 1e-6);
    }
}

static void keyframes_hold_every_use_of_them(void **unused) {
    write_bodies(
        "{'shape': 'plane'}, {" CLOUD ", 'scale': 0.3, 'generate': {'type': 'fill', 'count': 4, "
        "'smallest': 0.5, 'min': [-1, 0, -1], 'max': [1, 1, 1]}}, {" EGG ", 'position': [0, 3, 0], "
        "'generate': {'type': 'emitter', 'count': 2, 'smallest': 0.5}}, "
        "{'shape': 'compound', 'position': [2, 0.3, 0], 'parts': [{" EGG "}, {" TETRAHEDRON "}]}, "
        "{" EGG ", 'position': [-2, 0.3, 0], 'soft': {'resolution': 2}}, "
        "{" TETRAHEDRON ", 'position': [-4, 0.1, 0], 'soft': {'resolution': 2}}");
    shell_ok(
        "topple render a.json --frame 3 -o scene.png && topple simulate a.json -o a.tpk && "
        "rm a.json cloud.obj && TOPPLE_ISA=portable topple render a.tpk --frame 3 -o stored.png && "
        "! differ scene.png stored.png");
}

static void a_changed_point_is_simulated_again(void **unused) {
    write_bodies("{" CLOUD "}, {" TETRAHEDRON ", 'position': [3, 0, 0]}");
    const char *movie = "topple movie a.json -o a.mp4 --quiet";
    shell_ok("%s && cp a.tpk first.tpk && sed -i 's/v 0 1 0/v 0 2 0/' cloud.obj && %s && "
             "! cmp -s a.tpk first.tpk",
             movie, movie);
    shell_refused("topple render first.tpk -o a.png --set 'bodies.1.points.1=[2,0,0]'", "points");
}

static void an_exported_ellipsoid_is_imported_as_one(void **unused) {
    write_bodies("{" EGG ", 'spin': [1, 2, 3]}, {" TETRAHEDRON ", 'position': [3, 0, 0]}");
    for (int i = 0; i < 2; i++) {
        const char *file = i ? "a.xyz" : "a.csv";
        shell_ok("topple export a.json -o %s", file);
        assert_contains(shell_ok("topple export %s -o - | sed -n 2p", file),
                        "ellipsoid,0.6,0.4,0.2");
    }
}

static void bad_input_is_named(void **unused) {
    const char *const cases[][2] = {
        {"{'shape': 'hull'}", "bodies[0]: a hull needs either \"points\" or \"file\""},
        {"{" TETRAHEDRON ", 'file': 'cloud.obj'}", "not both"},
        {"{'shape': 'hull', 'points': []}", "bodies[0].points: a hull needs at least 4 points"},
        {"{'shape': 'compound', 'parts': [{'shape': 'hull', 'points': [[0, 0, 0], [1, 0, 1], [0, "
         "1, 0], "
         "[1, 1, 1]]}]}",
         "bodies[0].parts[0].points: the points all lie in one plane"},
        {"{'shape': 'hull', 'points': [[0, 0, 0], [1, 0]]}", "points[1]: expected a list of 3"},
        {"{'shape': 'hull', 'points': [[0, 0, 1e999]]}", "1e999"},
        {"{" CLOUD ", 'scale': 1e-9}", "cloud.obj: it is"},
        {"{'shape': 'mesh', 'file': 'cloud.obj'}", "without any faces"},
        {"{" CLOUD ", 'thickness': 1}", "thickness: this key does not apply"},
        {"{" EGG ", 'radius': 1}", "radius: this key does not apply"},
        {"{'shape': 'ellipsoid', 'size': [1, 0, 1]}", "size: expected"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_bodies(cases[i][0]);
        shell_refused("topple check a.json", cases[i][1]);
    }
    write_bodies("{" EGG "}");
    shell_refused("topple check a.json --set physics.solver=shock", "an ellipsoid (bodies[0])");
    write_bodies("{" CLOUD "}");
    shell_refused("topple check a.json --set physics.solver=repulsion", "a hull (bodies[0])");
    shell_refused("echo 'v 0 nan 0' >>cloud.obj && topple check a.json", "cloud.obj:6");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(mass_and_centre_follow_from_the_geometry),
        SCRATCH_TEST(keyframes_hold_every_use_of_them),
        SCRATCH_TEST(a_changed_point_is_simulated_again),
        SCRATCH_TEST(an_exported_ellipsoid_is_imported_as_one),
        SCRATCH_TEST(bad_input_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
