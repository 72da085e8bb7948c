// Estimates the time that a job has left from its recent rate, and whether that rate is steady.
#pragma once

enum { TIME_LEFT_SAMPLES = 64 };

// A zeroed TimeLeft is ready.
typedef struct {
    struct {
        double time;
        long done;
    } samples[TIME_LEFT_SAMPLES]; // the oldest first
    int count;
    double start, sample_start; // when the job began, and when the latest sample did, s
} TimeLeft;

typedef enum {
    TREND_UNKNOWN, // too early to say, or speeding up: there is no estimate
    TREND_STEADY,
    TREND_SLOWING, // the estimate is a lower bound
} Trend;

// Times, in seconds from any origin, and counts must not decrease.
void time_left_add(TimeLeft *history, double time, long done);

// Sets `seconds` unless the trend is unknown.
Trend time_left_estimate(const TimeLeft *history, long total, double *seconds);
