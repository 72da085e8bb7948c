// The event queue gives events in order of time, and then of arrival, however their times crowd.
#include "core/math/random.h"
#include "physics/engine/event_queue.h"
#include "tests/support/check.h"

#include <math.h>

enum { SORTED = 2000, PUSHED = 500 };

// Evenly spread, on a few instants, all within one bucket, or partly beyond the sorted interval.
static double random_time(Random *random, int spread) {
    double x = random_uniform(random, 0, 1);
    const double times[] = {x, floor(5 * x) / 5, 0.5 + 1e-9 * x, 3 * x - 1};
    return times[spread];
}

static void events_come_earliest_first_and_none_is_lost(void **unused) {
    EventQueue queue = {0};
    for (int spread = 0; spread < 4; spread++) {
        Random random = {spread};
        Events events = {0};
        uint32_t count = 0;
        while (count < SORTED)
            ARRAY_PUSH(events, (Event){random_time(&random, spread), .a = count++});
        event_queue_add(&queue, &events);
        event_queue_sort(&queue, 0, 1);
        Event last = {-INFINITY}, event;
        size_t taken = 0;
        for (; event_queue_pop(&queue, event_queue_next_time(&queue, 9), &event); taken++) {
            assert_true(event.time > last.time || (event.time == last.time && event.a > last.a));
            last = event;
            double time = fmax(random_time(&random, spread), event.time);
            if (count < SORTED + PUSHED)
                event_queue_push(&queue, (Event){time, .a = count++});
        }
        assert_int_equal(taken, SORTED + PUSHED);
        event_queue_clear(&queue);
        free(events.items);
    }
    event_queue_free(&queue);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_come_earliest_first_and_none_is_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
