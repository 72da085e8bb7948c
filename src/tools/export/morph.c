// Each mode is found by power iteration from the sample that is worst fitted so far, and is then
// removed from all the samples.
#include "tools/export/morph.h"

enum { POWER_ITERATIONS = 2 };

Morph morph_make(const Float3 *rest, size_t size, double tolerance, size_t max_samples) {
    Morph morph = {size, tolerance, memory_new(size, sizeof *rest), .max_samples = max_samples,
                   .stride = 1};
    memcpy(morph.rest, rest, size * sizeof *rest);
    return morph;
}

void morph_free(Morph *morph) {
    free(morph->rest);
    free(morph->samples.items);
    free(morph->modes.items);
    free(morph->targets.items);
    key_curve_free(&morph->amplitudes);
}

static void displace(const Morph *morph, const Float3 *points, float *displacement) {
    for (size_t i = 0; i < morph->size; i++, displacement += 3) {
        displacement[0] = points[i].x - morph->rest[i].x;
        displacement[1] = points[i].y - morph->rest[i].y;
        displacement[2] = points[i].z - morph->rest[i].z;
    }
}

static double dot(const float *a, const float *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (double)a[i] * (double)b[i];
    return sum;
}

static void add_scaled(float *to, const float *from, double scale, size_t count) {
    for (size_t i = 0; i < count; i++)
        to[i] += from[i] * (float)scale;
}

static double greatest_distance(const float *displacement, size_t count) {
    double square = 0;
    for (size_t i = 0; i < count; i += 3)
        square = scalar_max(square, dot(displacement + i, displacement + i, 3));
    return sqrt(square);
}

void morph_learn(Morph *morph, const Float3 *points) {
    size_t floats = 3 * morph->size, count = morph->samples.count / floats;
    ARRAY_RESERVE(morph->samples, (count + 1) * floats);
    float *samples = morph->samples.items, *next = samples + count * floats;
    displace(morph, points, next);
    if (greatest_distance(next, floats) <= morph->tolerance || morph->seen++ % morph->stride)
        return;
    if (++count > morph->max_samples) {
        count = (count + 1) / 2;
        morph->stride *= 2;
        for (size_t i = 1; i < count; i++)
            memcpy(samples + i * floats, samples + 2 * i * floats, floats * sizeof *samples);
    }
    morph->samples.count = count * floats;
}

// NULL if all are within the tolerance.
static const float *worst_sample(const Morph *morph) {
    const float *worst = NULL;
    double most = morph->tolerance;
    for (size_t at = 0; at < morph->samples.count; at += 3 * morph->size) {
        double distance = greatest_distance(morph->samples.items + at, 3 * morph->size);
        worst = distance > most ? morph->samples.items + at : worst;
        most = scalar_max(most, distance);
    }
    return worst;
}

static void set_scaled_to_unit(float *to, const float *from, size_t count) {
    double distance = greatest_distance(from, count);
    for (size_t i = 0; i < count; i++)
        to[i] = (float)((double)from[i] / distance);
}

// Returns the amplitude that it removed.
static double remove_mode(float *displacement, const float *mode, size_t count) {
    double amplitude = dot(displacement, mode, count) / dot(mode, mode, count);
    add_scaled(displacement, mode, -amplitude, count);
    return amplitude;
}

void morph_fit(Morph *morph) {
    size_t floats = 3 * morph->size, count = 0;
    float *sum = memory_new(floats, sizeof *sum), *samples = morph->samples.items;
    for (const float *worst; count < MAX_MODES && (worst = worst_sample(morph)); count++) {
        ARRAY_RESIZE(morph->modes, (count + 1) * floats);
        float *mode = morph->modes.items + count * floats;
        set_scaled_to_unit(mode, worst, floats);
        for (int iteration = 0; iteration < POWER_ITERATIONS; iteration++) {
            memset(sum, 0, floats * sizeof *sum);
            for (size_t at = 0; at < morph->samples.count; at += floats)
                add_scaled(sum, samples + at, dot(samples + at, mode, floats), floats);
            set_scaled_to_unit(mode, sum, floats);
        }
        for (size_t at = 0; at < morph->samples.count; at += floats)
            remove_mode(samples + at, mode, floats);
    }
    free(sum);
    free(samples);
    memset(&morph->samples, 0, sizeof morph->samples);
    morph->amplitudes = (KeyCurve){CURVE_LINEAR, count, morph->tolerance / 4};
}

void morph_follow(Morph *morph, double file_time, const Float3 *points) {
    size_t floats = 3 * morph->size;
    float *residual = memory_new(floats, sizeof *residual), amplitudes[MAX_MODES];
    displace(morph, points, residual);
    for (size_t k = 0; k < morph->amplitudes.size; k++)
        amplitudes[k] = (float)remove_mode(residual, morph->modes.items + k * floats, floats);
    morph->error = scalar_max(morph->error, greatest_distance(residual, floats));
    if (morph->amplitudes.size)
        key_curve_add(&morph->amplitudes, file_time, amplitudes);
    free(residual);
}

static void weights_from_amplitudes(const void *context, const float *amplitudes, float *weights) {
    const Morph *morph = context;
    for (size_t i = 0; i < morph->targets.count; i++) {
        MorphTarget target = morph->targets.items[i];
        weights[i] = fmaxf(amplitudes[target.mode] / target.amplitude, 0) + 0.0f;
    }
}

void morph_finish(Morph *morph, Glb *glb) {
    KeyCurve *curve = &morph->amplitudes;
    key_curve_finish(curve);
    for (size_t i = 0; i < 2 * curve->size; i++) {
        float sign = i % 2 ? -1 : 1, most = 0;
        for (size_t key = 0; key < key_curve_count(curve); key++)
            most = fmaxf(most, sign * key_curve_value(curve, key)[i / 2]);
        if ((double)most > curve->tolerance)
            ARRAY_PUSH(morph->targets, (MorphTarget){i / 2, sign * most});
    }
    if (morph->targets.count)
        morph->sampler = key_curve_write(
            glb, curve, &(ValueMap){morph->targets.count, true, weights_from_amplitudes, morph});
}

void morph_target_points(const Morph *morph, size_t target, Float3 *points) {
    MorphTarget chosen = morph->targets.items[target];
    const float *mode = morph->modes.items + 3 * morph->size * chosen.mode;
    for (size_t i = 0; i < morph->size; i++, mode += 3)
        points[i] = float3_from(vec3_add_scaled(
            vec3_from(morph->rest[i]), (Vec3){mode[0], mode[1], mode[2]}, chosen.amplitude));
}

cJSON *morph_first_weights(const Morph *morph) {
    float weights[2 * MAX_MODES];
    weights_from_amplitudes(morph, key_curve_value(&morph->amplitudes, 0), weights);
    return cJSON_CreateFloatArray(weights, (int)morph->targets.count);
}
