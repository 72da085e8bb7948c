// A file of bonds or contacts, matched to a run's bodies and keyframes.
#pragma once

#include "core/base/text.h"

typedef struct {
    uint32_t a, b; // ids
} BodyPair;

typedef struct {
    size_t first, end;
} RowRange;

// It lies in the scene's arena.
typedef struct BondFile {
    const char *name; // for messages
    const BodyPair *pairs;
    const RowRange *rows; // by keyframe
    // Only if it is to be drawn as force chains: its other columns, with a row for each pair.
    TextList value_names;
    const float *values;
    bool is_force_named; // by the user, so they are just the force or its components
} BondFile;
