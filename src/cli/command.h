// A command of the program, and the helpers that commands share. Each command is one file in
// commands/, and one row of the table in main.c.
#pragma once

#include "cli/options/general.h"
#include "cli/options/source.h"
#include "core/base/file_guard.h"
#include "run/context.h"
#include "run/override_audit.h"

#include <stdio.h>

typedef struct Command Command;

// One invocation of a command.
typedef struct {
    const GeneralOptions *general;
    const Command *const *commands; // all of the program's, ended by NULL
    ExecContext exec;
    Source source;         // see command_open_source; it is closed when the command ends
    bool found_difference; // makes the exit status 1
} Call;

// How many words that are not flags a command takes.
typedef enum {
    INPUTS_ONE,
    INPUTS_SERIES, // one, or a trajectory's numbered files
    INPUTS_TWO,
    INPUTS_OPTIONAL, // none or one
    INPUTS_MANY,
} InputCount;

struct Command {
    const char *name, *summary;
    const char *usage, *description, *example;
    InputCount inputs;
    // Its own struct of options, which starts zeroed and has GeneralOptions as its first member.
    size_t options_size;
    const OptionGroup *groups;
    bool (*execute)(Call *call, void *options, Error *error);
};

extern const Command MOVIE_COMMAND, SIMULATE_COMMAND, RENDER_COMMAND, ENCODE_COMMAND,
    IMPORT_COMMAND, EXPORT_COMMAND, COMPARE_COMMAND, CHECK_COMMAND, INFO_COMMAND, BATCH_COMMAND,
    FIGURE_COMMAND, NEW_COMMAND, SCHEMA_COMMAND, VIEW_COMMAND;

// What a command needs of its source.
typedef enum {
    USE_MOTION,           // its textures need not be decoded
    USE_MOTION_AND_FILES, // the same, but its files' bytes are kept
    USE_RENDERING,
    USE_SAVING,    // a scene's keyframes will be kept
    USE_STORING,   // likewise, but they will not be drawn
    USE_EXPORTING, // as for rendering, and its image files are copied
} SourceUse;

// The first input, or NULL.
static inline const char *command_input(const Call *call) {
    return call->general->inputs.count ? call->general->inputs.items[0] : NULL;
}

// How the flags say that a source is to be opened. It has no path yet.
SourceRequest command_request(const Call *call, SourceOptions *options, SourceUse use);

// That for the command's own input. It starts `audit`, which the caller finishes.
SourceRequest command_input_request(const Call *call, SourceOptions *options, SourceUse use,
                                    OverrideAudit *audit);

// Opens `call->source`, and warns of any --set that has no effect.
bool command_open_source(Call *call, SourceOptions *options, SourceUse use, Error *error);

// For following what the user's --set flags do to one run or several.
OverrideAudit command_audit(const SourceOptions *options);

// What -o gave, or else out/NAME with this ending, after that input. The caller frees it.
char *command_output_for(const Call *call, const char *input_path, bool is_series,
                         const char *ending);

static inline char *command_output(const Call *call, const char *ending) {
    return command_output_for(call, command_input(call), call->general->inputs.count > 1, ending);
}

// Checks the output against the overwrite rule (file_guard.h). The test counts only if -o did not
// name the file.
bool command_claim(const Call *call, const char *path, OwnershipTest *is_ours, Error *error);

// Simulates or imports the open source into the .tpk file that -o names, or out/NAME.tpk.
bool command_save_keyframes(Call *call, Error *error);

// Fails unless the path has the extension or is a device, so that a slip cannot overwrite an input.
bool command_check_extension(const char *path, const char *extension, Error *error);

// Prints the path of a result, unless told to be quiet.
void command_announce(const Call *call, const char *path);
