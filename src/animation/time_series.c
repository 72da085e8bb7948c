#include "animation/time_series.h"

#include "physics/audit/penetration.h"
#include "run/interpolator.h"

enum { MOST_LISTED = 40, MOST_SHOWN_APART = 6 };

#define MILLIMETRES_A_METRE 1000

// The first id after those that came from the same item of the scene's `bodies`.
static uint32_t group_end(const Cast *cast, uint32_t first) {
    uint32_t end = first + 1;
    while (end < cast->bodies.count &&
           cast->bodies.items[end].entry == cast->bodies.items[first].entry)
        end++;
    return end;
}

static const char *group_name(const Input *input, uint32_t first) {
    return input->scene.entries.items[input->cast.bodies.items[first].entry].name;
}

bool history_find_body(const Input *input, const char *name, Subject *subject, Error *error) {
    const Cast *cast = &input->cast;
    if (subject_find(&input->scene, cast, (NumberOrName){true, name}, subject, error))
        return true;
    Bytes list = {0};
    text_append(&list, "%s", cast->bodies.count ? "the bodies are " : "it has none");
    uint32_t id = 0;
    for (int listed = 0; id < cast->bodies.count && listed < MOST_LISTED; listed++) {
        uint32_t end = group_end(cast, id);
        const char *group = group_name(input, id);
        text_append(&list, "%s", listed ? ", " : "");
        if (end == id + 1)
            text_append(&list, "%s", cast_name(cast, id));
        else
            text_append(&list, "%s%s%s to %s%s", group ? group : "", group ? " (" : "",
                        cast_name(cast, id), cast_name(cast, end - 1), group ? ")" : "");
        id = end;
    }
    if (id < cast->bodies.count)
        text_append(&list, " and %zu more", cast->bodies.count - id);
    error_set(error, "%s: there is no body \"%.200s\"; %s", input->name, name, list.items);
    free(list.items);
    return false;
}

static bool counts(const History *history, const Cast *cast, Subject subject, uint32_t id) {
    const Body *body = &cast->bodies.items[id];
    return subject_has(subject, id) && (subject.end != BOUNDS_ID || !body->fixed) &&
           (history->quantity.gauge != GAUGE_RADIUS || body->shape.kind == SHAPE_SPHERE);
}

static size_t count_bodies(const History *history, const Cast *cast, Subject subject) {
    size_t count = 0;
    for (uint32_t id = 0; id < cast->bodies.count; id++)
        count += counts(history, cast, subject, id);
    return count;
}

static void add_strand(History *history, const Cast *cast, const char *name, Subject subject) {
    size_t count = count_bodies(history, cast, subject);
    Gauge gauge = history->quantity.gauge;
    const char *how = gauge <= GAUGE_HEIGHT ? "centre of mass" : "mean";
    bool is_number = *name && !name[strspn(name, "0123456789")];
    char *label = quantity_is_total(&history->quantity) || count == 1
                      ? text_format("%s%s", is_number ? "body " : "", name)
                  : *name ? text_format("%s (%s of %zu)", name, how, count)
                          : text_format("%s of %zu bodies", how, count);
    ARRAY_PUSH(history->strands, (Strand){label, subject});
}

static bool choose_strands(History *history, const Input *input, Error *error) {
    const Cast *cast = &input->cast;
    size_t count = count_bodies(history, cast, SUBJECT_ANY);
    if (quantity_is_total(&history->quantity) || count > MOST_SHOWN_APART)
        add_strand(history, cast, "", SUBJECT_ANY);
    else
        for (uint32_t id = 0; id < cast->bodies.count; id++)
            if (counts(history, cast, SUBJECT_ANY, id))
                add_strand(history, cast, cast_name(cast, id), (Subject){id, id + 1});
    return history->strands.count ||
           FAIL(error, "%s: no moving body has a %s to plot", input->name, history->quantity.name);
}

bool history_plan(History *history, const Input *input, const char *quantity, Names bodies,
                  Error *error) {
    *history = (History){.has_units = cast_has_si_units(&input->cast)};
    if (!quantity_find(quantity, &input->cast, &history->quantity, error))
        return FAIL_WITHIN(error, "%s: ", input->name);
    if (!history->has_units)
        history->quantity.unit = NULL;
    for (size_t i = 0; i < bodies.count; i++) {
        Subject subject;
        if (!history_find_body(input, bodies.items[i], &subject, error))
            return false;
        if (!count_bodies(history, &input->cast, subject))
            return FAIL(error, "%s: \"%s\" is not a sphere, so it has no radius to plot",
                        input->name, bodies.items[i]);
        // Penetration is between bodies, so it stays the whole run's.
        if (history->quantity.gauge != GAUGE_PENETRATION)
            add_strand(history, &input->cast,
                       subject.end == subject.first + 1 ? cast_name(&input->cast, subject.first)
                                                        : bodies.items[i],
                       subject);
    }
    return history->strands.count || choose_strands(history, input, error);
}

typedef struct {
    History *history;
    const Input *input;
    const Studio *studio;
    PenetrationFinder finder;
    long done;
} Reader;

static void record(const History *history, Strand *strand, double time, Gathering gathering) {
    for (int part = 0; part < history->quantity.parts; part++)
        ARRAY_PUSH(strand->parts[part],
                   (Point){time, quantity_value(&history->quantity, gathering, part)});
}

// One body's corners and jumps are drawn where they happen, between the keyframes.
static void record_bounces(const Reader *reader, Strand *strand, const Frame *frame) {
    const Quantity *quantity = &reader->history->quantity;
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
            quantity_add(quantity, &reader->input->scene, &reader->input->cast, frame, &state,
                         &gathering);
            record(reader->history, strand, bounce->time, gathering);
        }
    }
}

static Gathering gather(Reader *reader, const Strand *strand, const Frame *frame) {
    const Input *input = reader->input;
    History *history = reader->history;
    Gathering gathering = {0};
    if (history->quantity.gauge == GAUGE_PENETRATION) {
        gathering.sum.x =
            (history->has_units ? MILLIMETRES_A_METRE : 1) *
            penetration_find(&reader->finder, &input->cast, frame, input->scene.physics.bounds,
                             reader->studio->machine.pool)
                .depth;
        return gathering;
    }
    double largest = 0;
    for (size_t i = 0; i < frame->states.count; i++)
        if (counts(history, &input->cast, strand->subject, frame->states.items[i].id)) {
            quantity_add(&history->quantity, &input->scene, &input->cast, frame,
                         &frame->states.items[i], &gathering);
            largest = scalar_max(largest, vec3_greatest(vec3_abs(gathering.sum)));
        }
    // Springs and wobbling are known only for the whole run.
    if (history->quantity.gauge == GAUGE_ENERGY && strand->subject.end == BOUNDS_ID) {
        double wobble = frame->flex.wobble_energy, elastic = frame->flex.elastic_energy;
        gathering.sum = vec3_add(gathering.sum, (Vec3){wobble, elastic, wobble + elastic});
    }
    // Keyframes keep about seven digits, so a sum that cancels is known no better than this.
    if (quantity_is_total(&history->quantity))
        history->least_span = scalar_max(history->least_span, 1e-5 * largest);
    return gathering;
}

static bool see(void *context, const Frame *frame, Error *error) {
    Reader *reader = context;
    History *history = reader->history;
    for (size_t i = 0; i < history->strands.count; i++) {
        Strand *strand = &history->strands.items[i];
        record_bounces(reader, strand, frame);
        record(history, strand, frame->time, gather(reader, strand, frame));
    }
    return reporter_progress(reader->studio->reporter, "measuring", ++reader->done,
                             reader->input->keyframe_count, error);
}

bool history_read(History *history, const Input *input, const Studio *studio, Error *error) {
    Reader reader = {history, input, studio};
    bool ok = sampler_scan(input, see, &reader, error);
    penetration_finder_free(&reader.finder);
    return ok;
}

void history_free(History *history) {
    for (size_t i = 0; i < history->strands.count; i++) {
        free(history->strands.items[i].label);
        for (int part = 0; part < 3; part++)
            free(history->strands.items[i].parts[part].items);
    }
    free(history->strands.items);
    *history = (History){0};
}
