#include "render/scene/environment_map.h"

#include "render/scene/color.h"

// A sun is what stands above this many times the map's mean, within so many degrees of its peak.
#define SUN_FLOOR 12
#define SUN_REACH 5

// Of all the map's light.
#define MIN_SUN_SHARE 0.04

static Float3 *pixel_at(const Picture *map, int x, int y) {
    return &map->pixels[(size_t)y * (size_t)map->width + (size_t)x];
}

static double brightness(const Float3 *pixel) { return (double)pixel->x + pixel->y + pixel->z; }

// Of one pixel in that row, sr.
static double solid_angle(const Picture *map, int y) {
    double half_row = 0.5 / map->height; // turns
    return 2 * PI / map->width *
           (scalar_sin_cos_turns(y * half_row).cos - scalar_sin_cos_turns((y + 1) * half_row).cos);
}

static Vec3 direction_of(const Picture *map, int x, int y) {
    SinCos bearing = scalar_sin_cos_turns((x + 0.5) / map->width - 0.5);
    SinCos from_pole = scalar_sin_cos_turns((y + 0.5) / (2 * map->height));
    return (Vec3){from_pole.sin * bearing.sin, from_pole.cos, from_pole.sin * bearing.cos};
}

typedef struct {
    Vec3 mean;
    int x, y; // of the brightest pixel
} MapSummary;

static MapSummary summarise(const Picture *map) {
    MapSummary found = {0};
    double peak = 0;
    for (int y = 0; y < map->height; y++) {
        Vec3 sum = {0};
        for (int x = 0; x < map->width; x++) {
            const Float3 *pixel = pixel_at(map, x, y);
            sum = vec3_add(sum, vec3_from(*pixel));
            if (brightness(pixel) > peak) {
                peak = brightness(pixel);
                found.x = x;
                found.y = y;
            }
        }
        found.mean = vec3_add_scaled(found.mean, sum, solid_angle(map, y) / (4 * PI));
    }
    return found;
}

// Adds up the light above `level` round the peak, and takes it out of the map if asked.
static MapSun gather_sun(const Picture *map, MapSummary peak, double level, bool removes) {
    Vec3 centre = direction_of(map, peak.x, peak.y), sum = {0}, pull = {0};
    double least_cosine = scalar_sin_cos_turns(SUN_REACH / 360.0).cos;
    int rows = map->height * SUN_REACH / 180;
    for (int y = peak.y > rows ? peak.y - rows : 0; y <= peak.y + rows && y < map->height; y++) {
        for (int x = 0; x < map->width; x++) {
            Float3 *pixel = pixel_at(map, x, y);
            if (brightness(pixel) <= level ||
                vec3_dot(direction_of(map, x, y), centre) < least_cosine)
                continue;
            Vec3 value = vec3_from(*pixel), kept = vec3_scale(value, level / brightness(pixel));
            Vec3 light = vec3_scale(vec3_sub(value, kept), solid_angle(map, y) / PI);
            sum = vec3_add(sum, light);
            pull = vec3_add_scaled(pull, direction_of(map, x, y), vec3_dot(light, vec3_all(1)));
            if (removes)
                *pixel = float3_from(kept);
        }
    }
    // The mean direction of a disc falls short of length 1 by half its size. A pixel adds its own.
    double spread = 1 - vec3_length(pull) / vec3_dot(sum, vec3_all(1));
    return (MapSun){vec3_unit(pull), sum,
                    2 * scalar_max(spread, 0) + solid_angle(map, peak.y) / (2 * PI)};
}

static void take_out_suns(SkyMap *map) {
    MapSummary found = summarise(&map->rest);
    double total = 4 * vec3_dot(found.mean, vec3_all(1)), level = SUN_FLOOR * total / 4;
    while (map->sun_count < MAX_MAP_SUNS &&
           brightness(pixel_at(&map->rest, found.x, found.y)) > level) {
        MapSun sun = gather_sun(&map->rest, found, level, false);
        if (vec3_dot(sun.light, vec3_all(1)) < MIN_SUN_SHARE * total)
            break;
        if (!map->sun_count) {
            size_t count = (size_t)map->rest.width * (size_t)map->rest.height;
            map->rest.pixels = memcpy(memory_new(count, sizeof(Float3)), map->whole->pixels,
                                      count * sizeof(Float3));
        }
        map->suns[map->sun_count++] = gather_sun(&map->rest, found, level, true);
        found = summarise(&map->rest);
    }
    map->mean = found.mean;
}

// Interpolation spreads each pixel's light into its neighbours.
static double brightness_over(const Picture *map, int x, int y) {
    double sum = 0;
    for (int down = -1; down <= 1; down++) {
        int row = y + down < 0 || y + down == map->height ? y : y + down;
        for (int across = -1; across <= 1; across++) {
            int column = x + across < 0             ? map->width - 1
                         : x + across == map->width ? 0
                                                    : x + across;
            sum += brightness(pixel_at(map, column, row)) * (down ? 1 : 6) * (across ? 1 : 6);
        }
    }
    return sum / 64;
}

SkyMap sky_map_make(const Picture *picture, bool deal_lots) {
    SkyMap map = {picture, *picture};
    take_out_suns(&map);
    for (int y = 0; deal_lots && y < picture->height; y++) {
        double area = solid_angle(picture, y);
        for (int x = 0; x < picture->width; x++)
            ARRAY_PUSH(map.lots.chances, (float)(area * brightness_over(&map.rest, x, y)));
    }
    lots_deal(&map.lots);
    return map;
}

void sky_map_free(SkyMap *map) {
    if (map->sun_count)
        free(map->rest.pixels);
    lots_free(&map->lots);
    *map = (SkyMap){0};
}
