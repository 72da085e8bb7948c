// The part of Lua's standard library that scripts get, made safe and deterministic.
#pragma once

#include "physics/script/sandbox.h"

// Fills the globals.
void library_open(lua_State *lua);

// Each adds to the table on top of the stack.
void library_add_traversal(lua_State *lua); // next and pairs
void library_add_sort(lua_State *lua);
void library_add_patterns(lua_State *lua); // find, match, gmatch and gsub
void library_add_math(lua_State *lua);

// Until it is called with NULL, `pow` on this thread is the deterministic one, and charges the
// sandbox.
void library_intercept_pow(Sandbox *sandbox);
