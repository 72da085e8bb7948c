// Inputs are known by inode, so that no other name or link reaches them; outputs by their paths.
#include "core/base/file_guard.h"

#include "core/base/path.h"
#include "core/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MARKER_SEARCH_BYTES = 1 << 16 };

typedef struct {
    dev_t device;
    ino_t inode;
    char *path; // absolute, as a batch changes the current folder
} InputFile;

typedef struct {
    char *path; // a folder's ends in a slash
    OwnershipTest *is_ours;
} OutputClaim;

static struct {
    pthread_mutex_t lock;
    bool is_enabled, force;
    void *inputs; // a tsearch tree of InputFile
    ARRAY(OutputClaim) claims;
    InputObserver *observer;
    void *observer_context;
} guard = {PTHREAD_MUTEX_INITIALIZER};

void file_guard_enable(bool force) {
    guard.is_enabled = true;
    guard.force = force;
}

static int compare_inputs(const void *first, const void *second) {
    const InputFile *a = first, *b = second;
    return a->inode != b->inode ? (a->inode < b->inode ? -1 : 1)
                                : (a->device > b->device) - (a->device < b->device);
}

void file_guard_observe_inputs(InputObserver *observer, void *context) {
    pthread_mutex_lock(&guard.lock);
    guard.observer = observer;
    guard.observer_context = context;
    pthread_mutex_unlock(&guard.lock);
}

void file_guard_add_input(const char *path) {
    pthread_mutex_lock(&guard.lock);
    if (guard.observer)
        guard.observer(guard.observer_context, path);
    pthread_mutex_unlock(&guard.lock);
    bool is_stdin = strcmp(path, "-") == 0;
    struct stat status;
    if ((is_stdin ? fstat(STDIN_FILENO, &status) : stat(path, &status)) != 0 ||
        !S_ISREG(status.st_mode) || !guard.is_enabled)
        return;
    InputFile *input = memory_new(1, sizeof *input);
    *input = (InputFile){status.st_dev, status.st_ino, is_stdin ? NULL : realpath(path, NULL)};
    pthread_mutex_lock(&guard.lock);
    InputFile **node = memory_require(tsearch(input, &guard.inputs, compare_inputs));
    InputFile *old = *node;
    *node = input;
    pthread_mutex_unlock(&guard.lock);
    if (old != input) {
        free(old->path);
        free(old);
    }
}

// If an editor has saved the input anew meanwhile, its old inode may have gone to an output.
static bool is_input(const char *path, const struct stat *status) {
    pthread_mutex_lock(&guard.lock);
    InputFile **node =
        tfind(&(InputFile){status->st_dev, status->st_ino}, &guard.inputs, compare_inputs);
    bool found = node && (!(*node)->path || path_is_same_file((*node)->path, path));
    pthread_mutex_unlock(&guard.lock);
    return found;
}

// As a power cut can leave a file.
static bool is_all_zeros(const char *path) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    int byte = 0;
    while (byte == 0)
        byte = getc_unlocked(file);
    bool found = feof(file);
    fclose(file);
    return found;
}

static bool is_replaceable(const char *path, OwnershipTest *is_ours, Error *why) {
    struct stat link;
    if (lstat(path, &link) == 0 && S_ISLNK(link.st_mode))
        return FAIL(why, "it is a link to another file");
    if (access(path, R_OK) != 0)
        return FAIL(why, "it cannot be read: %s", strerror(errno));
    return is_ours(path, why) || is_all_zeros(path);
}

bool file_guard_check(const char *path, OwnershipTest *is_ours, Error *error) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    if (is_input(path, &status))
        return FAIL(error,
                    "%s: this is an input, so it cannot be the output too; choose another name",
                    path);
    if (!is_ours || !guard.is_enabled || guard.force || status.st_size == 0)
        return true;
    Error why;
    return is_replaceable(path, is_ours, &why) ||
           FAIL(error,
                "%s: not replaced, because %.500s. Move it away, choose another name for the "
                "output, or replace it with --force",
                path, why.message);
}

static void add_claim(OutputClaim claim) {
    pthread_mutex_lock(&guard.lock);
    ARRAY_PUSH(guard.claims, claim);
    pthread_mutex_unlock(&guard.lock);
}

bool file_guard_claim(const char *path, OwnershipTest *is_ours, Error *error) {
    if (!file_guard_check(path, is_ours, error))
        return false;
    add_claim((OutputClaim){text_format("%s", path), NULL});
    return true;
}

void file_guard_claim_folder(const char *folder, OwnershipTest *is_ours) {
    add_claim((OutputClaim){path_join(folder, ""), is_ours});
}

static bool is_unclaimed(const char *path, Error *why) {
    (void)path;
    return FAIL(why, "it was not named as an output");
}

bool file_guard_permits(const char *path, Error *error) {
    OwnershipTest *is_ours = is_unclaimed;
    size_t longest = 0;
    pthread_mutex_lock(&guard.lock);
    for (size_t i = 0; i < guard.claims.count; i++) {
        const OutputClaim *claim = &guard.claims.items[i];
        size_t length = strlen(claim->path);
        if (length > longest && strncmp(path, claim->path, length) == 0 &&
            (!path[length] || claim->path[length - 1] == '/')) {
            longest = length;
            is_ours = claim->is_ours;
        }
    }
    pthread_mutex_unlock(&guard.lock);
    return file_guard_check(path, is_ours, error);
}

// A negative offset counts from the end.
static bool occurs_in(const char *path, off_t offset, size_t size, const char *text) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    offset += offset < 0 ? lseek(descriptor, 0, SEEK_END) : 0;
    char *block = memory_require(malloc(size));
    ssize_t got = pread(descriptor, block, size, offset < 0 ? 0 : offset);
    bool found = got > 0 && memmem(block, (size_t)got, text, strlen(text));
    free(block);
    close(descriptor);
    return found;
}

bool file_guard_has_marker(const char *path, const char *marker) {
    return occurs_in(path, 0, MARKER_SEARCH_BYTES, marker) ||
           occurs_in(path, -MARKER_SEARCH_BYTES, MARKER_SEARCH_BYTES, marker);
}

bool file_guard_starts_with(const char *path, const char *start) {
    return occurs_in(path, 0, strlen(start), start);
}
