// Runs scaled by Froude similarity.
#include "tests/support/textbook.h"

static BodyState scale_state(BodyState state, double length, double speed) {
    state.pose.position = vec3_scale(state.pose.position, length);
    state.radius *= length;
    state.motion.velocity = vec3_scale(state.motion.velocity, speed);
    state.motion.spin = vec3_scale(state.motion.spin, speed / length);
    return state;
}

ScaledRun scaled_run_begin(const TextbookConfig *config, Run *run) {
    double length = config->scale, speed = sqrt(length);
    for (size_t id = 0; id < run->model.bodies.count; id++) {
        Body *body = &run->model.bodies.items[id];
        body->shape.half = vec3_scale(body->shape.half, length);
        body->mass *= length * length * length;
        run->frame.states.items[id] = scale_state(run->frame.states.items[id], length, speed);
    }
    Scene *scene = &run->scene;
    Aabb3d *bounds = (Aabb3d *)scene->physics.bounds;
    if (bounds)
        *bounds = (Aabb3d){vec3_scale(bounds->min, length), vec3_scale(bounds->max, length)};
    scene->physics.solver = config->solver;
    scene->time.duration *= length / speed;
    scene->time.fps = (Rate){config->fps, 1};
    run->ticks_left = scene_ticks(scene);
    return (ScaledRun){run, length, speed};
}

double scaled_run_time(ScaledRun scaled) {
    return scaled.run->frame.time * scaled.speed / scaled.length;
}

BodyState scaled_run_body(ScaledRun scaled, size_t id) {
    return scale_state(scaled.run->frame.states.items[id], 1 / scaled.length, 1 / scaled.speed);
}

BodyState scaled_run_state(ScaledRun scaled, const char *name) {
    return scaled_run_body(scaled, run_state(scaled.run, name)->id);
}

double scaled_run_max_drift(ScaledRun scaled) {
    size_t count = scaled.run->frame.states.count;
    Vec3 *starts = memory_new(count, sizeof *starts);
    for (size_t id = 0; id < count; id++)
        starts[id] = scaled_run_body(scaled, id).pose.position;
    double drift = 0;
    while (run_tick(scaled.run))
        for (size_t id = 0; id < count; id++)
            drift =
                fmax(drift, vec3_distance(scaled_run_body(scaled, id).pose.position, starts[id]));
    free(starts);
    run_free(scaled.run);
    return drift;
}
