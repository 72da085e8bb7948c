#include "cli/command.h"

#include "core/base/path.h"
#include "core/base/text.h"
#include "core/base/timings.h"
#include "io/trajectory/file_series.h"
#include "run/run_cache.h"
#include "run/run_file.h"
#include "run/source_open.h"

SourceRequest command_request(const Call *call, SourceOptions *options, SourceUse use) {
    return (SourceRequest){.overrides = source_options_finish(options),
                           .flags = options->flags,
                           .will_save =
                               use == USE_SAVING || use == USE_STORING || call->exec.cache_folder,
                           .only_stored = use == USE_STORING,
                           .only_motion = use == USE_MOTION || use == USE_MOTION_AND_FILES,
                           .keeps_assets = use == USE_EXPORTING || use == USE_MOTION_AND_FILES,
                           .pool = call->exec.cpu.pool};
}

OverrideAudit command_audit(const SourceOptions *options) {
    return (OverrideAudit){{options->sets.items, options->is_batch_job ? 0 : options->sets.count}};
}

SourceRequest command_input_request(const Call *call, SourceOptions *options, SourceUse use,
                                    OverrideAudit *audit) {
    const StringList *inputs = &call->general->inputs;
    *audit = command_audit(options);
    SourceRequest request = command_request(call, options, use);
    request.path = inputs->items[0];
    request.more_paths = inputs->items + 1;
    request.more_path_count = inputs->count - 1;
    request.audit = audit;
    return request;
}

bool command_open_source(Call *call, SourceOptions *options, SourceUse use, Error *error) {
    OverrideAudit audit;
    SourceRequest request = command_input_request(call, options, use, &audit);
    timings_enter(PHASE_READING);
    bool ok = source_open(&call->source, &request, call->exec.progress, error);
    timings_enter(PHASE_OTHER);
    override_audit_finish(&audit, call->exec.progress);
    return ok;
}

char *command_output_for(const Call *call, const char *input_path, bool is_series,
                         const char *ending) {
    if (call->general->output)
        return text_format("%s", call->general->output);
    char *stem = file_series_stem(input_path, is_series),
         *path = text_format("out/%s%s", stem, ending);
    free(stem);
    return path;
}

bool command_claim(const Call *call, const char *path, OwnershipTest *is_ours, Error *error) {
    return file_guard_claim(path, call->general->output ? NULL : is_ours, error);
}

bool command_save_keyframes(Call *call, Error *error) {
    char *path = command_output(call, ".tpk");
    bool ok = command_check_extension(path, ".tpk", error) &&
              (call->general->output ? file_guard_claim(path, NULL, error)
                                     : run_file_claim(path, &call->source, NULL, error)) &&
              run_cache_update(&call->source, path, &call->exec, error);
    if (ok)
        command_announce(call, path);
    free(path);
    return ok;
}

bool command_check_extension(const char *path, const char *extension, Error *error) {
    return path_has_extension(path, extension) || path_is_stream(path) ||
           FAIL(error, "%s: this output's name must end in %s", path, extension);
}

void command_announce(const Call *call, const char *path) {
    if (!call->general->quiet && !path_is_stream(path))
        puts(path);
}
