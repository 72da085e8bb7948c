// An upper bound on the bodies that generators will make.
#include "scene/build/body_count.h"

// Exact, except for a wall, which may have fewer bricks.
static double max_bodies(const BodyDesc *desc) {
    const Generator *generator = desc->generator;
    if (!generator)
        return 1;
    if (generator->type == GENERATOR_GRID)
        return generator->counts.x * generator->counts.y * generator->counts.z;
    if (generator->type == GENERATOR_WALL)
        return (ceil(generator->length / desc->size.x) + (double)generator->openings.count + 1) *
               generator->rows;
    return generator->count; // 0 for a house, whose components count for themselves
}

bool scene_check_body_count(const Scene *scene, int limit, Error *error) {
    double total = 0;
    for (size_t i = 0; i < scene->body_descs.count; i++) {
        const BodyDesc *desc = &scene->body_descs.items[i];
        total += max_bodies(desc);
        if (total > limit)
            return FAIL(error, "bodies[%zu]%s: this makes about %.0f bodies, but the limit is %d",
                        i, desc->generator ? ".generate" : "", total, limit);
    }
    return true;
}
