#include "run/run_cache.h"

#include "core/base/file_guard.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "run/import.h"
#include "run/motion_fingerprint.h"
#include "run/run_file.h"
#include "run/run_warnings.h"
#include "run/simulate.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

TpkProvenance kept_run_seal(const Input *input) {
    Hash scene = hash_bytes(input->scene_text.items, input->scene_text.count);
    for (size_t i = 0; i < input->assets.files.count; i++)
        scene =
            hash_combine(scene, assets_hash_of(&input->assets, input->assets.files.items[i].name));
    return (TpkProvenance){fingerprint_program(), fingerprint_motion(input), scene};
}

static bool check_run(const Input *input, const TpkReader *reader, Hash motion,
                      TpkProvenance *provenance, Error *why) {
    Hash frames;
    if (!reader->complete)
        return FAIL(why, "%s: unfinished: it was cut short", reader->name);
    if (!tpk_read_provenance(reader, provenance, &frames, why))
        return false;
    if (!hash_is_set(provenance->program))
        return FAIL(why, "%s: stale: it has no fingerprint, or was edited", reader->name);
    if (!hash_equal(provenance->program, fingerprint_program()))
        return FAIL(why, "%s: stale: topple's version changed", reader->name);
    if (!hash_equal(provenance->motion, motion))
        return FAIL(why, "%s: stale: the %s changed", reader->name,
                    input->import ? "trajectory" : "physics");
    return tpk_verify(reader, &input->model, why);
}

// Opens the file only if it holds that motion, whole and sound. If there is nothing to be said of
// it, `why` is empty.
static bool open_run(const Input *input, const char *path, Hash motion, TpkReader *reader,
                     TpkProvenance *provenance, Error *why) {
    bool may_serve = hash_is_set(motion) && !path_is_stream(path);
    int descriptor = may_serve ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return FAIL(why, "%s", "");
    if (!tpk_reader_open(reader, descriptor, path, why))
        return false;
    if (check_run(input, reader, motion, provenance, why))
        return true;
    tpk_reader_close(reader);
    return false;
}

static bool take_run(Input *input, const char *path, Hash motion, const ExecContext *exec,
                     Error *why) {
    TpkReader reader;
    TpkProvenance provenance;
    if (!open_run(input, path, motion, &reader, &provenance, why))
        return false;
    progress_note(exec->progress, "%s: has this motion already, so nothing is simulated", path);
    input_take_keyframes(input, reader);
    return true;
}

bool kept_run_borrow(Input *input, const char *path, const ExecContext *exec) {
    Error why;
    return input->is_scene && !exec->forces && access(path, F_OK) == 0 &&
           take_run(input, path, fingerprint_motion(input), exec, &why);
}

static void say_why(const Input *input, const Error *why, const ExecContext *exec) {
    if (*why->message)
        progress_note(exec->progress, "%s; %s again", why->message,
                      input->import ? "importing" : "simulating");
}

static bool restyle(const Input *input, const char *path, const TpkReader *old,
                    TpkProvenance provenance, Error *error) {
    OutputFile file;
    if (!output_file_open(&file, path, error))
        return false;
    TpkWriter writer;
    Model model = import_stored_model(input);
    bool ok = tpk_writer_begin(&writer, &file, &input->scene, &input->scene_text, &input->assets,
                               &model, error) &&
              tpk_writer_copy_frames(&writer, old, error) &&
              tpk_writer_add_provenance(&writer, provenance, error) &&
              tpk_writer_finish(&writer, error) && output_file_sync(&file, error) &&
              output_file_commit(&file, error);
    tpk_writer_free(&writer);
    output_file_discard(&file);
    return ok;
}

static bool renew(Input *input, const char *path, const ExecContext *exec, Error *error) {
    output_file_remove_stale(path);
    TpkProvenance wanted = kept_run_seal(input), found;
    TpkReader reader;
    Error why = {""};
    if (exec->forces || !open_run(input, path, wanted.motion, &reader, &found, &why)) {
        say_why(input, &why, exec);
        return input_simulate_afresh(input, path, INFINITY, exec, error);
    }
    bool is_current = hash_equal(found.scene, wanted.scene);
    progress_note(exec->progress, "%s: %s", path,
                  is_current ? "up to date" : "only the look changed, so nothing is simulated");
    bool ok = is_current || restyle(input, path, &reader, wanted, error);
    input_take_keyframes(input, reader);
    return ok;
}

bool kept_run_renew(Input *input, const char *path, const ExecContext *exec, Error *error) {
    SourceTag source = run_file_source(input);
    if (!renew(input, path, exec, error))
        return false;
    run_file_record_source(path, &source);
    return true;
}

char *kept_run_path(const char *folder, Hash motion) {
    char *name = text_format("%.16s.tpk", hash_to_text(motion).text);
    char *path = path_join(folder, name);
    free(name);
    return path;
}

// Each run has a byte of one lock file. Where locks do not work, a run is only simulated twice.
static int wait_for_turn(const char *folder, Hash motion) {
    char *path = path_join(folder, ".lock");
    int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    free(path);
    struct flock byte = {.l_type = F_WRLCK, .l_start = (off_t)(motion.low >> 34), .l_len = 1};
    if (descriptor >= 0)
        fcntl(descriptor, F_SETLKW, &byte);
    return descriptor;
}

static bool take_or_make_run(Input *input, const char *path, Hash motion, const ExecContext *exec,
                             Error *error) {
    // The name is the hash of the content, so no other file can have it.
    if (!path_make_folders(exec->runs, error) || !file_guard_claim(path, NULL, error))
        return false;
    int lock = wait_for_turn(exec->runs, motion);
    output_file_remove_stale(path);
    Error why;
    bool ok = take_run(input, path, motion, exec, &why);
    if (!ok) {
        say_why(input, &why, exec);
        ok = run_warnings_simulate(input, path, exec, error);
    }
    if (lock >= 0)
        close(lock);
    return ok;
}

bool kept_run_share(Input *input, double until, const ExecContext *exec, Error *error) {
    Hash motion = fingerprint_motion(input);
    if (!hash_is_set(motion))
        return input_simulate_afresh(input, NULL, until, exec, error);
    char *path = kept_run_path(exec->runs, motion);
    Error why;
    bool can_be_saved = input->scene_text.count > 0;
    bool ok = take_run(input, path, motion, exec, &why) ||
              (can_be_saved ? take_or_make_run(input, path, motion, exec, error)
                            : input_simulate_afresh(input, NULL, until, exec, error));
    free(path);
    return ok;
}
