// Runs that are killed, or whose writes fail, over the results of an older film. Every file must
// then be whole, whether old or new, and the next run must end with an undisturbed one's bytes.
#include "core/base/clock.h"
#include "core/math/random.h"
#include "tests/support/check.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

// The leak checker cannot work in a traced process.
#define STRACE "ASAN_OPTIONS=detect_leaks=0 strace -qq -o trace"

// Two runs of one batch may differ in these. A shared run keeps the look that it was first made
// for.
#define SAME_AS_NEW "diff -r -x batch.log -x result.json -x gallery.html -x runs new out"

static void write_inputs(void) {
    write_scene("a.json", json_text("{'time': {'duration': 0.1, 'fps': 20}, 'bodies': [{'shape':"
                                    " 'plane'}, {'position': [0, 1, 0]}], 'render': {'width': 64,"
                                    " 'height': 48, 'samples': 1}}"));
    write_scene("jobs.json", json_text("{'jobs': [{'input': 'a.json', 'sweep': {'camera.fov':"
                                       " [30, 50]}}, {'input': 'a.json', 'type': 'still'}]}"));
}

// Makes old/ and new/ with the command, in which $to is the folder. Returns the seconds for new/.
static double make_both(const char *command, const char *old_flags) {
    shell_ok("rm -rf old new; to=old; topple %s %s", command, old_flags);
    double start = clock_seconds();
    shell_ok("to=new; topple %s", command);
    return clock_seconds() - start;
}

// Nothing that both films have is lost, and nothing is half written.
static void assert_each_file_is_old_or_new(void) {
    shell_ok("for to in old new out; do (cd $to && find . -type f ! -name '.*' ! -path './runs/*'"
             " ! -name batch.log ! -name result.json ! -name gallery.html -exec cksum {} + | sort)"
             " > $to.sums; cut -d' ' -f3 $to.sums | sort > $to.names; done;"
             " ! sort old.sums new.sums | comm -13 - out.sums | grep . &&"
             " ! comm -12 old.names new.names | comm -23 - out.names | grep .");
}

static void kill_at_random(const char *command, uint64_t seed, int rounds) {
    static const char *const signals[] = {"KILL", "KILL", "TERM", "INT"};
    double seconds = make_both(command, "--set physics.gravity=[0,-3,0]");
    Random random = {seed};
    int stopped = 0;
    for (int round = 0; round < rounds; round++) {
        shell_ok("rm -rf out; cp -r old out");
        // A run that resumes is killed too.
        for (int attempt = 1; attempt <= 2; attempt++) {
            const char *name = signals[(int)random_uniform(&random, 0, 4)];
            // The pipe stays open until a batch's own child has ended too.
            const char *status = shell_ok(
                "to=out; { timeout --foreground --preserve-status -s %s %f \"$TOPPLE\" %s -q;"
                " echo $?; } 9>&1 | cat",
                name, random_uniform(&random, 0.01, 1) * seconds / attempt, command);
            assert_each_file_is_old_or_new();
            if (strcmp(status, "0\n") == 0)
                shell_ok(SAME_AS_NEW " -x '.*.tmp'");
            else
                stopped++;
        }
        shell_ok("to=out; topple %s && " SAME_AS_NEW, command);
    }
    check(stopped > 0, "no run was stopped");
}

static void a_movie_survives_being_killed_at_any_moment(void **unused) {
    write_inputs();
    kill_at_random("movie a.json -o $to/a.mp4 --set time.duration=3 --size 96x64", 1, 8);
}

static void a_batch_survives_being_killed_at_any_moment(void **unused) {
    write_inputs();
    kill_at_random("batch jobs.json -o $to --set time.duration=1", 2, 4);
}

// Tries the fault on each such call that touches an output, in turn. Returns how many there were.
static int fail_each(const char *command, const char *call, const char *fault) {
    shell_ok("rm -rf out; cp -r old out; to=out; " STRACE " -y -e trace=%s \"$TOPPLE\" %s -q"
             " --threads 1",
             call, command);
    char *turns = text_format("%s", shell_ok("grep '^[a-z]' trace | grep -n 'out/.*\\(\\.tmp\\|"
                                             "\\.log\\)' | grep -v deleted | cut -d: -f1"));
    int count = 0;
    for (char *at = turns; *at; at++, count++) {
        long turn = strtol(at, &at, 10);
        const Outcome *outcome = shell("rm -rf out; cp -r old out; to=out; " STRACE
                                       " -e trace=%s -e inject=%s:%s:when=%ld"
                                       " \"$TOPPLE\" %s -q --threads 1",
                                       call, call, fault, turn, command);
        int status = outcome->status;
        bool is_killed = strstr(fault, "KILL") != NULL;
        check(is_killed ? status != 0
                        : status == 0 || (status == 2 && strstr(outcome->err, "out/")),
              "%s %ld: status %d: %s", call, turn, status, outcome->err);
        // Only the closing of a file that was merely read or tried may pass unreported.
        check(status != 0 || strcmp(call, "close") == 0, "%s %ld failed unseen", call, turn);
        assert_each_file_is_old_or_new();
        if (!is_killed)
            shell_ok("grep -q INJECTED trace && ! find out -name '*.tmp' | grep .");
        if (status != 0)
            shell_ok("to=out; topple %s", command);
        shell_ok(SAME_AS_NEW);
    }
    free(turns);
    return count;
}

static void each_write_close_and_rename_of_a_movie_fails_in_turn(void **unused) {
    const char *command = "movie a.json -o $to/a.mp4";
    write_inputs();
    make_both(command, "--set time.duration=0.2");
    assert_true(fail_each(command, "write", "error=ENOSPC") >= 5);
    assert_true(fail_each(command, "close", "error=EIO") >= 5);
    assert_int_equal(fail_each(command, "fsync", "error=EIO"), 2);
    assert_int_equal(fail_each(command, "/^rename", "error=EACCES"), 5);
    assert_int_equal(fail_each(command, "/^rename", "error=EINTR:signal=KILL"), 5);
}

static void each_step_of_giving_keyframes_a_new_look_fails_in_turn(void **unused) {
    const char *command = "simulate a.json -o $to/a.tpk --set time.duration=3";
    write_inputs();
    make_both(command, "--set camera.fov=20");
    assert_true(fail_each(command, "write", "error=ENOSPC") >= 2);
    assert_int_equal(fail_each(command, "close", "error=EIO"), 1);
    assert_int_equal(fail_each(command, "/^rename", "error=EACCES"), 1);
}

static void each_step_of_a_batchs_own_files_fails_in_turn(void **unused) {
    const char *command = "batch jobs.json -o $to";
    write_inputs();
    write_scene("jobs.json", json_text("{'jobs': [{'input': 'a.json', 'type': 'still'}]}"));
    make_both(command, "--set camera.fov=20");
    assert_true(fail_each(command, "write", "error=ENOSPC") >= 5);
    assert_true(fail_each(command, "close", "error=EIO") >= 5);
    assert_int_equal(fail_each(command, "/^rename", "error=EACCES"), 4);
}

// The frame would take hours, so only stopping within it lets this end.
static void a_signal_stops_even_a_slow_frame(void **unused) {
    write_inputs();
    shell_refused(
        "timeout --foreground --preserve-status -k 60 -s INT 3600 \"$TOPPLE\" movie a.json"
        " --size 1920x1080 --samples 65536 --threads 1 & until test -f out/a.tpk ||"
        " ! kill -0 $!; do sleep 0.01; done; sleep 0.2; kill $!; wait $!",
        "interrupted");
    assert_string_equal(shell_ok("find out -type f"), "out/a.tpk\n");
}

static void only_a_dead_process_loses_its_temporary_files(void **unused) {
    write_inputs();
    // The first run waits at a frame that is a pipe, with its movie begun.
    shell_ok("mkdir -p out/a && mkfifo out/a/frame_00002.png && { \"$TOPPLE\" movie a.json & } &&"
             " until test -f out/a/frame_00000.png; do sleep 0.01; done; topple simulate a.json;"
             " ls out/.a.mp4.*.tmp; found=$?; kill -9 $!; wait $!; test $found = 0 && cd out &&"
             " touch .new.topple-1-1-0.tmp && touch -d '2 days ago' .old.topple-1-1-0.tmp .mine.tmp"
             " && cd .. && topple simulate a.json");
    assert_string_equal(shell_ok("LC_ALL=C ls -A out"),
                        ".mine.tmp\n.new.topple-1-1-0.tmp\na\na.tpk\n");
}

static void a_process_that_is_not_yet_reaped_counts_as_dead(void **unused) {
    write_inputs();
    // Its parent becomes `sleep`, which reaps nothing.
    shell_ok("mkdir -p out/a && mkfifo out/a/frame_00002.png && { sh -c '\"$TOPPLE\" movie a.json &"
             " echo $! > pid; exec sleep 600' > log 2>&1 & } && until test -s pid -a -f"
             " out/a/frame_00000.png; do sleep 0.01; done; kill -9 $(cat pid); until grep -q ') Z '"
             " /proc/$(cat pid)/stat; do sleep 0.01; done; ls out/.a.mp4.*.tmp && topple simulate"
             " a.json; status=$?; kill $!; exit $status");
    assert_string_equal(shell_ok("LC_ALL=C ls -A out"), "a\na.tpk\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_movie_survives_being_killed_at_any_moment),
        SCRATCH_TEST(a_batch_survives_being_killed_at_any_moment),
        SCRATCH_TEST(each_write_close_and_rename_of_a_movie_fails_in_turn),
        SCRATCH_TEST(each_step_of_giving_keyframes_a_new_look_fails_in_turn),
        SCRATCH_TEST(each_step_of_a_batchs_own_files_fails_in_turn),
        SCRATCH_TEST(a_signal_stops_even_a_slow_frame),
        SCRATCH_TEST(only_a_dead_process_loses_its_temporary_files),
        SCRATCH_TEST(a_process_that_is_not_yet_reaped_counts_as_dead),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
