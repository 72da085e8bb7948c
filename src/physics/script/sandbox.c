// Enforces the limits through a count hook and a custom allocator.
//
// A script that reaches a limit gets no Lua error, which it could catch. It is left by longjmp, and
// its state is never entered again: the memory is freed from a list kept here.
#include "physics/script/sandbox.h"

#include "core/base/clock.h"
#include "core/base/text.h"
#include "core/base/text_decode.h"

#include <stdarg.h>
#include <time.h>

enum {
    HOOK_INSTRUCTIONS = 200,
    MAX_STACK_SEARCH = 1000,
    MAX_STACK_BYTES = 2 * LUAI_MAXSTACK * 16,
};

typedef struct Allocation {
    _Alignas(max_align_t) struct Allocation *next;
    struct Allocation **link; // what points to this one
    uint64_t serial;
} Allocation;

// Lua seeds its string hash from addresses and the time, by its only call to luaS_hash from another
// file. The Makefile sends that call here, so tables grow and are collected alike in every run.
unsigned fixed_seed(const char *bytes, size_t size, unsigned seed) __asm__("__wrap_luaS_hash");
unsigned fixed_seed(const char *bytes, size_t size, unsigned seed) {
    (void)bytes, (void)size, (void)seed;
    return 0x9e3779b9;
}

static int line_in(lua_State *lua) {
    lua_Debug call;
    for (int level = 0; level < MAX_STACK_SEARCH && lua_getstack(lua, level, &call); level++)
        if (lua_getinfo(lua, "Sl", &call) && strcmp(call.source, "=" SCRIPT_CHUNK) == 0)
            return call.currentline;
    return 0;
}

int sandbox_line(const Sandbox *sandbox) {
    int line = line_in(sandbox->running);
    line = line > 0 ? line : line_in(sandbox->main);
    return line > 0 ? line : sandbox->entry_line;
}

static _Noreturn void stop(Sandbox *sandbox, int line) {
    error_prefix(sandbox->error, "%s:%d: ", sandbox->path, line);
    longjmp(sandbox->abort_jump, 1);
}

static _Noreturn void stop_for_memory(Sandbox *sandbox, int line) {
    error_set(sandbox->error, "the script was stopped at its memory limit of %zu MiB",
              sandbox->limits.bytes >> 20);
    stop(sandbox, line);
}

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// A few instructions take time that cannot be counted, such as comparing two huge strings. The
// clock is there for those alone.
void sandbox_check_time(Sandbox *sandbox) {
    const ScriptLimits *limits = &sandbox->limits;
    sandbox->next_check = sandbox->steps + HOOK_INSTRUCTIONS;
    if (!sandbox->enforcing)
        return;
    if (sandbox->steps > limits->steps)
        error_set(sandbox->error,
                  "the script was stopped at its time limit of %llu steps in a tick",
                  (unsigned long long)limits->steps);
    else if (clock_seconds() - sandbox->started > limits->seconds &&
             cpu_seconds() - sandbox->cpu_time_at_start > limits->seconds)
        error_set(sandbox->error,
                  "the script was stopped at its time limit of %g s of processor time in a tick",
                  limits->seconds);
    else
        return;
    stop(sandbox, sandbox_line(sandbox));
}

static bool exceeds_memory(const Sandbox *sandbox, size_t bytes) {
    return sandbox->enforcing && bytes > sandbox->limits.bytes + sandbox->baseline_bytes;
}

// Garbage does not count, but collecting it takes time.
static void check_memory(Sandbox *sandbox, lua_State *lua) {
    int line = sandbox->memory_line;
    sandbox->memory_line = 0;
    if (!exceeds_memory(sandbox, sandbox->bytes))
        return;
    lua_gc(lua, LUA_GCCOLLECT);
    if (exceeds_memory(sandbox, sandbox->bytes))
        stop_for_memory(sandbox, line ? line : sandbox_line(sandbox));
    sandbox->memory_line = 0;
    sandbox_charge(sandbox, sandbox->bytes / BYTES_PER_STEP / 4);
}

static void count_hook(lua_State *lua, lua_Debug *unused) {
    (void)unused;
    Sandbox *sandbox = sandbox_of(lua);
    int count = lua_gethookcount(lua);
    check_memory(sandbox, lua);
    if (count != HOOK_INSTRUCTIONS)
        lua_sethook(lua, count_hook, LUA_MASKCOUNT, HOOK_INSTRUCTIONS);
    sandbox_charge(sandbox, (uint64_t)count);
}

// Nothing can be collected from here, so a script may pass its limit until its next instruction,
// but never double it. Calls cannot be inspected while Lua moves its stack.
static void charge_allocation(Sandbox *sandbox, size_t growth, bool may_be_stack) {
    size_t wanted = growth < SIZE_MAX / 2 ? sandbox->bytes + growth : SIZE_MAX;
    sandbox->steps += growth / BYTES_PER_STEP;
    if (!exceeds_memory(sandbox, wanted))
        return;
    if (!may_be_stack && exceeds_memory(sandbox, wanted / 2))
        stop_for_memory(sandbox, sandbox_line(sandbox));
    if (!may_be_stack && !sandbox->memory_line)
        sandbox->memory_line = sandbox_line(sandbox);
    if (lua_gethookcount(sandbox->running) != 1)
        lua_sethook(sandbox->running, count_hook, LUA_MASKCOUNT, 1);
}

// For a new block, `old_size` is the type of the object that it is for.
static void *allocate(void *context, void *old, size_t old_size, size_t size) {
    Sandbox *sandbox = context;
    Allocation *block = old ? (Allocation *)old - 1 : NULL;
    size_t before = old ? sizeof *block + old_size : 0, after = size ? sizeof *block + size : 0;
    if (after > before)
        charge_allocation(sandbox, after - before, old && size <= MAX_STACK_BYTES);
    sandbox->bytes += after - before;
    if (block) {
        *block->link = block->next;
        if (block->next)
            block->next->link = block->link;
    }
    if (!after) {
        free(block);
        return NULL;
    }
    block = memory_require(realloc(block, after));
    bool is_object =
        !old && (old_size == LUA_TTABLE || old_size == LUA_TFUNCTION || old_size == LUA_TTHREAD);
    *block = (Allocation){sandbox->blocks, &sandbox->blocks, is_object ? ++sandbox->objects : 0};
    if (block->next)
        block->next->link = &block->next;
    sandbox->blocks = block;
    return block + 1;
}

void sandbox_open(Sandbox *sandbox) {
    sandbox->main = sandbox->running = memory_require(lua_newstate(allocate, sandbox));
    *(Sandbox **)lua_getextraspace(sandbox->main) = sandbox;
    sandbox->entry_line = 1;
}

void sandbox_close(Sandbox *sandbox) {
    for (Allocation *block = sandbox->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    sandbox->blocks = NULL;
}

// Takes "script:LINE: " off the front. A coroutine's error has one for each level, innermost last.
static const char *strip_location(const char *message, long *line) {
    while (strncmp(message, SCRIPT_CHUNK ":", sizeof SCRIPT_CHUNK) == 0) {
        const char *at = message + sizeof SCRIPT_CHUNK;
        long number;
        if (!text_parse_count(&at, INT32_MAX, &number) || strncmp(at, ": ", 2) != 0)
            break;
        *line = number;
        message = at + 2;
    }
    return message;
}

static const char *hint_for(const char *message) {
    static const char *const blocked[] = {"'io'",     "'os'",      "'debug'",    "'package'",
                                          "'dofile'", "'require'", "'loadfile'", "'dump'"};
    for (size_t i = 0; i < COUNT_OF(blocked); i++)
        if (strstr(message, "a nil value") && strstr(message, blocked[i]))
            return "; a script has no access to files, processes, the clock or bytecode";
    return "";
}

// The handler of errors that the script did not catch.
static int error_handler(lua_State *lua) {
    Sandbox *sandbox = sandbox_of(lua);
    long line = sandbox_line(sandbox);
    if (!lua_isstring(lua, 1) && luaL_callmeta(lua, 1, "__tostring"))
        lua_replace(lua, 1);
    const char *message = lua_isstring(lua, 1) ? strip_location(lua_tostring(lua, 1), &line)
                                               : "the script raised an error with no message";
    error_set(sandbox->error, "%.1000s%s", message, hint_for(message));
    sandbox_make_printable(sandbox->error->message, strlen(sandbox->error->message));
    stop(sandbox, (int)line);
}

static int run_prepared(lua_State *lua) {
    Sandbox *sandbox = sandbox_of(lua);
    lua_call(lua, 0, LUA_MULTRET);
    sandbox->steps = sandbox->next_check = 0;
    sandbox->started = clock_seconds();
    sandbox->cpu_time_at_start = cpu_seconds();
    sandbox->enforcing = true;
    lua_sethook(lua, count_hook, LUA_MASKCOUNT, HOOK_INSTRUCTIONS);
    lua_call(lua, lua_gettop(lua) - 1, 0);
    check_memory(sandbox, lua);
    sandbox->enforcing = false;
    return 0;
}

bool sandbox_run(Sandbox *sandbox, lua_CFunction prepare, Error *error) {
    sandbox->error = error;
    if (setjmp(sandbox->abort_jump))
        return false;
    lua_State *lua = sandbox->main;
    lua_settop(lua, 0);
    lua_pushcfunction(lua, error_handler);
    lua_pushcfunction(lua, run_prepared);
    lua_pushcfunction(lua, prepare);
    // Only an overflow of the handler's own stack gets past the handler.
    return lua_pcall(lua, 1, 0, 1) == LUA_OK ||
           FAIL(error, "%s:%d: the script's calls are nested too deeply", sandbox->path,
                sandbox->entry_line);
}

void *sandbox_new_userdata(lua_State *lua, size_t size) {
    uint64_t *serial = lua_newuserdatauv(lua, size, 0);
    *serial = ++sandbox_of(lua)->objects;
    return serial;
}

uint64_t sandbox_serial(lua_State *lua, int index) {
    if (lua_isuserdata(lua, index))
        return *(const uint64_t *)lua_touserdata(lua, index);
    if (lua_isthread(lua, index))
        return ((const Allocation *)lua_getextraspace(lua_tothread(lua, index)))[-1].serial;
    if (lua_iscfunction(lua, index)) {
        if (!lua_getupvalue(lua, index, 1))
            return 0; // a bare function is not allocated
        lua_pop(lua, 1);
    }
    return ((const Allocation *)lua_topointer(lua, index))[-1].serial;
}

void sandbox_add_functions(lua_State *lua, const luaL_Reg *functions) {
    lua_pushnil(lua);
    luaL_setfuncs(lua, functions, 1);
}

void sandbox_raise(lua_State *lua, const char *format, ...) {
    char message[1000];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    luaL_error(lua, "%s", message);
    abort();
}

void sandbox_make_printable(char *text, size_t length) {
    for (size_t i = 0; i < length;) {
        const uint8_t *at = (const uint8_t *)text + i;
        size_t size = text_utf8_char_length(at, length - i);
        if (!size || (*at < ' ' && *at != '\n' && *at != '\t') || *at == 0x7f ||
            (*at == 0xc2 && at[1] < 0xa0))
            text[i++] = '?';
        else
            i += size;
    }
}
