// Ray-traces the runs of a figure, with whatever their scenes add to a picture.
#pragma once

#include "tools/figure/gallery.h"
#include "tools/movie/frame_renderer.h"

typedef struct {
    const ExecContext *exec;
    ARRAY(CameraAnimation) directors; // by take
    // For the take that is loaded.
    MovieContext movie_context;
    FrameRenderer exposure;
    Image image;
} Darkroom;

// The checks of a figure of pictures that need no simulation.
bool darkroom_check(Study *study, Error *error);

// Opens the gallery, plans each take's camera, and draws the colour key that they share. Close it
// even on failure.
bool darkroom_open(Darkroom *darkroom, Gallery *gallery, Plate *plate, const Takes *takes,
                   Limits aspects, Error *error);
void darkroom_close(Darkroom *darkroom);

// Gets ready for a take, with its scene's render settings as they now are.
void darkroom_load(Darkroom *darkroom, size_t take);

// Traces a moment into `image`.
bool darkroom_trace(Darkroom *darkroom, double time, Error *error);

// Adds that moment's marks and captions, as vectors.
bool darkroom_annotate(Darkroom *darkroom, cairo_t *cr, Rect picture, Error *error);
