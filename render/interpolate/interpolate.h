// Frame interpolation: fills the cells that the anchors can give, and marks the rest for tracing.
#pragma once

#include "core/base/cpu.h"
#include "core/model/image.h"
#include "render/reuse/reprojection.h"

// Traces the probe rays of one row of the cells' corners.
typedef void ProbeKernel(const FrameScene *frame_scene, const Reprojection *reprojection, int row);

// Sets the modes of one row of cells, and writes the pixels of those that are copied.
typedef void WarpKernel(const FrameScene *frame_scene, const Reprojection *reprojection,
                        Image *image, int row);

// The image must have its shape, and hold the last frame or zeros. Returns the rows that change,
// once the cells that are left have been traced.
RowSpan interpolate_frame(Cpu cpu, const FrameScene *frame_scene, Reprojection *reprojection,
                          Image *image);
