// The parts of 2D drawing that can be checked without a page: ticks, contours and line breaks.
#include "core/math/random.h"
#include "draw/axis_unit.h"
#include "draw/chart.h"
#include "draw/contour.h"
#include "tests/support/check.h"

static double read_label(const char *label) {
    static const char *const superscripts[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    bool is_negative = strncmp(label, "−", strlen("−")) == 0;
    char *end;
    double value = strtod(label + (is_negative ? strlen("−") : 0), &end), exponent = 0;
    for (const char *at = end; *at; at++)
        for (int digit = 0; digit < 10; digit++)
            if (strncmp(at, superscripts[digit], strlen(superscripts[digit])) == 0)
                exponent = 10 * exponent + digit;
    return (is_negative ? -value : value) * pow(10, strstr(end, "⁻") ? -exponent : exponent);
}

static void ticks_are_round_and_say_where_they_are(void **unused) {
    Random random = {1};
    for (int trial = 0; trial < 5000; trial++) {
        double size = pow(10, 40 * random_uniform(&random, 0, 1) - 20);
        double low = size * (2 * random_uniform(&random, 0, 1) - 1);
        double high = low + size * pow(10, -6 * random_uniform(&random, 0, 1));
        bool extend = trial % 2;
        Ticks ticks = ticks_choose(low, high, 1 + 10 * random_uniform(&random, 0, 1), extend);
        double digit = ticks.step / pow(10, floor(log10(ticks.step) + 1e-9));
        assert_near((digit - 1) * (digit - 2) * (digit - 5), 0, 1e-6);
        assert_in_range(ticks.count, 2, 14);
        assert_true(ticks.low <= low + 1e-5 * ticks.step && ticks.high >= high - 1e-5 * ticks.step);
        for (int i = 0; i < ticks.count; i++) {
            assert_near(read_label(ticks.labels[i]), ticks.values[i], 1e-4 * ticks.step);
            assert_near(ticks.values[i], (ticks.low + ticks.high) / 2,
                        (ticks.high - ticks.low) / 2 + 1e-5 * ticks.step);
        }
    }
}

static void units_keep_numbers_short(void **unused) {
    static const struct {
        const char *own;
        double max;
        const char *name;
        double size;
    } cases[] = {{"J", 9999, "J", 1},
                 {"J", 1e4, "kJ", 1e3},
                 {"J", 4e-11, "pJ", 1e-12},
                 {"m/s", 0.009, "mm/s", 1e-3},
                 {"mm", 2e-3, "µm", 1e-3},
                 {"mm", 3e4, "m", 1e3},
                 {"m", 0, "m", 1},
                 {"J", 2e-30, "×10⁻³⁰ J", 1e-30},
                 {"kg m/s", 5e7, "×10⁷ kg m/s", 1e7},
                 {NULL, 3e-9, "×10⁻⁹", 1e-9},
                 {NULL, 20, "", 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AxisUnit unit = axis_unit_choose(cases[i].own, cases[i].max);
        assert_string_equal(unit.name, cases[i].name);
        assert_true(unit.size == cases[i].size);
    }
}

static void an_empty_range_still_has_ticks(void **unused) {
    const double ranges[][2] = {{0, 0}, {3, 3}, {-1e308, 1e308}, {NAN, NAN}, {1e-320, 2e-320}};
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        Ticks ticks = ticks_choose(ranges[i][0], ranges[i][1], 5, false);
        assert_true(ticks.count >= 2 && ticks.high > ticks.low);
    }
    assert_string_equal(ticks_choose(-1, 1, 4, false).labels[2], "0.0");
}

static bool is_enclosed(const Points *loops, double x, double y) {
    bool inside = false;
    for (size_t i = 0; i + 1 < loops->count; i++) {
        Point a = loops->items[i], b = loops->items[i + 1];
        if (!isnan(a.x + b.x) && (a.y > y) != (b.y > y))
            inside ^= x < a.x + (y - a.y) * (b.x - a.x) / (b.y - a.y);
    }
    return inside;
}

static void contours_enclose_just_the_samples_below_them(void **unused) {
    enum { SIDE = 20 };
    double values[SIDE * SIDE];
    Random random = {7};
    Points loops = {0};
    for (int trial = 0; trial < 50; trial++) {
        for (size_t i = 0; i < COUNT_OF(values); i++)
            values[i] = (random_uniform(&random, 0, 1) < 0.5 ? -1 : 1) *
                        (0.2 + random_uniform(&random, 0, 1));
        contour_trace(&(ScalarGrid){SIDE, SIDE, values}, 0, &loops);
        for (int y = 0; y < SIDE; y++)
            for (int x = 0; x < SIDE; x++)
                assert_int_equal(is_enclosed(&loops, x, y + 1e-6), values[y * SIDE + x] < 0);
    }
    free(loops.items);
}

static void lines_break_within_their_width_and_lose_nothing(void **unused) {
    Error error;
    assert_ok(cairo_loader_init(&error));
    const char *text = "Énergie cinétique <&> 100% of_a_very_long_name_without_spaces\nend";
    TextStyle style = {10};
    for (int width = 12; width < 400; width += 7) {
        TextList lines = text_wrap(text, style, width);
        const char *rest = text;
        for (size_t i = 0; i < lines.count; i++) {
            assert_below(text_width(lines.items[i], style), width + 1e-6);
            assert_memory_equal(rest, lines.items[i], strlen(lines.items[i]));
            rest += strlen(lines.items[i]);
            rest += *rest == ' ' || *rest == '\n';
        }
        assert_string_equal(rest, "");
        text_list_free(&lines);
    }
}

static void a_line_has_its_later_value_at_a_jump(void **unused) {
    Points line = {(Point[]){{0, 0}, {1, 2}, {1, 5}, {3, 1}}, 4};
    assert_near(points_value_at(&line, 0.25), 0.5, 1e-15);
    assert_near(points_value_at(&line, 1), 5, 0);
    assert_near(points_value_at(&line, 3), 1, 0);
    assert_true(isnan(points_value_at(&line, -0.1)) && isnan(points_value_at(&line, 3.1)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ticks_are_round_and_say_where_they_are),
        cmocka_unit_test(units_keep_numbers_short),
        cmocka_unit_test(an_empty_range_still_has_ticks),
        cmocka_unit_test(contours_enclose_just_the_samples_below_them),
        cmocka_unit_test(lines_break_within_their_width_and_lose_nothing),
        cmocka_unit_test(a_line_has_its_later_value_at_a_jump),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
