// Builds the radiance cache from pilot paths, by Jacobi iteration as in radiosity. Each sweep adds
// one bounce: a vertex takes the direct light at the next vertex, and the last sweep's mean over
// that one's cell. So every vertex of a path is a sample of full depth, and has little noise.
#include "render/cache/radiance_cache.h"

enum { MIN_CELL_SAMPLES = 8 };

// About twice the usable cells that a wavefront adds.
enum { BUCKETS_PER_WAVE = 128 };

// Sweeps stop when one adds less than this share of the light.
#define CONVERGED 0.002

// In cell sizes: how far off a surface is looked for that may cut a cell in two, and how far behind
// it a sample must be to show that it does.
#define BLOCKER_RANGE 2.0f
#define BLOCKER_MARGIN 0.002

// Declares `wave` and `vertex`.
#define EACH_VERTEX(waves)                                                                         \
    for (PilotVertices *wave = (waves)->items; wave < (waves)->items + (waves)->count; wave++)     \
        for (PilotVertex *vertex = wave->items; vertex < wave->items + wave->count; vertex++)

static Float3 add(Float3 a, Float3 b) { return (Float3){a.x + b.x, a.y + b.y, a.z + b.z}; }
static Float3 multiply(Float3 a, Float3 b) { return (Float3){a.x * b.x, a.y * b.y, a.z * b.z}; }
static Float3 scale(Float3 a, float s) { return (Float3){a.x * s, a.y * s, a.z * s}; }

static uint32_t power_of_two_from(size_t count) {
    uint32_t power = 1;
    while (power < count)
        power *= 2;
    return power;
}

static float wrap(double cells) {
    return (float)(cells - CACHE_PERIOD * floor(cells / CACHE_PERIOD));
}

void radiance_cache_set_grid(RadianceCache *cache, Vec3 camera, double cell_size,
                             double min_distance) {
    cache->cell_size = (float)cell_size;
    cache->min_distance = (float)min_distance;
    Vec3 cells = vec3_scale(camera, 1 / (double)cache->cell_size);
    cache->world_offset = (Float3){wrap(cells.x), wrap(cells.y), wrap(cells.z)};
}

// Adds the cell if it is new.
static uint32_t cell_index(RadianceCache *cache, uint32_t key) {
    for (uint32_t probe = key >> 1;; probe++) {
        uint32_t *slot = &cache->slots.items[probe & (cache->slots.count - 1)];
        if (!*slot) {
            ARRAY_PUSH(cache->cells,
                       (CacheCell){key, .blocker_distance = BLOCKER_RANGE * cache->cell_size});
            *slot = (uint32_t)cache->cells.count;
        }
        if (cache->cells.items[*slot - 1].key == key)
            return *slot - 1;
    }
}

static void assign_cells(RadianceCache *cache, PilotWaves *waves) {
    size_t vertices = 0;
    for (size_t i = 0; i < waves->count; i++)
        vertices += waves->items[i].count;
    cache->cells.count = cache->slots.count = 0;
    ARRAY_EXTEND(cache->slots, power_of_two_from(vertices + vertices / 4 + 1));
    EACH_VERTEX(waves) {
        vertex->cell = cell_index(cache, vertex->cell);
        CacheCell *cell = &cache->cells.items[vertex->cell];
        cell->samples += vertex->is_diffuse;
        cell->is_usable = cell->samples >= MIN_CELL_SAMPLES;
        if (vertex->next != NO_NEXT && vertex->length < cell->blocker_distance) {
            cell->blocker = &wave->items[vertex->next];
            cell->blocker_distance = vertex->length;
        }
    }
}

// A cell of a floor that runs under a wall would leak light from one room to the other.
static void reject_divided_cells(RadianceCache *cache, PilotWaves *waves) {
    EACH_VERTEX(waves) {
        CacheCell *cell = &cache->cells.items[vertex->cell];
        if (!cell->blocker)
            continue;
        Vec3 offset = vec3_sub(vec3_from(vertex->point), vec3_from(cell->blocker->point));
        if (vec3_dot(offset, vec3_from(cell->blocker->normal)) <
            -BLOCKER_MARGIN * (double)cache->cell_size)
            cell->is_usable = false;
    }
}

// The light that leaves a vertex for the one before, as the last sweep left it.
static Float3 reflected_light(const RadianceCache *cache, const PilotVertex *vertex,
                              float distance) {
    const CacheCell *cell = &cache->cells.items[vertex->cell];
    Float3 traced = scale(vertex->value, vertex->scale), none = {0, 0, 0};
    Float3 diffuse = cell->is_usable && distance >= cache->min_distance ? cell->light
                     : vertex->is_diffuse                               ? traced
                                                                        : none;
    return add(add(vertex->direct, multiply(vertex->albedo, diffuse)),
               vertex->is_diffuse ? none : traced);
}

// One rare, bright sample would make its cell a lamp. So none may outweigh both the rest of its
// cell and a cell of the mean brightness, and what it loses is shared by all cells. Returns the
// total light of all samples.
static double average_cells(RadianceCache *cache) {
    CacheCell *first = cache->cells.items, *end = first + cache->cells.count;
    double total = 0, samples = 0, kept = 0;
    for (const CacheCell *cell = first; cell < end; cell++) {
        total += float3_sum(cell->sum);
        samples += cell->samples;
    }
    for (CacheCell *cell = first; cell < end; cell++) {
        double peak = float3_sum(cell->peak);
        double limit = scalar_max(float3_sum(cell->sum) - peak, total / samples * cell->samples);
        if (cell->is_usable && peak > limit)
            cell->sum = add(cell->sum, scale(cell->peak, (float)(limit / peak - 1)));
        kept += float3_sum(cell->sum);
    }
    for (CacheCell *cell = first; cell < end; cell++) {
        cell->light =
            scale(cell->sum, cell->samples && kept > 0 ? (float)(total / kept / cell->samples) : 0);
        cell->sum = cell->peak = (Float3){0, 0, 0};
    }
    return total;
}

// Returns the total light of all samples. A vertex comes before its next, and so sees it unchanged.
static double sweep(RadianceCache *cache, PilotWaves *waves, bool is_first) {
    EACH_VERTEX(waves) {
        vertex->value = vertex->light;
        if (!is_first && vertex->next != NO_NEXT)
            vertex->value =
                add(vertex->light,
                    multiply(vertex->weight,
                             reflected_light(cache, &wave->items[vertex->next], vertex->length)));
        CacheCell *cell = &cache->cells.items[vertex->cell];
        if (!vertex->is_diffuse)
            continue;
        cell->sum = add(cell->sum, vertex->value);
        if (float3_sum(vertex->value) > float3_sum(cell->peak))
            cell->peak = vertex->value;
    }
    return average_cells(cache);
}

static void fill_table(RadianceCache *cache, int table) {
    CacheBucket *buckets = cache->buckets.items + (size_t)table * cache->bucket_count;
    memset(buckets, 0, cache->bucket_count * sizeof *buckets);
    for (const CacheCell *cell = cache->cells.items; cell < cache->cells.items + cache->cells.count;
         cell++) {
        CacheEntry *entries = buckets[cell->key >> 1 & (cache->bucket_count - 1)].entries;
        if (cell->is_usable && !entries[1].key)
            entries[entries[0].key != 0] = (CacheEntry){cell->key, cell->light};
    }
}

void radiance_cache_build(RadianceCache *cache, PilotWaves *waves, int depth) {
    cache->bucket_count = power_of_two_from(waves->count * BUCKETS_PER_WAVE);
    ALIGNED_RESIZE(cache->buckets, CACHE_TABLES * (size_t)cache->bucket_count);
    assign_cells(cache, waves);
    reject_divided_cells(cache, waves);
    double total = 0;
    // After each sweep the cells suit a path's vertex with that number, the first being 0.
    for (int bounce = depth; bounce > 0; bounce--) {
        double before = total;
        total = sweep(cache, waves, bounce == depth);
        if (bounce <= CACHE_TABLES)
            fill_table(cache, bounce - 1);
        else if (total > 0 && total - before < CONVERGED * total && depth - bounce > CACHE_TABLES)
            bounce = CACHE_TABLES + 1;
    }
}

void radiance_cache_free(RadianceCache *cache) {
    free(cache->buckets.storage.items);
    free(cache->cells.items);
    free(cache->slots.items);
    *cache = (RadianceCache){0};
}
