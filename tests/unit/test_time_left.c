// The time left that progress shows, against synthetic cost profiles.
#include "core/base/time_left.h"
#include "core/math/random.h"
#include "tests/support/check.h"

enum { FRAMES = 240 };

typedef struct {
    Trend trend;
    double shown, truth, elapsed; // s
} Report;

// What would be shown after each frame, given the seconds that each takes.
static void run(const double costs[FRAMES], Report reports[FRAMES]) {
    TimeLeft history = {0};
    double elapsed = 0, total = 0;
    for (int i = 0; i < FRAMES; i++)
        total += costs[i];
    time_left_add(&history, 1000, 0);
    for (int i = 0; i < FRAMES; i++) {
        elapsed += costs[i];
        time_left_add(&history, 1000 + elapsed, i + 1);
        reports[i] = (Report){.truth = total - elapsed, .elapsed = elapsed};
        reports[i].trend = time_left_estimate(&history, FRAMES, &reports[i].shown);
    }
}

static void a_steady_rate_gives_the_true_time(void **unused) {
    Random random = {3};
    for (int round = 0; round < 50; round++) {
        double costs[FRAMES], mean = pow(10, random_uniform(&random, -1.5, 3));
        for (int i = 0; i < FRAMES; i++)
            costs[i] = mean * random_uniform(&random, 0.9, 1.1);
        Report reports[FRAMES];
        run(costs, reports);
        for (const Report *report = reports; report < reports + FRAMES - 1; report++) {
            if (report->elapsed < 1)
                assert_int_equal(report->trend, TREND_UNKNOWN);
            if (report->elapsed > 1.2 + 5 * mean) {
                assert_int_equal(report->trend, TREND_STEADY);
                assert_near(report->shown / report->truth, 1, 0.15);
            }
        }
    }
}

static void frames_that_finish_together_count_together(void **unused) {
    double costs[FRAMES];
    for (int i = 0; i < FRAMES; i++)
        costs[i] = i % 8 ? 1e-4 : 20;
    Report reports[FRAMES];
    run(costs, reports);
    for (int i = 47; i < FRAMES - 1; i += 8) {
        assert_int_equal(reports[i].trend, TREND_STEADY);
        assert_near(reports[i].shown / reports[i].truth, 1, 0.01);
    }
}

// Five frames after this hit, the mean over the run would show an eighth of the time left.
static void the_cheap_start_of_a_collapse_is_soon_forgotten(void **unused) {
    enum { HIT = 120 };
    double costs[FRAMES];
    for (int i = 0; i < FRAMES; i++)
        costs[i] = i < HIT ? 0.1 : 1.2;
    Report reports[FRAMES];
    run(costs, reports);
    assert_int_equal(reports[HIT].trend, TREND_SLOWING);
    for (int i = HIT; i < FRAMES - 1; i++) {
        assert_int_not_equal(reports[i].trend, TREND_UNKNOWN);
        assert_below(reports[i].shown, 1.001 * reports[i].truth);
        if (reports[i].trend == TREND_STEADY || i > HIT)
            assert_near(reports[i].shown / reports[i].truth, 1, 0.01);
    }
}

static void a_run_that_speeds_up_shows_no_stale_time(void **unused) {
    enum { REST = 60 };
    double costs[FRAMES];
    for (int i = 0; i < FRAMES; i++)
        costs[i] = i < REST ? 2 : 0.4;
    Report reports[FRAMES];
    run(costs, reports);
    for (int i = REST + 15; i < FRAMES - 1; i++)
        if (reports[i].trend != TREND_UNKNOWN)
            assert_near(reports[i].shown / reports[i].truth, 1, 0.01);
    assert_int_equal(reports[FRAMES - 2].trend, TREND_STEADY);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_steady_rate_gives_the_true_time),
        cmocka_unit_test(frames_that_finish_together_count_together),
        cmocka_unit_test(the_cheap_start_of_a_collapse_is_soon_forgotten),
        cmocka_unit_test(a_run_that_speeds_up_shows_no_stale_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
