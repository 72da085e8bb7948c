// Metatables and method lookup for the vector and body userdata.
#include "core/base/suggestion.h"
#include "physics/script/bindings.h"

void userdata_push_metatable(lua_State *lua, const char *name, const luaL_Reg *metamethods,
                             const luaL_Reg *methods) {
    lua_newtable(lua);
    lua_pushstring(lua, name);
    lua_setfield(lua, -2, "__name");
    lua_pushstring(lua, name);
    lua_setfield(lua, -2, "__metatable");
    lua_newtable(lua);
    sandbox_add_functions(lua, methods);
    luaL_setfuncs(lua, metamethods, 1);
}

bool userdata_push_method(lua_State *lua) {
    lua_pushvalue(lua, 2);
    return lua_rawget(lua, lua_upvalueindex(1)) != LUA_TNIL;
}

void userdata_raise_no_member(lua_State *lua, const char *kind, const luaL_Reg *methods) {
    char word[48];
    snprintf(word, sizeof word, "%s",
             lua_isstring(lua, 2) ? lua_tostring(lua, 2) : luaL_typename(lua, 2));
    Suggestion suggestion = {word};
    for (; methods->name; methods++)
        suggestion_offer(&suggestion, methods->name);
    sandbox_charge(sandbox_of(lua), 1000);
    sandbox_raise(lua, "a %s has no \"%s\"; its nearest method is %s", kind, word,
                  suggestion.nearest);
}
