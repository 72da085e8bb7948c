#include "tools/figure/figure.h"

#include "animation/series/shown_units.h"
#include "core/base/output_file.h"
#include "core/base/path.h"
#include "tools/figure/figure_cache.h"

static const FigureType *const FIGURE_TYPES[FIGURE_KINDS] = {
    &STRIP_FIGURE, &STROBE_FIGURE, &PLOT_FIGURE, &HISTOGRAM_FIGURE, &SDF_FIGURE};

static bool is_table(const FigureRequest *request, const char *path) {
    return FIGURE_TYPES[request->kind]->tabulate && path_has_extension(path, ".csv");
}

static bool check_units(const ParameterSweep *sweep, Error *error) {
    for (size_t i = 0; i < sweep->cases.count; i++)
        if (!shown_units_check(&sweep->cases.items[i].source.desc, error))
            return false;
    return true;
}

// Makes the checks that need no simulation. Close the layout and its sweep even on failure.
static bool prepare(PageLayout *layout, const FigureRequest *request, const SourceRequest *common,
                    const char *path, const ExecContext *exec, Hash *fingerprint, Error *error) {
    const FigureType *type = FIGURE_TYPES[request->kind];
    SourceRequest source_request = *common;
    source_request.only_motion = !type->is_traced;
    source_request.flags.width = source_request.flags.height = 0;
    return (is_table(request, path) || page_format_of(path, &layout->format, error)) &&
           cairo_loader_init(error) &&
           sweep_open(layout->sweep, request, &source_request, exec, error) &&
           figure_cache_fingerprint(layout->sweep, fingerprint, error) &&
           page_layout_plan(layout, type->default_width, error) &&
           check_units(layout->sweep, error) && type->check(layout->sweep, error);
}

bool figure_check(const FigureRequest *request, const SourceRequest *common, const char *path,
                  const ExecContext *exec, bool *is_current, Error *error) {
    ParameterSweep sweep = {0};
    PageLayout layout = {&sweep};
    Hash fingerprint;
    bool ok = prepare(&layout, request, common, path, exec, &fingerprint, error) &&
              figure_cache_claim(exec, path, error);
    *is_current = ok && figure_cache_is_current(exec, path, fingerprint);
    page_layout_close(&layout);
    sweep_close(&sweep);
    return ok;
}

static bool save(PageLayout *layout, const char *path, Error *error) {
    const FigureType *type = FIGURE_TYPES[layout->sweep->request->kind];
    if (!is_table(layout->sweep->request, path))
        return type->draw(layout, error) && page_layout_save(layout, path, error);
    Bytes table = {0};
    bool ok = type->tabulate(layout->sweep, &table, error) &&
              output_file_save(path, table.items, table.count, error);
    free(table.items);
    return ok;
}

bool figure_make(const FigureRequest *request, const SourceRequest *common, const char *path,
                 const ExecContext *exec, Error *error) {
    ParameterSweep sweep = {0};
    PageLayout layout = {&sweep};
    Hash fingerprint;
    bool ok = prepare(&layout, request, common, path, exec, &fingerprint, error);
    if (ok && figure_cache_is_current(exec, path, fingerprint))
        progress_note(exec->progress, "%s: up to date", path);
    else if (ok)
        ok = output_file_probe(path, error) && figure_cache_claim(exec, path, error) &&
             sweep_simulate(&sweep, error) && save(&layout, path, error) &&
             figure_cache_save(exec, path, fingerprint, error);
    page_layout_close(&layout);
    sweep_close(&sweep);
    return ok;
}
