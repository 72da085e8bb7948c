// What a batch needs of topple figure.
#pragma once

#include "cli/command.h"

// Makes every check of the command that needs no simulation. `words` follow the command's name,
// name the output, and end with NULL.
bool figure_check_args(const Command *const *commands, char *const *words, const ExecContext *exec,
                       bool *is_current, Error *error);
