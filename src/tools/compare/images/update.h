// `compare --update`: accepts the new images as the references.
#pragma once

#include "tools/compare/images/comparison.h"

// Copies each new image that failed over its reference, and records what it did in the pairs.
//
// A reference with no new image is removed only if `prunes`. Nothing changes unless every image
// could be read.
bool update_references(Comparison *comparison, bool prunes, const Progress *progress, Error *error);

// Whether every pair passes, or would if it were compared again.
bool update_all_resolved(const Comparison *comparison);
