// Comparisons for instruction sets whose masks are vectors, with all bits set in active lanes.
#pragma once

typedef Ints Mask;

static inline Mask real_less(Real a, Real b) { return a < b; }
static inline Mask real_less_equal(Real a, Real b) { return a <= b; }
static inline Mask ints_equal(Ints a, Ints b) { return a == b; }
static inline Mask ints_less(Ints a, Ints b) { return a < b; }
