// The keys of the sky, the lights, the render settings and the overlay.
#include "scene/schema/schema_chart.h"
#include "scene/schema/schema_macros.h"

static bool check_sky(const void *value, const JsonLocation *location, Error *error) {
    static const struct {
        const char *key, *type;
        SkyKind kind;
    } owners[] = {{"file", "map", SKY_MAP},
                  {"clouds", "daylight", SKY_DAYLIGHT},
                  {"horizon", "gradient", SKY_GRADIENT},
                  {"zenith", "gradient", SKY_GRADIENT},
                  {"ground", "gradient", SKY_GRADIENT},
                  {"keep_planes", "studio", SKY_STUDIO}};
    const Sky *sky = value;
    SkyKind kind = sky->type;
    for (size_t i = 0; i < COUNT_OF(owners); i++) {
        JsonLocation at = location_of_key(location, owners[i].key);
        kind = at.node && kind == SKY_UNSET ? owners[i].kind : kind;
        if (at.node && kind != owners[i].kind)
            return FAIL_AT(&at, error, "this key belongs to a sky of the type \"%s\"",
                           owners[i].type);
    }
    if (kind == SKY_STUDIO && sky->type != SKY_STUDIO)
        return FAIL_AT(location, error, "\"keep_planes\" needs \"type\": \"studio\"");
    if (kind == SKY_STUDIO && (sky->backdrop || !isnan(sky->haze)))
        return FAIL_AT(location, error,
                       "a studio has its own backdrop; leave out \"backdrop\" and \"haze\"");
    JsonLocation rotation = location_of_key(location, "rotation");
    bool is_plain = kind == SKY_UNSET ? vec3_is_given(sky->color) || !isnan(sky->intensity)
                                      : kind == SKY_UNIFORM || kind == SKY_GRADIENT;
    if (rotation.node && is_plain)
        return FAIL_AT(&rotation, error, "only a map, a studio or daylight's clouds can be turned");
    return kind != SKY_MAP || sky->file ||
           FAIL_AT(location, error, "a map needs a \"file\", the path of an .exr or .hdr picture");
}

static bool check_light(const void *value, const JsonLocation *location, Error *error) {
    const Light *light = value;
    if (vec3_is_given(light->look_at) && vec3_is_given(light->direction))
        return FAIL_AT(location, error, "give \"direction\" or \"look_at\", not both");
    JsonLocation angle = location_of_key(location, "angle");
    if (light->type == LIGHT_SPOT && light->angle < 0.01)
        return FAIL_AT(&angle, error, "a spot's angle must be at least 0.01 degrees");
    return vec3_distance(light->position, light->look_at) != 0 ||
           FAIL_AT(location, error, "\"position\" and \"look_at\" are the same point");
}

static bool check_render(const void *value, const JsonLocation *location, Error *error) {
    const RenderSettings *render = value;
    JsonLocation bits = location_of_key(location, "bits"),
                 ground = location_of_key(location, "ground");
    if (render->ground == GROUND_SHADOWS && render->background == BACKGROUND_SKY)
        return FAIL_AT(&ground, error, "\"shadows\" needs a white or transparent \"background\"");
    if (render->color_min >= render->color_max)
        return FAIL_AT(location, error, "\"color_min\" must be below \"color_max\"");
    return render->bits == 8 || render->bits == 16 || FAIL_AT(&bits, error, "must be 8 or 16");
}

// clang-format off
#define OWNER Backdrop
static const Field BACKDROP_FIELDS[] = {
    {KEY("horizon", COLOR, horizon, LOOK, "the colour at and below the horizon")},
    {KEY("zenith", COLOR, zenith, LOOK, "the colour overhead")},
    {KEY("haze", NUMBER, haze, LOOK, "the distance at which things half fade, m"), SIZE_RANGE},
};
static const FieldTable BACKDROP_TABLE = TABLE(BACKDROP_FIELDS, NULL, .horizon = {0.89, 0.93, 0.96},
                                          .zenith = {0.36, 0.58, 0.87}, .haze = NAN);
#undef OWNER

#define OWNER Sky
static const Field SKY_FIELDS[] = {
    {KEY("type", CHOICE, type, LOOK, "the kind of sky"),
     NAMES("uniform", "gradient", "daylight", "map", "studio")},
    {KEY("color", COLOR, color, LOOK, "the colour of light from all around, or of a studio's backdrop")},
    {KEY("intensity", NUMBER, intensity, LOOK, "its linear strength"), RANGE(0, 1e6)},
    {KEY("horizon", COLOR, horizon, LOOK, "a gradient's colour at the horizon")},
    {KEY("zenith", COLOR, zenith, LOOK, "a gradient's colour overhead")},
    {KEY("ground", COLOR, ground, LOOK, "a gradient's colour underfoot")},
    {KEY("clouds", NUMBER, clouds, LOOK, "how much of daylight's sky they cover"), RANGE(0, 1)},
    {KEY("file", PATH, file, LOOK, "an environment map, such as an .exr or .hdr file")},
    {KEY("rotation", NUMBER, rotation, LOOK, "turns the map, clouds or studio about the up axis, degrees"), SIGNED_RANGE},
    {KEY("haze", NUMBER, haze, LOOK, "the distance at which things half fade, m; 0 for none"),
     RANGE(0, MAX_SIZE)},
    {KEY("backdrop", OPTIONAL, backdrop, LOOK, "a gradient seen in the sky's place"),
     .table = &BACKDROP_TABLE},
    {KEY("keep_planes", BOOL, keep_planes, LOOK, "whether planes keep their own materials in a studio")},
};
const FieldTable SKY_TABLE =
    TABLE(SKY_FIELDS, check_sky, .type = SKY_UNSET, .color = UNSET_VECTOR, .intensity = NAN,
          .horizon = UNSET_VECTOR, .zenith = UNSET_VECTOR, .ground = UNSET_VECTOR, .haze = NAN, .clouds = NAN);
#undef OWNER

#define ONLY_AIMED .only = (1 << LIGHT_SUN | 1 << LIGHT_AREA | 1 << LIGHT_SPOT)
#define ONLY_PLACED .only = (1 << LIGHT_POINT | 1 << LIGHT_AREA | 1 << LIGHT_SPOT)
#define OWNER Light
static const Field LIGHT_FIELDS[] = {
    {KEY("type", CHOICE, type, LOOK | SELECTOR, "the kind of light"),
     NAMES("sun", "point", "area", "spot")},
    {KEY("direction", VECTOR, direction, LOOK | NONZERO, "the way its light travels"), SIGNED_RANGE,
     ONLY_AIMED},
    {KEY("angle", NUMBER, angle, LOOK, "the angular diameter of a sun, or of a spot's beam, degrees"),
     RANGE(0, 180), ONLY_EITHER(LIGHT_SUN, LIGHT_SPOT)},
    {KEY("softness", NUMBER, softness, LOOK, "the outer fraction of the angle over which the beam fades"),
     RANGE(0, 1), ONLY(LIGHT_SPOT)},
    {KEY("position", VECTOR, position, LOOK, "where it is, m"), SIGNED_RANGE,
     ONLY_PLACED},
    {KEY("radius", NUMBER, radius, LOOK, "of the bulb, m"), RANGE(0, MAX_SIZE),
     ONLY_EITHER(LIGHT_POINT, LIGHT_SPOT)},
    {KEY("look_at", VECTOR, look_at, LOOK, "the point that it faces, m"), SIGNED_RANGE,
     ONLY_EITHER(LIGHT_AREA, LIGHT_SPOT)},
    {KEY("width", NUMBER, width, LOOK, "of the panel, m"), SIZE_RANGE, ONLY(LIGHT_AREA)},
    {KEY("height", NUMBER, height, LOOK, "of the panel, m"), SIZE_RANGE, ONLY(LIGHT_AREA)},
    {KEY("color", COLOR, color, LOOK, "the light's colour")},
    {KEY("intensity", NUMBER, intensity, LOOK, "its linear strength"), RANGE(0, 1e12)},
};
const FieldTable LIGHT_TABLE =
    TABLE(LIGHT_FIELDS, check_light, .direction = UNSET_VECTOR, .look_at = UNSET_VECTOR, .width = 1,
          .height = NAN, .angle = NAN, .softness = 0.25, .color = {1, 1, 1}, .intensity = 0.8);
#undef OWNER

#define OWNER Cut
static const Field CUT_FIELDS[] = {
    {KEY("point", VECTOR, point, LOOK, "a point of the cutting plane, m"), VIEW_POINT_RANGE},
    {KEY("normal", VECTOR, normal, LOOK | NONZERO, "at right angles to it"), SIGNED_RANGE},
    {KEY("flip", BOOL, flip, LOOK, "whether the far side goes, rather than the camera's")},
};
static const FieldTable CUT_TABLE = TABLE(CUT_FIELDS, NULL, .point = UNSET_VECTOR, .normal = UNSET_VECTOR);
#undef OWNER

#define OWNER RenderSettings
static const Field RENDER_FIELDS[] = {
    {KEY("width", INTEGER, width, LOOK, "of the picture, pixels"), RANGE(1, MAX_IMAGE_SIDE)},
    {KEY("height", INTEGER, height, LOOK, "of the picture, pixels"), RANGE(1, MAX_IMAGE_SIDE)},
    {KEY("mode", CHOICE, mode, LOOK, "the lighting model"), .choices = MODE_NAMES},
    {KEY("samples", INTEGER, samples, LOOK, "rays for each pixel"), RANGE(1, MAX_SAMPLES)},
    {KEY("depth", INTEGER, depth, LOOK, "the maximum number of bounces"), RANGE(0, MAX_BOUNCES)},
    {KEY("denoise", SWITCH, denoise, LOOK, "whether to smooth sampling noise")},
    {KEY("reuse", SWITCH, reuse, LOOK, "whether denoised frames may be interpolated between others")},
    {KEY("seed", INTEGER, seed, LOOK, "which sampling noise"), RANGE(0, INT32_MAX)},
    {KEY("caustics", BOOL, caustics, LOOK, "with denoise off, trace unbiased paths with no photons, cache or clamp")},
    {KEY("adaptive", SWITCH, adaptive, LOOK, "whether Phong mode may trace smooth parts once")},
    {KEY("soft_shadows", SWITCH, soft_shadows, LOOK, "whether lights have size in Phong mode")},
    {KEY("ambient_occlusion", SWITCH, ambient_occlusion, LOOK,
         "whether bodies hide the sky from each other in Phong mode")},
    {KEY("occlusion_distance", NUMBER, occlusion_distance, LOOK, "how far they hide it, m"),
     SIZE_RANGE},
    {KEY("tone", CHOICE, tone, LOOK, "the tone curve"), NAMES("none", "filmic")},
    {KEY("exposure", NUMBER, exposure, LOOK, "stops; each doubles the light"), RANGE(-40, 40)},
    {KEY("dither", SWITCH, dither, LOOK, "whether to hide banding with a fine pattern")},
    {KEY("bits", INTEGER, bits, LOOK, "for each channel of a PNG, 8 or 16"), RANGE(8, 16)},
    {KEY("background", CHOICE, background, LOOK, "what is behind the bodies"),
     NAMES("sky", "transparent", "white")},
    {KEY("ground", CHOICE, ground, LOOK, "what planes show"), NAMES("solid", "shadows")},
    {KEY("outlines", BOOL, outlines, LOOK, "whether bodies' edges are outlined")},
    {KEY("outline_width", NUMBER, outline_width, LOOK, "of the lines, pixels"), RANGE(0.25, 16)},
    {KEY("cut", OPTIONAL, cut, LOOK, "a plane that cuts the bodies open"), .table = &CUT_TABLE},
    {KEY("color_by", NAME, color_by, LOOK | LONG_TEXT, "the quantity or expression that bodies' colours show")},
    {KEY("color_map", CHOICE, color_map, LOOK, "the colours for it"),
     NAMES("viridis", "plasma", "cividis", "coolwarm")},
    {KEY("color_min", NUMBER, color_min, LOOK, "the value at the map's start"), RANGE(-1e300, 1e300)},
    {KEY("color_max", NUMBER, color_max, LOOK, "the value at its end"), RANGE(-1e300, 1e300)},
    {KEY("pass", CHOICE, pass, LOOK, "what the pixels hold"), NAMES("color", "depth", "normal", "id")},
    {KEY("far", NUMBER, far, LOOK, "the depth that a depth image shows as white, m"), SIZE_RANGE},
    {KEY("fps", RATE, fps, LOOK, "the movie's frame rate")},
    {KEY("speed", NUMBER, speed, LOOK, "seconds of the run in a second of movie"), RANGE(1e-40, 1e40)},
    {KEY("ramps", LIST, ramps, LOOK, "spells of slow or fast motion"), .table = &RAMP_TABLE},
    {KEY("shutter", NUMBER, shutter, LOOK, "the fraction of a frame's time that it is open"),
     RANGE(0, 1)},
};
const FieldTable RENDER_TABLE =
    TABLE(RENDER_FIELDS, check_render, .width = 1920, .height = 1080, .samples = 4, .mode = MODE_PATH,
          .depth = DEPTH_UNSET,
          .bits = 8, .tone = TONE_UNSET, .occlusion_distance = NAN, .speed = 1,
          .ground = GROUND_UNSET, .color_min = NAN, .color_max = NAN);
#undef OWNER

#define OWNER Overlay
static const Field OVERLAY_FIELDS[] = {
    {KEY("title", NAME, title, LOOK, "words at the top")},
    {KEY("time", BOOL, time, LOOK, "whether to stamp the run's time")},
    {KEY("scale_bar", BOOL, scale_bar, LOOK, "whether to show a length")},
    {KEY("axes", BOOL, axes, LOOK, "whether to show which way x, y and z point")},
    {KEY("color_bar", SWITCH, color_bar, LOOK, "whether to explain render.color_by")},
    {KEY("color_label", NAME, color_label, LOOK, "the whole title of the colour bar or the legend")},
    {KEY("bounds", BOOL, bounds, LOOK, "whether to draw the bounds' wire frame")},
    {KEY("contacts", BOOL, contacts, LOOK, "whether to mark where bodies touch")},
    {KEY("arrows", BOOL, arrows, LOOK, "whether to draw velocities")},
    {KEY("arrow_time", NUMBER, arrow_time, LOOK, "an arrow is as long as so many seconds' travel"),
     RANGE(1e-30, 1e30)},
    {KEY("trails", BOOL, trails, LOOK, "whether to draw where bodies have been")},
    {KEY("trail_time", NUMBER, trail_time, LOOK, "how far back, s"), RANGE(1e-30, 1e30)},
    {KEY("body", NUMBER_OR_NAME, body, LOOK | INTEGRAL | LONG_TEXT | LISTABLE, "the body or group that gets arrows and trails, or several in a list or with commas"),
     RANGE(0, MAX_BODIES)},
    {KEY("inset", NAME, inset, LOOK | LONG_TEXT, "the quantity of a small plot that advances with the movie")},
    {KEY("histogram", NAME, histogram, LOOK | LONG_TEXT, "in place of that, the quantity of a histogram")},
    {KEY("chart", OPTIONAL, chart, LOOK, "the axes of either"), .table = &CHART_TABLE},
    {KEY("inset_body", NUMBER_OR_NAME, inset_body, LOOK | INTEGRAL | LONG_TEXT | LISTABLE, "the body or group that it measures, or several in a list or with commas"),
     RANGE(0, MAX_BODIES)},
    {KEY("text_scale", NUMBER, text_scale, LOOK, "enlarges text and marks"), RANGE(0.25, 2)},
};
const FieldTable OVERLAY_TABLE = TABLE(OVERLAY_FIELDS, check_overlay, .text_scale = 1);
#undef OWNER
// clang-format on
