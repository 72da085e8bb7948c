#include "tests/support/glb_player.h"

#include "core/base/path.h"
#include "tests/support/check.h"

enum { MAX_VALUES = 64 };

const cJSON *json_at(const cJSON *json, const char *path, ...) {
    char text[256], *rest = text;
    va_list arguments;
    va_start(arguments, path);
    vsnprintf(text, sizeof text, path, arguments);
    va_end(arguments);
    for (const char *step; json && (step = strsep(&rest, "/"));)
        json = cJSON_IsArray(json) ? cJSON_GetArrayItem(json, (int)strtol(step, NULL, 10))
                                   : cJSON_GetObjectItemCaseSensitive(json, step);
    return json;
}

static Bytes view_at(const GlbFile *glb, int index) {
    const cJSON *view = json_at(glb->json, "bufferViews/%d", index);
    Bytes bytes = {glb->file.items + (glb->binary - glb->file.items) +
                       json_index_at(view, "byteOffset"),
                   (size_t)json_index_at(view, "byteLength")};
    assert_true(bytes.items + bytes.count <= glb->file.items + glb->file.count);
    return bytes;
}

static int components_of(const cJSON *accessor) {
    const char *type = cJSON_GetStringValue(json_at(accessor, "type"));
    return strcmp(type, "SCALAR") == 0 ? 1 : type[3] - '0';
}

const float *glb_floats(const GlbFile *glb, int accessor, int *elements) {
    const cJSON *json = json_at(glb->json, "accessors/%d", accessor);
    Bytes view = view_at(glb, json_index_at(json, "bufferView"));
    int offset = json_at(json, "byteOffset") ? json_index_at(json, "byteOffset") : 0;
    *elements = json_index_at(json, "count");
    assert_int_equal(json_index_at(json, "componentType"), 5126);
    assert_true((size_t)(offset + 4 * *elements * components_of(json)) <= view.count);
    return (const float *)(const void *)(view.items + offset);
}

GlbFile glb_file_read(const char *path) {
    GlbFile glb = {0};
    Error error;
    assert_ok(path_read_file(path, SIZE_MAX, &glb.file, &error));
    uint32_t header[5], binary_size;
    memcpy(header, glb.file.items, sizeof header);
    assert_memory_equal(header, "glTF\2\0\0\0", 8);
    assert_int_equal(header[2], glb.file.count);
    assert_int_equal(header[3] % 4, 0);
    glb.json = cJSON_ParseWithLength((const char *)glb.file.items + sizeof header, header[3]);
    check(glb.json, "%s has no valid JSON", path);
    glb.binary = glb.file.items + sizeof header + header[3] + 8;
    memcpy(&binary_size, glb.binary - 8, sizeof binary_size);
    assert_ptr_equal(glb.binary + binary_size, glb.file.items + glb.file.count);
    const cJSON *sampler;
    cJSON_ArrayForEach(sampler, json_at(glb.json, "animations/0/samplers")) {
        int count;
        const float *times = glb_floats(&glb, json_index_at(sampler, "input"), &count);
        for (int key = 0; key < count; key++)
            assert_true(key ? times[key] > times[key - 1] : times[key] >= 0);
    }
    return glb;
}

void glb_file_free(GlbFile *glb) {
    cJSON_Delete(glb->json);
    free(glb->file.items);
}

int glb_node_named(const GlbFile *glb, const char *name) {
    int index = 0;
    const cJSON *node = json_at(glb->json, "nodes/0");
    for (; node && strcmp(cJSON_GetStringValue(json_at(node, "name")), name) != 0;
         node = node->next)
        index++;
    check(node, "no node is named %s", name);
    return index;
}

static const cJSON *sampler_of(const GlbFile *glb, int node, const char *property) {
    const cJSON *channel;
    cJSON_ArrayForEach(channel, json_at(glb->json, "animations/0/channels")) {
        const cJSON *target = cJSON_GetObjectItem(channel, "target");
        if (cJSON_GetNumberValue(cJSON_GetObjectItem(target, "node")) == node &&
            strcmp(cJSON_GetStringValue(json_at(target, "path")), property) == 0)
            return json_at(glb->json, "animations/0/samplers/%d",
                           json_index_at(channel, "sampler"));
    }
    return NULL;
}

int glb_key_count(const GlbFile *glb, int node, const char *property) {
    if (!property)
        return glb_key_count(glb, node, "translation") + glb_key_count(glb, node, "rotation") +
               glb_key_count(glb, node, "scale") + glb_key_count(glb, node, "weights");
    const cJSON *sampler = sampler_of(glb, node, property);
    return sampler ? json_index_at(glb->json, "accessors/%d/count", json_index_at(sampler, "input"))
                   : 0;
}

// Leaves `values` as they are if the node does not have the property.
static void evaluate(const GlbFile *glb, int node, const char *property, double time, int size,
                     double *values) {
    const cJSON *sampler = sampler_of(glb, node, property),
                *constant = json_at(glb->json, "nodes/%d/%s", node, property);
    for (int k = 0; constant && k < size; k++)
        values[k] = json_number_at(constant, "%d", k);
    if (!sampler)
        return;
    int count, key = 0;
    const float *outputs = glb_floats(glb, json_index_at(sampler, "output"), &count);
    const float *times = glb_floats(glb, json_index_at(sampler, "input"), &count);
    while (key + 1 < count && times[key + 1] <= time)
        key++;
    bool holds = key + 1 == count || time < times[0] || json_at(sampler, "interpolation");
    const float *from = outputs + (ptrdiff_t)key * size, *to = holds ? from : from + size;
    double t = holds ? 0 : (time - times[key]) / (times[key + 1] - times[key]), a = 1 - t, b = t;
    if (strcmp(property, "rotation") == 0) {
        double cosine = 0;
        for (int k = 0; k < 4; k++)
            cosine += (double)from[k] * to[k];
        assert_true(cosine > 0);
        double angle = acos(fmin(cosine, 1 - 1e-12));
        a = sin(a * angle) / sin(angle);
        b = sin(b * angle) / sin(angle);
    }
    for (int k = 0; k < size; k++)
        values[k] = a * from[k] + b * to[k];
}

Vec3 glb_scale_at(const GlbFile *glb, int node, double time) {
    double scale[] = {1, 1, 1};
    evaluate(glb, node, "scale", time, 3, scale);
    return (Vec3){scale[0], scale[1], scale[2]};
}

static int parent_of(const GlbFile *glb, int node) {
    int index = 0;
    for (const cJSON *other = json_at(glb->json, "nodes/0"); other; other = other->next, index++) {
        const cJSON *child;
        cJSON_ArrayForEach(child, cJSON_GetObjectItem(other, "children")) {
            if (child->valueint == node)
                return index;
        }
    }
    return -1;
}

// A parent's scale must be the same every way.
static double inherited_scale(const GlbFile *glb, int node, double time) {
    int parent = parent_of(glb, node);
    return parent < 0 ? 1 : glb_scale_at(glb, parent, time).x * inherited_scale(glb, parent, time);
}

Pose glb_pose_at(const GlbFile *glb, int node, double time) {
    double p[] = {0, 0, 0}, q[] = {0, 0, 0, 1};
    evaluate(glb, node, "translation", time, 3, p);
    evaluate(glb, node, "rotation", time, 4, q);
    Pose pose = {vec3_scale((Vec3){p[0], p[1], p[2]}, inherited_scale(glb, node, time)),
                 {q[3], q[0], q[1], q[2]}};
    int parent = parent_of(glb, node);
    return parent < 0 ? pose : pose_compose(glb_pose_at(glb, parent, time), pose);
}

static const cJSON *primitive_of(const GlbFile *glb, int node) {
    return json_at(glb->json, "meshes/%d/primitives/0",
                   json_index_at(glb->json, "nodes/%d/mesh", node));
}

GlbBounds glb_bounds_at(const GlbFile *glb, int node, double time) {
    const cJSON *primitive = primitive_of(glb, node);
    int count, targets = cJSON_GetArraySize(json_at(primitive, "targets"));
    double weights[MAX_VALUES + 1] = {1};
    evaluate(glb, node, "weights", time, targets, weights + 1);
    const float *arrays[MAX_VALUES + 1];
    arrays[0] = glb_floats(glb, json_index_at(primitive, "attributes/POSITION"), &count);
    for (int k = 0; k < targets; k++) {
        assert_in_range(lround(1e6 * weights[k + 1]), 0, 1000000);
        arrays[k + 1] = glb_floats(glb, json_index_at(primitive, "targets/%d/POSITION", k), &count);
    }
    Pose pose = glb_pose_at(glb, node, time);
    Vec3 scale = vec3_scale(glb_scale_at(glb, node, time), inherited_scale(glb, node, time));
    GlbBounds bounds = {vec3_splat(INFINITY), vec3_splat(-INFINITY)};
    for (int i = 0; i < 3 * count; i += 3) {
        Vec3 point = {0};
        for (int k = 0; k <= targets; k++)
            point = vec3_add_scaled(point, (Vec3){arrays[k][i], arrays[k][i + 1], arrays[k][i + 2]},
                                    weights[k]);
        point = pose_world_from_body(pose, vec3_mul(point, scale));
        bounds = (GlbBounds){vec3_min(bounds.min, point), vec3_max(bounds.max, point)};
    }
    return bounds;
}

const cJSON *glb_material_of(const GlbFile *glb, int node) {
    return json_at(glb->json, "materials/%d", json_index_at(primitive_of(glb, node), "material"));
}

Bytes glb_texture_file(const GlbFile *glb, const cJSON *info) {
    check(info, "there is no such texture");
    int image = json_index_at(glb->json, "textures/%d/source", json_index_at(info, "index"));
    return view_at(glb, json_index_at(glb->json, "images/%d/bufferView", image));
}
