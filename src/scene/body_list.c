#include "scene/body_list.h"

#include "scene/material_choice.h"
#include "scene/schema.h"

enum { BODIES_A_BATCH = 2048 };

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
    cJSON *node = json_item_tree(reading->scan, index);
    BodyDesc *entry = &reading->scene->entries.items[index];
    Error unused;
    bool ok =
        cJSON_IsObject(node) &&
        fields_read(&ENTRY_TABLE, &(Place){.node = node, .key = ""}, entry, &batch->arena,
                    &unused) &&
        entry_find_materials(entry, reading->scene, &(Place){.node = node, .key = ""}, &unused);
    if (ok && reading->wants_canonical) {
        ARRAY_PUSH(batch->canonical, index ? ',' : '[');
        json_print(node, JSON_CANONICAL, &batch->canonical);
    }
    cJSON_Delete(node);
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
        ARRAY_PUSH(*canonical, ']');
    free(batches);
    return ok;
}
