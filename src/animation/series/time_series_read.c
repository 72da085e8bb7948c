// Samples a quantity at keyframes, and one body's at its bounces too.
#include "animation/series/time_series_read.h"

#include "core/model/script_record.h"
#include "physics/audit/penetration.h"
#include "run/frame_stream.h"
#include "run/interpolator.h"
#include "run/modifiers/modifiers.h"
#include "run/modifiers/type_styles.h"

enum { DRIVE_SAMPLES_PER_TICK = 16 };

// Bodies whose sRGB colours differ by less than this have one colour.
#define SAME_COLOR 0.25

typedef struct {
    TimeSeries *time_series;
    const Run *run;
    const ExecContext *exec;
    PenetrationFinder finder;
    Numbers values; // of the frame's states
    long done;
} SeriesReader;

void series_note_bodies(Series *series, const TimeSeries *time_series, const Model *model,
                        const Frame *frame) {
    Vec3 low = vec3_splat(INFINITY), high = vec3_splat(-INFINITY);
    size_t count = 0;
    Frame alone = *frame;
    alone.states.count = 1;
    Bytes is_drawn = {0};
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        if (!time_series_includes(time_series, model, series->subject, state->id))
            continue;
        BodyState drawn = *state;
        alone.states.items = &drawn;
        if (time_series->styler)
            type_styles_apply(time_series->styler, &alone, &is_drawn);
        Vec3 color = body_state_color(&drawn, &time_series->drawn->bodies.items[state->id]);
        low = vec3_min(low, color);
        high = vec3_max(high, color);
        count++;
    }
    free(is_drawn.items);
    if (count && count >= series->count) {
        series->count = count;
        series->color = vec3_max_component(vec3_sub(high, low)) < SAME_COLOR
                            ? vec3_lerp(low, high, 0.5)
                            : vec3_splat(NAN);
    }
}

static void record(const TimeSeries *time_series, Series *series, double time,
                   Accumulator accumulator) {
    for (int component = 0; component < time_series->quantity.components; component++)
        ARRAY_PUSH(series->components[component],
                   (Point){time_series_clock(time_series, time),
                           quantity_value(&time_series->quantity, accumulator, component)});
}

// One body's corners and jumps are drawn where they happen, between the keyframes.
static void record_bounces(const SeriesReader *reader, Series *series, const Frame *frame) {
    const Quantity *quantity = &reader->time_series->quantity;
    const BodyState *later = frame_find(frame, series->subject.first);
    if (!later || series->subject.end != series->subject.first + 1 ||
        quantity->kind >= QUANTITY_RADIUS)
        return;
    for (size_t i = 0; i < frame->bounces.count; i++) {
        const Bounce *bounce = &frame->bounces.items[i];
        for (int side = 0; bounce->id == later->id && side < 2; side++) {
            BodyState state = *later;
            state.pose = bounce->pose;
            state.motion = side ? bounce->after : bounce->before;
            Accumulator accumulator = {0};
            quantity_add(quantity, &reader->run->desc.scene, &reader->run->desc.model, frame,
                         &state, &accumulator);
            record(reader->time_series, series, bounce->time, accumulator);
        }
    }
}

// A drive may turn round several times between keyframes.
static void record_drive(const SeriesReader *reader, Series *series, const Frame *frame) {
    const RunDesc *desc = &reader->run->desc;
    const BodyState *later = frame_find(frame, series->subject.first);
    if (!reader->done || !later || series->subject.end != series->subject.first + 1 ||
        !desc->model.bodies.items[later->id].driven ||
        quantity_is_total(&reader->time_series->quantity))
        return;
    for (int step = DRIVE_SAMPLES_PER_TICK - 1; step > 0; step--) {
        double time = frame->time - rate_time(desc->scene.time.fps, step) / DRIVE_SAMPLES_PER_TICK;
        BodyState state = body_state_driven(&desc->model.bodies.items[later->id], &desc->scene,
                                            *later, frame->time, time);
        Accumulator accumulator = {0};
        quantity_add(&reader->time_series->quantity, &desc->scene, &desc->model, frame, &state,
                     &accumulator);
        record(reader->time_series, series, time, accumulator);
    }
}

static Accumulator accumulate(SeriesReader *reader, const Series *series, const Frame *frame) {
    const Run *run = reader->run;
    TimeSeries *time_series = reader->time_series;
    Accumulator accumulator = {0};
    if (time_series->quantity.kind == QUANTITY_PENETRATION) {
        accumulator.sum.x = (time_series->quantity.units.is_si ? MILLIMETRES_PER_METRE : 1) *
                            penetration_find(&reader->finder, &run->desc.model, frame,
                                             run->desc.scene.physics.bounds, reader->exec->cpu.pool)
                                .depth;
        return accumulator;
    }
    double largest = 0;
    for (size_t i = 0; i < frame->states.count; i++)
        if (time_series_includes(time_series, &run->desc.model, series->subject,
                                 frame->states.items[i].id)) {
            quantity_add(&time_series->quantity, &run->desc.scene, &run->desc.model, frame,
                         &frame->states.items[i], &accumulator);
            largest = scalar_max(largest, vec3_max_component(vec3_abs(accumulator.sum)));
        }
    // Elastic and vibration energies are known only for the whole run.
    if (time_series->quantity.kind == QUANTITY_ENERGY && series->subject.end == BOUNDS_ID &&
        !scene_selection(&run->desc.scene)) {
        double vibration = frame->joint_soft.vibration_energy,
               elastic = frame->joint_soft.elastic_energy;
        accumulator.sum =
            vec3_add(accumulator.sum, (Vec3){vibration, elastic, vibration + elastic});
        accumulator.work = frame->joint_soft.work;
    }
    // Keyframes keep about seven digits, so a sum that cancels is known no better than this.
    if (quantity_is_total(&time_series->quantity))
        time_series->min_span = scalar_max(time_series->min_span, 1e-5 * largest);
    return accumulator;
}

static double reduce(const SeriesReader *reader, const Series *series, const Frame *frame) {
    const TimeSeries *time_series = reader->time_series;
    if (time_series->source == SERIES_OF_STATISTICS)
        return expression_value_among(time_series->quantity.expression, frame, series->subject);
    Tally tally = {0};
    for (size_t i = 0; i < frame->states.count; i++)
        if (time_series_includes(time_series, &reader->run->desc.model, series->subject,
                                 frame->states.items[i].id))
            tally_add(&tally, *time_series->argument ? reader->values.items[i] : 1);
    return tally_result(&tally, time_series->statistic);
}

static void add_value(const TimeSeries *time_series, Series *series, double time, double value) {
    ARRAY_PUSH(*series->components,
               (Point){time_series_clock(time_series, time), isfinite(value) ? value : NAN});
}

static void add_bodies(SeriesReader *reader, const Frame *frame) {
    TimeSeries *time_series = reader->time_series;
    const RunDesc *desc = &reader->run->desc;
    bool is_reduced = time_series->statistic || time_series->quantity.kind == QUANTITY_EXPRESSION;
    if (is_reduced && *time_series->argument && time_series->source == SERIES_OF_BODIES) {
        ARRAY_RESIZE(reader->values, frame->states.count);
        quantity_values(&time_series->quantity, frame, frame->states.items, frame->states.count,
                        reader->values.items);
    }
    for (size_t i = 0; i < time_series->series.count; i++) {
        Series *series = &time_series->series.items[i];
        series_note_bodies(series, time_series, &desc->model, frame);
        if (is_reduced) {
            add_value(time_series, series, frame->time, reduce(reader, series, frame));
            continue;
        }
        record_bounces(reader, series, frame);
        record_drive(reader, series, frame);
        record(time_series, series, frame->time, accumulate(reader, series, frame));
    }
}

static bool add_keyframe(void *context, const Frame *frame, Error *error) {
    SeriesReader *reader = context;
    TimeSeries *time_series = reader->time_series;
    Series *first = time_series->series.items;
    if (time_series->source == SERIES_OF_BODIES || time_series->source == SERIES_OF_STATISTICS)
        add_bodies(reader, frame);
    else if (time_series->source == SERIES_OF_FRAME)
        add_value(time_series, first, frame->time,
                  expression_value(time_series->quantity.expression, frame, NULL));
    else if (frame_find_record(frame, time_series->argument))
        add_value(time_series, first, frame->time, frame_record(frame, time_series->argument));
    return progress_update(reader->exec->progress, "measuring", ++reader->done,
                           reader->run->desc.keyframe_count, error);
}

bool time_series_read(TimeSeries *time_series, const Run *run, const ExecContext *exec,
                      Error *error) {
    SeriesReader reader = {time_series, run, exec};
    // The bodies that an expression names need not be selected.
    Run scanned = time_series->source == SERIES_OF_FRAME ? run_without_selection(run) : *run;
    bool ok = interpolator_scan(&scanned, add_keyframe, &reader, error);
    penetration_finder_free(&reader.finder);
    free(reader.values.items);
    return ok;
}

// It decodes no states.
bool time_series_find_record(const Run *run, const char *name, TextList *names, bool *is_recorded,
                             Error *error) {
    FrameStream stream = {0};
    const Frame *head = &stream.before.head;
    bool ok = true;
    *is_recorded = false;
    for (size_t k = 0;
         ok && run->desc.scene.script && !*is_recorded && k < run->tpk->keyframes.count; k++) {
        ok = frame_stream_open_keyframe(&stream, run, k, error);
        *is_recorded = ok && frame_find_record(head, name);
        for (size_t i = 0; ok && i < head->records.count && names->count < MAX_RECORDS; i++)
            text_list_add_unique(names, head->records.items[i].name);
    }
    frame_stream_free(&stream);
    return ok;
}
