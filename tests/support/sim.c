// In-memory simulations for tests, and their conserved quantities.
#include "tests/support/sim.h"

#include "core/base/path.h"
#include "physics/collide/manifold.h"
#include "scene/build/build_model.h"
#include "scene/build/build_shapes.h"
#include "tests/support/check.h"
#include "tests/support/mesh_files.h"

#include <unistd.h>

static char *json_text_from_list(const char *format, va_list arguments) {
    Bytes expanded = {0};
    text_append(&expanded, "%s", "");
    for (const char *at = format; *at; at++) {
        bool is_vector = at[0] == '%' && at[1] == 'v', is_number = at[0] == '%' && at[1] == 'g';
        if (is_vector || is_number)
            text_append(&expanded, "%s", is_vector ? "[%.17g, %.17g, %.17g]" : "%.17g");
        else
            text_append(&expanded, "%c", *at);
        at += is_vector || is_number;
    }
    char *text = NULL;
    check(vasprintf(&text, (const char *)expanded.items, arguments) >= 0, "out of memory");
    free(expanded.items);
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    return text;
}

char *json_text(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = json_text_from_list(format, arguments);
    va_end(arguments);
    return text;
}

// From the current folder, or else from the shipped scenes'.
static bool read_mesh(void *unused, const char *file, MeshUse use, MeshFile *mesh, Error *error) {
    char *shipped = text_format("scenes/%s", file);
    Bytes content = {0};
    bool ok = path_read_file(access(file, F_OK) == 0 ? file : shipped, SIZE_MAX, &content, error) &&
              mesh_read(&content, file, use, &NO_REFERENCES, mesh, error);
    free(content.items);
    free(shipped);
    return ok;
}

TestSim *sim_try(const char *json, Overrides overrides, Error *error) {
    TestSim *sim = memory_new(1, sizeof *sim);
    sim->json = text_format("%s", json);
    Bytes text = {0};
    bytes_append(&text, json, strlen(json));
    bool ok = scene_read(&text, "test.json", overrides, &sim->scene, NULL, error) &&
              scene_build_shapes(&sim->scene, &(MeshSource){read_mesh}, error) &&
              scene_build_model(&sim->scene, "test.json", &sim->model, &sim->frame, &(Progress){0},
                                error);
    free(text.items);
    if (!ok) {
        sim_free(sim);
        return NULL;
    }
    sim->ticks_left = scene_ticks(&sim->scene);
    return sim;
}

static TestSim *start(char *json) {
    Error error;
    TestSim *sim = sim_try(json, (Overrides){0}, &error);
    free(json);
    assert_ok(sim);
    return sim;
}

TestSim *sim_start(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *json = json_text_from_list(format, arguments);
    va_end(arguments);
    return start(json);
}

TestSim *sim_start_file(const char *path) {
    Bytes text = {0};
    Error error;
    assert_ok(path_read_file(path, SIZE_MAX, &text, &error));
    ARRAY_PUSH(text, 0);
    return start((char *)text.items);
}

bool sim_try_tick(TestSim *sim, Error *error) {
    if (!sim->cpu.pool) {
        sim->cpu.pool = pool_create(1);
        check(cpu_choose_isa(NULL, &sim->cpu.isa, error), "%s", error->message);
    }
    if (!sim->simulation)
        sim->simulation = simulation_create(&sim->scene, &sim->model, &sim->frame, sim->cpu);
    sim->ticks_left--;
    return simulation_tick(sim->simulation, &sim->frame, error);
}

bool sim_tick(TestSim *sim) {
    if (sim->ticks_left == 0)
        return false;
    Error error;
    assert_ok(sim_try_tick(sim, &error));
    return true;
}

void sim_to_end(TestSim *sim) {
    while (sim_tick(sim))
        continue;
}

void sim_free(TestSim *sim) {
    if (sim->simulation)
        simulation_destroy(sim->simulation);
    pool_destroy(sim->cpu.pool);
    frame_free(&sim->frame);
    model_free(&sim->model);
    scene_free(&sim->scene);
    free(sim->json);
    free(sim);
}

static void record_warning(void *warned, WarningKind kind, const char *message) {
    assert_contains(message, "fell short");
    *(bool *)warned = true;
}

bool sim_warned_unconverged(const TestSim *sim) {
    bool warned = false;
    simulation_warn_of_failures(sim->simulation, "scene",
                                &(Progress){.context = &warned, .warn = record_warning});
    return warned;
}

const BodyState *sim_state(const TestSim *sim, const char *name) {
    size_t id = 0;
    while (id < sim->model.bodies.count && strcmp(sim->model.bodies.items[id].name, name) != 0)
        id++;
    check(id < sim->model.bodies.count, "there is no body called %s", name);
    const BodyState *state = frame_find(&sim->frame, (uint32_t)id);
    check(state, "%s has not entered", name);
    return state;
}

static Vec3 spin_momentum(const BodyState *state, const Body *body) {
    Vec3 inertia = vec3_scale(shape_inertia(body_state_shape(state, body)), body->mass);
    Quat orientation = quat_mul(state->pose.orientation, shape_principal_axes(body->shape));
    return quat_rotate(orientation,
                       vec3_mul(inertia, quat_unrotate(orientation, state->motion.spin)));
}

double sim_energy(const TestSim *sim) {
    double energy = sim->frame.joint_soft.elastic_energy + sim->frame.joint_soft.vibration_energy;
    for (size_t i = 0; i < sim_own_count(sim); i++) {
        const BodyState *state = &sim->frame.states.items[i];
        const Body *body = &sim->model.bodies.items[state->id];
        Twist motion = state->motion;
        if (!body->fixed)
            energy += body->mass * (vec3_dot(motion.velocity, motion.velocity) / 2 -
                                    vec3_dot(sim->scene.physics.gravity, state->pose.position)) +
                      vec3_dot(motion.spin, spin_momentum(state, body)) / 2;
    }
    return energy;
}

Vec3 sim_momentum(const TestSim *sim) {
    Vec3 sum = {0};
    for (size_t i = 0; i < sim_own_count(sim); i++) {
        const BodyState *state = &sim->frame.states.items[i];
        sum = vec3_add_scaled(sum, state->motion.velocity, sim->model.bodies.items[state->id].mass);
    }
    return sum;
}

Vec3 sim_angular_momentum(const TestSim *sim) {
    Vec3 sum = {0};
    for (size_t i = 0; i < sim_own_count(sim); i++) {
        const BodyState *state = &sim->frame.states.items[i];
        const Body *body = &sim->model.bodies.items[state->id];
        sum = vec3_add_scaled(vec3_add(sum, spin_momentum(state, body)),
                              vec3_cross(state->pose.position, state->motion.velocity), body->mass);
    }
    return sum;
}

double sim_deepest_overlap(const TestSim *sim) {
    const Body *bodies = sim->model.bodies.items;
    const BodyState *states = sim->frame.states.items;
    double deepest = 0;
    for (size_t i = 0; i < sim_own_count(sim); i++) {
        for (size_t k = 0; k < i; k++) {
            const Body *first = &bodies[states[i].id], *second = &bodies[states[k].id];
            if (first->fixed && second->fixed)
                continue;
            Collider a = {body_state_shape(&states[i], first), states[i].pose};
            Collider b = {body_state_shape(&states[k], second), states[k].pose};
            Manifold manifold;
            collide(&a, &b, 0, 0, &manifold);
            deepest = scalar_max(deepest, -manifold.separation);
        }
    }
    return deepest;
}
