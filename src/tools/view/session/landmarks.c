#include "tools/view/session/landmarks.h"

void landmarks_add_impacts(Landmarks *landmarks, const RunDesc *desc, const Frame *frame) {
    double duration = desc->end_time - desc->start_time;
    for (size_t i = 0; duration > 0 && i < frame->impacts.count; i++) {
        const Impact *impact = &frame->impacts.items[i];
        double place = (impact->time - desc->start_time) / duration * IMPACT_BINS,
               energy = impact->impulse * impact->speed / 2;
        ImpactBin *bin = &landmarks->bins[(size_t)scalar_clamp(place, 0, IMPACT_BINS - 1)];
        if (!bin->count++ || energy > bin->energy)
            *bin = (ImpactBin){bin->count, impact->time, energy, impact->a, impact->b};
    }
}

void landmarks_find_events(const Run *run, bool has_impacts, double times[EVENT_KINDS]) {
    Event events[EVENT_KINDS];
    size_t count = 0;
    for (EventKind kind = 0; kind < EVENT_KINDS; kind++) {
        times[kind] = NAN;
        if (has_impacts || kind == EVENT_REST)
            events[count++] = (Event){kind, TARGET_ANY, TARGET_ANY};
    }
    Error unused;
    bool ok = events_find(run, events, count, &unused);
    for (size_t i = 0; ok && i < count; i++)
        times[events[i].kind] = events[i].time;
}
