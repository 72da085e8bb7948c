#include "tools/movie/frame_folder.h"

#include "core/base/path.h"
#include "core/base/text.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/xattr.h>

#define WHOLE_FILM_ATTRIBUTE "user.topple.whole"

enum { MARK_BYTES = 2 * HASH_DIGITS + 24 };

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
        text_parse_count(&digits, LONG_MAX - 1, &frame.number);
    return frame;
}

static int compare_frames(const void *first, const void *second) {
    const ListedFrame *a = first, *b = second;
    return a->number != b->number ? (a->number < b->number ? -1 : 1) : strcmp(a->name, b->name);
}

// Every PNG that is not hidden, with the unnumbered ones first.
static bool list_png_files(const char *folder, FrameList *list, Error *error) {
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

static bool check_consecutive(const ListedFrame *previous, const ListedFrame *frame, long step,
                              Error *error) {
    int start = (int)previous->number_start,
        digits = (int)(previous->number_end - previous->number_start);
    const char *suffix = previous->name + previous->number_end;
    if (frame->number_start != previous->number_start ||
        strncmp(frame->name, previous->name, previous->number_start) != 0 ||
        strcasecmp(frame->name + frame->number_end, suffix) != 0)
        return FAIL(error, "%s and %s belong to different series; keep one series in a folder",
                    previous->name, frame->name);
    if (frame->number == previous->number)
        return FAIL(error, "%s and %s have the same number", previous->name, frame->name);
    return frame->number == previous->number + step ||
           FAIL(error,
                "%.*s%0*ld%s is missing: there is a gap from %s to %s (for fewer frames, render "
                "with a lower --fps)",
                start, previous->name, digits, previous->number + step, suffix, previous->name,
                frame->name);
}

static bool filter_range(FrameList *list, FrameRange range, Error *error) {
    ListedFrame *frames = list->frames.items;
    long last = frame_range_at(range, range.count - 1);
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
    if (!list_png_files(folder, list, error))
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
    if (range.count && !filter_range(list, range, error))
        return FAIL_PREFIXED(error, "%s: ", folder);
    for (size_t i = 1; i < list->frames.count; i++)
        if (!check_consecutive(&frames[i - 1], &frames[i], range.count ? range.step : 1, error))
            return FAIL_PREFIXED(error, "%s: ", folder);
    return true;
}

void frame_list_free(FrameList *list) {
    free(list->frames.items);
    arena_free(&list->names);
    *list = (FrameList){0};
}

FrameList frame_folder_list_canonical(const char *folder) {
    FrameList list = {0};
    Error ignored;
    list_png_files(folder, &list, &ignored);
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

FolderMark frame_folder_read_mark(const char *folder, Hash fingerprint) {
    FolderMark mark = {0};
    char text[MARK_BYTES] = "";
    const char *at = text;
    bool ok = getxattr(folder, WHOLE_FILM_ATTRIBUTE, text, sizeof text - 1) > 0 &&
              hash_parse(&at, &mark.fingerprint) && *at++ == ' ' &&
              hash_parse(&at, &mark.content) && *at++ == ' ' &&
              text_parse_count(&at, INT32_MAX, &mark.frames);
    return ok && hash_equal(mark.fingerprint, fingerprint) ? mark : (FolderMark){0};
}

void frame_folder_mark(const char *folder, const FolderMark *mark) {
    if (!mark) {
        removexattr(folder, WHOLE_FILM_ATTRIBUTE);
        return;
    }
    char text[MARK_BYTES];
    snprintf(text, sizeof text, "%s %s %ld", hash_to_text(mark->fingerprint).text,
             hash_to_text(mark->content).text, mark->frames);
    if (!hash_equal(frame_folder_read_mark(folder, mark->fingerprint).content, mark->content))
        setxattr(folder, WHOLE_FILM_ATTRIBUTE, text, strlen(text), 0);
}
