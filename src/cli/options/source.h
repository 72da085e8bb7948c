// The flags that change a scene, keyframes or a trajectory as it is opened.
#pragma once

#include "cli/options/chart.h"
#include "cli/options/option.h"
#include "run/source.h"

typedef struct {
    StringList sets;          // what --set gave
    TextList look_sets;       // the assignments that flags such as --cut stand for
    TextList trajectory_sets; // and flags such as --radius
    const char *ground;       // --background's, which --set beats; or NULL
    char *studio;             // the assignment that --studio stands for, which --set may refine
    const char *title;
    Bytes marked_bodies; // what --bodies gave, with commas
    bool outlines;
    bool forgets_display; // of the scene, so that only the flags' counts
    bool is_batch_job;    // the batch has warned of any --set that has no effect
    ChartFlags chart;
    RenderFlags flags;
    StringList overrides; // all of the above in order, once source_options_finish has run
} SourceOptions;

// Each fills SourceOptions.
extern const OptionTable SET_OPTIONS, LOOK_OPTIONS, DISPLAY_OPTIONS, CHART_OPTIONS,
    TRAJECTORY_OPTIONS;

// Fills a Rate.
extern const OptionTable FPS_OPTIONS;

// For a command whose options have a member `source`.
#define SOURCE_GROUPS(Options)                                                                     \
    {&SET_OPTIONS, offsetof(Options, source)}, { &TRAJECTORY_OPTIONS, offsetof(Options, source) }
#define LOOK_GROUP(Options)                                                                        \
    {&LOOK_OPTIONS, offsetof(Options, source)}, {&CHART_OPTIONS, offsetof(Options, source)}, {     \
        &DISPLAY_OPTIONS, offsetof(Options, source)                                                \
    }
#define FPS_GROUP(Options)                                                                         \
    { &FPS_OPTIONS, offsetof(Options, source.flags.fps) }

// Gives every override in the order that they apply. They last as long as the options.
Overrides source_options_finish(SourceOptions *options);

// Adds KEY="TEXT", with JSON's escapes.
void source_options_add_string(TextList *sets, const char *key, const char *text);
