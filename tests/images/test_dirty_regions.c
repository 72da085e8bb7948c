// Dirty regions: a frame that reuses tiles of the one before must equal that frame rendered alone.
#include "core/math/random.h"
#include "tests/support/check.h"
#include "tests/support/drawing.h"
#include "tools/movie/frame_renderer.h"

#define BONDED "'display': {'bonds': {'cutoff': 4.2, 'radius': 0.1}}"
#define DUMBBELL                                                                                   \
    ", {'radius': 0.2, 'position': [1, 1, 5], 'fixed': true}, {'radius': 0.2, 'position': [5, 1, " \
    "5], 'drive': {'velocity': [0, 4, 0]}}"

// Each has something that moves, and another way for that to show far from where it is.
static const struct {
    const char *render, *keys, *bodies;
} TRIALS[] = {
    {"", "'lights': [{'direction': [1, -0.15, 0.2]}]", ""},
    {", 'shutter': 1", "'lights': [{'type': 'point', 'position': [-6, 1, 1], 'intensity': 30}]",
     ""},
    {", 'soft_shadows': true", "'lights': [{'direction': [1, -0.3, 0], 'angle': 25}]", ""},
    {", 'ambient_occlusion': true, 'occlusion_distance': 5", "'lights': []", ""},
    {", 'background': 'transparent', 'bits': 16",
     "'lights': [{'direction': [0, -1, 0]}, {'direction': [0, -1, 0.1]}, {'direction': [0.1, -1, "
     "0]},"
     " {'direction': [0, -1, -0.1]}, {'direction': [1, -0.2, 0]}]",
     ""},
    {"", "'lights': []",
     ", {'radius': 1.5, 'position': [4, 1.5, 0], 'fixed': true, 'material': {'reflect': 0.8}}"},
    {"", "'lights': [{'direction': [1, -0.2, 0]}]",
     ", {'radius': 1, 'position': [1, 1, 2], 'fixed': true, 'material': 'glass'},"
     " {'shape': 'box', 'position': [-2, 2, 0], 'velocity': [0, 3, 0], 'material': 'glass'}"},
    // Glass that slides along other glass across a hairline, and a bubble.
    {"", "'lights': [{'direction': [1, -0.4, 0]}], 'physics': {'gravity': [0, 0, 0]}",
     ", {'shape': 'box', 'position': [3, 1, 2], 'fixed': true, 'material': 'glass'},"
     " {'shape': 'box', 'position': [4.003, 1, 0], 'velocity': [0, 0, 4], 'material': 'ice'},"
     " {'radius': 0.2, 'position': [3, 1, 2], 'fixed': true, 'material': {'transmission': 1, "
     "'ior': 1}}"},
    {"", "'lights': [{'direction': [1, -0.2, 0]}]",
     ", {'radius': 1.5, 'position': [4, 1.5, 0], 'fixed': true, 'material': {'reflect': 0.8, "
     "'opacity': 0.5}}, {'shape': 'box', 'position': [-2, 2, 0], 'material': {'opacity': 0.3}}"},
    // Bodies that appear, and a still one that changes only its colour.
    {"", "'rules': [{'on': 'quiet', 'ticks': 5, 'color': {'toward': [1, 0, 0], 'by': 0.5}}]",
     ", {'radius': 0.3, 'position': [4, 0.3, 2]}, {'radius': 0.15, 'position': [2, 3, 0],"
     " 'generate': {'type': 'emitter', 'count': 3, 'rate': 8, 'start': 0.2}}"},
    // A still ball's half of a bond swings after its partner, and then goes.
    {"", BONDED, DUMBBELL},
    {", 'shutter': 1", BONDED, DUMBBELL},
};

static const char *const CAMERAS[] = {"", ", 'projection': 'orthographic', 'view_height': 8",
                                      ", 'aperture': 0.2"};

static MovieFixture *trial_movie(size_t trial, const char *camera, Random *random) {
    Vec3 position = random_in_box(random, (Vec3){-5, 0.6, -2}, (Vec3){-3, 2, 2});
    Vec3 velocity = vec3_scale(random_direction(random), 4);
    return movie_fixture_create(
        json_text("{'time': {'duration': 0.6, 'fps': 15}, 'render': {'mode': 'phong', "
                  "'width': 434, 'height': 250,"
                  " 'samples': %d, 'adaptive': true%s}, %s, 'camera': {'position': "
                  "[0, 4, 13], 'look_at': [0, 1, 0]%s},"
                  " 'bodies': [{'shape': 'plane', 'material': {}}, {'shape': 'box', "
                  "'size': [0.9, 0.3, 0.5], 'position': [%g, %g, %g],"
                  " 'velocity': [%g, %g, %g], 'spin': [1, 5, 3]}%s]}",
                  trial % 2 ? 4 : 1, TRIALS[trial].render, TRIALS[trial].keys, camera,
                  XYZ(position), XYZ(velocity), TRIALS[trial].bodies));
}

static bool same_row(const Image *a, const Image *b, int y) {
    return memcmp(image_row(a, y), image_row(b, y), image_row_bytes(a)) == 0;
}

// Returns the fraction of the tiles that were reused.
static double check_movie(const MovieFixture *movie, size_t trial) {
    static const long order[] = {0, 1, 2, 3, 4, 6, 6, 9, 2};
    Cpu cpu = {pool_create(2)};
    Error error;
    assert_ok(cpu_choose_isa(NULL, &cpu.isa, &error));
    MovieContext movie_context;
    movie_context_init(&movie_context, &movie->run, &movie->animation, cpu);
    FrameRenderer renderer = {0};
    Image image = {0}, before = {0};
    size_t reused = 0;
    for (size_t k = 0; k < COUNT_OF(order); k++) {
        assert_ok(frame_renderer_render(&renderer, &movie_context, order[k], &image, &error));
        Image alone = draw_frame(movie, order[k]);
        for (int y = 0; y < image.height; y++) {
            check(same_row(&image, &alone, y), "trial %zu, frame %ld: row %d is stale", trial,
                  order[k], y);
            if (y < renderer.changed.top || y >= renderer.changed.bottom)
                check(k > 0 && same_row(&image, &before, y), "row %d is said to be unchanged", y);
        }
        for (size_t tile = 0; tile < renderer.buffers.phong_tiles.count; tile++)
            reused += renderer.buffers.phong_tiles.items[tile].was_reused;
        image_free(&before);
        before = alone;
    }
    size_t tile_count = renderer.buffers.phong_tiles.count * COUNT_OF(order);
    image_free(&before);
    image_free(&image);
    frame_renderer_free(&renderer);
    movie_context_free(&movie_context);
    pool_destroy(cpu.pool);
    return tile_count ? (double)reused / (double)tile_count : 0;
}

static void reused_tiles_are_never_stale(void **unused) {
    Random random = {5};
    for (size_t trial = 0; trial < COUNT_OF(TRIALS); trial++) {
        MovieFixture *movie = trial_movie(trial, CAMERAS[trial % COUNT_OF(CAMERAS)], &random);
        assert_below(0.1, check_movie(movie, trial));
        movie_fixture_free(movie);
    }
}

static void a_moving_camera_reuses_nothing(void **unused) {
    MovieFixture *movie = trial_movie(0, ", 'orbit': 0.01", &(Random){6});
    assert_near(check_movie(movie, 0), 0, 0);
    movie_fixture_free(movie);
}

static MovieFixture *creep_movie(double speed) {
    return movie_fixture_create(json_text(
        "{'time': {'duration': 1, 'fps': 1}, 'physics': {'gravity': [0, 0, 0], 'sleep': false}, "
        "'render': {'mode': 'phong', 'width': 100, 'height': 100, 'samples': 1, 'bits': 16},"
        " 'camera': {'position': [0, 0, 5], 'look_at': [0, 0, 0], 'projection': 'orthographic', "
        "'view_height': 2}, 'bodies': [{'velocity': [%g, 0, 0]}]}",
        speed));
}

// A pixel is 2 cm, and 16 bits show a far smaller shift of the shading.
static void only_a_creep_of_under_a_hundredth_of_a_pixel_is_hidden(void **unused) {
    const double speeds[] = {1.8e-4, 2.2e-4};
    for (size_t k = 0; k < COUNT_OF(speeds); k++) {
        MovieFixture *movie = creep_movie(speeds[k]);
        Image start = draw_frame(movie, 0), end = draw_frame(movie, 1);
        assert_int_equal(memcmp(start.pixels.items, end.pixels.items, end.pixels.count) != 0, k);
        image_free(&start);
        image_free(&end);
        movie_fixture_free(movie);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reused_tiles_are_never_stale),
        cmocka_unit_test(a_moving_camera_reuses_nothing),
        cmocka_unit_test(only_a_creep_of_under_a_hundredth_of_a_pixel_is_hidden),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
