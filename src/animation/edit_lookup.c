// From a film's frames to its shots and the run's times, and back.
#include "animation/edit.h"

ShotDesc edit_shot_alone(const EditShot *shot) {
    ShotDesc alone = *shot->desc;
    alone.from = (NumberOrName){true, .number = shot->from};
    alone.to = (NumberOrName){true, .number = shot->to};
    alone.body = (NumberOrName){0};
    alone.dissolve = 0;
    return alone;
}

ShotFrame edit_locate(const Edit *edit, long frame) {
    frame = frame < 0 ? 0 : frame < edit->frames ? frame : edit->frames - 1;
    size_t low = 0, high = edit->shots.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(edit->shots.items[middle].first <= frame ? &low : &high) = middle;
    }
    return (ShotFrame){&edit->shots.items[low], frame - edit->shots.items[low].first};
}

bool edit_is_frozen(ShotFrame at) {
    if (at.frame >= at.shot->timeline.hold)
        return false;
    const Camera *camera = at.shot->desc->camera;
    return !camera || (!camera->path.count && camera->orbit == 0 && camera->orbit_speed == 0);
}

double edit_time(const Edit *edit, long frame) {
    ShotFrame at = edit_locate(edit, frame);
    return timeline_time(&at.shot->timeline, (double)at.frame);
}

// How far a time lies outside a shot, in frames of the uncut film.
static double frames_outside(const Edit *edit, const EditShot *shot, double time) {
    return fabs(timeline_frame(&edit->uncut, time) -
                timeline_frame(&edit->uncut, scalar_clamp(time, shot->from, shot->to)));
}

bool edit_find_frame(const Edit *edit, double time, long *frame) {
    const EditShot *best = edit->shots.items;
    for (const EditShot *shot = best; shot < edit->shots.items + edit->shots.count; shot++) {
        bool plays = shot->from <= time && time < shot->to;
        if (plays || frames_outside(edit, shot, time) < frames_outside(edit, best, time))
            best = shot;
        if (plays)
            break;
    }
    double own = best->from == best->to && best->desc ? 0 : timeline_frame(&best->timeline, time);
    *frame = best->first + lround(scalar_clamp(own, 0, (double)best->frames - 1));
    return !best->desc || frames_outside(edit, best, time) <= 0.5;
}

long edit_frames_until(const Edit *edit, double time) {
    const EditShot *shot = edit->shots.items;
    while (shot->to <= time && shot + 1 < edit->shots.items + edit->shots.count)
        shot++;
    double frames = time < shot->from ? 0 : floor(timeline_frame(&shot->timeline, time) + 1e-6) + 1;
    return (long)scalar_max((double)shot->first + scalar_min(frames, (double)shot->frames), 1);
}

double edit_latest_time(const Edit *edit, const Indices *frames) {
    double time = -INFINITY;
    for (size_t i = 0; i < frames->count; i++) {
        ShotFrame at = edit_locate(edit, frames->items[i]), outgoing = edit_outgoing(at);
        time = scalar_max(time,
                          outgoing.shot ? scalar_max(outgoing.shot->to, at.shot->to) : at.shot->to);
    }
    return time;
}
