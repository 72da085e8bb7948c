// What `info` says of an imported run.
#pragma once

#include "cli/facts.h"
#include "model/cast.h"

// Prints nothing for a run that was not imported.
void import_account_print(Facts *facts, const Cast *cast);
