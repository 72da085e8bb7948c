// A frame as the kernels see it, for tests that call them directly. It needs a scratch folder.
#pragma once

#include "tests/support/films.h"
#include "tools/movie/frame_renderer.h"

// Keys that keep the stage's coordinates the world's, and its picture small.
#define AT_THE_ORIGIN "'camera': {'position': [0, 0, 0], 'look_at': [0, 0, -1]}"
#define ONE_PIXEL "'width': 1, 'height': 1, 'denoise': false"

typedef struct {
    Film *film;
    MovieContext movie_context;
    FrameRenderer exposure;
    const FrameScene *stage;
} Staging;

// Of the first frame. Takes the JSON, which comes from json_text.
Staging *staging_make(char *json);
void staging_free(Staging *staging);
