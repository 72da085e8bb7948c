// topple figure: its files are read back by other programs, and its curves by their own axes.
#include "draw/pen.h"
#include "tests/support/check.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

#define READ "python3 \"$ROOT/tests/support/read_plot.py\""
#define SMALL " -q --width 400px --mode phong --samples 1"
#define BLUE "0,114,178"
#define ORANGE "213,94,0"
#define RED "255,0,0"
#define BLACK "26,26,26"

static const char *const KINDS[] = {"strip", "strobe", "plot", "sdf"};

// It falls 5 m in 1 s, and rises for 0.5 s after that.
static void write_drop(const char *path) {
    write_scene(path, json_text("{'time': {'duration': 4}, 'physics': {'gravity': [0, -10, 0]},"
                                " 'bodies': [{'name': 'ground', 'shape': 'plane'}, {'name': 'ball',"
                                " 'radius': 0.5, 'mass': 2, 'position': [0, 5.5, 0], 'material':"
                                " {'color': '#ff0000', 'restitution': 0.5}}]}"));
}

// The caller frees it.
static Points read_curve(const char *file, const char *color) {
    Points points = {0};
    char *end;
    for (const char *at = shell_ok(READ " %s %s", file, color); at[0] && at[1]; at = end) {
        double x = strtod(at, &end);
        ARRAY_PUSH(points, (Point){x, strtod(end, &end)});
    }
    check(points.count > 1, "%s has no curve in %s", file, color);
    return points;
}

static void check_curve(const char *file, const char *color, double (*expected)(double),
                        double tolerance) {
    Points points = read_curve(file, color);
    for (size_t i = 0; i < points.count; i++)
        assert_near(points.items[i].y, expected(points.items[i].x), tolerance);
    free(points.items);
}

static double drop_height(double t) {
    return t < 1 ? 5.5 - 5 * t * t : 0.5 + 5 * (t - 1) * (2 - t);
}
static double drop_kinetic(double t) { return 100 * t * t; }
static double drop_potential(double t) { return 20 * drop_height(t); }
static double drop_momentum(double t) { return -20 * t; }
static double drop_total(double t) { return 110; }

static void plotted_values_match_closed_forms(void **unused) {
    write_drop("a.json");
    shell_ok(
        "topple figure plot a.json --set time.duration=0.9 -o e.svg -q && "
        "topple figure plot a.json --set time.duration=0.9 --quantity momentum -o p.svg -q && "
        "topple figure plot a.json --set time.duration=1.9 --quantity y --body ball -o y.svg -q");
    check_curve("e.svg", BLUE, drop_kinetic, 0.02);
    check_curve("e.svg", ORANGE, drop_potential, 0.02);
    check_curve("e.svg", "115,115,115", drop_total, 0.02);
    check_curve("p.svg", ORANGE, drop_momentum, 0.005);
    check_curve("y.svg", RED, drop_height, 0.002);
    const char *labels = shell_ok(READ " e.svg text");
    assert_contains(labels, "Time (s)\nEnergy (J)\nkinetic\npotential\ntotal\n");
}

// Equal masses, one at rest: the fraction of energy left is (1 + e^2) / 2.
static double energy_left(double restitution) { return 2 * (1 + restitution * restitution) / 2; }

static void a_sweep_is_plotted_against_its_setting(void **unused) {
    write_scene(
        "a.json",
        json_text("{'time': {'duration': 1}, 'physics': {'gravity': [0, 0, 0]},"
                  " 'materials': {'m': {}}, 'bodies': [{'mass': 1, 'velocity': [2, 0, 0],"
                  " 'material': 'm'}, {'mass': 1, 'position': [2, 0, 0], 'material': 'm'}]}"));
    shell_ok("topple figure plot a.json --quantity kinetic --at end -o e.svg -q"
             " --vary materials.m.restitution=1,0,0.25,0.5,0.75");
    check_curve("e.svg", BLUE, energy_left, 0.001);
    assert_contains(shell_ok(READ " e.svg text"), "Restitution\n");
    shell_ok("topple figure plot a.json --vary materials.m.restitution=0,1 -o t.svg -q");
    assert_contains(shell_ok(READ " t.svg text"), "restitution = 0\nrestitution = 1\n");
}

static double block_distance(Point at) {
    double x = fabs(at.x) - 1, y = fabs(at.y) - 0.5;
    return hypot(fmax(x, 0), fmax(y, 0)) + fmin(fmax(x, y), 0);
}

static void the_zero_contour_is_the_surface(void **unused) {
    write_scene(
        "a.json",
        json_text("{'time': {'duration': 0}, 'bodies': [{'name': 'block', 'shape': 'box',"
                  " 'size': [2, 1, 0.8], 'position': [7, 0, 0], 'rotation': {'degrees': 30}},"
                  " {'name': 'ball', 'radius': 1, 'position': [1, 2, 0]}]}"));
    shell_ok("topple figure sdf a.json --body block -o block.svg -q && "
             "topple figure sdf a.json --body ball --at 0 --slice z=0.6 -o ball.svg -q");
    Points block = read_curve("block.svg", BLACK), ball = read_curve("ball.svg", BLACK);
    assert_true(block.count >= 4 && ball.count > 30);
    for (size_t i = 0; i < block.count; i++)
        assert_near(block_distance(block.items[i]), 0, 0.003);
    for (size_t i = 0; i < ball.count; i++)
        assert_near(hypot(ball.items[i].x - 1, ball.items[i].y - 2), 0.8, 0.001);
    free(block.items);
    free(ball.items);
    assert_contains(shell_ok(READ " block.svg text"), "point sample\n");
    assert_string_equal(shell_ok("grep -c '<image' block.svg || true"), "0\n");
}

// A mesh's field is interpolated where it is smooth, which must not round a corner or move a face.
static void a_meshs_contour_is_its_surface(void **unused) {
    shell_ok(
        "for x in -1 1; do for y in -.5 .5; do for z in -.4 .4; do echo v $x $y $z; done; done;"
        " done > m.obj && printf 'f %%s\\n' '1 2 4 3' '5 7 8 6' '1 5 6 2' '3 4 8 7' '1 3 7 5'"
        " '2 6 8 4' >> m.obj");
    write_scene(
        "a.json",
        json_text("{'time': {'duration': 0}, 'bodies': [{'shape': 'mesh', 'file': 'm.obj'}]}"));
    shell_ok("topple figure sdf a.json --slice z=0.1 --no-points -o a.svg -q");
    Points outline = read_curve("a.svg", BLACK);
    for (size_t i = 0; i < outline.count; i++)
        assert_near(block_distance(outline.items[i]), 0, 0.003);
    free(outline.items);
}

static void a_slice_waits_for_emitted_bodies(void **unused) {
    write_scene(
        "a.json",
        json_text("{'time': {'duration': 1}, 'bodies': [{'shape': 'plane'}, {'radius': 0.1, "
                  "'position': [0, 1, 0],"
                  " 'generate': {'type': 'emitter', 'count': 3, 'rate': 5, 'start': 0.1}}]}"));
    shell_ok("topple figure sdf a.json -o a.svg -q");
    assert_contains(shell_ok(READ " a.svg text"), "t = 1.00 s");
}

static double micrometres_flown(double t) { return 300 * t; }

static void small_things_are_measured_in_small_units(void **unused) {
    write_scene(
        "a.json",
        json_text("{'time': {'duration': 1}, 'physics': {'gravity': [0, 0, 0], 'sleep': false},"
                  " 'bodies': [{'radius': 1e-4, 'velocity': [3e-4, 0, 0], 'material': {'color': "
                  "'#ff0000'}}]}"));
    shell_ok("topple figure plot a.json --quantity x -o x.svg -q && "
             "topple figure sdf a.json -o s.svg -q && "
             "topple figure strip a.json --color-by x -o c.svg" SMALL);
    assert_contains(shell_ok(READ " x.svg text"), "Position x of body 0 (µm)");
    check_curve("x.svg", RED, micrometres_flown, 0.1);
    assert_contains(shell_ok(READ " s.svg text"), "Signed distance (µm)");
    assert_contains(shell_ok(READ " c.svg text"), "(µm)");
    Points outline = read_curve("s.svg", BLACK);
    for (size_t i = 0; i < outline.count; i++)
        assert_near(hypot(outline.items[i].x, outline.items[i].y), 100, 0.2);
    free(outline.items);
}

static void many_runs_get_a_panel_for_each_kind_of_energy(void **unused) {
    write_drop("a.json");
    shell_ok("topple figure plot a.json --vary bodies.ball.mass=1,2,3 -o a.svg -q");
    assert_string_equal(shell_ok(READ " a.svg text | grep -i energy"),
                        "Kinetic energy (J)\nPotential energy (J)\nTotal energy (J)\n");
}

// The rope is the only thing above the bob, so it must end short of the picture's top.
static void a_pendulum_is_framed_up_to_its_anchor(void **unused) {
    write_scene(
        "a.json",
        json_text(
            "{'time': {'duration': 0.1}, 'bodies': [{'radius': 0.1}], 'joints':"
            " [{'type': 'distance', 'bodies': ['0'], 'anchor': [0, 1, 0], 'radius': 0.03}]}"));
    shell_ok("topple figure strip a.json --at 0 --pass id -o a.pdf" SMALL
             " && pdfimages -png a.pdf p");
    Image picture = read_image("p-000.png");
    int first_row = -1;
    for (int y = picture.height - 1; y >= 0; y--)
        for (int i = 0; i < picture.width * picture.channels; i++)
            first_row = image_row(&picture, y)[i] ? y : first_row;
    assert_in_range(first_row, 1, picture.height / 5);
    free(picture.pixels.items);
}

static void times_are_given_in_seconds_or_by_frame_or_event(void **unused) {
    write_drop("a.json");
    shell_ok("topple figure strip a.json -o a.svg --at 0.5,frame:45,50%%,before,first-impact,peak"
             " --at 'first impact+0.25' --per-row 2" SMALL);
    assert_string_equal(
        shell_ok(READ " a.svg text | tr '\\n' ' '"),
        "(a) t = 0.50 s (b) t = 0.75 s frame 45 (c) t = 2.00 s (d) t = 0.88 s before "
        "(e) t = 1.00 s first impact (f) t = 1.50 s peak (g) t = 1.25 s ");
    // From 1.8 m it lands at 0.6 s, and its last metre begins at 0.4 s.
    shell_ok(
        "topple figure strip a.json -o d.svg --at before --set bodies.ball.position.1=2.3" SMALL);
    assert_near(strtod(shell_ok(READ " d.svg text | grep -m1 = | cut -d= -f2"), NULL), 0.4, 0.02);
    // The flights sum to 1 + 1 + 1/2 + 1/4... = 3 s.
    shell_ok("topple figure strip a.json -o b.svg" SMALL);
    assert_near(strtod(shell_ok(READ " b.svg text | grep -B1 '^rest' | cut -d= -f2"), NULL), 3,
                0.1);
    shell_ok("topple figure strip a.json -o c.svg --at first-impact,end"
             " --vary 'physics.gravity=[0,-10,0],[0,-40,0]'" SMALL);
    const char *labels = shell_ok(READ " c.svg text | tr '\\n' ' '");
    assert_contains(labels, "gravity = [0,-10,0] (a) t = 1.00 s");
    assert_contains(labels, "gravity = [0,-40,0] (c) t = 0.50 s");
}

// A trajectory with no times is played at an arbitrary rate, which no label may pass off as
// seconds.
static void a_trajectory_without_times_is_labelled_by_frame(void **unused) {
    shell_ok("for x in 1 2 3 4 5; do printf '2\\n\\nAr 0 0 0\\nAr %%d 0 0\\n' $x; done > a.xyz");
    shell_ok("topple figure strip a.xyz --count 3 -o strip.svg" SMALL " && "
             "topple figure strobe a.xyz --count 3 -o strobe.svg" SMALL " && "
             "topple figure sdf a.xyz --at end -o sdf.svg -q");
    assert_string_equal(shell_ok(READ " strip.svg text | tr '\\n' ' '"),
                        "(a) frame 0 (b) frame 2 (c) frame 4 ");
    assert_contains(shell_ok(READ " strobe.svg text"), "frame 0 to 4, every 2\n");
    assert_contains(shell_ok(READ " sdf.svg text"), "frame 4, ");
    shell_refused("topple figure strip a.xyz --at 4", "s of playback");
}

static void the_metadata_records_how_a_figure_was_made(void **unused) {
    write_drop("a.json");
    shell_ok("topple figure strip a.json --at 0.3,25%% --title 'a \"b\"' --color-by speed"
             " --set render.color_max=7 -o a.png" SMALL);
    const char *json = shell_ok("topple info a.png --json | tr -d ' \\n'");
    assert_contains(json, "\"figure\":\"strip\"");
    assert_contains(json, "\"title\":\"a\\\"b\\\"\"");
    assert_contains(json, "\"at\":[\"0.3,25%\"]");
    assert_contains(
        json, "{\"label\":\"\",\"times\":[0.3,1],\"color_min\":0,\"color_max\":7,\"settings\":{");
}

static void a_still_is_chosen_with_at(void **unused) {
    write_drop("a.json");
    const char *cases[][2] = {{"0.5", "30"},
                              {"first-impact", "60"},
                              {"peak --fps 20", "30 --fps 20"},
                              {"1s --set render.speed=0.5", "120 --set render.speed=0.5"},
                              {"end", "240"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        shell_ok("topple render a.json -q --size 48x32 -o a.png --at %s && "
                 "topple render a.json -q --size 48x32 -o b.png --frame %s && cmp a.png b.png",
                 cases[i][0], cases[i][1]);
}

static void info_and_export_share_cached_runs(void **unused) {
    write_drop("a.json");
    shell_ok("topple info a.json --runs runs -q > a.txt && topple info a.json -q | cmp - a.txt");
    assert_contains(shell("topple export a.json --runs runs -o a.csv")->err,
                    "nothing is simulated");
    shell_ok("topple export a.json -q -o - | cmp - a.csv");
}

static void a_panel_is_the_frame_that_render_makes(void **unused) {
    write_drop("a.json");
    const char *camera =
        "--set 'camera={\"position\":[0,3,14],\"look_at\":[0,3,0]}' --mode phong -q";
    shell_ok(
        "topple figure strip a.json --frame 30 --width 400px -o a.pdf %s && pdfimages -png a.pdf p",
        camera);
    Image panel = read_image("p-000.png");
    shell_ok("topple render a.json --frame 30 --size %dx%d -o still.png %s && "
             "topple compare still.png p-000.png",
             panel.width, panel.height, camera);
    free(panel.pixels.items);
}

// A red ball crosses a white picture in steps of two diameters.
static void earlier_ghosts_of_a_strobe_are_fainter(void **unused) {
    write_scene(
        "a.json",
        json_text("{'time': {'duration': 1}, 'physics': {'gravity': [0, 0, 0]}, 'lights': [],"
                  " 'sky': {'color': '#ffffff', 'intensity': 1}, 'camera': {'position': [0, 0, 9],"
                  " 'look_at': [0, 0, 0], 'projection': 'orthographic', 'view_height': 2},"
                  " 'render': {'width': 500, 'height': 100}, 'bodies': [{'position': [-4, 0, 0],"
                  " 'velocity': [8, 0, 0], 'material': {'color': '#ff0000'}}]}"));
    shell_ok("topple figure strobe a.json --count 5 -o a.pdf" SMALL " && pdfimages -png a.pdf p");
    Image picture = read_image("p-000.png");
    const uint8_t *row = image_row(&picture, picture.height / 2);
    int before = 250;
    for (int i = 0; i < 5; i++) {
        int green = row[picture.channels * (picture.width * (2 * i + 1) / 10) + 1];
        assert_below(green, before - 15);
        assert_int_equal(row[picture.channels * (picture.width * i / 5) + 1], 255);
        before = green;
    }
    assert_int_equal(before, 0);
    free(picture.pixels.items);
    assert_contains(shell_ok("pdftotext a.pdf -"), "t = 0.00 s to 1.00 s, every 0.25 s");
}

typedef struct {
    double ink, x, y;   // the total, and its centroid
    double edge_energy; // the sum of squared differences, which any blur lowers
} InkMoments;

// Of the left two thirds, which leaves out the last exposure.
static InkMoments measure_ink(const char *path) {
    Image image = read_image(path);
    InkMoments sums = {0};
    for (int y = 0; y < image.width / 2 - 20; y++) {
        for (int x = 1; x < image.width * 2 / 3; x++) {
            const uint8_t *pixel = image_row(&image, y) + image.channels * x;
            double ink = 255 - *pixel, step = *pixel - pixel[-image.channels];
            sums = (InkMoments){sums.ink + ink, sums.x + ink * x, sums.y + ink * y,
                                sums.edge_energy + step * step};
        }
    }
    free(image.pixels.items);
    return (InkMoments){sums.ink, sums.x / sums.ink, sums.y / sums.ink, sums.edge_energy};
}

// With 5 samples, the ghosts are traced at full size. Odd and even sizes are halved differently.
static void large_strobes_keep_their_ghosts_sharp_and_in_place(void **unused) {
    write_scene(
        "a.json",
        json_text(
            "{'time': {'duration': 1}, 'physics': {'gravity': [0, 0, 0]}, 'lights': [],"
            " 'sky': {'color': '#ffffff', 'intensity': 1}, 'camera': {'position': [0, 0, 9],"
            " 'look_at': [0, 0, 0], 'projection': 'orthographic', 'view_height': 2},"
            " 'render': {'width': 200, 'height': 100, 'tone': 'none'}, 'bodies': [{'position':"
            " [-1.2, 0.3, 0], 'velocity': [2.4, -0.6, 0], 'material': {'color': '#000000'}}]}"));
    for (int width = 1100; width < 1102; width++) {
        shell_ok("for n in 4 5; do topple figure strobe a.json --count 3 --width %dpx --samples $n"
                 " -q -o $n.png || exit 1; done",
                 width);
        InkMoments halved = measure_ink("4.png"), full = measure_ink("5.png");
        assert_near(halved.ink / full.ink, 1, 0.002);
        assert_near(halved.x, full.x, 0.05);
        assert_near(halved.y, full.y, 0.05);
        assert_near(halved.edge_energy / full.edge_energy, 1, 0.05);
    }
}

static void every_kind_writes_every_format_the_same_each_time(void **unused) {
    write_drop("a.json");
    shell_ok("topple simulate a.json -o other.tpk -q && echo '<broken' > fonts.conf");
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        const char *flags = i < 2 ? SMALL : "-q --width 400px";
        shell_ok("for e in png pdf svg; do topple figure %s a.json -o a.$e --threads 1 %s &&"
                 " FONTCONFIG_FILE=$PWD/fonts.conf topple figure %s other.tpk -o new/b.$e %s &&"
                 " cmp a.$e new/b.$e || exit 1; done",
                 KINDS[i], flags, KINDS[i], flags);
        assert_contains(shell_ok("pdffonts a.pdf"), "DejaVuSans");
        assert_null(strstr(shell_ok("pdfinfo a.pdf"), "Date"));
        assert_string_equal(shell("pdftotext a.pdf -")->err, "");
        assert_contains(shell_ok(READ " a.svg text"), i == 2 ? "Time (s)" : "t = ");
        assert_contains(shell_ok("topple info a.png"), KINDS[i]);
        // Only ray-traced pictures are pixels.
        assert_int_equal(strtol(shell_ok("pdfimages -list a.pdf | wc -l"), NULL, 10) > 2, i < 2);
    }
}

static void check_size(const char *flags, int width, int height) {
    shell_ok("topple figure plot a.json -q -o a.png %s", flags);
    Image image = read_image("a.png");
    assert_int_equal(image.width, width);
    assert_true(height ? image.height == height : image.height > width / 3);
    assert_int_equal(image.channels, 3);
    free(image.pixels.items);
}

static void sizes_are_in_pixels_or_on_paper(void **unused) {
    write_drop("a.json");
    check_size("--size 801x333", 801, 333);
    check_size("--width 4in --height 50.8mm --dpi 150", 600, 300);
    // 150 dpi is 5906 pixels to a metre.
    assert_contains(shell_ok("od -An -v -tx1 a.png | tr -d ' \\n'"), "70485973000017120000171201");
    check_size("--width 85mm", 1004, 0);
    shell_ok("topple figure plot a.json -q -o a.pdf --width 4in --height 2in");
    assert_contains(shell_ok("pdfinfo a.pdf"), " 288 x 144 pts");
    shell_refused("topple figure plot a.json --width 85", "a length in mm");
    shell_refused("topple figure strip a.json --size 40x4000 --count 9 --font-size 200",
                  "too small");
}

static void names_appear_as_typed(void **unused) {
    const char *name = "bél <b>&amp; 9%s";
    write_scene(
        "a.json",
        json_text(
            "{'time': {'duration': 0.2}, 'bodies': [{'name': '%s'}, {'position': [3, 0, 0]}]}",
            name));
    shell_ok("cp a.json 'Zoë & co.json' && for e in pdf svg; do topple figure plot a.json 'Zoë & "
             "co.json'"
             " --quantity speed --title '</svg> Ångström (%%d) \\' -q -o a.$e || exit 1; done");
    const char *commands[] = {READ " a.svg text", "pdftotext -enc UTF-8 a.pdf -"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *labels = shell_ok("%s", commands[i]);
        assert_contains(labels, name);
        assert_contains(labels, "Zoë & co");
        assert_contains(labels, "</svg> Ångström (%d) \\");
    }
}

static void errors_list_the_valid_choices(void **unused) {
    write_drop("a.json");
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        char *command = text_format("topple figure %s a.json --body bal", KINDS[i]);
        shell_refused(command, "no body \"bal\"; the bodies are ground, ball");
        free(command);
    }
    shell_refused("topple figure plot a.json --quantity sped", "energy, kinetic");
    shell_refused("topple figure strip a.json --at crash", "before, first-impact");
    shell_refused("topple figure strip a.json --at 4.5", "from 0 to 4 s");
    shell_refused("topple figure strip a.json --frame 241", "0 to 240");
    shell_refused("topple figure strobe a.json --at first-collision",
                  "first-impact, first-contact");
    shell_refused("topple figure chart a.json", "strip, strobe, plot, histogram and sdf");
    shell_refused("topple figure plot a.json -o a.jpg", ".png, .pdf or .svg");
    shell_refused("topple figure plot a.json --slice z", "does not apply");
    shell_refused("topple figure plot a.json --outlines", "--outlines does not apply");
    shell_refused("topple figure plot a.json --samples 4 --title x", "--samples does not apply");
    shell_refused("topple figure sdf a.json --color-by speed", "--color-by does not apply");
    shell_refused("topple figure plot a.json --at 1", "--vary");
    shell_refused("topple figure plot a.json --label a --label b", "one --label for each run");
    shell_refused("TOPPLE_FONTS=. topple figure plot a.json", "fonts-dejavu-core");
    assert_string_equal(shell_ok("find . -type f"), "./a.json\n");
}

static void a_batch_draws_figures_and_checks_them_first(void **unused) {
    write_drop("a.json");
    const char *job = "{'jobs': [{'input': 'a.json', 'name': 'f', 'type': 'figure', 'kind': "
                      "'plot', 'format': 'svg',"
                      " 'options': {'quantity': '%s', 'vary': 'bodies.ball.mass=1,2'}}]}";
    write_scene("jobs.json", json_text(job, "sped"));
    shell_refused("topple batch jobs.json -o out", "no quantity \"sped\"");
    write_scene("jobs.json", json_text(job, "kinetic"));
    shell_ok("topple batch jobs.json -o out -q && topple figure plot a.json --quantity kinetic"
             " --vary bodies.ball.mass=1,2 -o a.svg -q && cmp a.svg out/f.svg");
    shell_ok("topple batch jobs.json -o preview -q --quality draft --mode path --samples 2");
    shell_ok("touch -d 2001-01-01 out/f.svg && topple batch jobs.json -o out -q && test a.svg -nt "
             "out/f.svg");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(plotted_values_match_closed_forms),
        SCRATCH_TEST(a_sweep_is_plotted_against_its_setting),
        SCRATCH_TEST(the_zero_contour_is_the_surface),
        SCRATCH_TEST(a_meshs_contour_is_its_surface),
        SCRATCH_TEST(a_slice_waits_for_emitted_bodies),
        SCRATCH_TEST(small_things_are_measured_in_small_units),
        SCRATCH_TEST(many_runs_get_a_panel_for_each_kind_of_energy),
        SCRATCH_TEST(a_pendulum_is_framed_up_to_its_anchor),
        SCRATCH_TEST(times_are_given_in_seconds_or_by_frame_or_event),
        SCRATCH_TEST(a_trajectory_without_times_is_labelled_by_frame),
        SCRATCH_TEST(the_metadata_records_how_a_figure_was_made),
        SCRATCH_TEST(a_still_is_chosen_with_at),
        SCRATCH_TEST(info_and_export_share_cached_runs),
        SCRATCH_TEST(a_panel_is_the_frame_that_render_makes),
        SCRATCH_TEST(earlier_ghosts_of_a_strobe_are_fainter),
        SCRATCH_TEST(large_strobes_keep_their_ghosts_sharp_and_in_place),
        SCRATCH_TEST(every_kind_writes_every_format_the_same_each_time),
        SCRATCH_TEST(sizes_are_in_pixels_or_on_paper),
        SCRATCH_TEST(a_batch_draws_figures_and_checks_them_first),
        SCRATCH_TEST(names_appear_as_typed),
        SCRATCH_TEST(errors_list_the_valid_choices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
