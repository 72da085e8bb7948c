// The overwrite rule (file_guard.h) for a .tpk file that the user did not name, such as the
// NAME.tpk beside a movie.
#pragma once

#include "run/source.h"

// Claims the path for the source's keyframes. An older run there may be the only copy of
// its scene or trajectory, so it is replaced only by a new run of the same source, or if it was
// made for this output and its source remains. `frames_motion` is the motion hash of the frames
// that were made for the same output, or NULL.
bool run_file_claim(const char *path, const Source *source, const char *frames_motion,
                    Error *error);

// Notes on a new file which source it came from. That goes in an extended attribute, because
// the file's bytes must not depend on paths.
void run_file_record_source(const char *path, const Source *source);
