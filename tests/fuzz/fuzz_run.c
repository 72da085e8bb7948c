// A run that opens is audited, exported and drawn, as wrong numbers do their harm there.
#include "run/export.h"
#include "run/interpolator.h"
#include "run/simulate.h"
#include "tests/fuzz/targets.h"
#include "tools/movie/movie_build.h"

static bool sample_between_keyframes(const Input *input, Error *error) {
    Sampler sampler = {0};
    bool ok = true;
    for (int fifth = 0; ok && fifth <= 5; fifth++)
        ok = sampler_read_time(
            &sampler, input, input->start_time + (input->end_time - input->start_time) * fifth / 5,
            error);
    sampler_free(&sampler);
    return ok;
}

static bool draw(Input *input, const Studio *studio, Error *error) {
    enum { MOST_FRAMES_TO_PLAN = 200 };
    long frames;
    if (!shoot_check(input, &frames, error))
        return false;
    Shoot still = {.range = {.first = frames / 2, .step = 1, .count = 1},
                   .last_asked = frames / 2,
                   .still = "/dev/null"};
    return !frames || frames > MOST_FRAMES_TO_PLAN || shoot_frames(input, &still, studio, error);
}

static bool use(Input *input, bool draws, const Studio *studio, Error *error) {
    PROMISE(!input->is_scene || (input_simulate(input, NULL, INFINITY, studio, error) &&
                                 tpk_verify(&input->keyframes, &input->cast, error)),
            "a trajectory that opened gives no sound keyframes: %s", error->message);
    return input_verify(input, error) && sample_between_keyframes(input, error) &&
           export_table(input, CSV_BODIES, "/dev/null", studio, error) &&
           export_table(input, CSV_AUDIT, "/dev/null", studio, error) &&
           (!draws || draw(input, studio, error));
}

bool fuzz_run(const char *name, const uint8_t *data, size_t size, const char *assignment) {
    const char *path = fuzz_file(name, data, size);
    // Drawing takes most of the time, so a third of the inputs get it.
    bool draws = hash_bytes(data, size).low % 3 == 0;
    InputRequest request = {
        path, {&assignment, assignment != NULL}, {.width = 8, .height = 8, .samples = 1}};
    Studio studio = {{pool_create(1)}, &(Reporter){0}};
    Input input;
    Error error = {""};
    PROMISE(isa_choose(NULL, &studio.machine.isa, &error), "%s", error.message);
    bool ok = input_open(&input, &request, studio.reporter, &error) &&
              use(&input, draws, &studio, &error);
    input_close(&input);
    pool_destroy(studio.machine.pool);
    return fuzz_outcome(ok, &error, name);
}
