// What a film that is set indoors learns once, from its scenery: its scale and its path guide.
// Every sample's direction depends on the guide, so one that changed from frame to frame would make
// all the noise flicker.
#pragma once

#include "render/guiding/path_guide.h"
#include "render/pilot/pilot_paths.h"

typedef struct Interior {
    View views[PILOT_VIEWS];
    double free_path; // the median length of a diffuse bounce, m
    PathGuide guide;  // relative to the first view's position
} Interior;

// A quick test of the settings and the model, with no tracing.
bool interior_is_possible(const RenderScene *render_scene);

// `frame` is any state of the run, and loses the bodies that move. Returns NULL for a film that is
// set outdoors; otherwise release it with free().
Interior *interior_learn(Cpu cpu, const RenderScene *render_scene, const View views[PILOT_VIEWS],
                         Frame *frame);
