// Deterministic replacements for Lua's transcendental functions, its ^ operator and math.random.
#include "core/math/scalar.h"
#include "physics/script/library.h"

enum { FUNCTION_STEPS = 20 };

static _Thread_local Sandbox *pow_sandbox;

void library_intercept_pow(Sandbox *sandbox) { pow_sandbox = sandbox; }

// Lua's ^ calls pow, and the Makefile sends every such call here.
double system_pow(double base, double exponent) __asm__("__real_pow");
double wrapped_pow(double base, double exponent) __asm__("__wrap_pow");
double wrapped_pow(double base, double exponent) {
    if (!pow_sandbox)
        return system_pow(base, exponent);
    pow_sandbox->steps += FUNCTION_STEPS;
    return precise_pow(base, exponent);
}

static int push_result(lua_State *lua, double result) {
    sandbox_charge(sandbox_of(lua), FUNCTION_STEPS);
    lua_pushnumber(lua, result);
    return 1;
}

static double argument(lua_State *lua) { return luaL_checknumber(lua, 1); }
static double complement(double side) { return sqrt((1 - side) * (1 + side)); }

static int math_sin(lua_State *lua) { return push_result(lua, precise_sin_cos(argument(lua)).sin); }
static int math_cos(lua_State *lua) { return push_result(lua, precise_sin_cos(argument(lua)).cos); }
static int math_exp(lua_State *lua) { return push_result(lua, precise_exp(argument(lua))); }

static int math_tan(lua_State *lua) {
    SinCos angle = precise_sin_cos(argument(lua));
    return push_result(lua, angle.sin / angle.cos);
}

static int math_asin(lua_State *lua) {
    return push_result(lua, precise_atan2(argument(lua), complement(argument(lua))));
}

static int math_acos(lua_State *lua) {
    return push_result(lua, precise_atan2(complement(argument(lua)), argument(lua)));
}

static int math_atan(lua_State *lua) {
    double y = argument(lua);
    return push_result(lua, precise_atan2(y, luaL_optnumber(lua, 2, 1)));
}

static int math_log(lua_State *lua) {
    double x = argument(lua);
    return push_result(lua, lua_isnoneornil(lua, 2)
                                ? precise_log(x)
                                : precise_log_base(x, luaL_checknumber(lua, 2)));
}

static uint64_t random_bits(Random *random) {
    random_uniform(random, 0, 1);
    return random_mix(random->state);
}

static int math_random(lua_State *lua) {
    Random *random = &sandbox_of(lua)->random;
    int count = lua_gettop(lua);
    if (!count)
        return push_result(lua, random_uniform(random, 0, 1));
    luaL_argcheck(lua, count <= 2, 3, "at most two were expected");
    lua_Integer low = count == 2 ? luaL_checkinteger(lua, 1) : 1,
                high = luaL_checkinteger(lua, count);
    if (count == 1 && high == 0)
        low = LUA_MININTEGER, high = LUA_MAXINTEGER;
    luaL_argcheck(lua, low <= high, count, "interval is empty");
    uint64_t range = (uint64_t)high - (uint64_t)low, offset = 0;
    if (range)
        do
            offset = random_bits(random) >> __builtin_clzll(range);
        while (offset > range);
    uint64_t value = (uint64_t)low + offset;
    lua_pushinteger(lua, (lua_Integer)value);
    return 1;
}

// With no argument Lua would use the clock. Here the sequence just goes on.
static int math_randomseed(lua_State *lua) {
    for (int i = 1; i <= lua_gettop(lua); i++) {
        double number = luaL_checknumber(lua, i);
        int is_integer;
        uint64_t bits = (uint64_t)lua_tointegerx(lua, i, &is_integer);
        if (!is_integer)
            memcpy(&bits, &number, sizeof bits);
        Random *random = &sandbox_of(lua)->random;
        random->state = random_mix(bits + (i > 1 ? random->state : 0));
    }
    return 0;
}

void library_add_math(lua_State *lua) {
    static const luaL_Reg functions[] = {{"sin", math_sin},
                                         {"cos", math_cos},
                                         {"tan", math_tan},
                                         {"asin", math_asin},
                                         {"acos", math_acos},
                                         {"atan", math_atan},
                                         {"exp", math_exp},
                                         {"log", math_log},
                                         {"random", math_random},
                                         {"randomseed", math_randomseed},
                                         {NULL}};
    sandbox_add_functions(lua, functions);
}
