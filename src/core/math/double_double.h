// Double-double arithmetic: about 106 bits as the sum of two doubles (Dekker, 1971).
#pragma once

typedef struct {
    double high, low;
} DoubleDouble;

static inline DoubleDouble dd_from(double x) { return (DoubleDouble){x, 0}; }

// Knuth's TwoSum, which is exact.
static inline DoubleDouble dd_two_sum(double a, double b) {
    double sum = a + b, from_b = sum - a;
    return (DoubleDouble){sum, (a - (sum - from_b)) + (b - from_b)};
}

// Veltkamp's split into halves of 26 bits.
static inline DoubleDouble dd_split(double x) {
    double scaled = x * (0x1p27 + 1), high = scaled - (scaled - x);
    return (DoubleDouble){high, x - high};
}

// Dekker's TwoProduct, which is exact without a fused multiply-add.
static inline DoubleDouble dd_two_product(double a, double b) {
    DoubleDouble p = dd_split(a), q = dd_split(b);
    double product = a * b;
    return (DoubleDouble){product, p.high * q.high - product + p.high * q.low + p.low * q.high +
                                       p.low * q.low};
}

static inline DoubleDouble dd_add(DoubleDouble a, DoubleDouble b) {
    DoubleDouble sum = dd_two_sum(a.high, b.high);
    return dd_two_sum(sum.high, sum.low + (a.low + b.low));
}

static inline DoubleDouble dd_mul(DoubleDouble a, DoubleDouble b) {
    DoubleDouble product = dd_two_product(a.high, b.high);
    return dd_two_sum(product.high, product.low + (a.high * b.low + a.low * b.high));
}

static inline DoubleDouble dd_add_scaled(DoubleDouble a, DoubleDouble b, double scale) {
    return dd_add(a, dd_mul(b, dd_from(scale)));
}

static inline DoubleDouble dd_div(DoubleDouble a, DoubleDouble b) {
    double estimate = a.high / b.high;
    return dd_two_sum(estimate, dd_add_scaled(a, b, -estimate).high / b.high);
}
