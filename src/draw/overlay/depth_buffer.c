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
    Vantage *vantage;
    const Stage *stage;
} Sounder;

static void note_covers(void *context, Raster pixels, Raster samples, const Sounding *soundings) {
    (void)samples;
    const Sounder *sounder = context;
    for (int y = pixels.top; y < pixels.top + pixels.height; y++) {
        Cover *row = sounder->vantage->covers.items + (size_t)y * (size_t)sounder->vantage->width;
        for (int x = pixels.left; x < pixels.left + pixels.width; x++, soundings++)
            row[x] = (Cover){soundings->body < 0 ? INFINITY : soundings->depth,
                             soundings->body < 0 || soundings->size == 0
                                 ? COVER_PLANE
                                 : sounder->stage->surfaces.items[soundings->body].id};
    }
}

void vantage_set(Vantage *vantage, Machine machine, const Stage *stage, const View *view) {
    const Scenery *scenery = stage->scenery;
    *vantage =
        (Vantage){*view, scenery->plan.width, scenery->plan.height, scenery->cut, vantage->covers};
    ARRAY_RESIZE(vantage->covers, (size_t)vantage->width * (size_t)vantage->height);
    Stage opaque = *stage;
    opaque.curtains[0].is_hung &= stage->glass.is_empty;
    opaque.glass.is_empty = true;
    soundings_visit(machine, &opaque, 1, 0, note_covers, &(Sounder){vantage, stage});
}

double view_pixels_a_metre(const View *view, int height, double depth) {
    return height / (2 * view->half_height * (view->orthographic ? view->distance : depth));
}

Sighting vantage_sight(const Vantage *vantage, Vec3 point) {
    const View *view = &vantage->view;
    Vec3 offset = vec3_sub(point, view->position);
    double depth = vec3_dot(offset, view->forward);
    double scale = view_pixels_a_metre(view, vantage->height, depth);
    return (Sighting){{vantage->width / 2.0 + scale * vec3_dot(offset, view->right),
                       vantage->height / 2.0 - scale * vec3_dot(offset, view->up)},
                      depth};
}

// It is hidden only if all four pixels around it say so, which spares a line on a sloping surface.
const Cover *vantage_cover(const Vantage *vantage, Sighting sighting, bool planes_hide) {
    double skin =
        SKIN_PIXELS / view_pixels_a_metre(&vantage->view, vantage->height, sighting.depth);
    const Cover *cover = NULL;
    for (int corner = 0; corner < 4; corner++) {
        double x = scalar_clamp(sighting.at.x + (corner & 1 ? 0.5 : -0.5), 0, vantage->width - 1);
        double y = scalar_clamp(sighting.at.y + (corner & 2 ? 0.5 : -0.5), 0, vantage->height - 1);
        cover = &vantage->covers.items[(size_t)y * (size_t)vantage->width + (size_t)x];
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

void vantage_glimpse(const Vantage *vantage, Vec3 from, Vec3 to, bool planes_hide,
                     Glimpses *glimpses) {
    glimpses->parts.count = 0;
    Sighting a = vantage_sight(vantage, from), b = vantage_sight(vantage, to);
    double nearest = NEAREST * vantage->view.distance;
    if (a.depth < nearest && b.depth < nearest)
        return;
    if (a.depth < nearest || b.depth < nearest)
        *(a.depth < nearest ? &a : &b) =
            vantage_sight(vantage, vec3_lerp(from, to, (nearest - a.depth) / (b.depth - a.depth)));
    glimpses->from = a.at;
    glimpses->to = b.at;
    Glimpse shown = {0, 1};
    keep_within(a.at.x, b.at.x, vantage->width, &shown);
    keep_within(a.at.y, b.at.y, vantage->height, &shown);
    double length = hypot(b.at.x - a.at.x, b.at.y - a.at.y) * (shown.end - shown.start);
    if (!(length > 0 && length < 2 * (vantage->width + vantage->height + 4 * OUTSKIRTS)))
        return;
    int steps = (int)(length / STRIDE) + 1;
    double stride = (shown.end - shown.start) / steps;
    bool was_seen = false;
    for (int step = 0; step < steps; step++) {
        double start = shown.start + step * stride, share = start + stride / 2;
        // In perspective, it is the inverse of the depth that changes steadily across the picture.
        double depth = vantage->view.orthographic ? a.depth + share * (b.depth - a.depth)
                                                  : 1 / ((1 - share) / a.depth + share / b.depth);
        bool is_seen = !vantage_cover(vantage, (Sighting){glimpses_point(glimpses, share), depth},
                                      planes_hide);
        if (is_seen && !was_seen)
            ARRAY_PUSH(glimpses->parts, (Glimpse){start});
        if (is_seen)
            glimpses->parts.items[glimpses->parts.count - 1].end =
                step + 1 < steps ? start + stride : shown.end;
        was_seen = is_seen;
    }
}
