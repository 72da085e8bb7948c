// OBJ and STL as exporters write them, corrupt files, and triangulation against known areas.
#include "core/math/random.h"
#include "tests/support/check.h"
#include "tests/support/mesh_files.h"

#define CORNERS "v 0 0 0\nv 2 0 0\nv 2 1.5 0\nv 0 1.5 0\n"
#define FACET                                                                                      \
    "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 2 0 0\nvertex 0 1.5 "                    \
    "0\nendloop\nendfacet\n"

static Error error;

static bool read_bytes(const void *bytes, size_t size, const char *name, Mesh *mesh) {
    Bytes content = {0};
    bytes_append(&content, bytes, size);
    MeshFile file = {0};
    bool ok = mesh_read(&content, name, MESH_WITH_LOOK, &NO_REFERENCES, &file, &error);
    *mesh = mesh_copy(&file.mesh);
    mesh_file_free(&file);
    free(content.items);
    return ok;
}

static Mesh read_text(const char *text, const char *name) {
    Mesh mesh;
    check(read_bytes(text, strlen(text), name, &mesh), "%s in: %s", error.message, text);
    return mesh;
}

static Vec3 area_of(const Mesh *mesh, size_t triangle) {
    const uint32_t *at = mesh->triangles.items[triangle].at;
    const Vec3 *points = mesh->points.items;
    return vec3_scale(
        vec3_cross(vec3_sub(points[at[1]], points[at[0]]), vec3_sub(points[at[2]], points[at[0]])),
        0.5);
}

// Triangles that overlap or stray outside would make the unsigned sum too large. Frees the mesh.
static void assert_covers(Mesh mesh, size_t triangles, Vec3 area) {
    assert_int_equal(mesh.triangles.count, triangles);
    Vec3 sum = {0};
    double unsigned_sum = 0;
    for (size_t i = 0; i < triangles; i++) {
        sum = vec3_add(sum, area_of(&mesh, i));
        unsigned_sum += vec3_length(area_of(&mesh, i));
    }
    assert_vec3_near(sum, area, 1e-9);
    assert_near(unsigned_sum, vec3_length(area), 1e-9);
    mesh_free(&mesh);
}

static void every_spelling_of_a_rectangle_is_read(void **unused) {
    const char *const objs[] = {
        CORNERS "f 1 2 3 4",
        CORNERS "f -4 -3 -2 -1\nv 9 9 9\n",
        "f 1 2 3 4\n" CORNERS,
        CORNERS "vt 0 0\nvn 0 0 2\nf 1/1 2/1 3/1\nf 1/1/1 3/-1/-1 4/1/1\n",
        CORNERS "f 1//1 2//2 3//3 4//4\n",
        CORNERS "vn -1.#IND00 nan -nan(ind)\nf 1//1 2//1 3//1 4//1\n",
        "\xef\xbb\xbf# C:\\models\\\r\nmtllib no such.mtl\r\no W\xfcrfel\r\n" CORNERS
        "g a b\rusemtl x\ns off\nl 1 2\np 1\nf 1 2 \\\r\n 3\\\n4 # done\n\x1a",
        "v 0 0 0 1\n\tv  2. -0 +0 1 .5 0\nv 2E+000 15e-1 0\nv 0 1.50000000000000000000 0\nf 1 2 3 "
        "4 ",
        "v 0,0 0,0 0,0\nv 2,0 0 0\nv 2 1,5 0\nv 0 1,500000000000000000000 0\nf 1 2 3 4\n",
    };
    for (size_t i = 0; i < COUNT_OF(objs); i++)
        assert_covers(read_text(objs[i], "a.OBJ"), 2, (Vec3){0, 0, 3});
    const char *const stls[] = {
        "solid\n" FACET FACET "endsolid",
        "solid a #1\n" FACET "endsolid a\n\nsolid b\xe9\n" FACET "end solid b\n",
        " SOLID x\r\nFACET NORMAL nan nan nan\r\nOUTER LOOP\r\nVERTEX 0 0 0\r\nVERTEX 2 0 0\r\n"
        "VERTEX 2 1,5e0 0\r\nVERTEX 0 1,5 0\r\nEND LOOP\r\nEND FACET\r\nENDSOLID\r\n",
    };
    for (size_t i = 0; i < COUNT_OF(stls); i++)
        assert_covers(read_text(stls[i], "a.stl"), 2, (Vec3){0, 0, 3});
    for (int is_stl = 0; is_stl < 2; is_stl++) {
        uint8_t wide[1000] = {0xff, 0xfe};
        const char *text = is_stl ? stls[0] : objs[0];
        for (size_t i = 0; text[i]; i++)
            wide[2 + 2 * i] = (uint8_t)text[i];
        Mesh mesh;
        assert_ok(read_bytes(wide, 2 + 2 * strlen(text), is_stl ? "a.stl" : "a.obj", &mesh));
        assert_covers(mesh, 2, (Vec3){0, 0, 3});
    }
}

static void normals_follow_their_corners(void **unused) {
    Mesh mesh = read_text(CORNERS "vn 3 0 4\nvn 0 -2 0\nf 1 2 3\nf 1//2 3//1 4//-1\n", "a.obj");
    assert_int_equal(mesh.normals.count, 6);
    const Float3 expected[] = {{0}, {0}, {0}, {0, -1, 0}, {0.6F, 0, 0.8F}, {0, -1, 0}};
    assert_memory_equal(mesh.normals.items, expected, sizeof expected);
    mesh_free(&mesh);
}

static void numbers_are_read_as_strtod_reads_them(void **unused) {
    enum { COUNT = 70000 }; // more than one float's part of an index
    Random random = {1};
    Bytes text = {0};
    double *expected = memory_new(COUNT, sizeof *expected);
    for (int i = 0; i < COUNT; i++) {
        double number = random_uniform(&random, -1, 1) * pow(10, random_uniform(&random, -25, 9));
        size_t start = text.count;
        text_append(&text, i % 2 ? "v %.*e 0 0\nf -1 1 1\n" : "v %.*f 0 0\nf -1 1 1\n", i % 23,
                    number);
        expected[i] = strtod((char *)text.items + start + 2, NULL);
    }
    Mesh mesh = read_text((char *)text.items, "a.obj");
    assert_int_equal(mesh.triangles.count, COUNT);
    for (size_t i = 0; i < COUNT; i++)
        assert_near(mesh_facet(&mesh, i).at[0].x, expected[i], 0);
    mesh_free(&mesh);
    free(expected);
    free(text.items);
}

static void errors_name_their_line(void **unused) {
    const char *const cases[][2] = {
        {"", "a.obj:1: the file is empty"},
        {CORNERS, "a.obj:4: the file ends without any faces"},
        {CORNERS "f 1 2 5\n", "a.obj:5: there is no vertex 5; the file has 4"},
        {CORNERS "f 0 1 2\n", "a.obj:5: there is no vertex 0"},
        {CORNERS "f 1 2 \\\n-5\nv 0 0 0", "a.obj:6: there is no vertex -5; the file has 4 before"},
        {CORNERS "f 1 2 4294967297\n", "a.obj:5: there is no vertex 4294967297"},
        {CORNERS "vn 0 0 1\nf 1//1 2//2 3//1\n", "a.obj:6: there is no normal 2"},
        {CORNERS "f 1 2\n", "a.obj:5: a face needs at least 3 corners"},
        {CORNERS "f 1 2 3.5\n", "a.obj:5: expected a corner"},
        {CORNERS "f 1//1 2//1 3/", "a.obj:5: the file ends in the middle of a face"},
        {CORNERS "oops\n", "a.obj:5: expected an OBJ statement such as v or f, not \"oops\""},
        {CORNERS "surf 0 1 0 1 1 2 3 4\n", "a.obj:5: free-form"},
        {"\nv 1 2\n", "a.obj:2: expected a number, but the line ends"},
        {"v 1 nan 2\n", "a.obj:1: expected a number, not \"nan\""},
        {"v 1 2 1.#INF\n", "a.obj:1: expected a number"},
        {"v 1 2 1e999\n", "a.obj:1: expected a finite number"},
        {"v 1 2 1e10\n", "a.obj:1: a coordinate is beyond"},
        {"v 1 2 3 f\n", "a.obj:1: expected a number"},
        {"v 0.5 1,000 3\n", "a.obj:1: expected a number with a decimal point"},
        {"solid\n" FACET, "a.stl:8: expected \"facet\" or \"endsolid\", but the file ends"},
        {"solid\nendsolid\n", "a.stl:2: the file ends without any facets"},
        {"solid\nfacet\nouter loop\nvertex 0 0 0\nendloop\n", "a.stl:5: expected \"vertex\""},
        {"solid\n" FACET "endsolid\n" FACET, "a.stl:10: expected \"solid\""},
        {"<html>", "a.stl:1: expected \"solid\""},
        {CORNERS, "a.fbx: a mesh file's name must end in .glb, .gltf, .obj, .ply or .stl"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char name[6] = "";
        memcpy(name, cases[i][1], 5);
        Mesh mesh;
        check(!read_bytes(cases[i][0], strlen(cases[i][0]), name, &mesh), "read: %s", cases[i][0]);
        assert_contains(error.message, cases[i][1]);
    }
}

static void binary_stl_is_detected_and_validated(void **unused) {
    uint8_t file[84 + 2 * 50] = "solid, but binary";
    const float facet[12] = {NAN, 0, 0, 0, 0, 0, 2, 0, 0, 0, 1.5F, 0};
    memcpy(file + 84, facet, sizeof facet);
    memcpy(file + 134, facet, sizeof facet);
    Mesh mesh;
    for (file[80] = 0; file[80] <= 2; file[80] += 2) {
        assert_ok(read_bytes(file, sizeof file, "a.stl", &mesh));
        assert_covers(mesh, 2, (Vec3){0, 0, 3});
    }
    file[80] = 2;
    for (size_t size = 0; size < sizeof file; size++)
        assert_false(read_bytes(file, size, "a.stl", &mesh));
    assert_contains(error.message, "a.stl: triangle 2, byte 183: the file ends");
    memcpy(file + 134 + 24, facet, sizeof *facet);
    assert_false(read_bytes(file, sizeof file, "a.stl", &mesh));
    assert_contains(error.message, "triangle 2, byte 158: a coordinate is not a finite number");
    file[80] = 1;
    assert_false(read_bytes(file, sizeof file, "a.stl", &mesh));
    assert_contains(error.message, "promises 1 triangles, but the file holds 2");
    memset(file + 80, 0xff, 4);
    assert_false(read_bytes(file, sizeof file, "a.stl", &mesh));
    assert_contains(error.message, "promises 4294967295 triangles");
}

// Lays the outline in a random plane, and starts it at a random corner.
static void assert_outline_is_covered(Random *random, const Vec3 *outline, size_t count) {
    Vec3 normal = random_direction(random), u = vec3_perpendicular(normal);
    Vec3 v = vec3_cross(normal, u);
    Bytes text = {0};
    double area = 0;
    for (size_t i = 0; i < count; i++) {
        Vec3 point = vec3_add_scaled(vec3_scale(u, outline[i].x), v, outline[i].y);
        text_append(&text, "v %.17g %.17g %.17g\n", XYZ(point));
        area += vec3_cross(outline[i], outline[(i + 1) % count]).z / 2;
    }
    text_append(&text, "f");
    size_t first = (size_t)random_uniform(random, 0, (double)count);
    for (size_t i = 0; i < count; i++)
        text_append(&text, " %zu", (first + i) % count + 1);
    assert_covers(read_text((char *)text.items, "a.obj"), count - 2, vec3_scale(normal, area));
    free(text.items);
}

static void concave_faces_are_covered_exactly(void **unused) {
    Random random = {2};
    const Vec3 keyhole[] = {{0, 0}, {3, 0}, {3, 3}, {0, 3}, {0, 0},
                            {1, 1}, {1, 2}, {2, 2}, {2, 1}, {1, 1}};
    for (size_t trial = 0; trial < 600; trial++) {
        Vec3 outline[64];
        size_t count = 4 + trial % 29;
        for (size_t i = 0; i < count; i++) {
            SinCos direction = scalar_sin_cos_turns((double)i / (double)count);
            outline[i] = vec3_scale((Vec3){direction.cos, direction.sin, 0},
                                    random_uniform(&random, 0.05, 2));
        }
        assert_outline_is_covered(&random, outline, count);
        // A histogram outline of integer heights has collinear and repeated corners.
        for (size_t i = 0; i < count - 2; i++) {
            double height = floor(random_uniform(&random, 1, 4));
            outline[2 * i] = (Vec3){-(double)i, height, 0};
            outline[2 * i + 1] = (Vec3){-(double)i - 1, height, 0};
        }
        outline[2 * count - 4] = (Vec3){2 - (double)count, 0, 0};
        outline[2 * count - 3] = (Vec3){0};
        assert_outline_is_covered(&random, outline, 2 * count - 2);
        assert_outline_is_covered(&random, keyhole, COUNT_OF(keyhole));
    }
}

static void a_mutated_file_gives_a_valid_mesh_or_an_error(void **unused) {
    Random random = {3};
    const char alphabet[] = "0123456789-+e.,/\\# \n\xff"
                            "fv";
    for (int trial = 0; trial < 20000; trial++) {
        char *text =
            text_format("%s", trial % 2 ? CORNERS "v 1 .5 0\nvn 0 0 1\nf 1//1 2//1 3 5 -2\n"
                                        : "solid\n" FACET "endsolid\n");
        size_t size = strlen(text);
        for (int i = 0; i < 2; i++)
            text[(size_t)random_uniform(&random, 0, (double)size)] =
                alphabet[(size_t)random_uniform(&random, 0, sizeof alphabet)];
        Mesh mesh;
        if (!read_bytes(text, size, trial % 2 ? "a.obj" : "a.stl", &mesh))
            assert_memory_equal(error.message, trial % 2 ? "a.obj:" : "a.stl:", 6);
        for (size_t i = 0; i < mesh.triangles.count; i++)
            assert_true(isfinite(vec3_length(area_of(&mesh, i))));
        mesh_free(&mesh);
        free(text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_of_a_rectangle_is_read),
        cmocka_unit_test(normals_follow_their_corners),
        cmocka_unit_test(numbers_are_read_as_strtod_reads_them),
        cmocka_unit_test(errors_name_their_line),
        cmocka_unit_test(binary_stl_is_detected_and_validated),
        cmocka_unit_test(concave_faces_are_covered_exactly),
        cmocka_unit_test(a_mutated_file_gives_a_valid_mesh_or_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
