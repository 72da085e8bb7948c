// What a batch prints at its end, on standard output.
#pragma once

#include "cli/commands/batch_runner.h"

void batch_summary_print_estimate(const BatchRunner *runner);

// Failures also go to standard error.
void batch_summary_print(const BatchRunner *runner);
