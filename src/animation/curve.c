#include "animation/curve.h"

// The slopes at the start and the end of a move, as multiples of its mean slope. A smooth move's
// come from its neighbours.
static const double END_SLOPES[][2] = {
    [EASE_LINEAR] = {1, 1}, [EASE_IN] = {0, 2},  [EASE_OUT] = {2, 0},
    [EASE_IN_OUT] = {0, 0}, [EASE_CUT] = {0, 0},
};

// Up to three times the mean slope, a cubic does not overshoot (Fritsch and Carlson, 1980).
static double without_overshoot(double slope, double mean) {
    return scalar_clamp(slope, scalar_min(3 * mean, 0), scalar_max(3 * mean, 0));
}

// At the start (0) or the end (1) of the middle move.
static double slope_at(const CurvePlace *place, const double values[4], int end) {
    double span = place->times[2] - place->times[1], mean = (values[2] - values[1]) / span;
    if (place->eases[1] != EASE_SMOOTH)
        return mean * END_SLOPES[place->eases[1]][end];
    int other = 2 * end;
    double other_span = place->times[other + 1] - place->times[other];
    if (other_span <= 0)
        return 0;
    double other_mean = (values[other + 1] - values[other]) / other_span;
    if (place->eases[other] != EASE_SMOOTH)
        return without_overshoot(other_mean * END_SLOPES[place->eases[other]][1 - end], mean);
    // The slope of the parabola through the three keys.
    double slope = (mean * other_span + other_mean * span) / (span + other_span);
    return without_overshoot(without_overshoot(slope, mean), other_mean);
}

double curve_value(const CurvePlace *place, const double values[4]) {
    if (place->time >= place->times[2])
        return values[2];
    if (place->time <= place->times[1] || place->eases[1] == EASE_CUT)
        return values[1];
    double span = place->times[2] - place->times[1], s = (place->time - place->times[1]) / span;
    double bend = slope_at(place, values, 0) * (1 - s) - slope_at(place, values, 1) * s;
    return values[1] + (values[2] - values[1]) * s * s * (3 - 2 * s) + bend * span * s * (1 - s);
}
