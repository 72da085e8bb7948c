// Reads .npy and .npz files and streams of arrays.
#pragma once

#include "io/trajectory/row_parser.h"

// Reads the parser's file, which continues any before it. Errors name the file.
bool numpy_read(RowParser *parser, Error *error);

// After the last file, even on failure. Harmless if there was none.
void numpy_finish(RowParser *parser);
