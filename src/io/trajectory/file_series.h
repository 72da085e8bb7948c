// A run that is kept as numbered files.
#pragma once

#include "core/base/progress.h"
#include "core/base/text.h"

// A name with a * that no file has stands for a series.
bool file_series_is_pattern(const char *path);

// Expands patterns, and puts several files in the order of their numbers.
bool file_series_list(const char *const *paths, size_t count, TextList *files, Error *error);

// The number by which this file's name differs from the others'; NaN for a lone file.
double file_series_number(const TextList *files, size_t index);

void file_series_warn_of_gap(const TextList *files, const Progress *progress);

// What outputs are called: "run" for run.dump, run.dump.gz and run.*.dump, and if it is one of
// several, for run.100.dump too. The caller frees it.
char *file_series_stem(const char *path, bool is_one_of_several);
