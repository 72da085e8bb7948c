// The members of `math` that would otherwise differ between runs or machines, and the operator ^.
#include "core/math/scalar.h"
#include "physics/script/library.h"

enum { FUNCTION_STEPS = 20 };

static _Thread_local Sandbox *powers_for;

void library_take_over_powers(Sandbox *sandbox) { powers_for = sandbox; }

// Lua's ^ calls pow, and the Makefile sends every such call here.
double system_pow(double base, double exponent) __asm__("__real_pow");
double chosen_pow(double base, double exponent) __asm__("__wrap_pow");
double chosen_pow(double base, double exponent) {
    if (!powers_for)
        return system_pow(base, exponent);
    powers_for->steps += FUNCTION_STEPS;
    return precise_pow(base, exponent);
}

static int give(lua_State *lua, double result) {
    sandbox_charge(sandbox_of(lua), FUNCTION_STEPS);
    lua_pushnumber(lua, result);
    return 1;
}

static double first(lua_State *lua) { return luaL_checknumber(lua, 1); }
static double other_side(double side) { return sqrt((1 - side) * (1 + side)); }

static int sine(lua_State *lua) { return give(lua, precise_sin_cos(first(lua)).sin); }
static int cosine(lua_State *lua) { return give(lua, precise_sin_cos(first(lua)).cos); }
static int exponential(lua_State *lua) { return give(lua, precise_exp(first(lua))); }

static int tangent(lua_State *lua) {
    SinCos angle = precise_sin_cos(first(lua));
    return give(lua, angle.sin / angle.cos);
}

static int arc_sine(lua_State *lua) {
    return give(lua, precise_atan2(first(lua), other_side(first(lua))));
}

static int arc_cosine(lua_State *lua) {
    return give(lua, precise_atan2(other_side(first(lua)), first(lua)));
}

static int arc_tangent(lua_State *lua) {
    double y = first(lua);
    return give(lua, precise_atan2(y, luaL_optnumber(lua, 2, 1)));
}

static int logarithm(lua_State *lua) {
    double x = first(lua);
    return give(lua, lua_isnoneornil(lua, 2) ? precise_log(x)
                                             : precise_log_base(x, luaL_checknumber(lua, 2)));
}

static uint64_t random_bits(Random *random) {
    random_between(random, 0, 1);
    return random_mix(random->state);
}

static int random_number(lua_State *lua) {
    Random *random = &sandbox_of(lua)->random;
    int count = lua_gettop(lua);
    if (!count)
        return give(lua, random_between(random, 0, 1));
    luaL_argcheck(lua, count <= 2, 3, "at most two were expected");
    lua_Integer low = count == 2 ? luaL_checkinteger(lua, 1) : 1,
                high = luaL_checkinteger(lua, count);
    if (count == 1 && high == 0)
        low = LUA_MININTEGER, high = LUA_MAXINTEGER;
    luaL_argcheck(lua, low <= high, count, "interval is empty");
    uint64_t widest = (uint64_t)high - (uint64_t)low, offset = 0;
    if (widest)
        do
            offset = random_bits(random) >> __builtin_clzll(widest);
        while (offset > widest);
    uint64_t chosen = (uint64_t)low + offset;
    lua_pushinteger(lua, (lua_Integer)chosen);
    return 1;
}

// With no argument Lua would use the clock. Here the sequence just goes on.
static int seed_random(lua_State *lua) {
    for (int i = 1; i <= lua_gettop(lua); i++) {
        double number = luaL_checknumber(lua, i);
        int is_whole;
        uint64_t bits = (uint64_t)lua_tointegerx(lua, i, &is_whole);
        if (!is_whole)
            memcpy(&bits, &number, sizeof bits);
        Random *random = &sandbox_of(lua)->random;
        random->state = random_mix(bits + (i > 1 ? random->state : 0));
    }
    return 0;
}

void library_add_math(lua_State *lua) {
    static const luaL_Reg functions[] = {{"sin", sine},
                                         {"cos", cosine},
                                         {"tan", tangent},
                                         {"asin", arc_sine},
                                         {"acos", arc_cosine},
                                         {"atan", arc_tangent},
                                         {"exp", exponential},
                                         {"log", logarithm},
                                         {"random", random_number},
                                         {"randomseed", seed_random},
                                         {NULL}};
    sandbox_add_functions(lua, functions);
}
