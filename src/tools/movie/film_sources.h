// What a film is made from: one source, or several that are shown side by side.
#pragma once

#include "io/image/png_stamp.h"
#include "run/run_cases.h"

enum { MAX_FILM_PANELS = 16 };

// A lone Source is {&source, 1}, which needs no closing.
typedef struct {
    Source *items;
    size_t count;
    RunCases cases;
    Arena arena;
} FilmSources;

// `panels` has the inputs that go beside `input`, which gives the film its size and rate. Close
// them even on failure.
bool film_sources_open(FilmSources *sources, const char *input, const CaseRequest *panels,
                       const SourceRequest *common, const Progress *progress, Error *error);
void film_sources_close(FilmSources *sources);

// Whether the fingerprint can be had only by simulating or importing.
bool film_sources_need_run(const FilmSources *sources);

// As fingerprint_film.
bool film_sources_fingerprint(const FilmSources *sources, PngStamp *stamp, Error *error);

// Simulates or imports each in full. Those with the same motion share their keyframes.
bool film_sources_run(FilmSources *sources, const ExecContext *exec, Error *error);

// The first source that --vary does not set apart from this one in any key with that prefix.
size_t film_sources_leader(const FilmSources *sources, size_t index, const char *prefix);
