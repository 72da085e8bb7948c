#include "report/figure.h"

#include "base/output_file.h"

static const FigureMaker *const MAKERS[FIGURE_KINDS] = {&STRIP_MAKER, &STROBE_MAKER, &PLOT_MAKER,
                                                        &SDF_MAKER};

bool figure_make(const FigureRequest *request, const InputRequest *common, const char *path,
                 const Studio *studio, Error *error) {
    const FigureMaker *maker = MAKERS[request->kind];
    InputRequest reading = *common;
    reading.only_motion = !maker->is_traced;
    reading.flags.width = reading.flags.height = 0;
    Study study = {0};
    Plate plate = {&study};
    bool ok = (!path || sheet_format_of(path, &plate.format, error)) && drawing_load(error) &&
              study_open(&study, request, &reading, studio, error) &&
              plate_plan(&plate, maker->usual_width, error) && maker->check(&study, error);
    if (ok && path)
        ok = output_file_probe(path, error) && study_simulate(&study, error) &&
             maker->draw(&plate, error) && plate_save(&plate, path, error);
    plate_close(&plate);
    study_close(&study);
    return ok;
}
