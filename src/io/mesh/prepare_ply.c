// Checks a PLY file's rows against its header, since assimp repeats the last row of a file that is
// cut short and takes any word for 0. It also keeps the exact positions and per-corner UVs.
#include "core/model/input_limits.h"
#include "io/mesh/ply_header.h"

enum { MAX_HEADER_BYTES = 1 << 20 };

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
        if (row.element->rows > 0 && row.element->end == row.element->first)
            return FAIL(lexer->error, "%s: an element has rows, but no properties", lexer->name);
        for (; row.index < (size_t)row.element->rows; row.index++) {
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
              ply_copy_header(&ply) && check_rows(&ply);
    if (ok && start && input->use != MESH_POINTS)
        bytes_append(&input->text, content->items + start, content->count - start);
    assimp_input_add_file(input, "model.ply", input->text.items, input->text.count);
    free(header.items);
    free(ply.elements.items);
    free(ply.properties.items);
    return ok;
}
