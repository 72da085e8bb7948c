// Builds each glass instance's Medium. A body's colour is the transmittance of its own thickness:
// the smallest dimension of a box, ball or rod, and both walls of a hollow mesh.
#include "render/scene/media.h"

#include "core/base/sort.h"
#include "core/geom/shape_data.h"

// A simulated body may sink a little into what it rests on. A still one has only to clear the
// rounding error, and its refracted edges then stay where they belong.
#define MAX_SHRINK 0.004
#define MIN_SHRINK 0.0002

// Two faces are in contact across a gap of this fraction of each body's smallest dimension, summed.
// Shrinking takes up to 0.002 of it, and the rest is for a hairline in the model.
#define CONTACT_MARGIN 0.0045

// Stands for a colour channel of 0, whose absorption would be infinite. It is black in 16 bits.
#define MIN_TRANSMITTANCE 1e-6

enum { THICKNESS_SAMPLES = 64, MAX_CROSSINGS = 64 };

double glass_shrink(const FrameScene *frame_scene, const View *view, const BodyState *state) {
    const RenderScene *render_scene = frame_scene->render_scene;
    if (!render_scene->model->bodies.items[state->id].fixed &&
        render_scene->scene->time.duration != 0)
        return MAX_SHRINK;
    Vec3 half = instance_shape(frame_scene, state).half;
    double reach = vec3_length(vec3_sub(state->pose.position, view->position)) + vec3_length(half);
    // A mesh is scaled, so its nearest faces move least.
    double clearance =
        vec3_min_component(half) * vec3_min_component(half) / vec3_max_component(half);
    return scalar_clamp(10 * RAY_EPSILON * reach / scalar_max(clearance, 1e-30), MIN_SHRINK,
                        MAX_SHRINK);
}

static double facet_area(const Mesh *mesh, size_t triangle) {
    Facet facet = mesh_facet(mesh, triangle);
    return vec3_length(facet_normal(&facet)) / 2;
}

// How much of the line through a facet, along its normal, is inside a closed mesh.
static double depth_through(const ShapeData *shape_data, const Facet *facet) {
    double radius = shape_data->bounding_radius, step = 1e-7 * radius, depth = 0;
    Vec3 direction = vec3_normalize(facet_normal(facet));
    // Off centre, since in a symmetric mesh the centres of facets face edges.
    Vec3 point =
        vec3_add_scaled(facet_point(facet, (Vec3){0.29, 0.34, 0.37}), direction, -3 * radius);
    for (int crossings = 0; crossings < MAX_CROSSINGS; crossings++) {
        double distance = trimesh_ray_cast(&shape_data->surface, point, direction).first;
        if (distance > 6 * radius)
            break;
        depth += crossings % 2 ? distance + step : 0;
        point = vec3_add_scaled(point, direction, distance + step);
    }
    return depth;
}

// The lower quartile of that depth, by area, over the largest half extent. For a box, a ball or a
// cylinder it is the smallest dimension, and for a tumbler both walls.
static double mesh_thickness(const ShapeData *shape_data) {
    const Mesh *mesh = &shape_data->surface.mesh;
    double area = 0, covered = 0, size = vec3_max_component(shape_data->half);
    for (size_t i = 0; i < mesh->triangles.count; i++)
        area += facet_area(mesh, i);
    double depths[THICKNESS_SAMPLES];
    size_t count = 0;
    for (size_t i = 0; i < mesh->triangles.count; i++) {
        covered += facet_area(mesh, i);
        if (covered * THICKNESS_SAMPLES <= ((double)count + 0.5) * area)
            continue;
        Facet facet = mesh_facet(mesh, i);
        double depth = depth_through(shape_data, &facet);
        while (count < THICKNESS_SAMPLES &&
               covered * THICKNESS_SAMPLES > ((double)count + 0.5) * area)
            depths[count++] = depth;
    }
    sort_doubles(depths, count);
    double bound = 2 * vec3_min_component(shape_data->half);
    return (count ? scalar_min(depths[count / 4], bound) : bound) / size;
}

// A piece absorbs as the body that it came from did, m.
static double whole_thickness(const RenderScene *render_scene, const Piece *piece) {
    return render_scene->model->bodies.items[piece->parent].shape.shape_data
               ? render_scene->mesh_thicknesses.items[piece->parent] *
                     vec3_max_component(piece->whole_half)
               : 2 * vec3_min_component(piece->whole_half);
}

void media_measure_meshes(RenderScene *render_scene) {
    const Model *model = render_scene->model;
    struct {
        const ShapeData *shape_data;
        double thickness;
    } recent[61] = {0};
    for (size_t id = 0; render_scene->materials.any_glass && id < model->bodies.count; id++) {
        const Body *body = &model->bodies.items[id];
        const ShapeData *shape_data = body->shape.shape_data;
        if (!shape_data || !shape_data->surface.closed ||
            material_table_at(&render_scene->materials, body->desc_index)->transmission == 0)
            continue;
        ARRAY_EXTEND(render_scene->mesh_thicknesses, model->bodies.count);
        if (model_piece(model, (uint32_t)id)) {
            render_scene->mesh_thicknesses.items[id] =
                (float)(whole_thickness(render_scene, model_piece(model, (uint32_t)id)) /
                        vec3_max_component(body->shape.half));
            continue;
        }
        size_t slot = (uintptr_t)shape_data / sizeof *shape_data % COUNT_OF(recent);
        if (recent[slot].shape_data != shape_data) {
            recent[slot].shape_data = shape_data;
            recent[slot].thickness = mesh_thickness(shape_data);
        }
        render_scene->mesh_thicknesses.items[id] = (float)recent[slot].thickness;
    }
}

// As it is drawn, m.
static double thickness_of(const RenderScene *render_scene, uint32_t id, Shape shape,
                           double shrink) {
    if (shape.shape_data && render_scene->mesh_thicknesses.count)
        return render_scene->mesh_thicknesses.items[id] * vec3_max_component(shape.half);
    bool is_shrunk = shape.kind == SHAPE_BOX || shape.kind == SHAPE_CYLINDER;
    return 2 * vec3_min_component(shape.half) * (is_shrunk ? 1 - shrink : 1);
}

static double log_transmittance(float color) {
    return color < 1 ? scalar_log(scalar_max(color, MIN_TRANSMITTANCE)) / scalar_log(2) : 0;
}

// Neighbouring bodies often share a colour.
typedef struct {
    Float3 color;
    Vec3 log2;
} LogCache;

static Float3 attenuation_of(LogCache *cache, Float3 color, double thickness) {
    if (!vec3_is_zero(vec3_sub(vec3_from(color), vec3_from(cache->color))))
        *cache = (LogCache){
            color,
            {log_transmittance(color.x), log_transmittance(color.y), log_transmittance(color.z)}};
    return float3_from(vec3_scale(cache->log2, 1 / scalar_max(thickness, 1e-15)));
}

static Medium medium_of(const FrameScene *frame_scene, const View *view, const Frame *frame,
                        size_t index, LogCache *cache) {
    const RenderScene *render_scene = frame_scene->render_scene;
    const InstanceShading *shading = &frame_scene->shadings.items[index];
    const RenderMaterial *material = &render_scene->materials.table.items[shading->material];
    if (shading->kind >= KIND_FIRST_MESH && !frame_scene_mesh(frame_scene, shading->kind)->closed)
        return (Medium){.ior = material->ior};
    const BodyState *state = &frame->states.items[index];
    const ExtraInstance *extra = extras_find(&render_scene->extras, state->id);
    Shape shape = extra && extra->kind == EXTRA_INSTANCE_SKIN
                      ? render_scene->model->bodies.items[state->id].shape
                      : instance_shape(frame_scene, state);
    // These touch only at points and along lines.
    bool is_round =
        shape.kind == SHAPE_SPHERE || shape.kind == SHAPE_ELLIPSOID || shape.kind == SHAPE_CAPSULE;
    Medium medium = {
        .ior = material->ior,
        .size = (float)sqrt(sqrt(shape_volume(shape))),
        .margin = is_round ? 0 : (float)(CONTACT_MARGIN * 2 * vec3_min_component(shape.half))};
    if (material->pattern == NO_PATTERN) {
        double thickness =
            thickness_of(render_scene, state->id, shape, glass_shrink(frame_scene, view, state));
        medium.attenuation = attenuation_of(cache, shading->color, thickness);
    }
    return medium;
}

typedef struct {
    FrameScene *frame_scene;
    const View *view;
    const Frame *frame;
    Bvh *bvh;
} MediaJob;

static int32_t body_of(const FrameScene *frame_scene, const BvhItem *item) {
    return frame_scene->transforms.items[item->id / 2].body;
}

static void fill_media(void *context, PoolRange items) {
    const MediaJob *job = context;
    LogCache cache = {.color = {1, 1, 1}};
    for (size_t i = items.first; i < items.end; i++) {
        BvhItem *item = &job->bvh->items.items[i];
        size_t body = (size_t)body_of(job->frame_scene, item);
        Medium medium = medium_of(job->frame_scene, job->view, job->frame, body, &cache);
        job->frame_scene->media.items[body] = medium;
        if (medium.margin > 0)
            item->box = aabb_from_aabb3d(aabb3d_expand(aabb_to_aabb3d(&item->box), medium.margin));
    }
}

// The AABBs of loose marbles overlap far more often than the marbles do.
static bool are_separate_spheres(const FrameScene *frame_scene, const BvhItem *a,
                                 const BvhItem *b) {
    const InstanceTransform *first = &frame_scene->transforms.items[a->id / 2],
                            *second = &frame_scene->transforms.items[b->id / 2];
    if ((a->id | b->id) & HANDLE_SLICED ||
        frame_scene->shadings.items[first->body].kind != SHAPE_SPHERE ||
        frame_scene->shadings.items[second->body].kind != SHAPE_SPHERE)
        return false;
    double travel = frame_scene->render_scene->slices *
                    vec3_distance(vec3_from(first->velocity), vec3_from(second->velocity));
    return vec3_distance(vec3_from(first->centre), vec3_from(second->centre)) >
           1.001 * (double)(first->half_x + second->half_x) + travel;
}

static bool overlaps_another(const FrameScene *frame_scene, const Bvh *bvh, const BvhNode *node,
                             const BvhItem *item) {
    if (!aabb_overlap(&node->box, &item->box))
        return false;
    if (!node->count)
        return overlaps_another(frame_scene, bvh, &bvh->nodes.items[node->first], item) ||
               overlaps_another(frame_scene, bvh, &bvh->nodes.items[node->first + 1], item);
    for (const BvhItem *other = bvh->items.items + node->first;
         other < bvh->items.items + node->first + node->count; other++)
        if (other != item && aabb_overlap(&other->box, &item->box) &&
            !are_separate_spheres(frame_scene, item, other))
            return true;
    return false;
}

static void find_neighbours(void *context, PoolRange items) {
    const MediaJob *job = context;
    for (size_t i = items.first; i < items.end; i++) {
        const BvhItem *item = &job->bvh->items.items[i];
        Medium *medium = &job->frame_scene->media.items[body_of(job->frame_scene, item)];
        medium->has_neighbours = false;
        for (size_t k = 0; k < ACCEL_BVHS && !medium->has_neighbours; k++) {
            const Bvh *bvh = &job->frame_scene->glass.bvhs[k].binary;
            medium->has_neighbours =
                bvh->items.count && overlaps_another(job->frame_scene, bvh, bvh->nodes.items, item);
        }
    }
}

void media_build(FrameScene *frame_scene, const View *view, const Frame *frame, Pool *pool) {
    frame_scene->max_contact_margin = 0;
    frame_scene->any_absorption = false;
    if (frame_scene->glass.is_empty)
        return;
    ALIGNED_RESIZE(frame_scene->media, frame->states.count);
    for (size_t k = 0; k < ACCEL_BVHS; k++) {
        MediaJob job = {frame_scene, view, frame, &frame_scene->glass.bvhs[k].binary};
        pool_run_ranges(pool, job.bvh->items.count, INSTANCES_PER_TASK, fill_media, &job);
        if (k != ACCEL_SPHERES && job.bvh->items.count)
            bvh_refit(job.bvh);
        for (size_t i = 0; i < job.bvh->items.count; i++) {
            const Medium *medium =
                &frame_scene->media.items[body_of(frame_scene, &job.bvh->items.items[i])];
            frame_scene->max_contact_margin =
                fmaxf(frame_scene->max_contact_margin, medium->margin);
            frame_scene->any_absorption |= !vec3_is_zero(vec3_from(medium->attenuation));
        }
    }
    for (size_t k = 0; k < ACCEL_BVHS; k++) {
        MediaJob job = {frame_scene, view, frame, &frame_scene->glass.bvhs[k].binary};
        pool_run_ranges(pool, job.bvh->items.count, INSTANCES_PER_TASK, find_neighbours, &job);
    }
}
