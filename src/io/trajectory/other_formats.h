// Recognises well-known formats that topple cannot read, so as to name them and say what to do.
#pragma once

#include "io/trajectory/line_reader.h"

// Fails if the first lines are of such a format.
bool other_formats_check(const LineReader *reader, Error *error);

// For a file that could not be read: improves the error if its extension or its start shows such a
// format. Returns false.
bool other_formats_explain(const LineReader *reader, Error *error);
