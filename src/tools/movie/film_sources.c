#include "tools/movie/film_sources.h"

#include "core/base/path.h"
#include "draw/fonts.h"
#include "run/source_pieces.h"
#include "run/source_run.h"
#include "tools/movie/fingerprint.h"

#include <fcntl.h>

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool check_request(const CaseRequest *request, const RunCases *cases, Error *error) {
    static const char *const shared[] = {
        "render.width=", "render.height=", "render.fps=", "render.speed=", "render.ramps", "shots"};
    for (size_t i = 0; i < request->variations.count; i++)
        for (size_t k = 0; k < COUNT_OF(shared); k++)
            if (starts_with(request->variations.items[i], shared[k]))
                return FAIL(error,
                            "--vary %.200s: panels share one size and clock; a batch's sweep makes "
                            "a film for each value",
                            request->variations.items[i]);
    if (cases->count == 1 && request->labels.count)
        return FAIL(error, "--label names the panels of --vary or --beside; a heading is --title");
    for (size_t i = 0; cases->combinations > 1 && i < request->inputs.count; i++)
        if (strcmp(request->inputs.items[i], "-") == 0 || path_is_stream(request->inputs.items[i]))
            return FAIL(error, "%s: --vary reads its input once for each value, so it needs a file",
                        request->inputs.items[i]);
    return true;
}

bool film_sources_open(FilmSources *sources, const char *input, const CaseRequest *panels,
                       const SourceRequest *common, const Progress *progress, Error *error) {
    *sources = (FilmSources){0};
    CaseRequest request = {.variations = panels->variations, .labels = panels->labels};
    ARRAY_PUSH(request.inputs, input);
    ARRAY_APPEND(request.inputs, panels->inputs);
    bool ok = run_cases_list(&sources->cases, &request, MAX_FILM_PANELS, "a film", &sources->arena,
                             error) &&
              check_request(&request, &sources->cases, error);
    free(request.inputs.items);
    if (!ok)
        return false;
    sources->count = sources->cases.count;
    sources->items = arena_new(&sources->arena, sources->count, sizeof *sources->items);
    for (size_t i = 0; i < sources->count; i++)
        if (!run_case_open(&sources->cases.items[i], common, &sources->items[i], progress, error))
            return false;
    return true;
}

void film_sources_close(FilmSources *sources) {
    for (size_t i = 0; i < sources->count; i++)
        source_close(&sources->items[i]);
    arena_free(&sources->arena);
    *sources = (FilmSources){0};
}

bool film_sources_need_run(const FilmSources *sources) {
    bool needs_run = false;
    for (size_t i = 0; i < sources->count; i++)
        needs_run |= motion_fingerprint_needs_run(&sources->items[i]);
    return needs_run;
}

bool film_sources_fingerprint(const FilmSources *sources, PngStamp *stamp, Error *error) {
    if (!fingerprint_film(sources->items, stamp, error))
        return false;
    if (sources->count == 1)
        return true;
    if (!cairo_loader_init(error))
        return false;
    Hash panels = fonts_hash(FONTS_FALLBACK);
    for (size_t i = 0; i < sources->count; i++) {
        const RunCase *run_case = &sources->cases.items[i];
        PngStamp own;
        if (!fingerprint_film(&sources->items[i], &own, error))
            return false;
        panels = hash_combine(panels, hash_combine(own.fingerprint, hash_text(run_case->label)));
        // What is varied decides what the panels share.
        for (size_t k = 0; k < run_case->overrides.count; k++)
            panels = hash_combine(panels, hash_text(run_case->overrides.items[k]));
    }
    fingerprint_add_part(stamp, "panels", panels);
    return true;
}

static bool share_keyframes(FilmSources *sources, size_t index, Error *error) {
    Source *source = &sources->items[index];
    if (source_has_run(source))
        return true;
    Hash motion = motion_fingerprint(source);
    for (const Source *other = sources->items; hash_is_set(motion) && other < source; other++) {
        if (other->kind != source->kind || !hash_equal(motion, motion_fingerprint(other)))
            continue;
        TpkReader reader;
        if (!tpk_reader_open(&reader, fcntl(other->tpk.descriptor, F_DUPFD_CLOEXEC, 0),
                             other->desc.name, error))
            return false;
        source_adopt_keyframes(source, reader);
        return source_adopt_pieces(source, other, error);
    }
    return true;
}

bool film_sources_run(FilmSources *sources, const ExecContext *exec, Error *error) {
    for (size_t i = 0; i < sources->count; i++)
        if (!share_keyframes(sources, i, error) ||
            !source_run(&sources->items[i], exec, &(Run){0}, error))
            return FAIL_PREFIXED(error, "the panel \"%s\": ", sources->cases.items[i].label);
    return true;
}

size_t film_sources_leader(const FilmSources *sources, size_t index, const char *prefix) {
    Overrides own = sources->cases.items[index].overrides;
    for (size_t leader = 0;; leader++) {
        Overrides other = sources->cases.items[leader].overrides;
        bool is_same = true;
        for (size_t k = 0; k < own.count; k++)
            is_same &= !starts_with(own.items[k], prefix) || !strcmp(own.items[k], other.items[k]);
        if (is_same)
            return leader;
    }
}
