// Runs side by side: each panel against the same run rendered alone, and what the panels share.
#include "core/base/text.h"
#include "core/math/random.h"
#include "tests/support/check.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"
#include "tools/movie/panel_layout.h"

#define LOOK                                                                                       \
    "'render': {'width': 241, 'height': 120, 'mode': 'phong', 'samples': 1, 'background': "        \
    "'white'}"
#define FIXED_CAMERA "'camera': {'position': [0, 0, 12], 'look_at': [0, 0, 0]}"
#define FLAT_CAMERA                                                                                \
    "'camera': {'position': [0, 0, 12], 'look_at': [0, 0, 0], 'projection': 'orthographic', "      \
    "'view_height': 3}"

// A red ball that glides along x.
static void write_glide(const char *path, double seconds, double speed, const char *more) {
    write_scene(path,
                json_text("{'time': {'duration': %g, 'fps': 10}, 'physics': {'gravity': [0, 0,"
                          " 0]}, 'bodies': [{'name': 'ball', 'velocity': [%g, 0, 0], 'material':"
                          " {'color': '#ff0000'}}], " LOOK "%s}",
                          seconds, speed, more));
}

typedef struct {
    double x, y, count; // the centroid, in the panel
    bool touches_side;
} RedBlob;

static RedBlob find_ball(const char *path, int left, int width) {
    Image image = read_image(path);
    RedBlob blob = {0};
    for (int y = 0; y < image.height; y++)
        for (int x = 0; x < width; x++) {
            const uint8_t *pixel = image_row(&image, y) + (size_t)(left + x) * 3;
            if (pixel[0] < pixel[1] + 40)
                continue;
            blob = (RedBlob){blob.x + x, blob.y + y, blob.count + 1,
                             blob.touches_side || x == 0 || x == width - 1};
        }
    free(image.pixels.items);
    check(blob.count > 0, "%s shows no ball from column %d", path, left);
    blob.x /= blob.count;
    blob.y /= blob.count;
    return blob;
}

// Below the label, from that row on.
static void assert_panel_is(const char *film, int left, int top, const char *alone) {
    Image whole = read_image(film), panel = read_image(alone);
    for (int y = top; y < panel.height; y++)
        assert_memory_equal(image_row(&whole, y) + (size_t)left * 3, image_row(&panel, y),
                            image_row_bytes(&panel));
    free(whole.pixels.items);
    free(panel.pixels.items);
}

static void a_panel_has_the_pixels_of_its_run_alone(void **unused) {
    write_glide("a.json", 1, 1, ", " FLAT_CAMERA);
    // A panel shows the whole picture's width.
    shell_ok("topple movie a.json --vary bodies.ball.velocity.0=1,-2 --size 242x120 --mode path -o "
             "two.mp4;"
             " c='--size 120x120 --mode path --set camera.view_height=6.05'; topple render a.json "
             "$c -o left &&"
             " topple render a.json $c -o right --set bodies.ball.velocity.0=-2");
    for (int frame = 0; frame <= 10; frame++) {
        char *names[3] = {text_format("two/frame_%05d.png", frame),
                          text_format("left/frame_%05d.png", frame),
                          text_format("right/frame_%05d.png", frame)};
        assert_panel_is(names[0], 0, 30, names[1]);
        assert_panel_is(names[0], 122, 30, names[2]);
        for (size_t i = 0; i < COUNT_OF(names); i++)
            free(names[i]);
    }
    shell_ok(
        "for i in 0 1 2; do topple render a.json --vary bodies.ball.velocity.0=1,-2 --size 242x120"
        " --mode path -o parts --shard $i/3 --threads 1; done; diff -r two parts");
}

static void one_camera_frames_every_run(void **unused) {
    write_glide("a.json", 1, 1, "");
    shell_ok("topple render a.json --vary bodies.ball.velocity.0=1,-4 -o f");
    RedBlob left = find_ball("f/frame_00000.png", 0, 120),
            right = find_ball("f/frame_00000.png", 121, 120);
    assert_true(left.x == right.x && left.y == right.y && left.count == right.count);
    assert_false(find_ball("f/frame_00010.png", 0, 120).touches_side);
    assert_false(find_ball("f/frame_00010.png", 121, 120).touches_side);
    // The second scene's own camera gives way, but a varied one does not.
    write_glide("b.json", 1, 1, ", " FIXED_CAMERA);
    shell_ok("topple render a.json --beside b.json -o g && topple render b.json --vary "
             "camera.fov=20,40 -o h");
    assert_true(find_ball("g/frame_00004.png", 0, 120).count ==
                find_ball("g/frame_00004.png", 121, 120).count);
    assert_true(find_ball("h/frame_00000.png", 0, 120).count >
                3 * find_ball("h/frame_00000.png", 121, 120).count);
}

static void one_clock_spans_every_run(void **unused) {
    write_glide("short.json", 0.5, 2, ", " FIXED_CAMERA);
    write_glide("long.json", 1, 2, "");
    shell_ok("sed -i 's/\"fps\": *10/\"fps\": 50/' long.json && topple render short.json --beside "
             "long.json -o f"
             " && topple render short.json --beside long.json --at 0.9 -o late.png"
             " && cmp late.png f/frame_00009.png");
    assert_string_equal(shell_ok("ls f | wc -l"), "11\n");
    double x[2][2];
    for (int panel = 0; panel < 2; panel++) {
        x[panel][0] = find_ball("f/frame_00005.png", 121 * panel, 120).x;
        x[panel][1] = find_ball("f/frame_00010.png", 121 * panel, 120).x;
    }
    assert_true(x[0][0] == x[1][0] && x[0][1] == x[0][0]);
    // A metre, in a view that is as wide as the whole picture's.
    double metre = 120 / (2 * 12 * tan(20 * PI / 180) * 241 / 120);
    assert_true(fabs(x[1][1] - x[1][0] - metre) < 0.3);
}

static void files_with_steps_keep_in_step(void **unused) {
    shell_ok("for n in 100 500; do (echo step,id,x,y,z,radius,color; for s in $(seq 0 $n 2000); do"
             " echo \"$s,1,$s,0,0,300,#ff0000\"; done) > $n.csv; done; topple render 100.csv "
             "--beside 500.csv"
             " --size 241x120 --mode phong --background white -o f");
    RedBlob left = find_ball("f/frame_00007.png", 0, 120),
            right = find_ball("f/frame_00007.png", 121, 120);
    check(fabs(left.x - right.x) < 0.2, "%g against %g", left.x, right.x);
    assert_true(fabs(left.x - find_ball("f/frame_00000.png", 0, 120).x) > 10);
}

static void a_trajectorys_options_pass_over_a_scene_beside_it(void **unused) {
    write_glide("a.json", 1, 1, ", " FLAT_CAMERA);
    shell_ok("printf 'step,id,x,y,z,color\\n0,1,0,0,0,#ff0000\\n100,1,1,0,0,#ff0000\\n' > b.csv && "
             "topple render a.json --beside b.csv --timestep 0.01 --radius 0.5 --at 0.8 "
             "--background white --set trajectory.floor=null --mode phong -o f.png");
    RedBlob left = find_ball("f.png", 0, 120), right = find_ball("f.png", 121, 120);
    check(fabs(left.x - right.x) < 0.2, "%g against %g", left.x, right.x);
    shell_ok("topple figure plot b.csv --beside a.json --timestep 0.01 --quantity x -o x.csv && "
             "grep -q '^x,b,.*,1,1,' x.csv && grep -q '^x,a,.*,1,1,' x.csv");
    shell_refused("topple render a.json --beside a.json --radius 2", "has no trajectory");
    write_scene("c.json", json_text("{'trajectory': {'file': 'b.csv'}}"));
    shell_refused("topple render c.json --beside b.csv --set trajectory.up=w", "c.json");
}

static void a_still_of_trajectories_is_framed_on_its_frame(void **unused) {
    shell_ok(
        "for n in 1 2; do printf 'time,id,x,y,z,radius,color\\n0,1,0,0,0,1,#ff0000\\n"
        "%%s,1,20,%%s,0,1,#ff0000\\n' $n $n > $n.csv; done; r='topple render 2.csv --beside 1.csv"
        " --size 241x120 --mode phong --background white --at end'; $r -o own.png && $r "
        "--framing film -o film.png");
    for (int left = 0; left < 241; left += 121) {
        RedBlob own = find_ball("own.png", left, 120);
        assert_false(own.touches_side);
        assert_true(own.count > 4 * find_ball("film.png", left, 120).count);
    }
}

static void one_colour_scale_covers_every_run(void **unused) {
    write_glide("a.json", 0.5, 1, ", " FLAT_CAMERA);
    shell_ok(
        "c='--color-by x --set overlay.color_bar=false --frame 4'; topple render a.json $c"
        " --vary bodies.ball.velocity.0=1,3 -o two.png; c=\"$c --size 120x120 --color-range 0:1.5"
        " --set camera.view_height=6.025\"; topple render a.json $c -o slow.png &&"
        " topple render a.json $c --set bodies.ball.velocity.0=3 -o fast.png");
    assert_panel_is("two.png", 0, 30, "slow.png");
    assert_panel_is("two.png", 121, 30, "fast.png");
}

static void a_chart_of_every_run_goes_below_the_panels(void **unused) {
    write_glide("a.json", 0.4, 1, ", " FIXED_CAMERA);
    shell_ok(
        "c='a.json --vary bodies.ball.velocity.0=0,1 --size 320x240'; topple render $c -o f --inset"
        " separation:ball --log y && topple render $c -o g.png --frame 2 --inset separation:ball "
        "--log y"
        " && cmp g.png f/frame_00002.png");
    // The ball at rest stays as it is, and the chart advances.
    Image first = read_image("f/frame_00001.png"), last = read_image("f/frame_00004.png");
    for (int y = 0; y < 158; y++)
        assert_memory_equal(image_row(&first, y), image_row(&last, y), (size_t)3 * 159);
    assert_memory_not_equal(image_row(&first, 160), image_row(&last, 160),
                            80 * image_row_bytes(&first));
    free(first.pixels.items);
    free(last.pixels.items);
    shell_refused("topple movie a.json --beside a.json --inset separation:bal", "bal");
}

static void it_resumes_and_notices_each_panel(void **unused) {
    write_glide("a.json", 0.3, 1, "");
    write_glide("b.json", 0.3, 2, "");
    const char *command = "topple movie a.json --beside b.json --size 240x120";
    shell_ok("%s && rm out/a/frame_00002.png && %s 2> log && grep -q '3 of 4 frames are up' log &&"
             " ! grep -q simulating log",
             command, command);
    write_glide("b.json", 0.3, 3, "");
    shell_ok("%s 2>&1 | grep -q 'panels changed' && %s --label x --label y 2>&1 | grep -q 'panels "
             "changed'",
             command, command);
    shell_ok("topple render a.json --vary render.exposure=0,1,2 -o looks 2> log &&"
             " test $(grep -c simulating log) = 1");
}

static void mistakes_are_named(void **unused) {
    write_glide("a.json", 0.3, 1, "");
    shell_refused("topple movie a.json --vary render.speed=1,2", "share one size and clock");
    shell_refused("topple movie a.json --beside none.json", "none.json");
    shell_refused("topple movie a.json --beside a.json --label one", "one --label for each");
    shell_refused("topple movie a.json --label one", "a heading is --title");
    shell_refused("topple movie a.json --beside a.json --size 12x8", "too small for 2 panels");
    shell_refused("topple movie a.json --vary render.seed=1,2,3,4,5 --vary camera.fov=1,2,3,4",
                  "at most 16");
    shell_refused("topple movie - --vary render.seed=1,2 < a.json", "needs a file");
    shell_ok("test ! -e out/a -a ! -e out/a.runs");
}

static void panels_never_overlap_or_leave_the_picture(void **unused) {
    Random random = {23};
    for (int trial = 0; trial < 2000; trial++) {
        Scene page = {.render = {(int)random_uniform(&random, 300, 4000),
                                 (int)random_uniform(&random, 300, 4000)},
                      .overlay = {.time = trial & 1, .text_scale = 1}};
        size_t count = 2 + (size_t)random_uniform(&random, 0, 15);
        PanelLayout layout;
        Error error;
        assert_true(panel_layout_compute(&layout, &page, count, trial % 5, trial & 2, &error));
        double bottom = trial & 2 ? layout.chart.y : page.render.height;
        for (size_t i = 0; i < count; i++) {
            int x, y, other_x, other_y;
            panel_layout_corner(&layout, i, &x, &y);
            assert_true(x >= 0 && y >= 0 && x + layout.width <= page.render.width &&
                        y + layout.height <= bottom);
            for (size_t j = 0; j < i; j++) {
                panel_layout_corner(&layout, j, &other_x, &other_y);
                assert_true(abs(x - other_x) > layout.width || abs(y - other_y) > layout.height);
            }
        }
    }
}

static void two_varied_keys_make_a_grid(void **unused) {
    write_glide("a.json", 0, 0, "");
    shell_ok(
        "topple render a.json --vary bodies.ball.radius=1,1,1,1 --vary "
        "'bodies.ball.material.color=#ff0000,#0000ff,#0000ff,#0000ff' --size 640x360 -o f.png");
    Image image = read_image("f.png");
    int rightmost = 0;
    for (int i = 0; i < image.width * image.height; i++) {
        const uint8_t *pixel = image.pixels.items + (size_t)i * 3;
        if (pixel[0] > pixel[1] + 40 && i % image.width > rightmost)
            rightmost = i % image.width;
    }
    free(image.pixels.items);
    assert_in_range(rightmost, 1, 160);
}

static void a_panels_legend_lists_only_its_own_groups(void **unused) {
    write_glide("a.json", 0, 0, ", " FLAT_CAMERA);
    shell_ok("sed s/ball/rock/ a.json > b.json && r='topple render a.json --show legend --label 1 "
             "--label 2' && $r --beside a.json -o a.png && $r --beside b.json -o b.png");
    RedBlob same = find_ball("a.png", 0, 120), other = find_ball("b.png", 0, 120);
    assert_true(same.count == other.count && same.x == other.x);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_panel_has_the_pixels_of_its_run_alone),
        SCRATCH_TEST(one_camera_frames_every_run),
        SCRATCH_TEST(one_clock_spans_every_run),
        SCRATCH_TEST(files_with_steps_keep_in_step),
        SCRATCH_TEST(a_trajectorys_options_pass_over_a_scene_beside_it),
        SCRATCH_TEST(a_still_of_trajectories_is_framed_on_its_frame),
        SCRATCH_TEST(one_colour_scale_covers_every_run),
        SCRATCH_TEST(a_chart_of_every_run_goes_below_the_panels),
        SCRATCH_TEST(it_resumes_and_notices_each_panel),
        SCRATCH_TEST(two_varied_keys_make_a_grid),
        SCRATCH_TEST(a_panels_legend_lists_only_its_own_groups),
        SCRATCH_TEST(mistakes_are_named),
        cmocka_unit_test(panels_never_overlap_or_leave_the_picture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
