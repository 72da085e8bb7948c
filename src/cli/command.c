#include "cli/command.h"

#include "core/base/file_guard.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "io/trajectory/file_series.h"
#include "run/run_file.h"

char *command_output(const Call *call, const char *extension) {
    if (call->options->output)
        return text_format("%s", call->options->output);
    char *stem = file_series_stem(call->options->input, call->options->more_inputs.count > 0);
    char *name = text_format("%s%s", stem, extension);
    free(stem);
    char *path = path_join("out", name);
    free(name);
    return path;
}

bool command_claim(const Call *call, const char *path, OwnershipTest *is_ours, Error *error) {
    return file_guard_claim(path, call->options->output ? NULL : is_ours, error);
}

bool command_claim_keyframes(const Call *call, const char *path, Error *error) {
    return command_check_extension(path, ".tpk", error) &&
           (call->options->output ? file_guard_claim(path, NULL, error)
                                  : run_file_claim(path, call->input, NULL, error));
}

VideoQuality command_video_quality(const Call *call) {
    VideoQuality quality = call->options->quality;
    quality.progress = call->exec->progress;
    return quality;
}

bool command_check_extension(const char *path, const char *extension, Error *error) {
    return path_has_extension(path, extension) || path_is_stream(path) ||
           FAIL(error, "%s: this output's name must end in %s", path, extension);
}

void command_announce(const Call *call, const char *path) {
    if (!call->options->quiet && !path_is_stream(path))
        puts(path);
}
