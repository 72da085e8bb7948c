#include "tools/view/session/file_watch.h"

#include "core/base/path.h"
#include "io/trajectory/file_series.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

// Some file systems keep times to 2 s.
enum { COARSE_SECONDS = 3, MAX_HASHED_BYTES = 256 << 10 };

static Hash hash_series(const char *pattern) {
    TextList files = {0};
    Error unused;
    file_series_list(&pattern, 1, &files, &unused);
    Hash hash = {0};
    for (size_t i = 0; i < files.count; i++)
        hash = hash_combine(hash, hash_text(files.items[i]));
    text_list_free(&files);
    return hash;
}

static Hash hash_content(int descriptor, size_t size) {
    void *content = memory_new(size, 1);
    ssize_t got = pread(descriptor, content, size, 0);
    Hash hash = hash_bytes(content, got > 0 ? (size_t)got : 0);
    free(content);
    return hash;
}

// Returns whether it has changed. Opening the file makes NFS ask its server, which stat does not.
static bool update(WatchedFile *file) {
    WatchedFile old = *file;
    file->status = file_series_is_pattern(file->path) ? hash_series(file->path) : (Hash){0};
    file->content = (Hash){0};
    int descriptor =
        path_is_stream(file->path) ? -1 : open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    Hash content = old.content;
    if (descriptor >= 0 && fstat(descriptor, &status) == 0 && status.st_size > 0) {
        int64_t parts[] = {(int64_t)status.st_dev, (int64_t)status.st_ino, status.st_size,
                           status.st_mtim.tv_sec,  status.st_mtim.tv_nsec, status.st_ctim.tv_sec,
                           status.st_ctim.tv_nsec};
        file->status = hash_bytes(parts, sizeof parts);
        bool is_new = llabs(time(NULL) - status.st_ctim.tv_sec) <= COARSE_SECONDS;
        if ((is_new || hash_is_set(old.content)) && status.st_size <= MAX_HASHED_BYTES) {
            content = hash_content(descriptor, (size_t)status.st_size);
            file->content = is_new ? content : (Hash){0};
        }
    }
    if (descriptor >= 0)
        close(descriptor);
    return !hash_equal(file->status, old.status) ||
           (hash_is_set(old.content) && !hash_equal(content, old.content));
}

void file_watch_add(FileWatch *watch, const char *path) {
    if (strcmp(path, "-") == 0 || path_is_stream(path))
        return;
    WatchedFile file = {text_format("%s", path)};
    update(&file);
    ARRAY_PUSH(watch->files, file);
}

bool file_watch_poll(FileWatch *watch, size_t count, bool *is_incomplete) {
    bool has_changed = false;
    for (size_t i = 0; i <= count && i < watch->files.count; i++) {
        size_t index = i ? 1 + watch->next++ % (watch->files.count - 1) : 0;
        WatchedFile *file = &watch->files.items[index];
        if (update(file)) {
            has_changed = true;
            *is_incomplete = !hash_is_set(file->status);
        }
    }
    return has_changed;
}

void file_watch_free(FileWatch *watch) {
    for (size_t i = 0; i < watch->files.count; i++)
        free(watch->files.items[i].path);
    free(watch->files.items);
    *watch = (FileWatch){0};
}
