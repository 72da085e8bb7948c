#include "tools/figure/figure.h"

#include "core/base/output_file.h"
#include "tools/figure/figure_cache.h"

static const FigureMaker *const MAKERS[FIGURE_KINDS] = {&STRIP_MAKER, &STROBE_MAKER, &PLOT_MAKER,
                                                        &SDF_MAKER};

// Makes the checks that need no simulation. Close the plate and its study even on failure.
static bool prepare(Plate *plate, const FigureRequest *request, const InputRequest *common,
                    const char *path, const ExecContext *exec, Hash *fingerprint, Error *error) {
    const FigureMaker *maker = MAKERS[request->kind];
    InputRequest reading = *common;
    reading.only_motion = !maker->is_traced;
    reading.flags.width = reading.flags.height = 0;
    return page_format_of(path, &plate->format, error) && drawing_load(error) &&
           study_open(plate->study, request, &reading, exec, error) &&
           record_fingerprint(plate->study, fingerprint, error) &&
           plate_plan(plate, maker->usual_width, error) && maker->check(plate->study, error);
}

bool figure_check(const FigureRequest *request, const InputRequest *common, const char *path,
                  const ExecContext *exec, bool *is_current, Error *error) {
    Study study = {0};
    Plate plate = {&study};
    Hash fingerprint;
    bool ok = prepare(&plate, request, common, path, exec, &fingerprint, error);
    *is_current = ok && record_is_current(exec, path, fingerprint);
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
    if (ok && record_is_current(exec, path, fingerprint))
        progress_note(exec->progress, "%s: up to date", path);
    else if (ok)
        ok = output_file_probe(path, error) && record_claim(exec, path, error) &&
             study_simulate(&study, error) && MAKERS[request->kind]->draw(&plate, error) &&
             plate_save(&plate, path, error) && record_save(exec, path, fingerprint, error);
    plate_close(&plate);
    study_close(&study);
    return ok;
}
