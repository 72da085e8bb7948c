// The part of opening an input that concerns another program's run.
#pragma once

#include "io/tpk/writer.h"
#include "run/input.h"

// Tells a trajectory from a picture, without draining a pipe.
bool import_is_likely(const char *path);

// Opens the input if it is a trajectory, and so sets its `import`. If it is a scene after all, it
// gives its text instead, as a pipe can be read only once.
bool import_open_text(Input *input, const InputRequest *request, Bytes *scene_text,
                      const Progress *progress, Error *error);

// For the one that the input's scene names. It reads the scene anew, from its text.
bool import_open_named(Input *input, const InputRequest *request, const Bytes *own_text,
                       const Progress *progress, Error *error);

// For keyframes, once their scene and cast are read.
bool import_reopen(Input *input, Error *error);

// Adds the ground that `trajectory.floor` asks for to the cast, and so to every sampled frame.
void import_lay_floor(Input *input);

void import_show_floor(const Input *input, Frame *frame);

// Without that ground. It borrows the input's arrays.
Model import_stored_model(const Input *input);

// Writes every keyframe.
bool import_write(const Input *input, TpkWriter *writer, const ExecContext *exec, Error *error);

// Frees what was read, once there are keyframes.
void import_keep_only_names(Input *input);

// Harmless if there is no trajectory.
void import_close(Input *input);
