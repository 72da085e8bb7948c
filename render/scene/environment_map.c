// Extracts suns from an environment map, and builds its importance-sampling distribution.
#include "render/scene/environment_map.h"

// A sun is whatever exceeds this multiple of the map's mean, within so many degrees of its peak.
#define SUN_THRESHOLD 12
#define SUN_RADIUS_DEGREES 5

// Of the map's total power.
#define MIN_SUN_FRACTION 0.04

static Float3 *texel_at(const LinearImage *map, int x, int y) {
    return &map->pixels[(size_t)y * (size_t)map->width + (size_t)x];
}

static double brightness(const Float3 *pixel) { return (double)pixel->x + pixel->y + pixel->z; }

// Of one pixel in that row, sr.
static double solid_angle(const LinearImage *map, int y) {
    double half_row = 0.5 / map->height; // turns
    return 2 * PI / map->width *
           (scalar_sin_cos_turns(y * half_row).cos - scalar_sin_cos_turns((y + 1) * half_row).cos);
}

static Vec3 direction_of(const LinearImage *map, int x, int y) {
    SinCos phi = scalar_sin_cos_turns((x + 0.5) / map->width - 0.5);
    SinCos theta = scalar_sin_cos_turns((y + 0.5) / (2 * map->height));
    return (Vec3){theta.sin * phi.sin, theta.cos, theta.sin * phi.cos};
}

typedef struct {
    Vec3 mean;
    int x, y; // of the brightest pixel
} MapSummary;

static MapSummary summarise(const LinearImage *map) {
    MapSummary summary = {0};
    double peak = 0;
    for (int y = 0; y < map->height; y++) {
        Vec3 sum = {0};
        for (int x = 0; x < map->width; x++) {
            const Float3 *pixel = texel_at(map, x, y);
            sum = vec3_add(sum, vec3_from(*pixel));
            if (brightness(pixel) > peak) {
                peak = brightness(pixel);
                summary.x = x;
                summary.y = y;
            }
        }
        summary.mean = vec3_add_scaled(summary.mean, sum, solid_angle(map, y) / (4 * PI));
    }
    return summary;
}

// Integrates the radiance above `threshold` around the peak, and removes it from the map if asked.
static MapSun integrate_sun(const LinearImage *map, MapSummary peak, double threshold,
                            bool removes) {
    Vec3 centre = direction_of(map, peak.x, peak.y), sum = {0}, weighted_direction = {0};
    double min_cosine = scalar_sin_cos_turns(SUN_RADIUS_DEGREES / 360.0).cos;
    int rows = map->height * SUN_RADIUS_DEGREES / 180;
    for (int y = peak.y > rows ? peak.y - rows : 0; y <= peak.y + rows && y < map->height; y++) {
        for (int x = 0; x < map->width; x++) {
            Float3 *pixel = texel_at(map, x, y);
            if (brightness(pixel) <= threshold ||
                vec3_dot(direction_of(map, x, y), centre) < min_cosine)
                continue;
            Vec3 value = vec3_from(*pixel), kept = vec3_scale(value, threshold / brightness(pixel));
            Vec3 intensity = vec3_scale(vec3_sub(value, kept), solid_angle(map, y) / PI);
            sum = vec3_add(sum, intensity);
            weighted_direction = vec3_add_scaled(weighted_direction, direction_of(map, x, y),
                                                 vec3_dot(intensity, vec3_splat(1)));
            if (removes)
                *pixel = float3_from(kept);
        }
    }
    // The mean direction of a disc falls short of length 1 by half its size. A pixel adds its own.
    double spread = 1 - vec3_length(weighted_direction) / vec3_dot(sum, vec3_splat(1));
    return (MapSun){vec3_normalize(weighted_direction), sum,
                    2 * scalar_max(spread, 0) + solid_angle(map, peak.y) / (2 * PI)};
}

static void extract_suns(EnvironmentMap *map) {
    MapSummary summary = summarise(&map->residual);
    double total = 4 * vec3_dot(summary.mean, vec3_splat(1)), threshold = SUN_THRESHOLD * total / 4;
    while (map->sun_count < MAX_MAP_SUNS &&
           brightness(texel_at(&map->residual, summary.x, summary.y)) > threshold) {
        MapSun sun = integrate_sun(&map->residual, summary, threshold, false);
        if (vec3_dot(sun.intensity, vec3_splat(1)) < MIN_SUN_FRACTION * total)
            break;
        if (!map->sun_count) {
            size_t count = (size_t)map->residual.width * (size_t)map->residual.height;
            map->residual.pixels = memcpy(memory_new(count, sizeof(Float3)), map->original->pixels,
                                          count * sizeof(Float3));
        }
        map->suns[map->sun_count++] = integrate_sun(&map->residual, summary, threshold, true);
        summary = summarise(&map->residual);
    }
    map->mean = summary.mean;
}

// Bilinear interpolation spreads each pixel's radiance into its neighbours.
static double filtered_brightness(const LinearImage *map, int x, int y) {
    double sum = 0;
    for (int dy = -1; dy <= 1; dy++) {
        int row = y + dy < 0 || y + dy == map->height ? y : y + dy;
        for (int dx = -1; dx <= 1; dx++) {
            int column = x + dx < 0 ? map->width - 1 : x + dx == map->width ? 0 : x + dx;
            sum += brightness(texel_at(map, column, row)) * (dy ? 1 : 6) * (dx ? 1 : 6);
        }
    }
    return sum / 64;
}

EnvironmentMap environment_map_build(const LinearImage *image, bool needs_distribution) {
    EnvironmentMap map = {image, *image};
    extract_suns(&map);
    for (int y = 0; needs_distribution && y < image->height; y++) {
        double area = solid_angle(image, y);
        for (int x = 0; x < image->width; x++)
            ARRAY_PUSH(map.distribution.pmf,
                       (float)(area * filtered_brightness(&map.residual, x, y)));
    }
    distribution1d_build(&map.distribution);
    return map;
}

void environment_map_free(EnvironmentMap *map) {
    if (map->sun_count)
        free(map->residual.pixels);
    distribution1d_free(&map->distribution);
    *map = (EnvironmentMap){0};
}
