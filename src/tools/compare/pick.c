#include "tools/compare/pick.h"

#include "core/geom/sphere.h"
#include "render/scene/color.h"
#include "render/scene/lights.h"

enum { RAYS_A_SIDE = 24, RAYS = RAYS_A_SIDE * RAYS_A_SIDE };

#define NO_BODY UINT32_MAX

typedef struct {
    Vec3 origin, direction;
    double distance; // to the nearest hit so far, m; 0 for a ray that is out of use
    uint32_t id;     // of the body there
} Ray;

// `x` and `y` are in pixels.
static Ray camera_ray(const View *view, const RenderSettings *render, double x, double y) {
    double across = (2 * x / render->width - 1) * view->half_width;
    double up = (1 - 2 * y / render->height) * view->half_height;
    Vec3 offset = vec3_add_scaled(vec3_scale(view->right, across), view->up, up);
    Ray ray = {view->position, view->forward, REAL_FAR, NO_BODY};
    if (view->orthographic)
        ray.origin = vec3_add_scaled(ray.origin, offset, view->distance);
    else
        ray.direction = vec3_unit(vec3_add(ray.direction, offset));
    return ray;
}

// From just short of a camera ray's hit toward a lamp's middle.
static Ray shadow_ray(const Ray *seeing, const Lamp *lamp, Vec3 camera) {
    if (seeing->id == NO_BODY)
        return (Ray){.id = NO_BODY};
    Vec3 point = vec3_add_scaled(seeing->origin, seeing->direction, seeing->distance * (1 - 1e-7));
    if (lamp->kind == LIGHT_SUN)
        return (Ray){point, vec3_unit(vec3_from(lamp->place)), REAL_FAR, NO_BODY};
    Vec3 toward = vec3_sub(vec3_add(camera, vec3_from(lamp->place)), point);
    return (Ray){point, vec3_unit(toward), vec3_length(toward), NO_BODY};
}

static double first_hit(const Ray *ray, Shape shape, Pose pose) {
    Vec3 origin = pose_body_from_world(pose, ray->origin);
    Vec3 direction = vec3_unit(quat_unrotate(pose.orientation, ray->direction));
    return shape_first_hit(shape, origin, direction);
}

// All the rays in use lie within `width + spread * distance` of the axis, which is one of them.
typedef struct {
    Ray axis;
    double width, spread;
} Beam;

static Beam beam_round(const Ray rays[RAYS]) {
    Beam beam = {0};
    for (const Ray *ray = rays; ray < rays + RAYS; ray++) {
        if (ray->distance == 0)
            continue;
        if (beam.axis.distance == 0)
            beam.axis = *ray;
        beam.width = scalar_max(beam.width, vec3_distance(ray->origin, beam.axis.origin));
        beam.spread = scalar_max(beam.spread, vec3_distance(ray->direction, beam.axis.direction));
    }
    return beam;
}

static bool beam_may_meet(const Beam *beam, Shape shape, Vec3 centre) {
    if (shape.kind == SHAPE_PLANE)
        return true;
    Vec3 toward = vec3_sub(centre, beam->axis.origin);
    double reach = shape_outer_radius(shape) + beam->width;
    return vec3_length(vec3_across(toward, beam->axis.direction)) <=
           reach + beam->spread * (vec3_length(toward) + reach);
}

static void trace(Ray rays[RAYS], const Model *model, const Frame *frame) {
    Beam beam = beam_round(rays);
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        Shape shape = state_shape(state, &model->bodies.items[state->id]);
        if (!beam_may_meet(&beam, shape, state->pose.position))
            continue;
        for (Ray *ray = rays; ray < rays + RAYS; ray++) {
            double distance = first_hit(ray, shape, state->pose);
            if (distance < ray->distance) {
                ray->distance = distance;
                ray->id = state->id;
            }
        }
    }
}

static int count_hits(const Ray rays[RAYS], uint32_t id) {
    int hits = 0;
    for (const Ray *ray = rays; id != NO_BODY && ray < rays + RAYS; ray++)
        hits += ray->id == id;
    return hits;
}

// It takes the bodies that it lists out of the rays.
static Sightings list_commonest(Ray rays[RAYS], const Model *model) {
    Sightings list = {0};
    while (list.count < MAX_SIGHTINGS) {
        int most = 0;
        uint32_t id = NO_BODY;
        for (const Ray *ray = rays; ray < rays + RAYS; ray++) {
            int hits = count_hits(rays, ray->id);
            id = hits > most ? ray->id : id;
            most = hits > most ? hits : most;
        }
        if (!most)
            break;
        list.items[list.count++] = (Sighting){model_name(model, id), (double)most / RAYS};
        for (Ray *ray = rays; ray < rays + RAYS; ray++)
            ray->id = ray->id == id ? NO_BODY : ray->id;
    }
    return list;
}

// A missing body's shadow may be a worse region than the body itself.
static Sightings find_shadows(const CameraAnimation *animation, const View *view,
                              const Frame *frame, const Ray seeing[RAYS]) {
    const Model *model = &animation->input->model;
    Lamps lamps = {0};
    lamps_set(&lamps, &animation->input->scene, &animation->home, view->position);
    if (!lamps.count)
        return (Sightings){0};
    Ray rays[RAYS];
    for (int i = 0; i < RAYS; i++)
        rays[i] = shadow_ray(&seeing[i], lamps.items, view->position);
    free(lamps.items);
    trace(rays, model, frame);
    for (int i = 0; i < RAYS; i++)
        if (rays[i].id == seeing[i].id ||
            (rays[i].id != NO_BODY && model->bodies.items[rays[i].id].shape.kind == SHAPE_PLANE))
            rays[i].id = NO_BODY;
    return list_commonest(rays, model);
}

bool witness_find(const CameraAnimation *animation, long frame, Area area, Witness *witness,
                  Error *error) {
    const Input *input = animation->input;
    View view = animation_view(animation, (double)frame);
    Ray rays[RAYS];
    for (int row = 0; row < RAYS_A_SIDE; row++)
        for (int column = 0; column < RAYS_A_SIDE; column++)
            rays[row * RAYS_A_SIDE + column] = camera_ray(
                &view, &input->scene.render, area.x + area.width * (column + 0.5) / RAYS_A_SIDE,
                area.y + area.height * (row + 0.5) / RAYS_A_SIDE);
    *witness = (Witness){input->name, frame};
    Interpolator interpolator = {0};
    bool ok = interpolator_read_time(&interpolator, input, animation_time(animation, (double)frame),
                                     error);
    if (ok) {
        trace(rays, &input->model, &interpolator.frame);
        witness->shadows = find_shadows(animation, &view, &interpolator.frame, rays);
        witness->seen = list_commonest(rays, &input->model);
    }
    interpolator_free(&interpolator);
    return ok;
}
