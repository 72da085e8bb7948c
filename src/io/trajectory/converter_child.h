// Starts the converter in a Python that has its libraries, and follows it to its end.
#pragma once

#include "io/trajectory/converter_cache.h"

// The child's descriptors: one for messages, and then one for each task's stream.
enum { CHILD_MESSAGES = 3, CHILD_FIRST_STREAM };

// The folder is private, and holds the package and request.json. `inputs` gets the files that the
// tasks' files name.
bool converter_child_run(const char *folder, const ConverterTask *tasks, ConverterInputs *inputs,
                         const Progress *progress, Error *error);
