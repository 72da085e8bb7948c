// Parallel loops over a large island's members and edges.
#pragma once

#include "physics/engine/island.h"

typedef struct {
    const Engine *engine;
    Island *island;
} IslandJob;

static inline void for_members(const Engine *engine, Island *island, PoolRangeTask *task) {
    pool_run_ranges(engine->world->cpu.pool, island->members.count, MEMBERS_PER_TASK, task,
                    &(IslandJob){engine, island});
}

static inline void for_edges(const Engine *engine, Island *island, PoolRangeTask *task) {
    pool_run_ranges(engine->world->cpu.pool, island->edges.count, EDGES_PER_TASK, task,
                    &(IslandJob){engine, island});
}

static inline ContactEdge *edge_at(const Island *island, size_t index, PoolRange range) {
    enum { PREFETCH_DISTANCE = 6 };
    if (index + PREFETCH_DISTANCE < range.end)
        contact_prefetch(island->edges.items[index + PREFETCH_DISTANCE].contact);
    return &island->edges.items[index];
}
