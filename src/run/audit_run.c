#include "run/audit_run.h"

#include "core/base/pipeline.h"
#include "run/interpolator.h"

typedef struct {
    Interpolator interpolator;
    PenetrationFinder finder;
    Penetration penetration;
} AuditSlot;

typedef struct {
    const Run *run;
    const AuditObserver *observer;
    const ExecContext *exec;
    Audit *audit;
    AuditSlot *slots;
    RunUnits units;
} AuditPipeline;

static bool find_penetration(void *context, size_t slot_index, size_t keyframe, Error *error) {
    const AuditPipeline *state = context;
    const Run *run = state->run;
    AuditSlot *slot = &state->slots[slot_index];
    if (!interpolator_read_keyframe(&slot->interpolator, run, keyframe, error))
        return false;
    run_units_convert(&state->units, &slot->interpolator.frame);
    slot->penetration = penetration_find(&slot->finder, &run->desc.model, &slot->interpolator.frame,
                                         run->desc.scene.physics.bounds, state->exec->cpu.pool);
    return true;
}

static bool add_keyframe(void *context, size_t slot_index, size_t keyframe, Error *error) {
    const AuditPipeline *state = context;
    const AuditSlot *slot = &state->slots[slot_index];
    const AuditObserver *observer = state->observer;
    const Frame *frame = &slot->interpolator.frame;
    if (!audit_add(state->audit, frame, slot->penetration, error))
        return FAIL_PREFIXED(error, "%s: ", state->run->desc.name);
    return (!observer ||
            observer->visit(observer->context, keyframe, frame, &state->audit->latest, error)) &&
           progress_update(state->exec->progress, "auditing", (long)keyframe + 1,
                           state->run->desc.keyframe_count, error);
}

bool audit_run(const Run *run, const AuditObserver *observer, const ExecContext *exec, Audit *audit,
               Error *error) {

    *audit = audit_begin(&run->desc.model, run->desc.scene.physics.gravity);
    // A very large frame has the threads to itself, which halves the memory.
    enum { BYTES_PER_BODY = 400, MAX_BODIES_FOR_TWO_SLOTS = 400000 };
    size_t bodies = run->desc.model.bodies.count;
    size_t slots = bodies > MAX_BODIES_FOR_TWO_SLOTS
                       ? 1
                       : exec_frame_slots(exec, (size_t)run->desc.keyframe_count,
                                          BYTES_PER_BODY * (bodies + 1));
    AuditPipeline state = {run,
                           observer,
                           exec,
                           audit,
                           memory_new(slots, sizeof(AuditSlot)),
                           run_units(&run->desc.model)};
    Pipeline pipeline = {(size_t)run->desc.keyframe_count, slots, find_penetration, add_keyframe,
                         &state};
    bool ok = pipeline_run(&pipeline, exec->cpu.pool, error);
    for (AuditSlot *slot = state.slots; slot < state.slots + slots; slot++) {
        interpolator_free(&slot->interpolator);
        penetration_finder_free(&slot->finder);
    }
    free(state.slots);
    return ok;
}
