#include "tools/figure/sdf_bodies.h"

#include "core/geom/tessellate.h"
#include "run/interpolator.h"

// Its surface moves with the tetrahedra that fill it.
static void bend(Solid *solid, const Pulp *pulp, const Flex *flex) {
    enum { SIDES = 48, MOST_TRIANGLES = 20000, EDGES_ACROSS = 24 };
    Mesh mesh = tessellate(solid->shape, SIDES);
    mesh_refine(&mesh, 2 * shape_outer_radius(solid->shape) / EDGES_ACROSS, MOST_TRIANGLES);
    mesh.normals.count = 0;
    Embedding *places = memory_new(mesh.points.count, sizeof *places);
    lattice_embed(&pulp->lattice, mesh.points.items, mesh.points.count, places);
    for (size_t i = 0; i < mesh.points.count; i++) {
        Vec3 point = {0};
        for (int corner = 0; corner < 4; corner++) {
            Float3 node =
                flex->nodes
                    .items[pulp->first_node + pulp->lattice.tets.items[places[i].tet].at[corner]];
            point = vec3_add_scaled(point, vec3_from(node), places[i].weights[corner]);
        }
        mesh.points.items[i] = point;
    }
    free(places);
    solid->own_form = form_from_mesh(&mesh, 1e-3, NULL);
    if (solid->own_form) {
        solid->shape = form_shape(SHAPE_MESH, solid->own_form);
        solid->pose.position = pose_world_from_body(solid->pose, solid->own_form->centre);
    }
}

static Solid solid_of(const Cast *cast, const Frame *frame, const BodyState *state) {
    const Body *body = &cast->bodies.items[state->id];
    Solid solid = {state_shape(state, body), state->pose, body->fixed};
    for (size_t i = 0; body->soft && frame->flex.nodes.count && i < cast->pulps.count; i++)
        if (cast->pulps.items[i].id == state->id)
            bend(&solid, &cast->pulps.items[i], &frame->flex);
    return solid;
}

bool solids_read(Solids *solids, const Input *input, const Subjects *subjects, double time,
                 bool in_own_axes, Error *error) {
    const Cast *cast = &input->cast;
    if (in_own_axes) {
        Shape shape = cast->bodies.items[subjects->items->first].shape;
        ARRAY_PUSH(*solids, (Solid){shape, {shape_centre(shape), QUAT_IDENTITY}});
        return true;
    }
    Sampler sampler = {0};
    bool ok = sampler_read_time(&sampler, input, time, error);
    for (size_t i = 0; ok && i < sampler.frame.states.count; i++) {
        const BodyState *state = &sampler.frame.states.items[i];
        if (subjects->count ? subjects_have(subjects, cast, state->id)
                            : !cast->bodies.items[state->id].ghost)
            ARRAY_PUSH(*solids, solid_of(cast, &sampler.frame, state));
    }
    sampler_free(&sampler);
    return ok &&
           (solids->count ||
            FAIL(error, "%s: there is no body to slice at t = %g s; choose a moment with --at",
                 input->name, time));
}

void solids_free(Solids *solids) {
    for (size_t i = 0; i < solids->count; i++)
        if (solids->items[i].own_form)
            form_destroy(solids->items[i].own_form);
    free(solids->items);
}

double solid_distance(const Solid *solid, Vec3 point) {
    return shape_distance(solid->shape, pose_body_from_world(solid->pose, point));
}
