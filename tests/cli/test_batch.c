// topple batch: sweeps, validation, failures, budgets, reports, and tasks for other machines.
#include "core/base/clock.h"
#include "core/math/random.h"
#include "tests/support/check.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"
#include "tools/batch/budget.h"
#include "tools/batch/estimate.h"

#define NEVER_HAPPENS "{'render.ramps': [{'at': 'first collision', 'duration': 1, 'speed': 0.5}]}"

static void write_ball(void) {
    write_scene("ball.json",
                json_text("{'time': {'duration': 0.4, 'fps': 10}, 'bodies': [{'shape': 'plane'},"
                          " {'name': 'ball', 'position': [0, 0.6, 0]}], 'render': {'width': 32,"
                          " 'height': 24, 'mode': 'phong', 'samples': 1}}"));
}

static void write_jobs(const char *jobs) {
    write_ball();
    write_scene("jobs.json", json_text("{'defaults': {'input': 'ball.json'}, 'jobs': [%s]}", jobs));
}

// What a Python expression prints, in which `r` is that JSON file.
static const char *query_json(const char *path, const char *expression) {
    return shell_ok("/usr/bin/python3 -c 'import json, sys; r = json.load(open(sys.argv[1]));"
                    " print(%s)' %s",
                    expression, path);
}

static const char *statuses(void) {
    return query_json("out/jobs/result.json", "r[\"ok\"], *(j[\"status\"] for j in r[\"jobs\"])");
}

static void a_sweep_gives_what_single_commands_give(void **unused) {
    write_jobs(
        "{'name': 'b', 'size': '48x32', 'crf': 30, 'sweep': {'bodies.ball.material.restitution':"
        " [0.2, 0.9], 'physics.solver': ['sequential', 'shock'], 'camera': {'near': {'fov':"
        " 20}, 'far': {'fov': 60}}}}, {'type': 'still', 'frame': 3, 'mode': 'path',"
        " 'quality': 'good', 'set': {'bodies.ball.material.restitution': 0.9}}");
    shell_ok("topple batch jobs.json");
    assert_string_equal(shell_ok("cd out/jobs; ls *.mp4 | wc -l; ls runs/*.tpk | wc -l;"
                                 " grep -c simulating batch.log"),
                        "8\n4\n4\n");
    shell_ok("topple movie ball.json -o one.mp4 --size 48x32 --crf 30 --set physics.solver=shock"
             " --set bodies.ball.material.restitution=0.9 --set camera.fov=20 &&"
             " b=out/jobs/b_restitution=0.9_solver=shock_camera=near && cmp one.mp4 $b.mp4 &&"
             " diff -r one $b && differ $b out/jobs/b_restitution=0.2_solver=shock_camera=near");
    shell_ok("topple render ball.json -o one.png --frame 3 --mode path --quality good --set"
             " bodies.ball.material.restitution=0.9 && cmp one.png out/jobs/ball.png");
    assert_string_equal(query_json("out/jobs/result.json",
                                   "*r[\"jobs\"][6][\"parameters\"].values(),"
                                   " r[\"jobs\"][6][\"frames\"], r[\"done\"]"),
                        "0.9 shock {'fov': 20} 5 9\n");
}

static void names_say_what_was_swept(void **unused) {
    static const char *const cases[][2] = {
        {"{'physics.gravity': [[0, -1.6, 0]]}", "ball_gravity=0,-1.6,0"},
        {"{'bodies.ball.position.1': [2], 'physics.sleep': [false]}",
         "ball_position.1=2_sleep=false"},
        {"{'sky.color': ['#ff0000'], 'bodies.ball.material.color': [[0, 0, 1]]}",
         "ball_sky.color=ff0000_material.color=0,0,1"},
        {"{'camera': [{'fov': 9}, null]}", "ball_camera=1 ball_camera=null"},
        {"{'camera.fov': {'../a b': 9}}", "ball_fov=..-a-b"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *job = text_format("{'type': 'still', 'sweep': %s}", cases[i][0]);
        char *names = text_format("%s\n", cases[i][1]);
        write_jobs(job);
        shell_ok("topple batch jobs.json --json > printed.json");
        assert_string_equal(query_json("printed.json", "*(j[\"name\"] for j in r[\"jobs\"])"),
                            names);
        free(names);
        free(job);
    }
}

static void any_mistake_stops_the_batch_before_it_starts(void **unused) {
    static const char *const cases[][2] = {
        {"{'name': 'x', 'sweep': {'bodies.ball.material.restitution': [0.5, 7]}}",
         "jobs.json:1: job \"x_restitution=7\": ball.json: --set"},
        {"{'name': 'x', 'input': 'gone.json'}", "gone.json: cannot open"},
        {"{'name': 'x', 'size': '33x20'}", "even width"},
        {"{'name': 'x', 'format': 'gif', 'crf': 20}", "does not apply to a GIF"},
        {"{'type': 'still', 'frame': 5}", "there is no frame 5"},
        {"{'type': 'still', 'crf': 5}", "does not apply when \"type\" is \"still\""},
        {"{'name': 'x', 'input': 'run.tpk', 'set': {'time.fps': 5}}", "which is physics"},
        {"{'name': 'x', 'swep': {}}", "the nearest valid key is \"sweep\""},
        {"{'name': 'x', 'sweep': {'camera.fov': []}}", "one or more values"},
        {"{'name': 'x', 'sweep': {'camera.fov': 30}}", "one or more values"},
        {"{'name': 'x', 'sweep': {'camera.fov': [9, 9]}}", "two of the sweep's values"},
        {"{'name': 'x', 'sweep': {'camera.fov': [9], 'camera.fov': [8]}}", "duplicate key"},
        {"{'name': 'x', 'sweep': {'camera.fov': [9, 8], 'camera': [{}]}}",
         "(job \"x\"): this would undo \"camera.fov\""},
        {"{'name': 'x', 'set': ['camera.fov=9']}", "expected an object"},
        {"{'name': 'x', 'size': 'big'}", "WIDTHxHEIGHT"},
        {"{'name': 'BALL', 'format': 'gif'}", "also makes"},
        {"{'name': 'runs'}", "needs the name"},
        {"{'name': '../x'}", "cannot start with a dot"},
        {"{'name': 'x', 'set': {'camera.follow': 'nobody'}}", "nobody"},
    };
    write_ball();
    shell_ok("topple simulate ball.json -o run.tpk");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *jobs = text_format("{}, %s", cases[i][0]);
        write_jobs(jobs);
        free(jobs);
        shell_refused("topple batch jobs.json", cases[i][1]);
        shell_ok("! test -e out");
    }
    shell_refused("topple batch ball.json", "this is a scene");
    shell_refused("echo '{\"version\": 2, \"new\": 1}' > v.json; topple batch v.json",
                  "newer topple");
    shell_refused("echo '{\"jobs\": []}' > v.json; topple batch v.json", "empty");
    shell_refused("n=$(seq -s, 200); echo \"{\\\"jobs\\\": [{\\\"sweep\\\": {\\\"a\\\": [$n],"
                  " \\\"b\\\": [$n]}}]}\" > v.json; topple batch v.json",
                  "limit of 10000");
    write_jobs("{}");
    shell_refused("cp jobs.json result.json; topple batch result.json -o .", "this is an input");
}

static void a_failed_job_stops_no_other(void **unused) {
    write_jobs("{'name': 'a'}, {'name': 'b', 'set': " NEVER_HAPPENS "}, {'name': 'c'}");
    const Outcome *outcome = shell("topple batch jobs.json --quiet");
    assert_int_equal(outcome->status, 1);
    assert_contains(outcome->err, "job \"b\" failed: ball.json: render.ramps[0].at");
    assert_string_equal(statuses(), "False done failed done\n");
    shell_ok("cd out/jobs && grep -l 'never happens' batch.log gallery.html result.json | wc -l |"
             " grep 3 && ! grep 'src=\"b.mp4' gallery.html && rm c/frame_00002.png");
    write_jobs("{'name': 'a'}, {'name': 'b'}, {'name': 'c'}");
    assert_contains(shell_ok("topple batch jobs.json"), "2 done, 1 up to date");
    assert_string_equal(statuses(), "True up to date done done\n");
    shell_ok("topple batch jobs.json --force 2>&1 | grep -c simulating | grep -x 1");
    assert_string_equal(statuses(), "True done done done\n");
}

// The second job would take hours. The command runs once it has begun, with $job its process.
static const Outcome *disturb(const char *command) {
    write_jobs(
        "{'name': 'a'}, {'name': 'slow', 'mode': 'path', 'samples': 65536, 'size': '960x540'},"
        " {'name': 'c'}");
    return shell(
        "\"$TOPPLE\" batch jobs.json --threads 1 & until test -d out/jobs/slow || ! kill -0"
        " $!; do sleep 0.01; done; job=$(cat /proc/$!/task/$!/children); %s; wait $!",
        command);
}

static void a_crashed_job_stops_no_other(void **unused) {
    const Outcome *outcome = disturb("kill -9 $job");
    assert_int_equal(outcome->status, 1);
    assert_contains(outcome->err, "job \"slow\" failed: crashed");
    assert_string_equal(statuses(), "False done failed done\n");
}

static void a_signal_stops_the_batch_and_its_job(void **unused) {
    const Outcome *outcome = disturb("sleep 0.2; kill $!");
    assert_int_equal(outcome->status, 2);
    assert_contains(outcome->err, "interrupted, with 2 of 3 jobs left");
    assert_string_equal(statuses(), "False done pending pending\n");
    assert_string_equal(shell_ok("find out -name '*.tmp'"), "");
}

static void a_dry_run_writes_nothing_and_counts_outdated_frames(void **unused) {
    write_jobs("{'size': '160x120', 'fps': 100}, {'type': 'still'}");
    const char *outdated = "*(j[\"estimate\"][\"frames\"] for j in r[\"jobs\"])";
    shell_ok("mkdir tmp; TMPDIR=tmp topple batch jobs.json --dry-run --json > dry.json && rmdir tmp"
             " && ! test -e out");
    assert_string_equal(query_json("dry.json", outdated), "41 1\n");
    double expected = strtod(query_json("dry.json", "r[\"estimate\"][\"bytes\"]"), NULL);
    double used =
        strtod(shell_ok("topple batch jobs.json -q; cd out/jobs; cat ball/* ball.* runs/* |"
                        " wc -c"),
               NULL);
    assert_near(used / expected, 1, 0.2);
    shell_ok(
        "rm out/jobs/ball/frame_0000[12].png; topple batch jobs.json --dry-run --json > dry.json");
    assert_string_equal(query_json("dry.json", outdated), "2 0\n");
    assert_contains(shell_ok("topple batch jobs.json --dry-run"), "of disk");
}

static void a_budget_is_recorded_and_a_resume_agrees(void **unused) {
    write_jobs("{'name': 'free', 'mode': 'path'}, {'name': 'fixed', 'samples': 4}");
    const char *samples = "*(j[\"samples\"] for j in r[\"jobs\"])";
    shell_refused("topple batch jobs.json --budget 0.001", "too small");
    shell_refused("topple batch jobs.json --budget soon", "such as 8h");
    shell_ok("topple batch jobs.json --budget 30s --tasks > tasks");
    assert_string_equal(query_json("out/jobs/budget.json", "*(j[\"output\"] for j in r[\"jobs\"])"),
                        "free.mp4\n");
    long chosen =
        strtol(query_json("out/jobs/budget.json", "r[\"jobs\"][0][\"samples\"]"), NULL, 10);
    assert_true(chosen > 4);
    shell_ok(
        "grep -e '--samples=%ld .*free.mp4' tasks && sed -i 's/\"samples\": %ld/\"samples\": 3/'"
        " out/jobs/budget.json",
        chosen, chosen);
    const char *resumes[] = {"--budget 30s", "", "--budget 10s"};
    for (size_t i = 0; i < COUNT_OF(resumes); i++) {
        shell_ok("topple batch jobs.json %s", resumes[i]);
        assert_string_equal(query_json("out/jobs/result.json", samples), "3 4\n");
        assert_string_equal(statuses(), i ? "True up to date up to date\n" : "True done done\n");
    }
}

// Whatever the costs, the choice is at most 7% over, and no job could have had more.
static void a_budget_is_filled(void **unused) {
    Random random = {3};
    for (int round = 0; round < 200; round++) {
        Job jobs[6] = {0};
        Batch batch = {.jobs = {jobs, 1 + (size_t)round % COUNT_OF(jobs)}};
        for (size_t i = 0; i < batch.jobs.count; i++) {
            jobs[i].mode = random_uniform(&random, 0, 1) < 0.3 ? MODE_PHONG : MODE_PATH;
            jobs[i].cost = (JobCost){true, .outdated = 1 + (long)random_uniform(&random, 0, 500)};
            jobs[i].cost.frame_base = random_uniform(&random, 0, 0.2);
            jobs[i].cost.frame_slope = random_uniform(&random, 0.05, 0.5);
        }
        double seconds = batch.budget = random_uniform(&random, 2200, 3000) * (1 + round % 7);
        Error error;
        assert_ok(budget_allocate(&batch, seconds, &error));
        assert_true(estimate_seconds(&batch) <= seconds * 1.07);
        for (size_t i = 0; i < batch.jobs.count; i++) {
            int samples = jobs[i].flags.samples++;
            assert_int_equal(samples, effective_samples(jobs[i].mode, samples));
            assert_true(samples == 65536 || estimate_seconds(&batch) > seconds);
            jobs[i].flags.samples--;
        }
    }
}

// The machine runs from 40% faster to 50% slower than when the frames were timed.
static void a_budget_follows_the_machines_real_speed(void **unused) {
    Random random = {5};
    for (int round = 0; round < 100; round++) {
        Job jobs[12] = {0};
        Batch batch = {.jobs = {jobs, 4 + (size_t)round % 9}, .budget = 28800};
        JobCost timed = {true, .outdated = 300, .frame_base = 0.1, .frame_slope = 0.05};
        for (size_t i = 0; i < batch.jobs.count; i++)
            jobs[i] = (Job){.mode = MODE_PATH, .cost = timed};
        Error error;
        assert_ok(budget_allocate(&batch, batch.budget, &error));
        double slowness = random_uniform(&random, 0.6, 1.5), spent = 0;
        int first = jobs[0].flags.samples;
        for (Job *job = jobs; job < jobs + batch.jobs.count; job++) {
            spent += job->seconds = slowness * job_cost_seconds(&timed, job->flags.samples);
            job->status = JOB_DONE;
            budget_revise(&batch, job, batch.budget - spent);
        }
        assert_near(spent / batch.budget, 1, 0.05);
        assert_int_equal(jobs[0].flags.samples, first);
    }
}

static void a_late_batch_does_not_starve_its_last_job(void **unused) {
    Job jobs[2] = {{.mode = MODE_PATH, .cost = {true, .outdated = 20, .frame_slope = 1}},
                   {.mode = MODE_PATH, .cost = {true, .outdated = 1, .frame_slope = 1}}};
    Batch batch = {.jobs = {jobs, 2}, .budget = 2100};
    Error error;
    assert_ok(budget_allocate(&batch, batch.budget, &error));
    assert_int_equal(jobs[1].flags.samples, 100);
    jobs[0].status = JOB_DONE;
    jobs[0].seconds = 2200;
    assert_true(budget_revise(&batch, jobs, -100));
    assert_in_range(jobs[1].flags.samples, 49, 50);
}

static void times_are_read_as_people_write_them(void **unused) {
    static const struct {
        const char *text;
        double seconds;
    } cases[] = {{"8h", 28800}, {"1h30m", 5400}, {"1h 30m", 5400}, {"2.5D", 216000}, {"45", 45},
                 {"1h30", 0},   {"30m1h", 0},    {"-1h", 0},       {"1e3", 0},       {"h", 0},
                 {"", 0},       {"8:00", 0},     {"5ms", 0},       {"0s", 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double seconds;
        assert_near(clock_parse_duration(cases[i].text, &seconds) ? seconds : 0, cases[i].seconds,
                    0);
    }
}

static void names_stay_data_in_tasks_and_in_the_gallery(void **unused) {
    write_ball();
    shell_ok(
        "mkdir \"it's \\$(touch ran)\" && cd it* && mv ../ball.json ./-b.json && cat > j.json"
        " <<'END'\n{\"output\": \"o; touch ran\", \"jobs\": [{\"input\": \"-b.json\", \"name\":"
        " \"<script>'\\\"`touch ran` 100%% #?é\", \"sweep\": {\"camera.fov\": {\"<i>\": 30}}}]}\n"
        "END\n");
    shell_ok(
        "topple batch it*/j.json -o local && topple batch it*/j.json --tasks --shards 3 > tasks"
        " && test $(wc -l < tasks) = 3 && (cd / && sh \"$SCRATCH/tasks\") &&"
        " diff -r local/*script*/ it*/o*/*script*/ && topple batch it*/j.json 2>&1 |"
        " grep '5 of 5 frames are up to date' && cmp local/*.mp4 it*/o*/*.mp4");
    assert_string_equal(shell_ok("find . -name ran; ! grep '<script\\|<i>' local/gallery.html"),
                        "");
    assert_string_equal(
        shell_ok("cd local; /usr/bin/python3 -c 'import os, re, urllib.parse as u; print(*("
                 "os.path.isfile(u.unquote(u.urlsplit(link).path)) for link in re.findall("
                 "\"(?:src|href|poster)=\\\"([^\\\"]*)\", open(\"gallery.html\").read())))'"),
        "True True True True True\n");
}

// `make test-cluster` does this with the real thing.
static void slurm_scripts_cover_every_task_once(void **unused) {
    write_jobs("{'fps': 3000, 'size': '2x2'}, {'type': 'still'}");
    shell_ok(
        "mkdir bin && printf '#!/bin/sh\\necho \"$*\" >> \"$SCRATCH/asked\"; echo \"41;site\"\\n'"
        " > bin/sbatch && chmod +x bin/sbatch");
    assert_string_equal(
        shell_ok("PATH=$PWD/bin:$PATH; topple batch jobs.json --submit --shards 1200"),
        "array 41\nfinish 41\n");
    assert_contains(shell_ok("head -1 asked"), "--array=0-999 ");
    assert_contains(shell_ok("tail -1 asked"), "--dependency=afterany:41 ");
    assert_string_equal(statuses(), "False pending pending\n");
    shell_ok(
        "cd out/jobs/slurm && test $(wc -l < tasks.txt) = 1201 && seq 0 1200 | sed 's/^/echo /'"
        " > tasks.txt");
    assert_string_equal(shell_ok("for i in 0 200 201 999; do SLURM_ARRAY_TASK_ID=$i sh"
                                 " out/jobs/slurm/array.sh; done | xargs"),
                        "0 1000 200 1200 201 999\n");
    // An array of another size shares all the tasks, and its flag is not for the finishing job.
    assert_string_equal(shell_ok("SLURM_ARRAY_TASK_COUNT=500 SLURM_ARRAY_TASK_MAX=499"
                                 " SLURM_ARRAY_TASK_ID=3 sh out/jobs/slurm/array.sh | xargs"),
                        "3 503 1003\n");
    const char *spellings[] = {"--array=0-9", "--array 0-9", "-a 0-9", "-a0-9", "--arr=0-9"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        shell_ok("PATH=$PWD/bin:$PATH; rm asked; sh out/jobs/slurm/submit.sh --account=a %s -q x &&"
                 " head -1 asked | grep -e '--array=0-999 --account=a %s -q x'",
                 spellings[i], spellings[i]);
        assert_contains(shell_ok("tail -1 asked"), "jobs --account=a -q x --dependency");
    }
    assert_contains(
        shell_ok("rm -r out; sed -i 's/^{/{\"slurm\": {\"max_array_size\": 40},/' jobs.json;"
                 " topple batch jobs.json --slurm --shards 90 && cat out/jobs/slurm/submit.sh"),
        "--array=0-39 ");
    shell_refused("printf '#!/bin/sh\\nexit 1\\n' > bin/sbatch; PATH=$PWD/bin:$PATH; topple batch"
                  " jobs.json --submit",
                  "cannot submit");
}

static void a_cut_short_input_warns_even_when_quiet(void **unused) {
    write_jobs("{'input': 'cut.tpk'}");
    const Outcome *outcome = shell("topple simulate ball.json -q -o run.tpk; head -c -300 run.tpk >"
                                   " cut.tpk; topple batch jobs.json --quiet");
    assert_int_equal(outcome->status, 0);
    assert_contains(outcome->err, "cut short");
    assert_contains(query_json("out/jobs/result.json", "r[\"jobs\"][0][\"warnings\"]"),
                    "cut short");
}

static void a_cut_short_trajectory_warns_on_every_run(void **unused) {
    write_jobs("{'input': 'r.csv', 'size': '32x24'}, {'input': 'r.csv', 'type': 'figure', 'kind':"
               " 'plot', 'format': 'svg', 'options': {'quantity': 'position'}}");
    shell_ok("printf 'time,id,x,y,z\\n0,1,0,0,0\\n0.1,1,0,1,0\\n0.2,1,0' > r.csv");
    for (int run = 0; run < 2; run++) {
        const Outcome *outcome = shell("topple batch jobs.json --quiet");
        assert_int_equal(outcome->status, 0);
        assert_contains(outcome->err, "cut short");
        assert_string_equal(
            query_json("out/jobs/result.json",
                       "*(\"cut short\" in str(j[\"warnings\"]) for j in r[\"jobs\"])"),
            "True True\n");
    }
}

static void a_shared_simulation_warns_in_each_of_its_jobs(void **unused) {
    write_jobs("{'sweep': {'bodies.ball.position.1': [0.1, 2], 'camera.fov': [30, 40]}}");
    const char *runs[] = {"topple batch jobs.json", "topple batch jobs.json",
                          "rm -r out; topple batch jobs.json --tasks | sh; topple batch jobs.json"};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        shell_ok("%s", runs[i]);
        assert_string_equal(
            query_json("out/jobs/result.json", "*(len(j[\"warnings\"]) for j in r[\"jobs\"])"),
            "1 1 0 0\n");
        assert_string_equal(shell_ok("grep -c overlap out/jobs/gallery.html"), "2\n");
    }
}

static void a_sweep_of_trajectories_shares_each_import(void **unused) {
    write_jobs("{'input': 'r.csv', 'size': '32x24', 'mode': 'phong', 'sweep': {'trajectory.radius':"
               " [0.1, 0.4], 'trajectory.types.2.roughness': [0, 1]}}");
    shell_ok("printf 'time,id,type,x,y,z\\n0,1,2,0,0,0\\n0.1,1,2,0,1,0\\n' > r.csv &&"
             " topple batch jobs.json --dry-run && topple batch jobs.json");
    assert_string_equal(shell_ok("cd out/jobs; ls *.mp4 | wc -l; ls runs/*.tpk | wc -l"), "4\n2\n");
}

static void a_figure_is_redone_only_when_something_in_it_changes(void **unused) {
    write_jobs(
        "{'type': 'figure', 'kind': 'plot', 'format': 'svg', 'options': {'quantity': 'speed',"
        " 'vary': 'script=a.lua,b.lua'}}");
    shell_ok("echo 'function update(ids) ids[1]:set_vel(1, 0, 0) end' | tee a.lua > b.lua &&"
             " topple batch jobs.json --tasks | sh && topple batch jobs.json");
    assert_string_equal(statuses(), "True up to date\n");
    const char *outdated = "r[\"jobs\"][0][\"estimate\"][\"frames\"]";
    const char *changes[] = {"sed -i s/1,/2,/ b.lua", "echo >> out/jobs/ball_plot.svg",
                             "sed -i s/0.6/0.7/ ball.json", "sed -i s/speed/position/ jobs.json"};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        shell_ok("topple batch jobs.json --dry-run --json > before.json && %s && topple batch"
                 " jobs.json --dry-run --json > after.json && topple batch jobs.json",
                 changes[i]);
        assert_string_equal(query_json("before.json", outdated), "0\n");
        assert_string_equal(query_json("after.json", outdated), "1\n");
        assert_string_equal(statuses(), "True done\n");
    }
    shell_ok("topple batch jobs.json --force");
    assert_string_equal(statuses(), "True done\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_sweep_gives_what_single_commands_give),
        SCRATCH_TEST(names_say_what_was_swept),
        SCRATCH_TEST(any_mistake_stops_the_batch_before_it_starts),
        SCRATCH_TEST(a_failed_job_stops_no_other),
        SCRATCH_TEST(a_crashed_job_stops_no_other),
        SCRATCH_TEST(a_signal_stops_the_batch_and_its_job),
        SCRATCH_TEST(a_dry_run_writes_nothing_and_counts_outdated_frames),
        SCRATCH_TEST(a_budget_is_recorded_and_a_resume_agrees),
        cmocka_unit_test(a_budget_is_filled),
        cmocka_unit_test(a_budget_follows_the_machines_real_speed),
        cmocka_unit_test(a_late_batch_does_not_starve_its_last_job),
        cmocka_unit_test(times_are_read_as_people_write_them),
        SCRATCH_TEST(names_stay_data_in_tasks_and_in_the_gallery),
        SCRATCH_TEST(slurm_scripts_cover_every_task_once),
        SCRATCH_TEST(a_cut_short_input_warns_even_when_quiet),
        SCRATCH_TEST(a_cut_short_trajectory_warns_on_every_run),
        SCRATCH_TEST(a_shared_simulation_warns_in_each_of_its_jobs),
        SCRATCH_TEST(a_sweep_of_trajectories_shares_each_import),
        SCRATCH_TEST(a_figure_is_redone_only_when_something_in_it_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
