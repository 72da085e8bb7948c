// The camera of a film, with whatever the scene left out chosen so that the whole run is in view.
#pragma once

#include "base/error.h"
#include "model/frame.h"

// All vectors but `position` have length 1.
typedef struct {
    Vec3 position, forward, right, up;
    Vec3 world_up;
    double half_width, half_height; // of the picture, at distance 1
    double distance;                // to the point looked at, m
    // Rays run along `forward` from the plane through `position`, and the picture is as large as a
    // perspective one is at `distance`.
    bool orthographic;
    double aperture; // the lens's diameter, m; 0 keeps everything sharp
    double focus;    // how far along `forward` things are sharp, m; read only with an aperture
} View;

// What a group of bodies covers over a run.
typedef struct {
    Region region;
    double beyond[4]; // how far it reaches along the outward normal of each side of the view
} Coverage;

// Gathers a run's extent. Begin it, show it every keyframe if it needs them, then finish.
typedef struct {
    const Scene *scene;
    View view;
    Vec3 sides[4];
    Coverage coverage;
} Framing;

bool view_needs_run(const Scene *scene);
Framing framing_begin(const Scene *scene);
void framing_add(Framing *framing, const Cast *cast, const Frame *frame);

// `start` is the first keyframe, which shows where the fixed bodies are.
bool framing_finish(Framing *framing, const Cast *cast, const Frame *start, View *view,
                    Error *error);
