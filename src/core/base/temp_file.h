// Temporary files for atomic writes, and their clean-up after a signal or a crash.
#pragma once

// Creates and opens one beside the destination. Returns the descriptor, or -1 with errno set. The
// caller renames or removes the file, and then passes `*path` to temp_file_release.
int temp_file_create(const char *destination, char **path);

// Frees the path. Harmless on NULL.
void temp_file_release(char *path);

// Removes all of this process's, for a signal handler that is about to exit. Async-signal-safe.
void temp_file_remove_all(void);

// Removes those that killed processes left in the folder, but none that may still be in use, on
// this machine or another.
void temp_file_remove_stale(const char *folder);
