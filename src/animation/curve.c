// Cubic Hermite segments with Fritsch-Carlson tangent limiting.
#include "animation/curve.h"

// The tangents at the start and the end of a segment, as multiples of its secant slope. A smooth
// segment's come from its neighbours.
static const double EASE_TANGENTS[][2] = {
    [EASE_LINEAR] = {1, 1}, [EASE_IN] = {0, 2},  [EASE_OUT] = {2, 0},
    [EASE_IN_OUT] = {0, 0}, [EASE_CUT] = {0, 0},
};

// Up to three times the secant slope, a cubic is monotone (Fritsch and Carlson, 1980).
static double limit_tangent(double slope, double secant) {
    return scalar_clamp(slope, scalar_min(3 * secant, 0), scalar_max(3 * secant, 0));
}

// At the start (0) or the end (1) of the middle segment.
static double tangent_at(const CurveSpan *curve, const double values[4], int end) {
    double span = curve->times[2] - curve->times[1], secant = (values[2] - values[1]) / span;
    if (curve->eases[1] != EASE_SMOOTH)
        return secant * EASE_TANGENTS[curve->eases[1]][end];
    int other = 2 * end;
    double other_span = curve->times[other + 1] - curve->times[other];
    if (other_span <= 0)
        return 0;
    double other_secant = (values[other + 1] - values[other]) / other_span;
    if (curve->eases[other] != EASE_SMOOTH)
        return limit_tangent(other_secant * EASE_TANGENTS[curve->eases[other]][1 - end], secant);
    // The slope of the parabola through the three keys.
    double slope = (secant * other_span + other_secant * span) / (span + other_span);
    return limit_tangent(limit_tangent(slope, secant), other_secant);
}

double curve_evaluate(const CurveSpan *curve, const double values[4]) {
    if (curve->time >= curve->times[2])
        return values[2];
    if (curve->time <= curve->times[1] || curve->eases[1] == EASE_CUT)
        return values[1];
    double span = curve->times[2] - curve->times[1], s = (curve->time - curve->times[1]) / span;
    double tangent_term = tangent_at(curve, values, 0) * (1 - s) - tangent_at(curve, values, 1) * s;
    return values[1] + (values[2] - values[1]) * s * s * (3 - 2 * s) +
           tangent_term * span * s * (1 - s);
}
