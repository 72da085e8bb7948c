// Lua's string patterns. Its own matcher can backtrack for years, and cannot be interrupted.
#pragma once

#include "physics/script/sandbox.h"

enum { MAX_CAPTURES = 32 };

typedef struct {
    const char *start;
    const char *end;  // NULL while it is open
    bool is_position; // from "()"
} Capture;

typedef struct {
    lua_State *lua;
    const char *text, *text_end;
    const char *pattern, *pattern_end; // without any leading ^
    Capture captures[MAX_CAPTURES];
    int capture_count;
} PatternMatcher;

// Where a match that starts just here ends, or NULL. A bad pattern raises a Lua error.
const char *pattern_match(PatternMatcher *matcher, const char *at);
