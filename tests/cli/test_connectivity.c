// The bonds and faces that a trajectory lists, from its arrays through keyframes to shown frames.
#include "core/model/surface_face.h"
#include "io/tpk/connectivity.h"
#include "tests/support/bond_fixture.h"
#include "tests/support/check.h"
#include "tests/support/mesh_stream.h"
#include "tests/support/shell.h"

static size_t count_bonds(const char *path, const char *assignment) {
    BondFixture *fixture = bond_fixture_open(path, assignment, NULL);
    size_t count = bond_fixture_keyframe(fixture, 0)->bonds.count;
    bond_fixture_free(fixture);
    return count;
}

static void listed_bonds_are_drawn_unless_others_are_asked_for(void **unused) {
    Mesh chain = {.points = {(Vec3[]){{0.5, 5, 5}, {9.5, 5, 5}, {9.5, 6, 5}, {9.5, 7, 5}}, 4}};
    append_mesh_frame("a.npy", (MeshFrame){0, &chain, .bonds = (uint32_t[]){0, 1}, 1, .cell = 10});
    append_mesh_frame("a.npy", (MeshFrame){1, &chain, .bonds = (uint32_t[]){1, 2, 2, 3}, 2});
    shell_ok("topple import a.npy -o a.tpk");
    BondFixture *fixture = bond_fixture_open("a.tpk", NULL);
    const Frame *frame = bond_fixture_time(fixture, 0.9);
    assert_int_equal(frame->bonds.count, 1);
    assert_near(vec3_distance(bond_fixture_span(frame->bonds.items), (Vec3){-1, 0, 0}), 0, 1e-6);
    assert_int_equal(bond_fixture_time(fixture, 1)->bonds.count, 2);
    bond_fixture_free(fixture);
    assert_int_equal(count_bonds("a.tpk", "display.bonds.from=none"), 0);
    assert_int_equal(count_bonds("a.npy", "display.bonds.cutoff=1.1"), 3);
    assert_int_equal(count_bonds("a.npy", "display.cell.replicate=[3,1,1]"), 3);
    fixture = bond_fixture_open("a.npy", "display.bonds.from=none",
                                "display.cell.whole_molecules=true", NULL);
    const BodyState *states = bond_fixture_keyframe(fixture, 0)->states.items;
    assert_near(vec3_distance(states[0].pose.position, states[1].pose.position), 1, 1e-9);
    bond_fixture_free(fixture);
}

static void a_short_list_leaves_a_large_molecule_its_other_bonds(void **unused) {
    enum { ATOMS = 60 };
    Vec3 points[ATOMS];
    char types[ATOMS];
    for (int i = 0; i < ATOMS; i++) {
        points[i] = (Vec3){1.25 * i, 0.85 * (i % 2), 0};
        types[i] = 'C';
    }
    MeshFrame frame = {0, &(Mesh){.points = {points, ATOMS}}, .types = types,
                       .bonds = (uint32_t[]){0, 1, 10, 20}, 2};
    append_mesh_frame("large.npy", frame);
    assert_int_equal(count_bonds("large.npy", NULL), ATOMS - 1 + 1);
    frame.mesh = &(Mesh){.points = {points, 30}};
    append_mesh_frame("small.npy", frame);
    assert_int_equal(count_bonds("small.npy", NULL), 2);
}

static void lists_follow_their_bodies_when_rows_are_shuffled(void **unused) {
    Vec3 points[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {5, 5, 5}},
         shuffled[] = {{5, 5, 5}, {0, 1, 2}, {0, 0, 2}, {1, 0, 2}};
    append_mesh_frame("a.npy", (MeshFrame){0, &(Mesh){{points, 4}, {&(Triangle){{0, 1, 2}}, 1}},
                                           (double[]){7, 8, 9, 3}});
    append_mesh_frame("a.npy", (MeshFrame){1, &(Mesh){{shuffled, 4}, {&(Triangle){{2, 3, 1}}, 1}},
                                           (double[]){3, 9, 7, 8}});
    BondFixture *fixture = bond_fixture_open("a.npy", NULL);
    assert_int_equal(fixture->run.tpk->lists[CONNECTIVITY_FACES].count, 1);
    const Frame *frame = bond_fixture_time(fixture, 0.25);
    for (int k = 0; k < 3; k++)
        assert_near(vec3_distance(frame_find(frame, frame->faces.items->at[k])->pose.position,
                                  vec3_add(points[k], (Vec3){0, 0, 0.5})),
                    0, 1e-9);
    bond_fixture_free(fixture);
}

static void append_grid(const char *path, double time, int cells, double height,
                        size_t lost_faces) {
    Mesh grid = grid_mesh(cells, 1);
    for (size_t i = 0; i < grid.points.count; i++)
        grid.points.items[i].z = height;
    grid.triangles.count -= lost_faces;
    append_mesh_frame(path, (MeshFrame){time, &grid});
    mesh_free(&grid);
}

static void assert_grid(const Frame *frame, size_t faces, double height, double speed) {
    assert_int_equal(frame->faces.count, faces);
    for (size_t i = 0; i < frame->faces.count; i++) {
        const BodyState *state = frame_find(frame, frame->faces.items[i].at[2]);
        assert_near(state->pose.position.z, height, 1e-9);
        assert_near(vec3_distance(state->motion.velocity, (Vec3){0, 0, speed}), 0, 1e-9);
    }
}

static void a_surface_moves_smoothly_until_it_is_remeshed(void **unused) {
    append_grid("a.npy", 0, 3, 0, 0);
    append_grid("a.npy", 1, 3, 1, 0);
    append_grid("a.npy", 2, 3, 2, 2); // torn
    append_grid("a.npy", 3, 5, 7, 0);
    append_grid("a.npy", 4, 2, 9, 0);
    shell_ok("topple import a.npy -o a.tpk && topple info a.tpk | grep -q remeshed");
    BondFixture *fixture = bond_fixture_open("a.tpk", NULL);
    assert_int_equal(fixture->run.tpk->lists[CONNECTIVITY_FACES].count, 4);
    assert_grid(bond_fixture_time(fixture, 0.3), 18, 0.3, 1);
    assert_grid(bond_fixture_time(fixture, 1.5), 18, 1.5, 1);
    assert_grid(bond_fixture_time(fixture, 2.4), 16, 2, 1);
    assert_grid(bond_fixture_time(fixture, 2.6), 50, 7, 0);
    assert_grid(bond_fixture_time(fixture, 3.9), 8, 9, 0);
    bond_fixture_free(fixture);
}

static void soups_of_one_size_are_not_taken_for_one_mesh(void **unused) {
    static const size_t counts[] = {2, 2, 3};
    Triangle faces[] = {{{0, 1, 2}}, {{3, 4, 5}}, {{6, 7, 8}}};
    for (size_t k = 0; k < COUNT_OF(counts); k++) {
        Vec3 points[9];
        for (size_t i = 0; i < COUNT_OF(points); i++)
            points[i] = (Vec3){(double)i, (double)(i * i % 5), (double)k};
        append_mesh_frame(
            "a.npy", (MeshFrame){(double)k, &(Mesh){{points, 3 * counts[k]}, {faces, counts[k]}}});
    }
    BondFixture *fixture = bond_fixture_open("a.npy", NULL);
    assert_grid(bond_fixture_time(fixture, 0.4), 2, 0, 0);
    bond_fixture_free(fixture);
}

static void a_selection_keeps_whole_faces_and_no_stray_vertices(void **unused) {
    append_grid("a.npy", 0, 4, 0, 0);
    BondFixture *fixture = bond_fixture_open("a.npy", "display.select=x < 0.3 or x > 0.9", NULL);
    const Frame *frame = bond_fixture_keyframe(fixture, 0);
    assert_int_equal(frame->faces.count, 8);
    assert_int_equal(frame->states.count, 10);
    bond_fixture_free(fixture);
}

// Its last row and column of faces join the first through the cell's sides.
static void a_periodic_membrane_joins_up_with_its_copies(void **unused) {
    enum { N = 8 };
    Mesh mesh = {0};
    for (uint32_t i = 0; i < N * N; i++) {
        uint32_t x = i % N, y = i / N, right = y * N + (x + 1) % N;
        ARRAY_PUSH(mesh.points, (Vec3){x + 0.5, y + 0.5, 4});
        ARRAY_PUSH(mesh.triangles, (Triangle){{i, right, (right + N) % (N * N)}});
        ARRAY_PUSH(mesh.triangles, (Triangle){{i, (right + N) % (N * N), (i + N) % (N * N)}});
    }
    append_mesh_frame("a.npy", (MeshFrame){0, &mesh, .cell = N});
    mesh_free(&mesh);
    BondFixture *fixture = bond_fixture_open("a.npy", NULL);
    assert_int_equal(bond_fixture_keyframe(fixture, 0)->faces.count, 2 * (N - 1) * (N - 1));
    bond_fixture_free(fixture);
    fixture = bond_fixture_open("a.npy", "display.cell.replicate=[3,2,1]", NULL);
    assert_int_equal(bond_fixture_keyframe(fixture, 0)->faces.count, 2 * (3 * N - 1) * (2 * N - 1));
    bond_fixture_free(fixture);
}

static void bad_indices_are_refused(void **unused) {
    Mesh grid = grid_mesh(1, 1);
    append_mesh_frame("bonds.npy", (MeshFrame){0, &grid, .bonds = (uint32_t[]){1, 4}, 1});
    append_mesh_frame("fewer.npy", (MeshFrame){0, &grid});
    append_mesh_frame("fewer.npy", (MeshFrame){1, &(Mesh){.points = {grid.points.items, 3}}});
    mesh_free(&grid);
    shell_refused("topple info bonds.npy", "bonds has the index 4, but position has 4 rows");
    shell_refused("topple info fewer.npy", "faces has the index 3, but position has 3 rows");
    shell_refused("topple info $ROOT/tests/fuzz/corpus/keyframes/bad_faces.tpk",
                  "damaged: the faces");
}

static void other_faces_are_another_run(void **unused) {
    append_grid("a.npy", 0, 2, 0, 0);
    shell_ok(
        "topple import a.npy -o a.tpk && topple render a.npy --runs runs -o a.png --mode phong "
        "--size 48x32 && rm a.npy");
    append_grid("a.npy", 0, 2, 0, 1);
    shell_ok("topple render a.npy --runs runs -o b.png --mode phong --size 48x32 && differ a.png "
             "b.png && "
             "topple render a.tpk -o c.png --mode phong --size 48x32 && ! differ a.png c.png");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(listed_bonds_are_drawn_unless_others_are_asked_for),
        SCRATCH_TEST(a_short_list_leaves_a_large_molecule_its_other_bonds),
        SCRATCH_TEST(lists_follow_their_bodies_when_rows_are_shuffled),
        SCRATCH_TEST(a_surface_moves_smoothly_until_it_is_remeshed),
        SCRATCH_TEST(soups_of_one_size_are_not_taken_for_one_mesh),
        SCRATCH_TEST(a_selection_keeps_whole_faces_and_no_stray_vertices),
        SCRATCH_TEST(a_periodic_membrane_joins_up_with_its_copies),
        SCRATCH_TEST(bad_indices_are_refused),
        SCRATCH_TEST(other_faces_are_another_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
