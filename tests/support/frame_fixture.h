// Builds a FrameScene, for tests that call the kernels directly. It needs a scratch folder.
#pragma once

#include "tests/support/movie_fixture.h"
#include "tools/movie/frame_renderer.h"

// Keys that make camera-relative coordinates equal world ones, and the image small.
#define AT_THE_ORIGIN "'camera': {'position': [0, 0, 0], 'look_at': [0, 0, -1]}"
#define ONE_PIXEL "'width': 1, 'height': 1, 'denoise': false"

typedef struct {
    MovieFixture *movie;
    MovieContext movie_context;
    FrameRenderer renderer;
    const FrameScene *frame_scene;
} FrameFixture;

// Of the first frame. Takes the JSON, which comes from json_text.
FrameFixture *frame_fixture_create(char *json);
void frame_fixture_free(FrameFixture *fixture);
