// The `view` command: serves a page that shows the run, until it is interrupted.
#include "cli/command_line.h"
#include "cli/commands/view_browser.h"
#include "cli/console.h"
#include "core/base/temp_file.h"
#include "io/trajectory/file_series.h"
#include "run/source_open.h"
#include "tools/view/routes.h"

#include <errno.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

// Microseconds. Work that takes longer to stop, such as one step of a large simulation, is left.
enum { CHECK_INTERVAL = 20000, MAX_STOPPING = 250000 };

typedef struct {
    GeneralOptions general;
    SourceOptions source;
    int port;
    bool no_open;
} ViewOptions;

static const Option SERVER[] = {
    {"--port", "N", "the port to listen on, on this machine only (a free one)", option_parse_int,
     offsetof(ViewOptions, port), .max = UINT16_MAX},
    {"--no-open", NULL, "only print the address, and start no browser", NULL,
     offsetof(ViewOptions, no_open)},
};
static const OptionTable SERVER_OPTIONS = OPTION_TABLE(SERVER, NULL);

static bool open_source(const void *context, const StringList *flags, SourceMemo *memo,
                        const Progress *progress, Source *source, Error *error) {
    const Call *call = context;
    const StringList *inputs = &call->general->inputs;
    GeneralOptions *general = command_line_new(&VIEW_COMMAND);
    SourceOptions *options = &((ViewOptions *)general)->source;
    ARRAY_COPY(general->inputs, *inputs);
    bool ok = command_line_parse_flags(&VIEW_COMMAND, call->commands, flags, general, error);
    if (ok) {
        OverrideAudit audit;
        SourceRequest request = command_input_request(call, options, USE_RENDERING, &audit);
        request.memo = memo;
        ok = source_open(source, &request, progress, error);
        override_audit_finish(&audit, progress);
    }
    command_line_free(&VIEW_COMMAND, general);
    return ok;
}

// Those that say what is shown, each as one word.
static StringList list_look_flags(const GeneralOptions *general, Arena *arena) {
    StringList flags = {0};
    for (size_t i = 0; i < general->flags.count; i++) {
        const char *name = general->flags.items[i], *value = general->values.items[i];
        bool is_kept = command_line_lists(&VIEW_COMMAND, name);
        for (size_t k = 0; k < COUNT_OF(SERVER); k++)
            is_kept &= strcmp(name, SERVER[k].name) != 0;
        if (is_kept)
            ARRAY_PUSH(flags, value ? text_format_in_arena(arena, "%s=%s", name, value) : name);
    }
    return flags;
}

// A mistake in a file may be mended while the page is open, but one in its name may not.
static bool check_inputs(const StringList *inputs, Error *error) {
    TextList files = {0};
    bool ok = file_series_list(inputs->items, 1, &files, error);
    if (ok && strcmp(files.items[0], "-") != 0 && access(files.items[0], R_OK) != 0)
        ok = FAIL(error, "%s: cannot open: %s", files.items[0], strerror(errno));
    text_list_free(&files);
    return ok;
}

static void exit_now(int signal_number) {
    (void)signal_number;
    temp_file_remove_all();
    _exit(0);
}

static void set_exit_timer(long microseconds) {
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = exit_now}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = microseconds}, NULL);
}

static bool serve(const Call *call, const ViewOptions *options, HttpServer *server,
                  ViewJobQueue *queue, Error *error) {
    const Progress *progress = call->exec.progress;
    pid_t browser =
        options->no_open ? 0 : view_browser_open(http_server_launch_address(server), progress);
    view_browser_explain_tunnel(http_server_port(server), progress);
    progress_note(progress, "press Ctrl-C to end");
    while (!console_stop_requested()) {
        if (!session_check(queue->session, error))
            return false;
        view_jobs_check(queue);
        view_browser_check(&browser, progress);
        usleep(CHECK_INTERVAL);
    }
    set_exit_timer(MAX_STOPPING);
    return true;
}

static bool print_address(const HttpServer *server, Error *error) {
    return (puts(http_server_address(server)) >= 0 && fflush(stdout) == 0) ||
           FAIL(error, "standard output: cannot write: %s", strerror(errno));
}

static bool execute(Call *call, void *values, Error *error) {
    const ViewOptions *options = values;
    if (!check_inputs(&call->general->inputs, error))
        return false;
    Arena arena = {0};
    SessionSetup setup = {call->general->inputs, list_look_flags(call->general, &arena),
                          open_source, call, call->exec};
    ViewJobQueue queue = {NULL, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
    HttpServer *server;
    // A script or a pipe may have read the address and gone.
    signal(SIGPIPE, SIG_IGN);
    if (http_server_open(&server, options->port, error) && print_address(server, error))
        queue.session = session_start(&setup, error);
    bool ok = queue.session &&
              http_server_start(server, MAX_STATE_BYTES, view_routes_answer, &queue, error) &&
              serve(call, options, server, &queue, error);
    if (queue.session) {
        session_stop(queue.session);
        view_jobs_check(&queue);
    }
    http_server_close(server);
    if (queue.session)
        session_close(queue.session);
    set_exit_timer(0);
    free((void *)setup.flags.items);
    arena_free(&arena);
    return ok;
}

static const OptionGroup GROUPS[] = {
    {&SERVER_OPTIONS},
    LOOK_GROUP(ViewOptions),
    SOURCE_GROUPS(ViewOptions),
    FPS_GROUP(ViewOptions),
    {0},
};

const Command VIEW_COMMAND = {
    .name = "view",
    .summary = "look round a run in the browser, and find the shot",
    .usage = "INPUT",
    .description =
        "Shows a scene, keyframes or a trajectory in a browser, drawn as the movie will be. Drag "
        "to\n"
        "move the camera, and copy the command for what you see. Saving the scene reloads it. It\n"
        "prints the page's address, listens only on this machine, and runs until Ctrl-C.",
    .example = "topple view house.json --color-by speed",
    .inputs = INPUTS_SERIES,
    .options_size = sizeof(ViewOptions),
    .groups = GROUPS,
    .execute = execute,
};
