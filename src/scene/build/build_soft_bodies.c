// Tetrahedralises soft bodies, and checks their stiffness against the CFL limit on the substep.
#include "scene/build/build.h"

#include "core/model/input_limits.h"

// In a substep a pressure wave crosses about a third of a cell, and a tick can have 100,000
// substeps. This leaves a margin for the body to stiffen under compression.
#define MAX_CELLS_CROSSED_PER_TICK 5000

// Sound is faster than this in wood, plastic and metal, and ten times slower in rubber, m/s.
#define RIGID_SOUND_SPEED 1000

// For bodies as stiff as those: their tetrahedra times the cells that a wave crosses in the run.
#define MAX_RIGID_COST 4e8

static double p_wave_factor(const SoftBodyParams *soft) {
    return (1 - soft->poisson) / ((1 + soft->poisson) * (1 - 2 * soft->poisson));
}

// Such a body is most likely a mistake, unless the run is as short as its waves are fast. `cost`
// sums over the bodies.
static bool check_run_cost(const Scene *scene, const Body *body, const TetMesh *tet_mesh,
                           double *cost, Error *error) {
    const SoftBodyParams *soft = scene->body_descs.items[body->desc_index].soft;
    double density = body->mass / shape_volume(body->shape), sound = sqrt(soft->young / density);
    if (sound <= RIGID_SOUND_SPEED)
        return true;
    double cells = sound * sqrt(p_wave_factor(soft)) * scene->time.duration / tet_mesh->spacing;
    *cost += cells * (double)tet_mesh->tets.count;
    return *cost <= MAX_RIGID_COST || FAIL(error,
                                           "bodies[%u].soft.young: at %.3g Pa and %.4g kg/m^3 this "
                                           "is as stiff as a rigid solid, and "
                                           "the run would need over %.2g steps for it. Leave out "
                                           "\"soft\", lower \"young\" (rubber has 1e6), "
                                           "or shorten time.duration",
                                           body->desc_index, soft->young, density, cells);
}

static bool check_stiffness(const Scene *scene, const Body *body, const TetMesh *tet_mesh,
                            Error *error) {
    const SoftBodyParams *soft = scene->body_descs.items[body->desc_index].soft;
    double max_wave_speed =
        MAX_CELLS_CROSSED_PER_TICK * tet_mesh->spacing * rate_value(scene->time.fps);
    double max_young = max_wave_speed * max_wave_speed * body->mass / shape_volume(body->shape) /
                       p_wave_factor(soft);
    return soft->young <= max_young ||
           FAIL(error,
                "bodies[%u].soft.young: at this size and density the limit is %.3g Pa. So stiff a "
                "body would not visibly deform: leave out \"soft\", or raise time.fps",
                body->desc_index, max_young);
}

bool build_soft_bodies(const Scene *scene, Model *model, Frame *start, Error *error) {
    double cost = 0;
    for (uint32_t id = 0; id < model->bodies.count; id++) {
        const Body *body = &model->bodies.items[id];
        if (!body->soft)
            continue;
        SoftBodyDesc soft_desc = {
            id, start->joint_soft.nodes.count,
            tetrahedralize(body->shape,
                           scene->body_descs.items[body->desc_index].soft->resolution)};
        ARRAY_PUSH(model->soft_bodies, soft_desc);
        if (soft_desc.tet_mesh.tets.count == 0)
            return FAIL(error,
                        "bodies[%u].soft: the shape is too thin to fill. Raise \"resolution\"",
                        body->desc_index);
        if (soft_desc.first_node + soft_desc.tet_mesh.nodes.count > MAX_SOFT_NODES)
            return FAIL(error,
                        "bodies[%u].soft: soft bodies have more than the limit of %d nodes in all. "
                        "Lower \"resolution\"",
                        body->desc_index, MAX_SOFT_NODES);
        if (!check_stiffness(scene, body, &soft_desc.tet_mesh, error) ||
            !check_run_cost(scene, body, &soft_desc.tet_mesh, &cost, error))
            return false;
        for (size_t i = 0; i < soft_desc.tet_mesh.nodes.count; i++)
            ARRAY_PUSH(start->joint_soft.nodes, float3_from(soft_desc.tet_mesh.nodes.items[i]));
    }
    return true;
}
