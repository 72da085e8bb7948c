// Folders of numbered PNG files.
#pragma once

#include "animation/timeline.h"
#include "core/base/memory.h"
#include "core/base/progress.h"
#include "io/image/png_stamp.h"

// The caller frees it.
char *frame_path(const char *folder, long frame);

typedef struct {
    const char *name;
    size_t number_start, number_end; // where the number stands in the name
    long number;                     // -1 if there is none
} ListedFrame;

// By the last number in the name.
ListedFrame frame_find_number(const char *name);

// A zeroed FrameList is empty.
typedef struct {
    ARRAY(ListedFrame) frames;
    Arena names;
} FrameList;

// Lists any program's frames, in order of the last number in their names: those of the range, or
// all if its count is 0. Fails unless they are one series with no gap. The caller frees the list,
// even on failure.
bool frame_folder_list(const char *folder, FrameRange range, FrameList *list,
                       const Progress *progress, Error *error);
void frame_list_free(FrameList *list);

// What the stamps of topple's frames in a folder say.
typedef struct {
    bool has_frames, has_other_film;
    PngStamp stamp; // of the last frame that was read
} FolderContents;

// Reads the frames until one has another fingerprint than `film`, which may be zero.
FolderContents frame_folder_inspect(const char *folder, Hash film);

// An OwnershipTest, for frames and stills. Stale and damaged ones pass, but not edited ones.
bool frame_is_ours(const char *path, Error *why);

// Whether the overwrite rule lets those frames be replaced: all of them if the range's count is 0.
bool frame_folder_check(const char *folder, FrameRange range, Error *error);

// Removes the frames from number `count` on that topple wrote there for a longer film.
bool frame_folder_trim(const char *folder, long count, Error *error);

// A frame's bytes cannot say whether its whole film was asked for, so the folder does, in an
// extended attribute if it can have one. NULL takes the mark away.
void frame_folder_mark(const char *folder, const PngStamp *whole_film);
bool frame_folder_is_marked(const char *folder, const PngStamp *film);
