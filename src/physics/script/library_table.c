// Deterministic next, pairs and table.sort (a stable merge sort). Lua's own orders depend on
// addresses and the clock.
#include "physics/script/library.h"

enum { COMPARISON_STEPS = 5 };

// Whether the value at stack index a goes before the one at b.
typedef bool LessThan(lua_State *lua, int a, int b);

static const char KEY_CACHE = 0; // its address is a key in the registry

static int rank_of(int type) {
    return type == LUA_TNUMBER ? 0 : type == LUA_TSTRING ? 1 : type == LUA_TBOOLEAN ? 2 : 3;
}

static bool key_less(lua_State *lua, int a, int b) {
    sandbox_charge(sandbox_of(lua), COMPARISON_STEPS);
    int type = lua_type(lua, a), rank = rank_of(type), other = rank_of(lua_type(lua, b));
    if (rank != other)
        return rank < other;
    if (type == LUA_TNUMBER || type == LUA_TSTRING)
        return lua_compare(lua, a, b, LUA_OPLT);
    if (type == LUA_TBOOLEAN)
        return lua_toboolean(lua, a) < lua_toboolean(lua, b);
    return sandbox_serial(lua, a) < sandbox_serial(lua, b);
}

// Ties go to the first run, which makes the sort stable.
static void merge(lua_State *lua, int from, int to, const lua_Integer bounds[3], LessThan *less) {
    lua_Integer left = bounds[0], right = bounds[1];
    int top = lua_gettop(lua);
    for (lua_Integer position = left; position < bounds[2]; position++) {
        lua_rawgeti(lua, from, left);
        lua_rawgeti(lua, from, right);
        bool takes_right = left == bounds[1] || (right < bounds[2] && less(lua, top + 2, top + 1));
        lua_settop(lua, top + 1 + takes_right);
        lua_rawseti(lua, to, position);
        lua_settop(lua, top);
        *(takes_right ? &right : &left) += 1;
    }
}

// Replaces the list on top of the stack with a sorted one.
static void sort_list(lua_State *lua, lua_Integer count, LessThan *less) {
    int from = lua_gettop(lua);
    lua_createtable(lua, (int)count, 0);
    for (lua_Integer run = 1, end = count + 1; run < count; run *= 2) {
        for (lua_Integer first = 1; first < end; first += 2 * run) {
            lua_Integer middle = first + run < end ? first + run : end;
            const lua_Integer bounds[] = {first, middle, middle + run < end ? middle + run : end};
            merge(lua, from, from + 1, bounds, less);
        }
        lua_insert(lua, from);
    }
    lua_pop(lua, 1);
}

// Pushes the sorted keys of the table at index 1.
static void push_keys(lua_State *lua) {
    lua_newtable(lua);
    int keys = lua_gettop(lua);
    lua_Integer count = 0;
    bool sorted = true;
    for (lua_pushnil(lua); lua_next(lua, 1);) {
        lua_pop(lua, 1);
        sandbox_charge(sandbox_of(lua), 1);
        count++;
        sorted = sorted && lua_isinteger(lua, -1) && lua_tointeger(lua, -1) == count;
        lua_pushvalue(lua, -1);
        lua_rawseti(lua, keys, count);
    }
    if (!sorted)
        sort_list(lua, count, key_less);
}

// Pushes the first key after index `*passed` that still has a value, and that value; or two nils.
static void push_next_entry(lua_State *lua, int table, int keys, lua_Integer *passed) {
    while (lua_rawgeti(lua, keys, *passed + 1) != LUA_TNIL) {
        sandbox_charge(sandbox_of(lua), 1);
        ++*passed;
        lua_pushvalue(lua, -1);
        if (lua_rawget(lua, table) != LUA_TNIL)
            return;
        lua_pop(lua, 2);
    }
    lua_pushnil(lua);
}

// The stack slots of `next`.
enum { TABLE = 1, KEY, CACHE, KEYS };

static void cache_keys(lua_State *lua, bool keep) {
    lua_pushvalue(lua, TABLE);
    if (keep)
        lua_pushvalue(lua, KEYS);
    else
        lua_pushnil(lua);
    lua_rawset(lua, CACHE);
}

// With no sorting, as this is often only a test for emptiness.
static int first_entry(lua_State *lua) {
    cache_keys(lua, false);
    for (lua_pushnil(lua); lua_next(lua, TABLE);) {
        lua_pop(lua, 1);
        if (lua_isnil(lua, KEY) || key_less(lua, lua_gettop(lua), KEY))
            lua_copy(lua, -1, KEY);
    }
    lua_pushvalue(lua, KEY);
    lua_pushvalue(lua, KEY);
    return lua_rawget(lua, TABLE) == LUA_TNIL ? 1 : 2;
}

// The sorted keys are cached from a traversal's second step to its last.
static int next(lua_State *lua) {
    luaL_checktype(lua, TABLE, LUA_TTABLE);
    lua_settop(lua, KEY);
    lua_rawgetp(lua, LUA_REGISTRYINDEX, &KEY_CACHE);
    if (lua_isnil(lua, KEY))
        return first_entry(lua);
    lua_pushvalue(lua, TABLE);
    if (lua_rawget(lua, CACHE) == LUA_TNIL) {
        lua_pop(lua, 1);
        push_keys(lua);
        cache_keys(lua, true);
    }
    lua_Integer passed = 0;
    for (lua_Integer high = (lua_Integer)lua_rawlen(lua, KEYS); passed < high; lua_pop(lua, 1)) {
        lua_Integer middle = (passed + high + 1) / 2;
        lua_rawgeti(lua, KEYS, middle);
        if (key_less(lua, KEY, KEYS + 1))
            high = middle - 1;
        else
            passed = middle;
    }
    push_next_entry(lua, TABLE, KEYS, &passed);
    if (!lua_isnil(lua, -1))
        return 2;
    cache_keys(lua, false);
    return 1;
}

// The iterator from `pairs`. It is `next`, but with its own cursor, so that a step of a loop takes
// constant time whatever else traverses the table.
static int pairs_iterator(lua_State *lua) {
    const int table = lua_upvalueindex(1), keys = lua_upvalueindex(2), cursor = lua_upvalueindex(3);
    lua_settop(lua, KEY);
    if (!lua_rawequal(lua, TABLE, table))
        return next(lua);
    lua_Integer passed = lua_tointeger(lua, cursor);
    if (lua_isnil(lua, KEY)) {
        push_keys(lua);
        lua_replace(lua, keys);
        passed = 0;
    } else if (!passed || lua_rawgeti(lua, keys, passed) == LUA_TNIL ||
               !lua_rawequal(lua, -1, KEY)) {
        return next(lua);
    }
    push_next_entry(lua, TABLE, keys, &passed);
    bool has_ended = lua_isnil(lua, -1);
    lua_pushinteger(lua, has_ended ? 0 : passed);
    lua_replace(lua, cursor);
    return has_ended ? 1 : 2;
}

static int return_iterator(lua_State *lua, int status, lua_KContext context) {
    (void)lua, (void)status, (void)context;
    return 3;
}

static int pairs(lua_State *lua) {
    luaL_checkany(lua, 1);
    if (luaL_getmetafield(lua, 1, "__pairs") != LUA_TNIL) {
        lua_pushvalue(lua, 1);
        lua_callk(lua, 1, 3, 0, return_iterator); // it may yield
        return 3;
    }
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_pushvalue(lua, 1);
    lua_pushnil(lua);
    lua_pushinteger(lua, 0);
    lua_pushcclosure(lua, pairs_iterator, 3);
    lua_pushvalue(lua, 1);
    lua_pushnil(lua);
    return 3;
}

void library_add_traversal(lua_State *lua) {
    lua_newtable(lua);
    lua_newtable(lua);
    lua_pushliteral(lua, "k");
    lua_setfield(lua, -2, "__mode");
    lua_setmetatable(lua, -2);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, &KEY_CACHE);
    sandbox_add_functions(lua, (const luaL_Reg[]){{"pairs", pairs}, {"next", next}, {NULL}});
}

static bool item_less(lua_State *lua, int a, int b) {
    sandbox_charge(sandbox_of(lua), COMPARISON_STEPS);
    if (lua_isnil(lua, 2))
        return lua_compare(lua, a, b, LUA_OPLT);
    lua_pushvalue(lua, 2);
    lua_pushvalue(lua, a);
    lua_pushvalue(lua, b);
    lua_call(lua, 2, 1);
    bool less = lua_toboolean(lua, -1);
    lua_pop(lua, 1);
    return less;
}

static int table_sort(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    if (!lua_isnoneornil(lua, 2))
        luaL_checktype(lua, 2, LUA_TFUNCTION);
    lua_settop(lua, 2);
    lua_Integer count = luaL_len(lua, 1);
    luaL_argcheck(lua, count >= 0 && count < INT32_MAX, 1, "length out of range");
    sandbox_charge(sandbox_of(lua), (uint64_t)count);
    lua_createtable(lua, (int)count, 0);
    for (lua_Integer i = 1; i <= count; i++) {
        lua_geti(lua, 1, i);
        lua_rawseti(lua, 3, i);
    }
    sort_list(lua, count, item_less);
    for (lua_Integer i = 1; i <= count; i++) {
        lua_rawgeti(lua, 3, i);
        lua_seti(lua, 1, i);
    }
    return 0;
}

void library_add_sort(lua_State *lua) {
    sandbox_add_functions(lua, (const luaL_Reg[]){{"sort", table_sort}, {NULL}});
}
