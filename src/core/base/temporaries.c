// A temporary file is called .NAME.topple-MACHINE-PROCESS-ATTEMPT.tmp, and is locked while open.
#include "core/base/temporaries.h"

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

#define MARK ".topple-"

// Locks do not reach across every network file system, so another machine's files get this long.
enum { FOREIGN_GRACE_SECONDS = 24 * 3600 };

// A signal handler can reach nothing but globals. Whoever empties a place owns its path.
static _Atomic(char *) open_paths[POOL_MAX_THREADS + 16];
static atomic_bool is_abandoned;

static bool swap_path(char *old, char *new) {
    for (size_t i = 0; i < COUNT_OF(open_paths); i++) {
        char *expected = old;
        if (open_paths[i] == old && atomic_compare_exchange_strong(&open_paths[i], &expected, new))
            return true;
    }
    return false;
}

void temporary_forget(char *path) {
    if (path && (swap_path(path, NULL) || !is_abandoned))
        free(path);
}

void temporaries_abandon(void) {
    is_abandoned = true;
    for (size_t i = 0; i < COUNT_OF(open_paths); i++) {
        const char *path = atomic_exchange(&open_paths[i], NULL);
        if (path)
            unlink(path);
    }
}

// Process ids mean the same only on one host, and in one container.
static long machine_code(void) {
    char name[256] = "";
    gethostname(name, sizeof name - 1);
    struct stat processes = {0};
    stat("/proc/self/ns/pid", &processes);
    return (long)(hash_join(hash_text(name), (Hash){0, processes.st_ino}).low & INT_MAX);
}

int temporary_create(const char *destination, char **path) {
    const char *name = path_name(destination);
    for (int attempt = 0; !is_abandoned; attempt++) {
        *path = text_format("%.*s.%.100s" MARK "%ld-%ld-%d.tmp", (int)(name - destination),
                            destination, name, machine_code(), (long)getpid(), attempt);
        swap_path(NULL, *path);
        int descriptor = open(*path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0) {
            flock(descriptor, LOCK_EX | LOCK_NB);
            return descriptor;
        }
        int cause = errno;
        temporary_forget(*path);
        *path = NULL;
        errno = cause;
        if (cause != EEXIST)
            return -1;
    }
    errno = EINTR;
    return -1;
}

static bool read_name(const char *name, long *cpu, long *process) {
    const char *at = NULL;
    for (const char *mark = strstr(name, MARK); mark; mark = strstr(mark + 1, MARK))
        at = mark + strlen(MARK);
    long attempt;
    return name[0] == '.' && at && text_take_count(&at, INT_MAX, cpu) && *at++ == '-' &&
           text_take_count(&at, INT_MAX, process) && *at++ == '-' &&
           text_take_count(&at, INT_MAX, &attempt) && strcmp(at, ".tmp") == 0;
}

static bool is_orphan(int folder, const char *name) {
    long cpu, process;
    if (!read_name(name, &cpu, &process))
        return false;
    int descriptor = openat(folder, name, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    struct stat status;
    bool has_died = cpu == machine_code() && getpgid((pid_t)process) < 0 && errno == ESRCH;
    bool is_old =
        fstat(descriptor, &status) == 0 && time(NULL) - status.st_mtime > FOREIGN_GRACE_SECONDS;
    bool is_free = has_died || (is_old && flock(descriptor, LOCK_EX | LOCK_NB) == 0);
    close(descriptor);
    return is_free;
}

void temporaries_sweep(const char *folder) {
    DIR *directory = opendir(folder);
    if (!directory)
        return;
    int descriptor = dirfd(directory);
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (is_orphan(descriptor, entry->d_name))
            unlinkat(descriptor, entry->d_name, 0);
    closedir(directory);
}
