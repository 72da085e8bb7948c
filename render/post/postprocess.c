#include "render/post/postprocess.h"

#include "core/model/pixel.h"

KERNEL_BUILDS(ShadeKernel, shade_planes);

enum { ROWS_PER_TASK = 16, SMOOTHING_REACH = 2 };

// The alpha of a shadow that takes all the light. On white paper, a true one looks like a hole.
#define DARKEST_SHADOW 0.5f

// Shadows fade out over this share of the picture's shorter side, so that no edge cuts one off.
#define EDGE_FADE 0.06f

// Shades this far apart lie across a shadow's edge, and are not smoothed together.
#define SHADE_STEP 0.2f

typedef struct {
    Isa isa;
    const FrameScene *stage;
    Image *image;
    float *shade;
} Shading;

static void shade_rows(void *context, Piece rows) {
    const Shading *shading = context;
    int width = shading->image->width;
    shade_planes[shading->isa](shading->stage,
                               (Raster){0, (int)rows.first, width, (int)(rows.end - rows.first), 1},
                               shading->shade + rows.first * (size_t)width);
}

static float smoothed_shade(const Shading *shading, int x, int y) {
    const Image *image = shading->image;
    const float *own = shading->shade + (size_t)y * (size_t)image->width + x;
    float sum = 0, total = 0;
    for (int down = -SMOOTHING_REACH; down <= SMOOTHING_REACH; down++) {
        for (int across = -SMOOTHING_REACH; across <= SMOOTHING_REACH; across++) {
            if ((unsigned)(x + across) >= (unsigned)image->width ||
                (unsigned)(y + down) >= (unsigned)image->height)
                continue;
            float other = own[down * image->width + across];
            float weight = SHADE_STEP - fabsf(other - *own);
            weight = weight > 0 ? weight : 0;
            sum += weight * other;
            total += weight;
        }
    }
    return sum / total;
}

static float edge_fade(int place, int size, float reach) {
    float share = (float)(place < size - 1 - place ? place : size - 1 - place) / reach;
    return share < 1 ? share * share * (3 - 2 * share) : 1;
}

// For each column, whether any shade lies in the rows that the smoothing reaches.
static void find_shaded(const Shading *shading, int y, bool *shaded) {
    const Image *image = shading->image;
    memset(shaded, 0, (size_t)image->width + 2 * SMOOTHING_REACH);
    for (int row = y - SMOOTHING_REACH; row <= y + SMOOTHING_REACH; row++)
        for (int x = 0; row >= 0 && row < image->height && x < image->width; x++)
            shaded[x + SMOOTHING_REACH] |=
                shading->shade[(size_t)row * (size_t)image->width + (size_t)x] > 0;
}

static void lay_shade(void *context, Piece rows) {
    const Shading *shading = context;
    Image *image = shading->image;
    float reach = EDGE_FADE * (float)(image->width < image->height ? image->width : image->height);
    bool *shaded = memory_new((size_t)image->width + 2 * SMOOTHING_REACH, sizeof *shaded);
    for (int y = (int)rows.first; y < (int)rows.end; y++) {
        find_shaded(shading, y, shaded);
        for (int x = 0; x < image->width; x++) {
            if (!memchr(shaded + x, true, 2 * SMOOTHING_REACH + 1))
                continue;
            size_t pixel = (size_t)y * (size_t)image->width + (size_t)x;
            Paint body = paint_at(image, pixel);
            if (body.values[3] == 1)
                continue;
            float alpha = DARKEST_SHADOW * smoothed_shade(shading, x, y) *
                          edge_fade(x, image->width, reach) * edge_fade(y, image->height, reach);
            paint_put(image, pixel, paint_over(body, (Paint){.values[3] = alpha}));
        }
    }
    free(shaded);
}

static void postprocess_shadows(Cpu cpu, const FrameScene *stage, Image *image) {
    if (!stage->render_scene->plan.hides_planes || !stage->solid.planes.count)
        return;
    size_t rows = (size_t)image->height;
    Shading shading = {cpu.isa, stage, image,
                       memory_new(rows * (size_t)image->width, sizeof(float))};
    pool_run_pieces(cpu.pool, rows, ROWS_PER_TASK, shade_rows, &shading);
    pool_run_pieces(cpu.pool, rows, ROWS_PER_TASK, lay_shade, &shading);
    free(shading.shade);
}

bool postprocess_is_needed(const RenderScene *render_scene) {
    return render_scene->plan.hides_planes || render_scene->plan.on_white ||
           render_scene->scene->render.outlines;
}

void postprocess(Cpu cpu, const FrameScene *stage, const Image *traced, Image *image) {
    image_copy(image, traced);
    postprocess_shadows(cpu, stage, image);
    if (stage->render_scene->scene->render.outlines)
        postprocess_outlines(cpu, stage, image);
    if (stage->render_scene->plan.on_white)
        image_whiten(image);
    if (postprocess_is_needed(stage->render_scene))
        image_bleed(image);
}
