// The global functions: time, gravity, impacts and the like.
#include "core/model/script_record.h"
#include "physics/script/bindings.h"

static int get_time(lua_State *lua) {
    lua_pushnumber(lua, script_of(lua)->frame->time);
    return 1;
}

static int get_tick(lua_State *lua) {
    lua_pushinteger(lua, script_of(lua)->tick);
    return 1;
}

static int get_dt(lua_State *lua) {
    lua_pushnumber(lua, rate_time(script_of(lua)->scene->time.fps, 1));
    return 1;
}

static int get_gravity(lua_State *lua) {
    return vector_push(lua, script_of(lua)->scene->physics.gravity);
}

static int set_collisions(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TBOOLEAN);
    script_of(lua)->edits.collisions = lua_toboolean(lua, 1);
    return 0;
}

// A value that is not finite counts as none.
static int record(lua_State *lua) {
    Frame *frame = script_of(lua)->frame;
    luaL_checktype(lua, 1, LUA_TSTRING);
    size_t length;
    const char *name = lua_tolstring(lua, 1, &length);
    double value = lua_isboolean(lua, 2) ? lua_toboolean(lua, 2) : luaL_checknumber(lua, 2);
    if (!script_record_name_is_valid(name, length))
        sandbox_raise(lua, "a record's name is 1 to %d bytes of UTF-8 with no control characters",
                      MAX_RECORD_NAME_BYTES);
    sandbox_charge(sandbox_of(lua), frame->records.count);
    ScriptRecord *earlier = frame_find_record(frame, name), added = {.value = value};
    if (earlier)
        *earlier = frame->records.items[--frame->records.count];
    if (!isfinite(value))
        return 0;
    if (frame->records.count == MAX_RECORDS)
        sandbox_raise(lua, "a script may record at most %d names in a tick", MAX_RECORDS);
    memcpy(added.name, name, length + 1);
    ARRAY_PUSH(frame->records, added);
    return 0;
}

static void push_impact(lua_State *lua, const Impact *impact) {
    static const char *const keys[] = {"a", "b", "position", "normal", "time", "speed", "impulse"};
    lua_createtable(lua, 0, COUNT_OF(keys));
    int table = lua_gettop(lua);
    body_push(lua, impact->a);
    body_push(lua, impact->b);
    vector_push(lua, impact->position);
    vector_push(lua, impact->normal);
    lua_pushnumber(lua, impact->time);
    lua_pushnumber(lua, impact->speed);
    lua_pushnumber(lua, impact->impulse);
    for (size_t i = COUNT_OF(keys); i--;)
        lua_setfield(lua, table, keys[i]);
}

static int get_impacts(lua_State *lua) {
    const Frame *frame = script_of(lua)->frame;
    lua_newtable(lua);
    for (size_t i = 0; i < frame->impacts.count; i++) {
        push_impact(lua, &frame->impacts.items[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    return 1;
}

// Upvalues: the list, and the indices of the last pair.
static int each_pair_iterator(lua_State *lua) {
    int list = lua_upvalueindex(1);
    lua_Integer first = lua_tointeger(lua, lua_upvalueindex(2));
    lua_Integer second = lua_tointeger(lua, lua_upvalueindex(3)) + 1;
    if (lua_rawgeti(lua, list, second) == LUA_TNIL) {
        second = ++first + 1;
        if (lua_rawgeti(lua, list, second) == LUA_TNIL)
            return 1;
    }
    lua_pushinteger(lua, first);
    lua_replace(lua, lua_upvalueindex(2));
    lua_pushinteger(lua, second);
    lua_replace(lua, lua_upvalueindex(3));
    lua_rawgeti(lua, list, first);
    lua_insert(lua, -2);
    return 2;
}

static int each_pair(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 1);
    lua_pushinteger(lua, 1);
    lua_pushinteger(lua, 1);
    lua_pushcclosure(lua, each_pair_iterator, 3);
    return 1;
}

void globals_open(lua_State *lua) {
    static const luaL_Reg functions[] = {{"get_time", get_time},
                                         {"get_tick", get_tick},
                                         {"get_dt", get_dt},
                                         {"get_gravity", get_gravity},
                                         {"get_impacts", get_impacts},
                                         {"set_collisions", set_collisions},
                                         {"each_pair", each_pair},
                                         {"record", record},
                                         {NULL}};
    lua_pushglobaltable(lua);
    sandbox_add_functions(lua, functions);
    lua_pop(lua, 1);
}
