// Parses and reads the items of `bodies` in parallel chunks, which are merged in order.
#include "scene/body_list.h"

#include "scene/resolve_materials.h"
#include "scene/schema/schema.h"

enum { BODIES_PER_TASK = 2048, TREES_PER_ARENA = 16 };

typedef struct {
    Arena arena;
    Bytes canonical;
    bool ok;
} BodyChunk;

typedef struct {
    const JsonScan *scan;
    const Scene *scene;
    BodyChunk *chunks;
    bool wants_canonical;
} BodyListReader;

static bool read_body(const BodyListReader *reader, size_t index, BodyChunk *chunk) {
    cJSON *node = json_item_tree(reader->scan, index);
    BodyDesc *desc = &reader->scene->body_descs.items[index];
    Error unused;
    bool ok = cJSON_IsObject(node) &&
              fields_read(&BODY_TABLE, &(JsonLocation){.node = node, .key = ""}, desc,
                          &chunk->arena, &unused) &&
              body_resolve_materials(desc, reader->scene, &(JsonLocation){.node = node, .key = ""},
                                     &unused);
    if (ok && reader->wants_canonical) {
        ARRAY_PUSH(chunk->canonical, index ? ',' : '[');
        json_print(node, JSON_CANONICAL, &chunk->canonical);
    }
    return ok;
}

static void read_chunk(void *context, PoolRange bodies) {
    const BodyListReader *reader = context;
    BodyChunk chunk = {.ok = true};
    Arena trees = {0};
    json_use_arena(&trees);
    for (size_t i = bodies.first; chunk.ok && i < bodies.end; i++) {
        if (i % TREES_PER_ARENA == 0)
            arena_free(&trees);
        chunk.ok = read_body(reader, i, &chunk);
    }
    json_use_arena(NULL);
    arena_free(&trees);
    reader->chunks[bodies.index] = chunk;
}

bool body_list_read(Pool *pool, const JsonScan *scan, Scene *scene, Bytes *canonical) {
    size_t count = scan->item_starts.count - 1,
           chunk_count = pool_range_count(count, BODIES_PER_TASK);
    scene->body_descs.items = arena_new(&scene->arena, count, sizeof(BodyDesc));
    scene->body_descs.count = count;
    BodyChunk *chunks = memory_new(chunk_count, sizeof *chunks);
    pool_run_ranges(pool, count, BODIES_PER_TASK, read_chunk,
                    &(BodyListReader){scan, scene, chunks, canonical != NULL});
    bool ok = true;
    for (BodyChunk *chunk = chunks; chunk < chunks + chunk_count; chunk++) {
        ok &= chunk->ok;
        arena_adopt(&scene->arena, &chunk->arena);
        if (canonical)
            bytes_append(canonical, chunk->canonical.items, chunk->canonical.count);
        free(chunk->canonical.items);
    }
    if (canonical)
        ARRAY_PUSH(*canonical, ']');
    free(chunks);
    return ok;
}
