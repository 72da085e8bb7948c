// What a script may and may not do, and its library against Lua's own.
#include "core/base/text.h"
#include "core/math/random.h"
#include "physics/script/script.h"
#include "tests/support/check.h"
#include "tests/support/sim.h"

#include <lauxlib.h>
#include <lualib.h>

#define UPDATE "\nfunction update() end"

static const ScriptLimits SMALL = {300000, 1000, 1 << 20}, GENEROUS = {1000000000, 1000, 1 << 28};

static Error error;
static Bytes printed;

static void keep_line(void *unused, WarningKind kind, const char *message) {
    text_append(&printed, "%s\n", message);
}

// Runs the file, then one tick.
static bool run_text(const char *text, ScriptLimits limits) {
    printed.count = 0;
    text_append(&printed, "%s", "");
    TestSim *sim = sim_start("{'bodies': [{'name': 'ball'}, {'name': 'ground', 'shape': 'plane'},"
                             "{'name': 'box', 'shape': 'box', 'position': [3, 1, 0]}]}");
    Bytes content = {0};
    bytes_append(&content, text, strlen(text));
    Progress progress = {.warn = keep_line};
    Script *script = script_create(
        &(ScriptSetup){"a.lua", &content, &sim->scene, &sim->model, &progress, limits}, &error);
    bool ok = script && script_run(script, &sim->frame, &error) &&
              script_run(script, &sim->frame, &error);
    script_destroy(script);
    free(content.items);
    sim_free(sim);
    return ok;
}

static const char *output_of(const char *text) {
    char *whole = text_format("%s" UPDATE, text);
    assert_ok(run_text(whole, GENEROUS));
    free(whole);
    return (const char *)printed.items;
}

// The text is put on line 3, in `update`.
static void assert_stopped(const char *text, ScriptLimits limits, const char *cause) {
    char *whole = text_format("-- a test\nfunction update(ids, bodies)\n%s\nend\n", text);
    check(!run_text(whole, limits), "it ran: %s", text);
    check(strncmp(error.message, "a.lua:3: ", 9) == 0 && strstr(error.message, cause),
          "%s gave: %s", text, error.message);
    free(whole);
}

static void nothing_evades_the_time_limit(void **unused) {
    const char *const texts[] = {
        "while true do end",
        "::again:: goto again",
        "local function f() return f() end f()",
        "while true do pcall(function() while true do end end) end",
        "xpcall(error, function() while true do end end)",
        "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
        ("local function f(n) if n > 0 then coroutine.wrap(f)(n - 1) coroutine.wrap(f)(n - 1) end "
         "end f(60)"),
        "local x <close> = setmetatable({}, {__close = function() while true do end end})",
        ("local c = coroutine.create(function() local x <close> = setmetatable({}, {__close = "
         "function() while true do end end}) coroutine.yield() end) coroutine.resume(c) "
         "coroutine.close(c)"),
        "error(setmetatable({}, {__tostring = function() while true do end end}))",
        "load('while true do end')()",
        "string.find(('a'):rep(60), ('a*'):rep(30) .. 'b')",
        "string.gsub(('a'):rep(60), ('.-'):rep(30) .. 'b', '')",
        "for _ in ('('):rep(9000):gmatch('%b()') do end",
        "string.rep('', 1 << 62)",
        "table.move({}, 1, 1 << 62, 1)",
        "table.insert(setmetatable({}, {__len = function() return 1 << 62 end}), 1, 0)",
        "table.remove(setmetatable({}, {__len = function() return 1 << 62 end}), 1)",
        "table.concat(setmetatable({}, {__index = table.concat}), '', 1, 1 << 62)",
        "table.sort(setmetatable({}, {__len = function() return 1 << 30 end}))",
        "while true do print('x') end",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_stopped(texts[i], SMALL, "time limit of 300000 steps");
    assert_stopped("local a, b = ('a'):rep(1e6), ('a'):rep(1e6) while a == b do end",
                   (ScriptLimits){UINT64_MAX / 8, 0.01, 1 << 26}, "0.01 s of processor time");
}

static void the_time_limit_falls_at_the_same_step_each_time(void **unused) {
    const char *text =
        "local t = {} for i = 1, 1e9 do t[tostring(i % 97)] = {i} t[tostring(i % 89)] = nil "
        "if i % 200 == 0 then print(i) end end";
    assert_stopped(text, SMALL, "time limit");
    char *first = text_format("%s", printed.items);
    assert_contains(first, "400");
    assert_stopped(text, SMALL, "time limit");
    assert_string_equal(first, (char *)printed.items);
    free(first);
}

static void nothing_evades_the_memory_limit(void **unused) {
    const ScriptLimits limits = {UINT64_MAX / 8, 1000, 1 << 20};
    const char *const texts[] = {
        "local t = {} for i = 1, 1e9 do t[i] = i end",
        "local t while true do t = {t} end",
        "local s = 'x' while true do s = s .. s end",
        "pcall(string.rep, 'x', 1 << 30)",
        "kept = ('x'):rep(1100000)\n",
        "while true do pcall(function() kept = {kept} end) end",
        "coroutine.resume(coroutine.create(function() while true do kept = {kept} end end))",
        "local function f() return 1 + f() end f()",
        "table.move(setmetatable({}, {__index = type}), 1, 1e9, 1, {})",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_stopped(texts[i], limits, "memory limit of 1 MiB");
    // Garbage does not count.
    assert_ok(run_text(
        "kept = ('x'):rep(700000) for i = 1, 300 do local s = ('y'):rep(1e5) end" UPDATE, limits));
}

static void files_and_processes_are_unreachable(void **unused) {
    assert_string_equal(output_of("print(io, os, debug, package, require, dofile, loadfile, warn, "
                                  "string.dump, ('').dump, load('return os')())"),
                        "nil\tnil\tnil\tnil\tnil\tnil\tnil\tnil\tnil\tnil\tnil\n");
    assert_contains(output_of("print(load('\\27Lua', 'x', 'b'))"),
                    "attempt to load a binary chunk");
    assert_string_equal(output_of("print('\\27[2J\\0\\xff', getmetatable(vec()))"),
                        "?[2J??\tvector\n");
    assert_stopped("os.execute('true')", SMALL, "no access to files, processes");
    assert_stopped("setmetatable({}, {__gc = print})", SMALL, "__gc is not available");
    assert_stopped("string.format('%5p', {})", SMALL, "%p is not available");
    assert_false(run_text("\x1bLuaT", SMALL));
    assert_contains(error.message, "a.lua:1: this is Lua bytecode");
}

static void errors_name_their_line_and_cause(void **unused) {
    const char *const cases[][2] = {
        {"local x = = 1", "unexpected symbol near '='"},
        {"return nil + 1", "arithmetic on a nil value (at t = 0 s, tick 1)"},
        {"error('mine', 0)", "mine"},
        {"error({})", "no message"},
        {"coroutine.wrap(function() error('inner') end)()", "a.lua:3: inner"},
        {"local function f() return 1 + f() end f()", "stack overflow"},
        {"local function f() coroutine.wrap(f)() end f()", "stack overflow"},
        {"bodies.ball:set_mass(0)", "the mass of \"ball\" must be from 1e-30 to 1e+40, not 0"},
        {"bodies.ball:set_radius(0/0)", "the radius of \"ball\" must be from"},
        {"bodies.ball:set_vel(0, 1/0, 0)", "the velocity of \"ball\" must be finite"},
        {"bodies.ball:set_pos{1, 2}", "a vector needs three numbers"},
        {"bodies.ball:set_orientation(0, 0, 0, 0)", "not zero"},
        {"bodies.ball:set_color('red')", "#rrggbb"},
        {"bodies.box:set_radius(1)", "\"box\" is a box, and only a sphere has a radius"},
        {"bodies.ground:set_pos(0, 1, 0)", "\"ground\" is fixed"},
        {"bodies.ball.get_mass()", "called with a colon"},
        {"bodies.ball:get_mas()", "nearest method is get_mass"},
        {"bodies.ball.mass = 2", "only by its methods"},
        {"return vec() .. nil", "concatenate a nil value"},
        {"return vec() * vec()", "a:dot(b)"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_stopped(cases[i][0], GENEROUS, cases[i][1]);
    assert_false(run_text("\xef\xbb\xbf#!/usr/bin/lua\r\n\r\nerror('x')", SMALL));
    assert_string_equal(error.message, "a.lua:3: x");
    assert_false(run_text("local function update() end", SMALL));
    assert_contains(error.message, "a.lua:1: the script must define a global function");
}

static void iteration_and_sort_orders_are_deterministic(void **unused) {
    assert_string_equal(
        output_of(
            "local a, b, c = {}, function() end, coroutine.create(print)\n"
            "local t = {[c] = 11, [b] = 10, [a] = 9, [bodies.box] = 8, [bodies.ball] = 7,\n"
            "           [true] = 6, b = 5, a = 4, [7] = 3, [1.5] = 2, [-1] = 1}\n"
            "local seen = {} for k, v in pairs(t) do seen[#seen + 1] = v end\n"
            "for k, v in next, t do seen[#seen + 1] = v t[k] = nil next(t) end\n"
            "print(table.concat(seen, ' '), next(t))\n"
            "t = {} for i = 1, 999 do t[i] = {math.random(9), i} end\n"
            "table.sort(t, function(p, q) return p[1] < q[1] end)\n"
            "for i = 2, 999 do assert(t[i - 1][1] * 1e3 + t[i - 1][2] < t[i][1] * 1e3 + t[i][2]) "
            "end\n"
            "print(t[1][1], t[999][1], ('%s'):format(a) == tostring(a), tostring(a):find('0x'))"),
        "1 2 3 4 5 6 7 8 9 10 11 1 2 3 4 5 6 7 8 9 10 11\tnil\n1\t9\ttrue\tnil\n");
}

static void vectors_do_arithmetic(void **unused) {
    assert_string_equal(
        output_of("local v = vec(3, 0, 4) v.y = 12 print(v.length, -v + 2 * v / 4 - {x = 1, y = 0, "
                  "z = 0},"
                  "v:dot{1, 1, 1}, vec(1, 0, 0):cross{0, 1, 0} == vec(0, 0, 2):unit(), v[3])\n"
                  "for a, b in each_pair{1, 2, 3} do print(a, b) end for _ in each_pair{} do "
                  "error() end"),
        "13.0\t(-2.5, -6.0, -2.0)\t19.0\ttrue\t4.0\n1\t2\n1\t3\n2\t3\n");
    assert_string_equal(output_of("print('at ' .. vec(1, 2, 3) .. 4)"), "at (1.0, 2.0, 3.0)4\n");
}

// The text returns a string.
static void assert_same_as_lua(const char *text) {
    lua_State *lua = luaL_newstate();
    luaL_openlibs(lua);
    check(luaL_dostring(lua, text) == LUA_OK, "%s", lua_tostring(lua, -1));
    char *ours = text_format("print((function() %s end)())", text);
    char *theirs = text_format("%s\n", lua_tostring(lua, -1));
    const char *output = output_of(ours);
    size_t same = 0;
    while (output[same] && output[same] == theirs[same])
        same++;
    same -= same < 100 ? same : 100;
    check(strcmp(output, theirs) == 0, "\n%.300s\nis not\n%.300s", output + same, theirs + same);
    free(ours);
    free(theirs);
    lua_close(lua);
}

#define GENERATOR                                                                                  \
    "local seed, out = 1, {}\n"                                                                    \
    "local function pick(list) seed = seed * 48271 % 2147483647 return list[seed % #list + 1] "    \
    "end\n"                                                                                        \
    "local function some(list, most) local s = '' for i = 1, pick(most) do s = s .. pick(list) "   \
    "end return s end\n"                                                                           \
    "local function note(ok, ...) for i = 1, ok and select('#', ...) or 0 do out[#out + 1] = "     \
    "tostring((select(i, ...))) end\n"                                                             \
    "  out[#out + 1] = ok and ';' or 'error;' end\n"

static void patterns_match_as_luas_do(void **unused) {
    assert_same_as_lua(
        GENERATOR
        "local pieces = {'a', 'b', '.', '%a', '%D', '%s', '%w', '[ab]', '[^a]', '[a-c%d]', '[]a]', "
        "'[a-]', '[%]]', '*', '+', '-', '?', '*', '+',\n"
        "  '(a*)', '(.)', '(.-)', '((b)a?)', '()', '%1', '%b()', '%baa', '%f[%w]', '%f[^a]', '%(', "
        "'^', '$', '%.', ']'}\n"
        "for i = 1, 6000 do\n"
        "  local text = some({'a', 'a', 'b', '1', ' ', '(', ')', '.', ']', '-'}, {0, 2, 5, 9})\n"
        "  local pattern = some(pieces, {0, 1, 2, 2, 3, 4}) .. (i % 20 == 0 and pick{'(', ')', "
        "'[', '%', '%b', '%f'} or '')\n"
        "  local from = pick{1, 1, 1, 0, 3, -2, -20, 10}\n"
        "  note(true, text, pattern, from)\n"
        "  note(pcall(string.find, text, pattern, from, i % 9 == 0))\n"
        "  note(pcall(string.match, text, pattern, from))\n"
        "  note(pcall(string.gsub, text, pattern, pick{'<%0>', '%1%%', '%2', '', '%', 7, {a = 1, b "
        "= false}, string.upper}, pick{99, 99, 2, 0}))\n"
        "  note(pcall(function() for a, b in text:gmatch(pattern, from) do note(true, a, b) end "
        "end))\n"
        "end return table.concat(out, ' ')");
}

static void lists_and_coroutines_work_as_luas_do(void **unused) {
    assert_same_as_lua(
        GENERATOR
        "for i = 1, 500 do\n"
        "  local list, place = {table.unpack({5, 3, 9, 1}, 1, pick{0, 1, 4})}, pick{-1, 0, 1, 2, "
        "4, 5, 6}\n"
        "  note(pcall(pick{table.insert, table.remove}, list, table.unpack({place, 7}, 1, pick{0, "
        "1, 2})))\n"
        "  note(true, table.concat(list, ',')) table.sort(list) note(true, table.concat(list))\n"
        "end\n"
        "local step = coroutine.wrap(function(a) note(pcall(coroutine.yield, a + 1)) return 3, 4 "
        "end)\n"
        "note(true, step(1)) note(true, step('x')) note(pcall(step))\n"
        "note(true, ('%5s|%%|%d|%q|%.2f'):format(true, 3, 'a', 1 / 3), ('ab'):rep(2, '-'), "
        "load('return x', 'n', 't', {x = 2})())\n"
        "note(true, 10^3, 2^-2, (-2)^3, 8^(1/3), 0^0, 0^-1, 10^-3 == 0.001, math.log(8, 2) == 3, "
        "math.log(1000, 10) == 3)\n"
        "note(true, math.sin(math.pi), math.cos(0), math.exp(1), math.log(0), math.acos(-1), "
        "math.atan(1 / 0), math.atan(0, -1), 2^2000)\n"
        "return table.concat(out, ' ')");
}

// The keys are 1 to n, which Lua also visits in order.
static void the_iterator_from_pairs_is_stateless(void **unused) {
    assert_same_as_lua(
        GENERATOR
        "local lists = {{10, 20, 30, 40}, {5, 6}, {}}\n"
        "for i = 1, 300 do\n"
        "  local step, own = pairs(pick(lists))\n"
        "  for call = 1, 12 do\n"
        "    local list = pick{own, own, own, pick(lists)}\n"
        "    local key = pick{0, 1, 2, 3, 4} % (#list + 1)\n"
        "    note(pcall(step, list, key > 0 and key or nil))\n"
        "  end\n"
        "end\n"
        "local t = {} local step = pairs(t) note(true, step(t)) t.a = 1 note(true, step(t))\n"
        "note(true, step(t)) note(pcall(step)) note(pcall(step, 1))\n"
        "t = {1, 2, 3} step = pairs(t)\n"
        "for a in step, t do for b in step, t, a do note(true, a, b) end end\n"
        "for k in step, t do t[k] = nil note(true, step(t)) end\n"
        "local lazy = setmetatable({}, {__name = 'Lazy', __pairs = function() coroutine.yield(7) "
        "return next, {8} end})\n"
        "local resume = coroutine.wrap(function() for k, v in pairs(lazy) do return v end end)\n"
        "note(true, resume(), resume(), tostring(lazy):match('^%a+'))\n"
        "return table.concat(out, ' ')");
}

static void trigonometry_is_right_for_every_finite_angle(void **unused) {
    Random random = {5};
    Bytes text = {0};
    text_append(&text, "local function near(a, b) assert(math.abs(a - b) <= 4.5e-16 * math.abs(b), "
                       "a .. ' for ' .. b) end\n"
                       "near(math.sin(1e15), 0.85827279317023586) "
                       "near(math.sin(1e22), -0.85220084976718879)\n"
                       // The double that is nearest to a multiple of pi/2.
                       "near(math.cos(6381956970095103 * 2^797), -4.6871659242546277e-19)\n");
    for (int exponent = -30; exponent <= 1024; exponent++) {
        for (int sign = -1; sign <= 1; sign += 2) {
            double x = sign * ldexp(random_uniform(&random, 0.5, 1), exponent);
            text_append(&text,
                        "near(math.sin(%a), %a) near(math.cos(%a), %a) near(math.tan(%a), %a)\n", x,
                        sin(x), x, cos(x), x, tan(x));
        }
    }
    assert_string_equal(output_of((char *)text.items), "");
    free(text.items);
}

static void functions_are_within_two_ulps_of_libm(void **unused) {
    Random random = {4};
    Bytes text = {0};
    text_append(&text, "local function near(a, b) assert(a == b or math.abs(a - b) <= 4.5e-16 * "
                       "math.abs(b), a) end\n");
    for (int i = 0; i < 2000; i++) {
        double x = random_uniform(&random, -1, 1),
               wide = x * pow(10, random_uniform(&random, -9, 9));
        double y = random_uniform(&random, -20, 20), size = fabs(wide);
        text_append(&text, "near(math.sin(%a), %a) near(math.cos(%a), %a) near(math.tan(%a), %a)\n",
                    wide, sin(wide), wide, cos(wide), y, tan(y));
        text_append(&text,
                    "near(math.asin(%a), %a) near(math.acos(%a), %a) near(math.atan(%a, %a), %a)\n",
                    x, asin(x), x, acos(x), wide, y, atan2(wide, y));
        text_append(&text, "near(math.exp(%a), %a) near(math.log(%a), %a) near(%a ^ %a, %a)\n",
                    30 * y, exp(30 * y), size, log(size), size, y, pow(size, y));
    }
    assert_string_equal(output_of((char *)text.items), "");
    free(text.items);
}

static void random_numbers_are_uniform_and_follow_their_seed(void **unused) {
    output_of("local counts, sum = {0, 0, 0}, 0\n"
              "for i = 1, 30000 do local k = math.random(-1, 1) + 2 counts[k] = counts[k] + 1 sum "
              "= sum + math.random() end\n"
              "for k = 1, 3 do assert(math.abs(counts[k] - 10000) < 400) end assert(math.abs(sum - "
              "15000) < 250)\n"
              "math.randomseed(5) local first = math.random(0) math.randomseed(6) "
              "assert(math.random(0) ~= first)\n"
              "math.randomseed(5) assert(math.random(0) == first and math.random(4, 4) == 4) "
              "print('even')");
    assert_string_equal((char *)printed.items, "even\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_evades_the_time_limit),
        cmocka_unit_test(the_time_limit_falls_at_the_same_step_each_time),
        cmocka_unit_test(nothing_evades_the_memory_limit),
        cmocka_unit_test(files_and_processes_are_unreachable),
        cmocka_unit_test(errors_name_their_line_and_cause),
        cmocka_unit_test(iteration_and_sort_orders_are_deterministic),
        cmocka_unit_test(vectors_do_arithmetic),
        cmocka_unit_test(patterns_match_as_luas_do),
        cmocka_unit_test(lists_and_coroutines_work_as_luas_do),
        cmocka_unit_test(the_iterator_from_pairs_is_stateless),
        cmocka_unit_test(trigonometry_is_right_for_every_finite_angle),
        cmocka_unit_test(functions_are_within_two_ulps_of_libm),
        cmocka_unit_test(random_numbers_are_uniform_and_follow_their_seed),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    free(printed.items);
    return failures;
}
