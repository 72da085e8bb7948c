#include "run/import_meshes.h"

#include "core/base/path.h"
#include "core/geom/shape_data.h"
#include "io/json/json.h"
#include "io/trajectory/import.h"
#include "run/shapes.h"

// The table names it from its own folder, and a scene's files are named from the scene's. The
// caller frees it. NULL if the word means that there is no mesh.
static char *scene_name_of(const Source *source, size_t index) {
    const RawTrajectory *raw = &source->import->raw;
    char *word = text_format("%s", raw_mesh_files(raw)->names.items[index].text);
    for (char *at = word; (at = strchr(at, '\\'));)
        *at = '/';
    const char *table = raw->files.items[0];
    int folder = *word == '/' ? 0 : path_dirname_length(table),
        shared = path_dirname_length(source->desc.name);
    if (shared > folder || strncmp(table, source->desc.name, (size_t)shared) != 0)
        shared = 0;
    char *name = sv_index_in(sv_from(word), "none|-|X|nan|NA|null") >= 0
                     ? NULL
                     : text_format("%.*s%s", folder - shared, table + shared, word);
    free(word);
    return name;
}

bool import_meshes_load(Source *source, const SourceRequest *request, Scene *loaded,
                        const Progress *progress, Error *error) {
    Import *import = source->import;
    const Interner *files = raw_mesh_files(&import->raw);
    Scene *scene = &source->desc.scene;
    bool ok = true;
    if (files && files->names.count) {
        Trajectory *trajectory = arena_new(&scene->arena, 1, sizeof *trajectory);
        BodyDesc *meshes = arena_new(&scene->arena, files->names.count, sizeof *meshes);
        for (size_t i = 0; i < files->names.count; i++) {
            char *name = scene_name_of(source, i);
            meshes[i].file = name ? arena_copy_text(&scene->arena, name, strlen(name)) : NULL;
            free(name);
        }
        trajectory->meshes.items = meshes;
        trajectory->meshes.count = files->names.count;
        scene->trajectory = trajectory;
        ok = shapes_load(source, request, progress, error);
        for (size_t i = 0; ok && i < files->names.count; i++)
            ARRAY_PUSH(import->meshes.shapes,
                       meshes[i].shape_data ? shape_with_data(SHAPE_MESH, meshes[i].shape_data)
                                            : (Shape){0});
    }
    *loaded = *scene;
    *scene = (Scene){0};
    if (!ok) {
        Error cause = *error;
        return FAIL(error, "%.1000s. To do without meshes, add --columns 'value=%s'", cause.message,
                    columns_heading(&import->raw.columns, ROLE_MESH)->name);
    }
    import_meshes_prepare(import);
    return true;
}

void import_meshes_suggest(const Source *source, TextList *keys) {
    size_t count = source->import->meshes.entries.names.count;
    if (!count)
        return;
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0; i < count; i++) {
        MeshEntry entry = import_mesh_entry_at(source->import, i);
        cJSON *item = json_append_object(list);
        char *name = scene_name_of(source, entry.file);
        json_add_string(item, "file", name);
        free(name);
        if (entry.type)
            json_add_string(item, "type", entry.type);
    }
    ARRAY_PUSH(*keys, json_assignment("trajectory.meshes", list));
}
