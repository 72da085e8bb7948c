// What `info` and `export` say about a run, against closed forms.
#include "tests/support/check.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

#include <cJSON.h>

#define NO_GRAVITY "'physics': {'gravity': [0, 0, 0]}"

// Takes the JSON. The caller deletes the result.
static cJSON *info_of(char *scene) {
    write_scene("a.json", scene);
    cJSON *info = cJSON_ParseWithOpts(shell_ok("topple info a.json --json"), NULL, true);
    check(info, "info did not print JSON");
    return info;
}

static double number(const cJSON *info, const char *key) {
    check(cJSON_IsNumber(cJSON_GetObjectItem(info, key)), "%s is not a number", key);
    return cJSON_GetObjectItem(info, key)->valuedouble;
}

static Vec3 vector(const cJSON *info, const char *key) {
    const cJSON *list = cJSON_GetObjectItem(info, key);
    assert_int_equal(cJSON_GetArraySize(list), 3);
    return (Vec3){cJSON_GetArrayItem(list, 0)->valuedouble,
                  cJSON_GetArrayItem(list, 1)->valuedouble,
                  cJSON_GetArrayItem(list, 2)->valuedouble};
}

static void check_null(const cJSON *info, const char *key) {
    check(cJSON_IsNull(cJSON_GetObjectItem(info, key)), "%s is not null", key);
}

static void check_names(const cJSON *info, const char *key, const char *a, const char *b) {
    const cJSON *list = cJSON_GetObjectItem(info, key);
    assert_int_equal(cJSON_GetArraySize(list), 2);
    assert_string_equal(cJSON_GetArrayItem(list, 0)->valuestring, a);
    assert_string_equal(cJSON_GetArrayItem(list, 1)->valuestring, b);
}

// After its quarter turn, the box spins about its own x axis, with a moment of 12 (4 + 9) / 12.
static void a_thrown_box_has_the_textbook_energy_and_momenta(void **unused) {
    cJSON *info = info_of(json_text(
        "{'time': {'duration': 1}, 'physics': {'gravity': [0, -10, 0]}, 'bodies': [{'shape': 'box',"
        " 'size': [1, 2, 3], 'mass': 12, 'position': [0, 7, 0], 'velocity': [3, 0, 0], 'spin':"
        " [0, 0, 2], 'rotation': {'degrees': 90}}, {'fixed': true, 'position': [0, 50, 0]}]}"));
    assert_near(number(info, "kinetic_energy_start"), 54 + 26, 1e-9);
    assert_near(number(info, "potential_energy_start"), 840, 1e-9);
    assert_near(number(info, "kinetic_energy_end"), 680, 1e-6);
    assert_near(number(info, "potential_energy_end"), 240, 1e-6);
    assert_near(number(info, "energy_start"), 920, 1e-9);
    assert_near(number(info, "energy_end"), 920, 1e-6);
    assert_near(number(info, "largest_energy_gain"), 0, 1e-6);
    assert_vec3_near(vector(info, "momentum_start"), ((Vec3){36, 0, 0}), 1e-9);
    assert_vec3_near(vector(info, "momentum_end"), ((Vec3){36, -120, 0}), 1e-6);
    assert_vec3_near(vector(info, "angular_momentum_start"), ((Vec3){0, 0, 26 - 252}), 1e-9);
    assert_vec3_near(vector(info, "angular_momentum_end"), ((Vec3){0, 0, 26 - 360 - 72}), 1e-6);
    assert_true(number(info, "impacts") == 0 && number(info, "deepest_penetration") == 0);
    const char *missing[] = {"first_impact_time", "first_collision_bodies", "rest_time",
                             "deepest_penetration_bodies"};
    for (size_t i = 0; i < COUNT_OF(missing); i++)
        check_null(info, missing[i]);
    cJSON_Delete(info);
}

static void a_dropped_ball_lands_and_rests_on_time_at_any_scale(void **unused) {
    const double scales[] = {1e-3, 1, 400};
    for (size_t i = 0; i < COUNT_OF(scales); i++) {
        double fall = sqrt(2 * scales[i] / 9.81), fps = round(100 / sqrt(scales[i]));
        cJSON *info = info_of(json_text(
            "{'time': {'duration': %g, 'fps': %g}, 'bodies': [{'shape': 'plane'}, {'name': 'ball',"
            " 'radius': %g, 'position': [0, %g, 0], 'material': {'restitution': 0.5}}]}",
            5 * fall, fps, 0.1 * scales[i], 1.1 * scales[i]));
        assert_near(number(info, "first_impact_time") / fall, 1, 1e-6);
        check_names(info, "first_impact_bodies", "0", "ball");
        check_null(info, "first_collision_time");
        assert_near(number(info, "rest_time") / fall, 3, 0.05); // (1 + e) / (1 - e)
        assert_near(number(info, "energy_end") / number(info, "energy_start"), 1.0 / 11, 1e-4);
        cJSON_Delete(info);
    }
}

static void a_pause_is_not_rest(void **unused) {
    const char *scenes[] = {
        // The run ends at the top of a throw, with keyframes far apart or close together.
        "'time': {'duration': 1}, 'bodies': [{'velocity': [0, 2, 0]}]",
        "'time': {'duration': 0.01, 'fps': 1e4}, 'bodies': [{'velocity': [0, 0.02, 0]}]",
        // Every keyframe finds the ball at the top of a bounce.
        ("'time': {'duration': 6, 'fps': 0.5}, 'bodies': [{'shape': 'plane'}, {'position':"
         " [0, 1.5, 0], 'material': {'restitution': 1}}]"),
        "'bodies': [{'shape': 'plane'}, {'position': [0, 0.5, 0], 'spin': [0, 1, 0]}]",
        // A buried ball is still being lifted out.
        "'time': {'duration': 0.5}, 'bodies': [{'shape': 'plane'}, {'position': [0, -20, 0]}]",
    };
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        cJSON *info = info_of(json_text("{'physics': {'gravity': [0, -2, 0]}, %s}", scenes[i]));
        check_null(info, "rest_time");
        cJSON_Delete(info);
    }
}

// The first ball rebounds from the wall at 0.25 s, and at 0.75 s stops dead with the second.
static void impacts_are_listed_and_names_stay_text(void **unused) {
    cJSON *info = info_of(json_text(
        "{'time': {'duration': 1, 'fps': 10}, 'physics': {'gravity': [0, 0, 0], 'bounds': {'min':"
        " [-1, -9, -9], 'max': [9, 9, 9]}}, 'bodies': [{'name': '=a\\'\\\\', 'mass': 3, 'velocity':"
        " [-2, 0, 0], 'material': {'restitution': 0.5}}, {'name': 'b,c', 'mass': 1.5, 'position':"
        " [2.5, 0, 0], 'velocity': [-2, 0, 0]}]}"));
    assert_near(number(info, "first_impact_time"), 0.25, 1e-9);
    check_names(info, "first_impact_bodies", "=a\"\\", "physics.bounds");
    assert_near(number(info, "first_collision_time"), 0.75, 1e-9);
    check_names(info, "first_collision_bodies", "=a\"\\", "b,c");
    assert_near(number(info, "impacts"), 2, 0);
    cJSON_Delete(info);
    const char *table = shell_ok("topple export a.json --table impacts -o -");
    const char *format = "frame,time,body_a,body_b,x,y,z,nx,ny,nz,speed,impulse\n"
                         "3,%lf,\"'=a\"\"\\\",physics.bounds,%lf,%*f,%*f,-1,%*f,%*f,2,%lf\n"
                         "8,%lf,\"'=a\"\"\\\",\"b,c\",%lf,%*f,%*f,1,%*f,%*f,3,%lf\n";
    Vec3 wall = {0}, ball = {0};
    check(sscanf(table, format, &wall.x, &wall.y, &wall.z, &ball.x, &ball.y, &ball.z) == 6, "%s",
          table);
    assert_vec3_near(wall, ((Vec3){0.25, -1, 9}), 1e-6);
    assert_vec3_near(ball, ((Vec3){0.75, 0.5, 4.5}), 1e-6);
}

static void dead_balls_rest_when_they_meet_without_gravity(void **unused) {
    cJSON *info = info_of(json_text(
        "{'time': {'duration': 1, 'fps': 10}, " NO_GRAVITY ", 'bodies': [{'mass': 3, 'velocity':"
        " [1, 0, 0]}, {'mass': 1, 'position': [2, 0, 0], 'velocity': [-3, 0, 0]}]}"));
    assert_near(number(info, "rest_time"), 0.3, 1e-12);
    cJSON_Delete(info);
    assert_string_equal(
        shell_ok("topple export a.json --table audit -q && head -n 2 out/a-audit.csv &&"
                 " cut -d, -f1,17,19 out/a-audit.csv | sed -n 4,6p"),
        "frame,time,bodies,kinetic_energy,potential_energy,total_energy,energy_added,momentum_x,"
        "momentum_y,momentum_z,angular_momentum_x,angular_momentum_y,angular_momentum_z,"
        "penetration,penetration_a,penetration_b,impacts,max_speed,still,work\n"
        "0,0,2,6,0,6,0,0,0,0,0,0,0,0,,,0,3,0,0\n2,0,0\n3,1,1\n4,0,1\n");
}

static void penetration_is_measured_for_every_kind_of_pair(void **unused) {
    const struct {
        const char *bodies, *second;
        double depth;
    } cases[] = {
        {"{}, {'position': [0.42, 0.56, 0]}", "1", 0.3},
        {"{'shape': 'box', 'fixed': true}, {'position': [0.8, 0.9, 0], 'radius': 0.6}", "1", 0.1},
        {"{'position': [0, -2, 0]}, {'shape': 'plane'}", "1", 2.5},
        {"{'position': [0, 0, 4.7]}", "physics.bounds", 0.2},
        {"{'shape': 'box', 'rotation': {'axis': [1, 0, 0], 'degrees': 45}}, {'shape': 'box',"
         " 'rotation': {'axis': [0, 0, 1], 'degrees': 45}, 'position': [0, 1.4, 0]}",
         "1", sqrt(2) - 1.4},
        {"{'fixed': true}, {'position': [0.9, 0, 0]}, {'fixed': true, 'radius': 0.3}", "1", 0.1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cJSON *info = info_of(json_text("{'time': {'duration': 0}, 'physics': {'bounds': {'min':"
                                        " [-5, -5, -5], 'max': [5, 5, 5]}}, 'bodies': [%s]}",
                                        cases[i].bodies));
        assert_near(number(info, "deepest_penetration"), cases[i].depth, 1e-12);
        check_names(info, "deepest_penetration_bodies", "0", cases[i].second);
        cJSON_Delete(info);
    }
}

static void one_overlap_is_found_among_thousands_on_any_threads(void **unused) {
    cJSON *info = info_of(json_text(
        "{'time': {'duration': 1, 'fps': 4}, 'physics': {'gravity': [0, 0, 0], 'collisions':"
        " false}, 'bodies': [{'name': 'g', 'generate': {'type': 'grid', 'count': [15, 15, 15],"
        " 'spacing': 4}}, {'name': 'probe', 'position': [27, 28, 28.25], 'velocity': [2, 0, "
        "0]}]}"));
    assert_near(number(info, "deepest_penetration"), 0.75, 1e-12);
    assert_near(number(info, "deepest_penetration_time"), 0.5, 0);
    check_names(info, "deepest_penetration_bodies", "g_3374", "probe");
    cJSON_Delete(info);
    shell_ok(
        "topple simulate a.json && topple export a.json --table audit -o one.csv --threads 1 &&"
        " topple export out/a.tpk --table audit -o - --threads 5 | cmp - one.csv");
}

// Each ball lands within the tick in which it enters, so its first keyframe shows less energy.
static void emitted_energy_is_not_a_gain(void **unused) {
    cJSON *info = info_of(json_text(
        "{'time': {'duration': 2, 'fps': 2}, 'physics': {'gravity': [0, -10, 0]}, 'bodies': ["
        " {'shape': 'plane'}, {'radius': 0.1, 'mass': 2, 'position': [0, 0.5, 0], 'velocity':"
        " [3, -4, 0], 'generate': {'type': 'emitter', 'count': 4, 'rate': 2, 'start': 0.1,"
        " 'nozzle': 0}}]}"));
    assert_near(number(info, "energy_start"), 0, 0);
    assert_near(number(info, "energy_added"), 4 * (25 + 10), 1e-9);
    assert_below(number(info, "energy_end"), 4 * (9 + 2));
    assert_near(number(info, "largest_energy_gain"), 0, 1e-6);
    cJSON_Delete(info);
}

// The ball loses energy as it lands, and is then lifted by growing from 0.5 m to 0.75 m.
static void a_gain_shows_even_after_a_greater_loss(void **unused) {
    cJSON *info = info_of(json_text(
        "{'time': {'duration': 1.5, 'fps': 10}, 'rules': [{'on': 'quiet', 'ticks': 10, 'radius':"
        " {'toward': 0.75}}], 'bodies': [{'shape': 'plane'}, {'mass': 4, 'position': [0, 2, "
        "0]}]}"));
    assert_near(number(info, "largest_energy_gain"), 4 * 9.81 * 0.25, 0.01);
    assert_near(number(info, "largest_energy_gain_time"), 1.25, 0.25);
    cJSON_Delete(info);
}

static void an_older_file_has_an_audit_but_unknown_impacts(void **unused) {
    shell_ok("cp \"$ROOT/tests/unit/version1.tpk\" old.tpk");
    const char *text = shell_ok("topple info old.tpk | tr -s ' '");
    assert_contains(text, "\nenergy_start 16.691 J\n");
    assert_contains(text, "\nimpacts unknown\nfirst_impact_time unknown\n");
    assert_contains(shell_ok("topple info old.tpk --json"), "\"impacts\": null,");
    assert_string_equal(shell_ok("topple export old.tpk --table audit -o - | cut -d, -f17"),
                        "impacts\n\n\n\n\n");
    shell_refused("topple export old.tpk --table impacts -o a.csv", "does not record impacts");
    shell_refused("topple export old.tpk --table energy", "one of bodies, audit, impacts");
    assert_string_equal(shell_ok("ls -A"), "old.tpk\n");
}

static void a_scene_can_be_described_without_simulating(void **unused) {
    write_scene("a.json", json_text("{'time': {'duration': 1e5}, 'bodies': [{}]}"));
    const char *json = shell_ok("ulimit -f 2; topple info a.json --json --no-audit");
    assert_contains(json, "\"keyframes\": 6000001,");
    assert_null(strstr(json, "energy"));
}

// Returns whether the run stopped. It must either do so cleanly, or finish with finite numbers.
static bool needle_blows_up(const char *other_body) {
    write_scene("a.json",
                json_text("{'time': {'duration': 3e-6, 'fps': 1e6},"
                          " 'bodies': [{%s}, {'name': 'needle', 'shape': 'box', 'size':"
                          " [1e-6, 1e-6, 1e9], 'mass': 1e-30, 'position': [0, 3e-7, -1e-6],"
                          " 'spin': [3e8, 1e9, 0]}]}",
                          other_body));
    const Outcome *outcome = shell("rm -rf out; topple simulate a.json -q");
    if (outcome->status == 0) {
        shell_ok("for t in bodies audit impacts; do topple export out/a.tpk --table $t || exit;"
                 " done; ! grep -iw -e nan -e inf out/*.csv");
        return false;
    }
    assert_int_equal(outcome->status, 2);
    assert_contains(outcome->err, "a.json: the simulation blew up: body \"");
    assert_contains(outcome->err, "e-06 s");
    shell_refused("topple export a.json --table audit -o - > out/table", "blew up");
    shell_refused("topple info a.json --json > out/info", "blew up");
    assert_string_equal(shell_ok("find out -type f -size +0"), "");
    return true;
}

// Needles 10^15 times longer than they are thick are beyond what doubles can solve. Which of these
// runs blow up depends on rounding. tests/physics/test_blow_up.c covers every solver.
static void a_run_that_blows_up_names_the_body_and_writes_nothing(void **unused) {
    const char *others[] = {
        "'shape': 'box', 'size': [1e9, 1e9, 1e9], 'spin': [3e8, 0, 0], 'position': [0, 1e-6, 1e-6]",
        "'shape': 'box', 'size': [1, 1e9, 1], 'spin': [-1e9, 3e8, 3e8]",
        "'radius': 1e-6, 'spin': [0, -1e9, 1e9], 'position': [1e-6, 0, 0]",
        "'shape': 'plane'",
    };
    int stopped = 0;
    for (size_t i = 0; i < COUNT_OF(others); i++)
        stopped += needle_blows_up(others[i]);
    assert_true(stopped > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_thrown_box_has_the_textbook_energy_and_momenta),
        SCRATCH_TEST(a_dropped_ball_lands_and_rests_on_time_at_any_scale),
        SCRATCH_TEST(a_pause_is_not_rest),
        SCRATCH_TEST(impacts_are_listed_and_names_stay_text),
        SCRATCH_TEST(dead_balls_rest_when_they_meet_without_gravity),
        SCRATCH_TEST(penetration_is_measured_for_every_kind_of_pair),
        SCRATCH_TEST(one_overlap_is_found_among_thousands_on_any_threads),
        SCRATCH_TEST(emitted_energy_is_not_a_gain),
        SCRATCH_TEST(a_gain_shows_even_after_a_greater_loss),
        SCRATCH_TEST(an_older_file_has_an_audit_but_unknown_impacts),
        SCRATCH_TEST(a_scene_can_be_described_without_simulating),
        SCRATCH_TEST(a_run_that_blows_up_names_the_body_and_writes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
