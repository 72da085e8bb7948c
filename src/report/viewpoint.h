// Where the camera stands for a figure's pictures, and what shape they are.
#pragma once

#include "render/view.h"
#include "report/moments.h"

// One run's part in a figure of pictures.
typedef struct {
    Input *input;
    const char *label;
    Subjects subjects;
    Moments moments;
    Moments framed; // the times whose bodies must be in the picture, if not only the moments
    bool wants_side_view;
} Take;

typedef ARRAY(Take) Takes;

// One for each of the study's cases, with no moments yet. Free them even on failure.
bool takes_begin(Study *study, Takes *takes, Error *error);
void takes_free(Takes *takes);

// Whether two runs have the same bodies.
bool takes_match(const Take *first, const Take *second);

// Whether the scene leaves the camera's place wholly open, so that the picture may be any shape.
bool viewpoint_is_free(const Scene *scene);

// Width over height: the scene's own, or what suits the action, within those bounds.
bool viewpoint_aspect(const Takes *takes, double least, double most, double *aspect, Error *error);

// Gives each free camera a place that shows the moments at its scene's size. Runs of
// the same bodies get the same one, so that they can be compared.
bool viewpoint_settle(const Takes *takes, Error *error);

// Where a point falls, as shares of the picture from its top left. NaN if it is behind the camera.
Point viewpoint_project(const View *view, Vec3 point);
