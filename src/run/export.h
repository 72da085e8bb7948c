// A run to a table.
#pragma once

#include "io/trajectory/csv_export.h"
#include "run/input.h"

// `path` is a CSV file, or NULL for standard output.
bool export_table(Input *input, CsvTable table, const char *path, const ExecContext *exec,
                  Error *error);

bool export_xyz(Input *input, const char *path, const ExecContext *exec, Error *error);
