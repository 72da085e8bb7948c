#include "tests/support/view_client.h"

#include "core/base/clock.h"
#include "tests/support/check.h"
#include "tests/support/shell.h"

#include <netinet/in.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

// Only a test that is failing waits so long.
enum { MAX_WAIT_SECONDS = 60 };

static char *respell(const char *text) {
    char *copy = text_format("%s", text);
    for (char *at = copy; *at; at++)
        *at = (char)(*at == '\'' ? '"' : *at == '`' ? '\'' : *at);
    return copy;
}

Viewer viewer_start(const char *arguments) {
    int ends[2];
    char *command = text_format("exec \"$TOPPLE\" view %s 2>view.log", arguments);
    check(pipe(ends) == 0, "cannot make a pipe");
    Viewer viewer = {fork()};
    if (viewer.process == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        signal(SIGINT, SIG_DFL); // a background job inherits it ignored
        dup2(ends[1], STDOUT_FILENO);
        execl("/bin/sh", "sh", "-c", command, NULL);
        _exit(127);
    }
    free(command);
    close(ends[1]);
    FILE *output = fdopen(ends[0], "r");
    char line[200] = "", port[6] = "";
    int length = 0;
    check(fgets(line, sizeof line, output) &&
              sscanf(line, "http://127.0.0.1:%5[0-9]/%32[0-9a-f]/\n%n", port, viewer.token,
                     &length) == 2 &&
              !line[length] && strlen(viewer.token) == 32,
          "the first line is \"%s\": %s", line, shell_ok("cat view.log"));
    fclose(output);
    viewer.port = (int)strtol(port, NULL, 10);
    return viewer;
}

static void free_answer(ViewAnswer *answer) {
    free(answer->headers);
    free(answer->body.items);
    cJSON_Delete(answer->json);
    *answer = (ViewAnswer){0};
}

void viewer_stop(Viewer *viewer, int signal_number) {
    int status = -1;
    kill(viewer->process, signal_number);
    waitpid(viewer->process, &status, 0);
    free_answer(&viewer->answer);
    check(status == 0, "it ended with %#x: %s", status, shell_ok("cat view.log"));
}

int viewer_send_raw(const Viewer *viewer, const char *request) {
    struct sockaddr_in address = {AF_INET, htons((uint16_t)viewer->port), {htonl(INADDR_LOOPBACK)}};
    struct timeval patience = {MAX_WAIT_SECONDS};
    int connection = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    check(connection >= 0 && connect(connection, (struct sockaddr *)&address, sizeof address) == 0,
          "cannot connect: %s", shell_ok("cat view.log"));
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    send(connection, request, strlen(request), MSG_NOSIGNAL);
    return connection;
}

int viewer_send(const Viewer *viewer, const char *name, const char *state) {
    char *body = respell(state ? state : "");
    char *request =
        text_format("%s /%s/%s HTTP/1.1\r\nHost: 127.0.0.1:%d\r\nConnection: "
                    "close\r\nContent-Length: %zu\r\n\r\n%s",
                    state ? "POST" : "GET", viewer->token, name, viewer->port, strlen(body), body);
    int connection = viewer_send_raw(viewer, request);
    free(request);
    free(body);
    return connection;
}

const ViewAnswer *viewer_receive(Viewer *viewer, int connection) {
    ViewAnswer *answer = &viewer->answer;
    free_answer(answer);
    Bytes all = {0};
    char block[1 << 16];
    for (ssize_t got; (got = read(connection, block, sizeof block)) > 0;)
        bytes_append(&all, block, (size_t)got);
    close(connection);
    text_append(&all, "%s", "");
    const char *text = (const char *)all.items, *end = strstr(text, "\r\n\r\n");
    size_t length = end ? (size_t)(end - text) + 4 : all.count;
    answer->status = end ? (int)strtol(text + strlen("HTTP/1.1"), NULL, 10) : 0;
    answer->headers = text_format("%.*s", (int)length, text);
    bytes_append(&answer->body, text + length, all.count - length);
    text_append(&answer->body, "%s", "");
    free(all.items);
    const char *picture = strstr(answer->headers, "Topple-Picture: ");
    answer->json = cJSON_Parse(picture ? strchr(picture, ' ') : (const char *)answer->body.items);
    return answer;
}

const cJSON *viewer_get(Viewer *viewer, const char *name, const char *state) {
    const ViewAnswer *answer = viewer_ask(viewer, name, state);
    check(answer->status == 200 && answer->json, "%s %s gives %d: %s", name, state ? state : "",
          answer->status, (const char *)answer->body.items);
    return answer->json;
}

const cJSON *viewer_await(Viewer *viewer, const char *part) {
    char *wanted = respell(part), name[64] = "status";
    for (double end = clock_seconds() + MAX_WAIT_SECONDS;;) {
        const cJSON *status = viewer_get(viewer, name, NULL);
        const char *text = (const char *)viewer->answer.body.items;
        if (strstr(text, wanted))
            break;
        check(clock_seconds() < end, "%s never comes in %s", wanted, text);
        snprintf(name, sizeof name, "status?after=%.0f", number_at(status, "serial"));
    }
    free(wanted);
    return viewer->answer.json;
}

static void save_bytes(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen("saving.tmp", "w");
    check(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0 &&
              rename("saving.tmp", path) == 0,
          "cannot write %s", path);
}

void assert_command_gives_picture(Viewer *viewer, const char *state, const char *stdin_path) {
    char *final = text_format("{'quality': 'final'%s%s}", *state ? ", " : "", state);
    check(cJSON_IsFalse(json_at(viewer_get(viewer, "picture", final), "provisional")),
          "%s is provisional", state);
    save_bytes("shown.png", viewer->answer.body.items, viewer->answer.body.count);
    const char *command = text_at(viewer_get(viewer, "commands", final), "render");
    const Outcome *outcome = shell("%s <%s", command, stdin_path ? stdin_path : "/dev/null");
    check(outcome->status == 0 && !strstr(outcome->err, "no effect"), "%s\n%s", command,
          outcome->err);
    char *path = text_format("%.*s", (int)strcspn(outcome->out, "\n"), outcome->out);
    Image shown = read_image("shown.png"), copied = read_image(path);
    check(shown.width == copied.width && shown.pixels.count == copied.pixels.count &&
              memcmp(shown.pixels.items, copied.pixels.items, shown.pixels.count) == 0,
          "%s is not what this makes: %s", state, command);
    free(shown.pixels.items);
    free(copied.pixels.items);
    free(path);
    free(final);
}

double number_at(const cJSON *json, const char *path) {
    check(cJSON_IsNumber(json_at(json, "%s", path)), "%s is no number", path);
    return json_at(json, "%s", path)->valuedouble;
}

const char *text_at(const cJSON *json, const char *path) {
    check(cJSON_IsString(json_at(json, "%s", path)), "%s is no text", path);
    return json_at(json, "%s", path)->valuestring;
}

void save_text(const char *path, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    check(vasprintf(&text, format, arguments) >= 0, "out of memory");
    va_end(arguments);
    char *respelt = respell(text);
    save_bytes(path, respelt, strlen(respelt));
    free(respelt);
    free(text);
}
