// How a batch stands, for scripts and for people. Paths in both start from the batch's folder.
#pragma once

#include "tools/batch/batch.h"

// These append. A dry run's result has estimates.
void result_json(const Batch *batch, bool is_dry, Bytes *out);
void result_gallery(const Batch *batch, Bytes *out);

// Such as "5 done, 1 failed".
void result_tally(const Batch *batch, Bytes *out);

// Writes the two files.
bool result_save(const Batch *batch, Error *error);
