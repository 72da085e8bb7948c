// JSON's numbers against the C library's, and the printer's styles.
#include "core/math/random.h"
#include "io/json/json.h"
#include "tests/support/check.h"

static void assert_read_as_strtod_does(char *text) {
    double expected = strtod(text, NULL);
    cJSON *tree;
    Error error;
    assert_ok(json_parse(text, "number", &tree, &error));
    check(tree->valuedouble == expected && !signbit(tree->valuedouble) == !signbit(expected),
          "%s is read as %.17g", text, tree->valuedouble);
    cJSON_Delete(tree);
}

static void hard_numbers_are_read_to_the_nearest_double(void **unused) {
    char texts[][48] = {"-0",
                        "0e99999999999999999999",
                        "9007199254740993",
                        "9007199254740992.5",
                        "18446744073709551616",
                        "9999999999999999999",
                        "1e23",
                        "8.5E+22",
                        "4.9e-324",
                        "1e-4294967297",
                        "1e0000000002",
                        "0.50000000000000005552",
                        "0.000000000000000000000000000001",
                        "1.7976931348623157e308"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_read_as_strtod_does(texts[i]);
}

static void random_numbers_are_read_to_the_nearest_double(void **unused) {
    Random random = {1};
    for (int i = 0; i < 200000; i++) {
        double number =
            ldexp(random_uniform(&random, -1, 1), (int)random_uniform(&random, -80, 80));
        char text[64];
        snprintf(text, sizeof text, i % 2 ? "%.*g" : "%.*f", 1 + i / 2 % 21, number);
        assert_read_as_strtod_does(text);
    }
}

static void printed_doubles_round_trip(void **unused) {
    Random random = {2};
    for (int i = 0; i < 20000; i++) {
        int range = i % 2 ? 40 : 1000;
        double number =
            ldexp(random_uniform(&random, -1, 1), (int)random_uniform(&random, -range, range));
        Bytes text = {0};
        json_print_and_delete(cJSON_CreateNumber(number), JSON_COMPACT, &text);
        check(strtod((char *)text.items, NULL) == number, "%a is printed as %s", number,
              text.items);
        free(text.items);
    }
}

static void each_style_has_its_layout(void **unused) {
    cJSON *tree = cJSON_CreateObject();
    json_add_string(tree, "s", "a,\n:\t\"\xc3\xa9\xff");
    cJSON_AddItemToObject(tree, "n", json_vector((Vec3){-0.0, NAN, 0.1 + 0.2}));
    json_add_string(cJSON_AddObjectToObject(tree, "o"), "k", NULL);
#define STRING "\"a,\\n:\\t\\\"\xc3\xa9\\\\xff\""
    const char *expected[] = {
        [JSON_COMPACT] =
            "{\"s\": " STRING ", \"n\": [0, null, 0.30000000000000004], \"o\": {\"k\": null}}",
        [JSON_CANONICAL] =
            "{\"n\":[0,null,0.30000000000000004],\"o\":{\"k\":null},\"s\":" STRING "}",
        [JSON_INDENTED] =
            "{\n\t\"s\": " STRING
            ",\n\t\"n\": [0, null, 0.30000000000000004],\n\t\"o\": {\n\t\t\"k\": null\n\t}\n}"};
    for (JsonStyle style = 0; style < COUNT_OF(expected); style++) {
        Bytes text = {0};
        json_print(tree, style, &text);
        assert_string_equal((char *)text.items, expected[style]);
        free(text.items);
    }
    cJSON_Delete(tree);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hard_numbers_are_read_to_the_nearest_double),
        cmocka_unit_test(random_numbers_are_read_to_the_nearest_double),
        cmocka_unit_test(printed_doubles_round_trip),
        cmocka_unit_test(each_style_has_its_layout),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
