// Chooses a sphere grid's extent and cell size from a sample of the spheres, and bins them.
#include "render/accel/sphere_grid.h"

#include "core/base/sort.h"
#include "core/geom/bvh_bounds.h"
#include "render/base/ray_epsilon.h"

// An item lies in at most 27 cells, and every entry's index must fit above a clearance.
enum { MIN_ITEMS = 2048, MAX_ITEMS = 1 << 24, SAMPLES = 128, MAX_SIDE = 1024 };

// Besides one that is known to be there, for a cell that is not empty.
#define SPHERES_PER_CELL 13

// A grid of mostly empty cells is slower than a BVH, and so is one with crowded cells.
#define MAX_CELLS_PER_ITEM 4.0
#define MAX_MEAN_ENTRIES 40

// As fractions of a cell: the largest radius, and the allowance for rounding.
#define MAX_RADIUS 0.6f
#define MAX_MARGIN 0.05f

typedef int32_t CellVector __attribute__((vector_size(4 * sizeof(int32_t))));

typedef struct {
    SphereGrid *grid;
    SphereRadius *radius_of;
    const void *context;
    float margin; // in cells
    // By the 27 cells of a block: the offset of its index, and of its entries' centres.
    uint32_t cell_offsets[27], entry_offsets[27];
} GridBuilder;

static const Aabb *sample_box(const Bvh *bvh, size_t sample) {
    return &bvh->items.items[(2 * sample + 1) * bvh->items.count / (2 * SAMPLES)].box;
}

static float quantile(float values[SAMPLES], size_t rank) {
    qsort(values, SAMPLES, sizeof *values, sort_compare_floats);
    return values[rank];
}

// Stops counting at the limit.
static int count_overlaps(const Bvh *bvh, const BvhNode *node, const Aabb *box, int limit) {
    if (limit <= 0 || !aabb_overlap(&node->box, box))
        return 0;
    int count = 0;
    for (uint32_t i = node->first; i < node->first + node->count; i++)
        count += aabb_overlap(&bvh->items.items[i].box, box);
    for (uint32_t side = 0; side < 2 && !node->count; side++)
        count += count_overlaps(bvh, &bvh->nodes.items[node->first + side], box, limit - count);
    return count;
}

// Of cells that each touch a sphere's centre.
static double mean_entries(const Bvh *bvh, float cell) {
    int sum = 0;
    for (size_t sample = 0; sample < SAMPLES; sample++) {
        Aabb box = *sample_box(bvh, sample);
        for (int axis = 0; axis < 3; axis++) {
            float offset = 0.125f + 0.25f * (float)(sample >> 2 * axis & 3);
            box.min[axis] = (box.min[axis] + box.max[axis]) / 2 - offset * cell;
            box.max[axis] = box.min[axis] + cell;
        }
        sum += count_overlaps(bvh, bvh->nodes.items, &box, 10 * MAX_MEAN_ENTRIES);
    }
    return (double)sum / SAMPLES - 1;
}

// 0 if the spheres overlap too much for any.
static float choose_cell(const Bvh *bvh) {
    float widths[SAMPLES];
    for (size_t sample = 0; sample < SAMPLES; sample++) {
        Aabb3d box = aabb_to_aabb3d(sample_box(bvh, sample));
        widths[sample] = (float)vec3_max_component(vec3_sub(box.max, box.min));
    }
    float cell = 1.25f * quantile(widths, SAMPLES * 9 / 10);
    double entries = mean_entries(bvh, cell);
    for (int step = 0; step < 100 && entries < SPHERES_PER_CELL; step++) {
        cell *= entries < SPHERES_PER_CELL / 4.0 ? 1.4f : 1.06f;
        entries = mean_entries(bvh, cell);
    }
    return entries > MAX_MEAN_ENTRIES ? 0 : cell;
}

static inline bool holds_on_all_axes(CellVector comparison) {
    return comparison[0] & comparison[1] & comparison[2];
}

// The bounds of all but the outliers.
static BvhBounds crowd_bounds(const Bvh *bvh, float cell) {
    BvhBounds limits = {0}, bounds = BVH_BOUNDS_EMPTY;
    for (int axis = 0; axis < 3; axis++) {
        float values[SAMPLES];
        for (size_t sample = 0; sample < SAMPLES; sample++)
            values[sample] = sample_box(bvh, sample)->min[axis];
        float low = quantile(values, 3), high = values[SAMPLES - 4],
              reach = (high - low) / 3 + 2 * cell;
        limits.min[axis] = low - reach;
        limits.max[axis] = high + reach;
    }
    for (const BvhItem *item = bvh->items.items; item < bvh->items.items + bvh->items.count;
         item++) {
        BvhBounds box = bvh_bounds_load(&item->box);
        if (holds_on_all_axes((box.min >= limits.min) & (box.max <= limits.max)))
            bounds = bvh_bounds_union(bounds, box);
    }
    return bounds;
}

// Returns the number of cells, or 0 if they would be too many.
static size_t choose_extent(SphereGrid *grid, const Bvh *bvh, float cell) {
    BvhBounds bounds = crowd_bounds(bvh, cell);
    double inner_cells = 1, cells = 1;
    for (int axis = 0; axis < 3; axis++) {
        float low = bounds.min[axis] - 2 * MAX_MARGIN * cell,
              high = bounds.max[axis] + 2 * MAX_MARGIN * cell;
        float side = ceilf((high - low) / cell);
        if (!(side >= 1 && side <= MAX_SIDE))
            return 0;
        grid->corner[axis] = low - cell;
        grid->sides[axis] = (int32_t)side + 2;
        inner_cells *= side;
        cells *= side + 2;
    }
    grid->inverse_cell = 1 / cell;
    return inner_cells <= MAX_CELLS_PER_ITEM * (double)bvh->items.count ? (size_t)cells : 0;
}

// A sphere round an item's whole path. It lies in a block of 3 x 3 x 3 cells.
typedef struct {
    uint32_t first_cell, cells; // the block's lowest, and a bit for each that its box meets
    uint32_t entry;             // for the lowest cell, with 128 added to each coordinate
} GridSphere;

// Returns false if the item is too large, or not wholly within the border.
static inline bool place(const GridBuilder *builder, const BvhItem *item, GridSphere *sphere) {
    const SphereGrid *grid = builder->grid;
    BvhBounds box = bvh_bounds_load(&item->box);
    BvhVector corner = {grid->corner[0], grid->corner[1], grid->corner[2]},
              limit = {(float)grid->sides[0], (float)grid->sides[1], (float)grid->sides[2]};
    BvhVector low = (box.min - corner) * grid->inverse_cell,
              high = (box.max - corner) * grid->inverse_cell, half = (high - low) / 2;
    float own = builder->radius_of
                    ? builder->radius_of(builder->context, item->id) * grid->inverse_cell
                    : half[0];
    BvhVector travel2 = (half - own) * (half - own);
    float radius = own + sqrtf(travel2[0] + travel2[1] + travel2[2]) + 2 * builder->margin;
    if (!holds_on_all_axes((low - builder->margin >= 1) & (high + builder->margin < limit - 1)) ||
        radius > MAX_RADIUS)
        return false;
    low[3] = high[3] = 0;
    CellVector first = __builtin_convertvector(low - builder->margin, CellVector),
               more = __builtin_convertvector(high + builder->margin, CellVector) - first;
    static const uint32_t ROWS[3][3] = {{1, 03, 07}, {1, 011, 0111}, {1, 01001, 01001001}};
    sphere->cells = ROWS[0][more[0]] * ROWS[1][more[1]] * ROWS[2][more[2]];
    sphere->first_cell =
        (uint32_t)((first[2] * grid->sides[1] + first[1]) * grid->sides[0] + first[0]);
    // A centre is rounded down, since the lower bytes add up to one unit. It is off by under one
    // unit along each axis, and the radius is rounded up.
    BvhVector centre = (low + high) / 2 - __builtin_convertvector(first, BvhVector) - 0.5f;
    CellVector bytes = __builtin_convertvector(centre * GRID_UNITS_PER_CELL + 128, CellVector);
    sphere->entry = (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 |
                    (uint32_t)(radius * GRID_UNITS_PER_CELL + 2.8f);
    return true;
}

static void find_offsets(GridBuilder *builder) {
    const int32_t *sides = builder->grid->sides;
    for (uint32_t k = 0; k < 27; k++) {
        uint32_t x = k % 3, y = k / 3 % 3, z = k / 9;
        builder->cell_offsets[k] = (z * (uint32_t)sides[1] + y) * (uint32_t)sides[0] + x;
        builder->entry_offsets[k] = (x << 24 | y << 16 | z << 8) * (uint32_t)GRID_UNITS_PER_CELL;
    }
}

// Counts the sphere in each of its cells, or else writes it before the cell's `starts`.
static inline void add_to_cells(const GridBuilder *builder, GridSphere sphere, uint32_t id,
                                bool writes) {
    SphereGrid *grid = builder->grid;
    for (uint32_t left = sphere.cells; left; left &= left - 1) {
        int k = __builtin_ctz(left);
        uint32_t *start = &grid->starts.items[sphere.first_cell + builder->cell_offsets[k]];
        if (!writes) {
            ++*start;
            continue;
        }
        uint32_t slot = --*start;
        grid->ids.items[slot] = id;
        grid->entries.items[slot] = (sphere.entry - builder->entry_offsets[k]) ^ 0x80808000;
    }
}

// Counts them, and lists those that are left over; or with no `rest`, writes them. Placing a batch
// first keeps its long arithmetic clear of the mispredicted loops.
static void add_items(const GridBuilder *builder, const Bvh *bvh, Bvh *rest) {
    enum { BATCH = 64 };
    for (size_t first = 0; first < bvh->items.count; first += BATCH) {
        const BvhItem *items = bvh->items.items + first;
        size_t count = bvh->items.count - first < BATCH ? bvh->items.count - first : BATCH;
        GridSphere spheres[BATCH];
        for (size_t i = 0; i < count; i++) {
            if (place(builder, &items[i], &spheres[i]))
                continue;
            spheres[i] = (GridSphere){0};
            if (rest)
                ARRAY_PUSH(rest->items, items[i]);
        }
        for (size_t i = 0; i < count; i++)
            add_to_cells(builder, spheres[i], items[i].id, !rest);
    }
}

// A counting sort. Returns false if too many items are left over.
static bool bin_items(const GridBuilder *builder, const Bvh *bvh, size_t cells, Bvh *rest) {
    SphereGrid *grid = builder->grid;
    grid->starts.count = 0;
    ARRAY_EXTEND(grid->starts, cells + 1);
    add_items(builder, bvh, rest);
    if (rest->items.count > bvh->items.count / 4)
        return false;
    for (size_t cell = 0; cell < cells; cell++)
        grid->starts.items[cell + 1] += grid->starts.items[cell];
    size_t count = grid->starts.items[cells];
    ARRAY_RESIZE(grid->ids, count + GRID_BATCH);
    ARRAY_RESIZE(grid->entries, count + GRID_BATCH);
    memset(grid->entries.items + count, 0, GRID_BATCH * sizeof *grid->entries.items);
    add_items(builder, bvh, NULL);
    return true;
}

// Each cell gets the least of itself and its two neighbours that far off in the array.
static void erode(const uint8_t *restrict from, uint8_t *restrict to, size_t cells, size_t stride) {
    for (size_t cell = 0; cell < cells; cell++) {
        uint8_t before = from[cell < stride ? cell : cell - stride],
                after = from[cell + stride < cells ? cell + stride : cell];
        to[cell] = from[cell] & before & after;
    }
}

// A chessboard distance transform, by repeated erosion. Rows wrap, which only shortens distances.
static void measure_clearances(SphereGrid *grid, size_t cells) {
    ARRAY_RESIZE(grid->scratch, 2 * cells);
    uint8_t *empty = grid->scratch.items, *other = empty + cells;
    uint32_t *starts = grid->starts.items;
    for (size_t cell = 0; cell < cells; cell++) {
        empty[cell] = starts[cell] == starts[cell + 1];
        starts[cell] <<= CLEARANCE_BITS;
    }
    starts[cells] <<= CLEARANCE_BITS;
    for (int layer = 0; layer < MAX_CLEARANCE; layer++) {
        for (size_t axis = 0, stride = 1; axis < 3; stride *= (size_t)grid->sides[axis++]) {
            erode(empty, other, cells, stride);
            uint8_t *eroded = other;
            other = empty;
            empty = eroded;
        }
        for (size_t cell = 0; cell < cells; cell++)
            starts[cell] += empty[cell];
    }
}

void sphere_grid_build(SphereGrid *grid, const Bvh *bvh, SphereRadius *radius_of,
                       const void *context, Bvh *rest) {
    grid->is_built = false;
    rest->items.count = 0;
    float cell =
        bvh->items.count >= MIN_ITEMS && bvh->items.count <= MAX_ITEMS ? choose_cell(bvh) : 0;
    size_t cells = cell > 0 ? choose_extent(grid, bvh, cell) : 0;
    if (!cells)
        return;
    float extent = 0;
    for (int axis = 0; axis < 3; axis++)
        extent = fmaxf(extent, fabsf(grid->corner[axis]) + (float)grid->sides[axis] * cell);
    grid->max_error = fmaxf(8 * RAY_EPSILON * extent, cell / 512);

    GridBuilder builder = {grid, radius_of, context, 1.5f * grid->max_error / cell};
    find_offsets(&builder);
    grid->is_built = builder.margin <= MAX_MARGIN && bin_items(&builder, bvh, cells, rest);
    if (grid->is_built)
        measure_clearances(grid, cells);
}

void sphere_grid_free(SphereGrid *grid) {
    free(grid->starts.items);
    free(grid->entries.items);
    free(grid->ids.items);
    free(grid->scratch.items);
    *grid = (SphereGrid){0};
}
