// Parses a command's words by its option tables, and prints its help from them.
#pragma once

#include "cli/command.h"

// Zeroed options for the command.
GeneralOptions *command_line_new(const Command *command);
void command_line_free(const Command *command, GeneralOptions *options);

// `words` follow the command's name, and end with NULL. `commands` lets the error for a flag say
// that it belongs to another.
bool command_line_parse(const Command *command, const Command *const *commands, char *const *words,
                        GeneralOptions *options, Error *error);

// The same for words that are all flags, with their values after an =.
bool command_line_parse_flags(const Command *command, const Command *const *commands,
                              const StringList *flags, GeneralOptions *options, Error *error);

// Whether the word is a flag of the command's own groups.
bool command_line_lists(const Command *command, const char *word);

void command_line_print_help(const Command *command);
