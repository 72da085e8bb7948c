// Numbers as text, against the C library.
#include "core/base/number_text.h"
#include "core/math/random.h"
#include "tests/support/check.h"

static void assert_printed_as_printf_does(double number) {
    char actual[NUMBER_TEXT_BYTES], expected[NUMBER_TEXT_BYTES];
    number_to_text(number, actual);
    snprintf(expected, sizeof expected, "%.15g", number);
    if (strtod(expected, NULL) != number)
        snprintf(expected, sizeof expected, "%.17g", number);
    assert_string_equal(actual, expected);
    Bytes row = {0};
    text_append_cell(&row, ',', number);
    snprintf(expected, sizeof expected, ",%.12g", number + 0.0);
    assert_string_equal((char *)row.items, expected);
    free(row.items);
}

static void with_its_neighbours(double number) {
    for (int sign = -1; sign <= 1; sign += 2) {
        assert_printed_as_printf_does(sign * number);
        assert_printed_as_printf_does(sign * nextafter(number, 0));
        assert_printed_as_printf_does(sign * nextafter(number, INFINITY));
    }
}

static void round_numbers_are_printed_as_printf_does(void **unused) {
    for (int power = -25; power <= 25; power++) {
        for (int digits = 0; digits <= 120; digits++) {
            char text[NUMBER_TEXT_BYTES];
            snprintf(text, sizeof text, "%de%d", digits, power);
            with_its_neighbours(strtod(text, NULL));
            with_its_neighbours(1 + ldexp(digits, power)); // some end on an exact half
        }
    }
}

static void random_numbers_are_printed_as_printf_does(void **unused) {
    Random random = {1};
    for (int i = 0; i < 30000; i++)
        with_its_neighbours(pow(10, random_uniform(&random, -6, 11)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(round_numbers_are_printed_as_printf_does),
        cmocka_unit_test(random_numbers_are_printed_as_printf_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
