#include "scene/build.h"

#include "core/model/input_limits.h"

// A step lets sound cross about a third of a cell, and a tick can have 100,000 steps. This leaves
// room for the body to harden as it is squeezed.
#define MAX_CELLS_CROSSED_IN_A_TICK 5000

static bool check_stiffness(const Scene *scene, const Body *body, const TetMesh *tet_mesh,
                            Error *error) {
    const Softness *soft = scene->entries.items[body->entry].soft;
    double hardness = (1 - soft->poisson) / ((1 + soft->poisson) * (1 - 2 * soft->poisson));
    double fastest = MAX_CELLS_CROSSED_IN_A_TICK * tet_mesh->spacing * rate_value(scene->time.fps);
    double most = fastest * fastest * body->mass / shape_volume(body->shape) / hardness;
    return soft->young <= most ||
           FAIL(error,
                "bodies[%u].soft.young: at this size and density the limit is %.3g Pa. So stiff a "
                "body would not visibly deform: leave out \"soft\", or raise time.fps",
                body->entry, most);
}

bool rigging_fill_soft_bodies(const Scene *scene, Model *model, Frame *start, Error *error) {
    for (uint32_t id = 0; id < model->bodies.count; id++) {
        const Body *body = &model->bodies.items[id];
        if (!body->soft)
            continue;
        SoftBodyDesc soft_desc = {
            id, start->joint_soft.nodes.count,
            tetrahedralize(body->shape, scene->entries.items[body->entry].soft->resolution)};
        ARRAY_PUSH(model->soft_bodies, soft_desc);
        if (soft_desc.tet_mesh.tets.count == 0)
            return FAIL(error,
                        "bodies[%u].soft: the shape is too thin to fill. Raise \"resolution\"",
                        body->entry);
        if (soft_desc.first_node + soft_desc.tet_mesh.nodes.count > MAX_SOFT_NODES)
            return FAIL(error,
                        "bodies[%u].soft: soft bodies have more than the limit of %d nodes in all. "
                        "Lower \"resolution\"",
                        body->entry, MAX_SOFT_NODES);
        if (!check_stiffness(scene, body, &soft_desc.tet_mesh, error))
            return false;
        for (size_t i = 0; i < soft_desc.tet_mesh.nodes.count; i++)
            ARRAY_PUSH(start->joint_soft.nodes, float3_from(soft_desc.tet_mesh.nodes.items[i]));
    }
    return true;
}
