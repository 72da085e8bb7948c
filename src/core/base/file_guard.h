// The one rule on overwriting, which output_file.c applies to every write and removal:
//
//   - an input is never replaced;
//   - any other file is replaced only if the user named that very file as the output, or if topple
//     made it for this same output and can make it again, or under --force.
//
// The file system is shared by the whole process, so the lists here are too. Threads may call any
// of these at once.
#pragma once

#include "core/base/error.h"

// Whether topple made this existing file and can make it again. If not, `why` completes the
// sentence "not replaced, because...".
typedef bool OwnershipTest(const char *path, Error *why);

// Until this is called every write is allowed, which suits unit tests.
void file_guard_enable(bool force);

// "-" is standard input. Pipes and missing files are ignored.
void file_guard_add_input(const char *path);

// Until it is called with NULL, the observer is told of each of those, missing or not, one at a
// time.
typedef void InputObserver(void *context, const char *path);
void file_guard_observe_inputs(InputObserver *observer, void *context);

// Whether the path may be written, before any work is done. `is_ours` is NULL for a file that the
// user named.
bool file_guard_check(const char *path, OwnershipTest *is_ours, Error *error);

// The same, and if so, later writes to the path are allowed.
bool file_guard_claim(const char *path, OwnershipTest *is_ours, Error *error);

// Allows later writes to each file under the folder that passes the test at the time.
void file_guard_claim_folder(const char *folder, OwnershipTest *is_ours);

// Whether the path may be written now, going by the claims. With none, it must not exist.
bool file_guard_permits(const char *path, Error *error);

// For an OwnershipTest: whether the text occurs in the file's first or last 64 KiB.
bool file_guard_has_marker(const char *path, const char *marker);
bool file_guard_starts_with(const char *path, const char *start);
