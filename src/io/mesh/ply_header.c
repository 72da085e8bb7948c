#include "io/mesh/ply_header.h"

enum { MAX_PROPERTIES = 1000 };

static const PlyType TYPES[] = {
    {"char", "int8", 1, true},           {"uchar", "uint8", 1},
    {"short", "int16", 2, true},         {"ushort", "uint16", 2},
    {"int", "int32", 4, true},           {"uint", "uint32", 4},
    {"float", "float32", 4, true, true}, {"double", "float64", 8, true, true},
};

static const struct {
    const char *element, *property;
    bool is_list;
    PlyRole role;
} ROLES[] = {
    {"vertex", "x", false, ROLE_X},
    {"vertex", "y", false, ROLE_Y},
    {"vertex", "z", false, ROLE_Z},
    {"face", "vertex_indices", true, ROLE_CORNERS},
    {"face", "vertex_index", true, ROLE_CORNERS},
    {"face", "texcoord", true, ROLE_UVS},
    {"face", "texnumber", false, ROLE_IMAGE},
};

static bool read_type(MeshLexer *lexer, const PlyType **type) {
    MeshToken word = mesh_lexer_token(lexer);
    for (*type = TYPES; *type < TYPES + COUNT_OF(TYPES); ++*type)
        if (mesh_token_is(word, (*type)->name) || mesh_token_is(word, (*type)->alias))
            return true;
    lexer->at = word.start;
    return mesh_lexer_expected(lexer, "a type such as float or uchar");
}

static bool copy_property(PlyFile *ply) {
    MeshLexer *lexer = &ply->lexer, ahead = *lexer;
    if (ply->properties.count == MAX_PROPERTIES)
        return mesh_lexer_fail(lexer, "a PLY file may have at most %d properties", MAX_PROPERTIES);
    PlyElement *element = &ply->elements.items[ply->elements.count - 1];
    PlyProperty property = {.role = ROLE_OTHER};
    bool is_list = mesh_token_is(mesh_lexer_token(&ahead), "list");
    lexer->at = is_list ? ahead.at : lexer->at;
    if ((is_list && !read_type(lexer, &property.count_type)) || !read_type(lexer, &property.type))
        return false;
    MeshToken name = mesh_lexer_token(lexer);
    for (size_t i = 0; i < COUNT_OF(ROLES); i++)
        if (mesh_token_is(element->name, ROLES[i].element) &&
            mesh_token_is(name, ROLES[i].property) && is_list == ROLES[i].is_list)
            property.role = ROLES[i].role;
    element->end = ARRAY_PUSH(ply->properties, property) + 1;
    // Scanners write diffuse_red for red. assimp would garble the UVs' list.
    size_t skipped = strncmp(name.start, "diffuse_", 8) == 0 ? 8 : 0;
    text_append(&ply->input->text, "property %s%s %s %.*s%s\n", is_list ? "list " : "",
                is_list ? property.count_type->name : "", property.type->name,
                (int)(name.length - skipped), name.start + skipped,
                property.role == ROLE_UVS ? "_unread" : "");
    return true;
}

static bool copy_element(PlyFile *ply) {
    MeshLexer *lexer = &ply->lexer;
    PlyElement element = {mesh_lexer_token(lexer), 0, ply->properties.count, ply->properties.count};
    if (!mesh_lexer_number(lexer, false, &element.rows))
        return false;
    if (mesh_token_is(element.name, "tristrips") && element.rows > 0)
        return mesh_lexer_fail(lexer, "triangle strips are not read; export them as faces");
    bool is_face = mesh_token_is(element.name, "face"),
         is_vertex = mesh_token_is(element.name, "vertex");
    int limit = is_face ? MAX_MESH_TRIANGLES : MAX_MESH_POINTS;
    if (element.rows < 0 || element.rows > limit || element.rows != floor(element.rows))
        return mesh_lexer_fail(lexer, "a mesh may have from 0 to %d %s, not %.15g", limit,
                               is_face ? "faces" : "vertices", element.rows);
    ARRAY_PUSH(ply->elements, element);
    text_append(&ply->input->text, "element %s %.0f\n",
                is_face     ? "face"
                : is_vertex ? "vertex"
                            : "edge", // which assimp skips
                element.rows);
    return true;
}

static bool copy_header_line(PlyFile *ply, MeshToken keyword) {
    MeshLexer *lexer = &ply->lexer;
    AssimpInput *input = ply->input;
    if (mesh_token_is(keyword, "element"))
        return copy_element(ply);
    if (mesh_token_is(keyword, "property") && ply->elements.count)
        return copy_property(ply);
    if (mesh_token_is(keyword, "comment") &&
        mesh_token_is(mesh_lexer_token(lexer), "TextureFile")) {
        MeshToken path = mesh_lexer_rest(lexer);
        ARRAY_PUSH(input->image_paths, arena_copy_text(input->arena, path.start, path.length));
    }
    // Blender 2.4 and others write free text here.
    return true;
}

bool ply_copy_header(PlyFile *ply) {
    MeshLexer *lexer = &ply->lexer;
    if (!mesh_token_is(mesh_lexer_token(lexer), "ply")) {
        lexer->at = lexer->start;
        return mesh_lexer_expected(lexer, "\"ply\", with which a PLY file starts");
    }
    text_append(&ply->input->text, "ply\nformat %s 1.0\n",
                !ply->at             ? "ascii"
                : ply->is_big_endian ? "binary_big_endian"
                                     : "binary_little_endian");
    // assimp drops a binary file's first byte if it is a line feed, so a row of padding comes
    // first.
    append_word(&ply->input->text, "element edge 1\nproperty uchar padding\n");
    while (*lexer->at) {
        mesh_lexer_next_line(lexer);
        MeshToken keyword = mesh_lexer_token(lexer);
        if (mesh_token_is(keyword, "end_header")) {
            append_word(&ply->input->text, ply->at ? "end_header\n0" : "end_header\n0\n");
            return true;
        }
        if (!copy_header_line(ply, keyword))
            return false;
    }
    return mesh_lexer_expected(lexer, "\"end_header\"");
}
