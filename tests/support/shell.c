#include "tests/support/shell.h"

#include "core/base/path.h"
#include "core/base/text.h"
#include "io/image/png_file.h"
#include "tests/support/check.h"

#include <limits.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static char root[PATH_MAX], scratch[PATH_MAX];

static void read_start(FILE *file, char *text, size_t size) {
    rewind(file);
    text[fread(text, 1, size - 1, file)] = '\0';
    fclose(file);
}

static const Outcome *run(const char *format, va_list arguments) {
    static Outcome outcome;
    char *command = NULL;
    FILE *out = tmpfile(), *err = tmpfile();
    check(vasprintf(&command, format, arguments) >= 0 && out && err, "cannot prepare a command");
    const char *no_python = getenv("NO_PYTHON");
    if (no_python && *no_python && strstr(command, "python3")) {
        print_message("This test needs Python.\n");
        fclose(out);
        fclose(err);
        free(command);
        skip();
        return &outcome;
    }
    char *script =
        text_format("topple() { \"$TOPPLE\" \"$@\"; };"
                    " differ() { topple compare -q \"$@\" >/dev/null 2>&1; test $? = 1; }; %s",
                    command);
    char name[] = "sh", flag[] = "-c", *words[] = {name, flag, script, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", 0, 0);
    posix_spawn_file_actions_adddup2(&actions, fileno(out), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(err), STDERR_FILENO);
    pid_t child;
    int status = 0;
    check(posix_spawn(&child, "/bin/sh", &actions, NULL, words, environ) == 0 &&
              waitpid(child, &status, 0) == child,
          "cannot run %s", command);
    posix_spawn_file_actions_destroy(&actions);
    outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    read_start(out, outcome.out, sizeof outcome.out);
    read_start(err, outcome.err, sizeof outcome.err);
    free(script);
    free(command);
    return &outcome;
}

const Outcome *shell(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const Outcome *outcome = run(format, arguments);
    va_end(arguments);
    return outcome;
}

const char *shell_ok(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const Outcome *outcome = run(format, arguments);
    va_end(arguments);
    check(outcome->status == 0, "status %d from: %s\n%s%s", outcome->status, format, outcome->out,
          outcome->err);
    return outcome->out;
}

void shell_refused(const char *command, const char *message) {
    const Outcome *outcome = shell("%s", command);
    check(outcome->status == 2, "status %d from: %s\n%s", outcome->status, command, outcome->err);
    assert_contains(outcome->err, message);
}

void write_scene(const char *path, char *json) {
    FILE *file = fopen(path, "w");
    check(file && fputs(json, file) >= 0 && fclose(file) == 0, "cannot write %s", path);
    free(json);
}

Image read_image(const char *path) {
    Image image = {0};
    PngMetadata metadata;
    Error error;
    assert_ok(png_file_read(path, &image, &metadata, &error));
    return image;
}

int enter_scratch_folder(void **unused) {
    snprintf(scratch, sizeof scratch, "%s/topple-test-XXXXXX", path_scratch_folder());
    if (!getcwd(root, sizeof root) || !mkdtemp(scratch))
        return -1;
    char *program = path_join(root, "topple");
    char *leaks =
        text_format("print_suppressions=0:suppressions='%s/tests/support/library_leaks.txt'", root);
    int status = setenv("TOPPLE", program, false) || setenv("ROOT", root, true) ||
                 setenv("SCRATCH", scratch, true) || setenv("LSAN_OPTIONS", leaks, true) ||
                 chdir(scratch);
    free(leaks);
    free(program);
    return status;
}

int leave_scratch_folder(void **unused) {
    return chdir(root) || shell("rm -r \"$SCRATCH\"")->status;
}
