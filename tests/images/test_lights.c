// The radiance of a white floor at the origin under each kind of light, against closed forms.
#include "tests/support/check.h"
#include "tests/support/measures.h"

#define FLOOR "{'shape': 'plane', 'material': {'color': '#ffffff'}}"
#define CLOSE_UP "'camera': {'position': [0, 0.01, 0.01], 'look_at': [0, 0, 0], 'fov': 0.1}"

// An emissive body also reflects, so only direct light has a closed form.
#define PATH "'depth': 0, 'samples': 256"
#define PHONG "'mode': 'phong', 'samples': 64"

// `bodies` starts with a comma.
static char *floor_scene(const char *render, double sky, const char *lights, const char *bodies) {
    return json_text(
        "{'render': {'width': 12, 'height': 12, " LINEAR_OUTPUT ", %s}, " CLOSE_UP ","
        " 'sky': {'color': '#ffffff', 'intensity': %g}, 'lights': [%s], 'bodies': [" FLOOR "%s]}",
        render, sky, lights, bodies);
}

// These two take the JSON.
static void assert_light_gives(const char *render, char *lights, double expected) {
    assert_shows(floor_scene(render, 0, lights, ""), expected, PIXEL_PRECISION);
    free(lights);
}

static void assert_emitters_give(char *bodies, double expected) {
    assert_shows(floor_scene(PATH, 0, "", bodies), expected, PIXEL_PRECISION);
    free(bodies);
}

// Form factor from the floor to a sphere that is above its horizon.
static double sphere_form_factor(Vec3 centre, double radius) {
    return radius * radius * centre.y / pow(vec3_length(centre), 3);
}

// The same for a rectangle with these half sides, by Lambert's formula.
static double rectangle_form_factor(Vec3 centre, Vec3 across, Vec3 along) {
    static const int signs[5][2] = {{-1, -1}, {1, -1}, {1, 1}, {-1, 1}, {-1, -1}};
    Vec3 corners[5];
    for (int k = 0; k < 5; k++)
        corners[k] = vec3_normalize(
            vec3_add_scaled(vec3_add_scaled(centre, across, signs[k][0]), along, signs[k][1]));
    double sum = 0;
    for (int k = 0; k < 4; k++)
        sum += acos(vec3_dot(corners[k], corners[k + 1])) *
               vec3_normalize(vec3_cross(corners[k], corners[k + 1])).y;
    return fabs(sum) / (2 * PI);
}

// The mean of max(cosine, 0) over a sun's disc, relative to that on a surface that faces it.
static double sun_mean_cosine(double tilt, double half_angle) {
    enum { STEPS = 200 };
    double sum = 0, facing = 0;
    for (int ring = 0; ring < STEPS; ring++) {
        double along = 1 - (1 - cos(half_angle)) * (ring + 0.5) / STEPS;
        for (int step = 0; step < STEPS; step++) {
            double aside = sqrt(1 - along * along) * cos(PI * (step + 0.5) / STEPS);
            sum += fmax(along * cos(tilt) + aside * sin(tilt), 0);
            facing += along;
        }
    }
    return sum / facing;
}

static void a_sun_of_any_angle_gives_its_intensity_by_the_cosine(void **unused) {
    const double cases[][2] = {{0, 0},   {60, 0},  {60, 0.001}, {60, 0.02}, {30, 0.53}, {0, 40},
                               {70, 20}, {85, 40}, {95, 60},    {0, 180},   {50, 180}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double tilt = cases[i][0] * PI / 180, angle = cases[i][1];
        assert_light_gives(PATH,
                           json_text("{'direction': %v, 'angle': %g, 'intensity': 0.7}", sin(tilt),
                                     -cos(tilt), 0.0, angle),
                           0.7 * sun_mean_cosine(tilt, angle * PI / 360));
    }
}

static void a_point_or_sphere_light_falls_with_the_square_of_distance(void **unused) {
    const Vec3 position = {1, 2, -0.5};
    const double radii[] = {0, 1e-5, 0.1, 1.9};
    for (size_t i = 0; i < COUNT_OF(radii); i++)
        for (int phong = 0; phong < 2; phong++)
            assert_light_gives(
                phong ? PHONG : PATH,
                json_text("{'type': 'point', 'position': %v, 'radius': %g, 'intensity': 3}",
                          XYZ(position), radii[i]),
                3 * sphere_form_factor(position, 1));
}

static void an_area_follows_lamberts_formula_and_shines_from_one_side(void **unused) {
    const Vec3 position = {0.5, 1.5, -1};
    const Vec3 facings[] = {{0, -1, 0}, {-0.5, -1.5, 1}, {0, 0, 1}};
    for (size_t i = 0; i < COUNT_OF(facings); i++) {
        Vec3 facing = vec3_normalize(facings[i]);
        Vec3 across = i ? vec3_normalize(vec3_cross(facing, vec3_axis(1))) : vec3_axis(0);
        double form_factor = rectangle_form_factor(position, vec3_scale(across, 1.5),
                                                   vec3_scale(vec3_cross(across, facing), 0.5));
        assert_light_gives(PATH,
                           json_text("{'type': 'area', 'position': %v, 'look_at': %v, 'width': 3, "
                                     "'height': 1, 'intensity': 2}",
                                     XYZ(position), XYZ(vec3_add(position, facing))),
                           2 * PI / 3 * form_factor);
    }
    for (int phong = 0; phong < 2; phong++) {
        const char *render = phong ? PHONG : PATH;
        assert_light_gives(
            render, json_text("{'type': 'area', 'position': [0, 1, 0], 'width': 0.001}"), 0.8);
        assert_light_gives(
            render, json_text("{'type': 'area', 'position': [0, 1, 0], 'direction': [0, 1, 0]}"),
            0);
    }
}

#define EMISSIVE "'material': {'color': '#ffffff', 'emission': %g}"

static void an_emissive_ball_gives_its_form_factor(void **unused) {
    const Vec3 position = {1, 2, -0.5};
    const double radii[] = {0.005, 0.3, 1.9};
    for (size_t i = 0; i < COUNT_OF(radii); i++)
        assert_emitters_give(json_text(", {'position': %v, 'radius': %g, " EMISSIVE "}",
                                       XYZ(position), radii[i],
                                       0.5 / sphere_form_factor(position, radii[i])),
                             0.5);
}

static void an_emissive_box_gives_its_faces_form_factors(void **unused) {
    const Vec3 places[] = {{0, 1.5, 0}, {2, 1.5, -1.5}, {-30, 20, 9}}, half = {0.8, 0.3, 0.5};
    const Vec3 axis = vec3_normalize((Vec3){1, 2, 3});
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        double degrees = 25.0 * (double)i, form_factor = 0;
        Quat turn = quat_from_turns(axis, degrees / 360);
        Vec3 sides[3];
        for (int k = 0; k < 3; k++)
            sides[k] = quat_rotate(turn, vec3_scale(vec3_axis(k), vec3_at(half, k)));
        for (int face = 0; face < 6; face++) {
            Vec3 out = vec3_scale(sides[face % 3], face < 3 ? 1 : -1);
            Vec3 centre = vec3_add(places[i], out);
            if (vec3_dot(centre, out) < 0)
                form_factor +=
                    rectangle_form_factor(centre, sides[(face + 1) % 3], sides[(face + 2) % 3]);
        }
        assert_emitters_give(json_text(", {'shape': 'box', 'size': %v, 'position': %v, 'rotation': "
                                       "{'axis': %v, 'degrees': %g}, " EMISSIVE "}",
                                       XYZ(vec3_scale(half, 2)), XYZ(places[i]), XYZ(axis), degrees,
                                       0.5 / form_factor),
                             0.5);
    }
}

static void an_emissive_ceiling_fills_the_hemisphere(void **unused) {
    assert_emitters_give(
        json_text(", {'shape': 'plane', 'position': [0, 2, 0], 'rotation': {'axis': "
                  "[1, 0, 0], 'degrees': 180}, " EMISSIVE "}",
                  0.5),
        0.5);
}

static void many_emissive_balls_add_up(void **unused) {
    const int counts[] = {2, 3, 5, 24};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        Bytes bodies = {0};
        double sum = 0;
        for (int k = 0; k < counts[i]; k++) {
            double bearing = 2 * PI * k / counts[i], radius = 0.1 + 0.05 * (k % 3),
                   emission = 4 + k % 7;
            Vec3 position = vec3_scale((Vec3){2 * cos(bearing), 1.5, 2 * sin(bearing)}, 1 + k % 2);
            char *body = json_text(", {'position': %v, 'radius': %g, " EMISSIVE "}", XYZ(position),
                                   radius, emission);
            text_append(&bodies, "%s", body);
            free(body);
            sum += emission * sphere_form_factor(position, radius);
        }
        assert_emitters_give((char *)bodies.items, sum);
    }
}

// Strips and panels that come close to the point, and reach far from it.
static void long_and_wide_emitters_give_their_form_factors(void **unused) {
    const Vec3 halves[] = {{40, 1e-4, 0.02}, {0.02, 1e-4, 40}, {30, 1e-4, 20}};
    const Vec3 centre = {0.1, 0.2, -0.15};
    for (size_t i = 0; i < COUNT_OF(halves); i++) {
        double form_factor = 0;
        for (int axis = 0; axis < 3; axis++) {
            Vec3 face = vec3_add_scaled(centre, vec3_axis(axis),
                                        -copysign(vec3_at(halves[i], axis), vec3_at(centre, axis)));
            if (vec3_at(halves[i], axis) < fabs(vec3_at(centre, axis)))
                form_factor +=
                    rectangle_form_factor(face, vec3_mul(halves[i], vec3_axis((axis + 1) % 3)),
                                          vec3_mul(halves[i], vec3_axis((axis + 2) % 3)));
        }
        assert_emitters_give(
            json_text(", {'shape': 'box', 'size': %v, 'position': %v, " EMISSIVE "}",
                      XYZ(vec3_scale(halves[i], 2)), XYZ(centre), 0.5 / form_factor),
            0.5);
    }
}

// Two narrow strips, far apart, that fill little of the box round them and the point.
static void a_sparse_emissive_mesh_gives_its_form_factor(void **unused) {
    shell_ok("printf '%%s\\n' 'v -3 1 -1' 'v 3 1 -1' 'v 3 1 -0.99' 'v -3 1 -0.99' 'f 1 2 3 4' "
             "'v 1 0.5 0' 'v 1.02 0.5 0' 'v 1.02 0.5 2' 'v 1 0.5 2' 'f 5 6 7 8' > strips.obj");
    double form_factor =
        rectangle_form_factor((Vec3){0, 1, -0.995}, (Vec3){3, 0, 0}, (Vec3){0, 0, 0.005}) +
        rectangle_form_factor((Vec3){1.01, 0.5, 1}, (Vec3){0.01, 0, 0}, (Vec3){0, 0, 1});
    assert_emitters_give(
        json_text(", {'shape': 'mesh', 'file': 'strips.obj', 'fixed': true, " EMISSIVE "}",
                  0.5 / form_factor),
        0.5);
}

// A wide, low ceiling of tiny lamps, of which the nearest few give most of the light. Chosen by
// power alone, they would leave many times the noise that assert_shows allows.
static void thousands_of_emissive_balls_add_up(void **unused) {
    enum { SIDE = 70 };
    const Vec3 centre = {3.3, 0.5, -7.15};
    double sum = 0;
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            sum += sphere_form_factor(
                vec3_add(centre, (Vec3){column - (SIDE - 1) / 2.0, 0, row - (SIDE - 1) / 2.0}),
                0.005);
    assert_emitters_give(json_text(", {'radius': 0.005, 'fixed': true, 'position': %v, 'generate': "
                                   "{'type': 'grid', 'count': [%d, 1, %d], 'spacing': 1}, " EMISSIVE
                                   "}",
                                   XYZ(centre), SIDE, SIDE, 0.5 / sum),
                         0.5);
}

// It has a light BVH, a sphere grid, and a mesh whose triangles are sampled.
static void a_crowd_of_lamps_is_the_same_on_every_kernel_set(void **unused) {
    shell_ok("printf '%%s\\n' 'v -1 1 -1' 'v 1 2 1' 'v 1 2 0.9' 'f 1 2 3' > sliver.obj");
    Image image = draw_every_way(json_text(
        "{'render': {'width': 37, 'height': 21, 'samples': 16, " LINEAR_OUTPUT
        "}, 'bodies': [" FLOOR ", {'shape': 'mesh', 'file': 'sliver.obj', 'fixed': true, " EMISSIVE
        "}, {'shape': 'box', 'size': [2, 0.1, 0.1], 'fixed': true, " EMISSIVE
        "}, {'radius': 0.02, 'fixed': true, 'position': [0, 1, 0], 'generate': {'type': 'grid', "
        "'count': [14, 14, 14], 'spacing': 0.1}, " EMISSIVE "}]}",
        5.0, 2.0, 0.5));
    image_free(&image);
}

// After a bounce one shadow ray stands for all the lights. The first is in shadow.
static void lights_add_up_alike_in_a_mirror(void **unused) {
    const char *views[] = {"[0, 0, 0]", "[0, 0.5, -0.5]"};
    double expected =
        0.2 * sqrt(0.5) + sphere_form_factor((Vec3){-1, 2, 0}, 1) +
        5 * sphere_form_factor((Vec3){0, 2, 3}, 0.5) +
        PI * rectangle_form_factor((Vec3){3, 1, 3}, (Vec3){0.5, 0, 0}, (Vec3){0, 0, 0.5});
    for (int bounces = 0; bounces < 2; bounces++)
        assert_shows(
            json_text(
                "{'render': {'width': 16, 'height': 16, 'samples': 256, 'depth': %d, " LINEAR_OUTPUT
                "}, " BLACK_SKY ","
                " 'camera': {'position': [0, 1, 1e-5], 'look_at': %s, 'fov': 0.01}, 'lights': ["
                "{'type': 'point', 'position': [-4, 2, -4], 'intensity': 20},"
                " {'direction': [-1, -1, 0], 'angle': 9, 'intensity': 0.2},"
                " {'type': 'point', 'position': [-1, 2, 0], 'intensity': 1},"
                " {'type': 'area', 'position': [3, 1, 3], 'intensity': 1}], 'bodies': [" FLOOR ","
                " {'position': [-2, 1, -2], 'radius': 0.2, 'material': {'color': '#000000'}},"
                " {'position': [0, 2, 3], " EMISSIVE "},"
                " {'shape': 'box', 'size': [0.002, 0.002, 0.002], 'position': [0, 0.5, -0.501], "
                "'material': {'reflect': 1}}]}",
                bounces, views[bounces], 5.0),
            expected, 5 * PIXEL_PRECISION); // the mirror shows a patch a millimetre wide
}

#define BLACK_BALL ", {'position': [0, 2, 0], 'radius': 1, 'material': {'color': '#000000'}}"

static void a_ball_occludes_its_form_factor_of_the_sky(void **unused) {
    double open = 0.5 * (1 - sphere_form_factor((Vec3){0, 2, 0}, 1));
    assert_shows(floor_scene(PATH, 0.5, "", BLACK_BALL), open, PIXEL_PRECISION);
    assert_shows(floor_scene(PHONG, 0.5, "", BLACK_BALL), 0.5, PIXEL_PRECISION);
    assert_shows(floor_scene(PHONG ", 'ambient_occlusion': true, 'occlusion_distance': 2", 0.5, "",
                             BLACK_BALL),
                 open, PIXEL_PRECISION);
    assert_shows(floor_scene(PHONG ", 'ambient_occlusion': true, 'occlusion_distance': 0.99", 0.5,
                             "", BLACK_BALL),
                 0.5, PIXEL_PRECISION);
}

// Phong mode counts the sun's solid angle, and path mode weighs that by the cosine.
static void a_ball_eclipses_the_middle_of_a_wide_sun(void **unused) {
    const char *sun = "{'direction': [0, -1, 0], 'angle': 90, 'intensity': 1}";
    double ball = PI / 6, disc = PI / 4;
    assert_shows(floor_scene(PATH, 0, sun, BLACK_BALL), 1 - pow(sin(ball) / sin(disc), 2),
                 PIXEL_PRECISION);
    assert_shows(floor_scene(PHONG ", 'soft_shadows': true", 0, sun, BLACK_BALL),
                 1 - (1 - cos(ball)) / (1 - cos(disc)), PIXEL_PRECISION);
    assert_shows(floor_scene(PHONG, 0, sun, BLACK_BALL), 0, 0);
}

static void a_body_beyond_a_light_casts_no_shadow(void **unused) {
    const char *lights[] = {
        "{'type': 'point', 'position': [0, 0.5, 0], 'radius': 0.2, 'intensity': 0.1}",
        "{'type': 'area', 'position': [0, 0.5, 0], 'width': 0.001, 'intensity': 0.1}"};
    for (size_t i = 0; i < COUNT_OF(lights); i++) {
        assert_shows(floor_scene(PATH, 0, lights[i], BLACK_BALL), 0.4, PIXEL_PRECISION);
        assert_shows(floor_scene(PHONG ", 'soft_shadows': true", 0, lights[i], BLACK_BALL), 0.4,
                     PIXEL_PRECISION);
    }
}

// The primary hit emits, and so does what each of the hits up to `depth` sees.
static void bounces_inside_an_emissive_body_make_a_geometric_series(void **unused) {
    const char *shapes[] = {"'radius': 3", "'shape': 'box', 'size': [3, 4, 5]"};
    const int depths[] = {0, 1, 2, 3, 4, 7, 64};
    double albedo = linear_of(0.8);
    for (size_t shape = 0; shape < COUNT_OF(shapes); shape++)
        for (size_t i = 0; i < COUNT_OF(depths); i++)
            assert_shows(
                json_text(
                    "{'render': {'width': 12, 'height': 12, 'samples': 32, 'depth': "
                    "%d, " LINEAR_OUTPUT "}, " WHITE_SKY ", " CLOSE_UP ","
                    " 'bodies': [{%s, 'material': {'color': [0.8, 0.8, 0.8], 'emission': 0.5}}]}",
                    depths[i], shapes[shape]),
                0.5 * albedo * (1 - pow(albedo, depths[i] + 2)) / (1 - albedo), PIXEL_PRECISION);
}

// A smooth floor reflects each light with the radiance that its size and intensity imply.
static void a_mirror_shows_lights_but_the_camera_does_not(void **unused) {
    const struct {
        const char *light;
        double radiance;
    } cases[] = {
        {"'direction': [0, -1, 1], 'angle': 60, 'intensity': 0.1", 0.1 / 0.25},
        {"'type': 'point', 'position': [0, 2, -2], 'radius': 0.5, 'intensity': 0.1", 0.1 / 0.25},
        {"'type': 'area', 'position': [0, 2, -2], 'width': 2, 'intensity': 0.5", 0.5 * PI / 4},
    };
    const char *floors[] = {"'reflect': 1", "'color': '#ffffff', 'metallic': 1, 'roughness': 0.02"};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (int k = 0; k < 3; k++)
            assert_shows(
                json_text("{'render': {'width': 8, 'height': 8, 'samples': 64, " LINEAR_OUTPUT
                          "}, " BLACK_SKY ","
                          " 'camera': {'position': [0, 0.01, 0.01], 'look_at': %s, 'fov': 1},"
                          " 'lights': [{%s}], 'bodies': [{'shape': 'plane', 'material': {%s}}]}",
                          k < 2 ? "[0, 0, 0]" : "[0, 2, -2]", cases[i].light, floors[k % 2]),
                k < 2 ? cases[i].radiance : 0, PIXEL_PRECISION);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sun_of_any_angle_gives_its_intensity_by_the_cosine),
        cmocka_unit_test(a_point_or_sphere_light_falls_with_the_square_of_distance),
        cmocka_unit_test(an_area_follows_lamberts_formula_and_shines_from_one_side),
        cmocka_unit_test(an_emissive_ball_gives_its_form_factor),
        cmocka_unit_test(an_emissive_box_gives_its_faces_form_factors),
        cmocka_unit_test(an_emissive_ceiling_fills_the_hemisphere),
        cmocka_unit_test(many_emissive_balls_add_up),
        cmocka_unit_test(a_crowd_of_lamps_is_the_same_on_every_kernel_set),
        cmocka_unit_test(thousands_of_emissive_balls_add_up),
        cmocka_unit_test(long_and_wide_emitters_give_their_form_factors),
        cmocka_unit_test(a_sparse_emissive_mesh_gives_its_form_factor),
        cmocka_unit_test(lights_add_up_alike_in_a_mirror),
        cmocka_unit_test(a_ball_occludes_its_form_factor_of_the_sky),
        cmocka_unit_test(a_ball_eclipses_the_middle_of_a_wide_sun),
        cmocka_unit_test(a_body_beyond_a_light_casts_no_shadow),
        cmocka_unit_test(bounces_inside_an_emissive_body_make_a_geometric_series),
        cmocka_unit_test(a_mirror_shows_lights_but_the_camera_does_not),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
