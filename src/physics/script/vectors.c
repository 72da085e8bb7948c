// Vectors of three numbers, with arithmetic.
#include "physics/script/bindings.h"

int vector_push(lua_State *lua, Vec3 vector) {
    Object *object = sandbox_new_userdata(lua, sizeof *object + sizeof vector);
    object->kind = OBJECT_VECTOR;
    object->vector[0] = vector;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, SLOT_VECTOR_TYPE);
    lua_setmetatable(lua, -2);
    return 1;
}

static double part_of_table(lua_State *lua, int index, int axis) {
    if (lua_geti(lua, index, axis + 1) == LUA_TNIL) {
        lua_pop(lua, 1);
        lua_getfield(lua, index, (const char *[]){"x", "y", "z"}[axis]);
    }
    luaL_argcheck(lua, lua_type(lua, -1) == LUA_TNUMBER, index, "a vector needs three numbers");
    double part = lua_tonumber(lua, -1);
    lua_pop(lua, 1);
    return part;
}

// From one argument.
static Vec3 operand(lua_State *lua, int index) {
    const Object *object = object_at(lua, index, OBJECT_VECTOR);
    if (object)
        return object->vector[0];
    luaL_argexpected(lua, lua_istable(lua, index), index, "vector");
    double x = part_of_table(lua, index, 0), y = part_of_table(lua, index, 1);
    return (Vec3){x, y, part_of_table(lua, index, 2)};
}

Vec3 vector_check(lua_State *lua, int index) {
    if (lua_type(lua, index) != LUA_TNUMBER)
        return operand(lua, index);
    double x = lua_tonumber(lua, index), y = luaL_checknumber(lua, index + 1);
    return (Vec3){x, y, luaL_checknumber(lua, index + 2)};
}

static int make(lua_State *lua) {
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
static int unit(lua_State *lua) { return vector_push(lua, vec3_unit(operand(lua, 1))); }

static int multiply(lua_State *lua) {
    int number = lua_type(lua, 1) == LUA_TNUMBER ? 1 : 2;
    if (object_at(lua, number, OBJECT_VECTOR))
        sandbox_raise(lua, "two vectors cannot be multiplied; use a:dot(b) or a:cross(b)");
    double scale = luaL_checknumber(lua, number);
    return vector_push(lua, vec3_scale(operand(lua, 3 - number), scale));
}

static int divide(lua_State *lua) {
    Vec3 vector = operand(lua, 1);
    return vector_push(lua, vec3_div(vector, vec3_all(luaL_checknumber(lua, 2))));
}

static int dot(lua_State *lua) {
    Vec3 first = operand(lua, 1);
    lua_pushnumber(lua, vec3_dot(first, operand(lua, 2)));
    return 1;
}

static int equal(lua_State *lua) {
    const Object *a = object_at(lua, 1, OBJECT_VECTOR), *b = object_at(lua, 2, OBJECT_VECTOR);
    lua_pushboolean(lua, a && b && vec3_is_zero(vec3_sub(a->vector[0], b->vector[0])));
    return 1;
}

static int to_text(lua_State *lua) {
    Vec3 vector = operand(lua, 1);
    lua_pushfstring(lua, "(%f, %f, %f)", vector.x, vector.y, vector.z);
    return 1;
}

static int join_as_text(lua_State *lua) {
    for (int index = 1; index <= 2; index++) {
        if (!lua_isstring(lua, index) && !object_at(lua, index, OBJECT_VECTOR))
            sandbox_raise(lua, "attempt to concatenate a %s value", luaL_typename(lua, index));
        luaL_tolstring(lua, index, NULL);
    }
    lua_concat(lua, 2);
    return 1;
}

// The part that the second argument names: x, y, z; r, g, b; or 1, 2, 3. Otherwise NULL.
static double *named_part(lua_State *lua) {
    Vec3 *vector = object_at(lua, 1, OBJECT_VECTOR)->vector;
    size_t length = 0;
    const char *name = lua_type(lua, 2) == LUA_TSTRING ? lua_tolstring(lua, 2, &length) : NULL;
    int letter = length == 1 ? *name : 0;
    lua_Integer place = name ? 0 : lua_tointeger(lua, 2);
    return letter == 'x' || letter == 'r' || place == 1   ? &vector->x
           : letter == 'y' || letter == 'g' || place == 2 ? &vector->y
           : letter == 'z' || letter == 'b' || place == 3 ? &vector->z
                                                          : NULL;
}

static const luaL_Reg METHODS[] = {{"dot", dot}, {"cross", cross}, {"unit", unit}, {NULL}};

static int get(lua_State *lua) {
    const double *part = named_part(lua);
    if (part)
        lua_pushnumber(lua, *part);
    else if (lua_type(lua, 2) == LUA_TNUMBER)
        lua_pushnil(lua); // which ends ipairs
    else if (lua_isstring(lua, 2) && strcmp(lua_tostring(lua, 2), "length") == 0)
        lua_pushnumber(lua, vec3_length(operand(lua, 1)));
    else if (!object_push_method(lua))
        object_lacks(lua, "vector", METHODS);
    return 1;
}

static int set(lua_State *lua) {
    double *part = named_part(lua);
    if (!part || lua_type(lua, 3) != LUA_TNUMBER)
        sandbox_raise(lua, "only a vector's x, y and z can be set, and only to numbers");
    *part = lua_tonumber(lua, 3);
    return 0;
}

void vectors_open(lua_State *lua) {
    static const luaL_Reg metamethods[] = {{"__add", add},
                                           {"__sub", subtract},
                                           {"__mul", multiply},
                                           {"__div", divide},
                                           {"__unm", negate},
                                           {"__eq", equal},
                                           {"__tostring", to_text},
                                           {"__index", get},
                                           {"__newindex", set},
                                           {"__concat", join_as_text},
                                           {NULL}};
    object_push_type(lua, "vector", metamethods, METHODS);
    lua_rawseti(lua, LUA_REGISTRYINDEX, SLOT_VECTOR_TYPE);
    lua_pushglobaltable(lua);
    sandbox_add_functions(lua, (const luaL_Reg[]){{"vec", make}, {NULL}});
    lua_pop(lua, 1);
}
