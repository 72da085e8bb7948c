// Picking, against closed forms.
#include "core/math/random.h"
#include "tests/support/check.h"
#include "tests/support/drawing.h"
#include "tests/support/mesh_stream.h"
#include "tests/support/picture_fixture.h"

enum { WIDTH = 200, HEIGHT = 100 };

// It looks down the z axis. At z = 0, a metre is 10 pixels in either projection.
#define CAMERA(keys)                                                                               \
    "'camera': {'position': [0, 0, 5], 'look_at': [0, 0, 0], " keys "}, 'time': {'duration': 0.5}"
#define PERSPECTIVE CAMERA("'fov': 90")
#define ORTHOGRAPHIC CAMERA("'projection': 'orthographic', 'view_height': 10")
#define WEIGHTLESS ", 'physics': {'gravity': [0, 0, 0], 'collisions': false}"

static PictureFixture *open_scene(char *json) {
    write_scene("scene.json", json);
    return picture_fixture_open("scene.json", NULL, 1);
}

// Through that point of the plane z = 0.
static Pick pick_in(PictureFixture *fixture, Shot shot, double x, double y) {
    Pick pick;
    Error error = {"cancelled"};
    assert_ok(pictures_pick(fixture->pictures, &shot, WIDTH / 2.0 + 10 * x, HEIGHT / 2.0 - 10 * y,
                            &pick, &error) == PICTURE_DONE);
    return pick;
}

static Pick pick_at(PictureFixture *fixture, double x, double y) {
    return pick_in(fixture, (Shot){0, 0, WIDTH, HEIGHT}, x, y);
}

static void check_pick(Pick pick, const char *name, Vec3 point) {
    check(pick.body.exists, "nothing is picked in place of %s", name);
    assert_string_equal(pick.body.name, name);
    check(vec3_distance(pick.point, point) < 1e-4, "%s is hit at %g %g %g, not %g %g %g", name,
          XYZ(pick.point), XYZ(point));
}

#define BALL                                                                                       \
    WEIGHTLESS ", 'bodies': [{'name': 'ball', 'radius': 1.5, 'mass': 7, 'position': [1, 0, 0], "   \
               "'velocity': [4, 3, 0]}]}"

static void a_ray_meets_a_moving_sphere_where_geometry_says(void **unused) {
    Random random = {1};
    Vec3 centre = {3, 1.5, 0};
    for (int is_parallel = 0; is_parallel < 2; is_parallel++) {
        PictureFixture *fixture = open_scene(is_parallel ? json_text("{" ORTHOGRAPHIC BALL)
                                                         : json_text("{" PERSPECTIVE BALL));
        int hits = 0;
        for (int trial = 0; trial < 200; trial++) {
            Vec3 target = random_in_box(&random, (Vec3){0, -1, 0}, (Vec3){6, 4, 0});
            Vec3 from = is_parallel ? (Vec3){target.x, target.y, 5} : (Vec3){0, 0, 5};
            Vec3 direction = vec3_normalize(vec3_sub(target, from));
            Vec3 offset = vec3_sub(centre, from);
            double along = vec3_dot(offset, direction);
            double square = 1.5 * 1.5 - vec3_dot(offset, offset) + along * along;
            Pick pick = pick_in(fixture, (Shot){-1, 0.5, WIDTH, HEIGHT}, target.x, target.y);
            if (square < -0.01)
                assert_false(pick.body.exists || vec3_is_given(pick.point));
            if (square < 0.01)
                continue;
            hits++;
            check_pick(pick, "ball", vec3_add_scaled(from, direction, along - sqrt(square)));
            assert_near(pick.depth, 5 - pick.point.z, 1e-9);
            assert_vec3_near(pick.body.position, centre, 1e-5);
            assert_vec3_near(pick.body.size, vec3_splat(3), 1e-9);
            assert_near(pick.body.speed, 5, 1e-5);
            assert_near(pick.body.mass, 7, 1e-9);
            assert_near(pick.body.x, WIDTH / 2.0 + 30, 1e-3);
            assert_near(pick.body.y, HEIGHT / 2.0 - 15, 1e-3);
            assert_near(pick.body.radius, 15, 1e-3);
            assert_false(pick.body.is_mass_assumed);
        }
        assert_true(hits > 30);
        picture_fixture_free(fixture);
    }
}

// The renderer leaves out motion that is far under a pixel, so a pick needs the shot's pixels.
static void a_body_that_has_barely_moved_is_found_where_it_is(void **unused) {
    PictureFixture *fixture = open_scene(
        json_text("{" ORTHOGRAPHIC WEIGHTLESS
                  ", 'bodies': [{'name': 'ball', 'radius': 1, 'velocity': [0, 0, 0.1]}]}"));
    check_pick(pick_in(fixture, (Shot){-1, 0.2, WIDTH, HEIGHT}, 0, 0), "ball", (Vec3){0, 0, 1.02});
    picture_fixture_free(fixture);
}

static void only_what_is_shown_is_picked(void **unused) {
    static const struct {
        const char *look, *name;
        double z;
    } cases[] = {
        {"render.mode=path", "front", 2.5},
        {"display.select=z < 1", "back", 0.5},
        {"display.highlight=z < 1", "back", 0.5},
        {"render.cut={\"point\": [0, 0, 1]}", "back", 0.5},
        {"render.cut={\"point\": [0, 0, 2]}", "front", 2},
        {"bodies.front.material={\"opacity\": 0.2}", "back", 0.5},
        {"bodies.front.material={\"opacity\": 0.8}", "front", 2.5},
        {"bodies.front.material=glass", "front", 2.498}, // glass is drawn a little smaller
    };
    write_scene("scene.json",
                json_text("{" PERSPECTIVE WEIGHTLESS ", 'bodies': [{'name': 'front', 'shape': "
                          "'box', 'size': [3, 1, 1], 'position': [0, 0, 2]}, {'name': 'back', "
                          "'radius': 0.5}]}"));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        PictureFixture *fixture = picture_fixture_open("scene.json", cases[i].look, 1);
        check_pick(pick_at(fixture, 0, 0), cases[i].name, (Vec3){0, 0, cases[i].z});
        if (strstr(cases[i].look, "opacity")) // with nothing behind it
            check_pick(pick_at(fixture, 2, 0), "front", (Vec3){1, 0, 2.5});
        picture_fixture_free(fixture);
    }
}

static void a_part_a_skin_or_a_mesh_gives_its_body(void **unused) {
    shell_ok("printf 'v -1 -1 0\\nv 1 -1 0\\nv 0 1 0\\nf 1 2 3\\n' >sail.obj");
    PictureFixture *fixture = open_scene(json_text(
        "{" ORTHOGRAPHIC WEIGHTLESS ", 'bodies': [{'name': 'sail', 'shape': 'mesh', 'file': "
        "'sail.obj', 'fixed': true}, {'name': 'jelly', 'shape': 'box', 'position': [4, 0, 0], "
        "'soft': {'resolution': 2}}, {'name': 'pair', 'shape': 'compound', 'position': [-4, 0, 0],"
        " 'parts': [{'radius': 0.5, 'position': [0, 1, 0]}, {'radius': 0.5, 'position': [0, -1, "
        "0]}]}]}"));
    check_pick(pick_at(fixture, 0.2, -0.5), "sail", (Vec3){0.2, -0.5, 0});
    assert_false(pick_at(fixture, 0.8, 0.8).body.exists);
    check_pick(pick_at(fixture, 4.1, 0.2), "jelly", (Vec3){4.1, 0.2, 0.5});
    check_pick(pick_at(fixture, -4, -1), "pair", (Vec3){-4, -1, 0.5});
    assert_false(pick_at(fixture, -4, 0).body.exists);
    picture_fixture_free(fixture);
}

static void atoms_copies_and_bonds_are_in_the_files_units(void **unused) {
    shell_ok("for step in 0 100; do printf 'ITEM: TIMESTEP\\n%%s\\nITEM: NUMBER OF ATOMS\\n2\\n"
             "ITEM: BOX BOUNDS pp pp pp\\n-3 3\\n-3 3\\n-3 3\\nITEM: ATOMS id type x y z radius vx "
             "vy vz\\n7 1 -1 0 0 0.5 0 2 0\\n9 1 1 0 0 0.5 0 0 0\\n' $step; done >pair.dump");
    PictureFixture *fixture = picture_fixture_open(
        "pair.dump",
        "display={\"radius_scale\": 0.8, \"cell\": {\"replicate\": [2, 1, 1]}, \"bonds\": "
        "{\"cutoff\": 2.5, \"radius\": 0.1}}",
        1);
    Camera camera = picture_fixture_camera(fixture, (Vec3){0, 0, 5}, vec3_splat(0));
    camera.up = (Vec3){0, 1, 0};
    camera.projection = PROJECTION_ORTHOGRAPHIC;
    camera.height = 10;
    Shot shot = {0, 0, WIDTH, HEIGHT, &camera};
    Pick atom = pick_in(fixture, shot, -1, 0), copy = pick_in(fixture, shot, 5, 0);
    check_pick(atom, "7", (Vec3){-1, 0, 0.4});
    assert_vec3_near(atom.body.size, vec3_splat(1), 1e-6);
    assert_near(atom.body.speed, 2, 1e-6);
    assert_true(atom.body.is_mass_assumed && !atom.body.is_size_assumed && !atom.body.is_copy);
    check_pick(copy, "7", (Vec3){5, 0, 0.4});
    assert_true(copy.body.is_copy);
    check_pick(pick_in(fixture, shot, 0.2, 0), "9", (Vec3){0.2, 0, 0.1});
    Aabb3d extent;
    Error error;
    assert_ok(pictures_extent(fixture->pictures, &shot, &extent, &error) == PICTURE_DONE);
    assert_vec3_near(extent.min, ((Vec3){-1.4, -0.4, -0.4}), 1e-5);
    assert_vec3_near(extent.max, ((Vec3){7.4, 0.4, 0.4}), 1e-5);
    picture_fixture_free(fixture);
}

static void a_surface_gives_its_nearest_vertex(void **unused) {
    Mesh mesh = grid_mesh(4, 4);
    append_mesh_frame("sheet.npy", (MeshFrame){0, &mesh});
    mesh_free(&mesh);
    PictureFixture *fixture = picture_fixture_open("sheet.npy", "trajectory.up=y", 1);
    Camera camera = picture_fixture_camera(fixture, (Vec3){0, 0, 5}, vec3_splat(0));
    camera.fov = 90;
    Random random = {2};
    for (int trial = 0; trial < 40; trial++) {
        Vec3 vertex = {1 + trial % 3, 1 + trial / 3 % 3, 0};
        Vec3 point =
            vec3_add(vertex, random_in_box(&random, (Vec3){-0.2, -0.2, 0}, (Vec3){0.2, 0.2, 0}));
        Pick pick = pick_in(fixture, (Shot){0, 0, WIDTH, HEIGHT, &camera}, point.x, point.y);
        assert_true(pick.body.exists);
        assert_vec3_near(pick.point, point, 1e-4);
        assert_vec3_near(pick.body.position, vertex, 1e-6);
    }
    picture_fixture_free(fixture);
}

static void a_marked_body_is_placed_in_every_picture(void **unused) {
    PictureFixture *fixture = open_scene(json_text("{" PERSPECTIVE BALL));
    for (PictureQuality quality = PICTURE_QUICK; quality <= PICTURE_FINAL; quality++) {
        for (uint32_t id = 0; id < 2; id++) {
            Shot shot = {-1, 0.1 * quality, WIDTH, HEIGHT, NULL, 0, true, id};
            Image image = picture_fixture_draw(fixture, &shot, quality);
            const ShownBody *marked = &fixture->picture.marked;
            assert_int_equal(marked->exists, id == 0);
            if (marked->exists)
                assert_near(marked->x, WIDTH / 2.0 + 10 * (1 + 4 * shot.time), 1e-3);
            image_free(&image);
        }
    }
    picture_fixture_free(fixture);
}

static void one_frame_of_positions_has_no_speeds(void **unused) {
    shell_ok("printf '1\\n\\nC 0 0 0\\n' >atom.xyz");
    PictureFixture *fixture = picture_fixture_open("atom.xyz", NULL, 1);
    Shot shot = {0, 0, WIDTH, HEIGHT, .has_marked_body = true};
    Image image = picture_fixture_draw(fixture, &shot, PICTURE_QUICK);
    assert_true(fixture->picture.marked.exists && isnan(fixture->picture.marked.speed));
    image_free(&image);
    picture_fixture_free(fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(one_frame_of_positions_has_no_speeds),
        SCRATCH_TEST(a_ray_meets_a_moving_sphere_where_geometry_says),
        SCRATCH_TEST(a_body_that_has_barely_moved_is_found_where_it_is),
        SCRATCH_TEST(only_what_is_shown_is_picked),
        SCRATCH_TEST(a_part_a_skin_or_a_mesh_gives_its_body),
        SCRATCH_TEST(atoms_copies_and_bonds_are_in_the_files_units),
        SCRATCH_TEST(a_surface_gives_its_nearest_vertex),
        SCRATCH_TEST(a_marked_body_is_placed_in_every_picture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
