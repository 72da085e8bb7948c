// The viewer's session: the user's input as it was last loaded without a mistake, the other looks
// that pages have asked for, and the thread that reloads it when its files change.
#pragma once

#include "animation/edit.h"
#include "io/json/json.h"
#include "tools/view/pictures/pictures.h"
#include "tools/view/session/background_run.h"
#include "tools/view/session/mistake.h"
#include "tools/view/state/state_flags.h"

// Opens the user's input with these flags, as `topple render` would. Close it even on failure.
typedef bool SourceOpener(const void *context, const StringList *flags, SourceMemo *memo,
                          const Progress *progress, Source *source, Error *error);

typedef struct {
    StringList inputs, flags; // borrowed; each flag is --name or --name=value
    SourceOpener *open;
    const void *context;
    ExecContext exec; // its progress gets warnings and mistakes, from any thread
} SessionSetup;

// The input, opened with one set of flags.
typedef struct Look {
    Hash flags;
    BackgroundRun *background; // has its keyframes, which other looks may share
    Source *source;            // NULL if it is the background run's own
    SourceMemo own_memo;
    const SourceMemo *memo;
    TpkReader reader;
    Run run;
    Pictures *pictures;
    TextList warnings;
    // The session's lock guards the rest.
    Edit edit; // only of the user's own look
    int users;
    double last_used;
    bool is_dropped; // it is closed once it has no users
} Look;

typedef struct {
    SessionSetup setup;
    pthread_t loader;
    atomic_bool is_stopping;
    pthread_mutex_t opening; // held while a source is opened, and taken before `lock`
    pthread_mutex_t lock;    // guards the rest
    pthread_cond_t changed;
    long serial;   // counts changes of the status
    long revision; // counts those that may change a picture
    long simulations;
    Look *current;   // with the user's own flags; NULL until the input has loaded
    bool is_settled; // its run has ended, and the revision and the edit allow for that
    ARRAY(Look *) looks;
    ARRAY(BackgroundRun *) runs;
    StageProgress progress; // of loading
    Mistake load_mistake, run_mistake;
    bool is_hopeless; // the load's mistake is not one that saving a file could mend
} Session;

// Loading begins at once, on a thread of its own. NULL on failure.
Session *session_start(const SessionSetup *setup, Error *error);

// Fails with the mistake if the input did not load, and never can.
bool session_check(Session *session, Error *error);

// Ends all work and waiting, without waiting for that. Closing needs every look to be released.
void session_stop(Session *session);
void session_close(Session *session);

// What one request works on.
typedef struct {
    Look *own;  // with the user's flags alone
    Look *look; // with the state's too; it may be the same
    StateBase base;
    long revision;
    size_t ready_keyframes; // 0 if all are
    long frame;             // the state's, within what is ready
} SessionView;

// It may open the input again, but never simulates or imports, and gives up once `is_cancelled`.
// `own` is NULL if nothing has loaded. Release the view even on failure.
bool session_acquire(Session *session, const ViewState *state, const atomic_bool *is_cancelled,
                     SessionView *view, Error *error);
void session_release(Session *session, SessionView *view);

// Waits for at most so many seconds, and returns whether the serial number is then another.
bool session_wait_for_change(Session *session, long serial, double seconds);

// The caller deletes it.
cJSON *session_status(Session *session);

// The rest are for the loader.

// A thread's function. `context` is the session.
void *session_run_loader(void *context);

// What a look is opened from.
typedef struct {
    const StringList *flags;
    const Bytes *text;      // of the scene, in place of its file; may be NULL or empty
    BackgroundRun *earlier; // may be NULL
    bool may_import;
} LookRequest;

// Opens the input, with `opening` held. The look gets the earlier keyframes if they suit it, and
// otherwise has no `background`. Close it even on failure.
bool look_open(Look **look, const SessionSetup *setup, const LookRequest *request,
               const Progress *progress, Error *error);

// Once its background run has a keyframe.
void look_prepare(Look *look, Cpu cpu);
void look_close(Look *look);

// How many of the film's frames can be drawn from so many keyframes. It needs the lock.
long look_ready_frames(const Look *look, size_t keyframes);

// These need the lock. The first makes the status a new one.
void session_announce(Session *session);
void session_drop_look(Look *look);

// Closes the looks and the runs that are no longer in use.
void session_collect(Session *session);
