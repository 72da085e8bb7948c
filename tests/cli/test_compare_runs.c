// `compare` on runs, and on pictures that their runs explain.
#include "tests/support/check.h"
#include "tests/support/compare_result.h"
#include "tests/support/samples.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

// The cue meets the target at 0.55 s, and then stops dead.
static void write_shot(void) {
    write_scene("a.json",
                json_text("{'time': {'duration': 1, 'fps': 10}, 'physics': {'gravity': [0, 0, 0]},"
                          " 'materials': {'ivory': {'restitution': 1, 'friction': 0}}, 'bodies': ["
                          " {'name': 'crate', 'shape': 'box', 'position': [0, 2, 0]},"
                          " {'name': 'cue', 'position': [-2.1, 0, 0], 'velocity': [2, 0, 0], "
                          "'material': 'ivory'},"
                          " {'name': 'target', 'material': 'ivory'}],"
                          " 'render': {'mode': 'phong', 'width': 120, 'height': 90}}"));
}

static void assert_first(const char *kind, const char *body, int frame) {
    assert_string_equal(result_text("first_divergence.kind"), kind);
    assert_string_equal(result_text("first_divergence.body"), body);
    assert_int_equal(result_number("first_divergence.frame"), frame);
}

static void the_first_body_to_diverge_is_named(void **unused) {
    write_shot();
    // With three times the mass, the cue goes on at 1 m/s, and the target leaves at 3 m/s.
    compare_json(1, "a.json a.json --set bodies.target.mass=1 --set bodies.cue.mass=1"
                    " --set-new bodies.cue.mass=3");
    assert_int_equal(result_number("first_divergence.frame"), 6);
    assert_near(result_number("first_divergence.distance"), 0.05, 1e-4);
    assert_near(result_number("largest_divergence.distance"), 0.45, 1e-4);
    assert_near(result_number("bodies_diverged"), 2, 0);
    assert_string_equal(result_text("physics_keys.0"), "bodies.cue.mass");
    assert_true(cJSON_IsFalse(result_at("look_changed")));

    compare_json(1, "a.json a.json --set-new 'bodies.crate.velocity=[0,0.1,0]' --max-distance 0.035"
                    " --set render.speed=0.5");
    assert_first("moved", "crate", 4);
    assert_near(result_number("first_divergence.distance"), 0.04, 1e-6);
    assert_near(result_number("first_divergence.film_frame"), 8, 0);
    compare_gives(0,
                  "a.json a.json --set-new 'bodies.crate.velocity=[0,0.1,0]' --max-distance 0.11");
    compare_json(1, "a.json a.json --set-new 'bodies.crate.spin=[0,1,0]'");
    assert_first("turned", "crate", 1);
    assert_near(result_number("first_divergence.degrees"), 18 / PI, 1e-3);
    compare_json(1, "a.json a.json --set-new bodies.target.radius=0.4");
    assert_first("resized", "target", 0);
    assert_near(result_number("first_divergence.growth"), -0.2, 1e-6);
    compare_json(1, "a.json a.json --set-new time.duration=2 --junit r.xml");
    assert_string_equal(result_text("first_divergence.kind"), "ended");
    assert_contains(shell_ok("cat r.xml"), "tests=\"2\" failures=\"1\"");
    compare_json(0, "a.json a.json --set-new time.fps=25 --set render.fps=10 --max-distance 1e-4");
}

static void a_change_of_look_is_told_from_one_of_motion(void **unused) {
    write_shot();
    shell_ok("topple simulate a.json -o a.tpk");
    assert_contains(compare_gives(0, "a.json a.tpk"), "are the same");
    compare_gives(0, "a.tpk a.json --set camera.follow=cue --set camera.f_stop=2"
                     " --set 'render.ramps=[{\"at\": \"first collision\", \"speed\": 0.5}]'");
    const char *changes[][2] = {{"camera.fov=20", "camera.fov"},
                                {"camera.follow=cue", "camera.follow"},
                                {"lights=[]", "lights"},
                                {"render.denoise=false", "render.denoise"},
                                {"materials.ivory.color=#ff0000", "materials.ivory.color"},
                                {"bodies.cue.material.specular=1", "bodies.cue.material.specular"}};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        char *arguments = text_format("a.tpk a.tpk --set-new '%s'", changes[i][0]);
        const char *verdict = compare_gives(1, arguments);
        assert_contains(verdict, "only the look changed");
        assert_contains(verdict, changes[i][1]);
        free(arguments);
    }
    compare_json(
        1,
        "a.json a.json --set-new 'rules=[{\"on\":\"collision\",\"color\":{\"toward\":[1,1,1]}}]'");
    assert_true(cJSON_IsFalse(result_at("motion_changed")));
    assert_near(result_number("first_recolored.frame"), 6, 0);

    sample_save("one/skin.png", sample_flat(4, 4, 10));
    sample_save("two/skin.png", sample_flat(4, 4, 20));
    shell_ok("for d in one two; do cp a.json $d; topple simulate $d/a.json -o $d.tpk"
             " --set materials.ivory.pattern.file=skin.png; done");
    assert_contains(compare_gives(1, "one.tpk two.tpk"), "skin.png");

    shell_refused("head -c -200 a.tpk >cut.tpk; topple compare cut.tpk cut.tpk", "cut short");
    shell_refused("topple compare a.tpk a.json --min-ssim 0.9", "is for pictures");
}

static void write_crowd(const char *path, int absent) {
    const char *colors[] = {"#d9432f", "#2f6fe0", "#f5b82e"};
    Bytes balls = {0};
    Random random = {1};
    for (int i = 0; i < 600; i++) {
        int row = i / 30, column = i % 30;
        double x = 0.5 * column - 7.25 + random_uniform(&random, -0.04, 0.04);
        if (i != absent)
            text_append(&balls,
                        "{'radius': 0.2, 'position': [%f, 0.2, %f], 'material':"
                        " {'color': '%s', 'specular': 0.5}}, ",
                        x, 0.5 * row - 4.75, colors[i % 3]);
    }
    write_scene(path, json_text("{'time': {'duration': 0}, 'bodies': [%s {'shape': 'plane'}],"
                                " 'camera': {'position': [0, 13, 7], 'look_at': [0, 0, 0.5]},"
                                " 'render': {'width': 400, 'height': 260}}",
                                balls.items));
    free(balls.items);
}

static void one_wrong_ball_in_600_fails_where_noise_passes(void **unused) {
    write_crowd("all.json", -1);
    write_crowd("less.json", 217);
    for (int denoise = 0; denoise <= 1; denoise++) {
        shell_ok(
            "draw() { topple render --set render.denoise=%s \"$@\"; }; draw all.json -o a.png &&"
            " draw all.json -o b.png --set render.seed=1 && draw less.json -o c.png"
            " --set render.seed=1",
            denoise ? "true" : "false");
        compare_gives(1, "a.png b.png");
        compare_gives(0, "a.png b.png --tolerance noise");
        compare_json(1, "a.png c.png --tolerance noise --run all.json --run less.json");
        assert_string_equal(result_text("bodies.0.name"), "217");
        assert_string_equal(result_text("runs.first_divergence.body"), "217");
        assert_string_equal(result_text("runs.first_divergence.kind"), "removed");
        assert_near(result_number("runs.bodies_diverged"), 1, 0);
    }
    shell_ok(
        "topple render all.json -o d.png --set render.seed=2 --set bodies.40.material.color=#30a050"
        " && topple render all.json -o e.png --set render.seed=3 --set bodies.500.position.1=0.6");
    compare_json(1, "a.png d.png --tolerance noise --run all.json --max-flip 1");
    assert_string_equal(result_text("bodies.0.name"), "40");
    assert_contains(compare_gives(1, "b.png e.png --tolerance noise --run all.json"), "body 500 (");
}

// The renderer is the judge of where the body is.
static void the_body_is_found_through_any_camera(void **unused) {
    write_shot();
    const char *views[] = {"", "--set camera.projection=orthographic", "--size 60x140",
                           "--set camera.orbit=70 --set render.speed=0.8",
                           "--set bodies.crate.rotation.degrees=40"};
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        const char *body = i + 1 < COUNT_OF(views) ? "target" : "crate";
        shell_ok("topple render a.json -o old --frame 9 %s && topple render a.json -o new --frame 9"
                 " %s --set bodies.%s.material.color=#000000",
                 views[i], views[i], body);
        char *arguments = text_format("old new --run a.json %s", i == 2 ? "" : views[i]);
        compare_json(1, arguments);
        free(arguments);
        assert_string_equal(result_text("bodies.0.name"), body);
        assert_true(result_number("bodies.0.share") > 0.5 && result_number("bodies.0.frame") == 9);
    }
    shell_ok("cp old/* take1.png; cp new/* take2.png");
    compare_json(1, "take1.png take2.png --run a.json --frame 9");
    assert_near(result_number("bodies.0.frame"), 9, 0);
    compare_json(1, "take1.png take2.png --run a.json");
    assert_near(result_number("bodies.0.frame"), 9, 0);
    shell_ok("mkdir x y && cp take1.png x/take3.png && cp take2.png y/take3.png");
    compare_json(1, "x y --run a.json");
    assert_near(result_number("bodies.0.frame"), 9, 0);
    assert_contains(shell("topple compare take1.png take2.png --run a.json --frame 99")->err,
                    "no frame 99");
}

static void a_shadow_is_traced_to_a_body_out_of_view(void **unused) {
    write_scene(
        "a.json",
        json_text(
            "{'time': {'duration': 0}, 'bodies': [{'name': 'floor', 'shape': 'plane'},"
            " {'name': 'cloud', 'position': [9, 9, 0]}], 'lights': [{'direction': [-1, -1, 0]}],"
            " 'camera': {'position': [0, 4, 3], 'look_at': [0, 0, 0]},"
            " 'render': {'mode': 'phong', 'width': 120, 'height': 90}}"));
    shell_ok("topple render a.json -o a.png && topple render a.json -o b.png --set "
             "bodies.cloud.position.1=90");
    compare_json(1, "a.png b.png --run a.json");
    assert_string_equal(result_text("bodies.0.name"), "floor");
    assert_string_equal(result_text("shadows.0.name"), "cloud");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(the_first_body_to_diverge_is_named),
        SCRATCH_TEST(a_change_of_look_is_told_from_one_of_motion),
        SCRATCH_TEST(one_wrong_ball_in_600_fails_where_noise_passes),
        SCRATCH_TEST(the_body_is_found_through_any_camera),
        SCRATCH_TEST(a_shadow_is_traced_to_a_body_out_of_view),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
