// A file is read before it is replaced if another frame wants it, so any order of shots works with
// two files in memory, and an interruption loses at most one frame.
#include "tools/movie/frame_renumber.h"

#include "core/base/file_guard.h"
#include "core/base/output_file.h"
#include "core/base/path.h"
#include "tools/movie/frame_file.h"
#include "tools/movie/frame_folder.h"

typedef struct {
    Hash picture; // the hash of its ShotStamp
    long frame;
    bool is_filled; // for a frame that is wanted
} NumberedPicture;

// Sorted by picture.
typedef ARRAY(NumberedPicture) NumberedPictures;

typedef struct {
    const FrameStore *store;
    NumberedPictures stored, wanted;
    FrameFile file, displaced;
    Bytes copy;
    long count;
} Renumbering;

static int compare_pictures(const void *a, const void *b) { return memcmp(a, b, sizeof(Hash)); }

static void sort_pictures(NumberedPictures *list) {
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, compare_pictures);
}

// The first that has the picture, or NULL.
static NumberedPicture *find_picture(const NumberedPictures *list, Hash picture) {
    size_t low = 0, high = list->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (compare_pictures(&list->items[middle], &picture) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < list->count && hash_equal(list->items[low].picture, picture) ? &list->items[low]
                                                                              : NULL;
}

// Zero if it is another film's.
static Hash picture_of(const FrameStore *store, const PngStamp *stamp) {
    return hash_equal(stamp->fingerprint, store->stamp.fingerprint) ? shot_stamp_hash(&stamp->shot)
                                                                    : (Hash){0};
}

static void list_stored(Renumbering *job) {
    FrameList list = frame_folder_list_canonical(job->store->folder);
    for (size_t i = 0; i < list.frames.count; i++) {
        long frame = list.frames.items[i].number;
        char *path = frame_store_path(job->store, frame);
        PngMetadata metadata;
        Error ignored;
        if (!path_is_stream(path) && png_file_read_header(path, &(Image){0}, &metadata, &ignored))
            ARRAY_PUSH(job->stored,
                       (NumberedPicture){picture_of(job->store, &metadata.stamp), frame});
        free(path);
    }
    frame_list_free(&list);
    sort_pictures(&job->stored);
}

// Gives the file's picture, or zero unless it is an intact frame of the film.
static Hash load_picture(const FrameStore *store, long frame, FrameFile *file) {
    char *path = frame_store_path(store, frame);
    Error ignored;
    bool is_intact = frame_file_load(file, path, &ignored) && frame_file_is_intact(file);
    free(path);
    return is_intact ? picture_of(store, &file->metadata.stamp) : (Hash){0};
}

// Writes `job->file` there.
static bool fill(Renumbering *job, NumberedPicture *wanted, Error *error) {
    PngStamp stamp = job->file.metadata.stamp;
    stamp.frame = wanted->frame;
    wanted->is_filled = true;
    job->copy.count = 0;
    if (!png_copy_with_stamp(&job->file.content, &stamp, &job->copy))
        return true;
    NumberedPicture *stored = find_picture(&job->stored, wanted->picture);
    if (stored) // a shot that is shown twice is copied from here
        stored->frame = wanted->frame;
    job->count++;
    char *path = frame_store_path(job->store, wanted->frame);
    bool ok = output_file_save(path, job->copy.items, job->copy.count, error);
    free(path);
    return ok;
}

static bool fill_chain(Renumbering *job, NumberedPicture *wanted, const Progress *progress,
                       Error *error) {
    const NumberedPicture *stored = find_picture(&job->stored, wanted->picture);
    if (wanted->is_filled || !stored ||
        !hash_equal(load_picture(job->store, stored->frame, &job->file), wanted->picture))
        return true;
    while (wanted && !wanted->is_filled) {
        NumberedPicture *next =
            find_picture(&job->wanted, load_picture(job->store, wanted->frame, &job->displaced));
        if (!fill(job, wanted, error) ||
            !progress_update(progress, "renumbering", job->count, (long)job->wanted.count, error))
            return false;
        FrameFile written = job->file;
        job->file = job->displaced;
        job->displaced = written;
        wanted = next;
    }
    return true;
}

// The old files stay until something replaces them.
static bool renumber(const FrameStore *store, const Indices *wanted, const Progress *progress,
                     long *count, Error *error) {
    Renumbering job = {store};
    list_stored(&job);
    for (size_t i = 0; job.stored.count && i < wanted->count; i++) {
        PngStamp stamp = frame_store_stamp(store, wanted->items[i]);
        ARRAY_PUSH(job.wanted, (NumberedPicture){shot_stamp_hash(&stamp.shot), stamp.frame});
    }
    sort_pictures(&job.wanted);
    bool ok = true;
    for (size_t i = 0; ok && i < job.wanted.count; i++)
        ok = fill_chain(&job, &job.wanted.items[i], progress, error);
    *count = job.count;
    free(job.stored.items);
    free(job.wanted.items);
    free(job.copy.items);
    frame_file_free(&job.file);
    frame_file_free(&job.displaced);
    return ok;
}

static bool check_replaceable(const FrameStore *store, const Indices *frames, Error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < frames->count; i++) {
        char *path = frame_store_path(store, frames->items[i]);
        ok = file_guard_permits(path, error);
        free(path);
    }
    return ok;
}

bool frame_renumber_and_scan(const FrameStore *store, FrameRange range, const ExecContext *exec,
                             FrameScan *scan, Error *error) {
    if (!frame_cache_scan(store, range, exec, scan, error) ||
        !check_replaceable(store, &scan->outdated, error))
        return false;
    long moved = 0;
    if (store->shot_hashes && store->folder && !exec->force && scan->outdated.count &&
        !renumber(store, &scan->outdated, exec->progress, &moved, error))
        return false;
    if (!moved)
        return true;
    progress_note(exec->progress, "%s: renumbered %ld frame%s of shots that only moved",
                  store->folder, moved, moved == 1 ? "" : "s");
    free(scan->outdated.items);
    *scan = (FrameScan){0};
    return frame_cache_scan(store, range, exec, scan, error);
}
