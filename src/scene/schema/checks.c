// Cross-field validation of timing, bounds, generators and bodies.
#include "scene/schema/checks.h"

#include "core/model/input_limits.h"
#include "scene/schema/drive_checks.h"
#include "scene/schema/schema_house.h"

bool check_timing(const void *value, const JsonLocation *location, Error *error) {
    const Timing *time = value;
    double frames = time->duration * rate_value(time->fps);
    JsonLocation duration = location_of_key(location, "duration");
    return frames < MAX_FRAMES ||
           FAIL_AT(&duration, error, "this makes %.0f frames, but the limit is %d", frames + 1,
                   MAX_FRAMES);
}

static bool check_corners(Vec3 min, Vec3 max, const JsonLocation *location, Error *error) {
    return vec3_min_component(vec3_sub(max, min)) > 0 ||
           FAIL_AT(location, error, "\"min\" must be below \"max\" along x, y and z");
}

bool check_bounds(const void *value, const JsonLocation *location, Error *error) {
    const Aabb3d *bounds = value;
    return check_corners(bounds->min, bounds->max, location, error);
}

bool check_generator(const void *value, const JsonLocation *location, Error *error) {
    const Generator *generator = value;
    if (vec3_is_given(generator->min) != vec3_is_given(generator->max))
        return FAIL_AT(location, error, "give both \"min\" and \"max\", or neither");
    return !vec3_is_given(generator->min) ||
           check_corners(generator->min, generator->max, location, error);
}

static bool check_height(const BodyDesc *desc, const JsonLocation *location, Error *error) {
    if (desc->shape != SHAPE_CAPSULE || body_desc_height(desc) >= 2 * desc->radius)
        return true;
    JsonLocation height = location_of_key(location, "height");
    return FAIL_AT(
        &height, error,
        "a capsule's height includes its round ends, so it is at least twice the radius, %g m",
        2 * desc->radius);
}

static bool check_geometry(const BodyDesc *desc, const JsonLocation *location, Error *error) {
    if (desc->shape != SHAPE_HULL)
        return check_height(desc, location, error);
    bool has_points = location_of_key(location, "points").node != NULL;
    return has_points != (desc->file != NULL) ||
           FAIL_AT(location, error, "a hull needs either \"points\" or \"file\"%s",
                   has_points ? ", not both" : "");
}

bool check_part(const void *value, const JsonLocation *location, Error *error) {
    const BodyDesc *part = value;
    JsonLocation shape = location_of_key(location, "shape");
    if (part->shape == SHAPE_PLANE || part->shape == SHAPE_COMPOUND)
        return FAIL_AT(&shape, error, "a part of a body cannot be a %s", SHAPE_NAMES[part->shape]);
    return check_geometry(part, location, error);
}

static bool check_composition(const BodyDesc *desc, const JsonLocation *location, Error *error) {
    if (desc->parts.count > MAX_PARTS)
        return FAIL_AT(location, error, "more than the limit of %d parts", MAX_PARTS);
    if (desc->shape == SHAPE_COMPOUND && !desc->parts.count)
        return FAIL_AT(location, error, "a compound needs at least one item in \"parts\"");
    if (desc->soft && desc->fixed)
        return FAIL_AT(location, error,
                       "a soft body cannot be fixed. Pin it with ball joints instead");
    return check_geometry(desc, location, error);
}

static bool check_fracture(const BodyDesc *desc, const JsonLocation *location, Error *error) {
    if (!desc->fracture)
        return true;
    JsonLocation fracture = location_of_key(location, "fracture");
    if (!shape_can_break(desc->shape))
        return FAIL_AT(&fracture, error,
                       "%s %s cannot break; only a box, a hull, a cylinder or a sphere can",
                       shape_article(desc->shape), SHAPE_NAMES[desc->shape]);
    return !desc->soft || FAIL_AT(&fracture, error, "a soft body cannot break");
}

bool check_body(const void *value, const JsonLocation *location, Error *error) {
    const BodyDesc *desc = value;
    if (body_desc_is_house(desc))
        return check_house(desc, location, error);
    if (!check_fracture(desc, location, error) || !check_composition(desc, location, error) ||
        !check_body_drive(desc, location, error))
        return false;
    if (desc->shape == SHAPE_PLANE) {
        JsonLocation fixed = location_of_key(location, "fixed");
        return !fixed.node || desc->fixed || desc->drive ||
               FAIL_AT(&fixed, error, "a plane is always fixed");
    }
    if (body_desc_is_emitter(desc) && desc->fixed) {
        JsonLocation fixed = location_of_key(location, "fixed");
        return FAIL_AT(&fixed, error, "an emitter pours moving bodies, so they cannot be fixed");
    }
    const Generator *generator = desc->generator;
    if (!generator || generator->type != GENERATOR_WALL)
        return true;
    JsonLocation generate = location_of_key(location, "generate"),
                 gap = location_of_key(&generate, "gap");
    if (desc->shape != SHAPE_BOX)
        return FAIL_AT(&generate, error, "a wall is made of bricks: set \"shape\" to \"box\"");
    return generator->gap < desc->size.x / 4 ||
           FAIL_AT(&gap, error, "must be under a quarter of a brick's length, %g m", desc->size.x);
}

bool check_scene(const void *value, const JsonLocation *location, Error *error) {
    const Scene *scene = value;
    if (!check_trajectory_scene(scene, location, error))
        return false;
    JsonLocation bodies = location_of_key(location, "bodies");
    return scene->body_descs.count <= MAX_BODIES ||
           FAIL_AT(&bodies, error, "more than the limit of %d bodies", MAX_BODIES);
}
