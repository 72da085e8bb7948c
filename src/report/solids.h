// The bodies at one moment as plain solids, and a plane through them.
#pragma once

#include "figure/contour.h"
#include "geom/form.h"
#include "report/story.h"

typedef struct {
    Shape shape;
    Pose pose;
    bool fixed;
    Form *own_form; // a soft body's, as it is bent
} Solid;

typedef ARRAY(Solid) Solids;

// The subjects, or with none every body. With `in_own_axes` each is at the origin, and unturned.
bool solids_read(Solids *solids, const Input *input, const Subjects *subjects, double time,
                 bool in_own_axes, Error *error);
void solids_free(Solids *solids);

double solid_distance(const Solid *solid, Vec3 point);

// A rectangle at right angles to an axis.
typedef struct {
    int normal, across, upward; // axes
    double offset;
    Limits x, y;
    bool is_lone; // it shows one solid, so the field round it is the subject
} Window;

// The plane that was asked for, or else one through as many solids as it can be. It has no limits.
Window window_choose(const Solids *solids, Slice asked, Vec3 up);

bool window_cuts(const Window *window, const Solid *solid);

// Widens its limits to hold what it cuts.
void window_include(Window *window, const Solids *solids);

// Shrinks its limits to a solid's, with a margin. Returns false if nothing is left.
bool window_narrow(Window *window, const Solid *solid, double margin);

// Adds margins, and keeps it from being very long or tall.
void window_finish(Window *window);

// The least signed distance to any of the solids, from edge to edge, with the lowest row first. The
// caller frees `values`.
Relief window_sample(const Window *window, const Solids *solids, int columns, Pool *pool);
