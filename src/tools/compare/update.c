#include "tools/compare/update.h"

#include "core/base/output_file.h"
#include "core/base/path.h"

#include <ctype.h>
#include <errno.h>
#include <unistd.h>

// How much of a name comes before the number that it ends in; 0 if it has no such two parts.
static size_t series_length(const char *name) {
    const char *end = path_extension(name), *start = end;
    while (start > name && isdigit((unsigned char)start[-1]))
        start--;
    return start < end ? (size_t)(start - name) : 0;
}

static bool is_in_series(const char *name, const char *member) {
    size_t length = series_length(member);
    return length && series_length(name) == length && strncmp(name, member, length) == 0;
}

// Names are in order, so a series lies together among those that start as it does.
static bool series_goes_on(const Comparison *comparison, const Pair *pair) {
    const Pair *first = comparison->pairs.items, *end = first + comparison->pairs.count;
    size_t length = series_length(pair->name);
    const Pair *other = pair;
    while (length && other > first && strncmp(other[-1].name, pair->name, length) == 0)
        other--;
    for (; length && other < end && strncmp(other->name, pair->name, length) == 0; other++)
        if (pair_has(other, SIDE_NEW) && is_in_series(other->name, pair->name))
            return true;
    return false;
}

static bool accept(const Comparison *comparison, const Pair *pair, Error *error) {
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

static bool remove_reference(const Comparison *comparison, const Pair *pair, Error *error) {
    char *path = comparison_path(comparison, pair, SIDE_REFERENCE);
    bool ok = unlink(path) == 0 || FAIL(error, "%s: cannot remove: %s", path, strerror(errno));
    free(path);
    return ok;
}

static bool check_acceptable(const Comparison *comparison, Error *error) {
    const char *reference = comparison->paths[SIDE_REFERENCE];
    if (!comparison_check_readable(comparison, error))
        return FAIL_WITHIN(error, "no reference was updated: ");
    if (comparison->counts[PAIR_MISSING] == comparison->pairs.count)
        return FAIL(error, "%s: nothing to accept: the folder is empty of PNG files",
                    comparison->paths[SIDE_NEW]);
    return comparison->of_folders || !comparison->counts[PAIR_EXTRA] ||
           path_has_extension(reference, ".png") ||
           FAIL(error, "%s: a new reference's name must end in .png", reference);
}

// Removals come last, so that a failure on the way loses nothing.
bool update_references(Comparison *comparison, bool prunes, const Progress *progress,
                       Error *error) {
    Pair *pairs = comparison->pairs.items;
    size_t count = comparison->pairs.count;
    bool ok = check_acceptable(comparison, error);
    for (size_t i = 0; ok && i < count; i++) {
        if (!pair_passes(&pairs[i]) && pair_has(&pairs[i], SIDE_NEW)) {
            ok = accept(comparison, &pairs[i], error);
            pairs[i].update = UPDATE_WRITTEN;
        }
        ok = ok && progress_update(progress, "updating", (long)i + 1, (long)count, error);
    }
    bool is_stale = false;
    for (size_t i = 0; ok && i < count; i++) {
        if (pairs[i].kind != PAIR_MISSING)
            continue;
        if (!i || pairs[i - 1].kind != PAIR_MISSING ||
            !is_in_series(pairs[i].name, pairs[i - 1].name))
            is_stale = prunes || series_goes_on(comparison, &pairs[i]);
        pairs[i].update = is_stale ? UPDATE_REMOVED : UPDATE_KEPT;
        ok = !is_stale || remove_reference(comparison, &pairs[i], error);
    }
    return ok;
}

bool update_has_settled(const Comparison *comparison) {
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        const Pair *pair = &comparison->pairs.items[i];
        if (!pair_passes(pair) && pair->update != UPDATE_WRITTEN && pair->update != UPDATE_REMOVED)
            return false;
    }
    return true;
}
