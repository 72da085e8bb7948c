// The overwrite rule: topple replaces only a file that the user named, or its own, and no input.
#include "tests/support/check.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

#include <sys/xattr.h>

#define SNAPSHOT "find . -type f -exec cksum {} + | LC_ALL=C sort"

// A scene of 6 frames, two tables, and a picture that another program made.
static void write_inputs(void) {
    write_scene(
        "ball.json",
        json_text("{'time': {'duration': 0.25, 'fps': 20}, 'bodies': [{'shape': 'plane'},"
                  " {'name': 'ball', 'position': [0, 0.6, 0]}],"
                  " 'render': {'width': 32, 'height': 24, 'mode': 'phong', 'samples': 1}}"));
    shell_ok("for n in 1 2; do printf 'time,id,x,y,z\\n0,1,0,0,0\\n0.1,1,0,%%d,0\\n' $n > $n.csv;"
             " done; ffmpeg -v error -f lavfi -i testsrc=s=32x24 -frames 1 mine.png");
}

static void write_batch(const char *jobs) {
    write_scene("jobs.json", json_text("{'defaults': {'input': 'ball.json'}, 'output': 'b',"
                                       " 'jobs': [%s]}",
                                       jobs));
}

// Status 2, with no file made or changed.
static void assert_spared(const char *command, const char *message) {
    char *before = text_format("%s", shell_ok(SNAPSHOT));
    shell_refused(command, message);
    assert_string_equal(shell_ok(SNAPSHOT), before);
    free(before);
}

static void others_files_stop_the_command_unless_it_is_forced(void **unused) {
    static const char *const cases[][3] = {
        {"x/frame_00003.png", "movie ball.json -o x.mp4", "not a frame"},
        {"x/frame_00005.png", "render ball.json -o x", "not a frame"},
        {"x/frame_00005.png",
         "movie ball.json -o x.mp4 --set 'render.ramps=[{\"at\": \"first impact\", \"duration\":"
         " 0.1, \"speed\": 0.5}]'",
         "not a frame"},
        {"x.tpk", "movie ball.json -o x.mp4", "not a keyframe file"},
        {"out/ball.mp4", "movie ball.json", "not a movie"},
        {"out/ball.tpk", "simulate ball.json", "not a keyframe file"},
        {"out/1.tpk", "import 1.csv", "not a keyframe file"},
        {"out/ball.csv", "export ball.json", "not a table"},
        {"out/ball-plot.png", "figure plot ball.json", "not a figure"},
        {"r/p.svg.made", "figure plot ball.json -o p.svg --runs r", "fingerprint"},
        {"maps/frame_00001.png", "compare f g --heatmap maps", "not a heat map"},
        {"f.mp4", "encode f", "not a movie"},
        {"cradle.json", "new cradle", "differs"},
        {"b/gallery.html", "batch jobs.json", "gallery"},
        {"b/result.json", "batch jobs.json", "result"},
        {"b/batch.log", "batch jobs.json", "log"},
        {"b/m.mp4", "batch jobs.json", "not a movie"},
        {"b/m/frame_00002.png", "batch jobs.json", "not a frame"},
        {"b/s.png", "batch jobs.json", "not a frame"},
        {"b/p.svg", "batch jobs.json", "not a figure"},
        {"b/slurm/submit.sh", "batch jobs.json --slurm", "not a script"},
    };
    write_inputs();
    write_batch("{'name': 'm'}, {'name': 's', 'type': 'still'},"
                " {'name': 'p', 'type': 'figure', 'kind': 'plot', 'format': 'svg'}");
    shell_ok("topple render ball.json -o f && topple render ball.json -o g --background white");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *file = cases[i][0];
        shell_ok("rm -rf x x.* b out; mkdir -p $(dirname %s) && cp mine.png %s", file, file);
        char *command = text_format("topple %s", cases[i][1]);
        assert_spared(command, file);
        assert_contains(shell("%s", command)->err, cases[i][2]);
        // Once it is topple's own, no force is needed.
        for (int run = 0; run < 2; run++)
            check(shell("%s %s", command, run ? "" : "--force")->status < 2, "%s", command);
        free(command);
    }
    shell_ok("mkdir -p b/m && cp mine.png b/m/frame_00002.png");
    assert_spared("topple batch jobs.json --tasks", "not a frame");
}

static void a_file_that_the_user_names_is_replaced(void **unused) {
    static const char *const cases[][2] = {{"a.png", "render ball.json -o"},
                                           {"a.mp4", "movie ball.json -o"},
                                           {"b.tpk", "simulate ball.json -o"},
                                           {"a.csv", "export ball.json -o"},
                                           {"a.pdf", "figure plot ball.json -o"},
                                           {"a.json", "schema -o"},
                                           {"a.html", "compare mine.png mine.png --html"},
                                           {"h.png", "compare mine.png mine.png --heatmap"}};
    write_inputs();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *mode = i % 2 ? "440" : "604";
        shell_ok("f=%s; echo mine > $f && chmod %s $f && topple %s $f && ! grep -qx mine $f &&"
                 " test $(stat -c %%a $f) = %s",
                 cases[i][0], mode, cases[i][1], mode);
    }
}

static void an_input_is_never_replaced(void **unused) {
    static const char *const commands[] = {
        "figure strip tex.json -o tex.png",
        "render tex.json -o ./tex.png",
        "render tex.json -o link.png",
        "movie ball.json -o t.mp4 --set bodies.ball.material.pattern.file=t/frame_00004.png",
        "export - -o 1.csv < 1.csv",
        "export /dev/stdin -o 1.csv < 1.csv",
        "export table.json -o 1.csv",
        "export 'run.*.csv' -o run.2.csv",
        "figure strip ball.json tex.json -o tex.png",
        "compare mine.png tex.png --html link.html",
        "compare tex.png t/frame_00004.png --update --run tex.json",
        "batch jobs.json -o .",
        "batch b/result.json -o b",
        "batch short.json -o .",
    };
    write_inputs();
    write_scene("tex.json", json_text("{'time': {'duration': 0.1}, 'bodies': [{'material':"
                                      " {'pattern': {'file': 'tex.png'}}}]}"));
    write_scene("table.json", json_text("{'trajectory': {'file': '1.csv'}}"));
    write_scene(
        "short.json",
        json_text("{'defaults': {'input': 'ball.json'}, 'jobs': [{'name': 't', 'set': "
                  "{'time.duration': 0.1}},"
                  " {'set': {'bodies.ball.material.pattern.file': 't/frame_00004.png'}}]}"));
    // The first job would replace what only the second reads.
    write_batch("{'name': 'tex', 'type': 'still'}, {'input': 'tex.json', 'name': 'other'}");
    shell_ok("topple render ball.json -o tex.png --background white && topple render ball.json -o t"
             " && ln -s tex.png link.png && ln tex.png link.html && cp 1.csv run.1.csv &&"
             " sed s/^0/1/ 1.csv > run.2.csv && mkdir b && sed 's#\"[a-z]*.json#\"../ball.json#g'"
             " jobs.json > b/result.json");
    for (size_t i = 0; i < 2 * COUNT_OF(commands); i++) {
        char *command = text_format("topple %s %s", commands[i / 2], i % 2 ? "--force" : "");
        assert_spared(command, "this is an input");
        free(command);
    }
}

static void an_imported_run_gives_way_only_to_its_own_trajectory(void **unused) {
    const char *only_copy = "x.tpk: not replaced, because it holds another imported run";
    write_inputs();
    shell_ok("cat 1.csv | topple import - -o x.tpk");
    assert_spared("topple movie ball.json -o x.mp4", only_copy);
    shell_ok("topple movie x.tpk -o x.mp4 --size 16x16");
    assert_spared("cat 2.csv | topple movie - -o x.mp4 --size 16x16", only_copy);
    shell_ok("truncate -s -1 x.tpk");
    assert_spared("topple movie ball.json -o x.mp4", only_copy);

    // A run that has grown, and the same in a copy that lost the files' attributes.
    shell_ok(
        "m() { topple movie 1.csv -o $1/y.mp4 --size 16x16; }; m a && echo 0.2,1,0,0,0 >> 1.csv"
        " && m a && cp -r a copy && echo 0.3,1,0,0,0 >> 1.csv && m copy");
    // With no attribute and no frames, the rows themselves show that nothing is lost.
    shell_ok("cat 1.csv | topple import - -o i.tpk && mkdir out && cp i.tpk out/1.tpk &&"
             " echo 0.4,1,0,0,0 >> 1.csv && topple import 1.csv --radius 0.2");
    if (setxattr(".", "user.test", "", 0, 0) != 0)
        return;
    shell_ok("mkdir c && cp -r x x.mp4 x.tpk c");
    assert_spared("topple movie 2.csv -o c/x.mp4 --size 16x16", only_copy);
    shell_ok(
        "mkdir d && cp 2.csv d/1.csv && topple movie d/1.csv -o d.mp4 --size 16x16 && rm d/1.csv");
    assert_spared("topple movie 1.csv -o d.mp4 --size 16x16", "imported run");
    shell_ok("cp 2.csv r.csv; for n in 1 2; do topple movie - -o r.mp4 --size 16x16 < r.csv &&"
             " cat 1.csv > r.csv || exit 1; done");
    shell_ok("cat 2.csv | topple movie - -o p.mp4 --size 16x16 &&"
             " cat 2.csv | topple movie - -o p.mp4 --size 16x16 --radius 0.3 &&"
             " topple import 2.csv && topple import 2.csv --radius 0.3");
    assert_spared("topple movie 1.csv -o p.mp4 --size 16x16", "imported run");
    shell_ok("topple movie 2.csv -o q.mp4 --size 16x16 && mv 2.csv gone");
    assert_spared("topple movie 1.csv -o q.mp4 --size 16x16", "imported run");
    // A simulated run holds its scene, which may be gone.
    shell_ok("sed s/0.6/0.7/ ball.json > b.json && topple simulate b.json -o s.tpk");
    assert_spared("topple movie ball.json -o s.mp4", "the run of another scene");
    shell_ok("topple movie b.json -o s.mp4 && topple movie ball.json -o s.mp4 && rm ball.json");
    assert_spared("topple movie b.json -o s.mp4", "the run of another scene");
    shell_ok("cp s.tpk copy.tpk && ln -s s.tpk b.tpk");
    assert_spared("topple movie b.json -o copy.mp4", "the run of another scene");
    shell_ok("topple simulate b.json -o s.tpk");
    assert_spared("topple movie b.json -o b.mp4 --set time.duration=0.1", "a link");
    shell_ok("echo 'HEADER: SCENE' > t.tpk");
    assert_spared("topple movie b.json -o t.mp4", "not a keyframe file");
    shell_ok("mv gone 2.csv && topple movie 1.csv -o q.mp4 --size 16x16");
}

static void a_second_format_spares_the_first_ones_frames(void **unused) {
    static const char *const orders[][2] = {{"mp4", "gif"}, {"gif", "mp4"}, {"webm", "gif"}};
    write_inputs();
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        const char *first = orders[i][0], *second = orders[i][1];
        shell_ok(
            "rm -rf f f.* kept; topple movie ball.json -o f.%s && mkdir kept && cp -r f f.* kept",
            first);
        shell_ok("m() { topple movie ball.json -o f.%s \"$@\"; }; m && ! test -e f.%s.frames &&"
                 " rm f.%s && m --size 16x12 && m --size 16x12 2>&1 | grep '6 of 6 frames' &&"
                 " m --set time.duration=0.1 --force && diff -r f kept/f",
                 second, second, second);
        if (strcmp(second, "mp4") != 0)
            shell_ok("cmp f.tpk kept/f.tpk");
        // The first still renews its own.
        shell_ok("topple movie ball.json -o f.%s --size 8x8 && differ f/frame_00000.png"
                 " kept/f/frame_00000.png",
                 first);
    }
    // An MP4 that came second still has NAME.tpk, takes its shards from NAME/, and is not encoded
    // from another's.
    shell_ok("rm -rf f f.*; topple movie ball.json -o f.gif --size 8x8 && topple movie ball.json "
             "-o f.mp4"
             " --set time.duration=0.1 && topple info f.tpk | grep 'keyframes  *3'");
    assert_spared("topple encode f", "made from the frames in f.mp4.frames");
    shell_ok(
        "topple render ball.json -o f && topple movie ball.json -o f.mp4 2>&1 | grep '6 of 6'");
    shell_ok(
        "topple render ball.json -o t --frame 1 && topple movie ball.json -o t.webm --size 8x8 &&"
        " test -e t/frame_00005.png");
    shell_ok("topple render ball.json -o r && cp -r r before && topple movie ball.json -o r.gif"
             " --size 16x12 && diff -r r before");
    write_batch("{'name': 'm'}");
    shell_ok("topple batch jobs.json && cp -r b/m first");
    write_batch("{'name': 'm', 'format': 'gif', 'size': '16x12'}");
    shell_ok("topple batch jobs.json && diff -r b/m first && grep m.gif.frames b/result.json");
    // With the MP4's settings again, it shares that movie's frames, and the result says so.
    write_batch("{'name': 'm', 'format': 'gif'}");
    shell_ok("topple batch jobs.json && grep '\"folder\":.*\"m\"' b/result.json");
}

static void an_edited_file_is_the_users(void **unused) {
    write_inputs();
    write_batch("{}");
    shell_ok("topple movie ball.json -o x.mp4 && mogrify -negate x/frame_00004.png &&"
             " cp x/frame_00004.png edited.png");
    assert_spared("topple movie ball.json -o x.mp4",
                  "frame_00004.png: not replaced, because it was edited");
    assert_spared("topple render ball.json -o x --size 8x8", "edited");
    shell_ok("topple movie ball.json -o x.mp4 --set time.duration=0.1 --force &&"
             " cmp edited.png x/frame_00004.png && ! test -e x/frame_00005.png");
    // Saved again by a program that drops the text; then one frame's text round another's pixels.
    shell_ok("topple render ball.json -o y && ffmpeg -v error -i y/frame_00001.png z.png &&"
             " mv z.png y/frame_00001.png");
    assert_spared("topple render ball.json -o y", "frame_00001.png: not replaced");
    shell_ok(
        "topple render ball.json -o y --force && at() { grep -abo IDAT $1 | head -1 | cut -d: -f1;"
        " }; topple render ball.json -o z.png --background white; f=y/frame_00002.png;"
        " { head -c $(($(at $f) - 4)) $f; tail -c +$(($(at z.png) - 3)) z.png; } > z; mv z $f");
    assert_spared("topple render ball.json -o y",
                  "frame_00002.png: not replaced, because it was edited");
    const char *edits[][2] = {{"b/p.svg", "sed -i s/version=.1.1./id=\\\"mine\\\"/"},
                              {"b/p.svg", "sed -i -e 1d -e /checksum/d"},
                              {"b/q.pdf", "echo %%EOF >>"},
                              {"b/gallery.html", "sed -i s/h1/h3/"}};
    write_batch("{'name': 'p', 'type': 'figure', 'kind': 'plot', 'format': 'svg'},"
                " {'name': 'q', 'type': 'figure', 'kind': 'plot', 'format': 'pdf'}");
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        shell_ok("rm -rf b; topple batch jobs.json && %s %s", edits[i][1], edits[i][0]);
        assert_spared("topple batch jobs.json", "it was edited");
    }
    shell_ok("rm -r b; topple batch jobs.json --slurm && echo 'module load x' >> b/slurm/array.sh");
    assert_spared("topple batch jobs.json --slurm",
                  "array.sh: not replaced, because it was edited");
}

static void damaged_files_of_its_own_are_renewed(void **unused) {
    write_inputs();
    write_batch("{'name': 'a'}, {'name': 'w', 'format': 'webm'}, {'name': 'g', 'format': 'gif'},"
                " {'name': 'p', 'type': 'figure', 'kind': 'plot', 'format': 'pdf'},"
                " {'name': 'q', 'type': 'figure', 'kind': 'plot'}, {'name': 's', 'type': 'still'}");
    shell_ok(
        "topple batch jobs.json && cp -r b whole && cd b && truncate -s -100 a.mp4 w.webm g.gif"
        " s.png q.png p.pdf && echo junk > a/frame_00000.png && truncate -s 20 a/frame_00001.png &&"
        " head -c 999 /dev/zero | tee a/frame_00002.png > result.json");
    shell_ok("for table in bodies audit impacts joints soft; do for run in 1 2; do topple export"
             " ball.json --table $table || exit 1; done; done");
    shell_ok("topple batch jobs.json && diff -r -x '*.log' -x '*.json' -x '*.html' b whole");
}

static void update_removes_references_only_when_pruning(void **unused) {
    write_inputs();
    shell_ok("topple render ball.json -o ref && topple render ball.json -o new --frames 3:4"
             " --background white");
    assert_int_equal(shell("topple compare ref new --update")->status, 1);
    assert_string_equal(shell_ok("cmp ref/frame_00003.png new/frame_00003.png && ls ref | wc -l"),
                        "6\n");
    assert_string_equal(shell_ok("topple compare ref new --update --prune >said && ls ref | wc -l"),
                        "2\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(others_files_stop_the_command_unless_it_is_forced),
        SCRATCH_TEST(a_file_that_the_user_names_is_replaced),
        SCRATCH_TEST(an_input_is_never_replaced),
        SCRATCH_TEST(an_imported_run_gives_way_only_to_its_own_trajectory),
        SCRATCH_TEST(a_second_format_spares_the_first_ones_frames),
        SCRATCH_TEST(an_edited_file_is_the_users),
        SCRATCH_TEST(damaged_files_of_its_own_are_renewed),
        SCRATCH_TEST(update_removes_references_only_when_pruning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
