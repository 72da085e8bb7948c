#include "tools/batch/task_list.h"

#include "core/base/escape.h"
#include "tools/batch/job.h"

enum { FRAMES_PER_TASK = 100 };

bool task_list_append_command(const Batch *batch, const char *program, StringList args, Bytes *out,
                              Error *error) {
    size_t start = out->count;
    text_append(out, "cd");
    escape_shell_word(out, batch->home);
    text_append(out, " &&");
    escape_shell_word(out, program);
    for (size_t i = 0; i < args.count; i++)
        escape_shell_word(out, args.items[i]);
    free(args.items);
    if (strpbrk((const char *)out->items + start, "\n\r"))
        return FAIL(error, "a task must fit on one line, but this has a line break in it: %.1000s",
                    (const char *)out->items + start);
    text_append(out, "\n");
    return true;
}

static long shard_count(const Job *job, long requested) {
    long shards =
        requested ? requested : (long)pool_range_count((size_t)job->frames, FRAMES_PER_TASK);
    if (job->entry->type != JOB_MOVIE || !shards)
        return 1;
    return job->frames && job->frames < shards ? job->frames : shards;
}

// Every job's first shard comes before any second, so that different runs are simulated side by
// side and few tasks wait for one.
bool task_list_build(Batch *batch, SchedulerOptions options, Bytes *lines, Error *error) {
    bool has_more = true;
    for (long shard = 0; has_more; shard++) {
        has_more = false;
        for (const Job *job = batch->jobs.items; job < batch->jobs.items + batch->jobs.count;
             job++) {
            JobOptions job_options = {options.threads, options.force, shard,
                                      shard_count(job, options.shards)};
            has_more |= shard + 1 < job_options.shards;
            if (shard < job_options.shards &&
                !task_list_append_command(batch, options.program,
                                          job_command(batch, job, job_options), lines, error))
                return false;
        }
    }
    return true;
}
