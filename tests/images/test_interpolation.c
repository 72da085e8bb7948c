// Frames that path mode interpolates between anchors: each has the same bytes however it is
// reached, and no region is far from the frame traced in full.
#include "core/math/random.h"
#include "tests/support/check.h"
#include "tests/support/drawing.h"
#include "tools/movie/frame_renderer.h"

#define GROUND "{'shape': 'plane'}"
#define POLISHED_GROUND "{'shape': 'plane', 'material': {'color': '#333344', 'reflect': 0.25}}"
#define SCENERY                                                                                    \
    ", {'shape': 'box', 'position': [-1.5, 0.5, -1], 'fixed': true, 'material': 'brick'},"         \
    " {'position': [1.5, 0.5, -1], 'fixed': true, 'material': 'plastic'}"
#define RED_BALL(keys) ", {'radius': 0.3, 'material': {'color': '#dd3322'}, " keys "}"
#define FAST_BALL RED_BALL("'position': [-2, 0.6, 1], 'drive': {'velocity': [6, 0, 0]}")
#define SLOW_BALL RED_BALL("'position': [0, 0.4, 1], 'drive': {'velocity': [0.55, 0, 0]}")
#define WALL(centre, size)                                                                         \
    ", {'shape': 'box', 'fixed': true, 'position': [" centre "], 'size': [" size "]}"
#define VEIL(keys)                                                                                 \
    ", {'shape': 'box', 'size': [2, 1.2, 0.05], 'position': [0.3, 0.6, 1.6], 'material': "         \
    "{'color':"                                                                                    \
    " '#2244aa', 'opacity': 0.5}, " keys "}"
#define DUMBBELL(x, speed)                                                                         \
    RED_BALL("'position': [-1.5, 0.7, 0], 'fixed': true")                                          \
    RED_BALL("'position': [" x ", 0.7, 0], 'drive': {'velocity': [" speed ", 0, 0]}")
#define BONDED ", 'display': {'bonds': {'cutoff': 3, 'radius': 0.1}}"
#define NIGHT ", 'sky': {'intensity': 0.05}"

// All but the first two are lists of keys, each with a comma before it.
typedef struct {
    const char *name, *bodies, *camera, *render, *scene;
} Trial;

static const Trial TRIALS[] = {
    {"a small fast ball",
     GROUND ", {'radius': 0.08, 'position': [-3, 1, 1], 'drive': {'velocity': [10, 0, 0]}}"},
    {"a slow ball", GROUND SCENERY SLOW_BALL},
    {"a ball that comes back",
     GROUND RED_BALL("'position': [0, 0.6, 1], 'drive': {'shake': {'amplitude': [1, 0, 0],"
                     " 'frequency': 3.75}}")},
    {"a wheel",
     GROUND ", {'shape': 'compound', 'position': [0, 1.1, 1], 'drive': {'spin': [0, 0, 11.78]},"
            " 'parts': [{'shape': 'box', 'size': [2, 0.1, 0.1]}, {'shape': 'box', 'size': [0.1, 2,"
            " 0.1]}]}"},
    {"a stream of balls",
     GROUND SLOW_BALL ", {'radius': 0.15, 'position': [-2, 1.5, 1], 'velocity': [5, 1, 0],"
                      " 'generate': {'type': 'emitter', 'count': 9, 'rate': 15}}"},
    {"a pendulum",
     GROUND ", {'radius': 0.05, 'position': [0, 2.5, 0], 'fixed': true}, {'radius': 0.15,"
            " 'position': [1.5, 1.5, 0]}",
     .scene = ", 'joints': [{'type': 'rope', 'bodies': [1, 2], 'radius': 0.02}]"},
    {"a thin plate",
     GROUND ", {'shape': 'box', 'size': [0.04, 1.5, 0.8], 'position': [-0.2, 1, 1], 'drive':"
            " {'velocity': [0.6, 0, 0]}, 'material': {'color': '#222222'}}"},
    {"a ball seen only in a mirror",
     GROUND ", {'shape': 'box', 'size': [3, 2, 0.1], 'position': [0, 1, 0], 'fixed': true,"
            " 'material': 'chrome'}" RED_BALL("'position': [-2, 0.3, 5.5], 'drive': {'velocity':"
                                              " [7, 0, 0]}")},
    {"glass", GROUND ", {'position': [0, 0.6, 2], 'fixed': true, 'material': 'glass'}" FAST_BALL},
    {"a fast reflection", POLISHED_GROUND SCENERY FAST_BALL},
    {"a slow reflection", POLISHED_GROUND SLOW_BALL},
    {"reflections from an orbit", POLISHED_GROUND SCENERY, ", 'orbit': 8"},
    {"a sliding highlight",
     GROUND ", {'shape': 'box', 'size': [1.5, 1.5, 1.5], 'position': [0, 1, 1], 'drive': {'spin':"
            " [0, 0.2, 0]}, 'material': {'color': '#222266', 'specular': 1, 'roughness': 0.05}}",
     .scene = ", 'lights': [{'type': 'point', 'position': [1.2, 0.5, 6], 'intensity': 60}]"},
    {"a shadow from a near light",
     GROUND ", {'radius': 0.03, 'position': [-0.02, 1.3, 2.2], 'drive': {'velocity': [0.075, 0,"
            " 0]}}",
     .scene = NIGHT ", 'lights': [{'type': 'point', 'position': [0, 1.4, 2.4], 'intensity': 10}]"},
    {"a lamp that moves",
     GROUND SCENERY ", {'radius': 0.2, 'position': [-1, 0.6, 0], 'material': 'lamp', 'drive':"
                    " {'velocity': [3, 0, 0]}}",
     .scene = NIGHT ", 'lights': []"},
    {"a panel that uncovers a room's lamp",
     GROUND SCENERY WALL("0, 3.1, 2", "8, 0.2, 12") WALL("-4, 1.5, 2", "0.2, 3, 12")
         WALL("4, 1.5, 2", "0.2, 3, 12") WALL("0, 1.5, -3", "8, 3, 0.2")
             WALL("0, 1.5, 8", "8, 3, 0.2") ", {'shape': 'box', 'size': [1.5, 0.05, 1.5], "
                                            "'position': [0, 2.6, 0], 'drive': {'shake':"
                                            " {'amplitude': [2, 0, 0], 'frequency': 1.875}}}",
     .scene = ", 'lights': [{'type': 'area', 'position': [0, 2.9, 0], 'direction': [0, -1, 0],"
              " 'intensity': 15}]"},
    {"a change of colour", GROUND ", {'position': [0, 0.5, 1]}",
     .scene = ", 'rules': [{'on': 'quiet', 'ticks': 10, 'color': {'toward': [1, 0, 0]}}]"},
    {"a soft body",
     GROUND ", {'shape': 'box', 'position': [0, 0.8, 1], 'soft': {'young': 2e4, 'resolution': 2}}"},
    {"a short cutaway", GROUND SCENERY,
     ", 'ease': 'cut', 'path': [{'time': 0, 'position': [0, 2, 5]}, {'time': 0.14, 'position':"
     " [3, 2, 4]}, {'time': 0.19, 'position': [0, 2, 5]}]"},
    {"a zoom", GROUND SCENERY SLOW_BALL,
     ", 'path': [{'time': 0, 'fov': 40}, {'time': 1, 'fov': 34}]"},
    {"an orthographic orbit", GROUND SCENERY FAST_BALL,
     ", 'projection': 'orthographic', 'view_height': 4, 'orbit': 5", ", 'background': 'white'"},
    {"blur of both kinds", GROUND SCENERY FAST_BALL, ", 'aperture': 0.2, 'orbit': 4",
     ", 'shutter': 1"},
    {"a spot in a studio", GROUND SCENERY SLOW_BALL, ", 'orbit': 8",
     .scene = ", 'sky': {'type': 'studio', 'intensity': 0.3}, 'lights': [{'type': 'spot', "
              "'position': [0, 4, 1], 'angle': 15, 'intensity': 9}]"},
    {"a ball behind a blended wall", GROUND SLOW_BALL FAST_BALL VEIL("'fixed': true"),
     ", 'orbit': 4"},
    {"a blended wall that slides", GROUND SCENERY VEIL("'drive': {'velocity': [0.55, 0, 0]}")},
    {"a blended crowd",
     GROUND SLOW_BALL ", {'radius': 0.08, 'position': [0, 1, 1], 'velocity': [1, 2, 0], 'generate':"
                      " {'type': 'grid', 'count': [7, 7, 7]}, 'material': {'opacity': 0.2}}"},
    {"a bond that breaks", GROUND DUMBBELL("1.499", "0.005"), .scene = BONDED},
    {"a bond that forms", GROUND DUMBBELL("1.501", "-0.005"), .scene = BONDED},
    {"a bond that swings",
     GROUND RED_BALL("'position': [-1, 1, 0], 'fixed': true")
         RED_BALL("'position': [1, 0.6, 0], 'drive': {'velocity': [0, 0.8, 0]}"),
     .scene = BONDED},
    {"a force chain that takes a load",
     GROUND ", {'radius': 0.3, 'position': [0, 0.3, 1.5]}, {'radius': 0.3, 'position': [0, 1.1, "
            "1.5], 'material': {'density': 9000,"
            " 'restitution': 0}}",
     .scene = ", 'display': {'force_chains': {'radius': 0.15}}"},
    {"transparency", GROUND SCENERY FAST_BALL, ", 'orbit': 4",
     ", 'background': 'transparent', 'bits': 16"},
};

enum { FRAMES = 37 };

static const char *or_empty(const char *text) { return text ? text : ""; }

static MovieFixture *trial_movie(const Trial *trial, int width, int height, bool reuses) {
    return movie_fixture_create(json_text(
        "{'time': {'duration': %g}, 'bodies': [%s], 'camera': {'position': [0, 2, 5], 'look_at':"
        " [0, 0.6, 0]%s}, 'render': {'width': %d, 'height': %d, 'reuse': %s%s}%s}",
        (FRAMES - 1) / 60.0, trial->bodies, or_empty(trial->camera), width, height,
        reuses ? "true" : "false", or_empty(trial->render), or_empty(trial->scene)));
}

// Renders frame after frame into one image, as a slot of the frame pipeline does.
typedef struct {
    MovieContext context;
    FrameRenderer renderer;
    Image image;
} Player;

static Player *player_create(const MovieFixture *movie, const Isa *isa, int threads) {
    Player *player = memory_new(1, sizeof *player);
    Cpu cpu = {pool_create(threads), isa ? *isa : ISA_PORTABLE};
    Error error;
    assert_ok(isa || cpu_choose_isa(NULL, &cpu.isa, &error));
    movie_context_init(&player->context, &movie->run, &movie->animation, cpu);
    return player;
}

static const Image *play(Player *player, long frame) {
    Error error;
    assert_ok(frame_renderer_render(&player->renderer, &player->context, (double)frame,
                                    &player->image, &error));
    return &player->image;
}

static void player_free(Player *player) {
    image_free(&player->image);
    frame_renderer_free(&player->renderer);
    movie_context_free(&player->context);
    pool_destroy(player->context.cpu.pool);
    free(player);
}

static bool same_row(const Image *a, const Image *b, int y) {
    return memcmp(image_row(a, y), image_row(b, y), image_row_bytes(a)) == 0;
}

// `before` is what the player's image held, or NULL.
static void check_frame(const Player *player, const Image *expected, const Image *before,
                        const char *name, long frame) {
    RowSpan changed = player->renderer.changed;
    for (int y = 0; y < expected->height; y++) {
        check(same_row(&player->image, expected, y), "%s, frame %ld, %s: row %d differs", name,
              frame, ISA_NAMES[player->context.cpu.isa], y);
        check((changed.top <= y && y < changed.bottom) || (before && same_row(expected, before, y)),
              "%s, frame %ld: row %d is said to be unchanged", name, frame, y);
    }
}

static long random_whole(Random *random, long low, long high) {
    return (long)random_uniform(random, (double)low, (double)high + 1);
}

static void check_any_order(const Trial *trial, Random *random) {
    MovieFixture *movie = trial_movie(trial, (int)random_whole(random, 33, 70),
                                      (int)random_whole(random, 17, 40), true);
    Image film[FRAMES] = {0};
    Player *player = player_create(movie, NULL, 1);
    for (long frame = 0; frame < FRAMES; frame++) {
        image_copy(&film[frame], play(player, frame));
        check_frame(player, &film[frame], frame ? &film[frame - 1] : NULL, trial->name, frame);
    }
    player_free(player);
    for (Isa isa = 0; isa < ISA_COUNT; isa++) {
        if (!cpu_supports_isa(isa))
            continue;
        player = player_create(movie, &isa, (int)random_whole(random, 1, 3));
        const Image *before = NULL;
        for (int jump = 0; jump < 3; jump++) {
            long frame = random_whole(random, 0, FRAMES - 1);
            play(player, frame);
            check_frame(player, &film[frame], before, trial->name, frame);
            before = &film[frame];
        }
        player_free(player);
    }
    for (long frame = 0; frame < FRAMES; frame++)
        image_free(&film[frame]);
    movie_fixture_free(movie);
}

static void a_frame_is_the_same_in_any_order_on_any_kernel_set(void **unused) {
    Random random = {21};
    for (size_t i = 0; i < COUNT_OF(TRIALS); i++)
        check_any_order(&TRIALS[i], &random);
}

// As it shows over black, from 0 to 255.
static double level_at(const Image *image, int x, int y, int channel) {
    size_t pixel = ((size_t)y * (size_t)image->width + (size_t)x) * (size_t)image->channels;
    double level = image_value(image, pixel + (size_t)channel) / (image->is_16bit ? 257.0 : 1);
    return image->channels == 4 && channel < 3 ? level * alpha_at(image, x, y) : level;
}

enum { REGION_SIDE = 4 };

// The largest difference between the means of a region, in levels.
static double worst_region(const Image *a, const Image *b) {
    double worst = 0;
    for (int top = 0; top + REGION_SIDE <= a->height; top += REGION_SIDE)
        for (int left = 0; left + REGION_SIDE <= a->width; left += REGION_SIDE)
            for (int channel = 0; channel < a->channels; channel++) {
                double sum = 0;
                for (int i = 0; i < REGION_SIDE * REGION_SIDE; i++) {
                    int x = left + i % REGION_SIDE, y = top + i / REGION_SIDE;
                    sum += level_at(a, x, y, channel) - level_at(b, x, y, channel);
                }
                worst = fmax(worst, fabs(sum) / (REGION_SIDE * REGION_SIDE));
            }
    return worst;
}

// Other noise along an edge makes about 10 levels. A ghost or a lost shadow makes 25 to 100.
static void no_region_is_far_from_the_frame_traced_in_full(void **unused) {
    const double max_levels = 18;
    size_t interpolated = 0, failures = 0;
    for (const Trial *trial = TRIALS; trial < TRIALS + COUNT_OF(TRIALS); trial++) {
        MovieFixture *movie = trial_movie(trial, 160, 100, true),
                     *traced = trial_movie(trial, 160, 100, false);
        Player *player = player_create(movie, NULL, 1), *tracer = player_create(traced, NULL, 1);
        check(worst_region(play(player, 0), play(tracer, 0)) == 0, "%s: frame 0", trial->name);
        double worst = 0;
        for (long frame = 5; frame < FRAMES; frame += 5)
            worst = fmax(worst, worst_region(play(player, frame), play(tracer, frame)));
        if (worst > max_levels)
            print_error("%s: a region is %.0f levels out\n", trial->name, worst);
        failures += worst > max_levels;
        interpolated += worst > 0;
        player_free(player);
        player_free(tracer);
        movie_fixture_free(movie);
        movie_fixture_free(traced);
    }
    assert_int_equal(failures, 0);
    assert_true(2 * interpolated > COUNT_OF(TRIALS));
}

static void once_nothing_moves_no_row_changes(void **unused) {
    enum { STOP = 12, LAST = 120 };
    MovieFixture *movie = movie_fixture_create(json_text(
        "{'time': {'duration': %g}, 'render': {'width': 61, 'height': 35, 'shutter': 0.5},"
        " 'camera': {'position': [0, 2, 5], 'look_at': [0, 0.6, 0]}, 'bodies': [" GROUND SCENERY
        ", {'material': 'glass', 'position': [-1, 0.6, 1], 'drive': {'keys': [{'time': 0, "
        "'position': [-1, 0.6, 1]},"
        " {'time': %g, 'position': [1, 0.6, 1]}]}}]}",
        LAST / 60.0, STOP / 60.0));
    Player *player = player_create(movie, NULL, 1);
    long first = anchor_plan_horizon(&movie->run.desc.scene, STOP + 1);
    Image resting = {0};
    image_copy(&resting, play(player, first));
    for (long frame = first + 1; frame <= LAST; frame++) {
        play(player, frame);
        check_frame(player, &resting, &resting, "rest", frame);
        RowSpan changed = player->renderer.changed;
        check(changed.bottom <= changed.top || frame_renderer_is_anchor(&player->context, frame),
              "frame %ld is drawn again", frame);
    }
    image_free(&resting);
    player_free(player);
    movie_fixture_free(movie);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_frame_is_the_same_in_any_order_on_any_kernel_set),
        SCRATCH_TEST(no_region_is_far_from_the_frame_traced_in_full),
        SCRATCH_TEST(once_nothing_moves_no_row_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
