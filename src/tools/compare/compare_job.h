// The whole job of `compare`: pictures, runs, or pictures with the runs that explain them.
#pragma once

#include "run/input.h"
#include "tools/compare/comparison.h"

typedef struct {
    const char *paths[SIDES];
    Thresholds thresholds;
    Areas ignored;
    const char *heat_map, *html, *junit; // each may be NULL
    bool updates, prunes;
    // The runs behind the pictures, or those that `paths` name: none, one or two.
    InputRequest runs[SIDES];
    size_t run_count;
    long frame;   // that two single pictures show; -1 to go by their names
    double slack; // m
} Terms;

// A zeroed Inquiry is ready. Free it even on failure.
typedef struct {
    Input runs[SIDES];
    RunChange change;
    Comparison comparison;
    Findings findings;
} Inquiry;

// Whether the path names a run, rather than a picture or a folder. Any text may be a trajectory,
// but not if the other side is a PNG: then it is a picture that has gone wrong.
bool inquiry_is_run(const char *path, const char *other);

// An unreadable picture makes it fail, but only once the reports are written.
bool inquiry_hold(Inquiry *inquiry, const Terms *terms, const ExecContext *exec, Error *error);
void inquiry_free(Inquiry *inquiry);
