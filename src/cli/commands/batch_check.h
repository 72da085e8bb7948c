// Validating every job of a batch before any starts.
#pragma once

#include "cli/commands/batch_runner.h"

// If several are not valid, it prints the first few.
bool batch_check(BatchRunner *runner, Error *error);
