#include "cli/commands/view_browser.h"

#include "core/base/text.h"

#include <fcntl.h>
#include <pwd.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#define ADVICE "open the address above in a browser"

static bool is_set(const char *name) {
    const char *value = getenv(name);
    return value && *value;
}

static bool has_display(void) { return is_set("DISPLAY") || is_set("WAYLAND_DISPLAY"); }

// In a session of its own, Ctrl-C does not reach it.
static int spawn_detached(char *const *words, pid_t *process) {
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&files);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
        posix_spawn_file_actions_addopen(&files, descriptor, "/dev/null", O_RDWR, 0);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    int cause = posix_spawnp(process, words[0], &files, &attributes, words, environ);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return cause;
}

pid_t view_browser_open(const char *address, const Progress *progress) {
    if (!is_set("BROWSER") && !has_display())
        return 0;
    // $BROWSER may also be a list, or have arguments, which xdg-open understands.
    const char *browser = getenv("BROWSER");
    bool is_program =
        browser && *browser && (!strpbrk(browser, ": ") || access(browser, X_OK) == 0);
    char *words[] = {text_format("%s", is_program ? browser : "xdg-open"),
                     text_format("%s", address), NULL};
    pid_t process;
    int cause = spawn_detached(words, &process);
    if (cause)
        progress_note(progress, "cannot start %s: %s; " ADVICE, words[0], strerror(cause));
    free(words[0]);
    free(words[1]);
    return cause ? 0 : process;
}

void view_browser_check(pid_t *process, const Progress *progress) {
    int status = 0;
    if (!*process || waitpid(*process, &status, WNOHANG) == 0)
        return;
    *process = 0;
    if (status)
        progress_note(progress, "the browser did not start; " ADVICE);
}

void view_browser_explain_tunnel(int port, const Progress *progress) {
    if (has_display() && !is_set("SSH_CONNECTION"))
        return;
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    const struct passwd *user = getpwuid(getuid());
    progress_note(progress, "from another computer, run this there, and then " ADVICE ":");
    progress_note(progress, "  ssh -N -L %d:127.0.0.1:%d %s%s%s", port, port,
                  user ? user->pw_name : "", user ? "@" : "", host);
}
