// Keyframes that format versions 1 and 2 wrote. They must open, unchanged, in every later release,
// so they are never written again. No run has every chunk, since an imported one has no joints.
#include "tests/support/bond_fixture.h"
#include "tests/support/check.h"
#include "tests/support/shell.h"

#define PLAIN "\"$ROOT/tests/unit/version1.tpk\""
#define SIMULATED "\"$ROOT/tests/unit/version1_simulated.tpk\""
#define IMPORTED "\"$ROOT/tests/unit/version1_imported.tpk\""
#define CROSSINGS "\"$ROOT/tests/unit/version1_crossings.tpk\""
#define WORK "\"$ROOT/tests/unit/version1_work.tpk\""
#define FORCES "\"$ROOT/tests/unit/version1_forces.tpk\""
#define BONDS "\"$ROOT/tests/unit/version1_bonds.tpk\""
#define PIECES "\"$ROOT/tests/unit/version1_pieces.tpk\""
#define SURFACE "\"$ROOT/tests/unit/version2_surface.tpk\""
#define PACKED "\"$ROOT/tests/unit/version2_atoms.tpk\""

static void they_hold_every_chunk_and_block(void **unused) {
    const char *tags = shell_ok(
        "sed -n \"s/.*TPK_TAG('\\(.\\)', '\\(.\\)', '\\(.\\)', '\\(.\\)').*/\\1\\2\\3\\4/p\""
        " \"$ROOT\"/src/io/tpk/*.h | tee tags");
    assert_contains(tags, "HEAD\n");
    assert_string_equal(shell_ok("while read -r tag; do grep -q $tag " SIMULATED " " IMPORTED
                                 " " CROSSINGS " " WORK " " FORCES " " BONDS " " PACKED " " PIECES
                                 " " SURFACE " || echo $tag; done <tags"),
                        "");
}

static void a_plain_run_opens(void **unused) {
    const char *table = shell_ok("topple export " PLAIN " -o -");
    assert_contains(table, "\n0,0,ball,0,0.55,0,1,0,0,0,1,-2,0,0,3,0,0.5,0,0,1,sphere,,,,2\n");
    assert_contains(table, ",0,6,0,0.25,0.5,0,0.5,sphere,,,,2\n3,0.3,0,");
    shell_ok("topple render " PLAIN " -o frames --size 16x8 --fps 25");
}

static void a_run_with_every_kind_of_body_opens(void **unused) {
    assert_string_equal(
        shell_ok("topple export " SIMULATED " -o - | tail -10 | cut -d, -f3,21 | xargs"),
        "ground,plane ball,sphere late_0,sphere bob,sphere jelly,box pill,capsule drum,cylinder"
        " hat,cone wedge,mesh pair,compound\n");
    const char *bodies = shell_ok("topple export " SIMULATED " -o -");
    assert_contains(bodies, "\n2,0.2,ball,0.2,0.741063243188,0,0.955336489126,0,0.295520206661,0,");
    assert_contains(bodies, ",0,6,0,0.25,0.5,0,0.5,sphere,,,,2\n");
    assert_contains(bodies, ",sphere,,,,3\n2,0.2,jelly,");
    assert_contains(shell_ok("topple export " SIMULATED " -o - --table joints"),
                    "\n2,0.2,0,rope,bob,,1,29.4325896019,");
    assert_contains(shell_ok("topple export " SIMULATED " -o - --table soft"),
                    "\n2,0.2,jelly,0.02632201,");
    assert_contains(shell_ok("topple export " SIMULATED " -o - --table impacts"),
                    "\n1,0.0236305203418,ground,ball,");
    shell_ok("topple check " SIMULATED " && topple render " SIMULATED
             " -o frames --size 16x8 --fps 25");
}

static void an_imported_run_opens(void **unused) {
    assert_string_equal(
        shell_ok("topple export " IMPORTED " -o - | tail -n+2 | cut -d, -f2-4 | xargs"),
        "0,3,1 0,7,3.75 0.5,7,0.25 1,3,1 1,7,0.75\n");
    const char *xyz = shell_ok("topple export " IMPORTED " -o a.xyz -q && cat a.xyz");
    assert_contains(xyz, ":c_heat:R:1 Time=1 pbc=\"T T F\"\nH 1 2 2 3 ");
    assert_contains(xyz, " 28\n");
    assert_contains(shell_ok("topple info " IMPORTED " --json"),
                    "\"format\": {\"value\": \"lammps\"");
    shell_ok("topple render " IMPORTED " -o frames --size 16x8 --fps 5 --color-by c_heat");
}

static void a_run_with_periodic_crossings_opens(void **unused) {
    assert_string_equal(
        shell_ok("topple export " CROSSINGS " -o - | tail -n+2 | cut -d, -f2,4,11 | xargs"),
        "0,1,7 1,8,7 2,5,7 3,2,7\n");
}

// A torque of 2 N m spins up an inertia of 1 kg m^2, while a driven body goes by.
static void a_run_with_a_motor_and_a_drive_opens(void **unused) {
    assert_string_equal(
        shell_ok("topple export " WORK " -o - --table audit | cut -d, -f6,19,20 | xargs"),
        "total_energy,still,work 0,0,0 0.5,0,0.5 2,0,2\n");
    assert_contains(shell_ok("topple export " WORK " -o - --table joints"),
                    "\n2,1,0,hinge,wheel,,1,0,0,,2\n");
    assert_contains(shell_ok("topple info " WORK " --json"),
                    "\"work\": 2, \"largest_energy_gain\": 0,");
}

// Atom i is at the fractions (37 i mod 1000 / 1000, i mod 10 / 10, i / 2000) of a 7.2 by 1 by 10
// cell that starts at x = 0.1.
static void a_packed_run_opens(void **unused) {
    assert_string_equal(
        shell_ok("topple export " PACKED " -o - | sed -n '8p;$p' | cut -d, -f3-6,26- | xargs"),
        "7,1.9648,0.7,0.035,0 5000,2.7496,0.4,5.32,0\n");
}

// A ball of 1 kg rests on one of 3 kg, under a gravity of 10, and a script records a number.
static void a_run_with_forces_and_records_opens(void **unused) {
    shell_ok("cp " FORCES " a.tpk");
    BondFixture *fixture = bond_fixture_open("a.tpk", "display.force_chains={}", NULL);
    assert_int_equal(bond_fixture_keyframe(fixture, 2)->bonds.count, 2);
    assert_near(bond_fixture_find(fixture, "lower", "upper")->force, 10, 0.01);
    assert_near(bond_fixture_find(fixture, "lower", NULL)->force, 40, 0.01);
    assert_near(bond_fixture_find(fixture, "lower", NULL)->span[1], -0.1, 1e-4);
    bond_fixture_free(fixture);
    shell_ok("topple figure plot a.tpk --quantity answer -o a.png --dpi 20");
}

// Its keyframes are steps 0 and 70, and its file of bonds has step 35 too.
static void a_run_with_a_file_of_bonds_opens(void **unused) {
    shell_ok("cp " BONDS " a.tpk");
    BondFixture *fixture = bond_fixture_open("a.tpk", NULL);
    assert_int_equal(bond_fixture_keyframe(fixture, 1)->bonds.count, 1);
    assert_non_null(bond_fixture_find(fixture, "2", "3"));
    bond_fixture_free(fixture);
}

// Its 40 points are floats. Two triangles join the first four, and a bond the next two.
static void a_run_with_faces_and_bonds_opens(void **unused) {
    assert_contains(shell_ok("cp " SURFACE " a.tpk && topple export a.tpk -o -"),
                    "\n0,0,0,0.333333343267,0.5,0.25,");
    BondFixture *fixture = bond_fixture_open("a.tpk", NULL);
    const Frame *frame = bond_fixture_keyframe(fixture, 1);
    assert_int_equal(frame->faces.count, 2);
    assert_int_equal(frame->bonds.count, 1);
    assert_non_null(bond_fixture_find(fixture, "4", "5"));
    bond_fixture_free(fixture);
}

// A slab of 60 kg breaks into four.
static void a_run_with_pieces_opens(void **unused) {
    shell_ok("cp " PIECES " a.tpk && topple export a.tpk -o a.csv");
    assert_string_equal(shell_ok("tail -4 a.csv | cut -d, -f3,21 | xargs"),
                        "slab.0,hull slab.1,hull slab.2,hull slab.3,hull\n");
    assert_near(strtod(shell_ok("tail -4 a.csv | awk -F, '{s += $25} END {print s}'"), NULL), 60,
                1e-4);
    shell_ok("topple render a.tpk -o frames --size 16x8");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(they_hold_every_chunk_and_block),
        SCRATCH_TEST(a_plain_run_opens),
        SCRATCH_TEST(a_packed_run_opens),
        SCRATCH_TEST(a_run_with_every_kind_of_body_opens),
        SCRATCH_TEST(an_imported_run_opens),
        SCRATCH_TEST(a_run_with_periodic_crossings_opens),
        SCRATCH_TEST(a_run_with_a_motor_and_a_drive_opens),
        SCRATCH_TEST(a_run_with_forces_and_records_opens),
        SCRATCH_TEST(a_run_with_a_file_of_bonds_opens),
        SCRATCH_TEST(a_run_with_faces_and_bonds_opens),
        SCRATCH_TEST(a_run_with_pieces_opens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
