#include "cli/child.h"

#include "cli/console.h"
#include "core/base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MILLISECONDS = 100 };

int child_execute(const void *words) {
    char *const *list = words;
    execv(list[0], list + 1);
    fprintf(stderr, "topple: %s: cannot start: %s\n", list[0], strerror(errno));
    return 2;
}

static _Noreturn void be_child(const Child *child, pid_t parent, int speech) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent)
        _exit(2);
    if (child->hear) {
        int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
        dup2(nowhere, STDIN_FILENO);
        dup2(nowhere, STDOUT_FILENO);
        dup2(speech, STDERR_FILENO);
    }
    _exit(child->work(child->context));
}

static void hear_lines(const Child *child, Bytes *line, const char *text, size_t size) {
    for (size_t i = 0; i < size; i++) {
        ARRAY_PUSH(*line, text[i] == '\n' ? 0 : (uint8_t)text[i]);
        if (text[i] != '\n')
            continue;
        if (line->count > 1)
            child->hear(child->listener, (const char *)line->items);
        line->count = 0;
    }
}

// Until the pipe closes, which it does when the child ends or, unheard, becomes another program.
static void listen_to(const Child *child, pid_t id, int speech) {
    Bytes line = {0};
    for (bool has_asked = false;;) {
        if (!has_asked && console_wants_to_stop())
            has_asked = kill(id, SIGTERM) == 0;
        if (poll(&(struct pollfd){speech, POLLIN}, 1, PATIENCE_MILLISECONDS) <= 0)
            continue;
        char block[4096];
        ssize_t size = read(speech, block, sizeof block);
        if (size <= 0)
            break;
        hear_lines(child, &line, block, (size_t)size);
    }
    hear_lines(child, &line, "\n", 1);
    free(line.items);
}

bool child_run(const Child *child, bool *has_spoken, Error *error) {
    *has_spoken = false;
    int ends[2], status = 0;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return FAIL(error, "cannot start a process: %s", strerror(errno));
    signal(SIGCHLD, SIG_DFL); // if it were ignored, there would be no status to wait for
    fflush(NULL);
    pid_t parent = getpid(), id = fork();
    if (id == 0) {
        close(ends[0]);
        be_child(child, parent, ends[1]);
    }
    int cause = errno;
    close(ends[1]);
    if (id > 0)
        listen_to(child, id, ends[0]);
    close(ends[0]);
    if (id < 0 || waitpid(id, &status, 0) != id)
        return FAIL(error, "cannot run a process: %s", strerror(id < 0 ? cause : errno));
    if (WIFSIGNALED(status))
        return FAIL(error, "crashed: %s (signal %d)%s", strsignal(WTERMSIG(status)),
                    WTERMSIG(status),
                    WTERMSIG(status) == SIGKILL ? ", perhaps for want of memory" : "");
    *has_spoken = true;
    return WEXITSTATUS(status) == 0 || FAIL(error, "ended with status %d", WEXITSTATUS(status));
}
