// Where a run's action is, as against the few bodies that stray far from it.
//
// It follows a fixed number of bodies, so its memory grows with neither the cast nor the run.
#pragma once

#include "core/model/frame.h"

// Where one body has been.
typedef struct {
    uint32_t id;
    double radius;    // its greatest; 0 until it enters
    Vec3 first, last; // its centre
    Aabb3d swept;     // by its centre
    Aabb3d aloft;     // the same, until it fell past everything
} Range;

typedef struct {
    const Model *model;
    ARRAY(Range) ranges;
    bool is_sample;             // some moving bodies have no range, and are known only by these:
    Aabb3d first, ever, latest; // where the centres of all of them began, have been, and are
    Vec3 down;
    double bottom; // along `down`: past this there is nothing to land on, m
} ActionBounds;

// `start` is the first keyframe, which shows where the fixed bodies are. The caller frees
// `ranges.items`.
ActionBounds survey_begin(const Scene *scene, const Model *model, const Frame *start);
void survey_add(ActionBounds *survey, const Frame *frame);

// Whether any body has moved by a good part of its own size.
bool survey_saw_motion(const ActionBounds *survey);

// The part of space that is worth showing. It is empty if nothing strays, so all should be shown.
Aabb3d survey_zone(const ActionBounds *survey);
