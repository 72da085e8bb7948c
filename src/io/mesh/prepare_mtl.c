// Finds an OBJ's material libraries, and respells for assimp the statements that topple draws.
#include "io/mesh/assimp_input.h"
#include "io/mesh/mesh_lexer.h"

// Blender's values for what a material leaves out. No library can set Tf, so it tells the materials
// that are defined from those that assimp makes up.
#define DEFAULTS "Tf 0 0 0\nKd 0.8 0.8 0.8\nKs 0.5 0.5 0.5\nNs 250\nNi 1.5\nillum 2\n"

static const struct {
    const char *keyword;
    int count;
} NUMBERS[] = {{"Kd", 3}, {"Ks", 3}, {"Ke", 3}, {"Ka", 3}, {"Ns", 1},   {"Ni", 1},
               {"d", 1},  {"Tr", 1}, {"Pr", 1}, {"Pm", 1}, {"illum", 1}};

// Blender gives some statements meanings of its own. NULL is a map that is not drawn.
static const struct {
    const char *keyword, *meaning, *in_blender;
} MAPS[] = {
    {"map_Kd", "map_Kd", "map_Kd"}, {"map_d", "map_d", "map_d"},
    {"map_Ke", "map_Ke", "map_Ke"}, {"map_emissive", "map_Ke", "map_Ke"},
    {"map_Pr", "map_Pr", "map_Pr"}, {"map_Ns", NULL, "map_Pr"},
    {"map_Pm", "map_Pm", "map_Pm"}, {"map_refl", NULL, "map_Pm"},
    {"refl", NULL, "map_Pm"},       {"norm", "norm", "norm"},
    {"map_Kn", "norm", "norm"},     {"map_normal", "norm", "norm"},
    {"map_Bump", "bump", "norm"},   {"bump", "bump", "bump"},
};

typedef struct {
    MeshLexer lexer;
    AssimpInput *input;
    const char *path;
    bool is_from_blender, has_material, has_dissolve;
} MtlText;

// One number stands for a grey.
static bool copy_numbers(MeshLexer *lexer, const char *keyword, int count, Bytes *text) {
    double numbers[3] = {0};
    for (int i = 0; i < count; i++) {
        numbers[i] = numbers[0];
        if ((!i || mesh_lexer_more(lexer)) && !mesh_lexer_number(lexer, false, &numbers[i]))
            return false;
    }
    text_append(text, "%s %.9g %.9g %.9g\n", keyword, numbers[0], numbers[1], numbers[2]);
    return true;
}

// assimp drops most of a map's options, so it is given "|FOLDER|OPTIONS FILE" as the file's name.
static void copy_map(MtlText *mtl, const char *keyword) {
    MeshToken rest = mesh_lexer_rest(&mtl->lexer);
    int folder = (int)strlen(mtl->path);
    while (folder && !strchr("/\\", mtl->path[folder - 1]))
        folder--;
    if (keyword && rest.length)
        text_append(&mtl->input->mtl_text, "%s |%.*s|%.*s\n", keyword, folder, mtl->path,
                    (int)rest.length, rest.start);
}

static void copy_statement(MtlText *mtl) {
    MeshLexer *lexer = &mtl->lexer;
    Bytes *text = &mtl->input->mtl_text;
    MeshToken keyword = mesh_lexer_token(lexer);
    if (mesh_token_is(keyword, "newmtl")) {
        MeshToken name = mesh_lexer_rest(lexer);
        text_append(text, "newmtl %.*s\n" DEFAULTS, (int)name.length, name.start);
        mtl->has_material = true;
        mtl->has_dissolve = false;
    }
    // Exporters disagree on which way Tr runs, so d comes first.
    mtl->has_dissolve |= mesh_token_is(keyword, "d");
    if (!mtl->has_material || (mtl->has_dissolve && mesh_token_is(keyword, "Tr")))
        return;
    for (size_t i = 0; i < COUNT_OF(NUMBERS); i++)
        if (mesh_token_is(keyword, NUMBERS[i].keyword) &&
            !copy_numbers(lexer, NUMBERS[i].keyword, NUMBERS[i].count, text))
            assimp_input_warn(mtl->input, "%s; the line is ignored", lexer->error->message);
    for (size_t i = 0; i < COUNT_OF(MAPS); i++)
        if (mesh_token_is(keyword, MAPS[i].keyword))
            copy_map(mtl, mtl->is_from_blender ? MAPS[i].in_blender : MAPS[i].meaning);
}

static void copy_library(const char *path, AssimpInput *input) {
    for (size_t i = 0; i < input->libraries.count; i++)
        if (strcmp(input->libraries.items[i], path) == 0)
            return;
    if (input->libraries.count == MAX_MESH_LIBRARIES) {
        assimp_input_warn(input, "%s is ignored: the limit is %d MTL files", path,
                          MAX_MESH_LIBRARIES);
        return;
    }
    ARRAY_PUSH(input->libraries, path);
    Error why;
    Bytes found = {0}, content = {0};
    MtlText mtl = {.input = input, .path = path};
    bool ok =
        input->references->find(input->references->context, REFERENCE_MTL, path, &found, &why);
    ARRAY_COPY(content, found);
    if (ok && mesh_lexer_open(&content, path, &mtl.lexer, &why)) {
        mtl.is_from_blender = strncmp(mtl.lexer.at, "# Blender", strlen("# Blender")) == 0;
        for (; *mtl.lexer.at; mesh_lexer_next_line(&mtl.lexer), mtl.lexer.decimal_mark = 0)
            copy_statement(&mtl);
    } else {
        assimp_input_warn(input, "%s, so its materials are left out", why.message);
    }
    free(content.items);
}

// Spaces may part several names, or be in one.
void prepare_mtl(const char *paths, AssimpInput *input) {
    while (*paths) {
        const char *end = paths;
        while ((end = strcasestr(end, ".mtl")) && !strchr(" \t", end[4]))
            end += 4;
        size_t length = end ? (size_t)(end + 4 - paths) : strlen(paths);
        copy_library(arena_copy_text(input->arena, paths, length), input);
        paths += length + strspn(paths + length, " \t");
        if (*paths == '#')
            return;
    }
}
