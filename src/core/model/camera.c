// The names of the events that speed ramps refer to.
#include "core/model/camera.h"

#include <string.h>

const char *const EVENT_NAMES[] = {"first impact",
                                   "first collision",
                                   "first contact",
                                   "hardest impact",
                                   "first break",
                                   "rest",
                                   NULL};

EventKind event_from_name(const char *name) {
    int kind = 0;
    while (EVENT_NAMES[kind] && strcmp(EVENT_NAMES[kind], name) != 0)
        kind++;
    return (EventKind)kind;
}
