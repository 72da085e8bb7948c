// Which pictures there are to compare.
#pragma once

#include "tools/compare/comparison.h"

// Pairs two files, or the PNGs of two folders and their subfolders by name. Hidden names are left
// out, and links to folders are not followed. Fails if there is no picture at all.
bool pairing_list(Comparison *comparison, const Progress *progress, Error *error);

// Fails if a picture or folder written there could replace or join those that are compared.
bool pairing_spare(const Comparison *comparison, const char *output, Error *error);
