#include "tools/figure/figure_cache.h"

#include "core/base/checksum_comment.h"
#include "core/base/file_guard.h"
#include "core/base/output_file.h"
#include "core/base/path.h"
#include "draw/fonts.h"
#include "draw/page.h"
#include "tools/movie/fingerprint.h"

bool figure_cache_fingerprint(const ParameterSweep *sweep, Hash *fingerprint, Error *error) {
    *fingerprint = (Hash){0};
    Hash joined = hash_combine(sweep->request->options_hash, fonts_hash(true));
    for (size_t i = 0; i < sweep->cases.count; i++) {
        const Source *source = &sweep->cases.items[i].source;
        PngStamp stamp;
        if (!sweep->exec->cache_folder || motion_fingerprint_needs_run(source))
            return true;
        if (!fingerprint_film(source, &stamp, error))
            return false;
        joined = hash_combine(joined, stamp.fingerprint);
    }
    *fingerprint = joined;
    return true;
}

static char *sidecar_path(const ExecContext *exec, const char *path) {
    return text_format("%s/%s.made", exec->cache_folder, path_basename(path));
}

// Joins the fingerprint with the file as it is now. False if either is unknown.
static bool hash_state(const char *path, Hash fingerprint, HashText *state) {
    Bytes content = {0};
    Error ignored;
    bool is_known = hash_is_set(fingerprint) && !path_is_stream(path) &&
                    path_read_file(path, SIZE_MAX, &content, &ignored);
    if (is_known)
        *state = hash_to_text(hash_combine(fingerprint, hash_bytes(content.items, content.count)));
    free(content.items);
    return is_known;
}

bool figure_cache_is_current(const ExecContext *exec, const char *path, Hash fingerprint) {
    HashText state;
    if (exec->force || !hash_state(path, fingerprint, &state))
        return false;
    char *sidecar = sidecar_path(exec, path);
    Bytes stored = {0};
    Error ignored;
    bool is_current = path_read_file(sidecar, HASH_DIGITS, &stored, &ignored) &&
                      stored.count == HASH_DIGITS &&
                      memcmp(stored.items, state.text, HASH_DIGITS) == 0;
    free(stored.items);
    free(sidecar);
    return is_current;
}

bool figure_is_ours(const char *path, Error *why) {
    // The start of the settings in a PNG and in an SVG, and a PDF's metadata.
    static const char *const markers[] = {
        "{\"figure\":", "{&quot;figure&quot;:", "/Creator (topple)"};
    if (path_has_extension(path, ".csv"))
        return FAIL(why, "a table does not show whether it was edited");
    // A program that saves an SVG anew may drop the checksum comment, but starts the file
    // otherwise.
    if (path_has_extension(path, ".svg") && !file_guard_starts_with(path, SVG_START))
        return FAIL(why, "it is not a figure that topple made, or it was edited");
    for (size_t i = 0; i < COUNT_OF(markers); i++)
        if (file_guard_has_marker(path, markers[i]))
            return checksum_comment_check(path, why);
    return FAIL(why, "it is not a figure that topple made");
}

static bool sidecar_is_ours(const char *path, Error *why) {
    Bytes content = {0};
    bool ok = path_read_file(path, HASH_DIGITS, &content, why);
    ARRAY_PUSH(content, 0);
    ok = ok && strspn((const char *)content.items, "0123456789abcdef") == content.count - 1;
    free(content.items);
    return ok || FAIL(why, "it is not a figure's fingerprint");
}

bool figure_cache_claim(const ExecContext *exec, const char *path, Error *error) {
    if (!exec->cache_folder)
        return true;
    char *sidecar = sidecar_path(exec, path);
    bool ok = file_guard_claim(sidecar, sidecar_is_ours, error);
    free(sidecar);
    return ok;
}

bool figure_cache_save(const ExecContext *exec, const char *path, Hash fingerprint, Error *error) {
    HashText state;
    if (!hash_state(path, fingerprint, &state))
        return true;
    char *sidecar = sidecar_path(exec, path);
    bool ok = output_file_save(sidecar, state.text, HASH_DIGITS, error);
    free(sidecar);
    return ok;
}
