// Atomic file replacement: write to a temporary file, then rename.
#include "core/base/output_file.h"

#include "core/base/file_guard.h"
#include "core/base/path.h"
#include "core/base/temp_file.h"
#include "core/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACL_ATTRIBUTE "system.posix_acl_access"

enum { MAX_DIRTY_BYTES = 1 << 24 };

static bool fail_from_errno(const OutputFile *file, Error *error) {
    return FAIL(error, "%s: cannot write: %s", file->name, strerror(errno));
}

// Takes ownership of a descriptor. If it is negative, reports errno.
static bool open_stream(OutputFile *file, int descriptor, Error *error) {
    if (descriptor >= 0) {
        file->stream = memory_require(fdopen(descriptor, "wb"));
        return true;
    }
    fail_from_errno(file, error);
    output_file_discard(file);
    return false;
}

static char *parent_folder(const char *path) {
    return path_basename(path) == path
               ? text_format(".")
               : text_format("%.*s", (int)(path_basename(path) - path), path);
}

static bool make_parent_folders(const char *path, Error *error) {
    char *parent = parent_folder(path);
    bool ok = path_make_folders(parent, error);
    free(parent);
    return ok;
}

// Gives the temporary file the owner, ACL and mode of the file that it will replace, as far as this
// user may and the file system can.
static void copy_permissions(const OutputFile *file, mode_t extra_bits) {
    struct stat old;
    if (stat(file->destination, &old) != 0)
        return;
    int descriptor = fileno(file->stream);
    mode_t mode = old.st_mode & ACCESSPERMS;
    char acl[4096];
    ssize_t acl_bytes = getxattr(file->destination, ACL_ATTRIBUTE, acl, sizeof acl);
    if (acl_bytes > 0)
        fsetxattr(descriptor, ACL_ATTRIBUTE, acl, (size_t)acl_bytes, 0);
    // One group's rights must not pass to another.
    if (fchown(descriptor, old.st_uid, old.st_gid) != 0 &&
        fchown(descriptor, (uid_t)-1, old.st_gid) != 0)
        mode &= (mode_t)~S_IRWXG | (mode & S_IRWXO) << 3;
    fchmod(descriptor, mode | extra_bits);
}

bool output_file_open(OutputFile *file, const char *path, Error *error) {
    *file = (OutputFile){0};
    if (!file_guard_permits(path, error) || !make_parent_folders(path, error))
        return false;
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!exists && errno != ENOENT)
        return FAIL(error, "%s: cannot write: %s", path, strerror(errno));
    if (exists && S_ISDIR(status.st_mode))
        return FAIL(error, "%s: cannot write a file here, because it is a folder", path);
    file->name = text_format("%s", path);
    if (path_is_stream(path))
        return open_stream(file, open(path, O_WRONLY | O_CLOEXEC), error);
    char *resolved = realpath(path, NULL);
    file->destination = resolved ? resolved : text_format("%s", path);
    if (!open_stream(file, temp_file_create(file->destination, &file->temporary), error))
        return false;
    // A private file stays so while it is written, but FFmpeg must be able to open it by name.
    copy_permissions(file, S_IRUSR | S_IWUSR);
    return true;
}

bool output_file_open_log(const char *path, FILE **stream, Error *error) {
    if (!file_guard_permits(path, error))
        return false;
    *stream = fopen(path, "ae");
    return *stream || FAIL(error, "%s: cannot write: %s", path, strerror(errno));
}

bool output_file_open_scratch(OutputFile *file, Error *error) {
    const char *folder = path_scratch_folder();
    *file = (OutputFile){.name = text_format("a scratch file in %s (see TMPDIR)", folder)};
    char *pattern = path_join(folder, "topple-XXXXXX");
    bool ok = open_stream(file, mkstemp(pattern), error);
    if (ok)
        unlink(pattern);
    free(pattern);
    return ok;
}

bool output_file_open_stdout(OutputFile *file, Error *error) {
    *file = (OutputFile){.name = text_format("standard output")};
    return open_stream(file, dup(STDOUT_FILENO), error);
}

// Starts write-back of dirty pages, and drops clean ones from the page cache. A long run then
// neither fills the memory with cache nor waits for it all in the final fsync.
static void start_write_back(OutputFile *file) {
    file->dirty_bytes = 0;
#ifdef POSIX_FADV_DONTNEED
    posix_fadvise(fileno(file->stream), 0, 0, POSIX_FADV_DONTNEED);
#endif
}

bool output_file_write(OutputFile *file, const void *data, size_t size, Error *error) {
    if (size && fwrite(data, 1, size, file->stream) != size)
        return fail_from_errno(file, error);
    file->dirty_bytes += size;
    if (file->temporary && file->dirty_bytes > MAX_DIRTY_BYTES)
        start_write_back(file);
    return true;
}

bool output_file_flush(OutputFile *file, Error *error) {
    return fflush(file->stream) == 0 || fail_from_errno(file, error);
}

bool output_file_sync(OutputFile *file, Error *error) {
    bool ok = fflush(file->stream) == 0 && (!file->temporary || fsync(fileno(file->stream)) == 0);
    return ok || fail_from_errno(file, error);
}

bool output_file_commit(OutputFile *file, Error *error) {
    if (file->temporary)
        copy_permissions(file, 0);
    // On a full disk a small file may fail only here.
    bool ok = fclose(file->stream) == 0;
    file->stream = NULL;
    ok = ok && (!file->temporary || rename(file->temporary, file->destination) == 0);
    if (ok) {
        temp_file_release(file->temporary);
        file->temporary = NULL;
    } else {
        fail_from_errno(file, error);
    }
    output_file_discard(file);
    return ok;
}

void output_file_discard(OutputFile *file) {
    if (file->stream)
        fclose(file->stream);
    if (file->temporary)
        unlink(file->temporary);
    free(file->name);
    free(file->destination);
    temp_file_release(file->temporary);
    *file = (OutputFile){0};
}

bool output_file_remove(const char *path, Error *error) {
    return file_guard_permits(path, error) &&
           (unlink(path) == 0 || errno == ENOENT ||
            FAIL(error, "%s: cannot remove: %s", path, strerror(errno)));
}

bool output_file_probe(const char *path, Error *error) {
    if (path_is_stream(path))
        return true; // opening and closing a pipe would end its reader
    OutputFile file;
    bool ok = output_file_open(&file, path, error);
    output_file_discard(&file);
    return ok;
}

void output_file_remove_stale(const char *path) {
    char *folder = parent_folder(path);
    if (!path_is_stream(path))
        temp_file_remove_stale(folder);
    free(folder);
}

bool output_file_save(const char *path, const void *data, size_t size, Error *error) {
    OutputFile file;
    bool ok = output_file_open(&file, path, error) && output_file_write(&file, data, size, error) &&
              output_file_sync(&file, error) && output_file_commit(&file, error);
    output_file_discard(&file);
    return ok;
}
