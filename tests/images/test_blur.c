// Camera rays, depth of field and motion blur, from the image moments of an emissive ball. Blurring
// adds variance: r^2 / 4 along each axis for a disc, and l^2 / 12 for a line.
#include "tests/support/check.h"
#include "tests/support/measures.h"

#define RADIUS 3.0 // m, and also pixels
#define EMISSIVE "'material': {'color': '#ffffff', 'emission': 0.5, 'restitution': 1}"
#define BALL "'radius': 3, " EMISSIVE
#define FLAT "'projection': 'orthographic', 'view_height': 40"
#define PLACED "'position': [0, 0, 200], 'look_at': [0, 0, 0]"

// 7000 samples hit the ball. Unstratified, their errors would be 1.2% in its total and in a
// variance, and 0.012 standard deviations in its position. These allow two and a half times that.
#define RELATIVE_NOISE 0.03
#define POSITION_NOISE 0.03

static const ImageMoments SHARP = {0.5 * PI * RADIUS * RADIUS, 0, 0, RADIUS *RADIUS / 4,
                                   RADIUS *RADIUS / 4};

// The run has ten keyframes a second, and lasts one.
static void assert_blot(const char *render, const char *camera, const char *rest, long frame,
                        ImageMoments expected) {
    for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++) {
        MovieFixture *movie = movie_fixture_create(
            json_text("{'time': {'duration': 1, 'fps': 10}, 'render': {'width': 40, "
                      "'height': 40, 'samples': 256, 'mode': '%s', " LINEAR_OUTPUT ", %s},"
                      " 'lights': [], " BLACK_SKY ", 'camera': {%s}, %s}",
                      MODE_NAMES[mode], render, camera, rest));
        ImageMoments blot = image_moments(draw_frame(movie, frame));
        movie_fixture_free(movie);
        assert_near(blot.total, expected.total, RELATIVE_NOISE * expected.total);
        assert_near(blot.x, expected.x, POSITION_NOISE * sqrt(expected.x_variance));
        assert_near(blot.y, expected.y, POSITION_NOISE * sqrt(expected.y_variance));
        assert_near(blot.x_variance, expected.x_variance, RELATIVE_NOISE * expected.x_variance);
        assert_near(blot.y_variance, expected.y_variance, RELATIVE_NOISE * expected.y_variance);
    }
}

static ImageMoments streak(double middle, double length) {
    ImageMoments blot = SHARP;
    blot.x = middle;
    blot.x_variance += length * length / 12;
    return blot;
}

#define WEIGHTLESS(body) "'physics': {'gravity': [0, 0, 0]}, 'bodies': [{" body "}]"

static void an_orthographic_picture_keeps_sizes_at_any_distance(void **unused) {
    ImageMoments expected = SHARP;
    expected.x = 7.3;
    expected.y = -11;
    assert_blot("'shutter': 0", PLACED ", " FLAT, WEIGHTLESS(BALL ", 'position': [7.3, -11, 190]"),
                0, expected);
    assert_blot("'shutter': 0", PLACED ", " FLAT, WEIGHTLESS(BALL ", 'position': [7.3, -11, -900]"),
                0, expected);
}

static void the_circle_of_confusion_is_a_thin_lenses(void **unused) {
    const double focuses[] = {200, 100, 1000}, aperture = 20;
    for (size_t i = 0; i < COUNT_OF(focuses); i++) {
        double radius = aperture / 2 * fabs(1 - 200 / focuses[i]);
        ImageMoments expected = SHARP;
        expected.x_variance = expected.y_variance = SHARP.x_variance + radius * radius / 4;
        for (int flat = 0; flat < 2; flat++) {
            char *camera = flat ? json_text(PLACED ", 'aperture': %g, 'focus': %g, " FLAT, aperture,
                                            focuses[i])
                                : json_text(PLACED ", 'aperture': %g, 'focus': %g, 'fov': %g",
                                            aperture, focuses[i], 2 * atan(20.0 / 200) * 180 / PI);
            assert_blot("'shutter': 0", camera, WEIGHTLESS(BALL), 0, expected);
            free(camera);
        }
    }
}

#define PASSING WEIGHTLESS(BALL ", 'position': [-100, 0, 0], 'velocity': [200, 0, 0]")

static void a_streak_is_as_long_as_the_shutter_is_open(void **unused) {
    assert_blot("'shutter': 0", PLACED ", " FLAT, PASSING, 5, SHARP);
    assert_blot("'shutter': 0.5", PLACED ", " FLAT, PASSING, 5, streak(0, 10));
    assert_blot("'shutter': 1", PLACED ", " FLAT, PASSING, 5, streak(0, 20));
}

static void slow_motion_shortens_a_streak(void **unused) {
    assert_blot("'shutter': 1, 'speed': 0.25", PLACED ", " FLAT, PASSING, 20, streak(0, 5));
}

static void the_shutter_is_cut_short_at_the_movies_ends(void **unused) {
    assert_blot("'shutter': 1", PLACED ", " FLAT, WEIGHTLESS(BALL ", 'velocity': [200, 0, 0]"), 0,
                streak(5, 10));
    assert_blot("'shutter': 1", PLACED ", " FLAT,
                WEIGHTLESS(BALL ", 'position': [-200, 0, 0], 'velocity': [200, 0, 0]"), 10,
                streak(-5, 10));
}

// The ball turns at x = 0, a quarter of the way through the exposure and between keyframes. So it
// covers 5 m on the way there and 15 m on the way back.
static void a_streak_follows_a_bounce(void **unused) {
    double middle = -(0.25 * 5 + 0.75 * 15) / 2, squares = (0.25 * 5 * 5 + 0.75 * 15 * 15) / 3;
    assert_blot("'shutter': 1", PLACED ", " FLAT,
                "'physics': {'gravity': [0, 0, 0], 'bounds': {'min': [-999, -99, -99], 'max': [3, "
                "99, 99]}},"
                " 'bodies': [{" BALL ", 'position': [-95, 0, 0], 'velocity': [200, 0, 0]}]",
                5, streak(middle, sqrt(12 * (squares - middle * middle))));
}

#define DOLLY                                                                                      \
    FLAT ", 'ease': 'linear', 'path': [{'time': 0, 'position': [-100, 0, 200], 'look_at': [-100, " \
         "0, 0]},"                                                                                 \
         " {'time': 1, 'position': [100, 0, 200], 'look_at': [100, 0, 0]}]"

static void a_moving_camera_blurs_all_but_what_keeps_pace(void **unused) {
    assert_blot("'shutter': 1", DOLLY, WEIGHTLESS(BALL ", 'fixed': true"), 5, streak(0, 20));
    assert_blot("'shutter': 1", DOLLY, PASSING, 5, SHARP);
}

// It goes 10 m one way and comes back, while the shutter is open.
static void a_streak_follows_a_camera_that_turns_back(void **unused) {
    assert_blot("'shutter': 1",
                FLAT ", 'ease': 'linear', 'path': [{'time': 0, 'position': [-100, 0, 200], "
                     "'look_at': [-100, 0, 0]}, {'time': 0.5, " PLACED "},"
                     " {'time': 1, 'position': [-100, 0, 200], 'look_at': [-100, 0, 0]}]",
                WEIGHTLESS(BALL ", 'fixed': true"), 5, streak(5, 10));
}

static void a_spinning_bar_sweeps_a_fan(void **unused) {
    const double length = 24, width = 2, swept = 1;
    double along = length * length / 12, across = width * width / 12;
    double cos2 = (1 + sin(swept) / swept) / 2; // the mean of the squared cosine
    assert_blot("'shutter': 1", PLACED ", " FLAT,
                WEIGHTLESS("'shape': 'box', 'size': [24, 2, 2], 'spin': [0, 0, 10], " EMISSIVE
                           ", 'rotation': {'axis': [0, 0, 1], 'degrees': -57.29578}"),
                1,
                (ImageMoments){0.5 * length * width, 0, 0, cos2 * along + (1 - cos2) * across,
                               cos2 * across + (1 - cos2) * along});
}

static void an_emitted_body_shows_only_once_it_has_entered(void **unused) {
    ImageMoments expected = streak(7.5, 15);
    expected.total *= 0.75;
    assert_blot("'shutter': 1", PLACED ", " FLAT,
                WEIGHTLESS(BALL ", 'velocity': [200, 0, 0], 'generate': {'type': 'emitter', "
                                "'count': 1, 'start': 0.475, 'nozzle': 1e-6}"),
                5, expected);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_orthographic_picture_keeps_sizes_at_any_distance),
        cmocka_unit_test(the_circle_of_confusion_is_a_thin_lenses),
        cmocka_unit_test(a_streak_is_as_long_as_the_shutter_is_open),
        cmocka_unit_test(slow_motion_shortens_a_streak),
        cmocka_unit_test(the_shutter_is_cut_short_at_the_movies_ends),
        cmocka_unit_test(a_streak_follows_a_bounce),
        cmocka_unit_test(a_moving_camera_blurs_all_but_what_keeps_pace),
        cmocka_unit_test(a_streak_follows_a_camera_that_turns_back),
        cmocka_unit_test(a_spinning_bar_sweeps_a_fan),
        cmocka_unit_test(an_emitted_body_shows_only_once_it_has_entered),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
