// From a Stage to pixels, with the best kernels that the processor can run.
#pragma once

#include "base/pool.h"
#include "model/image.h"
#include "render/stage.h"

// Fills the image's rows from `top` up to `bottom`.
typedef void RowsKernel(const Stage *stage, Image *image, int top, int bottom);

// One build of kernels/kernel.c. All of them give the same pixels.
typedef struct {
    const char *name;
    RowsKernel *draw_rows;
    bool (*supported)(void);
} KernelSet;

// Those built into this program, fastest first, ended by one with no name.
extern const KernelSet KERNEL_SETS[];

// The one named, or the fastest if `name` is NULL or empty.
bool renderer_choose_kernels(const char *name, const KernelSet **kernels, Error *error);

// Fails if the settings ask for something that the renderer cannot do.
bool renderer_check(const RenderSettings *settings, Error *error);

void renderer_draw(const KernelSet *kernels, const Stage *stage, Pool *pool, Image *image);
