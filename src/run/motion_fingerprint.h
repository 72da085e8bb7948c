// The cache key of a simulation: a hash of everything that decides a source's motion.
#pragma once

#include "io/tpk/provenance.h"
#include "run/source.h"

// Zero for keyframes, or if the motion depends on a file that is not among the assets.
Hash motion_fingerprint(const Source *source);

// Whether motion_fingerprint_find needs the source's whole run first.
bool motion_fingerprint_needs_run(const Source *source);

// The hash of what made the motion, if that is known, or else of the keyframes themselves.
bool motion_fingerprint_find(const Source *source, Hash *motion, Error *error);

// What is stored with the source's keyframes, so that they can be recognised later.
TpkProvenance motion_fingerprint_provenance(const Source *source);
