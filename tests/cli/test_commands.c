// The commands, as a script sees them.
#include "render/renderer.h"
#include "tests/support/check.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

// Thirteen frames of a ball that knocks a box, with the automatic camera.
static void write_knock(void) {
    write_scene(
        "knock.json",
        json_text(
            "{'time': {'duration': 0.5, 'fps': 24}, 'render': {'width': 64, 'height': 36},"
            " 'materials': {'m': {'color': '#3060c0', 'reflect': 0.3}}, 'rules': [{'on':"
            " 'collision', 'color': {'toward': [1, 0, 0], 'by': 0.5}}], 'bodies': ["
            " {'shape': 'plane'}, {'shape': 'box', 'size': [0.2, 1, 2], 'position': [0, 0.5, 0]},"
            " {'name': 'ball', 'radius': 0.4, 'mass': 50, 'position': [-2, 0.4, 0],"
            " 'velocity': [8, 0, 0], 'material': 'm'}]}"));
}

static void help_and_version_are_there(void **unused) {
    assert_contains(shell_ok("topple --version"), "topple 0.");
    const char *commands[] = {"movie",  "simulate", "render", "encode",
                              "export", "check",    "info",   "compare"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        assert_contains(shell_ok("topple --help"), commands[i]);
        assert_contains(shell_ok("topple %s --help", commands[i]), "Example:\n  topple ");
    }
    shell_refused("topple", "Usage");
}

static void mistakes_are_refused_before_any_output(void **unused) {
    write_knock();
    const char *cases[][2] = {
        {"topple moive knock.json", "the nearest is \"movie\""},
        {"topple knock.json", "topple movie knock.json"},
        {"topple movie knock.json --duration 2", "--set time.duration"},
        {"topple render knock.json -o a.png --time 2", "use --at"},
        {"topple render knock.json -o a.png --at crash", "first-impact"},
        {"topple render knock.json -o a.png --at 0,0.1", "one moment"},
        {"topple render knock.json -o a.png --at 0 --frame 1", "only one of"},
        {"topple compare references knock.json.png", "--update makes"},
        {"topple movie", "needs an input"},
        {"topple movie missing.json", "missing.json: cannot open"},
        {"topple movie .", "Is a directory"},
        {"topple movie knock.json knock.json", "takes one input"},
        {"topple movie knock.json --sampels 4", "the nearest is --samples"},
        {"topple movie knock.json --samples", "needs a value"},
        {"topple movie knock.json --samples 0", "from 1 to"},
        {"topple movie knock.json --size 64", "WIDTHxHEIGHT"},
        {"topple movie knock.json --size 63x36", "even width and height"},
        {"topple movie knock.json --preset quick", "veryfast"},
        {"topple movie knock.json --frames 1:2", "does not apply"},
        {"topple movie knock.json --set bodies.ball.raduis=1", "\"radius\""},
        {"topple movie knock.json --set render.speed=1e-9", "the limit"},
        {"topple movie knock.json -o a/b.avi", "must end in .mp4"},
        {"topple movie knock.json -o knock.json/a.mp4", "a file has that name"},
        {"TOPPLE_ISA=mmx topple movie knock.json", "TOPPLE_ISA"},
        {"topple simulate knock.json -o knock.json", "must end in .tpk"},
        {"topple export knock.json -o knock.json", "must end in .csv"},
        {"topple render knock.json -o a.png --frame 13", "frames are 0 to 12"},
        {"topple render knock.json -o a --frames 3:2", "A:B"},
        {"topple render knock.json -o a --shard 2/2", "I/N"},
        {"topple render knock.json -o a.png --frames 0:2", "need a folder"},
        {"topple render knock.json -o a.jpg", ".png"},
        {"topple encode .", "no frames"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell_refused(cases[i][0], cases[i][1]);
        assert_string_equal(shell_ok("ls -A"), "knock.json\n");
    }
}

static void movie_leaves_keyframes_frames_and_a_movie(void **unused) {
    write_knock();
    assert_string_equal(shell_ok("topple movie knock.json"), "out/knock.mp4\n");
    assert_string_equal(shell_ok("ls -A out; ls -A out/knock | sed -n '1p;$p;$='"),
                        "knock\nknock.mp4\nknock.tpk\nframe_00000.png\nframe_00012.png\n13\n");
    const Outcome *quiet =
        shell("topple movie out/knock.tpk -o 'a b/12:30 %%d \xc3\xa9.mp4' --quiet");
    assert_true(quiet->status == 0 && !*quiet->out && !*quiet->err);
    shell_ok("cmp out/knock.mp4 a*/*.mp4 && diff -r out/knock a*/*/ && ! ls a*/*.tpk");
    shell_ok("topple encode out/knock -o again.mp4 --threads 3 && cmp again.mp4 out/knock.mp4");
}

static void bytes_do_not_depend_on_how_they_were_made(void **unused) {
    write_knock();
    shell_ok("topple movie knock.json -o whole.mp4 --threads 1");
    for (Isa isa = 0; isa < ISA_COUNT; isa++)
        if (cpu_supports_isa(isa))
            shell_ok("export TOPPLE_ISA=%s; rm -rf other; cp knock.json copy.json &&"
                     " topple movie copy.json -o other.mp4 --threads 7 &&"
                     " cmp other.tpk whole.tpk && diff -r other whole",
                     ISA_NAMES[isa]);
    shell_ok("topple simulate knock.json -o run.tpk && cmp run.tpk whole.tpk");
    shell_ok("topple render knock.json -o one.png --frame 7 && cmp one.png whole/frame_00007.png");
    shell_ok(
        "rm knock.json; for i in 0 1 2 3 4; do topple render run.tpk -o parts --shard $i/5; done;"
        " diff -r parts whole && differ whole/frame_00000.png whole/frame_00001.png");
    assert_string_equal(
        shell_ok("topple render run.tpk -q -o some --frames 2:10:2 --shard 1/2; ls some"),
        "frame_00006.png\nframe_00008.png\nframe_00010.png\n");
}

static void the_look_of_keyframes_can_change_but_not_their_physics(void **unused) {
    write_knock();
    shell_ok(
        "topple simulate knock.json -o run.tpk && topple render run.tpk -o plain.png --frame 9");
    const char *looks[] = {"materials.m.color=#00ff00",
                           "bodies.ball.material.specular=1",
                           "bodies.1.material.color=#00ff00",
                           "camera.fov=20",
                           "lights=[]",
                           "render.speed=0.3",
                           "'camera={\"position\":[0,2,9],\"look_at\":[0,1,0]}'"};
    for (size_t i = 0; i < COUNT_OF(looks); i++)
        shell_ok("topple render run.tpk -o a.png --frame 9 --set %s && topple render knock.json"
                 " -o b.png --frame 9 --set %s && cmp a.png b.png && differ a.png plain.png",
                 looks[i], looks[i]);
    const char *physics[][2] = {{"physics.gravity=[0,0,0]", "physics.gravity"},
                                {"time.fps=30", "time.fps"},
                                {"materials.m.friction=1", "bodies[2].material.friction"},
                                {"bodies.ball.mass=1", "bodies[2].mass"},
                                {"rules.0.color.by=1", "rules[0].color.by"},
                                {"bodies.ball=null", "changes bodies,"}};
    for (size_t i = 0; i < COUNT_OF(physics); i++) {
        char command[200];
        snprintf(command, sizeof command, "topple render run.tpk -o c.png --set '%s'",
                 physics[i][0]);
        shell_refused(command, physics[i][1]);
    }
    shell_refused("topple simulate run.tpk", "needs a scene");
}

static void info_counts_keyframes_and_film_frames(void **unused) {
    write_knock();
    shell_ok("topple simulate knock.json -o run.tpk");
    const char *inputs[] = {"knock.json", "run.tpk"};
    for (int i = 0; i < 2; i++) {
        const char *json = shell_ok("topple info %s --size 20x10 --set render.width=99 --json"
                                    " --set render.fps=30000/1001 --set render.speed=0.25",
                                    inputs[i]);
        const char *expected[] = {"\"bodies\": 3,",  "\"keyframes\": 13,", "\"frames\": 61,",
                                  "\"fps\": 29.970", "\"width\": 20,",     "\"duration\": 0.5,"};
        for (size_t k = 0; k < COUNT_OF(expected); k++)
            assert_contains(json, expected[k]);
    }
    // The two films have different anchors, so only frames that are traced in full can be equal.
    shell_ok("topple render run.tpk -o normal --set render.reuse=false &&"
             " topple render run.tpk -o slow --set render.reuse=false --set render.speed=0.5 &&"
             " topple compare normal/frame_00005.png slow/frame_00010.png && test -f "
             "slow/frame_00024.png");
}

static void export_writes_the_table(void **unused) {
    write_scene(
        "a.json",
        json_text("{'time': {'duration': 1, 'fps': 1}, 'physics': {'gravity': [0, -2, 0]},"
                  " 'materials': {'m': {'color': [1, 0.5, 0]}}, 'bodies': ["
                  " {'name': '=1+1', 'position': [0.123456789, 9, 0], 'mass': 3, 'material': 'm'},"
                  " {'name': 'a,\\'b\\'', 'shape': 'box', 'size': [1, 2, 3], 'fixed': true,"
                  " 'material': 'm', 'rotation': {'degrees': 180}}]}"));
    assert_string_equal(
        shell_ok("topple export a.json -o -"),
        "frame,time,body,x,y,z,qw,qx,qy,qz,vx,vy,vz,wx,wy,wz,radius,r,g,b,shape,sx,sy,sz,mass\n"
        "0,0,\"'=1+1\",0.123456789,9,0,1,0,0,0,0,0,0,0,0,0,0.5,1,0.5,0,sphere,,,,3\n"
        "0,0,\"a,\"\"b\"\"\",0,0,0,0,0,1,0,0,0,0,0,0,0,,1,0.5,0,box,1,2,3,6000\n"
        "1,1,\"'=1+1\",0.123456789,8,0,1,0,0,0,0,-2,0,0,0,0,0.5,1,0.5,0,sphere,,,,3\n"
        "1,1,\"a,\"\"b\"\"\",0,0,0,0,0,1,0,0,0,0,0,0,0,,1,0.5,0,box,1,2,3,6000\n");
    shell_ok("topple simulate a.json && topple export out/a.tpk && topple export a.json -o - | cmp "
             "- out/a.csv");
}

static void check_passes_the_shipped_scenes_and_warns_of_overlap(void **unused) {
    const Outcome *outcome =
        shell("for s in \"$ROOT\"/scenes/*.json; do topple check \"$s\" || exit; done");
    assert_int_equal(outcome->status, 0);
    assert_string_equal(outcome->err, "");
    write_knock();
    outcome = shell("topple check /dev/stdin --set 'bodies.ball.position=[0,0.4,0]' < knock.json");
    assert_int_equal(outcome->status, 0);
    assert_contains(outcome->err, "\"1\" and \"ball\" overlap by 0.5 m");
}

static void a_full_disk_spoils_nothing(void **unused) {
    write_knock();
    shell_ok("topple movie knock.json && topple export knock.json && cp -r out saved");
    // A limit on the size of files stands in for a disk that fills.
    const char *cases[][2] = {
        {"topple simulate knock.json --set time.duration=1", "out/knock.tpk: cannot write"},
        {"topple movie knock.json --set time.duration=1", "out/knock.tpk: cannot write"},
        {"topple render out/knock.tpk --size 200x200", "out/knock/frame_00000.png: cannot write"},
        {"topple encode out/knock --crf 1", "out/knock.mp4: cannot write"},
        {"topple export out/knock.tpk", "out/knock.csv: cannot write"},
        {"topple export knock.json", "scratch file"},
        {"topple render out/knock.tpk -o /dev/full", "No space left"},
        {"topple export out/knock.tpk -o - > /dev/full", "No space left"},
        {"topple info out/knock.tpk > /dev/full", "No space left"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char command[200];
        snprintf(command, sizeof command, "ulimit -f 2; %s", cases[i][0]);
        shell_refused(command, cases[i][1]);
        shell_ok("diff -r out saved");
    }
}

static void a_signal_stops_the_work_and_leaves_no_stray_files(void **unused) {
    write_knock();
    shell_refused(
        "\"$TOPPLE\" movie knock.json --set render.speed=1e-5 & until test -f"
        " out/knock/frame_00003.png || ! kill -0 $!; do sleep 0.02; done; kill $!; wait $!",
        "interrupted while rendering");
    assert_string_equal(shell_ok("find out -type f ! -name 'frame_*.png'"), "out/knock.tpk\n");
}

static void a_shorter_film_removes_only_its_own_leftover_frames(void **unused) {
    write_knock();
    shell_ok("topple render knock.json -o f && echo mine > f/frame_00020.png &&"
             " cp f/frame_00009.png f/keep_9.png && topple render knock.json -o f --frames 0:1 &&"
             " test -f f/frame_00012.png && topple render knock.json -o f --set time.duration=0.04 "
             "--shard 1/2");
    assert_string_equal(shell_ok("ls f"),
                        "frame_00000.png\nframe_00001.png\nframe_00020.png\nkeep_9.png\n");
}

static void progress_is_a_bar_on_a_terminal_and_lines_in_a_log(void **unused) {
    write_knock();
    assert_contains(shell_ok("TERM=xterm script -qec '\"$TOPPLE\" render knock.json' /dev/null"),
                    "\rrendering  [");
    const Outcome *logged = shell("topple render knock.json --force");
    assert_contains(logged->err, "rendering: 13 frames done");
    assert_null(strpbrk(logged->err, "\r\033"));
}

static void doubtful_scenes_run_with_a_warning(void **unused) {
    const char *cases[][2] = {
        {"{'position': [-5, 0, 0], 'velocity': [8, 0, 0]}", "\"physics.bounds\" overlap by 4.5 m"},
        {"{'radius': 1.5, 'velocity': [1, 0, 0], 'material': {'restitution': 1}}", "did not fit"},
        {"{'fixed': true, 'velocity': [1, 0, 0]}", "velocity and spin are ignored"},
        {"{'name': '1', 'radius': 0.1, 'position': [0.7, 0, 0]}, {}", "the unnamed bodies[1]"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_scene("a.json", json_text("{'time': {'duration': 0.5}, 'physics': {'bounds': {'min':"
                                        " [-1, -1, -1], 'max': [1, 1, 1]}}, 'bodies': [%s]}",
                                        cases[i][0]));
        const Outcome *outcome = shell("topple export a.json && tail -n 1 out/a.csv | cut -d, -f4");
        assert_int_equal(outcome->status, 0);
        assert_contains(outcome->err, cases[i][1]);
        assert_near(strtod(outcome->out + strlen("out/a.csv"), NULL), 0, 0.5001);
    }
}

static void emitted_bodies_show_only_once_they_have_entered(void **unused) {
    write_scene("a.json",
                json_text("{'time': {'duration': 1, 'fps': 4}, 'render': {'width': 32, 'height':"
                          " 18}, 'physics': {'gravity': [0, 0, 0]}, 'bodies': [{'name': 'b',"
                          " 'velocity': [4, 0, 0], 'generate': {'type': 'emitter', 'count': 3,"
                          " 'rate': 2, 'start': 0.3, 'nozzle': 0}}]}"));
    const Outcome *outcome = shell("topple export a.json -o - | cut -d, -f1,3,4");
    assert_string_equal(outcome->out, "frame,body,x\n2,b_0,0.8\n3,b_0,1.8\n4,b_0,2.8\n4,b_1,0.8\n");
    assert_contains(outcome->err, "1 of 3 bodies never entered, because the run ended");
    // In slow motion, frames 2 and 3 show t = 0.25 and 0.375 s.
    shell_ok("topple render a.json -o f --set render.speed=0.5 && cd f &&"
             " topple compare frame_00000.png frame_00002.png && differ frame_00002.png "
             "frame_00003.png");
    outcome =
        shell("topple simulate a.json --set 'physics.bounds={\"min\":[2,2,2],\"max\":[5,5,5]}'");
    assert_contains(outcome->err, "3 of 3 bodies never entered, because the nozzle was blocked");
    shell_refused("topple check a.json --set bodies.b.fixed=true", "cannot be fixed");
    shell_refused("topple check a.json --set bodies.b.generate.rate=0", "generate.rate");
}

static void a_set_that_changes_nothing_gets_a_warning(void **unused) {
    static const struct {
        const char *command;
        int warnings;
    } cases[] = {
        {"render a.json -o a.png --set camera.position=[0,1,9]", 1},
        {"render a.json -o a.png --set camera.fov=20 --title ''", 0},
        {"check a.json --set render.samples=9 --samples 2", 1},
        {"figure strip a.json a.json -o f.png --count 1 --width 300 --set camera.position=[0,1,9]",
         1},
        {"figure strip a.json b.json -o f.png --count 1 --width 300 --set camera.position=[0,1,9]",
         0},
        {"compare a.json a.json --set-new camera.position=[0,1,9]", 1},
        {"batch jobs.json --set camera.position=[0,1,9]", 1},
        {"batch jobs.json --size 8x8", 0},
        {"batch sweep.json", 1},
    };
    const char *rest =
        "'time': {'duration': 0.1}, 'bodies': [{}], 'render': {'width': 16, 'height':"
        " 16, 'mode': 'phong'}";
    write_scene("a.json", json_text("{%s, 'camera': {'path': [{'time': 0, 'position': [0, 1, 5]},"
                                    " {'time': 1, 'position': [5, 1, 0]}]}}",
                                    rest));
    write_scene("b.json", json_text("{%s}", rest));
    write_scene(
        "jobs.json",
        json_text("{'defaults': {'input': 'a.json', 'size': '4x4', 'set': {'camera.fov': 9}},"
                  " 'jobs': [{'type': 'still', 'sweep': {'camera.fov': [20, 30]}}]}"));
    write_scene("sweep.json", json_text("{'jobs': [{'input': 'a.json', 'type': 'still', 'sweep':"
                                        " {'camera.position': [[0, 1, 8], [0, 1, 9]]}}]}"));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Outcome *outcome = shell("set -f; topple %s", cases[i].command);
        int count = 0;
        for (const char *at = outcome->err; (at = strstr(at, "has no effect")); at++)
            count++;
        check(outcome->status < 2 && count == cases[i].warnings, "%s: %s", cases[i].command,
              outcome->err);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_set_that_changes_nothing_gets_a_warning),
        SCRATCH_TEST(help_and_version_are_there),
        SCRATCH_TEST(mistakes_are_refused_before_any_output),
        SCRATCH_TEST(movie_leaves_keyframes_frames_and_a_movie),
        SCRATCH_TEST(bytes_do_not_depend_on_how_they_were_made),
        SCRATCH_TEST(the_look_of_keyframes_can_change_but_not_their_physics),
        SCRATCH_TEST(info_counts_keyframes_and_film_frames),
        SCRATCH_TEST(export_writes_the_table),
        SCRATCH_TEST(check_passes_the_shipped_scenes_and_warns_of_overlap),
        SCRATCH_TEST(a_full_disk_spoils_nothing),
        SCRATCH_TEST(a_signal_stops_the_work_and_leaves_no_stray_files),
        SCRATCH_TEST(a_shorter_film_removes_only_its_own_leftover_frames),
        SCRATCH_TEST(progress_is_a_bar_on_a_terminal_and_lines_in_a_log),
        SCRATCH_TEST(doubtful_scenes_run_with_a_warning),
        SCRATCH_TEST(emitted_bodies_show_only_once_they_have_entered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
