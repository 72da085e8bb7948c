// Converts files of other formats to the array stream, by running topple/convert in Python.
#pragma once

#include "core/base/text.h"
#include "io/trajectory/line_reader.h"
#include "io/trajectory/other_formats.h"

typedef struct {
    const OtherFormat *format; // NULL if there is nothing to convert
    const TextList *files;     // a series, in order
    LineReader *first; // the first of them, from line_reader_open_raw; NULL if it is not open
    const char *name;  // for messages
    int stream;        // the result: a scratch file, or -1
} ConverterTask;

// They share the time that Python takes to start.
enum { TASK_TRAJECTORY, TASK_TOPOLOGY, CONVERTER_TASKS };

// Files that have not changed since an earlier call are not converted again. Close the streams even
// on failure.
bool converter_run(ConverterTask *tasks, const Progress *progress, Error *error);
void converter_close_streams(ConverterTask *tasks);
