#include "cli/commands/film_options.h"

#include "core/base/timings.h"

static bool parse_beside(const Option *option, const char *text, void *member, Error *error) {
    const char *path;
    if (!option_parse_path(option, text, (void *)&path, error))
        return false;
    ARRAY_PUSH(*(StringList *)member, path);
    return true;
}

static void free_panel_options(void *values) {
    CaseRequest *request = values;
    free(request->inputs.items);
    free(request->variations.items);
    free(request->labels.items);
}

static const Option PANELS[] = {
    {"--vary", "PATH=A,B,...", "compare runs with these values of a scene key; may be repeated",
     option_append_variation, offsetof(CaseRequest, variations)},
    {"--beside", "OTHER", "another input to show with it; may be repeated", parse_beside,
     offsetof(CaseRequest, inputs)},
    {"--label", "TEXT", "a run's name in the picture; give one for each", option_append_text,
     offsetof(CaseRequest, labels)},
};
const OptionTable PANEL_OPTIONS =
    OPTION_TABLE(PANELS, "Options for runs side by side", free_panel_options);

bool film_options_open(const Call *call, SourceOptions *options, const CaseRequest *panels,
                       SourceUse use, FilmSources *sources, Error *error) {
    OverrideAudit audit;
    SourceRequest common = command_input_request(call, options, use, &audit);
    timings_enter(PHASE_READING);
    bool ok = film_sources_open(sources, common.path, panels, &common, call->exec.progress, error);
    timings_enter(PHASE_OTHER);
    override_audit_finish(&audit, call->exec.progress);
    return ok;
}
