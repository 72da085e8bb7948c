#include "draw/overlay/depth_buffer.h"

#include "render/post/postprocess.h"

// A point this many pixels' widths behind a surface still lies on it.
#define SKIN_PIXELS 1.5

// Lines are cut off this share of the view's distance before the camera.
#define NEAREST 1e-4

// In pixels: how far apart a line is tested, and how far outside the picture it is still drawn.
#define STRIDE 0.5
#define OUTSKIRTS 32

typedef struct {
    DepthBuffer *depth_buffer;
    const FrameScene *stage;
} Sounder;

static void note_covers(void *context, Raster pixels, Raster samples,
                        const GBufferSample *soundings) {
    (void)samples;
    const Sounder *sounder = context;
    for (int y = pixels.top; y < pixels.top + pixels.height; y++) {
        Cover *row =
            sounder->depth_buffer->covers.items + (size_t)y * (size_t)sounder->depth_buffer->width;
        for (int x = pixels.left; x < pixels.left + pixels.width; x++, soundings++)
            row[x] = (Cover){soundings->body < 0 ? INFINITY : soundings->depth,
                             soundings->body < 0 || soundings->size == 0
                                 ? COVER_PLANE
                                 : sounder->stage->surfaces.items[soundings->body].id};
    }
}

void depth_buffer_set(DepthBuffer *depth_buffer, Cpu cpu, const FrameScene *stage,
                      const View *view) {
    const RenderScene *render_scene = stage->render_scene;
    *depth_buffer = (DepthBuffer){*view, render_scene->plan.width, render_scene->plan.height,
                                  render_scene->cut, depth_buffer->covers};
    ARRAY_RESIZE(depth_buffer->covers, (size_t)depth_buffer->width * (size_t)depth_buffer->height);
    FrameScene opaque = *stage;
    opaque.curtains[0].is_hung &= stage->glass.is_empty;
    opaque.glass.is_empty = true;
    soundings_visit(cpu, &opaque, 1, 0, note_covers, &(Sounder){depth_buffer, stage});
}

double view_pixels_a_metre(const View *view, int height, double depth) {
    return height / (2 * view->half_height * (view->orthographic ? view->distance : depth));
}

Sighting depth_buffer_sight(const DepthBuffer *depth_buffer, Vec3 point) {
    const View *view = &depth_buffer->view;
    Vec3 offset = vec3_sub(point, view->position);
    double depth = vec3_dot(offset, view->forward);
    double scale = view_pixels_a_metre(view, depth_buffer->height, depth);
    return (Sighting){{depth_buffer->width / 2.0 + scale * vec3_dot(offset, view->right),
                       depth_buffer->height / 2.0 - scale * vec3_dot(offset, view->up)},
                      depth};
}

// It is hidden only if all four pixels around it say so, which spares a line on a sloping surface.
const Cover *depth_buffer_cover(const DepthBuffer *depth_buffer, Sighting sighting,
                                bool planes_hide) {
    double skin = SKIN_PIXELS /
                  view_pixels_a_metre(&depth_buffer->view, depth_buffer->height, sighting.depth);
    const Cover *cover = NULL;
    for (int corner = 0; corner < 4; corner++) {
        double x =
            scalar_clamp(sighting.at.x + (corner & 1 ? 0.5 : -0.5), 0, depth_buffer->width - 1);
        double y =
            scalar_clamp(sighting.at.y + (corner & 2 ? 0.5 : -0.5), 0, depth_buffer->height - 1);
        cover = &depth_buffer->covers.items[(size_t)y * (size_t)depth_buffer->width + (size_t)x];
        if (sighting.depth - skin < cover->depth || (cover->id == COVER_PLANE && !planes_hide))
            return NULL;
    }
    return cover;
}

// Narrows the shares to those at which `from` + share * (`to` - `from`) lies from 0 to `size`.
static void keep_within(double from, double to, double size, Glimpse *shares) {
    double one = (-OUTSKIRTS - from) / (to - from), other = (size + OUTSKIRTS - from) / (to - from);
    if (from == to) {
        shares->end = from < -OUTSKIRTS || from > size + OUTSKIRTS ? -1 : shares->end;
        return;
    }
    shares->start = scalar_max(shares->start, scalar_min(one, other));
    shares->end = scalar_min(shares->end, scalar_max(one, other));
}

void depth_buffer_glimpse(const DepthBuffer *depth_buffer, Vec3 from, Vec3 to, bool planes_hide,
                          Glimpses *glimpses) {
    glimpses->parts.count = 0;
    Sighting a = depth_buffer_sight(depth_buffer, from), b = depth_buffer_sight(depth_buffer, to);
    double nearest = NEAREST * depth_buffer->view.distance;
    if (a.depth < nearest && b.depth < nearest)
        return;
    if (a.depth < nearest || b.depth < nearest)
        *(a.depth < nearest ? &a : &b) = depth_buffer_sight(
            depth_buffer, vec3_lerp(from, to, (nearest - a.depth) / (b.depth - a.depth)));
    glimpses->from = a.at;
    glimpses->to = b.at;
    Glimpse shown = {0, 1};
    keep_within(a.at.x, b.at.x, depth_buffer->width, &shown);
    keep_within(a.at.y, b.at.y, depth_buffer->height, &shown);
    double length = hypot(b.at.x - a.at.x, b.at.y - a.at.y) * (shown.end - shown.start);
    if (!(length > 0 && length < 2 * (depth_buffer->width + depth_buffer->height + 4 * OUTSKIRTS)))
        return;
    int steps = (int)(length / STRIDE) + 1;
    double stride = (shown.end - shown.start) / steps;
    bool was_seen = false;
    for (int step = 0; step < steps; step++) {
        double start = shown.start + step * stride, share = start + stride / 2;
        // In perspective, it is the inverse of the depth that changes steadily across the picture.
        double depth = depth_buffer->view.orthographic
                           ? a.depth + share * (b.depth - a.depth)
                           : 1 / ((1 - share) / a.depth + share / b.depth);
        bool is_seen = !depth_buffer_cover(
            depth_buffer, (Sighting){glimpses_point(glimpses, share), depth}, planes_hide);
        if (is_seen && !was_seen)
            ARRAY_PUSH(glimpses->parts, (Glimpse){start});
        if (is_seen)
            glimpses->parts.items[glimpses->parts.count - 1].end =
                step + 1 < steps ? start + stride : shown.end;
        was_seen = is_seen;
    }
}
