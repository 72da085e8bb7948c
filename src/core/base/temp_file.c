// A temporary file is called .NAME.topple-HOST-PID-ATTEMPT.tmp, and is locked while open.
#include "core/base/temp_file.h"

#include "core/base/hash.h"
#include "core/base/path.h"
#include "core/base/pool.h"
#include "core/base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define NAME_TAG ".topple-"

// Locks do not reach across every network file system, so another machine's files get this long.
enum { FOREIGN_GRACE_SECONDS = 24 * 3600 };

// A signal handler can reach nothing but globals. Whoever empties a slot owns its path.
static _Atomic(char *) open_paths[POOL_MAX_THREADS + 16];
static atomic_bool is_exiting;

static bool swap_path(char *old, char *new) {
    for (size_t i = 0; i < COUNT_OF(open_paths); i++) {
        char *expected = old;
        if (open_paths[i] == old && atomic_compare_exchange_strong(&open_paths[i], &expected, new))
            return true;
    }
    return false;
}

void temp_file_release(char *path) {
    if (path && (swap_path(path, NULL) || !is_exiting))
        free(path);
}

void temp_file_remove_all(void) {
    is_exiting = true;
    for (size_t i = 0; i < COUNT_OF(open_paths); i++) {
        const char *path = atomic_exchange(&open_paths[i], NULL);
        if (path)
            unlink(path);
    }
}

// A PID is meaningful only on one host, and in one PID namespace.
static long host_id(void) {
    char name[256] = "";
    gethostname(name, sizeof name - 1);
    struct stat pid_namespace = {0};
    stat("/proc/self/ns/pid", &pid_namespace);
    return (long)(hash_combine(hash_text(name), (Hash){0, pid_namespace.st_ino}).low & INT_MAX);
}

int temp_file_create(const char *destination, char **path) {
    const char *name = path_basename(destination);
    for (int attempt = 0; !is_exiting; attempt++) {
        *path = text_format("%.*s.%.100s" NAME_TAG "%ld-%ld-%d.tmp", (int)(name - destination),
                            destination, name, host_id(), (long)getpid(), attempt);
        swap_path(NULL, *path);
        int descriptor = open(*path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0) {
            flock(descriptor, LOCK_EX | LOCK_NB);
            return descriptor;
        }
        int cause = errno;
        temp_file_release(*path);
        *path = NULL;
        errno = cause;
        if (cause != EEXIST)
            return -1;
    }
    errno = EINTR;
    return -1;
}

static bool parse_name(const char *name, long *host, long *pid) {
    const char *at = NULL;
    for (const char *tag = strstr(name, NAME_TAG); tag; tag = strstr(tag + 1, NAME_TAG))
        at = tag + strlen(NAME_TAG);
    long attempt;
    return name[0] == '.' && at && text_parse_count(&at, INT_MAX, host) && *at++ == '-' &&
           text_parse_count(&at, INT_MAX, pid) && *at++ == '-' &&
           text_parse_count(&at, INT_MAX, &attempt) && strcmp(at, ".tmp") == 0;
}

// A zombie has ended too. An orphan stays one until init reaps it, which in a container may be
// never.
static bool process_has_ended(long pid) {
    if (getpgid((pid_t)pid) < 0)
        return errno == ESRCH;
    char *path = text_format("/proc/%ld/stat", pid), line[256] = "";
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    free(path);
    bool is_read = descriptor >= 0 && read(descriptor, line, sizeof line - 1) > 0;
    if (descriptor >= 0)
        close(descriptor);
    const char *name_end = strrchr(line, ')');
    if (is_read && name_end)
        return name_end[2] == 'Z' || name_end[2] == 'X';
    return getpgid((pid_t)pid) < 0 && errno == ESRCH; // it may have been reaped meanwhile
}

static bool is_stale(int folder, const char *name) {
    long host, pid;
    if (!parse_name(name, &host, &pid))
        return false;
    int descriptor = openat(folder, name, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    struct stat status;
    bool has_died = host == host_id() && process_has_ended(pid);
    bool is_old =
        fstat(descriptor, &status) == 0 && time(NULL) - status.st_mtime > FOREIGN_GRACE_SECONDS;
    bool is_unused = has_died || (is_old && flock(descriptor, LOCK_EX | LOCK_NB) == 0);
    close(descriptor);
    return is_unused;
}

void temp_file_remove_stale(const char *folder) {
    DIR *directory = opendir(folder);
    if (!directory)
        return;
    int descriptor = dirfd(directory);
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (is_stale(descriptor, entry->d_name))
            unlinkat(descriptor, entry->d_name, 0);
    closedir(directory);
}
