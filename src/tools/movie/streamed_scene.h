// Builds a huge imported frame's scene from a FrameStream, so that its states are never in memory
// all at once.
#pragma once

#include "tools/movie/film_scene.h"

bool streamed_scene_is_possible(const FilmSource *source);

// `head` gets the time, and no states.
bool streamed_scene_build(const FilmSource *source, const View *view, double time,
                          FrameScene *frame_scene, Frame *head, Error *error);
