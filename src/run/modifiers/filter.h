// Takes bodies out of a frame.
#pragma once

#include "core/model/frame.h"

// `keeps` has a byte for each state. The others' bonds, faces and bounces go too, and so do impacts
// of which no side is kept. `scratch` is a buffer.
void frame_keep_bodies(Frame *frame, const uint8_t *keeps, Bytes *scratch);

// `keeps` has a byte for each face. A vertex goes with its last face, unless it has a bond, or it
// would be drawn as a loose point.
void frame_keep_faces(Frame *frame, const uint8_t *keeps, Bytes *scratch);
