#include "run/run_file.h"

#include "core/base/file_guard.h"
#include "core/base/path.h"
#include "io/tpk/format.h"
#include "io/trajectory/import.h"
#include "run/motion_fingerprint.h"

#include <fcntl.h>
#include <sys/xattr.h>
#include <unistd.h>

#define SOURCE_ATTRIBUTE "user.topple.source"

typedef struct {
    bool is_tpk, is_imported;
    bool is_edited;           // complete and undamaged, but not as topple wrote it
    TpkProvenance provenance; // zero if it is edited, damaged or cut short
} RunFileInfo;

// A damaged file cannot be parsed, but one flipped bit or a lost tail leaves it recognisable.
static RunFileInfo inspect_damaged(const char *path) {
    static const char start[] = TPK_SIGNATURE "HEAD";
    Bytes content = {0};
    Error ignored;
    size_t matches = 0, length = strlen(start);
    if (path_read_file(path, SIZE_MAX, &content, &ignored))
        for (size_t i = 0; i < length && i < content.count; i++)
            matches += content.items[i] == (uint8_t)start[i];
    bool is_tpk = matches + 1 >= length;
    bool is_imported = is_tpk && memmem(content.items, content.count, "ORIG", 4);
    free(content.items);
    return (RunFileInfo){is_tpk, is_imported};
}

static bool is_undamaged(const TpkReader *reader) {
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
    info.is_edited = tpk_read_provenance(&reader, &info.provenance, &frames, &ignored) &&
                     reader.complete && !hash_is_set(info.provenance.program) &&
                     is_undamaged(&reader);
    tpk_reader_close(&reader);
    return info;
}

// An OwnershipTest for a file that run_file_claim has not found to be this output's own.
static bool explain_refusal(const char *path, Error *why) {
    RunFileInfo info = inspect(path);
    return FAIL(why, "%s",
                !info.is_tpk       ? "it is not a keyframe file"
                : info.is_imported ? "it holds another imported run, which may be the only copy"
                : info.is_edited   ? "it was edited, or written by another program"
                                   : "it holds the run of another scene");
}

SourceTag run_file_source_tag(const Source *source) {
    const char *first = source->import ? source->import->raw.files.items[0] : source->desc.name;
    bool is_piped = strcmp(first, "-") == 0 || path_is_stream(first);
    char *absolute = is_piped ? NULL : realpath(first, NULL);
    Hash rows = source->import ? source->import->raw.rows_hash : (Hash){0};
    SourceTag tag;
    snprintf(tag.text, sizeof tag.text, "%s%s", hash_to_text(rows).text, absolute ? absolute : "");
    free(absolute);
    return tag;
}

void run_file_record_source(const char *path, const SourceTag *tag) {
    if (!path_is_stream(path))
        setxattr(path, SOURCE_ATTRIBUTE, tag->text, strlen(tag->text), 0);
}

// Whether the file is an earlier run for this same output, whose source is not lost with it.
static bool is_superseded(const char *path, RunFileInfo info, const Source *source,
                          bool made_the_frames) {
    if (!info.is_tpk || info.is_edited || (info.is_imported && !source->import))
        return false;
    SourceTag old = {""}, new = run_file_source_tag(source);
    const char *old_path = old.text + HASH_DIGITS, *new_path = new.text + HASH_DIGITS;
    // A copy or a file system may have dropped the attribute.
    if (getxattr(path, SOURCE_ATTRIBUTE, old.text, sizeof old.text - 1) < HASH_DIGITS)
        return !info.is_imported || (made_the_frames && *new_path);
    bool has_same_name = strcmp(path_basename(old_path), path_basename(new_path)) == 0;
    bool source_remains = access(old_path, F_OK) == 0;
    if (!info.is_imported)
        return has_same_name || (made_the_frames && source_remains);
    return memcmp(old.text, new.text, HASH_DIGITS) == 0 ||
           (*old_path && (strcmp(old_path, new_path) == 0 ||
                          (made_the_frames && (source_remains || has_same_name))));
}

static bool ends_with(const char *text, const char *end) {
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

bool run_file_claim(const char *path, const Source *source, const char *frames_motion,
                    Error *error) {
    if (path_is_stream(path) || access(path, F_OK) != 0)
        return file_guard_claim(path, NULL, error);
    RunFileInfo info = inspect(path);
    bool has_motion = hash_is_set(info.provenance.motion);
    bool is_same_run = has_motion && hash_equal(info.provenance.motion,
                                                motion_fingerprint_provenance(source).motion);
    // A damaged file has no provenance to match with the frames.
    bool made_the_frames =
        frames_motion &&
        (has_motion ? ends_with(hash_to_text(info.provenance.motion).text, frames_motion)
                    : !info.is_edited);
    bool is_ours = is_same_run || is_superseded(path, info, source, made_the_frames);
    return file_guard_claim(path, is_ours ? NULL : explain_refusal, error);
}
