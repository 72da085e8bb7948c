// A few converted streams, found by their tasks and checked against their files' stamps.
#include "io/trajectory/converter_cache.h"

#include "core/base/file_guard.h"
#include "core/base/path.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    Hash key; // unset if the entry is empty
    ConverterInputs inputs;
    int streams[CONVERTER_TASKS];
} CachedConversion;

static CachedConversion entries[8];
static size_t next_entry;
// The cache only saves time, so a thread that finds it in use does without.
static atomic_flag is_in_use = ATOMIC_FLAG_INIT;

static Hash add_stamp(Hash stamp, const char *path) {
    struct stat status = {0};
    stat(path, &status);
    int64_t facts[] = {(int64_t)status.st_dev, (int64_t)status.st_ino, status.st_size,
                       status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    return hash_combine(stamp, hash_bytes(facts, sizeof facts));
}

void converter_inputs_add(ConverterInputs *inputs, const char *path) {
    file_guard_add_input(path);
    ARRAY_PUSH(inputs->paths, text_format("%s", path));
    inputs->stamp = add_stamp(inputs->stamp, path);
    inputs->has_pipe |= strcmp(path, "-") == 0 || path_is_stream(path);
}

static Hash key_of(const ConverterTask *tasks) {
    Hasher hasher = {0};
    for (const ConverterTask *task = tasks; task < tasks + CONVERTER_TASKS; task++) {
        hasher_add_text(&hasher, task->format ? task->format->keyword : NULL);
        for (size_t i = 0; task->format && i < task->files->count; i++)
            hasher_add_text(&hasher, task->files->items[i]);
    }
    return hasher_finish(&hasher);
}

static bool is_current(const ConverterInputs *inputs) {
    Hash stamp = {0};
    for (size_t i = 0; i < inputs->paths.count; i++)
        stamp = add_stamp(stamp, inputs->paths.items[i]);
    return hash_equal(stamp, inputs->stamp);
}

// Unlike a copy of the descriptor, this has an offset of its own.
static int reopen(int descriptor) {
    char *path = text_format("/proc/self/fd/%d", descriptor);
    int opened = open(path, O_RDONLY | O_CLOEXEC);
    free(path);
    return opened;
}

static bool hand_out(const CachedConversion *entry, ConverterTask *tasks) {
    bool ok = true;
    for (int i = 0; i < CONVERTER_TASKS; i++)
        if (tasks[i].format)
            ok &= (tasks[i].stream = reopen(entry->streams[i])) >= 0;
    if (!ok)
        converter_close_streams(tasks);
    for (size_t i = 0; ok && i < entry->inputs.paths.count; i++)
        file_guard_add_input(entry->inputs.paths.items[i]);
    return ok;
}

bool converter_cache_find(ConverterTask *tasks) {
    Hash key = key_of(tasks);
    bool found = false;
    if (atomic_flag_test_and_set(&is_in_use))
        return false;
    for (size_t i = 0; !found && i < COUNT_OF(entries); i++)
        found = hash_equal(entries[i].key, key) && is_current(&entries[i].inputs) &&
                hand_out(&entries[i], tasks);
    atomic_flag_clear(&is_in_use);
    return found;
}

static void empty_entry(CachedConversion *entry) {
    for (int i = 0; hash_is_set(entry->key) && i < CONVERTER_TASKS; i++)
        if (entry->streams[i] >= 0)
            close(entry->streams[i]);
    text_list_free(&entry->inputs.paths);
    *entry = (CachedConversion){0};
}

void converter_cache_add(const ConverterTask *tasks, ConverterInputs *inputs) {
    if (inputs->has_pipe || atomic_flag_test_and_set(&is_in_use))
        return;
    CachedConversion *entry = &entries[next_entry++ % COUNT_OF(entries)];
    empty_entry(entry);
    *entry = (CachedConversion){key_of(tasks), *inputs};
    *inputs = (ConverterInputs){0};
    for (int i = 0; i < CONVERTER_TASKS; i++)
        entry->streams[i] = tasks[i].format ? fcntl(tasks[i].stream, F_DUPFD_CLOEXEC, 0) : -1;
    atomic_flag_clear(&is_in_use);
}

void converter_cache_clear(void) {
    if (atomic_flag_test_and_set(&is_in_use))
        return;
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        empty_entry(&entries[i]);
    atomic_flag_clear(&is_in_use);
}
