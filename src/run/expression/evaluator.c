#include "run/expression/evaluator.h"

#include "physics/script/library.h"
#include "run/expression/labels.h"

// Only a pattern can use up a batch's steps, as the code has no loops.
enum { BASE_STEPS = 1000000, STEPS_PER_BODY = 2000, STEPS_PER_CODE_BYTE = 10 };

#define EVALUATOR_LIMITS ((ScriptLimits){BASE_STEPS, 10, 32 << 20})

// Each gives floats, and keeps a missing value missing. `math` is the scripts' repeatable one.
static const char PRELUDE[] =
    "nan, inf = 0 / 0, math.huge "
    "abs, sqrt, exp, log, fmod = math.abs, math.sqrt, math.exp, math.log, math.fmod "
    "sin, cos, tan, asin, acos = math.sin, math.cos, math.tan, math.asin, math.acos "
    "atan, atan2, deg, rad = math.atan, math.atan, math.deg, math.rad "
    "lower, upper = string.lower, string.upper "
    "local parse, spell = tonumber, tostring "
    "function holds(n) return n ~= 0 and n == n end "
    "function missing(v) return not v or v ~= v or v == '' end "
    "isnan = missing "
    "function either(a, b) return holds(a) and a ~= '' and a or b end "
    "function number(s) return (parse(s) or nan) + 0.0 end "
    "function text(v) "
    "  return v ~= v and '' or type(v) == 'number' and ('%.14g'):format(v + 0.0) or spell(v) end "
    "function tostring(s) return s end "
    "tonumber = tostring "
    "function min(a, b) return (a < b or a ~= a) and a or b end "
    "function max(a, b) return (a > b or a ~= a) and a or b end "
    "function clamp(n, low, high) return min(max(n, low), high) end "
    "function hypot(a, b) return sqrt(a * a + b * b) end "
    "function floor(n) return n // 1.0 end "
    "function ceil(n) return -(-n // 1.0) end "
    "function sign(n) return n > 0 and 1.0 or n < 0 and -1.0 or n end "
    "function round(n) local whole = abs(n) // 1.0 "
    "  return sign(n) * (abs(n) - whole < 0.5 and whole or whole + 1) end "
    "function pow(a, b) return a ^ b end "
    "function log10(n) return log(n, 10) end "
    "function tanh(n) return abs(n) < 1e-5 and n or sign(n) * (1 - 2 / (exp(2 * abs(n)) + 1)) end "
    "function len(s) return #s + 0.0 end "
    "local function place(n) return n and (n == n and floor(clamp(n, -1e9, 1e9)) or 0) end "
    "function sub(s, first, last) return s:sub(place(first), place(last)) end "
    "function find(s, pattern, first, is_plain) "
    "  local at = s:find(pattern, place(first), is_plain) return at and at + 0.0 end "
    "function match(s, pattern) local found = s:match(pattern) return found and found .. '' end ";

struct Evaluator {
    Sandbox sandbox;
    const LuaFormula *formula;
    char *chunk; // while it is being loaded
    EvaluatorBatch batch;
};

static int load_chunk(lua_State *lua) {
    const Evaluator *evaluator = sandbox_of(lua)->host;
    library_open(lua);
    if (luaL_loadbufferx(lua, evaluator->chunk, strlen(evaluator->chunk), "=" SCRIPT_CHUNK, "t"))
        sandbox_raise(lua, "it is too long");
    return 1;
}

static bool run_sandboxed(Evaluator *evaluator, lua_CFunction prepare, Error *error) {
    Error why;
    library_intercept_pow(&evaluator->sandbox);
    bool ok = sandbox_run(&evaluator->sandbox, prepare, &why);
    library_intercept_pow(NULL);
    // The sandbox's messages start with a file and a line, and speak of a script.
    return ok || FAIL(error, "%s",
                      strstr(why.message, "was stopped") ? "a pattern takes too long to match"
                                                         : strchr(why.message, ' ') + 1);
}

Evaluator *evaluator_create(const LuaFormula *formula, Error *error) {
    static const Progress silent = {0};
    Bytes chunk = {0};
    text_append(&chunk, "%s function formula(", PRELUDE);
    for (size_t i = 0; i < formula->input_count; i++)
        text_append(&chunk, "%sv%zu", i ? ", " : "", i);
    text_append(&chunk, ") return %s end", formula->code);
    Evaluator *evaluator = memory_new(1, sizeof *evaluator);
    *evaluator = (Evaluator){
        {.path = "", .progress = &silent, .limits = EVALUATOR_LIMITS, .host = evaluator},
        formula,
        (char *)chunk.items};
    sandbox_open(&evaluator->sandbox);
    bool ok = run_sandboxed(evaluator, load_chunk, error);
    free(chunk.items);
    evaluator->chunk = NULL;
    if (!ok)
        evaluator_destroy(evaluator);
    return ok ? evaluator : NULL;
}

static int run_batch(lua_State *lua) {
    const Evaluator *evaluator = sandbox_of(lua)->host;
    const LuaFormula *formula = evaluator->formula;
    EvaluatorBatch batch = evaluator->batch;
    lua_sethook(lua, NULL, 0, 0); // counting instructions would take most of the time
    luaL_checkstack(lua, MAX_INPUTS + 2, NULL);
    lua_getglobal(lua, "formula");
    for (size_t body = 0; body < batch.count; body++) {
        lua_settop(lua, 1);
        lua_pushvalue(lua, 1);
        for (size_t i = 0; i < formula->input_count; i++) {
            const Input *input = &formula->inputs[i];
            InputValue value = input_read(batch.prepared, input, i, batch.states + body);
            if (input->variable.is_text)
                lua_pushstring(lua, value.text);
            else
                lua_pushnumber(lua, value.number);
        }
        lua_call(lua, (int)formula->input_count, 1);
        batch.values[body] = formula->type == EXPRESSION_CONDITION ? lua_toboolean(lua, -1)
                             : formula->type == EXPRESSION_NUMBER
                                 ? lua_tonumber(lua, -1)
                                 : label_code(lua_tostring(lua, -1));
    }
    if (batch.text)
        *batch.text = text_format("%s", lua_tostring(lua, -1));
    return 0;
}

static int prepare_batch(lua_State *lua) {
    lua_pushcfunction(lua, run_batch);
    return 1;
}

bool evaluator_run(Evaluator *evaluator, EvaluatorBatch batch, Error *error) {
    evaluator->batch = batch;
    evaluator->sandbox.limits.steps =
        BASE_STEPS +
        batch.count * (STEPS_PER_BODY + STEPS_PER_CODE_BYTE * strlen(evaluator->formula->code));
    return run_sandboxed(evaluator, prepare_batch, error);
}

void evaluator_destroy(Evaluator *evaluator) {
    if (evaluator)
        sandbox_close(&evaluator->sandbox);
    free(evaluator);
}
