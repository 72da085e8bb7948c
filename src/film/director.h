// What each moment of a film shows: which time in the run, and from where.
#pragma once

#include "film/timeline.h"
#include "render/view.h"

// Read-only once it is made, so threads may share it.
typedef struct {
    const Input *input;
    View home; // one view that stands for the whole film; default lights and sizes suit it
} Director;

// For an input that has been simulated. Free it even on failure.
bool director_plan(Director *director, const Input *input, Error *error);
void director_free(Director *director);

// `frame` need not be whole, and is clamped to the film.
double director_time(const Director *director, double frame);
View director_view(const Director *director, double frame);
