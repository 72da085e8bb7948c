// The allowlist of Lua's standard library. Each function charges its work to the step budget.
#include "physics/script/library.h"

#include <lualib.h>

// Printing costs enough that a loop cannot flood the terminal.
enum { CALL_STEPS = 2, SWITCH_STEPS = 30, PRINT_STEPS = 5000, PRINTED_BYTE_STEPS = 20 };

static lua_CFunction original(lua_State *lua) { return lua_tocfunction(lua, lua_upvalueindex(1)); }

// Allocations are charged separately.
static int metered(lua_State *lua) {
    Sandbox *sandbox = sandbox_of(lua);
    sandbox_charge(sandbox, CALL_STEPS + (uint64_t)lua_gettop(lua));
    int results = original(lua)(lua);
    sandbox->steps += (uint64_t)results;
    return results;
}

static int charge_and_call(lua_State *lua, uint64_t steps) {
    sandbox_charge(sandbox_of(lua), steps);
    return metered(lua);
}

static int charge_by_length(lua_State *lua) {
    return charge_and_call(lua, lua_type(lua, 1) == LUA_TSTRING ? lua_rawlen(lua, 1) / 2 : 0);
}

static uint64_t span(lua_Integer first, lua_Integer last) {
    return last > first ? (uint64_t)last - (uint64_t)first : 0;
}

// Lua would count to the end, with nothing to copy.
static int string_rep(lua_State *lua) {
    size_t length, separator_length;
    luaL_checklstring(lua, 1, &length);
    lua_Integer count = luaL_checkinteger(lua, 2);
    luaL_optlstring(lua, 3, "", &separator_length);
    return charge_and_call(lua, length + separator_length ? 0 : span(0, count));
}

static int table_move(lua_State *lua) {
    return charge_and_call(lua, span(luaL_checkinteger(lua, 2), luaL_checkinteger(lua, 3)));
}

static int table_concat(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    if (lua_isnoneornil(lua, 4)) { // so that __len is asked only once
        lua_settop(lua, 3);
        lua_pushinteger(lua, luaL_len(lua, 1));
    }
    return charge_and_call(lua, span(luaL_optinteger(lua, 3, 1), luaL_checkinteger(lua, 4)));
}

// Lua's insert and remove would shift as many items as __len claims, at no charge.
static void shift(lua_State *lua, lua_Integer hole, lua_Integer end, int direction) {
    sandbox_charge(sandbox_of(lua), CALL_STEPS + span(hole, end) + span(end, hole));
    for (; hole != end; hole += direction) {
        lua_geti(lua, 1, hole + direction);
        lua_seti(lua, 1, hole);
    }
}

static lua_Integer checked_length(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_Integer length = luaL_len(lua, 1);
    luaL_argcheck(lua, length >= 0 && length < LUA_MAXINTEGER, 1, "length out of range");
    return length;
}

static int table_insert(lua_State *lua) {
    lua_Integer end = checked_length(lua) + 1;
    if (lua_gettop(lua) != 2 && lua_gettop(lua) != 3)
        sandbox_raise(lua, "wrong number of arguments to 'insert'");
    lua_Integer position = lua_gettop(lua) == 3 ? luaL_checkinteger(lua, 2) : end;
    luaL_argcheck(lua, position >= 1 && position <= end, 2, "position out of bounds");
    shift(lua, end, position, -1);
    lua_seti(lua, 1, position);
    return 0;
}

static int table_remove(lua_State *lua) {
    lua_Integer last = checked_length(lua), position = luaL_optinteger(lua, 2, last);
    luaL_argcheck(lua, position == last || (position >= 1 && position <= last + 1), 2,
                  "position out of bounds");
    last = position > last ? position : last;
    lua_geti(lua, 1, position);
    shift(lua, position, last, 1);
    lua_pushnil(lua);
    lua_seti(lua, 1, last);
    return 1;
}

// As luaL_tolstring, but with a serial number in place of an address.
static const char *push_tostring(lua_State *lua, int index, size_t *length) {
    if (lua_type(lua, index) < LUA_TTABLE)
        return luaL_tolstring(lua, index, length);
    if (luaL_getmetafield(lua, index, "__tostring") != LUA_TNIL) {
        lua_pop(lua, 1);
        return luaL_tolstring(lua, index, length);
    }
    int name_type = luaL_getmetafield(lua, index, "__name");
    lua_pushfstring(lua, "%s: %I",
                    name_type == LUA_TSTRING ? lua_tostring(lua, -1) : luaL_typename(lua, index),
                    (lua_Integer)sandbox_serial(lua, index));
    if (name_type != LUA_TNIL)
        lua_remove(lua, -2);
    return lua_tolstring(lua, -1, length);
}

static int base_tostring(lua_State *lua) {
    luaL_checkany(lua, 1);
    sandbox_charge(sandbox_of(lua), SWITCH_STEPS);
    push_tostring(lua, 1, NULL);
    return 1;
}

static int string_format(lua_State *lua) {
    size_t length;
    const char *at = luaL_checklstring(lua, 1, &length), *end = at + length;
    for (int argument = 2; at < end && (at = memchr(at, '%', (size_t)(end - at))); at++) {
        at += 1 + strspn(at + 1, "-+ #0123456789.");
        if (*at == 'p')
            sandbox_raise(lua, "%%p is not available, since addresses differ from run to run");
        if (*at == 's' && argument <= lua_gettop(lua)) {
            push_tostring(lua, argument, NULL);
            lua_replace(lua, argument);
        }
        argument += *at != '%';
    }
    return charge_and_call(lua, length + SWITCH_STEPS * (uint64_t)lua_gettop(lua));
}

static int base_print(lua_State *lua) {
    Sandbox *sandbox = sandbox_of(lua);
    int count = lua_gettop(lua);
    luaL_Buffer line;
    luaL_buffinit(lua, &line);
    for (int i = 1; i <= count; i++) {
        luaL_addstring(&line, i > 1 ? "\t" : "");
        push_tostring(lua, i, NULL);
        luaL_addvalue(&line);
    }
    sandbox_charge(sandbox, PRINT_STEPS + PRINTED_BYTE_STEPS * luaL_bufflen(&line));
    sandbox_make_printable(luaL_buffaddr(&line), luaL_bufflen(&line));
    luaL_pushresult(&line);
    const Progress *progress = sandbox->progress;
    if (progress->warn)
        progress->warn(progress->context, WARNING_SCRIPT_OUTPUT, lua_tostring(lua, -1));
    return 0;
}

static int base_load(lua_State *lua) {
    size_t length;
    const char *text = luaL_checklstring(lua, 1, &length);
    sandbox_charge(sandbox_of(lua), 10 * (length + SWITCH_STEPS));
    bool has_environment = !lua_isnone(lua, 4);
    if (luaL_loadbufferx(lua, text, length, "=(load)", "t") != LUA_OK) {
        lua_pushnil(lua);
        lua_insert(lua, -2);
        return 2;
    }
    if (has_environment) {
        lua_pushvalue(lua, 4);
        lua_setupvalue(lua, -2, 1);
    }
    return 1;
}

// A finaliser runs where it cannot be stopped, and a weak table would show when memory is freed.
static int base_setmetatable(lua_State *lua) {
    if (lua_istable(lua, 2)) {
        lua_pushliteral(lua, "__gc");
        if (lua_rawget(lua, 2) != LUA_TNIL)
            sandbox_raise(lua, "__gc is not available to scripts");
        lua_pushliteral(lua, "__mode");
        lua_insert(lua, -2);
        lua_rawset(lua, 2);
    }
    return metered(lua);
}

static int base_collectgarbage(lua_State *lua) {
    lua_pushinteger(lua, 0);
    return 1;
}

// Calls the first upvalue, which runs the coroutine, so that the limits know where to look.
static int switch_to(lua_State *lua, lua_State *coroutine) {
    Sandbox *sandbox = sandbox_of(lua);
    sandbox_charge(sandbox, SWITCH_STEPS + (uint64_t)lua_gettop(lua));
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_insert(lua, 1);
    sandbox->running = coroutine;
    int status = lua_pcall(lua, lua_gettop(lua) - 1, LUA_MULTRET, 0);
    sandbox->running = lua;
    return status == LUA_OK ? lua_gettop(lua) : lua_error(lua);
}

static int enter_coroutine(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTHREAD);
    return switch_to(lua, lua_tothread(lua, 1));
}

static int enter_wrapped(lua_State *lua) {
    return switch_to(lua, lua_tothread(lua, lua_upvalueindex(2)));
}

static int coroutine_wrap(lua_State *lua) {
    metered(lua);
    if (!lua_getupvalue(lua, -1, 1) || !lua_isthread(lua, -1))
        sandbox_raise(lua, "coroutine.wrap is not available with this build of Lua");
    lua_pushcclosure(lua, enter_wrapped, 2);
    return 1;
}

// A function that is NULL here is Lua's own, through `metered`.
static const luaL_Reg BASE[] = {{"assert"},
                                {"error"},
                                {"getmetatable"},
                                {"ipairs"},
                                {"pcall"},
                                {"rawequal"},
                                {"rawget"},
                                {"rawlen"},
                                {"rawset"},
                                {"select"},
                                {"type"},
                                {"xpcall"},
                                {"tonumber", charge_by_length},
                                {"tostring", base_tostring},
                                {"print", base_print},
                                {"load", base_load},
                                {"setmetatable", base_setmetatable},
                                {"collectgarbage", base_collectgarbage},
                                {NULL}};
static const luaL_Reg STRING[] = {{"byte"},
                                  {"char"},
                                  {"len"},
                                  {"lower"},
                                  {"reverse"},
                                  {"sub"},
                                  {"upper"},
                                  {"rep", string_rep},
                                  {"format", string_format},
                                  {"pack", charge_by_length},
                                  {"packsize", charge_by_length},
                                  {"unpack", charge_by_length},
                                  {NULL}};
static const luaL_Reg TABLE[] = {{"pack"},
                                 {"unpack"},
                                 {"concat", table_concat},
                                 {"insert", table_insert},
                                 {"remove", table_remove},
                                 {"move", table_move},
                                 {NULL}};
static const luaL_Reg MATH[] = {{"abs"},        {"ceil"},       {"deg"},  {"floor"}, {"fmod"},
                                {"max"},        {"min"},        {"modf"}, {"rad"},   {"sqrt"},
                                {"tointeger"},  {"type"},       {"ult"},  {"pi"},    {"huge"},
                                {"maxinteger"}, {"mininteger"}, {NULL}};
static const luaL_Reg UTF8[] = {{"char"},  {"charpattern"},           {"codepoint"},
                                {"codes"}, {"len", charge_by_length}, {"offset", charge_by_length},
                                {NULL}};
static const luaL_Reg COROUTINE[] = {{"create"},
                                     {"isyieldable"},
                                     {"running"},
                                     {"status"},
                                     {"yield"},
                                     {"resume", enter_coroutine},
                                     {"close", enter_coroutine},
                                     {"wrap", coroutine_wrap},
                                     {NULL}};

// Pushes a table with the allowed members of one of Lua's libraries.
static void push_allowed(lua_State *lua, lua_CFunction open, const luaL_Reg *members) {
    lua_pushcfunction(lua, open);
    lua_call(lua, 0, 1);
    lua_newtable(lua);
    for (; members->name; members++) {
        if (lua_getfield(lua, -2, members->name) == LUA_TFUNCTION)
            lua_pushcclosure(lua, members->func ? members->func : metered, 1);
        lua_setfield(lua, -2, members->name);
    }
    lua_remove(lua, -2);
}

void library_open(lua_State *lua) {
    push_allowed(lua, luaopen_base, BASE);
    library_add_traversal(lua);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, -2, "_G");
    lua_rawseti(lua, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
    lua_pushliteral(lua, LUA_VERSION);
    lua_setglobal(lua, "_VERSION");

    push_allowed(lua, luaopen_string, STRING);
    library_add_patterns(lua);
    lua_pushliteral(lua, "");
    lua_getmetatable(lua, -1);
    lua_pushvalue(lua, -3);
    lua_setfield(lua, -2, "__index");
    lua_pushliteral(lua, "string");
    lua_setfield(lua, -2, "__metatable");
    lua_pop(lua, 2);
    lua_setglobal(lua, "string");

    push_allowed(lua, luaopen_table, TABLE);
    library_add_sort(lua);
    lua_setglobal(lua, "table");
    push_allowed(lua, luaopen_math, MATH);
    library_add_math(lua);
    lua_setglobal(lua, "math");
    push_allowed(lua, luaopen_utf8, UTF8);
    lua_setglobal(lua, "utf8");
    push_allowed(lua, luaopen_coroutine, COROUTINE);
    lua_setglobal(lua, "coroutine");
}
