// The distance between the same bodies in two runs.
#include "animation/series/time_series_read.h"
#include "run/interpolator.h"

typedef struct {
    const char *name;
    uint32_t id;
} NamedId;

typedef struct {
    TimeSeries *time_series;
    const Run *run, *reference;
    const ExecContext *exec;
    Indices partners; // by id: the reference's body of that name, or BOUNDS_ID
    Interpolator interpolator;
    long done;
} SeparationReader;

static int compare_names(const void *a, const void *b) {
    return strcmp(((const NamedId *)a)->name, ((const NamedId *)b)->name);
}

// The names are sorted only if some body's id differs.
static void match_bodies(const Model *model, const Model *reference, Indices *partners) {
    ARRAY(NamedId) sorted = {0};
    size_t count = reference->bodies.count;
    for (uint32_t id = 0; id < model->bodies.count; id++) {
        NamedId own = {model_name(model, id), id};
        const NamedId *found = &own;
        if (id >= count || strcmp(own.name, model_name(reference, id)) != 0) {
            if (count && !sorted.count) {
                for (uint32_t other = 0; other < count; other++)
                    ARRAY_PUSH(sorted, (NamedId){model_name(reference, other), other});
                qsort(sorted.items, count, sizeof own, compare_names);
            }
            found = count ? bsearch(&own, sorted.items, count, sizeof own, compare_names) : NULL;
        }
        ARRAY_PUSH(*partners, found ? found->id : BOUNDS_ID);
    }
    free(sorted.items);
}

static double separation_of(const SeparationReader *reader, Target subject, const Frame *frame) {
    double sum = 0, count = 0;
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i], *other = NULL;
        if (time_series_includes(reader->time_series, &reader->run->desc.model, subject, state->id))
            other = frame_find(&reader->interpolator.frame, reader->partners.items[state->id]);
        if (!other)
            continue;
        Vec3 from = other->pose.position, to = state->pose.position;
        to = vec3_add(to,
                      cell_translation(&frame->cell, cell_minimum_image(&frame->cell, from, to)));
        Vec3 offset = vec3_sub(to, from);
        sum += vec3_dot(offset, offset);
        count++;
    }
    return count > 0 ? sqrt(sum / count) : NAN;
}

static bool add_keyframe(void *context, const Frame *frame, Error *error) {
    SeparationReader *reader = context;
    TimeSeries *time_series = reader->time_series;
    const RunDesc *reference = &reader->reference->desc;
    // Files that count steps may be played at different rates.
    RunUnits units = run_units(&reference->model);
    double time = (run_units_clock(&time_series->quantity.units, frame->time) - units.clock_start) /
                  units.clock_rate;
    double tolerance = 1e-9 * (reference->end_time - reference->start_time);
    if (time < reference->start_time - tolerance || time > reference->end_time + tolerance)
        return true;
    if (!interpolator_read_time(&reader->interpolator, reader->reference, time, error))
        return false;
    for (size_t i = 0; i < time_series->series.count; i++) {
        Series *series = &time_series->series.items[i];
        series_note_bodies(series, time_series, &reader->run->desc.model, frame);
        ARRAY_PUSH(*series->components, (Point){time_series_clock(time_series, frame->time),
                                                separation_of(reader, series->subject, frame)});
    }
    return progress_update(reader->exec->progress, "measuring", ++reader->done,
                           reader->run->desc.keyframe_count, error);
}

bool time_series_read_separation(TimeSeries *time_series, const Run *run, const Run *reference,
                                 const ExecContext *exec, Error *error) {
    const char *own = run_units(&run->desc.model).length,
               *other = run_units(&reference->desc.model).length;
    if (own && other && strcmp(own, other) != 0)
        return FAIL(error, "%s: its lengths are in %s, but those of %s are in %s", run->desc.name,
                    own, reference->desc.name, other);
    SeparationReader reader = {time_series, run, reference, exec};
    match_bodies(&run->desc.model, &reference->desc.model, &reader.partners);
    bool ok = interpolator_scan(run, add_keyframe, &reader, error);
    interpolator_free(&reader.interpolator);
    free(reader.partners.items);
    return ok;
}
