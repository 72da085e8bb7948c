// The overwrite rule (file_guard.h) for frames: which PNG files topple may replace or remove.
#pragma once

#include "animation/timeline.h"
#include "io/image/png_stamp.h"

// What the stamps of topple's frames in a folder say.
typedef struct {
    size_t count; // of files with frames' names
    bool has_frames, has_other_film;
    PngStamp stamp; // of the last frame that was read
} FolderContents;

// Reads the frames until one has another fingerprint than `film`, which may be zero.
FolderContents frame_folder_inspect(const char *folder, Hash film);

// An OwnershipTest, for frames and stills. Stale and damaged ones pass, but not edited ones.
bool frame_is_ours(const char *path, Error *why);

// Whether the overwrite rule lets those frames be replaced: all of them if the range's count is 0.
bool frame_folder_check_replaceable(const char *folder, FrameRange range, Error *error);

// Fails if an input has a frame's name there, whatever its number.
bool frame_folder_check_no_input(const char *folder, Error *error);

// Removes the frames from number `count` on that topple wrote there for a longer film.
bool frame_folder_trim(const char *folder, long count, Error *error);
