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
    bool is_phong = estimate->reuse == REUSE_TILES, has_skips = estimate->reuse != REUSE_NOTHING;
    estimate->finish_times = memory_new(count, sizeof *estimate->finish_times);
    for (size_t i = 0; i < count; i++) {
        double cost = i < (is_phong ? 2 : 1) * slots                       ? COLD
                      : has_skips && frames[i] - frames[i - slots] > slots ? SKIP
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
        FrameReuse reuse = (FrameReuse)(round % 3);
        long threads = 1 + round / 3 % 8;
        FrameRange movie = {0, threads * lround(random_uniform(&random, 50, 400)), 1};
        TimeEstimate whole = {reuse, movie, .slots = (size_t)threads}, few = whole;
        time_estimate_choose_frames(&whole, movie.count, threads);
        time_estimate_choose_frames(
            &few, time_estimate_good_frames(reuse ? reuse : REUSE_TILES, movie.count, threads),
            threads);
        simulate_pipeline(&few);
        assert_near(time_estimate_total_seconds(&few) / simulate_pipeline(&whole), 1, 1e-9);
        release(&whole);
        release(&few);
    }
}

static void timed_frames_are_distinct_and_in_the_movie(void **unused) {
    for (long length = 1; length < 300; length += 1 + length / 40 * 7)
        for (long count = 1; count <= length; count++) {
            TimeEstimate estimate = {(FrameReuse)(count % 3), {3, length, 1}, .slots = 1};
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

enum { SPAN = 32, BUSY_SPAN = 8 };
static const double ANCHOR = 40, QUIET = 1, BUSY = 12;

// One slot's times for a film that is busy between two of its blocks, and at rest elsewhere.
static void simulate_anchors(TimeEstimate *estimate, long busy_from, long busy_to) {
    estimate->finish_times = memory_new(estimate->frames.count, sizeof *estimate->finish_times);
    estimate->anchors = (AnchorTimes){ANCHOR, ANCHOR};
    double time = 0;
    for (size_t i = 0; i < estimate->frames.count; i++) {
        long frame = estimate->frames.items[i];
        bool is_busy = frame / SPAN >= busy_from && frame / SPAN < busy_to,
             follows = i && estimate->frames.items[i - 1] == frame - 1;
        time += (is_busy && frame % BUSY_SPAN ? BUSY : QUIET) + (follows ? 0 : SKIP);
        estimate->finish_times[i] = time;
        estimate->anchors.shares += is_busy ? ANCHOR / BUSY_SPAN : 0;
    }
}

// One estimate may be a burst or two out, but they must not lean either way.
static void anchors_are_shared_and_busy_frames_get_their_weight(void **unused) {
    enum { ROUNDS = 300 };
    Random random = {8};
    double mean = 0;
    for (int round = 0; round < ROUNDS; round++) {
        long blocks = lround(random_uniform(&random, 6, 60)),
             busy = lround((double)blocks * random_uniform(&random, 0.5, 1)),
             from = lround(random_uniform(&random, 0, (double)(blocks - busy)));
        TimeEstimate few = {REUSE_ANCHORS, {0, blocks * SPAN, 1}, .slots = 1};
        time_estimate_choose_frames(&few, time_estimate_good_frames(few.reuse, blocks * SPAN, 1),
                                    1);
        simulate_anchors(&few, from, from + busy);
        double span_cost = ANCHOR + QUIET + (BUSY_SPAN - 1) * BUSY,
               truth = ANCHOR + SPAN * ((double)busy * span_cost / BUSY_SPAN +
                                        (double)(blocks - busy) * QUIET),
               ratio = time_estimate_total_seconds(&few) / truth;
        assert_near(ratio, 1, 0.25);
        mean += ratio / ROUNDS;
        release(&few);
    }
    assert_near(mean, 1, 0.03);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(skips_and_cold_starts_are_not_charged_to_every_frame),
        cmocka_unit_test(anchors_are_shared_and_busy_frames_get_their_weight),
        cmocka_unit_test(timed_frames_are_distinct_and_in_the_movie),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
