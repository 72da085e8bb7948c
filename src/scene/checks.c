#include "scene/checks.h"

#include "core/model/input_limits.h"
#include "core/model/scene.h"
#include "scene/trajectory.h"

bool check_timing(const void *value, const Place *place, Error *error) {
    const Timing *time = value;
    double frames = time->duration * rate_value(time->fps);
    Place duration = place_of_key(place, "duration");
    return frames < MAX_FRAMES ||
           FAIL_AT(&duration, error, "this makes %.0f frames, but the limit is %d", frames + 1,
                   MAX_FRAMES);
}

static bool check_corners(Vec3 min, Vec3 max, const Place *place, Error *error) {
    return vec3_least(vec3_sub(max, min)) > 0 ||
           FAIL_AT(place, error, "\"min\" must be below \"max\" along x, y and z");
}

bool check_bounds(const void *value, const Place *place, Error *error) {
    const Aabb3d *bounds = value;
    return check_corners(bounds->min, bounds->max, place, error);
}

bool check_generator(const void *value, const Place *place, Error *error) {
    const Generator *generator = value;
    if (vec3_is_given(generator->min) != vec3_is_given(generator->max))
        return FAIL_AT(place, error, "give both \"min\" and \"max\", or neither");
    return !vec3_is_given(generator->min) ||
           check_corners(generator->min, generator->max, place, error);
}

static bool check_height(const BodyDesc *entry, const Place *place, Error *error) {
    if (entry->shape != SHAPE_CAPSULE || entry_height(entry) >= 2 * entry->radius)
        return true;
    Place height = place_of_key(place, "height");
    return FAIL_AT(
        &height, error,
        "a capsule's height includes its round ends, so it is at least twice the radius, %g m",
        2 * entry->radius);
}

bool check_part(const void *value, const Place *place, Error *error) {
    const BodyDesc *part = value;
    Place shape = place_of_key(place, "shape");
    if (part->shape == SHAPE_PLANE || part->shape == SHAPE_COMPOUND)
        return FAIL_AT(&shape, error, "a part of a body cannot be a %s", SHAPE_NAMES[part->shape]);
    return check_height(part, place, error);
}

static bool check_make_up(const BodyDesc *entry, const Place *place, Error *error) {
    if (entry->parts.count > MAX_PARTS)
        return FAIL_AT(place, error, "more than the limit of %d parts", MAX_PARTS);
    if (entry->shape == SHAPE_COMPOUND && !entry->parts.count)
        return FAIL_AT(place, error, "a compound needs at least one item in \"parts\"");
    if (entry->soft && entry->fixed)
        return FAIL_AT(place, error,
                       "a soft body cannot be fixed. Pin it with ball joints instead");
    return check_height(entry, place, error);
}

bool check_entry(const void *value, const Place *place, Error *error) {
    const BodyDesc *entry = value;
    if (!check_make_up(entry, place, error))
        return false;
    if (entry->shape == SHAPE_PLANE) {
        Place fixed = place_of_key(place, "fixed");
        return !fixed.node || entry->fixed || FAIL_AT(&fixed, error, "a plane is always fixed");
    }
    if (entry_is_emitter(entry) && entry->fixed) {
        Place fixed = place_of_key(place, "fixed");
        return FAIL_AT(&fixed, error, "an emitter pours moving bodies, so they cannot be fixed");
    }
    const Generator *generator = entry->generator;
    if (!generator || generator->type != GENERATOR_WALL)
        return true;
    Place generate = place_of_key(place, "generate"), gap = place_of_key(&generate, "gap");
    if (entry->shape != SHAPE_BOX)
        return FAIL_AT(&generate, error, "a wall is made of bricks: set \"shape\" to \"box\"");
    return generator->gap < entry->size.x / 4 ||
           FAIL_AT(&gap, error, "must be under a quarter of a brick's length, %g m", entry->size.x);
}

bool check_scene(const void *value, const Place *place, Error *error) {
    const Scene *scene = value;
    if (!check_trajectory_scene(scene, place, error))
        return false;
    Place bodies = place_of_key(place, "bodies");
    return scene->entries.count <= MAX_BODIES ||
           FAIL_AT(&bodies, error, "more than the limit of %d bodies", MAX_BODIES);
}
