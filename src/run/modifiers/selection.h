// The bodies that an expression picks, in each frame.
//
// An expression about particles is seldom true of the floor or the hopper, which should not vanish
// for that. So a fixed body is spared, unless the expression names it or uses the word `fixed`.
#pragma once

#include "run/expression/expression.h"

// A zeroed Selection is none.
typedef struct {
    Expression *expression;
    Indices spared;       // ascending ids
    bool excludes_spared; // it is about other bodies, as it fails for some of these at the start
} Selection;

// `text` may be NULL. `key` is for messages. Free it even on failure.
bool selection_compile(Selection *selection, const char *text, const char *key, const RunDesc *desc,
                       Error *error);
void selection_free(Selection *selection);

// Gives a byte for each state: whether the expression holds for it, or it is spared.
bool selection_test(const Selection *selection, const Frame *frame, Bytes *holds, Error *error);

bool selection_spares(const Selection *selection, uint32_t id);
