#include "io/trajectory/raw_trajectory.h"

void recording_free(RawTrajectory *recording) {
    free(recording->name);
    texts_free(&recording->files);
    columns_free(&recording->columns);
    for (size_t i = 0; i < recording->extras.count; i++)
        roster_free(&recording->extras.items[i].words);
    free(recording->extras.items);
    row_store_free(&recording->store);
    free(recording->stretches.items);
    free(recording->snapshots.items);
    free(recording->cells.items);
    roster_free(&recording->ids);
    roster_free(&recording->types);
    free(recording->tracks.items);
    free(recording->last_seen.items);
    free(recording->first_rows.items);
    *recording = (RawTrajectory){0};
}

static void rescale_rows(const RawTrajectory *recording, double *numbers, size_t count) {
    for (Role role = ROLE_X; recording->rescaling != 1 && role <= ROLE_EZ; role++)
        for (size_t i = recording->slot[role]; i && i < count && role_follows_scale(role);
             i += recording->store.width)
            numbers[i] *= recording->rescaling;
}

size_t recording_extra_slot(const RawTrajectory *recording, const char *name) {
    for (size_t i = 0; i < recording->extras.count; i++) {
        const Extra *extra = &recording->extras.items[i];
        if (extra->kind == EXTRA_NUMBERS && strcmp(extra->name, name) == 0)
            return extra->slot;
    }
    return 0;
}

uint32_t recording_row_count(const RawTrajectory *recording, size_t snapshot) {
    uint32_t rows = 0;
    for (uint32_t s = recording->snapshots.items[snapshot];
         s < recording->snapshots.items[snapshot + 1]; s++)
        rows += recording->stretches.items[s].rows;
    return rows;
}

bool recording_load(const RawTrajectory *recording, size_t snapshot, Rows *rows, Error *error) {
    size_t width = recording->store.width;
    ARRAY_RESIZE(*rows, recording_row_count(recording, snapshot) * width);
    double *to = rows->items;
    for (uint32_t s = recording->snapshots.items[snapshot];
         s < recording->snapshots.items[snapshot + 1]; s++) {
        const Stretch *stretch = &recording->stretches.items[s];
        if (!row_store_read(&recording->store, stretch->first_row, stretch->rows, to, error))
            return false;
        to += stretch->rows * width;
    }
    rescale_rows(recording, rows->items, rows->count);
    return true;
}

void recording_rescale(RawTrajectory *recording, double factor) {
    recording->rescaling = factor;
    recording->length_scale *= factor;
    rescale_rows(recording, recording->first_rows.items, recording->first_rows.count);
    Aabb3d *centres = &recording->centres;
    *centres = (Aabb3d){vec3_scale(centres->min, factor), vec3_scale(centres->max, factor)};
    for (size_t i = 0; i < recording->cells.count; i++)
        cell_scale(&recording->cells.items[i], factor);
}
