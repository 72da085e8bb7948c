#include "scene/body_list.h"

#include "io/json/json_build.h"
#include "scene/material_choice.h"
#include "scene/schema.h"

enum { BODIES_A_BATCH = 2048, NODE_ROOM_BYTES = 1 << 13 };

// Where one body's nodes go. The next body's take their place, so they stay in the cache.
static _Thread_local struct {
    max_align_t room[NODE_ROOM_BYTES / sizeof(max_align_t)];
    size_t used;
    Arena overflow;
} nodes;

static void *allocate_node(size_t size) {
    size_t units = piece_count(size, sizeof *nodes.room);
    if (nodes.used + units > COUNT_OF(nodes.room))
        return arena_new(&nodes.overflow, size, 1);
    nodes.used += units;
    return memset(nodes.room + nodes.used - units, 0, size);
}

static void release_nodes(void) {
    nodes.used = 0;
    arena_free(&nodes.overflow);
}

typedef struct {
    Arena arena;
    Bytes canonical;
    bool ok;
} Batch;

typedef struct {
    const JsonScan *scan;
    const Scene *scene;
    Batch *batches;
    bool wants_canonical;
} Reading;

static bool read_body(const Reading *reading, size_t index, Batch *batch) {
    const JsonScan *scan = reading->scan;
    const cJSON *node = json_build(scan->text + scan->item_starts.items[index], allocate_node);
    BodyDesc *entry = &reading->scene->entries.items[index];
    Error unused;
    bool ok =
        cJSON_IsObject(node) &&
        fields_read(&ENTRY_TABLE, &(Place){.node = node, .key = ""}, entry, &batch->arena,
                    &unused) &&
        entry_find_materials(entry, reading->scene, &(Place){.node = node, .key = ""}, &unused);
    if (ok && reading->wants_canonical) {
        ARRAY_PUSH(batch->canonical, index ? ',' : '[');
        json_write(node, &batch->canonical);
    }
    release_nodes();
    return ok;
}

static void read_batch(void *context, Piece bodies) {
    const Reading *reading = context;
    Batch batch = {.ok = true};
    for (size_t i = bodies.first; batch.ok && i < bodies.end; i++)
        batch.ok = read_body(reading, i, &batch);
    reading->batches[bodies.index] = batch;
}

bool body_list_read(Pool *pool, const JsonScan *scan, Scene *scene, Bytes *canonical) {
    size_t count = scan->item_starts.count - 1, batch_count = piece_count(count, BODIES_A_BATCH);
    scene->entries.items = arena_new(&scene->arena, count, sizeof(BodyDesc));
    scene->entries.count = count;
    Batch *batches = memory_new(batch_count, sizeof *batches);
    pool_run_pieces(pool, count, BODIES_A_BATCH, read_batch,
                    &(Reading){scan, scene, batches, canonical != NULL});
    bool ok = true;
    for (Batch *batch = batches; batch < batches + batch_count; batch++) {
        ok &= batch->ok;
        arena_adopt(&scene->arena, &batch->arena);
        if (canonical)
            bytes_append(canonical, batch->canonical.items, batch->canonical.count);
        free(batch->canonical.items);
    }
    if (canonical)
        bytes_append(canonical, "]", sizeof "]");
    free(batches);
    return ok;
}
