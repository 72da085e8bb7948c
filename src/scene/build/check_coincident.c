// Refuses very many moving bodies at one place, whose contacts grow as the square of their number.
// A spatial hash finds the densest spot in linear time, with no list of pairs.
#include "scene/build/build.h"

#include "core/math/random.h"
#include "core/model/input_limits.h"

static bool can_collide(const Body *body) { return !body->fixed && !body->ghost; }

// A cell's side is a power of two, from half to all of the body's smallest half extent.
static uint64_t cell_hash(const Body *body, Vec3 position) {
    int exponent;
    frexp(vec3_min_component(body->shape.half), &exponent);
    double cells_per_metre = ldexp(2, -exponent);
    uint64_t hash = (uint64_t)exponent;
    for (int axis = 0; axis < 3; axis++) {
        double cell = scalar_clamp(vec3_at(position, axis) * cells_per_metre + 0.5, -1e18, 1e18);
        hash = random_mix(hash + (uint64_t)(int64_t)floor(cell));
    }
    return hash;
}

// A body in the fullest cell, or NULL if no two share one. A crowd shows in a sample of the bodies.
static const BodyState *find_densest(const Model *model, const Frame *start) {
    enum { MEAN_STRIDE = 8 };
    size_t buckets = 1024;
    while (buckets < start->states.count / MEAN_STRIDE)
        buckets *= 2;
    // Each holds a Boyer-Moore majority vote, so that other cells in the bucket cannot win it.
    struct {
        uint32_t cell, votes;
    } *table = memory_new(buckets, sizeof *table);
    const BodyState *densest = NULL;
    uint32_t most = 1;
    for (size_t i = 0; i < start->states.count;
         i += 1 + random_mix(i + 1) % (2 * MEAN_STRIDE - 1)) {
        const BodyState *state = &start->states.items[i];
        const Body *body = &model->bodies.items[state->id];
        if (!can_collide(body))
            continue;
        uint64_t hash = cell_hash(body, state->pose.position);
        size_t bucket = hash & (buckets - 1);
        if (!table[bucket].votes)
            table[bucket].cell = (uint32_t)(hash >> 32);
        if (table[bucket].cell != hash >> 32) {
            table[bucket].votes--;
        } else if (++table[bucket].votes > most) {
            most = table[bucket].votes;
            densest = state;
        }
    }
    free(table);
    return densest;
}

// The bodies that hold this one's centre while it holds theirs, itself included.
static size_t count_coincident(const Model *model, const Frame *start, const BodyState *own) {
    double reach = vec3_min_component(model->bodies.items[own->id].shape.half);
    size_t count = 0;
    for (size_t i = 0; i < start->states.count; i++) {
        const Body *body = &model->bodies.items[start->states.items[i].id];
        count += can_collide(body) &&
                 vec3_distance(start->states.items[i].pose.position, own->pose.position) <
                     scalar_min(reach, vec3_min_component(body->shape.half));
    }
    return count;
}

bool check_coincident_bodies(const Scene *scene, const Model *model, const Frame *start,
                             Error *error) {
    if (!scene->physics.collisions || start->states.count <= MAX_COINCIDENT_BODIES)
        return true;
    const BodyState *densest = find_densest(model, start);
    size_t count = densest ? count_coincident(model, start, densest) : 0;
    if (count <= MAX_COINCIDENT_BODIES)
        return true;
    uint32_t desc_index = model->bodies.items[densest->id].desc_index;
    const Generator *generator = scene->body_descs.items[desc_index].generator;
    Vec3 at = densest->pose.position;
    return FAIL(error,
                "bodies[%u]: %zu moving bodies start on top of each other at [%g, %g, %g], but the "
                "limit is %d. %s, or set physics.collisions to false",
                desc_index, count, at.x, at.y, at.z, MAX_COINCIDENT_BODIES,
                generator && generator->type == GENERATOR_GRID
                    ? "Raise \"generate.spacing\""
                    : "Give each its own \"position\", spread them with \"generate\"");
}
