// Keeps the latest conversions, as a command may open one input many times. The process shares it,
// and threads may call these at once.
#pragma once

#include "core/base/hash.h"
#include "io/trajectory/converter.h"

// Every file that a conversion reads.
typedef struct {
    TextList paths;
    Hash stamp; // of their sizes and times of change, from before they were read
    bool has_pipe;
} ConverterInputs;

// No output may then replace the file.
void converter_inputs_add(ConverterInputs *inputs, const char *path);

// Gives the tasks their streams, if those are kept and none of their files has changed.
bool converter_cache_find(ConverterTask *tasks);

// It may take over the inputs, and zero them.
void converter_cache_add(const ConverterTask *tasks, ConverterInputs *inputs);

// Frees the scratch space.
void converter_cache_clear(void);
