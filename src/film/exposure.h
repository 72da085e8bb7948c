// One frame of a film, from keyframes to pixels.
#pragma once

#include "film/director.h"
#include "render/renderer.h"

// What all the frames of a film share. Read-only once begun.
typedef struct {
    const Input *input;
    const Director *director;
    Machine machine;
    bool is_frugal; // with very many bodies, reading keyframes and staging take turns with memory
    Scenery scenery;
} Production;

void production_begin(Production *production, const Input *input, const Director *director,
                      Machine machine);
void production_free(Production *production);

// About how much memory a frame takes while it is made and written.
size_t production_bytes_a_frame(const Production *production);

// Buffers for one frame at a time. A zeroed Exposure is ready.
typedef struct {
    Sampler sampler;
    Stage stage;
    Canvas canvas;
    Image traced;    // if the picture is retouched, as it was before
    RowSpan changed; // the other rows of the image are as they were
} Exposure;

// Parts of the last picture may be kept, so give it the same image each time, unchanged.
bool exposure_make(Exposure *exposure, const Production *production, long frame, Image *image,
                   Error *error);
void exposure_free(Exposure *exposure);
