#include "tools/figure/sdf_bodies.h"

#include "core/geom/tessellate.h"
#include "run/interpolator.h"

// Its surface moves with the tetrahedra that fill it.
static void bend(Solid *solid, const SoftBodyDesc *soft_desc, const JointSoftState *joint_soft) {
    enum { SIDES = 48, MAX_TRIANGLES = 20000, EDGES_ACROSS = 24 };
    Mesh mesh = tessellate(solid->shape, SIDES);
    mesh_refine(&mesh, 2 * shape_outer_radius(solid->shape) / EDGES_ACROSS, MAX_TRIANGLES);
    mesh.normals.count = 0;
    Embedding *places = memory_new(mesh.points.count, sizeof *places);
    tet_mesh_embed(&soft_desc->tet_mesh, mesh.points.items, mesh.points.count, places);
    for (size_t i = 0; i < mesh.points.count; i++) {
        Vec3 point = {0};
        for (int corner = 0; corner < 4; corner++) {
            Float3 node =
                joint_soft->nodes.items[soft_desc->first_node +
                                        soft_desc->tet_mesh.tets.items[places[i].tet].at[corner]];
            point = vec3_add_scaled(point, vec3_from(node), places[i].weights[corner]);
        }
        mesh.points.items[i] = point;
    }
    free(places);
    solid->own_form = shape_data_from_mesh(&mesh, 1e-3, NULL);
    if (solid->own_form) {
        solid->shape = shape_with_data(SHAPE_MESH, solid->own_form);
        solid->pose.position = pose_world_from_body(solid->pose, solid->own_form->centre);
    }
}

static Solid solid_of(const Model *model, const Frame *frame, const BodyState *state) {
    const Body *body = &model->bodies.items[state->id];
    Solid solid = {state_shape(state, body), state->pose, body->fixed};
    for (size_t i = 0; body->soft && frame->joint_soft.nodes.count && i < model->soft_bodies.count;
         i++)
        if (model->soft_bodies.items[i].id == state->id)
            bend(&solid, &model->soft_bodies.items[i], &frame->joint_soft);
    return solid;
}

bool solids_read(Solids *solids, const Input *input, const Subjects *subjects, double time,
                 bool in_own_axes, Error *error) {
    const Model *model = &input->model;
    if (in_own_axes) {
        Shape shape = model->bodies.items[subjects->items->first].shape;
        ARRAY_PUSH(*solids, (Solid){shape, {shape_centre(shape), QUAT_IDENTITY}});
        return true;
    }
    Interpolator interpolator = {0};
    bool ok = interpolator_read_time(&interpolator, input, time, error);
    for (size_t i = 0; ok && i < interpolator.frame.states.count; i++) {
        const BodyState *state = &interpolator.frame.states.items[i];
        if (subjects->count ? subjects_have(subjects, model, state->id)
                            : !model->bodies.items[state->id].ghost)
            ARRAY_PUSH(*solids, solid_of(model, &interpolator.frame, state));
    }
    interpolator_free(&interpolator);
    return ok &&
           (solids->count ||
            FAIL(error, "%s: there is no body to slice at t = %g s; choose a moment with --at",
                 input->name, time));
}

void solids_free(Solids *solids) {
    for (size_t i = 0; i < solids->count; i++)
        if (solids->items[i].own_form)
            shape_data_destroy(solids->items[i].own_form);
    free(solids->items);
}

double solid_distance(const Solid *solid, Vec3 point) {
    return shape_distance(solid->shape, pose_body_from_world(solid->pose, point));
}
