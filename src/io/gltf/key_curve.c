// Keys are chosen as samples arrive, by the cone intersection method (Sklansky and Gonzalez, "Fast
// polygonal approximation of digitized curves", 1980). The last key is always the latest sample.
#include "io/gltf/key_curve.h"

#include "core/base/text.h"

double key_curve_max_turn(double tolerance) { return scalar_pow(250 * tolerance, 1. / 3); }

static Quat quat_at(const float *value) { return (Quat){value[3], value[0], value[1], value[2]}; }

// As a rotation vector, along which slerp is a straight line.
static Vec3 turn_between(const float *from, const float *to) {
    Quat turn = quat_mul(quat_at(to), quat_inverse(quat_at(from)));
    double sine = vec3_length(quat_vector_part(turn));
    return vec3_scale(quat_vector_part(turn), sine > 0 ? 2 * scalar_atan2(sine, turn.w) / sine : 0);
}

// Narrows the cone from the value `from` by the later value `to`, or with `restarts` begins a new
// one. Fails, and spoils the cone, if the line between them is outside it.
static bool narrow_cone(KeyCurve *curve, const float *from, const float *to, bool restarts) {
    bool is_rotation = curve->kind == CURVE_ROTATION;
    Vec3 turn = is_rotation ? turn_between(from, to) : vec3_splat(0);
    double angle = vec3_length(turn), per_second = 1 / ((double)to[-1] - (double)from[-1]);
    if (!restarts && angle * angle * angle > 250 * curve->tolerance)
        return false;
    double margin = curve->tolerance * per_second;
    for (size_t k = 0; k < curve->size - is_rotation; k++) {
        double *low = &curve->slopes[2 * k], *high = low + 1;
        double slope =
            per_second * (is_rotation ? vec3_at(turn, (int)k) : (double)to[k] - (double)from[k]);
        if (!restarts && (slope < *low || slope > *high))
            return false;
        *low = restarts ? slope - margin : scalar_max(*low, slope - margin);
        *high = restarts ? slope + margin : scalar_min(*high, slope + margin);
    }
    return true;
}

static bool values_equal(const KeyCurve *curve, const float *a, const float *b) {
    size_t k = 0;
    while (k < curve->size && a[k] == b[k])
        k++;
    return k == curve->size;
}

void key_curve_add(KeyCurve *curve, double time, const float *value) {
    size_t count = key_curve_count(curve), stride = curve->size + 1;
    ARRAY_RESERVE(curve->keys, (count + 1) * stride);
    float *next = key_curve_value(curve, count), *last = count ? next - stride : NULL;
    next[-1] = (float)time;
    memcpy(next, value, curve->size * sizeof *value);
    if (last &&
        (next[-1] <= last[-1] || (curve->kind == CURVE_STEP && values_equal(curve, last, next))))
        return;
    if (last && curve->kind == CURVE_ROTATION && quat_dot(quat_at(last), quat_at(next)) < 0)
        for (int k = 0; k < 4; k++)
            next[k] = -next[k];
    if (last && curve->kind != CURVE_STEP) {
        if (!curve->slopes)
            curve->slopes = memory_new(2 * curve->size, sizeof *curve->slopes);
        if (count > 1 && narrow_cone(curve, last - stride, next, false)) {
            memcpy(last - 1, next - 1, stride * sizeof *next);
            return;
        }
        narrow_cone(curve, last, next, true);
    }
    curve->keys.count += stride;
}

// A value holds before the first key and after the last.
bool key_curve_finish(KeyCurve *curve) {
    size_t stride = curve->size + 1;
    bool ends_level = curve->slopes != NULL;
    for (size_t k = 0; ends_level && k < curve->size; k++)
        ends_level = curve->slopes[2 * k] <= 0 && curve->slopes[2 * k + 1] >= 0;
    curve->keys.count -= ends_level ? stride : 0;
    free(curve->slopes);
    curve->slopes = NULL;
    if (key_curve_count(curve) > 2 &&
        values_equal(curve, key_curve_value(curve, 0), key_curve_value(curve, 1))) {
        curve->keys.count -= stride;
        memmove(curve->keys.items, curve->keys.items + stride, curve->keys.count * sizeof(float));
    }
    return key_curve_count(curve) > 1;
}

void key_curve_free(KeyCurve *curve) {
    free(curve->keys.items);
    free(curve->slopes);
    *curve = (KeyCurve){curve->kind, curve->size, curve->tolerance};
}

uint32_t key_curve_write(Glb *glb, const KeyCurve *curve, const ValueMap *map) {
    size_t count = key_curve_count(curve), size = map ? map->size : curve->size;
    float *times = memory_new(count * (size + 1), sizeof *times), *values = times + count;
    for (size_t key = 0; key < count; key++) {
        const float *value = key_curve_value(curve, key);
        times[key] = value[-1];
        if (map)
            map->apply(map->context, value, values + key * size);
        else
            memcpy(values + key * size, value, size * sizeof *value);
    }
    size_t floats_each = map && map->is_scalars ? 1 : size;
    cJSON *sampler = cJSON_CreateObject();
    cJSON_AddNumberToObject(sampler, "input", glb_add_floats(glb, ACCESSOR_TIMES, times, count, 1));
    cJSON_AddNumberToObject(
        sampler, "output",
        glb_add_floats(glb, ACCESSOR_KEYS, values, count * size / floats_each, floats_each));
    if (curve->kind == CURVE_STEP)
        json_add_string(sampler, "interpolation", "STEP");
    free(times);
    return glb_add(glb, GLTF_ANIMATION_SAMPLERS, sampler);
}

static void add_channel(Glb *glb, uint32_t sampler, cJSON *target, const char *path) {
    cJSON *channel = cJSON_CreateObject();
    cJSON_AddNumberToObject(channel, "sampler", sampler);
    json_add_string(target, "path", path);
    cJSON_AddItemToObject(channel, "target", target);
    glb_add(glb, GLTF_CHANNELS, channel);
}

void glb_animate_node(Glb *glb, uint32_t sampler, uint32_t node, const char *path) {
    cJSON *target = cJSON_CreateObject();
    cJSON_AddNumberToObject(target, "node", node);
    add_channel(glb, sampler, target, path);
}

void glb_animate_property(Glb *glb, uint32_t sampler, const char *list, uint32_t index,
                          const char *property) {
    cJSON *target = cJSON_CreateObject();
    char *pointer = text_format("/%s/%u/%s", list, index, property);
    json_add_string(glb_extend(glb, target, "KHR_animation_pointer"), "pointer", pointer);
    free(pointer);
    add_channel(glb, sampler, target, "pointer");
}
