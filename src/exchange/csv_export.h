// A run as a CSV table: one row for each body in each keyframe.
#pragma once

#include "base/output_file.h"
#include "model/frame.h"

bool csv_write_header(OutputFile *file, Error *error);
bool csv_write_frame(OutputFile *file, size_t keyframe, const Frame *frame, const Cast *cast,
                     Error *error);
