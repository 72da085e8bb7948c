// Temporary files for atomic writes, and their clean-up after a signal or a crash.
#pragma once

// Creates and opens one beside the destination. Returns the descriptor, or -1 with errno set. The
// caller renames or removes the file, and then passes `*path` to temporary_forget.
int temporary_create(const char *destination, char **path);

// Frees the path. Harmless on NULL.
void temporary_forget(char *path);

// Removes all of this process's, for a signal handler that is about to exit. Async-signal-safe.
void temporaries_abandon(void);

// Removes those that killed processes left in the folder, but none that may still be in use, on
// this machine or another.
void temporaries_sweep(const char *folder);
