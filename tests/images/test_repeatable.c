// The same bytes for any kernel set, thread count and order of frames, with every feature on.
#include "tests/support/check.h"
#include "tests/support/drawing.h"

static Vec3 patchy(double u, double v) {
    return (Vec3){u, v, u > 0.6 && u < 0.7 && v < 0.3 ? 60 : 0.5};
}

#define FALLING "'duration': 0.3, 'fps': 10"
#define LIGHTS                                                                                     \
    "'lights': [{'angle': 4}, {'type': 'point', 'position': [1, 3, 2], 'radius': 0.2, "            \
    "'intensity': 3},"                                                                             \
    " {'type': 'area', 'position': [-2, 3, 0], 'intensity': 4}]"
#define MAP "'sky': {'file': 'patchy.hdr', 'rotation': 40, 'haze': 40}"

static char *busy_scene(const char *render, const char *lighting, const char *camera, bool still) {
    static const char *const materials[] = {
        "'glass'",
        "'frosted'",
        "'gold'",
        "'lamp'",
        "'wood'",
        "'brick'",
        "{'reflect': 0.5, 'specular': 1, 'pattern': {'type': 'grid'}}",
        "{'transmission': 0.5, 'metallic': 0.2, 'pattern': {'file': 'patchy.png'}}"};
    write_map("patchy.hdr", 20, 10, patchy);
    write_png("patchy.png", 20, 10, patchy);
    Bytes bodies = {0};
    for (size_t i = 0; i < 2 * COUNT_OF(materials); i++)
        text_append(&bodies,
                    ", {%s, 'fixed': %s, 'material': %s, 'generate': {'type': 'fill', 'count': 3, "
                    "'seed': %zu, 'min': [-1.5, 0, -1.5], 'max': [1.5, 1.5, 1.5]}}",
                    i % 2 ? "'radius': 0.22" : "'shape': 'box', 'size': [0.4, 0.3, 0.3]",
                    still || i % 3 == 0 ? "true" : "false", materials[i / 2], i);
    char *json = json_text("{'time': {" FALLING "}, 'render': {'width': 53, 'height': 35, %s}, %s,"
                           " 'camera': {'position': [1, 2, 4], 'look_at': [0, 0.6, 0]%s}, "
                           "'bodies': [{'shape': 'plane'}%s]}",
                           render, lighting, camera, (const char *)bodies.items);
    free(bodies.items);
    return json;
}

#define BLURRING ", 'aperture': 0.1, 'orbit': 15"

static void every_kernel_set_and_thread_count_agrees(void **unused) {
    const char *cases[][3] = {
        {"'bits': 16, 'shutter': 1", LIGHTS ", " MAP, BLURRING},
        {"'bits': 16, 'samples': 1", LIGHTS, ""},
        {"'bits': 16, 'samples': 17, 'depth': 2, 'background': 'transparent'", MAP,
         ", 'projection': 'orthographic'"},
        {"'bits': 16, 'samples': 3, 'caustics': true, 'denoise': false, 'shutter': 0.5",
         LIGHTS ", 'sky': {'backdrop': {'haze': 20}}", ""},
        {"'bits': 16, 'mode': 'phong', 'soft_shadows': true, 'ambient_occlusion': true, 'shutter': "
         "1, 'depth': 3",
         LIGHTS ", " MAP, BLURRING},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        MovieFixture *movie =
            movie_fixture_create(busy_scene(cases[i][0], cases[i][1], cases[i][2], false));
        Image image = draw_frame_every_way(movie, 2);
        assert_below(0.05, mean_light(&image).y);
        image_free(&image);
        movie_fixture_free(movie);
    }
}

// The program reuses its buffers from frame to frame, and bodies enter as it goes.
static void a_frame_is_the_same_alone_as_in_its_movie(void **unused) {
    write_scene("busy.json", busy_scene("'shutter': 1", LIGHTS ", " MAP, BLURRING, false));
#define RENDER                                                                                     \
    "topple render busy.json --quiet --set 'bodies.8={\"radius\": 0.1, \"position\": [0, 2, 0], "  \
    "\"material\": \"lamp\", "                                                                     \
    "\"generate\": {\"type\": \"emitter\", \"count\": 9, \"rate\": 30}}' "
    shell_ok(RENDER "-o film --threads 1 && " RENDER "-o odd --frames 1:3:2 --threads 3 && " RENDER
                    "-o alone.png --frame 2");
    shell_ok("cmp film/frame_00001.png odd/frame_00001.png && cmp film/frame_00003.png "
             "odd/frame_00003.png &&"
             " cmp film/frame_00002.png alone.png && differ film/frame_00001.png alone.png");
}

static void a_still_scene_does_not_flicker(void **unused) {
    MovieFixture *movie = movie_fixture_create(
        busy_scene("'shutter': 0.5", LIGHTS ", " MAP, ", 'aperture': 0.1", true));
    Image first = draw_frame(movie, 0);
    for (long frame = 1; frame <= movie_last_frame(movie); frame++) {
        Image image = draw_frame(movie, frame);
        assert_memory_equal(image.pixels.items, first.pixels.items, first.pixels.count);
        image_free(&image);
    }
    image_free(&first);
    movie_fixture_free(movie);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kernel_set_and_thread_count_agrees),
        cmocka_unit_test(a_frame_is_the_same_alone_as_in_its_movie),
        cmocka_unit_test(a_still_scene_does_not_flicker),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
