#include "tools/movie/frame_folder.h"

#include "core/base/file_guard.h"
#include "core/base/output_file.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "io/image/png_file.h"
#include "tools/movie/frame_file.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#define JPEG_SIGNATURE "\xff\xd8\xff"
#define WHOLE_FILM_ATTRIBUTE "user.topple.whole"

char *frame_path(const char *folder, long frame) {
    char *name = text_format("frame_%05ld.png", frame), *path = path_join(folder, name);
    free(name);
    return path;
}

ListedFrame frame_find_number(const char *name) {
    size_t end = (size_t)(path_extension(name) - name);
    while (end > 0 && !isdigit((unsigned char)name[end - 1]))
        end--;
    ListedFrame frame = {name, end, end, -1};
    while (frame.number_start > 0 && isdigit((unsigned char)name[frame.number_start - 1]))
        frame.number_start--;
    const char *digits = name + frame.number_start;
    if (end > 0)
        text_take_count(&digits, LONG_MAX - 1, &frame.number);
    return frame;
}

static int compare_frames(const void *first, const void *second) {
    const ListedFrame *a = first, *b = second;
    return a->number != b->number ? (a->number < b->number ? -1 : 1) : strcmp(a->name, b->name);
}

// Every PNG that is not hidden, with the unnumbered ones first.
static bool list_pictures(const char *folder, FrameList *list, Error *error) {
    DIR *directory = opendir(folder);
    if (!directory)
        return FAIL(error, "%s: cannot open this folder: %s", folder, strerror(errno));
    ARRAY_RESERVE(list->frames, 1);
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(directory);
        if (!entry)
            break;
        const char *name = entry->d_name;
        if (name[0] != '.' && path_has_extension(name, ".png"))
            ARRAY_PUSH(list->frames,
                       frame_find_number(arena_copy_text(&list->names, name, strlen(name))));
    }
    int cause = errno;
    closedir(directory);
    qsort(list->frames.items, list->frames.count, sizeof(ListedFrame), compare_frames);
    return !cause || FAIL(error, "%s: cannot read this folder: %s", folder, strerror(cause));
}

static bool check_follows(const ListedFrame *before, const ListedFrame *frame, long step,
                          Error *error) {
    int start = (int)before->number_start,
        digits = (int)(before->number_end - before->number_start);
    const char *ending = before->name + before->number_end;
    if (frame->number_start != before->number_start ||
        strncmp(frame->name, before->name, before->number_start) != 0 ||
        strcasecmp(frame->name + frame->number_end, ending) != 0)
        return FAIL(error, "%s and %s belong to different series; keep one series in a folder",
                    before->name, frame->name);
    if (frame->number == before->number)
        return FAIL(error, "%s and %s have the same number", before->name, frame->name);
    return frame->number == before->number + step ||
           FAIL(error,
                "%.*s%0*ld%s is missing: there is a gap from %s to %s (for fewer frames, render "
                "with a lower --fps)",
                start, before->name, digits, before->number + step, ending, before->name,
                frame->name);
}

static bool keep_range(FrameList *list, FrameRange range, Error *error) {
    ListedFrame *frames = list->frames.items;
    long last = range_frame(range, range.count - 1);
    size_t kept = 0;
    for (size_t i = 0; i < list->frames.count; i++)
        if (frames[i].number >= range.first && frames[i].number <= last &&
            (frames[i].number - range.first) % range.step == 0)
            frames[kept++] = frames[i];
    list->frames.count = kept;
    bool has_first = kept && frames[0].number == range.first;
    return (has_first && frames[kept - 1].number == last) ||
           FAIL(error, "frame %ld is missing", has_first ? last : range.first);
}

bool frame_folder_list(const char *folder, FrameRange range, FrameList *list,
                       const Progress *progress, Error *error) {
    if (!list_pictures(folder, list, error))
        return false;
    ListedFrame *frames = list->frames.items;
    size_t unnumbered = 0;
    for (; unnumbered < list->frames.count && frames[unnumbered].number < 0; unnumbered++)
        progress_warn(progress, WARNING_ORDINARY, "%s: leaving out %s, which has no frame number",
                      folder, frames[unnumbered].name);
    list->frames.count -= unnumbered;
    memmove(frames, frames + unnumbered, list->frames.count * sizeof *frames);
    if (!list->frames.count)
        return FAIL(error, "%s: no frames: the folder is empty of numbered PNG files", folder);
    if (range.count && !keep_range(list, range, error))
        return FAIL_WITHIN(error, "%s: ", folder);
    for (size_t i = 1; i < list->frames.count; i++)
        if (!check_follows(&frames[i - 1], &frames[i], range.count ? range.step : 1, error))
            return FAIL_WITHIN(error, "%s: ", folder);
    return true;
}

void frame_list_free(FrameList *list) {
    free(list->frames.items);
    arena_free(&list->names);
    *list = (FrameList){0};
}

// Only those with the names that topple gives. The list is empty if there is no such folder.
static FrameList list_own_names(const char *folder) {
    FrameList list = {0};
    Error ignored;
    list_pictures(folder, &list, &ignored);
    size_t kept = 0;
    for (size_t i = 0; i < list.frames.count; i++) {
        char *name = frame_path("", list.frames.items[i].number);
        if (strcmp(name, list.frames.items[i].name) == 0)
            list.frames.items[kept++] = list.frames.items[i];
        free(name);
    }
    list.frames.count = kept;
    return list;
}

// Only a frame that seems to be another film's is read whole, as damage may have hit its stamp.
static void inspect_frame(const char *path, Hash film, FolderContents *contents) {
    Image size = {0};
    PngNotes notes;
    Error ignored;
    bool is_of_film = png_file_peek(path, &size, &notes, &ignored) && hash_is_set(film) &&
                      hash_equal(notes.stamp.fingerprint, film);
    PngState state = is_of_film ? PNG_INTACT : png_file_state(path, &notes, &ignored);
    contents->has_frames |= state != PNG_UNSTAMPED;
    if (state == PNG_INTACT || state == PNG_EDITED) {
        contents->has_other_film = !is_of_film;
        contents->stamp = notes.stamp;
    }
}

FolderContents frame_folder_inspect(const char *folder, Hash film) {
    FolderContents contents = {0};
    FrameList list = list_own_names(folder);
    for (size_t i = 0; i < list.frames.count && !contents.has_other_film; i++) {
        char *path = path_join(folder, list.frames.items[i].name);
        if (!path_is_stream(path))
            inspect_frame(path, film, &contents);
        free(path);
    }
    frame_list_free(&list);
    return contents;
}

// A file that is no picture at all, among topple's frames, is what a crash or a bad disk left.
static bool is_debris(const char *path) {
    char *folder = text_format("%.*s.", path_folder_bytes(path), path);
    FrameFile file = {0};
    Error ignored;
    bool is_picture =
        frame_file_load(&file, path, &ignored) || file_starts_with(path, JPEG_SIGNATURE);
    bool found = !is_picture && access(path, R_OK) == 0 &&
                 strncmp(path_name(path), "frame_", strlen("frame_")) == 0 &&
                 frame_folder_inspect(folder, (Hash){0}).has_frames;
    frame_file_free(&file);
    free(folder);
    return found;
}

bool frame_is_ours(const char *path, Error *why) {
    PngState state = png_file_state(path, NULL, why);
    if (state == PNG_UNSTAMPED)
        return is_debris(path) || FAIL(why, "it is not a frame that topple made");
    return state != PNG_EDITED || FAIL(why, "it was edited after topple made it");
}

bool frame_folder_check(const char *folder, FrameRange range, Error *error) {
    FrameList list = list_own_names(folder);
    bool ok = true;
    for (size_t i = 0; ok && i < list.frames.count; i++) {
        long offset = list.frames.items[i].number - range.first;
        if (range.count &&
            (offset < 0 || offset % range.step || offset / range.step >= range.count))
            continue;
        char *path = path_join(folder, list.frames.items[i].name);
        ok = file_guard_check(path, frame_is_ours, error);
        free(path);
    }
    frame_list_free(&list);
    return ok;
}

static bool is_stamped_and_unedited(const char *path) {
    Error ignored;
    PngState state = png_file_state(path, NULL, &ignored);
    return state == PNG_INTACT || state == PNG_DAMAGED;
}

bool frame_folder_trim(const char *folder, long count, Error *error) {
    FrameList list = list_own_names(folder);
    bool ok = true;
    for (size_t i = 0; ok && i < list.frames.count; i++) {
        char *path = path_join(folder, list.frames.items[i].name);
        // Another's file is in no frame's way here, so it stays even under --force.
        Error ignored;
        if (list.frames.items[i].number >= count && !path_is_stream(path) &&
            is_stamped_and_unedited(path) && file_guard_permits(path, &ignored))
            ok = output_file_remove(path, error);
        free(path);
    }
    frame_list_free(&list);
    return ok;
}

bool frame_folder_is_marked(const char *folder, const PngStamp *film) {
    HashText mark = {""};
    return getxattr(folder, WHOLE_FILM_ATTRIBUTE, mark.text, HASH_DIGITS) == HASH_DIGITS &&
           strcmp(mark.text, hash_to_text(film->fingerprint).text) == 0;
}

void frame_folder_mark(const char *folder, const PngStamp *whole_film) {
    if (!whole_film)
        removexattr(folder, WHOLE_FILM_ATTRIBUTE);
    else if (!frame_folder_is_marked(folder, whole_film))
        setxattr(folder, WHOLE_FILM_ATTRIBUTE, hash_to_text(whole_film->fingerprint).text,
                 HASH_DIGITS, 0);
}
