// A PhotonMap's tiles: adds them, joins their seams, and pushes coarse levels down into fine ones.
#include "render/accel/photon_map.h"

// It is at most a quarter full.
static void fill_table(TileTable *table, const PhotonMap *map, bool only_roots) {
    size_t count = 0;
    for (uint32_t node = 1; node < map->nodes.count; node++)
        count += !only_roots || !map->nodes.items[node].parent;
    for (table->shift = 26; (size_t)1 << (32 - table->shift) < 8 * count;)
        table->shift--;
    table->slots.count = (size_t)1 << (32 - table->shift);
    memset(ALIGNED_RESIZE(table->slots, table->slots.count), 0,
           table->slots.count * sizeof(TileSlot));
    for (uint32_t node = 1; node < map->nodes.count; node++) {
        const TileNode *tile = &map->nodes.items[node];
        if (!only_roots || !tile->parent)
            *tile_table_slot(table, &tile->key) = (TileSlot){tile->key, node};
    }
}

void photon_map_begin(PhotonMap *map, Vec3 camera, float max_cell) {
    int exponent;
    frexpf(max_cell, &exponent);
    map->scale = ldexpf(1.f / TILE_CELLS, -exponent);
    Vec3 tiles = vec3_scale(camera, map->scale);
    map->offset =
        float3_from(vec3_sub(tiles, (Vec3){floor(tiles.x), floor(tiles.y), floor(tiles.z)}));
    // Floors and walls lie at round numbers. This keeps zero well inside a slab of each level.
    map->slab_shift = exponent & 1 ? 1.f / 3 : 2.f / 3;
    map->nodes.count = map->tiles.count = map->children.count = 0;
    ARRAY_EXTEND(map->nodes, 1);
    fill_table(&map->all, map, false);
}

uint32_t photon_map_add_tile(PhotonMap *map, TileKey key) {
    TileKey above = {{key.at[0] >> 1, key.at[1] >> 1, key.at[2] >> 1},
                     key.layer - TILE_LAYERS_PER_LEVEL};
    uint32_t parent = above.layer < 0 ? 0 : photon_map_tile(map, &above);
    uint32_t node = (uint32_t)ARRAY_PUSH(map->nodes, (TileNode){key, parent});
    ARRAY_EXTEND(map->tiles, map->nodes.count);
    ARRAY_EXTEND(map->children, 8 * map->nodes.count);
    map->children.items[8 * (size_t)parent + (size_t)((key.at[0] & 1) | (key.at[1] & 1) << 1 |
                                                      (key.at[2] & 1) << 2)] = node;
    *tile_table_slot(&map->all, &key) = (TileSlot){key, node};
    if (4 * map->nodes.count > map->all.slots.count)
        fill_table(&map->all, map, false);
    return node;
}

// `place` counts along coordinate `k`, and `other` along the other one.
static Texel *texel_at(const PhotonMap *map, uint32_t node, int k, int place, int other) {
    return &map->tiles.items[node]
                .texels[k ? place * TILE_TEXELS + other : other * TILE_TEXELS + place];
}

static bool seam_is_lit(const PhotonMap *map, uint32_t node, int k, int first) {
    for (int other = 0; other < TILE_TEXELS; other++)
        for (int place = first; place < first + 2; place++)
            if ((*texel_at(map, node, k, place, other))[TEXEL_PROPERTY] != 0)
                return true;
    return false;
}

static TileKey neighbour_key(const PhotonMap *map, uint32_t node, int k, int step) {
    TileKey key = map->nodes.items[node].key;
    key.at[k] += step;
    return key;
}

// Sums the coefficients that neighbours along coordinate `k` share.
static void join_seams(PhotonMap *map, int k) {
    for (uint32_t node = 1, count = (uint32_t)map->nodes.count; node < count; node++) {
        for (int side = 0; side < 2; side++) {
            TileKey key = neighbour_key(map, node, k, 2 * side - 1);
            if (seam_is_lit(map, node, k, side * TILE_CELLS))
                photon_map_tile(map, &key);
        }
    }
    for (uint32_t node = 1; node < map->nodes.count; node++) {
        TileKey key = neighbour_key(map, node, k, 1);
        uint32_t next = tile_table_slot(&map->all, &key)->node;
        for (int other = 0; next && other < TILE_TEXELS; other++) {
            for (int place = 0; place < 2; place++) {
                Texel *own = texel_at(map, node, k, TILE_CELLS + place, other),
                      *theirs = texel_at(map, next, k, place, other);
                *own += *theirs;
                *theirs = *own;
            }
        }
    }
}

// Chaikin's subdivision, which gives the same spline on cells of half the size.
static void add_parent(const PhotonMap *map, uint32_t index) {
    enum { HALF = TILE_CELLS / 2 };
    const TileNode *node = &map->nodes.items[index];
    const PhotonTile *parent = &map->tiles.items[node->parent];
    int left = (node->key.at[0] & 1) * HALF, top = (node->key.at[1] & 1) * HALF;
    Texel rows[HALF + 2][TILE_TEXELS];
    for (int row = 0; row < HALF + 2; row++) {
        for (int column = 0; column < TILE_TEXELS; column++) {
            const Texel *pair = &parent->texels[(top + row) * TILE_TEXELS + left + column / 2];
            rows[row][column] = pair[column & 1] * 0.75f + pair[~column & 1] * 0.25f;
        }
    }
    for (int row = 0; row < TILE_TEXELS; row++)
        for (int column = 0; column < TILE_TEXELS; column++)
            map->tiles.items[index].texels[row * TILE_TEXELS + column] +=
                rows[row / 2 + (row & 1)][column] * 0.75f +
                rows[row / 2 + (~row & 1)][column] * 0.25f;
}

void photon_map_finish(PhotonMap *map) {
    join_seams(map, 0);
    join_seams(map, 1);
    for (uint32_t node = 1; node < map->nodes.count; node++)
        if (map->nodes.items[node].parent)
            add_parent(map, node);
    fill_table(&map->roots, map, true);
}

void photon_map_free(PhotonMap *map) {
    free(map->nodes.items);
    free(map->tiles.items);
    free(map->children.items);
    free(map->all.slots.storage.items);
    free(map->roots.slots.storage.items);
    *map = (PhotonMap){0};
}
