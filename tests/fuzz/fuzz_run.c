// A run that opens is audited, exported and drawn, as wrong numbers do their harm there.
#include "run/export.h"
#include "run/interpolator.h"
#include "run/simulate.h"
#include "tests/fuzz/targets.h"
#include "tools/movie/movie_build.h"

static bool sample_between_keyframes(const Input *input, Error *error) {
    Interpolator interpolator = {0};
    bool ok = true;
    for (int fifth = 0; ok && fifth <= 5; fifth++)
        ok = interpolator_read_time(
            &interpolator, input,
            input->start_time + (input->end_time - input->start_time) * fifth / 5, error);
    interpolator_free(&interpolator);
    return ok;
}

static bool draw(Input *input, const ExecContext *exec, Error *error) {
    enum { MAX_FRAMES_TO_PLAN = 200 };
    long frames;
    if (!movie_check_input(input, &frames, error))
        return false;
    MovieRequest still = {.range = {.first = frames / 2, .step = 1, .count = 1},
                          .last_requested = frames / 2,
                          .still = "/dev/null"};
    return !frames || frames > MAX_FRAMES_TO_PLAN || movie_build_frames(input, &still, exec, error);
}

static bool use(Input *input, bool draws, const ExecContext *exec, Error *error) {
    PROMISE(!input->is_scene || (input_simulate(input, NULL, INFINITY, exec, error) &&
                                 tpk_verify(&input->keyframes, &input->model, error)),
            "a trajectory that opened gives no sound keyframes: %s", error->message);
    return input_verify(input, error) && sample_between_keyframes(input, error) &&
           export_table(input, CSV_BODIES, "/dev/null", exec, error) &&
           export_table(input, CSV_AUDIT, "/dev/null", exec, error) &&
           (!draws || draw(input, exec, error));
}

bool fuzz_run(const char *name, const uint8_t *data, size_t size, const char *assignment) {
    const char *path = fuzz_file(name, data, size);
    // Drawing takes most of the time, so a third of the inputs get it.
    bool draws = hash_bytes(data, size).low % 3 == 0;
    InputRequest request = {
        path, {&assignment, assignment != NULL}, {.width = 8, .height = 8, .samples = 1}};
    ExecContext exec = {{pool_create(1)}, &(Progress){0}};
    Input input;
    Error error = {""};
    PROMISE(cpu_choose_isa(NULL, &exec.cpu.isa, &error), "%s", error.message);
    bool ok =
        input_open(&input, &request, exec.progress, &error) && use(&input, draws, &exec, &error);
    input_close(&input);
    pool_destroy(exec.cpu.pool);
    return fuzz_outcome(ok, &error, name);
}
