#include "core/base/subprocess.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

struct Channel {
    FILE *file;
    bool is_sender, is_broken;
};

void channel_bytes(Channel *channel, void *bytes, size_t size) {
    if (!size)
        return;
    channel->is_broken =
        channel->is_broken || (channel->is_sender ? fwrite(bytes, size, 1, channel->file)
                                                  : fread(bytes, size, 1, channel->file)) != 1;
    if (channel->is_broken && !channel->is_sender)
        memset(bytes, 0, size);
}

size_t channel_count(Channel *channel, size_t count) {
    channel_bytes(channel, &count, sizeof count);
    return count;
}

void channel_text(Channel *channel, const char **text, Arena *arena) {
    size_t size = channel_count(channel, channel->is_sender && *text ? strlen(*text) + 1 : 0);
    char *copy = size ? arena_new(arena, size, 1) : NULL;
    if (size && channel->is_sender)
        memcpy(copy, *text, size);
    channel_bytes(channel, copy, size ? size - 1 : 0);
    *text = copy;
}

// The child's limits before they were lowered.
static struct rlimit inherited_memory, inherited_time;

static void lower_limit(unsigned resource, double value, struct rlimit *inherited) {
    getrlimit(resource, inherited);
    if (value < (double)inherited->rlim_cur)
        setrlimit(resource, &(struct rlimit){(rlim_t)value, inherited->rlim_max});
}

void subprocess_lift_limits(void) {
    setrlimit(RLIMIT_AS, &inherited_memory);
    setrlimit(RLIMIT_CPU, &inherited_time);
}

// Infinite where /proc is not mounted.
static double address_space_bytes(void) {
    FILE *file = fopen("/proc/self/statm", "r");
    char pages[32];
    bool ok = file && fgets(pages, sizeof pages, file);
    if (file)
        fclose(file);
    return ok ? strtod(pages, NULL) * (double)sysconf(_SC_PAGESIZE) : INFINITY;
}

static _Noreturn void run_child(const Subprocess *subprocess, int descriptor) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    lower_limit(RLIMIT_CORE, 0, &(struct rlimit){0});
    lower_limit(RLIMIT_AS, address_space_bytes() + subprocess->limits.bytes, &inherited_memory);
    lower_limit(RLIMIT_CPU, subprocess->limits.seconds, &inherited_time);
    if (descriptor != STDERR_FILENO)
        close(STDERR_FILENO); // the parent reports any failure
    Channel channel = {memory_require(fdopen(descriptor, "w")), .is_sender = true};
    Error error = {""};
    if (channel_count(&channel, subprocess->work(subprocess->context, &error)))
        subprocess->transfer(subprocess->context, &channel);
    else
        channel_bytes(&channel, &error, sizeof error);
    fflush(channel.file);
    _exit(0);
}

static bool explain_death(int status, SubprocessLimits limits, Error *error) {
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU)
        return FAIL(error, "it takes over %.0f s, so it is likely damaged", floor(limits.seconds));
    if (WIFEXITED(status) && WEXITSTATUS(status) == 2) // see memory.h
        return FAIL(error, "out of memory");
    return FAIL(error, "its reader crashed or was killed, so it is likely damaged");
}

bool subprocess_run(const Subprocess *subprocess, Error *error) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return FAIL(error, "cannot make a pipe: %s", strerror(errno));
    pid_t child = fork();
    int cause = errno, status = 0;
    close(ends[child == 0 ? 0 : 1]);
    if (child == 0)
        run_child(subprocess, ends[1]);
    Channel channel = {memory_require(fdopen(ends[0], "r"))};
    bool ok = channel_count(&channel, 0);
    if (ok)
        subprocess->transfer(subprocess->context, &channel);
    else
        channel_bytes(&channel, error, sizeof *error);
    fclose(channel.file);
    if (child < 0)
        return FAIL(error, "cannot start a process: %s", strerror(cause));
    waitpid(child, &status, 0);
    return channel.is_broken ? explain_death(status, subprocess->limits, error) : ok;
}
