// Schedules the pages' requests for work. A page's new picture cancels its older ones. Different
// pages take turns, quick pictures come before refinements, and work that has to give way is tried
// again.
#pragma once

#include "tools/view/session/session.h"

typedef enum { JOB_QUICK, JOB_REFINEMENT, JOB_QUERY } ViewJobKind;

typedef PictureStatus ViewJobWork(void *context, const SessionView *view, Error *error);

typedef struct ViewJob {
    // These are given.
    ViewJobKind kind;
    const ViewState *state;
    int socket; // the job is cancelled if its other end closes
    ViewJobWork *work;
    void *context;
    bool lacks_input; // it failed because nothing has loaded
    // The queue's lock guards the rest.
    atomic_bool is_cancelled;
    bool has_timed_out;
    double start;
    struct ViewJob *next;
} ViewJob;

// Set the session, and give the lock and the condition their initialisers.
typedef struct {
    Session *session;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    ViewJob *jobs; // the oldest first
    double last_quick_end;
} ViewJobQueue;

// Does the job on this thread. It is PICTURE_CANCELLED only if nobody wants it any more.
PictureStatus view_jobs_run(ViewJobQueue *queue, ViewJob *job, Error *error);

// Call it many times a second. It cancels jobs whose page has gone, or that take too long.
void view_jobs_check(ViewJobQueue *queue);

bool socket_is_closed(int socket);
