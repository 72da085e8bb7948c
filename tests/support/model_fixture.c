#include "tests/support/model_fixture.h"

#include "io/image/png_file.h"
#include "tests/support/check.h"

typedef struct {
    Float3 position, normal;
    Uv uvs[2];
    VertexColor color;
} Vertex;

static void write_quad(FILE *file, const Quad *quad) {
    static const int CORNERS[6][2] = {{0, 0}, {0, 1}, {1, 1}, {0, 0}, {1, 1}, {1, 0}};
    Uv low = quad->top_left, high = quad->bottom_right;
    if (low.u == high.u && low.v == high.v)
        high = (Uv){1, 1};
    for (int k = 0; k < 6; k++) {
        int x = CORNERS[k][0], y = CORNERS[k][1];
        Uv uv = {x ? high.u : low.u, y ? high.v : low.v};
        Vertex vertex = {
            float3_from(vec3_add_scaled(vec3_add_scaled(quad->centre, quad->right, 2 * x - 1),
                                        quad->up, 1 - 2 * y)),
            float3_from(vec3_normalize(vec3_cross(quad->right, quad->up))),
            {uv, {uv.v, uv.u}},
            quad->colors ? quad->colors[x] : (VertexColor){{1, 1, 1}, 1}};
        assert_int_equal(fwrite(&vertex, sizeof vertex, 1, file), 1);
    }
}

static void describe_quad(const Quad *quad, size_t index, Bytes *primitives, Bytes *accessors) {
    static const struct {
        const char *name, *type;
        size_t offset;
    } ATTRIBUTES[] = {{"POSITION", "VEC3", offsetof(Vertex, position)},
                      {"NORMAL", "VEC3", offsetof(Vertex, normal)},
                      {"TEXCOORD_0", "VEC2", offsetof(Vertex, uvs[0])},
                      {"TEXCOORD_1", "VEC2", offsetof(Vertex, uvs[1])},
                      {"COLOR_0", "VEC4", offsetof(Vertex, color)}};
    text_append(primitives, "%s{'material': %d, 'attributes': {", index ? ", " : "",
                quad->material);
    for (size_t k = 0; k < COUNT_OF(ATTRIBUTES); k++) {
        if (k + 1 < COUNT_OF(ATTRIBUTES) || quad->colors)
            text_append(primitives, "%s'%s': %zu", k ? ", " : "", ATTRIBUTES[k].name,
                        index * COUNT_OF(ATTRIBUTES) + k);
        text_append(accessors,
                    "%s{'bufferView': 0, 'byteOffset': %zu, 'componentType': 5126, 'count': 6, "
                    "'type': '%s'}",
                    index + k ? ", " : "", 6 * index * sizeof(Vertex) + ATTRIBUTES[k].offset,
                    ATTRIBUTES[k].type);
    }
    text_append(primitives, "}}");
}

void write_model(const char *path, const Quad *quads, size_t count, char *materials) {
    char *buffer = text_format("%s.bin", path);
    FILE *file = fopen(buffer, "wb");
    check(file, "cannot write %s", buffer);
    Bytes primitives = {0}, accessors = {0};
    for (size_t i = 0; i < count; i++) {
        write_quad(file, &quads[i]);
        describe_quad(&quads[i], i, &primitives, &accessors);
    }
    assert_int_equal(fclose(file), 0);
    size_t bytes = 6 * count * sizeof(Vertex);
    write_scene(
        path,
        json_text(
            "{'asset': {'version': '2.0'}, 'scene': 0, 'scenes': [{'nodes': [0]}], 'nodes': "
            "[{'mesh': 0}], 'meshes': [{'primitives': [%s]}], 'accessors': [%s], 'bufferViews': "
            "[{'buffer': 0, 'byteLength': %zu, 'byteStride': %zu}], 'buffers': [{'uri': '%s', "
            "'byteLength': %zu}], 'materials': [%s], 'images': [{'uri': 'a.png'}, {'uri': "
            "'b.png'}], 'samplers': [{'wrapS': 33071, 'wrapT': 33071}, {'wrapS': 33648, "
            "'wrapT': 33648}, {'magFilter': 9728}], 'textures': [{'source': 0}, {'source': 1}, "
            "{'source': 0, 'sampler': 0}, {'source': 0, 'sampler': 1}, {'source': 0, "
            "'sampler': 2}], 'extensionsUsed': ['KHR_materials_specular', "
            "'KHR_materials_transmission', 'KHR_texture_transform']}",
            (char *)primitives.items, (char *)accessors.items, bytes, sizeof(Vertex), buffer, bytes,
            materials));

    free(primitives.items);
    free(accessors.items);
    free(buffer);
    free(materials);
}

void write_panel(const char *path, char *material) {
    write_model(path, &(Quad)FRONT_QUAD(), 1, material);
}

void write_rgba(const char *path, int width, int height, MapFunction *function) {
    Image image = {0};
    image_reshape(&image, width, height, 4);
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            VertexColor color = function((x + 0.5) / width, (y + 0.5) / height);
            const float values[] = {color.rgb.x, color.rgb.y, color.rgb.z, color.alpha};
            for (int k = 0; k < 4; k++)
                image_row(&image, y)[4 * x + k] = (uint8_t)lroundf(255 * values[k]);
        }
    }
    PngWriter writer = {0};
    Error error;
    assert_ok(png_file_write(&writer, path, &image, (PngMetadata){0}, &error));
    png_writer_free(&writer);
    image_free(&image);
}
