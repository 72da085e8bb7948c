// What the commands show of a run: selections, periodic cells, and the framing of stills.
#include "tests/support/check.h"
#include "tests/support/shell.h"

#define AGAINST_ASE "/usr/bin/python3 \"$ROOT/tests/support/periodic_checks.py\" "
#define PEROVSKITE "\"$ROOT/docs/figures/perovskite.xyz\""
#define SMALL " --size 96x64 --mode phong --quiet"

// A ball that drops, and one that rolls, between a floor and a wall.
static void write_room(void) {
    shell_ok(
        "echo '{\"time\": {\"duration\": 0.4, \"fps\": 20}, \"bodies\": ["
        "{\"name\": \"floor\", \"shape\": \"plane\"},"
        "{\"name\": \"wall\", \"shape\": \"box\", \"fixed\": true, \"size\": [4, 1, 0.2],"
        " \"position\": [0, 0.5, -1]},"
        "{\"name\": \"high\", \"shape\": \"sphere\", \"radius\": 0.2, \"position\": [-1, 3, 0]},"
        "{\"name\": \"low\", \"shape\": \"sphere\", \"radius\": 0.2, \"position\": [1, 0.2, 0],"
        " \"velocity\": [1, 0, 0]}]}' >room.json");
}

// One atom in a cell of 10, at each x in turn.
static void write_atom(const char *places) {
    shell_ok("for x in %s; do printf '1\\nLattice=\"10 0 0 0 10 0 0 0 10\"\\nAr %%s 5 5\\n' $x; "
             "done >atom.xyz",
             places);
}

static void assert_last_bodies(const char *select, const char *expected) {
    assert_string_equal(
        shell_ok("topple export room.json --select '%s' -o - | grep ^8, | cut -d, -f3 | xargs",
                 select),
        expected);
}

// How much of the picture's width lies between the first body and the last.
static double covered_width(const char *path) {
    Image image = read_image(path);
    size_t pixels = (size_t)image.width * (size_t)image.height, size = image.pixels.count / pixels;
    int first = image.width, last = -1;
    for (size_t i = 0; i < pixels; i++) {
        int column = (int)(i % (size_t)image.width);
        if (memcmp(image.pixels.items + i * size, image.pixels.items, size) != 0) {
            first = column < first ? column : first;
            last = column > last ? column : last;
        }
    }
    free(image.pixels.items);
    return (last - first + 1.0) / image.width;
}

static void cells_and_views_agree_with_ase(void **unused) {
    shell_ok(AGAINST_ASE "replicate_and_wrap whole_and_centred slab_is_centred_only_across "
                         "long_chain_is_centred_whole broad_side wrap_into_the_stated_cell "
                         "unwrapped_dumps_are_periodic slices_stand_upright");
}

static void boundary_atoms_complete_a_perovskite(void **unused) {
    assert_string_equal(shell_ok("topple export " PEROVSKITE " --replicate 2x2x2 --boundary-atoms "
                                 "-o a.xyz --quiet && tail -n +3 a.xyz | cut -d' ' -f1 | sort | "
                                 "uniq -c | xargs"),
                        "36 O 27 Sr 8 Ti\n");
}

static void an_exported_supercell_imports_again(void **unused) {
    static const char *const cases[][3] = {{"0", "1", "0 1 2 3 4 5\n"},
                                           {"1", "7", "1 7 8 14 15 21\n"},
                                           {"a", "1", "1 2 3 a a#2 a#3\n"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell_ok(
            "printf '2\\nLattice=\"4 0 0 0 4 0 0 0 4\" Properties=species:S:1:pos:R:3:name:S:1\\n"
            "Na 0 0 0 %s\\nCl 2 2 2 %s\\n' >a.xyz",
            cases[i][0], cases[i][1]);
        for (int is_csv = 0; is_csv < 2; is_csv++)
            assert_string_equal(
                shell_ok("b=b.%s && topple export a.xyz --replicate 3x1x1 -o $b --quiet && "
                         "topple export $b -o - | tail -n +2 | cut -d, -f3 | sort -V | xargs",
                         is_csv ? "csv" : "xyz"),
                cases[i][2]);
    }
}

// The one atom of a simple cubic cell has six, each longer than its ball is wide.
static void halves_of_bonds_are_framed(void **unused) {
    shell_ok("printf '1\\nLattice=\"3 0 0 0 3 0 0 0 3\"\\nSi 0 0 0\\n' >a.xyz && "
             "topple render a.xyz --bonds 3.1 --pass id -o a.png" SMALL);
    assert_string_equal(
        shell_ok("convert a.png -fill black -draw 'rectangle 1,1 94,62' -format %%k info:"), "1");
    check(covered_width("a.png") > 0.4, "it is small");
    assert_string_equal(
        shell_ok(
            "topple figure strip a.xyz --bonds 3.1 --background white --mode phong --size 200x200 "
            "--quiet -o b.png && "
            "convert b.png -fuzz 10%% -trim -format '%%[fx:w>100&&h>100&&w<190&&h<190]' info:"),
        "1");
}

static void twenty_types_have_twenty_colours(void **unused) {
    assert_string_equal(
        shell_ok("(echo type,x,y,z; seq 20 | sed 's/.*/&,&,0,0/') >a.csv && "
                 "topple export a.csv -o - | grep sphere | cut -d, -f18-20 | sort -u | wc -l"),
        "20\n");
}

static void image_flags_say_where_an_atom_has_gone(void **unused) {
    static const char *const columns[][2] = {{"ix iy iz", "-2 0 1"}, {"xu yu zu", "-19 5 15"}};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        assert_string_equal(
            shell_ok(
                "printf 'ITEM: TIMESTEP\\n0\\nITEM: NUMBER OF ATOMS\\n1\\nITEM: BOX BOUNDS pp "
                "pp pp\\n0 10\\n0 10\\n0 10\\nITEM: ATOMS id x y z %s\\n1 1 5 5 %s\\n' >a.dump "
                "&& topple export a.dump --unwrap -o - | tail -1 | cut -d, -f4-6",
                columns[i][0], columns[i][1]),
            "-19,5,15\n");
}

static void fixed_bodies_stay_unless_they_are_named(void **unused) {
    write_room();
    assert_last_bodies("y > 1", "floor wall high\n");
    assert_last_bodies("name == \"low\"", "floor wall low\n");
    assert_last_bodies("name ~= \"wall\"", "floor high low\n");
    assert_last_bodies("name ~= \"wall\" and speed > 3", "floor high\n");
    assert_last_bodies("not name:find(\"^wa\")", "floor high low\n");
    assert_last_bodies("not fixed", "high low\n");
}

static void the_camera_frames_the_selection(void **unused) {
    write_room();
    shell_ok("topple render room.json --select 'not fixed and y < 1' --pass id -o a.png" SMALL);
    check(covered_width("a.png") > 0.4, "the ball is small");
}

// Only a few of them are in the sample by which outliers are found.
static void a_few_bodies_of_a_crowd_are_all_framed(void **unused) {
    shell_ok(
        "awk 'BEGIN { print \"t,id,x,y,z\"; for (t = 0; t < 2; t++) for (i = 0; i < 60000; i++) "
        "print t \",\" i \",\" (i == 37 ? 40 : i %% 7 / 10) + t \",\" i %% 3 / 10 \",0\" }' "
        ">crowd.csv && topple render crowd.csv --radius 0.5 --select 'id < 60' --pass id "
        "--framing film -o a.png" SMALL " && topple info a.png | grep 'look_at *.[12][0-9]'");
}

static void saved_keyframes_and_tables_hold_every_body(void **unused) {
    write_room();
    shell_ok(
        "topple movie room.json --select 'speed > 3' -o a.mp4" SMALL
        " && topple export a.tpk -o a.csv && topple export room.json -o b.csv && cmp a.csv b.csv");
}

static void a_still_with_nothing_in_it_says_so(void **unused) {
    write_room();
    write_atom("1 4");
    shell_ok("printf '0\\n\\n1\\n\\nAr 0 0 0\\n' >late.xyz");
    static const char *const inputs[] = {"room.json --select 'speed > 3'",
                                         "atom.xyz --select 'x > 3'", "late.xyz"};
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        assert_string_equal(shell_ok("for at in 0%% end; do topple render %s --at $at --size 32x24 "
                                     "--mode phong -o a.png 2>&1 | grep -c 'no body'; done | xargs",
                                     inputs[i]),
                            "1 0\n");
}

static void mistakes_are_named(void **unused) {
    write_room();
    write_atom("1 2");
    shell_ok("printf '1\\nLattice=\"3 0 0 0 3 0 0 0 0\" pbc=\"T T F\"\\nC 1 1 0\\n' >sheet.xyz");
    shell_refused("topple render room.json --select 'speed > 99' -o a.png" SMALL, "for no body");
    shell_refused("topple check atom.xyz --highlight 'x > 5'", "display.highlight");
    shell_refused("topple check atom.xyz --center 'x > 5'", "for no body");
    shell_refused("topple check room.json --select 'sped > 1'", "sped");
    shell_refused("topple check room.json --replicate 2x2x2", "no cell");
    shell_refused("topple check room.json --center 'y > 1'", "camera.follow");
    shell_refused("topple check sheet.xyz --replicate 2x2x2", "third edge");
    shell_refused("topple check atom.xyz --replicate 999x999x999", "the limit");
    shell_refused("topple check atom.xyz --replicate 2x0x2", "AxBxC");
    shell_refused("topple check atom.xyz --wrap --unwrap", "excludes");
    shell_refused("topple export room.json --select 'y > 1' --table audit", "whole run");
    shell_refused("topple render atom.xyz --framing own -o frames", "one picture");
}

static void an_atom_that_crosses_a_side_does_not_streak(void **unused) {
    write_atom("9 9.9 0.8");
    static const char *const flags[] = {"", "--wrap", "--whole-molecules", "--replicate 1x1x2"};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        shell_ok(
            "topple render atom.xyz %s --frame 1 --set render.shutter=1 --background white "
            "--set 'camera={\"position\": [5, -30, 10], \"look_at\": [5, 5, 10]}' --samples 64 "
            "-o a.png" SMALL,
            flags[i]);
        assert_near(covered_width("a.png"), 0.08, 0.03);
    }
    shell_ok("topple figure strobe atom.xyz --trajectories --background white --mode phong --quiet "
             "--set 'camera={\"position\": [5, -30, 5], \"look_at\": [5, 5, 5]}' --size 400x300 "
             "-o a.png && test $(convert a.png -crop 20x200+190+10 -format %%k info:) = 1");
}

static void a_still_is_framed_on_its_own_frame_unless_it_is_to_match_the_film(void **unused) {
    shell_ok("for x in 50 20 2; do printf '2\\n\\nA %%s 0 0\\nA 0 0 0\\n' $x; done >pair.xyz");
#define PAIR "topple render pair.xyz --radius 0.5 --pass id" SMALL
    shell_ok(PAIR " --frame 2 -o own.png && " PAIR " --frame 2 --framing film -o film.png && " PAIR
                  " -o frames && cmp film.png frames/frame_00002.png");
    check(covered_width("own.png") > 0.8, "the still is not framed on its atoms");
    assert_below(covered_width("film.png"), 0.1);
    shell_ok("cp own.png frames/frame_00002.png && " PAIR
             " -o frames && cmp film.png frames/frame_00002.png");
    write_room();
#define ROOM "topple render room.json" SMALL
    shell_ok(ROOM " -o room && " ROOM
                  " --frame 8 -o a.png && cmp a.png room/frame_00008.png && " ROOM
                  " --frame 8 --framing own -o b.png && differ a.png b.png");
}

static void a_frame_alone_has_the_films_pixels(void **unused) {
    write_atom("7 9 1 3 5 7 9 1");
#define FILM                                                                                       \
    "topple render atom.xyz --size 64x48 --samples 2 --quiet --fps 70 --set render.shutter=0.5 "   \
    "--unwrap --replicate 2x2x1 --select 'x < 22' --highlight 'y < 10' --show bounds,trails"
    shell_ok(FILM " -o all && " FILM " --frame 11 -o one --threads 1 && "
                  "cmp all/frame_00011.png one/frame_00011.png");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(cells_and_views_agree_with_ase),
        SCRATCH_TEST(boundary_atoms_complete_a_perovskite),
        SCRATCH_TEST(an_exported_supercell_imports_again),
        SCRATCH_TEST(halves_of_bonds_are_framed),
        SCRATCH_TEST(twenty_types_have_twenty_colours),
        SCRATCH_TEST(image_flags_say_where_an_atom_has_gone),
        SCRATCH_TEST(fixed_bodies_stay_unless_they_are_named),
        SCRATCH_TEST(the_camera_frames_the_selection),
        SCRATCH_TEST(a_few_bodies_of_a_crowd_are_all_framed),
        SCRATCH_TEST(saved_keyframes_and_tables_hold_every_body),
        SCRATCH_TEST(a_still_with_nothing_in_it_says_so),
        SCRATCH_TEST(mistakes_are_named),
        SCRATCH_TEST(an_atom_that_crosses_a_side_does_not_streak),
        SCRATCH_TEST(a_still_is_framed_on_its_own_frame_unless_it_is_to_match_the_film),
        SCRATCH_TEST(a_frame_alone_has_the_films_pixels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
