#include "tests/support/textbook.h"

static BodyState enlarged(BodyState state, double length, double speed) {
    state.pose.position = vec3_scale(state.pose.position, length);
    state.radius *= length;
    state.motion.velocity = vec3_scale(state.motion.velocity, speed);
    state.motion.spin = vec3_scale(state.motion.spin, speed / length);
    return state;
}

Trial trial_begin(const Setting *setting, Run *run) {
    double length = setting->scale, speed = sqrt(length);
    for (size_t id = 0; id < run->model.bodies.count; id++) {
        Body *body = &run->model.bodies.items[id];
        body->shape.half = vec3_scale(body->shape.half, length);
        body->mass *= length * length * length;
        run->frame.states.items[id] = enlarged(run->frame.states.items[id], length, speed);
    }
    Scene *scene = &run->scene;
    Aabb3d *bounds = (Aabb3d *)scene->physics.bounds;
    if (bounds)
        *bounds = (Aabb3d){vec3_scale(bounds->min, length), vec3_scale(bounds->max, length)};
    scene->physics.solver = setting->solver;
    scene->time.duration *= length / speed;
    scene->time.fps = (Rate){setting->fps, 1};
    run->ticks_left = scene_ticks(scene);
    return (Trial){run, length, speed};
}

double trial_time(Trial trial) { return trial.run->frame.time * trial.speed / trial.length; }

BodyState trial_body(Trial trial, size_t id) {
    return enlarged(trial.run->frame.states.items[id], 1 / trial.length, 1 / trial.speed);
}

BodyState trial_state(Trial trial, const char *name) {
    return trial_body(trial, run_state(trial.run, name)->id);
}

double trial_greatest_drift(Trial trial) {
    size_t count = trial.run->frame.states.count;
    Vec3 *starts = memory_new(count, sizeof *starts);
    for (size_t id = 0; id < count; id++)
        starts[id] = trial_body(trial, id).pose.position;
    double drift = 0;
    while (run_tick(trial.run))
        for (size_t id = 0; id < count; id++)
            drift = fmax(drift, vec3_distance(trial_body(trial, id).pose.position, starts[id]));
    free(starts);
    run_free(trial.run);
    return drift;
}
