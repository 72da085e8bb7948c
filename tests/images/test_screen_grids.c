// Screen grids must give exactly the pixels that BVH traversal gives.
#include "tests/support/check.h"
#include "tests/support/drawing.h"
#include "tests/support/frame_fixture.h"

static const char *const CROWDS[] = {
    // Tumbling boxes and balls, with glass among them.
    "{'shape': 'box', 'size': [0.5, 0.1, 0.3], 'spin': [3, 9, 1], 'generate': {'type': 'fill', "
    "'count': 60, 'speed': 4,"
    " 'min': [-3, 0, -3], 'max': [3, 3, 3]}}, {'radius': 0.2, 'material': 'glass', 'generate': "
    "{'type': 'fill', 'count': 20,"
    " 'speed': 6, 'min': [-3, 0, -3], 'max': [3, 3, 3]}}",
    // Specks all round the camera, a slab under them, and an outlier that makes the sun's grid
    // wrap.
    "{'radius': 0.1, 'generate': {'type': 'fill', 'count': 1500, 'smallest': 0.01, 'min': [-5, 0, "
    "-5], 'max': [5, 4, 9]}},"
    " {'shape': 'box', 'size': [40, 0.1, 40], 'fixed': true}, {'position': [9000, 5, 0]}",
    // So many in one place that their cells fall back to the BVHs.
    "{'radius': 0.3, 'position': [0, 1, 0], 'generate': {'type': 'grid', 'count': [700, 1, 1], "
    "'spacing': 0.0003}},"
    " {'shape': 'box', 'position': [2, 0.5, 0]}",
    // Long spinning planks, some passing the camera, whose silhouettes are far from rectangles.
    "{'shape': 'box', 'size': [5, 0.05, 0.3], 'rotation': {'axis': [1, 2, 3], 'degrees': 50}, "
    "'spin': [2, 4, 5], 'velocity': [3, 1, 0], 'generate': {'type': 'grid', 'count': [3, 2, 4], "
    "'spacing': [2, 1, 4]}},"
    " {'shape': 'box', 'size': [0.3, 6, 0.1], 'rotation': {'axis': [1, 0, 2], 'degrees': 40}, "
    "'velocity': [-9, 0, 2], 'generate': {'type': 'grid', 'count': [4, 1, 2], 'spacing': 2}}",
    // Bodies that contain the camera, and each cover the whole image.
    "{'radius': 30, 'material': 'glass', 'generate': {'type': 'grid', 'count': [3, 1, 1], "
    "'spacing': 1}}, {'position': [0, 1, 0]}",
};

static const char *const CAMERAS[] = {
    "",
    ", 'fov': 150",
    ", 'projection': 'orthographic', 'view_height': 3",
    ", 'orbit': 50",
    ", 'aperture': 0.6, 'focus': 4",
    ", 'projection': 'orthographic', 'view_height': 3, 'aperture': 0.6, 'orbit': 20"};

static Image render_fixture(FrameFixture *fixture) {
    Image image = {0};
    renderer_draw(fixture->movie_context.cpu, &fixture->renderer.frame_scene,
                  &fixture->renderer.buffers, &image);
    return image;
}

static void screen_grids_change_no_pixel(void **unused) {
    for (size_t trial = 0; trial < COUNT_OF(CROWDS) * COUNT_OF(CAMERAS); trial++) {
        size_t crowd = trial % COUNT_OF(CROWDS), camera = trial / COUNT_OF(CROWDS);
        FrameFixture *fixture = frame_fixture_create(json_text(
            "{'time': {'duration': 0.1, 'fps': 10}, 'physics': {'collisions': false}, 'render': "
            "{'width': 120, 'height': 70,"
            " 'samples': 1, 'depth': 2, 'mode': '%s', 'shutter': %d, " LINEAR_OUTPUT
            "}, 'lights': [{'direction': [1, -0.4, 0.3]},"
            " {'direction': [0, -1, 0]}], 'camera': {'position': [1, 3, 7], 'look_at': [0, 1, "
            "0]%s},"
            " 'bodies': [{'shape': 'plane'}, %s]}",
            (crowd + camera) % 2 ? "path" : "phong", camera != 1, CAMERAS[camera], CROWDS[crowd]));
        FrameScene *frame_scene = &fixture->renderer.frame_scene;
        assert_true(frame_scene->grids[0].is_built && frame_scene->lights.items[0].grid);
        Image with = render_fixture(fixture);
        frame_scene->grids[0].is_built = false;
        for (size_t i = 0; i < frame_scene->lights.count; i++)
            frame_scene->lights.items[i].grid = NULL;
        Image without = render_fixture(fixture);
        check(memcmp(with.pixels.items, without.pixels.items, with.pixels.count) == 0,
              "crowd %zu differs with camera %zu: %.1f dB", crowd, camera,
              image_psnr(&with, &without));
        image_free(&with);
        image_free(&without);
        frame_fixture_free(fixture);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(screen_grids_change_no_pixel),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
