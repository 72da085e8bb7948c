// A mesh is built anew whenever its vertices move, since refitting an earlier frame's would make a
// frame depend on the ones before it.
#include "render/scene/frame_surfaces.h"

#include "core/math/srgb.h"
#include "core/model/bond.h"
#include "render/scene/motion_blur.h"
#include "render/scene/surface_mesh.h"
#include "render/scene/surface_parts.h"
#include "render/scene/time_samples.h"

// sRGB. A colour from the bar would claim a value for the inside.
#define CAP_GREY 0.62

typedef struct FrameSurfaces {
    size_t count; // of parts, as of the next two
    SurfaceMesh *parts;
    Indices *faces;
    Indices point_ids;
    ARRAY(Float3) steps; // a part's points, at each end of each motion segment
} FrameSurfaces;

void frame_surfaces_destroy(FrameSurfaces *surfaces) {
    if (!surfaces)
        return;
    for (size_t i = 0; i < surfaces->count; i++) {
        surface_mesh_free(&surfaces->parts[i]);
        free(surfaces->faces[i].items);
    }
    free(surfaces->parts);
    free(surfaces->faces);
    free(surfaces->point_ids.items);
    free(surfaces->steps.items);
    free(surfaces);
}

static FrameSurfaces *create(size_t count) {
    FrameSurfaces *surfaces = memory_new(1, sizeof *surfaces);
    *surfaces = (FrameSurfaces){count, memory_new(count, sizeof(SurfaceMesh)),
                                memory_new(count, sizeof(Indices))};
    return surfaces;
}

// How far a vertex is from its place in the frame, at a time sample.
static Vec3 travel_of(const FrameScene *frame_scene, const BodyState *state, size_t step) {
    if (instance_is_sampled(frame_scene, state->id)) {
        Pose pose = pose_at_step(frame_scene, state->id, step);
        return pose_is_absent(pose) ? vec3_splat(0) : vec3_sub(pose.position, state->pose.position);
    }
    Chord chord = instance_chord(frame_scene, state->id);
    double fraction = (double)step / frame_scene->render_scene->slices;
    return vec3_distance(chord.from, chord.to) > 0
               ? vec3_sub(vec3_lerp(chord.from, chord.to, fraction), state->pose.position)
               : vec3_splat(0);
}

static MotionSteps motion_of(const FrameScene *frame_scene, const View *view, const Frame *frame,
                             const SurfaceMesh *part) {
    const RenderScene *render_scene = frame_scene->render_scene;
    FrameSurfaces *surfaces = frame_scene->extra_poses.surfaces;
    MotionSteps motion = {.slices = render_scene->slices};
    if (!frame_scene->samples.views.count)
        return motion;
    motion.segments = motion_segment_count(motion.slices);
    const Mesh *mesh = &part->shape.mesh;
    size_t count = mesh->points.count;
    surface_mesh_point_ids(part, &surfaces->point_ids);
    ARRAY_RESIZE(surfaces->steps, (size_t)(motion.segments + 1) * count);
    double nearest = view->distance;
    for (int step = 0; step <= motion.segments; step++) {
        Float3 *points = surfaces->steps.items + (size_t)step * count;
        motion.steps[step] = points;
        for (size_t i = 0; i < count; i++) {
            const BodyState *state = frame_find(frame, surfaces->point_ids.items[i]);
            Vec3 travel =
                travel_of(frame_scene, state, (size_t)(step * motion.slices / motion.segments));
            points[i] =
                float3_from(vec3_add(mesh->points.items[i], vec3_clamp_length(travel, 1e14)));
            if (!step)
                nearest = scalar_min(nearest, vec3_distance(state->pose.position, view->position));
        }
    }
    motion_steps_simplify(&motion, count,
                          MOTION_TOLERANCE * pixel_size_at(view, &render_scene->settings, nearest));
    return motion;
}

static void set_moving_vertices(RenderMesh *mesh, const MotionSteps *motion) {
    size_t count = mesh->rest->points.count;
    MeshVertex *vertex = ALIGNED_RESIZE(mesh->vertices, count * (size_t)motion->segments);
    for (int segment = 0; segment < motion->segments; segment++) {
        const Float3 *from = motion->steps[segment], *to = motion->steps[segment + 1];
        for (size_t i = 0; i < count; i++)
            *vertex++ =
                (MeshVertex){from[i], float3_from(vec3_sub(vec3_from(to[i]), vec3_from(from[i])))};
    }
}

static void build_mesh(RenderMesh *mesh, SurfaceMesh *part, const MotionSteps *motion,
                       bool needs_wide_bvh, Pool *pool) {
    TriMesh *shape = &part->shape;
    if (!shape->tree.nodes.count)
        trimesh_update_bvh(shape, pool);
    mesh->segments = motion->segments;
    mesh->segments_per_slice =
        motion->segments ? (float)motion->segments / (float)motion->slices : 0;
    mesh->closed = shape->closed;
    if (motion->segments) {
        mesh->rest = &shape->mesh;
        mesh->bvh = &mesh->refitted;
        set_moving_vertices(mesh, motion);
        render_mesh_refit(mesh, &shape->tree, NULL);
    } else {
        render_mesh_build_rigid(mesh, &shape->mesh, &shape->tree, false);
    }
    mesh->is_ball &= !motion->segments;
    if (needs_wide_bvh)
        wide_bvh_build(&mesh->wide, mesh->bvh, pool);
    Aabb3d box = aabb_to_aabb3d(&mesh->bvh->nodes.items->box);
    mesh->half = vec3_max(vec3_abs(box.min), vec3_abs(box.max));
    mesh->size = (float)vec3_max_component(mesh->half);
}

static Hash hash_shape(const SurfaceMesh *part, const MotionSteps *motion, bool needs_wide_bvh) {
    Hash hash = hash_combine(part->geometry, (Hash){(uint64_t)motion->slices, needs_wide_bvh});
    for (int step = 0; motion->segments && step <= motion->segments; step++)
        hash = hash_combine(
            hash, hash_bytes(motion->steps[step], part->shape.mesh.points.count * sizeof(Float3)));
    return hash;
}

static void build_part(FrameScene *frame_scene, const View *view, const Frame *frame, size_t index,
                       Pool *pool) {
    const RenderScene *render_scene = frame_scene->render_scene;
    const ExtraInstances *extras = &render_scene->extras;
    ExtraPoses *extra_poses = &frame_scene->extra_poses;
    SurfaceMesh *part = &extra_poses->surfaces->parts[index];
    RenderMesh *mesh = &extra_poses->meshes.items[extras->skins.count + index];
    bool is_new = surface_mesh_build(part, render_scene->scene, render_scene->model, frame,
                                     &extra_poses->surfaces->faces[index], pool);
    if (!part->shape.mesh.triangles.count)
        return;
    MotionSteps motion = motion_of(frame_scene, view, frame, part);
    bool needs_wide_bvh =
        render_scene->settings.mode == MODE_PATH || scene_has_glass(render_scene->scene);
    Hash shape = hash_shape(part, &motion, needs_wide_bvh);
    if (is_new || mesh->skin != shape.low)
        build_mesh(mesh, part, &motion, needs_wide_bvh, pool);
    mesh->skin = shape.low;
    mesh->paint = part->has_one_color || surface_part_is_faded(extras, index) ? NULL : &part->paint;
    mesh->hash = hash_combine(shape, hash_bytes(part->paint.vertices.items,
                                                part->paint.vertices.count * sizeof(PaintedVertex)))
                     .low;
    size_t extra = extras->first_surface + index;
    if (body_material(&render_scene->model->bodies.items[extras->first + extra],
                      render_scene->scene)
            ->emission > 0)
        render_mesh_weigh_triangles(mesh);
    extra_poses->poses.items[extra] = (Pose){part->centre, QUAT_IDENTITY};
    extra_poses->half_extents.items[extra] = mesh->half;
    extra_poses->deforms |= mesh->segments > 0;
}

void frame_surfaces_build(FrameScene *frame_scene, const View *view, const Frame *frame,
                          Pool *pool) {
    const ExtraInstances *extras = &frame_scene->render_scene->extras;
    FrameSurfaces **surfaces = &frame_scene->extra_poses.surfaces;
    if (!*surfaces || (*surfaces)->count != extras->surface_count) {
        frame_surfaces_destroy(*surfaces);
        *surfaces = create(extras->surface_count);
    }
    surface_parts_divide(extras, frame, (*surfaces)->faces);
    for (size_t index = 0; index < extras->surface_count; index++)
        build_part(frame_scene, view, frame, index, pool);
}

void frame_surfaces_hide_vertices(FrameScene *frame_scene, const Frame *frame) {
    enum { LOOSE, HIDDEN, BONDED };
    size_t count = frame_scene->render_scene->model->bodies.count, kept = 0;
    uint8_t *roles = memory_new(count, 1);
    frame_mark_vertices(frame, roles, HIDDEN);
    Frame *shown = &frame_scene->extra_poses.frame;
    for (size_t i = 0; i < 2 * frame->bonds.count; i++) {
        const Bond *bond = &frame->bonds.items[i / 2];
        uint32_t id = i % 2 ? bond->b : bond->a;
        BodyState *state = id != BOND_NO_BODY && roles[id] ? frame_find(shown, id) : NULL;
        if (state) {
            state->radius = bond->radius;
            roles[id] = BONDED;
        }
    }
    for (size_t i = 0; i < shown->states.count; i++)
        if (roles[shown->states.items[i].id] != HIDDEN)
            shown->states.items[kept++] = shown->states.items[i];
    shown->states.count = kept;
    free(roles);
}

static const SurfaceMesh *part_at(const FrameScene *frame_scene, size_t extra) {
    return &frame_scene->extra_poses.surfaces
                ->parts[extra - frame_scene->render_scene->extras.first_surface];
}

// Where it is painted, this shows only on the cap of a cut, and inside glass.
Tint frame_surfaces_tint(const FrameScene *frame_scene, size_t extra) {
    const RenderScene *render_scene = frame_scene->render_scene;
    const SurfaceMesh *part = part_at(frame_scene, extra);
    bool is_unknown_inside = render_scene->scene->render.color_by && !part->has_one_color;
    return (Tint){.add = is_unknown_inside ? vec3_splat(CAP_GREY)
                                           : srgb_from_linear(part->mean_color)};
}

uint32_t surface_vertex_near(const FrameScene *frame_scene, int32_t body, Vec3 point) {
    const ExtraInstances *extras = &frame_scene->render_scene->extras;
    uint32_t id = extras->surface_count ? frame_scene->extra_poses.frame.states.items[body].id : 0;
    if (!extras_is_surface(extras, id))
        return UINT32_MAX;
    const SurfaceMesh *part = part_at(frame_scene, id - extras->first);
    ClosestPoint closest =
        trimesh_closest_point(&part->shape, vec3_sub(point, part->centre), INFINITY);
    return part->ids
        .items[part->corners.items[closest.triangle].at[nearest_corner(closest.barycentrics)]];
}
