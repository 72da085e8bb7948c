// Naming and listing the numbered PNG files of an image sequence.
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
// all if its count is 0. Fails unless they are one sequence with no gap. The caller frees the list,
// even on failure.
bool frame_folder_list(const char *folder, FrameRange range, FrameList *list,
                       const Progress *progress, Error *error);

// Only files named as frame_path names them. The list is empty if there is no such folder.
FrameList frame_folder_list_canonical(const char *folder);

void frame_list_free(FrameList *list);

// A frame's bytes cannot say whether its whole film was asked for, so the folder does, in an
// extended attribute if it can have one. Nor can the frames of shots say which make up the film.
typedef struct {
    Hash fingerprint;
    long frames;  // 0 if there is no mark
    Hash content; // see FrameSequence
} FolderMark;

// NULL takes the mark away.
void frame_folder_mark(const char *folder, const FolderMark *mark);

// Zeroed unless the folder is marked for a film with that fingerprint.
FolderMark frame_folder_read_mark(const char *folder, Hash fingerprint);
