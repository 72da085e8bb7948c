// Quadtree subdivision of the grid, which culls distant bodies by the Lipschitz bound.
#include "tools/figure/sdf_grid.h"

typedef struct {
    const SdfSlice *slice;
    const SdfBodies *bodies;
    ScalarGrid grid;
    Indices all;
} SdfGridJob;

typedef struct {
    int left, top, right, bottom; // right and bottom are exclusive
} GridBlock;

enum { TASKS_PER_SIDE = 4 };

static Vec3 grid_position(const SdfGridJob *job, double column, double row) {
    const SdfSlice *slice = job->slice;
    double x = slice->x.low + (slice->x.high - slice->x.low) * column / (job->grid.columns - 1);
    double y = slice->y.low + (slice->y.high - slice->y.low) * row / (job->grid.rows - 1);
    Vec3 point = vec3_scale(vec3_axis(slice->normal), slice->offset);
    return vec3_add_scaled(vec3_add_scaled(point, vec3_axis(slice->x_axis), x),
                           vec3_axis(slice->y_axis), y);
}

static double *value_at(const SdfGridJob *job, int x, int y) {
    return &job->grid.values[(size_t)y * (size_t)job->grid.columns + (size_t)x];
}

// Quadratic interpolation of values at 0, 1/2 and 1.
static double parabola(const double values[3], double at) {
    return values[0] + at * (values[2] - values[0]) +
           at * (1 - at) * (4 * values[1] - 2 * (values[0] + values[2]));
}

// A mesh's distance is costly, so where it is nearly linear a block is interpolated biquadratically
// from nine samples.
static bool interpolate_block(const SdfGridJob *job, GridBlock block, const SdfBody *body) {
    enum { MIN_SIDE = 4, MAX_SIDE = 20 };
    const double max_deviation = 0.2; // in grid spacings
    int width = block.right - block.left - 1, height = block.bottom - block.top - 1;
    if (!SHAPE_TRAITS[body->shape.kind].is_mesh || width < MIN_SIDE - 1 || height < MIN_SIDE - 1 ||
        width >= MAX_SIDE || height >= MAX_SIDE)
        return false;
    double values[3][3], deviation = 0;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            values[row][column] =
                sdf_body_distance(body, grid_position(job, block.left + width * column / 2.0,
                                                      block.top + height * row / 2.0));
    for (int i = 0; i < 3; i++) {
        deviation = fmax(deviation, fabs(values[i][1] - (values[i][0] + values[i][2]) / 2));
        deviation = fmax(deviation, fabs(values[1][i] - (values[0][i] + values[2][i]) / 2));
    }
    if (deviation >
        max_deviation * vec3_distance(grid_position(job, 0, 0), grid_position(job, 1, 0)))
        return false;
    for (int x = 0; x <= width; x++) {
        double t = (double)x / width;
        const double column[] = {parabola(values[0], t), parabola(values[1], t),
                                 parabola(values[2], t)};
        for (int y = 0; y <= height; y++)
            *value_at(job, block.left + x, block.top + y) = parabola(column, (double)y / height);
    }
    return true;
}

// A distance field is 1-Lipschitz. So a body that is much farther from the block's centre than the
// nearest one is nearest nowhere in the block.
static void sample_block(const SdfGridJob *job, GridBlock block, const Indices *candidates) {
    if (block.left == block.right || block.top == block.bottom ||
        (candidates->count == 1 &&
         interpolate_block(job, block, &job->bodies->items[*candidates->items])))
        return;
    Vec3 centre = grid_position(job, (block.left + block.right - 1) / 2.0,
                                (block.top + block.bottom - 1) / 2.0);
    double radius = vec3_distance(centre, grid_position(job, block.left, block.top)),
           min_distance = INFINITY;
    double *distances = memory_new(candidates->count, sizeof *distances);
    for (size_t i = 0; i < candidates->count; i++) {
        distances[i] = sdf_body_distance(&job->bodies->items[candidates->items[i]], centre);
        min_distance = scalar_min(distances[i], min_distance);
    }
    Indices kept = {0};
    bool is_point = block.right - block.left == 1 && block.bottom - block.top == 1;
    for (size_t i = 0; !is_point && i < candidates->count; i++)
        if (distances[i] <= min_distance + 2 * radius)
            ARRAY_PUSH(kept, candidates->items[i]);
    free(distances);
    int x = (block.left + block.right) / 2, y = (block.top + block.bottom) / 2;
    const GridBlock quadrants[] = {{block.left, block.top, x, y},
                                   {x, block.top, block.right, y},
                                   {block.left, y, x, block.bottom},
                                   {x, y, block.right, block.bottom}};
    if (is_point)
        *value_at(job, x, y) = min_distance;
    for (size_t i = 0; !is_point && i < COUNT_OF(quadrants); i++)
        sample_block(job, quadrants[i], &kept);
    free(kept.items);
}

static void sample_task(void *context, size_t index) {
    const SdfGridJob *job = context;
    int x = (int)index % TASKS_PER_SIDE, y = (int)index / TASKS_PER_SIDE;
    int columns = job->grid.columns, rows = job->grid.rows;
    sample_block(job,
                 (GridBlock){columns * x / TASKS_PER_SIDE, rows * y / TASKS_PER_SIDE,
                             columns * (x + 1) / TASKS_PER_SIDE, rows * (y + 1) / TASKS_PER_SIDE},
                 &job->all);
}

ScalarGrid sdf_grid_sample(const SdfSlice *slice, const SdfBodies *bodies, int columns,
                           Pool *pool) {
    double aspect = (slice->y.high - slice->y.low) / (slice->x.high - slice->x.low);
    int rows = (int)scalar_clamp(columns * aspect, 2, 4000);
    SdfGridJob job = {
        slice, bodies, {columns, rows, memory_new((size_t)columns * (size_t)rows, sizeof(double))}};
    for (uint32_t i = 0; i < bodies->count; i++)
        ARRAY_PUSH(job.all, i);
    pool_run(pool, (size_t)TASKS_PER_SIDE * TASKS_PER_SIDE, sample_task, &job);
    free(job.all.items);
    return job.grid;
}
