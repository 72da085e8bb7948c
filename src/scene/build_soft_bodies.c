#include "scene/build.h"

#include "core/model/input_limits.h"

// A step lets sound cross about a third of a cell, and a tick can have 100,000 steps. This leaves
// room for the body to harden as it is squeezed.
#define MOST_CELLS_CROSSED_IN_A_TICK 5000

static bool check_stiffness(const Scene *scene, const Body *body, const Lattice *lattice,
                            Error *error) {
    const Softness *soft = scene->entries.items[body->entry].soft;
    double hardness = (1 - soft->poisson) / ((1 + soft->poisson) * (1 - 2 * soft->poisson));
    double fastest = MOST_CELLS_CROSSED_IN_A_TICK * lattice->spacing * rate_value(scene->time.fps);
    double most = fastest * fastest * body->mass / shape_volume(body->shape) / hardness;
    return soft->young <= most ||
           FAIL(error,
                "bodies[%u].soft.young: at this size and density the limit is %.3g Pa. So stiff a "
                "body would not visibly deform: leave out \"soft\", or raise time.fps",
                body->entry, most);
}

bool rigging_fill_soft_bodies(const Scene *scene, Cast *cast, Frame *start, Error *error) {
    for (uint32_t id = 0; id < cast->bodies.count; id++) {
        const Body *body = &cast->bodies.items[id];
        if (!body->soft)
            continue;
        Pulp pulp = {id, start->flex.nodes.count,
                     lattice_fill(body->shape, scene->entries.items[body->entry].soft->resolution)};
        ARRAY_PUSH(cast->pulps, pulp);
        if (pulp.lattice.tets.count == 0)
            return FAIL(error,
                        "bodies[%u].soft: the shape is too thin to fill. Raise \"resolution\"",
                        body->entry);
        if (pulp.first_node + pulp.lattice.nodes.count > MOST_SOFT_NODES)
            return FAIL(error,
                        "bodies[%u].soft: soft bodies have more than the limit of %d nodes in all. "
                        "Lower \"resolution\"",
                        body->entry, MOST_SOFT_NODES);
        if (!check_stiffness(scene, body, &pulp.lattice, error))
            return false;
        for (size_t i = 0; i < pulp.lattice.nodes.count; i++)
            ARRAY_PUSH(start->flex.nodes, float3_from(pulp.lattice.nodes.items[i]));
    }
    return true;
}
