// Extra instances: soft bodies' skins and joints' geometry.
#include "render/base/color.h"
#include "tests/support/check.h"
#include "tests/support/lathe.h"
#include "tests/support/measures.h"
#include "tools/movie/frame_renderer.h"

typedef Vec3 Deformation(Vec3 point);

static Vec3 sheared(Vec3 p) {
    return (Vec3){1.3 * p.x + 0.4 * p.y, 0.6 * p.y - 0.2 * p.z + 0.1, p.z + 0.3 * p.x};
}
static Vec3 bent(Vec3 p) { return (Vec3){p.x - 0.4 * p.x * p.y, p.y + 0.2 * p.x * p.x, p.z}; }

static Vec3 true_normal(Deformation *deform, Vec3 point, Vec3 normal) {
    Mat3 gradient;
    for (int k = 0; k < 3; k++)
        gradient.column[k] = vec3_sub(deform(vec3_add_scaled(point, vec3_axis(k), 0.5)),
                                      deform(vec3_add_scaled(point, vec3_axis(k), -0.5)));
    Mat3 cofactors = mat3_cofactors(gradient);
    return vec3_normalize(mat3_apply(&cofactors, normal));
}

// The tolerances are in metres and radians. The body has radius 1, or half sides of 1.
static void assert_follows(Shape body, Shape shape, const Pose *local_pose, Deformation *deform,
                           double distance, double angle) {
    SoftBodyDesc soft_desc = {.tet_mesh = tetrahedralize(body, 6)};
    Float3 *nodes = memory_new(soft_desc.tet_mesh.nodes.count, sizeof *nodes);
    for (size_t i = 0; i < soft_desc.tet_mesh.nodes.count; i++)
        nodes[i] = float3_from(deform(soft_desc.tet_mesh.nodes.items[i]));
    Skin skin = skin_make(&soft_desc, body, shape, 0.2, local_pose, 3000);
    RenderMesh mesh = {0};
    skins_deform(&skin, 1, &(MotionSteps){nodes}, false, &mesh);
    for (uint32_t i = 0; i < skin.mesh.triangles.count; i++) {
        uint32_t at = skin.mesh.triangles.items[i].at[0];
        Vec3 rest = skin.mesh.points.items[at], now = vec3_from(mesh.vertices.items[at].position);
        assert_vec3_near(now, deform(rest), distance);
        assert_vec3_near(
            render_mesh_interaction(&mesh, i, now, 0).normal,
            true_normal(deform, rest, vec3_from(skin.mesh.normals.items[3 * (size_t)i])), angle);
    }
    render_mesh_free(&mesh);
    skin_free(&skin);
    tet_mesh_free(&soft_desc.tet_mesh);
    free(nodes);
}

// An affine deformation is followed exactly. In the bend, normals turn by up to 0.6 rad/m, and
// those at the surface have the gradient of the cells beneath, which are a third of a metre deep.
static void a_skin_follows_its_tet_mesh(void **unused) {
    const Shape bodies[] = {shape_sphere(1), {SHAPE_BOX, {1, 1, 1}}, {SHAPE_CYLINDER, {1, 1, 1}}};
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        assert_follows(bodies[i], bodies[i], NULL, sheared, 1e-5, 1e-4);
        assert_follows(bodies[i], bodies[i], NULL, bent, 0.03, 0.2);
    }
    Pose beak = {{0.3, 0.2, 1.1}, quat_from_turns(vec3_axis(0), 0.2)};
    assert_follows(bodies[0], (Shape){SHAPE_CAPSULE, {0.1, 0.4, 0.1}}, &beak, sheared, 1e-5, 1e-4);
    assert_follows(bodies[0], (Shape){SHAPE_CAPSULE, {0.1, 0.4, 0.1}}, &beak, bent, 0.05, 0.2);
}

static void a_soft_ball_at_rest_looks_like_a_rigid_one(void **unused) {
    Image images[2];
    for (int soft = 0; soft < 2; soft++)
        images[soft] = draw(json_text(
            "{'render': {'width': 96, 'height': 64, 'mode': 'phong', 'samples': 16}, 'bodies': "
            "[{'shape': "
            "'plane'}, {'position': [0, 1, 0], 'rotation': {'axis': [1, 1, 0], 'degrees': 30}, "
            "'decorations': [{'shape': 'cone', 'radius': 0.2, 'position': [0, 0.1, 0.55], "
            "'material': "
            "'gold'}]%s}]}",
            soft ? ", 'soft': {}" : ""));
    assert_below(45, image_psnr(&images[0], &images[1]));
    image_free(&images[0]);
    image_free(&images[1]);
}

// A pixel is 2 cm. Only the joints emit light.
#define JOINTS_ALONE                                                                               \
    "'lights': [], " BLACK_SKY ", 'camera': {'position': [0, 0, 5], 'look_at': [0, 0, 0], "        \
    "'projection': 'orthographic', 'view_height': 4}, 'bodies': [{'name': 'bob', 'radius': "       \
    "0.001, "                                                                                      \
    "'position': [1.5, 1, 0], 'material': {'color': '#000000'}%s}]"
#define EMISSIVE "'material': {'color': '#ffffff', 'emission': 0.5}"

static MovieFixture *joint_movie(const char *render, const char *bob, const char *joint) {
    return movie_fixture_create(
        json_text("{'time': {'duration': 0.2, 'fps': 10}, 'physics': {'gravity': [0, -1e-6, 0]}, "
                  "'render': {'width': 200, 'height': 200, 'mode': 'phong', " LINEAR_OUTPUT
                  "%s}, " JOINTS_ALONE ", 'joints': [{'bodies': ['bob'], %s, " EMISSIVE "}]}",
                  render, bob, joint));
}

static Image draw_joint(const char *render, const char *bob, const char *joint, long frame) {
    MovieFixture *movie = joint_movie(render, bob, joint);
    Image image = draw_frame(movie, frame);
    movie_fixture_free(movie);
    return image;
}

// With a = 2, a catenary over 3 m is 4 sinh(0.75) long, and its centre of mass follows from that.
static void a_slack_rope_keeps_its_length_and_hangs_like_a_chain(void **unused) {
    ImageMoments blot = image_moments(
        draw_joint(", 'samples': 16", "",
                   "'type': 'rope', 'anchor': [-1.5, 1, 0], 'length': 3.28927, 'radius': 0.02", 0));
    double length = 4 * sinh(0.75), height = 1 - cosh(0.75) + 3 / length;
    assert_near(blot.total / 0.5 * 0.02 * 0.02, 0.04 * length + PI * 0.02 * 0.02,
                0.01 * 0.04 * length);
    assert_near(blot.y * 0.02, height, 0.01);
    assert_near(blot.x, 0, 0.1);
}

static void the_finest_thread_shows_evenly_in_every_column(void **unused) {
    const char *const renders[] = {", 'adaptive': true", ", 'samples': 1"};
    for (size_t k = 0; k < COUNT_OF(renders); k++) {
        Image image = draw_joint(renders[k], "",
                                 "'type': 'rope', 'anchor': [-1.5, 0.9, 0], 'radius': 1e-5", 0);
        for (int x = 30; x < 170; x++) {
            double sum = 0;
            for (int y = 40; y < 65; y++)
                sum += light_at(&image, x, y).y;
            assert_near(sum, 0.5, 0.13);
        }
        image_free(&image);
    }
}

static void a_joint_vanishes_when_it_is_released(void **unused) {
    for (long frame = 1; frame <= 2; frame++) {
        Image image = draw_joint(
            "", "", "'type': 'spring', 'stiffness': 1e-6, 'anchor': [0, 0, 0], 'release': 0.15",
            frame);
        assert_int_equal(light_range(&image).max > 0, frame == 1);
        image_free(&image);
    }
}

// Its free end goes from x = 1 to x = 0 while the shutter is open, so it is 2 m long on average.
static void a_rod_that_shortens_is_blurred(void **unused) {
    ImageMoments blot = image_moments(
        draw_joint(", 'samples': 16, 'shutter': 1", ", 'velocity': [-10, 0, 0]",
                   "'type': 'distance', 'min': 0, 'anchor': [-1.5, 1, 0], 'radius': 0.04", 1));
    assert_near(blot.total / 0.5 * 0.02 * 0.02, 0.08 * 2 + PI * 0.04 * 0.04, 0.003);
    assert_near(blot.x * 0.02, -1.5 + (4 + 1.0 / 12) / 4, 0.01);
}

static void the_automatic_camera_shows_a_ropes_anchor(void **unused) {
    MovieFixture *movie = movie_fixture_create(
        json_text("{'time': {'duration': 0.2}, 'bodies': [{'radius': 0.05}], 'joints': "
                  "[{'type': 'rope', 'bodies': [0], 'anchor': [0, 2, 0]}]}"));
    Vec3 seen = view_project(&movie->animation.reference_view, (Vec3){0, 2, 0});
    assert_near(seen.y, 0.9, 0.02);
    movie_fixture_free(movie);
}

// A jelly that lands, a glass ring that spins, and a lamp on a spring.
static MovieFixture *mixed_movie(const char *render) {
    write_ring("ring.obj", 12);
    return movie_fixture_create(json_text(
        "{'time': {'duration': 0.3, 'fps': 20}, 'render': {%s}, 'camera': {'position': [0, 2, 9], "
        "'look_at': [0, 1, 0]}, 'bodies': [{'shape': 'plane'}, {'position': [-3, 0.6, 0], "
        "'velocity': [0, -3, 0], "
        "'soft': {'young': 2e4, 'resolution': 3}, 'decorations': [{'shape': 'cone', 'radius': 0.2, "
        "'position': "
        "[0, 0.6, 0]}]}, {'shape': 'mesh', 'file': 'ring.obj', 'scale': 0.4, 'position': [-1.5, 1, "
        "0], "
        "'spin': [9, 0, 0], 'material': 'glass'}, {'name': 'bob', 'shape': 'cylinder', 'radius': "
        "0.2, "
        "'position': [-2, 2, 0], 'material': {'emission': 2}}], 'joints': [{'type': 'spring', "
        "'bodies': "
        "['bob'], 'anchor': [-3, 3, 0], 'stiffness': 500, 'radius': 0.04, 'release': 0.22}]}",
        render));
}

static void every_kernel_set_draws_them_alike(void **unused) {
    const char *const renders[] = {
        "'width': 96, 'height': 54, 'shutter': 1, 'depth': 6",
        "'width': 160, 'height': 90, 'shutter': 1, 'depth': 6, 'mode': 'phong', 'cut': {}"};
    for (size_t k = 0; k < COUNT_OF(renders); k++) {
        MovieFixture *movie = mixed_movie(renders[k]);
        Image image = draw_frame_every_way(movie, 1);
        image_free(&image);
        movie_fixture_free(movie);
    }
}

static void dirty_regions_see_skins_and_joints_change(void **unused) {
    MovieFixture *movie =
        mixed_movie("'width': 434, 'height': 250, 'mode': 'phong', 'samples': 1, 'depth': 2");
    Cpu cpu = {pool_create(1)};
    Error error;
    assert_ok(cpu_choose_isa(NULL, &cpu.isa, &error));
    MovieContext movie_context;
    movie_context_init(&movie_context, &movie->run, &movie->animation, cpu);
    FrameRenderer renderer = {0};
    Image image = {0};
    size_t reused = 0;
    for (long frame = 0; frame <= movie_last_frame(movie); frame++) {
        assert_ok(frame_renderer_render(&renderer, &movie_context, (double)frame, &image, &error));
        Image alone = draw_frame(movie, frame);
        assert_memory_equal(image.pixels.items, alone.pixels.items, alone.pixels.count);
        for (size_t tile = 0; tile < renderer.buffers.phong_tiles.count; tile++)
            reused += renderer.buffers.phong_tiles.items[tile].was_reused;
        image_free(&alone);
    }
    assert_true(reused > 20);
    image_free(&image);
    frame_renderer_free(&renderer);
    movie_context_free(&movie_context);
    pool_destroy(cpu.pool);
    movie_fixture_free(movie);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_skin_follows_its_tet_mesh),
        cmocka_unit_test(a_soft_ball_at_rest_looks_like_a_rigid_one),
        cmocka_unit_test(a_slack_rope_keeps_its_length_and_hangs_like_a_chain),
        cmocka_unit_test(the_finest_thread_shows_evenly_in_every_column),
        cmocka_unit_test(a_joint_vanishes_when_it_is_released),
        cmocka_unit_test(a_rod_that_shortens_is_blurred),
        cmocka_unit_test(the_automatic_camera_shows_a_ropes_anchor),
        cmocka_unit_test(every_kernel_set_draws_them_alike),
        cmocka_unit_test(dirty_regions_see_skins_and_joints_change),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
