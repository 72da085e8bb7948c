// Rotational motion blur at any spin, against the share of the time that a point is covered.
#include "render/scene/motion_spin.h"
#include "tests/support/check.h"
#include "tests/support/colliders.h"
#include "tests/support/measures.h"

enum { SIDE = 48, SECTORS = 6 };

#define EMISSIVE "'material': {'color': '#ffffff', 'emission': 0.5}"
#define BAR "'shape': 'box', 'size': [44, 4, 0.1], " EMISSIVE

// Turns while the shutter is open, which is also the time between keyframes. With 32 or 64, every
// time sample shows the same pose.
static const double TURNS[] = {1, 2, 7, 32, 64, 201};

// The share of a whole turn for which a point at that radius is covered.
typedef double CoverageFunction(double radius);

static double bar_coverage(double radius) { return 2 * asin(2 / radius) / PI; }
static double blade_coverage(double radius) { return bar_coverage(radius) / 2; }

// Two balls of radius 7, whose centres are 13 from the axis.
static double balls_coverage(double radius) {
    return 2 * acos((radius * radius + 13 * 13 - 7 * 7) / (2 * 13 * radius)) / PI;
}

// Each sector of two rings must have its share of the light. Spokes would also raise the pixels'
// variance, which for a scrambled net in two dimensions is at most twice that of independent
// samples.
static void assert_even_disc(const Image *image, CoverageFunction *coverage, int samples) {
    double light[2 * SECTORS] = {0}, expected[2 * SECTORS] = {0}, squares = 0, variance = 0;
    for (int pixel = 0; pixel < SIDE * SIDE; pixel++) {
        int column = pixel % SIDE, row = pixel / SIDE;
        double x = column + 0.5 - SIDE / 2.0, y = row + 0.5 - SIDE / 2.0, radius = hypot(x, y),
               seen = light_at(image, column, row).y / 0.5;
        if (radius > 23)
            assert_near(seen, 0, 0);
        if (radius < 8 || radius > 19)
            continue;
        int bin = (int)((atan2(y, x) / PI + 1) * SECTORS / 2) + (radius < 14 ? 0 : SECTORS);
        double share = coverage(radius);
        light[bin] += seen;
        expected[bin] += share;
        squares += (seen - share) * (seen - share);
        variance += share * (1 - share) / samples;
    }
    for (int bin = 0; bin < 2 * SECTORS; bin++)
        assert_near(light[bin], expected[bin], 4 * sqrt(expected[bin] / samples));
    assert_below(squares, 2 * variance);
}

// Takes `rest`. A metre is a pixel.
static void assert_blurs_to(CoverageFunction *coverage, char *rest) {
    enum { SAMPLES = 256 };
    for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++) {
        MovieFixture *movie = movie_fixture_create(json_text(
            "{'time': {'duration': 0.2, 'fps': 10}, 'physics': {'gravity': [0, 0, 0]}, 'render': "
            "{'width': %d, "
            "'height': %d, 'samples': %d, 'mode': '%s', 'depth': 0, 'shutter': 1, " LINEAR_OUTPUT
            "}, 'lights': [], " BLACK_SKY
            ", 'camera': {'position': [0, 0, 200], 'look_at': [0, 0, 0], 'projection': "
            "'orthographic', 'view_height': %d}, %s}",
            SIDE, SIDE, SAMPLES, MODE_NAMES[mode], SIDE, rest));
        Image image = draw_frame_every_way(movie, 1);
        movie_fixture_free(movie);
        assert_even_disc(&image, coverage, SAMPLES);
        image_free(&image);
    }
    free(rest);
}

static double spin_for(double turns) { return 2 * PI * turns * 10; }

static void a_spinning_bar_is_an_even_disc(void **unused) {
    for (size_t i = 0; i < COUNT_OF(TURNS); i++)
        assert_blurs_to(bar_coverage, json_text("'bodies': [{" BAR ", 'spin': [0, 0, %.17g]}]",
                                                spin_for(TURNS[i])));
}

static void a_scene_with_two_time_slices_blurs_as_well(void **unused) {
    assert_blurs_to(
        bar_coverage,
        json_text(
            "'bodies': [{" BAR ", 'spin': [0, 0, %.17g]}, {'radius': 1, 'fixed': true, 'position': "
            "[900, 0, 0], 'generate': {'type': 'grid', 'count': [33, 33, 33], 'spacing': 5}}]",
            spin_for(2)));
}

static void a_mesh_blurs_like_a_box(void **unused) {
    shell_ok(
        "printf '%%s\\n' 'v -22 -2 0' 'v 22 -2 0' 'v 22 2 0' 'v -22 2 0' 'f 1 2 3 4' > bar.obj");
    assert_blurs_to(bar_coverage,
                    json_text("'bodies': [{'shape': 'mesh', 'file': 'bar.obj', " EMISSIVE
                              ", 'drive': {'spin': [0, 0, %.17g]}}]",
                              spin_for(32)));
}

static void parts_orbit_their_bodys_centre(void **unused) {
    for (size_t i = 0; i < COUNT_OF(TURNS); i++)
        assert_blurs_to(
            balls_coverage,
            json_text("'bodies': [{'shape': 'compound', 'spin': [0, 0, %.17g], " EMISSIVE
                      ", 'parts': [{'radius': 7, 'position': [13, 0, 0]}, {'radius': 7, "
                      "'position': [-13, 0, 0]}]}]",
                      spin_for(TURNS[i])));
}

static void a_hinged_blade_orbits_its_hinge_between_keyframes(void **unused) {
    for (int turns = 1; turns <= 3; turns++)
        assert_blurs_to(
            blade_coverage,
            json_text("'bodies': [{'name': 'blade', 'shape': 'box', 'size': [20, 4, 0.1], "
                      "'position': [12, 0, 0], "
                      "'velocity': [0, %.17g, 0], 'spin': [0, 0, %.17g], " EMISSIVE
                      "}], 'joints': [{'type': "
                      "'hinge', 'bodies': ['blade'], 'anchor': [0, 0, 0], 'axis': [0, 0, 1]}]",
                      12 * spin_for(turns), spin_for(turns)));
}

static void spin_bounds_hold_a_box_at_every_angle(void **unused) {
    Random random = {20};
    for (int trial = 0; trial < 500; trial++) {
        Shape box = {SHAPE_BOX, random_in_box(&random, vec3_splat(0.01), vec3_splat(1))};
        Pose pose = {random_direction(&random), collider_random_orientation(&random, trial)};
        Vec3 axis = random_direction(&random);
        Vec3 arm = vec3_scale(vec3_reject(random_direction(&random), axis), trial % 3);
        double turns = pow(10, random_uniform(&random, -2, 0.5));
        Mat3 edges = quat_to_mat3(pose.orientation);
        for (int k = 0; k < 3; k++)
            edges.column[k] = vec3_scale(edges.column[k], vec3_at(box.half, k));
        Aabb3d bounds = spin_bounds(shape_bounds(box, pose), &edges, axis, arm, 2 * PI * turns);
        for (int step = -20; step <= 20; step++) {
            Quat turn = quat_from_turns(axis, turns * step / 40);
            Aabb3d now = shape_bounds(
                box, (Pose){vec3_add(vec3_sub(pose.position, arm), quat_rotate(turn, arm)),
                            quat_mul(turn, pose.orientation)});
            assert_below(vec3_max_component(vec3_max(vec3_sub(bounds.min, now.min),
                                                     vec3_sub(now.max, bounds.max))),
                         1e-9);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spinning_bar_is_an_even_disc),
        cmocka_unit_test(a_scene_with_two_time_slices_blurs_as_well),
        cmocka_unit_test(a_mesh_blurs_like_a_box),
        cmocka_unit_test(parts_orbit_their_bodys_centre),
        cmocka_unit_test(a_hinged_blade_orbits_its_hinge_between_keyframes),
        cmocka_unit_test(spin_bounds_hold_a_box_at_every_angle),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
