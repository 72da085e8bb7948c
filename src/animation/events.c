// Classifies a run's impacts, and finds each event's time in one pass over the keyframes.
#include "animation/events.h"

#include "physics/audit/audit.h"
#include "run/interpolator.h"
#include "run/modifiers/modifiers.h"

// Drop heights, as fractions of a body's half thickness. One under the first cannot be seen, and
// one under the second is a body settling into place.
#define INVISIBLE_DROP 0.05
#define SETTLING_DROP 0.25

// An impact slower than this fraction of the fastest one is ignored.
#define MIN_SPEED_FRACTION 0.05

// Each class includes those before it, which are more likely to be what a film is about.
typedef enum {
    IMPACT_COLLISION, // into a dynamic body, or sideways into a fixed one
    IMPACT_LANDING,
    IMPACT_SETTLING,
    IMPACT_CLASSES
} ImpactClass;

typedef struct {
    double time, speed;
} ImpactSample;

// Running maxima of speed, so the first impact above any threshold is among them.
typedef ARRAY(ImpactSample) RunningMaxima;

typedef struct {
    RunningMaxima maxima[IMPACT_CLASSES];
    double max_energy; // J
    Audit audit;
} EventDetector;

typedef struct {
    const Run *run;
    Event *events;
    EventDetector *detectors;
    size_t count;
    Frame subject_frame;
} EventSearch;

// Infinite for what cannot move.
static double half_thickness(const Model *model, uint32_t id) {
    return id == BOUNDS_ID || model->bodies.items[id].fixed
               ? INFINITY
               : vec3_min_component(model->bodies.items[id].shape.half);
}

static ImpactClass classify(const Run *run, const Impact *impact) {
    Vec3 gravity = run->desc.scene.physics.gravity;
    double a = half_thickness(&run->desc.model, impact->a),
           b = half_thickness(&run->desc.model, impact->b);
    bool is_vertical = fabs(vec3_dot(impact->normal, vec3_normalize(gravity))) > 0.7;
    double drop =
        is_vertical ? impact->speed * impact->speed / (2 * vec3_length(gravity)) : INFINITY;
    if (drop < SETTLING_DROP * scalar_min(a, b))
        return drop < INVISIBLE_DROP * scalar_min(a, b) ? IMPACT_CLASSES : IMPACT_SETTLING;
    return is_vertical && isinf(a + b) ? IMPACT_LANDING : IMPACT_COLLISION;
}

static bool matches_event(const Run *run, const Event *event, const Impact *impact) {
    if (event->kind == EVENT_FIRST_COLLISION && isinf(half_thickness(&run->desc.model, impact->a) +
                                                      half_thickness(&run->desc.model, impact->b)))
        return false;
    return (target_has(event->body, impact->a) && target_has(event->with, impact->b)) ||
           (target_has(event->body, impact->b) && target_has(event->with, impact->a));
}

static void add_impact(const Run *run, Event *event, EventDetector *detector,
                       const Impact *impact) {
    double energy = impact->impulse * impact->speed / 2;
    ImpactClass impact_class = classify(run, impact);
    // Of equal impacts, as in an elastic run, rounding must not choose a later one.
    if (event->kind == EVENT_HARDEST_IMPACT && impact_class != IMPACT_CLASSES &&
        energy > detector->max_energy * 1.001) {
        detector->max_energy = energy;
        event->time = impact->time;
    }
    for (RunningMaxima *maxima = detector->maxima + impact_class;
         maxima < detector->maxima + IMPACT_CLASSES; maxima++)
        if (!maxima->count || impact->speed > maxima->items[maxima->count - 1].speed)
            ARRAY_PUSH(*maxima, (ImpactSample){impact->time, impact->speed});
}

static double first_impact_time(const EventDetector *detector, ImpactClass impact_class) {
    const RunningMaxima *all = &detector->maxima[IMPACT_CLASSES - 1];
    double min_speed = all->count ? MIN_SPEED_FRACTION * all->items[all->count - 1].speed : 0;
    for (const RunningMaxima *maxima = detector->maxima + impact_class; maxima <= all; maxima++)
        for (size_t i = 0; i < maxima->count; i++)
            if (maxima->items[i].speed >= min_speed)
                return maxima->items[i].time;
    return NAN;
}

static bool detect_rest(EventSearch *search, Event *event, EventDetector *detector,
                        const Frame *frame, Error *error) {
    if (!target_has(event->body, BOUNDS_ID)) {
        target_extract(event->body, frame, &search->subject_frame);
        frame = &search->subject_frame;
    }
    if (!audit_add(&detector->audit, frame, (Penetration){0}, error))
        return FAIL_PREFIXED(error, "%s: ", search->run->desc.name);
    event->time = frame->states.count ? detector->audit.rest_time : NAN;
    return true;
}

static bool detect_impacts(const Run *run, Event *event, EventDetector *detector,
                           const Frame *frame, Error *error) {
    for (size_t i = 0; i < frame->impacts.count; i++)
        if (matches_event(run, event, &frame->impacts.items[i]))
            add_impact(run, event, detector, &frame->impacts.items[i]);
    return frame->has_impact_records ||
           FAIL(error, "%s: this file does not record impacts, so a ramp cannot wait for \"%s\"",
                run->desc.name, EVENT_NAMES[event->kind]);
}

// Pieces are in the order of their breaks.
static double first_break_time(const Model *model, Target body) {
    for (size_t i = 0; i < model->pieces.count; i++)
        if (target_has(body, model->pieces.items[i].parent))
            return model->pieces.items[i].time;
    return NAN;
}

static bool add_keyframe(void *context, const Frame *frame, Error *error) {
    EventSearch *search = context;
    for (size_t i = 0; i < search->count; i++) {
        Event *event = &search->events[i];
        EventDetector *detector = &search->detectors[i];
        if (event->kind != EVENT_FIRST_BREAK &&
            !(event->kind == EVENT_REST
                  ? detect_rest(search, event, detector, frame, error)
                  : detect_impacts(search->run, event, detector, frame, error)))
            return false;
    }
    return true;
}

// An event happens whether its bodies are shown or not.
bool events_find(const Run *shown, Event *events, size_t count, Error *error) {
    Run stored = run_view(shown, VIEW_STORED);
    const Run *run = &stored;
    EventSearch search = {run, events, memory_new(count, sizeof(EventDetector)), count};
    for (size_t i = 0; i < count; i++) {
        events[i].time = NAN;
        if (events[i].kind == EVENT_REST)
            search.detectors[i].audit =
                audit_begin(&run->desc.model, run->desc.scene.physics.gravity);
    }
    bool ok = interpolator_scan(run, add_keyframe, &search, error);
    for (size_t i = 0; i < count; i++) {
        EventDetector *detector = &search.detectors[i];
        if (events[i].kind == EVENT_FIRST_BREAK)
            events[i].time = first_break_time(&run->desc.model, events[i].body);
        else if (events[i].kind == EVENT_FIRST_CONTACT)
            events[i].time = first_impact_time(detector, IMPACT_LANDING);
        else if (events[i].kind == EVENT_FIRST_IMPACT || events[i].kind == EVENT_FIRST_COLLISION)
            events[i].time = first_impact_time(detector, IMPACT_COLLISION);
        for (int impact_class = 0; impact_class < IMPACT_CLASSES; impact_class++)
            free(detector->maxima[impact_class].items);
        audit_free(&detector->audit);
    }
    free(search.detectors);
    frame_free(&search.subject_frame);
    return ok;
}
