#include "animation/events.h"

#include "physics/audit/audit.h"
#include "run/interpolator.h"

// Drops, as shares of a body's half thickness. One under the first cannot be seen, and one under
// the second is a body settling into place.
#define UNSEEN_DROP 0.05
#define SETTLING_DROP 0.25

// A blow slower than this share of the fastest one is only a nudge.
#define NUDGE_SHARE 0.05

// Each rank takes in those before it, which are more likely to be what a film is about.
typedef enum {
    BLOW_CRASH, // into something loose, or sideways into something fixed
    BLOW_LANDING,
    BLOW_SETTLING,
    BLOW_RANKS
} BlowRank;

typedef struct {
    double time, speed;
} Blow;

// Each is faster than all before it, so the first blow above any speed is among them.
typedef ARRAY(Blow) Records;

typedef struct {
    Records records[BLOW_RANKS];
    double hardest_energy; // J
    Audit audit;
} Watch;

typedef struct {
    const Input *input;
    Event *events;
    Watch *watches;
    size_t count;
    Frame part;
} Search;

// Infinite for what cannot move.
static double half_thickness(const Model *model, uint32_t id) {
    return id == BOUNDS_ID || model->bodies.items[id].fixed
               ? INFINITY
               : vec3_min_component(model->bodies.items[id].shape.half);
}

static BlowRank classify(const Input *input, const Impact *impact) {
    Vec3 gravity = input->scene.physics.gravity;
    double a = half_thickness(&input->model, impact->a),
           b = half_thickness(&input->model, impact->b);
    bool upright = fabs(vec3_dot(impact->normal, vec3_normalize(gravity))) > 0.7;
    double drop = upright ? impact->speed * impact->speed / (2 * vec3_length(gravity)) : INFINITY;
    if (drop < SETTLING_DROP * scalar_min(a, b))
        return drop < UNSEEN_DROP * scalar_min(a, b) ? BLOW_RANKS : BLOW_SETTLING;
    return upright && isinf(a + b) ? BLOW_LANDING : BLOW_CRASH;
}

static bool concerns(const Input *input, const Event *event, const Impact *impact) {
    if (event->kind == EVENT_FIRST_COLLISION &&
        isinf(half_thickness(&input->model, impact->a) + half_thickness(&input->model, impact->b)))
        return false;
    return (target_has(event->body, impact->a) && target_has(event->with, impact->b)) ||
           (target_has(event->body, impact->b) && target_has(event->with, impact->a));
}

static void note_blow(const Input *input, Event *event, Watch *watch, const Impact *impact) {
    double energy = impact->impulse * impact->speed / 2;
    BlowRank rank = classify(input, impact);
    // Of equal blows, as in an elastic run, rounding must not choose a later one.
    if (event->kind == EVENT_HARDEST_IMPACT && rank != BLOW_RANKS &&
        energy > watch->hardest_energy * 1.001) {
        watch->hardest_energy = energy;
        event->time = impact->time;
    }
    for (Records *records = watch->records + rank; records < watch->records + BLOW_RANKS; records++)
        if (!records->count || impact->speed > records->items[records->count - 1].speed)
            ARRAY_PUSH(*records, (Blow){impact->time, impact->speed});
}

static double first_blow(const Watch *watch, BlowRank rank) {
    const Records *all = &watch->records[BLOW_RANKS - 1];
    double least_speed = all->count ? NUDGE_SHARE * all->items[all->count - 1].speed : 0;
    for (const Records *records = watch->records + rank; records <= all; records++)
        for (size_t i = 0; i < records->count; i++)
            if (records->items[i].speed >= least_speed)
                return records->items[i].time;
    return NAN;
}

static bool watch_rest(Search *search, Event *event, Watch *watch, const Frame *frame,
                       Error *error) {
    if (!target_has(event->body, BOUNDS_ID)) {
        target_extract(event->body, frame, &search->part);
        frame = &search->part;
    }
    if (!audit_add(&watch->audit, frame, (Penetration){0}, error))
        return FAIL_PREFIXED(error, "%s: ", search->input->name);
    event->time = frame->states.count ? watch->audit.rest_time : NAN;
    return true;
}

static bool watch_blows(const Input *input, Event *event, Watch *watch, const Frame *frame,
                        Error *error) {
    for (size_t i = 0; i < frame->impacts.count; i++)
        if (concerns(input, event, &frame->impacts.items[i]))
            note_blow(input, event, watch, &frame->impacts.items[i]);
    return frame->has_impact_records ||
           FAIL(error, "%s: this file does not record impacts, so a ramp cannot wait for \"%s\"",
                input->name, EVENT_NAMES[event->kind]);
}

static bool see(void *context, const Frame *frame, Error *error) {
    Search *search = context;
    for (size_t i = 0; i < search->count; i++) {
        Event *event = &search->events[i];
        Watch *watch = &search->watches[i];
        if (!(event->kind == EVENT_REST ? watch_rest(search, event, watch, frame, error)
                                        : watch_blows(search->input, event, watch, frame, error)))
            return false;
    }
    return true;
}

bool events_find(const Input *input, Event *events, size_t count, Error *error) {
    Search search = {input, events, memory_new(count, sizeof(Watch)), count};
    for (size_t i = 0; i < count; i++) {
        events[i].time = NAN;
        if (events[i].kind == EVENT_REST)
            search.watches[i].audit = audit_begin(&input->model, input->scene.physics.gravity);
    }
    bool ok = interpolator_scan(input, see, &search, error);
    for (size_t i = 0; i < count; i++) {
        Watch *watch = &search.watches[i];
        if (events[i].kind == EVENT_FIRST_CONTACT)
            events[i].time = first_blow(watch, BLOW_LANDING);
        else if (events[i].kind == EVENT_FIRST_IMPACT || events[i].kind == EVENT_FIRST_COLLISION)
            events[i].time = first_blow(watch, BLOW_CRASH);
        for (int rank = 0; rank < BLOW_RANKS; rank++)
            free(watch->records[rank].items);
        audit_free(&watch->audit);
    }
    free(search.watches);
    frame_free(&search.part);
    return ok;
}
