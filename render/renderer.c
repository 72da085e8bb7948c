#include "render/renderer.h"

#include "base/text.h"

#include <string.h>

// A multiple of every packet's height.
enum { ROWS_PER_TASK = 8 };

RowsKernel draw_rows_portable, draw_rows_avx2, draw_rows_avx512, draw_rows_neon;

static bool always(void) { return true; }

#ifdef __x86_64__
static bool has_avx2(void) { return __builtin_cpu_supports("avx2"); }

static bool has_avx512(void) {
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
}
#endif

const KernelSet KERNEL_SETS[] = {
#ifdef __x86_64__
    {"avx512", draw_rows_avx512, has_avx512}, {"avx2", draw_rows_avx2, has_avx2},
#endif
#ifdef __aarch64__
    {"neon", draw_rows_neon, always},
#endif
    {"portable", draw_rows_portable, always}, {0},
};

bool renderer_choose_kernels(const char *name, const KernelSet **kernels, Error *error) {
    for (*kernels = KERNEL_SETS; (*kernels)->name; ++*kernels)
        if ((*kernels)->supported() && (!name || !*name || strcmp(name, (*kernels)->name) == 0))
            return true;
    Bytes usable = {0};
    for (const KernelSet *set = KERNEL_SETS; set->name; set++)
        if (set->supported())
            text_append(&usable, "%s%s", usable.count ? ", " : "", set->name);
    error_set(error, "\"%s\" is not a kernel set that this processor can run; it can run: %s",
              name ? name : "", (const char *)usable.items);
    free(usable.items);
    return false;
}

bool renderer_check(const RenderSettings *settings, Error *error) {
    if (settings->mode != MODE_PHONG)
        return FAIL(error, "render.mode: this version has no \"%s\" mode; use --mode phong",
                    MODE_NAMES[settings->mode]);
    return settings->shutter == 0 ||
           FAIL(error, "render.shutter: this version has no motion blur; set it to 0");
}

typedef struct {
    const KernelSet *kernels;
    const Stage *stage;
    Image *image;
} Drawing;

static void draw_band(void *context, size_t band) {
    const Drawing *drawing = context;
    int top = (int)band * ROWS_PER_TASK, bottom = top + ROWS_PER_TASK;
    drawing->kernels->draw_rows(drawing->stage, drawing->image, top,
                                bottom < drawing->image->height ? bottom : drawing->image->height);
}

void renderer_draw(const KernelSet *kernels, const Stage *stage, Pool *pool, Image *image) {
    const StageSettings *settings = &stage->settings;
    image_reshape(image, settings->width, settings->height, settings->transparent ? 4 : 3);
    size_t bands = (size_t)(image->height + ROWS_PER_TASK - 1) / ROWS_PER_TASK;
    pool_run(pool, bands, draw_band, &(Drawing){kernels, stage, image});
}
