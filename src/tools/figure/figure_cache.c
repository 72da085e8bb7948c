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
    Hash joined = hash_combine(sweep->request->options_hash, fonts_hash(FONTS_FALLBACK));
    for (size_t i = 0; i < sweep->cases.count; i++) {
        const Source *source = &sweep->cases.items[i].source;
        PngStamp stamp;
        if (!sweep->exec->cache_folder || motion_fingerprint_needs_run(source))
            return true;
        if (!fingerprint_film(source, &stamp, error))
            return false;
        joined = hash_combine(joined, fingerprint_with_shots(&stamp));
    }
    *fingerprint = joined;
    return true;
}

static char *sidecar_path(const char *folder, const char *path) {
    return text_format("%s/%s.made", folder, path_basename(path));
}

// A sidecar has the hash of the fingerprint and the file together. A table's then has that of the
// file alone, as CSV has no place for a checksum.
enum { SIDECAR_BYTES = 2 * HASH_DIGITS };

static bool hash_file(const char *path, Hash *hash) {
    Bytes content = {0};
    Error ignored;
    bool is_known = !path_is_stream(path) && path_read_file(path, SIZE_MAX, &content, &ignored);
    *hash = hash_bytes(content.items, content.count);
    free(content.items);
    return is_known;
}

static bool sidecar_has(const char *folder, const char *path, size_t offset, Hash hash) {
    char *sidecar = sidecar_path(folder, path);
    Bytes stored = {0};
    Error ignored;
    bool has = path_read_file(sidecar, SIDECAR_BYTES, &stored, &ignored) &&
               stored.count >= offset + HASH_DIGITS &&
               memcmp(stored.items + offset, hash_to_text(hash).text, HASH_DIGITS) == 0;
    free(stored.items);
    free(sidecar);
    return has;
}

bool figure_cache_is_current(const ExecContext *exec, const char *path, Hash fingerprint) {
    Hash content;
    return !exec->force && hash_is_set(fingerprint) && hash_file(path, &content) &&
           sidecar_has(exec->cache_folder, path, 0, hash_combine(fingerprint, content));
}

bool figure_cache_made_table(const char *folder, const char *path) {
    Hash content;
    return folder && path_has_extension(path, ".csv") && hash_file(path, &content) &&
           sidecar_has(folder, path, HASH_DIGITS, content);
}

bool figure_is_ours(const char *path, Error *why) {
    // The start of the settings in a PNG and in an SVG, and a PDF's metadata.
    static const char *const markers[] = {
        "{\"figure\":", "{&quot;figure&quot;:", "/Creator (topple)"};
    if (path_has_extension(path, ".csv"))
        return FAIL(why, "it is not a table that this batch made, or it was edited");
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
    bool ok = path_read_file(path, SIDECAR_BYTES, &content, why);
    ARRAY_PUSH(content, 0);
    ok = ok && strspn((const char *)content.items, "0123456789abcdef") == content.count - 1;
    free(content.items);
    return ok || FAIL(why, "it is not a figure's fingerprint");
}

bool figure_cache_claim(const ExecContext *exec, const char *path, Error *error) {
    if (!exec->cache_folder)
        return true;
    char *sidecar = sidecar_path(exec->cache_folder, path);
    bool ok = file_guard_claim(sidecar, sidecar_is_ours, error);
    free(sidecar);
    return ok;
}

bool figure_cache_save(const ExecContext *exec, const char *path, Hash fingerprint, Error *error) {
    bool is_table = path_has_extension(path, ".csv");
    Hash content;
    if (!exec->cache_folder || !(is_table || hash_is_set(fingerprint)) ||
        !hash_file(path, &content))
        return true;
    char *sidecar = sidecar_path(exec->cache_folder, path);
    char *state = text_format("%s%s", hash_to_text(hash_combine(fingerprint, content)).text,
                              is_table ? hash_to_text(content).text : "");
    bool ok = output_file_save(sidecar, state, strlen(state), error);
    free(state);
    free(sidecar);
    return ok;
}
