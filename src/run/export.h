// Exports a run as a CSV table or as extended XYZ.
#pragma once

#include "io/trajectory/csv_export.h"
#include "run/context.h"
#include "run/run.h"

// `path` is a CSV file, or NULL for standard output.
bool export_table(const Run *run, CsvTable table, const char *path, const ExecContext *exec,
                  Error *error);

bool export_xyz(const Run *run, const char *path, const ExecContext *exec, Error *error);
