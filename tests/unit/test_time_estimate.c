// Render-time estimates from a few timed frames, against movies whose costs are known.
#include "core/math/random.h"
#include "tests/support/check.h"
#include "tools/movie/time_estimate.h"

// Seconds in a slot: for a frame drawn in full, after a skip, and after the slot's usual frame.
static const double COLD = 5, SKIP = 3, STEADY = 1;

// Simulates the frame pipeline, and gives the time at which the last is done.
static double simulate_pipeline(TimeEstimate *estimate) {
    size_t slots = estimate->slots, count = estimate->frames.count;
    const uint32_t *frames = estimate->frames.items;
    bool is_phong = estimate->mode == MODE_PHONG;
    estimate->finish_times = memory_new(count, sizeof *estimate->finish_times);
    for (size_t i = 0; i < count; i++) {
        double cost = i < (is_phong ? 2 : 1) * slots                      ? COLD
                      : is_phong && frames[i] - frames[i - slots] > slots ? SKIP
                                                                          : STEADY;
        double begun = i < slots ? 0 : estimate->finish_times[i - slots];
        estimate->finish_times[i] = fmax(begun + cost, i ? estimate->finish_times[i - 1] : 0);
    }
    return estimate->finish_times[count - 1];
}

static void release(TimeEstimate *estimate) {
    free(estimate->frames.items);
    free(estimate->finish_times);
}

static void skips_and_cold_starts_are_not_charged_to_every_frame(void **unused) {
    Random random = {7};
    for (int round = 0; round < 200; round++) {
        RenderMode mode = round % 2 ? MODE_PHONG : MODE_PATH;
        long threads = 1 + round / 2 % 8;
        FrameRange movie = {0, threads * lround(random_uniform(&random, 50, 400)), 1};
        TimeEstimate whole = {mode, movie, .slots = (size_t)threads}, few = whole;
        time_estimate_choose_frames(&whole, movie.count, threads);
        time_estimate_choose_frames(&few, time_estimate_min_frames(MODE_PHONG, threads), threads);
        simulate_pipeline(&few);
        assert_near(time_estimate_total_seconds(&few) / simulate_pipeline(&whole), 1, 1e-9);
        release(&whole);
        release(&few);
    }
}

static void timed_frames_are_distinct_and_in_the_movie(void **unused) {
    for (long length = 1; length < 40; length++)
        for (long count = 1; count <= length; count++) {
            TimeEstimate estimate = {
                count % 2 ? MODE_PHONG : MODE_PATH, {3, length, 1}, .slots = 1};
            time_estimate_choose_frames(&estimate, count, 1 + length % 5);
            assert_int_equal(estimate.frames.count, count);
            for (long i = 0; i < count; i++)
                assert_in_range(estimate.frames.items[i], i ? estimate.frames.items[i - 1] + 1 : 3,
                                length + 2);
            double seconds = simulate_pipeline(&estimate);
            assert_true(time_estimate_total_seconds(&estimate) >= (double)length * STEADY);
            assert_true(count < length ||
                        fabs(time_estimate_total_seconds(&estimate) - seconds) < 1e-9);
            release(&estimate);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(skips_and_cold_starts_are_not_charged_to_every_frame),
        cmocka_unit_test(timed_frames_are_distinct_and_in_the_movie),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
