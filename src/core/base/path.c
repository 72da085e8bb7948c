// Path manipulation, mkdir -p, and reading a whole file.
#include "core/base/path.h"

#include "core/base/text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

const char *path_basename(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_extension(const char *path) {
    const char *name = path_basename(path);
    const char *dot = strrchr(name, '.');
    return dot && dot != name ? dot : name + strlen(name);
}

bool path_has_extension(const char *path, const char *extension) {
    return strcasecmp(path_extension(path), extension) == 0;
}

char *path_with_extension(const char *path, const char *extension) {
    return text_format("%.*s%s", (int)(path_extension(path) - path), path, extension);
}

char *path_join(const char *folder, const char *name) {
    return text_format("%s%s%s", folder, *path_basename(folder) ? "/" : "", name);
}

bool path_is_stream(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

int path_dirname_length(const char *path) {
    bool is_piped = path_is_stream(path) || strcmp(path, "/dev/stdin") == 0;
    return is_piped ? 0 : (int)(path_basename(path) - path);
}

bool path_is_same_file(const char *one, const char *other) {
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

const char *path_scratch_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static bool make_folder(const char *folder, Error *error) {
    if (mkdir(folder, 0777) == 0)
        return true;
    int cause = errno;
    struct stat status;
    if (stat(folder, &status) != 0)
        return FAIL(error, "%s: cannot make this folder: %s", folder, strerror(cause));
    return S_ISDIR(status.st_mode) ||
           FAIL(error, "%s: a folder is needed here, but a file has that name", folder);
}

bool path_make_folders(const char *folder, Error *error) {
    char *partial = text_format("%s/", folder);
    bool ok = true;
    for (char *slash = strchr(partial + 1, '/'); ok && slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        ok = make_folder(partial, error);
        *slash = '/';
    }
    free(partial);
    return ok;
}

bool path_read_file(const char *path, size_t max_bytes, Bytes *content, Error *error) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return FAIL(error, "%s: cannot open: %s", path, strerror(errno));
    struct stat status = {0};
    bool too_large = fstat(fileno(file), &status) == 0 && (size_t)status.st_size > max_bytes;
    enum { BLOCK_BYTES = 1 << 16 };
    if (!too_large)
        ARRAY_RESERVE(*content, content->count + (size_t)status.st_size + BLOCK_BYTES);
    while (!too_large && !feof(file) && !ferror(file)) {
        ARRAY_RESERVE(*content, content->count + BLOCK_BYTES);
        content->count +=
            fread(content->items + content->count, 1, content->capacity - content->count, file);
        too_large = content->count > max_bytes;
    }
    int cause = ferror(file) ? errno : 0;
    fclose(file);
    if (too_large)
        return FAIL(error, "%s: larger than the limit of %zu MB", path, max_bytes >> 20);
    return !cause || FAIL(error, "%s: cannot read: %s", path, strerror(cause));
}
