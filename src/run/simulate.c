#include "run/simulate.h"

#include "core/base/path.h"
#include "io/tpk/writer.h"
#include "physics/simulation.h"
#include "run/import.h"
#include "run/run_cache.h"
#include "run/scripting.h"
#include "scene/build/mesh_warnings.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

void input_warn_of_overlap(const Input *input, const ExecContext *exec) {
    if (input->import)
        return;
    Simulation *simulation =
        simulation_create(&input->scene, &input->model, &input->start, exec->cpu);
    Script *script;
    Error unused; // opening the input has run it once already
    scripting_start(input, simulation, exec->progress, &script, &unused);
    scene_warn_of_meshes(&input->scene, input->name, exec->progress);
    simulation_warn_of_overlap(simulation, input->name, exec->progress);
    script_destroy(script);
    simulation_destroy(simulation);
}

typedef struct {
    Simulation *simulation;
    TpkWriter *writer;
    const Frame *frame;
    Error *error;
    bool written;
} Relay;

static void advance_or_write(void *context, size_t index) {
    Relay *relay = context;
    if (index == 0)
        simulation_advance(relay->simulation);
    else
        relay->written = tpk_writer_add(relay->writer, relay->frame, relay->error);
}

// Each frame is written while the next is simulated, if it is large enough to be worth a thread.
static bool write_and_advance(Relay *relay, Pool *pool) {
    enum { MIN_BODIES_FOR_A_THREAD = 500 };
    if (relay->frame->states.count >= MIN_BODIES_FOR_A_THREAD)
        pool_run(pool, 2, advance_or_write, relay);
    else
        for (size_t index = 0; index < 2; index++)
            advance_or_write(relay, index);
    return relay->written;
}

// Writes every frame but the last, which it leaves in the input's `start`.
static bool write_ticks(Input *input, long ticks, TpkWriter *writer, const ExecContext *exec,
                        Error *error) {
    const Progress *progress = exec->progress;
    Frame *frame = &input->start;
    Simulation *simulation = simulation_create(&input->scene, &input->model, frame, exec->cpu);
    Script *script;
    bool ok = scripting_start(input, simulation, progress, &script, error);
    scene_warn_of_meshes(&input->scene, input->name, progress);
    simulation_warn_of_overlap(simulation, input->name, progress);
    Relay relay = {simulation, writer, frame, error};
    ok = ok && progress_update(progress, "simulating", 1, ticks + 1, error);
    for (long tick = 1; ok && tick <= ticks; tick++)
        ok = write_and_advance(&relay, exec->cpu.pool) &&
             (simulation_update_frame(simulation, frame, error) ||
              FAIL_PREFIXED(error, "%s: ", input->name)) &&
             scripting_update(script, simulation, frame, error) &&
             progress_update(progress, "simulating", tick + 1, ticks + 1, error);
    simulation_warn_of_failures(simulation, input->name, progress);
    script_destroy(script);
    simulation_destroy(simulation);
    return ok;
}

static bool write_simulation(Input *input, TpkWriter *writer, double until, const ExecContext *exec,
                             Error *error) {
    long ticks = lround(scalar_min(ceil(until * rate_value(input->scene.time.fps)),
                                   (double)input->keyframe_count - 1));
    return (ticks == 0 || write_ticks(input, ticks, writer, exec, error)) &&
           tpk_writer_add(writer, &input->start, error);
}

static bool write_run(Input *input, OutputFile *file, double until, const ExecContext *exec,
                      Error *error) {
    TpkWriter writer;
    Model model = import_stored_model(input);
    bool ok = tpk_writer_begin(&writer, file, &input->scene, &input->scene_text, &input->assets,
                               &model, error) &&
              (input->import ? import_write(input, &writer, exec, error)
                             : write_simulation(input, &writer, until, exec, error)) &&
              (!input->scene_text.count ||
               tpk_writer_add_provenance(&writer, kept_run_seal(input), error)) &&
              tpk_writer_finish(&writer, error);
    tpk_writer_free(&writer);
    input_drop_sources(input);
    return ok && output_file_sync(file, error);
}

// Through the same descriptor, since another process may replace the file by name.
static bool read_back(Input *input, const OutputFile *file, Error *error) {
    int descriptor = dup(fileno(file->stream));
    if (descriptor < 0)
        return FAIL(error, "%s: cannot read back: %s", file->name, strerror(errno));
    return tpk_reader_open(&input->keyframes, descriptor, file->name, error);
}

bool input_simulate_afresh(Input *input, const char *path, double until, const ExecContext *exec,
                           Error *error) {
    OutputFile file;
    if (!(path ? output_file_open(&file, path, error) : output_file_open_scratch(&file, error)))
        return false;
    bool ok = write_run(input, &file, until, exec, error) &&
              ((path && path_is_stream(path)) || read_back(input, &file, error)) &&
              output_file_commit(&file, error);
    output_file_discard(&file);
    return ok;
}

void input_take_keyframes(Input *input, TpkReader keyframes) {
    input->keyframes = keyframes;
    input_drop_sources(input);
}

bool input_simulate(Input *input, const char *path, double until, const ExecContext *exec,
                    Error *error) {
    if (input_has_keyframes(input))
        return true;
    if (path)
        return kept_run_renew(input, path, exec, error);
    return exec->runs ? kept_run_share(input, until, exec, error)
                      : input_simulate_afresh(input, NULL, until, exec, error);
}
