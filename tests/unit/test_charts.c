// Properties of logarithmic ticks, histogram bins and line colours, and the syntax of quantities.
#include "animation/series/bins.h"
#include "animation/series/quantity_text.h"
#include "core/math/random.h"
#include "core/math/srgb.h"
#include "draw/line_colors.h"
#include "tests/support/check.h"

// Reads such as "0.02", "10⁻¹²" or "5×10⁻⁷".
static double read_label(const char *label) {
    static const char *const digits[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    char *rest;
    double number = strtod(label, &rest), exponent = 0;
    if (!*rest)
        return number;
    bool has_factor = strncmp(rest, "×10", strlen("×10")) == 0;
    rest += has_factor ? strlen("×10") : 0;
    bool is_negative = strncmp(rest, "⁻", strlen("⁻")) == 0;
    for (rest += is_negative ? strlen("⁻") : 0; *rest;) {
        int digit = 0;
        while (digit < 10 && strncmp(rest, digits[digit], strlen(digits[digit])) != 0)
            digit++;
        check(digit < 10, "%s is no number", label);
        exponent = 10 * exponent + digit;
        rest += strlen(digits[digit]);
    }
    return (has_factor ? number : 1) * pow(10, is_negative ? -exponent : exponent);
}

static void log_ticks_give_a_scale_and_say_where_they_are(void **unused) {
    Random random = {1};
    for (int trial = 0; trial < 3000; trial++) {
        double low = pow(10, random_uniform(&random, -30, 30));
        double high = low * pow(10, pow(10, random_uniform(&random, -3, 2.2)));
        Ticks ticks = ticks_choose_log(low, high, random_uniform(&random, 1, 14));
        check(ticks.count >= 2 && ticks.low == low && ticks.high == high, "%g to %g", low, high);
        for (int i = 0; i < ticks.count; i++) {
            double value = ticks.values[i];
            assert_true(value > low * (1 - 1e-5) && value < high * (1 + 1e-5));
            assert_true(!i || value > ticks.values[i - 1]);
            assert_near(read_label(ticks.labels[i]) / value, 1, 1e-9);
        }
        for (int i = 0; i < ticks.minor_count; i++)
            assert_true(ticks.minor_values[i] > 0.999 * low &&
                        ticks.minor_values[i] < 1.001 * high);
    }
    Ticks ticks = ticks_choose_log(1e-5, 1, 8);
    assert_string_equal(ticks.labels[0], "10⁻⁵");
    assert_int_equal(ticks.count, 6);
    assert_int_equal(ticks.minor_count, 5 * 9 + 1);
}

static void every_value_is_counted_once_between_its_edges(void **unused) {
    enum { MAX_VALUES = 400 };
    Random random = {2};
    for (int trial = 0; trial < 1500; trial++) {
        ChartStyle style = CHART_STYLE_DEFAULT;
        style.log = trial % 4 == 0 ? LOG_X : LOG_NONE;
        style.bins = trial % 3 ? 0 : 1 + trial % 47;
        size_t count = 1 + (size_t)random_uniform(&random, 0, trial % 7 ? MAX_VALUES - 1 : 3);
        double scale = trial % 5 ? pow(10, floor(random_uniform(&random, -20, 20))) : 1;
        double spread = pow(10, random_uniform(&random, 0, 4)), offset = trial % 2 ? 1 : 1e5;
        double values[MAX_VALUES], counts[128] = {0};
        ValueSummary summary = {0};
        for (size_t i = 0; i < count; i++) {
            values[i] =
                scale * (offset + round(random_uniform(&random, style.log ? 0 : -spread, spread)));
            value_summary_add(&summary, values[i]);
        }
        Numbers edges = {0};
        bins_choose(&summary, &style, count, 80, &edges);
        size_t bins = edges.count - 1, total = 0;
        check(style.bins ? bins == (size_t)style.bins : bins >= 1 && bins <= 82, "%zu bins", bins);
        bins_count(&edges, style.log, values, count, counts);
        for (size_t bin = 0; bin < bins; bin++) {
            double low = edges.items[bin], high = edges.items[bin + 1];
            size_t expected = 0;
            for (size_t i = 0; i < count; i++)
                expected += values[i] >= low &&
                            (values[i] < high || (bin + 1 == bins && values[i] == high));
            assert_true(low < high);
            assert_near(counts[bin], (double)expected, 0);
            total += expected;
        }
        assert_int_equal(total, count);
        free(edges.items);
        free(summary.sample.items);
    }
}

static double luminance_of(Vec3 color) {
    return vec3_dot(linear_from_srgb(color), (Vec3){0.2126, 0.7152, 0.0722});
}

static void lines_show_on_their_background_and_differ(void **unused) {
    Random random = {3};
    for (int trial = 0; trial < 2000; trial++) {
        Vec3 background = vec3_splat(trial % 2 ? 1 : 0.08), colors[5];
        size_t count = 1 + (size_t)trial % 5;
        for (size_t i = 0; i < count; i++)
            colors[i] = i && trial % 3 ? colors[0]
                        : trial % 11   ? random_in_box(&random, vec3_splat(0), vec3_splat(1))
                                       : background;
        line_colors_choose(colors, count, background);
        for (size_t i = 0; i < count; i++) {
            double ratio = (luminance_of(colors[i]) + 0.05) / (luminance_of(background) + 0.05);
            assert_below(2.19, fmax(ratio, 1 / ratio));
            for (size_t k = 0; trial % 3 && k < i; k++)
                assert_below(0.08, vec3_distance(colors[i], colors[k]));
        }
    }
    Vec3 reds[] = {{0.8, 0.1, 0.1}, {0.8, 0.1, 0.1}};
    line_colors_choose(reds, 2, BACKGROUND_COLOR);
    assert_vec3_near(reds[0], ((Vec3){0.8, 0.1, 0.1}), 0);
    assert_below(1.5 * reds[1].y, reds[1].x);
}

static void a_statistic_wraps_the_whole_quantity(void **unused) {
    TextList items = {0};
    quantity_text_split("max(x, y), count(name == ',)') ,max (x),min(x) + min(y),count,counter",
                        &items);
    const struct {
        Statistic statistic;
        const char *argument;
    } expected[] = {{STATISTIC_NONE, "max(x, y)"}, {STATISTIC_COUNT, "name == ',)'"},
                    {STATISTIC_MAX, "x"},          {STATISTIC_NONE, "min(x) + min(y)"},
                    {STATISTIC_COUNT, ""},         {STATISTIC_NONE, "counter"}};
    assert_int_equal(items.count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        char *argument;
        assert_int_equal(quantity_text_statistic(items.items[i], &argument), expected[i].statistic);
        assert_string_equal(argument, expected[i].argument);
        free(argument);
    }
    text_list_free(&items);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(log_ticks_give_a_scale_and_say_where_they_are),
        cmocka_unit_test(every_value_is_counted_once_between_its_edges),
        cmocka_unit_test(lines_show_on_their_background_and_differ),
        cmocka_unit_test(a_statistic_wraps_the_whole_quantity),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
