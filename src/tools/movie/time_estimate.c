#include "tools/movie/time_estimate.h"

#include "tools/movie/anchor_plan.h"

// A slot redoes only what differs from its last frame, so frames with any reuse come in bursts. A
// burst's first round skips over much of the film, and costs more than the film's frames will.
enum { BURST_ROUNDS = 2, TYPICAL_MAX_SLOTS = 8, PHONG_BURSTS = 6, MIN_INDEPENDENT_FRAMES = 6 };

// With anchors, quiet and busy frames differ tenfold, but each burst pays for two anchors.
enum { MIN_ANCHORED_BURSTS = 2, GOOD_ANCHORED_BURSTS = 8, FRAMES_PER_ANCHORED_BURST = 28 };

// Spans are made of such runs of frames, and a span's first frame is a mere copy of its anchor. So
// a burst times whole runs, and bursts take even and odd runs in turn.
enum { RUN_FRAMES = 4, RUN_PAIR = 2 * RUN_FRAMES };

FrameReuse time_estimate_reuse(const RunDesc *desc) {
    if (desc->scene.render.mode == MODE_PHONG)
        return REUSE_TILES;
    return anchor_plan_is_used(&desc->scene, &desc->model) ? REUSE_ANCHORS : REUSE_NOTHING;
}

static long clamp_long(long value, long low, long high) {
    return value < low ? low : value > high ? high : value;
}

static long expected_slots(long threads) { return clamp_long(threads, 1, TYPICAL_MAX_SLOTS); }

// A slot's first frame takes new memory. In Phong mode, its first two keep nothing of the last.
static size_t cold_rounds(FrameReuse reuse) { return reuse == REUSE_TILES ? 2 : 1; }

static long burst_frames(FrameReuse reuse, long threads) {
    long slots = expected_slots(threads);
    if (reuse == REUSE_ANCHORS)
        return slots + (slots + RUN_FRAMES - 1) / RUN_FRAMES * RUN_FRAMES;
    return reuse == REUSE_TILES ? BURST_ROUNDS * slots : 1;
}

static long anchored_frames(long film_frames, long threads, long divisor) {
    long bursts = clamp_long(film_frames / FRAMES_PER_ANCHORED_BURST / divisor, MIN_ANCHORED_BURSTS,
                             GOOD_ANCHORED_BURSTS / divisor);
    return burst_frames(REUSE_ANCHORS, threads) * bursts;
}

long time_estimate_rough_frames(FrameReuse reuse, long film_frames, long threads) {
    if (reuse == REUSE_ANCHORS)
        return anchored_frames(film_frames, threads, 3);
    return reuse == REUSE_TILES ? expected_slots(threads) * (1 + BURST_ROUNDS * PHONG_BURSTS) : 2;
}

long time_estimate_good_frames(FrameReuse reuse, long film_frames, long threads) {
    if (reuse == REUSE_ANCHORS)
        return anchored_frames(film_frames, threads, 1);
    return reuse == REUSE_TILES ? time_estimate_rough_frames(reuse, film_frames, threads)
                                : MIN_INDEPENDENT_FRAMES;
}

// Threads take a frame each, and a last round that is not full would leave some idle.
long time_estimate_round_frames(FrameReuse reuse, long count, long threads) {
    long unit = reuse == REUSE_ANCHORS ? burst_frames(reuse, threads) : threads;
    return count > unit ? count - count % unit : count;
}

void time_estimate_choose_frames(TimeEstimate *estimate, long count, long threads) {
    // The first burst is longer by the warm-up, for its cold start.
    long slots = expected_slots(threads), warm_up = estimate->reuse == REUSE_TILES ? slots : 0;
    long bursts = clamp_long((count - warm_up) / burst_frames(estimate->reuse, threads), 1,
                             estimate->reuse == REUSE_TILES ? PHONG_BURSTS : count);
    long skipped = estimate->film.count - count, burst = -1, skip = 0;
    for (long i = 0; i < count; i++) {
        if (burst < (i < warm_up ? 0 : (i - warm_up) * bursts / (count - warm_up))) {
            burst++;
            skip = skipped * (2 * burst + 1) / (2 * bursts);
            if (estimate->reuse == REUSE_ANCHORS && skipped / bursts >= 2 * RUN_PAIR)
                skip += burst % 2 * RUN_FRAMES - (i + skip + slots) % RUN_PAIR;
        }
        ARRAY_PUSH(estimate->frames, (uint32_t)frame_range_at(estimate->film, i + skip));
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
    size_t count = estimate->frames.count, cold = cold_rounds(estimate->reuse) * estimate->slots;
    double whole = (double)estimate->film.count, scale = whole / (double)count;
    if ((long)count == estimate->film.count)
        return estimate->finish_times[count - 1] + estimate->anchors.spent;
    double anchors = estimate->anchors.opening + estimate->anchors.shares * scale;
    if (count < 2 * cold)
        return anchors + estimate->finish_times[count - 1] * scale;
    double steady = mean_seconds(estimate, cold, estimate->reuse == REUSE_NOTHING);
    steady = steady > 0 ? steady : mean_seconds(estimate, cold, true);
    return anchors + estimate->finish_times[cold - 1] + steady * (whole - (double)cold);
}
