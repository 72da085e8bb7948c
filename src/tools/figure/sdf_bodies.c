// Reads the poses from a run, and meshes soft bodies as they are deformed.
#include "tools/figure/sdf_bodies.h"

#include "core/geom/tessellate.h"
#include "run/interpolator.h"

// Skins the surface to the tetrahedral mesh, by barycentric embedding.
static void deform(SdfBody *body, const SoftBodyDesc *soft_desc, const JointSoftState *joint_soft) {
    enum { SIDES = 48, MAX_TRIANGLES = 20000, EDGES_ACROSS = 24 };
    Mesh mesh = tessellate(body->shape, SIDES);
    mesh_refine(&mesh, 2 * shape_bounding_radius(body->shape) / EDGES_ACROSS, MAX_TRIANGLES);
    mesh.normals.count = 0;
    Embedding *embeddings = memory_new(mesh.points.count, sizeof *embeddings);
    tet_mesh_embed(&soft_desc->tet_mesh, mesh.points.items, mesh.points.count, embeddings);
    for (size_t i = 0; i < mesh.points.count; i++) {
        Vec3 point = {0};
        for (int corner = 0; corner < 4; corner++) {
            Float3 node = joint_soft->nodes
                              .items[soft_desc->first_node +
                                     soft_desc->tet_mesh.tets.items[embeddings[i].tet].at[corner]];
            point = vec3_add_scaled(point, vec3_from(node), embeddings[i].weights[corner]);
        }
        mesh.points.items[i] = point;
    }
    free(embeddings);
    body->deformed = shape_data_from_mesh(&mesh, 1e-3, NULL);
    if (body->deformed) {
        body->shape = shape_with_data(SHAPE_MESH, body->deformed);
        body->pose.position = pose_world_from_body(body->pose, body->deformed->centre);
    }
}

static SdfBody body_of(const Model *model, const Frame *frame, const BodyState *state) {
    const Body *desc = &model->bodies.items[state->id];
    SdfBody body = {body_state_shape(state, desc), state->pose, desc->fixed};
    for (size_t i = 0; desc->soft && frame->joint_soft.nodes.count && i < model->soft_bodies.count;
         i++)
        if (model->soft_bodies.items[i].id == state->id)
            deform(&body, &model->soft_bodies.items[i], &frame->joint_soft);
    return body;
}

bool sdf_bodies_read(SdfBodies *bodies, const Run *run, const BodySelection *selection, double time,
                     bool in_body_frame, Error *error) {
    const Model *model = &run->desc.model;
    if (in_body_frame) {
        Shape shape = model->bodies.items[selection->items->first].shape;
        ARRAY_PUSH(*bodies, (SdfBody){shape, {shape_centre(shape), QUAT_IDENTITY}});
        return true;
    }
    Interpolator interpolator = {0};
    bool ok = interpolator_read_time(&interpolator, run, time, error);
    for (size_t i = 0; ok && i < interpolator.frame.states.count; i++) {
        const BodyState *state = &interpolator.frame.states.items[i];
        if (selection->count ? body_selection_has(selection, model, state->id)
                             : !model->bodies.items[state->id].ghost)
            ARRAY_PUSH(*bodies, body_of(model, &interpolator.frame, state));
    }
    interpolator_free(&interpolator);
    RunUnits units = run_units(model);
    return ok && (bodies->count ||
                  FAIL(error, "%s: there is no body to slice at %s%g%s; choose a moment with --at",
                       run->desc.name, run_units_time_prefix(&units), run_units_clock(&units, time),
                       units.is_si ? " s" : ""));
}

void sdf_bodies_free(SdfBodies *bodies) {
    for (size_t i = 0; i < bodies->count; i++)
        if (bodies->items[i].deformed)
            shape_data_destroy(bodies->items[i].deformed);
    free(bodies->items);
}

double sdf_body_distance(const SdfBody *body, Vec3 point) {
    return shape_distance(body->shape, pose_body_from_world(body->pose, point));
}
