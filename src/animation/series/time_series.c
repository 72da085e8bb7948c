// Chooses the bodies of a time series, and samples its quantity at keyframes and bounces.
#include "animation/series/time_series.h"

#include "physics/audit/penetration.h"
#include "run/interpolator.h"

enum { MAX_LISTED = 40, MAX_SEPARATE_SERIES = 6, DRIVE_SAMPLES_PER_TICK = 16 };

#define MILLIMETRES_PER_METRE 1000

// The first id after those that came from the same item of the scene's `bodies`.
static uint32_t group_end(const Model *model, uint32_t first) {
    uint32_t end = first + 1;
    while (end < model->bodies.count &&
           model->bodies.items[end].desc_index == model->bodies.items[first].desc_index)
        end++;
    return end;
}

static const char *group_name(const RunDesc *desc, uint32_t first) {
    return desc->scene.body_descs.items[desc->model.bodies.items[first].desc_index].name;
}

bool time_series_find_body(const RunDesc *desc, const char *name, Target *subject, Error *error) {
    const Model *model = &desc->model;
    if (target_find(&desc->scene, model, (NumberOrName){true, name}, subject, error))
        return true;
    Bytes list = {0};
    text_append(&list, "%s", model->bodies.count ? "the bodies are " : "it has none");
    uint32_t id = 0;
    for (int listed = 0; id < model->bodies.count && listed < MAX_LISTED; listed++) {
        uint32_t end = group_end(model, id);
        const char *group = group_name(desc, id);
        text_append(&list, "%s", listed ? ", " : "");
        if (end == id + 1)
            text_append(&list, "%s", model_name(model, id));
        else
            text_append(&list, "%s%s%s to %s%s", group ? group : "", group ? " (" : "",
                        model_name(model, id), model_name(model, end - 1), group ? ")" : "");
        id = end;
    }
    if (id < model->bodies.count)
        text_append(&list, " and %zu more", model->bodies.count - id);
    error_set(error, "%s: there is no body \"%.200s\"; %s", desc->name, name, list.items);
    free(list.items);
    return false;
}

static bool is_included(const TimeSeries *time_series, const Model *model, Target subject,
                        uint32_t id) {
    const Body *body = &model->bodies.items[id];
    return target_has(subject, id) && (subject.end != BOUNDS_ID || !body->fixed) &&
           (time_series->quantity.kind != QUANTITY_RADIUS || body->shape.kind == SHAPE_SPHERE);
}

static size_t count_bodies(const TimeSeries *time_series, const Model *model, Target subject) {
    size_t count = 0;
    for (uint32_t id = 0; id < model->bodies.count; id++)
        count += is_included(time_series, model, subject, id);
    return count;
}

static void add_series(TimeSeries *time_series, const Model *model, const char *name,
                       Target subject) {
    size_t count = count_bodies(time_series, model, subject);
    QuantityKind kind = time_series->quantity.kind;
    const char *statistic = kind <= QUANTITY_HEIGHT ? "centre of mass" : "mean";
    bool is_number = *name && !name[strspn(name, "0123456789")];
    char *label = quantity_is_total(&time_series->quantity) || count == 1
                      ? text_format("%s%s", is_number ? "body " : "", name)
                  : *name ? text_format("%s (%s of %zu)", name, statistic, count)
                          : text_format("%s of %zu bodies", statistic, count);
    ARRAY_PUSH(time_series->series, (Series){label, subject});
}

static bool choose_series(TimeSeries *time_series, const RunDesc *desc, Error *error) {
    const Model *model = &desc->model;
    size_t count = count_bodies(time_series, model, TARGET_ANY);
    if (quantity_is_total(&time_series->quantity) || count > MAX_SEPARATE_SERIES)
        add_series(time_series, model, "", TARGET_ANY);
    else
        for (uint32_t id = 0; id < model->bodies.count; id++)
            if (is_included(time_series, model, TARGET_ANY, id))
                add_series(time_series, model, model_name(model, id), (Target){id, id + 1});
    return time_series->series.count || FAIL(error, "%s: no moving body has a %s to plot",
                                             desc->name, time_series->quantity.name);
}

bool time_series_plan(TimeSeries *time_series, const RunDesc *desc, const char *quantity,
                      Names bodies, Error *error) {
    *time_series = (TimeSeries){0};
    if (!quantity_find(quantity, desc, &time_series->quantity, error))
        return FAIL_PREFIXED(error, "%s: ", desc->name);
    const Expression *expression = time_series->quantity.expression;
    if (expression && expression_traits(expression).type == EXPRESSION_TEXT)
        return FAIL(error, "%s: %.200s gives text, and a plot needs numbers", desc->name, quantity);
    if (strcmp(time_series->quantity.name, "energy") == 0 && !bodies.count)
        time_series->quantity.components = COMPONENT_WORK + 1;
    for (size_t i = 0; i < bodies.count; i++) {
        Target subject;
        if (!time_series_find_body(desc, bodies.items[i], &subject, error))
            return false;
        if (!count_bodies(time_series, &desc->model, subject))
            return FAIL(error, "%s: \"%s\" is not a sphere, so it has no radius to plot",
                        desc->name, bodies.items[i]);
        // Penetration is between bodies, so it stays the whole run's.
        if (time_series->quantity.kind != QUANTITY_PENETRATION)
            add_series(time_series, &desc->model,
                       subject.end == subject.first + 1 ? model_name(&desc->model, subject.first)
                                                        : bodies.items[i],
                       subject);
    }
    return time_series->series.count || choose_series(time_series, desc, error);
}

typedef struct {
    TimeSeries *time_series;
    const Run *run;
    const ExecContext *exec;
    PenetrationFinder finder;
    long done;
} SeriesReader;

static void record(const TimeSeries *time_series, Series *series, double time,
                   Accumulator accumulator) {
    for (int component = 0; component < time_series->quantity.components; component++)
        ARRAY_PUSH(series->components[component],
                   (Point){run_units_clock(&time_series->quantity.units, time),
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
        if (is_included(time_series, &run->desc.model, series->subject,
                        frame->states.items[i].id)) {
            quantity_add(&time_series->quantity, &run->desc.scene, &run->desc.model, frame,
                         &frame->states.items[i], &accumulator);
            largest = scalar_max(largest, vec3_max_component(vec3_abs(accumulator.sum)));
        }
    // Elastic and vibration energies are known only for the whole run.
    if (time_series->quantity.kind == QUANTITY_ENERGY && series->subject.end == BOUNDS_ID) {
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

static bool add_keyframe(void *context, const Frame *frame, Error *error) {
    SeriesReader *reader = context;
    TimeSeries *time_series = reader->time_series;
    for (size_t i = 0; i < time_series->series.count; i++) {
        Series *series = &time_series->series.items[i];
        record_bounces(reader, series, frame);
        record_drive(reader, series, frame);
        record(time_series, series, frame->time, accumulate(reader, series, frame));
    }
    return progress_update(reader->exec->progress, "measuring", ++reader->done,
                           reader->run->desc.keyframe_count, error);
}

bool time_series_read(TimeSeries *time_series, const Run *run, const ExecContext *exec,
                      Error *error) {
    SeriesReader reader = {time_series, run, exec};
    bool ok = interpolator_scan(run, add_keyframe, &reader, error);
    penetration_finder_free(&reader.finder);
    return ok;
}

void time_series_free(TimeSeries *time_series) {
    for (size_t i = 0; i < time_series->series.count; i++) {
        free(time_series->series.items[i].label);
        for (int component = 0; component < MAX_COMPONENTS; component++)
            free(time_series->series.items[i].components[component].items);
    }
    free(time_series->series.items);
    quantity_free(&time_series->quantity);
    *time_series = (TimeSeries){0};
}
