// Bonds and forces from LAMMPS data files and local dumps.
#include "run/bonds/bonds.h"
#include "run/modifiers/modifiers.h"
#include "tests/support/bond_fixture.h"
#include "tests/support/check.h"
#include "tests/support/shell.h"

#define SMALL "--size 64x48 --mode phong --samples 1"
#define FILE_B "display.bonds.file=b"
#define BOX "ITEM: BOX BOUNDS pp pp pp\n0 10\n0 10\n0 10\n"
#define LOCAL(step, count, names)                                                                  \
    "ITEM: TIMESTEP\n" #step "\nITEM: NUMBER OF ENTRIES\n" #count "\n" BOX "ITEM: ENTRIES " names  \
    "\n"

#define DATA                                                                                       \
    "Bonds between 4 atoms\n\n4 atoms\n2 bonds # of one kind\n1 bond types\n0 10 xlo xhi\n\n"      \
    "Bond Coeffs # harmonic\n\n1 30 1.5\n\nAtoms # full\n\n1 1 1 0 0.5 5 5\n\n"                    \
    "Bonds # a comment\n\n# and another\n1 1 1 7\n2 C-H 2 3 # a type label\n\nAngles\n\n1 1 1 2 "  \
    "3\n"

static void write_text(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

// Steps 0, 100 and 200. Atoms 1 and 7 are neighbours through a side of the cell.
static void write_atoms(bool has_times) {
    Bytes text = {0};
    for (int step = 0; step <= 200; step += 100) {
        if (has_times)
            text_append(&text, "ITEM: TIME\n%g\n", 3 + step * step * 1e-4);
        text_append(&text,
                    "ITEM: TIMESTEP\n%d\nITEM: NUMBER OF ATOMS\n4\n" BOX
                    "ITEM: ATOMS id type x y z\n"
                    "7 1 9.5 5 5\n1 1 0.5 5 5\n2 2 1.1 5.8 5\n3 2 1.1 5.8 6.5\n",
                    step);
    }
    write_text("a.dump", (char *)text.items);
    free(text.items);
}

static void assert_data_bonds(const char *input, const char *assignment) {
    BondFixture *fixture = bond_fixture_open(input, assignment, NULL);
    assert_int_equal(bond_fixture_keyframe(fixture, 2)->bonds.count, 2);
    const Bond *across = bond_fixture_find(fixture, "1", "7");
    assert_true(across && bond_fixture_find(fixture, "2", "3") && isnan(across->force));
    assert_vec3_near(bond_fixture_span(across), ((Vec3){-1, 0, 0}), 1e-6);
    bond_fixture_free(fixture);
}

static void a_data_file_reads_however_it_was_saved(void **unused) {
    static const char *const filters[] = {"cat",    "sed 's/$/\\r/'", "gzip",           "xz",
                                          "zip -q", "tr ' ' '\\t'",   "iconv -t UTF-16"};
    write_atoms(false);
    write_text("data", DATA);
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        shell_ok("%s <data >b", filters[i]);
        assert_data_bonds("a.dump", FILE_B);
    }
}

static void rows_stand_for_ids_in_a_file_with_none(void **unused) {
    write_text("a.xyz", "3\n\n1 0 0 0\n1 1 0 0\n1 1 2 0\n");
    write_text("b", "title\n1 bonds\n\nBonds\n\n1 1 2 3\n");
    BondFixture *fixture = bond_fixture_open("a.xyz", FILE_B, NULL);
    const Frame *frame = bond_fixture_keyframe(fixture, 0);
    assert_int_equal(frame->bonds.count, 1);
    assert_vec3_near(bond_fixture_span(frame->bonds.items), ((Vec3){0, 2, 0}), 1e-6);
    bond_fixture_free(fixture);
}

static void the_ids_are_found_among_other_columns(void **unused) {
    static const char *const dumps[] = {
        LOCAL(0, 2, "c_b[1] c_b[2]") "1 7\n2 3\n",
        LOCAL(0, 2, "index c_b[1] c_b[2] c_b[3]") "1 2 1 7\n2 1 2 3\n",
        LOCAL(0, 2, "c_b[1] c_b[2] c_b[3]") "1 7 1\n2 3 2\n",
        LOCAL(0, 2, "c_b[1] c_b[2] c_b[3] c_b[4]") "1 7 1 1\n2 3 2 2\n",
        LOCAL(0, 2, "c_b[1] c_b[2] c_d[1] c_d[2]") "1 7 1 20\n2 3 1.5 30\n",
        LOCAL(0, 2, "btype batom1 batom2") "5 1 7\n6 2 3\n",
        LOCAL(0, 2, "") "1 1 7\n2 2 3\n",
        "ITEM: TIMESTEP\n0\nITEM: NUMBER OF BONDS\n2\nITEM: BONDS c_b[1] c_b[2]\n1 7\n2 3",
    };
    write_atoms(false);
    for (size_t i = 0; i < COUNT_OF(dumps); i++) {
        write_text("b", dumps[i]);
        assert_data_bonds("a.dump", FILE_B);
    }
    write_text("b", LOCAL(0, 2, "i kind j") "1 3 7\n2 1 3\n");
    assert_data_bonds("a.dump", "display.bonds={\"file\": \"b\", \"columns\": \"i,3\"}");
}

static void bonds_follow_the_steps_in_a_dump_and_in_its_keyframes(void **unused) {
    write_text("b", LOCAL(0, 1, "a b") "1 2\n" LOCAL(50, 1, "a b") "1 3\n" LOCAL(100, 0, "a b")
                        LOCAL(200, 2, "a b") "2 3\n7 1\n");
    for (int i = 0; i < 4; i++) {
        write_atoms(i & 1);
        shell_ok("topple import a.dump -o a.tpk");
        BondFixture *fixture = bond_fixture_open(i & 2 ? "a.tpk" : "a.dump", FILE_B, NULL);
        assert_int_equal(bond_fixture_keyframe(fixture, 0)->bonds.count, 1);
        assert_non_null(bond_fixture_find(fixture, "1", "2"));
        assert_int_equal(bond_fixture_keyframe(fixture, 1)->bonds.count, 0);
        assert_int_equal(bond_fixture_keyframe(fixture, 2)->bonds.count, 2);
        bond_fixture_free(fixture);
    }
}

// The span from 1 to 2 is (0.6, 0.8, 0), and from 2 to 3 it is (0, 0, 1.5).
static void the_force_is_found_as_a_number_or_a_vector(void **unused) {
    static const struct {
        const char *dump, *assignment;
    } cases[] = {
        {LOCAL(0, 2, "index c_p[1] c_p[2] c_f") "1 1 2 35.0\n2 3 2 7\n"},
        {LOCAL(0, 2, "c_p[1] c_p[2] c_dist c_force") "1 2 1 -35\n3 2 1.5 7\n"},
        {LOCAL(0, 2, "c_p[1] c_p[2] fx fy fz") "1 2 21 28 0\n3 2 0 0 -7\n"},
        {LOCAL(0, 2, "c_p[1] c_p[2] c_2[1] c_2[2]") "1 2 1 35\n3 2 1.5 7\n",
         "display.force_chains={}"},
        {LOCAL(0, 2,
               "c_p[1] c_p[2] c_2[1] c_2[2] c_2[3] c_2[4]") "1 2 0.3 21 28 0\n3 2 0.9 0 0 7\n",
         "display.force_chains={}"},
        {LOCAL(0, 2, "c_p[1] c_p[2] c_2[1] c_2[2] c_2[3] c_2[4] c_2[5]") "1 2 35 0.4 -0.3 1.2 1.3\n"
                                                                         "3 2 7 0.3 0.4 0 0.5\n",
         "display.force_chains={}"},
        {LOCAL(0, 2, "c_p[1] c_p[2] c_2[1] c_2[2]") "1 2 35 0.3\n3 2 7 0.9\n",
         "display.force_chains.column=c_2[1]"},
    };
    write_atoms(false);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_text("b", cases[i].dump);
        BondFixture *fixture = bond_fixture_open("a.dump", FILE_B, cases[i].assignment, NULL);
        bond_fixture_keyframe(fixture, 0);
        const Bond *strong = bond_fixture_find(fixture, "1", "2"),
                   *weak = bond_fixture_find(fixture, "2", "3");
        check(strong && weak, "case %zu lacks a link", i);
        assert_near(strong->force, 35, 1e-5);
        assert_near(weak->force, 7, 1e-5);
        assert_true(strong->radius > 3 * weak->radius && strong->has_color &&
                    memcmp(strong->color, weak->color, sizeof weak->color) != 0);
        assert_near(run_force_scale(&fixture->run)->high, 35, 1e-5);
        bond_fixture_time(fixture, fixture->run.desc.end_time / 4);
        assert_near(bond_fixture_find(fixture, "1", "2")->force, 17.5, 1e-5);
        assert_int_equal(bond_fixture_keyframe(fixture, 1)->bonds.count, 0);
        bond_fixture_free(fixture);
    }
    shell_refused("topple render a.dump --bonds b --force-chains -o a.png " SMALL,
                  "--force-column, from c_2[1], c_2[2]");
    shell_refused("topple check a.dump --bonds b --force-column f", "no column \"f\"");
    shell_refused("topple check a.dump --force-chains", "add --bonds FILE");
}

static void keyframes_hold_the_file_and_resuming_sees_it_change(void **unused) {
    write_atoms(false);
    write_text("b", DATA);
    shell_ok(
        "topple import a.dump --bonds b -o a.tpk && topple render a.dump --bonds b -o 1.png " SMALL
        " && cp 1.png first.png && rm b");
    assert_data_bonds("a.tpk", NULL);
    write_text("b", LOCAL(0, 1, "a b") "1 2\n");
    shell_ok("topple render a.dump --bonds b -o 1.png " SMALL " && differ 1.png first.png"
             " && topple render a.tpk --bonds b -o 2.png " SMALL " && ! differ 1.png 2.png"
             " && topple render a.tpk -o 2.png " SMALL " && ! differ first.png 2.png");
    assert_contains(shell("topple render a.dump --bonds b -o 1.png " SMALL)->err, "up to date");
    shell_ok(
        "topple import a.dump --bonds b -o a.tpk && rm b && topple render a.tpk -o 2.png " SMALL
        " && ! differ 1.png 2.png");
}

static void faults_get_clear_messages(void **unused) {
    static const struct {
        const char *text, *message;
        int status;
    } cases[] = {
        {"", "b:1: this is neither", 2},
        {"title\n4 atoms\n\nAtoms\n\n1 1 0 0 0\n", "has no bonds", 2},
        {"title\n2 bonds\n\nAtoms\n\n1 1 0 0", "cut short", 2},
        {"title\n2 bonds\n\nBonds\n\n1 1 1 2\n", "cut short, after 1", 2},
        {"title\n1 bonds\n\nBonds\n\n1 1 1 2\n2 1 2 3\n", "says 1 bonds", 2},
        {"title\n1 bonds\n\nBonds\n\n1 1 1 x\n", "b:6: expected", 2},
        {LOCAL(0, 1, "a b") "11 12\n", "no id 11", 2},
        {LOCAL(0, 2, "a b") "1 2\n3 99\n", "no id 99, so that bond is left out (1 of 2", 0},
        {LOCAL(0, 2, "a b") "1 2\n", "within its first snapshot", 2},
        {LOCAL(0, 1, "a b") "1 2\n" LOCAL(100, 2, "a b") "1 2\n3", "its 1 whole snapshots", 0},
        {LOCAL(0, 2, "a b") "1 2\n" LOCAL(100, 1, "a b") "1 2\n", "only 1 of its 2 rows", 2},
        {LOCAL(0, 1, "a b") "1 2\n2 3\n", "more rows than its count", 2},
        {LOCAL(0, 1, "a b") "1 2\n" LOCAL(200, 1, "a b") "1 3\n", "lacks step 100", 0},
        {LOCAL(5, 1, "a b") "1 2\n" LOCAL(15, 1, "a b") "1 3\n", "from 5 to 15", 2},
        {LOCAL(5, 1, "a b force") "1 2 0.5\n", "none of its steps", 2},
        {LOCAL(0, 1, "a b force") "1 2 nan\n", "b:10: force is \"nan\"", 2},
        {LOCAL(0, 1, "c_d c_f") "1.5 0.5\n", "hold atom ids", 2},
        {LOCAL(0, 1, "a b") "1 1.23457e+06\n", "six digits", 2},
    };
    write_atoms(false);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_text("b", cases[i].text);
        const Outcome *outcome = shell("topple check a.dump --bonds b");
        assert_contains(outcome->err, cases[i].message);
        assert_int_equal(outcome->status, cases[i].status);
    }
    shell_refused("topple check a.dump --bonds a.dump", "this is a dump of atoms");
    shell_refused("topple check a.dump --bonds missing", "missing: cannot open");
    shell_refused("topple check b", "this file to --bonds");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_data_file_reads_however_it_was_saved),
        SCRATCH_TEST(rows_stand_for_ids_in_a_file_with_none),
        SCRATCH_TEST(the_ids_are_found_among_other_columns),
        SCRATCH_TEST(bonds_follow_the_steps_in_a_dump_and_in_its_keyframes),
        SCRATCH_TEST(the_force_is_found_as_a_number_or_a_vector),
        SCRATCH_TEST(keyframes_hold_the_file_and_resuming_sees_it_change),
        SCRATCH_TEST(faults_get_clear_messages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
