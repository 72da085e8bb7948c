// Image regression test: two PNGs or two folders of them, and the metrics of each pair.
#pragma once

#include "core/base/progress.h"
#include "tools/compare/run_change.h"
#include "tools/compare/thresholds.h"

typedef enum { SIDE_REFERENCE, SIDE_NEW, SIDES } PairSide;

typedef enum {
    PAIR_MEASURED,
    PAIR_RESIZED,
    PAIR_MISSING, // only the reference exists
    PAIR_EXTRA,   // only the new image exists
    PAIR_UNREADABLE,
    PAIR_KINDS
} PairKind;

typedef enum { UPDATE_NONE, UPDATE_WRITTEN, UPDATE_REMOVED, UPDATE_KEPT } UpdateAction;

typedef struct {
    const char *name; // relative to the folders, or else the new file's name
    PairKind kind;
    UpdateAction update;
    int widths[SIDES], heights[SIDES];
    Metrics metrics; // if it was measured
    unsigned broken; // bit k: metric k is beyond its threshold
    char *problem;   // why it is unreadable
} Pair;

typedef struct {
    const char *body; // the run owns it
    double share;     // of the region
} Sighting;

enum { MAX_PICKED_BODIES = 5, MAX_WORST_PAIRS = 12 };

// In descending order of coverage.
typedef struct {
    size_t count;
    Sighting items[MAX_PICKED_BODIES];
} Sightings;

// The bodies of one run in an image region.
typedef struct {
    const char *run;
    long frame;
    Sightings seen, shadows; // those visible there, and those that cast shadows there
} Witness;

// One of the worst pairs, which reports show in detail.
typedef struct {
    const Pair *pair;
    size_t witness_count;
    Witness witnesses[SIDES];
} Exhibit;

// Set the members above the line, then call pairing_list and comparison_measure. Free it even on
// failure.
typedef struct {
    const char *paths[SIDES];
    Thresholds thresholds;
    Areas ignored;           // borrowed
    bool may_lack_reference; // as with --update
    // ----
    bool of_folders;
    ARRAY(Pair) pairs; // in natural order of name
    size_t counts[PAIR_KINDS], failures;
    size_t exhibit_count;
    Exhibit exhibits[MAX_WORST_PAIRS]; // pairs whose images differ, the worst first
    Arena names;
} Comparison;

// The input of every report. One of the two may be NULL.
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

// If there are images, they alone decide: the runs only explain them.
static inline bool findings_pass(Findings findings) {
    return findings.pictures ? !findings.pictures->failures : run_change_is_none(findings.runs);
}

// NULL unless the pair is among the worst.
const Exhibit *exhibit_of(const Comparison *comparison, const Pair *pair);

// The caller frees it.
char *comparison_path(const Comparison *comparison, const Pair *pair, PairSide side);

// Buffers for one pair at a time. Zeroed ones are ready.
typedef struct {
    Bytes files[SIDES];
    Image images[SIDES];
} PairBuffers;

// Reads and decodes those of the pair's files that exist. If they are byte-identical it decodes
// only the reference, unless `wants_both`.
bool comparison_load(const Comparison *comparison, const Pair *pair, bool wants_both,
                     PairBuffers *buffers, Error *error);
void pair_buffers_free(PairBuffers *buffers);

// How many pairs to work on at once.
size_t comparison_slots(const Comparison *comparison, Pool *pool);

// An unreadable image is recorded in its pair, and is not a failure of this call.
bool comparison_measure(Comparison *comparison, Cpu cpu, const Progress *progress, Error *error);

// Fails with the first unreadable pair's problem.
bool comparison_check_readable(const Comparison *comparison, Error *error);

void comparison_free(Comparison *comparison);
