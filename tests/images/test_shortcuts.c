// Screen grids must change no pixel, and adaptive sampling none visibly.
#include "tests/support/check.h"
#include "tests/support/drawing.h"
#include "tests/support/staging.h"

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
    "", ", 'fov': 150", ", 'projection': 'orthographic', 'view_height': 3", ", 'orbit': 50"};

static Image render_fixture(FrameFixture *fixture) {
    Image image = {0};
    renderer_draw(fixture->movie_context.cpu, fixture->frame_scene, &fixture->renderer.canvas, &image);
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
        FrameScene *frame_scene = &fixture->renderer.stage;
        assert_true(frame_scene->curtains[0].is_hung && frame_scene->lights.items[0].grid);
        Image with = render_fixture(fixture);
        frame_scene->curtains[0].is_hung = false;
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

static char *still_life(const char *render, const char *more) {
    return json_text("{'time': {'duration': 0}, 'render': {'width': 300, 'height': 170, 'mode': "
                     "'phong', %s}, 'camera': {'position':"
                     " [2, 3, 6], 'look_at': [0, 0.7, 0]}, 'materials': {'m': {'specular': 0.6, "
                     "'shininess': 80, 'reflect': 0.3}},"
                     " 'bodies': [{'shape': 'plane', 'material': {}}, {'shape': 'box', 'size': "
                     "[0.6, 0.3, 0.3], 'material': {}, 'generate':"
                     " {'type': 'wall', 'length': 3, 'rows': 4, 'gap': 0.01}}, {'radius': 0.4, "
                     "'material': 'm', 'generate': {'type':"
                     " 'fill', 'count': 12, 'min': [-3, 0, -2], 'max': [3, 2, 3]}}%s]}",
                     render, more);
}

static void adaptive_sampling_is_close_to_the_whole_grid(void **unused) {
    const char *const cases[][2] = {{"'samples': 4, 'adaptive': true", "'samples': 4"},
                                    {"'samples': 9, 'adaptive': true", "'samples': 9"},
                                    {"'samples': 25, 'adaptive': true, 'background': 'transparent'",
                                     "'samples': 25, 'background': 'transparent'"}};
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        Image adaptive = draw_every_way(still_life(cases[k][0], "")),
              whole = draw(still_life(cases[k][1], ""));
        assert_below(55, image_psnr(&adaptive, &whole));
        assert_below(image_psnr(&adaptive, &whole), 200); // it did trace less
        image_free(&adaptive);
        image_free(&whole);
    }
}

static void a_hair_is_not_lost_between_the_pixels(void **unused) {
    const char *hair = ", {'shape': 'box', 'size': [0.008, 2, 0.008], 'position': [1, 1, 3.5]}";
    Image adaptive = draw(still_life("'samples': 16, 'adaptive': true", hair));
    Image whole = draw(still_life("'samples': 16, 'adaptive': false", hair));
    assert_memory_equal(adaptive.pixels.items, whole.pixels.items, whole.pixels.count);
    image_free(&adaptive);
    image_free(&whole);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(screen_grids_change_no_pixel),
        cmocka_unit_test(adaptive_sampling_is_close_to_the_whole_grid),
        cmocka_unit_test(a_hair_is_not_lost_between_the_pixels),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
