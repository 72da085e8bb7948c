// --type, --hide, --show legend and expressions through the command line.
#include "tests/support/check.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

#define SMALL " --size 96x72 --mode phong --samples 1"

static void write_atoms(void) {
    shell_ok("printf '3\\n\\nC.3 0 0 0\\nO 4 0 0\\nH 0 4 0\\n' > a.xyz");
}

static void each_flag_is_its_scene_key_on_a_file_and_its_keyframes(void **unused) {
    static const char *const pairs[][2] = {
        {"--type O=gold", "--set display.types.O=gold"},
        {"--type O=gold", "--set trajectory.types.O=gold"},
        {"--type O=box,blue,H=2", "--set 'display.types={\"O\": {\"shape\": \"box\", \"color\": "
                                  "\"#2f72d0\"}, \"H\": {\"radius\": 2}}'"},
        {"--type O=size:1x3x1,opacity:0.5", "--type O=ellipsoid --type O=opacity:.5,size:1x3x1"},
        {"--hide C.3,H", "--select 'element == O'"},
        {"--hide C", "--select 'type != C.3'"},
        {"--radius-scale 2", "--radius-scale 1 --type sphere=scale:2"},
        {"--show legend", "--set display.legend=true"},
    };
    write_atoms();
    shell_ok("topple import a.xyz -o a.tpk && topple render a.xyz -o plain.png" SMALL);
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        shell_ok("topple render a.xyz -o a.png %s" SMALL " && topple render a.tpk -o b.png %s" SMALL
                 " && differ a.png plain.png && ! differ a.png b.png",
                 pairs[i][0], pairs[i][1]);
}

static void mistakes_are_named(void **unused) {
    write_atoms();
    shell_refused("topple render a.xyz --hide N", "no type \"N\"; the choices are C.3, H, O");
    shell_refused("topple render a.xyz --hide C,H,O", "every body is hidden");
    shell_refused("topple render a.xyz --type O=golden", "no material \"golden\"");
    shell_refused("topple render a.xyz --type O", "NAME=STYLE");
    shell_refused("topple render a.xyz --type O=opacity:2", "opacity");
    shell_refused("topple render a.xyz --type O=sphere,size:1x2x3", "ellipsoid");
    shell_refused("topple render a.xyz --radius-scale 0", "--radius-scale");
    assert_contains(
        shell("topple render a.xyz -o a.png --hide H --color-by 'distance(2)'" SMALL)->err,
        "a body that it names must be drawn");
    // Simulating this would take hours.
    write_scene("long.json",
                json_text("{'time': {'duration': 100000}, 'bodies': [{'name': 'floor', "
                          "'shape': 'plane'}, {'name': 'ball', 'position': [0, 2, 0]}]}"));
    shell_refused("topple movie long.json --type floor=box", "is a plane");
    shell_refused("topple movie long.json --hide bal", "\"bal\"; the choices are floor, ball");
    shell_refused("topple movie long.json --color-by 'x - bal.x'", "no body \"bal\"");
    shell_refused("topple movie long.json --select 'sped > 1'", "no quantity \"sped\"");
    shell_refused("topple figure plot long.json --quantity 'x + sped'", "no quantity \"sped\"");
}

static void a_scripts_records_are_variables(void **unused) {
    shell_ok("echo \"function update() record('level', 1) end\" > a.lua");
    write_scene("a.json",
                json_text("{'time': {'duration': 0.2}, 'physics': {'gravity': [0, 0, 0]},"
                          " 'script': 'a.lua', 'bodies': [{}, {'position': [3, 0, 0]}]}"));
    shell_ok("topple simulate a.json -o a.tpk");
    shell_ok("topple render a.tpk -o a.png --frame 3 --color-by 'x > level'" SMALL
             " --color-label L && topple render a.json -o b.png --frame 3 --color-by 'x > 1'" SMALL
             " --color-label L && ! differ a.png b.png");
    shell_refused("topple render a.json --color-by 'x > levle'", "what the script records");
}

// One legend stands beside the panels.
static void a_figure_has_the_legend(void **unused) {
    write_atoms();
    shell_ok(
        "topple figure strip a.xyz a.xyz --at 0 --dpi 30 --samples 1 -o a.png && topple figure "
        "strip a.xyz a.xyz --at 0 --dpi 30 --samples 1 --show legend -o b.png && ! cmp a.png "
        "b.png");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(each_flag_is_its_scene_key_on_a_file_and_its_keyframes),
        SCRATCH_TEST(mistakes_are_named),
        SCRATCH_TEST(a_scripts_records_are_variables),
        SCRATCH_TEST(a_figure_has_the_legend),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
