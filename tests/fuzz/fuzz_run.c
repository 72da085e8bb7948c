// A run that opens is audited, exported and drawn, as wrong numbers do their harm there.
#include "io/tpk/optional_data.h"
#include "run/export.h"
#include "run/interpolator.h"
#include "run/source_open.h"
#include "run/source_run.h"
#include "tests/fuzz/targets.h"
#include "tools/movie/movie_build.h"

static bool sample_between_keyframes(const Run *run, Error *error) {
    Interpolator interpolator = {0};
    bool ok = true;
    for (int fifth = 0; ok && fifth <= 5; fifth++)
        ok = interpolator_read_time(
            &interpolator, run,
            run->desc.start_time + (run->desc.end_time - run->desc.start_time) * fifth / 5, error);
    interpolator_free(&interpolator);
    return ok;
}

// They are decoded only on demand.
static bool read_contact_forces(const Run *run, Error *error) {
    Bytes scratch = {0};
    ContactForces forces = {0};
    bool ok = true, is_recorded;
    for (size_t k = 0; ok && k < run->tpk->keyframes.count; k++)
        ok = tpk_read_contact_forces(run->tpk, &run->desc.model, k, &scratch, &forces, &is_recorded,
                                     error);
    free(scratch.items);
    free(forces.items);
    return ok;
}

static bool draw(Source *source, const ExecContext *exec, Error *error) {
    enum { MAX_FRAMES_TO_PLAN = 200 };
    long frames;
    if (!movie_check_source(source, &frames, error))
        return false;
    MovieRequest still = {.range = {.first = frames / 2, .step = 1, .count = 1},
                          .last_requested = frames / 2,
                          .still = "/dev/null"};
    return !frames || frames > MAX_FRAMES_TO_PLAN ||
           movie_build_frames(&(FilmSources){source, 1}, &still, exec, error);
}

static bool use(Source *source, bool draws, const ExecContext *exec, Error *error) {
    Run run;
    PROMISE(source_run(source, exec, &run, error) &&
                (source->kind == SOURCE_KEYFRAMES || tpk_verify(run.tpk, &run.desc.model, error)),
            "a trajectory that opened gives no sound keyframes: %s", error->message);
    return source_verify(source, error) && read_contact_forces(&run, error) &&
           sample_between_keyframes(&run, error) &&
           export_table(&run, CSV_BODIES, "/dev/null", exec, error) &&
           export_table(&run, CSV_AUDIT, "/dev/null", exec, error) &&
           (!draws || draw(source, exec, error));
}

bool fuzz_run(const char *name, const uint8_t *data, size_t size, const char *assignment) {
    const char *path = fuzz_file(name, data, size);
    // Drawing takes most of the time, so a third of the inputs get it.
    bool draws = hash_bytes(data, size).low % 3 == 0;
    SourceRequest request = {
        path, {&assignment, assignment != NULL}, {.width = 8, .height = 8, .samples = 1}};
    ExecContext exec = {{pool_create(1)}, &(Progress){0}};
    Source source;
    Error error = {""};
    PROMISE(cpu_choose_isa(NULL, &exec.cpu.isa, &error), "%s", error.message);
    bool ok =
        source_open(&source, &request, exec.progress, &error) && use(&source, draws, &exec, &error);
    source_close(&source);
    pool_destroy(exec.cpu.pool);
    return fuzz_outcome(ok, &error, name);
}
