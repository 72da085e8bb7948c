#include "tools/view/pictures/pick.h"

#include "render/post/gbuffer.h"
#include "render/scene/frame_surfaces.h"

// A see-through body that covers less than half of the pixel is taken only if no body is behind it.
#define DOMINANT_OPACITY 0.5f
#define VISIBLE_OPACITY 0.01f

// An image of one pixel, whose centre is at that point of the shot.
static View view_through(const View *view, const RenderSettings *render, double x, double y) {
    View ray = *view;
    double pixel = 2 * view->half_height / render->height;
    Vec3 offset = vec3_add_scaled(vec3_scale(view->right, (x - render->width / 2.0) * pixel),
                                  view->up, (render->height / 2.0 - y) * pixel);
    if (view->orthographic) {
        ray.position = vec3_add_scaled(view->position, offset, view->distance);
    } else {
        ray.forward = vec3_normalize(vec3_add(view->forward, offset));
        ray.right = vec3_normalize(vec3_reject(view->right, ray.forward));
        ray.up = vec3_cross(ray.right, ray.forward);
    }
    ray.half_width = ray.half_height = pixel / 2;
    ray.aperture = 0;
    return ray;
}

typedef struct {
    int32_t instance; // -1 for a miss
    float distance;
} RayHit;

static void take_hit(void *context, const GBuffer *gbuffer) {
    int index = gbuffer_index(gbuffer, 0, 0);
    *(RayHit *)context = (RayHit){gbuffer->body[index], gbuffer->depth[index]};
}

static RayHit trace(const Preview *preview, float min_opacity) {
    RayHit hit = {-1};
    gbuffer_visit(preview->context.cpu, &preview->renderer.frame_scene,
                  (GBufferFormat){1, .min_opacity = min_opacity}, take_hit, &hit);
    return hit;
}

PickHit pick_trace(Preview *preview, const View *view, double x, double y) {
    const FrameScene *scene = &preview->renderer.frame_scene;
    View ray = view_through(view, &preview->context.run->desc.scene.render, x, y);
    preview_aim(preview, &ray, 1, 1);
    RayHit hit = trace(preview, DOMINANT_OPACITY);
    if (hit.instance < 0 || scene->shadings.items[hit.instance].kind == SHAPE_PLANE)
        hit = trace(preview, VISIBLE_OPACITY);
    if (hit.instance < 0)
        return (PickHit){UINT32_MAX, vec3_splat(NAN), NAN};
    const InstanceShading *shading = &scene->shadings.items[hit.instance];
    Vec3 point = vec3_add_scaled(ray.position, ray.forward, hit.distance);
    bool is_hidden = shading->kind == SHAPE_PLANE && scene->render_scene->settings.hides_planes;
    uint32_t vertex = surface_vertex_near(scene, hit.instance, point);
    uint32_t id = vertex != UINT32_MAX ? vertex : shading->id;
    return (PickHit){is_hidden ? UINT32_MAX : id, point,
                     vec3_dot(vec3_sub(point, view->position), view->forward)};
}
