// Sorts the sites into a grid, and turns its near pairs into bonds.
//
// Where the sites are too scattered for a grid to cover them, as with a runaway atom, the cells'
// indices wrap round. Distant sites then share a cell, and only fail the test of distance.
#include "run/bonds/neighbor_search.h"

#include <stdatomic.h>

enum { SITES_PER_TASK = 16384, CELLS_PER_TASK = 4096, MAX_CELLS_PER_SITE = 4 };

// A frame may have so many bonds for each body, and so many more, up to the last limit.
enum { MAX_BONDS_PER_BODY = 32, SPARE_BONDS = 1000000, MAX_BONDS = 200000000 };

// Three cells of so many sites about fill a SIMD vector.
#define SITES_PER_CELL 3.0

typedef struct {
    NeighborSearch *search;
    SiteGrid grid;
    size_t count, cell_count; // of sites, and cells
    double cell_size;
    bool wraps;
    size_t max_bonds;
    atomic_size_t found;
    size_t *offsets; // by task, in `bonds`
    Bond *bonds, look;
    float unit;
} SearchJob;

// Rounding must not break the bonds of a lattice whose spacing is just the cut-off.
static double set_limits(SearchJob *job, const Cutoffs *cutoffs) {
    NeighborSearch *search = job->search;
    double slack = 1e-6 + 0x1p-22 * scalar_min(aabb3d_diagonal(search->sites.bounds), 2000);
    ARRAY_RESIZE(search->limits, cutoffs->lengths.count);
    for (size_t i = 0; i < cutoffs->lengths.count; i++) {
        double length = cutoffs->lengths.items[i] / cutoffs->longest + slack;
        search->limits.items[i] = cutoffs->lengths.items[i] > 0 ? (float)(length * length) : -1;
    }
    job->grid.limits = search->limits.items;
    job->grid.kinds = cutoffs->kinds;
    job->grid.max_limit = (float)((1 + slack) * (1 + slack));
    return 1 + 2 * slack;
}

static void plan_grid(SearchJob *job, double reach) {
    Aabb3d bounds = job->search->sites.bounds;
    Vec3 size = vec3_sub(bounds.max, bounds.min);
    double volume = size.x * size.y * size.z * SITES_PER_CELL / (double)job->count, sides[3];
    job->cell_size = scalar_clamp(scalar_pow(volume, 1.0 / 3), reach, 2 * reach);
    for (int axis = 0; axis < 3; axis++)
        sides[axis] = scalar_max(floor(vec3_at(size, axis) / job->cell_size) + 2, 3);
    while (sides[0] * sides[1] * sides[2] > MAX_CELLS_PER_SITE * (double)job->count + 216) {
        int longest = sides[0] > sides[1] ? 0 : 1;
        longest = sides[longest] > sides[2] ? longest : 2;
        sides[longest] = ceil(sides[longest] / 2);
        job->wraps = true;
    }
    job->grid.row = (size_t)sides[0];
    job->grid.layer = job->grid.row * (size_t)sides[1];
    job->cell_count = job->grid.layer * (size_t)sides[2];
}

static void locate_task(void *context, PoolRange range) {
    const SearchJob *job = context;
    const Sites *sites = &job->search->sites;
    const uint64_t strides[] = {1, job->grid.row, job->grid.layer};
    double scale = 1 / job->cell_size;
    for (size_t i = range.first; i < range.end; i++) {
        uint64_t cell = 0;
        UNROLLED for (int axis = 0; axis < 3; axis++) {
            double offset = sites->all.items[i].position[axis] - vec3_at(sites->bounds.min, axis);
            uint64_t place = (uint64_t)(int64_t)(offset * scale);
            cell += strides[axis] * (job->wraps ? place % job->cell_count : place);
        }
        job->search->cells.items[i] = (uint32_t)(job->wraps ? cell % job->cell_count : cell);
    }
}

// A counting sort. It leaves the sites' indices in `tags`. If the grid wraps, its first cells are
// repeated after its last.
static void sort_sites(SearchJob *job) {
    NeighborSearch *search = job->search;
    size_t extra_cells = job->grid.layer + job->grid.row + 2;
    search->starts.count = 0;
    ARRAY_EXTEND(search->starts, job->cell_count + extra_cells + 2);
    uint32_t *starts = search->starts.items;
    const uint32_t *cells = search->cells.items;
    for (size_t i = 0; i < job->count; i++)
        starts[cells[i] + 2]++;
    for (size_t cell = 2; cell <= job->cell_count; cell++)
        starts[cell] += starts[cell - 1];
    ARRAY_RESIZE(search->tags, job->count);
    for (uint32_t i = 0; i < job->count; i++)
        search->tags.items[starts[cells[i] + 1]++] = i;
    for (size_t cell = 1; cell <= extra_cells; cell++)
        starts[job->cell_count + cell] = (uint32_t)job->count + (job->wraps ? starts[cell] : 0);
    size_t total = starts[job->cell_count + extra_cells];
    ARRAY_RESIZE(search->tags, total);
    memcpy(search->tags.items + job->count, search->tags.items,
           (total - job->count) * sizeof(uint32_t));
    job->grid.starts = starts;
}

static void arrange_task(void *context, PoolRange range) {
    const SearchJob *job = context;
    NeighborSearch *search = job->search;
    uint32_t *tags = search->tags.items;
    size_t stride = search->tags.count + SITE_PADDING;
    for (size_t i = range.first; i < range.end; i++) {
        if (i + 16 < range.end)
            prefetch(&search->sites.all.items[tags[i + 16]]);
        Site site = search->sites.all.items[tags[i]];
        UNROLLED for (size_t axis = 0; axis < 3; axis++)
            search->coordinates.items[axis * stride + i] = site.position[axis];
        tags[i] = site.tag;
    }
}

static void build_grid(SearchJob *job, Pool *pool) {
    NeighborSearch *search = job->search;
    ARRAY_RESIZE(search->cells, job->count);
    pool_run_ranges(pool, job->count, SITES_PER_TASK, locate_task, job);
    sort_sites(job);
    size_t total = search->tags.count, stride = total + SITE_PADDING;
    ARRAY_RESIZE(search->coordinates, 3 * stride);
    for (size_t axis = 0; axis < 3; axis++)
        memset(search->coordinates.items + axis * stride + total, 0, SITE_PADDING * sizeof(float));
    pool_run_ranges(pool, total, SITES_PER_TASK, arrange_task, job);
    job->grid.x = search->coordinates.items;
    job->grid.y = job->grid.x + stride;
    job->grid.z = job->grid.y + stride;
    job->grid.tags = search->tags.items;
}

static void find_task(void *context, PoolRange cells) {
    SearchJob *job = context;
    SitePairs *pairs = &job->search->pairs.items[cells.index];
    pairs->count = 0;
    size_t found = job->found;
    if (found <= job->max_bonds)
        job->found += site_grid_find_pairs[cpu_fastest_isa()](&job->grid, cells,
                                                              job->max_bonds - found, pairs);
}

// The lower id comes first, so that a bond is the same in every frame.
static void write_task(void *context, size_t task) {
    const SearchJob *job = context;
    const SiteGrid *grid = &job->grid;
    const SitePairs *pairs = &job->search->pairs.items[task];
    Bond *bond = job->bonds + job->offsets[task];
    for (size_t i = 0; i < pairs->count; i++, bond++) {
        const SitePair *pair = &pairs->items[i];
        uint32_t a = grid->tags[pair->a] & SITE_ID_MASK, b = grid->tags[pair->b] & SITE_ID_MASK;
        float unit = copysignf(job->unit, (float)((int32_t)b - (int32_t)a));
        *bond = job->look;
        bond->a = a < b ? a : b;
        bond->b = a < b ? b : a;
        bond->span[0] = (grid->x[pair->b] - grid->x[pair->a]) * unit;
        bond->span[1] = (grid->y[pair->b] - grid->y[pair->a]) * unit;
        bond->span[2] = (grid->z[pair->b] - grid->z[pair->a]) * unit;
    }
}

static void write_bonds(SearchJob *job, size_t tasks, Pool *pool, Frame *frame) {
    job->offsets = memory_new(tasks + 1, sizeof *job->offsets);
    for (size_t task = 0; task < tasks; task++)
        job->offsets[task + 1] = job->offsets[task] + job->search->pairs.items[task].count;
    ARRAY_RESIZE(frame->bonds, job->offsets[tasks]);
    job->bonds = frame->bonds.items;
    pool_run(pool, tasks, write_task, job);
    free(job->offsets);
}

static bool fail_too_many(const SearchJob *job, const SiteRequest *request, Error *error) {
    return FAIL(error,
                "a cutoff of %g gives more than the limit of %zu bonds in a frame; it is in the "
                "run's unit of length, and should just reach the nearest neighbours",
                request->cutoffs->longest, job->max_bonds);
}

bool neighbor_search_run(NeighborSearch *search, const SiteRequest *request, Bond look,
                         Frame *frame, Error *error) {
    double bodies = (double)frame->states.count;
    SearchJob job = {search, .look = look, .unit = (float)request->cutoffs->longest,
                     .max_bonds =
                         (size_t)scalar_min(MAX_BONDS_PER_BODY * bodies + SPARE_BONDS, MAX_BONDS)};
    frame->bonds.count = 0;
    if (request->cutoffs->longest == 0)
        return true;
    if (!(sites_per_body(request) * bodies <= (double)job.max_bonds))
        return fail_too_many(&job, request, error);
    sites_gather(&search->sites, request, frame);
    job.count = search->sites.all.count;
    if (!job.count)
        return true;
    plan_grid(&job, set_limits(&job, request->cutoffs));
    build_grid(&job, request->pool);
    size_t tasks = pool_range_count(job.cell_count, CELLS_PER_TASK);
    ARRAY_EXTEND(search->pairs, tasks);
    pool_run_ranges(request->pool, job.cell_count, CELLS_PER_TASK, find_task, &job);
    if (job.found > job.max_bonds)
        return fail_too_many(&job, request, error);
    write_bonds(&job, tasks, request->pool, frame);
    return true;
}

void neighbor_search_free(NeighborSearch *search) {
    sites_free(&search->sites);
    free(search->cells.items);
    free(search->starts.items);
    free(search->coordinates.items);
    free(search->limits.items);
    free(search->tags.items);
    ARRAYS_FREE(search->pairs);
    *search = (NeighborSearch){0};
}
