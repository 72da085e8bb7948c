#include "run/bonds/match_steps.h"

#include "core/model/trajectory.h"
#include "run/bonds/source_bonds.h"

typedef struct {
    double step;
    uint32_t snapshot;
} StepEntry;

// For keyframes that do not list their steps, from the clock that they were imported with.
static void infer_steps(const Source *source, Steps *steps) {
    const Trajectory *trajectory = source->desc.scene.trajectory;
    RunUnits units = run_units(&source->desc.model);
    bool counts_steps = units.counter && strcmp(units.counter, "step") == 0;
    if (!counts_steps && !(trajectory && trajectory->timestep > 0))
        return;
    for (size_t k = 0; k < source->tpk.keyframes.count; k++) {
        double time = source->tpk.keyframes.items[k].time;
        ARRAY_PUSH(*steps, round(counts_steps ? run_units_clock(&units, time)
                                              : time / trajectory->timestep));
    }
}

static bool read_steps(const Source *source, Steps *steps, Error *error) {
    if (source->import)
        source_bonds_import_steps(source->import, steps);
    if (!source_has_run(source))
        return true;
    if (!tpk_read_steps(&source->tpk, steps, error))
        return false;
    if (!steps->count)
        infer_steps(source, steps);
    return true;
}

static int compare_entries(const void *a, const void *b) {
    const StepEntry *x = a, *y = b;
    return x->step != y->step ? (x->step > y->step) - (x->step < y->step)
                              : (x->snapshot > y->snapshot) - (x->snapshot < y->snapshot);
}

// The last that is not after the step, or else the first.
static uint32_t latest_snapshot(const StepEntry *sorted, size_t count, double step) {
    size_t low = 0, high = count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(sorted[middle].step <= step ? &low : &high) = middle;
    }
    return sorted[low].snapshot;
}

// Steps may repeat or restart, so the snapshot after the last match is tried first. Returns how
// many keyframes have no snapshot of their own.
static size_t pair_by_step(const Steps *steps, const BondTable *table, bool are_forces,
                           uint32_t *snapshots, double *first_missing) {
    size_t count = table->snapshots.count, missing = 0;
    const BondSnapshot *all = table->snapshots.items;
    StepEntry *sorted = memory_new(count, sizeof *sorted);
    for (uint32_t i = 0; i < count; i++)
        sorted[i] = (StepEntry){all[i].step, i};
    qsort(sorted, count, sizeof *sorted, compare_entries);
    for (uint32_t k = 0, next = 0; k < steps->count; k++) {
        double step = steps->items[k];
        uint32_t found =
            next < count && all[next].step == step ? next : latest_snapshot(sorted, count, step);
        bool is_exact = all[found].step == step;
        if (!is_exact && !missing++)
            *first_missing = step;
        next = is_exact ? found + 1 : next;
        snapshots[k] = is_exact || !are_forces ? found : NO_SNAPSHOT;
    }
    free(sorted);
    return missing;
}

static bool match_known_steps(const Steps *steps, const BondTable *table, const char *name,
                              bool are_forces, const Progress *progress, uint32_t *snapshots,
                              Error *error) {
    double first = NAN;
    size_t count = table->snapshots.count,
           missing = pair_by_step(steps, table, are_forces, snapshots, &first);
    double start = table->snapshots.items[0].step, end = table->snapshots.items[count - 1].step;
    if (missing == steps->count && (are_forces || count > 1))
        return FAIL(
            error,
            "%s: none of its steps, from %.15g to %.15g, is one of the run's, from %.15g to "
            "%.15g; dump both at the same steps",
            name, start, end, steps->items[0], steps->items[steps->count - 1]);
    if (missing && count == 1 && !are_forces)
        progress_note(progress, "%s: it has only step %.15g, whose bonds are drawn at every step",
                      name, start);
    else if (missing)
        progress_warn(progress, WARNING_ORDINARY,
                      "%s: it lacks step %.15g (%zu of the run's %zu steps in all), where %s", name,
                      first, missing, steps->count,
                      are_forces ? "no forces are drawn" : "the latest bonds are kept");
    return true;
}

bool match_steps(const Source *source, const BondTable *table, const char *name, bool are_forces,
                 const Progress *progress, Indices *snapshots, Error *error) {
    size_t keyframes = (size_t)source->desc.keyframe_count, count = table->snapshots.count;
    ARRAY_EXTEND(*snapshots, keyframes);
    bool has_steps = true;
    for (size_t i = 0; i < count; i++)
        has_steps &= !isnan(table->snapshots.items[i].step);
    Steps steps = {0};
    bool ok = !has_steps || read_steps(source, &steps, error);
    if (ok && steps.count && steps.count == keyframes)
        ok = match_known_steps(&steps, table, name, are_forces, progress, snapshots->items, error);
    else if (ok && count == keyframes)
        for (uint32_t k = 0; k < keyframes; k++)
            snapshots->items[k] = k;
    else if (ok && count > 1)
        ok = FAIL(error,
                  "%s: it has %zu snapshots and the run has %zu, and they cannot be matched, as %s "
                  "no steps",
                  name, count, keyframes, has_steps ? "the run has" : "it has");
    free(steps.items);
    return ok;
}
