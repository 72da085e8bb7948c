// A second run redoes only what is missing, damaged or stale, and ends with a fresh run's bytes.
#include "core/base/output_file.h"
#include "core/base/path.h"
#include "core/math/random.h"
#include "tests/support/check.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

#include <sys/xattr.h>

// 11 frames of a ball that bounces before a still camera, so Phong mode reuses most tiles.
static void write_bounce(void) {
    write_scene("a.json",
                json_text("{'time': {'duration': 0.5, 'fps': 20}, 'bodies': [{'shape': 'plane'},"
                          " {'name': 'ball', 'radius': 0.1, 'position': [0, 0.5, 0], 'material':"
                          " {'restitution': 0.7}}], 'camera': {'position': [0, 1, 4], 'look_at':"
                          " [0, 0.5, 0]}, 'lights': [{'direction': [-1, -2, -1]}], 'render':"
                          " {'width': 256, 'height': 192, 'mode': 'phong', 'samples': 1}}"));
}

// Runs the command, and lists the files in out/ that it made or replaced. A replaced file is no
// longer linked to its twin.
static const char *redone_by(const char *command) {
    return shell_ok("rm -rf twins; cp -al out twins && topple %s >/dev/null 2>said &&"
                    " cd out && find . -type f -links 1 | cut -c3- | LC_ALL=C sort",
                    command);
}

static void assert_printed(const char *words) { assert_contains(shell_ok("cat said"), words); }

static void assert_like_fresh(const char *flags) {
    shell_ok("rm -rf fresh; topple movie a.json -o fresh/a.mp4 %s && diff -r fresh out", flags);
}

static size_t lines_in(const char *text) {
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

static void a_second_run_does_nothing_unless_forced(void **unused) {
    write_bounce();
    shell_ok("topple movie a.json");
    const char *idle[] = {"movie a.json --threads 3",
                          "simulate a.json",
                          "render a.json",
                          "render out/a.tpk --frames 2:8:3",
                          "movie out/a.tpk",
                          "encode out/a",
                          "movie a.json --size 256x192 --fps 20 --crf 18"};
    for (size_t i = 0; i < COUNT_OF(idle); i++) {
        assert_string_equal(redone_by(idle[i]), "");
        assert_printed("up to date");
        shell_ok("! grep 'simulating\\|rendering\\|encoding' said");
    }
    shell_ok("mkdir moved && sed 's/0.5,/5e-1 , /' a.json > moved/b.json");
    assert_string_equal(redone_by("movie moved/b.json -o out/a.mp4"), "");
    assert_int_equal(lines_in(redone_by("movie a.json --force")), 13);
    assert_string_equal(redone_by("encode out/a --force"), "a.mp4\n");
    assert_string_equal(redone_by("movie a.json --crf 30"), "a.mp4\n");
    assert_like_fresh("--crf 30");
}

static void only_what_is_missing_or_damaged_is_redone(void **unused) {
    static const char *const cases[][3] = {
        {"rm a/frame_00003.png", "a/frame_00003.png\n", "1 missing frame, out/a/frame_00003.png"},
        {"truncate -s -20 a/frame_00010.png", "a/frame_00010.png\n", "cut short"},
        {": > a/frame_00000.png", "a/frame_00000.png\n", "empty"},
        {"cp a/frame_00004.png a/frame_00005.png", "a/frame_00005.png\n", "it holds frame 4"},
        {"rm a.mp4 a/frame_00007.png", "a.mp4\na/frame_00007.png\n", "10 of 11"},
        {"truncate -s -1 a.mp4", "a.mp4\n", "cut short"},
        {"truncate -s -1 a.tpk", "a.tpk\n", "unfinished"},
        {"rm a.tpk", "a.tpk\n", "simulating"},
    };
    write_bounce();
    shell_ok("topple movie a.json && cp -r out whole");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell_ok("cd out && %s", cases[i][0]);
        assert_string_equal(redone_by("movie a.json"), cases[i][1]);
        assert_printed(cases[i][2]);
        shell_ok("diff -r whole out");
    }
}

static void recompressed_frames_are_up_to_date(void **unused) {
    write_bounce();
    shell_ok("topple movie a.json && cp -r out whole && printf x >> out/a/frame_00010.png &&"
             " optipng -quiet -o1 out/a/frame_0000[0-4].png && ! diff -rq whole out");
    assert_string_equal(redone_by("movie a.json"), "");
    assert_string_equal(redone_by("encode out/a"), "");
    shell_ok("rm out/a.mp4 && truncate -s -20 out/a/frame_00002.png");
    assert_string_equal(redone_by("movie a.json"), "a.mp4\na/frame_00002.png\n");
    shell_ok("cmp whole/a.mp4 out/a.mp4");
}

static void an_image_in_another_format_is_not_a_damaged_frame(void **unused) {
    static const char *const codecs[] = {"mjpeg", "gif", "tiff", "bmp"};
    write_bounce();
    shell_ok("topple render a.json -o out");
    for (size_t i = 0; i < COUNT_OF(codecs); i++) {
        shell_ok("ffmpeg -v error -y -i out/frame_00000.png -c %s -f image2pipe mine &&"
                 " cp mine out/frame_00002.png",
                 codecs[i]);
        shell_refused("topple render a.json -o out", "not a frame that topple made");
        shell_ok("cmp mine out/frame_00002.png");
    }
}

static void flip_a_bit(const char *path, Random *random) {
    Bytes content = {0};
    Error error;
    assert_ok(path_read_file(path, SIZE_MAX, &content, &error));
    content.items[(size_t)random_uniform(random, 0, (double)content.count)] ^=
        (uint8_t)(1 << (int)random_uniform(random, 0, 8));
    assert_ok(output_file_save(path, content.items, content.count, &error));
    free(content.items);
}

static void any_flipped_bit_is_repaired(void **unused) {
    write_bounce();
    const char *movies[] = {"a.mp4", "a.webm", "a.gif"};
    Random random = {9};
    for (int round = 0; round < 9; round++) {
        const char *movie = movies[round / 3];
        if (round % 3 == 0)
            shell_ok(
                "topple movie a.json -o out/%s --size 32x32 && rm -rf whole && cp -r out whole",
                movie);
        for (int i = 0; i < 13; i++) {
            char *path = i < 11 ? text_format("out/a/frame_%05d.png", i)
                                : text_format("out/%s", i == 11 ? movie : "a.tpk");
            flip_a_bit(path, &random);
            free(path);
        }
        shell_ok("topple movie a.json -o out/%s --size 32x32 && diff -r whole out", movie);
    }
    shell_ok("for movie in out/a.mp4 out/a.webm out/a.gif; do test -z \"$(ffmpeg -v warning -i"
             " $movie -f null - 2>&1)\" || exit 1; done");
}

static void any_frames_may_be_skipped_and_reused_tiles_stay_exact(void **unused) {
    write_bounce();
    shell_ok("topple render a.json -o whole --fps 60 && cp -r whole out");
    Random random = {4};
    for (int threads = 1; threads <= 4; threads++) {
        for (int frame = 0; frame <= 30; frame++)
            if (random_uniform(&random, 0, 1) < 0.6)
                shell_ok("rm out/frame_%05d.png", frame);
        shell_ok("topple render a.json -o out --fps 60 --threads %d && diff -r whole out", threads);
    }
}

static void a_new_look_is_rendered_without_simulating(void **unused) {
    static const char *const cases[][2] = {
        {"--set lights.0.intensity=0.3", "lights changed"},
        {"--set bodies.ball.material.color=#2040ff", "bodies"},
        {"--set camera.fov=20", "camera"},
        {"--set render.speed=2", "render"},
    };
    write_bounce();
    shell_ok("topple movie a.json");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell_ok("topple movie a.json %s 2>said && ! grep simulating said", cases[i][0]);
        assert_printed(cases[i][1]);
        assert_like_fresh(cases[i][0]);
    }
    shell_ok("topple render a.json --set sky.intensity=0.1 2>said && ! grep simulating said");
    shell_ok("topple movie a.json --set bodies.ball.material.restitution=0.2 2>said");
    assert_printed("the physics changed; simulating again");
    assert_like_fresh("--set bodies.ball.material.restitution=0.2");
}

static void every_shipped_scene_takes_a_new_look_and_keeps_its_bytes(void **unused) {
    shell_ok("for scene in \"$ROOT\"/scenes/*.json; do set -- \"$scene\" --set time.duration=0.02;"
             " rm -f a.tpk b.tpk; topple simulate \"$@\" -o a.tpk && set -- \"$@\" --set"
             " render.seed=5 && topple simulate \"$@\" -o b.tpk && topple simulate \"$@\" -o a.tpk"
             " 2>&1 | grep 'nothing is simulated' && cmp a.tpk b.tpk && look='--size 8x8 --samples"
             " 1 --force --set render.ramps=null' && topple render \"$@\" $look -o a.png && topple"
             " render a.tpk $look -o b.png && cmp a.png b.png || { echo $scene; exit 1; }; done");
}

static void a_picture_counts_by_its_content_and_not_its_name(void **unused) {
    write_bounce();
    const char *flags = "--set bodies.ball.material.pattern.file=skin.png";
    char *command = text_format("movie a.json %s", flags);
    shell_ok("topple render a.json -o skin.png --size 8x8 && topple %s", command);
    shell_ok("touch -d '2001-01-01' skin.png && cp skin.png other.png");
    assert_string_equal(redone_by(command), "");
    assert_string_equal(
        redone_by("render a.json --set bodies.ball.material.pattern.file=other.png"), "");
    shell_ok("topple render a.json -o skin.png --size 8x8 --set sky.color=#ff0000");
    assert_int_equal(lines_in(redone_by(command)), 13);
    assert_printed("nothing is simulated");
    assert_like_fresh(flags);
    free(command);
}

static void meshes_scripts_and_trajectories_count_by_their_content(void **unused) {
    static const struct {
        const char *keys, *edit, *reason;
    } cases[] = {
        {"'bodies': [{'shape': 'mesh', 'file': 't.obj'}]", "s/v 1 0/v 2 0/", "bodies, motion"},
        {"'bodies': [{'shape': 'compound', 'parts': [{'shape': 'mesh', 'file': 't.obj'}, {}]}]",
         "s/v 2 0/v 3 0/", "bodies, motion"},
        {"'bodies': [{'decorations': [{'shape': 'mesh', 'file': 't.obj'}]}]", "s/v 3 0/v 4 0/",
         "bodies, motion"},
        {"'bodies': [{}], 'script': 's.lua'", "s/vel(1/vel(2/", "script, motion"},
        {"'trajectory': {'file': 'r.csv'}", "s/,5,/,6,/", "motion"},
        {"'trajectory': {'file': 'r.csv'}, 'bodies': [{'shape': 'mesh', 'file': 't.obj', 'fixed':"
         " true}]",
         "s/v 4 0/v 5 0/", "bodies, motion"},
    };
    shell_ok(
        "printf 'v 0 0 0\\nv 1 0 0\\nv 0 1 0\\nv 0 0 1\\nf 1 3 2\\nf 1 2 4\\nf 1 4 3\\nf 2 3 4\\n'"
        " > t.obj; echo 'function update(ids) ids[1]:set_vel(1, 0, 0) end' > s.lua;"
        " printf 'time,id,x,y,z\\n0,1,0,0,0\\n0.1,1,0,5,0\\n' > r.csv");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_scene(
            "a.json",
            json_text("{'render': {'width': 32, 'height': 24, 'mode': 'phong', 'fps': 1}, %s}",
                      cases[i].keys));
        shell_ok("rm -rf out; topple movie a.json && touch -d 2001-01-01 t.obj s.lua r.csv");
        assert_string_equal(redone_by("movie a.json"), "");
        assert_string_equal(redone_by("movie out/a.tpk"), "");
        shell_ok("sed -i '%s' t.obj s.lua r.csv && touch -d 2001-01-01 t.obj s.lua r.csv &&"
                 " topple movie a.json 2>said && grep 'png: %s changed' said",
                 cases[i].edit, cases[i].reason);
        assert_like_fresh("");
    }
}

// Trails, plots and colour ranges need more of the run than a shard's own frames.
static void overlays_resume_and_shard_without_simulating(void **unused) {
    static const char *const cases[] = {"--show time,scale,axes --title Drop",
                                        "--show arrows,contacts,trails", "--inset energy",
                                        "--color-by speed --cut auto", "--pass depth"};
    write_bounce();
    shell_ok("topple movie a.json");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell_ok("topple movie a.json %s 2>said && ! grep simulating said", cases[i]);
        assert_printed("rendering 11 stale frames");
        shell_ok("for i in 0 1; do topple render a.json -o shards --shard $i/2 %s || exit 1; done;"
                 " diff -r shards out/a",
                 cases[i]);
    }
}

static void text_is_redone_when_the_fonts_change(void **unused) {
    write_bounce();
    shell_ok("mkdir fonts && cp $(find /usr/share/fonts -name DejaVuSans.ttf -o -name"
             " DejaVuSans-Bold.ttf | sort -u | head -2) fonts");
    const char *render = "TOPPLE_FONTS=fonts \"$TOPPLE\" render a.json -o";
    shell_ok("%s plain.png && %s a.png --show time && cp a.png before.png &&"
             " cp fonts/DejaVuSans-Bold.ttf fonts/DejaVuSans.ttf && %s plain.png 2>said &&"
             " %s a.png --show time 2>>said && differ a.png before.png",
             render, render, render, render);
    assert_printed("plain.png: up to date");
    assert_printed("a.png: fonts changed");
    // Any font will stand in for the optional one.
    shell_ok("%s b.png --title 球 && cp fonts/DejaVuSans.ttf fonts/DroidSansFallbackFull.ttf &&"
             " %s a.png --show time 2>said && %s b.png --title 球 2>>said",
             render, render, render);
    assert_printed("a.png: up to date");
    assert_printed("b.png: fonts changed");
}

static void frames_of_a_cut_short_or_older_file_are_not_trusted(void **unused) {
    write_bounce();
    shell_ok("topple simulate a.json -o a.tpk && head -c -500 a.tpk > cut.tpk &&"
             " topple render cut.tpk -o out -q 2>&1 | grep 'cut short'");
    assert_int_equal(lines_in(redone_by("render a.tpk -o out")), 11);
    shell_ok("rm -r out; topple render \"$ROOT/tests/unit/version1.tpk\" -o out --size 16x16");
    assert_string_equal(redone_by("render \"$ROOT/tests/unit/version1.tpk\" -o out --size 16x16"),
                        "");
    shell_ok("cp \"$ROOT/tests/unit/version1.tpk\" b.tpk && topple simulate a.json -o b.tpk 2>said"
             " && cmp a.tpk b.tpk");
    assert_printed("no fingerprint");
}

// The copy's hash of its sources is spelt otherwise, as after any edit to them.
static void another_version_redoes_everything(void **unused) {
    write_bounce();
    shell_ok("topple movie a.json && hash=$(cd \"$ROOT\" && cat $(find src render -name"
             " '[a-z]*.[ch]' | LC_ALL=C sort) | sha256sum | cut -c1-64) && LC_ALL=C sed"
             " \"s/$hash/$(printf %%064d 0)/\" \"$TOPPLE\" > other && chmod +x other &&"
             " cp -al out twins && ./other movie a.json 2>said");
    assert_string_equal(shell_ok("find out -type f -links 2"), "");
    assert_printed("a.tpk: stale: topple's version changed");
    assert_printed("frame_00000.png: topple's version changed");
}

static void a_film_that_depends_on_events_is_confirmed_without_simulating(void **unused) {
    write_bounce();
    const char *command =
        "render a.json --set 'render.ramps=[{\"at\": \"first impact\", \"duration\":"
        " 0.1, \"speed\": 0.25}]'";
    shell_ok("topple %s", command);
    assert_string_equal(redone_by(command), "");
    shell_ok("! grep simulating said && rm out/a/frame_00012.png");
    assert_string_equal(redone_by(command), "a/frame_00012.png\n");
}

static void a_longer_run_leaves_nothing_in_the_movie(void **unused) {
    write_bounce();
    shell_ok("topple movie a.json && ffmpeg -v error -i out/a/frame_00000.png mine.png && cp"
             " mine.png out/a/frame_00008.png && echo mine | tee out/a/notes out/a/.mine.tmp &&"
             " topple movie a.json --set time.duration=0.2 && rm out/a.mp4 &&"
             " topple movie a.json --set time.duration=0.2");
    shell_ok(
        "cmp mine.png out/a/frame_00008.png && cd out/a && rm frame_00008.png notes .mine.tmp");
    assert_like_fresh("--set time.duration=0.2");
}

static void processes_share_a_folder_and_one_simulation(void **unused) {
    write_bounce();
    shell_ok("topple movie a.json -o whole/a.mp4");
    shell_ok("for flags in 'render --shard 0/3' 'render --shard 1/3' 'render --shard 2/3' render"
             " movie movie; do topple $flags a.json --runs runs 2>>said & ids=\"$ids $!\"; done;"
             " for id in $ids; do wait $id || exit 1; done; diff -r -x a.tpk whole out");
    assert_string_equal(shell_ok("grep -c simulating said; ls runs | wc -l"), "1\n1\n");
}

static void a_frame_that_is_replaced_meanwhile_is_an_error(void **unused) {
    write_bounce();
    // The last frame is a pipe, so the run waits there until the first has been replaced.
    shell_refused("mkdir f && mkfifo f/frame_00010.png && { topple render a.json -o f & } && until"
                  " test -f f/frame_00000.png; do sleep 0.01; done; topple render a.json -o f"
                  " --frame 0 --set camera.fov=9; cat f/frame_00010.png >/dev/null; wait $!",
                  "frame_00000.png: camera changed");
}

static void encode_refuses_frames_that_do_not_belong(void **unused) {
    static const char *const cases[][2] = {
        {"topple render a.json -o f --frames 4:6 --set lights.0.intensity=0.3",
         "frame_00000.png and frame_00004.png are frames of different runs: they differ in lights"},
        {"ffmpeg -v error -i f/frame_00006.png x.png && mv x.png f/frame_00006.png",
         "frame_00006.png are frames of different runs"},
        {"cp f/frame_00004.png f/frame_00005.png", "frame_00005.png hold frames 3, 4 and 4"},
    };
    write_bounce();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell_ok("rm -rf f f.mp4; topple render a.json -o f && %s", cases[i][0]);
        shell_refused("topple encode f", cases[i][1]);
        shell_ok("! test -e f.mp4 && topple encode f --allow-mixed");
    }
}

static void encode_notices_a_film_with_an_end_missing(void **unused) {
    write_bounce();
    shell_ok("topple render a.json -o part --frames 2:6 && topple encode part -q 2>said");
    assert_printed("only frames 2 to 6 of a film of 11");
    shell_ok("topple render a.json -o f --shard 0/3 && topple render a.json -o f --shard 1/3");
    bool has_attributes = setxattr(".", "user.test", "", 0, 0) == 0;
    const Outcome *outcome = shell("topple encode f -q");
    assert_int_equal(outcome->status, has_attributes ? 2 : 0);
    assert_contains(outcome->err, "only frames 0 to 6 of a film of 11");
    shell_ok("topple encode f --frames 2:6 && cmp f.mp4 part.mp4");
    shell_refused("topple encode f --frames 2:7", "frame 7 is missing");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_second_run_does_nothing_unless_forced),
        SCRATCH_TEST(only_what_is_missing_or_damaged_is_redone),
        SCRATCH_TEST(recompressed_frames_are_up_to_date),
        SCRATCH_TEST(an_image_in_another_format_is_not_a_damaged_frame),
        SCRATCH_TEST(any_flipped_bit_is_repaired),
        SCRATCH_TEST(any_frames_may_be_skipped_and_reused_tiles_stay_exact),
        SCRATCH_TEST(a_new_look_is_rendered_without_simulating),
        SCRATCH_TEST(every_shipped_scene_takes_a_new_look_and_keeps_its_bytes),
        SCRATCH_TEST(a_picture_counts_by_its_content_and_not_its_name),
        SCRATCH_TEST(meshes_scripts_and_trajectories_count_by_their_content),
        SCRATCH_TEST(overlays_resume_and_shard_without_simulating),
        SCRATCH_TEST(text_is_redone_when_the_fonts_change),
        SCRATCH_TEST(frames_of_a_cut_short_or_older_file_are_not_trusted),
        SCRATCH_TEST(another_version_redoes_everything),
        SCRATCH_TEST(a_film_that_depends_on_events_is_confirmed_without_simulating),
        SCRATCH_TEST(a_longer_run_leaves_nothing_in_the_movie),
        SCRATCH_TEST(processes_share_a_folder_and_one_simulation),
        SCRATCH_TEST(a_frame_that_is_replaced_meanwhile_is_an_error),
        SCRATCH_TEST(encode_refuses_frames_that_do_not_belong),
        SCRATCH_TEST(encode_notices_a_film_with_an_end_missing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
