#include "run/audit_run.h"

#include "core/base/pipeline.h"
#include "run/interpolator.h"
#include "run/simulate.h"

typedef struct {
    Interpolator interpolator;
    PenetrationFinder finder;
    Penetration penetration;
} Slot;

typedef struct {
    const Input *input;
    const Observer *observer;
    const ExecContext *exec;
    Audit *audit;
    Slot *slots;
    RunUnits units;
} Work;

static bool search_keyframe(void *context, size_t slot_index, size_t keyframe, Error *error) {
    const Work *work = context;
    const Input *input = work->input;
    Slot *slot = &work->slots[slot_index];
    if (!interpolator_read_keyframe(&slot->interpolator, input, keyframe, error))
        return false;
    run_units_convert(&work->units, &slot->interpolator.frame);
    slot->penetration = penetration_find(&slot->finder, &input->model, &slot->interpolator.frame,
                                         input->scene.physics.bounds, work->exec->cpu.pool);
    return true;
}

static bool add_keyframe(void *context, size_t slot_index, size_t keyframe, Error *error) {
    const Work *work = context;
    const Slot *slot = &work->slots[slot_index];
    const Observer *observer = work->observer;
    const Frame *frame = &slot->interpolator.frame;
    if (!audit_add(work->audit, frame, slot->penetration, error))
        return FAIL_PREFIXED(error, "%s: ", work->input->name);
    return (!observer ||
            observer->see(observer->context, keyframe, frame, &work->audit->latest, error)) &&
           progress_update(work->exec->progress, "auditing", (long)keyframe + 1,
                           work->input->keyframe_count, error);
}

bool examine_run(Input *input, const Observer *observer, const ExecContext *exec, Audit *audit,
                 Error *error) {
    *audit = (Audit){0};
    if (!input_simulate(input, NULL, INFINITY, exec, error))
        return false;
    *audit = audit_begin(&input->model, input->scene.physics.gravity);
    // A very large frame has the threads to itself, which halves the memory.
    enum { BYTES_A_BODY = 400, VERY_MANY_BODIES = 400000 };
    size_t bodies = input->model.bodies.count;
    size_t slots = bodies > VERY_MANY_BODIES ? 1
                                             : exec_frame_slots(exec, (size_t)input->keyframe_count,
                                                                BYTES_A_BODY * (bodies + 1));
    Work work = {
        input, observer, exec, audit, memory_new(slots, sizeof(Slot)), run_units(&input->model)};
    Pipeline pipeline = {(size_t)input->keyframe_count, slots, search_keyframe, add_keyframe,
                         &work};
    bool ok = pipeline_run(&pipeline, exec->cpu.pool, error);
    for (Slot *slot = work.slots; slot < work.slots + slots; slot++) {
        interpolator_free(&slot->interpolator);
        penetration_finder_free(&slot->finder);
    }
    free(work.slots);
    return ok;
}
