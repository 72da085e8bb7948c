// Notices changes to files by polling their names. Unlike inotify, that sees other machines' writes
// on a network file system, follows links, and is not put off by a file that is replaced or
// missing.
#pragma once

#include "core/base/hash.h"

typedef struct {
    char *path;   // may be a series' pattern
    Hash status;  // of its inode, size and times; zero if it is missing or empty
    Hash content; // only while it is so new that a second write might leave those the same
} WatchedFile;

// A zeroed FileWatch is empty.
typedef struct {
    ARRAY(WatchedFile) files;
    size_t next; // to poll
} FileWatch;

// Call it before reading the file. Pipes and devices are ignored.
void file_watch_add(FileWatch *watch, const char *path);

// Looks at the first file and at the next `count` others, and says whether any has changed since
// the last look. `is_incomplete` is set if one has just become missing or empty.
bool file_watch_poll(FileWatch *watch, size_t count, bool *is_incomplete);

void file_watch_free(FileWatch *watch);
