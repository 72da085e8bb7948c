#include "tools/compare/images/update.h"

#include "core/base/file_guard.h"
#include "core/base/output_file.h"
#include "core/base/path.h"

static bool copy_to_reference(const Comparison *comparison, const ImagePair *pair, Error *error) {
    char *from = comparison_path(comparison, pair, SIDE_NEW);
    char *to = comparison_path(comparison, pair, SIDE_REFERENCE);
    Bytes content = {0};
    bool ok =
        (!path_is_stream(from) || FAIL(error, "%s: --update needs a file, not a pipe", from)) &&
        path_read_file(from, SIZE_MAX, &content, error) &&
        output_file_save(to, content.items, content.count, error);
    free(content.items);
    free(from);
    free(to);
    return ok;
}

static bool remove_reference(const Comparison *comparison, const ImagePair *pair, Error *error) {
    char *path = comparison_path(comparison, pair, SIDE_REFERENCE);
    bool ok = output_file_remove(path, error);
    free(path);
    return ok;
}

static bool check_acceptable(const Comparison *comparison, Error *error) {
    const char *reference = comparison->paths[SIDE_REFERENCE];
    if (!comparison_check_readable(comparison, error))
        return FAIL_PREFIXED(error, "no reference was updated: ");
    if (comparison->counts[PAIR_MISSING] == comparison->pairs.count)
        return FAIL(error, "%s: nothing to accept: the folder is empty of PNG files",
                    comparison->paths[SIDE_NEW]);
    return comparison->of_folders || !comparison->counts[PAIR_EXTRA] ||
           path_has_extension(reference, ".png") ||
           FAIL(error, "%s: a new reference's name must end in .png", reference);
}

static bool check_writable(const Comparison *comparison, bool prunes, Error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < comparison->pairs.count; i++) {
        const ImagePair *pair = &comparison->pairs.items[i];
        char *path = comparison_path(comparison, pair, SIDE_REFERENCE);
        bool stays = pair_passes(pair) || (pair->kind == PAIR_MISSING && !prunes);
        ok = stays || file_guard_check(path, NULL, error);
        free(path);
    }
    return ok || FAIL_PREFIXED(error, "no reference was updated: ");
}

// Removals come last, so that a failure on the way loses nothing.
bool update_references(Comparison *comparison, bool prunes, const Progress *progress,
                       Error *error) {
    ImagePair *pairs = comparison->pairs.items;
    size_t count = comparison->pairs.count;
    bool ok = check_acceptable(comparison, error) && check_writable(comparison, prunes, error);
    // With --update the user has named the references as the output.
    if (comparison->of_folders)
        file_guard_claim_folder(comparison->paths[SIDE_REFERENCE], NULL);
    else
        ok = ok && (pair_passes(pairs) ||
                    file_guard_claim(comparison->paths[SIDE_REFERENCE], NULL, error));
    for (size_t i = 0; ok && i < count; i++) {
        if (!pair_passes(&pairs[i]) && pair_has(&pairs[i], SIDE_NEW)) {
            ok = copy_to_reference(comparison, &pairs[i], error);
            pairs[i].update = UPDATE_WRITTEN;
        }
        ok = ok && progress_update(progress, "updating", (long)i + 1, (long)count, error);
    }
    for (size_t i = 0; ok && i < count; i++) {
        if (pairs[i].kind != PAIR_MISSING)
            continue;
        pairs[i].update = prunes ? UPDATE_REMOVED : UPDATE_KEPT;
        ok = !prunes || remove_reference(comparison, &pairs[i], error);
    }
    return ok;
}

bool update_all_resolved(const Comparison *comparison) {
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        const ImagePair *pair = &comparison->pairs.items[i];
        if (!pair_passes(pair) && pair->update != UPDATE_WRITTEN && pair->update != UPDATE_REMOVED)
            return false;
    }
    return true;
}
