// Colours, marks and captions: each is where, and as large as, the run says.
#include "core/math/random.h"
#include "draw/overlay/marks.h"
#include "tests/support/check.h"
#include "tests/support/drawing.h"

enum { WIDTH = 400, HEIGHT = 320 };

// Unlit on white, down -z, with 40 pixels to a metre and the origin in the middle.
static MovieFixture *flat_movie(const char *keys, const char *render, const char *bodies) {
    return movie_fixture_create(
        json_text("{'time': {'duration': 1, 'fps': 10}, 'render': {'mode': 'phong', 'width': %d, "
                  "'height': %d, "
                  "'background': 'white'%s}, " WHITE_SKY
                  ", 'camera': {'position': [0, 0, 10], 'look_at': [0, 0,"
                  " 0], 'projection': 'orthographic', 'view_height': 8}, %s, 'bodies': [%s]}",
                  WIDTH, HEIGHT, render, keys, bodies));
}

#define WEIGHTLESS "'physics': {'gravity': [0, 0, 0]}"
#define PALE "'material': {'color': '#ffffff'}"

static Vec3 pixel_at_point(const Image *image, Point at) {
    const uint8_t *pixel = image_row(image, (int)at.y) + (size_t)image->channels * (size_t)at.x;
    return (Vec3){pixel[0], pixel[1], pixel[2]};
}

static Point project(double x, double y) {
    return (Point){WIDTH / 2.0 + 40 * x, HEIGHT / 2.0 - 40 * y};
}
static Vec3 color_at(const Image *image, double x, double y) {
    return pixel_at_point(image, project(x, y));
}

// The bounding box and centroid of the non-white pixels within a rectangle.
typedef struct {
    Aabb3d box;
    Vec3 centroid;
} InkCoverage;

static InkCoverage coverage_in(const Image *image, Rect rect) {
    InkCoverage coverage = {AABB3D_EMPTY};
    double total = 0;
    for (int y = (int)rect.y; y < rect.y + rect.height; y++) {
        for (int x = (int)rect.x; x < rect.x + rect.width; x++) {
            double darkness = 255 - vec3_min_component(pixel_at_point(image, (Point){x, y}));
            Vec3 centre = {x + 0.5, y + 0.5};
            if (darkness > 20)
                coverage.box = aabb3d_union(coverage.box, aabb3d_around(centre, vec3_splat(0.5)));
            coverage.centroid = vec3_add_scaled(coverage.centroid, centre, darkness);
            total += darkness;
        }
    }
    coverage.centroid = vec3_scale(coverage.centroid, 1 / total);
    return coverage;
}

static InkCoverage coverage_near(const Image *image, Point at, double radius) {
    return coverage_in(image,
                       (Rect){floor(at.x - radius), floor(at.y - radius), 2 * radius, 2 * radius});
}

static bool is_drawn(const Image *image, Point at) {
    return !aabb3d_is_empty(coverage_near(image, at, 1).box);
}

static void a_colour_means_one_speed_in_every_frame(void **unused) {
    // The published map at 0, a half and 1. The ball's speed is 4 t.
    const Vec3 viridis[] = {{68, 1, 84}, {33, 145, 140}, {253, 231, 37}};
    MovieFixture *movie =
        flat_movie("'physics': {'gravity': [0, -4, 0]}", ", 'color_by': 'speed'",
                   "{'material': 'wood'}, {'position': [-3, 0, 0], 'fixed': true}");
    Image first = draw_frame(movie, 0);
    for (long k = 0; k < 3; k++) {
        Image image = draw_frame(movie, 5 * k);
        assert_below(vec3_distance(color_at(&image, 0, -0.5 * (double)(k * k)), viridis[k]), 2);
        assert_below(vec3_distance(color_at(&image, -3, 0), vec3_splat(204)), 1);
        for (int y = 0; y < HEIGHT; y++)
            assert_memory_equal(image_row(&image, y) + (size_t)3 * 320,
                                image_row(&first, y) + (size_t)3 * 320, (size_t)3 * 80);
        image_free(&image);
    }
    assert_false(aabb3d_is_empty(coverage_in(&first, (Rect){320, 0, 80, HEIGHT}).box));
    image_free(&first);
    movie_fixture_free(movie);
}

static void each_quantity_has_its_range(void **unused) {
    static const struct {
        const char *name;
        double low, high;
    } cases[] = {{"speed", 0, 5},    {"spin", 0, 10},
                 {"kinetic", 0, 35}, {"mass", 2, 3},
                 {"vy", 0, 4},       {"energy', 'color_max': 9, 'color_map': 'plasma", 0, 9}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *render = text_format(", 'color_by': '%s'", cases[i].name);
        MovieFixture *movie =
            flat_movie(WEIGHTLESS, render,
                       "{'radius': 0.5, 'mass': 2, 'velocity': [3, 4, 0], 'spin': [0, 0, 10]},"
                       " {'mass': 3, 'position': [-3, 0, 0]}");
        const ColorKey *key = &movie->animation.overlay_plan.captions.key;
        assert_near(key->low, cases[i].low, 1e-4);
        assert_near(key->high, cases[i].high, 1e-3);
        assert_true(key->has_higher == (cases[i].high == 9));
        movie_fixture_free(movie);
        free(render);
    }
}

static void types_are_told_apart(void **unused) {
    MovieFixture *movie =
        flat_movie(WEIGHTLESS, ", 'color_by': 'type'",
                   "{'position': [-3, 0, 0], 'material': 'wood'}, {'position': [-1, 0, 0], "
                   "'material': 'steel'}, {'position': [1, 0, 0], 'material': 'wood'}");
    Image image = draw_frame(movie, 0);
    assert_near(vec3_distance(color_at(&image, -3, 0), (Vec3){0, 114, 178}), 0, 0);
    assert_near(vec3_distance(color_at(&image, -1, 0), (Vec3){213, 94, 0}), 0, 0);
    assert_near(vec3_distance(color_at(&image, 1, 0), (Vec3){0, 114, 178}), 0, 0);
    assert_string_equal(movie->animation.overlay_plan.captions.key.categories.items[1], "steel");
    image_free(&image);
    movie_fixture_free(movie);
}

static void an_arrow_has_its_length_and_passes_behind_bodies_but_not_glass(void **unused) {
    MovieFixture *movie =
        flat_movie(WEIGHTLESS ", 'overlay': {'arrows': true, 'arrow_time': 2}", "",
                   "{'radius': 0.5, 'position': [-4, 1, 0], 'velocity': [3, 0, 0], " PALE "},"
                   " {'shape': 'box', 'position': [-2, 1, 2], " PALE "},"
                   " {'shape': 'box', 'position': [-0.5, 1, -2], " PALE "},"
                   " {'shape': 'box', 'position': [1, 1, 2], 'material': {'color': '#ffffff',"
                   " 'transmission': 1}}");
    Image image = draw_frame(movie, 0);
    InkCoverage arrow = coverage_in(&image, (Rect){0, 0, WIDTH, 200});
    assert_near(arrow.box.min.x, project(-3.5, 1).x, 1);
    assert_near(arrow.box.max.x, project(2.5, 1).x, 1);
    assert_near(arrow.centroid.y, project(0, 1).y, 0.05);
    for (int step = 0; step < 58; step++) {
        double x = -3.45 + 0.1 * step;
        if (fabs(fabs(x + 2) - 0.5) > 0.06)
            check(is_drawn(&image, project(x, 1)) == (fabs(x + 2) > 0.5), "at x = %g", x);
    }
    image_free(&image);
    movie_fixture_free(movie);
}

static void a_trail_follows_the_parabola_up_to_now(void **unused) {
    for (int is_short = 0; is_short < 2; is_short++) {
        MovieFixture *movie =
            flat_movie(is_short ? "'overlay': {'trails': true, 'trail_time': 0.4}"
                                : "'overlay': {'trails': true}",
                       "",
                       "{'radius': 0.3, 'position': [-4, 0, 0], 'velocity': [8, 6, 0], "
                       "'material': {'color': '#000000'}}");
        Image image = draw_frame(movie, 8);
        for (int step = 0; step < 50; step++) {
            double t = 0.01 + 0.02 * step;
            Point at = project(-4 + 8 * t, 6 * t - 4.905 * t * t);
            bool is_expected = t < 0.8 && (!is_short || t > 0.4);
            if (fabs(t - 0.8) > 0.06)
                check(is_drawn(&image, at) == is_expected, "at t = %g", t);
            if (is_expected && t > 0.5 && t < 0.72)
                assert_near(coverage_in(&image, (Rect){floor(at.x), 0, 1, HEIGHT}).centroid.y, at.y,
                            0.45);
        }
        image_free(&image);
        movie_fixture_free(movie);
    }
}

static void contacts_are_marked_while_they_last_and_just_after_a_bounce(void **unused) {
    MovieFixture *movie = flat_movie(
        "'physics': {'gravity': [0, 0, 0], 'bounds': {'min': [-4, -2, -5], 'max': [4, 3, 5]}}, "
        "'overlay': {'contacts': true}",
        "",
        "{'radius': 0.5, 'position': [-3, 1, 0], " PALE
        "}, {'radius': 0.5, 'position': [-2, 1, 0], " PALE "},"
        " {'radius': 0.5, 'position': [0, -1.5, 0], " PALE
        "}, {'radius': 0.5, 'position': [3.05, 1, 0],"
        " 'velocity': [1, 0, 0], 'material': {'color': '#ffffff', 'restitution': 1}},"
        " {'radius': 0.5, 'position': [0, 2.5, 0], " PALE "}, {'shape': 'box', 'size': [1, 2, 1], "
        "'position': [0, 3, 3], 'fixed': true, " PALE "}");
    for (long frame = 4; frame <= 6; frame++) {
        Image image = draw_frame(movie, frame);
        const Point lasting[] = {project(-2.5, 1), project(0, -2)};
        for (size_t i = 0; i < COUNT_OF(lasting); i++)
            assert_below(vec3_distance(coverage_near(&image, lasting[i], 15).centroid,
                                       (Vec3){lasting[i].x, lasting[i].y}),
                         0.2);
        assert_true(is_drawn(&image, project(4, 1)) == (frame == 5));
        assert_true(
            aabb3d_is_empty(coverage_near(&image, project(0, 3), 15).box)); // behind the box
        image_free(&image);
    }
    movie_fixture_free(movie);
}

// The test's own ray against a sphere says which points of the edges can be seen.
static void the_wireframe_lies_on_the_bounds_from_outside_and_inside(void **unused) {
    Random random = {7};
    for (int trial = 0; trial < 4; trial++) {
        Vec3 eye = vec3_scale(random_direction(&random), trial ? 9 : 1.9);
        MovieFixture *movie = movie_fixture_create(
            json_text("{'time': {'duration': 0}, 'physics': {'bounds': {'min': [-2, -2, -2], "
                      "'max': [2, 2, 2]}},"
                      " 'render': {'mode': 'phong', 'width': 400, 'height': 320, 'background': "
                      "'white'}, " WHITE_SKY ", 'overlay': {'bounds': true}, 'camera': "
                      "{'position': [%.17g, %.17g, %.17g], 'look_at': "
                      "[0, 0, 0], 'fov': %d}, 'bodies': [{'radius': 1.6, " PALE "}]}",
                      XYZ(eye), trial ? 50 : 140));
        Image image = draw_frame(movie, 0);
        int seen = 0;
        for (int i = 0; i < 12 * 20; i++) {
            double place[3];
            place[i % 3] = -1.9 + 0.2 * floor(i / 12.0);
            place[(i + 1) % 3] = i / 3 % 2 ? 2 : -2;
            place[(i + 2) % 3] = i / 6 % 2 ? 2 : -2;
            Vec3 point = {place[0], place[1], place[2]},
                 direction = vec3_normalize(vec3_sub(point, eye));
            double distance = vec3_length(vec3_cross(eye, direction));
            Vec3 shown = view_project(&movie->animation.reference_view, point);
            if (shown.z <= 0 || fabs(shown.x) > 0.98 || fabs(shown.y) > 0.98 ||
                fabs(distance - 1.6) < 0.08)
                continue;
            bool is_seen = distance > 1.6 || vec3_distance(point, eye) < -vec3_dot(eye, direction);
            Point at = {200 * (1 + shown.x), 160 * (1 - shown.y)};
            check(!is_seen || is_drawn(&image, (Point){round(at.x), round(at.y)}),
                  "trial %d, point %d", trial, i);
            seen += is_seen;
        }
        assert_below(trial ? 100 : 0, seen);
        image_free(&image);
        movie_fixture_free(movie);
    }
}

static void a_line_is_cut_at_a_wall_that_it_passes_through(void **unused) {
    DepthBuffer depth_buffer = {{.forward = {0, 0, -1},
                                 .right = {1, 0, 0},
                                 .up = {0, 1, 0},
                                 .half_height = 0.5,
                                 .distance = 1},
                                1000,
                                1000};
    for (int i = 0; i < 1000 * 1000; i++)
        ARRAY_PUSH(depth_buffer.samples, (DepthSample){5, 0});
    VisibleLine visible = {0};
    // It starts behind the camera, and is at x = 1 where it meets the wall.
    depth_buffer_clip_line(&depth_buffer, (Vec3){1, 0, 3}, (Vec3){1, 0, -20}, true, &visible);
    assert_int_equal(visible.parts.count, 1);
    assert_below(1000, visible_line_point(&visible, visible.parts.items->start).x);
    assert_near(visible_line_point(&visible, visible.parts.items->end).x, 700, 1);
    free(visible.parts.items);
    free(depth_buffer.samples.items);
}

static void the_scale_bar_is_a_round_length(void **unused) {
    MovieFixture *movie =
        flat_movie(WEIGHTLESS ", 'overlay': {'scale_bar': true}", "", "{" PALE "}");
    Image image = draw_frame(movie, 0);
    InkCoverage all = coverage_in(&image, (Rect){0, 0, WIDTH, HEIGHT});
    InkCoverage bar = coverage_in(&image, (Rect){0, 0, all.box.min.x + 43, HEIGHT});
    assert_near(bar.box.max.x - bar.box.min.x, 40, 1); // 1 m
    assert_below(bar.box.max.x + 10, all.box.max.x);   // and its label
    image_free(&image);
    movie_fixture_free(movie);
}

static void the_inset_advances_on_fixed_axes(void **unused) {
    MovieFixture *movie =
        flat_movie("'overlay': {'inset': 'speed'}", "", "{'material': {'color': '#0050d0'}}");
    double ends[3];
    for (long k = 0; k < 3; k++) {
        Image image = draw_frame(movie, 2 + 3 * k);
        ends[k] = 0;
        for (int i = 0; i < WIDTH * HEIGHT; i++) {
            int x = i % WIDTH, y = i / WIDTH;
            Vec3 color = pixel_at_point(&image, (Point){x, y});
            ends[k] = color.z > color.x + 100 ? fmax(ends[k], x) : ends[k];
        }
        image_free(&image);
    }
    assert_below(25, ends[1] - ends[0]);
    assert_near(ends[2] - ends[1], ends[1] - ends[0], 1);
    movie_fixture_free(movie);
}

static void the_automatic_camera_keeps_clear_of_the_captions(void **unused) {
    const char *cameras[] = {"", "'projection': 'orthographic'", "'orbit': 200"};
    Random random = {3};
    for (int trial = 0; trial < 12; trial++) {
        double width = trial % 2 ? 1600 : 700, height = trial % 4 ? 900 : 400;
        Vec3 half = random_in_box(&random, vec3_splat(1), vec3_splat(6));
        MovieFixture *movie = movie_fixture_create(json_text(
            "{'time': {'duration': 1, 'fps': 8}, 'physics': {'bounds': {'min': [%g, %g, %g], "
            "'max': [%g, "
            "%g, %g]}}, 'camera': {%s}, 'render': {'width': %g, 'height': %g, 'color_by': "
            "'speed'}, "
            "'overlay': {'title': 'T', 'axes': true, 'scale_bar': true, 'bounds': true, 'inset': "
            "'energy'}, 'bodies': [{}]}",
            XYZ(vec3_negate(half)), XYZ(half), cameras[trial % 3], width, height));
        OverlayLayout layout = layout_compute(&movie->run.desc.scene);
        for (int k = 0; k < 8 * 9; k++) {
            View view = animation_view(&movie->animation, k >> 3);
            Vec3 at = view_project(
                &view, vec3_mul(half, (Vec3){k & 1 ? 1 : -1, k & 2 ? 1 : -1, k & 4 ? 1 : -1}));
            double x = width / 2 * (1 + at.x), y = height / 2 * (1 - at.y);
            check(x > layout.left && x < width - layout.right && y > layout.top &&
                      y < height - layout.bottom,
                  "trial %d: a corner is at (%g, %g)", trial, x, y);
        }
        movie_fixture_free(movie);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_colour_means_one_speed_in_every_frame),
        SCRATCH_TEST(each_quantity_has_its_range),
        SCRATCH_TEST(types_are_told_apart),
        SCRATCH_TEST(an_arrow_has_its_length_and_passes_behind_bodies_but_not_glass),
        SCRATCH_TEST(a_trail_follows_the_parabola_up_to_now),
        SCRATCH_TEST(contacts_are_marked_while_they_last_and_just_after_a_bounce),
        SCRATCH_TEST(the_wireframe_lies_on_the_bounds_from_outside_and_inside),
        SCRATCH_TEST(a_line_is_cut_at_a_wall_that_it_passes_through),
        SCRATCH_TEST(the_scale_bar_is_a_round_length),
        SCRATCH_TEST(the_inset_advances_on_fixed_axes),
        SCRATCH_TEST(the_automatic_camera_keeps_clear_of_the_captions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
