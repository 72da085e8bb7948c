// The session's thread. It loads the input, and again whenever one of its files changes, and it
// keeps the status in step with the simulation.
#include "animation/camera_animation.h"
#include "core/base/clock.h"
#include "core/base/file_guard.h"
#include "core/base/path.h"
#include "tools/view/pictures/shot_plan.h"
#include "tools/view/session/session.h"

#include <unistd.h>

// Seconds.
#define POLL_INTERVAL 0.02
#define PROGRESS_INTERVAL 0.1
#define INCOMPLETE_GRACE 0.5 // for an editor that removes or empties a file before it writes
#define MAX_SETTLING 1.0     // for a file that never stops changing

// Of each list in one poll, besides its first. The others have their turn in later ones.
enum { FILES_PER_POLL = 8 };

enum { LOADED_FILES, IMPORTED_FILES, FAILED_FILES, FILE_LISTS };

typedef struct {
    Session *session;
    // Those of the current look; those that only its import read; those of a load that failed.
    FileWatch watches[FILE_LISTS];
    bool is_import_outdated;
    double first_change, load_time; // of changes that wait to be loaded; 0 if there are none
    double rest_end;                // a trajectory that is being written is not imported before it
    double last_announced;
    unsigned run_changes; // that have been announced
    TextList warnings;    // of the load that is under way
    Bytes piped_text;     // of a scene that cannot be read twice
} Loader;

static void pause_for(double seconds) { usleep((useconds_t)(seconds * 1e6)); }

static bool is_time_to_announce(Loader *loader) {
    double now = clock_seconds();
    if (now < loader->last_announced + PROGRESS_INTERVAL)
        return false;
    loader->last_announced = now;
    return true;
}

static bool show_progress(void *context, const char *stage, long done, long total) {
    Loader *loader = context;
    Session *session = loader->session;
    pthread_mutex_lock(&session->lock);
    session->progress = (StageProgress){stage, done, total};
    if (is_time_to_announce(loader))
        session_announce(session);
    pthread_mutex_unlock(&session->lock);
    return !session->is_stopping;
}

// The terminal gets only those that the last load did not give.
static void keep_warning(void *context, WarningKind kind, const char *message) {
    Loader *loader = context;
    const Look *current = loader->session->current;
    bool is_new = true;
    for (size_t i = 0; current && i < current->warnings.count; i++)
        is_new &= strcmp(current->warnings.items[i], message) != 0;
    warnings_add(&loader->warnings, kind, message);
    if (is_new)
        progress_warn(loader->session->setup.exec.progress, kind, "%s", message);
}

static void watch_file(void *watch, const char *path) { file_watch_add(watch, path); }

// Starts the look's own simulation or import, and waits for its first keyframe.
static bool start_run(Loader *loader, Look *look, Error *error) {
    Session *session = loader->session;
    bool is_work = !source_has_run(look->source);
    BackgroundRun *run = background_run_start(look->source, &look->own_memo, &session->setup.exec);
    look->background = run;
    look->source = NULL;
    look->memo = &run->memo;
    pthread_mutex_lock(&session->lock);
    ARRAY_PUSH(session->runs, run); // NOLINT(bugprone-sizeof-expression): it holds pointers
    session->simulations += is_work;
    pthread_mutex_unlock(&session->lock);
    while (!run->has_ended && !background_run_ready(run)) {
        pthread_mutex_lock(&run->lock);
        StageProgress progress = run->progress;
        pthread_mutex_unlock(&run->lock);
        if (!show_progress(loader, progress.stage, progress.done, progress.total))
            return FAIL(error, "interrupted");
        pause_for(POLL_INTERVAL / 10);
    }
    return background_run_ready(run) || FAIL(error, "%s", run->error.message);
}

static bool check_ahead(const RunDesc *desc, Error *error) {
    Edit edit = {0};
    bool ok = animation_check(desc, error) && edit_plan_ahead(&edit, desc, error);
    edit_free(&edit);
    return ok;
}

static bool is_piped(const Session *session) {
    const char *input = session->setup.inputs.items[0];
    return strcmp(input, "-") == 0 || path_is_stream(input);
}

static bool open_input(Loader *loader, Look **look, FileWatch *files, Error *error) {
    Session *session = loader->session;
    BackgroundRun *earlier =
        session->current && !loader->is_import_outdated ? session->current->background : NULL;
    pthread_mutex_lock(&session->opening);
    file_guard_observe_inputs(watch_file, files);
    LookRequest request = {&session->setup.flags, &loader->piped_text, earlier, .may_import = true};
    bool ok = look_open(look, &session->setup, &request,
                        &(Progress){loader, show_progress, keep_warning}, error);
    file_guard_observe_inputs(NULL, NULL);
    pthread_mutex_unlock(&session->opening);
    if (is_piped(session) && !loader->piped_text.count)
        ARRAY_COPY(loader->piped_text, (*look)->memo->text);
    return ok && check_ahead(&(*look)->source->desc, error) &&
           ((*look)->background || start_run(loader, *look, error));
}

static bool is_scene_or_asset(const Look *look, const FileWatch *files, size_t index) {
    const char *path = files->files.items[index].path;
    const Assets *assets = &look->run.desc.assets;
    bool found = look->memo->text.count && strcmp(path, look->run.desc.name) == 0;
    for (size_t i = 0; i < assets->files.count; i++)
        found |= assets->files.items[i].path && strcmp(assets->files.items[i].path, path) == 0;
    return found;
}

// Takes over the files that were read for a look that has loaded.
static void keep_watching(Loader *loader, const Look *look, FileWatch *files) {
    FileWatch *loaded = &loader->watches[LOADED_FILES],
              *imported = &loader->watches[IMPORTED_FILES];
    bool is_import = look->background->source->kind == SOURCE_TRAJECTORY,
         is_new_import = is_import && !look->source;
    file_watch_free(loaded);
    if (is_new_import || !is_import)
        file_watch_free(imported);
    for (size_t i = 0; i < files->files.count; i++) {
        FileWatch *watch = is_new_import && !is_scene_or_asset(look, files, i) ? imported : loaded;
        ARRAY_PUSH(watch->files, files->files.items[i]);
    }
    files->files.count = 0;
    loader->is_import_outdated = false;
}

static void make_current(Session *session, Look *look, bool is_whole) {
    for (size_t i = 0; i < session->looks.count; i++)
        session_drop_look(session->looks.items[i]);
    for (size_t i = 0; i < session->runs.count; i++)
        if (session->runs.items[i] != look->background)
            background_run_stop(session->runs.items[i]);
    ARRAY_PUSH(session->looks, look); // NOLINT(bugprone-sizeof-expression): it holds pointers
    if (session->is_stopping)
        session_drop_look(look);
    session->current = look;
    session->is_settled = is_whole;
    session->revision++;
    mistake_free(&session->run_mistake);
}

static Mistake locate(const Error *error, const Look *look, const FileWatch *files) {
    const Source *source = look->source ? look->source : look->background->source;
    return mistake_locate(error, source->desc.name, &look->memo->text, files);
}

// Whether saving a file could make a first load succeed.
static bool can_be_mended(const Loader *loader, const Look *look, const Mistake *mistake) {
    const FileWatch *watch = &loader->watches[FAILED_FILES];
    bool is_in_file = mistake->line || look->memo->text.count;
    for (size_t i = 0; i < watch->files.count; i++)
        is_in_file |= !hash_is_set(watch->files.items[i].status);
    return is_in_file && !mistake->is_in_flags && watch->files.count &&
           (!is_piped(loader->session) || loader->piped_text.count);
}

static void report(const Session *session, const Error *error) {
    if (!session->is_stopping && !session->is_hopeless)
        progress_note(session->setup.exec.progress, "%s", error->message);
}

static void load(Loader *loader) {
    Session *session = loader->session;
    double start = clock_seconds();
    bool unused;
    loader->is_import_outdated |=
        file_watch_poll(&loader->watches[IMPORTED_FILES], SIZE_MAX, &unused);
    file_watch_poll(&loader->watches[LOADED_FILES], SIZE_MAX, &unused);
    FileWatch *files = &loader->watches[FAILED_FILES];
    file_watch_free(files);
    Look *look;
    Error error;
    bool ok = open_input(loader, &look, files, &error);
    if (ok)
        look_prepare(look, session->setup.exec.cpu);
    bool is_whole = ok && background_run_is_whole(look->background);
    ok = ok && shot_plan_edit(&look->edit, &look->run, is_whole, &error);
    look->warnings = loader->warnings;
    loader->warnings = (TextList){0};
    Mistake mistake = ok ? (Mistake){0} : locate(&error, look, files);
    pthread_mutex_lock(&session->lock);
    mistake_free(&session->load_mistake);
    if (ok) {
        keep_watching(loader, look, files);
        make_current(session, look, is_whole);
    } else {
        session->load_mistake = mistake;
        session->is_hopeless = !session->current && !can_be_mended(loader, look, &mistake);
        if (!look->source)
            background_run_stop(look->background);
    }
    session->progress = (StageProgress){0};
    session_announce(session);
    pthread_mutex_unlock(&session->lock);
    if (!ok) {
        report(session, &error);
        look_close(look);
    }
    loader->rest_end = 2 * clock_seconds() - start;
}

// The run has just ended, so what waited for all of it can be planned.
static void settle(Loader *loader) {
    Session *session = loader->session;
    Look *look = session->current;
    const BackgroundRun *run = look->background;
    Edit edit = {0};
    Error error = run->error;
    bool ok = !run->has_failed && shot_plan_edit(&edit, &look->run, true, &error);
    pthread_mutex_lock(&session->lock);
    if (ok) {
        edit_free(&look->edit);
        look->edit = edit;
    } else {
        edit_free(&edit);
        session->run_mistake = locate(&error, look, &loader->watches[LOADED_FILES]);
    }
    session->is_settled = true;
    session->revision++;
    session_announce(session);
    pthread_mutex_unlock(&session->lock);
    if (!ok)
        report(session, &error);
}

static void follow_run(Loader *loader) {
    Session *session = loader->session;
    const BackgroundRun *run = session->current->background;
    if (!session->is_settled && run->has_ended)
        settle(loader);
    pthread_mutex_lock(&session->lock);
    if (run->changes != loader->run_changes && is_time_to_announce(loader)) {
        loader->run_changes = run->changes;
        session_announce(session);
    }
    pthread_mutex_unlock(&session->lock);
}

// A change is loaded once the next poll finds no more.
static bool has_settled_changes(Loader *loader) {
    double now = clock_seconds();
    for (int list = 0; list < FILE_LISTS; list++) {
        bool is_incomplete = false;
        if (!file_watch_poll(&loader->watches[list], FILES_PER_POLL, &is_incomplete))
            continue;
        loader->is_import_outdated |= list == IMPORTED_FILES;
        loader->first_change = loader->first_change != 0 ? loader->first_change : now;
        loader->load_time = now + (is_incomplete ? INCOMPLETE_GRACE : POLL_INTERVAL / 2);
        if (list == IMPORTED_FILES)
            loader->load_time = scalar_max(loader->load_time, loader->rest_end);
    }
    bool is_due = now >= loader->load_time ||
                  (now >= loader->first_change + MAX_SETTLING && now >= loader->rest_end);
    if (loader->first_change == 0 || !is_due)
        return false;
    loader->first_change = 0;
    return true;
}

void *session_run_loader(void *context) {
    Loader loader = {context};
    Session *session = loader.session;
    load(&loader);
    while (!session->is_stopping && !session->is_hopeless) {
        pause_for(POLL_INTERVAL);
        if (has_settled_changes(&loader))
            load(&loader);
        if (session->current)
            follow_run(&loader);
        session_collect(session);
    }
    for (int list = 0; list < FILE_LISTS; list++)
        file_watch_free(&loader.watches[list]);
    free(loader.piped_text.items);
    return NULL;
}
