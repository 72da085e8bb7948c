#include "tools/view/jobs.h"

#include "core/base/clock.h"

#include <poll.h>

// Seconds.
#define MAX_EXPRESSION_TIME 30 // for all but refinements, whose cost the user's own settings decide
#define QUIET_TIME 0.15        // after another page's quick picture, before refining again

bool socket_is_closed(int socket) { return poll(&(struct pollfd){socket, POLLRDHUP}, 1, 0) > 0; }

static void enter(ViewJobQueue *queue, ViewJob *job) {
    job->start = clock_seconds();
    pthread_mutex_lock(&queue->lock);
    ViewJob **end = &queue->jobs;
    for (; *end; end = &(*end)->next)
        if (job->kind != JOB_QUERY && (*end)->kind != JOB_QUERY &&
            (*end)->state->tab == job->state->tab)
            (*end)->is_cancelled = true;
    *end = job;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
}

static void leave(ViewJobQueue *queue, const ViewJob *job) {
    pthread_mutex_lock(&queue->lock);
    ViewJob **link = &queue->jobs;
    while (*link != job)
        link = &(*link)->next;
    *link = job->next;
    if (job->kind == JOB_QUICK)
        queue->last_quick_end = clock_seconds();
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
}

static bool is_turn_of(const ViewJobQueue *queue, const ViewJob *job, bool is_retry) {
    bool is_earlier = true;
    for (const ViewJob *other = queue->jobs; job->kind != JOB_QUERY && other; other = other->next) {
        is_earlier &= other != job;
        if (!other->is_cancelled &&
            (other->kind == job->kind ? is_earlier : other->kind == JOB_QUICK))
            return false;
    }
    return job->kind != JOB_REFINEMENT || !is_retry ||
           clock_seconds() >= queue->last_quick_end + QUIET_TIME;
}

static bool is_wanted(const ViewJobQueue *queue, const ViewJob *job) {
    return !job->is_cancelled && !queue->session->is_stopping;
}

static bool wait_for_turn(ViewJobQueue *queue, const ViewJob *job, bool is_retry) {
    pthread_mutex_lock(&queue->lock);
    while (is_wanted(queue, job) && !is_turn_of(queue, job, is_retry))
        pthread_cond_wait(&queue->changed, &queue->lock);
    pthread_mutex_unlock(&queue->lock);
    return is_wanted(queue, job);
}

static PictureStatus attempt(ViewJobQueue *queue, ViewJob *job, Error *error) {
    SessionView view;
    bool ok = session_acquire(queue->session, job->state, &job->is_cancelled, &view, error);
    job->lacks_input = !view.own;
    PictureStatus status = !is_wanted(queue, job) ? PICTURE_CANCELLED
                           : ok                   ? job->work(job->context, &view, error)
                                                  : PICTURE_FAILED;
    session_release(queue->session, &view);
    return status;
}

PictureStatus view_jobs_run(ViewJobQueue *queue, ViewJob *job, Error *error) {
    enter(queue, job);
    PictureStatus status = PICTURE_CANCELLED;
    for (bool is_retry = false; status == PICTURE_CANCELLED && wait_for_turn(queue, job, is_retry);
         is_retry = true)
        status = attempt(queue, job, error);
    leave(queue, job);
    if (status != PICTURE_CANCELLED || !job->has_timed_out)
        return status;
    error_set(error, "%s: the expression takes over %d s for this run; give it as a flag",
              job->state->select && *job->state->select ? "display.select" : "render.color_by",
              MAX_EXPRESSION_TIME);
    return PICTURE_FAILED;
}

static bool has_expression(const ViewState *state) {
    return (state->select && *state->select) || (state->color_by && *state->color_by);
}

void view_jobs_check(ViewJobQueue *queue) {
    pthread_mutex_lock(&queue->lock);
    for (ViewJob *job = queue->jobs; job; job = job->next) {
        job->has_timed_out |= job->kind != JOB_REFINEMENT && has_expression(job->state) &&
                              clock_seconds() > job->start + MAX_EXPRESSION_TIME;
        if (!is_wanted(queue, job) || job->has_timed_out || socket_is_closed(job->socket))
            job->is_cancelled = true;
    }
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
}
