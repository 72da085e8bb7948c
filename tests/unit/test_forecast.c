// A few timed frames give the time of a whole film whose costs are known.
#include "core/math/random.h"
#include "tests/support/check.h"
#include "tools/movie/time_estimate.h"

// Seconds in a slot: for a frame drawn in full, after a leap, and after the slot's usual frame.
static const double COLD = 5, LEAP = 3, STEADY = 1;

// Plays the frames through the slots, and gives the time at which the last is done.
static double play(Forecast *forecast) {
    size_t slots = forecast->slots, count = forecast->frames.count;
    const uint32_t *frames = forecast->frames.items;
    bool is_phong = forecast->mode == MODE_PHONG;
    forecast->done_at = memory_new(count, sizeof *forecast->done_at);
    for (size_t i = 0; i < count; i++) {
        double cost = i < (is_phong ? 2 : 1) * slots                      ? COLD
                      : is_phong && frames[i] - frames[i - slots] > slots ? LEAP
                                                                          : STEADY;
        double begun = i < slots ? 0 : forecast->done_at[i - slots];
        forecast->done_at[i] = fmax(begun + cost, i ? forecast->done_at[i - 1] : 0);
    }
    return forecast->done_at[count - 1];
}

static void release(Forecast *forecast) {
    free(forecast->frames.items);
    free(forecast->done_at);
}

static void leaps_and_cold_starts_are_not_charged_to_every_frame(void **unused) {
    Random random = {7};
    for (int round = 0; round < 200; round++) {
        RenderMode mode = round % 2 ? MODE_PHONG : MODE_PATH;
        long threads = 1 + round / 2 % 8;
        FrameRange film = {0, threads * lround(random_between(&random, 50, 400)), 1};
        Forecast whole = {mode, film, .slots = (size_t)threads}, few = whole;
        forecast_choose_frames(&whole, film.count, threads);
        forecast_choose_frames(&few, forecast_least_frames(MODE_PHONG, threads), threads);
        play(&few);
        assert_near(forecast_film_seconds(&few) / play(&whole), 1, 1e-9);
        release(&whole);
        release(&few);
    }
}

static void timed_frames_are_distinct_and_in_the_film(void **unused) {
    for (long length = 1; length < 40; length++)
        for (long count = 1; count <= length; count++) {
            Forecast forecast = {count % 2 ? MODE_PHONG : MODE_PATH, {3, length, 1}, .slots = 1};
            forecast_choose_frames(&forecast, count, 1 + length % 5);
            assert_int_equal(forecast.frames.count, count);
            for (long i = 0; i < count; i++)
                assert_in_range(forecast.frames.items[i], i ? forecast.frames.items[i - 1] + 1 : 3,
                                length + 2);
            double seconds = play(&forecast);
            assert_true(forecast_film_seconds(&forecast) >= (double)length * STEADY);
            assert_true(count < length || fabs(forecast_film_seconds(&forecast) - seconds) < 1e-9);
            release(&forecast);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(leaps_and_cold_starts_are_not_charged_to_every_frame),
        cmocka_unit_test(timed_frames_are_distinct_and_in_the_film),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
