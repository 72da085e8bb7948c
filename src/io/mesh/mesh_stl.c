// STL parser, ASCII and binary. Facet normals are ignored, since the winding gives the same.
#include "core/base/text_decode.h"
#include "core/model/input_limits.h"
#include "io/mesh/mesh_formats.h"
#include "io/mesh/mesh_lexer.h"
#include "io/mesh/triangulator.h"

#include <endian.h>

enum { TITLE_BYTES = 80, HEADER_BYTES = 84, FACET_BYTES = 50, VECTOR_BYTES = 12 };
enum { SNIFFED_BYTES = 512 };

static uint32_t read_u32(const uint8_t *at) {
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return le32toh(value);
}

static double read_float(const uint8_t *at) {
    uint32_t bits = read_u32(at);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// A binary file's title may start with "solid" too. But its count has a zero byte, and its numbers
// are not text.
static bool is_binary(const Bytes *content) {
    const uint8_t *bytes = content->items;
    size_t size = content->count, sniffed = size < SNIFFED_BYTES ? size : SNIFFED_BYTES;
    if (size >= HEADER_BYTES &&
        size == HEADER_BYTES + (uint64_t)read_u32(bytes + TITLE_BYTES) * FACET_BYTES)
        return true;
    if (!text_utf16_encoding(bytes, size))
        return memchr(bytes, 0, sniffed) && !memmem(bytes, sniffed, "outer loop", 10);
    return !memmem(bytes, sniffed, "f\0a\0c\0e\0t", 9) &&
           !memmem(bytes, sniffed, "F\0A\0C\0E\0T", 9);
}

static bool is_padding(const uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (bytes[i] > ' ')
            return false;
    return true;
}

static bool count_facets(const Bytes *content, const char *name, size_t *count, Error *error) {
    if (content->count < HEADER_BYTES)
        return FAIL(error, "%s: byte %zu: the file ends within a binary STL's header", name,
                    content->count);
    size_t declared = read_u32(content->items + TITLE_BYTES);
    size_t present = (content->count - HEADER_BYTES) / FACET_BYTES;
    size_t end = HEADER_BYTES + declared * FACET_BYTES;
    // A writer that cannot seek leaves the count at 0.
    *count = !declared && (content->count - HEADER_BYTES) % FACET_BYTES == 0 ? present : declared;
    if (*count > present)
        return FAIL(
            error,
            "%s: triangle %zu, byte %zu: the file ends, but its header promises %zu triangles",
            name, present + 1, content->count, declared);
    if (*count == declared && present > declared &&
        !is_padding(content->items + end, content->count - end))
        return FAIL(error,
                    "%s: byte %zu: the header promises %zu triangles, but the file holds %zu", name,
                    end, declared, present);
    if (*count > MAX_MESH_TRIANGLES)
        return FAIL(error, "%s: byte %d: a mesh may have at most %d triangles, not %zu", name,
                    TITLE_BYTES, MAX_MESH_TRIANGLES, *count);
    return *count || FAIL(error, "%s: byte %d: the file has no triangles", name, TITLE_BYTES);
}

static bool read_binary(const Bytes *content, const char *name, Mesh *mesh, Error *error) {
    size_t count;
    if (!count_facets(content, name, &count, error))
        return false;
    ARRAY_RESIZE(mesh->triangles, count);
    ARRAY_RESIZE(mesh->points, 3 * count);
    for (size_t i = 0; i < 3 * count; i++) {
        size_t offset = HEADER_BYTES + i / 3 * FACET_BYTES + (1 + i % 3) * VECTOR_BYTES;
        const uint8_t *at = content->items + offset;
        Vec3 point = {read_float(at), read_float(at + 4), read_float(at + 8)};
        if (!isfinite(point.x + point.y + point.z))
            return FAIL(error, "%s: triangle %zu, byte %zu: a coordinate is not a finite number",
                        name, i / 3 + 1, offset);
        if (vec3_max_component(vec3_abs(point)) > MAX_SIZE)
            return FAIL(error, "%s: triangle %zu, byte %zu: a coordinate is beyond %g", name,
                        i / 3 + 1, offset, MAX_SIZE);
        mesh->points.items[i] = point;
        mesh->triangles.items[i / 3].at[i % 3] = (uint32_t)i;
    }
    return true;
}

typedef struct {
    MeshLexer lexer;
    Mesh *mesh;
    Indices face;
    Triangulator triangulator;
} StlParser;

// Consumes the next token, on this line or a later one, if it is this keyword.
static bool accept(MeshLexer *lexer, const char *keyword) {
    while (!mesh_lexer_more(lexer) && *lexer->at)
        mesh_lexer_next_line(lexer);
    const char *start = lexer->at;
    if (mesh_token_is(mesh_lexer_token(lexer), keyword))
        return true;
    lexer->at = start;
    return false;
}

// Some exporters write "end loop" for "endloop", and so on.
static bool accept_end(MeshLexer *lexer, const char *keyword) {
    if (accept(lexer, keyword))
        return true;
    const char *start = lexer->at;
    if (accept(lexer, "end") && accept(lexer, keyword + strlen("end")))
        return true;
    lexer->at = start;
    return false;
}

static bool read_corners(StlParser *stl) {
    MeshLexer *lexer = &stl->lexer;
    Mesh *mesh = stl->mesh;
    for (stl->face.count = 0; accept(lexer, "vertex");) {
        if (stl->face.count == MAX_FACE_CORNERS)
            return mesh_lexer_fail(lexer, "a facet may have at most %d corners", MAX_FACE_CORNERS);
        if (mesh->triangles.count + stl->face.count >= MAX_MESH_TRIANGLES + 2)
            return mesh_lexer_fail(lexer, "a mesh may have at most %d triangles",
                                   MAX_MESH_TRIANGLES);
        Vec3 point;
        if (!mesh_lexer_point(lexer, &point))
            return false;
        ARRAY_PUSH(stl->face, (uint32_t)mesh->points.count);
        ARRAY_PUSH(mesh->points, point);
    }
    return stl->face.count >= 3 || mesh_lexer_expected(lexer, "\"vertex\"");
}

static bool read_facet(StlParser *stl) {
    MeshLexer *lexer = &stl->lexer;
    Vec3 normal;
    if (accept(lexer, "normal") && mesh_lexer_more(lexer) &&
        !mesh_lexer_vector(lexer, true, &normal))
        return false;
    if (!accept(lexer, "outerloop") && !(accept(lexer, "outer") && accept(lexer, "loop")))
        return mesh_lexer_expected(lexer, "\"outer loop\"");
    if (!read_corners(stl))
        return false;
    if (!accept_end(lexer, "endloop"))
        return mesh_lexer_expected(lexer, "\"endloop\"");
    if (!accept_end(lexer, "endfacet"))
        return mesh_lexer_expected(lexer, "\"endfacet\"");
    const uint32_t *face = stl->face.items;
    triangulator_run(&stl->triangulator, stl->mesh->points.items, face, (uint32_t)stl->face.count);
    for (size_t i = 0; i < stl->triangulator.triangles.count; i++) {
        const uint32_t *at = stl->triangulator.triangles.items[i].at;
        ARRAY_PUSH(stl->mesh->triangles, (Triangle){{face[at[0]], face[at[1]], face[at[2]]}});
    }
    return true;
}

static bool read_solids(StlParser *stl) {
    MeshLexer *lexer = &stl->lexer;
    if (!accept(lexer, "solid"))
        return mesh_lexer_expected(lexer, "\"solid\", with which a text STL starts");
    do {
        mesh_lexer_next_line(lexer); // the rest is a name
        if (accept(lexer, "color"))
            mesh_lexer_next_line(lexer);
        while (accept(lexer, "facet"))
            if (!read_facet(stl))
                return false;
        if (!accept_end(lexer, "endsolid"))
            return mesh_lexer_expected(lexer, "\"facet\" or \"endsolid\"");
        mesh_lexer_next_line(lexer);
    } while (accept(lexer, "solid"));
    if (*lexer->at)
        return mesh_lexer_expected(lexer, "\"solid\" or the end of the file");
    return stl->mesh->triangles.count || mesh_lexer_fail(lexer, "the file ends without any facets");
}

bool mesh_read_stl(Bytes *content, const char *name, Mesh *mesh, Error *error) {
    if (is_binary(content))
        return read_binary(content, name, mesh, error);
    StlParser stl = {.mesh = mesh};
    bool ok = mesh_lexer_open(content, name, &stl.lexer, error) && read_solids(&stl);
    free(stl.face.items);
    triangulator_free(&stl.triangulator);
    return ok;
}
