#include "tools/figure/figure.h"

#include "core/base/output_file.h"
#include "tools/figure/figure_cache.h"

static const FigureMaker *const MAKERS[FIGURE_KINDS] = {&STRIP_MAKER, &STROBE_MAKER, &PLOT_MAKER,
                                                        &SDF_MAKER};

// Makes the checks that need no simulation. Close the layout and its sweep even on failure.
static bool prepare(Plate *plate, const FigureRequest *request, const InputRequest *common,
                    const char *path, const ExecContext *exec, Hash *fingerprint, Error *error) {
    const FigureMaker *maker = MAKERS[request->kind];
    InputRequest input_request = *common;
    input_request.only_motion = !maker->is_traced;
    input_request.flags.width = input_request.flags.height = 0;
    return page_format_of(path, &plate->format, error) && drawing_load(error) &&
           study_open(plate->study, request, &input_request, exec, error) &&
           figure_cache_fingerprint(plate->study, fingerprint, error) &&
           plate_plan(plate, maker->default_width, error) && maker->check(plate->study, error);
}

bool figure_check(const FigureRequest *request, const InputRequest *common, const char *path,
                  const ExecContext *exec, bool *is_current, Error *error) {
    Study study = {0};
    Plate plate = {&study};
    Hash fingerprint;
    bool ok = prepare(&plate, request, common, path, exec, &fingerprint, error);
    *is_current = ok && figure_cache_is_current(exec, path, fingerprint);
    plate_close(&plate);
    study_close(&study);
    return ok;
}

bool figure_make(const FigureRequest *request, const InputRequest *common, const char *path,
                 const ExecContext *exec, Error *error) {
    Study study = {0};
    Plate plate = {&study};
    Hash fingerprint;
    bool ok = prepare(&plate, request, common, path, exec, &fingerprint, error);
    if (ok && figure_cache_is_current(exec, path, fingerprint))
        progress_note(exec->progress, "%s: up to date", path);
    else if (ok)
        ok = output_file_probe(path, error) && figure_cache_claim(exec, path, error) &&
             study_simulate(&study, error) && MAKERS[request->kind]->draw(&plate, error) &&
             plate_save(&plate, path, error) && figure_cache_save(exec, path, fingerprint, error);
    plate_close(&plate);
    study_close(&study);
    return ok;
}
