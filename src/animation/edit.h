// The edit decision list: which frame of which shot each frame of a film shows.
//
// A shot is a film of its own, whose frames count from 0. Only `first` and `dissolve` depend on its
// neighbours. A scene with no shots has one, which is the whole run.
#pragma once

#include "animation/timeline.h"
#include "core/model/shot.h"

typedef struct {
    const ShotDesc *desc; // NULL if the scene has no shots
    double from, to;      // in the run, s
    // With a `desc`, it has one frame more than is shown. That is the one at `to`, where the next
    // shot may start and a full orbit closes.
    Timeline timeline;
    long frames;
    long first;    // in the film
    long dissolve; // how many of its first frames overlap the last of the shot before
} EditShot;

// A zeroed Edit is empty.
typedef struct {
    long frames;    // 0 if they depend on a run that is not simulated yet
    Timeline uncut; // the film that the scene would make with no shots
    ARRAY(EditShot) shots;
} Edit;

// The edit borrows from the scene. Free it even on failure.
bool edit_plan(Edit *edit, const Run *run, Error *error);

// The same before simulating. If shots or ramps wait for events, it only checks them.
bool edit_plan_ahead(Edit *edit, const RunDesc *desc, Error *error);

// The same, but it always has frames: ramps and shots are left out if they wait for events.
bool edit_plan_provisional(Edit *edit, const RunDesc *desc, Error *error);

// Roughly how many frames the film has, with its events at typical times.
long edit_guess_frames(const RunDesc *desc);

void edit_free(Edit *edit);

// The rest need an edit that has frames.

static inline bool edit_has_shots(const Edit *edit) { return edit->shots.items->desc; }

// The shot's keys with its moments as times, and with nothing that concerns its neighbours.
ShotDesc edit_shot_alone(const EditShot *shot);

// A frame of a shot.
typedef struct {
    const EditShot *shot;
    long frame;
} ShotFrame;

// In a dissolve, it is that of the incoming shot. The frame is clamped to the film.
ShotFrame edit_locate(const Edit *edit, long frame);

// What shows through a frame in a dissolve; otherwise it has no shot.
static inline ShotFrame edit_outgoing(ShotFrame at) {
    if (at.frame >= at.shot->dissolve)
        return (ShotFrame){0};
    return (ShotFrame){at.shot - 1, at.shot[-1].frames - at.shot->dissolve + at.frame};
}

// The incoming shot's share of such a frame.
static inline double edit_dissolve_share(ShotFrame at) {
    return (double)(at.frame + 1) / (double)(at.shot->dissolve + 1);
}

// Whether neither the run nor the camera has moved since the shot's first frame.
bool edit_is_frozen(ShotFrame at);

// The time in the run that a frame shows, s.
double edit_time(const Edit *edit, long frame);

// The nearest frame of the first shot that plays through a time; failing that, of one that ends or
// freezes there. If there is none it returns false, and gives the frame that comes nearest.
bool edit_find_frame(const Edit *edit, double time, long *frame);

// How many of the film's first frames show nothing later than that time; at least 1.
long edit_frames_until(const Edit *edit, double time);

// The latest end of the shots that those frames show, s.
double edit_latest_time(const Edit *edit, const Indices *frames);
