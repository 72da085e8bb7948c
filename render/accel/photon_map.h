// A photon map stored as irradiance: photons are splatted into a sparse multi-level texture, so a
// look-up costs the same however many there are.
// There is one texture for each of the six axis directions, and a surface reads the one nearest to
// its normal. So the two sides of a wall, and the faces at a corner, share no light. A texture is
// an octree of tiles, each a square of quadratic B-spline coefficients that serves a slab of space.
// A photon goes to the levels whose cells match its kernel, and each tile includes those above it.
// Cells are powers of two in size and fixed in the world, so they do not move with the camera.
#pragma once

#include "core/math/vec3.h"
#include "render/base/aligned_array.h"

// Per unit area, in a tile. All but the colour are weighted by the sum of its channels.
enum {
    TEXEL_COLOR,
    TEXEL_PROPERTY = 3, // of the photons; its meaning is the caller's
    TEXEL_SOURCE,       // where they came from
    TEXEL_SOURCE_SQUARED = 7,
    TEXEL_VALUES,
};

typedef float Texel __attribute__((vector_size(TEXEL_VALUES * sizeof(float)), aligned(4)));

// A tile's coefficients overlap its neighbours' by one all round. Its slab is half as thick as it
// is wide.
enum { TILE_CELLS = 8, TILE_TEXELS = TILE_CELLS + 2, SLABS_PER_TILE = 2 };

// A tile's layer is its level times this, plus twice its axis, plus 1 if it faces the negative way.
// Its cells are 2^-level of a root's.
enum { TILE_LAYERS_PER_LEVEL = 8 };

typedef struct {
    int32_t at[3]; // along the next two axes and then its own, in tiles and slabs of its level
    int32_t layer;
} TileKey;

typedef struct {
    TileKey key;
    uint32_t node; // 0 in an empty slot
    uint32_t unused[3];
} TileSlot;

// An open-addressed hash table.
typedef struct {
    struct {
        TileSlot *items;
        Bytes storage;
        size_t count;
    } slots;
    int shift; // from a hash to a slot
} TileTable;

typedef struct {
    TileKey key;
    uint32_t parent; // 0 for a root
} TileNode;

typedef struct {
    Texel texels[TILE_TEXELS * TILE_TEXELS];
} PhotonTile;

// A zeroed PhotonMap is empty. Rebuilding it reuses its memory.
typedef struct {
    ARRAY(TileNode) nodes;   // the first is unused, and parents come before their children
    ARRAY(PhotonTile) tiles; // by node
    Indices children;        // eight for each node; 0 for none
    TileTable all, roots;
    // A point relative to the camera, times the scale, plus the offset, is in root tiles.
    float scale;
    Float3 offset;
    float slab_shift; // in root slabs
    Float3 low, high; // bounds of the lit surfaces
} PhotonMap;

// These two serve both scalars and lanes.
#define TILE_HASH(u, v, slab, layer)                                                               \
    ((u)*0x9e3779b1U + (v)*0x85ebca6bU + (slab)*0xc2b2ae35U + (layer)*0x27d4eb2fU)

// Of the cell that holds a point and its two neighbours. `t` is the point's place in that cell.
#define SPLINE_WEIGHTS(t)                                                                          \
    { 0.5f * (1 - (t)) * (1 - (t)), 0.5f + (t) * (1 - (t)), 0.5f * (t) * (t) }

// Empties it. Kernels will be at most `max_cell` wide, m. `camera` is in world coordinates.
void photon_map_begin(PhotonMap *map, Vec3 camera, float max_cell);

// The slot that holds that tile, or else an empty one.
static inline TileSlot *tile_table_slot(const TileTable *table, const TileKey *key) {
    size_t index = TILE_HASH((uint32_t)key->at[0], (uint32_t)key->at[1], (uint32_t)key->at[2],
                             (uint32_t)key->layer) >>
                   table->shift;
    for (;; index++) {
        TileSlot *slot = &table->slots.items[index & (table->slots.count - 1)];
        const TileKey *other = &slot->key;
        if (!((other->at[0] ^ key->at[0]) | (other->at[1] ^ key->at[1]) |
              (other->at[2] ^ key->at[2]) | (other->layer ^ key->layer)) ||
            !slot->node)
            return slot;
    }
}

uint32_t photon_map_add_tile(PhotonMap *map, TileKey key);

// Returns the tile's node, adding it if need be.
static inline uint32_t photon_map_tile(PhotonMap *map, const TileKey *key) {
    uint32_t node = tile_table_slot(&map->all, key)->node;
    return node ? node : photon_map_add_tile(map, *key);
}

// Makes it ready for look-ups, once the photons are splatted.
void photon_map_finish(PhotonMap *map);

void photon_map_free(PhotonMap *map);

static inline bool photon_map_is_empty(const PhotonMap *map) { return map->nodes.count < 2; }
