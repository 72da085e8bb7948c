// Checks an STL file, since assimp reads a text one that is cut short or holds unknown words, and
// takes a binary one for text unless its size is exact.
#include "core/base/text_decode.h"
#include "core/model/input_limits.h"
#include "io/mesh/assimp_input.h"
#include "io/mesh/mesh_lexer.h"
#include "io/mesh/triangulator.h"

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

static bool prepare_binary(Bytes *content, AssimpInput *input, Error *error) {
    size_t count;
    if (!count_facets(content, input->name, &count, error))
        return false;
    for (size_t i = 0; i < 9 * count; i++) {
        size_t offset = HEADER_BYTES + i / 9 * FACET_BYTES + VECTOR_BYTES + i % 9 * sizeof(float);
        double size = fabs(read_float(content->items + offset));
        if (!(size <= MAX_SIZE))
            return FAIL(error, "%s: triangle %zu, byte %zu: a coordinate is %s", input->name,
                        i / 9 + 1, offset, isfinite(size) ? "beyond 1e+09" : "not a finite number");
    }
    memset(content->items, 0, TITLE_BYTES);
    memcpy(content->items + TITLE_BYTES, &(uint32_t){(uint32_t)count}, sizeof(uint32_t));
    input->triangle_count = (double)count;
    assimp_input_add_file(input, "model.stl", content->items, HEADER_BYTES + count * FACET_BYTES);
    return true;
}

typedef enum { OUTSIDE, IN_SOLID, IN_FACET, IN_LOOP, AFTER_LOOP } StlPlace;

static const char *const EXPECTED[] = {
    [OUTSIDE] = "\"solid\", with which a text STL starts",
    [IN_SOLID] = "\"facet\" or \"endsolid\"",
    [IN_FACET] = "\"outer loop\"",
    [IN_LOOP] = "\"vertex\"",
    [AFTER_LOOP] = "\"endfacet\"",
};

// Where each word may stand, and where it leads. Some exporters write "end loop" for "endloop".
static const struct {
    const char *word;
    StlPlace from, to;
} GRAMMAR[] = {
    {"vertex", IN_LOOP, IN_LOOP},    {"endloop", IN_LOOP, AFTER_LOOP},
    {"facet", IN_SOLID, IN_FACET},   {"endfacet", AFTER_LOOP, IN_SOLID},
    {"normal", IN_FACET, IN_FACET},  {"outer", IN_FACET, IN_FACET},
    {"loop", IN_FACET, IN_LOOP},     {"outerloop", IN_FACET, IN_LOOP},
    {"end", IN_LOOP, IN_LOOP},       {"loop", IN_LOOP, AFTER_LOOP},
    {"end", AFTER_LOOP, AFTER_LOOP}, {"facet", AFTER_LOOP, IN_SOLID},
    {"solid", OUTSIDE, IN_SOLID},    {"color", IN_SOLID, IN_SOLID},
    {"endsolid", IN_SOLID, OUTSIDE}, {"end", IN_SOLID, OUTSIDE},
};

typedef struct {
    MeshLexer lexer;
    AssimpInput *input;
    StlPlace place;
    Indices face;
    Triangulator triangulator; // assimp drops a facet's fourth corner
} StlText;

static bool copy_facet(StlText *stl) {
    AssimpInput *input = stl->input;
    if (!assimp_input_count_face(input, stl->face.count, stl->lexer.error))
        return mesh_lexer_locate(&stl->lexer);
    triangulator_run(&stl->triangulator, input->points.items, stl->face.items,
                     (uint32_t)stl->face.count);
    for (size_t i = 0; i < stl->triangulator.triangles.count; i++) {
        append_word(&input->text, "facet normal 0 0 0\n");
        for (int k = 0; k < 3; k++)
            assimp_input_add_point(input, "vertex",
                                   stl->face.items[stl->triangulator.triangles.items[i].at[k]]);
    }
    stl->face.count = 0;
    return true;
}

static bool copy_word(StlText *stl) {
    MeshLexer *lexer = &stl->lexer;
    MeshToken word = mesh_lexer_token(lexer);
    size_t row = 0;
    while (row < COUNT_OF(GRAMMAR) &&
           (GRAMMAR[row].from != stl->place || !mesh_token_is(word, GRAMMAR[row].word)))
        row++;
    if (row == COUNT_OF(GRAMMAR) ||
        (GRAMMAR[row].to == AFTER_LOOP && stl->place == IN_LOOP && stl->face.count < 3)) {
        lexer->at = word.start;
        return mesh_lexer_expected(lexer, EXPECTED[stl->place]);
    }
    StlPlace from = stl->place;
    stl->place = GRAMMAR[row].to;
    if (from <= IN_SOLID && stl->place <= IN_SOLID)
        mesh_lexer_next_line(lexer); // the rest is a name or a colour
    Vec3 point;
    if (mesh_token_is(word, "normal") && mesh_lexer_more(lexer))
        return mesh_lexer_number(lexer, true, &point.x) &&
               mesh_lexer_number(lexer, true, &point.y) && mesh_lexer_number(lexer, true, &point.z);
    if (!mesh_token_is(word, "vertex"))
        return from != IN_LOOP || stl->place != AFTER_LOOP || copy_facet(stl);
    if (!mesh_lexer_point(lexer, &point))
        return false;
    ARRAY_PUSH(stl->face, (uint32_t)ARRAY_PUSH(stl->input->points, point));
    return true;
}

static bool copy_words(StlText *stl) {
    MeshLexer *lexer = &stl->lexer;
    while (*lexer->at) {
        if (!mesh_lexer_more(lexer))
            mesh_lexer_next_line(lexer);
        else if (!copy_word(stl))
            return false;
    }
    if (stl->place != OUTSIDE)
        return mesh_lexer_expected(lexer, EXPECTED[stl->place]);
    return stl->input->points.count || mesh_lexer_fail(lexer, "the file ends without any facets");
}

bool prepare_stl(Bytes *content, AssimpInput *input, Error *error) {
    if (is_binary(content))
        return prepare_binary(content, input, error);
    StlText stl = {.input = input};
    append_word(&input->text, "solid model\n");
    bool ok = mesh_lexer_open(content, input->name, &stl.lexer, error) && copy_words(&stl);
    append_word(&input->text, "endsolid\n");
    assimp_input_add_file(input, "model.stl", input->text.items, input->text.count);
    free(stl.face.items);
    triangulator_free(&stl.triangulator);
    return ok;
}
