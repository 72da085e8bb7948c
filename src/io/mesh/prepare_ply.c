// Checks a PLY file's rows against its header, since assimp repeats the last row of a file that is
// cut short and takes any word for 0. It also keeps the exact positions and per-corner UVs.
#include "core/base/text_decode.h"
#include "core/model/input_limits.h"
#include "io/mesh/assimp_input.h"
#include "io/mesh/mesh_lexer.h"

enum { MAX_HEADER_BYTES = 1 << 20, MAX_PROPERTIES = 1000 };

typedef struct {
    const char *name, *alias;
    int size;
    bool is_signed, is_real;
} PlyType;

static const PlyType TYPES[] = {
    {"char", "int8", 1, true},           {"uchar", "uint8", 1},
    {"short", "int16", 2, true},         {"ushort", "uint16", 2},
    {"int", "int32", 4, true},           {"uint", "uint32", 4},
    {"float", "float32", 4, true, true}, {"double", "float64", 8, true, true},
};

typedef enum { ROLE_X, ROLE_Y, ROLE_Z, ROLE_CORNERS, ROLE_UVS, ROLE_IMAGE, ROLE_OTHER } PlyRole;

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

typedef struct {
    const PlyType *type, *count_type; // a list has both
    PlyRole role;
} PlyProperty;

typedef struct {
    MeshToken name;
    double rows;
    size_t first, end; // of its properties
} PlyElement;

typedef struct {
    MeshLexer lexer;
    AssimpInput *input;
    const uint8_t *at, *end; // of a binary file's rows; NULL in a text file
    bool is_big_endian;
    ARRAY(PlyElement) elements;
    ARRAY(PlyProperty) properties;
} PlyFile;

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

static bool copy_header(PlyFile *ply) {
    MeshLexer *lexer = &ply->lexer;
    if (!mesh_token_is(mesh_lexer_token(lexer), "ply")) {
        lexer->at = lexer->start;
        return mesh_lexer_expected(lexer, "\"ply\", with which a PLY file starts");
    }
    text_append(&ply->input->text, "ply\nformat %s 1.0\n",
                !ply->at             ? "ascii"
                : ply->is_big_endian ? "binary_big_endian"
                                     : "binary_little_endian");
    while (*lexer->at) {
        mesh_lexer_next_line(lexer);
        MeshToken keyword = mesh_lexer_token(lexer);
        if (mesh_token_is(keyword, "end_header")) {
            append_word(&ply->input->text, "end_header\n");
            return true;
        }
        if (!copy_header_line(ply, keyword))
            return false;
    }
    return mesh_lexer_expected(lexer, "\"end_header\"");
}

// Puts the place in front of a message.
static bool locate(const PlyFile *ply, const PlyElement *element, size_t row) {
    return ply->at ? FAIL_PREFIXED(ply->lexer.error, "%s: %.*s %zu: ", ply->input->name,
                                   (int)element->name.length, element->name.start, row + 1)
                   : mesh_lexer_locate(&ply->lexer);
}

static double decode(const uint8_t *bytes, const PlyType *type, bool is_big_endian) {
    union {
        uint64_t bits;
        float single;
        double real;
    } value = {0};
    for (int i = 0; i < type->size; i++)
        value.bits = value.bits << 8 | bytes[is_big_endian ? i : type->size - 1 - i];
    if (type->is_real)
        return type->size == 4 ? value.single : value.real;
    int64_t sign = type->is_signed ? INT64_C(1) << (8 * type->size - 1) : 0;
    return (double)(((int64_t)value.bits ^ sign) - sign);
}

typedef struct {
    const PlyElement *element;
    size_t index;
} PlyRow;

static bool read_value(PlyFile *ply, PlyRow row, const PlyType *type, bool allow_nan,
                       double *value) {
    MeshLexer *lexer = &ply->lexer;
    if (ply->at && ply->end - ply->at < type->size) {
        error_set(lexer->error, "the file ends, but its header promises %.0f", row.element->rows);
        return locate(ply, row.element, row.index);
    }
    if (ply->at) {
        *value = decode(ply->at, type, ply->is_big_endian);
        ply->at += type->size;
        return true;
    }
    MeshLexer start = *lexer;
    if (!mesh_lexer_number(lexer, allow_nan, value))
        return false;
    if (type->is_real)
        return mesh_lexer_copy_number(&start, &ply->input->text);
    if (*value != floor(*value) || fabs(*value) > UINT32_MAX)
        return mesh_lexer_expected(&start, "a whole number");
    append_word(&ply->input->text, *value < 0 && type->is_signed ? " " : "");
    append_integer(&ply->input->text, *value < 0 && type->is_signed ? '-' : ' ',
                   (uint32_t)fabs(*value));
    return true;
}

static bool keep_value(AssimpInput *input, PlyRole role, size_t row, size_t item, double value,
                       Error *error) {
    if (role <= ROLE_Z) {
        ARRAY_EXTEND(input->points, row + 1);
        Vec3 *point = &input->points.items[row];
        *(role == ROLE_X ? &point->x : role == ROLE_Y ? &point->y : &point->z) = value;
        return fabs(value) <= MAX_SIZE ||
               FAIL(error, "a coordinate is %s",
                    isfinite(value) ? "beyond 1e+09" : "not a finite number");
    }
    if (role == ROLE_CORNERS && !(value >= 0 && value < (double)input->points.count))
        return FAIL(error, "there is no vertex %.0f; the file has %zu, counted from 0", value,
                    input->points.count);
    if (role == ROLE_UVS && item % 2 == 0)
        ARRAY_PUSH(input->corner_uvs, (Uv){(float)value, 0});
    if (role == ROLE_UVS && item % 2)
        input->corner_uvs.items[input->corner_uvs.count - 1].v = (float)(1 - value);
    if (role == ROLE_IMAGE)
        ARRAY_PUSH(input->face_images, value >= 0 && value < INT32_MAX ? (uint32_t)value : 0);
    return true;
}

static bool check_row(PlyFile *ply, PlyRow row) {
    AssimpInput *input = ply->input;
    Error *error = ply->lexer.error;
    size_t first_uv = input->corner_uvs.count, corners = 0;
    bool has_uvs = false;
    for (size_t i = row.element->first; i < row.element->end; i++) {
        PlyProperty property = ply->properties.items[i];
        double count = 1, value;
        if (property.count_type && !read_value(ply, row, property.count_type, false, &count))
            return false;
        if (!(count >= 0 && count <= 2 * MAX_FACE_CORNERS)) {
            error_set(error, "a face may have at most %d corners", MAX_FACE_CORNERS);
            return locate(ply, row.element, row.index);
        }
        corners = property.role == ROLE_CORNERS ? (size_t)count : corners;
        has_uvs |= property.role == ROLE_UVS;
        for (size_t item = 0; item < (size_t)count; item++) {
            if (!read_value(ply, row, property.type, property.role > ROLE_CORNERS, &value))
                return false;
            if (!keep_value(input, property.role, row.index, item, value, error))
                return locate(ply, row.element, row.index);
        }
    }
    if (has_uvs) {
        ARRAY_EXTEND(input->corner_uvs, first_uv + corners);
        input->corner_uvs.count = first_uv + corners;
    }
    return corners < 3 || assimp_input_count_face(input, corners, error) ||
           locate(ply, row.element, row.index);
}

static bool check_rows(PlyFile *ply) {
    MeshLexer *lexer = &ply->lexer;
    for (size_t i = 0; i < ply->elements.count; i++) {
        PlyRow row = {&ply->elements.items[i], 0};
        for (; row.index < (size_t)row.element->rows && row.element->end > row.element->first;
             row.index++) {
            if (!ply->at && mesh_lexer_more(lexer))
                return mesh_lexer_expected(lexer, "the line to end, as the header says");
            while (!ply->at && *lexer->at && !mesh_lexer_more(lexer))
                mesh_lexer_next_line(lexer);
            if (!check_row(ply, row))
                return false;
            if (!ply->at)
                append_word(&ply->input->text, "\n");
        }
    }
    return ply->input->triangle_count > 0 || ply->input->use == MESH_POINTS ||
           FAIL(lexer->error, "%s: the file has no faces; a \"hull\" can be made of its points",
                lexer->name);
}

// Returns where a binary file's rows start, or 0 for any other file.
static size_t find_binary_rows(const Bytes *content, bool *is_big_endian) {
    const uint8_t *bytes = content->items;
    size_t size = content->count < MAX_HEADER_BYTES ? content->count : MAX_HEADER_BYTES;
    const uint8_t *end = memmem(bytes, size, "\nend_header", 11);
    if (!end || !memmem(bytes, (size_t)(end - bytes), "\nformat binary_", 15))
        return 0;
    *is_big_endian = memmem(bytes, (size_t)(end - bytes), "\nformat binary_big", 18);
    end = memchr(end + 1, '\n', (size_t)(bytes + size - end - 1));
    return end ? (size_t)(end + 1 - bytes) : 0;
}

bool prepare_ply(Bytes *content, AssimpInput *input, Error *error) {
    PlyFile ply = {.input = input};
    size_t start = find_binary_rows(content, &ply.is_big_endian);
    Bytes header = {0};
    if (start) {
        bytes_append(&header, content->items, start);
        ply.at = content->items + start;
        ply.end = content->items + content->count;
    }
    bool ok = mesh_lexer_open(start ? &header : content, input->name, &ply.lexer, error) &&
              copy_header(&ply) && check_rows(&ply);
    if (ok && start && input->use != MESH_POINTS)
        bytes_append(&input->text, content->items + start, content->count - start);
    assimp_input_add_file(input, "model.ply", input->text.items, input->text.count);
    free(header.items);
    free(ply.elements.items);
    free(ply.properties.items);
    return ok;
}
