#include "run/run_cache.h"

#include "core/base/file_guard.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/model/piece.h"
#include "io/tpk/pieces.h"
#include "run/motion_fingerprint.h"
#include "run/run_file.h"
#include "run/run_warnings.h"
#include "run/simulate.h"
#include "run/source_import.h"
#include "run/version.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

// If it passes, the source's model has its pieces.
static bool check_entry(Source *source, const TpkReader *reader, Hash motion,
                        TpkProvenance *provenance, Error *why) {
    Hash frames;
    if (!reader->complete)
        return FAIL(why, "%s: unfinished: it was cut short", reader->name);
    if (!tpk_read_provenance(reader, provenance, &frames, why))
        return false;
    if (!hash_is_set(provenance->program))
        return FAIL(why, "%s: stale: it has no fingerprint, or was edited", reader->name);
    if (!hash_equal(provenance->program, version_hash()))
        return FAIL(why, "%s: stale: topple's version changed", reader->name);
    if (!hash_equal(provenance->motion, motion))
        return FAIL(why, "%s: stale: the %s changed", reader->name,
                    source->import ? "trajectory" : "physics");
    Model *model = &source->desc.model;
    if (tpk_read_pieces(reader, model, why) && tpk_verify(reader, model, why))
        return true;
    model_drop_pieces(model);
    return false;
}

// Opens the file only if it holds that motion, complete and undamaged. `why` is empty for a plain
// cache miss.
static bool open_entry(Source *source, const char *path, Hash motion, TpkReader *reader,
                       TpkProvenance *provenance, Error *why) {
    bool is_cacheable = hash_is_set(motion) && !path_is_stream(path);
    int descriptor = is_cacheable ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return FAIL(why, "%s", "");
    if (!tpk_reader_open(reader, descriptor, path, why))
        return false;
    if (check_entry(source, reader, motion, provenance, why))
        return true;
    tpk_reader_close(reader);
    return false;
}

static bool load_entry(Source *source, const char *path, Hash motion, const ExecContext *exec,
                       Error *why) {
    TpkReader reader;
    TpkProvenance provenance;
    if (!open_entry(source, path, motion, &reader, &provenance, why))
        return false;
    progress_note(exec->progress, "%s: has this motion already, so nothing is simulated", path);
    source_adopt_keyframes(source, reader);
    return true;
}

bool run_cache_try_load(Source *source, const char *path, const ExecContext *exec) {
    Error why;
    return source->kind != SOURCE_KEYFRAMES && !exec->force && access(path, F_OK) == 0 &&
           load_entry(source, path, motion_fingerprint(source), exec, &why);
}

static void explain_miss(const Source *source, const Error *why, const ExecContext *exec) {
    if (*why->message)
        progress_note(exec->progress, "%s; %s again", why->message,
                      source->import ? "importing" : "simulating");
}

static bool rewrite_scene(const Source *source, const char *path, const TpkReader *old,
                          TpkProvenance provenance, Error *error) {
    OutputFile file;
    if (!output_file_open(&file, path, error))
        return false;
    TpkWriter writer;
    Model model = source_import_stored_model(source);
    bool ok = tpk_writer_begin(&writer, &file, &source->desc.scene, &source->scene_text,
                               &source->desc.assets, &model, error) &&
              tpk_writer_copy_frames(&writer, old, error) &&
              tpk_writer_add_provenance(&writer, provenance, error) &&
              tpk_writer_finish(&writer, error) && output_file_sync(&file, error) &&
              output_file_commit(&file, error);
    tpk_writer_free(&writer);
    output_file_discard(&file);
    return ok;
}

static bool update_entry(Source *source, const char *path, const ExecContext *exec, Error *error) {
    output_file_remove_stale(path);
    TpkProvenance wanted = motion_fingerprint_provenance(source), found;
    TpkReader reader;
    Error why = {""};
    if (exec->force || !open_entry(source, path, wanted.motion, &reader, &found, &why)) {
        explain_miss(source, &why, exec);
        return simulate_source(source, path, INFINITY, exec, error);
    }
    bool is_current = hash_equal(found.scene, wanted.scene);
    progress_note(exec->progress, "%s: %s", path,
                  is_current ? "up to date" : "only the look changed, so nothing is simulated");
    bool ok = is_current || rewrite_scene(source, path, &reader, wanted, error);
    source_adopt_keyframes(source, reader);
    return ok;
}

bool run_cache_update(Source *source, const char *path, const ExecContext *exec, Error *error) {
    if (!update_entry(source, path, exec, error))
        return false;
    run_file_record_source(path, source);
    return true;
}

char *run_cache_path(const char *folder, Hash motion) {
    char *name = text_format("%.16s.tpk", hash_to_text(motion).text);
    char *path = path_join(folder, name);
    free(name);
    return path;
}

// Each run has a byte of one lock file. Where locks do not work, a run is only simulated twice.
static int lock_entry(const char *folder, Hash motion) {
    char *path = path_join(folder, ".lock");
    int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    free(path);
    struct flock byte = {.l_type = F_WRLCK, .l_start = (off_t)(motion.low >> 34), .l_len = 1};
    if (descriptor >= 0)
        fcntl(descriptor, F_SETLKW, &byte);
    return descriptor;
}

static bool load_or_simulate_locked(Source *source, const char *path, Hash motion,
                                    const ExecContext *exec, Error *error) {
    // The name is the hash of the content, so no other file can have it.
    if (!path_make_folders(exec->cache_folder, error) || !file_guard_claim(path, NULL, error))
        return false;
    int lock = lock_entry(exec->cache_folder, motion);
    output_file_remove_stale(path);
    Error why;
    bool ok = load_entry(source, path, motion, exec, &why);
    if (!ok) {
        explain_miss(source, &why, exec);
        ok = run_warnings_simulate(source, path, exec, error);
    }
    if (lock >= 0)
        close(lock);
    return ok;
}

bool run_cache_load_or_simulate(Source *source, double until, const ExecContext *exec,
                                Error *error) {
    Hash motion = motion_fingerprint(source);
    if (!hash_is_set(motion))
        return simulate_source(source, NULL, until, exec, error);
    char *path = run_cache_path(exec->cache_folder, motion);
    Error why;
    bool can_be_saved = source->scene_text.count > 0;
    bool ok = load_entry(source, path, motion, exec, &why) ||
              (can_be_saved ? load_or_simulate_locked(source, path, motion, exec, error)
                            : simulate_source(source, NULL, until, exec, error));
    free(path);
    return ok;
}
