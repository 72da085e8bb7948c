#include "run/run_file.h"

#include "core/base/file_guard.h"
#include "core/base/path.h"
#include "io/tpk/format.h"
#include "io/trajectory/import.h"
#include "run/run_cache.h"

#include <fcntl.h>
#include <sys/xattr.h>
#include <unistd.h>

#define SOURCE_ATTRIBUTE "user.topple.source"

typedef struct {
    bool is_tpk, is_imported;
    bool is_edited; // whole and sound, but not as topple wrote it
    TpkSeal seal;   // zero if it is edited, damaged or cut short
} RunFileInfo;

// A damaged file cannot be parsed, but one flipped bit or a lost tail leaves it recognisable.
static RunFileInfo inspect_damaged(const char *path) {
    bool is_tpk = file_starts_with(path, TPK_SIGNATURE) ||
                  (file_has_marker(path, "HEAD") && file_has_marker(path, "SCEN"));
    Bytes content = {0};
    Error ignored;
    bool is_imported = is_tpk && (!path_read_file(path, SIZE_MAX, &content, &ignored) ||
                                  memmem(content.items, content.count, "ORIG", 4));
    free(content.items);
    return (RunFileInfo){is_tpk, is_imported};
}

static bool is_sound(const TpkReader *reader) {
    Model model = {0};
    Error ignored;
    bool ok = tpk_read_model(reader, &model, &ignored) && tpk_verify(reader, &model, &ignored);
    model_free(&model);
    return ok;
}

static RunFileInfo inspect(const char *path) {
    TpkReader reader;
    Error ignored;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 || !tpk_reader_open(&reader, descriptor, path, &ignored))
        return inspect_damaged(path);
    RunFileInfo info = {true, reader.findings_chunk.offset != 0};
    Hash frames;
    info.is_edited = tpk_read_seal(&reader, &info.seal, &frames, &ignored) && reader.complete &&
                     !hash_is_set(info.seal.program) && is_sound(&reader);
    tpk_reader_close(&reader);
    return info;
}

static bool is_simulated_run(const char *path, Error *why) {
    RunFileInfo info = inspect(path);
    if (!info.is_tpk)
        return FAIL(why, "it is not a keyframe file");
    if (info.is_imported)
        return FAIL(why, "it holds another imported run, which may be the only copy");
    return !info.is_edited || FAIL(why, "it was edited, or written by another program");
}

SourceTag run_file_source(const Input *input) {
    if (!input->import)
        return (SourceTag){""};
    const RawTrajectory *trajectory = &input->import->recording;
    const char *first = trajectory->files.items[0];
    bool is_piped = strcmp(first, "-") == 0 || path_is_stream(first);
    char *absolute = is_piped ? NULL : realpath(first, NULL);
    SourceTag tag;
    snprintf(tag.text, sizeof tag.text, "%s%s", hash_to_text(trajectory->rows_hash).text,
             absolute ? absolute : "");
    free(absolute);
    return tag;
}

void run_file_record_source(const char *path, const SourceTag *tag) {
    if (*tag->text && !path_is_stream(path))
        setxattr(path, SOURCE_ATTRIBUTE, tag->text, strlen(tag->text), 0);
}

// Without the attribute, which a copy or a file system may have dropped, only the frames can show
// that the file was made for this output.
static bool is_earlier_import(const char *path, const Input *input, bool made_the_frames) {
    SourceTag old = {""}, new = run_file_source(input);
    const char *old_path = old.text + HASH_DIGITS, *new_path = new.text + HASH_DIGITS;
    if (getxattr(path, SOURCE_ATTRIBUTE, old.text, sizeof old.text - 1) < HASH_DIGITS)
        return made_the_frames && *new_path;
    if (memcmp(old.text, new.text, HASH_DIGITS) == 0)
        return true;
    return *old_path && (strcmp(old_path, new_path) == 0 ||
                         (made_the_frames && (access(old_path, F_OK) == 0 ||
                                              !strcmp(path_name(old_path), path_name(new_path)))));
}

static bool ends_with(const char *text, const char *end) {
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

bool run_file_claim(const char *path, const Input *input, const char *frames_motion, Error *error) {
    if (path_is_stream(path) || access(path, F_OK) != 0)
        return file_guard_claim(path, NULL, error);
    RunFileInfo info = inspect(path);
    bool has_motion = hash_is_set(info.seal.motion);
    bool is_same_run = has_motion && hash_equal(info.seal.motion, kept_run_seal(input).motion);
    // A damaged file has no seal to match with the frames.
    bool made_the_frames =
        frames_motion && (has_motion ? ends_with(hash_to_text(info.seal.motion).text, frames_motion)
                                     : !info.is_edited);
    bool is_ours = is_same_run || (info.is_imported && !info.is_edited && input->import &&
                                   is_earlier_import(path, input, made_the_frames));
    return file_guard_claim(path, is_ours ? NULL : is_simulated_run, error);
}
