// Overlays through the command line: their flags and errors, resuming, and a PNG's settings.
#include "tests/support/check.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

#define EVERYTHING                                                                                 \
    "--background white --outlines --color-by speed --cut z=0.2 --title 'Café <b> & 100%%s' "     \
    "--show time,scale,axes,bounds,arrows,contacts,trails --inset 'speed:é<&%%'"

static void write_toss(void) {
    write_scene(
        "toss.json",
        json_text("{'time': {'duration': 1, 'fps': 8}, 'physics': {'bounds': {'min': [-3, 0, -1],"
                  " 'max': [3, 3, 1]}}, 'render': {'width': 256, 'height': 144, 'mode': 'phong',"
                  " 'samples': 1}, 'camera': {'position': [0, 2, 9], 'look_at': [0, 1, 0]}, "
                  "'bodies': [{'name': 'ground', 'shape': 'plane'}, {'name': 'é<&%%', 'position':"
                  " [-2, 1, 0], 'velocity': [3, 2, 0], 'material': 'rubber'}]}"));
}

static void says(const char *output, const char *text) {
    check(strstr(output, text), "there is no %s in:\n%s", text, output);
}

// A still needs only the run's start, unless an overlay needs all of it.
static void a_frame_is_the_same_bytes_however_it_is_made(void **unused) {
    write_toss();
    shell_ok("topple simulate toss.json -o plain.tpk");
    for (int is_path = 0; is_path < 2; is_path++) {
        const char *mode = is_path ? "path" : "phong";
        shell_ok("topple movie toss.json -o %s.mp4 --threads 1 --mode %s " EVERYTHING, mode, mode);
        for (int shard = 0; shard < 2; shard++)
            shell_ok(
                "topple render plain.tpk -o parts --shard %d/2 --threads 3 --mode %s " EVERYTHING,
                shard, mode);
        shell_ok("topple render toss.json -o still.png --frame 3 --mode %s " EVERYTHING, mode);
        shell_ok("cmp still.png parts/frame_00003.png && for frame in %s/*.png; do "
                 "cmp $frame parts/${frame##*/} || exit 1; done",
                 mode);
    }
}

static void every_flag_changes_a_picture_that_is_there(void **unused) {
    write_toss();
    const char *flags[] = {"--background white",
                           "--background transparent",
                           "--outlines",
                           "--cut auto",
                           "--color-by speed",
                           "--color-by speed --color-map plasma",
                           "--color-by speed --color-range 0:50",
                           "--color-by type",
                           "--title A",
                           "--title B",
                           "--show time",
                           "--show scale",
                           "--show axes",
                           "--show bounds",
                           "--show arrows",
                           "--show trails",
                           "--show contacts",
                           "--inset energy",
                           "--inset speed",
                           "--pass depth",
                           "--pass normal",
                           "--pass id"};
    shell_ok("topple render toss.json -o plain.png --frame 5 && cp plain.png a.png");
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        shell_ok("cp a.png last.png && topple render toss.json -o a.png --frame 5 %s && "
                 "differ a.png last.png && differ a.png plain.png",
                 flags[i]);
}

static void flags_are_short_for_keys_and_beat_them(void **unused) {
    write_toss();
    shell_ok(
        "topple render toss.json -o a.png --title 7 --set overlay.title=Other --cut x=-2 "
        "--background transparent && topple render toss.json -o b.png --set 'overlay.title=\"7\"' "
        "--set 'render.cut={\"point\": [-2, -2, -2], \"normal\": [1, 0, 0]}' --set "
        "render.background=transparent --set render.ground=shadows && cmp a.png b.png");
}

static void an_unknown_name_lists_the_valid_ones(void **unused) {
    write_toss();
    shell_refused("topple movie toss.json --color-by heat",
                  "\"heat\"; the quantities are speed, spin, energy");
    shell_refused("topple movie toss.json --inset heat", "\"heat\"; the quantities are energy");
    shell_refused("topple movie toss.json --inset speed:bal",
                  "\"bal\"; the bodies are ground, é<&%");
    shell_refused("topple check toss.json --set overlay.body=bal", "the bodies are ground, é<&%");
    shell_refused("topple movie toss.json --show time,sparks", "one of time, scale, axes");
    shell_refused("topple movie toss.json --color-map jet", "one of viridis, plasma");
    shell_refused("topple movie toss.json --color-range 3:1", "A below B");
    shell_refused("topple movie toss.json --cut w=1", "y=0.5");
    shell_refused("topple movie toss.json --set render.ground=shadows",
                  "needs a white or transparent");
    shell_ok("test ! -e out");
}

static void what_cannot_be_drawn_is_said(void **unused) {
    write_toss();
    says(shell_ok("topple render toss.json -o a.png --show bounds --set physics.bounds=null 2>&1"),
         "no physics.bounds");
    says(shell_ok("topple render toss.json -o a.png --quiet --title '\U00010380' 2>&1"), "U+10380");
}

static void a_picture_tells_its_settings(void **unused) {
    write_toss();
    shell_ok("topple render toss.json -o a.png --frame 4 --set physics.solver=shock --samples "
             "4 " EVERYTHING);
    const char *lines = shell_ok("topple info a.png | tr -s ' '");
    const char *wanted[] = {"\nframe 4\n",
                            "\nshown.time 0.5\n",
                            "\nphysics.solver shock\n",
                            "\nrender.samples 4\n",
                            "\nrender.color_by speed\n",
                            "\noverlay.title Café <b> & 100%s\n",
                            "\ncamera.position [0,2,9]\n",
                            "\"velocity\":[3,2,0]",
                            "\nedited false\n"};
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        says(lines, wanted[i]);
    check(!strstr(lines, "toss"), "a path is stored:\n%s", lines);

    // The settings are a scene, which gives the same pixels.
    shell_ok("topple info a.png --json | python3 -c 'import json, sys; s = "
             "json.load(sys.stdin)[\"settings\"];"
             " del s[\"shown\"], s[\"program\"]; json.dump(s, sys.stdout)' >again.json && "
             "topple render again.json -o b.png --frame 4 && topple compare a.png b.png");
    shell_ok("ffmpeg -v error -i a.png other.png && head -c 900 a.png >cut.png");
    says(shell_ok("topple info other.png --json"), "\"settings\": null");
    shell_refused("topple info cut.png", "cut short");
}

// Three snapshots, at steps 1000, 1500 and 2000. `header` starts each one, with $step for its step.
static void write_dump(const char *header) {
    shell_ok("for step in 1000 1500 2000; do printf \"%sITEM: TIMESTEP\\n$step\\n"
             "ITEM: NUMBER OF ATOMS\\n1\\nITEM: BOX BOUNDS ff ff ff\\n0 9\\n0 9\\n0 9\\n"
             "ITEM: ATOMS id x y z\\n1 1.$step 1 1\\n\"; done >run.dump",
             header);
}

static const char *settings_of_last_frame(const char *flags) {
    return shell_ok(
        "rm -f a.png && topple render run.dump -o a.png --at 100%% --size 64x36 --mode phong "
        "--quiet %s && topple info a.png | tr -s ' '",
        flags);
}

static void a_picture_of_a_run_with_no_times_tells_its_step(void **unused) {
    write_dump("");
    const char *lines = settings_of_last_frame("");
    says(lines, "\nshown.clock step\n");
    says(lines, "\nshown.time 2000\n");

    lines = settings_of_last_frame("--timestep 0.001");
    says(lines, "\nshown.time 2\n");
    check(!strstr(lines, "shown.clock"), "a timed run has a counter:\n%s", lines);
}

#define LATE_RAMP                                                                                  \
    "topple render run.dump -o a.png --set 'render.ramps=[{\"at\": 5000, \"duration\": 1, "        \
    "\"speed\": 0.5}]'"

static void a_ramp_error_claims_no_unit_that_the_file_lacks(void **unused) {
    write_dump("");
    shell_refused(LATE_RAMP, "starts at 5000 s of playback,");
    write_dump("ITEM: TIME\\n$step\\n");
    shell_refused(LATE_RAMP, "starts at 5000,");
    write_dump("ITEM: UNITS\\nreal\\nITEM: TIME\\n$step\\n");
    shell_refused(LATE_RAMP, "starts at 5000 fs,");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_frame_is_the_same_bytes_however_it_is_made),
        SCRATCH_TEST(every_flag_changes_a_picture_that_is_there),
        SCRATCH_TEST(flags_are_short_for_keys_and_beat_them),
        SCRATCH_TEST(an_unknown_name_lists_the_valid_ones),
        SCRATCH_TEST(what_cannot_be_drawn_is_said),
        SCRATCH_TEST(a_picture_tells_its_settings),
        SCRATCH_TEST(a_picture_of_a_run_with_no_times_tells_its_step),
        SCRATCH_TEST(a_ramp_error_claims_no_unit_that_the_file_lacks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
