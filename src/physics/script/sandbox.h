// A sandboxed Lua state, with budgets for instructions, CPU time and memory.
#pragma once

#include "physics/script/script.h"

#include "core/math/random.h"

#include <lauxlib.h>
#include <lua.h>
#include <setjmp.h>

// Lua's messages call the file this, so nothing that a script can see depends on its path.
#define SCRIPT_CHUNK "script"

enum { BYTES_PER_STEP = 8 };

typedef struct {
    lua_State *main;
    lua_State *running; // the main thread, or a coroutine
    const char *path;
    const Progress *progress;
    ScriptLimits limits;
    Random random;
    void *host;
    struct Allocation *blocks;    // every live allocation
    size_t bytes, baseline_bytes; // the baseline does not count toward the limit
    uint64_t objects;             // how many tables, functions and so on have been made
    uint64_t steps, next_check;
    double started, cpu_time_at_start; // s
    int memory_line;                   // where the memory exceeded its limit
    int entry_line;                    // reported if no line of the file is running
    bool enforcing;
    Error *error;
    jmp_buf abort_jump;
} Sandbox;

static inline Sandbox *sandbox_of(lua_State *lua) { return *(Sandbox **)lua_getextraspace(lua); }

// The caller has set `path`, `progress` and `limits`, and zeroed the rest. Globals start empty.
void sandbox_open(Sandbox *sandbox);
void sandbox_close(Sandbox *sandbox);

// Calls `prepare`, which is not limited, and then what that returns: a function and its arguments.
// After a failure the sandbox can only be closed.
bool sandbox_run(Sandbox *sandbox, lua_CFunction prepare, Error *error);

// The line of the file that is running.
int sandbox_line(const Sandbox *sandbox);

void sandbox_check_time(Sandbox *sandbox);

// Charges work done in C. It does not return if the script's time is up.
static inline void sandbox_charge(Sandbox *sandbox, uint64_t steps) {
    sandbox->steps += steps < UINT64_MAX / 4 ? steps : UINT64_MAX / 4;
    if (sandbox->steps >= sandbox->next_check)
        sandbox_check_time(sandbox);
}

// Every userdata starts with its serial number, from here.
void *sandbox_new_userdata(lua_State *lua, size_t size);

// Stands in for an object's address: objects are numbered as they are made.
uint64_t sandbox_serial(lua_State *lua, int index);

// Adds functions to the table on top, as closures, since only those have serial numbers.
void sandbox_add_functions(lua_State *lua, const luaL_Reg *functions);

// Raises a Lua error that names the calling line.
PRINTF_LIKE(2) _Noreturn void sandbox_raise(lua_State *lua, const char *format, ...);

// Replaces what a terminal might act on, and bytes that are not UTF-8.
void sandbox_make_printable(char *text, size_t length);
