// A batch's status report, result.json. Its paths are relative to the batch's folder.
#pragma once

#include "tools/batch/batch.h"

// Appends. A dry run's result has estimates.
void result_json(const Batch *batch, bool is_dry_run, Bytes *out);

// Writes result.json and gallery.html.
bool result_save(const Batch *batch, Error *error);
