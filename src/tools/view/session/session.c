// The session's lifetime, and its cache of looks.
#include "tools/view/session/session.h"

#include "core/base/clock.h"

#include <time.h>

// Besides the user's own. Each may hold a model and its textures.
enum { MAX_OTHER_LOOKS = 2 };

Session *session_start(const SessionSetup *setup, Error *error) {
    Session *session = memory_new(1, sizeof *session);
    *session = (Session){*setup, .opening = PTHREAD_MUTEX_INITIALIZER,
                         .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    if (pthread_create(&session->loader, NULL, session_run_loader, session) == 0)
        return session;
    error_set(error, "cannot start a thread");
    free(session);
    return NULL;
}

bool session_check(Session *session, Error *error) {
    pthread_mutex_lock(&session->lock);
    bool ok = !session->is_hopeless || FAIL(error, "%s", session->load_mistake.message);
    pthread_mutex_unlock(&session->lock);
    return ok;
}

void session_announce(Session *session) {
    session->serial++;
    pthread_cond_broadcast(&session->changed);
}

void session_drop_look(Look *look) {
    look->is_dropped = true;
    pictures_stop(look->pictures);
}

void session_stop(Session *session) {
    pthread_mutex_lock(&session->lock);
    session->is_stopping = true;
    for (size_t i = 0; i < session->looks.count; i++)
        session_drop_look(session->looks.items[i]);
    for (size_t i = 0; i < session->runs.count; i++)
        background_run_stop(session->runs.items[i]);
    session_announce(session);
    pthread_mutex_unlock(&session->lock);
}

void session_close(Session *session) {
    session_stop(session);
    pthread_join(session->loader, NULL);
    for (size_t i = 0; i < session->looks.count; i++)
        look_close(session->looks.items[i]);
    for (size_t i = 0; i < session->runs.count; i++)
        background_run_close(session->runs.items[i]);
    free((void *)session->looks.items);
    free((void *)session->runs.items);
    mistake_free(&session->load_mistake);
    mistake_free(&session->run_mistake);
    free(session);
}

static Look *take_unused_look(Session *session) {
    for (size_t i = 0; i < session->looks.count; i++) {
        Look *look = session->looks.items[i];
        if (look->is_dropped && !look->users) {
            session->looks.items[i] = session->looks.items[--session->looks.count];
            return look;
        }
    }
    return NULL;
}

static BackgroundRun *take_unused_run(Session *session) {
    for (size_t i = 0; i < session->runs.count; i++) {
        BackgroundRun *run = session->runs.items[i];
        bool is_used = !run->is_stopping || run->running_threads;
        for (size_t k = 0; k < session->looks.count; k++)
            is_used |= session->looks.items[k]->background == run;
        if (!is_used) {
            session->runs.items[i] = session->runs.items[--session->runs.count];
            return run;
        }
    }
    return NULL;
}

void session_collect(Session *session) {
    for (bool has_freed = false;; has_freed = true) {
        pthread_mutex_lock(&session->lock);
        Look *look = take_unused_look(session);
        BackgroundRun *run = look ? NULL : take_unused_run(session);
        pthread_mutex_unlock(&session->lock);
        look_close(look);
        if (run)
            background_run_close(run);
        if (look || run)
            continue;
        if (has_freed)
            memory_trim();
        return;
    }
}

bool session_wait_for_change(Session *session, long serial, double seconds) {
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &end);
    long long nanoseconds = end.tv_nsec + llround(seconds * 1e9);
    end = (struct timespec){end.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    pthread_mutex_lock(&session->lock);
    while (session->serial == serial && !session->is_stopping &&
           pthread_cond_clockwait(&session->changed, &session->lock, CLOCK_MONOTONIC, &end) == 0)
        continue;
    bool has_changed = session->serial != serial || session->is_stopping;
    pthread_mutex_unlock(&session->lock);
    return has_changed;
}

static Hash hash_flags(const StringList *flags) {
    Hasher hasher = {0};
    for (size_t i = 0; i < flags->count; i++)
        hasher_add_text(&hasher, flags->items[i]);
    return hasher_finish(&hasher);
}

static Look *use(Look *look) {
    look->users++;
    look->last_used = clock_seconds();
    return look;
}

// Once `own` is dropped, the looks in the cache are of a later load.
static Look *find_look(Session *session, Look *own, Hash flags) {
    pthread_mutex_lock(&session->lock);
    bool is_own = own->is_dropped || hash_equal(flags, hash_flags(&session->setup.flags));
    Look *found = is_own ? use(own) : NULL;
    for (size_t i = 0; !found && i < session->looks.count; i++) {
        Look *look = session->looks.items[i];
        if (!look->is_dropped && hash_equal(look->flags, flags))
            found = use(look);
    }
    pthread_mutex_unlock(&session->lock);
    return found;
}

// Drops the one that was used longest ago, if there are too many.
static void add_look(Session *session, const Look *own, Look *look) {
    pthread_mutex_lock(&session->lock);
    Look *oldest = NULL;
    size_t count = 0;
    for (size_t i = 0; i < session->looks.count; i++) {
        Look *other = session->looks.items[i];
        if (other->is_dropped || other == session->current)
            continue;
        count++;
        oldest = !oldest || other->last_used < oldest->last_used ? other : oldest;
    }
    if (count >= MAX_OTHER_LOOKS)
        oldest->is_dropped = true; // it is not stopped, as another page may be drawing it
    if (own->is_dropped)
        session_drop_look(look);
    ARRAY_PUSH(session->looks, use(look)); // NOLINT(bugprone-sizeof-expression): it holds pointers
    pthread_mutex_unlock(&session->lock);
}

typedef struct {
    const atomic_bool *flags[2];
} StopFlags;

static bool may_go_on(void *context, const char *stage, long done, long total) {
    (void)stage, (void)done, (void)total;
    const StopFlags *stop = context;
    return !*stop->flags[0] && !*stop->flags[1];
}

static bool open_look(Session *session, SessionView *view, const StringList *flags,
                      const atomic_bool *is_cancelled, Error *error) {
    Progress progress = {&(StopFlags){{is_cancelled, &session->is_stopping}}, may_go_on};
    Look *own = view->own, *look = NULL;
    bool ok =
        progress_update(&progress, "opening", 0, 0, error) &&
        look_open(&look, &session->setup, &(LookRequest){flags, &own->memo->text, own->background},
                  &progress, error) &&
        (look->background || look->source->kind == SOURCE_KEYFRAMES ||
         FAIL(error, "%s: one of its files has changed", own->run.desc.name));
    if (!ok) {
        look_close(look);
        return false;
    }
    look->background = own->background;
    look->flags = hash_flags(flags);
    look_prepare(look, session->setup.exec.cpu);
    add_look(session, own, look);
    view->look = look;
    return true;
}

static long frame_of(const ViewState *state, const Look *own, size_t ready_keyframes) {
    long frame = state->frame != STATE_UNSET ? state->frame : 0,
         ready = look_ready_frames(own, ready_keyframes);
    if (state->frame == STATE_UNSET && !isnan(state->time))
        edit_find_frame(&own->edit, state->time, &frame);
    return frame < ready ? frame : ready - 1;
}

bool session_acquire(Session *session, const ViewState *state, const atomic_bool *is_cancelled,
                     SessionView *view, Error *error) {
    pthread_mutex_lock(&session->lock);
    Look *own = session->current ? use(session->current) : NULL;
    *view = (SessionView){own, .revision = session->revision};
    if (own) {
        bool is_whole = session->is_settled && background_run_is_whole(own->background);
        view->ready_keyframes = is_whole ? 0 : background_run_ready(own->background);
        view->frame = frame_of(state, own, view->ready_keyframes);
    }
    pthread_mutex_unlock(&session->lock);
    if (!own)
        return FAIL(error, "nothing has loaded yet");
    view->base = (StateBase){&session->setup.inputs, &session->setup.flags, &own->run.desc,
                             own->memo, own->run.tpk};
    TextList texts = {0};
    state_flags_of_look(state, &view->base, &texts);
    StringList flags = {(const char **)(void *)texts.items, texts.count};
    bool ok = true;
    view->look = find_look(session, own, hash_flags(&flags));
    if (!view->look) {
        pthread_mutex_lock(&session->opening);
        view->look = find_look(session, own, hash_flags(&flags));
        ok = view->look || open_look(session, view, &flags, is_cancelled, error);
        pthread_mutex_unlock(&session->opening);
    }
    text_list_free(&texts);
    return ok;
}

void session_release(Session *session, SessionView *view) {
    pthread_mutex_lock(&session->lock);
    if (view->own)
        view->own->users--;
    if (view->look)
        view->look->users--;
    pthread_mutex_unlock(&session->lock);
    *view = (SessionView){0};
}
