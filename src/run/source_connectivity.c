#include "run/source_connectivity.h"

#include "io/tpk/connectivity.h"
#include "io/trajectory/import_connectivity.h"

static void report(const Import *import, ConnectivityKind kind, Model *model) {
    const RawConnectivity *connectivity = &import->raw.connectivity;
    unsigned changes = 0;
    for (size_t k = 1; k < connectivity->changes[kind].count; k++)
        changes |= import_connectivity_change(import, kind, k);
    size_t most = 0;
    for (size_t i = 0; i < connectivity->lists[kind].count; i++)
        if (connectivity->lists[kind].items[i].count > most)
            most = connectivity->lists[kind].items[i].count;
    char *count = text_format("%zu", most);
    model_add_finding(model, (Finding){connectivity_name(kind), count, "file",
                                       changes & LIST_REMESHED
                                           ? "at most; remeshed snapshots are not interpolated"
                                       : changes ? "at most"
                                                 : ""});
    free(count);
}

bool source_connectivity_add(Import *import, Model *model, Error *error) {
    const RawConnectivity *connectivity = &import->raw.connectivity;
    if (!import_connectivity_survey(import, error))
        return false;
    for (ConnectivityKind kind = 0; kind < CONNECTIVITY_KINDS; kind++)
        if (connectivity_has(connectivity, kind))
            report(import, kind, model);
    model->has_stored_bonds = connectivity_has(connectivity, CONNECTIVITY_BONDS);
    model->has_faces = connectivity_has(connectivity, CONNECTIVITY_FACES);
    // Vertices are not solids, so the audit must not count their overlaps.
    for (size_t id = model->bodies.count - import->order.count;
         model->has_faces && id < model->bodies.count; id++)
        model->bodies.items[id].ghost |= model->bodies.items[id].shape.kind == SHAPE_SPHERE;
    return true;
}

bool source_connectivity_write(const Import *import, TpkWriter *writer, Error *error) {
    uint32_t first_id = (uint32_t)(writer->model->bodies.count - import->order.count);
    Indices ids = {0};
    bool ok = true;
    for (ConnectivityKind kind = 0; ok && kind < CONNECTIVITY_KINDS; kind++) {
        unsigned change = import_connectivity_change(import, kind, writer->keyframes);
        ok = !change ||
             (import_connectivity_load(import, kind, writer->keyframes, first_id, &ids, error) &&
              tpk_writer_add_connectivity(writer, kind, &ids, change & LIST_REMESHED, error));
    }
    free(ids.items);
    return ok;
}
