#include "run/simulate.h"

#include "core/base/path.h"
#include "io/tpk/writer.h"
#include "physics/simulation.h"
#include "run/live_run.h"
#include "run/motion_fingerprint.h"
#include "run/scripting.h"
#include "run/source_import.h"
#include "scene/build/mesh_warnings.h"

void simulate_warn_of_start(Source *source, const ExecContext *exec) {
    if (source->kind != SOURCE_SCENE)
        return;
    Simulation *simulation =
        simulation_create(&source->desc.scene, &source->desc.model, &source->start, exec->cpu);
    Script *script;
    Error unused; // opening the source has run it once already
    scripting_start(source, simulation, NULL, exec->progress, &script, &unused);
    scene_warn_of_meshes(&source->desc.scene, source->desc.name, exec->progress);
    simulation_warn_of_overlap(simulation, source->desc.name, exec->progress);
    script_destroy(script);
    simulation_destroy(simulation);
}

// The source's `start` is the frame, of a simulation of that many ticks.
static bool add_keyframe(const Source *source, long ticks, TpkWriter *writer, Error *error) {
    if (!source->live)
        return tpk_writer_add(writer, &source->start, error);
    uint64_t offset = (uint64_t)ftello(writer->file->stream);
    return tpk_writer_add(writer, &source->start, error) &&
           live_run_publish(source->live, writer->file, offset, (size_t)ticks + 1, error);
}

typedef struct {
    Simulation *simulation;
    TpkWriter *writer;
    const Source *source;
    long ticks;
    Error *error;
    bool can_break; // so a tick may change the model
    bool written;
} StepAndWrite;

static void step_or_write(void *context, size_t index) {
    StepAndWrite *work = context;
    if (index == 0)
        simulation_advance(work->simulation);
    else
        work->written = add_keyframe(work->source, work->ticks, work->writer, work->error);
}

// Each frame is written while the next is simulated, if it is large enough to be worth a thread.
static bool step_and_write(StepAndWrite *work, Pool *pool) {
    enum { MIN_BODIES_FOR_WRITER_THREAD = 500 };
    if (work->source->start.states.count >= MIN_BODIES_FOR_WRITER_THREAD && !work->can_break)
        pool_run(pool, 2, step_or_write, work);
    else
        for (size_t index = 2; index-- > 0;)
            step_or_write(work, index);
    return work->written;
}

// Writes every frame but the last, which it leaves in the source's `start`. If the physics or the
// script fails after the `needed` ticks, it only notes that in the source.
static bool write_ticks(Source *source, long ticks, long needed, TpkWriter *writer,
                        const ExecContext *exec, Error *error) {
    const Progress *progress = exec->progress;
    Frame *frame = &source->start;
    Simulation *simulation =
        simulation_create(&source->desc.scene, &source->desc.model, frame, exec->cpu);
    Script *script;
    bool ok = scripting_start(source, simulation, frame, progress, &script, error);
    scene_warn_of_meshes(&source->desc.scene, source->desc.name, progress);
    simulation_warn_of_overlap(simulation, source->desc.name, progress);
    StepAndWrite work = {simulation, writer, source,
                         ticks,      error,  scene_can_break(&source->desc.scene)};
    ok = ok && progress_update(progress, "simulating", 1, ticks + 1, error);
    for (long tick = 1; ok && !source->desc.has_failed && tick <= ticks; tick++) {
        bool is_written = step_and_write(&work, exec->cpu.pool);
        ok = is_written &&
             (simulation_update_frame(simulation, frame, error) ||
              FAIL_PREFIXED(error, "%s: ", source->desc.name)) &&
             scripting_update(script, simulation, frame, error);
        source->desc.has_failed = is_written && !ok && tick > needed;
        long done = source->desc.has_failed ? ticks : tick;
        ok = (ok || source->desc.has_failed) &&
             progress_update(progress, "simulating", done + 1, ticks + 1, error);
        simulation_warn_of_delays(simulation, source->desc.name, progress);
    }
    simulation_warn_of_failures(simulation, source->desc.name, progress);
    script_destroy(script);
    simulation_destroy(simulation);
    return ok;
}

static long ticks_until(const RunDesc *desc, double time) {
    return lround(scalar_min(ceil(time * rate_value(desc->scene.time.fps)),
                             (double)desc->keyframe_count - 1));
}

static bool write_simulation(Source *source, TpkWriter *writer, double until,
                             const ExecContext *exec, Error *error) {
    bool may_fail = isfinite(until) && source->needed_until > 0;
    long ticks = ticks_until(&source->desc, until),
         needed = may_fail ? ticks_until(&source->desc, source->needed_until) : ticks;
    source_drop_asset_contents(source); // before another thread may ask for their hashes
    return (ticks == 0 || write_ticks(source, ticks, needed, writer, exec, error)) &&
           (source->desc.has_failed || add_keyframe(source, ticks, writer, error));
}

static bool write_run(Source *source, OutputFile *file, double until, const ExecContext *exec,
                      Error *error) {
    TpkWriter writer;
    Model imported = source_import_stored_model(source);
    const Model *model = source->import ? &imported : &source->desc.model;
    bool ok = tpk_writer_begin(&writer, file, &source->desc.scene, &source->scene_text,
                               &source->desc.assets, model, error) &&
              (source->import ? source_import_write(source, &writer, exec, error)
                              : write_simulation(source, &writer, until, exec, error)) &&
              (!source->scene_text.count ||
               tpk_writer_add_provenance(&writer, motion_fingerprint_provenance(source), error)) &&
              tpk_writer_finish(&writer, error);
    tpk_writer_free(&writer);
    source_free_initial_data(source);
    return ok && output_file_sync(file, error);
}

bool simulate_source(Source *source, const char *path, double until, const ExecContext *exec,
                     Error *error) {
    OutputFile file;
    if (!(path ? output_file_open(&file, path, error) : output_file_open_scratch(&file, error)))
        return false;
    bool ok =
        write_run(source, &file, until, exec, error) &&
        ((path && path_is_stream(path)) || tpk_reader_open_output(&source->tpk, &file, error)) &&
        output_file_commit(&file, error);
    output_file_discard(&file);
    return ok;
}
