// What `movie` and `render` share: the flags for side-by-side panels, and opening the sources.
#pragma once

#include "cli/command.h"
#include "tools/movie/film_sources.h"

// Fills a CaseRequest, whose inputs are those of --beside.
extern const OptionTable PANEL_OPTIONS;

// As command_open_source, for every panel. Close them even on failure.
bool film_options_open(const Call *call, SourceOptions *options, const CaseRequest *panels,
                       SourceUse use, FilmSources *sources, Error *error);
