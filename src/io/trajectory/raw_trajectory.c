// Access to the snapshots of a parsed trajectory.
#include "io/trajectory/raw_trajectory.h"

void raw_drop_bodies(RawTrajectory *raw) {
    intern_free(&raw->ids);
    free(raw->bodies.items);
    free(raw->last_seen.items);
    free(raw->first_rows.items);
    memset(&raw->bodies, 0, sizeof raw->bodies);
    memset(&raw->last_seen, 0, sizeof raw->last_seen);
    memset(&raw->first_rows, 0, sizeof raw->first_rows);
}

void raw_trajectory_free(RawTrajectory *raw) {
    free(raw->name);
    text_list_free(&raw->files);
    columns_free(&raw->columns);
    for (size_t i = 0; i < raw->extras.count; i++)
        intern_free(&raw->extras.items[i].words);
    free(raw->extras.items);
    row_store_free(&raw->store);
    free(raw->blocks.items);
    free(raw->snapshots.items);
    free(raw->cells.items);
    free(raw->constants.items);
    intern_free(&raw->types);
    connectivity_free(&raw->connectivity);
    assets_free(&raw->embedded);
    free(raw->source_format);
    raw_drop_bodies(raw);
    *raw = (RawTrajectory){0};
}

RawPlace raw_place(const RawTrajectory *raw, long line) {
    RawPlace place;
    snprintf(place.text, sizeof place.text, "%s%ld",
             raw->format != FORMAT_NUMPY ? ":"
             : raw->has_table_rows       ? ", row "
                                         : ", frame ",
             line);
    return place;
}

static void rescale_rows(const RawTrajectory *raw, double *numbers, size_t count) {
    for (Role role = ROLE_X; raw->rescaling != 1 && role <= ROLE_EZ; role++)
        for (size_t i = raw->slot[role]; i && i < count && role_follows_scale(role);
             i += raw->store.width)
            numbers[i] *= raw->rescaling;
}

static void halve_ellipsoids(const RawTrajectory *raw, double *numbers, size_t count) {
    for (size_t i = raw->slot[ROLE_EX]; i < count; i += raw->store.width)
        for (size_t axis = 0; axis < 3; axis++)
            numbers[i + axis] /= 2;
}

Quat quaternion_reordered(Quat read, QuaternionOrder other) {
    return other == ORDER_WXYZ ? (Quat){read.x, read.y, read.z, read.w}
                               : (Quat){read.z, read.w, read.x, read.y};
}

static void reorder_quaternions(const RawTrajectory *raw, double *numbers, size_t count) {
    for (size_t i = raw->slot[ROLE_QW]; i < count; i += raw->store.width) {
        Quat read = {numbers[i], numbers[i + 1], numbers[i + 2], numbers[i + 3]},
             rotation = quaternion_reordered(read, raw->columns.order);
        memcpy(numbers + i, &rotation, sizeof rotation);
    }
}

void raw_halve_ellipsoids(RawTrajectory *raw) {
    raw->halves_ellipsoids = true;
    halve_ellipsoids(raw, raw->first_rows.items, raw->first_rows.count);
}

void raw_reorder_quaternions(RawTrajectory *raw) {
    raw->reorders_quaternions = true;
    raw->columns.order = raw->columns.order == ORDER_WXYZ ? ORDER_XYZW : ORDER_WXYZ;
    reorder_quaternions(raw, raw->first_rows.items, raw->first_rows.count);
}

size_t raw_extra_slot(const RawTrajectory *raw, const char *name) {
    for (size_t i = 0; i < raw->extras.count; i++) {
        const ExtraColumn *extra = &raw->extras.items[i];
        if (extra->kind == EXTRA_NUMBERS && strcmp(extra->name, name) == 0)
            return extra->slot;
    }
    return 0;
}

const Interner *raw_mesh_files(const RawTrajectory *raw) {
    for (size_t i = 0; i < raw->extras.count; i++) {
        const ExtraColumn *extra = &raw->extras.items[i];
        if (extra->slot == raw->slot[ROLE_MESH] && extra->kind == EXTRA_WORDS)
            return &extra->words;
    }
    return NULL;
}

uint32_t raw_row_count(const RawTrajectory *raw, size_t snapshot) {
    uint32_t rows = 0;
    for (uint32_t s = raw->snapshots.items[snapshot]; s < raw->snapshots.items[snapshot + 1]; s++)
        rows += raw->blocks.items[s].rows;
    return rows;
}

void raw_fill_constants(const RawTrajectory *raw, double *rows, size_t count) {
    size_t width = raw->store.width, slots = raw->constant_slots;
    for (double *row = rows; slots && row < rows + count * width; row += width)
        memcpy(row + width - slots, raw->constants.items + (size_t)*row * slots,
               slots * sizeof *row);
}

bool raw_load_rows(const RawTrajectory *raw, const RowBlock *block, size_t first, size_t count,
                   double *rows, Error *error) {
    if (!row_store_read(&raw->store, block->first_row + first, count, rows, error))
        return false;
    raw_fill_constants(raw, rows, count);
    rescale_rows(raw, rows, count * raw->store.width);
    if (raw->halves_ellipsoids)
        halve_ellipsoids(raw, rows, count * raw->store.width);
    if (raw->reorders_quaternions)
        reorder_quaternions(raw, rows, count * raw->store.width);
    return true;
}

bool raw_load_snapshot(const RawTrajectory *raw, size_t snapshot, RawRows *rows, Error *error) {
    size_t width = raw->store.width;
    ARRAY_RESIZE(*rows, raw_row_count(raw, snapshot) * width);
    double *to = rows->items;
    for (uint32_t s = raw->snapshots.items[snapshot]; s < raw->snapshots.items[snapshot + 1]; s++) {
        const RowBlock *block = &raw->blocks.items[s];
        if (!raw_load_rows(raw, block, 0, block->rows, to, error))
            return false;
        to += block->rows * width;
    }
    return true;
}

void raw_rescale(RawTrajectory *raw, double factor) {
    raw->rescaling = factor;
    raw->length_scale *= factor;
    rescale_rows(raw, raw->first_rows.items, raw->first_rows.count);
    Aabb3d *centres = &raw->centres;
    *centres = (Aabb3d){vec3_scale(centres->min, factor), vec3_scale(centres->max, factor)};
    for (size_t i = 0; i < raw->cells.count; i++)
        cell_scale(&raw->cells.items[i], factor);
}
