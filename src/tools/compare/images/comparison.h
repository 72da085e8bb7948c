// Image regression test: two PNGs or two folders of them, and the metrics of each pair.
#pragma once

#include "core/base/progress.h"
#include "tools/compare/metrics/thresholds.h"
#include "tools/compare/runs/run_change.h"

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
} ImagePair;

typedef struct {
    const char *body; // the run owns it
    double fraction;  // of the region
} BodyCoverage;

enum { MAX_PICKED_BODIES = 5, MAX_WORST_PAIRS = 12 };

// In descending order of coverage.
typedef struct {
    size_t count;
    BodyCoverage items[MAX_PICKED_BODIES];
} BodyCoverages;

// The bodies of one run in an image region.
typedef struct {
    const char *run_name;
    long frame;
    BodyCoverages visible, shadows; // those visible there, and those that cast shadows there
} RegionBodies;

// One of the worst pairs, which reports show in detail.
typedef struct {
    const ImagePair *pair;
    size_t pick_count;
    RegionBodies picks[SIDES];
} WorstPair;

// Set the members above the line, then call pairing_list and comparison_measure. Free it even on
// failure.
typedef struct {
    const char *paths[SIDES];
    Thresholds thresholds;
    PixelRects ignored;      // borrowed
    bool may_lack_reference; // as with --update
    // ----
    bool of_folders;
    ARRAY(ImagePair) pairs; // in natural order of name
    size_t counts[PAIR_KINDS], failures;
    size_t worst_pair_count;
    WorstPair worst_pairs[MAX_WORST_PAIRS]; // pairs whose images differ, the worst first
    Arena names;
} Comparison;

// The input of every report. One of the two may be NULL.
typedef struct {
    const Comparison *images;
    const RunChange *runs;
} CompareResult;

static inline bool pair_passes(const ImagePair *pair) {
    return pair->kind == PAIR_MEASURED && !pair->broken;
}

static inline bool pair_has(const ImagePair *pair, PairSide side) {
    return pair->kind != (side == SIDE_NEW ? PAIR_MISSING : PAIR_EXTRA);
}

// If there are images, they alone decide: the runs only explain them.
static inline bool compare_result_passes(CompareResult result) {
    return result.images ? !result.images->failures : run_change_is_none(result.runs);
}

// NULL unless the pair is among the worst.
const WorstPair *comparison_find_worst(const Comparison *comparison, const ImagePair *pair);

// The caller frees it.
char *comparison_path(const Comparison *comparison, const ImagePair *pair, PairSide side);

// Buffers for one pair at a time. Zeroed ones are ready.
typedef struct {
    Bytes files[SIDES];
    Image images[SIDES];
} PairBuffers;

// Reads and decodes those of the pair's files that exist. If they are byte-identical it decodes
// only the reference, unless `wants_both`.
bool comparison_load(const Comparison *comparison, const ImagePair *pair, bool wants_both,
                     PairBuffers *buffers, Error *error);
void pair_buffers_free(PairBuffers *buffers);

// How many pairs to work on at once.
size_t comparison_slots(const Comparison *comparison, Pool *pool);

// An unreadable image is recorded in its pair, and is not a failure of this call.
bool comparison_measure(Comparison *comparison, Cpu cpu, const Progress *progress, Error *error);

// Fails with the first unreadable pair's problem.
bool comparison_check_readable(const Comparison *comparison, Error *error);

void comparison_free(Comparison *comparison);
