#include "draw/overlay/depth_buffer.h"

#include "render/post/gbuffer.h"

// A point this many pixel widths behind a surface still lies on it.
#define DEPTH_BIAS_PIXELS 1.5

// As a fraction of the view's distance.
#define NEAR_PLANE 1e-4

// In pixels: the spacing of depth tests along a line, and how far outside the image it is still
// drawn.
#define SAMPLE_SPACING 0.5
#define GUARD_BAND 32

typedef struct {
    DepthBuffer *depth_buffer;
    const FrameScene *scene;
} DepthPass;

static void store_depths(void *context, const GBuffer *gbuffer) {
    const DepthPass *pass = context;
    SampleRect pixels = gbuffer->pixels;
    for (int y = pixels.top; y < pixels.top + pixels.height; y++) {
        DepthSample *row = pass->depth_buffer->samples.items +
                           (size_t)y * (size_t)pass->depth_buffer->width + pixels.left;
        int first = gbuffer_index(gbuffer, pixels.left, y);
        for (int x = 0; x < pixels.width; x++) {
            int32_t body = gbuffer->body[first + x];
            const InstanceShading *hit = body < 0 ? NULL : &pass->scene->shadings.items[body];
            row[x] = (DepthSample){hit ? gbuffer->depth[first + x] : INFINITY,
                                   hit && hit->kind != SHAPE_PLANE ? hit->id : DEPTH_ID_PLANE};
        }
    }
}

void depth_buffer_set(DepthBuffer *depth_buffer, Cpu cpu, const FrameScene *scene,
                      const View *view) {
    const RenderScene *render_scene = scene->render_scene;
    *depth_buffer =
        (DepthBuffer){*view, render_scene->settings.width, render_scene->settings.height,
                      render_scene->cut, depth_buffer->samples};
    ARRAY_RESIZE(depth_buffer->samples, (size_t)depth_buffer->width * (size_t)depth_buffer->height);
    FrameScene opaque = *scene;
    opaque.grids[0].is_built &= scene->glass.is_empty;
    opaque.glass.is_empty = true;
    gbuffer_visit(cpu, &opaque, (GBufferFormat){1}, store_depths,
                  &(DepthPass){depth_buffer, scene});
}

double view_pixels_per_metre(const View *view, int height, double depth) {
    return height / (2 * view->half_height * (view->orthographic ? view->distance : depth));
}

ScreenPoint depth_buffer_project(const DepthBuffer *depth_buffer, Vec3 point) {
    const View *view = &depth_buffer->view;
    Vec3 offset = vec3_sub(point, view->position);
    double depth = vec3_dot(offset, view->forward);
    double scale = view_pixels_per_metre(view, depth_buffer->height, depth);
    return (ScreenPoint){{depth_buffer->width / 2.0 + scale * vec3_dot(offset, view->right),
                          depth_buffer->height / 2.0 - scale * vec3_dot(offset, view->up)},
                         depth};
}

// A point is occluded only if all four pixels around it agree, or a line on a sloping surface would
// z-fight.
const DepthSample *depth_buffer_occluder(const DepthBuffer *depth_buffer, ScreenPoint projected,
                                         bool planes_occlude) {
    const View *view = &depth_buffer->view;
    double pixel = 2 * view->half_height / depth_buffer->height *
                   (view->orthographic ? view->distance : projected.depth);
    double depth = projected.depth - DEPTH_BIAS_PIXELS * pixel;
    const DepthSample *occluder = NULL;
    UNROLLED for (int corner = 0; corner < 4; corner++) {
        int x = (int)scalar_clamp(projected.at.x + (corner & 1 ? 0.5 : -0.5), 0,
                                  depth_buffer->width - 1);
        int y = (int)scalar_clamp(projected.at.y + (corner & 2 ? 0.5 : -0.5), 0,
                                  depth_buffer->height - 1);
        occluder = depth_buffer->samples.items + (ptrdiff_t)y * depth_buffer->width + x;
        if (depth < occluder->depth || (occluder->id == DEPTH_ID_PLANE && !planes_occlude))
            return NULL;
    }
    return occluder;
}

// Liang-Barsky clipping: narrows the span to where `from` + t (`to` - `from`) is in [0, `size`].
static void clip_to_range(double from, double to, double size, VisibleSpan *span) {
    double one = (-GUARD_BAND - from) / (to - from),
           other = (size + GUARD_BAND - from) / (to - from);
    if (from == to) {
        span->end = from < -GUARD_BAND || from > size + GUARD_BAND ? -1 : span->end;
        return;
    }
    span->start = scalar_max(span->start, scalar_min(one, other));
    span->end = scalar_min(span->end, scalar_max(one, other));
}

void depth_buffer_clip_line(const DepthBuffer *depth_buffer, Vec3 from, Vec3 to,
                            bool planes_occlude, VisibleLine *visible_line) {
    visible_line->parts.count = 0;
    ScreenPoint a = depth_buffer_project(depth_buffer, from),
                b = depth_buffer_project(depth_buffer, to);
    double near = NEAR_PLANE * depth_buffer->view.distance;
    if (a.depth < near && b.depth < near)
        return;
    if (a.depth < near || b.depth < near)
        *(a.depth < near ? &a : &b) = depth_buffer_project(
            depth_buffer, vec3_lerp(from, to, (near - a.depth) / (b.depth - a.depth)));
    visible_line->from = a.at;
    visible_line->to = b.at;
    VisibleSpan clipped = {0, 1};
    clip_to_range(a.at.x, b.at.x, depth_buffer->width, &clipped);
    clip_to_range(a.at.y, b.at.y, depth_buffer->height, &clipped);
    double length = hypot(b.at.x - a.at.x, b.at.y - a.at.y) * (clipped.end - clipped.start);
    if (!(length > 0 && length < 2 * (depth_buffer->width + depth_buffer->height + 4 * GUARD_BAND)))
        return;
    int steps = (int)(length / SAMPLE_SPACING) + 1;
    double stride = (clipped.end - clipped.start) / steps;
    bool was_visible = false;
    for (int step = 0; step < steps; step++) {
        double start = clipped.start + step * stride, t = start + stride / 2;
        // Perspective-correct interpolation: inverse depth is linear in screen space.
        double depth = depth_buffer->view.orthographic
                           ? a.depth + t * (b.depth - a.depth)
                           : a.depth * b.depth / (b.depth + t * (a.depth - b.depth));
        bool is_visible = !depth_buffer_occluder(
            depth_buffer, (ScreenPoint){visible_line_point(visible_line, t), depth},
            planes_occlude);
        if (is_visible && !was_visible)
            ARRAY_PUSH(visible_line->parts, (VisibleSpan){start});
        if (is_visible)
            visible_line->parts.items[visible_line->parts.count - 1].end =
                step + 1 < steps ? start + stride : clipped.end;
        was_visible = is_visible;
    }
}
