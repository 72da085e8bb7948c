// The JSON builder's numbers, against the C library's.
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
            ldexp(random_between(&random, -1, 1), (int)random_between(&random, -80, 80));
        char text[64];
        snprintf(text, sizeof text, i % 2 ? "%.*g" : "%.*f", 1 + i / 2 % 21, number);
        assert_read_as_strtod_does(text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hard_numbers_are_read_to_the_nearest_double),
        cmocka_unit_test(random_numbers_are_read_to_the_nearest_double),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
