#include "tools/batch/batch_outputs.h"

#include "core/base/checksum_comment.h"
#include "core/base/file_guard.h"
#include "core/base/path.h"
#include "tools/movie/frame_ownership.h"
#include "tools/movie/movie_ownership.h"

#include <sys/stat.h>

static bool check_file_type(const char *path, bool is_folder, Error *error) {
    struct stat status;
    return stat(path, &status) != 0 ||
           (is_folder ? S_ISDIR(status.st_mode) : S_ISREG(status.st_mode)) ||
           FAIL(error, "%s: a %s is needed here, but something else has that name", path,
                is_folder ? "folder" : "file");
}

// The caller checks that a figure is topple's own.
bool job_check_outputs(const Batch *batch, const Job *job, Error *error) {
    JobType type = job->entry->type;
    char *path = batch_path(batch, job->file), *folder = batch_path(batch, job->folder);
    bool ok = check_file_type(path, false, error);
    if (type == JOB_STILL)
        ok = ok && file_guard_check(path, frame_is_ours, error);
    // A job removes its frames past the film's end, and does not know the other jobs' inputs.
    if (type == JOB_MOVIE)
        ok = ok && check_file_type(folder, true, error) &&
             file_guard_check(path, movie_is_ours, error) &&
             frame_folder_check_no_input(folder, error) &&
             frame_folder_check_replaceable(folder, (FrameRange){0, job->frames, 1}, error);
    free(folder);
    free(path);
    return ok;
}

static bool has_marker(const char *path, const char *marker, const char *what, Error *why) {
    return file_guard_has_marker(path, marker) || FAIL(why, "it is not a batch's %s", what);
}

static bool log_is_ours(const char *path, Error *why) {
    return has_marker(path, " job, into /", "log", why) ||
           has_marker(path, " jobs, into /", "log", why);
}

static bool result_is_ours(const char *path, Error *why) {
    return has_marker(path, "\"up_to_date\":", "result", why) &&
           has_marker(path, "\"pending\":", "result", why);
}

static bool gallery_is_ours(const char *path, Error *why) {
    return has_marker(path, "<a href=\"" BATCH_LOG "\">log</a> &middot;", "gallery", why) &&
           checksum_comment_check(path, why);
}

bool batch_claim_own_files(const Batch *batch, Error *error) {
    // A budget.json that does not parse stops the batch when it is read.
    static const struct {
        const char *name;
        OwnershipTest *is_ours;
    } files[] = {{BATCH_LOG, log_is_ours},
                 {BATCH_RESULT, result_is_ours},
                 {BATCH_GALLERY, gallery_is_ours},
                 {BATCH_BUDGET, NULL}};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(files); i++) {
        char *path = batch_path(batch, files[i].name);
        ok = file_guard_claim(path, files[i].is_ours, error);
        free(path);
    }
    return ok;
}
