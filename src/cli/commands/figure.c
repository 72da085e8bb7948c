// The `figure` command: a strip, strobe, plot, histogram or distance-field slice.
#include "cli/commands/figure.h"

#include "cli/command_line.h"
#include "cli/commands/figure_options.h"
#include "tools/figure/figure.h"
#include "tools/figure/figure_cache.h"

bool figure_check_args(const Command *const *commands, char *const *words, const ExecContext *exec,
                       bool *is_current, Error *error) {
    GeneralOptions *general = command_line_new(&FIGURE_COMMAND);
    FigureOptions *options = (FigureOptions *)general;
    bool ok = command_line_parse(&FIGURE_COMMAND, commands, words, general, error) &&
              (!general->help || FAIL(error, "--help draws no figure")) &&
              figure_options_finish(options, error);
    SourceRequest common = {.overrides = source_options_finish(&options->source),
                            .flags = options->source.flags,
                            .pool = exec->cpu.pool};
    ExecContext own = {exec->cpu, exec->progress, general->force, general->runs};
    ok = ok && figure_check(&options->request, &common, general->output, &own, is_current, error);
    command_line_free(&FIGURE_COMMAND, general);
    return ok;
}

static bool execute(Call *call, void *values, Error *error) {
    FigureOptions *options = values;
    const FigureRequest *request = &options->request;
    if (!figure_options_finish(options, error))
        return false;
    OverrideAudit audit = command_audit(&options->source);
    SourceRequest common = command_request(call, &options->source, USE_RENDERING);
    common.audit = &audit;
    char *ending = text_format("-%s.png", FIGURE_KIND_NAMES[request->kind]);
    char *path = command_output_for(call, request->inputs.items[0], false, ending);
    bool ok = command_claim(call, path, figure_is_ours, error) &&
              figure_make(request, &common, path, &call->exec, error);
    override_audit_finish(&audit, call->exec.progress);
    if (ok)
        command_announce(call, path);
    free(ending);
    free(path);
    return ok;
}

static const OptionGroup GROUPS[] = {
    {&OUTPUT_OPTIONS},
    LOOK_GROUP(FigureOptions),
    SOURCE_GROUPS(FigureOptions),
    FPS_GROUP(FigureOptions),
    {&FRAME_OPTIONS, offsetof(FigureOptions, frames)},
    {&FRAMES_OPTIONS, offsetof(FigureOptions, frames)},
    {&TIME_OPTIONS, offsetof(FigureOptions, request.times)},
    {&FIGURE_OPTIONS},
    {&RUNS_OPTIONS},
    {&FORCE_OPTIONS},
    {0},
};

const Command FIGURE_COMMAND = {
    .name = "figure",
    .summary = "draw a figure for a report, as PNG, PDF or SVG",
    .usage = "KIND INPUT... [-o out/NAME-KIND.png]",
    .description =
        "KIND is one of:\n"
        "  strip      a labelled row or grid of moments; each run gets a row\n"
        "  strobe     many moments in one picture, the earlier ones fading\n"
        "  plot       energy, or another quantity, against time; runs are overlaid\n"
        "  histogram  a quantity's distribution over the bodies; moments are overlaid\n"
        "  sdf        a slice through a body's or the scene's signed distance\n"
        "The output's extension chooses the format: .png, .pdf or .svg, or .csv for the data\n"
        "of a plot or a histogram.",
    .example = "topple figure strip house.json --vary physics.solver=repulsion,shock -o a.pdf",
    .inputs = INPUTS_MANY,
    .options_size = sizeof(FigureOptions),
    .groups = GROUPS,
    .execute = execute,
};
