#include "tools/movie/time_estimate.h"

// In Phong mode a slot redraws only what differs from its last frame, so the frames come in bursts.
// A burst's first round skips over much of the film, and costs more than the film's frames will.
enum { MAX_BURSTS = 6, BURST_ROUNDS = 2, TYPICAL_MAX_SLOTS = 8 };

static long expected_slots(long threads) {
    return threads < TYPICAL_MAX_SLOTS ? threads : TYPICAL_MAX_SLOTS;
}

// A slot's first frame takes new memory. In Phong mode, its first two keep nothing of the last.
static size_t cold_rounds(RenderMode mode) { return mode == MODE_PHONG ? 2 : 1; }

long time_estimate_min_frames(RenderMode mode, long threads) {
    return mode == MODE_PHONG ? expected_slots(threads) * (1 + BURST_ROUNDS * MAX_BURSTS) : 2;
}

void time_estimate_choose_frames(TimeEstimate *estimate, long count, long threads) {
    long warm_up = 0,
         bursts = count; // the first burst is longer by the warm-up, for its cold start
    if (estimate->mode == MODE_PHONG) {
        warm_up = expected_slots(threads);
        bursts = (count - warm_up) / (BURST_ROUNDS * warm_up);
        bursts = bursts < 1 ? 1 : bursts > MAX_BURSTS ? MAX_BURSTS : bursts;
    }
    long skipped = estimate->film.count - count;
    for (long i = 0; i < count; i++) {
        long burst = i < warm_up ? 0 : (i - warm_up) * bursts / (count - warm_up);
        long index = i + skipped * (2 * burst + 1) / (2 * bursts);
        ARRAY_PUSH(estimate->frames, (uint32_t)frame_range_at(estimate->film, index));
    }
}

// The mean time for a frame, from the `first` on; 0 if none counts.
static double mean_seconds(const TimeEstimate *estimate, size_t first, bool include_skips) {
    const uint32_t *frames = estimate->frames.items;
    size_t slots = estimate->slots, count = 0;
    double seconds = 0;
    for (size_t i = first; i < estimate->frames.count; i++) {
        if (!include_skips && frames[i] - frames[i - slots] != (long)slots * estimate->film.step)
            continue;
        seconds += estimate->finish_times[i] - estimate->finish_times[i - slots];
        count++;
    }
    return count ? seconds / (double)(count * slots) : 0;
}

double time_estimate_total_seconds(const TimeEstimate *estimate) {
    size_t count = estimate->frames.count, cold = cold_rounds(estimate->mode) * estimate->slots;
    double whole = (double)estimate->film.count;
    if (count < 2 * cold || (long)count == estimate->film.count)
        return estimate->finish_times[count - 1] * whole / (double)count;
    double steady = mean_seconds(estimate, cold, estimate->mode != MODE_PHONG);
    steady = steady > 0 ? steady : mean_seconds(estimate, cold, true);
    return estimate->finish_times[cold - 1] + steady * (whole - (double)cold);
}
