// The `new` command: lists the examples, or writes one out.
#include "cli/command.h"
#include "core/base/embedded_file.h"
#include "core/base/output_file.h"
#include "core/base/path.h"
#include "core/base/suggestion.h"
#include "core/base/text.h"
#include "io/json/json.h"

#define SCENE_EXTENSION ".json"

typedef struct {
    const EmbeddedFile *file;
    char *path;
} FileCopy;

typedef ARRAY(FileCopy) FileCopies;

static bool is_scene(const EmbeddedFile *file) {
    return path_has_extension(file->name, SCENE_EXTENSION) && !strchr(file->name, '/');
}

static void list_scenes(void) {
    for (const EmbeddedFile *file = EXAMPLE_FILES; file->name; file++)
        if (is_scene(file))
            printf("%-17.*s %s\n", (int)(path_extension(file->name) - file->name), file->name,
                   file->summary);
}

// The name may have its extension.
static bool find_scene(const char *name, const EmbeddedFile **found, Error *error) {
    char *wanted =
        text_format("%s%s", name, path_has_extension(name, SCENE_EXTENSION) ? "" : SCENE_EXTENSION);
    Suggestion suggestion = {.word = wanted};
    for (*found = EXAMPLE_FILES; (*found)->name && strcmp((*found)->name, wanted) != 0; ++*found)
        if (is_scene(*found))
            suggestion_offer(&suggestion, (*found)->name);
    free(wanted);
    const char *nearest = suggestion.nearest ? suggestion.nearest : "";
    return (*found)->name ||
           FAIL(error, "there is no example \"%s\"; the nearest is \"%.*s\". topple new lists them",
                name, (int)(path_extension(nearest) - nearest), nearest);
}

// A scene looks for its files beside itself, so they keep their names. The first copy is the scene.
static void add_named_files(const cJSON *node, FileCopies *copies) {
    for (const cJSON *child = node->child; child; child = child->next)
        add_named_files(child, copies);
    const EmbeddedFile *file = EXAMPLE_FILES;
    while (file->name && !(cJSON_IsString(node) && strcmp(file->name, node->valuestring) == 0))
        file++;
    bool is_new = file->name != NULL;
    for (size_t i = 0; i < copies->count; i++)
        is_new &= copies->items[i].file != file;
    const char *scene = copies->items[0].path;
    if (is_new)
        ARRAY_PUSH(*copies,
                   (FileCopy){file, text_format("%.*s%s", (int)(path_basename(scene) - scene),
                                                scene, file->name)});
}

static bool add_dependencies(FileCopies *copies, Error *error) {
    const EmbeddedFile *scene = copies->items[0].file;
    char *text = text_format("%s", (const char *)scene->content);
    cJSON *tree = NULL;
    bool ok = json_parse(text, scene->name, &tree, error);
    if (ok)
        add_named_files(tree, copies);
    cJSON_Delete(tree);
    free(text);
    return ok;
}

// An OwnershipTest. Even a file that -o names may be a scene that the user has worked on.
static bool differs_from_example(const char *path, Error *why) {
    (void)path;
    return FAIL(why, "it differs from the example");
}

static bool claim_copy(FileCopy copy, Error *error) {
    Bytes content = {0};
    bool is_same =
        !path_is_stream(copy.path) && path_read_file(copy.path, copy.file->size, &content, error) &&
        content.count == copy.file->size &&
        (!content.count || memcmp(content.items, copy.file->content, content.count) == 0);
    free(content.items);
    return file_guard_claim(copy.path, is_same ? NULL : differs_from_example, error);
}

static bool write_copies(const Call *call, const FileCopies *copies, Error *error) {
    const FileCopy *scene = copies->items, *end = scene + copies->count;
    bool prints = strcmp(scene->path, "-") == 0;
    if ((prints || path_is_stream(scene->path)) && copies->count > 1)
        return FAIL(error, "this example also needs %s, so give -o a file's name",
                    scene[1].file->name);
    if (prints) {
        fwrite(scene->file->content, 1, scene->file->size, stdout);
        return true;
    }
    if (!command_check_extension(scene->path, SCENE_EXTENSION, error))
        return false;
    for (const FileCopy *copy = scene; copy < end; copy++)
        if (!claim_copy(*copy, error))
            return false;
    for (const FileCopy *copy = scene; copy < end; copy++) {
        if (!output_file_save(copy->path, copy->file->content, copy->file->size, error))
            return false;
        command_announce(call, copy->path);
    }
    return true;
}

static bool execute(Call *call, void *values, Error *error) {
    const GeneralOptions *options = values;
    if (!command_input(call) && options->output)
        return FAIL(error, "name the example to write, as in: topple new house -o mine.json");
    if (!command_input(call)) {
        list_scenes();
        return true;
    }
    const EmbeddedFile *scene;
    if (!find_scene(command_input(call), &scene, error))
        return false;
    FileCopies copies = {0};
    ARRAY_PUSH(copies, (FileCopy){scene, text_format("%s", options->output ? options->output
                                                                           : scene->name)});
    bool ok = add_dependencies(&copies, error) && write_copies(call, &copies, error);
    for (size_t i = 0; i < copies.count; i++)
        free(copies.items[i].path);
    free(copies.items);
    return ok;
}

static const OptionGroup GROUPS[] = {
    {&OUTPUT_OPTIONS},
    {&FORCE_OPTIONS},
    {0},
};

const Command NEW_COMMAND = {
    .name = "new",
    .summary = "list the example scenes, or write one out to start from",
    .usage = "[EXAMPLE [-o EXAMPLE.json]]",
    .description =
        "With no name, lists the examples. With one, writes that scene, and beside it\n"
        "any meshes or scripts that it needs. Only --force replaces a file that differs.",
    .example = "topple new house -o mine.json",
    .inputs = INPUTS_OPTIONAL,
    .options_size = sizeof(GeneralOptions),
    .groups = GROUPS,
    .execute = execute,
};
