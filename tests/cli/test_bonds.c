// Bonds by the elements and by cut-offs, against the coordination numbers of known structures.
#include "tests/support/bond_fixture.h"
#include "tests/support/check.h"
#include "tests/support/shell.h"

#define AUTO "display.bonds.from=elements"
#define SMALL "--size 64x48 --mode phong --samples 1"

typedef struct {
    const char *symbol;
    Vec3 position;
} TestAtom;

// With a side, the cell is a periodic cube, and the positions are fractions of it.
static void write_xyz(const TestAtom *atoms, size_t count, double side, double unit) {
    FILE *file = fopen("a.xyz", "w");
    assert_non_null(file);
    double scale = (side > 0 ? side : 1) * unit;
    fprintf(file, "%zu\n", count);
    if (side > 0)
        fprintf(file, "Lattice=\"%.9g 0 0 0 %.9g 0 0 0 %.9g\"", scale, scale, scale);
    for (size_t i = 0; i < count; i++)
        fprintf(file, "\n%s %.9g %.9g %.9g", atoms[i].symbol,
                XYZ(vec3_scale(atoms[i].position, scale)));
    fputc('\n', file);
    assert_int_equal(fclose(file), 0);
}

// Two molecules, joined by a hydrogen bond of 1.8 angstroms.
static const TestAtom WATER[] = {{"O", {0, 0, 0}},         {"H", {0.957, 0, 0}},
                                 {"H", {-0.24, 0.927, 0}}, {"O", {2.76, 0, 0}},
                                 {"H", {3.35, 0, 0.757}},  {"H", {3.35, 0, -0.757}}};

static size_t count_bonds(const char *assignment, const char *another) {
    BondFixture *fixture = bond_fixture_open("a.xyz", assignment, another, NULL);
    size_t count = bond_fixture_keyframe(fixture, 0)->bonds.count;
    bond_fixture_free(fixture);
    return count;
}

static void write_perovskite(const char *a, const char *b, const char *x, double side,
                             double unit) {
    TestAtom atoms[] = {{a, {0, 0, 0}},
                        {b, {0.5, 0.5, 0.5}},
                        {x, {0.5, 0.5, 0}},
                        {x, {0.5, 0, 0.5}},
                        {x, {0, 0.5, 0.5}}};
    write_xyz(atoms, COUNT_OF(atoms), side, unit);
}

static void water_has_only_its_covalent_bonds_in_any_unit(void **unused) {
    static const double units[] = {1, 0.1, 1e-10};
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        write_xyz(WATER, COUNT_OF(WATER), 0, units[i]);
        assert_int_equal(count_bonds(AUTO, NULL), 4);
        assert_int_equal(count_bonds(AUTO, "trajectory.radius=0.02"), 4);
        assert_int_equal(count_bonds(AUTO, "trajectory.scale=3"), 4);
    }
}

static void a_perovskite_has_only_its_octahedra(void **unused) {
    static const struct {
        const char *a, *b, *x;
        double side;
    } cases[] = {{"Sr", "Ti", "O", 3.905}, {"Ba", "Ti", "O", 4.0},  {"Ca", "Ti", "O", 3.8},
                 {"La", "Al", "O", 3.79},  {"Pb", "Ti", "O", 3.6},  {"Ba", "Ce", "O", 4.4},
                 {"Cs", "Pb", "I", 6.29},  {"Cs", "Sn", "Br", 5.8}, {"K", "Mg", "F", 3.99}};
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        double unit = i % 2 ? 0.1 : 1, side = cases[i / 2].side;
        write_perovskite(cases[i / 2].a, cases[i / 2].b, cases[i / 2].x, side, unit);
        BondFixture *fixture = bond_fixture_open("a.xyz", AUTO, NULL);
        const Frame *frame = bond_fixture_keyframe(fixture, 0);
        check(frame->bonds.count == 6, "%s has %zu bonds", cases[i / 2].a, frame->bonds.count);
        for (size_t k = 0; k < 6; k++) {
            assert_int_equal(frame->bonds.items[k].a, 1);
            assert_near(vec3_length(bond_fixture_span(&frame->bonds.items[k])), side * unit / 2,
                        1e-5);
        }
        bond_fixture_free(fixture);
    }
}

// Each element fills a face-centred lattice, and the second is shifted.
static size_t count_in_crystal(const char *first, const char *second, Vec3 shift, double side) {
    static const Vec3 basis[] = {{0, 0, 0}, {0, 0.5, 0.5}, {0.5, 0, 0.5}, {0.5, 0.5, 0}};
    TestAtom atoms[8];
    for (size_t i = 0; i < 4; i++) {
        atoms[i] = (TestAtom){first, basis[i]};
        atoms[4 + i] = (TestAtom){second, vec3_add(basis[i], shift)};
    }
    write_xyz(atoms, second ? 8 : 4, side, 1);
    return count_bonds(AUTO, NULL);
}

static void crystals_have_their_coordination_numbers(void **unused) {
    Vec3 rock_salt = {0.5, 0, 0}, diamond = vec3_splat(0.25);
    assert_int_equal(count_in_crystal("Cu", NULL, diamond, 3.615), 4 * 12 / 2);
    assert_int_equal(count_in_crystal("Al", NULL, diamond, 4.05), 4 * 12 / 2);
    assert_int_equal(count_in_crystal("Ar", NULL, diamond, 5.26), 0);
    assert_int_equal(count_in_crystal("Na", "Cl", rock_salt, 5.64), 4 * 6);
    assert_int_equal(count_in_crystal("Mg", "O", rock_salt, 4.21), 4 * 6);
    assert_int_equal(count_in_crystal("Ti", "C", rock_salt, 4.33), 4 * 6);
    assert_int_equal(count_in_crystal("Si", "Si", diamond, 5.431), 4 * 4);
    assert_int_equal(count_in_crystal("Ga", "As", diamond, 5.653), 4 * 4);
}

static void cutoffs_go_by_pair_of_types(void **unused) {
    write_perovskite("Sr", "Ti", "O", 3.905, 1);
    assert_int_equal(count_bonds("display.bonds.cutoff=2", NULL), 6);
    assert_int_equal(count_bonds("display.bonds.cutoff=2.8", NULL), 6 + 12 + 12);
    assert_int_equal(count_bonds("display.bonds.cutoff=O-Sr=2.8", NULL), 12);
    assert_int_equal(count_bonds("display.bonds.cutoff=auto, Sr-O=2.8", NULL), 6 + 12);
    assert_int_equal(count_bonds("display.bonds.cutoff=2.8,O-O=0", NULL), 6 + 12);
    assert_int_equal(count_bonds("display.bonds.cutoff=Ti-*=3.5", NULL), 6 + 8);
    assert_int_equal(count_bonds("display.bonds.cutoff=Sr-Sr=4", NULL), 3);
    shell_refused("topple check a.xyz --bonds Ti-N=2", "the types are O, Sr, Ti");
    shell_refused("topple check a.xyz --bonds Ti-O=far", "no valid distance");
    shell_refused("topple check a.xyz --bonds -1", "a distance such as");
    shell_refused("topple check $ROOT/scenes/cradle.json --bonds auto", "chemical elements");
    shell_refused("topple render a.xyz --bonds 1000 -o a.png " SMALL, "more than the limit");
}

static void a_flat_lammps_run_has_no_bonds_through_its_thin_cell(void **unused) {
    shell_ok(
        "printf 'ITEM: TIMESTEP\\n0\\nITEM: NUMBER OF ATOMS\\n3\\nITEM: BOX BOUNDS pp pp pp\\n"
        "0 9\\n0 9\\n-0.5 0.5\\nITEM: ATOMS id x y z\\n1 1 1 0\\n2 2 1 0\\n3 2 2 0\\n' >a.xyz");
    assert_int_equal(count_bonds("display.bonds.cutoff=1.2", NULL), 2);
}

static void unwrapped_atoms_bond_to_each_others_images(void **unused) {
    shell_ok("printf 'ITEM: TIMESTEP\\n0\\nITEM: NUMBER OF ATOMS\\n3\\nITEM: BOX BOUNDS pp pp ff\\n"
             "0 9\\n0 9\\n0 9\\nITEM: ATOMS id xu yu zu\\n1 1 1 0.2\\n2 29 -8 0.2\\n3 1 1 8.8\\n' "
             ">a.xyz");
    assert_int_equal(count_bonds("display.bonds.cutoff=1.2", NULL), 1);
}

static void a_tight_box_of_vacuum_is_told_from_a_crystal(void **unused) {
    // It has an empty layer on every side; or it is cut by the sides, but has room to spare.
    write_xyz((TestAtom[]){{"Si", {0.4, 0.4, 0.4}}, {"Si", {0.64, 0.64, 0.64}}}, 2, 5.4, 1);
    assert_int_equal(count_bonds(NULL, NULL), 1);
    write_xyz((TestAtom[]){{"C", {0.1, 0.5, 0.5}}, {"O", {0.88, 0.5, 0.5}}}, 2, 5, 1);
    assert_int_equal(count_bonds(NULL, NULL), 1);
    write_xyz((TestAtom[]){{"Cs", {0, 0, 0}}, {"I", {0.5, 0.5, 0.5}}}, 2, 4.57, 1);
    assert_int_equal(count_bonds(NULL, NULL), 0);
}

static void a_small_molecule_is_ball_and_stick_unasked(void **unused) {
    write_xyz(WATER, COUNT_OF(WATER), 0, 1);
    BondFixture *fixture = bond_fixture_open("a.xyz", NULL);
    const Frame *frame = bond_fixture_keyframe(fixture, 0);
    assert_int_equal(frame->bonds.count, 4);
    double oxygen = frame->states.items[0].radius, hydrogen = frame->states.items[1].radius;
    assert_true(frame->bonds.items[0].radius < hydrogen / 2 && hydrogen < oxygen &&
                oxygen + hydrogen < 0.7 * 0.957);
    bond_fixture_free(fixture);
    fixture = bond_fixture_open("a.xyz", "display.bonds.from=none", NULL);
    frame = bond_fixture_keyframe(fixture, 0);
    assert_true(!frame->bonds.count && frame->states.items[0].radius == 0.66);
    bond_fixture_free(fixture);
    shell_ok("topple import a.xyz -o a.tpk && topple render a.tpk -o plain.png " SMALL
             " && topple render a.xyz --bonds auto -o auto.png " SMALL
             " && topple render a.tpk --bonds none -o none.png " SMALL
             " && differ plain.png none.png && ! differ plain.png auto.png");
    write_perovskite("Sr", "Ti", "O", 3.905, 1);
    assert_int_equal(count_bonds(NULL, NULL), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(water_has_only_its_covalent_bonds_in_any_unit),
        SCRATCH_TEST(a_perovskite_has_only_its_octahedra),
        SCRATCH_TEST(crystals_have_their_coordination_numbers),
        SCRATCH_TEST(cutoffs_go_by_pair_of_types),
        SCRATCH_TEST(a_flat_lammps_run_has_no_bonds_through_its_thin_cell),
        SCRATCH_TEST(unwrapped_atoms_bond_to_each_others_images),
        SCRATCH_TEST(a_tight_box_of_vacuum_is_told_from_a_crystal),
        SCRATCH_TEST(a_small_molecule_is_ball_and_stick_unasked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
