// The vector userdata, with its arithmetic metamethods.
#include "physics/script/bindings.h"

int vector_push(lua_State *lua, Vec3 vector) {
    Userdata *object = sandbox_new_userdata(lua, sizeof *object + sizeof vector);
    object->kind = USERDATA_VECTOR;
    object->vector[0] = vector;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, SLOT_VECTOR_TYPE);
    lua_setmetatable(lua, -2);
    return 1;
}

static double table_component(lua_State *lua, int index, int axis) {
    if (lua_geti(lua, index, axis + 1) == LUA_TNIL) {
        lua_pop(lua, 1);
        lua_getfield(lua, index, (const char *[]){"x", "y", "z"}[axis]);
    }
    luaL_argcheck(lua, lua_type(lua, -1) == LUA_TNUMBER, index, "a vector needs three numbers");
    double component = lua_tonumber(lua, -1);
    lua_pop(lua, 1);
    return component;
}

// From one argument.
static Vec3 operand(lua_State *lua, int index) {
    const Userdata *object = userdata_at(lua, index, USERDATA_VECTOR);
    if (object)
        return object->vector[0];
    luaL_argexpected(lua, lua_istable(lua, index), index, "vector");
    double x = table_component(lua, index, 0), y = table_component(lua, index, 1);
    return (Vec3){x, y, table_component(lua, index, 2)};
}

Vec3 vector_check(lua_State *lua, int index) {
    if (lua_type(lua, index) != LUA_TNUMBER)
        return operand(lua, index);
    double x = lua_tonumber(lua, index), y = luaL_checknumber(lua, index + 1);
    return (Vec3){x, y, luaL_checknumber(lua, index + 2)};
}

static int construct(lua_State *lua) {
    return vector_push(lua, lua_gettop(lua) ? vector_check(lua, 1) : (Vec3){0});
}

static int combine(lua_State *lua, Vec3 (*operation)(Vec3, Vec3)) {
    Vec3 first = operand(lua, 1);
    return vector_push(lua, operation(first, operand(lua, 2)));
}

static int add(lua_State *lua) { return combine(lua, vec3_add); }
static int subtract(lua_State *lua) { return combine(lua, vec3_sub); }
static int cross(lua_State *lua) { return combine(lua, vec3_cross); }
static int negate(lua_State *lua) { return vector_push(lua, vec3_negate(operand(lua, 1))); }
static int unit(lua_State *lua) { return vector_push(lua, vec3_normalize(operand(lua, 1))); }

static int multiply(lua_State *lua) {
    int number = lua_type(lua, 1) == LUA_TNUMBER ? 1 : 2;
    if (userdata_at(lua, number, USERDATA_VECTOR))
        sandbox_raise(lua, "two vectors cannot be multiplied; use a:dot(b) or a:cross(b)");
    double scale = luaL_checknumber(lua, number);
    return vector_push(lua, vec3_scale(operand(lua, 3 - number), scale));
}

static int divide(lua_State *lua) {
    Vec3 vector = operand(lua, 1);
    return vector_push(lua, vec3_div(vector, vec3_splat(luaL_checknumber(lua, 2))));
}

static int dot(lua_State *lua) {
    Vec3 first = operand(lua, 1);
    lua_pushnumber(lua, vec3_dot(first, operand(lua, 2)));
    return 1;
}

static int equal(lua_State *lua) {
    const Userdata *a = userdata_at(lua, 1, USERDATA_VECTOR),
                   *b = userdata_at(lua, 2, USERDATA_VECTOR);
    lua_pushboolean(lua, a && b && vec3_is_zero(vec3_sub(a->vector[0], b->vector[0])));
    return 1;
}

static int vector_tostring(lua_State *lua) {
    Vec3 vector = operand(lua, 1);
    lua_pushfstring(lua, "(%f, %f, %f)", vector.x, vector.y, vector.z);
    return 1;
}

static int concat(lua_State *lua) {
    for (int index = 1; index <= 2; index++) {
        if (!lua_isstring(lua, index) && !userdata_at(lua, index, USERDATA_VECTOR))
            sandbox_raise(lua, "attempt to concatenate a %s value", luaL_typename(lua, index));
        luaL_tolstring(lua, index, NULL);
    }
    lua_concat(lua, 2);
    return 1;
}

// The component that the second argument names: x, y, z; r, g, b; or 1, 2, 3. Otherwise NULL.
static double *named_component(lua_State *lua) {
    Vec3 *vector = userdata_at(lua, 1, USERDATA_VECTOR)->vector;
    size_t length = 0;
    const char *name = lua_type(lua, 2) == LUA_TSTRING ? lua_tolstring(lua, 2, &length) : NULL;
    int letter = length == 1 ? *name : 0;
    lua_Integer position = name ? 0 : lua_tointeger(lua, 2);
    return letter == 'x' || letter == 'r' || position == 1   ? &vector->x
           : letter == 'y' || letter == 'g' || position == 2 ? &vector->y
           : letter == 'z' || letter == 'b' || position == 3 ? &vector->z
                                                             : NULL;
}

static const luaL_Reg METHODS[] = {{"dot", dot}, {"cross", cross}, {"unit", unit}, {NULL}};

static int index_vector(lua_State *lua) {
    const double *component = named_component(lua);
    if (component)
        lua_pushnumber(lua, *component);
    else if (lua_type(lua, 2) == LUA_TNUMBER)
        lua_pushnil(lua); // which ends ipairs
    else if (lua_isstring(lua, 2) && strcmp(lua_tostring(lua, 2), "length") == 0)
        lua_pushnumber(lua, vec3_length(operand(lua, 1)));
    else if (!userdata_push_method(lua))
        userdata_raise_no_member(lua, "vector", METHODS);
    return 1;
}

static int newindex_vector(lua_State *lua) {
    double *component = named_component(lua);
    if (!component || lua_type(lua, 3) != LUA_TNUMBER)
        sandbox_raise(lua, "only a vector's x, y and z can be set, and only to numbers");
    *component = lua_tonumber(lua, 3);
    return 0;
}

void vectors_open(lua_State *lua) {
    static const luaL_Reg metamethods[] = {{"__add", add},
                                           {"__sub", subtract},
                                           {"__mul", multiply},
                                           {"__div", divide},
                                           {"__unm", negate},
                                           {"__eq", equal},
                                           {"__tostring", vector_tostring},
                                           {"__index", index_vector},
                                           {"__newindex", newindex_vector},
                                           {"__concat", concat},
                                           {NULL}};
    userdata_push_metatable(lua, "vector", metamethods, METHODS);
    lua_rawseti(lua, LUA_REGISTRYINDEX, SLOT_VECTOR_TYPE);
    lua_pushglobaltable(lua);
    sandbox_add_functions(lua, (const luaL_Reg[]){{"vec", construct}, {NULL}});
    lua_pop(lua, 1);
}
