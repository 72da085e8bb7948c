// Nothing here is an output, so the overwrite rule does not apply.
#include "core/base/scratch_folder.h"

#include "core/base/path.h"
#include "core/base/text.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

static bool fail_scratch(Error *error) {
    return FAIL(error, "cannot write a scratch file in %s: %s", path_scratch_folder(),
                strerror(errno));
}

bool scratch_folder_make(char **folder, Error *error) {
    char *parent = realpath(path_scratch_folder(), NULL),
         *path = parent ? path_join(parent, "topple-XXXXXX") : NULL;
    bool ok = (path && mkdtemp(path)) || fail_scratch(error);
    *folder = ok ? path : NULL;
    if (!ok)
        free(path);
    free(parent);
    return ok;
}

bool scratch_folder_append(const char *folder, const char *name, const void *data, size_t size,
                           Error *error) {
    char *path = path_join(folder, name),
         *parent = text_format("%.*s", (int)(path_basename(path) - path - 1), path);
    FILE *file = path_make_folders(parent, error) ? fopen(path, "abe") : NULL;
    bool ok = file && (!size || fwrite(data, size, 1, file) == 1);
    ok = (file && fclose(file) == 0 && ok) || fail_scratch(error);
    free(parent);
    free(path);
    return ok;
}

bool scratch_folder_link(const char *folder, const char *name, const char *target, Error *error) {
    char *path = path_join(folder, name);
    bool ok = symlink(target, path) == 0 || fail_scratch(error);
    free(path);
    return ok;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void scratch_folder_remove(char *folder) {
    enum { MAX_OPEN_FOLDERS = 8 };
    if (folder)
        nftw(folder, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    free(folder);
}
