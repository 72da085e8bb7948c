// Runs scaled by Froude similarity.
#include "tests/support/textbook.h"

#include "tests/support/bystanders.h"

static BodyState scale_state(BodyState state, double length, double speed) {
    state.pose.position = vec3_scale(state.pose.position, length);
    state.radius *= length;
    state.motion.velocity = vec3_scale(state.motion.velocity, speed);
    state.motion.spin = vec3_scale(state.motion.spin, speed / length);
    return state;
}

int textbook_setup(void **state) {
    const TextbookConfig *config = *state;
    if (config->bystander_runs)
        *config->bystander_runs = 0;
    return 0;
}

// The crowd is costly. Run 13 is in the second half of the tests that change at 12.
static unsigned bystanders_of_run(int run) {
    return BYSTANDERS_SHAPES | BYSTANDERS_ROPE | (run == 0 || run == 13 ? BYSTANDERS_CROWD : 0);
}

ScaledSim scaled_sim_begin(const TextbookConfig *config, TestSim *sim) {
    if (config->bystander_runs && !sim->scene.physics.bounds)
        sim = sim_with_bystanders(sim, bystanders_of_run((*config->bystander_runs)++));
    double length = config->scale, speed = sqrt(length);
    for (size_t id = 0; id < sim->model.bodies.count; id++) {
        Body *body = &sim->model.bodies.items[id];
        body->shape.half = vec3_scale(body->shape.half, length);
        body->mass *= length * length * length;
        sim->frame.states.items[id] = scale_state(sim->frame.states.items[id], length, speed);
    }
    Scene *scene = &sim->scene;
    Aabb3d *bounds = (Aabb3d *)scene->physics.bounds;
    if (bounds)
        *bounds = (Aabb3d){vec3_scale(bounds->min, length), vec3_scale(bounds->max, length)};
    scene->physics.solver = config->solver;
    scene->time.duration *= length / speed;
    scene->time.fps = (Rate){config->fps, 1};
    sim->ticks_left = scene_ticks(scene);
    return (ScaledSim){sim, length, speed};
}

double scaled_sim_time(ScaledSim scaled) {
    return scaled.sim->frame.time * scaled.speed / scaled.length;
}

BodyState scaled_sim_body(ScaledSim scaled, size_t id) {
    return scale_state(scaled.sim->frame.states.items[id], 1 / scaled.length, 1 / scaled.speed);
}

BodyState scaled_sim_state(ScaledSim scaled, const char *name) {
    return scaled_sim_body(scaled, sim_state(scaled.sim, name)->id);
}

double scaled_sim_max_drift(ScaledSim scaled) {
    size_t count = sim_own_count(scaled.sim);
    Vec3 *starts = memory_new(count, sizeof *starts);
    for (size_t id = 0; id < count; id++)
        starts[id] = scaled_sim_body(scaled, id).pose.position;
    double drift = 0;
    while (sim_tick(scaled.sim))
        for (size_t id = 0; id < count; id++)
            drift =
                fmax(drift, vec3_distance(scaled_sim_body(scaled, id).pose.position, starts[id]));
    free(starts);
    sim_free(scaled.sim);
    return drift;
}
