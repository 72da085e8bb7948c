// Drives against closed forms and finite differences, and work in the audit and the keyframes.
#include "core/math/random.h"
#include "io/tpk/chunks_joints_soft.h"
#include "physics/audit/audit.h"
#include "tests/support/check.h"
#include "tests/support/sim.h"

static BodyState state_at(const TestSim *sim, uint32_t id, double time) {
    return body_state_driven(&sim->model.bodies.items[id], &sim->scene, sim->frame.states.items[id],
                             0, time);
}

static Vec3 x_axis_at(const TestSim *sim, double time) {
    return quat_rotate(state_at(sim, 0, time).pose.orientation, vec3_axis(0));
}

static void velocity_spin_and_shake_add_up(void **unused) {
    TestSim *sim = sim_start(
        "{'bodies': [{'shape': 'box', 'position': [1, 2, 3], 'drive': {'velocity': [2, 0, 0], "
        "'spin': [0, 0, 20], 'shake': {'amplitude': [0, 0.01, 0], 'frequency': 30}}}]}");
    assert_true(sim->model.bodies.items->fixed && sim->model.bodies.items->driven);
    assert_vec3_near(sim->frame.states.items->motion.velocity, ((Vec3){2, 0.6 * PI, 0}), 1e-14);
    assert_vec3_near(sim->frame.states.items->motion.spin, ((Vec3){0, 0, 20}), 0);
    for (int i = 0; i < 40; i++) {
        double t = 0.0713 * i;
        assert_vec3_near(state_at(sim, 0, t).pose.position,
                         ((Vec3){1 + 2 * t, 2 + 0.01 * sin(60 * PI * t), 3}), 1e-13);
        assert_vec3_near(x_axis_at(sim, t), ((Vec3){cos(20 * t), sin(20 * t), 0}), 1e-13);
    }
    assert_near(drive_max_acceleration(sim->scene.body_descs.items->drive), 0.01 * pow(60 * PI, 2),
                1e-10);
    sim_free(sim);
}

static void keys_interpolate_each_channel_and_hold_outside(void **unused) {
    TestSim *sim =
        sim_start("{'bodies': [{'shape': 'box', 'position': [9, 9, 9], 'drive': {'keys': ["
                  "{'time': 1, 'position': [1, 0, 0], 'rotation': {'degrees': 0}}, "
                  "{'time': 2, 'position': [3, 0, 0]}, "
                  "{'time': 5, 'rotation': {'axis': [0, 0, 1], 'degrees': 720}}]}}]}");
    const Drive *drive = sim->scene.body_descs.items->drive;
    assert_vec3_near(sim->frame.states.items->pose.position, vec3_axis(0), 0);
    const double times[] = {0.5, 1, 1.25, 2, 9}, xs[] = {1, 1, 1.5, 3, 3},
                 speeds[] = {0, 2, 2, 0, 0}, nexts[] = {1, 2, 2, 5, INFINITY};
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        BodyState state = state_at(sim, 0, times[i]);
        assert_near(state.pose.position.x, xs[i], 0);
        assert_near(state.motion.velocity.x, speeds[i], 0);
        assert_near(state.motion.spin.z, times[i] >= 1 && times[i] < 5 ? PI : 0, 1e-15);
        assert_true(drive_next_key(drive, times[i]) == nexts[i]);
    }
    assert_vec3_near(x_axis_at(sim, 3.5), vec3_axis(1), 1e-14); // a turn and a quarter
    sim_free(sim);
}

static void a_body_turns_about_its_origin_and_a_group_keeps_its_spacing(void **unused) {
    TestSim *sim =
        sim_start("{'bodies': [{'shape': 'compound', 'parts': [{'position': [2, 0, 0]}], "
                  "'position': [0, 7, 0], "
                  "'generate': {'type': 'grid', 'count': [1, 1, 3], 'spacing': 4}, 'drive': "
                  "{'spin': [0, 0, 3], 'keys': "
                  "[{'time': 0, 'position': [0, 1, 0]}, {'time': 4, 'position': [0, 5, 0]}]}}]}");
    for (uint32_t id = 0; id < 3; id++) {
        assert_vec3_near(sim->frame.states.items[id].motion.velocity, ((Vec3){0, 7, 0}), 1e-14);
        BodyState later = state_at(sim, id, 3);
        BodyState back = body_state_driven(&sim->model.bodies.items[id], &sim->scene, later, 3, 1);
        assert_vec3_near(back.pose.position, ((Vec3){2 * cos(3), 2 + 2 * sin(3), 4.0 * id - 4}),
                         1e-13);
    }
    sim_free(sim);
}

static Vec3 random_vector(Random *random) {
    return random_in_box(random, vec3_splat(-1), vec3_splat(1));
}

static void random_keys_give_a_continuous_path_with_its_derivative(void **unused) {
    Random random = {11};
    for (int round = 0; round < 100; round++) {
        Arena arena = {0};
        Rotation rotations[5];
        DriveKey keys[5];
        for (int k = 0; k < 5; k++) {
            rotations[k] = (Rotation){k && round % 2 ? vec3_scale(rotations->axis, k % 2 ? -2 : 1)
                                                     : random_vector(&random),
                                      random_uniform(&random, -900, 900)};
            keys[k] = (DriveKey){k + random_uniform(&random, 0.1, 0.9), random_vector(&random),
                                 rotations + k};
        }
        Shake shake = {random_vector(&random), 0.7};
        Drive drive = {.shake = &shake, .keys = {keys, 5}};
        drive_complete(&drive, vec3_splat(NAN), &arena);
        Pose start = {.orientation = QUAT_IDENTITY};
        Vec3 centre = random_vector(&random), point = random_vector(&random);
        for (int k = 0; k < 10; k++) {
            double step = 1e-8, time = k < 5 ? keys[k].time : random_uniform(&random, 0, 6);
            DriveState now = drive_state(&drive, start, centre, time);
            Vec3 here = pose_world_from_body(now.pose, point),
                 before = pose_world_from_body(drive_state(&drive, start, centre, time - step).pose,
                                               point),
                 after = pose_world_from_body(drive_state(&drive, start, centre, time + step).pose,
                                              point);
            Vec3 velocity =
                vec3_add(now.motion.velocity,
                         vec3_cross(now.motion.spin, vec3_sub(here, now.pose.position)));
            assert_vec3_near(before, here, 1e-5);
            assert_vec3_near(vec3_scale(vec3_sub(after, here), 1 / step), velocity, 1e-3);
            Twist origin = drive_state(&drive, start, vec3_splat(0), time).motion;
            assert_below(vec3_length(origin.velocity), drive_max_speed(&drive) + 1e-12);
            assert_below(vec3_length(origin.spin), drive_max_spin(&drive) + 1e-12);
        }
        arena_free(&arena);
    }
}

// Spin-up at torque over inertia, with the work that the motor reports, and then without it.
static void the_audit_counts_work_against_a_gain(void **unused) {
    for (int counts = 0; counts < 2; counts++) {
        TestSim *sim = sim_start("{'bodies': [{'radius': 1, 'mass': 2.5}]}");
        Audit audit = audit_begin(&sim->model, vec3_splat(0));
        Error error;
        for (int second = 0; second <= 4; second++) {
            sim->frame.time = sim->frame.states.items->motion.spin.y = second;
            sim->frame.joint_soft.work = counts * second * second / 2.0;
            assert_ok(audit_add(&audit, &sim->frame, (Penetration){0}, &error));
        }
        assert_near(audit.energy_gain, counts ? 0 : 8, 1e-12);
        audit_free(&audit);
        sim_free(sim);
    }
}

static void work_and_efforts_are_stored_apart_from_the_joints(void **unused) {
    JointState joints[] = {{1, 2, INFINITY, 0}, {3, 4, 5, -6}, {7, 8, INFINITY, 0}};
    JointSoftState written = {.joints = {joints, 3}, .work = -9}, read = {0};
    Bytes block = {0};
    Error error;
    tpk_encode_joint_soft(&written, &block);
    assert_int_equal(block.count, 32 + 3 * 24);
    assert_ok(tpk_decode_joint_soft(block.items, block.count, &(Model){.joints.count = 3}, &read,
                                    &error));
    tpk_encode_work(&written, &block);
    assert_ok(tpk_decode_work(block.items, block.count, &read, &error));
    assert_memory_equal(read.joints.items, joints, sizeof joints);
    assert_near(read.work, -9, 0);
    assert_false(tpk_decode_work(block.items, block.count - 1, &read, &error));
    assert_false(tpk_decode_work(block.items, block.count, &(JointSoftState){0}, &error));
    joint_soft_free(&read);
    free(block.items);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(velocity_spin_and_shake_add_up),
        cmocka_unit_test(keys_interpolate_each_channel_and_hold_outside),
        cmocka_unit_test(a_body_turns_about_its_origin_and_a_group_keeps_its_spacing),
        cmocka_unit_test(random_keys_give_a_continuous_path_with_its_derivative),
        cmocka_unit_test(the_audit_counts_work_against_a_gain),
        cmocka_unit_test(work_and_efforts_are_stored_apart_from_the_joints),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
