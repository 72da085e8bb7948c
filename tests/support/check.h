// cmocka, and the assertions that it lacks.
#pragma once

#include "core/base/text.h"
#include "core/math/vec3.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

// Unlike cmocka's own failure, this is known not to return, which static analysis needs.
#define check(condition, ...)                                                                      \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fail_msg(__VA_ARGS__);                                                                 \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

#define assert_near(actual, expected, tolerance)                                                   \
    do {                                                                                           \
        double actual_ = (actual), expected_ = (expected), tolerance_ = (tolerance);               \
        check(fabs(actual_ - expected_) <= tolerance_, "%s is %.12g, not within %g of %.12g",      \
              #actual, actual_, tolerance_, expected_);                                            \
    } while (0)

#define assert_below(actual, limit)                                                                \
    do {                                                                                           \
        double actual_ = (actual), limit_ = (limit);                                               \
        check(actual_ < limit_, "%s is %.12g, not below %.12g", #actual, actual_, limit_);         \
    } while (0)

#define assert_vec3_near(actual, expected, tolerance)                                              \
    assert_near(vec3_distance(actual, expected), 0, tolerance)

#define assert_contains(text, part)                                                                \
    check(strstr(text, part), "\"%s\" is not in: %s", (const char *)(part), (const char *)(text))

// For a call that fills a variable named `error`.
#define assert_ok(call) check(call, "%s", error.message)

#define XYZ(v) (v).x, (v).y, (v).z
