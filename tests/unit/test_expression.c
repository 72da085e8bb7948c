// The expression language: its values, its messages, its limits, and agreement with C.
#include "run/expression/expression.h"

#include "core/math/random.h"
#include "tests/support/check.h"
#include "tests/support/movie_fixture.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

typedef struct {
    const char *text, *expected;
} Case;

// `format` is for printf(1).
static MovieFixture *import(const char *name, const char *format) {
    shell_ok("printf '%s' > %s", format, name);
    return movie_fixture_create(json_text("{'trajectory': {'file': '%s'}}", name));
}

static MovieFixture *import_dump(void) {
    return import("a.dump",
                  "ITEM: TIMESTEP\\n500\\nITEM: NUMBER OF ATOMS\\n4\\nITEM: BOX BOUNDS pp pp ff\\n"
                  "0 10\\n0 10\\n0 10\\nITEM: ATOMS id mol type x y z vx vy vz c_pe[1] v_q end\\n"
                  "11 0 1 1 1 1 3 4 0 -1.5 0.1 7\\n12 1 2 9 1 1 0 0 0 -2.5 nan 8\\n"
                  "13 1 2 1 5 9 0 0 2 -3.5 0 9\\n20 2 10 5 5 5 1 0 0 -4.5 -0.7 10\\n");
}

static MovieFixture *import_atoms(void) {
    return import("a.xyz", "4\\nProperties=species:S:1:pos:R:3:forces:R:3:site:S:1\\n"
                           "Fe2+ 0 0 0 1 2 3 a\\nO 9 0 0 4 5 6 b\\nY 0 9 0 7 8 9 a\\n"
                           "O 0 0 9 0 0 0 top-1\\n");
}

static MovieFixture *simulate(void) {
    return movie_fixture_create(json_text(
        "{'time': {'duration': 1, 'fps': 2}, 'physics': {'gravity': [0, -10, 0]}, 'bodies': ["
        "{'name': 'ball', 'radius': 0.5, 'mass': 2, 'position': [0, 3, 0], 'velocity': [3, 0, 4],"
        " 'material': 'steel'}, {'name': 'left box', 'shape': 'box', 'size': [1, 1, 1], 'mass': 1,"
        " 'position': [4, 6, 0], 'material': 'wood'}, {'name': 'wall', 'shape': 'box', 'size':"
        " [1, 1, 1], 'position': [-9, 0, 0], 'fixed': true}]}"));
}

// Each body's value as text, with | between. For conditions, a digit for each body.
static void check_frame(MovieFixture *movie, const Frame *frame, const Case *next,
                        bool is_condition) {
    Error error;
    Expression *expression = (is_condition ? expression_compile_condition : expression_compile)(
        next->text, &movie->run.desc, &error);
    assert_ok(expression);
    uint8_t holds[8];
    assert_ok(expression_test(expression, frame, holds, &error));
    Bytes found = {0};
    text_append(&found, "%s", "");
    for (size_t i = 0; i < frame->states.count; i++) {
        char *text = expression_text(expression, frame, &frame->states.items[i]);
        text_append(&found, "%s%s", i && !is_condition ? "|" : "",
                    is_condition ? (holds[i] ? "1" : "0") : text);
        free(text);
    }
    check(strcmp((char *)found.items, next->expected) == 0, "%s gives %s, not %s", next->text,
          found.items, next->expected);
    free(found.items);
    expression_free(expression);
}

static void check_values(MovieFixture *movie, const Case *cases, size_t count,
                         bool are_conditions) {
    for (size_t i = 0; i < count; i++)
        check_frame(movie, movie_state(movie, 0), &cases[i], are_conditions);
}

static void check_refusals(MovieFixture *movie, const Case *cases, size_t count) {
    for (const Case *next = cases; next < cases + count; next++) {
        Error error;
        check(!expression_compile_condition(next->text, &movie->run.desc, &error), "%s is accepted",
              next->text);
        assert_contains(error.message, next->expected);
    }
}

static void conditions_mean_what_people_type(void **unused) {
    static const Case cases[] = {
        {"type == 2 and speed > 1", "0010"},
        {"type==2&&speed>1||id==11", "1010"},
        {"type != 2", "1001"},
        {"type ~= 2", "1001"},
        {"type == '2'", "0110"},
        {"type > 2", "0001"},
        {"!(type == 2)", "1001"},
        {"not type == 2", "1001"},
        {"not type == 2 and x > 2", "0001"},
        {"type == 1 OR Type == 10", "1001"},
        {"0 < x < 6", "1011"},
        {"1 < x <= 9 and z == 1", "0100"},
        {"mol", "0111"},
        {"not mol", "1000"},
        {"mol and v_q", "0001"},
        {"x > 2 and v_q or mol - 2", "1111"},
        {"z > 2 and v_q or vx", "1001"},
        {"0", "0000"},
        {"1", "1111"},
        {"id % 2", "1010"},
        {"v_q < 0.1", "0011"},
        {"v_q == 0.1", "1000"},
        {"missing(v_q)", "0100"},
        {"v_q ~= nil", "1011"},
        {"v_q == nan", "0100"},
        {"c_pe[1] < -3", "0011"},
        {"end == 8", "0100"},
        {"column('C_PE[1]') > -2", "1000"},
        {"name == 12", "0100"},
        {"id == '12'", "0100"},
        {"step == 500", "1111"},
        {"distance(11) < 2.5", "1100"},
        {"(x > 2) == (y > 2)", "1001"},
        {"type == 7", "0000"},
    };
    MovieFixture *movie = import_dump();
    check_values(movie, cases, COUNT_OF(cases), true);
    movie_fixture_free(movie);
}

static void numbers_follow_lua(void **unused) {
    static const Case cases[] = {
        {"c_pe[1]", "-1.5|-2.5|-3.5|-4.5"},
        {"type", "1|2|2|10"},
        {"-x^2", "-1|-81|-1|-25"},
        {"2^-1 - -x", "1.5|9.5|1.5|5.5"},
        {"2^3^2 + 0*x", "512|512|512|512"},
        {"x**2 // 2 % -7", "0|-2|0|-2"},
        {"floor(x) // floor(0.5)", "inf|inf|inf|inf"},
        {"v_q or 5", "0.1|5|5|-0.7"},
        {"x > 2 and 0 or 1", "1|0|1|0"},
        {"x > 2 and y", "|1||5"},
        {"(x > 2) * 3", "0|3|0|3"},
        {"max(v_q, 0)", "0.1||0|0"},
        {"min(y, 3, x)", "1|1|1|3"},
        {"math.sqrt(x) + math.floor(math.pi)", "4|6|4|5.2360679774998"},
        {"round(c_pe[1])", "-2|-3|-4|-5"},
        {"hypot(vx, vy, vz) - speed", "0|0|0|0"},
        {"deg(atan2(y, y)) + log(8, 2) + log10(1000)", "51|51|51|51"},
        {"x > 2 and 'far' or 'near'", "near|far|near|far"},
        {"mol .. '&&' .. type", "0&&1|1&&2|1&&2|2&&10"},
        {"x > 2", "false|true|false|true"},
        {"distance(11, 12)", "2|2|2|2"},
        {"distance(11, 13)^2", "80|80|80|80"},
        {"x - body(12).x", "-8|0|-8|-4"},
        {"body(13).c_pe[1]", "-3.5|-3.5|-3.5|-3.5"},
    };
    MovieFixture *movie = import_dump();
    check_values(movie, cases, COUNT_OF(cases), false);
    movie_fixture_free(movie);
}

static void labels_need_no_quotes(void **unused) {
    static const Case cases[] = {
        {"type == \"O\"", "0101"},
        {"type == O", "0101"},
        {"O == type", "0101"},
        {"type == Fe2+", "1000"},
        {"element == Fe", "1000"},
        {"element == Y || y > 99", "0010"},
        {"species != O", "1010"},
        {"site == top-1 or site==b", "0101"},
        {"type == 'O' or type == 'N'", "0101"},
        {"type != 'H'", "1111"},
        {"forces[2] == 5", "0100"},
        {"forces_3 > 5", "0110"},
        {"type:match('^F')", "1000"},
        {"string.find(site, '-', 1, true) ~= nil", "0001"},
        {"#type == 1", "0111"},
        {"type:lower():sub(1, 1) == 'y'", "0010"},
        {"site != '&&' and site != '!='", "1111"},
    };
    MovieFixture *movie = import_atoms();
    check_values(movie, cases, COUNT_OF(cases), true);
    movie_fixture_free(movie);
    static const Case both[] = {{"type == 2", "01"}, {"type == Fe", "10"}, {"type < 2", "10"}};
    movie = import("b.csv", "time,id,type,element,x,y\\n0,a,1,Fe,0,0\\n0,b,2,O,9,0\\n");
    check_values(movie, both, COUNT_OF(both), true);
    movie_fixture_free(movie);
}

static void a_scene_has_names_materials_and_energies(void **unused) {
    static const Case cases[] = {
        {"name == ball", "true|false|false"},
        {"id == 'left box'", "false|true|false"},
        {"id", "0|1|2"},
        {"qw - qx", "1|1|1"},
        {"shape", "sphere|box|box"},
        {"material", "steel|wood|other"},
        {"type", "steel sphere|wood box|box"},
        {"fixed", "false|false|true"},
        {"kinetic", "25|0|0"},
        {"energy", "85|60|0"},
        {"height", "3|6|0"},
        {"radius", "0.5||"},
        {"x - ball.x", "0|4|-9"},
        {"distance(ball, 'left box')", "5|5|5"},
        {"body('left box').mass", "1|1|1"},
        {"material == ball.material", "true|false|false"},
    };
    MovieFixture *movie = simulate();
    check_values(movie, cases, COUNT_OF(cases), false);
    static const Case units[] = {{"x - ball.x", "m"}, {"sqrt(x^2 + z * z)", "m"},
                                 {"1000 * x", ""},    {"abs(vy) - 1", "m/s"},
                                 {"x + vx", ""},      {"distance(ball)", "m"}};
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        Error error;
        Expression *expression = expression_compile(units[i].text, &movie->run.desc, &error);
        assert_ok(expression);
        const char *unit = expression_traits(expression).si_unit;
        assert_string_equal(unit ? unit : "", units[i].expected);
        expression_free(expression);
    }
    static const Case mistakes[] = {
        {"name == bal", "there is no body \"bal\"; the bodies are ball, left box, wall"},
        {"bal.x > 0", "no body \"bal\""},
        {"ball", "write name == ball"},
        {"ball.sped > 0", "no quantity \"sped\""},
        {"record('a')", "a script"},
    };
    check_refusals(movie, mistakes, COUNT_OF(mistakes));
    movie_fixture_free(movie);
}

static void a_group_has_its_centre_of_mass_and_its_total_mass(void **unused) {
    MovieFixture *movie =
        movie_fixture_create(json_text("{'time': {'duration': 0.1}, 'bodies': [{'name': 'row', "
                                       "'radius': 0.4, 'mass': 1, 'generate':"
                                       " {'type': 'grid', 'count': [2, 1, 1], 'spacing': 8}}]}"));
    const Frame *frame = movie_state(movie, 0);
    frame->states.items[1].new_mass = 3;
    static const Case cases[] = {{"x - row.x", "-6|2"},
                                 {"distance(row)", "6|2"},
                                 {"row.mass", "4|4"},
                                 {"row.id", "0.5|0.5"},
                                 {"distance(row, row_1)", "2|2"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_frame(movie, frame, &cases[i], false);
    movie_fixture_free(movie);
}

static void a_mistake_is_named(void **unused) {
    static const Case cases[] = {
        {"sped > 3", "no quantity \"sped\" (the nearest is \"speed\"); the quantities are speed, "},
        {"false and sped", "forces_3, site"},
        {"type = O", "write == to compare"},
        {"type == Xe", "no type \"Xe\"; the choices are Fe2+, O, Y"},
        {"type == 'o' and x > 0", "no type \"o\""},
        {"type == 2", "no type \"2\""},
        {"O", "write type == O"},
        {"type", "where a condition is needed"},
        {"type == O or 'Y'", "write out each comparison"},
        {"x == 1 or 2", "write out each"},
        {"x == (1 or 2)", "write out each"},
        {"type == ('O' or 'Si')", "write out each"},
        {"x in (1, 2)", "write out each"},
        {"type > 1", "type is text, where a number is needed"},
        {"x > 1 & y > 1", "or && in"},
        {"(x > 1", "expected \")\" at the end"},
        {"x > 1)", "has no ( before"},
        {"x >", "expected a value at the end"},
        {"", "expected a value"},
        {"site == 'a", "closing '"},
        {"x y", "expected an operator before \"y\""},
        {"sine(x)", "no function \"sine\""},
        {"sqrt()", "takes 1 argument"},
        {"min()", "2 or more"},
        {"abs(x, y)", "takes 1 argument"},
        {"potential > 0", "does not state gravity"},
        {"site:match('[')", "pattern"},
        {"forces[4] > 0", "\"forces[4]\""},
        {"distance(77) > 0", "no body \"77\""},
        {"os.exit(1)", "\"os\""},
        {"site:rep(1e9) == ''", "no function \"rep\""},
        {"(function() while true do end end)()", "no function \"function\""},
        {"x end while true do", "expected an operator"},
        {"math.random() > 0", "\"random\""},
    };
    MovieFixture *movie = import_atoms();
    check_refusals(movie, cases, COUNT_OF(cases));
    movie_fixture_free(movie);
}

static char *repeated(const char *start, const char *before, const char *middle, const char *after,
                      int times) {
    Bytes text = {0};
    text_append(&text, "%s", start);
    for (int i = 0; i < 2 * times + 1; i++)
        text_append(&text, "%s", i < times ? before : i == times ? middle : after);
    return (char *)text.items;
}

static void sizes_and_time_are_bounded(void **unused) {
    char *texts[] = {repeated("", "(", "x", ")", 500), repeated("", "x + ", "x", "", 2000),
                     repeated("", "(0<", "x", "<1)", 19),
                     repeated("('aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa'):find('", "a*",
                              "b')", "", 20),
                     repeated("", "id == 7 or ", "id == 2", "", 300)};
    const Case refused[] = {{texts[0], "nested"},
                            {texts[1], "limit of 4000"},
                            {texts[2], "too long"},
                            {texts[3], "takes too long"}};
    MovieFixture *movie = import_atoms();
    check_refusals(movie, refused, COUNT_OF(refused));
    check_values(movie, &(Case){texts[4], "0010"}, 1, true);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    movie_fixture_free(movie);
}

// Appends a random expression with only the brackets that precedence needs, and returns its value.
static double write_random(Random *random, int depth, int precedence, Vec3 at, Bytes *text) {
    static const struct {
        const char *symbol;
        int precedence;
    } operators[] = {{"+", 2}, {"-", 2}, {"*", 3}, {"/", 3}, {"<", 1}, {"!=", 1}};
    int choice = (int)random_uniform(random, 0, 6);
    if (!depth) {
        text_append(text, "%s", (const char *[]){"x", "y", "z", "2", "-3", ".5"}[choice]);
        return (double[]){at.x, at.y, at.z, 2, -3, 0.5}[choice];
    }
    int own = operators[choice].precedence;
    text_append(text, "%s", own < precedence ? "(" : "");
    double a = write_random(random, depth - 1, own + (own == 1), at, text);
    text_append(text, "%s", operators[choice].symbol);
    double b = write_random(random, (int)random_uniform(random, 0, depth), own + 1, at, text);
    text_append(text, "%s", own < precedence ? ")" : "");
    return (double[]){a + b, a - b, a * b, a / b, a < b, a != b}[choice];
}

static void random_expressions_agree_with_c(void **unused) {
    MovieFixture *movie = import_dump();
    const Frame *frame = movie_state(movie, 0);
    Random random = {23};
    for (int trial = 0; trial < 300; trial++) {
        const BodyState *state = &frame->states.items[trial % 4];
        Bytes text = {0};
        double expected = write_random(&random, 1 + trial % 5, 0, state->pose.position, &text);
        Error error;
        Expression *expression = expression_compile((char *)text.items, &movie->run.desc, &error);
        assert_ok(expression);
        double value = expression_value(expression, frame, state);
        check(value == expected || (isnan(value) && isnan(expected)), "%s is %g, not %g",
              text.items, value, expected);
        expression_free(expression);
        free(text.items);
    }
    movie_fixture_free(movie);
}

// Any run of tokens gets a value or a message, and never one of Lua's own.
static void random_tokens_never_reach_lua_broken(void **unused) {
    static const char *const tokens[] = {
        "x",        "type",   "name",        "id",          "O",        "'a'",  "2",    "nil",
        "true",     "fixed",  "(",           ")",           ",",        "==",   "~=",   "<",
        "and",      "or",     "not",         "-",           "..",       "^",    "#",    "min(",
        "missing(", ":len()", ":find(site)", ":match('a')", "body(1).", "sub(", "text", "inf"};
    MovieFixture *movie = import_atoms();
    const Frame *frame = movie_state(movie, 0);
    Random random = {5};
    int accepted = 0, token_count = COUNT_OF(tokens);
    for (int trial = 0; trial < 60000; trial++) {
        Bytes text = {0};
        for (int i = 0; i <= trial % 7; i++)
            text_append(&text, "%s ", tokens[(int)random_uniform(&random, 0, token_count)]);
        Error error = {""};
        Expression *expression = (trial % 2 ? expression_compile : expression_compile_condition)(
            (char *)text.items, &movie->run.desc, &error);
        double values[4];
        if (expression && ++accepted)
            assert_ok(
                expression_evaluate(expression, frame, frame->states.items, 4, values, &error));
        check(!strstr(error.message, "attempt to") && !strstr(error.message, "bad argument") &&
                  !strstr(error.message, "too long"),
              "%s", error.message);
        expression_free(expression);
        free(text.items);
    }
    assert_true(accepted > 1000);
    movie_fixture_free(movie);
}

static void distance_is_to_the_nearest_image_of_a_skewed_cell(void **unused) {
    MovieFixture *movie = import_dump();
    Error error;
    Expression *expression = expression_compile("distance(11, 12)", &movie->run.desc, &error);
    assert_ok(expression);
    Frame frame = *movie_state(movie, 0);
    frame.cell = (Cell){.edges = {{10, 0, 0}, {5, 9, 0}, {-4, 4, 8}}, .wraps = 7};
    Random random = {1};
    for (int trial = 0; trial < 200; trial++) {
        Vec3 offset = random_in_box(&random, vec3_splat(-15), vec3_splat(15));
        frame.states.items[1].pose.position = vec3_add(frame.states.items[0].pose.position, offset);
        double least = INFINITY;
        for (int i = 0; i < 11 * 11 * 11; i++) {
            int a = i % 11 - 5, b = i / 11 % 11 - 5, c = i / 121 - 5;
            least =
                fmin(least, vec3_distance(offset, cell_translation(&frame.cell, (Vec3){a, b, c})));
        }
        assert_near(expression_value(expression, &frame, NULL), least, 1e-12);
    }
    expression_free(expression);
    movie_fixture_free(movie);
}

typedef struct {
    const Expression *expression;
    const Frame *frame;
    double values[4000];
} SharedWork;

static void evaluate_one(void *context, size_t index) {
    SharedWork *work = context;
    work->values[index] =
        expression_value(work->expression, work->frame, &work->frame->states.items[index % 4]);
}

static void threads_share_an_expression(void **unused) {
    MovieFixture *movie = import_dump();
    Error error;
    Expression *expression = expression_compile("id^0.5 + #name", &movie->run.desc, &error);
    assert_ok(expression);
    SharedWork work = {expression, movie_state(movie, 0)};
    Pool *pool = pool_create(4);
    pool_run(pool, COUNT_OF(work.values), evaluate_one, &work);
    for (size_t i = 0; i < COUNT_OF(work.values); i++)
        assert_near(work.values[i], precise_pow((double[]){11, 12, 13, 20}[i % 4], 0.5) + 2, 0);
    pool_destroy(pool);
    expression_free(expression);
    movie_fixture_free(movie);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(conditions_mean_what_people_type),
        SCRATCH_TEST(numbers_follow_lua),
        SCRATCH_TEST(labels_need_no_quotes),
        SCRATCH_TEST(a_scene_has_names_materials_and_energies),
        SCRATCH_TEST(a_group_has_its_centre_of_mass_and_its_total_mass),
        SCRATCH_TEST(a_mistake_is_named),
        SCRATCH_TEST(sizes_and_time_are_bounded),
        SCRATCH_TEST(random_expressions_agree_with_c),
        SCRATCH_TEST(random_tokens_never_reach_lua_broken),
        SCRATCH_TEST(distance_is_to_the_nearest_image_of_a_skewed_cell),
        SCRATCH_TEST(threads_share_an_expression),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
