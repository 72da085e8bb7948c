// A command of the program. Each is one file, and one row of the table in main.c.
#pragma once

#include "cli/options.h"
#include "core/base/file_guard.h"
#include "run/context.h"

typedef struct {
    const Options *options;
    const ExecContext *exec;
    Input *input;                // open, unless the command's input is a folder
    bool *found_difference;      // makes the exit status 1
    const InputRequest *request; // how the flags say that a run is to be opened
} Call;

typedef enum {
    READS_FOLDER, // or whatever else the command opens for itself
    READS_MOTION, // a run, but not its pictures
    READS_RUN,
    READS_RUN_TO_SAVE, // a scene's keyframes will be kept
} Reads;

typedef struct {
    const char *name, *summary;
    const char *usage, *description, *example;
    unsigned takes;
    Reads reads;
    bool (*opens_itself)(const char *input); // optional: whether this one is not a run after all
    bool (*run)(const Call *call, Error *error);
} Command;

extern const Command MOVIE_COMMAND, SIMULATE_COMMAND, RENDER_COMMAND, ENCODE_COMMAND,
    IMPORT_COMMAND, EXPORT_COMMAND, COMPARE_COMMAND, CHECK_COMMAND, INFO_COMMAND, BATCH_COMMAND,
    FIGURE_COMMAND, NEW_COMMAND, SCHEMA_COMMAND;

// What -o gave, or else out/NAME with this extension. The caller frees it.
char *command_output(const Call *call, const char *extension);

// Holds the output to the overwrite rule. The test counts only if -o did not name the file.
bool command_claim(const Call *call, const char *path, OwnershipTest *is_ours, Error *error);
bool command_claim_keyframes(const Call *call, const char *path, Error *error);

// What --codec, --preset and --crf gave.
VideoQuality command_video_quality(const Call *call);

// Fails unless the path has the extension or is a device, so that a slip cannot overwrite an input.
bool command_check_extension(const char *path, const char *extension, Error *error);

// Prints the path of a result, unless told to be quiet.
void command_announce(const Call *call, const char *path);
