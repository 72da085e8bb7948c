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

enum { POLL_MILLISECONDS = 100 };

int child_exec(const void *args) {
    char *const *list = args;
    execv(list[0], list + 1);
    fprintf(stderr, "topple: %s: cannot start: %s\n", list[0], strerror(errno));
    return 2;
}

static _Noreturn void child_main(const ChildProcess *child, pid_t parent, int pipe_fd) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent)
        _exit(2);
    if (child->on_line) {
        int null_fd = open("/dev/null", O_RDWR | O_CLOEXEC);
        dup2(null_fd, STDIN_FILENO);
        dup2(null_fd, STDOUT_FILENO);
        dup2(pipe_fd, STDERR_FILENO);
    }
    _exit(child->run(child->context));
}

static void split_lines(const ChildProcess *child, Bytes *line, const char *text, size_t size) {
    for (size_t i = 0; i < size; i++) {
        ARRAY_PUSH(*line, text[i] == '\n' ? 0 : (uint8_t)text[i]);
        if (text[i] != '\n')
            continue;
        if (line->count > 1)
            child->on_line(child->line_context, (const char *)line->items);
        line->count = 0;
    }
}

// Until the pipe closes, which it does when the child ends or, if its output is not captured, calls
// exec.
static void read_output(const ChildProcess *child, pid_t pid, int pipe_fd) {
    Bytes line = {0};
    for (bool has_signalled = false;;) {
        if (!has_signalled && console_stop_requested())
            has_signalled = kill(pid, SIGTERM) == 0;
        if (poll(&(struct pollfd){pipe_fd, POLLIN}, 1, POLL_MILLISECONDS) <= 0)
            continue;
        char block[4096];
        ssize_t size = read(pipe_fd, block, sizeof block);
        if (size <= 0)
            break;
        split_lines(child, &line, block, (size_t)size);
    }
    split_lines(child, &line, "\n", 1);
    free(line.items);
}

bool child_run(const ChildProcess *child, bool *exited_normally, Error *error) {
    *exited_normally = false;
    int pipe_fds[2], status = 0;
    if (pipe2(pipe_fds, O_CLOEXEC) != 0)
        return FAIL(error, "cannot start a process: %s", strerror(errno));
    signal(SIGCHLD, SIG_DFL); // if it were ignored, there would be no status to wait for
    fflush(NULL);
    pid_t parent = getpid(), pid = fork();
    if (pid == 0) {
        close(pipe_fds[0]);
        child_main(child, parent, pipe_fds[1]);
    }
    int cause = errno;
    close(pipe_fds[1]);
    if (pid > 0)
        read_output(child, pid, pipe_fds[0]);
    close(pipe_fds[0]);
    if (pid < 0 || waitpid(pid, &status, 0) != pid)
        return FAIL(error, "cannot run a process: %s", strerror(pid < 0 ? cause : errno));
    if (WIFSIGNALED(status))
        return FAIL(error, "crashed: %s (signal %d)%s", strsignal(WTERMSIG(status)),
                    WTERMSIG(status),
                    WTERMSIG(status) == SIGKILL ? ", perhaps for want of memory" : "");
    *exited_normally = true;
    return WEXITSTATUS(status) == 0 || FAIL(error, "ended with status %d", WEXITSTATUS(status));
}
