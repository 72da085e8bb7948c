// Runs `topple view` in the scratch folder, and talks to it over loopback as its page does. JSON
// that is passed in has ' for each ", and ` for each '.
#pragma once

#include "tests/support/glb_player.h"

#include <sys/types.h>

typedef struct {
    int status; // 0 if the server closed the connection without an answer
    char *headers;
    Bytes body;  // followed by a NUL
    cJSON *json; // a picture's description, or else the body; may be NULL
} ViewAnswer;

typedef struct {
    pid_t process;
    int port;
    char token[33];
    ViewAnswer answer; // the last; it is freed by the next request
} Viewer;

// `arguments` are for /bin/sh. Standard error goes to view.log. It ends with the test program.
Viewer viewer_start(const char *arguments);

// Sends the signal, and checks that it ends with status 0, which a leak or a crash would prevent.
void viewer_stop(Viewer *viewer, int signal_number);

// Sends these bytes as they are, and returns the socket.
int viewer_send_raw(const Viewer *viewer, const char *request);

// A well-formed request for "/TOKEN/NAME": a POST, or a GET if `state` is NULL.
int viewer_send(const Viewer *viewer, const char *name, const char *state);

// Reads the answer, and closes the socket.
const ViewAnswer *viewer_receive(Viewer *viewer, int connection);

static inline const ViewAnswer *viewer_ask(Viewer *viewer, const char *name, const char *state) {
    return viewer_receive(viewer, viewer_send(viewer, name, state));
}

// The same, but it must succeed. Returns its JSON.
const cJSON *viewer_get(Viewer *viewer, const char *name, const char *state);

// Waits until the status, as compact JSON, has this in it. Returns the status.
const cJSON *viewer_await(Viewer *viewer, const char *part);

// Checks that the state's final picture has the pixels that its `render` command makes, with no
// warning. The command may read `stdin_path`, which may be NULL. The picture is left in shown.png.
void assert_command_gives_picture(Viewer *viewer, const char *state, const char *stdin_path);

// By a path for json_at, such as "error/line". They fail the test if it leads to no such value.
double number_at(const cJSON *json, const char *path);
const char *text_at(const cJSON *json, const char *path);

// Replaces the file at once, by renaming. The text is spelt as JSON is here.
__attribute__((format(printf, 2, 3))) void save_text(const char *path, const char *format, ...);
