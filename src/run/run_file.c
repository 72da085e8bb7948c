#include "run/run_file.h"

#include "core/base/file_guard.h"
#include "core/base/path.h"
#include "io/tpk/connectivity.h"
#include "io/tpk/format.h"
#include "io/trajectory/import_connectivity.h"
#include "run/motion_fingerprint.h"
#include "run/source_import.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/xattr.h>
#include <unistd.h>

// The extended attribute with source_path() of the source that the file was made from.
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

// The absolute path of the scene or of the trajectory's first file, or "" for a pipe. The caller
// frees it.
static char *source_path(const Source *source) {
    const char *first = source->import ? source->import->raw.files.items[0] : source->desc.name;
    first = strcmp(first, "-") == 0 ? "/dev/stdin" : first;
    char *absolute = path_is_stream(first) ? NULL : realpath(first, NULL);
    return absolute ? absolute : text_format("%s", "");
}

void run_file_record_source(const char *path, const Source *source) {
    char *origin = source_path(source);
    if (!path_is_stream(path))
        setxattr(path, SOURCE_ATTRIBUTE, origin, strlen(origin), 0);
    free(origin);
}

typedef struct {
    TpkReader reader;
    Model model;
    const Model *imported;
    size_t matched, states; // keyframes so far, and states of the next
    Frame frame;
    Bytes scratch;
} PrefixCheck;

static bool has_same_data(const PrefixCheck *check, const Frame *part) {
    const Frame *stored = &check->frame;
    size_t columns = check->model.values.count;
    columns = columns == check->imported->values.count ? columns : 0;
    bool same = check->states + part->states.count <= stored->states.count;
    for (size_t i = 0; same && i < part->states.count; i++) {
        const BodyState *old = &stored->states.items[check->states + i],
                        *new = &part->states.items[i];
        same = vec3_is_zero(vec3_sub(old->pose.position, new->pose.position));
        for (size_t k = 0; same && k < columns; k++) {
            double value = frame_value(stored, old, &check->model, k);
            same = value == frame_value(part, new, check->imported, k) || isnan(value);
        }
    }
    return same;
}

// A FrameSink, which stops the import at the first difference or the file's last keyframe.
static bool match_keyframe(void *context, const Frame *part, bool is_last, Error *error) {
    PrefixCheck *check = context;
    if ((!check->states && !tpk_read_frame(&check->reader, &check->model, check->matched,
                                           &check->scratch, &check->frame, error)) ||
        !has_same_data(check, part))
        return false;
    check->states += part->states.count;
    if (!is_last)
        return true;
    if (check->states != check->frame.states.count)
        return false;
    check->states = 0;
    return ++check->matched < check->reader.keyframes.count;
}

// Whether each of the file's keyframes has the import's bonds or faces, if it has any.
static bool has_same_lists(const PrefixCheck *check, const Import *import, ConnectivityKind kind) {
    if (!check->reader.lists[kind].count)
        return true;
    uint32_t first_id = (uint32_t)(check->imported->bodies.count - import->order.count);
    ConnectivityList old = {0};
    Indices new = {0};
    Error ignored;
    bool same = connectivity_has(&import->raw.connectivity, kind);
    for (size_t k = 0; same && k < check->reader.keyframes.count; k++)
        same = tpk_read_connectivity(&check->reader, &check->model, kind, k, &old, &ignored) &&
               import_connectivity_load(import, kind, k, first_id, &new, &ignored) &&
               old.ids.count == new.count &&
               (!new.count || memcmp(old.ids.items, new.items, new.count * sizeof *new.items) == 0);
    free(old.ids.items);
    free(new.items);
    return same;
}

// Whether the trajectory starts with all that the file holds, so that replacing it loses nothing.
static bool is_prefix_of_import(const char *path, const Source *source) {
    PrefixCheck check = {0};
    Error ignored = {""};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 || !tpk_reader_open(&check.reader, descriptor, path, &ignored))
        return false;
    Model model = source_import_stored_model(source);
    check.imported = &model;
    if (tpk_read_model(&check.reader, &check.model, &ignored))
        import_to_keyframes(source->import, &source->desc.scene, &model, &source->start, NULL,
                            (FrameSink){match_keyframe, &check}, &ignored);
    bool is_prefix = check.matched == check.reader.keyframes.count;
    for (ConnectivityKind kind = 0; kind < CONNECTIVITY_KINDS; kind++)
        is_prefix = is_prefix && has_same_lists(&check, source->import, kind);
    free(check.scratch.items);
    frame_free(&check.frame);
    model_free(&check.model);
    tpk_reader_close(&check.reader);
    return is_prefix;
}

static bool have_same_stem(const char *one, const char *other) {
    const char *a = path_basename(one), *b = path_basename(other);
    size_t length = (size_t)(path_extension(a) - a);
    return length == (size_t)(path_extension(b) - b) && strncmp(a, b, length) == 0;
}

// Whether the file is an earlier run for this same output, whose source is not lost with it.
static bool is_superseded(const char *path, RunFileInfo info, const Source *source,
                          bool made_the_frames) {
    if (!info.is_tpk || info.is_edited || (info.is_imported && !source->import))
        return false;
    char old[PATH_MAX + 1] = "", *new = source_path(source);
    bool has_source = getxattr(path, SOURCE_ATTRIBUTE, old, PATH_MAX) >= 0;
    // Where no file can have the attribute, the frames are the only evidence.
    bool source_remains = has_source ? access(old, F_OK) == 0 : errno == ENOTSUP && *new;
    bool superseded = made_the_frames && source_remains;
    if (info.is_imported)
        superseded =
            superseded || (*new &&strcmp(old, new) == 0) || is_prefix_of_import(path, source);
    else if (has_source)
        superseded = superseded || have_same_stem(old, new);
    else // a copy, or a file of an earlier release
        superseded = made_the_frames || have_same_stem(path, new) ||
                     !hash_is_set(info.provenance.scene) ||
                     hash_equal(info.provenance.scene, motion_fingerprint_provenance(source).scene);
    free(new);
    return superseded;
}

// Unlike no test at all, it leaves the guard to refuse a link.
static bool accept_any(const char *path, Error *why) {
    (void)path, (void)why;
    return true;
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
    if (is_same_run)
        return file_guard_claim(path, NULL, error);
    // A damaged file has no provenance to match with the frames.
    bool made_the_frames =
        frames_motion &&
        (has_motion ? ends_with(hash_to_text(info.provenance.motion).text, frames_motion)
                    : !info.is_edited);
    bool is_ours = is_superseded(path, info, source, made_the_frames);
    return file_guard_claim(path, is_ours ? accept_any : explain_refusal, error);
}
