// A grid of camera rays and shadow rays, tested against every body after a bounding-cone cull.
#include "tools/compare/images/pick.h"

#include "core/geom/sphere.h"
#include "render/scene/lights.h"

enum { RAYS_PER_SIDE = 24, RAYS = RAYS_PER_SIDE * RAYS_PER_SIDE };

#define NO_BODY UINT32_MAX

typedef struct {
    Vec3 origin, direction;
    double distance; // to the nearest hit so far, m; 0 for an inactive ray
    uint32_t id;     // of the body hit
} PickRay;

// `x` and `y` are in pixels.
static PickRay camera_ray(const View *view, const RenderSettings *render, double x, double y) {
    double right = (2 * x / render->width - 1) * view->half_width;
    double up = (1 - 2 * y / render->height) * view->half_height;
    Vec3 offset = vec3_add_scaled(vec3_scale(view->right, right), view->up, up);
    PickRay ray = {view->position, view->forward, REAL_FAR, NO_BODY};
    if (view->orthographic)
        ray.origin = vec3_add_scaled(ray.origin, offset, view->distance);
    else
        ray.direction = vec3_normalize(vec3_add(ray.direction, offset));
    return ray;
}

// From just short of a camera ray's hit toward the light's centre.
static PickRay shadow_ray(const PickRay *primary, const RenderLight *light, Vec3 camera) {
    if (primary->id == NO_BODY)
        return (PickRay){.id = NO_BODY};
    Vec3 point =
        vec3_add_scaled(primary->origin, primary->direction, primary->distance * (1 - 1e-7));
    if (light->kind == LIGHT_SUN)
        return (PickRay){point, vec3_normalize(vec3_from(light->position)), REAL_FAR, NO_BODY};
    Vec3 toward = vec3_sub(vec3_add(camera, vec3_from(light->position)), point);
    return (PickRay){point, vec3_normalize(toward), vec3_length(toward), NO_BODY};
}

static double first_hit(const PickRay *ray, Shape shape, Pose pose) {
    Vec3 origin = pose_body_from_world(pose, ray->origin);
    Vec3 direction = vec3_normalize(quat_unrotate(pose.orientation, ray->direction));
    return shape_ray_cast(shape, origin, direction);
}

// Every active ray lies within `width + spread * distance` of the axis, which is one of them.
typedef struct {
    PickRay axis;
    double width, spread;
} BoundingCone;

static BoundingCone bounding_cone(const PickRay rays[RAYS]) {
    BoundingCone cone = {0};
    for (const PickRay *ray = rays; ray < rays + RAYS; ray++) {
        if (ray->distance == 0)
            continue;
        if (cone.axis.distance == 0)
            cone.axis = *ray;
        cone.width = scalar_max(cone.width, vec3_distance(ray->origin, cone.axis.origin));
        cone.spread = scalar_max(cone.spread, vec3_distance(ray->direction, cone.axis.direction));
    }
    return cone;
}

static bool cone_may_hit(const BoundingCone *cone, Shape shape, Vec3 centre) {
    if (shape.kind == SHAPE_PLANE)
        return true;
    Vec3 toward = vec3_sub(centre, cone->axis.origin);
    double radius = shape_bounding_radius(shape) + cone->width;
    return vec3_length(vec3_reject(toward, cone->axis.direction)) <=
           radius + cone->spread * (vec3_length(toward) + radius);
}

static void trace(PickRay rays[RAYS], const Model *model, const Frame *frame) {
    BoundingCone cone = bounding_cone(rays);
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        Shape shape = body_state_shape(state, &model->bodies.items[state->id]);
        if (!cone_may_hit(&cone, shape, state->pose.position))
            continue;
        for (PickRay *ray = rays; ray < rays + RAYS; ray++) {
            double distance = first_hit(ray, shape, state->pose);
            if (distance < ray->distance) {
                ray->distance = distance;
                ray->id = state->id;
            }
        }
    }
}

static int count_hits(const PickRay rays[RAYS], uint32_t id) {
    int hits = 0;
    for (const PickRay *ray = rays; id != NO_BODY && ray < rays + RAYS; ray++)
        hits += ray->id == id;
    return hits;
}

// The most often hit bodies. Clears their ids from the rays.
static BodyCoverages most_hit_bodies(PickRay rays[RAYS], const Model *model) {
    BodyCoverages list = {0};
    while (list.count < MAX_PICKED_BODIES) {
        int max_hits = 0;
        uint32_t id = NO_BODY;
        for (const PickRay *ray = rays; ray < rays + RAYS; ray++) {
            int hits = count_hits(rays, ray->id);
            id = hits > max_hits ? ray->id : id;
            max_hits = hits > max_hits ? hits : max_hits;
        }
        if (!max_hits)
            break;
        list.items[list.count++] = (BodyCoverage){model_name(model, id), (double)max_hits / RAYS};
        for (PickRay *ray = rays; ray < rays + RAYS; ray++)
            ray->id = ray->id == id ? NO_BODY : ray->id;
    }
    return list;
}

// A missing body's shadow may be a worse region than the body itself.
static BodyCoverages find_shadows(const CameraAnimation *animation, const View *view,
                                  const Frame *frame, const PickRay primary[RAYS]) {
    const Model *model = &animation->run->desc.model;
    RenderLights lights = {0};
    lights_build(&lights, &animation->run->desc.scene, &animation->reference_view, view->position);
    if (!lights.count)
        return (BodyCoverages){0};
    PickRay rays[RAYS];
    for (int i = 0; i < RAYS; i++)
        rays[i] = shadow_ray(&primary[i], lights.items, view->position);
    free(lights.items);
    trace(rays, model, frame);
    for (int i = 0; i < RAYS; i++)
        if (rays[i].id == primary[i].id ||
            (rays[i].id != NO_BODY && model->bodies.items[rays[i].id].shape.kind == SHAPE_PLANE))
            rays[i].id = NO_BODY;
    return most_hit_bodies(rays, model);
}

bool pick_region(const CameraAnimation *animation, long frame, PixelRect rect, RegionBodies *pick,
                 Error *error) {
    const Run *run = animation->run;
    View view = animation_view(animation, (double)frame);
    PickRay rays[RAYS];
    for (int row = 0; row < RAYS_PER_SIDE; row++)
        for (int column = 0; column < RAYS_PER_SIDE; column++)
            rays[row * RAYS_PER_SIDE + column] =
                camera_ray(&view, &run->desc.scene.render,
                           rect.x + rect.width * (column + 0.5) / RAYS_PER_SIDE,
                           rect.y + rect.height * (row + 0.5) / RAYS_PER_SIDE);
    *pick = (RegionBodies){run->desc.name, frame};
    Interpolator interpolator = {0};
    bool ok =
        interpolator_read_time(&interpolator, run, animation_time(animation, (double)frame), error);
    if (ok) {
        trace(rays, &run->desc.model, &interpolator.frame);
        pick->shadows = find_shadows(animation, &view, &interpolator.frame, rays);
        pick->visible = most_hit_bodies(rays, &run->desc.model);
    }
    interpolator_free(&interpolator);
    return ok;
}
