// Animation curves: monotone cubic Hermite interpolation between keys, with easing.
#pragma once

#include "core/model/camera.h"

// A time between two keys, with the keys on either side of those.
typedef struct {
    double times[4]; // rising; where there is no outer key, the inner one's time is repeated
    Ease eases[3];   // of the segments between them
    double time;     // from times[1] to times[2]
} CurveSpan;

// It never leaves the range of the two inner values, so it cannot dip under a floor that the keys
// are above, and a value that two keys share is held exactly.
double curve_evaluate(const CurveSpan *curve, const double values[4]);
