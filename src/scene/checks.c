#include "scene/checks.h"

#include "model/input_limits.h"
#include "model/scene.h"

bool check_timing(const void *value, const Place *place, Error *error) {
    const Timing *time = value;
    double frames = time->duration * rate_value(time->fps);
    Place duration = place_of_key(place, "duration");
    return frames < MOST_FRAMES ||
           FAIL_AT(&duration, error, "this makes %.0f frames, but the limit is %d", frames + 1,
                   MOST_FRAMES);
}

static bool check_corners(Vec3 min, Vec3 max, const Place *place, Error *error) {
    return vec3_least(vec3_sub(max, min)) > 0 ||
           FAIL_AT(place, error, "\"min\" must be below \"max\" along x, y and z");
}

bool check_bounds(const void *value, const Place *place, Error *error) {
    const Region *bounds = value;
    return check_corners(bounds->min, bounds->max, place, error);
}

bool check_generator(const void *value, const Place *place, Error *error) {
    const Generator *generator = value;
    if (vec3_is_given(generator->min) != vec3_is_given(generator->max))
        return FAIL_AT(place, error, "give both \"min\" and \"max\", or neither");
    return !vec3_is_given(generator->min) ||
           check_corners(generator->min, generator->max, place, error);
}

bool check_entry(const void *value, const Place *place, Error *error) {
    const Entry *entry = value;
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
    Place bodies = place_of_key(place, "bodies");
    return scene->entries.count <= MOST_BODIES ||
           FAIL_AT(&bodies, error, "more than the limit of %d bodies", MOST_BODIES);
}
