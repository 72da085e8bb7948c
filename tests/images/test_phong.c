// Images against the Phong formula, computed here in doubles with no BVH and no packets.
#include "core/math/random.h"
#include "tests/support/check.h"
#include "tests/support/drawing.h"

static const uint8_t *pixel_at(const Image *image, int x, int y) {
    return image_row(image, y) + (size_t)x * image->channels;
}

static double encoded(double linear) { return 255 * srgb_of(linear); }

static Vec3 linear(Vec3 color, double scale) {
    return vec3_scale((Vec3){linear_of(color.x), linear_of(color.y), linear_of(color.z)}, scale);
}

// Sphere traces the simulator's signed distances, independently of the intersection formulas.
static int sphere_trace(const TestSim *sim, Vec3 *point, Vec3 direction, double t_max) {
    for (double travelled = 0; travelled < t_max;) {
        double nearest = INFINITY;
        int body = 0;
        for (int i = 0; i < (int)sim->model.bodies.count; i++) {
            Vec3 local = pose_body_from_world(sim->frame.states.items[i].pose, *point);
            double distance = fabs(shape_distance(sim->model.bodies.items[i].shape, local));
            body = distance < nearest ? i : body;
            nearest = fmin(nearest, distance);
        }
        if (nearest < 1e-8)
            return body;
        *point = vec3_add_scaled(*point, direction, nearest);
        travelled += nearest;
    }
    return -1;
}

static Vec3 expected_value(const TestSim *sim, Vec3 point, Vec3 direction, int depth) {
    const Scene *scene = &sim->scene;
    Vec3 sky = linear(scene->sky.color, scene->sky.intensity);
    int hit = sphere_trace(sim, &point, direction, 1e5);
    if (hit < 0)
        return sky;
    const Body *body = &sim->model.bodies.items[hit];
    const Material *material = body_material(body, scene);
    Pose pose = sim->frame.states.items[hit].pose;
    Vec3 normal =
        quat_rotate(pose.orientation, shape_normal(body->shape, pose_body_from_world(pose, point)));
    normal = vec3_dot(normal, direction) > 0 ? vec3_negate(normal) : normal;
    point = vec3_add_scaled(point, normal, 1e-6);
    Vec3 base = linear(material->color, 1), value = vec3_mul(base, sky);
    for (size_t i = 0; i < scene->lights.count; i++) {
        Light light = scene->lights.items[i];
        bool is_sun = light.type == LIGHT_SUN;
        double t_max = is_sun ? 1e5 : vec3_distance(light.position, point);
        Vec3 to_light =
            vec3_normalize(is_sun ? vec3_negate(light.direction) : vec3_sub(light.position, point));
        Vec3 shadow_point = point;
        double cosine = vec3_dot(normal, to_light);
        if (cosine <= 0 || sphere_trace(sim, &shadow_point, to_light, t_max) >= 0)
            continue;
        Vec3 reflected = vec3_sub(vec3_scale(normal, 2 * cosine), to_light);
        double highlight = material->specular * pow(fmax(-vec3_dot(reflected, direction), 0),
                                                    number_or(material->shininess, 32));
        value = vec3_add(
            value, vec3_mul(linear(light.color, light.intensity / (is_sun ? 1 : t_max * t_max)),
                            vec3_add_scaled(vec3_splat(highlight), base, cosine)));
    }
    if (depth == 0 || material->reflect == 0)
        return value;
    Vec3 mirror = vec3_add_scaled(direction, normal, -2 * vec3_dot(direction, normal));
    return vec3_add_scaled(value, expected_value(sim, point, mirror, depth - 1), material->reflect);
}

static Vec3 expected_pixel(const TestSim *sim, int x, int y, int grid) {
    Camera camera = sim->scene.camera;
    RenderSettings render = sim->scene.render;
    Vec3 forward = vec3_normalize(vec3_sub(camera.look_at, camera.position));
    Vec3 right = vec3_normalize(vec3_cross(forward, camera.up)), down = vec3_cross(forward, right),
         sum = {0};
    double pixel = 2 * tan(camera.fov * PI / 360) / render.height;
    for (int row = 0; row < grid; row++) {
        for (int column = 0; column < grid; column++) {
            Vec3 ray = vec3_add_scaled(forward, right,
                                       (x + (column + 0.5) / grid - render.width / 2.0) * pixel);
            ray =
                vec3_add_scaled(ray, down, (y + (row + 0.5) / grid - render.height / 2.0) * pixel);
            sum = vec3_add(sum,
                           expected_value(sim, camera.position, vec3_normalize(ray), render.depth));
        }
    }
    return vec3_scale(sum, 1.0 / (grid * grid));
}

// Everything is scaled by `s` and moved by `shift` along x.
static char *still_life(double s, double shift, int samples, int depth, int seed) {
    return json_text(
        "{'render': {'mode': 'phong', 'width': 61, 'height': 43, 'samples': %d, 'depth': %d},"
        " 'camera': {'position': %v, 'look_at': %v, 'up': [0.1, 1, 0], 'fov': 45},"
        " 'sky': {'color': '#b0c8ff', 'intensity': 0.3}, 'lights': [{'direction': [1, -2, -0.5],"
        " 'color': '#ffe0c0'}, {'type': 'point', 'position': %v, 'intensity': %g}], 'bodies': ["
        " {'shape': 'plane', 'rotation': {'axis': [1, 0, 1], 'degrees': 4}, 'position': %v,"
        "  'material': {'color': '#90a070', 'reflect': 0.2}},"
        " {'shape': 'box', 'size': %v, 'position': %v, 'rotation': {'axis': [1, 2, 3], 'degrees': "
        "40},"
        "  'material': {'color': '#d04030', 'specular': 0.3, 'reflect': 0.5}},"
        " {'radius': %g, 'position': %v, 'material': {'color': [0.1, 0.3, 0.9], 'specular': 0.8,"
        "  'shininess': 20, 'reflect': 0.4}, 'generate': {'type': 'fill', 'count': 7, 'seed': %d,"
        "  'min': %v, 'max': %v}}]}",
        samples, depth, shift + 2 * s, 4 * s, 5 * s, shift, s, 0.0, shift + 3 * s, 3 * s, 2 * s,
        4 * s * s, shift, 0.0, 0.0, s, 2 * s, 1.5 * s, shift, s, 0.0, 0.5 * s, shift, 0.0, 0.0,
        seed, -3 * s, 0.0, -2 * s, 3 * s, 2 * s, 2 * s);
}

static void pictures_follow_the_formula(void **unused) {
    const int cases[][3] = {{1, 1, 4}, {3, 2, 1}, {1, 1, 0}}; // samples, their grid, depth
    for (int k = 0; k < (int)COUNT_OF(cases); k++) {
        char *json = still_life(1, 0, cases[k][0], cases[k][2], k);
        TestSim *sim = sim_start("%s", json);
        Image image = draw_every_way(json);
        int wrong = 0;
        for (int i = 0; i < image.width * image.height; i++) {
            Vec3 value = expected_pixel(sim, i % image.width, i / image.width, cases[k][1]);
            for (int channel = 0; channel < 3; channel++)
                wrong += fabs(image.pixels.items[3 * i + channel] -
                              encoded(vec3_at(value, channel))) > 0.55;
        }
        assert_in_range(wrong, 0, 9); // a ray or two may graze an edge
        sim_free(sim);
        free(image.pixels.items);
    }
}

static void scale_and_place_do_not_change_a_picture(void **unused) {
    Image plain = draw_every_way(still_life(1, 0, 1, 4, 1));
    const double cases[][2] = {{1e-4, 0}, {1e4, 0}, {1, 1e7}, {1e-3, 100}};
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        Image image = draw_every_way(still_life(cases[k][0], cases[k][1], 1, 4, 1));
        int wrong = 0;
        for (size_t i = 0; i < image.pixels.count; i++)
            wrong += abs(image.pixels.items[i] - plain.pixels.items[i]) > 1;
        assert_in_range(wrong, 0, 6);
        free(image.pixels.items);
    }
    free(plain.pixels.items);
}

static void every_colour_byte_comes_back_under_a_white_sky(void **unused) {
    for (int value = 0; value < 256; value += 3) {
        Image image = draw_every_way(json_text(
            "{'render': {'mode': 'phong', 'width': 3, 'height': 3}, 'lights': [], 'sky': {'color':"
            " '#ffffff', 'intensity': 1}, 'bodies': [{'material':"
            " {'color': '#%02x%02x%02x'}}]}",
            value, (value + 1) % 256, (value + 2) % 256));
        for (int channel = 0; channel < 3; channel++)
            assert_int_equal(pixel_at(&image, 1, 1)[channel], (value + channel) % 256);
        free(image.pixels.items);
    }
}

static void flat_surfaces_have_no_acne_in_grazing_light(void **unused) {
    const char *floors[] = {"'shape': 'plane'",
                            "'shape': 'box', 'size': [9000, 2, 9000], 'position': [0, -1, 0]"};
    for (int k = 0; k < 2; k++) {
        Image image = draw_every_way(json_text(
            "{'render': {'mode': 'phong', 'width': 200, 'height': 100, 'samples': 1}, 'sky': "
            "{'intensity': 0}, "
            "'camera':"
            " {'position': [3, 2, 1], 'look_at': [9, 0, 3], 'fov': 34}, 'lights': [{'direction':"
            " [1, -0.01, 0], 'intensity': 50}], 'bodies': [{%s, 'material': {'color': "
            "'#ffffff'}}]}",
            floors[k]));
        for (size_t i = 0; i < image.pixels.count; i++)
            assert_near(image.pixels.items[i], encoded(0.5), 0.51);
        free(image.pixels.items);
    }
}

static void from_inside_a_body_its_inner_surface_is_lit(void **unused) {
    const char *shapes[] = {"'radius': 2", "'shape': 'box', 'size': [9, 9, 4]"};
    for (int k = 0; k < 2; k++) {
        Image image = draw_every_way(json_text(
            "{'render': {'mode': 'phong', 'width': 5, 'height': 5, 'samples': 1}, 'sky': "
            "{'intensity': 0}, 'camera':"
            " {'position': [0, 0, 1], 'look_at': [0, 0, 0]}, 'lights': [{'type': 'point', "
            "'intensity': 1},"
            " {}], 'bodies': [{%s, 'material': {'color': '#ffffff'}}]}",
            shapes[k]));
        assert_near(pixel_at(&image, 2, 2)[0], encoded(1 / 4.0), 0.51);
        free(image.pixels.items);
    }
}

static void coincident_surfaces_show_the_first_body(void **unused) {
    Image image = draw_every_way(json_text(
        "{'render': {'mode': 'phong', 'width': 40, 'height': 40}, 'lights': [], 'sky': {'color': "
        "'#ffffff', "
        "'intensity': 1},"
        " 'bodies': [{'material': {'color': '#ff0000'}}, {'material': {'color': '#0000ff'},"
        " 'generate': {'type': 'grid', 'count': [30, 1, 1], 'spacing': 0}}]}"));
    for (size_t i = 0; i < image.pixels.count; i += 3)
        assert_int_equal(image.pixels.items[i], 255);
    assert_int_equal(pixel_at(&image, 20, 20)[2], 0);
    free(image.pixels.items);
}

static void a_dense_cloud_is_the_same_for_every_packet_width(void **unused) {
    Image image = draw_every_way(json_text(
        "{'render': {'mode': 'phong', 'width': 333, 'height': 187, 'samples': 1}, 'sky': "
        "{'backdrop': {'haze': 30}},"
        " 'materials': {'m': {'reflect': 0.6, 'specular': 1, 'bevel': 0.01, 'variation': 0.3, "
        "'pattern': {}}},"
        " 'bodies': [{'shape': 'plane', 'material': 'm'}, {'radius': 0.04, 'material': 'm', "
        "'generate':"
        " {'type': 'fill', 'count': 3000, 'min': [-1, 0, -1], 'max': [1, 2, 1], 'smallest': 0.01}},"
        " {'shape': 'box', 'size': [0.1, 0.1, 0.1], 'position': [2, 0.5, 0], 'material': 'm',"
        " 'generate': {'type': 'grid', 'count': [10, 10, 10]}}]}"));
    assert_int_equal(image.pixels.count, 333 * 187 * 3);
    free(image.pixels.items);
}

#define CHECKER                                                                                    \
    "'lights': [], 'sky': {'color': '#ffffff', 'intensity': 1}, 'materials': {'m': {'color':"      \
    " '#ffffff', 'pattern': {'color': '#000000', 'size': 1}}}"

static void a_checker_turns_with_its_body(void **unused) {
    for (int quarters = 0; quarters < 4; quarters++) {
        Image image = draw_every_way(json_text(
            "{'render': {'mode': 'phong', 'width': 32, 'height': 32}, " CHECKER
            ", 'camera': {'position': [0, 0, 2],"
            " 'look_at': [0, 0, 0]}, 'bodies': [{'material': 'm', 'rotation': {'axis': [0, 0, 1],"
            " 'degrees': %d}}]}",
            90 * quarters));
        assert_int_equal(pixel_at(&image, 20, 12)[0], quarters % 2 ? 0 : 255);
        assert_int_equal(pixel_at(&image, 12, 12)[0], quarters % 2 ? 255 : 0);
        free(image.pixels.items);
    }
}

static void a_distant_checker_fades_to_its_mean(void **unused) {
    Image image = draw_every_way(
        json_text("{'render': {'mode': 'phong', 'width': 64, 'height': 200, 'samples': 1}, " CHECKER
                  ", 'camera': {'position': [1000.3, 1, 0], 'look_at': [1000.5, 1, -1]},"
                  " 'bodies': [{'shape': 'plane', 'material': 'm'}]}"));
    for (int x = 0; x < 64; x++)
        for (int y = 100; y < 108; y++)
            assert_near(pixel_at(&image, x, y)[0], encoded(0.5), 0.51);
    // This pixel sees (1000.8, 0, -2.7), where the floors of x and z have an odd sum.
    assert_int_equal(pixel_at(&image, 32, 199)[0], 0);
    free(image.pixels.items);
}

static void the_automatic_camera_frames_everything_and_alpha_is_coverage(void **unused) {
    Random random = {1};
    for (int trial = 0; trial < 12; trial++) {
        Vec3 far = vec3_scale(random_direction(&random), 5);
        Image image = draw_every_way(json_text(
            "{'render': {'mode': 'phong', 'width': %d, 'height': 90, 'background': 'transparent'}, "
            "'lights': [], "
            "'sky':"
            " {'color': '#ffffff', 'intensity': 1}, 'materials': {'m': {'color': '#804020'}},"
            " 'camera': {'up': [0, %d, %d]}, 'bodies': [{'radius': 1, 'material': 'm'},"
            " {'shape': 'box', 'position': %v, 'fixed': true, 'material': 'm'}]}",
            50 + 10 * trial, trial % 2, 1 - trial % 2, XYZ(far)));
        double max_offset = 0;
        int partial = 0;
        for (int i = 0; i < image.width * image.height; i++) {
            int x = i % image.width, y = i / image.width;
            const uint8_t *pixel = pixel_at(&image, x, y);
            if (!pixel[3])
                continue;
            assert_memory_equal(pixel, "\x80\x40\x20", 3); // straight alpha: edges keep the colour
            partial += pixel[3] < 255;
            max_offset = fmax(max_offset, fmax(fabs(2 * (x + 0.5) / image.width - 1),
                                               fabs(2 * (y + 0.5) / 90 - 1)));
        }
        assert_near(max_offset, 0.89, 0.04);
        assert_true(partial > 10);
        free(image.pixels.items);
    }
}

static void no_plane_hides_the_run_from_the_default_camera_or_suns(void **unused) {
#define WALL(axis, degrees, position)                                                              \
    "{'shape': 'plane', 'material': 'm', 'position': " position ", 'rotation': {'axis': " axis     \
    ", 'degrees': " degrees "}}, "
#define FLOOR WALL("[0, 0, 1]", "0", "[0, -1, 0]")
#define CEILING WALL("[0, 0, 1]", "180", "[0, 1, 0]")
#define SIDES WALL("[0, 0, 1]", "90", "[1, 0, 0]") WALL("[0, 0, 1]", "-90", "[-1, 0, 0]")
#define ENDS WALL("[1, 0, 0]", "90", "[0, 0, -1]") WALL("[1, 0, 0]", "-90", "[0, 0, 1]")
    const char *rooms[] = {WALL("[0, 0, 1]", "70", "[1, 0, 0]"), FLOOR CEILING, FLOOR SIDES,
                           FLOOR SIDES ENDS, FLOOR CEILING SIDES ENDS};
    for (size_t i = 0; i < COUNT_OF(rooms); i++) {
        Image image = draw_every_way(json_text(
            "{'render': {'mode': 'phong', 'width': 21, 'height': 21}, 'sky': {'intensity': 0},"
            " 'materials': {'m': {'color': '#0000ff'}},"
            " 'bodies': [%s{'material': {'color': '#ff0000'}}]}",
            rooms[i]));
        assert_in_range(pixel_at(&image, 10, 10)[0], 140, 255);
        free(image.pixels.items);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pictures_follow_the_formula),
        cmocka_unit_test(scale_and_place_do_not_change_a_picture),
        cmocka_unit_test(every_colour_byte_comes_back_under_a_white_sky),
        cmocka_unit_test(flat_surfaces_have_no_acne_in_grazing_light),
        cmocka_unit_test(from_inside_a_body_its_inner_surface_is_lit),
        cmocka_unit_test(coincident_surfaces_show_the_first_body),
        cmocka_unit_test(a_dense_cloud_is_the_same_for_every_packet_width),
        cmocka_unit_test(a_checker_turns_with_its_body),
        cmocka_unit_test(a_distant_checker_fades_to_its_mean),
        cmocka_unit_test(the_automatic_camera_frames_everything_and_alpha_is_coverage),
        cmocka_unit_test(no_plane_hides_the_run_from_the_default_camera_or_suns),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
