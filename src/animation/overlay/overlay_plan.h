// What a film's colours, marks and captions need to know of the whole run, so that each frame can
// be drawn alone and still agree with the others.
#pragma once

#include "animation/overlay/coloring.h"
#include "animation/overlay/trails.h"
#include "draw/overlay/captions.h"

// Read-only once it is planned. A zeroed one is empty.
typedef struct {
    Coloring coloring;
    Captions captions;
    Subject subject; // of arrows and trails
    Tracks tracks;
    double trail_time; // s; it may be infinite
    double far;        // what a depth image shows as white, m
} Markup;

struct Director;

// Makes the checks that need no simulation, and loads cairo if it will be needed.
bool markup_check(const Input *input, Error *error);

bool markup_needs_whole_run(const Scene *scene);

// Data images have neither.
bool markup_has_marks(const Scene *scene);
bool markup_has_captions(const Scene *scene);

// The last step of director_plan. Free it even on failure.
bool markup_plan(Markup *markup, const struct Director *director, Error *error);
void markup_free(Markup *markup);

// Says what will not be drawn as it was asked for.
void markup_warn(const Markup *markup, const Input *input, const Reporter *reporter);

// Appends what was chosen from the run as JSON members, each after a comma.
void markup_describe(const Markup *markup, const Scene *scene, Bytes *text);

// Sets the colours that the frame's bodies are drawn with.
void markup_paint(const Markup *markup, const Input *input, Frame *frame);
