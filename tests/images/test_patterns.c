// Patterns and textures: their mapping onto a body, and what they filter to.
#include "tests/support/check.h"
#include "tests/support/measures.h"

// Under a white sky, a pixel of Phong mode is the surface's colour.
#define ALBEDO_ONLY "'mode': 'phong', " LINEAR_OUTPUT
#define GREY 0.21404114 // the second colour, [0.5, 0.5, 0.5], in linear light
#define SECOND "'color': [0.5, 0.5, 0.5], "

static const char *const PATTERNS[] = {
    SECOND "'type': 'checker'", SECOND "'type': 'stripes'", SECOND "'type': 'grid', 'width': 0.2",
    "'file': 'odd.png'",        SECOND "'type': 'speckle'", SECOND "'type': 'wood'",
};

// For an image of 15 by 9: its last column and last row are white, which mipmapping could lose.
static Vec3 odd(double u, double v) { return vec3_splat(u > 14.0 / 15 || v > 8.0 / 9); }

static char *floor_scene(const char *render, const char *camera, const char *pattern, double size) {
    return json_text("{'time': {'duration': 1, 'fps': 1}, 'render': {%s}, " WHITE_SKY
                     ", 'camera': {%s},"
                     " 'bodies': [{'shape': 'plane', 'material': {'color': '#ffffff', 'pattern': "
                     "{%s, 'size': %g}}}]}",
                     render, camera, pattern, size);
}

// A camera that sweeps far while its shutter is open takes sharp samples from all over the floor.
static double mean_from_close_by(const char *pattern) {
    MovieFixture *movie = movie_fixture_create(
        floor_scene("'width': 32, 'height': 32, 'samples': 64, 'shutter': 1, " ALBEDO_ONLY,
                    "'projection': 'orthographic', 'view_height': 1, 'ease': 'linear', 'path': "
                    "[{'time': 0, 'position': [0, 1, 1], 'look_at': [0, 0, 0]},"
                    " {'time': 1, 'position': [14142, 1, 31417], 'look_at': [14142, 0, 31416]}]",
                    pattern, 1));
    Image image = draw_frame(movie, 0);
    double mean = mean_light(&image).y;
    image_free(&image);
    movie_fixture_free(movie);
    return mean;
}

static void a_floor_fades_to_its_true_mean_at_the_horizon(void **unused) {
    write_png("odd.png", 15, 9, odd);
    const double known[] = {(1 + GREY) / 2, (1 + GREY) / 2, 0.64 + 0.36 * GREY,
                            1 - 14.0 * 8 / (15 * 9)};
    for (size_t i = 0; i < COUNT_OF(PATTERNS); i++) {
        // A deviation of 0.4 over 65536 samples, or of 0.1 over 2000 boards, leaves 0.002.
        double near = mean_from_close_by(PATTERNS[i]), noise = 4 * 0.002;
        bool is_known = i < COUNT_OF(known);
        if (is_known)
            assert_near(near, known[i], noise);
        for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++) {
            char *render = json_text("'width': 16, 'height': 8, 'mode': '%s', " LINEAR_OUTPUT,
                                     MODE_NAMES[mode]);
            Image image =
                draw(floor_scene(render, "'position': [0, 1, 0], 'look_at': [30, 0, -90], 'fov': 1",
                                 PATTERNS[i], 0.001));
            LightRange range = light_range(&image);
            check(range.max - range.min < PIXEL_PRECISION, "%s shimmers from %g to %g", PATTERNS[i],
                  range.min, range.max);
            check(fabs(range.min - (is_known ? known[i] : near)) <
                      (is_known ? PIXEL_PRECISION : noise),
                  "%s fades to %g, and is %g close by", PATTERNS[i], range.min, near);
            image_free(&image);
            free(render);
        }
    }
}

// An orthographic camera that backs away sees the same patch, from over other periods of it.
static void a_floors_pattern_stays_put_as_the_camera_moves(void **unused) {
    write_png("odd.png", 15, 9, odd);
    const double distances[] = {20, 23.3, 301, 5003};
    for (size_t i = 0; i < COUNT_OF(PATTERNS); i++) {
        Image images[COUNT_OF(distances)];
        for (size_t k = 0; k < COUNT_OF(distances); k++) {
            double back = distances[k];
            char *camera = json_text("'projection': 'orthographic', 'view_height': 12, 'position': "
                                     "%v, 'look_at': [3, 0, -2]",
                                     3 - 0.7 * back, back, 0.9 * back - 2);
            images[k] = draw(floor_scene("'width': 48, 'height': 48, 'samples': 1, " ALBEDO_ONLY,
                                         camera, PATTERNS[i], 1));
            free(camera);
        }
        LightRange range = light_range(&images[0]);
        assert_true(range.max - range.min > 0.2);
        // Floats place the furthest view to a millimetre, which is 1/250 of a pixel.
        for (size_t k = 1; k < COUNT_OF(distances); k++)
            check(image_psnr(&images[0], &images[k]) > 48, "%s has moved at %g m", PATTERNS[i],
                  distances[k]);
        for (size_t k = 0; k < COUNT_OF(distances); k++)
            image_free(&images[k]);
    }
}

static void a_pattern_goes_with_its_body(void **unused) {
    write_png("odd.png", 15, 9, odd);
    const char *shapes[] = {"'radius': 1", "'shape': 'box', 'size': [1, 1.5, 1.2]"};
    for (size_t i = 0; i < COUNT_OF(PATTERNS) * COUNT_OF(shapes); i++) {
        Image images[2];
        for (int moved = 0; moved < 2; moved++) {
            Vec3 axis = vec3_normalize((Vec3){1, 2, 3}),
                 position = vec3_scale((Vec3){7.3, -2.1, 40}, moved);
            Quat turn = quat_from_turns(axis, 0.3 * moved);
            images[moved] = draw(
                json_text("{'render': {'width': 40, 'height': 40, " ALBEDO_ONLY "}, " WHITE_SKY
                          ", 'camera': {'position': %v, 'look_at': %v, 'up': %v},"
                          " 'bodies': [{%s, 'position': %v, 'rotation': {'axis': %v, 'degrees': "
                          "%d}, 'material': {'color': '#ffffff', 'pattern': {%s}}}]}",
                          XYZ(vec3_add(position, quat_rotate(turn, (Vec3){1, 1.5, -2}))),
                          XYZ(position), XYZ(quat_rotate(turn, vec3_axis(1))), shapes[i % 2],
                          XYZ(position), XYZ(axis), 108 * moved, PATTERNS[i / 2]));
        }
        assert_below(light_range(&images[0]).min, 0.8);
        assert_true(image_psnr(&images[0], &images[1]) > 60); // they differ only by rounding
        image_free(&images[0]);
        image_free(&images[1]);
    }
}

// Red rises to the right, and green downward.
static Vec3 ramps(double u, double v) { return (Vec3){u, v, 0}; }

// The texture coordinates seen at a point of the body, by a camera looking from `side`.
static void assert_texture_at(const char *shape, const char *keys, Vec3 point, Vec3 side, double u,
                              double v) {
    for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++) {
        Image image = draw(json_text(
            "{'render': {'width': 1, 'height': 1, 'mode': '%s', " LINEAR_OUTPUT "}, " WHITE_SKY
            ", 'camera': {'position': %v, 'look_at': %v, 'up': [1, 2, 3], 'fov': 0.01},"
            " 'bodies': [{%s, 'material': {'pattern': {'file': 'ramps.png'%s}}}]}",
            MODE_NAMES[mode], XYZ(vec3_add(point, side)), XYZ(point), shape, keys));
        assert_near(light_at(&image, 0, 0).x, u, 0.005); // half a level of the PNG
        assert_near(light_at(&image, 0, 0).y, v, 0.005);
        image_free(&image);
    }
}

static void each_side_of_a_box_shows_a_picture_upright(void **unused) {
    write_png("ramps.png", 32, 16, ramps);
    const Vec3 half = {1, 2, 3};
    const Vec3 faces[][2] = {{{0, 0, 1}, {0, 1, 0}},  {{1, 0, 0}, {0, 1, 0}},
                             {{0, 0, -1}, {0, 1, 0}}, {{-1, 0, 0}, {0, 1, 0}},
                             {{0, 1, 0}, {0, 0, -1}}, {{0, -1, 0}, {0, 0, 1}}};
    for (size_t i = 0; i < COUNT_OF(faces); i++) {
        Vec3 out = faces[i][0], up = faces[i][1], right = vec3_cross(up, out);
        Vec3 point = vec3_mul(half, vec3_add_scaled(vec3_add_scaled(out, right, 0.5), up, 0.8));
        assert_texture_at("'shape': 'box', 'size': [2, 4, 6]", "", point, out, 0.75, 0.1);
    }
}

static void a_sphere_maps_a_texture_by_latitude_and_longitude(void **unused) {
    write_png("ramps.png", 32, 16, ramps);
    const double uvs[][2] = {{0.5, 0.5}, {0.75, 0.3}, {0.1, 0.85}, {0.93, 0.1}};
    for (size_t i = 0; i < COUNT_OF(uvs); i++) {
        double east = 2 * PI * (uvs[i][0] - 0.5), south = PI * uvs[i][1];
        Vec3 point = {sin(south) * sin(east), cos(south), sin(south) * cos(east)};
        assert_texture_at("'radius': 1", "", point, point, uvs[i][0], uvs[i][1]);
    }
}

static void a_picture_repeats_on_a_plane_in_its_own_proportions(void **unused) {
    write_png("ramps.png", 32, 16, ramps);
    for (int tile = -40; tile <= 40; tile += 20)
        assert_texture_at("'shape': 'plane'", ", 'size': 4",
                          (Vec3){1 + 4 * tile, 0, 2 * (tile + 1) - 0.6}, vec3_axis(1), 0.75, 0.2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_floor_fades_to_its_true_mean_at_the_horizon),
        cmocka_unit_test(a_floors_pattern_stays_put_as_the_camera_moves),
        cmocka_unit_test(a_pattern_goes_with_its_body),
        cmocka_unit_test(each_side_of_a_box_shows_a_picture_upright),
        cmocka_unit_test(a_sphere_maps_a_texture_by_latitude_and_longitude),
        cmocka_unit_test(a_picture_repeats_on_a_plane_in_its_own_proportions),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
