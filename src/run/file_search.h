// Finds a file by a path as an exporter wrote it, perhaps on another machine.
#pragma once

// `folder` is the model's: empty, or ending in a slash. `path` has forward slashes. It may differ
// from the file's in letter case, percent-escapes, Latin-1 encoding or leading folders. Returns
// NULL if there is no such file; the caller frees the result.
char *file_search(const char *folder, const char *path);
