// An import's bonds or faces, as an array of the exported bodies' rows.
#pragma once

#include "core/model/connectivity.h"
#include "io/trajectory/npz_writer.h"
#include "run/run.h"

// Adds the array and fills it, if the run has any. `ids` are those of the rows.
bool joined_rows_write(const Run *run, ConnectivityKind kind, const Indices *ids, NpzWriter *writer,
                       Error *error);
