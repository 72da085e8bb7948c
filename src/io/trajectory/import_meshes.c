// The shapes of imported bodies that have meshes, and the unit that their files seem to be in.
#include "core/base/path.h"
#include "io/trajectory/import.h"

// A machine whose largest part is this many times larger than the spread of its joints, and this
// many metres across, was drawn in millimetres.
#define MIN_SIZE_OVER_SPREAD 30
#define MIN_MILLIMETRE_SIZE 10

// They are in the body's first row, whichever row gave them.
static const double *mesh_row(const Import *import, const double *row) {
    return raw_first_row(&import->raw, (size_t)*row);
}

Shape import_mesh_shape(const Import *import, const double *row) {
    const RawTrajectory *raw = &import->raw;
    row = mesh_row(import, row);
    double file = raw_get(raw, row, ROLE_MESH), scale = raw_get(raw, row, ROLE_MESH_SCALE);
    if (isnan(file) || raw_get(raw, row, ROLE_SHAPE) == SHAPE_PLANE)
        return (Shape){0};
    Shape shape = import->meshes.shapes.items[(size_t)file];
    shape.half =
        vec3_scale(shape.half, (scale > 0 ? scale : import->meshes.scale) * raw->length_scale);
    return shape;
}

uint32_t import_mesh_entry(Import *import, const double *row) {
    const RawTrajectory *raw = &import->raw;
    uint64_t type = (uint64_t)(number_or(raw_get(raw, row, ROLE_TYPE), -1) + 1);
    return intern_number(&import->meshes.entries,
                         type << 32 | (uint64_t)raw_get(raw, row, ROLE_MESH));
}

MeshEntry import_mesh_entry_at(const Import *import, size_t index) {
    uint64_t key = import->meshes.entries.names.items[index].key, type = key >> 32;
    return (MeshEntry){(uint32_t)key, type ? import->raw.types.names.items[type - 1].text : NULL};
}

// Only glTF states its unit. A model that comes with the run is in the run's.
static bool seems_in_millimetres(const Import *import) {
    const RawTrajectory *raw = &import->raw;
    double largest = 0, spread = aabb3d_diagonal(raw->centres) / raw->length_scale;
    for (size_t i = 0; i < import->meshes.shapes.count; i++) {
        const char *file = raw_mesh_files(raw)->names.items[i].text;
        if (path_has_extension(file, ".glb") || path_has_extension(file, ".gltf") ||
            assets_named(&raw->embedded, file))
            return false;
        largest = scalar_max(largest, vec3_max_component(import->meshes.shapes.items[i].half));
    }
    return spread > 0 && largest > MIN_SIZE_OVER_SPREAD * spread && largest > MIN_MILLIMETRE_SIZE &&
           !raw->slot[ROLE_MESH_SCALE] && (!raw->length_unit || strcmp(raw->length_unit, "m") == 0);
}

// A lone body that hardly moves, such as a ship at anchor, tells nothing of its unit.
void import_meshes_prepare(Import *import) {
    import->meshes.scale = 1;
    size_t bodies = 0;
    for (size_t rank = 0; import->meshes.shapes.count && rank < import->order.count; rank++) {
        const double *row = raw_first_row(&import->raw, import->order.items[rank]);
        if (import_mesh_shape(import, row).shape_data) {
            import_mesh_entry(import, row);
            bodies++;
        }
    }
    if (bodies > 1 && seems_in_millimetres(import))
        import->meshes.scale = 0.001;
}
