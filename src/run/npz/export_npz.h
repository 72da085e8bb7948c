// Exports a run as NumPy arrays, under the names that an import reads.
#pragma once

#include "run/context.h"
#include "run/run.h"

bool export_npz(const Run *run, const char *path, const ExecContext *exec, Error *error);
