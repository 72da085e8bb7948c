#include "cli/command.h"
#include "tools/compare/compare_job.h"
#include "tools/compare/report.h"
#include "tools/compare/update.h"

static bool check_for_runs(const Options *options, Error *error) {
    const CompareOptions *given = &options->compare;
    bool has_thresholds = memchr(given->thresholds.given, true, sizeof given->thresholds.given);
    const char *misfit = has_thresholds         ? "a threshold on pixels"
                         : given->tolerance     ? "--tolerance"
                         : given->ignored.count ? "--ignore"
                         : given->heat_map      ? "--heatmap"
                         : given->html          ? "--html"
                         : given->update        ? "--update"
                         : given->runs.count    ? "--run"
                         : options->has_frame   ? "--frame"
                                                : NULL;
    return !misfit || FAIL(error,
                           "%s is for pictures, but these are runs. Render both, and compare the "
                           "folders with --run %s --run %s",
                           misfit, options->input, options->second_input);
}

static bool check_for_pictures(const Options *options, Error *error) {
    const CompareOptions *given = &options->compare;
    if (given->runs.count > SIDES)
        return FAIL(error,
                    "--run may be given twice at most: the reference's run, then the new one");
    if (given->runs.count < SIDES && (given->has_slack || given->new_overrides.count))
        return FAIL(error, "--max-distance and --set-new need two runs");
    RenderFlags flags = options->flags;
    bool describes_run = options->overrides.count || options->has_frame || flags.fps.frames ||
                         flags.width || flags.samples || flags.has_mode || flags.has_quality;
    return given->runs.count || !describes_run ||
           FAIL(error, "--set, --frame and the render flags describe a run; name it with --run");
}

static bool check_options(const Options *options, Error *error) {
    const CompareOptions *given = &options->compare;
    bool of_runs = compare_path_is_run(options->input, options->second_input);
    if (of_runs != compare_path_is_run(options->second_input, options->input))
        return FAIL(error, "%s is a run but %s is not; give two PNGs, two folders or two runs",
                    of_runs ? options->input : options->second_input,
                    of_runs ? options->second_input : options->input);
    return (of_runs ? check_for_runs(options, error) : check_for_pictures(options, error)) &&
           (given->update || !given->prune || FAIL(error, "--prune needs --update")) &&
           (!given->html || command_check_extension(given->html, ".html", error)) &&
           (!given->junit || command_check_extension(given->junit, ".xml", error));
}

// `overrides` are the reference's, followed by those for the new run alone.
static CompareRequest make_request(const Call *call, const char *const *overrides) {
    const Options *options = call->options;
    const CompareOptions *given = &options->compare;
    bool of_runs = compare_path_is_run(options->input, options->second_input);
    CompareRequest request = {.paths = {options->input, options->second_input},
                              .thresholds =
                                  thresholds_complete(given->thresholds, given->tolerance),
                              .ignored = given->ignored,
                              .heat_map = given->heat_map,
                              .html = given->html,
                              .junit = given->junit,
                              .updates = given->update,
                              .prunes = given->prune,
                              .run_count = of_runs ? SIDES : given->runs.count,
                              .frame = options->has_frame ? options->first : -1,
                              .tolerance = given->slack};
    for (size_t i = 0; i < request.run_count; i++)
        request.runs[i] = (InputRequest){
            .path = of_runs ? request.paths[i] : given->runs.items[i],
            .overrides = {overrides, options->overrides.count + i * given->new_overrides.count},
            .flags = options->flags,
            .pool = call->exec->cpu.pool};
    return request;
}

static bool run(const Call *call, Error *error) {
    const Options *options = call->options;
    if (!check_options(options, error))
        return false;
    ARRAY(const char *) overrides = {0};
    for (size_t i = 0; i < options->overrides.count; i++)
        ARRAY_PUSH(overrides, options->overrides.items[i]);
    for (size_t i = 0; i < options->compare.new_overrides.count; i++)
        ARRAY_PUSH(overrides, options->compare.new_overrides.items[i]);
    CompareRequest request = make_request(call, overrides.items);
    CompareJob job = {0};
    bool ok = compare_job_run(&job, &request, call->exec, error);
    if (ok) {
        Bytes text = {0};
        (options->json ? report_json : report_verdict)(job.findings, &text);
        fwrite(text.items, 1, text.count, stdout);
        free(text.items);
        *call->found_difference =
            request.updates ? !update_has_settled(&job.comparison) : !findings_pass(job.findings);
    }
    compare_job_free(&job);
    free(overrides.items);
    return ok;
}

const Command COMPARE_COMMAND = {
    .name = "compare",
    .summary = "hold pictures or runs to their references, and say what differs",
    .usage = "REFERENCE NEW",
    .description =
        "Compares two PNGs or two folders of them. Only identical pixels pass, unless\n"
        "thresholds are given; then each must hold. Given two scenes or keyframe files, it\n"
        "says whether the motion or only the look changed, and which body diverged first.\n"
        "The exit status is 0 for a pass, 1 for a difference and 2 for an error.",
    .example = "topple compare references out/house --tolerance noise --run out/house.tpk "
               "--html report.html",
    .takes = TAKES_COMPARE | TAKES_SET | TAKES_LOOK | TAKES_FPS | TAKES_FRAME | TAKES_JSON,
    .reads = READS_FOLDER,
    .run = run,
};
