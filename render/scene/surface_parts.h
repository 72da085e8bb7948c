// Divides an import's surface into parts. Each is an extra instance, with the faces whose vertices
// have one material, whatever their colours. If bodies may fade, the next has its faded faces.
#pragma once

#include "core/model/surface_face.h"
#include "render/scene/extras_builder.h"

void surface_parts_add(ExtrasBuilder *builder);

// Sets `faces`, by part, to indices of the frame's faces.
void surface_parts_divide(const ExtraInstances *extras, const Frame *frame, Indices *faces);

static inline bool surface_part_is_faded(const ExtraInstances *extras, size_t part) {
    return extras->model->may_fade && part % 2;
}
