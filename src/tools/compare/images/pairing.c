// Walks both folders, sorts their PNGs in natural order, and merges the lists.
#include "tools/compare/images/pairing.h"

#include "core/base/path.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

typedef struct {
    const char *root;
    struct stat other_root; // skipped, if it lies inside this one
    const Progress *progress;
    Arena *arena;
    StringList names;
} FolderWalk;

static bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool walk_folder(FolderWalk *walk, const char *subfolder, Error *error);

static bool visit(FolderWalk *walk, const char *name, Error *error) {
    char *path = path_join(walk->root, name);
    struct stat target, link_status;
    bool ok = true;
    if (stat(path, &target) != 0 || !S_ISDIR(target.st_mode)) {
        if (path_has_extension(name, ".png"))
            ARRAY_PUSH(walk->names, arena_copy_text(walk->arena, name, strlen(name)));
    } else if (lstat(path, &link_status) == 0 && S_ISLNK(link_status.st_mode)) {
        progress_warn(walk->progress, WARNING_INCOMPLETE, "%s: leaving out this link to a folder",
                      path);
    } else if (!is_same_file(&target, &walk->other_root)) {
        ok = walk_folder(walk, name, error);
    }
    free(path);
    return ok;
}

static bool walk_folder(FolderWalk *walk, const char *subfolder, Error *error) {
    char *folder = path_join(walk->root, subfolder);
    DIR *directory = opendir(folder);
    bool ok = directory || FAIL(error, "%s: cannot open this folder: %s", folder, strerror(errno));
    while (ok) {
        errno = 0;
        const struct dirent *entry = readdir(directory);
        if (!entry) {
            ok = !errno || FAIL(error, "%s: cannot read this folder: %s", folder, strerror(errno));
            break;
        }
        char *name = path_join(subfolder, entry->d_name);
        ok = entry->d_name[0] == '.' || visit(walk, name, error);
        free(name);
    }
    if (directory)
        closedir(directory);
    free(folder);
    return ok;
}

static int compare_names(const void *a, const void *b) {
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static void merge(Comparison *comparison, const StringList *references,
                  const StringList *new_names) {
    ARRAY_RESERVE(comparison->pairs, references->count);
    for (size_t i = 0, j = 0; i < references->count || j < new_names->count;) {
        int order = i == references->count ? 1
                    : j == new_names->count
                        ? -1
                        : compare_names(&references->items[i], &new_names->items[j]);
        PairKind kind = order < 0 ? PAIR_MISSING : order > 0 ? PAIR_EXTRA : PAIR_MEASURED;
        ARRAY_PUSH(comparison->pairs,
                   (ImagePair){order < 0 ? references->items[i] : new_names->items[j], kind});
        i += order <= 0;
        j += order >= 0;
    }
}

static bool list_folders(Comparison *comparison, const struct stat roots[SIDES], bool has_reference,
                         const Progress *progress, Error *error) {
    FolderWalk walks[SIDES];
    bool ok = true;
    for (PairSide side = 0; side < SIDES; side++) {
        FolderWalk *walk = &walks[side];
        *walk = (FolderWalk){comparison->paths[side], roots[!side], progress, &comparison->names};
        ARRAY_RESERVE(walk->names, 1);
        ok = ok && ((side == SIDE_REFERENCE && !has_reference) || walk_folder(walk, "", error));
        qsort(walk->names.items, walk->names.count, sizeof *walk->names.items, compare_names);
    }
    merge(comparison, &walks[SIDE_REFERENCE].names, &walks[SIDE_NEW].names);
    for (PairSide side = 0; side < SIDES; side++)
        free(walks[side].names.items);
    return ok && (comparison->pairs.count ||
                  FAIL(error, "nothing to compare: %s and %s are empty of PNG files",
                       comparison->paths[SIDE_REFERENCE], comparison->paths[SIDE_NEW]));
}

bool pairing_list(Comparison *comparison, const Progress *progress, Error *error) {
    const char *const *paths = comparison->paths;
    struct stat roots[SIDES] = {0};
    bool has_reference = true;
    for (PairSide side = 0; side < SIDES; side++) {
        if (stat(paths[side], &roots[side]) == 0)
            continue;
        if (side == SIDE_NEW || errno != ENOENT || !comparison->may_lack_reference)
            return FAIL(error, "%s: cannot open: %s%s", paths[side], strerror(errno),
                        side == SIDE_REFERENCE && errno == ENOENT
                            ? "; --update makes the first references"
                            : "");
        has_reference = false;
    }
    bool of_folders = comparison->of_folders = S_ISDIR(roots[SIDE_NEW].st_mode);
    if (has_reference && S_ISDIR(roots[SIDE_REFERENCE].st_mode) != of_folders)
        return FAIL(error, "%s is a folder but %s is not; give two PNGs or two folders",
                    paths[of_folders], paths[!of_folders]);
    if (of_folders)
        return list_folders(comparison, roots, has_reference, progress, error);
    ARRAY_PUSH(comparison->pairs, (ImagePair){path_basename(paths[SIDE_NEW]),
                                              has_reference ? PAIR_MEASURED : PAIR_EXTRA});
    return true;
}

// Like realpath, but its last parts need not exist yet. The caller frees it.
static char *canonical_path(const char *path) {
    char *resolved = realpath(*path ? path : ".", NULL);
    const char *name = path_basename(path);
    if (resolved || !*path || strcmp(path, "/") == 0)
        return resolved ? resolved : text_format("/");
    char *parent = text_format("%.*s", (int)(name - path) - (name > path + 1), path);
    char *base = canonical_path(parent);
    if (strcmp(name, "..") == 0)
        resolved = text_format("%.*s", (int)(path_basename(base) - base), base);
    else
        resolved = path_join(base, strcmp(name, ".") == 0 ? "" : name);
    for (size_t end = strlen(resolved); end > 1 && resolved[end - 1] == '/'; end--)
        resolved[end - 1] = '\0';
    free(parent);
    free(base);
    return resolved;
}

bool pairing_check_output(const Comparison *comparison, const char *output, Error *error) {
    char *target = canonical_path(output);
    bool ok = true;
    for (PairSide side = 0; ok && side < SIDES; side++) {
        char *input = canonical_path(comparison->paths[side]);
        size_t length = strlen(input);
        if (strncmp(target, input, length) == 0 && (!target[length] || target[length] == '/'))
            ok = FAIL(error, "%s: this output would overwrite or join what is compared, %s", output,
                      comparison->paths[side]);
        free(input);
    }
    free(target);
    return ok;
}
