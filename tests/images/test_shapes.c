// Images of meshes, capsules, cylinders, ellipsoids, hulls and compounds, against those of the
// spheres and boxes that they match, and against closed forms.
#include "tests/support/check.h"
#include "tests/support/lathe.h"
#include "tests/support/measures.h"

#define FROM_THE_FRONT                                                                             \
    "'camera': {'position': [0, 0, 5], 'look_at': [0, 0, 0], 'projection': 'orthographic', "       \
    "'view_height': 2}"
#define GLOBE "'shape': 'mesh', 'file': 'globe.obj'"

static void write_cube(void) {
    FILE *file = fopen("cube.obj", "w");
    check(file, "cannot write cube.obj");
    for (int k = 0; k < 8; k++)
        fprintf(file, "v %g %g %g\n", (k & 1) - 0.5, (k >> 1 & 1) - 0.5, (k >> 2) - 0.5);
    fputs("f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\n", file);
    check(fclose(file) == 0, "cannot write cube.obj");
}

static Image draw_on_a_floor(RenderMode mode, const char *render, const char *bodies) {
    return draw(json_text(
        "{'render': {'width': 64, 'height': 48, 'mode': '%s', 'samples': 16, " LINEAR_OUTPUT
        "%s}, 'camera': {'position': [1, 2, 4], 'look_at': [0, 0, 0]}, 'bodies': "
        "[{'shape': 'plane', 'position': [0, -1.1, 0]}, %s]}",
        MODE_NAMES[mode], render, bodies));
}

// `min_psnr` is in dB. Takes the JSON of the bodies.
static void assert_look_alike(const char *render, char *these, char *those, double min_psnr) {
    for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++) {
        Image a = draw_on_a_floor(mode, render, these), b = draw_on_a_floor(mode, render, those);
        double psnr = image_psnr(&a, &b);
        check(psnr > min_psnr, "%s: %s differs by %.1f dB from %s", MODE_NAMES[mode], these, psnr,
              those);
        image_free(&a);
        image_free(&b);
    }
    free(these);
    free(those);
}

static void assert_twins(const char *render, const char *shape, const char *twin,
                         const char *material, double min_psnr) {
#define TWIN                                                                                       \
    "{%s, 'rotation': {'axis': [1, 2, 0], 'degrees': 20}, 'material': {'color': '#d08040', %s}}"
    assert_look_alike(render, json_text(TWIN, shape, material), json_text(TWIN, twin, material),
                      min_psnr);
}

static void a_fine_mesh_and_a_short_capsule_look_like_a_sphere(void **unused) {
    write_globe("globe.obj", 200, 1);
    const char *const materials[] = {"'specular': 0.5", "'metallic': 1, 'roughness': 0.1"};
    for (size_t i = 0; i < COUNT_OF(materials); i++) {
        assert_twins("", GLOBE, "'radius': 1", materials[i], 45);
        assert_twins("", "'shape': 'capsule', 'radius': 1, 'height': 2", "'radius': 1",
                     materials[i], 60);
    }
    assert_twins(", 'cut': {'point': [0, 0, 0.3]}", GLOBE, "'radius': 1", "'specular': 0.5", 45);
}

static void a_cube_of_triangles_looks_like_a_box(void **unused) {
    write_cube();
    const char *const materials[] = {"'specular': 0.5", "'transmission': 1",
                                     "'pattern': {'type': 'checker', 'size': 0.3}",
                                     "'pattern': {'type': 'wood'}"};
    for (size_t i = 0; i < COUNT_OF(materials); i++)
        assert_twins("", "'shape': 'mesh', 'file': 'cube.obj'", "'shape': 'box'", materials[i], 55);
    // In path mode it is an emitter, which BSDF sampling alone would find with far more noise.
    assert_twins("", "'shape': 'mesh', 'file': 'cube.obj'", "'shape': 'box'", "'emission': 8", 55);
}

static void a_round_ellipsoid_looks_like_a_sphere(void **unused) {
    const char *round = "'shape': 'ellipsoid', 'size': [2, 2, 2]", *ball = "'radius': 1";
    assert_twins(", 'cut': {'point': [0, 0, 0.3]}", round, ball, "'specular': 0.5", 55);
    assert_twins("", round, ball, "'metallic': 1, 'roughness': 0.1", 55);
    assert_twins("", round, ball, "'pattern': {'type': 'checker'}", 55);
}

static void an_ellipsoid_looks_like_a_stretched_mesh(void **unused) {
    write_globe("globe.obj", 200, 1);
    assert_twins("", GLOBE ", 'scale': [1.2, 0.4, 0.7]",
                 "'shape': 'ellipsoid', 'size': [2.4, 0.8, 1.4]", "'specular': 0.5", 45);
    assert_twins("", GLOBE ", 'scale': [1.2, 0.4, 0.7]",
                 "'shape': 'ellipsoid', 'size': [2.4, 0.8, 1.4]", "'transmission': 1", 45);
}

static void the_hull_of_a_cube_looks_like_a_box(void **unused) {
    write_cube();
    const char *const materials[] = {"'specular': 0.5", "'transmission': 1", "'emission': 8",
                                     "'pattern': {'type': 'checker', 'size': 0.3}"};
    for (size_t i = 0; i < COUNT_OF(materials); i++)
        assert_twins(i ? "" : ", 'cut': {'point': [0, 0, 0.3]}",
                     "'shape': 'hull', 'file': 'cube.obj'", "'shape': 'box'", materials[i], 55);
}

// Hulls of few faces are traced by their planes, and the others by their triangles.
static void hulls_have_the_depth_of_their_meshes(void **unused) {
    for (int sides = 4; sides <= 24; sides += 4) {
        write_globe("globe.obj", sides, 1);
        assert_twins(", 'pass': 'depth', 'far': 10", "'shape': 'hull', 'file': 'globe.obj'", GLOBE,
                     "'specular': 0", 70);
    }
}

static void a_compound_looks_like_its_parts(void **unused) {
#define HEAD "'shape': 'cylinder', 'radius': 0.4, 'height': 1, 'material': 'gold'"
#define HAFT "'shape': 'box', 'size': [1.5, 0.3, 0.3]"
#define RED "'material': {'color': '#c03020'}"
    assert_look_alike(
        "",
        json_text("{'shape': 'compound', 'position': [0, 0.2, 0], 'rotation': {'axis': "
                  "[0, 1, 0], 'degrees': 90}, " RED ", 'parts': [{" HEAD
                  ", 'position': [1.2, 0, 0]}, {" HAFT "}]}"),
        json_text("{" HEAD ", 'position': [0, 0.2, -1.2]}, {" HAFT ", 'position': [0, 0.2, 0], "
                  "'rotation': {'axis': [0, 1, 0], 'degrees': 90}, " RED "}"),
        55);
}

// Where a triangle faces away from the sun but the sphere does not, it would shadow itself, and be
// up to 0.17 too dark. The mesh is up to 0.04 inside the sphere, so its normals differ by that.
static void a_coarse_mesh_has_a_smooth_shadow_terminator(void **unused) {
    write_globe("globe.obj", 16, 1);
    for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++) {
        Image image = draw(json_text(
            "{'render': {'width': 100, 'height': 100, 'mode': '%s', 'samples': 16, 'depth': "
            "0, " LINEAR_OUTPUT "}, " FROM_THE_FRONT ", " BLACK_SKY
            ", 'lights': [{'direction': [-1, 0, -0.17], 'intensity': 1, "
            "'color': '#ffffff'}], 'bodies': [{" GLOBE ", 'material': {'color': '#ffffff'}}]}",
            MODE_NAMES[mode]));
        for (int k = 0; k < 60 * 60; k++) {
            int column = 20 + k % 60, row = 20 + k / 60;
            double x = (column - 49.5) / 50, y = (row - 49.5) / 50;
            double cosine = (x + 0.17 * sqrt(1 - x * x - y * y)) / hypot(1, 0.17);
            assert_near(light_at(&image, column, row).y, fmax(cosine, 0), 0.05);
        }
        image_free(&image);
    }
}

static void white_bodies_vanish_under_a_uniform_sky(void **unused) {
    write_globe("bowl.obj", 24, 0.5);
    write_ring("ring.obj", 16);
    const char *const shapes[] = {
        "'shape': 'capsule'",
        "'shape': 'cylinder', 'radius': 0.7",
        "'shape': 'cone', 'radius': 0.8",
        "'shape': 'mesh', 'file': 'bowl.obj'",
        "'shape': 'mesh', 'file': 'ring.obj'",
        "'shape': 'ellipsoid', 'size': [2, 0.3, 1]",
        "'shape': 'hull', 'file': 'ring.obj'",
        "'shape': 'hull', 'points': [[1, 0, 0], [0, 1, 0], [0, 0, 1], [-1, -1, 0]]",
        "'radius': 1, 'soft': {}"};
    const char *const materials[] = {"'specular': 0.5", "'metallic': 1, 'roughness': 0.3",
                                     "'transmission': 1"};
    for (size_t k = 0; k < COUNT_OF(shapes) * COUNT_OF(materials); k++)
        assert_shows(
            json_text(
                "{'render': {'width': 16, 'height': 16, 'samples': 64, 'depth': 64, " LINEAR_OUTPUT
                "}, " FROM_THE_FRONT ", 'lights': [], 'sky': {'color': '#ffffff', "
                "'intensity': 0.25}, 'bodies': [{%s, 'rotation': {'axis': [1, 0.3, 0], "
                "'degrees': 60}, 'material': {'color': '#ffffff', %s}}]}",
                shapes[k / COUNT_OF(materials)], materials[k % COUNT_OF(materials)]),
            0.25, 0.01);
}

// Through a solid of that shape, the ball would be moved and magnified.
static void a_sheet_of_glass_bends_no_light(void **unused) {
    write_globe("bowl.obj", 48, 0.5);
    for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++) {
        ImageMoments blot = image_moments(draw(json_text(
            "{'render': {'width': 40, 'height': 40, 'mode': '%s', 'samples': 64, 'depth': "
            "1, " LINEAR_OUTPUT "}, " FROM_THE_FRONT ", " BLACK_SKY
            ", 'lights': [], 'bodies': [{'shape': 'mesh', 'file': "
            "'bowl.obj', 'rotation': {'axis': [1, 0, 0], 'degrees': -90}, 'material': {'color': "
            "'#ffffff', 'transmission': 1}}, {'radius': 0.2, 'position': [0.4, 0, -3], 'material': "
            "{'color': '#ffffff', 'emission': 0.5}}]}",
            MODE_NAMES[mode])));
        assert_near(blot.x, 8, 0.1);
        assert_near(blot.x_variance, 4, 0.2);
        assert_near(blot.total, 0.5 * PI * 16 * 0.96, 0.6);
    }
}

// What is left of each, seen along its axis, is a disc.
static void the_clip_plane_caps_solids(void **unused) {
    write_globe("bowl.obj", 64, 0.5);
    const struct {
        const char *shape;
        double radius; // of the face, m
    } cases[] = {{"'shape': 'cylinder', 'radius': 0.6, 'height': 2", 0.6},
                 {"'shape': 'capsule', 'radius': 0.5", 0.5},
                 {"'shape': 'ellipsoid', 'size': [1.8, 3, 0.8]", 0.6}, // of the same area
                 {"'shape': 'cone', 'radius': 0.9, 'height': 2", 0.45},
                 {"'shape': 'mesh', 'file': 'bowl.obj', 'position': [0, 0, 0.5]", 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Image image =
            draw(json_text("{'render': {'width': 200, 'height': 200, 'pass': 'depth', 'far': 10, "
                           "'cut': {'point': [0, 0, "
                           "0]}}, " FROM_THE_FRONT
                           ", 'bodies': [{%s, 'rotation': {'axis': [1, 0, 0], 'degrees': 90}}]}",
                           cases[i].shape));
        double area = 0;
        for (size_t pixel = 0; pixel < (size_t)200 * 200; pixel++)
            area += fabs(image_value(&image, 3 * pixel) / 6553.5 - 5) < 2e-4 ? 1e-4 : 0;
        assert_near(area, PI * cases[i].radius * cases[i].radius, 0.005);
        image_free(&image);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fine_mesh_and_a_short_capsule_look_like_a_sphere),
        cmocka_unit_test(a_cube_of_triangles_looks_like_a_box),
        cmocka_unit_test(a_round_ellipsoid_looks_like_a_sphere),
        cmocka_unit_test(an_ellipsoid_looks_like_a_stretched_mesh),
        cmocka_unit_test(the_hull_of_a_cube_looks_like_a_box),
        cmocka_unit_test(hulls_have_the_depth_of_their_meshes),
        cmocka_unit_test(a_compound_looks_like_its_parts),
        cmocka_unit_test(a_coarse_mesh_has_a_smooth_shadow_terminator),
        cmocka_unit_test(white_bodies_vanish_under_a_uniform_sky),
        cmocka_unit_test(a_sheet_of_glass_bends_no_light),
        cmocka_unit_test(the_clip_plane_caps_solids),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
