// The importers' own reading of numbers must agree with the C library's, to the last bit.
#include "core/math/random.h"
#include "io/trajectory/decimal.h"
#include "tests/support/check.h"

static void numbers_are_read_to_the_nearest_double(void **unused) {
    Random random = {1};
    for (int i = 0; i < 300000; i++) {
        double extent = i % 10 ? 25 : 300;
        double number =
            random_uniform(&random, -1, 1) * pow(10, random_uniform(&random, -extent, extent));
        int digits = (int)random_uniform(&random, 0, 25);
        char text[400], mark;
        snprintf(text, sizeof text,
                 i % 3 == 0   ? "%.*e"
                 : i % 3 == 1 ? "%.*g"
                              : "%.*f",
                 digits, number);
        double expected = strtod(text, NULL), found;
        char *point = strchr(text, '.');
        if (point && i % 2)
            *point = ',';
        check(decimal_read(sv_from(text), &found, &mark) && found == expected, "%s", text);
        assert_int_equal(mark, point ? *point : 0);
    }
}

// These lengths are read eight characters at a time. Its neighbours in ASCII must not pass as
// digits.
static void short_words_are_read_as_strtod_reads_them(void **unused) {
    static const char letters[] = "0123456789..-/:e \xb1";
    Random random = {2};
    for (int i = 0; i < 300000; i++) {
        char text[12] = {0}, *end, mark;
        for (int k = (int)random_uniform(&random, 3, 11); k--;)
            text[k] = letters[(int)random_uniform(&random, 0, sizeof letters - 1)];
        double expected = strtod(text, &end), found;
        bool is_number = !*end && *text != ' ' && isfinite(expected) && end > text;
        bool was_read = decimal_read(sv_from(text), &found, &mark);
        check(was_read ? is_number && found == expected : !is_number || strchr(text, 'e'), "%s",
              text);
    }
}

static void rows_of_any_length_are_split_at_their_delimiters(void **unused) {
    Random random = {3};
    StringViews found = {0};
    for (int i = 0; i < 20000; i++) {
        char line[400], cells[20][16] = {{0}}, delimiter = ", \t;"[i % 4], *end = line;
        size_t count = (size_t)random_uniform(&random, 1, 20);
        for (size_t k = 0; k < count; k++) {
            for (int n = (int)random_uniform(&random, 1, 15); n--;)
                cells[k][n] = "0123456789.-+e#!"[(int)random_uniform(&random, 0, 16)];
            end += sprintf(end, "%s%s%c", cells[k], random_uniform(&random, 0, 30) < 1 ? " " : "",
                           delimiter);
        }
        StringView row = {line, (size_t)(end - line) - 1};
        if (delimiter == ' ' && i % 8 == 1)
            sv_split(row, &found);
        else
            assert_true(sv_split_quoted(row, delimiter, &found));
        assert_int_equal(found.count, count);
        for (size_t k = 0; k < count; k++)
            check(sv_equals(found.items[k], cells[k]), "cell %zu of %.*s", k, SV_SHOWN(row));
    }
    free(found.items);
}

static void what_is_no_number_is_refused(void **unused) {
    char words[][12] = {"",     "-",   ".",   "1e",    "e5",  "1.2.3", "1,2.3",
                        "0x10", "nan", "inf", "1e999", "1 2", "--1",   "5%"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        check(!decimal_is_number(sv_from(words[i])), "%s", words[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_read_to_the_nearest_double),
        cmocka_unit_test(short_words_are_read_as_strtod_reads_them),
        cmocka_unit_test(rows_of_any_length_are_split_at_their_delimiters),
        cmocka_unit_test(what_is_no_number_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
