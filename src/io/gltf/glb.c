#include "io/gltf/glb.h"

#include "core/base/text.h"

#include <errno.h>
#include <float.h>
#include <unistd.h>

enum { GL_UNSIGNED_SHORT = 5123, GL_UNSIGNED_INT = 5125, GL_FLOAT = 5126 };
enum { NO_TARGET = 0, GL_ARRAY_BUFFER = 34962, GL_ELEMENT_ARRAY_BUFFER = 34963 };
enum { CHUNK_JSON = 0x4e4f534a, CHUNK_BINARY = 0x004e4942, GLB_MAGIC = 0x46546c67 };

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are written as they are held");

bool glb_begin(Glb *glb, const char *name, Error *error) {
    *glb = (Glb){.name = name};
    return output_file_open_scratch(&glb->binary, error);
}

void glb_free(Glb *glb) {
    for (GltfList list = 0; list < GLTF_LISTS; list++)
        free(glb->lists[list].text.items);
    free(glb->extensions.items);
    free(glb->shared.slots);
    output_file_discard(&glb->binary);
}

uint32_t glb_add(Glb *glb, GltfList list, cJSON *object) {
    if (glb->lists[list].count)
        ARRAY_PUSH(glb->lists[list].text, ',');
    json_print_and_delete(object, JSON_CANONICAL, &glb->lists[list].text);
    return glb->lists[list].count++;
}

static uint32_t *find_shared(Glb *glb, GltfList list, uint64_t kind, const void *data,
                             size_t size) {
    return hash_index_at(&glb->shared, hash_combine(hash_bytes(data, size), (Hash){list, kind}));
}

uint32_t glb_add_shared(Glb *glb, GltfList list, cJSON *object) {
    Bytes *text = &glb->lists[list].text;
    size_t old_end = text->count, start = old_end + (old_end > 0);
    uint32_t index = glb_add(glb, list, object);
    uint32_t *known = find_shared(glb, list, 0, text->items + start, text->count - start);
    if (*known == NO_INDEX)
        return *known = index;
    text->count = old_end;
    glb->lists[list].count--;
    return *known;
}

cJSON *glb_extend(Glb *glb, cJSON *object, const char *extension) {
    size_t i = 0;
    while (i < glb->extensions.count && strcmp(glb->extensions.items[i], extension) != 0)
        i++;
    if (i == glb->extensions.count)
        ARRAY_PUSH(glb->extensions, extension);
    cJSON *extensions = cJSON_GetObjectItemCaseSensitive(object, "extensions");
    return cJSON_AddObjectToObject(
        extensions ? extensions : cJSON_AddObjectToObject(object, "extensions"), extension);
}

static size_t padding_after(size_t size) { return (4 - size % 4) % 4; }

static void append_binary(Glb *glb, const void *data, size_t size) {
    glb->has_failed =
        glb->has_failed ||
        (glb->binary_size + size <= GLB_MAX_BYTES &&
         !(output_file_write(&glb->binary, data, size, &glb->failure) &&
           output_file_write(&glb->binary, "\0\0\0", padding_after(size), &glb->failure)));
    glb->binary_size += size + padding_after(size);
}

static uint32_t describe_view(Glb *glb, size_t start, size_t size, int target) {
    cJSON *view = cJSON_CreateObject();
    cJSON_AddNumberToObject(view, "buffer", 0);
    cJSON_AddNumberToObject(view, "byteOffset", (double)start);
    cJSON_AddNumberToObject(view, "byteLength", (double)size);
    if (target != NO_TARGET)
        cJSON_AddNumberToObject(view, "target", target);
    return glb_add(glb, GLTF_BUFFER_VIEWS, view);
}

static void end_keys(Glb *glb) {
    if (glb->keys_start < glb->binary_size)
        describe_view(glb, glb->keys_start, glb->binary_size - glb->keys_start, NO_TARGET);
    glb->keys_start = glb->binary_size;
}

// Stores the data in a view of its own, and makes the object refer to that.
static void add_view(Glb *glb, cJSON *object, const void *data, size_t size, int target) {
    end_keys(glb);
    cJSON_AddNumberToObject(object, "bufferView",
                            describe_view(glb, glb->binary_size, size, target));
    append_binary(glb, data, size);
    glb->keys_start = glb->binary_size;
}

static cJSON *new_accessor(int component_type, size_t elements, size_t components) {
    static const char *const types[] = {NULL, "SCALAR", "VEC2", "VEC3", "VEC4"};
    cJSON *accessor = cJSON_CreateObject();
    cJSON_AddNumberToObject(accessor, "componentType", component_type);
    cJSON_AddNumberToObject(accessor, "count", (double)elements);
    json_add_string(accessor, "type", types[components]);
    return accessor;
}

static void add_bounds(cJSON *accessor, const float *values, size_t elements, size_t floats_each) {
    float min[4] = {FLT_MAX, FLT_MAX, FLT_MAX, FLT_MAX};
    float max[4] = {-FLT_MAX, -FLT_MAX, -FLT_MAX, -FLT_MAX};
    for (size_t i = 0; i < elements; i++) {
        for (size_t k = 0; k < floats_each; k++, values++) {
            min[k] = *values < min[k] ? *values : min[k];
            max[k] = *values > max[k] ? *values : max[k];
        }
    }
    cJSON_AddItemToObject(accessor, "min", cJSON_CreateFloatArray(min, (int)floats_each));
    cJSON_AddItemToObject(accessor, "max", cJSON_CreateFloatArray(max, (int)floats_each));
}

uint32_t glb_add_floats(Glb *glb, AccessorUse use, const float *values, size_t elements,
                        size_t floats_each) {
    size_t size = elements * floats_each * sizeof *values;
    uint32_t *known = find_shared(glb, GLTF_ACCESSORS, 4 * floats_each + use, values, size);
    if (*known != NO_INDEX)
        return *known;
    cJSON *accessor = new_accessor(GL_FLOAT, elements, floats_each);
    if (use == ACCESSOR_POSITIONS || use == ACCESSOR_TIMES)
        add_bounds(accessor, values, elements, floats_each);
    if (use == ACCESSOR_TIMES || use == ACCESSOR_KEYS) {
        cJSON_AddNumberToObject(accessor, "bufferView", glb->lists[GLTF_BUFFER_VIEWS].count);
        cJSON_AddNumberToObject(accessor, "byteOffset",
                                (double)(glb->binary_size - glb->keys_start));
        append_binary(glb, values, size);
    } else {
        add_view(glb, accessor, values, size, GL_ARRAY_BUFFER);
    }
    return *known = glb_add(glb, GLTF_ACCESSORS, accessor);
}

uint32_t glb_add_indices(Glb *glb, const Indices *indices, size_t vertices) {
    size_t count = indices->count;
    uint32_t *known = find_shared(glb, GLTF_ACCESSORS, 0, indices->items, 4 * count);
    if (*known != NO_INDEX)
        return *known;
    bool is_short = vertices <= UINT16_MAX;
    uint16_t *shorts = memory_new(is_short ? count : 0, sizeof *shorts);
    for (size_t i = 0; is_short && i < count; i++)
        shorts[i] = (uint16_t)indices->items[i];
    cJSON *accessor = new_accessor(is_short ? GL_UNSIGNED_SHORT : GL_UNSIGNED_INT, count, 1);
    add_view(glb, accessor, is_short ? (void *)shorts : indices->items, (is_short ? 2 : 4) * count,
             GL_ELEMENT_ARRAY_BUFFER);
    free(shorts);
    return *known = glb_add(glb, GLTF_ACCESSORS, accessor);
}

uint32_t glb_add_image(Glb *glb, const Bytes *content, bool is_jpeg) {
    uint32_t *known = find_shared(glb, GLTF_IMAGES, 0, content->items, content->count);
    if (*known != NO_INDEX)
        return *known;
    cJSON *image = cJSON_CreateObject();
    json_add_string(image, "mimeType", is_jpeg ? "image/jpeg" : "image/png");
    add_view(glb, image, content->items, content->count, NO_TARGET);
    return *known = glb_add(glb, GLTF_IMAGES, image);
}

size_t glb_size(const Glb *glb) {
    size_t size = glb->binary_size;
    for (GltfList list = 0; list < GLTF_LISTS; list++)
        size += glb->lists[list].text.count;
    return size;
}

static bool check_size(const Glb *glb, size_t size, Error *error) {
    return size <= GLB_MAX_BYTES ||
           FAIL(error, "%s: it would be over glTF's limit of 4 GB", glb->name);
}

bool glb_check(const Glb *glb, Error *error) {
    return glb->has_failed ? FAIL(error, "%s", glb->failure.message)
                           : check_size(glb, glb_size(glb), error);
}

// Moves a list that is not empty into the document's text, as a member that follows `separator`.
static void move_list(Glb *glb, GltfList list, const char *separator, const char *key,
                      Bytes *text) {
    Bytes *items = &glb->lists[list].text;
    if (!items->count)
        return;
    text_append(text, "%s\"%s\":[", separator, key);
    bytes_append(text, items->items, items->count);
    text_append(text, "]");
    free(items->items);
    *items = (Bytes){0};
}

// All but the lists.
static cJSON *document_head(const Glb *glb, const char *generator, cJSON *scene) {
    cJSON *head = cJSON_CreateObject(), *asset = cJSON_AddObjectToObject(head, "asset");
    json_add_string(asset, "version", "2.0");
    json_add_string(asset, "generator", generator);
    if (glb->extensions.count)
        json_add_strings(head, "extensionsUsed", glb->extensions.items, glb->extensions.count);
    cJSON_AddNumberToObject(json_append_object(cJSON_AddArrayToObject(head, "buffers")),
                            "byteLength", (double)glb->binary_size);
    cJSON_AddNumberToObject(head, "scene", 0);
    cJSON_AddItemToArray(cJSON_AddArrayToObject(head, "scenes"), scene);
    return head;
}

static void print_document(Glb *glb, const char *generator, cJSON *scene, Bytes *text) {
    static const char *const keys[] = {"nodes",  "cameras",  "meshes",    "materials",  "textures",
                                       "images", "samplers", "accessors", "bufferViews"};
    json_print_and_delete(document_head(glb, generator, scene), JSON_CANONICAL, text);
    text->count--; // reopens the object
    for (GltfList list = 0; list < COUNT_OF(keys); list++)
        move_list(glb, list, ",", keys[list], text);
    if (glb->lists[GLTF_LIGHTS].count) {
        move_list(glb, GLTF_LIGHTS, ",\"extensions\":{\"KHR_lights_punctual\":{", "lights", text);
        text_append(text, "}}");
    }
    if (glb->lists[GLTF_CHANNELS].count) {
        move_list(glb, GLTF_CHANNELS, ",\"animations\":[{\"name\":\"run\",", "channels", text);
        move_list(glb, GLTF_ANIMATION_SAMPLERS, ",", "samplers", text);
        text_append(text, "}]");
    }
    text_append(text, "}%*s", (int)padding_after(text->count + 1), "");
}

static bool copy_binary(Glb *glb, OutputFile *file, Error *error) {
    enum { BLOCK_BYTES = 1 << 20 };
    uint8_t *block = memory_new(BLOCK_BYTES, 1);
    bool ok = output_file_flush(&glb->binary, error);
    for (size_t done = 0; ok && done < glb->binary_size;) {
        ssize_t size = pread(fileno(glb->binary.stream), block, BLOCK_BYTES, (off_t)done);
        ok = size > 0 ? output_file_write(file, block, (size_t)size, error)
                      : FAIL(error, "%s: cannot read: %s", glb->binary.name, strerror(errno));
        done += (size_t)size;
    }
    free(block);
    return ok;
}

bool glb_save(Glb *glb, const char *generator, cJSON *scene, OutputFile *file, Error *error) {
    end_keys(glb);
    append_binary(glb, "", !glb->binary_size); // a buffer may not be empty
    Bytes text = {0};
    print_document(glb, generator, scene, &text);
    uint32_t header[] = {GLB_MAGIC, 2, 0, (uint32_t)text.count, CHUNK_JSON};
    uint32_t binary_header[] = {(uint32_t)glb->binary_size, CHUNK_BINARY};
    size_t size = sizeof header + text.count + sizeof binary_header + glb->binary_size;
    header[2] = (uint32_t)size;
    bool ok = glb_check(glb, error) && check_size(glb, size, error) &&
              output_file_write(file, header, sizeof header, error) &&
              output_file_write(file, text.items, text.count, error) &&
              output_file_write(file, binary_header, sizeof binary_header, error) &&
              copy_binary(glb, file, error);
    free(text.items);
    return ok;
}
