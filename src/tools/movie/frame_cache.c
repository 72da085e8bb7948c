#include "tools/movie/frame_cache.h"

#include "core/base/path.h"
#include "core/base/pipeline.h"
#include "core/base/text.h"
#include "tools/movie/fingerprint.h"
#include "tools/movie/frame_file.h"

#include <unistd.h>

static const char *const STATE_NAMES[] = {"up to date", "missing", "damaged", "stale"};

typedef struct {
    FrameFile file;
    FrameState state;
    Error why; // it starts with the file's path
} ScanSlot;

typedef struct {
    const FrameStore *store;
    FrameRange range;
    const Progress *progress;
    ScanSlot *slots;
    FrameScan *scan;
} ScanJob;

static FrameState classify_stamp(const FrameStore *store, long frame, const PngStamp *found,
                                 const char *path, Error *why) {
    PngStamp expected = frame_store_stamp(store, frame);
    if (!hash_is_set(found->fingerprint)) {
        error_set(why, "%s: it has no fingerprint", path);
    } else if (!hash_equal(found->fingerprint, expected.fingerprint)) {
        char *parts = fingerprint_differences(&expected, found);
        error_set(why, "%s: %s changed", path, parts);
        free(parts);
    } else if (found->frame != frame) {
        error_set(why, "%s: it holds frame %ld", path, found->frame);
    } else if (memcmp(&found->shot, &expected.shot, sizeof expected.shot) != 0) {
        error_set(why, "%s: its shot changed", path);
    } else {
        return FRAME_CURRENT;
    }
    return FRAME_STALE;
}

// Reads only the file's metadata.
static FrameState classify_header(const FrameStore *store, long frame, const char *path,
                                  PngMetadata *metadata, Error *why) {
    if (access(path, F_OK) != 0 || path_is_stream(path)) {
        error_set(why, "%s", path);
        return FRAME_MISSING;
    }
    Image size = {0};
    return png_file_read_header(path, &size, metadata, why)
               ? classify_stamp(store, frame, &metadata->stamp, path, why)
               : FRAME_DAMAGED;
}

static FrameState classify_file(const FrameStore *store, long frame, FrameFile *file, Error *why) {
    char *path = frame_store_path(store, frame);
    FrameState state = classify_header(store, frame, path, &file->metadata, why);
    if (state == FRAME_CURRENT)
        state = frame_file_load(file, path, why)
                    ? classify_stamp(store, frame, &file->metadata.stamp, path, why)
                    : FRAME_DAMAGED;
    if (state == FRAME_CURRENT && !frame_file_is_intact(file)) {
        error_set(why, "%s: its pixels were changed", path);
        state = FRAME_DAMAGED;
    }
    free(path);
    return state;
}

static bool classify_item(void *context, size_t slot_index, size_t item, Error *error) {
    (void)error;
    const ScanJob *job = context;
    ScanSlot *slot = &job->slots[slot_index];
    slot->state =
        classify_file(job->store, frame_range_at(job->range, (long)item), &slot->file, &slot->why);
    return true;
}

static bool count_item(void *context, size_t slot_index, size_t item, Error *error) {
    ScanJob *job = context;
    const ScanSlot *slot = &job->slots[slot_index];
    if (slot->state != FRAME_CURRENT)
        ARRAY_PUSH(job->scan->outdated, (uint32_t)frame_range_at(job->range, (long)item));
    if (!job->scan->counts[slot->state]++)
        job->scan->first[slot->state] = slot->why;
    return progress_update(job->progress, "checking", (long)item, job->range.count, error);
}

void frame_cache_explain(const FrameStore *store, const FrameScan *scan, const Progress *progress) {
    long current = scan->counts[FRAME_CURRENT], total = current + (long)scan->outdated.count;
    if (scan->counts[FRAME_MISSING] == total)
        return;
    if (current && store->still)
        progress_note(progress, "%s: up to date", store->still);
    else if (current)
        progress_note(progress, "%s: %ld of %ld frames are up to date", store->folder, current,
                      total);
    for (FrameState state = FRAME_MISSING; state < FRAME_STATE_COUNT; state++) {
        long count = scan->counts[state];
        if (count)
            progress_note(progress, "rendering %ld %s frame%s %s", count, STATE_NAMES[state],
                          count == 1 ? "," : "s, such as", scan->first[state].message);
    }
}

bool frame_cache_scan(const FrameStore *store, FrameRange range, const ExecContext *exec,
                      FrameScan *scan, Error *error) {
    if (exec->force) {
        for (long i = 0; i < range.count; i++)
            ARRAY_PUSH(scan->outdated, (uint32_t)frame_range_at(range, i));
        return true;
    }
    size_t slots = exec_frame_slots(exec, (size_t)range.count, TYPICAL_FRAME_FILE_BYTES);
    ScanJob job = {store, range, exec->progress, memory_new(slots, sizeof(ScanSlot)), scan};
    Pipeline pipeline = {(size_t)range.count, slots, classify_item, count_item, &job};
    bool ok = pipeline_run(&pipeline, exec->cpu.pool, error);
    for (size_t i = 0; i < slots; i++)
        frame_file_free(&job.slots[i].file);
    free(job.slots);
    return ok;
}

bool frame_cache_has(const FrameStore *store, long frame) {
    FrameFile file = {0};
    Error why;
    FrameState state = classify_file(store, frame, &file, &why);
    frame_file_free(&file);
    return state == FRAME_CURRENT;
}

bool frame_cache_replaces_others(const FrameStore *store, const Indices *frames) {
    FrameState state = FRAME_MISSING;
    for (size_t i = 0; state <= FRAME_MISSING && i < frames->count; i++) {
        char *path = frame_store_path(store, frames->items[i]);
        PngMetadata metadata;
        Error why;
        state = classify_header(store, frames->items[i], path, &metadata, &why);
        free(path);
    }
    return state > FRAME_MISSING;
}

bool frame_cache_verify(const FrameStore *store, FrameRange range, Error *error) {
    bool ok = true;
    for (long i = 0; ok && i < range.count; i++) {
        long frame = frame_range_at(range, i);
        char *path = frame_store_path(store, frame);
        PngMetadata metadata;
        ok = classify_header(store, frame, path, &metadata, error) == FRAME_CURRENT ||
             path_is_stream(path);
        free(path);
    }
    return ok || FAIL_PREFIXED(error, "another process removed or replaced a frame meanwhile; give "
                                      "each film a folder of its own: ");
}

long frame_cache_film_length(const FrameStore *store, long frame) {
    char *path = frame_store_path(store, frame);
    PngMetadata metadata;
    Error why;
    bool is_current = classify_header(store, frame, path, &metadata, &why) == FRAME_CURRENT;
    free(path);
    return is_current ? metadata.stamp.frames : 0;
}
