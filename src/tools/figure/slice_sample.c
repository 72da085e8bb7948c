#include "tools/figure/slice_sample.h"

typedef struct {
    const Window *window;
    const Solids *solids;
    Relief relief;
    Indices all;
} Sampling;

typedef struct {
    int left, top, right, bottom; // the last two are not included
} Patch;

enum { BLOCKS_A_SIDE = 4 };

static Vec3 place_of(const Sampling *sampling, double column, double row) {
    const Window *window = sampling->window;
    double x =
        window->x.low + (window->x.high - window->x.low) * column / (sampling->relief.columns - 1);
    double y = window->y.low + (window->y.high - window->y.low) * row / (sampling->relief.rows - 1);
    Vec3 point = vec3_scale(vec3_axis(window->normal), window->offset);
    return vec3_add_scaled(vec3_add_scaled(point, vec3_axis(window->across), x),
                           vec3_axis(window->upward), y);
}

static double *value_at(const Sampling *sampling, int x, int y) {
    return &sampling->relief.values[(size_t)y * (size_t)sampling->relief.columns + (size_t)x];
}

// Through values at 0, 1/2 and 1.
static double parabola(const double values[3], double at) {
    return values[0] + at * (values[2] - values[0]) +
           at * (1 - at) * (4 * values[1] - 2 * (values[0] + values[2]));
}

// A mesh's distance is slow to find, so where it is nearly flat nine values stand for a patch's.
static bool interpolate_patch(const Sampling *sampling, Patch patch, const Solid *solid) {
    enum { MIN_SIDE = 4, MAX_SIDE = 20 };
    const double most_bend = 0.2; // of the gap between samples
    int width = patch.right - patch.left - 1, height = patch.bottom - patch.top - 1;
    if (solid->shape.kind != SHAPE_MESH || width < MIN_SIDE - 1 || height < MIN_SIDE - 1 ||
        width >= MAX_SIDE || height >= MAX_SIDE)
        return false;
    double grid[3][3], bend = 0;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            grid[row][column] =
                solid_distance(solid, place_of(sampling, patch.left + width * column / 2.0,
                                               patch.top + height * row / 2.0));
    for (int i = 0; i < 3; i++) {
        bend = fmax(bend, fabs(grid[i][1] - (grid[i][0] + grid[i][2]) / 2));
        bend = fmax(bend, fabs(grid[1][i] - (grid[0][i] + grid[2][i]) / 2));
    }
    if (bend > most_bend * vec3_distance(place_of(sampling, 0, 0), place_of(sampling, 1, 0)))
        return false;
    for (int x = 0; x <= width; x++) {
        double share = (double)x / width;
        const double column[] = {parabola(grid[0], share), parabola(grid[1], share),
                                 parabola(grid[2], share)};
        for (int y = 0; y <= height; y++)
            *value_at(sampling, patch.left + x, patch.top + y) =
                parabola(column, (double)y / height);
    }
    return true;
}

// A distance changes no faster than the point moves. So a solid that is much farther from the
// patch's middle than the nearest one is nearest nowhere in it.
static void sample_patch(const Sampling *sampling, Patch patch, const Indices *candidates) {
    if (patch.left == patch.right || patch.top == patch.bottom ||
        (candidates->count == 1 &&
         interpolate_patch(sampling, patch, &sampling->solids->items[*candidates->items])))
        return;
    Vec3 middle = place_of(sampling, (patch.left + patch.right - 1) / 2.0,
                           (patch.top + patch.bottom - 1) / 2.0);
    double reach = vec3_distance(middle, place_of(sampling, patch.left, patch.top)),
           least = INFINITY;
    double *distances = memory_new(candidates->count, sizeof *distances);
    for (size_t i = 0; i < candidates->count; i++) {
        distances[i] = solid_distance(&sampling->solids->items[candidates->items[i]], middle);
        least = scalar_min(distances[i], least);
    }
    Indices kept = {0};
    bool is_point = patch.right - patch.left == 1 && patch.bottom - patch.top == 1;
    for (size_t i = 0; !is_point && i < candidates->count; i++)
        if (distances[i] <= least + 2 * reach)
            ARRAY_PUSH(kept, candidates->items[i]);
    free(distances);
    int x = (patch.left + patch.right) / 2, y = (patch.top + patch.bottom) / 2;
    const Patch quarters[] = {{patch.left, patch.top, x, y},
                              {x, patch.top, patch.right, y},
                              {patch.left, y, x, patch.bottom},
                              {x, y, patch.right, patch.bottom}};
    if (is_point)
        *value_at(sampling, x, y) = least;
    for (size_t i = 0; !is_point && i < COUNT_OF(quarters); i++)
        sample_patch(sampling, quarters[i], &kept);
    free(kept.items);
}

static void sample_block(void *context, size_t index) {
    const Sampling *sampling = context;
    int x = (int)index % BLOCKS_A_SIDE, y = (int)index / BLOCKS_A_SIDE;
    int columns = sampling->relief.columns, rows = sampling->relief.rows;
    sample_patch(sampling,
                 (Patch){columns * x / BLOCKS_A_SIDE, rows * y / BLOCKS_A_SIDE,
                         columns * (x + 1) / BLOCKS_A_SIDE, rows * (y + 1) / BLOCKS_A_SIDE},
                 &sampling->all);
}

Relief window_sample(const Window *window, const Solids *solids, int columns, Pool *pool) {
    double shape = (window->y.high - window->y.low) / (window->x.high - window->x.low);
    int rows = (int)scalar_clamp(columns * shape, 2, 4000);
    Sampling sampling = {
        window,
        solids,
        {columns, rows, memory_new((size_t)columns * (size_t)rows, sizeof(double))}};
    for (uint32_t i = 0; i < solids->count; i++)
        ARRAY_PUSH(sampling.all, i);
    pool_run(pool, (size_t)BLOCKS_A_SIDE * BLOCKS_A_SIDE, sample_block, &sampling);
    free(sampling.all.items);
    return sampling.relief;
}
