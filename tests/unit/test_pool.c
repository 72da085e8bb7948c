// The thread pool runs each index once, nests, and wakes its sleeping threads.
#include "core/base/pool.h"
#include "tests/support/check.h"

#include <stdatomic.h>
#include <unistd.h>

enum { MAX_COUNT = 130 };

static void count_call(void *context, size_t index) { ((int *)context)[index]++; }

static void each_index_runs_once(void **unused) {
    const int threads[] = {1, 2, 3, 9};
    for (size_t i = 0; i < sizeof threads / sizeof *threads; i++) {
        Pool *pool = pool_create(threads[i]);
        for (size_t trial = 0; trial < 5000; trial++) {
            int calls[MAX_COUNT] = {0};
            pool_run(pool, trial % MAX_COUNT, count_call, calls);
            for (size_t k = 0; k < MAX_COUNT; k++)
                assert_int_equal(calls[k], k < trial % MAX_COUNT);
        }
        pool_destroy(pool);
    }
}

typedef struct {
    Pool *pool;
    int n, results[2];
} Fibonacci;

static int lagged_fibonacci(Pool *pool, int n);

static void fibonacci_term(void *context, size_t index) {
    Fibonacci *job = context;
    job->results[index] = lagged_fibonacci(job->pool, job->n - 1 - 3 * (int)index);
}

// With lags of 1 and 4, so that the recursion is deeper than the pool has room for.
static int lagged_fibonacci(Pool *pool, int n) {
    if (n <= 0)
        return 1;
    Fibonacci job = {pool, n};
    pool_run(pool, 2, fibonacci_term, &job);
    return job.results[0] + job.results[1];
}

static void loops_nest_to_any_depth(void **unused) {
    for (int threads = 2; threads <= 5; threads += 3) {
        Pool *pool = pool_create(threads);
        assert_int_equal(lagged_fibonacci(pool, 36), lagged_fibonacci(NULL, 36));
        pool_destroy(pool);
    }
}

enum { MEETING = 3, NAP_MICROSECONDS = 20000 };

// None can end until all have begun, and the caller then has a long wait for the others.
static void meet(void *context, size_t index) {
    atomic_int *arrived = context;
    ++*arrived;
    while (*arrived < MEETING)
        usleep(100);
    usleep(index ? NAP_MICROSECONDS : 0);
    ++*arrived;
}

static void sleeping_threads_wake(void **unused) {
    Pool *pool = pool_create(MEETING);
    for (int trial = 0; trial < 2; trial++) {
        usleep(NAP_MICROSECONDS);
        atomic_int arrived = 0;
        pool_run(pool, MEETING, meet, &arrived);
        assert_int_equal(arrived, 2 * MEETING);
    }
    pool_destroy(pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_index_runs_once),
        cmocka_unit_test(loops_nest_to_any_depth),
        cmocka_unit_test(sleeping_threads_wake),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
