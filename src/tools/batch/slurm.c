#include "tools/batch/slurm.h"

#include "core/base/checksum_comment.h"
#include "core/base/escape.h"
#include "core/base/file_guard.h"
#include "core/base/output_file.h"
#include "core/base/path.h"
#include "tools/batch/job.h"

#define ARRAY_START "#!/bin/sh\n# Runs this array job's share of the lines of tasks.txt.\n"
#define FINISH_START                                                                               \
    "#!/bin/sh\n# Renders what the tasks left undone, encodes, and writes the result and the "     \
    "gallery.\n"
#define SUBMIT_START                                                                               \
    "#!/bin/sh\n# Submits the tasks, and a job to follow them. Any arguments go to sbatch.\n"

static void append_array_script(const char *folder, size_t size, Bytes *out) {
    text_append(out, ARRAY_START "cd");
    escape_shell_word(out, folder);
    text_append(out,
                " || exit 2\nstatus=0\nline=0\nsize=%zu\n"
                "# An array that was submitted as 0-N shares all the lines, whatever N is.\n"
                "count=${SLURM_ARRAY_TASK_COUNT:-0}\n"
                "if [ \"${SLURM_ARRAY_TASK_MAX:-0}\" -eq $((count - 1)) ]; then size=$count; fi\n"
                "while IFS= read -r task; do\n"
                "    if [ $((line %% size)) -eq \"$SLURM_ARRAY_TASK_ID\" ]; then\n"
                "        sh -c \"$task\" </dev/null || status=1\n"
                "    fi\n"
                "    line=$((line + 1))\n"
                "done <tasks.txt\n"
                "exit $status\n",
                size);
}

static bool append_finish_script(Batch *batch, SchedulerOptions options, Bytes *out, Error *error) {
    const BatchRequest *request = &batch->request;
    StringList args = {0};
    ARRAY_PUSH(args, "batch");
    ARRAY_PUSH(args, batch_text(batch, "./%s", path_basename(request->path)));
    job_add_render_args(batch, &args, request->overrides, request->flags);
    ARRAY_PUSH(args, batch_text(batch, "--output=%s", batch->folder));
    ARRAY_PUSH(args, batch_text(batch, "--threads=%d", options.threads));
    text_append(out, FINISH_START);
    return task_list_append_command(batch, options.program, args, out, error);
}

static void append_sbatch(Batch *batch, const char *variable, int cpus, Bytes *out) {
    const SlurmSettings *slurm = &batch->file.slurm;
    const char *flags[][2] = {{"job-name", batch->title},
                              {"partition", slurm->partition},
                              {"account", slurm->account},
                              {"time", slurm->time},
                              {"mem", slurm->memory}};
    text_append(out, "%s=$(sbatch --parsable --cpus-per-task=%d", variable, cpus);
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (flags[i][1])
            escape_shell_word(out, batch_text(batch, "--%s=%s", flags[i][0], flags[i][1]));
}

// The finishing job must run once, so it takes the user's arguments less any for an array.
static const char DROP_ARRAY_FLAG[] =
    "unset SBATCH_ARRAY_INX\n"
    "is_value=\n"
    "for word; do\n"
    "    shift\n"
    "    case $is_value$word in\n"
    "    -a | --ar | --arr | --arra | --array) is_value=value ;;\n"
    "    -a* | --ar*=*) ;;\n"
    "    *) [ -n \"$is_value\" ] || set -- \"$@\" \"$word\"; is_value= ;;\n"
    "    esac\n"
    "done\n";

#define USER_ARGUMENTS " \"$@\" \\\n   "

// Slurm reads all of a log's path as a pattern, even the working folder's part.
static void append_log_flag(const char *folder, const char *name, Bytes *out) {
    Bytes flag = {0};
    text_append(&flag, "--output=");
    for (const char *at = folder; *at; at++)
        text_append(&flag, *at == '%' ? "%%%c" : "%c", *at);
    text_append(&flag, "/%s", name);
    escape_shell_word(out, (const char *)flag.items);
    free(flag.items);
}

// The last job waits for the array to end, not to succeed: one bad job must not hold up the rest.
static void append_submit_script(Batch *batch, const char *folder, size_t size, int cpus,
                                 Bytes *out) {
    text_append(out, SUBMIT_START "set -eu\ncd");
    escape_shell_word(out, folder);
    text_append(out, "\n");
    append_sbatch(batch, "array", cpus, out);
    text_append(out, " --array=0-%zu", size - 1);
    if (batch->file.slurm.at_once)
        text_append(out, "%%%d", batch->file.slurm.at_once);
    text_append(out, USER_ARGUMENTS);
    append_log_flag(folder, "task-%a.log", out);
    text_append(out, " array.sh)\necho \"array ${array%%%%;*}\"\n");
    text_append(out, "%s", DROP_ARRAY_FLAG);
    append_sbatch(batch, "finish", cpus, out);
    text_append(out, USER_ARGUMENTS " --dependency=\"afterany:${array%%%%;*}\"");
    append_log_flag(folder, "finish.log", out);
    text_append(out, " finish.sh)\n"
                     "echo \"finish ${finish%%%%;*}\"\n");
}

static bool task_list_is_ours(const char *path, Error *why) {
    return (file_guard_starts_with(path, "cd ") && file_guard_has_marker(path, "--runs=")) ||
           FAIL(why, "it is not a batch's list of tasks");
}

static bool script_is_ours(const char *path, Error *why) {
    static const char *const starts[] = {ARRAY_START, FINISH_START, SUBMIT_START};
    bool has_start = false;
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        has_start |= file_guard_starts_with(path, starts[i]);
    return has_start ? checksum_comment_check(path, why)
                     : FAIL(why, "it is not a script that topple wrote, or it was edited");
}

static const char *const SLURM_FILES[] = {"tasks.txt", "array.sh", "finish.sh", "submit.sh"};
enum { TASKS, ARRAY_SCRIPT, FINISH_SCRIPT, SUBMIT_SCRIPT, SLURM_FILE_COUNT };

bool slurm_claim_scripts(const Batch *batch, Error *error) {
    char *folder = batch_path(batch, BATCH_SLURM);
    bool ok = true;
    for (size_t i = 0; ok && i < SLURM_FILE_COUNT; i++) {
        char *path = path_join(folder, SLURM_FILES[i]);
        ok = file_guard_claim(path, i == TASKS ? task_list_is_ours : script_is_ours, error);
        free(path);
    }
    free(folder);
    return ok;
}

bool slurm_write_scripts(Batch *batch, SchedulerOptions options, char **submit, Error *error) {
    Bytes texts[SLURM_FILE_COUNT] = {{0}};
    char *folder = batch_path(batch, BATCH_SLURM);
    *submit = path_join(folder, SLURM_FILES[SUBMIT_SCRIPT]);
    bool ok = (!strchr(folder, '\\') ||
               FAIL(error, "%s: Slurm cannot keep its logs in a path with a backslash", folder)) &&
              task_list_build(batch, options, &texts[TASKS], error) &&
              append_finish_script(batch, options, &texts[FINISH_SCRIPT], error);
    size_t size = 0;
    for (size_t i = 0; i < texts[TASKS].count && size < (size_t)batch->file.slurm.max_array_size;
         i++)
        size += texts[TASKS].items[i] == '\n';
    append_array_script(folder, size, &texts[ARRAY_SCRIPT]);
    append_submit_script(batch, folder, size, options.threads, &texts[SUBMIT_SCRIPT]);
    for (size_t i = 0; i < SLURM_FILE_COUNT; i++) {
        char *path = path_join(folder, SLURM_FILES[i]);
        if (ok && i != TASKS)
            checksum_comment_append(&texts[i], "# ", "");
        ok = ok && output_file_save(path, texts[i].items, texts[i].count, error);
        free(path);
        free(texts[i].items);
    }
    free(folder);
    return ok;
}
