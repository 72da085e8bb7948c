// The page's state as command-line flags. The pictures and the copied commands come from the same
// ones, so they agree. A flag is one word here: --name or --name=value.
#pragma once

#include "run/source_memo.h"
#include "tools/view/state/state.h"

// What the state is a change from.
typedef struct {
    const StringList *inputs, *flags; // the user's own
    const RunDesc *desc;              // as those give it
    const SourceMemo *memo;           // of opening that
    const TpkReader *tpk;
} StateBase;

// The flags that the source is opened with: the user's, with the state's in place of those that
// clash. The camera, the cut and the size are left out, as they need no opening.
void state_flags_of_look(const ViewState *state, const StateBase *base, TextList *flags);

// For a POSIX shell. The caller frees each.
typedef struct {
    char *render, *movie;
    char *camera; // the value for a scene's `camera`
} StateCommands;

StateCommands state_flags_commands(const ViewState *state, const StateBase *base, long frame);
