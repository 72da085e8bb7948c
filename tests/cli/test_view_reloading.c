// The viewer's session: the simulation in the background, the timeline, reloading and mistakes.
#include "tests/support/check.h"
#include "tests/support/shell.h"
#include "tests/support/view_client.h"

#include <signal.h>

#define SMALL "--no-open --size 32x18 --mode phong"
#define TETRAHEDRON                                                                                \
    "v 0 0 0\nv %g 0 0\nv 0 1 0\nv 0 0 1\n"                                                        \
    "vt 0.5 0.5\nf 1/1 3/1 2/1\nf 1/1 2/1 4/1\nf 1/1 4/1 3/1\nf 2/1 3/1 4/1\n"

static void assert_simulations(Viewer *viewer, int count) {
    assert_int_equal(number_at(viewer_get(viewer, "status", NULL), "simulations"), count);
}

// Call it before a change that shows in nothing else, and give the result to await_reload.
static double revision_of(Viewer *viewer) {
    return number_at(viewer_await(viewer, "'state': 'ready'"), "revision");
}

static void await_reload(Viewer *viewer, double revision) {
    for (int waits = 0; revision_of(viewer) == revision; waits++) {
        char name[64];
        snprintf(name, sizeof name, "status?after=%.0f", number_at(viewer->answer.json, "serial"));
        viewer_get(viewer, name, NULL);
        check(waits < 15, "it does not reload");
    }
}

static void the_timeline_has_the_impacts_the_events_and_the_ramps(void **unused) {
    save_text("a.json",
              "{'time': {'duration': 2}, 'render': {'fps': 10, 'ramps': [{'at': 'first contact',"
              " 'speed': 0.25, 'duration': 0.5, 'ease': 0}]}, 'bodies': [{'name': 'ground', "
              "'shape': 'plane'},"
              " {'name': 'ball', 'radius': 0.1, 'position': [0, 1.1, 0], 'material': "
              "{'restitution': 0}}]}");
    Viewer viewer = viewer_start("a.json " SMALL);
    viewer_await(&viewer, "'state': 'ready'");
    const cJSON *status = viewer_await(&viewer, "'surveyed': true"), *event;
    double fall = sqrt(2 / 9.81);
    assert_int_equal(number_at(status, "frames"), 36);
    assert_int_equal(number_at(status, "ready"), 36);
    assert_near(number_at(status, "impacts/0/time"), fall, 1e-3);
    assert_near(number_at(status, "impacts/0/strength"), 1, 0);
    assert_string_equal(text_at(status, "impacts/0/b"), "ball");
    assert_near(number_at(status, "times/1/0"), 10 * fall, 0.01);
    assert_near(number_at(status, "times/2/0"), 10 * fall + 20, 0.01);
    assert_near(number_at(status, "times/2/1"), fall + 0.5, 1e-3);
    int contacts = 0;
    cJSON_ArrayForEach(event, json_at(status, "events")) contacts +=
        strcmp(text_at(event, "name"), "first contact") == 0 && number_at(event, "frame") == 5;
    assert_int_equal(contacts, 1);
    assert_int_equal(number_at(viewer_get(&viewer, "picture", "{'time': 1.5}"), "frame"), 30);
    viewer_stop(&viewer, SIGINT);
}

// It would take many minutes. Its camera and its ramp need the whole run.
static void save_endless_scene(double height, const char *background) {
    save_text("a.json",
              "{'time': {'duration': 3000}, 'script': 'slow.lua', 'render': {'background': '%s',"
              " 'ramps': [{'at': 'rest', 'speed': 0.5}]}, 'bodies': [{'position': [0, %g, 0]}]}",
              background, height);
}

static void a_running_simulation_is_shown_and_only_physics_restarts_it(void **unused) {
    save_text("slow.lua", "function update() for i = 1, 1e6 do end end");
    save_endless_scene(1, "sky");
    Viewer viewer = viewer_start("a.json " SMALL);
    const cJSON *status = viewer_await(&viewer, "'state': 'simulating'");
    assert_below(number_at(status, "ready"), number_at(status, "frames"));
    const cJSON *picture = viewer_get(&viewer, "picture", "{'frame': 180000, 'quality': 'final'}");
    assert_true(cJSON_IsTrue(json_at(picture, "provisional")));
    assert_below(number_at(picture, "frame"), 180000);
    viewer_get(&viewer, "picture", "{'color_by': 'speed', 'cut': {'axis': 'x'}}");
    save_endless_scene(1, "white");
    viewer_await(&viewer, "'background': 'white'");
    assert_simulations(&viewer, 1);
    save_endless_scene(7, "transparent");
    viewer_await(&viewer, "'background': 'transparent'");
    assert_simulations(&viewer, 2);
    assert_near(number_at(viewer_get(&viewer, "picture", "{'body': 0}"), "body/position/1"), 7, 0);
    // Each simulation has a scratch file, which is closed when it is cancelled.
    shell_ok("for i in $(seq 1200); do test \"$(readlink /proc/%d/fd/* | grep 'topple-.*deleted' |"
             " sort -u | wc -l)\" = 1 && exit; sleep 0.1; done; false",
             viewer.process);
    viewer_stop(&viewer, SIGINT);
}

static void a_simulation_that_fails_shows_what_it_has(void **unused) {
    save_text("a.lua",
              "local n = 0\nfunction update()\n n = n + 1; if n == 10 then error('boom') end\nend");
    save_text("a.json", "{'time': {'duration': 1}, 'script': 'a.lua', 'bodies': [{}]}");
    Viewer viewer = viewer_start("a.json " SMALL);
    const cJSON *status = viewer_await(&viewer, "'state': 'failed'");
    assert_contains(text_at(status, "error/message"), "boom");
    assert_string_equal(text_at(status, "error/file"), "a.lua");
    assert_int_equal(number_at(status, "error/line"), 3);
    assert_int_equal(number_at(status, "ready"), 10);
    assert_int_equal(number_at(viewer_get(&viewer, "picture", "{'frame': 50}"), "frame"), 9);
    save_text("a.lua", "function update() end");
    status = viewer_await(&viewer, "'state': 'ready'");
    assert_true(cJSON_IsNull(json_at(status, "error")));
    assert_int_equal(number_at(status, "ready"), 61);
    viewer_stop(&viewer, SIGINT);
}

static void a_mistake_has_its_line_and_the_last_good_run_stays(void **unused) {
    save_text("a.json", "{'bodies':\n [{'radius': }]}");
    Viewer viewer = viewer_start("a.json " SMALL);
    assert_int_equal(number_at(viewer_await(&viewer, "'state': 'failed'"), "error/line"), 2);
    assert_int_equal(viewer_ask(&viewer, "picture", "{}")->status, 503);
    const char *start = "{'time': {'duration': 0.1},\n'bodies': [{}],\n";
    save_text("a.json", "%s}", start);
    viewer_await(&viewer, "'state': 'ready'");
    static const char *const mistakes[][2] = {
        {"'camera': {'fob': 3}", "fob"},
        {"'camera': {'follow': 'nobody'}", "nobody"},
        {"'render': {'color_by': 'sped'}", "sped"},
        {"'sky': {'file': 'none.hdr'}", "none.hdr"},
        {"'render': {'ramps': [{'at': 'first impact', 'speed': 0.1}]}", "never happens"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        save_text("a.json", "%s%s}", start, mistakes[i][0]);
        const cJSON *status = viewer_await(&viewer, mistakes[i][1]);
        assert_string_equal(text_at(status, "error/file"), "a.json");
        assert_int_equal(number_at(status, "error/line"), 3);
        assert_memory_equal(text_at(status, "error/text") + 1, mistakes[i][0] + 1, 3);
        viewer_get(&viewer, "picture", "{}");
        viewer_get(&viewer, "picture", i % 2 ? "{'background': 'white'}" : "{'color_by': 'x'}");
    }
    save_text("a.json", "%s}", start);
    viewer_await(&viewer, "'error': null");
    assert_simulations(&viewer, 1);
    viewer_stop(&viewer, SIGINT);
    assert_contains(shell_ok("cat view.log"), "a.json:3: camera.fob");
}

static void every_way_of_saving_is_noticed(void **unused) {
    static const char *const ways[] = {
        "cat new >real/a.json",                                        // in place
        "cp new real/b && mv real/b real/a.json",                      // by renaming
        "mv real/a.json real/old && sleep 0.05 && cp new real/a.json", // with a gap
        "cp -p real/a.json old && cat new >real/a.json && touch -r old real/a.json",
        "mv real old-real && mkdir real && cp new real/a.json", // its whole folder
        "cp new other.json && ln -sf other.json a.json",        // the link itself
    };
    const char *scene = "{'time': {'duration': 0.1}, 'bodies': [{}], 'camera': {'fov': 2%zu}}";
    shell_ok("mkdir real && ln -s real/a.json a.json");
    save_text("real/a.json", scene, (size_t)9);
    Viewer viewer = viewer_start("a.json " SMALL);
    viewer_await(&viewer, "'state': 'ready'");
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        char wanted[32];
        snprintf(wanted, sizeof wanted, "'fov': 2%zu", i);
        save_text("new", scene, i);
        shell_ok("%s", ways[i]);
        viewer_await(&viewer, wanted);
    }
    assert_simulations(&viewer, 1);
    viewer_stop(&viewer, SIGINT);
}

static void save_texture(const char *color) {
    save_text("t.json", "{'bodies': [], 'sky': {'color': '%s'}}", color);
    shell_ok("topple render t.json --size 4x4 --mode phong -o t.png && mv t.png in/t.png");
}

static void the_files_that_a_scene_names_are_watched_before_they_exist(void **unused) {
    shell_ok("mkdir in");
    save_text("in/a.json",
              "{'time': {'duration': 0.1}, 'bodies': [{'shape': 'mesh', 'file': 'm.obj'}]}");
    Viewer viewer = viewer_start("in/a.json " SMALL);
    viewer_await(&viewer, "m.obj: cannot open");
    const char *header = "mtllib m.mtl\nusemtl m\n";
    save_text("in/m.obj", "%s" TETRAHEDRON, header, 1.0);
    for (int step = 0; step < 5; step++) {
        double revision = revision_of(&viewer);
        assert_command_gives_picture(&viewer, "", NULL);
        shell_ok(step ? "differ shown.png before.png && mv shown.png before.png"
                      : "mv shown.png before.png");
        if (step == 0)
            save_text("in/m.mtl", "newmtl m\nKd 1 0 0\n");
        else if (step == 1)
            save_text("in/m.mtl", "newmtl m\nKd 0 1 1\nmap_Kd t.png\n");
        else if (step == 2)
            save_texture("#2040ff");
        else
            save_text("in/m.obj", "%s" TETRAHEDRON, header, (double)step);
        await_reload(&viewer, revision);
        assert_simulations(&viewer, step < 3 ? 1 : step - 1);
    }
    viewer_stop(&viewer, SIGINT);
}

static void save_trajectory(const char *path, double z, const char *second_type) {
    save_text(path,
              "time,id,type,x,y,z\n0,1,A,0,0,0\n0,2,B,1,0.5,0.2\n0,3,B,2,1,1\n"
              "1,1,A,0,1,%g\n1,2,%s,1,1,0\n1,3,B,2,0,1\n",
              z, second_type);
}

// The page's picture is checked against a fresh import.
static void edit_trajectory_scene(Viewer *viewer, const char *keys, const char *more, int imports) {
    double revision = revision_of(viewer);
    save_text("a.json", "{'trajectory': {'file': 'a.csv'%s}%s}", keys, more);
    await_reload(viewer, revision);
    assert_simulations(viewer, imports);
    assert_command_gives_picture(viewer, "'time': 1", NULL);
}

static void a_trajectory_is_imported_again_only_if_its_keyframes_would_differ(void **unused) {
    save_text("a.json", "{'trajectory': {'file': 'a.csv'}, 'render': {'fps': 7}}");
    Viewer viewer = viewer_start("a.json " SMALL);
    viewer_await(&viewer, "a.csv: cannot open");
    save_trajectory("a.csv", 1, "B");
    edit_trajectory_scene(&viewer, "", "", 1);
    edit_trajectory_scene(&viewer, ", 'floor': -1, 'types': {'A': 'gold'}",
                          ", 'display': {'bonds': {'cutoff': 2}}", 1);
    edit_trajectory_scene(&viewer, ", 'radius': 0.1", "", 2);
    edit_trajectory_scene(&viewer, ", 'radius': 0.1, 'up': 'x'", "", 3);
    edit_trajectory_scene(&viewer, ", 'radius': 0.1", "", 4);
    double revision = revision_of(&viewer);
    save_trajectory("a.csv", 3, "A");
    await_reload(&viewer, revision);
    assert_simulations(&viewer, 5);
    // A body that changes its type has the new type's colour in the keyframes.
    edit_trajectory_scene(&viewer, ", 'radius': 0.1, 'types': {'A': 'gold'}", "", 6);
    viewer_stop(&viewer, SIGINT);
}

static void a_series_and_keyframes_are_watched_too(void **unused) {
    for (int i = 0; i < 2; i++)
        shell_ok("printf '2\\n\\nC 0 0 %d\\nO 1 0 0\\n' >run.%d.xyz", i, i);
    Viewer viewer = viewer_start("'run.*.xyz' " SMALL);
    viewer_await(&viewer, "'frames': 2,");
    save_text("run.2.xyz", "2\n\nC 0 0 2\nO 1 0 0\n");
    viewer_await(&viewer, "'frames': 3,");
    viewer_stop(&viewer, SIGINT);
    save_text("a.json", "{'time': {'duration': 0.1}, 'bodies': [{}]}");
    shell_ok("topple simulate a.json -o a.tpk");
    viewer = viewer_start("a.tpk " SMALL);
    viewer_await(&viewer, "'frames': 7,");
    shell_ok("topple simulate a.json -o a.tpk --set time.duration=0.2");
    viewer_await(&viewer, "'frames': 13,");
    assert_simulations(&viewer, 0);
    viewer_stop(&viewer, SIGINT);
}

static void a_scene_from_standard_input_reloads_its_files(void **unused) {
    save_text("a.json",
              "{'time': {'duration': 0.1}, 'bodies': [{'shape': 'mesh', 'file': 'm.obj'}]}");
    Viewer viewer = viewer_start("- <a.json " SMALL);
    viewer_await(&viewer, "m.obj: cannot open");
    save_text("m.obj", TETRAHEDRON, 1.0);
    viewer_await(&viewer, "'state': 'ready'");
    assert_command_gives_picture(&viewer, "'background': 'white'", "a.json");
    viewer_stop(&viewer, SIGINT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(the_timeline_has_the_impacts_the_events_and_the_ramps),
        SCRATCH_TEST(a_running_simulation_is_shown_and_only_physics_restarts_it),
        SCRATCH_TEST(a_simulation_that_fails_shows_what_it_has),
        SCRATCH_TEST(a_mistake_has_its_line_and_the_last_good_run_stays),
        SCRATCH_TEST(every_way_of_saving_is_noticed),
        SCRATCH_TEST(the_files_that_a_scene_names_are_watched_before_they_exist),
        SCRATCH_TEST(a_trajectory_is_imported_again_only_if_its_keyframes_would_differ),
        SCRATCH_TEST(a_series_and_keyframes_are_watched_too),
        SCRATCH_TEST(a_scene_from_standard_input_reloads_its_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
