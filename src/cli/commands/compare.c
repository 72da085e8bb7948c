// The `compare` command: checks images or runs against their references.
#include "cli/commands/compare_options.h"
#include "cli/console.h"
#include "tools/compare/compare_job.h"
#include "tools/compare/images/update.h"
#include "tools/compare/report/report.h"

static bool check_for_runs(const CompareOptions *options, Error *error) {
    const char *const *paths = options->general.inputs.items;
    bool has_thresholds = memchr(options->thresholds.given, true, sizeof options->thresholds.given);
    const char *image_flag = has_thresholds              ? "a threshold on pixels"
                             : options->tolerance        ? "--tolerance"
                             : options->ignored.count    ? "--ignore"
                             : options->heat_map         ? "--heatmap"
                             : options->html             ? "--html"
                             : options->update           ? "--update"
                             : options->runs.count       ? "--run"
                             : options->frames.has_frame ? "--frame"
                                                         : NULL;
    return !image_flag ||
           FAIL(error,
                "%s is for pictures, but these are runs. Render both, and compare the "
                "folders with --run %s --run %s",
                image_flag, paths[SIDE_REFERENCE], paths[SIDE_NEW]);
}

static bool check_for_pictures(const CompareOptions *options, Error *error) {
    if (options->runs.count > SIDES)
        return FAIL(error,
                    "--run may be given twice at most: the reference's run, then the new one");
    if (options->runs.count < SIDES && (options->has_max_distance || options->new_sets.count))
        return FAIL(error, "--max-distance and --set-new need two runs");
    RenderFlags flags = options->source.flags;
    bool describes_run = options->source.overrides.count || options->frames.has_frame ||
                         flags.fps.frames || flags.width || flags.samples || flags.has_mode ||
                         flags.has_quality;
    return options->runs.count || !describes_run ||
           FAIL(error, "--set, --frame and the render flags describe a run; name it with --run");
}

static bool check_options(const CompareOptions *options, Error *error) {
    const char *const *paths = options->general.inputs.items;
    bool of_runs = compare_path_is_run(paths[SIDE_REFERENCE], paths[SIDE_NEW]);
    if (of_runs != compare_path_is_run(paths[SIDE_NEW], paths[SIDE_REFERENCE]))
        return FAIL(error, "%s is a run but %s is not; give two PNGs, two folders or two runs",
                    of_runs ? paths[SIDE_REFERENCE] : paths[SIDE_NEW],
                    of_runs ? paths[SIDE_NEW] : paths[SIDE_REFERENCE]);
    return (of_runs ? check_for_runs(options, error) : check_for_pictures(options, error)) &&
           (options->update || !options->prune || FAIL(error, "--prune needs --update")) &&
           (!options->html || command_check_extension(options->html, ".html", error)) &&
           (!options->junit || command_check_extension(options->junit, ".xml", error));
}

// `overrides` are the reference's, followed by those for the new run alone.
static CompareRequest make_request(const Call *call, const CompareOptions *options,
                                   const char *const *overrides, OverrideAudit *audit) {
    const char *const *paths = options->general.inputs.items;
    bool of_runs = compare_path_is_run(paths[SIDE_REFERENCE], paths[SIDE_NEW]);
    CompareRequest request = {.paths = {paths[SIDE_REFERENCE], paths[SIDE_NEW]},
                              .thresholds =
                                  thresholds_complete(options->thresholds, options->tolerance),
                              .ignored = options->ignored,
                              .heat_map = options->heat_map,
                              .html = options->html,
                              .junit = options->junit,
                              .updates = options->update,
                              .prunes = options->prune,
                              .source_count = of_runs ? SIDES : options->runs.count,
                              .frame = options->frames.has_frame ? options->frames.first : -1,
                              .tolerance = options->max_distance};
    for (size_t i = 0; i < request.source_count; i++)
        request.sources[i] = (SourceRequest){
            .path = of_runs ? request.paths[i] : options->runs.items[i],
            .overrides = {overrides, options->source.overrides.count + i * options->new_sets.count},
            .flags = options->source.flags,
            .pool = call->exec.cpu.pool,
            .audit = audit};
    return request;
}

static bool execute(Call *call, void *values, Error *error) {
    CompareOptions *options = values;
    source_options_finish(&options->source);
    if (!check_options(options, error))
        return false;
    StringList overrides = {0};
    ARRAY_COPY(overrides, options->source.overrides);
    for (size_t i = 0; i < options->new_sets.count; i++)
        ARRAY_PUSH(overrides, options->new_sets.items[i]);
    OverrideAudit audit = command_audit(&options->source);
    CompareRequest request = make_request(call, options, overrides.items, &audit);
    CompareJob job = {0};
    bool ok = compare_job_run(&job, &request, &call->exec, error);
    override_audit_finish(&audit, call->exec.progress);
    if (ok) {
        OverrideAudit new_audit = {{options->new_sets.items, options->new_sets.count}};
        override_audit_add(&new_audit, &job.sources[SIDE_NEW].desc.scene,
                           job.sources[SIDE_NEW].desc.name);
        override_audit_finish(&new_audit, call->exec.progress);
        Bytes text = {0};
        (options->json ? report_json : report_text)(job.result, &text);
        fwrite(text.items, 1, text.count, stdout);
        if (options->json && console_uses_json()) {
            text.count = 0;
            report_text(job.result, &text);
            console_print_json("verdict", (const char *)text.items);
        }
        free(text.items);
        call->found_difference = request.updates ? !update_all_resolved(&job.comparison)
                                                 : !compare_result_passes(job.result);
    }
    compare_job_free(&job);
    free(overrides.items);
    return ok;
}

static const OptionGroup GROUPS[] = {
    LOOK_GROUP(CompareOptions), SOURCE_GROUPS(CompareOptions),
    FPS_GROUP(CompareOptions),  {&FRAME_OPTIONS, offsetof(CompareOptions, frames)},
    {&COMPARE_OPTIONS},         {&JSON_OPTIONS, offsetof(CompareOptions, json)},
    {&FORCE_OPTIONS},           {0},
};

const Command COMPARE_COMMAND = {
    .name = "compare",
    .summary = "check pictures or runs against references, and say what differs",
    .usage = "REFERENCE NEW",
    .description =
        "Compares two PNGs or two folders of them. Only identical pixels pass, unless\n"
        "thresholds are given; then each must hold. Given two scenes or keyframe files, it\n"
        "says whether the motion or only the look changed, and which body diverged first.\n"
        "The exit status is 0 for a pass, 1 for a difference and 2 for an error.",
    .example = "topple compare references out/house --tolerance noise --run out/house.tpk "
               "--html report.html",
    .inputs = INPUTS_TWO,
    .options_size = sizeof(CompareOptions),
    .groups = GROUPS,
    .execute = execute,
};
