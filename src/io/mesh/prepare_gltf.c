// Finds a glTF's buffers, checks its extensions and sizes, and removes what topple does not draw.
#include "core/base/path.h"
#include "core/base/text_decode.h"
#include "io/mesh/gltf_json.h"

// A required extension must start with one of these. Those that only refine a look are
// approximated.
static const char *const KNOWN_EXTENSIONS[] = {"KHR_draco_mesh_compression",
                                               "KHR_mesh_quantization",
                                               "KHR_materials_",
                                               "KHR_texture_",
                                               "EXT_texture_",
                                               "KHR_lights_",
                                               "EXT_lights_",
                                               "KHR_animation_",
                                               "KHR_technique",
                                               "KHR_binary_glTF",
                                               "KHR_xmp"};

typedef struct {
    char magic[4];
    uint32_t version, size;
} GlbHeader;

typedef struct {
    uint32_t size;
    char type[4];
} GlbChunk;

// Borrows the chunk at *offset, and moves past it.
static bool read_chunk(const Bytes *content, size_t *offset, Bytes *payload) {
    GlbChunk chunk;
    if (content->count - *offset < sizeof chunk)
        return false;
    memcpy(&chunk, content->items + *offset, sizeof chunk);
    *offset += sizeof chunk;
    if (content->count - *offset < chunk.size)
        return false;
    *payload = (Bytes){content->items + *offset, chunk.size};
    *offset += chunk.size;
    return true;
}

static bool split_glb(const Bytes *content, GlbHeader header, const char *name, Bytes *text,
                      Bytes *binary, Error *error) {
    size_t offset = sizeof header;
    Bytes json;
    if (header.size > content->count)
        return FAIL(error,
                    "%s: the file is cut short: it has %zu bytes, but its header promises %u", name,
                    content->count, header.size);
    if (!read_chunk(content, &offset, &json) ||
        (header.version > 1 && offset < header.size && !read_chunk(content, &offset, binary)))
        return FAIL(error, "%s: byte %zu: a chunk runs past the end of the file", name, offset);
    while (json.count && !json.items[json.count - 1]) // some exporters pad with zeros
        json.count--;
    ARRAY_COPY(*text, json);
    return true;
}

static bool parse(Bytes *text, AssimpInput *input, Error *error) {
    JsonScan scan = {0};
    bool ok =
        text_decode_unvalidated(text, input->name, error) &&
        json_scan((char *)text->items, input->name, NULL, &scan, error) &&
        (scan.value_lines.count <= MAX_GLTF_VALUES ||
         FAIL(error, "%s: its JSON may have at most %d values", input->name, MAX_GLTF_VALUES));
    if (ok)
        input->json = json_tree(&scan);
    json_scan_free(&scan);
    return ok && (gltf_member(input->json, "asset") ||
                  FAIL(error, "%s: not glTF: it has no \"asset\"", input->name));
}

static bool check_extensions(const AssimpInput *input, Error *error) {
    FOR_EACH_JSON(extension, gltf_member(input->json, "extensionsRequired")) {
        const char *name = cJSON_IsString(extension) ? extension->valuestring : "";
        bool is_known = false;
        for (size_t i = 0; i < COUNT_OF(KNOWN_EXTENSIONS); i++)
            is_known |= strncmp(name, KNOWN_EXTENSIONS[i], strlen(KNOWN_EXTENSIONS[i])) == 0;
        if (!is_known)
            return FAIL(error,
                        "%s: it requires the extension %.200s, which is not read; export it "
                        "again without that",
                        input->name, name);
    }
    return true;
}

static void set_string(cJSON *object, const char *key, const char *string) {
    if (!cJSON_IsObject(object))
        return;
    cJSON_DeleteItemFromObjectCaseSensitive(object, key);
    cJSON_AddStringToObject(object, key, string);
}

static bool find_buffers(AssimpInput *input, Bytes binary, Error *error) {
    FOR_EACH_JSON(buffer, gltf_member(input->json, "buffers")) {
        const char *uri = cJSON_GetStringValue(gltf_member(buffer, "uri"));
        if (uri ? strncmp(uri, "data:", 5) == 0 : !binary.items)
            continue;
        Bytes content = binary;
        if (input->files.count > MAX_GLTF_BUFFERS)
            return FAIL(error, "%s: it may have at most %d buffers", input->name, MAX_GLTF_BUFFERS);
        if (uri && !input->references->find(input->references->context, REFERENCE_BUFFER, uri,
                                            &content, error))
            return FAIL_PREFIXED(error, "%s: ", input->name);
        double size = gltf_number(gltf_member(buffer, "byteLength"), 0);
        if (size > (double)content.count)
            return FAIL(error, "%s: %s is cut short: it has %zu bytes, but should have %.15g",
                        input->name, uri ? uri : "its buffer", content.count, size);
        const char *name = text_format_in_arena(input->arena, "%zu.bin", input->files.count);
        assimp_input_add_file(input, name, content.items, content.count);
        set_string(buffer, "uri", name);
        binary = uri ? binary : (Bytes){0};
    }
    return true;
}

// Each item's name becomes "@INDEX", since assimp reorders them and keeps little but their names.
static void index_list(AssimpInput *input, const char *key, JsonItems *items) {
    const cJSON *list = gltf_member(input->json, key);
    FOR_EACH_JSON(item, cJSON_IsArray(list) ? list : NULL) {
        const char *name = cJSON_GetStringValue(gltf_member(item, "name"));
        bool keeps_name = name && items == &input->materials;
        char *numbered = text_format("@%zu %.200s", items->count, keeps_name ? name : "");
        set_string(item, "name", numbered);
        free(numbered);
        ARRAY_PUSH(*items, item); // NOLINT(bugprone-sizeof-expression): it holds pointers
    }
}

static bool count_primitives(AssimpInput *input, Error *error) {
    for (size_t i = 0; i < input->meshes.count; i++) {
        FOR_EACH_JSON(primitive, gltf_member(input->meshes.items[i], "primitives")) {
            const cJSON *indices =
                gltf_item(&input->accessors, gltf_number(gltf_member(primitive, "indices"), -1));
            const cJSON *positions = gltf_accessor(input, primitive, "POSITION");
            double points = fabs(gltf_number(gltf_member(positions, "count"), 0));
            double corners = fabs(gltf_number(gltf_member(indices, "count"), points));
            bool is_strip = gltf_number(gltf_member(primitive, "mode"), 0) > 4; // or a fan
            input->point_count += points;
            input->triangle_count += is_strip ? scalar_max(corners - 2, 0) : corners / 3;
        }
    }
    if (input->triangle_count > MAX_MESH_TRIANGLES)
        return FAIL(error, "%s: a mesh may have at most %d triangles, not %.15g", input->name,
                    MAX_MESH_TRIANGLES, floor(input->triangle_count));
    return input->point_count <= MAX_MESH_POINTS ||
           FAIL(error, "%s: a mesh may have at most %d vertices, not %.15g", input->name,
                MAX_MESH_POINTS, input->point_count);
}

// A node should have one parent. assimp copies it for each, which can double the count at every
// level. `counts` holds each node's descendants and itself, or -1 while they are being counted.
static double count_nodes(const AssimpInput *input, const cJSON *list, double *counts, int depth) {
    double sum = 0;
    FOR_EACH_JSON(item, list) {
        const cJSON *node = gltf_item(&input->nodes, gltf_number(item, -1));
        double *count = node ? &counts[(size_t)item->valuedouble] : &(double){1};
        if (*count == 0) {
            *count = -1;
            *count = depth == MAX_GLTF_DEPTH
                         ? INFINITY
                         : 1 + count_nodes(input, gltf_member(node, "children"), counts, depth + 1);
        }
        sum += fabs(*count); // assimp reports a cycle
    }
    return sum;
}

static bool check_nodes(const AssimpInput *input, Error *error) {
    double *counts = memory_new(input->nodes.count, sizeof *counts), most = 0;
    FOR_EACH_JSON(scene, gltf_member(input->json, "scenes"))
    most = scalar_max(most, count_nodes(input, gltf_member(scene, "nodes"), counts, 0));
    free(counts);
    return most <= MAX_GLTF_NODES ||
           FAIL(error, "%s: its nodes may place at most %d others, at most %d deep", input->name,
                MAX_GLTF_NODES, MAX_GLTF_DEPTH);
}

static bool has_weight(const cJSON *mesh) {
    FOR_EACH_JSON(weight, gltf_member(mesh, "weights"))
    if (gltf_number(weight, 0) != 0)
        return true;
    return false;
}

// assimp reads only skins that have inverse bind matrices and float weights. Without its skin, a
// mesh stands in its bind pose.
static bool is_skin_readable(const AssimpInput *input, const JsonItems *skins, const cJSON *node) {
    const cJSON *mesh = gltf_item(&input->meshes, gltf_number(gltf_member(node, "mesh"), -1));
    FOR_EACH_JSON(primitive, gltf_member(mesh, "primitives"))
    if (gltf_component_type(gltf_accessor(input, primitive, "WEIGHTS_0")) != GLTF_FLOAT)
        return false;
    const cJSON *skin = gltf_item(skins, gltf_number(gltf_member(node, "skin"), -1));
    return gltf_member(skin, "inverseBindMatrices");
}

static void simplify_nodes(AssimpInput *input) {
    JsonItems skins = {0};
    index_list(input, "skins", &skins);
    bool has_instances = false;
    FOR_EACH_JSON(node, gltf_member(input->json, "nodes")) {
        has_instances |= gltf_extension(node, "EXT_mesh_gpu_instancing") != NULL;
        if (gltf_member(node, "skin") && !is_skin_readable(input, &skins, node))
            cJSON_DeleteItemFromObjectCaseSensitive(node, "skin");
        cJSON_DeleteItemFromObjectCaseSensitive(node, "camera");
        cJSON_DeleteItemFromObjectCaseSensitive(node, "extensions");
        cJSON_DeleteItemFromObjectCaseSensitive(node, "extras");
    }
    free((void *)skins.items);
    if (has_instances)
        assimp_input_warn(input, "EXT_mesh_gpu_instancing is not read, so each of its meshes "
                                 "appears once; export it again without GPU instances");
}

static void simplify(AssimpInput *input) {
    simplify_nodes(input);
    FOR_EACH_JSON(mesh, gltf_member(input->json, "meshes")) {
        FOR_EACH_JSON(primitive, has_weight(mesh) ? NULL : gltf_member(mesh, "primitives"))
        cJSON_DeleteItemFromObjectCaseSensitive(primitive, "targets");
    }
    FOR_EACH_JSON(texture, gltf_member(input->json, "textures")) {
        FOR_EACH_JSON(extension, gltf_member(texture, "extensions")) // WebP, KTX2 and so on
        if (!gltf_member(texture, "source") && gltf_member(extension, "source"))
            cJSON_AddNumberToObject(texture, "source",
                                    gltf_number(gltf_member(extension, "source"), 0));
    }
    cJSON_DeleteItemFromObjectCaseSensitive(input->json, "animations");
}

bool prepare_gltf(Bytes *content, AssimpInput *input, Error *error) {
    GlbHeader header = {0};
    memcpy(&header, content->items, content->count < sizeof header ? 0 : sizeof header);
    bool is_binary = memcmp(header.magic, "glTF", 4) == 0;
    if (!is_binary && path_has_extension(input->name, ".glb") && content->items[0] != '{')
        return FAIL(error, "%s: not a GLB file: it does not start with a \"glTF\" header",
                    input->name);
    Bytes text = {0}, binary = {0};
    // The first version's binary form goes to assimp as it is.
    bool is_whole = is_binary && header.version == 1;
    assimp_input_add_file(input, is_whole ? "model.glb" : "model.gltf", content->items,
                          content->count);
    bool ok = (!is_binary || split_glb(content, header, input->name, &text, &binary, error)) &&
              parse(is_binary ? &text : content, input, error) && check_extensions(input, error) &&
              (is_whole || find_buffers(input, binary, error));
    free(text.items);
    if (!ok || is_whole)
        return ok;
    index_list(input, "nodes", &input->nodes);
    index_list(input, "meshes", &input->meshes);
    index_list(input, "materials", &input->materials);
    index_list(input, "accessors", &input->accessors);
    simplify(input);
    char *printed = memory_require(cJSON_PrintUnformatted(input->json));
    bytes_append(&input->text, printed, strlen(printed));
    cJSON_free(printed);
    input->files.items[0] = (MemoryFile){"model.gltf", input->text.items, input->text.count};
    return check_nodes(input, error) && count_primitives(input, error);
}
