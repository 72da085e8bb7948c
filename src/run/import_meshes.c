#include "run/import_meshes.h"

#include "core/base/path.h"
#include "core/geom/shape_data.h"
#include "io/json/json.h"
#include "io/trajectory/import.h"
#include "run/input_folder.h"
#include "run/shapes.h"

static const Asset *embedded_model(const RawTrajectory *raw, size_t index) {
    return assets_named(&raw->embedded, raw_mesh_files(raw)->names.items[index].text);
}

// An embedded OBJ model with no faces stands for the convex hull of its vertices.
static bool is_hull(const Asset *model) {
    return model && path_has_extension(model->name, ".obj") && model->content.count &&
           !memmem(model->content.items, model->content.count, "\nf ", 3) &&
           !memmem(model->content.items, model->content.count, "\nf\t", 3);
}

// As the run's own assets, they are found before any file, and stored in its keyframes.
static void add_embedded_models(Source *source) {
    const Assets *embedded = &source->import->raw.embedded;
    for (size_t i = 0; i < embedded->files.count; i++) {
        Asset asset = {.name = text_format("%s", embedded->files.items[i].name)};
        ARRAY_COPY(asset.content, embedded->files.items[i].content);
        ARRAY_PUSH(source->desc.assets.files, asset);
    }
}

// The table names it from its own folder, and a scene's files are named from the scene's. The
// caller frees it. NULL if the word means that there is no mesh.
static char *scene_name_of(const Source *source, size_t index) {
    const RawTrajectory *raw = &source->import->raw;
    char *word = text_format("%s", raw_mesh_files(raw)->names.items[index].text);
    if (embedded_model(raw, index))
        return word;
    for (char *at = word; (at = strchr(at, '\\'));)
        *at = '/';
    const char *table = raw->files.items[0];
    int folder = *word == '/' ? 0 : input_folder_length(table),
        shared = input_folder_length(source->desc.name);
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
            meshes[i].shape = is_hull(embedded_model(&import->raw, i)) ? SHAPE_HULL : SHAPE_MESH;
            free(name);
        }
        trajectory->meshes.items = meshes;
        trajectory->meshes.count = files->names.count;
        scene->trajectory = trajectory;
        add_embedded_models(source);
        ok = shapes_load(source, request, progress, error);
        for (size_t i = 0; ok && i < files->names.count; i++)
            ARRAY_PUSH(import->meshes.shapes,
                       meshes[i].shape_data ? shape_with_data(meshes[i].shape, meshes[i].shape_data)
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
        if (source->import->meshes.shapes.items[entry.file].kind == SHAPE_HULL)
            json_add_string(item, "shape", "hull");
        if (entry.type)
            json_add_string(item, "type", entry.type);
    }
    ARRAY_PUSH(*keys, json_assignment("trajectory.meshes", list));
}
