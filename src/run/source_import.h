// A Source that is another program's trajectory: builds its scene and model, and writes its
// keyframes. io/trajectory does the parsing.
#pragma once

#include "io/tpk/writer.h"
#include "run/source.h"

// Tells a trajectory from an image, without draining a pipe.
bool source_import_is_likely(const char *path);

// Opens the source if it is a trajectory. If it is a scene after all, gives its text instead, as a
// pipe can be read only once.
bool source_import_open_text(Source *source, const SourceRequest *request, Bytes *scene_text,
                             const Progress *progress, Error *error);

// Opens the trajectory that the source's scene names. It parses the scene again, from its text.
bool source_import_open_named(Source *source, const SourceRequest *request, const Bytes *user_text,
                              const Progress *progress, Error *error);

// A step of opening, once the scene and its shapes are complete. `given` has no suggested keys.
bool source_import_build_model(Source *source, const struct Trajectory *given,
                               const Progress *progress, Error *error);

// Restores an imported run's timing and body descriptions, once its keyframes' scene and model are
// read.
bool source_import_restore(Source *source, Error *error);

// Adds the ground plane that `trajectory.floor` asks for to the model.
void source_import_add_floor(Source *source);

// The model without that plane. It borrows the source's arrays.
Model source_import_stored_model(const Source *source);

// Writes every keyframe.
bool source_import_write(const Source *source, TpkWriter *writer, const ExecContext *exec,
                         Error *error);
