// A still is a picture for its own sake, so the automatic camera frames its one moment. A frame of
// the film keeps the film's camera, and so has the same pixels however it is rendered.
#pragma once

#include "tools/movie/film_sources.h"

typedef enum { FRAMING_AUTO, FRAMING_OWN, FRAMING_FILM } StillFraming;

// Whether one picture is framed on its own frame. By default, a simulated scene's numbered frame is
// taken for a preview of the film; a moment that is named, or any of a trajectory, is a still.
bool still_has_own_framing(const FilmSources *sources, StillFraming framing, bool names_moment);

// Sets such a picture's stamp apart from that of the film's frame.
void still_mark_stamp(PngStamp *stamp);
bool still_stamp_is_marked(const PngStamp *stamp);
