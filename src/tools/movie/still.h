// A still is a picture for its own sake, so the automatic camera frames its one moment. A frame of
// the film keeps the film's camera, and so has the same pixels however it is rendered.
#pragma once

#include "tools/movie/film_sources.h"

typedef enum { FRAMING_AUTO, FRAMING_OWN, FRAMING_FILM } StillFraming;

// Whether one picture is framed on its own frame. By default a trajectory's is, as its bodies are
// the subject wherever they are. A simulated scene's is a preview of the film.
bool still_has_own_framing(const FilmSources *sources, StillFraming framing);

// Sets such a picture's stamp apart from that of the film's frame.
void still_mark_stamp(PngStamp *stamp);
bool still_stamp_is_marked(const PngStamp *stamp);
