// Plots, histograms and insets through the command line, against motion known in closed form.
#include "tests/support/check.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

#define TEXT_OF "python3 \"$ROOT/tests/support/read_plot.py\" a.svg text"
#define NEXT_TO_LAST_COLUMN                                                                        \
    "awk -F, 'NR > 2 { printf \" \" } NR > 1 { cell = $(NF - 1); if (cell == \"\") printf \"-\"; " \
    "else printf \"%%.5g\", cell }' a.csv"
#define SMALL " -q --size 320x180 --mode phong --samples 1"

// Three bodies fly along x, at 1, 2 and 6 m/s, from y = 0, 3 and 10.
static void write_flight(void) {
    write_scene(
        "a.json",
        json_text("{'time': {'duration': 2, 'fps': 2}, 'physics': {'gravity': [0, 0, 0]}, "
                  "'bodies': [{'name': 'a', 'mass': 1, 'velocity': [1, 0, 0], 'material': "
                  "{'color': '#cc0000'}}, {'name': 'b', 'mass': 2, 'position': [0, 3, 0], "
                  "'velocity': [2, 0, 0]}, {'name': '=c', 'mass': 3, 'position': [0, 10, 0],"
                  " 'velocity': [6, 0, 0]}]}"));
}

// Six atoms with no times, whose charges rise by 1 between steps 0 and 100.
static void write_dump(void) {
    shell_ok(
        "for s in 0 1; do printf 'ITEM: TIMESTEP\\n%%d\\nITEM: NUMBER OF ATOMS\\n6\\nITEM: BOX "
        "BOUNDS pp pp pp\\n0 10\\n0 10\\n0 10\\nITEM: ATOMS id type x y z q\\n' ${s}00; for i "
        "in 1 2 3 4 5 6; do echo $i $((i / 5 + 1)) $i $s 1 $((i / 2 + s - 1)); done; done > "
        "a.dump");
}

// The values in a plot's table, with spaces.
static void expect_values(const char *flags, const char *values) {
    assert_string_equal(
        shell_ok("topple figure plot %s -o a.csv -q && " NEXT_TO_LAST_COLUMN, flags), values);
}

static void expect_counts(const char *flags, const char *counts) {
    assert_string_equal(
        shell_ok("topple figure histogram %s -o a.csv -q && " NEXT_TO_LAST_COLUMN, flags), counts);
}

static const char *text_of(const char *flags) {
    return shell_ok("topple figure %s -o a.svg -q && " TEXT_OF, flags);
}

static void statistics_and_distances_match_closed_forms(void **unused) {
    write_flight();
    expect_values("a.json --quantity 'x^2' --body b", "0 1 4 9 16");
    expect_values("a.json --quantity 'count(x > 1.2)'", "0 1 2 3 3");
    expect_values("a.json --quantity 'sum(mass * vx),min(x),max(x),std(vx),mean(x)' --time 1.9:2",
                  "23 2 12 2.1602 6");
    expect_values("a.json --quantity 'distance(a, b)' --select 'y > 1' --time 0.9:2",
                  "3.1623 3.3541 3.6056");
    expect_values("a.json --quantity distance --body a --body =c --time 1.9:2", "14.142");
    expect_values("a.json --quantity speed --body a,b --time 1.9:2", "1 2");
    expect_values("a.json --quantity speed,count --select 'x > 1.2'", "- 6 4 3 3 0 1 2 3 3");
    shell_refused("topple figure plot a.json --quantity '0 / 0'", "never has a value");
    shell_refused("topple figure plot a.json --quantity name", "is text");
    assert_contains(shell_ok("topple figure plot a.json --quantity x -o a.csv -q && cat a.csv"),
                    "\nx,,\"'=c\",,2,12,m\n");
}

static void statistics_combine_in_any_expression(void **unused) {
    write_flight();
    expect_values("a.json --quantity 'count(x > 1.2) / count'", "0 0.33333 0.66667 1 1");
    expect_values("a.json --quantity 'max(x) - min(x)'", "0 2.5 5 7.5 10");
    expect_values("a.json --quantity 'max(x) - min(x)' --select 'y < 5'", "0 0.5 1 1.5 2");
    expect_values("a.json --quantity 'max(sum(vx), 1.5)' --body a,b --time 1.9:2", "1.5 2");
    expect_values("a.json --quantity 'sqrt(mean((vx - mean(vx))^2))' --time 1.9:2", "2.1602");
    expect_values("a.json --quantity 'vx - mean(vx)' --time 1.9:2", "-2 -1 3");
    expect_values("a.json --quantity 'sum(mass)' --select 'vx < mean(vx)' --time 1.9:2", "3");
    assert_contains(text_of("plot a.json --quantity 'max(x) - min(x)'"), "max(x) - min(x) (m)");
    assert_contains(text_of("plot a.json --quantity 'distance(a,b)'"), "Distance from a to b (m)");
    shell_ok(
        "topple render a.json --at end --color-by 'vx - mean(vx)' -o a.png --color-label v" SMALL
        " && topple render a.json --at end --color-by 'vx - 3' -o b.png --color-label v" SMALL
        " && ! differ a.png b.png");
    shell_refused("topple figure plot a.json --quantity '1 + mean(name)'", "is text");
    shell_refused("topple figure plot a.json --quantity '1 + mean(sped)'", "\"sped\"");
    shell_refused("topple figure plot a.json --quantity \"$(printf 'sum(%.0s' $(seq 99))x$(printf "
                  "')%.0s' $(seq 99))\"",
                  "deep");
}

static void separation_is_from_the_same_body_in_the_first_run(void **unused) {
    write_flight();
    const char *vary = "a.json --quantity separation --vary 'bodies.a.velocity=[1,0,0],[1,0,4]'";
    char *flags = text_format("%s --body a", vary);
    expect_values(flags, "0 2 4 6 8");
    free(flags);
    // Its bodies come in another order, and its keyframes at other times.
    write_scene(
        "b.json",
        json_text("{'time': {'duration': 3, 'fps': 1.25}, 'physics': {'gravity': [0, 0, 0]}, "
                  "'bodies': [{'name': 'b', 'position': [0, 3, 0], 'velocity': [3, 0, 0]}]}"));
    expect_values("a.json b.json --quantity separation", "0 0.8 1.6");
    shell_refused("topple figure plot a.json --quantity separation",
                  "needs --vary or a second run");
}

static void a_script_records_values_in_the_keyframes(void **unused) {
    write_flight();
    shell_ok(
        "echo 'record(\"energy\", 7) function update() record(\"energy\", 0) record(\"energy\", "
        "get_tick()) record(\"far \" .. 1, get_tick() == 2 and 0 / 0 or get_tick() > 2) end' > "
        "a.lua && topple simulate a.json --set script=a.lua -o a.tpk -q && rm a.lua");
    expect_values("a.tpk --quantity energy", "7 1 2 3 4");
    expect_values("a.tpk --quantity 'far 1'", "0 1 1");
    expect_values("a.tpk --quantity '2 * record(\"energy\")'", "14 2 4 6 8");
    shell_refused("topple figure plot a.tpk --quantity fra", "the script records energy, far 1");
    shell_ok("topple render a.tpk -o a.png --inset 'far 1'" SMALL);
    shell_ok("echo 'function update() record(\"\\n\", 1) end' > a.lua");
    shell_refused("topple simulate a.json --set script=a.lua", "a.lua:1");
}

static void a_log_axis_reports_what_it_leaves_out(void **unused) {
    write_flight();
    const Outcome *outcome =
        shell("topple figure plot a.json --quantity 'x^9 - 1' --body a --log y "
              "--x-label '<b>%%s' --y-label 'a & b' -o a.svg && " TEXT_OF);
    assert_contains(outcome->err, "leaves out 3 of the 5 points");
    assert_contains(outcome->out, "100\n");
    assert_contains(outcome->out, "<b>%s\na & b\n");
    shell_refused("topple figure plot a.json --quantity=-x --log y", "never positive");
    shell_refused("topple figure plot a.json --range 0:1 --log y", "above 0");
    shell_refused("topple movie a.json --inset x --range 0:1 --log y", "above 0");
}

static void known_units_convert_and_others_name(void **unused) {
    write_flight();
    write_dump();
    expect_values("a.json --quantity x,speed --body b --time 1.9:2 --length-unit cm --time-unit ms",
                  "400 0.2");
    expect_values("a.json --quantity 'distance(a, b)' --time 0:0.1 --length-unit d=0.5", "6");
    expect_values("a.json --quantity kinetic --body b --time 0:0.1 --energy-unit mJ", "4000");
    const char *text =
        text_of("plot a.json --quantity speed,kinetic --length-unit σ --time-unit τ");
    assert_contains(text, "Speed (σ/τ)\n");
    assert_contains(text, "Time (τ)\nKinetic energy\n");
    expect_values("a.dump --quantity vy --body 1 --length-unit σ --time-unit τ=50", "0.5 0.5");
    expect_values("a.dump --quantity vy --body 1 --timestep 0.005 --length-unit nm --time-unit ps",
                  "2 2");
    shell_refused("topple movie a.dump --time-unit τ", "give --timestep in τ");
    shell_refused("topple movie a.json --length-unit d=0", "units.length");
    text =
        text_of("strip a.dump --at end --show scale --color-by y --length-unit σ --time-unit τ=50 "
                "--dpi 30 --mode phong --samples 1");
    assert_contains(text, "t = 2.0 τ\n");
    assert_contains(text, " σ\n");
    assert_contains(text, "(σ)\n");
}

static void histograms_count_the_bodies(void **unused) {
    write_flight();
    write_dump();
    expect_counts("a.dump --quantity q", "1 2 2 1");
    expect_counts("a.dump --quantity q --at start,end", "1 2 2 1 0 0 1 2 2 1");
    expect_counts("a.dump --quantity q --time 0:99", "0.5 1.5 2 1.5 0.5");
    expect_counts("a.dump --quantity q --bins 2 --range 1:3", "2 3");
    expect_counts("a.dump --quantity q --select 'type == 2'", "1 1");
    expect_counts("a.dump --quantity type", "4 2");
    expect_counts(
        "a.json --quantity x --bins 2 --at 1.25 --vary 'bodies.b.velocity=[2,0,0],[5,0,0]'",
        "2 1 1 2");
    assert_contains(shell("topple figure histogram a.dump --quantity q --log x -o a.pdf")->err,
                    "leaves out 1 of the 6 values");
    assert_contains(text_of("histogram a.json --quantity name"), "=c\na\nb\n");
    shell_refused("topple figure histogram a.json --quantity 'distance(a, b)'", "for each body");
    shell_refused("topple figure plot a.json --bins 3", "does not apply");
}

// Its tick labels are the same in the first frame and the last.
static void a_live_histogram_moves_on_steady_axes(void **unused) {
    write_flight();
    const char *strip =
        "topple figure strip a.json --histogram x --dpi 30 --mode phong --samples 1 -q";
    shell_ok(
        "%s --at start -o a.svg && " TEXT_OF " | grep -v 't =\\|start' > first && %s --at end -o "
        "a.svg && " TEXT_OF " | grep -v 't =\\|^end' | cmp - first && grep -q 'Number of' first",
        strip, strip);
    // The camera sees none of the bodies.
    const char *away = "--set 'camera={\"position\": [0, 0, 9], \"look_at\": [0, 0, 10]}'" SMALL;
    shell_ok("topple render a.json --histogram x --at 1 -o a.png %s && topple render a.json "
             "--histogram x --at 2 -o b.png %s && differ a.png b.png",
             away, away);
}

static void arrows_and_trails_take_a_list(void **unused) {
    write_flight();
    const char *render = "topple render a.json --at end --show trails,arrows" SMALL;
    shell_ok("%s -o all.png && %s --bodies a -o one.png && %s --bodies a,b -o two.png && %s --set "
             "'overlay.body=[\"b\", 0]' -o list.png && differ two.png all.png && differ two.png "
             "one.png && ! differ two.png list.png",
             render, render, render, render);
    shell_ok("%s --bodies a --bodies b -o again.png && ! differ two.png again.png && %s --set "
             "'overlay.body=[\"b\", 0]' -o list.png && ! differ two.png list.png",
             render, render);
    shell_refused("topple movie a.json --show trails --bodies a,d", "no body \"d\"");
}

static void a_curve_has_its_bodys_restyled_colour(void **unused) {
    write_flight();
    write_dump();
    const char *plot = "topple figure plot --quantity x --size 300x200 -q";
    shell_ok("%s a.json --body a --type a=#0040c0 -o a.png && %s a.json --body a -o b.png --set "
             "bodies.a.material.color=#0040c0 && ! differ a.png b.png",
             plot, plot);
    shell_ok("%s a.dump --body 6 --type 2=#c000c0 -o c.png && %s a.dump --body 6 -o d.png --set "
             "trajectory.types.2.color=#c000c0 && ! differ c.png d.png",
             plot, plot);
}

static void a_batch_draws_a_histogram_with_its_flags(void **unused) {
    write_flight();
    write_scene("jobs.json",
                json_text("{'jobs': [{'input': 'a.json', 'name': 'h', 'type': 'figure', 'kind': "
                          "'histogram', 'format': 'svg', 'options': {'bins': 3, 'log': 'y', "
                          "'density': true, 'length-unit': 'cm'}}]}"));
    shell_ok("topple batch jobs.json -o out -q && topple figure histogram a.json --bins 3 --log y "
             "--density --length-unit cm -o a.svg -q && cmp a.svg out/h.svg");
}

static void a_batch_remakes_its_table_but_keeps_an_edited_one(void **unused) {
    write_flight();
    const char *job = "{'jobs': [{'input': 'a.json', 'name': 'h', 'type': 'figure', 'kind': "
                      "'histogram', 'format': 'csv', 'options': {'bins': %d}}]}";
    for (int bins = 2; bins < 4; bins++) {
        write_scene("jobs.json", json_text(job, bins));
        shell_ok("topple batch jobs.json -o out -q && test $(wc -l < out/h.csv) = %d", bins + 1);
    }
    shell_ok("echo note >> out/h.csv");
    shell_refused("topple batch jobs.json -o out", "was edited");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(statistics_and_distances_match_closed_forms),
        SCRATCH_TEST(statistics_combine_in_any_expression),
        SCRATCH_TEST(separation_is_from_the_same_body_in_the_first_run),
        SCRATCH_TEST(a_script_records_values_in_the_keyframes),
        SCRATCH_TEST(a_log_axis_reports_what_it_leaves_out),
        SCRATCH_TEST(known_units_convert_and_others_name),
        SCRATCH_TEST(histograms_count_the_bodies),
        SCRATCH_TEST(a_live_histogram_moves_on_steady_axes),
        SCRATCH_TEST(arrows_and_trails_take_a_list),
        SCRATCH_TEST(a_curve_has_its_bodys_restyled_colour),
        SCRATCH_TEST(a_batch_draws_a_histogram_with_its_flags),
        SCRATCH_TEST(a_batch_remakes_its_table_but_keeps_an_edited_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
