// An imported run serves every command, as a scene does.
#include "tests/support/check.h"
#include "tests/support/drawing.h"

#define SMALL "--size 96x54 --mode phong --samples 1"

// Eight balls of two types that fall along z for half a second, in this unit of length.
static void write_fall(const char *path, double unit) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    for (int step = 0; step <= 5; step++) {
        double time = step / 10.0;
        fprintf(file,
                "ITEM: TIME\n%g\nITEM: TIMESTEP\n%d\nITEM: NUMBER OF ATOMS\n8\n"
                "ITEM: ATOMS id type x y z radius c_heat\n",
                time, step);
        for (int id = 1; id <= 8; id++)
            fprintf(file, "%d %d %.9g %.9g %.9g %.9g %d\n", id, 1 + id % 2, unit * (id % 3),
                    unit * (id & 6) / 2, unit * (2 + id / 8.0 - 4.9 * time * time), unit * 0.4,
                    id * step);
    }
    assert_int_equal(fclose(file), 0);
}

static void assert_info(const char *input, const char *fact) {
    assert_contains(shell_ok("topple info %s --json", input), fact);
}

static void a_dump_and_its_keyframes_give_the_same_film(void **unused) {
    write_fall("a.dump", 1);
    shell_ok("topple movie a.dump " SMALL " && topple render out/a.tpk -o again " SMALL
             " && diff -r out/a again && gzip <a.dump | topple import - -o b.tpk && cmp b.tpk "
             "out/a.tpk");
    assert_string_equal(
        shell_ok("ffprobe -v error -show_entries stream=nb_frames -of csv=p=0 out/a.mp4"), "16\n");
    assert_contains(shell_ok("topple check a.dump"), "ok (bodies: 8, frames: 16)");
    shell_ok("topple compare a.dump out/a.tpk");
    shell_refused("topple render out/a.tpk --radius 2", "physics");
    shell_refused("topple check $ROOT/scenes/house.json --up z", "no trajectory");
}

static void info_tells_what_was_read_from_what_was_assumed(void **unused) {
    write_fall("a.dump", 1);
    shell_ok("topple import a.dump -o a.tpk");
    assert_info("a.tpk", "\"up\": {\"value\": \"z\", \"source\": \"assumed\"");
    assert_info("a.tpk", "\"timestep\": {\"value\": 0.1, \"source\": \"file\"");
    assert_info("a.tpk", "\"values\": {\"value\": \"type,c_heat\"");
    assert_info("a.dump --up x", "\"up\": {\"value\": \"x\", \"source\": \"given\"");
    assert_info("a.dump --radius 2", "\"radius\": {\"value\": 2, \"source\": \"given\"");
    assert_info("a.dump --timestep 2", "\"frames\": 301");
    assert_info("a.dump --timestep 1e-12", "\"frames\": 151");
    shell_ok("printf 'time,id,x,y,z\\n0,1,0,0,0\\n' >a.csv");
    assert_info("a.csv", "\"radius\": {\"value\": 0.5, \"source\": \"assumed\"");
}

static void the_picture_is_the_same_in_any_unit(void **unused) {
    static const double units[] = {1e-24, 1e-10, 1e-4, 1e5, 1e11, 1e21};
    static const char *const modes[] = {"phong", "path"};
    for (size_t m = 0; m < COUNT_OF(modes); m++) {
        write_fall("a.dump", 1);
        shell_ok("topple render a.dump -o a.png --frame 12 --size 160x90 --mode %s", modes[m]);
        for (size_t i = 0; i < COUNT_OF(units); i++) {
            write_fall("b.dump", units[i]);
            shell_ok("topple render b.dump -o b.png --frame 12 --size 160x90 --mode %s &&"
                     " topple compare a.png b.png --min-psnr 27 # %g",
                     modes[m], units[i]);
        }
    }
}

static void frames_between_snapshots_cross_a_periodic_side(void **unused) {
    shell_ok(
        "printf '1\\nLattice=\"10 0 0 0 10 0 0 0 10\" Time=%%s\\nAr %%s 5 5\\n' 0 9 1 1 >a.xyz");
    MovieFixture *movie =
        movie_fixture_create(json_text("{'trajectory': {'file': 'a.xyz'}, 'render': {'fps': 4}}"));
    assert_near(movie_position(movie, "0", 1).x, 9.5, 1e-9);
    assert_near(movie_position(movie, "0", 3).x, 0.5, 1e-9);
    movie_fixture_free(movie);
}

// A crowd fills a cube, and so many of it lie on the plane y = 0.
static const char *account_of_crowd(int flush) {
    return shell_ok(
        "awk 'BEGIN { print 1000; print; for (i = 0; i < 1000; i++) print \"X\","
        " i * 0.618 %% 1 * 10, i < %d ? 0 : i == 999 ? 11 : 1 + i * 0.414 %% 1 * 9, i / 100 }' |"
        " topple info - --radius 0.1 | grep -E 'import.(up|floor)' | cut -c8-22",
        flush);
}

static void a_floor_needs_a_whole_layer(void **unused) {
    assert_string_equal(account_of_crowd(5), "up          z (\n");
    assert_string_equal(account_of_crowd(100), "up          y (\nfloor       -0.\n");
}

static void a_scene_adds_its_own_fixed_bodies(void **unused) {
    shell_ok("mkdir in");
    write_fall("in/a.dump", 1);
    write_scene("in/a.json",
                json_text("{'trajectory': {'file': 'a.dump', 'types': {'1': {'color': '#ff0000'}}},"
                          " 'bodies': [{'name': 'wall', 'shape': 'box', 'position': [-1, 0, 0], "
                          "'fixed': true}]}"));
    assert_string_equal(
        shell_ok("topple export in/a.json -o - | sed -n '2p;4p' | cut -d, -f3,4,21"),
        "wall,-1,box\n2,2,sphere\n");
    assert_string_equal(shell_ok("topple export in/a.json -o - | sed -n 4p | cut -d, -f18-20"),
                        "1,0,0\n");
    shell_ok("topple render in/a.json -o a.png " SMALL " && topple import in/a.json -o a.tpk &&"
             " topple render a.tpk -o b.png " SMALL
             " && cmp a.png b.png && topple render a.tpk -o b.png " SMALL
             " --set trajectory.types.1.color=#0000ff && differ a.png b.png");
    assert_string_equal(shell_ok("topple export in/a.json -o a.csv -q --set"
                                 " 'bodies=[{\"fixed\": true}, {\"fixed\": true}]' 2>&1 && topple "
                                 "check a.csv -q && sed -n 2,4p a.csv | cut -d, -f3"),
                        "0\nscene_1\n1\n");
    shell_refused("topple check in/a.json --set bodies.wall.fixed=false", "must be \"fixed\"");
    shell_refused("topple check in/a.json --set time.duration=2", "not simulated");
    shell_refused("topple check in/a.json --set trajectory.file=b.dump", "in/b.dump: cannot open");
}

static void exports_import_to_the_same_motion(void **unused) {
    write_scene(
        "a.json",
        json_text(
            "{'time': {'duration': 0.5, 'fps': 20}, 'bodies': [{'shape': 'plane'}, {'name': '=a, "
            "b', 'position':"
            " [0, 0.7, 0], 'velocity': [3, 0, 0]}, {'shape': 'box', 'size': [1, 0.5, 2], "
            "'position': [2, 1, 0],"
            " 'spin': [1, 2, 3]}, {'shape': 'box', 'position': [5, 0.5, 0], 'fixed': true}]}"));
    shell_ok("topple export a.json -o a.csv && topple export a.csv -o b.csv && cmp a.csv b.csv");
    assert_info("a.csv", "\"moving_bodies\": 2");
    shell_ok(
        "topple export a.json --set bodies.1.name=ball -o a.xyz && topple export a.xyz -o b.csv &&"
        " topple export a.json --set bodies.1.name=ball -o - | grep -v plane | cmp - b.csv");
    shell_refused("topple export a.csv -o a.csv", "cannot be the output too");
}

static void a_table_keeps_rods_and_owns_up_to_other_forms(void **unused) {
    write_scene("a.json",
                json_text("{'time': {'duration': 0.2, 'fps': 10}, 'bodies': [{'shape': 'plane'}, "
                          "{'shape': 'capsule',"
                          " 'position': [0, 2, 0], 'spin': [0, 0, 3]}, {'shape': 'cylinder', "
                          "'radius': 0.2, 'position': [3, 2, 0]},"
                          " {'shape': 'cone', 'position': [6, 2, 0], 'spin': [1, 0, 0]}]}"));
    shell_ok("topple export a.json -o a.csv && topple import a.csv -o a.tpk 2>said && topple "
             "export a.tpk -o b.csv &&"
             " cut -d, -f1-16 a.csv >motion && cut -d, -f1-16 b.csv | cmp - motion &&"
             " grep -v cone a.csv >rods && grep -v box b.csv | cmp - rods && topple render a.tpk "
             "-o a.png " SMALL);
    assert_contains(shell_ok("cat said"), "does not hold a cone's form");
    assert_info("a.tpk", "\"stand_ins\": {\"value\": 1, \"source\": \"assumed\"");
    shell_ok("topple render a.csv -o b.png --set trajectory.planes.0.material=grass " SMALL
             " && differ a.png b.png");
    shell_refused("topple check a.csv --set trajectory.planes=[]", "an item for each");
}

static void resuming_follows_every_file_of_a_series(void **unused) {
    shell_ok("for k in 1 2 3; do printf 'id,x,y,z\\n1,%%s,0,0\\n2,0,1,0\\n' $k >run$k.csv; done;"
             " topple movie 'run*.csv' " SMALL);
    write_scene(
        "jobs.json",
        json_text(
            "{'jobs': [{'input': 'run*.csv', 'size': '96x54', 'mode': 'phong', 'samples': 1}]}"));
    shell_ok("topple batch jobs.json -o night && cmp night/run.mp4 out/run.mp4");
    const char *redone =
        "rm -rf twins; mkdir twins; cp -al out night twins && topple movie run?.csv -q " SMALL
        " && topple batch jobs.json -o night -q >/dev/null && find out night -links 1 -name "
        "'run.*' | sort";
    shell_ok("sed -i 's/$/\\r/' run2.csv");
    assert_string_equal(shell_ok("%s", redone), "");
    shell_ok("sed -i s/^1,2/1,7/ run2.csv");
    assert_string_equal(shell_ok("%s", redone), "night/run.mp4\nout/run.mp4\nout/run.tpk\n");
    shell_ok("topple movie 'run*.csv' -o fresh/run.mp4 " SMALL
             " && diff -r fresh out && cmp night/run.mp4 out/run.mp4");
}

static void the_manuals_program_makes_boxes_that_tumble(void **unused) {
    shell_ok("sed -n '/^```c$/,/^```$/{/```/!p}' $ROOT/docs/importing.md >toss.c &&"
             " test $(wc -l <toss.c) -le 10 && cc toss.c -lm -o toss && ./toss | topple import - "
             "-o a.tpk");
    assert_string_equal(shell_ok("topple export a.tpk -o - | grep ^30,1,0, | cut -d, -f4-6,21-24"),
                        "4,5.905,0,box,1,0.5,0.8\n");
    assert_near(strtod(shell_ok("topple export a.tpk -o - | grep ^30,1,2, | cut -d, -f16"), NULL),
                6, 1e-3);
    assert_info("a.tpk", "\"up\": {\"value\": \"y\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_dump_and_its_keyframes_give_the_same_film),
        SCRATCH_TEST(info_tells_what_was_read_from_what_was_assumed),
        SCRATCH_TEST(the_picture_is_the_same_in_any_unit),
        SCRATCH_TEST(frames_between_snapshots_cross_a_periodic_side),
        SCRATCH_TEST(a_floor_needs_a_whole_layer),
        SCRATCH_TEST(a_scene_adds_its_own_fixed_bodies),
        SCRATCH_TEST(exports_import_to_the_same_motion),
        SCRATCH_TEST(a_table_keeps_rods_and_owns_up_to_other_forms),
        SCRATCH_TEST(resuming_follows_every_file_of_a_series),
        SCRATCH_TEST(the_manuals_program_makes_boxes_that_tumble),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
