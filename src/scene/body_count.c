#include "scene/body_count.h"

// Exact, but for a wall, which may have fewer bricks.
static double most_bodies(const BodyDesc *entry) {
    const Generator *plan = entry->generator;
    if (!plan)
        return 1;
    if (plan->type == GENERATOR_GRID)
        return plan->counts.x * plan->counts.y * plan->counts.z;
    if (plan->type == GENERATOR_WALL)
        return (ceil(plan->length / entry->size.x) + (double)plan->openings.count + 1) * plan->rows;
    return plan->count;
}

bool scene_check_body_count(const Scene *scene, int limit, Error *error) {
    double total = 0;
    for (size_t i = 0; i < scene->entries.count; i++) {
        const BodyDesc *entry = &scene->entries.items[i];
        total += most_bodies(entry);
        if (total > limit)
            return FAIL(error, "bodies[%zu]%s: this makes about %.0f bodies, but the limit is %d",
                        i, entry->generator ? ".generate" : "", total, limit);
    }
    return true;
}
