#include "film/witness.h"

#include "geom/box.h"
#include "geom/plane.h"
#include "geom/sphere.h"

enum { RAYS_A_SIDE = 24, RAYS = RAYS_A_SIDE * RAYS_A_SIDE };

typedef struct {
    Vec3 origin, direction;
    double distance; // to the nearest hit so far, m
    uint32_t id;     // of the body there
} Ray;

// `x` and `y` are in pixels.
static Ray camera_ray(const View *view, const RenderSettings *render, double x, double y) {
    double across = (2 * x / render->width - 1) * view->half_width;
    double up = (1 - 2 * y / render->height) * view->half_height;
    Vec3 offset = vec3_add_scaled(vec3_scale(view->right, across), view->up, up);
    if (view->orthographic)
        return (Ray){vec3_add_scaled(view->position, offset, view->distance), view->forward,
                     REAL_FAR};
    return (Ray){view->position, vec3_unit(vec3_add(view->forward, offset)), REAL_FAR};
}

static double first_hit(const Ray *ray, Shape shape, Pose pose) {
    Vec3 origin = pose_body_from_world(pose, ray->origin);
    Vec3 direction = vec3_unit(quat_unrotate(pose.orientation, ray->direction));
    if (shape.kind == SHAPE_PLANE)
        return plane_first_hit(origin, direction, PLANE_NORMAL);
    return span_first_hit(shape.kind == SHAPE_BOX
                              ? box_span(origin, direction, shape.half)
                              : sphere_span(origin, direction, shape_radius(shape)));
}

// All the rays lie within `width + spread * distance` of the middle one.
typedef struct {
    Ray middle;
    double width, spread;
} Beam;

static Beam beam_round(Ray middle, const Ray rays[RAYS]) {
    Beam beam = {middle};
    for (const Ray *ray = rays; ray < rays + RAYS; ray++) {
        beam.width = scalar_max(beam.width, vec3_distance(ray->origin, middle.origin));
        beam.spread = scalar_max(beam.spread, vec3_distance(ray->direction, middle.direction));
    }
    return beam;
}

static bool beam_may_meet(const Beam *beam, Shape shape, Vec3 centre) {
    if (shape.kind == SHAPE_PLANE)
        return true;
    Vec3 toward = vec3_sub(centre, beam->middle.origin);
    double reach = shape_outer_radius(shape) + beam->width;
    return vec3_length(vec3_across(toward, beam->middle.direction)) <=
           reach + beam->spread * (vec3_length(toward) + reach);
}

static void trace(Ray rays[RAYS], const Beam *beam, const Cast *cast, const Frame *frame) {
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        Shape shape = state_shape(state, &cast->bodies.items[state->id]);
        if (!beam_may_meet(beam, shape, state->pose.position))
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

// Takes the body that most rays hit out of them. Returns how many did.
static int take_commonest(Ray rays[RAYS], uint32_t *id) {
    int most = 0;
    for (const Ray *ray = rays; ray < rays + RAYS; ray++) {
        int count = 0;
        for (const Ray *other = ray; ray->distance < REAL_FAR && other < rays + RAYS; other++)
            count += other->distance < REAL_FAR && other->id == ray->id;
        if (count > most) {
            most = count;
            *id = ray->id;
        }
    }
    for (Ray *ray = rays; ray < rays + RAYS; ray++)
        ray->distance = ray->id == *id ? REAL_FAR : ray->distance;
    return most;
}

bool witness_find(const Director *director, long frame, Area area, Witness *witness, Error *error) {
    const Input *input = director->input;
    const RenderSettings *render = &input->scene.render;
    View view = director_view(director, (double)frame);
    Ray rays[RAYS];
    for (int row = 0; row < RAYS_A_SIDE; row++)
        for (int column = 0; column < RAYS_A_SIDE; column++)
            rays[row * RAYS_A_SIDE + column] =
                camera_ray(&view, render, area.x + area.width * (column + 0.5) / RAYS_A_SIDE,
                           area.y + area.height * (row + 0.5) / RAYS_A_SIDE);
    Beam beam = beam_round(
        camera_ray(&view, render, area.x + area.width / 2.0, area.y + area.height / 2.0), rays);
    Sampler sampler = {0};
    bool ok = sampler_read_time(&sampler, input, director_time(director, (double)frame), error);
    if (ok)
        trace(rays, &beam, &input->cast, &sampler.frame);
    sampler_free(&sampler);
    *witness = (Witness){input->name, frame};
    uint32_t id = 0;
    for (int hits; witness->count < MOST_SIGHTINGS && (hits = take_commonest(rays, &id));)
        witness->sightings[witness->count++] =
            (Sighting){cast_name(&input->cast, id), (double)hits / RAYS};
    return ok;
}
