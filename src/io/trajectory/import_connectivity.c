// A file's lists count rows, whose order may differ from one snapshot to the next. So they are
// compared by body.
#include "io/trajectory/import_connectivity.h"

static const RowList *list_at(const RawTrajectory *raw, ConnectivityKind kind, size_t snapshot) {
    return connectivity_find(&raw->connectivity, kind, raw->snapshots.items[snapshot]);
}

bool import_connectivity_load(const Import *import, ConnectivityKind kind, size_t snapshot,
                              uint32_t first_id, Indices *ids, Error *error) {
    const RawTrajectory *raw = &import->raw;
    const RowList *list = list_at(raw, kind, snapshot);
    if (list && list->rows_needed > raw_row_count(raw, snapshot))
        return FAIL(error, "%s: the %s of frame %zu do not fit its bodies", raw->name,
                    connectivity_name(kind), snapshot);
    bool has_ids = columns_have(&raw->columns, ROLE_ID);
    RawRows rows = {0};
    bool ok = connectivity_load(&raw->connectivity, kind, list, ids, error) &&
              (!has_ids || raw_load_snapshot(raw, snapshot, &rows, error));
    for (size_t i = 0; ok && i < ids->count; i++) {
        size_t row = ids->items[i],
               body = has_ids ? (size_t)rows.items[row * raw->store.width] : row;
        ids->items[i] = first_id + import->ranks.items[body];
    }
    free(rows.items);
    return ok;
}

// Whether one list is the other with some faces left out, as where elements fail or a surface
// grows.
static bool are_nested(const Indices *a, const Indices *b) {
    const Indices *fewer = a->count < b->count ? a : b, *more = fewer == a ? b : a;
    size_t found = 0;
    for (size_t i = 0; i < more->count && found < fewer->count; i += 3)
        if (memcmp(more->items + i, fewer->items + found, 3 * sizeof *more->items) == 0)
            found += 3;
    return found == fewer->count && 2 * fewer->count >= more->count;
}

// Whether it has a vertex for nearly every corner, so that it is the same whatever it describes.
static bool is_soup(const RowList *list) { return list && list->rows_needed >= 2 * list->count; }

// Once a soup is seen to change, lists that agree do so only by chance.
static void mark_soups(Import *import) {
    RawTrajectory *raw = &import->raw;
    Bytes *changes = &raw->connectivity.changes[CONNECTIVITY_FACES];
    bool ever_changes = false;
    for (size_t k = 1; k < changes->count; k++)
        ever_changes |= changes->items[k] && is_soup(list_at(raw, CONNECTIVITY_FACES, k));
    for (size_t k = 1; ever_changes && k < changes->count; k++) {
        const RowList *list = list_at(raw, CONNECTIVITY_FACES, k);
        if (is_soup(list) && list->count)
            changes->items[k] = LIST_CHANGED | LIST_REMESHED;
    }
}

static bool survey(Import *import, ConnectivityKind kind, Hasher *hasher, Error *error) {
    RawTrajectory *raw = &import->raw;
    Bytes *changes = &raw->connectivity.changes[kind];
    ARRAY_EXTEND(*changes, raw_snapshot_count(raw));
    Indices lists[2] = {0}, *before = lists, *now = lists + 1;
    bool ok = true;
    for (size_t k = 0; ok && k < changes->count; k++) {
        if (k && !columns_have(&raw->columns, ROLE_ID) &&
            list_at(raw, kind, k) == list_at(raw, kind, k - 1))
            continue;
        ok = import_connectivity_load(import, kind, k, 0, now, error);
        size_t size = now->count * sizeof *now->items;
        if (!ok || (now->count == before->count &&
                    (!size || memcmp(now->items, before->items, size) == 0)))
            continue;
        bool is_remeshed = kind == CONNECTIVITY_FACES && k && !are_nested(before, now);
        changes->items[k] = LIST_CHANGED | (is_remeshed ? LIST_REMESHED : 0);
        const uint64_t key[] = {kind, k, size};
        HASHER_ADD(hasher, key);
        hasher_add(hasher, now->items, size);
        Indices *spare = before;
        before = now;
        now = spare;
    }
    free(lists[0].items);
    free(lists[1].items);
    return ok;
}

bool import_connectivity_survey(Import *import, Error *error) {
    RawConnectivity *connectivity = &import->raw.connectivity;
    Hasher hasher = {0};
    for (ConnectivityKind kind = 0; kind < CONNECTIVITY_KINDS; kind++)
        if (connectivity_has(connectivity, kind) && !survey(import, kind, &hasher, error))
            return false;
    mark_soups(import);
    connectivity->hash = hasher_finish(&hasher);
    return true;
}
