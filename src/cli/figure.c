#include "cli/figure.h"

#include "cli/command.h"
#include "cli/figure_options.h"
#include "tools/figure/figure.h"
#include "tools/figure/figure_cache.h"

bool figure_check_args(char *const *words, const ExecContext *exec, bool *is_current,
                       Error *error) {
    Options options;
    FigureRequest request;
    bool ok = options_parse(words, FIGURE_COMMAND.name, FIGURE_COMMAND.takes, &options, error) &&
              (!options.help || FAIL(error, "--help draws no figure")) &&
              figure_options_finish(&options, &request, error);
    InputRequest common = {.overrides = {options.overrides.items, options.overrides.count},
                           .flags = options.flags,
                           .pool = exec->cpu.pool};
    ExecContext own = {exec->cpu, exec->progress, options.force, options.runs};
    ok = ok && figure_check(&request, &common, options.output, &own, is_current, error);
    options_free(&options);
    return ok;
}

static bool run(const Call *call, Error *error) {
    FigureRequest request;
    if (!figure_options_finish(call->options, &request, error))
        return false;
    Options named = *call->options;
    named.input = request.inputs.items[0];
    char *ending = text_format("-%s.png", FIGURE_KIND_NAMES[request.kind]);
    char *path = command_output(&(Call){&named}, ending);
    bool ok = command_claim(call, path, figure_is_ours, error) &&
              figure_make(&request, call->request, path, call->exec, error);
    if (ok)
        command_announce(call, path);
    free(ending);
    free(path);
    return ok;
}

const Command FIGURE_COMMAND = {
    .name = "figure",
    .summary = "draw a figure for a report, as PNG, PDF or SVG",
    .usage = "KIND INPUT... [-o out/NAME-KIND.png]",
    .description = "KIND is one of:\n"
                   "  strip   a labelled row or grid of moments; each run gets a row\n"
                   "  strobe  many moments in one picture, the earlier ones fading\n"
                   "  plot    energy, or another quantity, against time; runs are overlaid\n"
                   "  sdf     a slice through a body's or the scene's signed distance\n"
                   "The output's extension chooses the format: .png, .pdf or .svg.",
    .example = "topple figure strip house.json --vary physics.solver=repulsion,shock -o a.pdf",
    .takes = TAKES_OUTPUT | TAKES_SET | TAKES_LOOK | TAKES_FPS | TAKES_RUNS | TAKES_FIGURE,
    .reads = READS_FOLDER,
    .run = run,
};
