// STL, as text or binary. Facets' normals are ignored: the order of the corners says the same.
#include "core/base/text_decode.h"
#include "core/model/input_limits.h"
#include "io/mesh/mesh_formats.h"
#include "io/mesh/mesh_polygon.h"
#include "io/mesh/mesh_text.h"

enum { TITLE_BYTES = 80, HEADER_BYTES = 84, FACET_BYTES = 50, VECTOR_BYTES = 12 };
enum { SNIFFED_BYTES = 512 };

static uint32_t little_endian(const uint8_t *at) {
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static double float_at(const uint8_t *at) {
    uint32_t bits = little_endian(at);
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
        size == HEADER_BYTES + (uint64_t)little_endian(bytes + TITLE_BYTES) * FACET_BYTES)
        return true;
    if (!text_wide_encoding(bytes, size))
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
    size_t stated = little_endian(content->items + TITLE_BYTES);
    size_t held = (content->count - HEADER_BYTES) / FACET_BYTES;
    size_t end = HEADER_BYTES + stated * FACET_BYTES;
    // A writer that cannot seek leaves the count at 0.
    *count = !stated && (content->count - HEADER_BYTES) % FACET_BYTES == 0 ? held : stated;
    if (*count > held)
        return FAIL(
            error,
            "%s: triangle %zu, byte %zu: the file ends, but its header promises %zu triangles",
            name, held + 1, content->count, stated);
    if (*count == stated && held > stated &&
        !is_padding(content->items + end, content->count - end))
        return FAIL(error,
                    "%s: byte %zu: the header promises %zu triangles, but the file holds %zu", name,
                    end, stated, held);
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
        Vec3 point = {float_at(at), float_at(at + 4), float_at(at + 8)};
        if (!isfinite(point.x + point.y + point.z))
            return FAIL(error, "%s: triangle %zu, byte %zu: a coordinate is not a finite number",
                        name, i / 3 + 1, offset);
        if (vec3_greatest(vec3_abs(point)) > LARGEST_SIZE)
            return FAIL(error, "%s: triangle %zu, byte %zu: a coordinate is beyond %g", name,
                        i / 3 + 1, offset, LARGEST_SIZE);
        mesh->points.items[i] = point;
        mesh->triangles.items[i / 3].at[i % 3] = (uint32_t)i;
    }
    return true;
}

typedef struct {
    MeshText text;
    Mesh *mesh;
    Indices face;
    Polygon polygon;
} Stl;

// Takes the next word, on this line or a later one, if it is the one given.
static bool take(MeshText *text, const char *keyword) {
    while (!mesh_text_more(text) && *text->at)
        mesh_text_next_line(text);
    const char *start = text->at;
    if (mesh_word_is(mesh_text_word(text), keyword))
        return true;
    text->at = start;
    return false;
}

// Some exporters write "end loop" for "endloop", and so on.
static bool take_end(MeshText *text, const char *keyword) {
    if (take(text, keyword))
        return true;
    const char *start = text->at;
    if (take(text, "end") && take(text, keyword + strlen("end")))
        return true;
    text->at = start;
    return false;
}

static bool read_corners(Stl *stl) {
    MeshText *text = &stl->text;
    Mesh *mesh = stl->mesh;
    for (stl->face.count = 0; take(text, "vertex");) {
        if (stl->face.count == MAX_FACE_CORNERS)
            return mesh_text_fail(text, "a facet may have at most %d corners", MAX_FACE_CORNERS);
        if (mesh->triangles.count + stl->face.count >= MAX_MESH_TRIANGLES + 2)
            return mesh_text_fail(text, "a mesh may have at most %d triangles", MAX_MESH_TRIANGLES);
        Vec3 point;
        if (!mesh_text_point(text, &point))
            return false;
        ARRAY_PUSH(stl->face, (uint32_t)mesh->points.count);
        ARRAY_PUSH(mesh->points, point);
    }
    return stl->face.count >= 3 || mesh_text_expected(text, "\"vertex\"");
}

static bool read_facet(Stl *stl) {
    MeshText *text = &stl->text;
    Vec3 normal;
    if (take(text, "normal") && mesh_text_more(text) && !mesh_text_vector(text, true, &normal))
        return false;
    if (!take(text, "outerloop") && !(take(text, "outer") && take(text, "loop")))
        return mesh_text_expected(text, "\"outer loop\"");
    if (!read_corners(stl))
        return false;
    if (!take_end(text, "endloop"))
        return mesh_text_expected(text, "\"endloop\"");
    if (!take_end(text, "endfacet"))
        return mesh_text_expected(text, "\"endfacet\"");
    const uint32_t *face = stl->face.items;
    polygon_cut(&stl->polygon, stl->mesh->points.items, face, (uint32_t)stl->face.count);
    for (size_t i = 0; i < stl->polygon.triangles.count; i++) {
        const uint32_t *at = stl->polygon.triangles.items[i].at;
        ARRAY_PUSH(stl->mesh->triangles, (Triangle){{face[at[0]], face[at[1]], face[at[2]]}});
    }
    return true;
}

static bool read_solids(Stl *stl) {
    MeshText *text = &stl->text;
    if (!take(text, "solid"))
        return mesh_text_expected(text, "\"solid\", with which a text STL starts");
    do {
        mesh_text_next_line(text); // the rest is a name
        if (take(text, "color"))
            mesh_text_next_line(text);
        while (take(text, "facet"))
            if (!read_facet(stl))
                return false;
        if (!take_end(text, "endsolid"))
            return mesh_text_expected(text, "\"facet\" or \"endsolid\"");
        mesh_text_next_line(text);
    } while (take(text, "solid"));
    if (*text->at)
        return mesh_text_expected(text, "\"solid\" or the end of the file");
    return stl->mesh->triangles.count || mesh_text_fail(text, "the file ends without any facets");
}

bool mesh_read_stl(Bytes *content, const char *name, Mesh *mesh, Error *error) {
    if (is_binary(content))
        return read_binary(content, name, mesh, error);
    Stl stl = {.mesh = mesh};
    bool ok = mesh_text_open(content, name, &stl.text, error) && read_solids(&stl);
    free(stl.face.items);
    polygon_free(&stl.polygon);
    return ok;
}
