#include "tools/movie/time_estimate.h"

// In Phong mode a slot redraws only what differs from its last frame, so the frames come in bursts.
// A burst's first round leaps over much of the film, and costs more than the film's frames will.
enum { MAX_BURSTS = 6, BURST_ROUNDS = 2, USUAL_MAX_SLOTS = 8 };

static long likely_slots(long threads) {
    return threads < USUAL_MAX_SLOTS ? threads : USUAL_MAX_SLOTS;
}

// A slot's first frame takes new memory. In Phong mode, its first two keep nothing of the last.
static size_t cold_rounds(RenderMode mode) { return mode == MODE_PHONG ? 2 : 1; }

long forecast_least_frames(RenderMode mode, long threads) {
    return mode == MODE_PHONG ? likely_slots(threads) * (1 + BURST_ROUNDS * MAX_BURSTS) : 2;
}

void forecast_choose_frames(Forecast *forecast, long count, long threads) {
    long lead = 0, bursts = count; // the first burst is longer by the lead, for its cold start
    if (forecast->mode == MODE_PHONG) {
        lead = likely_slots(threads);
        bursts = (count - lead) / (BURST_ROUNDS * lead);
        bursts = bursts < 1 ? 1 : bursts > MAX_BURSTS ? MAX_BURSTS : bursts;
    }
    long skipped = forecast->film.count - count;
    for (long i = 0; i < count; i++) {
        long burst = i < lead ? 0 : (i - lead) * bursts / (count - lead);
        long index = i + skipped * (2 * burst + 1) / (2 * bursts);
        ARRAY_PUSH(forecast->frames, (uint32_t)range_frame(forecast->film, index));
    }
}

// The mean time for a frame, from the `first` on; 0 if none counts.
static double mean_seconds(const Forecast *forecast, size_t first, bool counts_leaps) {
    const uint32_t *frames = forecast->frames.items;
    size_t slots = forecast->slots, count = 0;
    double seconds = 0;
    for (size_t i = first; i < forecast->frames.count; i++) {
        if (!counts_leaps && frames[i] - frames[i - slots] != (long)slots * forecast->film.step)
            continue;
        seconds += forecast->done_at[i] - forecast->done_at[i - slots];
        count++;
    }
    return count ? seconds / (double)(count * slots) : 0;
}

double forecast_film_seconds(const Forecast *forecast) {
    size_t count = forecast->frames.count, cold = cold_rounds(forecast->mode) * forecast->slots;
    double whole = (double)forecast->film.count;
    if (count < 2 * cold || (long)count == forecast->film.count)
        return forecast->done_at[count - 1] * whole / (double)count;
    double steady = mean_seconds(forecast, cold, forecast->mode != MODE_PHONG);
    steady = steady > 0 ? steady : mean_seconds(forecast, cold, true);
    return forecast->done_at[cold - 1] + steady * (whole - (double)cold);
}
