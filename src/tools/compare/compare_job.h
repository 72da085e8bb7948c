// The top level of `compare`: images, runs, or images with the runs that explain their differences.
#pragma once

#include "run/source.h"
#include "tools/compare/images/comparison.h"

typedef struct {
    const char *paths[SIDES];
    Thresholds thresholds;
    PixelRects ignored;
    const char *heat_map, *html, *junit; // each may be NULL
    bool updates, prunes;
    // The runs behind the images, or those that `paths` name: none, one or two.
    SourceRequest sources[SIDES];
    size_t source_count;
    long frame;       // that two single images show; -1 to go by their names
    double tolerance; // position tolerance, m
} CompareRequest;

// A zeroed CompareJob is ready. Free it even on failure.
typedef struct {
    Source sources[SIDES];
    Run runs[SIDES]; // only if they were needed
    RunChange change;
    Comparison comparison;
    CompareResult result;
} CompareJob;

// Whether the path names a run, rather than an image or a folder. Any text may be a trajectory,
// but not if the other side is a PNG: then it is an image that has gone wrong.
bool compare_path_is_run(const char *path, const char *other);

// An unreadable image makes it fail, but only once the reports are written.
bool compare_job_run(CompareJob *job, const CompareRequest *request, const ExecContext *exec,
                     Error *error);
void compare_job_free(CompareJob *job);
