// A run that is read while it is still being simulated.
//
// The times of a simulation's keyframes are known in advance, so such a Run looks whole from the
// start. Reading a keyframe waits until it is written, and fails if it never will be. Whatever
// reads it therefore gets the results that it would get afterwards. It is not for a scene whose
// bodies can break, as their pieces are not known in advance.
#pragma once

#include "core/base/output_file.h"
#include "run/source.h"

typedef struct {
    // Gives the source its run, by any means, with that context.
    bool (*produce)(void *context, const ExecContext *exec, Error *error);
    // Starts once there is a keyframe. It must not look at the Source, nor keep the Run.
    bool (*consume)(void *context, const Run *run, const ExecContext *exec, Error *error);
    void *context;
} LiveRunJob;

// Runs the two side by side on the pool, which needs two threads or more. The simulation goes at
// its own pace, and to its end even if the consumer fails; its own failure is the one reported.
// The consumer's progress is shown from when the simulation ends.
bool live_run_overlap(Source *source, const LiveRunJob *job, const ExecContext *exec, Error *error);

// For a caller that runs the simulation on a thread of its own, and never waits. Set `live` in the
// source to the result, which must outlast the simulation and every use of its reader.
struct LiveRun *live_run_open(const Source *source);
void live_run_close(struct LiveRun *live); // harmless on NULL

// How many keyframes may be read so far. Any thread may ask.
size_t live_run_ready(const struct LiveRun *live);

// Once one is ready. It borrows the list of keyframes, and is not to be closed.
TpkReader live_run_reader(const struct LiveRun *live);

// For the simulation loop: the next of `count` keyframes has been written to the file at `offset`.
bool live_run_publish(struct LiveRun *live, OutputFile *file, uint64_t offset, size_t count,
                      Error *error);
