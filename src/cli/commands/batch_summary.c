#include "cli/commands/batch_summary.h"

#include "cli/console.h"
#include "core/base/clock.h"
#include "core/base/escape.h"
#include "core/base/path.h"
#include "tools/batch/result.h"

#include <sys/statvfs.h>

typedef struct {
    char text[32];
} SizeText;

static SizeText format_bytes(double bytes) {
    static const char *const units[] = {"kB", "MB", "GB", "TB"};
    size_t unit = 0;
    for (bytes /= 1000; bytes >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1000;
    SizeText size;
    snprintf(size.text, sizeof size.text, "%.*f %s", bytes < 10, bytes, units[unit]);
    return size;
}

// The folder may not exist yet. NaN if it is unknown.
static double free_bytes(const char *folder) {
    char *path = text_format("%s", folder);
    struct statvfs disk;
    bool is_known;
    for (char *slash;
         !(is_known = statvfs(*path ? path : "/", &disk) == 0) && (slash = strrchr(path, '/'));)
        *slash = '\0';
    free(path);
    return is_known ? (double)disk.f_bavail * (double)disk.f_frsize : NAN;
}

static void print_name(const Job *job) {
    Bytes name = {0};
    escape_plain(&name, job->file);
    printf("  %s\n", (const char *)name.items);
    free(name.items);
}

static void print_failures(const Batch *batch) {
    for (const Job *job = batch->jobs.items; job < batch->jobs.items + batch->jobs.count; job++) {
        if (job->status != JOB_FAILED)
            continue;
        Error line;
        error_set(&line, "job \"%s\" failed: %s", job->name, job->error);
        console_print("", line.message);
    }
}

static void print_json(const Batch *batch, bool is_dry_run) {
    Bytes json = {0};
    result_json(batch, is_dry_run, &json);
    fputs((const char *)json.items, stdout);
    free(json.items);
}

static void print_costs(const Batch *batch, double available) {
    printf("%10s %8s %9s %9s  %s\n", "frames due", "samples", "time", "disk", "output");
    for (const Job *job = batch->jobs.items; job < batch->jobs.items + batch->jobs.count; job++) {
        const JobCost *cost = &job->cost;
        int samples = effective_samples(job->mode, job_samples(job));
        if (!cost->is_known)
            printf("%39s", "unknown");
        else if (job->entry->type == JOB_FIGURE)
            printf("%10ld %8s", cost->outdated, "");
        else
            printf("%10ld %8d", cost->outdated, samples);
        if (cost->is_known)
            printf(" %9s %9s", clock_format_duration(job_cost_seconds(cost, samples)).text,
                   format_bytes(job_cost_bytes(cost)).text);
        print_name(job);
    }
    printf("With the simulations: about %s on this machine, and %s of disk",
           clock_format_duration(ceil(estimate_seconds(batch))).text,
           format_bytes(estimate_bytes(batch)).text);
    if (!isnan(available))
        printf(" (%s is free)", format_bytes(available).text);
    printf(".\n");
}

void batch_summary_print_estimate(const BatchRunner *runner) {
    const Batch *batch = &runner->batch;
    double available = free_bytes(batch->folder), needed = estimate_bytes(batch);
    if (runner->options->json)
        print_json(batch, true);
    else
        print_costs(batch, available);
    fflush(stdout);
    if (needed > available)
        progress_warn(runner->call->exec.progress, WARNING_ORDINARY,
                      "%s: the batch needs about %s, but only %s is free", batch->folder,
                      format_bytes(needed).text, format_bytes(available).text);
    print_failures(batch);
}

void batch_summary_print(const BatchRunner *runner) {
    const Batch *batch = &runner->batch;
    print_failures(batch);
    if (runner->options->json)
        print_json(batch, false);
    if (runner->options->json || runner->options->general.quiet)
        return;
    for (const Job *job = batch->jobs.items; job < batch->jobs.items + batch->jobs.count; job++) {
        printf("%-10s %8s", JOB_STATUS_NAMES[job->status],
               clock_format_duration(job->seconds).text);
        print_name(job);
    }
    Bytes summary = {0};
    batch_format_counts(batch, &summary);
    char *gallery = batch_path(batch, BATCH_GALLERY);
    printf("%s, in %s\n%s\n", (const char *)summary.items,
           clock_format_duration(clock_seconds() - batch->started).text, gallery);
    free(gallery);
    free(summary.items);
}
