#include "animation/time_series.h"

#include "physics/audit/penetration.h"
#include "run/interpolator.h"

enum { MAX_LISTED = 40, MAX_SHOWN_APART = 6 };

#define MILLIMETRES_A_METRE 1000

// The first id after those that came from the same item of the scene's `bodies`.
static uint32_t group_end(const Model *model, uint32_t first) {
    uint32_t end = first + 1;
    while (end < model->bodies.count &&
           model->bodies.items[end].entry == model->bodies.items[first].entry)
        end++;
    return end;
}

static const char *group_name(const Input *input, uint32_t first) {
    return input->scene.entries.items[input->model.bodies.items[first].entry].name;
}

bool time_series_find_body(const Input *input, const char *name, Target *subject, Error *error) {
    const Model *model = &input->model;
    if (target_find(&input->scene, model, (NumberOrName){true, name}, subject, error))
        return true;
    Bytes list = {0};
    text_append(&list, "%s", model->bodies.count ? "the bodies are " : "it has none");
    uint32_t id = 0;
    for (int listed = 0; id < model->bodies.count && listed < MAX_LISTED; listed++) {
        uint32_t end = group_end(model, id);
        const char *group = group_name(input, id);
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
    error_set(error, "%s: there is no body \"%.200s\"; %s", input->name, name, list.items);
    free(list.items);
    return false;
}

static bool counts(const TimeSeries *time_series, const Model *model, Target subject, uint32_t id) {
    const Body *body = &model->bodies.items[id];
    return target_has(subject, id) && (subject.end != BOUNDS_ID || !body->fixed) &&
           (time_series->quantity.gauge != GAUGE_RADIUS || body->shape.kind == SHAPE_SPHERE);
}

static size_t count_bodies(const TimeSeries *time_series, const Model *model, Target subject) {
    size_t count = 0;
    for (uint32_t id = 0; id < model->bodies.count; id++)
        count += counts(time_series, model, subject, id);
    return count;
}

static void add_strand(TimeSeries *time_series, const Model *model, const char *name,
                       Target subject) {
    size_t count = count_bodies(time_series, model, subject);
    Gauge gauge = time_series->quantity.gauge;
    const char *how = gauge <= GAUGE_HEIGHT ? "centre of mass" : "mean";
    bool is_number = *name && !name[strspn(name, "0123456789")];
    char *label = quantity_is_total(&time_series->quantity) || count == 1
                      ? text_format("%s%s", is_number ? "body " : "", name)
                  : *name ? text_format("%s (%s of %zu)", name, how, count)
                          : text_format("%s of %zu bodies", how, count);
    ARRAY_PUSH(time_series->strands, (Strand){label, subject});
}

static bool choose_strands(TimeSeries *time_series, const Input *input, Error *error) {
    const Model *model = &input->model;
    size_t count = count_bodies(time_series, model, TARGET_ANY);
    if (quantity_is_total(&time_series->quantity) || count > MAX_SHOWN_APART)
        add_strand(time_series, model, "", TARGET_ANY);
    else
        for (uint32_t id = 0; id < model->bodies.count; id++)
            if (counts(time_series, model, TARGET_ANY, id))
                add_strand(time_series, model, model_name(model, id), (Target){id, id + 1});
    return time_series->strands.count || FAIL(error, "%s: no moving body has a %s to plot",
                                              input->name, time_series->quantity.name);
}

bool time_series_plan(TimeSeries *time_series, const Input *input, const char *quantity,
                      Names bodies, Error *error) {
    *time_series = (TimeSeries){0};
    if (!quantity_find(quantity, &input->scene, &input->model, &time_series->quantity, error))
        return FAIL_PREFIXED(error, "%s: ", input->name);

    for (size_t i = 0; i < bodies.count; i++) {
        Target subject;
        if (!time_series_find_body(input, bodies.items[i], &subject, error))
            return false;
        if (!count_bodies(time_series, &input->model, subject))
            return FAIL(error, "%s: \"%s\" is not a sphere, so it has no radius to plot",
                        input->name, bodies.items[i]);
        // Penetration is between bodies, so it stays the whole run's.
        if (time_series->quantity.gauge != GAUGE_PENETRATION)
            add_strand(time_series, &input->model,
                       subject.end == subject.first + 1 ? model_name(&input->model, subject.first)
                                                        : bodies.items[i],
                       subject);
    }
    return time_series->strands.count || choose_strands(time_series, input, error);
}

typedef struct {
    TimeSeries *time_series;
    const Input *input;
    const ExecContext *exec;
    PenetrationFinder finder;
    long done;
} Reader;

static void record(const TimeSeries *time_series, Strand *strand, double time,
                   Gathering gathering) {
    for (int part = 0; part < time_series->quantity.parts; part++)
        ARRAY_PUSH(strand->parts[part],
                   (Point){run_units_clock(&time_series->quantity.units, time),
                           quantity_value(&time_series->quantity, gathering, part)});
}

// One body's corners and jumps are drawn where they happen, between the keyframes.
static void record_bounces(const Reader *reader, Strand *strand, const Frame *frame) {
    const Quantity *quantity = &reader->time_series->quantity;
    const BodyState *later = frame_find(frame, strand->subject.first);
    if (!later || strand->subject.end != strand->subject.first + 1 ||
        quantity->gauge >= GAUGE_RADIUS)
        return;
    for (size_t i = 0; i < frame->bounces.count; i++) {
        const Bounce *bounce = &frame->bounces.items[i];
        for (int side = 0; bounce->id == later->id && side < 2; side++) {
            BodyState state = *later;
            state.pose = bounce->pose;
            state.motion = side ? bounce->after : bounce->before;
            Gathering gathering = {0};
            quantity_add(quantity, &reader->input->scene, &reader->input->model, frame, &state,
                         &gathering);
            record(reader->time_series, strand, bounce->time, gathering);
        }
    }
}

static Gathering gather(Reader *reader, const Strand *strand, const Frame *frame) {
    const Input *input = reader->input;
    TimeSeries *time_series = reader->time_series;
    Gathering gathering = {0};
    if (time_series->quantity.gauge == GAUGE_PENETRATION) {
        gathering.sum.x = (time_series->quantity.units.is_si ? MILLIMETRES_A_METRE : 1) *
                          penetration_find(&reader->finder, &input->model, frame,
                                           input->scene.physics.bounds, reader->exec->cpu.pool)
                              .depth;
        return gathering;
    }
    double largest = 0;
    for (size_t i = 0; i < frame->states.count; i++)
        if (counts(time_series, &input->model, strand->subject, frame->states.items[i].id)) {
            quantity_add(&time_series->quantity, &input->scene, &input->model, frame,
                         &frame->states.items[i], &gathering);
            largest = scalar_max(largest, vec3_max_component(vec3_abs(gathering.sum)));
        }
    // Springs and wobbling are known only for the whole run.
    if (time_series->quantity.gauge == GAUGE_ENERGY && strand->subject.end == BOUNDS_ID) {
        double wobble = frame->joint_soft.vibration_energy,
               elastic = frame->joint_soft.elastic_energy;
        gathering.sum = vec3_add(gathering.sum, (Vec3){wobble, elastic, wobble + elastic});
    }
    // Keyframes keep about seven digits, so a sum that cancels is known no better than this.
    if (quantity_is_total(&time_series->quantity))
        time_series->min_span = scalar_max(time_series->min_span, 1e-5 * largest);
    return gathering;
}

static bool see(void *context, const Frame *frame, Error *error) {
    Reader *reader = context;
    TimeSeries *time_series = reader->time_series;
    for (size_t i = 0; i < time_series->strands.count; i++) {
        Strand *strand = &time_series->strands.items[i];
        record_bounces(reader, strand, frame);
        record(time_series, strand, frame->time, gather(reader, strand, frame));
    }
    return progress_update(reader->exec->progress, "measuring", ++reader->done,
                           reader->input->keyframe_count, error);
}

bool time_series_read(TimeSeries *time_series, const Input *input, const ExecContext *exec,
                      Error *error) {
    Reader reader = {time_series, input, exec};
    bool ok = interpolator_scan(input, see, &reader, error);
    penetration_finder_free(&reader.finder);
    return ok;
}

void time_series_free(TimeSeries *time_series) {
    for (size_t i = 0; i < time_series->strands.count; i++) {
        free(time_series->strands.items[i].label);
        for (int part = 0; part < 3; part++)
            free(time_series->strands.items[i].parts[part].items);
    }
    free(time_series->strands.items);
    *time_series = (TimeSeries){0};
}
