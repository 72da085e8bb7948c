// Packs the face planes of convex hulls for the kernels.
#include "render/accel/hull_planes.h"

enum { LABELS = 4 };

// Greedy graph colouring, so that the denoiser and antialiasing see the edges between faces.
static uint8_t choose_label(const Hull *hull, uint32_t face, const uint8_t *labels) {
    int uses[LABELS] = {0};
    const HullEdge *edges = hull->edges + hull->faces[face].first;
    for (uint32_t i = 0; i < hull->faces[face].count; i++) {
        uint32_t neighbour = hull->edges[edges[i].twin].face;
        if (neighbour < face)
            uses[labels[neighbour]]++;
    }
    int best = 0;
    for (int label = 1; label < LABELS; label++)
        best = uses[label] < uses[best] ? label : best;
    return (uint8_t)best;
}

uint32_t hull_planes_add(HullPlanes *table, const ShapeData *shape_data) {
    const Hull *hull = shape_data->hull;
    size_t first = table->added.count;
    uint32_t pair_count = (hull->face_count + 1) / 2;
    ARRAY_EXTEND(table->added, first + 1 + pair_count);
    HullRecord *records = table->added.items + first;
    records->header.pair_count = (int32_t)pair_count;
    uint8_t labels[MAX_HULL_PLANES] = {0};
    for (uint32_t i = 0; i < 2 * pair_count; i++) {
        uint32_t face = i < hull->face_count ? i : i - 1;
        labels[i] = choose_label(hull, face, labels);
        records->header.labels[i / 2 / PAIRS_PER_LABEL_WORD] |= (uint32_t)labels[i] << 2 * i % 32;
        records[1 + i / 2].planes[i % 2].normal = float3_from(hull->faces[face].normal);
        records[1 + i / 2].planes[i % 2].offset =
            (float)(hull->faces[face].offset / vec3_max_component(shape_data->half));
    }
    return (uint32_t)first;
}

void hull_planes_finish(HullPlanes *table) {
    if (!table->added.count)
        return;
    ALIGNED_RESIZE(table->records, table->added.count);
    memcpy(table->records.items, table->added.items, table->added.count * sizeof(HullRecord));
    free(table->added.items);
    memset(&table->added, 0, sizeof table->added);
}

void hull_planes_free(HullPlanes *table) {
    free(table->added.items);
    free(table->records.storage.items);
    *table = (HullPlanes){0};
}
