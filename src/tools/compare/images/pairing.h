// Lists the images to compare, and pairs them by name.
#pragma once

#include "tools/compare/images/comparison.h"

// Pairs two files, or the PNGs of two folders and their subfolders by name. Skips hidden names, and
// does not follow links to folders. Fails if there is no image at all.
bool pairing_list(Comparison *comparison, const Progress *progress, Error *error);

// Fails if an image or folder written there could overwrite or join the inputs.
bool pairing_check_output(const Comparison *comparison, const char *output, Error *error);
