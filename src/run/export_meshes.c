#include "run/export_meshes.h"

#include "core/base/path.h"
#include "io/trajectory/import.h"
#include "scene/trajectory.h"

// NULL if either does not exist.
static char *relative_path(const char *file, const char *folder) {
    char *to = realpath(file, NULL), *base = realpath(folder, NULL);
    Bytes path = {0};
    if (to && base) {
        char *from = text_format("%s/", base[1] ? base : "");
        size_t shared = 0;
        for (size_t i = 0; from[i] && from[i] == to[i]; i++)
            shared = from[i] == '/' ? i + 1 : shared;
        for (const char *at = from + shared; *at; at++)
            text_append(&path, "%s", *at == '/' ? "../" : "");
        text_append(&path, "%s", to + shared);
        free(from);
    }
    free(to);
    free(base);
    return (char *)path.items;
}

// Keyframes do not say where a file was, so it then keeps its name.
TextList export_mesh_files(const RunDesc *desc, const char *output) {
    TextList files = {0};
    char *folder =
        text_format("%.*s.", output ? path_dirname_length(output) : 0, output ? output : "");
    for (size_t i = 0; i < desc->scene.body_descs.count; i++) {
        if (!trajectory_desc_is_mesh(&desc->scene, i))
            continue;
        const char *name = desc->scene.body_descs.items[i].file;
        const Asset *asset = assets_named(&desc->assets, name);
        char *path = asset && asset->path ? relative_path(asset->path, folder) : NULL;
        ARRAY_EXTEND(files, desc->scene.body_descs.count);
        files.items[i] = path ? path : text_format("%s", name);
    }
    free(folder);
    return files;
}

TextList export_table_mesh_files(const RunDesc *desc, const char *output) {
    return model_finding(&desc->model, EMBEDDED_MODELS_TOPIC) ? (TextList){0}
                                                              : export_mesh_files(desc, output);
}

// The scene's name for a file is the table's, after the table's folder.
static bool names_file(const char *word, const char *name) {
    size_t length = strlen(name), own = strlen(word);
    return own <= length && strcmp(name + length - own, word) == 0 &&
           (own == length || name[length - own - 1] == '/');
}

MeshValues export_mesh_values(const RunDesc *desc, const TextList *files) {
    const Model *model = &desc->model;
    MeshValues values = {memory_new(model->values.count, sizeof(ValueColumn))};
    for (size_t k = 0; k < model->values.count; k++)
        values.columns[k] = model->values.items[k];
    static char plain_name[] = "model"; // so that importing does not look for files
    int column = model_find_value(model, "mesh");
    if (column >= 0 && model_finding(model, EMBEDDED_MODELS_TOPIC))
        values.columns[column].name = plain_name;
    if (column < 0 || !files->count)
        return values;
    TextList *labels = &values.columns[column].labels;
    values.words = (char **)memory_new(labels->count, sizeof *values.words);
    for (size_t k = 0; k < labels->count; k++) {
        values.words[k] = labels->items[k];
        size_t shortest = SIZE_MAX;
        for (size_t i = 0; i < files->count; i++) {
            const char *name = desc->scene.body_descs.items[i].file;
            if (files->items[i] && names_file(labels->items[k], name) && strlen(name) < shortest) {
                values.words[k] = files->items[i];
                shortest = strlen(name);
            }
        }
    }
    labels->items = values.words;
    return values;
}
