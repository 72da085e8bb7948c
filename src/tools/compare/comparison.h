// Two PNGs or two folders of them, and what was found in each pair.
#pragma once

#include "core/base/progress.h"
#include "tools/compare/run_change.h"
#include "tools/compare/thresholds.h"

typedef enum { SIDE_REFERENCE, SIDE_NEW, SIDES } PairSide;

typedef enum {
    PAIR_MEASURED,
    PAIR_RESIZED,
    PAIR_MISSING, // only the reference is there
    PAIR_EXTRA,   // only the new picture is
    PAIR_UNREADABLE,
    PAIR_KINDS
} PairKind;

typedef enum { UPDATE_NONE, UPDATE_WRITTEN, UPDATE_REMOVED, UPDATE_KEPT } Update;

typedef struct {
    const char *name; // within the folders, or else the new file's
    PairKind kind;
    Update update;
    int widths[SIDES], heights[SIDES];
    Metrics metrics; // these two, if it was measured
    unsigned broken;
    char *problem; // why it is unreadable
} Pair;

typedef struct {
    const char *body; // the run owns it
    double share;     // of the region
} Sighting;

enum { MAX_SIGHTINGS = 5, MAX_EXHIBITS = 12 };

// The largest share first.
typedef struct {
    size_t count;
    Sighting items[MAX_SIGHTINGS];
} Sightings;

// What one run shows in a region.
typedef struct {
    const char *run;
    long frame;
    Sightings seen, shadows; // the bodies there, and those whose shadows fall there
} Witness;

// One of the worst pairs, which reports dwell on.
typedef struct {
    const Pair *pair;
    size_t witness_count;
    Witness witnesses[SIDES];
} Exhibit;

// Set the members above the line, list it and measure it. Free it even on failure.
typedef struct {
    const char *paths[SIDES];
    Thresholds thresholds;
    Areas ignored;           // borrowed
    bool may_lack_reference; // as when references are about to be made
    // ----
    bool of_folders;
    ARRAY(Pair) pairs; // by name, with numbers in order
    size_t counts[PAIR_KINDS], failures;
    size_t exhibit_count;
    Exhibit exhibits[MAX_EXHIBITS]; // pairs of two pictures that differ, the worst first
    Arena names;
} Comparison;

// All that a report may tell. One of the two may be NULL.
typedef struct {
    const Comparison *pictures;
    const RunChange *runs;
} Findings;

static inline bool pair_passes(const Pair *pair) {
    return pair->kind == PAIR_MEASURED && !pair->broken;
}

static inline bool pair_has(const Pair *pair, PairSide side) {
    return pair->kind != (side == SIDE_NEW ? PAIR_MISSING : PAIR_EXTRA);
}

// Where there are pictures, they alone decide: the runs only explain them.
static inline bool findings_pass(Findings findings) {
    return findings.pictures ? !findings.pictures->failures : run_change_is_none(findings.runs);
}

// The caller frees it.
char *comparison_path(const Comparison *comparison, const Pair *pair, PairSide side);

// Buffers for one pair at a time. Zeroed ones are ready.
typedef struct {
    Bytes files[SIDES];
    Image pictures[SIDES];
} PairBuffers;

// Reads and decodes whichever of the two there are. Of two equal files it decodes only the
// reference, unless `wants_both`.
bool comparison_load(const Comparison *comparison, const Pair *pair, bool wants_both,
                     PairBuffers *buffers, Error *error);
void pair_buffers_free(PairBuffers *buffers);

// How many pairs to work on at once.
size_t comparison_slots(const Comparison *comparison, Pool *pool);

// An unreadable picture does not stop it, but is recorded in its pair.
bool comparison_measure(Comparison *comparison, Cpu cpu, const Progress *progress, Error *error);

// Fails with the first unreadable pair's problem.
bool comparison_check_readable(const Comparison *comparison, Error *error);

void comparison_free(Comparison *comparison);
