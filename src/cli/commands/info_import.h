// What `info` says of an imported run.
#pragma once

#include "cli/kv_printer.h"
#include "core/model/model.h"

// Prints nothing for a run that was not imported.
void info_import_print(KvPrinter *printer, const Model *model);
