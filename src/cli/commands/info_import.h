// What `info` says of an imported run.
#pragma once

#include "cli/kv_printer.h"
#include "core/model/model.h"

// Prints nothing for a run that was not imported.
void import_account_print(KvPrinter *facts, const Model *model);
