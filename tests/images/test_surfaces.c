// Imported surfaces in pictures, against closed forms and against the same solid drawn otherwise.
#include "core/geom/tessellate.h"
#include "core/model/color_scale.h"
#include "tests/support/check.h"
#include "tests/support/drawing.h"
#include "tests/support/glb_player.h"
#include "tests/support/mesh_stream.h"
#include "tests/support/model_fixture.h"

enum { SIDE = 64 };

// FRONT_VIEW shows from -1 to 1. Under WHITE_SKY, what is convex and matte shows its own colour.
#define SCENE(trajectory, keys, render)                                                            \
    "{'trajectory': {'file': 'a.npy', 'up': 'y', 'material': {'specular': 0" trajectory            \
    "}}, " FRONT_VIEW ", " keys                                                                    \
    ", 'overlay': {'color_bar': false}, 'render': {'width': 64, 'height': 64, " LINEAR_OUTPUT      \
    ", " render "}}"

static double x_of(int column) { return (column + 0.5) * 2 / SIDE - 1; }

static Image draw_at(char *json, long frame) {
    MovieFixture *movie = movie_fixture_create(json);
    Image image = draw_frame(movie, frame);
    movie_fixture_free(movie);
    return image;
}

static double stored_value(const Image *image, int x, int y, size_t channel) {
    return image_value(image, 3 * (size_t)(y * SIDE + x) + channel) / 65535.0;
}

// A soup, with every other triangle wound the wrong way.
static void write_soup(Shape shape, int sides, Quat turn) {
    Mesh mesh = tessellate(shape, sides), soup = {0};
    for (uint32_t i = 0; i < mesh.triangles.count; i++) {
        for (int k = 0; k < 3; k++)
            ARRAY_PUSH(soup.points, quat_rotate(turn, mesh_facet(&mesh, i).at[k]));
        ARRAY_PUSH(soup.triangles, (Triangle){{3 * i, 3 * i + 1 + i % 2, 3 * i + 2 - i % 2}});
    }
    remove("a.npy");
    append_mesh_frame("a.npy", (MeshFrame){0, &soup});
    mesh_free(&mesh);
    mesh_free(&soup);
}

static Vec3 normal_at(const Image *image, int x, int y) {
    return vec3_sub(vec3_scale((Vec3){stored_value(image, x, y, 0), stored_value(image, x, y, 1),
                                      stored_value(image, x, y, 2)},
                               2),
                    vec3_splat(1));
}

static void a_tessellated_sphere_has_a_spheres_depth_and_normals(void **unused) {
    enum { SIDES = 32 };
    const double radius = 0.9, sagitta = radius * (1 - cos(sqrt(2) * PI / SIDES));
    write_soup(shape_sphere(radius), SIDES, QUAT_IDENTITY);
    Image depth = draw_at(json_text(SCENE("", WHITE_SKY, "'pass': 'depth', 'far': 16")), 0),
          normals = draw_at(json_text(SCENE("", WHITE_SKY, "'pass': 'normal'")), 0);
    for (int i = 0; i < SIDE * SIDE; i++) {
        int x = i % SIDE, y = i / SIDE;
        double across = hypot(x_of(x), x_of(y)), z = sqrt(radius * radius - across * across);
        if (across > radius)
            assert_near(stored_value(&depth, x, y, 0), 1, 0);
        if (across > 0.8 * radius)
            continue;
        assert_near(16 * stored_value(&depth, x, y, 0), 9 - z + sagitta, 1.1 * sagitta);
        // A facet's own normal would be off by up to 0.14.
        assert_below(vec3_distance(normal_at(&normals, x, y),
                                   vec3_scale((Vec3){x_of(x), -x_of(y), z}, 1 / radius)),
                     0.02);
    }
    image_free(&depth);
    image_free(&normals);
}

static void a_cubes_edges_stay_sharp(void **unused) {
    write_soup((Shape){SHAPE_BOX, vec3_splat(0.6)}, 4, quat_from_turns(vec3_axis(1), 0.125));
    Image normals = draw_at(json_text(SCENE("", WHITE_SKY, "'pass': 'normal'")), 0);
    for (int x = 8; x < SIDE - 8; x++)
        assert_below(vec3_distance(normal_at(&normals, x, 20),
                                   vec3_normalize((Vec3){x < SIDE / 2 ? -1 : 1, 0, 1})),
                     1e-3);
    image_free(&normals);
}

// Two triangles that fill the view, whose value is their x.
static void append_square(double time, double shift, double heat, const char *types) {
    Mesh grid = grid_mesh(1, 2);
    double values[4];
    for (size_t i = 0; i < 4; i++) {
        grid.points.items[i] = vec3_add(grid.points.items[i], (Vec3){shift - 1, -1, 0});
        values[i] = heat + grid.points.items[i].x;
    }
    append_mesh_frame("a.npy", (MeshFrame){time, &grid, .values = values, .types = types});
    mesh_free(&grid);
}

static void each_point_has_the_colour_of_its_own_value(void **unused) {
    const double coat = 0.08 * 0.15; // what a recoloured body mirrors of the sky
    append_square(0, 0, 0, NULL);
    Image image = draw_at(
        json_text(SCENE("", WHITE_SKY,
                        "'samples': 64, 'color_by': 'heat', 'color_min': -0.5, 'color_max': 0.75")),
        0);
    for (int x = 2; x < SIDE - 2; x++) {
        Vec3 shown = {0}, wanted = color_map_at(MAP_VIRIDIS, (x_of(x) + 0.5) / 1.25);
        for (int y = 8; y < 56; y++)
            shown = vec3_add_scaled(shown, light_at(&image, x, y), 1. / 48);
        wanted = (Vec3){linear_of(wanted.x), linear_of(wanted.y), linear_of(wanted.z)};
        assert_below(vec3_distance(shown, vec3_lerp(wanted, vec3_splat(1), coat)), 0.02);
    }
    image_free(&image);
}

static void types_do_not_blend(void **unused) {
    append_square(0, 0, 0, "abab");
    Image image = draw_at(
        json_text(
            SCENE("",
                  WHITE_SKY
                  ", 'display': {'types': {'a': {'color': '#ff0000'}, 'b': {'color': '#0000ff'}}}",
                  "'samples': 4")),
        0);
    Vec3 left = light_at(&image, 28, 32), right = light_at(&image, 36, 32);
    assert_true(left.x > 0.5 && left.z < 1e-3 && right.z > 0.5 && right.x < 1e-3);
    image_free(&image);
}

static void loose_points_are_drawn_and_vertices_are_not(void **unused) {
    Vec3 points[] = {{-0.8, -0.8, 0}, {0, -0.8, 0}, {-0.8, 0, 0}, {0.5, 0.5, 0}};
    append_mesh_frame("a.npy", (MeshFrame){0, &(Mesh){{points, 4}, {&(Triangle){{0, 1, 2}}, 1}}});
    const char *radius = "trajectory.radius=0.3";
    MovieFixture *movie = movie_fixture_create_with(
        json_text(SCENE(", 'color': '#000000'", WHITE_SKY, "'samples': 16")),
        (Overrides){&radius, 1});
    Image image = draw_frame(movie, 0);
    movie_fixture_free(movie);
    assert_near(4 * (1 - mean_light(&image).y), 0.8 * 0.8 / 2 + PI * 0.3 * 0.3, 0.005);
    image_free(&image);
}

static void a_closed_glass_surface_refracts_as_a_ball_does(void **unused) {
    write_soup(shape_sphere(0.9), 64, QUAT_IDENTITY);
#define GLASS "'transmission': 1, 'ior': 1.5, 'roughness': 0, 'color': '#ffffff', 'variation': 0"
#define SKY                                                                                        \
    "'lights': [], 'sky': {'type': 'gradient', 'zenith': '#ffffff', 'horizon': '#808080', "        \
    "'ground': '#000000'}"
    Image surface = draw_at(json_text(SCENE(", " GLASS, SKY, "'samples': 32")), 0);
    remove("a.npy");
    append_mesh_frame("a.npy", (MeshFrame){0, &(Mesh){.points = {&(Vec3){0}, 1}}});
    const char *radius = "trajectory.radius=0.9";
    MovieFixture *movie = movie_fixture_create_with(
        json_text(SCENE(", " GLASS, SKY, "'samples': 32")), (Overrides){&radius, 1});
    Image ball = draw_frame(movie, 0);
    movie_fixture_free(movie);
    assert_below(30, image_psnr(&surface, &ball));
    image_free(&surface);
    image_free(&ball);
}

// Its edge sweeps over half of the view while the shutter is open, so its cover is a ramp.
static void a_moving_surface_is_blurred_but_not_across_a_remeshing(void **unused) {
    for (int k = 0; k < 3; k++)
        append_square(k, k, 0, NULL);
    Mesh other = grid_mesh(2, 1);
    append_mesh_frame("a.npy", (MeshFrame){3, &other, .values = (double[9]){0}});
    mesh_free(&other);
#define BLURRED SCENE(", 'color': '#000000'", WHITE_SKY, "'samples': 64, 'shutter': 1, 'fps': 1")
    Image moving = draw_at(json_text(BLURRED), 1), switched = draw_at(json_text(BLURRED), 3);
    for (int x = 1; x < SIDE - 1; x++) {
        double light = 0;
        for (int y = 8; y < 24; y++)
            light += light_at(&moving, x, y).y / 16;
        assert_near(light, scalar_clamp(0.5 - x_of(x), 0, 1), 0.03);
    }
    assert_near(mean_light(&switched).y, 0.75, 0.005);
    image_free(&moving);
    image_free(&switched);
}

// The surface is still but for a change of colour, and then of faces, in single frames.
static void a_film_shows_every_change_and_any_frame_alone_is_the_same(void **unused) {
    for (int k = 0; k < 17; k++) {
        Mesh grid = grid_mesh(k == 11 ? 3 : 4, 1);
        double values[25] = {[12] = k == 6};
        grid.points.items[5].z = k == 11 ? 0.4 : 0.1;
        append_mesh_frame("a.npy", (MeshFrame){k / 30., &grid, .values = values});
        mesh_free(&grid);
    }
#define FLAGS " --size 48x32 --color-by heat --set overlay.color_bar=false"
    shell_ok("topple render a.npy -o all" FLAGS
             " && topple render a.npy -o traced --set render.reuse=false" FLAGS
             " && for k in 6 11 12; do topple render a.npy -o part --frame $k --threads 3" FLAGS
             " || exit; done && cd part && for f in *.png; do cmp $f ../all/$f || exit; done");
    for (int k = 6; k <= 11; k += 5) {
        char *paths[] = {text_format("all/frame_%05d.png", k),
                         text_format("traced/frame_%05d.png", k)};
        Image shown = read_image(paths[0]), traced = read_image(paths[1]),
              still = read_image("traced/frame_00000.png");
        assert_below(image_psnr(&still, &traced) + 6, image_psnr(&shown, &traced));
        image_free(&shown);
        image_free(&traced);
        image_free(&still);
        free(paths[0]);
        free(paths[1]);
    }
}

static void gltf_has_morph_targets_or_a_mesh_for_each_snapshot(void **unused) {
    Mesh grid = grid_mesh(2, 1);
    for (int k = 0; k < 4; k++) {
        grid.points.items[4].z = 0.1 * k * k;
        append_mesh_frame("a.npy", (MeshFrame){k, &grid});
    }
    mesh_free(&grid);
    shell_ok("topple export a.npy --up y -o a.glb");
    GlbFile glb = glb_file_read("a.glb");
    int node = glb_node_named(&glb, "surface.0");
    assert_int_equal(cJSON_GetArraySize(json_at(glb.json, "meshes")), 1);
    for (int k = 0; k < 4; k++)
        assert_near(vec3_distance(glb_bounds_at(&glb, node, k).max, (Vec3){1, 1, 0.1 * k * k}), 0,
                    2e-3);
    glb_file_free(&glb);
    grid = grid_mesh(3, 2);
    append_mesh_frame("a.npy", (MeshFrame){4, &grid});
    mesh_free(&grid);
    shell_ok("topple export a.npy --up y -o b.glb");
    glb = glb_file_read("b.glb");
    for (int k = 0; k < 5; k++) {
        char name[16];
        snprintf(name, sizeof name, "surface.%d", k);
        for (int time = 0; time < 5; time++)
            assert_near(glb_scale_at(&glb, glb_node_named(&glb, name), time).x, time == k, 0);
    }
    assert_near(glb_bounds_at(&glb, glb_node_named(&glb, "surface.4"), 4).max.x, 2, 1e-6);
    glb_file_free(&glb);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_tessellated_sphere_has_a_spheres_depth_and_normals),
        SCRATCH_TEST(a_cubes_edges_stay_sharp),
        SCRATCH_TEST(each_point_has_the_colour_of_its_own_value),
        SCRATCH_TEST(types_do_not_blend),
        SCRATCH_TEST(loose_points_are_drawn_and_vertices_are_not),
        SCRATCH_TEST(a_closed_glass_surface_refracts_as_a_ball_does),
        SCRATCH_TEST(a_moving_surface_is_blurred_but_not_across_a_remeshing),
        SCRATCH_TEST(a_film_shows_every_change_and_any_frame_alone_is_the_same),
        SCRATCH_TEST(gltf_has_morph_targets_or_a_mesh_for_each_snapshot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
