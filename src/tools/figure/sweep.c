#include "tools/figure/sweep.h"

#include "run/run_cases.h"
#include "run/source_run.h"
#include "tools/movie/settings.h"

enum { MAX_CASES = 64 };

bool sweep_open(ParameterSweep *sweep, const FigureRequest *request, const SourceRequest *common,
                const ExecContext *exec, Error *error) {
    *sweep = (ParameterSweep){request, exec};
    RunCases cases;
    bool ok = run_cases_list(&cases,
                             &(CaseRequest){request->inputs, request->variations, request->labels},
                             MAX_CASES, "a figure", &sweep->texts, error);
    sweep->varied = cases.varied;
    sweep->values = cases.values;
    ARRAY_EXTEND(sweep->cases, cases.count);
    for (size_t i = 0; ok && i < cases.count; i++) {
        const RunCase *run_case = &cases.items[i];
        SweepCase *sweep_case = &sweep->cases.items[i];
        *sweep_case = (SweepCase){.label = run_case->label,
                                  .input_index = run_case->input_index,
                                  .series = run_case->series,
                                  .value = run_case->value,
                                  .metadata = cJSON_CreateObject()};
        json_add_string(sweep_case->metadata, "label", run_case->label);
        ok = run_case_open(run_case, common, &sweep_case->source, exec->progress, error);
        sweep_case->settings = ok ? settings_describe(&sweep_case->source.desc) : NULL;
    }
    return ok;
}

bool sweep_simulate(ParameterSweep *sweep, Error *error) {
    FigureKind kind = sweep->request->kind;
    RunView view = kind == FIGURE_STRIP || kind == FIGURE_STROBE ? VIEW_PICTURE : VIEW_MEASURED;
    for (size_t i = 0; i < sweep->cases.count; i++)
        if (!source_shown_run(&sweep->cases.items[i].source, view, sweep->exec,
                              &sweep->cases.items[i].run, error))
            return false;
    for (size_t i = 0; view == VIEW_PICTURE && i < sweep->cases.count; i++)
        for (size_t other = 0; other < i; other++)
            runs_share_force_scale(&sweep->cases.items[other].run, &sweep->cases.items[i].run);
    return true;
}

void sweep_close(ParameterSweep *sweep) {
    for (size_t i = 0; i < sweep->cases.count; i++) {
        source_close(&sweep->cases.items[i].source);
        cJSON_Delete(sweep->cases.items[i].metadata);
        free(sweep->cases.items[i].settings);
    }
    free(sweep->cases.items);
    arena_free(&sweep->texts);
}
