// A batch's jobs take their commands' flags, and sweep over flags and input files.
#include "tests/support/check.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

static void write_jobs(const char *jobs) {
    write_scene("ball.json",
                json_text("{'time': {'duration': 0.4, 'fps': 10}, 'bodies': [{'shape': 'plane'},"
                          " {'name': 'ball', 'position': [0, 0.6, 0]}], 'render': {'width': 96,"
                          " 'height': 64, 'mode': 'phong', 'samples': 1}}"));
    write_scene("jobs.json", json_text("{'defaults': {'input': 'ball.json'}, 'jobs': [%s]}", jobs));
}

// The panels are 63 pixels wide, which H.264 would refuse as a film's width.
static void a_film_of_odd_panels_is_estimated(void **unused) {
    write_jobs("{'options': {'size': '128x64', 'vary': 'bodies.ball.radius=0.3,0.5'}}");
    shell_ok("topple batch jobs.json --dry-run");
}

static void options_give_what_the_flags_give(void **unused) {
    write_jobs(
        "{'name': 'm', 'options': {'color-by': 'speed', 'outlines': true, 'background': 'white',"
        " 'size': '128x64', 'crf': 30, 'vary': 'bodies.ball.radius=0.3,0.5', 'label': ['s', 'l']}},"
        " {'name': 's', 'type': 'still', 'options': {'at': 0.3, 'cut': 'x', 'set': "
        "['camera.fov=30']}},"
        " {'name': 'w', 'options': {'codec': 'vp9', 'quality': 'draft'}}");
    shell_ok(
        "topple batch jobs.json --dry-run && test ! -e out && topple batch jobs.json && test -s"
        " out/jobs/w.webm && grep -q 'frame 3' out/jobs/gallery.html");
    shell_ok("topple movie ball.json -o m.mp4 --color-by speed --outlines --background white "
             "--size 128x64"
             " --crf 30 --vary bodies.ball.radius=0.3,0.5 --label s --label l && cmp m.mp4 "
             "out/jobs/m.mp4 &&"
             " topple render ball.json -o s.png --at 0.3 --cut x --set camera.fov=30 && cmp s.png "
             "out/jobs/s.png");
    shell_ok("topple batch jobs.json 2>&1 | grep -q '^3 up to date'");
    shell_ok("topple batch jobs.json -o far --tasks --shards 2 | sh && diff -r far/m out/jobs/m");
}

static void a_sweep_and_the_command_line_beat_options(void **unused) {
    write_jobs("{'name': 'a', 'type': 'still', 'options': {'color-by': 'mass', 'size': '32x32'},"
               " 'sweep': {'--color-by': ['speed', 'height'], '--outlines': [false, true]}}");
    shell_ok(
        "topple batch jobs.json --size 64x48 && topple render ball.json -o a.png --size 64x48"
        " --color-by height --outlines && cmp a.png out/jobs/a_color-by=height_outlines=true.png");
    assert_string_equal(shell_ok("ls out/jobs/*.png | wc -l"), "4\n");
}

static void a_sweep_goes_over_input_files(void **unused) {
    write_jobs("{'type': 'still', 'sweep': {'input': 'r*/log.txt'}, 'size': '32x32', 'options': "
               "{'columns':"
               " 'time,id,x,y,z', 'radius': 0.2}}, {'name': 'n', 'type': 'figure', 'kind': 'plot', "
               "'options':"
               " {'columns': 'time,id,x,y,z', 'quantity': 'x'}, 'sweep': {'input': {'two': "
               "'r2/log.txt'}}},"
               " {'type': 'still', 'sweep': {'camera.fov': [30], 'input': ['ball.json']}}");
    shell_ok("mkdir 'a[1]' && mv *.json 'a[1]' && cd 'a[1]' && for n in 2 10; do mkdir r$n;"
             " printf '0 1 0 0 0\\n1 1 %%s 0 0\\n' $n > r$n/log.txt; done; cd .. &&"
             " topple batch 'a[1]/jobs.json'");
    assert_string_equal(shell_ok("/usr/bin/python3 -c 'import json; print(*(j[\"output\"] for j in"
                                 " json.load(open(\"out/jobs/result.json\"))[\"jobs\"]))'"),
                        "r2-log.png r10-log.png n_two.png ball_fov=30.png\n");
    shell_ok("topple render 'a[1]/r10/log.txt' --columns time,id,x,y,z --radius 0.2 --size 32x32 "
             "-o one.png"
             " && cmp one.png out/jobs/r10-log.png");
}

static void mistakes_stop_it_before_any_work(void **unused) {
    static const char *const cases[][2] = {
        {"{'options': {'colour-by': 'speed'}}", "the nearest is --color-by"},
        {"{'options': {'color-by': 'sped'}}", "sped"},
        {"{'options': {'mode': 'fast'}}", "options: --mode fast"},
        {"{'options': {'output': 'x.mp4'}}", "--output does not apply"},
        {"{'type': 'still', 'options': {'crf': 3}}", "--crf does not apply"},
        {"{'type': 'still', 'frame': 2, 'options': {'at': 0.1}}", "not both"},
        {"{'options': {'beside': 'none.json'}}", "none.json"},
        {"{'sweep': {'input': 'none*.json'}}", "no file matches none*.json"},
        {"{'sweep': {'input': [3]}}", "expected a list of paths"},
        {"{'input': 'ball.json', 'sweep': {'input': ['ball.json']}}", "the sweep gives the input"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_jobs(cases[i][0]);
        shell_refused("topple batch jobs.json", cases[i][1]);
    }
    shell_ok("test ! -e out");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_film_of_odd_panels_is_estimated),
        SCRATCH_TEST(options_give_what_the_flags_give),
        SCRATCH_TEST(a_sweep_and_the_command_line_beat_options),
        SCRATCH_TEST(a_sweep_goes_over_input_files),
        SCRATCH_TEST(mistakes_stop_it_before_any_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
